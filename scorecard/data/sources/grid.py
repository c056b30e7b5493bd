"""What text files and sheets have in common: empty rows, and columns past the header."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from scorecard.columns import Ints, Mask
from scorecard.data.parsing.arrow import as_mask, is_text
from scorecard.data.sources.base import Batch, Source
from scorecard.errors import DataError
from scorecard.labels import name_key


def grid_batch(source: Source, table: pa.Table, places: Ints, where: str, names: Sequence[str]) -> Batch:
    """The named columns, less the rows that have nothing in any column. The table names its fields by number."""
    for spare in (table[field] for field in table.column_names if int(field) >= len(source.names)):
        if not (blank := _blank(spare)).all():
            raise DataError(
                f"{source.title}, {where} {places[blank.argmin()]} has a value past the last of the "
                f"{len(source.names)} named columns. Name that column, or mend the {where}."
            )
    columns = {key: table.column(str(source.positions[key])) for key in map(name_key, names)}
    return Batch(columns.__getitem__, places, where).take(np.flatnonzero(~_empty_rows(table)))


def _empty_rows(table: pa.Table) -> Mask:
    if table.num_columns == 1:
        # With one column, programs write "" for a row with no value, to tell it from an empty line.
        return as_mask(table.column(0).is_null())
    return blank_rows(table)


def blank_rows(table: pa.Table) -> Mask:
    empty = np.ones(len(table), bool)
    for column in table.columns:
        if not (empty := empty & _blank(column)).any():
            break
    return empty


def _blank(column: pa.ChunkedArray) -> Mask:
    if not is_text(column.type):
        return as_mask(column.is_null())
    return as_mask(pc.or_(pc.equal(column, ""), pc.utf8_is_space(column)).fill_null(True))
