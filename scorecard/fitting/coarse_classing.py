"""How a feature's fine bins merge into the card's."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from scorecard.binning import woe
from scorecard.binning.bins import Bins
from scorecard.binning.optimal import BinLimits, maximise_iv
from scorecard.binning.partition import Partition
from scorecard.columns import Floats, Ints
from scorecard.fitting.candidate import Candidate
from scorecard.fitting.order import TINY, age_groups, closest_neighbours, unsupported_step
from scorecard.options import Trend

Merger = Callable[[Ints, Trend, BinLimits], Partition]
"""Takes fine bins, by their codes in the order in which they may merge."""


@dataclass(frozen=True)
class CoarseClassing:
    """The card's `bins` for a feature. `into` maps fine bins to them, and `tied` them to levels of equal points."""

    bins: Bins
    into: Ints
    tied: Ints

    @cached_property
    def levels(self) -> Ints:
        """The level of each fine bin."""
        return self.tied[self.into]

    @cached_property
    def size(self) -> int:
        """The number of levels."""
        return int(self.tied.max()) + 1

    def gather(self, values: Floats) -> Floats:
        """For each of the card's bins, the value that its fine bins share."""
        gathered = np.zeros(self.bins.size)
        gathered[self.into] = values
        return gathered

    def means(self, values: Floats, weights: Floats) -> Floats:
        """For each level, the weighted mean of its fine bins' values."""
        return np.bincount(self.levels, weights * values) / np.bincount(self.levels, weights)

    def with_tie(self, first: int, second: int) -> "CoarseClassing":
        """With two of the card's bins at the same points."""
        tied = np.where(self.tied == self.tied[second], self.tied[first], self.tied)
        return replace(self, tied=np.unique(tied, return_inverse=True)[1])

    def with_merge(self, first: int, second: int) -> "CoarseClassing":
        """With two ordinary bins as one. Numeric ones must be neighbours."""
        first, second = sorted((first, second))
        bins, start = self.bins, self.bins.ordinary.start
        cuts, groups = list(bins.cuts), list(bins.groups)
        if bins.kind == "numeric":
            del cuts[first - start]
        else:
            groups[first - start] = tuple(sorted(groups[first - start] + groups.pop(second - start)))
        into = np.where(self.into == second, first, self.into - (self.into > second))
        merged = Bins(kind=bins.kind, cuts=cuts, groups=groups, special=bins.special)
        return CoarseClassing(merged, into, np.delete(self.with_tie(first, second).tied, second))


def coarsen(candidate: Candidate, risk: Floats, merger: Merger, limits: BinLimits) -> CoarseClassing:
    """Numbers merge with their neighbours, and categories with those next to them in `risk`."""
    bins = candidate.bins
    if bins.kind == "categorical":
        coarse = _group(candidate, risk, merger, limits)
    elif candidate.feature.cuts is None:
        partition = merger(candidate.codes, candidate.feature.trend, limits)
        merged = Bins(
            kind="numeric", cuts=[bins.cuts[edge - 1] for edge in partition.edges[1:-1]], special=bins.special
        )
        coarse = CoarseClassing(merged, _around(bins, partition.into), np.arange(merged.size))
    else:
        coarse = _tie_cuts(candidate, risk, merger)
    for code, treatment in candidate.treatments.items():
        if isinstance(treatment, dict):
            coarse = coarse.with_tie(coarse.into[candidate.bin_of(treatment["with"])], coarse.into[code])
    return _favour_the_elderly(candidate, coarse, risk) if candidate.is_age else coarse


def _tie_cuts(candidate: Candidate, risk: Floats, merger: Merger) -> CoarseClassing:
    """The analyst's cuts all stay. Neighbours share their points where they break the trend, or one is empty."""
    size, codes, trend = candidate.bins.size, candidate.codes, candidate.feature.trend
    coarse = CoarseClassing(candidate.bins, np.arange(size), np.arange(size))
    filled = codes[candidate.counts[codes].any(axis=1)]
    if not len(filled):
        return coarse
    if candidate.feature.has_trend:
        runs = merger(filled, trend, BinLimits(len(codes))).into
        for same in np.flatnonzero(np.diff(runs) == 0):
            coarse = coarse.with_tie(filled[same], filled[same + 1])
    while trend == "auto":
        firsts = filled[np.unique(coarse.tied[filled], return_index=True)[1]]
        counts = level_counts(candidate, coarse)[coarse.tied[firsts]]
        if (step := unsupported_step(counts, _bin_risks(candidate, coarse, risk)[firsts])) is None:
            break
        coarse = coarse.with_tie(firsts[step], firsts[step + 1])
    risks = _bin_risks(candidate, coarse, risk)
    for empty in np.setdiff1d(codes, filled):
        neighbours = [*filled[filled < empty][-1:], *filled[filled > empty][:1]]
        coarse = coarse.with_tie(max(neighbours, key=risks.__getitem__), empty)
    return coarse


