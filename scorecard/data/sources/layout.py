"""The separator and header of a text file, from its first lines."""

import csv
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from scorecard.data.sources.header import Header, check_is_header, filled, find_header, first_filled
from scorecard.errors import ConfigError, DataError, FewerFieldsError
from scorecard.limits import MAX_LINE_BYTES
from scorecard.options import ReadOptions
from scorecard.wording import counted

_SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "\\t": "\t", "pipe": "|", "space": " "}
_SPACES = re.compile(r'("[^"]*")|[ \t]+')


@dataclass(frozen=True)
class Layout:
    """Where a text file's table starts, and how its lines are split."""

    separator: str
    names: list[str]
    skipped: int
    """Lines above the first row of data."""
    width: int
    """Fields in a row. Those past the names must be empty."""


@dataclass(frozen=True)
class _Attempt:
    """A file's first lines, split with one of the possible separators."""

    separator: str
    rows: list[list[str]]
    ends: list[int]
    header: Header

    def merit(self) -> tuple[int, bool, bool, bool, int]:
        width = filled(self.header.cells)
        below = [len(row) for row in self.rows[self.header.row + 1 :] if filled(row)]
        even = 2 * below.count(len(self.header.cells)) >= len(below)
        return self.header.matches, even, width > 1, self.separator != " ", width


def single_spaced(line: str) -> str:
    """A line of a space-separated file, where any run of blanks outside quotes is one separator."""
    line = line.strip(" \t\n")
    if "  " in line or "\t" in line:
        line = _SPACES.sub(lambda match: match[1] or " ", line)
    return line + "\n"


def find_layout(title: str, lines: list[str], reading: ReadOptions, expected: Sequence[str]) -> Layout:
    wanted = [*expected, *(reading.columns or ())]
    attempts = [found for separator in _candidates(reading) if (found := _attempt(lines, separator, wanted))]
    if not attempts:
        raise DataError(f"{title} is empty.")
    best = max(attempts, key=_Attempt.merit)
    if reading.columns and best.header.is_data(expected):
        return _headerless(title, attempts, list(reading.columns))
    check_is_header(title, best.header, best.rows, expected)
    below = [row for row in best.rows[best.header.row + 1 :] if filled(row)]
    names = _without_empty_end(best.header.cells)
    widths = Counter(_width(row, names) for row in below)
    width = max(widths, key=widths.__getitem__, default=len(names))
    names = best.header.cells[:width]
    return Layout(best.separator, names, best.ends[best.header.row], width)


def is_found_unaided(separator: str | None) -> bool:
    return separator is None or _SEPARATORS.get(separator.lower(), separator) in _SEPARATORS.values()


def _candidates(reading: ReadOptions) -> list[str]:
    if reading.separator is None:
        return list(dict.fromkeys(_SEPARATORS.values()))
    separator = _SEPARATORS.get(reading.separator.lower(), reading.separator)
    if len(separator) != 1 or not separator.isascii() or separator in '"\r\n\0':
        raise ConfigError("data.separator must be one ASCII character, or comma, semicolon, tab, pipe or space.")
    return [separator]


def _attempt(lines: list[str], separator: str, wanted: Sequence[str]) -> _Attempt | None:
    csv.field_size_limit(max(csv.field_size_limit(), 64 * MAX_LINE_BYTES))
    reader = csv.reader(map(single_spaced, lines) if separator == " " else lines, delimiter=separator)
    records = [(row, reader.line_num) for row in reader]
    rows = [row for row, _ in records]
    if any(" " in line for line in lines):
        rows = [list(map(unquoted, row)) for row in rows]
    header = find_header(rows, wanted)
    return _Attempt(separator, rows, [end for _, end in records], header) if header else None


def unquoted(cell: str) -> str:
    """A parser leaves the quotes on a value that has a space before it."""
    inner = cell.strip()
    is_quoted = len(inner) > 1 and inner[0] == inner[-1] == '"'
    return inner[1:-1].replace('""', '"') if is_quoted and cell.startswith(" ") else cell


def _headerless(title: str, attempts: list[_Attempt], names: list[str]) -> Layout:
    firsts = [(attempt, first_filled(attempt.rows)) for attempt in attempts]
    for attempt, first in firsts:
        row = attempt.rows[first]
        if len(row) == _width(row, names):
            return Layout(attempt.separator, names, attempt.ends[first - 1] if first else 0, len(row))
    fields, line = max((len(attempt.rows[first]), attempt.ends[first]) for attempt, first in firsts)
    raise FewerFieldsError(
        f"{title}, line {line} has {counted(fields, 'field')}, but data.columns names {len(names)}. "
        "A file with no header must start with its first row of data, and data.columns must name every field."
    )


def _without_empty_end(cells: list[str]) -> list[str]:
    return cells[: max((number for number, cell in enumerate(cells, 1) if cell.strip()), default=0)]


def _width(row: list[str], names: list[str]) -> int:
    """Some programs end every row with spare separators, and some only the header."""
    return len(row) if len(row) >= len(names) and not filled(row[len(names) :]) else len(names)
