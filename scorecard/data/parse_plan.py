"""How each column of a file is to be parsed."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

import pyarrow as pa

from scorecard.columns import Column, Floats
from scorecard.config.settings import Settings
from scorecard.data.formulas import Calculation, Formulas, as_input, read_by_rules
from scorecard.data.parsing.arrow import is_number, is_text
from scorecard.data.parsing.categories import parse_categories
from scorecard.data.parsing.dates import DateFormat, find_format, parse_dates
from scorecard.data.parsing.numbers import DecimalHints, NumberFormat, parse_numbers
from scorecard.data.parsing.outcomes import with_good
from scorecard.data.parsing.sample_names import parse_samples
from scorecard.data.parsing.type_stats import Type, TypeStats
from scorecard.data.sources.base import Batch, Source
from scorecard.errors import DataError
from scorecard.expressions.expression import raw_columns
from scorecard.labels import name_key
from scorecard.options import Kind, Target

# The name by which chunks read the benchmark's score. No column of a file can have it.
OLD_SCORE = "\0old score"


@dataclass(frozen=True)
class EarlierCard:
    """The card under `benchmark.model`: the columns that it reads, and its scores, with NaN for none."""

    columns: tuple[str, ...]
    scores: Callable[[Batch, NumberFormat], Floats]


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
    inputs: tuple[str, ...] = ()
    """The columns that expressions read."""
    formulas: Formulas = field(default_factory=Formulas)
    earlier: EarlierCard | None = None

    def spelled(self, name: str) -> str:
        """The name by which chunks read a column or a derived feature."""
        return next((each for each in (*self.types, *self.settings.derived) if name_key(each) == name_key(name)), name)

    @property
    def derived_kinds(self) -> dict[str, Kind]:
        """Of the derived features that are candidates. One under `data.ignore` is only a step toward others."""
        ignored = set(map(name_key, (*self.settings.never_candidates, *self.formulas.knock_outs)))
        return {name: each.kind for name, each in self.formulas.derived.items() if name_key(name) not in ignored}

    @property
    def ignored_inputs(self) -> dict[str, Kind]:
        """The columns under `data.ignore`, other than dates, that derived features are made from."""
        features = [each for name, each in self.formulas.derived.items() if name not in self.formulas.knock_outs]
        ignored, columns = set(map(name_key, self.ignored)), raw_columns(features)
        return {each.name: each.kind for each in columns if each.kind != "date" and name_key(each.name) in ignored}

    def calculation(self, batch: Batch) -> Calculation:
        return Calculation(self.formulas.derived, batch, self.number_format)

    def parse(self, batch: Batch, name: str) -> Column:
        if name == OLD_SCORE:
            return self._old_score(batch)
        if name in self.formulas.derived:
            return self.calculation(batch).derive(name)
        if name == self.settings.data.sample:
            return parse_samples(batch.column(name)).values
        if name == self.settings.data.date:
            return parse_dates(batch.column(name), self.date_format, self.number_format.missing).values
        if (self.types.get(name) or self.ignored_inputs.get(name)) == "numeric":
            return parse_numbers(batch.column(name), self.number_format).values
        return parse_categories(batch.column(name), self.number_format.missing)

    def _old_score(self, batch: Batch) -> Column:
        if self.earlier:
            return self.earlier.scores(batch, self.number_format)
        name = self.spelled(self.settings.old_score or "")
        if name in self.formulas.derived:
            return self.parse(batch, name)
        return parse_numbers(batch.column(name), self.number_format).values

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

    def with_formulas(self, source: Source, seen: Mapping[str, "InputStats"], *, settled: bool = True) -> "ParsePlan":
        """A column that a rule reads is typed by all rows, so that the rule can't change the type that it needs.

        Until the evidence is `settled`, dates whose order of day and month is unknown are left unread.
        """
        settings, inputs, empty, mixed = self.settings, {}, set(), set()
        data, of_rules = settings.data, read_by_rules(settings)
        for name in self.inputs:
            is_date = name_key(name) == name_key(data.date or "")
            declared: Type | None = "date" if is_date else settings.feature(name).kind
            as_candidate = None if name_key(name) in of_rules else self.types.get(name)
            kind = declared or as_candidate or seen[name].type_stats.type(typed=source.typed)
            if not declared and seen[name].type_stats.empty:
                empty.add(name)
            if kind == "numeric" and seen[name].type_stats.words:
                mixed.add(name)
            pattern = data.date_format if is_date else None
            if kind == "date" and not pattern:
                pattern = _date_pattern(name, seen[name].days, data.date_format, settled)
            inputs[name] = as_input(name, kind, settings, pattern)
        return replace(self, formulas=Formulas.of(settings, inputs, empty, mixed))


@dataclass(frozen=True)
class InputStats:
    """What all rows say of a column that an expression reads: its type, and its distinct days if it holds dates."""

    type_stats: TypeStats
    days: set[str]

    def __add__(self, other: "InputStats") -> "InputStats":
        return InputStats(self.type_stats + other.type_stats, self.days | other.days)


def _date_pattern(name: str, days: set[str], given: str | None, settled: bool) -> str | None:
    """None for 2024-12-31. `data.date_format` settles only what the column itself leaves open."""
    try:
        found = find_format(name, days, None)
    except DataError:
        if settled and not given:
            raise
        return given
    return None if found == DateFormat() else found.pattern


def candidate_names(source: Source, settings: Settings) -> list[str]:
    roles = {name_key(name) for name in (*settings.role_columns, *settings.never_candidates)}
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
