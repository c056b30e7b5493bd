"""Plain forward selection on residuals, as a yardstick for the search."""

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression


def forward(woe: np.ndarray, bad: np.ndarray, size: int) -> list[int]:
    """Adds the column whose bins best explain the residuals, then refits. Each WOE value stands for one bin."""
    codes = [pd.factorize(column)[0] for column in woe.T]
    chosen: list[int] = []
    risk = np.full(len(bad), bad.mean())
    for _ in range(min(size, len(codes))):
        merits = np.array([_merit(each, bad - risk, risk * (1 - risk)) for each in codes])
        merits[chosen] = -np.inf
        chosen.append(int(merits.argmax()))
        risk = LogisticRegression().fit(woe[:, chosen], bad).predict_proba(woe[:, chosen])[:, 1]
    return chosen


def _merit(codes: np.ndarray, residual: np.ndarray, variance: np.ndarray) -> float:
    return float((np.bincount(codes, residual) ** 2 / (np.bincount(codes, variance) + 1)).sum() - 2 * codes.max())
