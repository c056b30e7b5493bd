"""Held-out AUC beside the peers, and our optimal bins on optbinning's own candidate cuts."""

import sys
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import scorecard
from benchmarks.data import SETS, TARGET, accepted, folds, public_sets
from benchmarks.harness import ask_peer, print_table
from scorecard.binning.optimal import BinLimits, maximise_iv

MODELS: dict[str, dict[str, Any]] = {
    "`joint` (default)": {},
    "`woe`": {"method": "woe"},
    **{f"`joint`, bins of at least {share:.1%}": {"min_bin_share": share} for share in (0.005, 0.02, 0.05)},
}


def mean_auc(frame: pd.DataFrame, model: dict[str, Any]) -> float:
    cards = [
        (scorecard.fit(train, TARGET, 1, model=model, features=accepted(train)), test) for train, test in folds(frame)
    ]
    return float(np.mean([scorecard.metrics.auc(test[TARGET], card.score(test)["pd"]) for card, test in cards]))


def iv_gain(problem: dict[str, Any]) -> float:
    counts = np.array(problem["counts"])
    return (
        maximise_iv(counts, counts.sum(axis=0), problem["trend"], BinLimits(8, 0.05 * counts.sum())).value
        - problem["iv"]
    )


def main() -> None:
    folder = Path(sys.argv[1]).resolve()
    frames = public_sets(folder)
    aucs = {name: [mean_auc(frame, model) for frame in frames] for name, model in MODELS.items()}
    peers = ask_peer("peer_quality", folder)
    rows = [(name, *(f"{auc:.4f}" for auc in (*row, np.mean(row)))) for name, row in (aucs | peers["auc"]).items()]
    print_table(["Held-out AUC", *SETS, "mean"], rows)
    gains = np.array([iv_gain(problem) for problem in peers["binning"]])
    counts = [len(gains), *(int(mask.sum()) for mask in (np.abs(gains) <= 1e-9, gains > 1e-9, gains < -1e-9))]
    print_table(["Binning problems", "Same IV as optbinning", "Higher", "Lower"], [counts])


if __name__ == "__main__":
    main()
