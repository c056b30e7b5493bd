"""How well risk ranks bad rows above good ones. Each `*_of` takes `ThresholdCounts`; its namesake takes rows."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from scorecard.columns import Floats
from scorecard.errors import DataError
from scorecard.metrics.threshold_counts import ThresholdCounts, ratio

Curve = tuple[Floats, Floats, Floats]


def auc_of(counts: ThresholdCounts) -> Any:
    caught = np.cumsum(counts.bad, axis=-1) - counts.bad / 2
    return (counts.good * caught).sum(axis=-1) / (counts.good.sum(axis=-1) * counts.bad.sum(axis=-1))


def gini_of(counts: ThresholdCounts) -> Any:
    return 2 * auc_of(counts) - 1


def ks_of(counts: ThresholdCounts) -> Any:
    return np.abs(_share_so_far(counts.bad) - _share_so_far(counts.good)).max(axis=-1)


def roc_curve_of(counts: ThresholdCounts) -> Curve:
    false_rate, true_rate = (np.append(0, _share_so_far(side)) for side in (counts.good, counts.bad))
    return false_rate, true_rate, np.append(np.inf, counts.risk)


def precision_recall_curve_of(counts: ThresholdCounts) -> Curve:
    caught = np.cumsum(counts.bad, axis=-1)
    return ratio(caught, caught + np.cumsum(counts.good, axis=-1)), _share_so_far(counts.bad), counts.risk


def average_precision_of(counts: ThresholdCounts) -> Any:
    return (precision_recall_curve_of(counts)[0] * counts.bad).sum(axis=-1) / counts.bad.sum(axis=-1)


def break_even_of(counts: ThresholdCounts) -> Any:
    rows, bads = counts.good + counts.bad, counts.bad.sum(axis=-1, keepdims=True)
    taken = np.clip(bads - (np.cumsum(rows, axis=-1) - rows), 0, rows)
    return (ratio(counts.bad, rows) * taken / bads).sum(axis=-1)


def auc(y: ArrayLike, risk: ArrayLike, weight: ArrayLike | None = None) -> float:
    """The chance that a bad row has a higher risk than a good one. A tie counts half.

    Parameters
    ----------
    y : array-like
        1 for bad and 0 for good.
    risk : array-like
        Higher is worse.
    weight : array-like, optional
        Sample weights.

    Returns
    -------
    float

    Examples
    --------
    >>> print(scorecard.metrics.auc([0, 0, 1, 1], [0.1, 0.4, 0.3, 0.8]))
    0.75
    """
    return auc_of(_both_classes("auc", y, risk, weight))


def gini(y: ArrayLike, risk: ArrayLike, weight: ArrayLike | None = None) -> float:
    """2 × AUC − 1.

    Parameters
    ----------
    y : array-like
        1 for bad and 0 for good.
    risk : array-like
        Higher is worse.
    weight : array-like, optional
        Sample weights.

    Returns
    -------
    float

    Examples
    --------
    >>> print(scorecard.metrics.gini([0, 0, 1, 1], [0.1, 0.4, 0.3, 0.8]))
    0.5
    """
    return gini_of(_both_classes("gini", y, risk, weight))


def ks(y: ArrayLike, risk: ArrayLike, weight: ArrayLike | None = None) -> float:
    """The widest gap between the cumulative shares of bad and of good rows.

    Parameters
    ----------
    y : array-like
        1 for bad and 0 for good.
    risk : array-like
        Higher is worse.
    weight : array-like, optional
        Sample weights.

    Returns
    -------
    float

    Examples
    --------
    >>> print(scorecard.metrics.ks([0, 0, 1, 1], [0.1, 0.4, 0.3, 0.8]))
    0.5
    """
    return ks_of(_both_classes("ks", y, risk, weight))


def roc_curve(y: ArrayLike, risk: ArrayLike, weight: ArrayLike | None = None) -> Curve:
    """The ROC curve, from (0, 0). Risk at or above a threshold is called bad.

    Parameters
    ----------
    y : array-like
        1 for bad and 0 for good.
    risk : array-like
        Higher is worse.
    weight : array-like, optional
        Sample weights.

    Returns
    -------
    false_positive_rate, true_positive_rate, threshold : ndarray

    Examples
    --------
    >>> print(*scorecard.metrics.roc_curve([0, 1], [0.2, 0.7]))
    [0. 0. 1.] [0. 1. 1.] [inf 0.7 0.2]
    """
    return roc_curve_of(_both_classes("roc_curve", y, risk, weight))


def precision_recall_curve(y: ArrayLike, risk: ArrayLike, weight: ArrayLike | None = None) -> Curve:
    """Precision and recall, from the highest threshold down.

    Parameters
    ----------
    y : array-like
        1 for bad and 0 for good.
    risk : array-like
        Higher is worse.
    weight : array-like, optional
        Sample weights.

    Returns
    -------
    precision, recall, threshold : ndarray

    Examples
    --------
    >>> print(*scorecard.metrics.precision_recall_curve([0, 1], [0.2, 0.7]))
    [1. 0.5] [1. 1.] [0.7 0.2]
    """
    return precision_recall_curve_of(_both_classes("precision_recall_curve", y, risk, weight))


def average_precision(y: ArrayLike, risk: ArrayLike, weight: ArrayLike | None = None) -> float:
    """The mean precision at the bad rows.

    Parameters
    ----------
    y : array-like
        1 for bad and 0 for good.
    risk : array-like
        Higher is worse.
    weight : array-like, optional
        Sample weights.

    Returns
    -------
    float

    Examples
    --------
    >>> print(scorecard.metrics.average_precision([0, 0, 1, 1], [0.1, 0.4, 0.3, 0.8]))
    0.833...
    """
    return average_precision_of(_both_classes("average_precision", y, risk, weight))


def break_even(y: ArrayLike, risk: ArrayLike, weight: ArrayLike | None = None) -> float:
    """Precision where it equals recall: as many rows are called bad as are bad. Tied rows are taken pro rata.

    Parameters
    ----------
    y : array-like
        1 for bad and 0 for good.
    risk : array-like
        Higher is worse.
    weight : array-like, optional
        Sample weights.

    Returns
    -------
    float

    Examples
    --------
    >>> print(scorecard.metrics.break_even([0, 0, 1, 1], [0.1, 0.4, 0.3, 0.8]))
    0.5
    """
    return break_even_of(_both_classes("break_even", y, risk, weight))


def _share_so_far(weight: Floats) -> Floats:
    running = np.cumsum(weight, axis=-1)
    return running / running[..., -1:]


def _both_classes(measure: str, y: ArrayLike, risk: ArrayLike, weight: ArrayLike | None) -> ThresholdCounts:
    counts = ThresholdCounts.of(y, risk, weight)
    if not counts.has_both:
        raise DataError(f"{measure} needs both good and bad rows, but y has one class only.")
    return counts
