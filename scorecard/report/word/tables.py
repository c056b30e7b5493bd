"""A table in a Word file. One that is too wide for the page is cut into parts, which repeat the names of its rows."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any
from unicodedata import east_asian_width

from docx.shared import Pt, RGBColor

from scorecard.export.cells import NAVY
from scorecard.report.columns import shown_as
from scorecard.report.content import Column, Table, Tone
from scorecard.report.word.text import element, shading, write

CELL_STYLE, NUMBER_STYLE = "Table Text", "Table Number"
PAGE_POINTS = 482
# A little over the mean width of a letter in a cell, and a cell's margins.
_LETTER_POINTS, _MARGIN_POINTS = 4.35, 8.5
# Words longer than this may break, and text longer than this may take more than a few lines.
_LONGEST_WORD, _LINES, _WIDEST_MINIMUM, _WIDEST = 22, 2.2, 34, 70
_BREAK = re.compile(r"\s|(?<=[a-z]-)")
# A table of this many rows stays on one page, and one of this many columns in one part.
_KEPT_WHOLE, _NEVER_CUT = 14, 6
# Up to this many pages wide, it reads better to wrap the text than to cut the table.
_MOST_SQUEEZED = 1.12
# Text is set in a little, to stand clear of the numbers on its left.
_INDENT_POINTS = 4
_STRIPE, _RULE = "F1F4F9", "D9DDE3"


@dataclass(frozen=True)
class _Sized:
    """A column with its values as they are shown, and the widths in points that it needs and that it could use."""

    column: Column
    texts: list[str]
    least: float
    most: float
    unbroken: float
    """What it needs so that no number or word breaks."""


def add_table(document: Any, table: Table, *, keep_with_next: bool = False) -> None:
    """`keep_with_next` holds it on the page of what follows it."""
    for part in _parts([_sized(column) for column in table.columns()]):
        _add_part(document, table, part, keep_with_next)
        document.add_paragraph(style=CELL_STYLE).paragraph_format.keep_with_next = keep_with_next


def _sized(column: Column) -> _Sized:
    texts = [
        shown_as(value, number_format) for value, number_format in zip(column.values, column.formats, strict=False)
    ]
    words = [_letters(word) for text in texts for word in _BREAK.split(text)]
    words += [_letters(word) + 0.6 for word in _BREAK.split(column.heading)]  # it is bold
    longest = max(map(_letters, texts), default=0)
    unbroken = min(max(words, default=1), _LONGEST_WORD)
    if not column.has_text:
        unbroken = max(unbroken, longest)
    least = max(unbroken, min(longest / _LINES, _WIDEST_MINIMUM))
    most = max(least, min(longest, _WIDEST), len(column.heading) / 2 + 2)
    margins = _MARGIN_POINTS + (_INDENT_POINTS if column.has_text else 0)
    return _Sized(column, texts, *(margins + _LETTER_POINTS * letters for letters in (least, most, unbroken)))


def _letters(text: str) -> float:
    """Its width, in digits."""
    return sum(2 if east_asian_width(each) in "WF" else 1.3 if each.isupper() or each in "mw" else 1 for each in text)


def _parts(columns: Sequence[_Sized]) -> list[list[_Sized]]:
    """As few as fit the page, and of about one width."""
    least, unbroken = sum(each.least for each in columns), sum(each.unbroken for each in columns)
    if len(columns) <= _NEVER_CUT or (least <= _MOST_SQUEEZED * PAGE_POINTS and unbroken <= PAGE_POINTS):
        return [list(columns)]
    fewest = len(list(_packed(columns, PAGE_POINTS)))
    tries = (list(_packed(columns, width)) for width in (*range(PAGE_POINTS // 2, PAGE_POINTS, 10), PAGE_POINTS))
    return next(parts for parts in tries if len(parts) == fewest)


def _packed(columns: Sequence[_Sized], width: float) -> Iterator[list[_Sized]]:
    # Where names repeat, as a characteristic's does for its bins, it takes two columns to tell a row.
    naming = 1 if len(set(columns[0].texts)) == len(columns[0].texts) else 2
    part = list(columns[:naming])
    for column in columns[naming:]:
        if len(part) > naming and sum(each.least for each in (*part, column)) > width:
            yield part
            part = list(columns[:naming])
        part.append(column)
    yield part


def _widths(columns: Sequence[_Sized]) -> list[float]:
    """Each gets what it needs, and a share of the rest of the page by how much more it could use."""
    least, most = (sum(getattr(each, name) for each in columns) for name in ("least", "most"))
    if most <= PAGE_POINTS:
        return [each.most * min(PAGE_POINTS / most, 2) for each in columns]
    unbroken = sum(each.unbroken for each in columns)
    if unbroken <= PAGE_POINTS < least:
        share = (PAGE_POINTS - unbroken) / (least - unbroken)
        return [each.unbroken + share * (each.least - each.unbroken) for each in columns]
    if least > PAGE_POINTS:  # words may break, and numbers may not
        squeeze = 1 - (least - PAGE_POINTS) / max(sum(each.least for each in columns if each.column.has_text), 1)
        return [each.least * (max(squeeze, 0.5) if each.column.has_text else 1) for each in columns]
    share = (PAGE_POINTS - least) / max(most - least, 1)
    return [each.least + share * (each.most - each.least) for each in columns]


def _add_part(document: Any, table: Table, columns: Sequence[_Sized], keep_with_next: bool) -> None:
    rows, widths = len(table.frame), [Pt(width) for width in _widths(columns)]
    grid = document.add_table(0, len(columns))
    grid.autofit = False
    _rule(grid)
    for column, width in zip(grid.columns, widths, strict=True):
        column.width = width
    # By id, since python-docx would search the styles again for each cell.
    text_style, number_style = (document.styles[name].style_id for name in (CELL_STYLE, NUMBER_STYLE))
    by_characteristic, names = table.frame.columns[0] == "characteristic", columns[0].texts
    for row in range(-1, rows):
        line, is_header = grid.add_row(), row < 0
        line._tr.get_or_add_trPr().append(element("cantSplit"))
        if is_header:
            line._tr.trPr.append(element("tblHeader"))
        # No page ends with a table's header, or starts with its last row or among a characteristic's bins.
        holds_next = is_header or row == rows - 2 or (rows <= _KEPT_WHOLE and row < rows - 1 and not table.prose)
        holds_next |= by_characteristic and row < rows - 1 and names[row] == names[row + 1]
        for cell, each in zip(line.cells, columns, strict=True):
            paragraph = cell.paragraphs[0]
            paragraph._p.style = text_style if each.column.has_text else number_style
            text = each.column.heading if is_header else each.texts[row]
            if not is_header and each is columns[0] and by_characteristic:
                # One cell names a characteristic for all its bins.
                goes_on = row > 0 and text == names[row - 1]
                cell._tc.vMerge, text = ("continue", "") if goes_on else ("restart", text)
            run = write(paragraph, text)
            if colour := NAVY if is_header else _colour(table, each.column, row):
                cell._tc.get_or_add_tcPr().append(shading(colour))
            if each.column.has_text and each is not columns[0]:
                paragraph.paragraph_format.left_indent = Pt(_INDENT_POINTS)
            if is_header:
                run.font.color.rgb = RGBColor.from_string("FFFFFF")
            if is_header or _holds(table.marked, row):
                run.bold = True
            if holds_next or keep_with_next:
                paragraph.paragraph_format.keep_with_next = True


def _holds(rows: Sequence[bool], row: int) -> bool:
    return row < len(rows) and rows[row]


def _colour(table: Table, column: Column, row: int) -> str | None:
    if tone := Tone.NOTABLE if _holds(table.marked, row) else column.tones[row]:
        return tone.value
    return _STRIPE if _holds(table.shaded, row) else None


def _rule(grid: Any) -> None:
    """A thin line under each row, and narrow margins in cells. The schema fixes where each of these goes."""
    borders, margins = element("tblBorders"), element("tblCellMar")
    borders.extend(element(side, val="single", sz=4, color=_RULE) for side in ("bottom", "insideH"))
    margins.extend(element(side, w=70, type="dxa") for side in ("left", "right"))
    layout = grid._tbl.tblPr.tblLayout
    layout.addprevious(borders)
    layout.addnext(margins)
