"""CSV that is safe to open in a spreadsheet."""

from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from scorecard.data.parsing.arrow import from_cells, is_text
from scorecard.export.formulas import FORMULA, SIGNED_NUMBER


def defused(table: pa.Table) -> pa.Table:
    """With an apostrophe before any text that a spreadsheet would run as a formula."""
    names = _defuse(pa.array(table.column_names, pa.string())).to_pylist()
    return pa.table([_defuse(column) for column in table.columns], names=names)


def write_csv(frame: pd.DataFrame, path: Path) -> None:
    table = pa.table([from_cells(frame[name].to_numpy()) for name in frame], names=list(map(str, frame.columns)))
    csv.write_csv(defused(table), path)


def _defuse(column: pa.Array | pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    if isinstance(column, pa.ChunkedArray):
        column = column.combine_chunks()
    if pa.types.is_dictionary(column.type):
        return _defuse(column.dictionary).take(column.indices)
    if not is_text(column.type):
        return column
    column = column.cast(pa.string())
    if not pc.any(risky := pc.match_substring_regex(column, FORMULA)).as_py():
        return column
    risky = pc.and_not(risky, pc.match_substring_regex(column, SIGNED_NUMBER))
    return pc.if_else(risky, pc.binary_join_element_wise("'", column, ""), column)
