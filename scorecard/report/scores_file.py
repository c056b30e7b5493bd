"""Scores, written a batch at a time."""

from collections.abc import Callable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from pyarrow import csv

from scorecard.data.parsing.arrow import is_number
from scorecard.errors import ConfigError
from scorecard.report.csv_file import defused

MAX_SHEET_ROWS = 1_048_575
Writer = Callable[[Iterator[pa.Table], Path], None]


def writer_for(path: Path) -> Writer:
    """A writer takes at least one table."""
    writers: dict[str, Writer] = {".csv": _write_csv, ".parquet": _write_parquet, ".xlsx": _write_xlsx}
    if path.suffix.lower() not in writers:
        raise ConfigError(f"--out {path}: the name must end in .csv, .parquet or .xlsx.")
    return writers[path.suffix.lower()]


def _write_csv(tables: Iterator[pa.Table], path: Path) -> None:
    first = defused(next(tables))
    with csv.CSVWriter(path, first.schema) as writer:
        for table in chain([first], map(defused, tables)):
            writer.write(table)


def _write_parquet(tables: Iterator[pa.Table], path: Path) -> None:
    first = next(tables)
    # Without Arrow's own schema, readers see plain text and not a category for each batch.
    with pq.ParquetWriter(path, first.schema, store_schema=False) as writer:
        for table in chain([first], tables):
            writer.write(table)


def _write_xlsx(tables: Iterator[pa.Table], path: Path) -> None:
    """By XlsxWriter, which streams rows faster than openpyxl."""
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    first = next(tables)
    try:
        with Workbook(path, {"constant_memory": True, "tmpdir": path.parent, "use_zip64": True}) as workbook:
            sheet = workbook.add_worksheet("Scores")
            sheet.freeze_panes(1, 0)
            for column, name in enumerate(first.column_names):
                sheet.set_column(column, column, 12 if name in ("score", "pd", "decision") else 32)
                sheet.write_string(0, column, name, workbook.add_format({"bold": True}))
            # Its plain `write` would make formulas and links of some text.
            numeric = [is_number(kind) for kind in first.schema.types]
            writers = [sheet.write_number if number else sheet.write_string for number in numeric]
            for row, values in enumerate(chain.from_iterable(map(_rows, chain([first], tables))), 1):
                for column, value in enumerate(values):
                    if value is not None and value != "":
                        writers[column](row, column, value)
    except FileCreateError as error:
        raise error.args[0] from None


def _rows(table: pa.Table) -> Iterator[tuple[Any, ...]]:
    return zip(*(column.to_pylist() for column in table.columns), strict=True)
