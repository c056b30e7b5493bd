"""The config's expressions, fitted to a file: its derived features, its exclusions and the test for its rejects."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import TypeVar

import pyarrow as pa

from scorecard.columns import Column, Mask, Text
from scorecard.config.settings import Settings
from scorecard.data.parsing.categories import parse_categories
from scorecard.data.parsing.dates import DateFormat, parse_dates
from scorecard.data.parsing.numbers import NumberFormat, Numbers, parse_numbers
from scorecard.data.schema import as_number
from scorecard.data.sources.base import Batch, Source
from scorecard.errors import ConfigError, DataError
from scorecard.expressions.expression import Derived, Expression, RowTest, RuleFeature, columns_of, rule_feature_name
from scorecard.expressions.tree import Input, InputKind
from scorecard.labels import name_key
from scorecard.wording import suggestion

E = TypeVar("E", bound=Expression)


@dataclass(frozen=True)
class Formulas:
    """The expressions, and the file's columns that they read.

    Types are first guessed from a few rows. So an expression that doesn't fit them is only a `problem`, which is
    raised once the types have settled.
    """

    inputs: dict[str, Input] = field(default_factory=dict)
    derived: dict[str, Derived] = field(default_factory=dict)
    exclusions: dict[str, RowTest] = field(default_factory=dict)
    rejects: RowTest | None = None
    problem: str = ""
    knock_outs: tuple[str, ...] = ()
    """Those of `derived` that are the policy's rules, and so no candidates."""

    @classmethod
    def of(cls, settings: Settings, inputs: Mapping[str, Input], empty: set[str], mixed: set[str]) -> "Formulas":
        """Columns that are `empty` take whichever type an expression needs.

        A rule may read a `mixed` one, of numbers with a few words among them, as text, to take out those very rows.
        """
        known, derived = dict(inputs), {}

        def fitted(kind: type[E], text: str, setting: str, **fields: str) -> E:
            retypings = [{}, dict.fromkeys(empty, "categorical"), dict.fromkeys(empty, "date")]
            if kind is RowTest:
                retypings += [{name: "categorical"} for name in sorted(mixed)]
            errors = []
            for kinds in retypings:
                columns = [Input(name=name, kind=kinds[name]) if name in kinds else known[name] for name in known]
                try:
                    return kind.of(text, columns, setting, **fields)
                except ConfigError as error:
                    errors.append(error)
            raise errors[0]

        try:
            for name, text in settings.derived.items():
                derived[name] = fitted(Derived, text, f"derived.{name}", name=name)
                known[name] = as_input(name, derived[name].kind, settings)
            exclusions = {
                name: fitted(RowTest, text, f"exclusions.{name}") for name, text in settings.exclusions.items()
            }
            rejects = fitted(RowTest, settings.rejects.where, "rejects.where") if settings.rejects else None
            knock_outs = {rule_feature_name(name): rule.where for name, rule in settings.policy.rules.items()}
            for name, text in knock_outs.items():
                derived[name] = fitted(RuleFeature, text, name, name=name)
        except ConfigError as error:
            return cls(dict(inputs), problem=str(error))
        return cls(dict(inputs), derived, exclusions, rejects, knock_outs=tuple(knock_outs))


class Calculation:
    """Expressions worked out on one batch. Each column is parsed, and each derived feature is made, once."""

    def __init__(self, derived: Mapping[str, Derived], batch: Batch, number_format: NumberFormat) -> None:
        self._derived, self._batch, self._number_format = derived, batch, number_format
        self._columns: dict[Input, Column] = {}

    def derive(self, name: str) -> Column:
        feature = self._derived[name]
        return feature.evaluate(lambda column: self._column(feature.by_name[column]))

    def holds(self, test: RowTest) -> Mask:
        return test.holds(lambda column: self._column(test.by_name[column]))

    def _column(self, column: Input) -> Column:
        if column not in self._columns:
            if column.name in self._derived:
                self._columns[column] = self.derive(column.name)
            else:
                parsed = parse_input(self._batch.column(column.name), column, self._number_format)
                self._columns[column] = parsed if isinstance(parsed, Text) else parsed.values
        return self._columns[column]


def parse_input(raw: pa.Array, column: Input, number_format: NumberFormat) -> Numbers | Text:
    if column.kind == "date":
        form = DateFormat(column.date_format, given=True) if column.date_format else DateFormat()
        return parse_dates(raw, form, number_format.missing)
    return (
        parse_numbers(raw, number_format) if column.kind == "numeric" else parse_categories(raw, number_format.missing)
    )


def as_input(name: str, kind: InputKind, settings: Settings, date_format: str | None = None) -> Input:
    if kind != "numeric":
        return Input(name=name, kind=kind, date_format=date_format if kind == "date" else None)
    feature = settings.feature(name)
    # A word among a number's codes is refused once the column's type is settled.
    special = [code for code in map(as_number, feature.special) if math.isfinite(code)]
    return Input(name=name, kind=kind, special=special, min=feature.min, max=feature.max)


def input_names(source: Source, settings: Settings) -> list[str]:
    """The file's columns that any expression reads, spelled as candidates are. Raises if one is absent or unfit."""
    spelled = {name_key(name): name for name in (*source.names, *settings.features)}
    earlier, found = set[str](), []
    for name in settings.derived:
        if name in source:
            raise ConfigError(f"derived.{name}: {source.title} already has a column of that name. Choose another.")
    for setting, text in _expressions(settings):
        for column in columns_of(text, setting):
            key = name_key(column)
            if setting.startswith(("derived.", "policy.")) and key == name_key(settings.target.column):
                raise ConfigError(f"{setting} is made from the target, {column}, so it would give the outcome away.")
            if column in source:
                found.append(spelled[key])
            elif key in map(name_key, settings.derived) and key not in earlier:
                raise ConfigError(f"{setting} needs {column}, so {column} must come before it under derived.")
            elif key not in earlier:
                near = suggestion(column, [*source.names, *settings.derived]) or " Text goes in single quotes."
                raise DataError(f"{setting}: {source.title} has no column {column}.{near}")
        if setting.startswith("derived."):
            earlier.add(name_key(setting.removeprefix("derived.")))
    return list(dict.fromkeys(found))


def read_by_rules(settings: Settings) -> set[str]:
    """The `name_key` of each column that decides which rows are used, directly or through a derived feature."""
    keys: set[str] = set()
    for setting, text in reversed(list(_expressions(settings))):
        if setting.startswith("policy."):
            continue
        if not setting.startswith("derived.") or name_key(setting.removeprefix("derived.")) in keys:
            keys.update(map(name_key, columns_of(text, setting)))
    return keys


def _expressions(settings: Settings) -> Iterator[tuple[str, str]]:
    yield from ((f"derived.{name}", text) for name, text in settings.derived.items())
    yield from ((f"exclusions.{name}", text) for name, text in settings.exclusions.items())
    if settings.rejects:
        yield "rejects.where", settings.rejects.where
    yield from ((rule_feature_name(name), rule.where) for name, rule in settings.policy.rules.items())
