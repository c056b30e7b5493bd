"""A card's approvals, scores, Gini and calibration for each value of a column: a segment, or a fair-lending group."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
import pandas as pd
import pyarrow as pa

from scorecard.card.breakdown import Breakdown
from scorecard.card.card import Card
from scorecard.card.scorer import Scorer
from scorecard.columns import Column, Floats, Ints, Mask, Text
from scorecard.data.load import Dataset
from scorecard.data.parsing.categories import parse_categories
from scorecard.data.table import Chunk, Table
from scorecard.engines.local import total
from scorecard.errors import DataError
from scorecard.evaluation.applicants import Applicants
from scorecard.evaluation.bands import mean_pd_test
from scorecard.evaluation.intervals import auc_interval
from scorecard.expressions.expression import needed
from scorecard.fitting.score_counts import ScoreCounts
from scorecard.labels import name_key
from scorecard.metrics.ranking import gini_of
from scorecard.wording import listed, shown

BLANK = "(blank)"
MOST_VALUES = 50
# With fewer applicants than this, an approval rate is uncertain by up to 10 points either way.
SMALL_GROUP = 100


@dataclass(frozen=True)
class GroupCounts:
    """The counts of one value's applicants. `scores` and `bins` cover them all, and `outcomes` the judged loans."""

    rows: int
    approved: float
    scores: ScoreCounts
    bins: list[Floats]
    loans: int
    outcomes: ScoreCounts

    def __add__(self, other: "GroupCounts") -> "GroupCounts":
        return GroupCounts(**total([vars(self), vars(other)]))

    @property
    def weight(self) -> float:
        return float(self.scores.weight.sum())

    @property
    def effective_rows(self) -> float:
        return round(self.weight**2 / float(self.scores.squares.sum()), 6)

    @property
    def approval_rate(self) -> float:
        return min(self.approved / self.weight, 1.0)

    @property
    def mean_score(self) -> float:
        return float(self.scores.weight.sum(axis=1) @ self.scores.scores) / self.weight


@dataclass(frozen=True)
class Groups:
    """A card's counts for each value of one column."""

    card: Card
    column: Breakdown
    counts: dict[str, GroupCounts]

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row for each value, the largest first. A figure that can't be worked out is NaN."""
        everyone = sum(each.weight for each in self.counts.values())
        values = sorted(self.counts, key=lambda value: (-round(self.counts[value].weight / everyone, 10), value))
        rows = [_figures(self.card, self.counts[value], everyone) for value in values]
        return pd.DataFrame(rows, index=pd.Index(values, name="value"))


def _figures(card: Card, counts: GroupCounts, everyone: float) -> dict[str, float]:
    figures = {
        "applicants": counts.rows,
        "share": counts.weight / everyone,
        "small": counts.effective_rows < SMALL_GROUP,
        "approval_rate": counts.approval_rate,
        "mean_score": counts.mean_score,
        "loans": counts.loans,
    }
    figures |= dict.fromkeys(("gini", "gini_low", "gini_high", "mean_pd", "bad_rate", "calibration_p_value"), np.nan)
    if counts.outcomes.has_both:
        low, high = auc_interval(counts.outcomes)
        figures.update(gini=float(gini_of(counts.outcomes.by_score())), gini_low=2 * low - 1, gini_high=2 * high - 1)
    if counts.loans:
        figures["mean_pd"], figures["bad_rate"], figures["calibration_p_value"] = mean_pd_test(card, counts.outcomes)
    return figures


def values_of(column: Column) -> tuple[list[str], Ints]:
    """The values, with one for blanks, and each row's place among them."""
    text = column if isinstance(column, Text) else parse_categories(pa.array(column))
    return [BLANK, *text.levels.to_pylist()], text.codes.astype(np.intp) + 1


def has_value(chunk: Chunk, name: str, value: str) -> Mask:
    values, places = values_of(chunk.column(name))
    return np.array([each == value for each in values])[places]


def count_groups(scorer: Scorer, rows: Applicants, column: Column) -> dict[str, GroupCounts]:
    """It stops at one value more than `MOST_VALUES`, which is enough to tell that there are too many."""
    values, places = values_of(column)
    found = []
    for place in np.flatnonzero(np.bincount(places[rows.scored]))[: MOST_VALUES + 1]:
        own = np.flatnonzero(rows.scored & (places == place))
        weight, loans = rows.weight[own], own[rows.known[own]]
        bins = zip(rows.codes.take(own, axis=1), scorer.items, strict=True)
        counts = GroupCounts(
            rows=len(own),
            approved=float(weight[rows.approved[own]].sum()),
            scores=ScoreCounts.of(scorer, rows.score[own], rows.bad[own], weight),
            bins=[np.bincount(codes, weight, item.bins.size).astype(float) for codes, item in bins],
            loans=len(loans),
            outcomes=ScoreCounts.of(scorer, rows.score[loans], rows.bad[loans], rows.weight[loans]),
        )
        found.append({values[place]: counts})
    return total([{}, *found])


def development_groups(card: Card, dataset: Dataset, tables: Mapping[str, Table], judged: str) -> list[Groups]:
    """Of each segment column and each group column. All applicants count, but only the `judged` sample's outcomes."""
    settings = dataset.settings
    asked = [*((name, None) for name in settings.segments), *settings.fairness.groups.items()]
    if not asked:
        return []
    names = [dataset.plan.spelled(name) for name, _ in asked]
    count = partial(_count_chunk, card=card, names=names)
    parts = [table.total(partial(count, loans=True, judged=side == judged)) for side, table in tables.items()]
    parts += [table.rejects.total(partial(count, loans=False)) for table in tables.values() if table.rejects]
    return [
        Groups(card, _described(name, reference, counts, dataset), counts)
        for name, (_, reference), counts in zip(names, asked, total(parts), strict=True)
    ]


def _count_chunk(
    chunk: Chunk, card: Card, names: list[str], loans: bool, judged: bool = False
) -> list[dict[str, GroupCounts]]:
    rows = Applicants.of_chunk(card.scorer, chunk, known=loans, bad_factor=card.baseline.bad_factor)
    if not judged:
        rows = replace(rows, known=np.zeros(len(chunk), bool))
    return [count_groups(card.scorer, rows, chunk.column(name)) for name in names]


def _described(name: str, reference: str | None, counts: dict[str, GroupCounts], dataset: Dataset) -> Breakdown:
    setting = "segments" if reference is None else "fairness.groups"
    if len(counts) > MOST_VALUES:
        raise DataError(
            f"{setting} names {name}, which has more than {MOST_VALUES} values. Put them in bands under derived, and "
            "name that feature."
        )
    feature, known = dataset.settings.feature(name), dataset.dictionary.get(name_key(name))
    labels = (known.values if known else {}) | feature.labels
    return Breakdown(
        name=name,
        reference=None if reference is None else _reference(name, reference, sorted(counts), labels),
        derived=needed(dataset.plan.formulas.derived.values(), [name]) or None,
        label=feature.label or (known.label if known else None),
        labels=labels or None,
        approval_rates={value: round(counts[value].approval_rate, 8) for value in sorted(counts)},
    )


def _reference(name: str, given: str, values: list[str], labels: Mapping[str, str]) -> str:
    """The value itself or, failing that, the only one that has this spelling or label in any case."""
    if given in values:
        return given
    alike = [value for value in values if given.casefold() in (value.casefold(), labels.get(value, "").casefold())]
    if len(alike) != 1:
        raise DataError(
            f"fairness.groups.{name} gives {shown(given)} as the reference group, but the values found are "
            f"{listed(values, 12)}. Name one of those."
        )
    return alike[0]
