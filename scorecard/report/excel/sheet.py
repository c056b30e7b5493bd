"""A workbook of sheets that hold text, tables and pictures, one under another."""

import io
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import compress, product
from pathlib import Path
from typing import Any

import pandas as pd
from openpyxl import Workbook
from openpyxl.drawing.image import Image
from openpyxl.formatting.rule import FormulaRule
from openpyxl.styles import Alignment, Border, Font, PatternFill, Side
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.hyperlink import Hyperlink

from scorecard.export import cells
from scorecard.export.cells import put
from scorecard.report.columns import heading_and_format
from scorecard.report.csv_file import write_csv

# Past this a sheet is slow to write and to open, and the whole table goes in a file beside the workbook.
MAX_TABLE_CELLS = 100_000
RED, AMBER, GREEN, BLUE, GREY = (
    PatternFill("solid", start_color=c) for c in ("F8D7D3", "FDEBC8", "D8EEDF", "DDE8F6", "EEEEEE")
)
_WIDEST = 72
_LINE_POINTS, _TALLEST = 15, 409
_PIXELS_PER_POINT, _IMAGE_PIXELS = 4 / 3, 620
_HEADER = Alignment(horizontal="right", vertical="center", wrap_text=True)
_FILTERED_HEADER = Alignment(horizontal="right", vertical="center", wrap_text=True, indent=2)
_LEFT_HEADER = Alignment(horizontal="left", vertical="center", wrap_text=True, indent=1)
_WRAPPED = Alignment(vertical="top", wrap_text=True)
_TEXT = Alignment(vertical="bottom", wrap_text=True, indent=1, horizontal="left")
_RULE = Border(bottom=Side("thin", color="D9DDE3"))
_STRIPE = PatternFill("solid", start_color="F1F4F9")
_BOLD = Font(name="Calibri", size=11, bold=True)


@dataclass(frozen=True)
class Placed:
    """Where a table stands: its header row, its last row and its columns' keys."""

    header: int
    last: int
    keys: list[str]

    def column(self, key: str) -> int:
        return self.keys.index(key) + 1


