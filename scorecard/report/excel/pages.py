"""Where a sheet's printed pages end, so that no break goes through a picture or a short table."""

from collections.abc import Sequence
from typing import Any

from openpyxl.worksheet.page import PageMargins
from openpyxl.worksheet.pagebreak import Break

_MARGIN_INCHES, _POINTS_PER_INCH = 0.5, 72
_A4_INCHES = (8.27, 11.69)
# Spreadsheets differ in how wide they draw a column, so a page is never filled to its end.
_SAFE_SHARE = 0.88
# Shrinking a sheet by up to this much reads better than a second page.
_MOST_OVERFLOW = 1.35


def paginate(worksheet: Any, width: float, heights: Sequence[float], together: Sequence[range]) -> None:
    """`width` is the sheet's and `heights` are its rows', in points. Each range of rows stays `together` if it can."""
    setup = worksheet.page_setup
    setup.paperSize = worksheet.PAPERSIZE_A4
    worksheet.page_margins = PageMargins(*[_MARGIN_INCHES] * 4, header=0.2, footer=0.2)
    worksheet.oddFooter.center.text = "&A, page &P of &N"
    sides = [(inches - 2 * _MARGIN_INCHES) * _POINTS_PER_INCH for inches in _A4_INCHES]
    across, down = sides if setup.orientation == "portrait" else sides[::-1]
    page = _SAFE_SHARE * down * max(1, width / across)
    if setup.fitToHeight or sum(heights) <= _MOST_OVERFLOW * page:
        setup.fitToHeight = 1
        return
    for row in page_ends(heights, together, page):
        worksheet.row_breaks.append(Break(id=row))


def page_ends(heights: Sequence[float], together: Sequence[range], page: float) -> list[int]:
    """The last row of each page but the last. Rows count from 1."""
    bound = {row for rows in together if sum(heights[rows.start - 1 : rows.stop - 1]) <= page for row in rows[:-1]}
    ends, first, used = [], 1, 0.0
    for row, height in enumerate(heights, 1):
        used += height
        if used > page and row > first:
            end = next((each for each in range(row - 1, first - 1, -1) if each not in bound), row - 1)
            ends.append(end)
            first, used = end + 1, sum(heights[end:row])
    return ends
