"""Finding totals and notes among the last rows of a file or a sheet.

A row is left out only where something sets it apart from the table. In doubt it stays, to be read or refused as any
other row is: a short line may be a file that was cut off, and Total may be the name of a firm.
"""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from scorecard.data.sources.header import filled, is_figure

TAIL_ROWS = 100
"""How many of the last rows to look at: the footer, and enough of the table to compare it with."""

_ROWS_TO_KNOW_A_SUM = 10
_WORDS_IN_A_SENTENCE = 3
_NO_FIGURE = ("", "-", "\N{EN DASH}", "#DIV/0!", "#N/A", "NA", "NaN", "NULL")
_TOTAL = r"((grand|sub|overall)[- ]?)?(totals?|totale|totaal|sums?|summe|gesamt\w*|count|average|avg|mean)"
_BARE_TOTAL = re.compile(rf"{_TOTAL}\W*", re.IGNORECASE)
_NAMED_TOTAL = re.compile(rf"{_TOTAL}\b", re.IGNORECASE)
_CAPTION = re.compile(r"[^\W\d][^:]*:(\s|$)")
_STOCK_NOTE = re.compile(
    rf"""
      [(\[]? \d[\d,. ]* \s (rows?|records?|row\(s\)|record\(s\)) (\W*$ | \s (selected|affected|returned|exported|in))
    | ({_TOTAL} | number\ of | rows? | records? | notes? | sources?) \b [^:=]* [:=] (\s|\d|$)
    | {_TOTAL} (\s\w+)? \s \d[\d,.]* $
    | (report\ )? (generated|exported|extracted|printed|created|prepared) \s (on|at|by|from|\d)
    | \W* end\ of\ (report|file|data|extract) | page\ \d+ | (\w+\ )? confidential \W* $
    | (\#+|\*+|--+) \s .*[a-z] | [-=_*]{{4,}} $
    """,
    re.IGNORECASE | re.VERBOSE,
)


class TailRow(NamedTuple):
    """One of the last rows that have something in them. `place` counts the empty rows too."""

    place: int
    cells: list[str]


def is_stock_note(text: str) -> bool:
    """Whether it is worded as reports and database clients word their last lines."""
    return bool(_STOCK_NOTE.match(text.strip()))


def may_be_footer(cells: Sequence[str]) -> bool:
    """A quick test that nearly every row of data fails."""
    column, label = _label(cells)
    if _has_only_figures(cells[column + 1 :]):
        return column > 0 or filled(cells) == 1 or bool(_NAMED_TOTAL.match(label)) or _is_worded_as_note(label)
    return bool(_BARE_TOTAL.fullmatch(label)) or _is_worded_as_note(label) or _is_sentence(label)


def footer_length(rows: Sequence[TailRow], width: int) -> int:
    """How many of these last rows are totals or notes. `width` is the number of named columns."""
    first = len(rows)
    while first and may_be_footer(rows[first - 1].cells):
        first -= 1
    if first == len(rows):
        return 0
    # The table's own rows can all pass the quick test, as when its first column is empty.
    first = first or len(rows) // 2
    if not first:
        return 0
    table = _Table([row.cells for row in rows[:first]], width)
    unbroken = all(below.place == above.place + 1 for above, below in pairwise(rows[:first]))
    length = 0
    for number in reversed(range(first, len(rows))):
        if not table.is_footer(rows[number].cells, apart=True):
            break
        after_gap = unbroken and rows[number].place > rows[number - 1].place + 1
        if after_gap or table.is_footer(rows[number].cells, apart=False):
            length = len(rows) - number
    return length


class _Table:
    """The last rows of data, to compare a possible footer with."""

    def __init__(self, rows: list[list[str]], width: int) -> None:
        self.rows, self.width = rows, width
        self.first_column = min(_label(row)[0] for row in rows)

    def is_footer(self, cells: list[str], *, apart: bool) -> bool:
        """`apart` says that the row comes after an empty line, or after another line of the footer."""
        return self._is_note(cells, apart) or self._is_total(cells, apart)

    def _is_note(self, cells: list[str], apart: bool) -> bool:
        column, label = _label(cells)
        above = self._values(column)
        if column > self.first_column or any(map(_is_worded_as_note, above)):
            return False
        among_figures = _has_only_figures(above)
        # A note that holds the separator comes in several cells, and seldom in as many as a row has.
        if filled(cells) > 1 and len(cells) == self.width and 2 * filled(cells) > self.width:
            return is_stock_note(label) and among_figures
        if is_stock_note(label):
            return True
        if self.width == 1:
            return False
        if filled(cells) > 1 and not (apart and among_figures):
            return bool(_CAPTION.fullmatch(label)) and among_figures
        return bool(_CAPTION.match(label)) or (_is_sentence(label) and (among_figures or apart))

    def _is_total(self, cells: list[str], apart: bool) -> bool:
        column, label = _label(cells)
        above = self._values(column)
        among_figures = bool(above) and _has_only_figures(above)
        if not _has_only_figures(cells[column + 1 :]):
            return among_figures and column == self.first_column and bool(_BARE_TOTAL.fullmatch(label))
        if is_figure(label):
            lacks_first_cell = column > self.first_column and len(self._values(self.first_column)) == len(self.rows)
            return lacks_first_cell and len(self.rows) >= _ROWS_TO_KNOW_A_SUM and all(self._sums(cells, column))
        if not _NAMED_TOTAL.match(label):
            return False
        if among_figures:
            return True
        if label in above:
            return False
        sums = self._sums(cells, column + 1)
        if not _BARE_TOTAL.fullmatch(label):
            return bool(sums) and all(sums) and len(self.rows) >= _ROWS_TO_KNOW_A_SUM
        mostly_empty = len(cells) >= self.width and 2 * filled(cells) <= min(map(filled, self.rows))
        return apart or mostly_empty or any(sums)

    def _sums(self, cells: list[str], start: int) -> list[bool]:
        """For each figure from this column on, whether it is large enough to be the sum of its column."""
        found = []
        for column in range(start, len(cells)):
            if is_figure(cells[column]):
                above = [_size(value) for value in self._values(column) if is_figure(value)]
                total = sum(above)
                found.append(total > max(above, default=0) and _size(cells[column]) >= 0.99 * total)
        return found

    def _values(self, column: int) -> list[str]:
        return [value for row in self.rows if column < len(row) and (value := row[column].strip())]


def _label(cells: Sequence[str]) -> tuple[int, str]:
    """The first cell with something in it, and its column."""
    return next((column, cell.strip()) for column, cell in enumerate(cells) if cell.strip())


def _has_only_figures(cells: Sequence[str]) -> bool:
    return all(is_figure(cell) for cell in cells if cell.strip() not in _NO_FIGURE)


def _is_worded_as_note(text: str) -> bool:
    return is_stock_note(text) or bool(_CAPTION.match(text))


def _is_sentence(text: str) -> bool:
    return len(text.split()) >= _WORDS_IN_A_SENTENCE and not is_figure(text)


def _size(figure: str) -> float:
    """Its size without its sign. The decimal mark is not known yet, so 1,234 is taken for a thousand and more."""
    digits = re.sub(r"[^0-9.,]|(?<=[1-9]),(?=[0-9]{3}\b)", "", figure).replace(",", ".")
    whole, point, fraction = digits.rpartition(".")
    return float(f"0{whole.replace('.', '')}{point}{fraction}")
