"""Parsing, validating and hashing the columns of a batch's loans, or of its rejects."""

from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np
import pandera.pandas as pandera
import pyarrow as pa

from scorecard.columns import Column, Floats, Ints, Mask, Text
from scorecard.data import schema
from scorecard.data.formulas import parse_input
from scorecard.data.hashing import Hashes, RowHashes, hash_categories, hash_ids, hash_numbers, numbers_the_rows
from scorecard.data.parse_plan import OLD_SCORE, ParsePlan, guess_type
from scorecard.data.parsing.arrow import is_date
from scorecard.data.parsing.categories import parse_categories
from scorecard.data.parsing.dates import distinct_days, parse_dates
from scorecard.data.parsing.numbers import NumberFormat, Numbers, parse_numbers
from scorecard.data.parsing.sample_names import parse_samples
from scorecard.data.parsing.type_stats import TypeStats, of_categories, of_dates, of_numbers
from scorecard.data.sources.base import Batch
from scorecard.data.table import Chunk
from scorecard.labels import name_key

# Enough values to see at once that most columns have fractions or blanks.
_FIRST_LOOK = 32


class Keys(NamedTuple):
    """What the split needs to know of each row. `ids` is 0 where a row has none."""

    hashes: Hashes
    content: Hashes
    bad: Mask
    ids: Hashes | None
    weight: Floats | None

    def take(self, rows: Mask) -> "Keys":
        return Keys._make(None if array is None else array[rows] for array in self)


@dataclass(frozen=True)
class RowKeys:
    """What the split needs to know of the loans, or of the rejects, batch by batch."""

    keys: list[Keys]
    constants: list[dict[str, int]]
    """For each batch that has rows, the hash of each column that is constant in it."""

    def __add__(self, other: "RowKeys") -> "RowKeys":
        return RowKeys(self.keys + other.keys, self.constants + other.constants)

    @property
    def sizes(self) -> list[int]:
        return [len(keys.bad) for keys in self.keys]


class _Part(NamedTuple):
    """The loans or the rejects of a batch, read. `chunk` and `keys` leave out the rows that are `weightless`."""

    chunk: Chunk
    keys: RowKeys
    weightless: Mask
    type_stats: dict[str, TypeStats]
    failures: schema.Failures
    days: set[str]


def numeric_stats(raw: pa.Array, numbers: Numbers, number_format: NumberFormat) -> TypeStats:
    if not len(numbers.strays) and numbers.filled:
        return of_numbers(raw, numbers)
    # As a category 1.000 is spelled 1, so only the numbers know what it says about the decimal mark.
    stats = of_categories(raw, parse_categories(raw, number_format.missing), number_format)
    return replace(stats, decimal_hints=numbers.decimal_hints)


def compact(values: Floats) -> np.ndarray:
    """Ages, counts and scores are kept in a quarter of the memory."""
    if not all(value.is_integer() for value in values[:_FIRST_LOOK].tolist()):
        return values
    with np.errstate(invalid="ignore"):
        small = values.astype(np.int16)
    return small if (small == values).all() else values


def _read_kept(kept: dict[str, Column], name: str) -> Column:
    column = kept[name]
    return column if isinstance(column, Text) else column.astype(float, copy=False)


