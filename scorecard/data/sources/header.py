"""Finding the header among the first rows of a file or a sheet."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from scorecard.errors import DataError
from scorecard.labels import name_key
from scorecard.wording import listed, shown

_FIGURE = re.compile(r"[\W_]*[0-9][\W0-9]*([eE][-+]?[0-9]+)?")


@dataclass(frozen=True)
class Header:
    """The row that names a table's columns."""

    row: int
    cells: list[str]
    matches: int
    """How many of the expected columns it names."""

    def is_data(self, expected: Sequence[str]) -> bool:
        """Where data.columns is given: whether the file has no header after all. A value can match a name by chance."""
        return 2 * self.matches <= filled(self.cells) and self.matches < max(len(expected), 3)


def filled(cells: Sequence[str]) -> int:
    return sum(map(bool, map(str.strip, cells)))


def is_figure(cell: str) -> bool:
    """Digits and marks with no letters: a number or a date, however it is written."""
    return bool(_FIGURE.fullmatch(cell))


def find_header(rows: Sequence[list[str]], expected: Sequence[str]) -> Header | None:
    """The first row that names the most expected columns. A title can name one too, but is narrower than the table."""
    keys = {name_key(name) for name in expected}
    naming = {cell for cell in set().union(*rows) if name_key(cell) in keys}
    found = [
        Header(number, row, len(set(map(name_key, naming.intersection(row)))))
        for number, row in enumerate(rows)
        if any(map(str.strip, row))
    ]
    if not found:
        return None
    widest = max(filled(header.cells) for header in found)
    wide = [header for header in found if 2 * filled(header.cells) > widest or _heads_index(header.cells, widest)]
    best = max(wide, key=lambda header: header.matches)
    return wide[0] if _names_values(best, rows, keys) else best


def check_is_header(title: str, header: Header, rows: Sequence[list[str]], expected: Sequence[str]) -> None:
    """Refuses a first row that is like the rows below it, before its values are mistaken for wrong names."""
    keys = {name_key(name) for name in expected}
    below = [row for row in rows[header.row + 1 :] if row != header.cells]
    like_values = like_names = 0
    # An expected name usually settles it, so those come first.
    for column, cell in sorted(enumerate(header.cells), key=lambda pair: name_key(pair[1]) not in keys):
        if not cell.strip():
            continue
        values = [row[column].strip() for row in below if column < len(row) and row[column].strip()]
        recurs = cell.strip() in values
        if name_key(cell) in keys and (is_figure(cell) or not recurs):
            return
        if is_figure(cell) or recurs:
            like_values += 1
        elif values and all(map(is_figure, values)):
            like_names += 1
    if header.matches:  # a column named bad may well hold the value bad
        is_data = not like_names and like_values > max(1, filled(header.cells) / 2)
    else:
        is_data = like_values > like_names
    if keys and is_data:
        raise DataError(
            f"{title} seems to have no header: its first row holds {listed(map(shown, header.cells), 5)}. "
            f"Add a header that names {listed(expected, 3)} and the other columns, or list every column's name, "
            "in order, under data.columns."
        )


def _names_values(header: Header, rows: Sequence[list[str]], keys: set[str]) -> bool:
    """Whether the names recur below. With the target misnamed as `bad`, the first bad row would pass for the header."""
    named = {column: key for column, key in enumerate(map(name_key, header.cells)) if key in keys}
    below = [row for row in rows[header.row + 1 :] if row != header.cells and len(row) == len(header.cells)]
    return all(any(name_key(row[column]) == key for row in below) for column, key in named.items())


def _heads_index(cells: list[str], widest: int) -> bool:
    """pandas writes its index under an empty name, which leaves a one-column table's header half empty."""
    return len(cells) == widest == 2 and not cells[0]


def first_filled(rows: Sequence[list[str]]) -> int:
    return next((number for number, row in enumerate(rows) if filled(row)), 0)
