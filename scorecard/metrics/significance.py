"""Whether two models differ by more than chance. Rows may have weights, and rows that share a `group` count as one."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from scorecard.columns import Floats, Ints
from scorecard.errors import DataError
from scorecard.metrics.ranking import auc
from scorecard.metrics.threshold_counts import as_outcomes


@dataclass(frozen=True)
class Difference:
    """A test's result: the first model less the second, its 95% interval and a two-sided p-value, or NaN."""

    difference: float
    low: float
    high: float
    p_value: float


def delong(
    y: ArrayLike, first: ArrayLike, second: ArrayLike, weight: ArrayLike | None = None, group: ArrayLike | None = None
) -> Difference:
    """DeLong's test of two AUCs on the same rows; with groups, Obuchowski's form of it."""
    difference, bad = auc(y, first, weight) - auc(y, second, weight), as_outcomes(y, "y")
    weights, units = _weights_and_units(len(bad), weight, group)
    share = weights / np.bincount(bad, weights)[bad.astype(int)]
    outranked = [
        np.where(bad, mid_ranks(risk, share * ~bad), 1 - mid_ranks(risk, share * bad)) for risk in (first, second)
    ]
    influence = share * (outranked[0] - outranked[1] - difference)
    of_bad, of_good = np.bincount(units, influence * bad), np.bincount(units, influence * ~bad)
    sizes = np.array([np.count_nonzero(np.bincount(units, weights * rows)) for rows in (bad, ~bad, True)])
    if sizes.min() < 2:  # too few for a variance
        return Difference(difference, np.nan, np.nan, np.nan)
    variance = np.dot(sizes / (sizes - 1), [of_bad @ of_bad, of_good @ of_good, 2 * of_bad @ of_good])
    return _tested(difference, variance, np.inf)


def mcnemar(
    y: ArrayLike, first: ArrayLike, second: ArrayLike, weight: ArrayLike | None = None, group: ArrayLike | None = None
) -> float:
    """The p-value of McNemar's test that two sets of calls are wrong equally often.

    It is exact where every disagreement weighs the same. Otherwise it is the chi-square form, on each group's net
    weight of disagreements.
    """
    bad = as_outcomes(y, "y")
    weights, units = _weights_and_units(len(bad), weight, group)
    right = [as_outcomes(calls, "the calls") == bad for calls in (first, second)]
    net = np.bincount(units, weights / weights.max() * (right[0].astype(int) - right[1]))
    if not len(net := net[np.abs(net) > 1e-12]):
        return 1.0
    if np.allclose(np.abs(net), abs(net[0]), rtol=1e-9, atol=0):
        wins = int((net > 0).sum())
        return min(1.0, 2 * float(special.bdtr(min(wins, len(net) - wins), len(net), 0.5)))
    return float(special.chdtrc(1, net.sum() ** 2 / (net @ net)))


def corrected_t(first: ArrayLike, second: ArrayLike, test_to_train: float) -> Difference:
    """Nadeau and Bengio's t-test of a figure over folds, which allows for the overlap of their training rows."""
    gaps = np.subtract(first, second)
    if gaps.ndim != 1 or len(gaps) < 2:
        raise DataError("Expected a figure of each model for each of 2 or more folds.")
    return _tested(float(gaps.mean()), (1 / len(gaps) + test_to_train) * gaps.var(ddof=1), len(gaps) - 1)


def holm(p_values: ArrayLike) -> Floats:
    """P-values adjusted for how many there are. A NaN is no test, and stays NaN."""
    values = np.array(p_values, float)
    order = np.argsort(values)[: np.count_nonzero(~np.isnan(values))]
    values[order] = np.minimum(1, np.maximum.accumulate(values[order] * np.arange(len(order), 0, -1)))
    return values


def mid_ranks(values: ArrayLike, weight: Floats) -> Floats:
    """For each row, the share of the weight that is at lower values. A tie counts half."""
    index = np.unique(np.asarray(values, float), return_inverse=True)[1]
    shares = np.bincount(index, weight) / weight.sum()
    return (np.cumsum(shares) - shares / 2)[index]


def _weights_and_units(rows: int, weight: ArrayLike | None, group: ArrayLike | None) -> tuple[Floats, Ints]:
    units = np.arange(rows) if group is None else np.unique(np.asarray(group), return_inverse=True)[1]
    return np.ones(rows) if weight is None else np.asarray(weight, float), units


def _tested(difference: float, variance: float, freedom: float) -> Difference:
    error = float(np.sqrt(max(variance, 0)))
    if error < 1e-12:
        return Difference(difference, difference, difference, float(abs(difference) < 1e-12))
    margin = error * float(special.stdtrit(freedom, 0.975))
    p_value = 2 * float(special.stdtr(freedom, -abs(difference) / error))
    return Difference(difference, difference - margin, difference + margin, p_value)
