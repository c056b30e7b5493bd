"""Conversions to and quick looks into Arrow arrays."""

import re
from collections.abc import Sequence
from datetime import timedelta
from decimal import Decimal
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from scorecard.columns import Mask
from scorecard.labels import decimal_label, number_label

_LIKE_THOUSANDS = re.compile(r"-?[1-9][0-9]{0,2}\.[0-9]{3}")
_MOST_TEXTS_CACHED = 64


def is_text(kind: pa.DataType) -> bool:
    return pa.types.is_string(kind) or pa.types.is_large_string(kind) or pa.types.is_string_view(kind)


def is_number(kind: pa.DataType) -> bool:
    return pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind)


def is_date(kind: pa.DataType) -> bool:
    return pa.types.is_timestamp(kind) or pa.types.is_date(kind)


def matches(texts: pa.Array, pattern: str) -> Mask:
    if len(texts) > _MOST_TEXTS_CACHED:
        return as_mask(pc.match_substring_regex(texts, pattern))
    values = texts.to_pylist()
    found = _matching(frozenset(values), pattern)
    return np.array([value in found for value in values], bool)


@lru_cache(maxsize=4096)
def _matching(texts: frozenset[str | None], pattern: str) -> frozenset[str]:
    """Arrow compiles a pattern at every call, and the batches of a column mostly have the same few levels."""
    values = pa.array(texts, pa.string())
    return frozenset(values.filter(pc.match_substring_regex(values, pattern)).to_pylist())


def as_mask(truths: pa.Array) -> Mask:
    return (truths.fill_null(False) if truths.null_count else truths).to_numpy(zero_copy_only=False)


def string_bytes(texts: pa.StringArray) -> tuple[np.ndarray, np.ndarray]:
    """Where each value starts, then where the last ends; and the bytes that these index."""
    _, offsets, data = texts.buffers()
    if not len(texts) or data is None:
        return np.zeros(len(texts) + 1, np.int32), np.empty(0, np.uint8)
    return np.frombuffer(offsets, np.int32, len(texts) + 1, 4 * texts.offset), np.frombuffer(data, np.uint8)


def holds_byte(texts: pa.StringArray | pa.ChunkedArray, byte: bytes) -> bool:
    """Whether any value holds this byte. It is many times quicker than a search of each value."""
    parts = map(string_bytes, texts.chunks if isinstance(texts, pa.ChunkedArray) else [texts])
    return any(byte in data[offsets[0] : offsets[-1]].tobytes() for offsets, data in parts)


def from_cells(cells: Sequence[Any] | np.ndarray) -> pa.Array:
    """Python objects as one array: of their own type if they share one, and as text if not."""
    try:
        array = pa.array(cells, from_pandas=True)
    except MemoryError:  # Arrow's own is an ArrowException too
        raise
    except (pa.ArrowException, OverflowError, TypeError):
        array = None
    if array is not None and _changes_cells(array.type, cells):
        array = None
    if array is None or pa.types.is_nested(array.type) or pa.types.is_binary(array.type):
        return pa.array([cell_text(_in_days(cell)) for cell in cells], pa.string())
    if pa.types.is_floating(array.type) and np.float32 in set(map(type, cells)):
        # Arrow would widen a float32 0.7 to 0.69999999, below a cut at 0.7.
        return pa.array([float(str(cell)) if type(cell) is np.float32 else cell for cell in cells], from_pandas=True)
    return array


def _in_days(cell: Any) -> Any:
    """A duration is a number of days among text too, as it is in a column of durations."""
    return pd.Timedelta(cell) / pd.Timedelta(days=1) if isinstance(cell, timedelta | np.timedelta64) else cell


def as_python(array: pa.Array) -> list[Any]:
    try:
        return array.to_pylist()
    except OverflowError:  # a date past the year 9999
        return array.cast(pa.string()).to_pylist()


def _changes_cells(kind: pa.DataType, cells: Sequence[Any] | np.ndarray) -> bool:
    """Arrow would turn True among numbers into 1, and 5 among dates into a date."""
    if pa.types.is_temporal(kind):
        return any(isinstance(cell, int | float | np.number) and cell == cell for cell in cells)
    return is_number(kind) and not {bool, np.bool_}.isdisjoint(map(type, cells))


def unambiguous(number: str) -> str:
    """A number is never ambiguous, but 1.234 as text would be. It becomes 1.2340."""
    return number + "0" if _LIKE_THOUSANDS.fullmatch(number) else number


def cell_text(cell: Any) -> str | None:
    if isinstance(cell, str):
        return cell
    if pd.isna(cell) is True or pd.isna(cell) is np.True_:
        return None
    if isinstance(cell, float | np.floating):
        return unambiguous(number_label(float(str(cell))))
    if isinstance(cell, Decimal):
        return unambiguous(decimal_label(cell))
    return cell.decode(errors="backslashreplace") if isinstance(cell, bytes) else str(cell)