def _favour_the_elderly(candidate: Candidate, coarse: CoarseClassing, risk: Floats) -> CoarseClassing:
    """Extends the best bin under 62 upward until no older bin is worse."""
    while True:
        (young, old), risks = age_groups(coarse.bins), _bin_risks(candidate, coarse, risk)
        best = young[risks[young].argmin()]
        if risks[old].max() <= risks[best] + TINY:
            return coarse
        following = next(code for code in range(best, old[-1] + 1) if coarse.tied[code] != coarse.tied[best])
        join = coarse.with_merge if candidate.feature.cuts is None else coarse.with_tie
        coarse = join(following - 1, following)


def _bin_risks(candidate: Candidate, coarse: CoarseClassing, risk: Floats) -> Floats:
    """For each of the card's bins, the mean over the rows at its level."""
    return coarse.means(risk, candidate.rows)[coarse.tied]


def merge_closest(candidate: Candidate, coarse: CoarseClassing, risk: Floats) -> CoarseClassing | None:
    """With one bin fewer, if two that the analyst has not fixed would get nearly the same points."""
    if candidate.feature.cuts is not None:
        return None
    risks, free = coarse.gather(risk), np.arange(coarse.bins.size)[coarse.bins.ordinary]
    if coarse.bins.kind == "categorical":
        free = free[len(candidate.feature.groups or ()) :]
        free = free[np.argsort(np.round(risks[free], 9), kind="stable")]
    pair = closest_neighbours(risks, free)
    return coarse.with_merge(*pair) if pair else None


def _group(candidate: Candidate, risk: Floats, merger: Merger, limits: BinLimits) -> CoarseClassing:
    bins, given = candidate.bins, len(candidate.feature.groups or ())
    free = candidate.codes[given:]
    free = free[np.argsort(np.round(risk[free], 9), kind="stable")]
    into = np.arange(len(bins.groups))
    if len(free):
        partition = merger(free, "ascending", replace(limits, max_bins=max(limits.max_bins - given, 1)))
        into[free - bins.ordinary.start] = given + partition.into
    groups: list[list[str]] = [[] for _ in range(into.max(initial=-1) + 1)]
    for group, number in zip(bins.groups, into, strict=True):
        groups[number] += group
    merged = Bins(kind="categorical", groups=[sorted(group) for group in groups], special=bins.special)
    return CoarseClassing(merged, _around(bins, into), np.arange(merged.size))


def _around(bins: Bins, ordinary: Ints) -> Ints:
    """A map of the ordinary bins, extended to leave the others alone."""
    first = bins.ordinary.start
    return np.concatenate([np.arange(first), first + ordinary, [first + ordinary.max(initial=-1) + 1]])


def best_iv_bins(candidate: Candidate, limits: BinLimits) -> CoarseClassing:
    counts = candidate.counts

    def merger(codes: Ints, trend: Trend, within: BinLimits) -> Partition:
        best = maximise_iv(counts[codes], counts.sum(axis=0), trend, within)
        if len(best.edges) > 2 or within.least_rows >= within.min_rows:
            return best
        # The floor would silence a rare flag, such as a bankruptcy, altogether.
        return maximise_iv(
            counts[codes], counts.sum(axis=0), trend, BinLimits(min(within.max_bins, 2), within.least_rows)
        )

    return coarsen(candidate, np.nan_to_num(woe.bad_rate(counts)), merger, limits)


def level_counts(candidate: Candidate, coarse: CoarseClassing) -> Floats:
    return woe.merge(candidate.counts, coarse.levels, coarse.size)
