"""What reject inference gains on the public sets, under a simulated old policy whose rejects' outcomes are known.

Run as `python -m benchmarks.rejects FOLDER [SPLITS]`.
"""

import sys
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import scorecard
from benchmarks.data import SETS, TARGET, folds, public_set
from benchmarks.harness import print_table

REJECTED_SHARE = 0.3
# How far each old policy's opinion of a bad applicant is moved, in log-odds, by what the file doesn't record.
POLICIES = {"Recorded columns only": 0.0, "Also an underwriter's knowledge": 1.0}
METHODS: dict[str, dict[str, Any]] = {
    "`none`": {"method": "none"},
    "`fuzzy`, factor 2": {"method": "fuzzy"},
    "`fuzzy`, factor 4": {"method": "fuzzy", "odds_factor": 4},
    "`parcelling`, factor 2": {"method": "parcelling"},
}


def rejected(train: pd.DataFrame, knowledge: float, seed: int) -> np.ndarray:
    """The riskiest applicants by an old card of three characteristics, with noise."""
    old = scorecard.fit(train, TARGET, 1, selection={"max_features": 3})
    pds = old.score(train)["pd"].to_numpy(float)
    noise = np.random.default_rng(seed).normal(size=len(train))
    opinion = np.log(pds / (1 - pds)) + knowledge * train[TARGET].to_numpy() + noise
    return opinion > np.quantile(opinion, 1 - REJECTED_SHARE)


def judged(card: scorecard.Card, test: pd.DataFrame) -> tuple[float, float]:
    """On all held-out applicants: the AUC, and the mean PD over the true bad rate."""
    pds = card.score(test)["pd"].to_numpy(float)
    return scorecard.metrics.auc(test[TARGET], pds), pds.mean() / test[TARGET].mean()


def one_split(train: pd.DataFrame, test: pd.DataFrame, knowledge: float, seed: int) -> list[tuple[float, float]]:
    """For each method, and last for a card that knows every outcome."""
    book = train.assign(**{TARGET: train[TARGET].mask(rejected(train, knowledge, seed))})
    cards = [
        scorecard.fit(book, TARGET, 1, rejects={"where": f"{TARGET} IS NULL", **each}) for each in METHODS.values()
    ]
    return [judged(card, test) for card in [*cards, scorecard.fit(train, TARGET, 1)]]


def main() -> None:
    folder, splits = Path(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else None
    warnings.simplefilter("ignore", scorecard.ScorecardWarning)
    pairs = [folds(public_set(folder, name))[:splits] for name in SETS]
    for policy, knowledge in POLICIES.items():
        by_set = [[one_split(*pair, knowledge, seed) for seed, pair in enumerate(of_set)] for of_set in pairs]
        aucs, ratios = np.mean(by_set, axis=1).T
        rows = [
            (name, *(f"{each:.4f}" for each in (*auc, auc.mean())), f"{ratio.mean():.2f}")
            for name, auc, ratio in zip([*METHODS, "Every outcome known"], aucs, ratios, strict=True)
        ]
        print_table([policy, *SETS, "Mean AUC", "Mean PD / bad rate"], rows)


if __name__ == "__main__":
    main()
