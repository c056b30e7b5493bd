"""One section as a worksheet: its blocks one under another, and its pictures and charts beside them."""

import io
import math
import textwrap
from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from itertools import accumulate, compress, count, pairwise, product
from pathlib import Path
from typing import Any

from openpyxl.drawing.image import Image
from openpyxl.formatting.rule import FormulaRule
from openpyxl.styles import Alignment, Border, Font, PatternFill, Side
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.hyperlink import Hyperlink

from scorecard.export import cells
from scorecard.export.cells import put
from scorecard.report.content import Column, Panel, Section, Table, Text, Tone
from scorecard.report.csv_file import write_csv
from scorecard.report.excel.charts import excel_chart
from scorecard.report.excel.pages import paginate

# Past this a sheet is slow to write and to open, and the whole table goes in a file beside the workbook. The sheet then
# shows only its start.
MAX_TABLE_CELLS, _CELLS_WHEN_CUT = 100_000, 20_000
_FILLS = {tone: PatternFill("solid", start_color=tone.value) for tone in Tone}
_WIDEST = 72
_LINE_POINTS, _TALLEST = 15, 409
_PIXELS_PER_POINT, _PIXELS_PER_CM = 4 / 3, 96 / 2.54
# One scale for all plots, so that long labels make a plot wider and not its text smaller.
_IMAGE_SCALE = 0.74
_HEADER = Alignment(horizontal="right", vertical="center", wrap_text=True)
_FILTERED_HEADER = Alignment(horizontal="right", vertical="center", wrap_text=True, indent=2)
_LEFT_HEADER = Alignment(horizontal="left", vertical="center", wrap_text=True, indent=1)
_WRAPPED = Alignment(vertical="top", wrap_text=True)
_TEXT = Alignment(vertical="bottom", wrap_text=True, indent=1, horizontal="left")
_STRIPE = PatternFill("solid", start_color="F1F4F9")
_BOLD = Font(name="Calibri", size=11, bold=True)
_BANNER = Font(name="Calibri", size=13, bold=True, color=cells.NAVY)
_PROSE = Alignment(horizontal="left", vertical="center", wrap_text=True, indent=1)
_BETWEEN_HEADERS = Border(left=Side("thin", color="FFFFFF"), right=Side("thin", color="FFFFFF"))
# A column's width is counted in digits. These are the narrowest sheet, and the narrowest that holds a prose table.
_NARROWEST, _PROSE_WIDTH, _POINTS_PER_DIGIT = 60, 125, 5.25
# Past this width a picture beside the tables is off the screen. Past these rows a table may need a second page.
_TOO_WIDE, _LONG_TABLE = 210, 30
_PROSE_FIRST_COLUMN, _PROSE_LAST_SHARE = 28, 0.33


