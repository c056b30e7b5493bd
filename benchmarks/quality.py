"""Held-out AUC beside the peers, and our optimal bins on optbinning's own candidate cuts."""

import sys
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import scorecard
from benchmarks.data import SETS, TARGET, accepted, folds, public_sets
from benchmarks.harness import ask_peer, print_table
from scorecard.api import call_settings, load_frame
from scorecard.binning.optimal import BinLimits, maximise_iv
from scorecard.compare.challengers import grids
from scorecard.compare.sample import draw_sample
from scorecard.compare.splits import Split, fit_split
from scorecard.config.model_names import HISTOGRAM_BOOSTING
from scorecard.config.sections import Compare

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


def boosting_auc(frame: pd.DataFrame) -> float:
    """The challenger of `scorecard compare`, tuned inside each fold's training rows as it is there."""
    sections = {"data": {"sample": "side"}, "features": accepted(frame), "evaluation": {"folds": 0}}
    settings = call_settings(TARGET, 1, None, None, sections)
    grid, aucs = {HISTOGRAM_BOOSTING: grids(Compare())[HISTOGRAM_BOOSTING]}, []
    for train, test in folds(frame):
        sample = draw_sample(load_frame(pd.concat([train.assign(side="train"), test.assign(side="test")]), settings), 0)
        result = fit_split(Split(sample.loans, sample.in_test, settings), grid)
        aucs.append(result.test.auc(result.model_results[HISTOGRAM_BOOSTING].test))
    return float(np.mean(aucs))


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
    aucs["`histogram_boosting` of `compare`"] = [boosting_auc(frame) for frame in frames]
    peers = ask_peer("peer_quality", folder)
    rows = [(name, *(f"{auc:.4f}" for auc in (*row, np.mean(row)))) for name, row in (aucs | peers["auc"]).items()]
    print_table(["Held-out AUC", *SETS, "mean"], rows)
    gains = np.array([iv_gain(problem) for problem in peers["binning"]])
    counts = [len(gains), *(int(mask.sum()) for mask in (np.abs(gains) <= 1e-9, gains > 1e-9, gains < -1e-9))]
    print_table(["Binning problems", "Same IV as optbinning", "Higher", "Lower"], [counts])


if __name__ == "__main__":
    main()
