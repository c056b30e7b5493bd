"""A sheet of an Excel or OpenDocument workbook."""

import struct
import sys
import zipfile
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np
import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum
from xlsxwriter.utility import xl_col_to_name

from scorecard.data.parsing.arrow import cell_text, from_cells
from scorecard.data.sources.base import Batch, Source, batch_rows
from scorecard.data.sources.footer import TAIL_ROWS, TailRow, footer_length
from scorecard.data.sources.formulas import uncalculated
from scorecard.data.sources.grid import grid_batch
from scorecard.data.sources.header import Header, check_is_header, filled, find_header, first_filled
from scorecard.data.sources.overlooked import Overlooked, in_ods, in_xlsb
from scorecard.errors import DataError, FewerFieldsError
from scorecard.labels import name_key
from scorecard.limits import MAX_TITLE_ROWS
from scorecard.options import ReadOptions
from scorecard.wording import listed, suggestion


class ExcelSource(Source):
    """One sheet of a workbook."""

    def __init__(self, path: Path, reading: ReadOptions, expected: Sequence[str]) -> None:
        self.decimal = reading.decimal
        # These are read only to draw the split, for which a formula's result doesn't matter.
        self._ignored = set(map(name_key, reading.ignore)) - set(map(name_key, expected))
        wanted = [*expected, *(reading.columns or ())]
        with _explained(path), CalamineWorkbook.from_path(path) as workbook:
            self.sheet, header = _choose_sheet(path, workbook, reading.sheet, wanted)
        title = f"{path.name}, sheet {self.sheet.name}"
        names, self.skipped = header.cells, header.row + 1
        if reading.columns and header.is_data(expected):
            names, self.skipped = list(reading.columns), first_filled(_head(self.sheet))
        else:
            check_is_header(title, header, _head(self.sheet), expected)
        super().__init__(title, names)
        footer = _footer(self.sheet, self.skipped, len(names))
        self.footer_lines = len(footer)
        self._end = footer[0].place if footer else self.sheet.end[0] + 1
        # A last row of nothing but formulas with no results lies past the end that calamine sees.
        last_row = self._end if footer else sys.maxsize - 1
        with _explained(path):
            self._overlooked = _overlooked(path, self.sheet, range(self.skipped, last_row + 1))
        _check_unmerged(self.title, self._overlooked.merged, range(self.skipped, self._end))
        if len(names) > self.sheet.width:
            raise FewerFieldsError(f"{self.title} has {self.sheet.width} columns, but data.columns names {len(names)}.")

    def estimated_rows(self) -> int:
        return self.sheet.height

    def batches(self, names: Sequence[str]) -> Iterator[Batch]:
        self._check_calculated(names)
        self.empty_rows = 0
        # Without preserve_errors a cell such as #REF! reads as empty, and would pass for a missing value.
        rows = islice(self.sheet.iter_rows(preserve_errors=True, empty_as_none=True), self.skipped, self._end)
        first = self.skipped
        while block := list(islice(rows, batch_rows(8 * len(self.names)))):
            for number, row in enumerate(block, first) if self._overlooked.errors else ():
                for column, error in self._overlooked.errors.get(number, {}).items():
                    if 0 <= (position := column - self.sheet.start[1]) < len(row):
                        row[position] = error
            columns = [_column(cells, self.decimal) for cells in zip(*block, strict=True)]
            table = pa.table(columns, names=[str(number) for number in range(len(columns))])
            batch = grid_batch(self, table, np.arange(len(block)) + first + 1, "row", names)
            self.empty_rows += len(block) - len(batch)
            first += len(block)
            yield batch

    def _check_calculated(self, names: Sequence[str]) -> None:
        for name in names:
            letters = xl_col_to_name(self.sheet.start[1] + self.positions[name_key(name)])
            if name_key(name) not in self._ignored and (row := self._overlooked.uncalculated.get(letters)):
                raise DataError(
                    f"{self.title}: the formula in {letters}{row} has no saved result, or only the 0 that stands in "
                    "for one. Open the workbook in a spreadsheet program, recalculate it (Ctrl+Shift+F9 in "
                    "LibreOffice) and save it."
                )


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except (CalamineError, OSError, zipfile.BadZipFile, LookupError, struct.error, ElementTree.ParseError) as error:
        raise DataError(f"Can't read {path} as a workbook: {error}. Save it as .xlsx, with no password.") from None