class Sheet:
    """A worksheet filled from a section. Call `finish` once its plots are in `folder`."""

    def __init__(self, worksheet: Any, section: Section, folder: Path) -> None:
        self._worksheet, self._folder = worksheet, folder
        self._row = 2  # the next to be written
        self._widths: dict[int, float] = {}
        self._paragraph_rows: list[int] = []
        self._beside: list[tuple[int, Any]] = []  # the highest row for each chart or name of a plot
        self._headers: list[tuple[int, int, float]] = []  # the row, column and width on one line of each
        self._prose: list[tuple[int, Table]] = []  # the header's row for each
        self._together: list[range] = []  # rows that print on one page
        self._has_panels = any(isinstance(block, Panel) for block in section.blocks)
        self._repeated_header: int | None = None
        put(worksheet.cell(1, 1), section.title).font = cells.TITLE
        worksheet.row_dimensions[1].height = 26
        worksheet.sheet_view.showGridLines = False
        worksheet.sheet_properties.pageSetUpPr.fitToPage = True
        worksheet.page_setup.orientation = "portrait" if section.portrait else "landscape"
        worksheet.page_setup.fitToHeight = int(section.one_page)
        if caption := section.caption:
            self._paragraph(caption).font = cells.NOTE
        # Pictures start under the title, and under a note, which may be wider than the tables.
        self._picture_row = self._row + 1 if caption else self._row
        self._row += 1
        for block in section.blocks:
            if isinstance(block, Text):
                self._text(block)
            elif isinstance(block, Table) and block.prose:
                self._reserve_prose(block)
            elif isinstance(block, Table):
                self._table(block)
            else:
                self._panel(block)
        self._beside += [(self._picture_row, name) for name in section.pictures]

    def add_links(self, worksheets: Sequence[tuple[Any, str]]) -> None:
        """A link to each of these, with its title. Each comes with the name of its group, which may be blank."""
        top, above = self._row, ""
        self._heading("Sheets")
        for other, group in worksheets:
            if group != above:
                put(self._worksheet.cell(self._row, 1), group).font = _BOLD
            column = 2 if group else 1
            cell = put(self._worksheet.cell(self._row, column), other.title)
            cell.hyperlink, cell.font = Hyperlink(cell.coordinate, location=f"'{other.title}'!A1"), cells.LINK
            put(self._worksheet.cell(self._row, column + 1), other["A1"].value)
            self._widen(column, len(other.title) + 2)
            self._widen(1, len(group) + 2)
            self._row, above = self._row + 1, group
        self._together.append(range(top, self._row))

    def finish(self) -> None:
        while sum(self._widths.values()) < (_PROSE_WIDTH if self._prose else _NARROWEST):
            self._widths[len(self._widths) + 1] = 12
        for number, width in self._widths.items():
            self._worksheet.column_dimensions[get_column_letter(number)].width = width
        for row, number, width in self._headers:
            self._heighten(row, 2 if width > self._widths[number] else 1.2)
        self._fit_paragraphs()
        for header, table in self._prose:
            self._write_prose(header, table)
        self._worksheet.column_dimensions[get_column_letter(len(self._widths) + 1)].width = 3
        width, end = self._place_pictures()
        if self._repeated_header:
            self._worksheet.print_title_rows = f"{self._repeated_header}:{self._repeated_header}"
        paginate(self._worksheet, width, [self._height(row) for row in range(1, end)], self._together)

    def _place_pictures(self) -> tuple[float, int]:
        """Beside the tables, or under wide and short ones. Returns the sheet's width in points, and its end."""
        digits = sum(self._widths.values())
        under = digits > _TOO_WIDE and self._row < 2 * _LONG_TABLE and not self._prose and not self._has_panels
        if under and self._beside:
            self._repeated_header = None
        free, widest = self._row if under else 0, 0.0
        for highest, picture in self._beside:
            row = max(highest, free)
            anchor = f"{get_column_letter(1 if under else len(self._widths) + 2)}{row}"
            if isinstance(picture, str):
                across, down = self._add_image(picture, anchor)
            else:
                self._worksheet.add_chart(picture, anchor)
                across, down = picture.width * _PIXELS_PER_CM, picture.height * _PIXELS_PER_CM
            free, widest = self._row_below(row, down) + 1, max(widest, across)
            self._together.append(range(row, free))
        return digits * _POINTS_PER_DIGIT + (0 if under else widest / _PIXELS_PER_POINT), max(self._row, free)

    def _heading(self, text: str) -> None:
        if text:
            put(self._worksheet.cell(self._row, 1), text).font = cells.HEADING
            self._row += 1

    def _paragraph(self, text: str) -> Any:
        """Returns the cell, which `finish` makes as wide as the sheet's tables."""
        cell = put(self._worksheet.cell(self._row, 1), text)
        cell.alignment = _WRAPPED
        self._paragraph_rows.append(self._row)
        self._row += 1
        return cell

    def _text(self, text: Text) -> None:
        self._heading(text.heading)
        for paragraph in text.paragraphs:
            cell = self._paragraph(paragraph)
            if text.tone:
                cell.font, cell.fill, cell.alignment = _BANNER, _FILLS[text.tone], _PROSE
                self._heighten(cell.row, 2)
        self._row += 1

    def _reserve_prose(self, table: Table) -> None:
        """Its cells span columns whose widths other tables have yet to settle."""
        self._heading(table.heading)
        self._prose.append((self._row, table))
        self._widen(1, _PROSE_FIRST_COLUMN)
        self._row += len(table.frame) + 2

    def _write_prose(self, header: int, table: Table) -> None:
        """Its three columns take the sheet's first column, the middle ones, and about the last third."""
        edges = [0, *accumulate(self._widths[number] for number in sorted(self._widths))]
        last = len(self._widths)
        split = min(range(2, last), key=lambda number: abs(edges[number] - (1 - _PROSE_LAST_SHARE) * edges[last]))
        for column, (before, end) in zip(table.columns(), pairwise([0, 1, split, last]), strict=True):
            for row, text, tone in zip(count(header), [column.heading, *column.values], [None, *column.tones]):
                cell = put(self._worksheet.cell(row, before + 1), text)
                cell.alignment = _PROSE
                if row == header:
                    cell.font, cell.fill = cells.HEADER, cells.HEADER_FILL
                elif tone:
                    cell.fill = _FILLS[tone]
                if end > before + 1:
                    self._worksheet.merge_cells(start_row=row, end_row=row, start_column=before + 1, end_column=end)
                self._heighten(row, len(textwrap.wrap(text, int(edges[end] - edges[before]))) + 0.25)
        self._rule(range(header + 1, header + 1 + len(table.frame)), last)

    def _rule(self, rows: range, width: int) -> None:
        """A line under each row. One rule for the whole area is quicker than a border on each cell."""
        if rows:
            area = f"A{rows[0]}:{get_column_letter(width)}{rows[-1]}"
            self._worksheet.conditional_formatting.add(area, FormulaRule(formula=["TRUE"], border=cells.RULE))

    def _table(self, table: Table) -> None:
        top = self._row
        self._heading(table.heading)
        table = self._within_limit(table)
        header, width = self._row, table.frame.shape[1]
        rows = range(header + 1, header + 1 + len(table.frame))
        for number, column in enumerate(table.columns(), 1):
            self._header(number, column, filtered=table.main)
            self._column(number, column)
        for row, number in product(compress(rows, table.shaded), range(1, width + 1)):
            self._worksheet.cell(row, number).fill = _STRIPE
        for row, number in product(compress(rows, table.marked), range(1, width + 1)):
            cell = self._worksheet.cell(row, number)
            cell.fill, cell.font = _FILLS[Tone.NOTABLE], _BOLD
        self._rule(rows, width)
        if table.main or table.frozen_columns:
            self._worksheet.freeze_panes = f"{get_column_letter(table.frozen_columns + 1)}{rows.start}"
        # Printed pages repeat a header only where no other table follows it.
        self._repeated_header = header if table.main or len(rows) > _LONG_TABLE else None
        if table.main:
            self._worksheet.auto_filter.ref = f"A{header}:{get_column_letter(width)}{header + len(rows)}"
            self._picture_row = rows.start  # clear of the frozen rows
        self._beside += [(rows.start, excel_chart(each, table.frame, self._worksheet, header)) for each in table.charts]
        self._together.append(range(top, rows.stop))
        self._row = rows.stop + 1

    def _panel(self, panel: Panel) -> None:
        """Leaves room for a plot with a bar for each of the table's rows."""
        top = self._row
        self._table(panel.table)
        self._beside.append((top, panel.picture))
        self._row = top + max(panel.min_rows, 7 + math.ceil(1.6 * len(panel.table.frame)))

    def _add_image(self, name: str, anchor: str) -> tuple[float, float]:
        """Returns its width and height in pixels."""
        image = Image(io.BytesIO((self._folder / "plots" / f"{name}.png").read_bytes()))
        image.width, image.height = round(image.width * _IMAGE_SCALE), round(image.height * _IMAGE_SCALE)
        self._worksheet.add_image(image, anchor)
        return image.width, image.height

    def _within_limit(self, table: Table) -> Table:
        if table.frame.size <= MAX_TABLE_CELLS:
            return table
        rows, most = len(table.frame), _CELLS_WHEN_CUT // table.frame.shape[1]
        name = f"{self._worksheet.title.lower().replace(' ', '-')}-{self._row}.csv"
        write_csv(table.frame, self._folder / name)
        note = f"Cut to the first {most:,} of {rows:,} rows. The whole table is in {name}, beside this workbook."
        self._paragraph(note).font = _BOLD
        return replace(table, frame=table.frame.iloc[:most])

    def _header(self, number: int, column: Column, *, filtered: bool) -> None:
        title = column.heading
        cell = put(self._worksheet.cell(self._row, number), title)
        cell.font, cell.fill, cell.border = cells.HEADER, cells.HEADER_FILL, _BETWEEN_HEADERS
        if column.has_text:
            cell.alignment = _LEFT_HEADER
        else:
            cell.alignment = _FILTERED_HEADER if filtered else _HEADER
        # A heading may take two lines, and a filter's button needs room.
        needed = max(max(map(len, title.split()), default=0), len(title) / 2 + 2) * 1.1 + (5 if filtered else 3)
        self._widen(number, needed)
        self._headers.append((self._row, number, len(title) * 1.1 + (5 if filtered else 1)))

    def _column(self, number: int, column: Column) -> None:
        widest, among_text = 0.0, column.has_text
        styles: dict[tuple[Any, ...], Any] = {}  # openpyxl is slow to look a style up, so each is set once and copied
        for row, value, number_format, tone in zip(count(self._row + 1), column.values, column.formats, column.tones):
            cell = put(self._worksheet.cell(row, number), value)
            if is_text := isinstance(cell.value, str):
                widest = max(widest, 1.05 * len(cell.value) + 1.5)
                if (lines := math.ceil(len(cell.value) / _WIDEST)) > 1:
                    self._heighten(row, lines)
            elif cell.value is None:
                continue
            else:
                widest = max(widest, len(f"{cell.value:,.0f}") + 5)
            kind = (is_text, number_format, tone, cell.has_style)  # `put` styles text that looks like a formula
            if kind in styles:
                cell._style = copy(styles[kind])
                continue
            if not is_text:
                cell.number_format = number_format
            if among_text:
                cell.alignment = _TEXT
            if tone:
                cell.fill = _FILLS[tone]
            styles[kind] = copy(cell._style)
        self._widen(number, widest + 2)

    def _heighten(self, row: int, lines: float) -> None:
        """Not every spreadsheet fits a row to its wrapped text on opening."""
        size = self._worksheet.row_dimensions[row]
        size.height = min(max(size.height or 0, lines * _LINE_POINTS + 2), _TALLEST)

    def _height(self, row: int) -> float:
        sizes = self._worksheet.row_dimensions
        return (row in sizes and sizes[row].height) or _LINE_POINTS

    def _row_below(self, row: int, pixels: float) -> int:
        while pixels > 0:
            pixels -= self._height(row) * _PIXELS_PER_POINT
            row += 1
        return row

    def _widen(self, number: int, width: float) -> None:
        self._widths[number] = min(max(self._widths.get(number, 9), width), _WIDEST)

    def _fit_paragraphs(self) -> None:
        span, width = 0, 0.0
        while span < len(self._widths) and (width < 110 or self._prose):
            span += 1
            width += self._widths[span]
        for row in self._paragraph_rows:
            self._worksheet.merge_cells(start_row=row, end_row=row, start_column=1, end_column=span)
            lines = len(textwrap.wrap(self._worksheet.cell(row, 1).value or "", int(1.08 * width))) or 1
            self._heighten(row, lines)
