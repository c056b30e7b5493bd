"""What people call a bin: its range in words, or the labels of its values."""

import json
import math
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress

import numpy as np

from scorecard.columns import Floats, Mask
from scorecard.labels import category_label, number_label

Interval = tuple[float, float]
_LEVELS_IN_NAME = 12
# Enough values to see at once that most columns are not whole numbers, or not codes.
_FIRST_LOOK = 64
_TYPESET_MINUS = re.compile("^[\N{MINUS SIGN}\N{EN DASH}](?=[0-9.]+$)")


def range_name(low: float, high: float) -> str:
    """The numbers from `low` up to, but not including, `high`."""
    if low == -math.inf:
        return "any number" if high == math.inf else f"under {number_label(high)}"
    if high == math.inf:
        return f"{number_label(low)} or more"
    return f"{number_label(low)} to under {number_label(high)}"


def range_names(intervals: Sequence[Interval], values: Floats, labels: Mapping[str, str]) -> list[str]:
    """As suits a column with these ordinary values and blanks: by their labels if all have one, or else as numbers."""
    codes = _by_number(labels)
    if codes and _holds_for_all(lambda some: np.isin(some, list(codes)), values):
        inside = [[label for code, label in codes.items() if low <= code < high] for low, high in intervals]
        return [_joined(each, "; ") or range_name(*interval) for each, interval in zip(inside, intervals, strict=True)]
    cuts = np.array([high for _, high in intervals[:-1]])
    if _are_whole(cuts).all() and _holds_for_all(_are_whole, values) and not np.isnan(values).all():
        return [_whole_range_name(low, high, values) for low, high in intervals]
    return [range_name(*interval) for interval in intervals]


def _holds_for_all(test: Callable[[Floats], Mask], values: Floats) -> bool:
    """Blanks aside."""
    return all((test(some) | np.isnan(some)).all() for some in (values[:_FIRST_LOOK], values))


def group_name(levels: Sequence[str], labels: Mapping[str, str]) -> str:
    """Labels often hold commas, so semicolons part them."""
    if any(level in labels for level in levels):
        return _joined([labels.get(level, level) for level in levels], "; ")
    return _joined([quoted(level) for level in levels], ", ")


def with_plain_minus(code: str) -> str:
    """A negative code as data holds it, where a word processor has changed its sign."""
    return category_label(_TYPESET_MINUS.sub("-", code))


def quoted(level: str) -> str:
    """A level in quotes where it could pass for a list of levels or for one of our own names."""
    reserved = level.lower() in ("missing", "unseen") or level.startswith("Special ")
    return json.dumps(level, ensure_ascii=False) if reserved or "," in level or '"' in level else level


def _whole_range_name(low: float, high: float, values: Floats) -> str:
    if low == -math.inf and high == 1 and np.nanmin(values) == 0:
        is_count = np.nanmax(values) > 1
        return "none" if is_count else "0"
    if math.isinf(low) or math.isinf(high):
        return range_name(low, high)
    return number_label(low) if high - low == 1 else f"{number_label(low)} to {number_label(high - 1)}"


def _are_whole(values: Floats) -> Mask:
    # From 2**53 a float can't hold the number that is one less.
    return (values == np.floor(values)) & (np.abs(values) < 2**53)


def _by_number(labels: Mapping[str, str]) -> dict[float, str]:
    found = {}
    for value, label in labels.items():
        with suppress(ValueError):
            found[float(value)] = label
    return dict(sorted(found.items()))


def _joined(names: Sequence[str], separator: str) -> str:
    more = len(names) - _LEVELS_IN_NAME
    return separator.join([*names[:_LEVELS_IN_NAME], f"and {more:,} more"] if more > 0 else names)
