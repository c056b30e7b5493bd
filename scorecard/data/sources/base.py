"""Rows as a file holds them, before any value is interpreted."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from scorecard.columns import Ints
from scorecard.engines.local import Engine, cores
from scorecard.errors import DataError
from scorecard.labels import name_key
from scorecard.limits import MAX_COLUMNS
from scorecard.wording import listed, suggestion

UNNAMED = "Unnamed: "
PANDAS_INDEX = "__index_level_"
_ROWS_FOR_A_THREAD = 30_000


@dataclass(frozen=True)
class Batch:
    """Some rows of a source, not yet parsed.

    `read` takes a column's `name_key`. `places` numbers the rows as the user would, after the word in `where`.
    """

    read: Callable[[str], pa.Array]
    places: Ints | range
    where: str = "line"
    rows: Ints | None = None

    def __len__(self) -> int:
        return len(self.places if self.rows is None else self.rows)

    def column(self, name: str) -> pa.Array:
        values = self.read(name_key(name))
        values = values.combine_chunks() if isinstance(values, pa.ChunkedArray) else values
        return values if self.rows is None else values.take(self.rows)

    def place(self, row: int) -> str:
        return f"{self.where} {self.places[row if self.rows is None else self.rows[row]]}"

    def take(self, rows: Ints) -> "Batch":
        if len(rows) == len(self):
            return self
        return replace(self, rows=rows if self.rows is None else self.rows[rows])


class Source:
    """A table that can be read in batches, any number of times."""

    typed = False
    """Whether the format records types, so that digits stored as text were meant as text."""
    usual_decimal: str | None = "."
    """The decimal mark to assume for 1.234 where nothing in the data settles it; None if it would be a guess."""
    empty_rows = 0
    """Rows with nothing in them that the last reading passed over."""
    footer_lines = 0
    """Lines of totals or notes under the table that the last reading left out."""
    sha256: str | None = None
    """A hash of the rows, where there is no file to hash."""

    def __init__(self, title: str, header: Sequence[object]) -> None:
        if len(header) > MAX_COLUMNS:
            raise DataError(f"{title} has {len(header):,} columns; the limit is {MAX_COLUMNS:,}. Remove some.")
        self.title = title
        self.labels: dict[str, str] = {}
        """What the file calls its columns, by their names. SAS, Stata and SPSS files may say."""
        self.value_labels: dict[str, dict[str, str]] = {}
        """What the file calls a column's values, by the column's name and then the category as a card spells it."""
        # Inner blanks stay as they are, since an export must name the column as its table does.
        self.names = [str(name).strip() or f"{UNNAMED}{number}" for number, name in enumerate(header)]
        self.positions: dict[str, int] = {}
        for number, name in enumerate(self.names):
            if (first := self.positions.setdefault(name_key(name), number)) != number:
                raise DataError(
                    f"{title} has a duplicate header: columns {first + 1} and {number + 1} are both named {name}. "
                    "Rename or remove one."
                )

    def __contains__(self, name: str) -> bool:
        return name_key(name) in self.positions

    def batches(self, names: Sequence[str]) -> Iterator[Batch]:
        """Batches in file order, with at least these columns. There may be none."""
        raise NotImplementedError

    def partitions(self, names: Sequence[str]) -> Iterator[Batch]:
        """Batches to send to other processes. A format that can, sends the place of the rows and not the rows."""
        return self.batches(names)

    def work_for(self, engine: Engine, names: Sequence[str]) -> Iterator[Batch]:
        """The batches that have rows, in the form that suits this engine."""
        return filter(len, self.batches(names) if engine.in_memory else self.partitions(names))

    def keep_declared_codes(self, names: Sequence[str]) -> dict[str, list[str]]:
        """The codes that the file declares missing in these columns. From now on they are read as they are."""
        return {}

    def estimated_rows(self) -> int:
        raise NotImplementedError

    def require(self, names: Iterable[str], advice: str) -> None:
        if absent := [name for name in dict.fromkeys(names) if name not in self]:
            lines = [f"{self.title} has no column {name}.{suggestion(name, self.names)}" for name in absent[:20]]
            raise DataError("\n".join([*lines, f"Its columns are {listed(self.names, 12)}. {advice}"]))


def batch_rows(columns: int) -> int:
    """Few enough rows that a column stays in the processor's cache and a wide batch in memory."""
    return int(np.clip(32_000_000 // max(columns, 1), 2048, 100_000))


def even_rows(rows: int) -> int:
    """The size of equal batches of rows that are in memory already: one for each core, if that leaves them large."""
    batches = max(math.ceil(rows / batch_rows(1)), min(cores(), rows // _ROWS_FOR_A_THREAD), 1)
    return max(math.ceil(rows / batches), 1)
