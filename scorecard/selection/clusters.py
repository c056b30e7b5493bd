"""Groups of features that say much the same."""

import numpy as np

from scorecard.columns import Floats, Ints
from scorecard.selection.linear import WoeColumns

RELATED = 0.4
# Enough to place a correlation within about 0.02.
_ROWS, _AT_ONCE = 5_000, 256


def correlations(columns: WoeColumns, first: list[int], second: list[int]) -> Floats:
    return _unit_rows(columns, first) @ _unit_rows(columns, second).T


def clusters(columns: WoeColumns) -> Ints:
    """Each feature's cluster, from 1. In turn, each joins the founder that it is most related to, or founds one."""
    everything = _unit_rows(columns, list(range(len(columns.values))))
    founders: list[int] = []
    found = np.zeros(len(everything), int)
    for first in range(0, len(everything), _AT_ONCE):
        block = range(first, min(first + _AT_ONCE, len(everything)))
        related = np.round(np.abs(everything[block.start : block.stop] @ everything[: block.stop].T), 4)
        for number, row in zip(block, related, strict=True):
            with_founders = row[founders]
            if with_founders.max(initial=0) >= RELATED:
                found[number] = with_founders.argmax() + 1
            else:
                founders.append(number)
                found[number] = len(founders)
    return found


def _unit_rows(columns: WoeColumns, features: list[int]) -> np.ndarray:
    """Scaled so that the product of two is their correlation. A sample is in random order, so its first rows serve."""
    weight = columns.rows.weights()[:_ROWS].astype(np.float32)
    matrix = columns.matrix(features, slice(_ROWS))
    matrix = matrix - (matrix @ weight / weight.sum())[:, None]
    matrix *= np.sqrt(weight)
    matrix /= np.maximum(np.sqrt(np.einsum("ij,ij->i", matrix, matrix)), 1e-20)[:, None]
    return matrix
