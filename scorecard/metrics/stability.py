"""How far a population has moved."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from scorecard.columns import Floats
from scorecard.errors import DataError


def psi(expected: ArrayLike, actual: ArrayLike) -> float:
    """The population stability index.

    Parameters
    ----------
    expected, actual : array-like
        Counts or shares over the same bins: at development, and now.

    Returns
    -------
    float

    Examples
    --------
    >>> print(scorecard.metrics.psi([50, 50], [25, 75]))
    0.274...
    """
    return float(psi_parts(expected, actual).sum())


def psi_parts(expected: ArrayLike, actual: ArrayLike, floors: tuple[float, float] = (1e-4, 1e-4)) -> Floats:
    """Each bin's part of the PSI. A bin that is empty on one side takes that side's floor as its share there."""
    before, after = _shares(expected), _shares(actual)
    if before.shape != after.shape:
        raise DataError(f"Expected counts for the same bins, but got {len(before)} and {len(after)}.")
    before, after = (
        np.where(before > 0, before, np.minimum(floors[0], after)),
        np.where(after > 0, after, np.minimum(floors[1], before)),
    )
    return (after - before) * np.log(np.divide(after, before, out=np.ones_like(after), where=before > 0))


def psi_by_chance(bins: int, expected_rows: float, actual_rows: float, level: float = 0.99) -> float:
    """The PSI that two samples of one population stay under with this probability.

    With no shift, PSI is close to (1/n + 1/m) times a chi-square variable with bins − 1 degrees of freedom.
    """
    return float((1 / expected_rows + 1 / actual_rows) * special.chdtri(max(bins - 1, 1), 1 - level))


def _shares(counts: ArrayLike) -> Floats:
    values = np.asarray(counts, float)
    if values.ndim != 1 or not np.isfinite(values).all() or (values < 0).any() or not values.any():
        raise DataError("Expected a count of 0 or more for each bin, and not all 0.")
    return values / values.sum()
