"""Counts for each score. Metrics, cut-offs and their intervals need nothing else."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from scipy.sparse import csr_array, hstack

from scorecard.binning.woe import BAD, GOOD, count
from scorecard.card.policy import Costs
from scorecard.card.scale import Scale, default_probability
from scorecard.card.scorer import Scorer
from scorecard.columns import Floats, Ints, Mask
from scorecard.config.settings import Settings
from scorecard.data.split import CLUSTERS
from scorecard.data.table import Chunk, Table
from scorecard.engines.local import total
from scorecard.metrics.confusion import Confusion
from scorecard.metrics.threshold_counts import ThresholdCounts, ratio


@dataclass(frozen=True)
class ScoreCounts:
    """Goods and bads at each whole score from `lowest` up: their `weight`, and the sum of their squared weights.

    Where rows belong together, `by_cluster` is a sparse matrix with each cluster's `weight`, flattened, in a row.
    `rejects` counts the declined applicants at the same scores, all as good. Only approval rates use them.
    `knocked_out` counts those of the rows that a rule of the policy declines.
    """

    lowest: int
    weight: Floats
    squares: Floats
    by_cluster: Any = None
    rejects: "ScoreCounts | None" = None
    knocked_out: "ScoreCounts | None" = None

    @classmethod
    def of(
        cls,
        scorer: Scorer,
        score: Ints,
        bad: Mask,
        weight: Floats | None,
        clusters: Ints | None = None,
        knocked_out: Mask | None = None,
    ) -> "ScoreCounts":
        possible = range(scorer.lowest, scorer.highest + 1)
        counts = cls.in_range(possible, score, bad, weight, clusters)
        if knocked_out is None:
            return counts
        weight = None if weight is None else weight[knocked_out]
        clusters = None if clusters is None else clusters[knocked_out]
        declined = cls.in_range(possible, score[knocked_out], bad[knocked_out], weight, clusters)
        return replace(counts, knocked_out=declined)

    @classmethod
    def in_range(
        cls, possible: range, score: Ints, bad: Mask, weight: Floats | None, clusters: Ints | None
    ) -> "ScoreCounts":
        codes, size = score - possible.start, len(possible)
        counts = count(codes, bad, weight, size)
        squares = counts if weight is None else count(codes, bad, weight**2, size)
        by_cluster = None
        if clusters is not None:
            weights = np.ones(len(bad)) if weight is None else weight
            by_cluster = csr_array((weights, (clusters, 2 * codes + bad)), (CLUSTERS, 2 * size))
        return cls(possible.start, counts, squares, by_cluster)

    def __add__(self, other: "ScoreCounts") -> "ScoreCounts":
        by_cluster = None if self.by_cluster is None else self.by_cluster + other.by_cluster
        weight, squares = self.weight + other.weight, self.squares + other.squares
        return ScoreCounts(
            self.lowest, weight, squares, by_cluster, knocked_out=_sum(self.knocked_out, other.knocked_out)
        )

    @property
    def scores(self) -> Ints:
        return np.arange(self.lowest, self.lowest + len(self.weight))

    @property
    def has_both(self) -> bool:
        return bool(self.weight.sum(axis=0).all())

    def reweighted(self, bad_factor: float) -> "ScoreCounts":
        factors = np.array([1, bad_factor])
        by_cluster = (
            None if self.by_cluster is None else csr_array(self.by_cluster * np.tile(factors, len(self.weight)))
        )
        knocked_out = self.knocked_out and self.knocked_out.reweighted(bad_factor)
        weight, squares = self.weight * factors, self.squares * factors**2
        return replace(self, weight=weight, squares=squares, by_cluster=by_cluster, knocked_out=knocked_out)

    @property
    def passed(self) -> "ScoreCounts":
        """The rows that no rule declines."""
        if (out := self.knocked_out) is None:
            return self
        by_cluster = None if self.by_cluster is None else self.by_cluster - out.by_cluster
        return ScoreCounts(self.lowest, _less(self.weight, out.weight), _less(self.squares, out.squares), by_cluster)

    @property
    def decided(self) -> "ScoreCounts":
        """With the rows that a rule declines moved to just under the lowest score, where a cut-off declines them."""
        if (out := self.knocked_out) is None:
            return self
        passed, by_cluster = self.passed, None
        if self.by_cluster is not None:
            by_cluster = csr_array(hstack([csr_array(out.cluster_totals()), passed.by_cluster]))
        weight = np.vstack([out.weight.sum(axis=0), passed.weight])
        return ScoreCounts(self.lowest - 1, weight, np.vstack([out.squares.sum(axis=0), passed.squares]), by_cluster)

    def confusion(self, cutoff: int | Ints) -> Confusion:
        """Of the decisions, by the cut-off and the rules together."""
        return confusion_at(self.decided.by_score(), np.maximum(cutoff, self.lowest))

    def cluster_totals(self) -> Floats:
        """The goods and bads of each cluster."""
        return self.by_cluster @ np.tile(np.eye(2), (len(self.weight), 1))

    @property
    def applicants(self) -> "ScoreCounts":
        """These rows and their rejects together, for figures that need no outcome."""
        if self.rejects is None:
            return self
        return replace(self, by_cluster=None) + self.rejects

    def approval_rate(self, cutoff: int | Ints) -> Any:
        """The share of all applicants who score the cut-off or more, and whom no rule declines."""
        everyone = self.applicants
        return (
            (self.scores >= np.asarray(cutoff)[..., None]) @ everyone.passed.weight.sum(axis=1) / everyone.weight.sum()
        )

    def effective_rows(self) -> Floats:
        """How many independent goods and bads of equal weight would tell as much (Kish)."""
        squares = self.squares.sum(axis=0)
        if self.by_cluster is not None:
            squares = (self.cluster_totals() ** 2).sum(axis=0)
        return np.round(ratio(self.weight.sum(axis=0) ** 2, squares), 6)

    def by_score(self) -> ThresholdCounts:
        """Risk is minus the score."""
        used = self.weight.any(axis=1)
        return ThresholdCounts(-self.scores[used].astype(float), self.weight[used, GOOD], self.weight[used, BAD])


def rounded(counts: Floats) -> tuple[float, ...]:
    """So that the order in which chunks add up leaves no trace in the model file."""
    return tuple(float(f"{count:.10g}") for count in counts)


def _less(whole: Floats, part: Floats) -> Floats:
    """Exactly 0 where only rounding is left."""
    return np.where(whole - part > whole * 1e-12, whole - part, 0)


def score_counts(scorer: Scorer, table: Table, clusters: Ints | None = None) -> ScoreCounts:
    """By cluster too, if each row's is given."""
    parts = [None] * len(table.chunks) if clusters is None else table.per_chunk(clusters)
    return total(table.engine.run(partial(_chunk_scores, scorer), table.chunks, parts))


