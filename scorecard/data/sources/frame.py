"""A pandas DataFrame."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from scorecard.data.parsing.arrow import from_cells
from scorecard.data.sources.base import Batch, Source, batch_rows
from scorecard.errors import DataError
from scorecard.labels import name_key


@dataclass(frozen=True)
class _Rows:
    """Converts a column when it is asked for, so that the work falls in the engine's threads."""

    columns: dict[str, Any]
    rows: slice

    def __call__(self, key: str) -> pa.Array:
        values = self.columns[key][self.rows]
        return from_cells(values) if isinstance(values, np.ndarray) and values.dtype == object else pa.array(values)


class FrameSource(Source):
    typed = True

    def __init__(self, frame: pd.DataFrame) -> None:
        if not isinstance(frame, pd.DataFrame):
            raise DataError(f"Expected a pandas DataFrame, not a {type(frame).__name__}.")
        self.frame = frame
        super().__init__("The DataFrame", list(frame.columns))

    def estimated_rows(self) -> int:
        return len(self.frame)

    def batches(self, names: Sequence[str]) -> Iterator[Batch]:
        columns = {key: _values(self.frame.iloc[:, self.positions[key]]) for key in map(name_key, names)}
        size = batch_rows(1)  # the rows are in memory already, however wide they are
        for first in range(0, len(self.frame), size):
            rows = slice(first, min(first + size, len(self.frame)))
            yield Batch(_Rows(columns, rows), range(rows.start, rows.stop), "position")


def _values(series: pd.Series) -> Any:
    """The column in a form that can be sliced and that Arrow takes."""
    kind = series.dtype
    if isinstance(kind, pd.CategoricalDtype):
        codes = series.array.codes
        return pa.DictionaryArray.from_arrays(pa.array(codes, mask=codes < 0), _levels(kind.categories))
    if isinstance(kind, np.dtype):
        if kind.kind in "cSV":
            return series.to_numpy(object)
        return series.to_numpy(float if kind == np.longdouble else None if kind.isnative else kind.newbyteorder())
    if isinstance(kind, pd.SparseDtype):
        return series.to_numpy()
    return series.astype(str).array if isinstance(kind, pd.PeriodDtype | pd.IntervalDtype) else series.array


def _levels(categories: pd.Index) -> pa.Array:
    values = _values(categories.to_series())
    levels = _Rows({"": values}, slice(None))("")
    return levels.combine_chunks() if isinstance(levels, pa.ChunkedArray) else levels