class Sheet:
    def __init__(self, worksheet: Any, folder: Path, title: str, note: str, *, portrait: bool) -> None:
        self.worksheet, self.folder = worksheet, folder
        self.row = 2
        self.widths: dict[int, float] = {}
        self._paragraphs: list[int] = []
        self._beside: list[tuple[int, Any]] = []
        put(worksheet.cell(1, 1), title).font = cells.TITLE
        worksheet.row_dimensions[1].height = 26
        worksheet.sheet_view.showGridLines = False
        worksheet.sheet_properties.pageSetUpPr.fitToPage = True
        worksheet.page_setup.orientation = "portrait" if portrait else "landscape"
        worksheet.page_setup.fitToHeight = 0
        if note:
            self.text(note, cells.NOTE)
        self.row += 1

    def heading(self, text: str) -> None:
        put(self.worksheet.cell(self.row, 1), text).font = cells.HEADING
        self.row += 1

    def text(self, text: str, font: Font | None = None) -> None:
        """A paragraph as wide as the sheet's tables."""
        cell = put(self.worksheet.cell(self.row, 1), text)
        cell.alignment = _WRAPPED
        if font:
            cell.font = font
        self._paragraphs.append(self.row)
        self.row += 1

    def gap(self, rows: int = 1) -> None:
        self.row += rows

    def table(
        self,
        frame: pd.DataFrame,
        *,
        main: bool = False,
        formats: Mapping[str, str] | None = None,
        row_formats: Sequence[str] | None = None,
        fills: Mapping[str, Mapping[str, PatternFill]] | None = None,
        marked: Sequence[bool] | None = None,
    ) -> Placed:
        """Columns are keys of `COLUMNS`. The `main` table gets a frozen header and filters.

        `fills` colours a column's cells by their text; `marked` rows stand out.
        """
        frame = self._within_limit(frame)
        placed = Placed(self.row, self.row + len(frame), [str(key) for key in frame.columns])
        for number, key in enumerate(placed.keys, 1):
            title, usual = heading_and_format(key)
            values = frame.iloc[:, number - 1].tolist()
            styles = row_formats or [(formats or {}).get(key, usual)] * len(values)
            self._header(number, title, values, filtered=main)
            self._column(number, values, styles, (fills or {}).get(key, {}))
        self._style_rows(placed, marked or (), fill=BLUE, font=_BOLD)
        self._frame(placed, main=main)
        self.row = placed.last + 2
        return placed

    def block(self, heading: str, frame: pd.DataFrame, picture: Path, rows: int = 0) -> None:
        """A small table with its plot beside it, and room under it for a plot with a bar for each row."""
        top = self.row
        self.heading(heading)
        self.table(frame)
        self.beside(picture, top)
        self.row = top + max(rows, 13, 7 + math.ceil(1.6 * len(frame)))

    def stripe(self, placed: Placed, shaded: Sequence[bool]) -> None:
        self._style_rows(placed, shaded, fill=_STRIPE)

    def _style_rows(self, placed: Placed, chosen: Sequence[bool], **styles: Any) -> None:
        for row in compress(range(placed.header + 1, placed.last + 1), chosen):
            for column, (name, style) in product(range(1, len(placed.keys) + 1), styles.items()):
                setattr(self.worksheet.cell(row, column), name, style)

    def beside(self, chart: Any, row: int = 4) -> None:
        """A chart or the path of a PNG, to the right of the tables: at this row, or under the one before."""
        self._beside.append((row, chart))

    def finish(self) -> None:
        while sum(self.widths.values()) < 60:
            self.widths[len(self.widths) + 1] = 12
        for number, width in self.widths.items():
            self.worksheet.column_dimensions[get_column_letter(number)].width = width
        self._fit_paragraphs()
        self.worksheet.column_dimensions[get_column_letter(len(self.widths) + 1)].width = 3
        free = 0
        for row, chart in self._beside:
            row = max(row, free)
            anchor = f"{get_column_letter(len(self.widths) + 2)}{row}"
            pixels = self._add_image(chart, anchor) if isinstance(chart, Path) else self._add_chart(chart, anchor)
            free = self._row_below(row, pixels) + 1

    def _add_image(self, path: Path, anchor: str) -> float:
        image = Image(io.BytesIO(path.read_bytes()))
        image.width, image.height = _IMAGE_PIXELS, round(image.height * _IMAGE_PIXELS / image.width)
        self.worksheet.add_image(image, anchor)
        return image.height

    def _add_chart(self, chart: Any, anchor: str) -> float:
        self.worksheet.add_chart(chart, anchor)
        return chart.height / 2.54 * 96

    def _within_limit(self, frame: pd.DataFrame) -> pd.DataFrame:
        most = MAX_TABLE_CELLS // max(frame.shape[1], 1)
        if len(frame) <= most:
            return frame
        name = f"{self.worksheet.title.lower().replace(' ', '-')}-{self.row}.csv"
        write_csv(frame, self.folder / name)
        self.text(
            f"Cut to the first {most:,} of {len(frame):,} rows. The whole table is in {name}, beside this workbook.",
            _BOLD,
        )
        return frame.iloc[:most]

    def _header(self, number: int, title: str, values: list[Any], *, filtered: bool) -> None:
        cell = put(self.worksheet.cell(self.row, number), title)
        wordy = _is_wordy(values)
        cell.font, cell.fill, cell.alignment = cells.HEADER, cells.HEADER_FILL, _LEFT_HEADER if wordy else _HEADER
        if filtered and not wordy:
            cell.alignment = _FILTERED_HEADER
        # A heading may take two lines, and a filter's button needs room.
        needed = max(max(map(len, title.split()), default=0), len(title) / 2 + 2) * 1.1 + (5 if filtered else 3)
        self._widen(number, needed)
        if len(title) + 3 > needed:
            self._heighten(self.row, 2)

    def _column(self, number: int, values: list[Any], formats: Sequence[str], fills: Mapping[str, PatternFill]) -> None:
        widest, among_text = 0.0, _is_wordy(values)
        for row, (value, style) in enumerate(zip(values, formats, strict=False), self.row + 1):
            cell = put(self.worksheet.cell(row, number), value)
            if isinstance(cell.value, str):
                cell.alignment, widest = _TEXT, max(widest, 1.05 * len(cell.value) + 1.5)
                if (lines := math.ceil(len(cell.value) / _WIDEST)) > 1:
                    self._heighten(row, lines)
                if fill := fills.get(cell.value.split(",")[0]):
                    cell.fill = fill
            elif cell.value is not None:
                cell.number_format, widest = style, max(widest, len(f"{cell.value:,.0f}") + 5)
                if among_text:
                    cell.alignment = _TEXT
        self._widen(number, widest + 2)

    def _heighten(self, row: int, lines: int) -> None:
        """Not every spreadsheet fits a row to its wrapped text on opening."""
        size = self.worksheet.row_dimensions[row]
        size.height = min(max(size.height or 0, lines * _LINE_POINTS + 2), _TALLEST)

    def _row_below(self, row: int, pixels: float) -> int:
        sizes = self.worksheet.row_dimensions
        while pixels > 0:
            pixels -= ((row in sizes and sizes[row].height) or _LINE_POINTS) * _PIXELS_PER_POINT
            row += 1
        return row

    def _widen(self, number: int, width: float) -> None:
        self.widths[number] = min(max(self.widths.get(number, 9), width), _WIDEST)

    def _frame(self, placed: Placed, *, main: bool) -> None:
        area = f"A{placed.header}:{get_column_letter(len(placed.keys))}{placed.last}"
        self.worksheet.conditional_formatting.add(area, FormulaRule(formula=["TRUE"], border=_RULE))
        if main:
            self.worksheet.freeze_panes = f"A{placed.header + 1}"
            self.worksheet.auto_filter.ref = area
            self.worksheet.print_title_rows = f"{placed.header}:{placed.header}"

    def _fit_paragraphs(self) -> None:
        span, width = 0, 0.0
        while span < len(self.widths) and width < 110:
            span += 1
            width += self.widths[span]
        for row in self._paragraphs:
            self.worksheet.merge_cells(start_row=row, end_row=row, start_column=1, end_column=span)
            lines = math.ceil(len(self.worksheet.cell(row, 1).value or " ") / (1.02 * width))
            self._heighten(row, lines)


