"""What a report says, apart from how it is shown. `excel`, `word` and `html` render it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from enum import Enum
from typing import Any

import pandas as pd

from scorecard.report.columns import heading_and_format, units_note


class Tone(Enum):
    """How a cell should strike the reader. The value is its background colour."""

    GOOD = "D8EEDF"
    CAUTION = "FDEBC8"
    BAD = "F8D7D3"
    NOTABLE = "DDE8F6"
    STRONG = "A9C4E8"
    MUTED = "EEEEEE"


class Topic(Enum):
    """A group of sheets in the workbook, and a chapter of the model document. They are in reading order."""

    SUMMARY = "Summary"
    PURPOSE = "Purpose"
    DATA = "Data and exclusions"
    BAD_DEFINITION = "The bad definition"
    SELECTION = "Selection"
    CARD = "The card"
    PERFORMANCE = "Performance and calibration"
    STABILITY = "Stability"
    POLICY = "Policy"
    FAIRNESS = "Fairness"
    OVERRIDES = "Overrides and sign-offs"
    LIMITATIONS = "Limitations"
    RECORD = "Reproducing the run"


@dataclass(frozen=True)
class Chart:
    """A chart of its table's columns `keys` against the column `along`."""

    title: str
    along: str
    keys: Sequence[str]
    number_format: str


@dataclass(frozen=True)
class BarChart(Chart):
    """Horizontal bars for a table's first rows, in its order."""

    most_rows: int = 25


class LineChart(Chart):
    """Lines along a numeric column in ascending order."""


@dataclass(frozen=True)
class Column:
    """A table's column as it is shown, with a number format and perhaps a tone for each value."""

    heading: str
    values: list[Any]
    formats: Sequence[str]
    tones: list[Tone | None]

    @property
    def has_text(self) -> bool:
        return any(isinstance(value, str) and value for value in self.values)


@dataclass(frozen=True)
class Table:
    """A table whose column names are keys of `columns.COLUMNS`, or headings as they are.

    `formats` (by column: one, or one for each row) and `row_formats` replace the usual number formats. `tones` has,
    by column, the tone of each row or of each text; a list such as "a, b" goes by its first item. `marked` rows stand
    out, and `shaded` rows set groups apart. A `prose` table has three columns of words, spread over the page's width.
    A section's `main` table is the one to filter and scroll through. A table's first `frozen_columns` stay in view.
    """

    frame: pd.DataFrame
    heading: str = ""
    _: KW_ONLY
    main: bool = False
    frozen_columns: int = 0
    formats: Mapping[str, str | Sequence[str]] = field(default_factory=dict)
    row_formats: Sequence[str] = ()
    tones: Mapping[str, Mapping[str, Tone] | Sequence[Tone | None]] = field(default_factory=dict)
    prose: bool = False
    marked: Sequence[bool] = ()
    shaded: Sequence[bool] = ()
    charts: Sequence[Chart] = ()

    def columns(self) -> list[Column]:
        found = []
        for key, series in self.frame.items():
            heading, usual = heading_and_format(str(key))
            values, tones = series.tolist(), self.tones.get(str(key), {})
            formats = self.row_formats or self.formats.get(str(key), usual)
            if isinstance(formats, str):
                formats = [formats] * len(values)
            if isinstance(tones, Mapping):
                tones = [tones.get(value.split(",")[0]) if isinstance(value, str) else None for value in values]
            found.append(Column(heading, values, formats, list(tones)))
        return found


@dataclass(frozen=True)
class Text:
    """Paragraphs of plain text, which is never read as markup or a formula. With a `tone` they are a banner."""

    paragraphs: Sequence[str]
    heading: str = ""
    tone: Tone | None = None


@dataclass(frozen=True)
class Panel:
    """A small table with its own picture beside it. `min_rows` keeps room for a tall picture."""

    table: Table
    picture: str
    min_rows: int = 13


Block = Text | Table | Panel
TO_FILL_IN = "[To be filled in"
"""How a text starts that stands in for what only the model's owner can say."""


@dataclass(frozen=True)
class Section:
    """One topic of a report, and so one sheet of its workbook.

    The `blocks` stand one under another. The `pictures` beside them are the names of the report's plots.
    A run's sections go into the model document too, under their `topic`, unless they are `workbook_only`.
    """

    name: str
    title: str
    note: str
    blocks: Sequence[Block]
    pictures: Sequence[str] = ()
    _: KW_ONLY
    portrait: bool = False
    one_page: bool = False
    topic: Topic | None = None
    workbook_only: bool = False

    @property
    def tables(self) -> list[Table]:
        blocks = (block.table if isinstance(block, Panel) else block for block in self.blocks)
        return [block for block in blocks if isinstance(block, Table)]

    @property
    def caption(self) -> str:
        """The note, and the units that the tables' headings and formats don't show."""
        return f"{self.note} {units_note(key for table in self.tables for key in table.frame)}".strip()


@dataclass(frozen=True)
class ModelDocument:
    """All that the model document says. `facts` are the lines of its cover, and each section has a topic."""

    title: str
    facts: Mapping[str, str]
    sections: Sequence[Section]
    model_hash: str


def under(topic: Topic, *sections: Section) -> Iterator[Section]:
    return (replace(section, topic=topic) for section in sections)
