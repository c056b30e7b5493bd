"""Counts of a set of rows on a card's frozen bins and scores, by month. Outcomes may be unknown."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from scorecard.binning.woe import count
from scorecard.card.scorer import Scorer
from scorecard.columns import Column, Floats, Ints, Mask, Text
from scorecard.data.parsing.categories import parse_categories
from scorecard.data.parsing.dates import NO_MONTH, choose_period, months, period_label
from scorecard.data.parsing.numbers import NumberFormat
from scorecard.data.sources.base import Batch
from scorecard.data.table import Chunk, Table
from scorecard.engines.local import total
from scorecard.evaluation.rare_levels import is_rare, tail_levels
from scorecard.fitting.score_counts import ScoreCounts
from scorecard.options import Period


@dataclass(frozen=True)
class BinAndScoreCounts:
    """Counts of a set of rows. `bins` and `scores` count a row with no outcome as good; `outcomes` leaves it out.

    Each characteristic's bins are followed by the codes `not_a_number` and `out_of_range`.
    """

    rows: int
    bins: list[Floats]
    scores: ScoreCounts
    outcomes: ScoreCounts
    weight: float
    squares: float
    unscored: Ints
    """For each characteristic and knock-out rule, the rows whose value can't be scored."""
    rare: Floats
    """For each characteristic, the goods and bads whose level is unseen, and rare enough to be part of a long tail."""
    scores_with_tail: ScoreCounts
    """`scores`, had those rows been given the points of the rare levels that training saw."""

    def __add__(self, other: "BinAndScoreCounts") -> "BinAndScoreCounts":
        return BinAndScoreCounts(**total([vars(self), vars(other)]))

    @property
    def effective_rows(self) -> float:
        return self.weight**2 / self.squares if self.squares else 0.0


@dataclass(frozen=True)
class Observed:
    """Rows to count."""

    codes: list[Ints]
    bad: Mask
    known: Mask
    weight: Floats | None
    rare: dict[int, Mask] = field(default_factory=dict)
    """The rows with a rare unseen level, by the characteristic's place in the card."""
    rules: list[Ints] = field(default_factory=list)
    """The codes of the knock-out rules."""

    def take(self, rows: Ints | Mask) -> "Observed":
        weight = None if self.weight is None else self.weight[rows]
        rare = {place: mask[rows] for place, mask in self.rare.items()}
        codes, rules = ([each[rows] for each in part] for part in (self.codes, self.rules))
        return Observed(codes, self.bad[rows], self.known[rows], weight, rare, rules)


def rare_in_batch(
    scorer: Scorer, codes: list[Ints], batch: Batch, number_format: NumberFormat, derived: dict[str, Column]
) -> dict[int, Mask]:
    def parsed(name: str) -> Column:
        return derived[name] if name in derived else parse_categories(batch.column(name), number_format.missing)

    return _rare_rows(scorer, codes, parsed)


def _rare_rows(scorer: Scorer, codes: list[Ints], column: Callable[[str], Column]) -> dict[int, Mask]:
    found = {}
    for place, item in enumerate(scorer.items):
        if tail_levels(item).any() and (rows := codes[place] == item.bins.unseen).any():
            text = column(item.name)
            assert isinstance(text, Text)
            rows[np.flatnonzero(rows)] = is_rare(text.codes[rows], len(rows))
            found[place] = rows
    return found


def count_by_month(scorer: Scorer, rows: Observed, days: Floats | None) -> dict[int, BinAndScoreCounts]:
    if days is None or not len(days):
        return {NO_MONTH: count_rows(scorer, rows)}
    month = months(days)
    order = np.argsort(month, kind="stable")
    found, starts = np.unique(month[order], return_index=True)
    return {
        int(each): count_rows(scorer, rows.take(part))
        for each, part in zip(found, np.split(order, starts[1:]), strict=True)
    }


def count_rows(scorer: Scorer, rows: Observed) -> BinAndScoreCounts:
    score, scored = scorer.add_up(rows.codes), ~scorer.unscored(rows.codes, rows.rules)
    knocked_out = scorer.knocked_out(rows.rules)

    def at_scores(score: Ints, chosen: Mask) -> ScoreCounts:
        weight = None if rows.weight is None else rows.weight[chosen]
        out = None if knocked_out is None else knocked_out[chosen]
        return ScoreCounts.of(scorer, score[chosen], rows.bad[chosen], weight, knocked_out=out)

    bins = [
        count(codes, rows.bad, rows.weight, len(table.points))
        for codes, table in zip(rows.codes, scorer.tables, strict=True)
    ]
    unscored, rare, with_tail = np.zeros(len(bins) + len(rows.rules), int), np.zeros((len(bins), 2)), score
    if not scored.all():
        pairs = zip([*rows.codes, *rows.rules], scorer.items_and_rules, strict=True)
        unscored[:] = [(codes >= item.bins.not_a_number).sum() for codes, item in pairs]
    for place, mask in rows.rare.items():
        item = scorer.items[place]
        _, rare[place] = count(mask.view(np.uint8), rows.bad, rows.weight, 2)
        gain = item.points[tail_levels(item).argmax()] - item.neutral
        with_tail = np.where(mask, with_tail + gain, with_tail)
    weight, scores = np.ones(len(score)) if rows.weight is None else rows.weight, at_scores(score, scored)
    return BinAndScoreCounts(
        rows=len(score),
        bins=bins,
        scores=scores,
        outcomes=at_scores(score, scored & rows.known),
        weight=float(weight.sum()),
        squares=float(np.square(weight).sum()),
        unscored=unscored,
        rare=rare,
        scores_with_tail=at_scores(with_tail, scored) if rows.rare else scores,
    )


def count_table(scorer: Scorer, table: Table, date: str | None = None) -> dict[int, BinAndScoreCounts]:
    return table.total(partial(_count_chunk, scorer=scorer, date=date))


def count_rejects(scorer: Scorer, table: Table, date: str | None = None) -> dict[int, BinAndScoreCounts]:
    return table.rejects.total(partial(_count_chunk, scorer=scorer, date=date, known=False)) if table.rejects else {}


def count_applicants(scorer: Scorer, table: Table) -> BinAndScoreCounts:
    """A table's loans and rejects together, as a card's baseline counts them."""
    return total([*count_table(scorer, table).values(), *count_rejects(scorer, table).values()])


def _count_chunk(chunk: Chunk, scorer: Scorer, date: str | None, known: bool = True) -> dict[int, BinAndScoreCounts]:
    codes = scorer.code_parsed(chunk.column)
    rare = _rare_rows(scorer, codes, chunk.column)
    rows = Observed(codes, chunk.bad, np.full(len(chunk), known), chunk.weight, rare, scorer.rules_parsed(chunk.column))
    return count_by_month(scorer, rows, np.asarray(chunk.column(date)) if date else None)


def by_period(monthly: dict[int, BinAndScoreCounts], asked: Period | None) -> dict[str, BinAndScoreCounts]:
    period = choose_period(list(monthly), asked)
    # A chunk with no rows is counted under no month, which is no period.
    return total({period_label(month, period): monthly[month]} for month in sorted(monthly) if monthly[month].rows)
