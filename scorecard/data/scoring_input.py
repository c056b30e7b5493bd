"""Reading new rows for a card, whose types and decimal mark are fixed before any row is read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from scorecard.config.settings import Reading
from scorecard.data.parsing.numbers import Marks, Style, refuse_ambiguous
from scorecard.data.sources.base import Source
from scorecard.data.sources.text import TextSource


@dataclass(frozen=True)
class Incoming:
    source: Source
    reading: Reading
    style: Style

    @classmethod
    def of(cls, source: Source, reading: Reading, names: Sequence[str], *, strict: bool = False) -> "Incoming":
        """The mark is the reading's own. Failing that it is the comma between semicolons, and otherwise the point."""
        source.require(names, "The card needs each of its characteristics.")
        semicolons = isinstance(source, TextSource) and source.layout.separator == ";"
        decimal = reading.decimal or ("," if semicolons else ".")
        return cls(source, reading, Style.for_scoring(reading, decimal, strict=strict))

    def optional(self, name: str | None) -> str | None:
        return name if name and name in self.source else None

    def check(self, marks: Mapping[str, Marks]) -> None:
        """Refuses values such as 1,234 unless the whole file bears out the mark that they were read with."""
        settled = sum(marks.values(), Marks()).decimal(self.source.usual_decimal, self.reading.decimal)
        if not self.style.strict and settled != self.style.decimal:
            refuse_ambiguous(self.source.title, marks)