class BatchReader:
    """The parser of one batch's columns. It gathers their hashes, type statistics and schema as it goes."""

    def __init__(self, batch: Batch, plan: ParsePlan, keep: bool) -> None:
        self.batch, self.plan, self.keep = batch, plan, keep
        self.data = plan.settings.data
        self.hashes = RowHashes(len(batch))
        self.kept: dict[str, Column] = {}
        self.rules: dict[str, pandera.Column] = {}
        self.checked: dict[str, Column] = {}
        self.strays: dict[str, Ints] = {}
        self.type_stats: dict[str, TypeStats] = {}

    def read(self, bad: Mask, other: Mask, check: bool) -> _Part:
        """`other` marks the rows whose outcome is neither bad nor good."""
        batch, plan, target = self.batch, self.plan, self.plan.target.column
        if other.any():
            self.check(target, schema.outcome_column(), np.where(other, np.nan, bad), np.flatnonzero(other))
        self.hashes.add(target, hash_numbers(target, bad.astype(float)), content=False)
        for name in plan.types:
            self.read_feature(name)
        for name in plan.ignored:
            self.hash_ignored(name)
        weight, ids, days = self.read_weight(), self.read_id(), self.read_date()
        self.read_sample()
        self.check_inputs()
        self.read_derived()
        self.read_breakdowns()
        self.read_old_score()
        failures = schema.validate(self._with_derived(), self.rules, self.checked, self.strays) if check else {}

        chunk = Chunk(partial(_read_kept, self.kept) if self.keep else partial(plan.parse, batch), bad, weight)
        keys = Keys(self.hashes.whole, self.hashes.content, bad, ids, weight)
        weightless = np.zeros(len(bad), bool) if weight is None else weight == 0
        if weightless.any():
            chunk, keys = chunk.take(~weightless), keys.take(~weightless)
        constants = [self.hashes.constants] if len(batch) else []
        return _Part(chunk, RowKeys([keys], constants), weightless, self.type_stats, failures, days)

    def check(self, name: str, rules: pandera.Column, column: Column, strays: Ints) -> None:
        self.rules[name], self.checked[name], self.strays[name] = rules, column, strays

    def _add_feature(self, name: str, column: Column, strays: Ints) -> None:
        if self.keep:
            self.kept[name] = column if isinstance(column, Text) else compact(column)
        feature = self.plan.settings.feature(name)
        if len(strays) or (feature.min, feature.max, feature.values) != (None, None, None):
            numeric = not isinstance(column, Text)
            rules = schema.feature_column(feature.min, feature.max, feature.special, feature.values, numeric=numeric)
            self.check(name, rules, column, strays)

    def read_feature(self, name: str) -> None:
        raw, number_format = self.batch.column(name), self.plan.number_format
        if self.plan.types[name] == "numeric":
            numbers = parse_numbers(raw, number_format)
            self._add_feature(name, numbers.values, numbers.strays)
            self._hash_numbers(name, numbers.values)
            self.type_stats[name] = numeric_stats(raw, numbers, number_format)
            return
        if self.plan.types[name] == "date" and is_date(raw.type):
            self.type_stats[name] = of_dates(raw)
            return
        text = parse_categories(raw, number_format.missing)
        self._hash_categories(name, raw, text)
        self.type_stats[name] = of_categories(raw, text, number_format)
        if self.plan.types[name] == "categorical":
            self._add_feature(name, text, np.empty(0, int))

    def check_inputs(self) -> None:
        """A value that an expression can't read is refused, also in a column that is no candidate."""
        roles = {name_key(name) for name in (self.plan.target.column, self.data.weight, self.data.date) if name}
        for name, column in self.plan.formulas.inputs.items():
            if name_key(name) in roles or self.plan.types.get(name) == column.kind == "numeric":
                continue
            parsed = parse_input(self.batch.column(name), column, self.plan.number_format)
            if isinstance(parsed, Text):
                continue
            if len(parsed.strays):
                rules = schema.date_column() if column.kind == "date" else schema.feature_column(None, None, ())
                self.check(name, rules, parsed.values, parsed.strays)
            stats = TypeStats(percents=len(parsed.percents), decimal_hints=parsed.decimal_hints)
            self.type_stats.setdefault(name, stats)

    def read_derived(self) -> None:
        """They have no part in the split, so adding one moves no row to the other side."""
        calculation = self.plan.calculation(self.batch)
        for name in (*self.plan.derived_kinds, *self.plan.formulas.knock_outs):
            self._add_feature(name, calculation.derive(name), np.empty(0, int))
        if self.keep:
            self.kept |= {name: self.plan.parse(self.batch, name) for name in self.plan.ignored_inputs}

    def _can_read(self, name: str) -> bool:
        """A derived feature can't be until the types of its inputs are settled."""
        return name in self.plan.formulas.derived or name not in self.plan.settings.derived

    def read_breakdowns(self) -> None:
        """Segments and groups that are no candidates, and so are not kept yet."""
        settings = self.plan.settings
        for name in map(self.plan.spelled, (*settings.segments, *settings.fairness.groups)):
            if self.keep and name not in self.kept and self._can_read(name):
                self.kept[name] = self.plan.parse(self.batch, name)

    def read_old_score(self) -> None:
        plan = self.plan
        name = plan.spelled(plan.settings.old_score or "")
        if name and name not in plan.settings.derived:
            numbers = parse_numbers(self.batch.column(name), plan.number_format)
            self.check(name, schema.score_column(), numbers.values, numbers.strays)
            self.type_stats[name] = TypeStats(decimal_hints=numbers.decimal_hints)
        if self.keep and (plan.earlier or (name and self._can_read(name))):
            self.kept[OLD_SCORE] = plan.parse(self.batch, OLD_SCORE)

    def _with_derived(self) -> Batch:
        """The batch with the derived features that are to be checked, so that a message can quote their values."""
        batch, derived = self.batch, self.plan.formulas.derived
        made = {
            name_key(name): column.decode() if isinstance(column, Text) else pa.array(column)
            for name, column in self.checked.items()
            if name in derived
        }
        if not made:
            return batch
        places = batch.places if batch.rows is None else np.asarray(batch.places)[batch.rows]
        return Batch(lambda key: made[key] if key in made else batch.column(key), places, batch.where)

    def read_sample(self) -> None:
        if name := self.data.sample:
            places = parse_samples(self.batch.column(name))
            self.check(name, schema.sample_column(), places.values, places.strays)
            if self.keep:
                self.kept[name] = places.values

    def hash_ignored(self, name: str) -> None:
        """Such a column is read for the split alone, which must not change when it is ignored."""
        raw, number_format = self.batch.column(name), self.plan.number_format
        if guess_type(raw) == "numeric" and not len((numbers := parse_numbers(raw, number_format)).strays):
            self._hash_numbers(name, numbers.values)
        elif not is_date(raw.type):
            self._hash_categories(name, raw, parse_categories(raw, number_format.missing))

    def _hash_numbers(self, name: str, values: Floats) -> None:
        self.hashes.add(name, hash_numbers(name, values), content=not numbers_the_rows(values))

    def _hash_categories(self, name: str, raw: pa.Array, text: Text) -> None:
        number_format = self.plan.number_format
        numbered = len(text.levels) >= len(raw) and numbers_the_rows(parse_numbers(raw, number_format).values)
        self.hashes.add(name, hash_categories(name, text, number_format), content=not numbered)

    def read_weight(self) -> Floats | None:
        if not self.data.weight:
            return None
        numbers = parse_numbers(self.batch.column(self.data.weight), self.plan.number_format)
        self.check(self.data.weight, schema.weight_column(), numbers.values, numbers.strays)
        self.type_stats[self.data.weight] = TypeStats(decimal_hints=numbers.decimal_hints)
        return numbers.values

    def read_id(self) -> Hashes | None:
        if not self.data.id:
            return None
        ids = hash_ids(self.data.id, parse_categories(self.batch.column(self.data.id), self.data.missing))
        self.hashes.add(self.data.id, ids, content=False)
        return ids

    def read_date(self) -> set[str]:
        if not self.data.date:
            return set()
        raw = self.batch.column(self.data.date)
        dates = parse_dates(raw, self.plan.date_format, self.data.missing)
        rules = schema.date_column(required=bool(self.plan.settings.evaluation.test_from))
        self.check(self.data.date, rules, dates.values, dates.strays)
        if self.keep:
            self.kept[self.data.date] = dates.values
        self.hashes.add(self.data.date, hash_numbers(self.data.date, dates.values), content=False)
        return distinct_days(raw, self.data.missing)
