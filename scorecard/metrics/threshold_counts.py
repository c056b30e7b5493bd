"""The table of counts behind every curve."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from scorecard.columns import Floats, Mask
from scorecard.errors import DataError


@dataclass(frozen=True)
class ThresholdCounts:
    """The weight of good and of bad rows at each distinct risk, riskiest first. Those of two sets of rows add up.

    Attributes
    ----------
    risk, good, bad : ndarray
        `good` and `bad` may have a row for each bootstrap sample; a measure then gives one figure for each.

    Examples
    --------
    >>> counts = scorecard.metrics.ThresholdCounts.of([0, 1], [0.2, 0.7])
    >>> print((counts + counts).bad)
    [2. 0.]
    """

    risk: Floats
    good: Floats
    bad: Floats

    @classmethod
    def of(cls, y: ArrayLike, risk: ArrayLike, weight: ArrayLike | None = None) -> "ThresholdCounts":
        """Count rows.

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
        ThresholdCounts

        Examples
        --------
        >>> print(scorecard.metrics.ThresholdCounts.of([0, 1, 1], [0.2, 0.7, 0.7]).bad)
        [2. 0.]
        """
        bad, values = as_outcomes(y, "y"), _as_numbers(risk, "risk")
        weights = np.ones(len(bad)) if weight is None else _as_numbers(weight, "weight")
        if not len(bad) == len(values) == len(weights):
            raise DataError(f"Expected arrays of one length, but got {len(bad)}, {len(values)} and {len(weights)}.")
        if (weights < 0).any() or not 0 < weights.sum() < np.inf:
            raise DataError("Expected some rows, with finite weights of 0 or more that are not all 0.")
        return cls.of_counts(values, weights * ~bad, weights * bad)

    @classmethod
    def of_counts(cls, risk: Floats, good: Floats, bad: Floats) -> "ThresholdCounts":
        """Gather counts that are in any order, and whose risks may repeat.

        Parameters
        ----------
        risk, good, bad : ndarray

        Returns
        -------
        ThresholdCounts

        Examples
        --------
        >>> import numpy as np
        >>> risk, good, bad = np.array([[0.2, 0.7, 0.2], [5, 1, 4], [0, 3, 1]])
        >>> print(scorecard.metrics.ThresholdCounts.of_counts(risk, good, bad).good)
        [1. 9.]
        """
        used = good + bad > 0
        levels, index = np.unique(-risk[used], return_inverse=True)
        return cls(-levels, *(np.bincount(index, side[used], len(levels)).astype(float) for side in (good, bad)))

    def __add__(self, other: "ThresholdCounts") -> "ThresholdCounts":
        return self.of_counts(
            np.append(self.risk, other.risk), np.append(self.good, other.good), np.append(self.bad, other.bad)
        )

    @property
    def has_both(self) -> bool:
        return bool(np.all(self.good.sum(axis=-1) > 0) and np.all(self.bad.sum(axis=-1) > 0))


def as_outcomes(values: ArrayLike, name: str) -> Mask:
    numbers = _as_numbers(values, name)
    if len(others := numbers[(numbers != 0) & (numbers != 1)]):
        raise DataError(f"Expected {name} to be 1 for bad and 0 for good, but it holds {others[0]:g}.")
    return numbers == 1


def _as_numbers(values: ArrayLike, name: str) -> Floats:
    try:
        numbers = np.asarray(values, float)
    except (TypeError, ValueError) as error:
        raise DataError(f"Expected {name} to be numbers: {error}.") from None
    if numbers.ndim != 1 or np.isnan(numbers).any():
        raise DataError(f"Expected {name} to have one number for each row, with none missing.")
    return numbers


def ratio(top: Any, bottom: Any) -> Any:
    """top / bottom, and 0 where bottom is 0."""
    return np.divide(top, bottom, out=np.zeros(np.broadcast(top, bottom).shape), where=np.not_equal(bottom, 0))[()]
