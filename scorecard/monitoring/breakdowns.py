"""Segments, fair-lending groups and the old score in new rows, for whichever of their columns the file has."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from scorecard.card.breakdown import Breakdown, OldScore
from scorecard.card.card import Card
from scorecard.columns import Column
from scorecard.data.formulas import Calculation
from scorecard.data.parsing.categories import parse_categories
from scorecard.data.parsing.numbers import NumberFormat, parse_numbers
from scorecard.data.scoring_input import ScoringInput
from scorecard.data.sources.base import Batch
from scorecard.engines.local import total
from scorecard.evaluation.applicants import Applicants
from scorecard.evaluation.benchmark import Benchmark, Paired, compare_scores
from scorecard.evaluation.counts import Observed
from scorecard.evaluation.fairness import Disparity
from scorecard.evaluation.groups import MOST_VALUES, GroupCounts, Groups, count_groups
from scorecard.findings import Finding
from scorecard.wording import listed


@dataclass(frozen=True)
class Breakdowns:
    """What new rows show by segment, by group and against the old score. `skipped` says what could not be done."""

    segments: tuple[Groups, ...] = ()
    disparities: tuple[Disparity, ...] = ()
    benchmark: Benchmark | None = None
    skipped: tuple[Finding, ...] = ()

    def findings(self) -> Iterator[Finding]:
        yield from self.skipped
        for disparity in self.disparities:
            yield from disparity.findings()
        if self.benchmark:
            yield from self.benchmark.findings("new loans")


class BatchBreakdowns(NamedTuple):
    """What a batch adds: the counts by the column's place and then by value, and its rows with both scores."""

    counts: dict[int, dict[str, GroupCounts]]
    paired: list[Paired]


@dataclass(frozen=True)
class BreakdownCounter:
    """The card's breakdowns and old score, as far as a file has their columns."""

    card: Card
    number_format: NumberFormat
    present: tuple[Breakdown, ...]
    old_score: OldScore | None

    @classmethod
    def of(cls, card: Card, rows: ScoringInput) -> Self:
        present = [each for each in card.baseline.breakdowns or () if all(map(rows.optional, each.columns))]
        old = card.baseline.old_score
        return cls(card, rows.number_format, tuple(present), old if old and old.column in rows.source else None)

    @property
    def columns(self) -> list[str]:
        names = [name for each in self.present for name in each.columns]
        return [*names, self.old_score.column] if self.old_score else names

    def count(self, batch: Batch, observed: Observed) -> BatchBreakdowns:
        if not self.present and not self.old_score:
            return BatchBreakdowns({}, [])
        scorer = self.card.scorer
        rows = Applicants.of(scorer, observed.codes, observed.rules, observed.bad, observed.known, observed.weight)
        counts = [count_groups(scorer, rows, self._values(batch, each)) for each in self.present]
        paired = []
        if self.old_score:
            old = parse_numbers(batch.column(self.old_score.column), self.number_format)
            values = old.values.copy()
            values[old.strays] = np.nan
            paired.append(Paired.of(rows, values))
        return BatchBreakdowns(dict(enumerate(counts)), paired)

    def _values(self, batch: Batch, column: Breakdown) -> Column:
        if column.derived:
            derived = {each.name: each for each in column.derived}
            return Calculation(derived, batch, self.number_format).derive(column.name)
        return parse_categories(batch.column(column.name), self.number_format.missing)

    def result(self, batches: list[BatchBreakdowns]) -> Breakdowns:
        skipped = [
            Finding("not_broken_down", f"Its figures need {listed(each.columns)} in the file.", each.name)
            for each in self.card.baseline.breakdowns or ()
            if each not in self.present
        ]
        groups, counts = [], total(batch.counts for batch in batches)
        for place, column in enumerate(self.present):
            if len(counts[place]) > MOST_VALUES:
                skipped.append(Finding("not_broken_down", f"It has more than {MOST_VALUES} values.", column.name))
            elif counts[place]:
                groups.append(Groups(self.card, column, counts[place]))
        benchmark = None
        if self.old_score:
            paired = Paired.joined([each for batch in batches for each in batch.paired])
            benchmark = compare_scores(paired, self.old_score.higher_is_safer) if paired.has_both_classes else None
        segments = tuple(each for each in groups if each.column.reference is None)
        disparities = tuple(Disparity(each) for each in groups if each.column.reference is not None)
        return Breakdowns(segments, disparities, benchmark, tuple(skipped))
