"""One pass over a batch: parse it, validate it, and note what the whole file's plan and split will need."""

from collections import Counter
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
from scorecard.data.parse_plan import OLD_SCORE, InputStats, ParsePlan, guess_type
from scorecard.data.parsing.arrow import is_date
from scorecard.data.parsing.categories import parse_categories
from scorecard.data.parsing.dates import distinct_days, parse_dates
from scorecard.data.parsing.numbers import NumberFormat, Numbers, parse_numbers
from scorecard.data.parsing.outcomes import read_outcomes
from scorecard.data.parsing.sample_names import parse_samples
from scorecard.data.parsing.type_stats import TypeStats, of_categories, of_dates, of_numbers
from scorecard.data.sources.base import Batch
from scorecard.data.table import Chunk
from scorecard.data.waterfall import Rows, Waterfall
from scorecard.engines.local import total
from scorecard.labels import name_key

BLANK, INDETERMINATE, WEIGHTLESS = "blank outcome", "indeterminate outcome", "zero weight"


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


@dataclass(frozen=True)
class ScanResult:
    """What a scan learned of its rows. The results of batches add up to that of the file."""

    type_stats: dict[str, TypeStats]
    inputs: dict[str, InputStats]
    outcomes: Counter[str]
    waterfall: Waterfall
    failures: schema.Failures
    days: set[str]
    loans: RowKeys
    rejects: RowKeys

    def __add__(self, other: "ScanResult") -> "ScanResult":
        return ScanResult(
            total([self.type_stats, other.type_stats]),
            total([self.inputs, other.inputs]),
            self.outcomes + other.outcomes,
            self.waterfall + other.waterfall,
            total([self.failures, other.failures]),
            self.days | other.days,
            self.loans + other.loans,
            self.rejects + other.rejects,
        )


class Scanned(NamedTuple):
    """A batch's loans, its rejects if the config names any, and what was learned of both."""

    loans: Chunk
    rejects: Chunk | None
    found: ScanResult


def scan(batch: Batch, plan: ParsePlan, *, keep: bool, check: bool = True) -> Scanned:
    """With `keep` a chunk holds its parsed columns; without, it parses a column when it is asked for one."""
    target, missing = plan.target, plan.number_format.missing
    outcomes = read_outcomes(batch.column(target.column), target, missing)

    def counted(rows: Mask) -> Rows:
        return Rows(int(rows.sum()), int((rows & outcomes.good).sum()), int((rows & outcomes.bad).sum()))

    excluded, rejected, booked = _apply_rules(batch, plan)
    other = booked & ~(outcomes.bad | outcomes.good | outcomes.blank)
    indeterminate = other & bool(plan.settings.target.good)
    used = booked & ~outcomes.blank & ~indeterminate
    loans = _Reader(batch.take(np.flatnonzero(used)), plan, keep).read(outcomes.bad[used], other[used], check)
    parts, rejects = [loans], None
    if plan.settings.rejects:
        no_outcome = np.zeros(int(rejected.sum()), bool)
        rejects = _Reader(batch.take(np.flatnonzero(rejected)), plan, keep).read(no_outcome, no_outcome, check)
        parts.append(rejects)

    weightless = np.zeros(len(batch), bool)
    for rows, part in zip((used, rejected), parts, strict=False):
        weightless[rows] = part.weightless
    left_out = {BLANK: booked & outcomes.blank, INDETERMINATE: indeterminate, WEIGHTLESS: weightless}
    waterfall = Waterfall(
        counted(np.ones(len(batch), bool)),
        {name: counted(rows) for name, rows in excluded.items()},
        counted(rejected & ~weightless),
        {reason: counted(rows) for reason, rows in left_out.items()},
    )
    # Only booked loans may decide which outcome is good.
    of_booked = outcomes if booked.all() else read_outcomes(batch.column(target.column).filter(booked), target, missing)
    found = ScanResult(
        total(part.type_stats for part in parts),
        {name: _input_stats(batch.column(name), name, plan) for name in plan.inputs},
        of_booked.found,
        waterfall,
        total(part.failures for part in parts),
        set().union(*(part.days for part in parts)),
        loans.keys,
        rejects.keys if rejects else RowKeys([], []),
    )
    return Scanned(loans.chunk, rejects.chunk if rejects else None, found)


def _apply_rules(batch: Batch, plan: ParsePlan) -> tuple[dict[str, Mask], Mask, Mask]:
    """The rows that each exclusion is the first to take; of the others, the rejects and the booked loans."""
    calculation, left, excluded = plan.calculation(batch), np.ones(len(batch), bool), {}
    for name, rule in plan.formulas.exclusions.items():
        excluded[name] = left & calculation.holds(rule)
        left &= ~excluded[name]
    rejected = left & (calculation.holds(plan.formulas.rejects) if plan.formulas.rejects else False)
    return excluded, rejected, left & ~rejected


def _input_stats(raw: pa.Array, name: str, plan: ParsePlan) -> InputStats:
    number_format, known = plan.number_format, plan.formulas.inputs.get(name)
    if is_date(raw.type):
        return InputStats(of_dates(raw), set())
    if guess_type(raw) == "numeric":
        stats = _numeric_stats(raw, parse_numbers(raw, number_format), number_format)
    else:
        stats = of_categories(raw, parse_categories(raw, number_format.missing), number_format)
    has_dates = stats.dates or (known and known.kind == "date")
    return InputStats(stats, distinct_days(raw, number_format.missing) if has_dates else set())


class _Part(NamedTuple):
    """The loans or the rejects of a batch, read. `chunk` and `keys` leave out the rows that are `weightless`."""

    chunk: Chunk
    keys: RowKeys
    weightless: Mask
    type_stats: dict[str, TypeStats]
    failures: schema.Failures
    days: set[str]


def _numeric_stats(raw: pa.Array, numbers: Numbers, number_format: NumberFormat) -> TypeStats:
    if not len(numbers.strays) and not np.isnan(numbers.values).all():
        return of_numbers(raw, numbers)
    # As a category 1.000 is spelled 1, so only the numbers know what it says about the decimal mark.
    stats = of_categories(raw, parse_categories(raw, number_format.missing), number_format)
    return replace(stats, decimal_hints=numbers.decimal_hints)


class _Reader:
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

        chunk = Chunk(self.kept.__getitem__ if self.keep else partial(plan.parse, batch), bad, weight)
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
            self.kept[name] = column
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
            self.type_stats[name] = _numeric_stats(raw, numbers, number_format)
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
