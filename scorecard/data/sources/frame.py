"""A pandas DataFrame, or any frame that speaks the Arrow interface."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from scorecard.data.parsing.arrow import from_cells
from scorecard.data.sources.base import PANDAS_INDEX, Batch, Source, even_rows
from scorecard.errors import DataError
from scorecard.labels import name_key


class FrameSource(Source):
    """A frame in memory. One that is not pandas' is read through `__arrow_c_stream__`, once."""

    typed = True

    def __init__(self, frame: Any) -> None:
        self.frame = frame if isinstance(frame, pd.DataFrame) else _arrow_table(frame)
        names = self.frame.column_names if isinstance(self.frame, pa.Table) else list(self.frame.columns)
        super().__init__("The DataFrame", names)

    def estimated_rows(self) -> int:
        return len(self.frame)

    def batches(self, names: Sequence[str]) -> Iterator[Batch]:
        columns = {key: self._column(self.positions[key]) for key in map(name_key, names)}
        size = even_rows(len(self.frame))
        for first in range(0, len(self.frame), size):
            rows = slice(first, min(first + size, len(self.frame)))
            yield Batch(partial(_read, columns, rows), range(rows.start, rows.stop), "position")

    def _column(self, position: int) -> Any:
        return self.frame[position] if isinstance(self.frame, pa.Table) else _values(self.frame.iloc[:, position])


def _read(columns: dict[str, Any], rows: slice, key: str) -> pa.Array:
    """A column is converted when it is asked for, so that the work falls in the engine's threads."""
    return _as_arrow(columns[key][rows])


def _arrow_table(frame: Any) -> pa.Table:
    try:
        table = pa.RecordBatchReader.from_stream(frame).read_all()
    except (TypeError, pa.ArrowInvalid, pa.ArrowNotImplementedError) as error:
        raise DataError(
            f"Expected a pandas DataFrame or a table that Arrow can read, not this {type(frame).__name__}: {error}"
        ) from None
    # A table that came from pandas holds the index as a column, which is no characteristic.
    return table.drop_columns([name for name in table.column_names if name.startswith(PANDAS_INDEX)])


def _as_arrow(values: Any) -> pa.Array:
    if isinstance(values, np.ndarray) and values.dtype == object:
        return from_cells(values)
    array = values if isinstance(values, pa.Array | pa.ChunkedArray) else pa.array(values)
    if pa.types.is_run_end_encoded(array.type):
        array = pc.run_end_decode(array)
    array = array.cast(plain) if (plain := _plain_type(array.type)) != array.type else array
    return array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array


def _plain_type(kind: pa.DataType) -> pa.DataType:
    """Many of Arrow's functions don't take the string views that polars gives, alone or as a categorical's levels."""
    if pa.types.is_dictionary(kind):
        return pa.dictionary(pa.int32(), _plain_type(kind.value_type))
    if pa.types.is_binary_view(kind):
        return pa.large_binary()
    return pa.large_string() if pa.types.is_string_view(kind) else kind


def _values(series: pd.Series) -> Any:
    """The column in a form that can be sliced and that Arrow takes."""
    kind = series.dtype
    if isinstance(kind, pd.CategoricalDtype):
        codes = series.array.codes
        levels = _as_arrow(_values(kind.categories.to_series()))
        return pa.DictionaryArray.from_arrays(pa.array(codes, mask=codes < 0), levels)
    if isinstance(kind, np.dtype):
        if kind.kind in "cSV":
            return series.to_numpy(object)
        return series.to_numpy(float if kind == np.longdouble else None if kind.isnative else kind.newbyteorder())
    if isinstance(kind, pd.SparseDtype):
        return series.to_numpy()
    return series.astype(str).array if isinstance(kind, pd.PeriodDtype | pd.IntervalDtype) else series.array
