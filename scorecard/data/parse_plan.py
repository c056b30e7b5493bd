"""How each column of a file is to be parsed."""

from collections import Counter
from dataclasses import dataclass, replace

import pyarrow as pa

from scorecard.columns import Column
from scorecard.config.settings import Settings
from scorecard.data.parsing.arrow import is_number, is_text
from scorecard.data.parsing.categories import parse_categories
from scorecard.data.parsing.dates import DateFormat, find_format, parse_dates
from scorecard.data.parsing.numbers import DecimalHints, NumberFormat, parse_numbers
from scorecard.data.parsing.outcomes import with_good
from scorecard.data.parsing.type_stats import Type, TypeStats
from scorecard.data.sources.base import Batch, Source
from scorecard.labels import name_key
from scorecard.options import Target


@dataclass(frozen=True)
class ParsePlan:
    """The type of each column, and how numbers, dates and outcomes are written.

    `types` has every column that is a candidate or might be one, under the name that the config gives it.
    """

    settings: Settings
    types: dict[str, Type]
    number_format: NumberFormat
    target: Target
    date_format: DateFormat = DateFormat()
    ignored: tuple[str, ...] = ()

    def parse(self, batch: Batch, name: str) -> Column:
        if name == self.settings.data.date:
            return parse_dates(batch.column(name), self.date_format, self.number_format.missing).values
        if self.types.get(name) == "numeric":
            return parse_numbers(batch.column(name), self.number_format).values
        return parse_categories(batch.column(name), self.number_format.missing)

    def decimal_hints(self, type_stats: dict[str, TypeStats]) -> DecimalHints:
        numeric = [name for name in type_stats if self.types.get(name, "numeric") == "numeric"]
        return sum((type_stats[name].decimal_hints for name in numeric), DecimalHints())

    def revised(self, source: Source, type_stats: dict[str, TypeStats], outcomes: Counter[str]) -> "ParsePlan":
        """The plan that this evidence calls for."""
        types = {
            name: self.settings.feature(name).kind or type_stats[name].type(typed=source.typed) for name in self.types
        }
        plan = replace(self, types=types, target=with_good(self.settings.target, outcomes))
        decimal_hints = plan.decimal_hints(type_stats)
        decimal = self.settings.data.decimal or decimal_hints.decimal(source.usual_decimal)
        # Where no value depends on the mark, the point keeps the quick way through.
        decimal = decimal or (None if decimal_hints.ambiguous else ".")
        return replace(plan, number_format=replace(self.number_format, decimal=decimal))

    def dated(self, days: set[str]) -> "ParsePlan":
        data = self.settings.data
        return replace(self, date_format=find_format(data.date, days, data.date_format)) if data.date else self


def candidate_names(source: Source, settings: Settings) -> list[str]:
    roles = {name_key(name) for name in (*settings.role_columns, *settings.data.ignore)}
    spelled = {name_key(name): name for name in settings.features}
    return [spelled.get(name_key(name), name) for name in source.names if name_key(name) not in roles]


def first_plan(names: list[str], settings: Settings, first: Batch) -> ParsePlan:
    """A cheap guess. A wrong one costs time, never correctness."""
    types: dict[str, Type] = {name: settings.feature(name).kind or guess_type(first.column(name)) for name in names}
    data = settings.data
    return ParsePlan(
        settings, types, NumberFormat(data.decimal or ".", bool(data.decimal), data.missing), settings.target
    )


def guess_type(raw: pa.Array) -> Type:
    if is_text(raw.type):
        texts = [text for text in raw[:16].to_pylist() if text]
        return "categorical" if texts and all(text[0].isalpha() for text in texts) else "numeric"
    numeric = is_number(raw.type) or pa.types.is_null(raw.type) or pa.types.is_duration(raw.type)
    return "numeric" if numeric else "categorical"
