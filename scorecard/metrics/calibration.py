"""Whether predicted default probabilities match what happened."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from scorecard.errors import DataError
from scorecard.metrics.threshold_counts import ThresholdCounts, ratio


def brier_of(by_threshold: ThresholdCounts) -> Any:
    return _mean(by_threshold, by_threshold.risk**2, (1 - by_threshold.risk) ** 2)


def log_loss_of(by_threshold: ThresholdCounts) -> Any:
    risk = np.clip(by_threshold.risk, np.finfo(float).eps, 1 - np.finfo(float).eps)
    return _mean(by_threshold, -np.log1p(-risk), -np.log(risk))


def brier(y: ArrayLike, pd: ArrayLike, weight: ArrayLike | None = None) -> float:
    """The mean squared error of the PD."""
    return brier_of(_probabilities(ThresholdCounts.of(y, pd, weight)))


def log_loss(y: ArrayLike, pd: ArrayLike, weight: ArrayLike | None = None) -> float:
    return log_loss_of(_probabilities(ThresholdCounts.of(y, pd, weight)))


def jeffreys(rows: ArrayLike, bads: ArrayLike, pd: ArrayLike) -> Any:
    """The CDF of Beta(D + ½, N − D + ½) at the PD. A small value says that the PD is too low."""
    return special.betainc(np.add(bads, 0.5), np.subtract(rows, bads) + 0.5, pd)


def hosmer_lemeshow(rows: ArrayLike, bads: ArrayLike, pd: ArrayLike, *, fitted: bool = False) -> tuple[float, float]:
    """The statistic and its p-value, from bands. Two degrees of freedom go if the model was `fitted` on these rows."""
    expected = np.multiply(rows, pd)
    statistic = float(ratio((np.asarray(bads) - expected) ** 2, expected * np.subtract(1, pd)).sum())
    return statistic, float(special.chdtrc(max(np.count_nonzero(rows) - 2 * fitted, 1), statistic))


def herfindahl(rows: ArrayLike) -> float:
    """The sum of the bands' squared shares: 1 / bands where they are even, and 1 where one holds every row."""
    counts = np.asarray(rows, float)
    return float(((counts / counts.sum()) ** 2).sum())


def _mean(by_threshold: ThresholdCounts, if_good: np.ndarray, if_bad: np.ndarray) -> Any:
    return (by_threshold.good * if_good + by_threshold.bad * if_bad).sum(axis=-1) / (
        by_threshold.good + by_threshold.bad
    ).sum(axis=-1)


def _probabilities(by_threshold: ThresholdCounts) -> ThresholdCounts:
    if by_threshold.risk[-1] < 0 or by_threshold.risk[0] > 1:
        raise DataError(
            f"Expected probabilities, but got values from {by_threshold.risk[-1]:g} to {by_threshold.risk[0]:g}."
        )
    return by_threshold
