"""A shortlisted feature, and how its fine bins merge into the card's."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from scorecard.binning import woe
from scorecard.binning.bins import Bins
from scorecard.binning.optimal import BinLimits, maximise_iv
from scorecard.binning.partition import Partition
from scorecard.columns import Floats, Ints
from scorecard.config.settings import Feature, Selection, Settings
from scorecard.fitting.fine_classing import FineClassing
from scorecard.options import Trend
from scorecard.screening.screen import Screening

_MIN_BIN_SHARE = {"joint": 0.01, "woe": 0.05}
_MIN_BIN_ROWS = 20

Merger = Callable[[Ints, Trend, BinLimits], Partition]
"""Takes fine bins, by their codes in the order in which they may merge."""


@dataclass(frozen=True)
class Candidate:
    """A feature on its way into the regression. `counts` are the training rows in each of its fine `bins`."""

    name: str
    feature: Feature
    fine: FineClassing
    counts: Floats

    @property
    def bins(self) -> Bins:
        return self.fine.bins

    @property
    def codes(self) -> Ints:
        return np.arange(self.bins.size)[self.bins.ordinary]

    @property
    def log_odds(self) -> float:
        """Of bad, over all training rows."""
        good, bad = self.counts.sum(axis=0)
        return float(np.log(bad / good))


@dataclass(frozen=True)
class CoarseClassing:
    """The card's `bins` for a feature. `into` maps fine bins to them, and `tied` them to levels of equal points."""

    bins: Bins
    into: Ints
    tied: Ints

    @property
    def levels(self) -> Ints:
        """The level of each fine bin."""
        return self.tied[self.into]

    def gather(self, values: Floats) -> Floats:
        """For each of the card's bins, the value that its fine bins share."""
        gathered = np.zeros(self.bins.size)
        gathered[self.into] = values
        return gathered


@dataclass(frozen=True)
class FitConstraints:
    """The limits on a card. `selection_penalty` is the chi-square that a feature owes for being the pick of many."""

    limits: BinLimits
    most: int
    forced: tuple[str, ...]
    selection_penalty: float

    @classmethod
    def of(cls, settings: Settings, screening: Screening) -> "FitConstraints":
        model, selection, rows = settings.model, settings.selection, float(screening.totals.effective.sum())
        usual, least = (
            max(share * rows, min(_MIN_BIN_ROWS, 0.1 * rows))
            if model.min_bin_share is None
            else model.min_bin_share * rows
            for share in (_MIN_BIN_SHARE[model.method], min(_MIN_BIN_SHARE.values()))
        )
        # Twice the log of the prior odds against a feature, where about a card's worth of those permitted are real.
        real = max(selection.max_features, Selection().max_features)
        selection_penalty = 2 * float(np.log(max(len(screening.permitted) / real - 1, 1)))
        return cls(BinLimits(model.max_bins, usual, least), selection.max_features, selection.force, selection_penalty)


def coarsen(candidate: Candidate, risk: Floats, merger: Merger, limits: BinLimits) -> CoarseClassing:
    """Numbers merge with their neighbours, and categories with those next to them in `risk`."""
    if candidate.bins.kind == "categorical":
        return _group(candidate, risk, merger, limits)
    bins, feature, codes = candidate.bins, candidate.feature, candidate.codes
    if feature.cuts is None:
        partition = merger(codes, feature.trend, limits)
        merged = Bins(
            kind="numeric", cuts=[bins.cuts[edge - 1] for edge in partition.edges[1:-1]], special=bins.special
        )
        return CoarseClassing(merged, _around(bins, partition.into), np.arange(merged.size))
    # The analyst's cuts all stay. Where they break the analyst's trend, neighbours get the same points.
    tied, filled = np.arange(len(codes)), candidate.counts[codes].any(axis=1)
    if feature.has_trend and filled.any():
        partition = merger(codes[filled], feature.trend, BinLimits(len(codes)))
        tied[filled] = tied[filled][partition.edges[:-1]][partition.into]
    return CoarseClassing(bins, np.arange(bins.size), _around(bins, np.unique(tied, return_inverse=True)[1]))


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

    return coarsen(candidate, woe.bad_rate(counts), merger, limits)


def level_counts(candidate: Candidate, coarse: CoarseClassing) -> Floats:
    return woe.merge(candidate.counts, coarse.levels, int(coarse.tied.max()) + 1)