def _chunk_scores(scorer: Scorer, chunk: Chunk, clusters: Ints | None) -> ScoreCounts:
    score = scorer.add_up(scorer.code_parsed(chunk.column))
    knocked_out = scorer.knocked_out(scorer.rules_parsed(chunk.column))
    return ScoreCounts.of(scorer, score, chunk.bad, chunk.weight, clusters, knocked_out)


def _sum(one: ScoreCounts | None, other: ScoreCounts | None) -> ScoreCounts | None:
    return one + other if one and other else one or other


def with_pd(by_score: ThresholdCounts, scale: Scale) -> ThresholdCounts:
    return ThresholdCounts(default_probability(scale, -by_score.risk), by_score.good, by_score.bad)


def confusion_at(by_score: ThresholdCounts, cutoff: int | Ints) -> Confusion:
    """A score under the cut-off is declined, which calls it bad."""
    return Confusion.at(by_score, -cutoff)


def costs_for(settings: Settings, counts: ScoreCounts) -> Costs:
    """With no cost matrix the two classes weigh the same in all, which puts the cut-off where KS is."""
    if given := settings.evaluation.costs:
        return Costs(**given.model_dump())
    good, bad = counts.weight.sum(axis=0)
    return Costs(accept_bad=float(f"{good / bad:.6g}"), reject_good=1)


def cheapest_cutoff(counts: ScoreCounts, costs: Costs) -> int:
    """Of cut-offs that cost the same, the one that approves most; in a gap between scores, its middle."""
    by_threshold = counts.by_score()
    scores = (-by_threshold.risk).astype(int)
    cutoffs = np.concatenate([scores[:1], (scores[:-1] + scores[1:]) // 2 + 1, scores[-1:] + 1])
    cost = confusion_at(by_threshold, cutoffs).cost(costs.accept_bad / costs.reject_good, 1)
    return int(cutoffs[np.round(cost, 10).argmin()])