def _overlooked(path: Path, sheet: Any, rows: range) -> Overlooked:
    suffix = path.suffix.lower()
    if suffix == ".ods":
        return in_ods(path, sheet.name, rows)
    if suffix == ".xlsb":
        return in_xlsb(path, sheet.name)
    merged = [(top, bottom) for (top, _), (bottom, _) in sheet.merged_cell_ranges]
    return Overlooked(merged=merged, uncalculated={} if suffix == ".xls" else uncalculated(path, sheet.name, rows))


def _column(cells: Sequence[Any], decimal: str | None) -> pa.Array:
    values = [cell.value if type(cell) is CellError else None if cell == "" else cell for cell in cells]
    if decimal == ",":
        # A fraction is spelled as the sheet shows it, so that it is the same category with or without text around it.
        values = [_with_comma(cell) if type(cell) is float and not cell.is_integer() else cell for cell in values]
    return from_cells(values)


def _with_comma(number: float) -> str:
    return str(cell_text(number)).replace(".", ",")


def _head(sheet: Any) -> list[list[str]]:
    rows = islice(sheet.iter_rows(), MAX_TITLE_ROWS + 10) if sheet.height else []
    return [[cell_text(cell) or "" for cell in row] for row in rows]


def _footer(sheet: Any, skipped: int, width: int) -> list[TailRow]:
    rows = islice(enumerate(sheet.iter_rows(preserve_errors=True)), skipped, None)
    last = deque(((place, row) for place, row in rows if row.count("") < len(row)), TAIL_ROWS)
    texts = (TailRow(place, [cell_text(_value(cell)) or "" for cell in row]) for place, row in last)
    tail = [row for row in texts if filled(row.cells)]
    return tail[len(tail) - footer_length(tail, width) :]


def _value(cell: Any) -> Any:
    return cell.value if type(cell) is CellError else cell


def _choose_sheet(path: Path, workbook: Any, asked: str | None, wanted: Sequence[str]) -> tuple[Any, Header]:
    title, lists_merged = path.name, path.suffix.lower() not in (".ods", ".xlsb")
    names = [sheet.name for sheet in workbook.sheets_metadata if _is_wanted(sheet, asked)]
    if not names:
        raise DataError(
            f"{title} has no sheet {asked}.{suggestion(str(asked), workbook.sheet_names)} "
            f"Set data.sheet to one of {listed(workbook.sheet_names)}."
        )
    sheets = (workbook.get_sheet_by_name(name, load_merged_cells=lists_merged) for name in names)
    found = [(sheet, header) for sheet in sheets if (header := find_header(_head(sheet), wanted))]
    if not found:
        raise DataError(f"{title} is empty.")
    most = max(header.matches for _, header in found)
    best = [(sheet, header) for sheet, header in found if header.matches == most]
    if len(best) > 1:
        raise DataError(
            f"{title} has several sheets: {listed(sheet.name for sheet, _ in best)}. Set data.sheet to one."
        )
    return best[0]


def _is_wanted(sheet: Any, asked: str | None) -> bool:
    if sheet.typ != SheetTypeEnum.WorkSheet:
        return False
    return name_key(sheet.name) == name_key(asked) if asked else sheet.visible == SheetVisibleEnum.Visible


def _check_unmerged(title: str, merged: list[tuple[int, int]], rows: range) -> None:
    """Only the first of some merged cells holds their value; the rows below it would read as missing."""
    for top, bottom in merged:
        if top in rows and top < bottom:
            raise DataError(
                f"{title} has merged cells in rows {top + 1} to {bottom + 1}. Unmerge them and fill in each row."
            )
