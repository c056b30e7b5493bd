"""Reading new rows for a card, whose types and decimal mark are fixed before any row is read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from scorecard.data.parsing.numbers import DecimalHints, NumberFormat, refuse_ambiguous
from scorecard.data.sources.base import Source
from scorecard.data.sources.text import TextSource
from scorecard.options import ReadOptions


@dataclass(frozen=True)
class ScoringInput:
    """A source of new rows, and how a card reads its values."""

    source: Source
    reading: ReadOptions
    number_format: NumberFormat

    @classmethod
    def of(cls, source: Source, reading: ReadOptions, names: Sequence[str], *, strict: bool = False) -> "ScoringInput":
        """The mark is the reading's own. Failing that it is the comma between semicolons, and otherwise the point."""
        source.require(names, "The card needs each of its characteristics, or the columns that one is derived from.")
        semicolons = isinstance(source, TextSource) and source.layout.separator == ";"
        decimal = reading.decimal or ("," if semicolons else ".")
        return cls(source, reading, NumberFormat.for_scoring(reading, decimal, strict=strict))

    def optional(self, name: str | None) -> str | None:
        return name if name and name in self.source else None

    def check(self, decimal_hints: Mapping[str, DecimalHints]) -> None:
        """Refuses values such as 1,234 unless the whole file bears out the mark that they were read with."""
        settled = sum(decimal_hints.values(), DecimalHints()).decimal(self.source.usual_decimal, self.reading.decimal)
        if not self.number_format.strict and settled != self.number_format.decimal:
            refuse_ambiguous(self.source.title, decimal_hints)
