"""One pass over a batch: tell its loans from its rejects and exclusions, and note what the whole file's plan needs."""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from scorecard.columns import Mask
from scorecard.data import schema
from scorecard.data.batch_reader import BatchReader, RowKeys, numeric_stats
from scorecard.data.parse_plan import InputStats, ParsePlan, guess_type
from scorecard.data.parsing.arrow import is_date
from scorecard.data.parsing.categories import parse_categories
from scorecard.data.parsing.dates import distinct_days
from scorecard.data.parsing.numbers import parse_numbers
from scorecard.data.parsing.outcomes import read_outcomes
from scorecard.data.parsing.type_stats import TypeStats, of_categories, of_dates
from scorecard.data.sources.base import Batch
from scorecard.data.table import Chunk
from scorecard.data.waterfall import Rows, Waterfall
from scorecard.engines.local import total

BLANK, INDETERMINATE, WEIGHTLESS = "blank outcome", "indeterminate outcome", "zero weight"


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
        return Rows(*(int(np.count_nonzero(each)) for each in (rows, rows & outcomes.good, rows & outcomes.bad)))

    excluded, rejected, booked = _apply_rules(batch, plan)
    other = booked & ~(outcomes.bad | outcomes.good | outcomes.blank)
    indeterminate = other & bool(plan.settings.target.good)
    used = booked & ~outcomes.blank & ~indeterminate
    loans = BatchReader(batch.take(np.flatnonzero(used)), plan, keep).read(outcomes.bad[used], other[used], check)
    parts, rejects = [loans], None
    if plan.settings.rejects:
        no_outcome = np.zeros(int(rejected.sum()), bool)
        rejects = BatchReader(batch.take(np.flatnonzero(rejected)), plan, keep).read(no_outcome, no_outcome, check)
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
        stats = numeric_stats(raw, parse_numbers(raw, number_format), number_format)
    else:
        stats = of_categories(raw, parse_categories(raw, number_format.missing), number_format)
    has_dates = stats.dates or (known and known.kind == "date")
    return InputStats(stats, distinct_days(raw, number_format.missing) if has_dates else set())
