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
from scorecard.data.hashing import Hashes, RowHashes, hash_categories, hash_ids, hash_numbers, numbers_the_rows
from scorecard.data.parse_plan import ParsePlan, guess_type
from scorecard.data.parsing.arrow import is_date
from scorecard.data.parsing.categories import parse_categories
from scorecard.data.parsing.dates import distinct_days, parse_dates
from scorecard.data.parsing.numbers import NumberFormat, Numbers, parse_numbers
from scorecard.data.parsing.outcomes import read_outcomes
from scorecard.data.parsing.type_stats import TypeStats, of_categories, of_dates, of_numbers
from scorecard.data.sources.base import Batch
from scorecard.data.table import Chunk
from scorecard.engines.local import total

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
class ScanResult:
    """What a scan learned of its rows. The results of batches add up to that of the file."""

    type_stats: dict[str, TypeStats]
    outcomes: Counter[str]
    left_out: dict[str, int]
    failures: schema.Failures
    days: set[str]
    keys: list[Keys]
    constants: list[dict[str, int]]
    """For each batch that has rows, the hash of each column that is constant in it."""

    def __add__(self, other: "ScanResult") -> "ScanResult":
        return ScanResult(
            total([self.type_stats, other.type_stats]),
            self.outcomes + other.outcomes,
            total([self.left_out, other.left_out]),
            total([self.failures, other.failures]),
            self.days | other.days,
            self.keys + other.keys,
            self.constants + other.constants,
        )


def scan(batch: Batch, plan: ParsePlan, *, keep: bool, check: bool = True) -> tuple[Chunk, ScanResult]:
    """With `keep` the chunk holds its parsed columns; without, it parses a column when it is asked for one."""
    settings = plan.settings
    outcomes = read_outcomes(batch.column(plan.target.column), plan.target, plan.number_format.missing)
    other = ~(outcomes.bad | outcomes.good | outcomes.blank)
    left_out = {BLANK: int(outcomes.blank.sum()), INDETERMINATE: int(other.sum()) if settings.target.good else 0}
    used = outcomes.bad | outcomes.good | (other & (not settings.target.good))
    batch, bad, other = batch.take(np.flatnonzero(used)), outcomes.bad[used], other[used]

    reader = _Reader(batch, plan, keep)
    reader.check(plan.target.column, schema.outcome_column(), np.where(other, np.nan, bad), np.flatnonzero(other))
    reader.hashes.add(plan.target.column, hash_numbers(plan.target.column, bad.astype(float)), content=False)
    for name in plan.types:
        reader.read_feature(name)
    for name in plan.ignored:
        reader.hash_ignored(name)
    weight, ids, days = reader.read_weight(), reader.read_id(), reader.read_date()
    failures = schema.validate(batch, reader.rules, reader.checked, reader.strays) if check else {}

    chunk = Chunk(reader.kept.__getitem__ if keep else partial(plan.parse, batch), bad, weight)
    keys = Keys(reader.hashes.whole, reader.hashes.content, bad, ids, weight)
    if weight is not None and (weightless := weight == 0).any():
        left_out[WEIGHTLESS] = int(weightless.sum())
        chunk, keys = chunk.take(~weightless), keys.take(~weightless)
    constants = [reader.hashes.constants] if len(batch) else []
    return chunk, ScanResult(reader.type_stats, outcomes.found, left_out, failures, days, [keys], constants)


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
