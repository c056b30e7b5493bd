"""Counting new rows into a card's bins, a batch at a time, for `monitor`."""

from collections import Counter
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from scorecard.card.card import Card
from scorecard.columns import Floats
from scorecard.data import schema
from scorecard.data.parsing.dates import DateFormat, distinct_days, find_format, parse_dates
from scorecard.data.parsing.numbers import DecimalHints, NumberFormat, parse_numbers
from scorecard.data.parsing.outcomes import read_outcomes
from scorecard.data.scoring_input import ScoringInput
from scorecard.data.sources.base import Batch
from scorecard.engines.local import Engine, total
from scorecard.errors import DataError
from scorecard.evaluation.counts import BinAndScoreCounts, Observed, by_period, count_by_month, rare_in_batch
from scorecard.monitoring.breakdowns import BatchBreakdowns, BreakdownCounter
from scorecard.monitoring.exclusions import RowFilter, row_filter
from scorecard.monitoring.result import Monitoring
from scorecard.monitoring.validation import invalid_values


def monitor(
    card: Card, rows: ScoringInput, engine: Engine, max_psi: float, *, min_gini_ratio: float, max_odds_ratio: float
) -> Monitoring:
    source, date = rows.source, rows.optional(rows.reading.date)
    date_format = DateFormat()
    if date:
        days = engine.run(
            partial(_days, name=date, missing=rows.number_format.missing), source.work_for(engine, [date])
        )
        date_format = find_format(date, set().union(*days), rows.reading.date_format)
    target, weight = rows.optional(card.target.column), rows.optional(rows.reading.weight)
    exclusions, notes = row_filter(card, rows, engine)
    breakdowns = BreakdownCounter.of(card, rows)
    counter = _Counter(card, rows.number_format, target, weight, date, date_format, exclusions, breakdowns)
    names = [*card.columns, *exclusions.columns, *breakdowns.columns, *filter(None, (target, weight, date))]
    results = list(engine.run(counter, source.work_for(engine, names)))
    if not results:
        raise DataError(f"{source.title} has no rows of data.")
    monthly, decimal_hints, outcomes, other, failures, fatal = total(counts for counts, _ in results)
    schema.refuse(source.title, fatal, schema.ADVICE)
    rows.check(decimal_hints)
    row_counts = total(monthly.values())
    if not row_counts.weight:
        raise DataError(f"{source.title}: every weight in {weight} is 0.")
    periods = {name: each for name, each in by_period(monthly, None).items() if each.weight} if date else {}
    limits = max_psi, min_gini_ratio, max_odds_ratio
    broken_down = breakdowns.result([each for _, each in results])
    return Monitoring(card, row_counts, periods, outcomes, other, failures, *limits, notes, broken_down)


def _days(batch: Batch, name: str, missing: tuple[str, ...]) -> set[str]:
    return distinct_days(batch.column(name), missing)


class _Counts(NamedTuple):
    """What a batch adds to the whole file's counts."""

    monthly: dict[int, BinAndScoreCounts]
    decimal_hints: dict[str, DecimalHints]
    outcomes: Counter[str]
    other: int
    failures: schema.Failures
    fatal: schema.Failures
    """Those of weights and dates, without which no figure can be trusted."""


@dataclass(frozen=True)
class _Counter:
    """The counting of one batch. `target`, `weight` and `date` name the columns that the file has."""

    card: Card
    number_format: NumberFormat
    target: str | None
    weight: str | None
    date: str | None
    date_format: DateFormat
    exclusions: RowFilter
    breakdowns: BreakdownCounter

    def __call__(self, batch: Batch) -> tuple[_Counts, BatchBreakdowns]:
        batch = self.exclusions.kept(batch)
        coded, none = self.card.scorer.code(batch, self.number_format), np.zeros(len(batch), bool)
        bad, known, found, other = none, none, Counter[str](), 0
        if self.target:
            real = self.exclusions.real_outcomes(batch, self.target)
            outcomes = read_outcomes(real, self.card.target, self.number_format.missing)
            bad, known, found = outcomes.bad, outcomes.bad | outcomes.good, outcomes.found
            other = int((~known & ~outcomes.blank).sum())
        rare = rare_in_batch(self.card.scorer, coded.codes, batch, self.number_format, coded.worked.columns)
        weights, dates, fatal = self._weights_and_dates(batch)
        rows = Observed(coded.codes, bad, known, weights, rare, coded.rules)
        monthly = {} if fatal else count_by_month(self.card.scorer, rows, dates)
        failures = invalid_values(batch, self.card.scorer, coded, self.number_format)
        broken_down = BatchBreakdowns({}, []) if fatal else self.breakdowns.count(batch, rows)
        return _Counts(monthly, coded.decimal_hints, found, other, failures, fatal), broken_down

    def _weights_and_dates(self, batch: Batch) -> tuple[Floats | None, Floats | None, schema.Failures]:
        rules, columns, strays = {}, {}, {}
        if name := self.weight:
            numbers = parse_numbers(batch.column(name), self.number_format)
            rules[name], columns[name], strays[name] = schema.weight_column(), numbers.values, numbers.strays
        if name := self.date:
            dates = parse_dates(batch.column(name), self.date_format, self.number_format.missing)
            rules[name], columns[name], strays[name] = schema.date_column(), dates.values, dates.strays
        failures = schema.validate(batch, rules, columns, strays)
        return columns.get(self.weight or ""), columns.get(self.date or ""), failures
