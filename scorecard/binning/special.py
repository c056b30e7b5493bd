"""Numbers that look like codes for "no record" rather than amounts."""

import re

import numpy as np

from scorecard.binning.quantile import Distribution
from scorecard.columns import Floats, Mask
from scorecard.labels import number_label

_NINES = re.compile(r"-?9{2,}[5-9]?(\.9+)?|-?8{4,}|-?7{4,}")
_MOST_CODES = 5
_LEAST_ROWS, _LEAST_SHARE = 5, 0.0005
# A code lies this many times further from the rest than the end of the rest lies from its middle.
_FAR = 3
# Where the values are a ladder, such as credit limits, it also lies this many of the last step away.
_FAR_IN_STEPS = 10


def suspected_codes(distribution: Distribution, rows: int = 0) -> list[float]:
    """Repeated values far from the rest, nines that stand apart, and a few negative integers below a range from 0.

    `rows` is how many the distribution comes from; without it no value counts as repeated.
    """
    values = distribution.values
    if len(values) < 3:
        return []
    codes = _apart(values) + [-code for code in _apart(-values[::-1])]
    repeats = distribution.shares >= max(_LEAST_SHARE, (_LEAST_ROWS - 0.5) / max(rows, 1))
    codes += _far(values, repeats) + [-code for code in _far(-values[::-1], repeats[::-1])]
    rest = values[~np.isin(values, codes)] if codes else values
    negative = rest[: np.searchsorted(rest, 0)]
    if 0 < len(negative) <= _MOST_CODES and len(rest) > 2 * len(negative) and np.all(negative == np.rint(negative)):
        # -2, -1, 0, 1, 2 is a scale. -9, -8, -7 is not, nor is a lone -1 under many values.
        scale = negative[-1] == -1 and (negative[0] == -len(negative) if len(negative) > 1 else len(rest) < 10)
        places = np.searchsorted(values, negative)
        # A stray refund or overdraft is neither repeated nor a single digit.
        repeated = distribution.share(places).sum() >= 0.002 and np.all(repeats[places] | (negative > -10))
        if repeated and not scale:
            codes += negative.tolist()
    return sorted(set(codes))


def _far(values: Floats, repeats: Mask) -> list[float]:
    """The repeated values above a wide gap near the top. A heavy tail has gaps too, but its values don't repeat.

    Zero is left alone: it is "none" however far the other amounts lie.
    """
    for first in range(max(len(values) - 2 * _MOST_CODES, 2, len(values) // 2), len(values)):
        top, gap = values[first - 1], values[first] - values[first - 1]
        if gap <= _FAR * (top - values[(first - 1) // 2]):
            continue
        if repeats[first - 1] and gap <= _FAR_IN_STEPS * (top - values[first - 2]):
            continue
        codes = values[first:][repeats[first:] & (values[first:] != 0)]
        if len(codes) <= _MOST_CODES:
            return codes.tolist()
    return []


def _apart(values: np.ndarray) -> list[float]:
    """The highest values, if they are nines and a wide gap lies under them."""
    found: list[float] = []
    for size in range(1, min(_MOST_CODES, len(values) - 2) + 1):
        if values[-size] <= 0 or not _NINES.fullmatch(number_label(values[-size])):
            break
        spread = values[-size - 1] - max(values[0], -abs(values[-size - 1]))
        if values[-size] - values[-size - 1] > 0.5 * abs(spread):
            found = values[-size:].tolist()
    return found
