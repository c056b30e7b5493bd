"""Whether predicted default probabilities match what happened."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from scorecard.errors import DataError
from scorecard.metrics.threshold_counts import ThresholdCounts, ratio


def brier_of(counts: ThresholdCounts) -> Any:
    return _mean(counts, counts.risk**2, (1 - counts.risk) ** 2)


def log_loss_of(counts: ThresholdCounts) -> Any:
    risk = np.clip(counts.risk, np.finfo(float).eps, 1 - np.finfo(float).eps)
    return _mean(counts, -np.log1p(-risk), -np.log(risk))


def brier(y: ArrayLike, pd: ArrayLike, weight: ArrayLike | None = None) -> float:
    """The mean squared error of the PD.

    Parameters
    ----------
    y : array-like
        1 for bad and 0 for good.
    pd : array-like
        The predicted probabilities of bad.
    weight : array-like, optional
        Sample weights.

    Returns
    -------
    float

    Examples
    --------
    >>> print(scorecard.metrics.brier([0, 1], [0.5, 1.0]))
    0.125
    """
    return brier_of(_probabilities(ThresholdCounts.of(y, pd, weight)))


def log_loss(y: ArrayLike, pd: ArrayLike, weight: ArrayLike | None = None) -> float:
    """The mean of −ln(the probability given to what happened).

    Parameters
    ----------
    y : array-like
        1 for bad and 0 for good.
    pd : array-like
        The predicted probabilities of bad.
    weight : array-like, optional
        Sample weights.

    Returns
    -------
    float

    Examples
    --------
    >>> print(scorecard.metrics.log_loss([0, 1], [0.5, 0.5]))
    0.693...
    """
    return log_loss_of(_probabilities(ThresholdCounts.of(y, pd, weight)))


def jeffreys(rows: ArrayLike, bads: ArrayLike, pd: ArrayLike) -> Any:
    """The Jeffreys test of each band's PD: the CDF of Beta(bads + ½, goods + ½) at the PD.

    Parameters
    ----------
    rows, bads, pd : array-like
        Each band's number of rows, number of bads and mean PD.

    Returns
    -------
    ndarray
        P-values. A small one says that the PD is too low.

    Examples
    --------
    >>> print(scorecard.metrics.jeffreys([100, 100], [50, 50], [0.5, 0.2]).round(3))
    [0.5 0. ]
    """
    return special.betainc(np.add(bads, 0.5), np.subtract(rows, bads) + 0.5, pd)


def hosmer_lemeshow(rows: ArrayLike, bads: ArrayLike, pd: ArrayLike, *, fitted: bool = False) -> tuple[float, float]:
    """The Hosmer-Lemeshow test of the PDs of all bands together.

    Parameters
    ----------
    rows, bads, pd : array-like
        Each band's number of rows, number of bads and mean PD.
    fitted : bool
        Whether the model was fitted on these rows, which costs two degrees of freedom.

    Returns
    -------
    statistic, p_value : float

    Examples
    --------
    >>> print(*scorecard.metrics.hosmer_lemeshow([100, 100], [25, 60], [0.25, 0.5]))
    4.0 0.135...
    """
    expected = np.multiply(rows, pd)
    statistic = float(ratio((np.asarray(bads) - expected) ** 2, expected * np.subtract(1, pd)).sum())
    freedom = np.count_nonzero(rows) - (2 if fitted else 0)
    return statistic, float(special.chdtrc(max(freedom, 1), statistic))


def herfindahl(rows: ArrayLike) -> float:
    """The sum of the bands' squared shares: 1 / bands where they are even, and 1 where one holds every row.

    Parameters
    ----------
    rows : array-like
        Each band's number of rows.

    Returns
    -------
    float

    Examples
    --------
    >>> print(scorecard.metrics.herfindahl([50, 25, 25]))
    0.375
    """
    return float(((np.asarray(rows, float) / np.sum(rows)) ** 2).sum())


def _mean(counts: ThresholdCounts, if_good: np.ndarray, if_bad: np.ndarray) -> Any:
    return (counts.good * if_good + counts.bad * if_bad).sum(axis=-1) / (counts.good + counts.bad).sum(axis=-1)


def _probabilities(counts: ThresholdCounts) -> ThresholdCounts:
    if counts.risk[-1] < 0 or counts.risk[0] > 1:
        raise DataError(f"Expected probabilities, but got values from {counts.risk[-1]:g} to {counts.risk[0]:g}.")
    return counts