def _is_wordy(values: list[Any]) -> bool:
    return any(isinstance(value, str) and value for value in values)


class Report:
    """`report.xlsx` in this folder."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.workbook = folder, Workbook()
        self.workbook.remove(self.workbook.worksheets[0])
        self.workbook.properties.creator = "credit-scorecard"
        self.sheets: list[Sheet] = []

    def sheet(self, name: str, title: str, note: str = "", *, portrait: bool = False) -> Sheet:
        self.sheets.append(Sheet(self.workbook.create_sheet(name), self.folder, title, note, portrait=portrait))
        return self.sheets[-1]

    def plot(self, name: str) -> Path:
        """Where a plot will be by the time that the report is saved."""
        return self.folder / "plots" / f"{name}.png"

    def add_links(self, sheet: Sheet) -> None:
        """A link to each other sheet, with its title."""
        sheet.heading("Sheets")
        for other in self.workbook.worksheets:
            if other is not sheet.worksheet and other.sheet_state == "visible":
                cell = put(sheet.worksheet.cell(sheet.row, 1), other.title)
                cell.hyperlink, cell.font = Hyperlink(cell.coordinate, location=f"'{other.title}'!A1"), cells.LINK
                put(sheet.worksheet.cell(sheet.row, 2), other["A1"].value)
                sheet.gap()

    def save(self) -> None:
        for sheet in self.sheets:
            sheet.finish()
        self.workbook.save(self.folder / "report.xlsx")
