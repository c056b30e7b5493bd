"""A shortlisted feature's fine bins: the pieces that the card's bins are merged from."""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtri

from scorecard.binning import woe
from scorecard.binning.bins import Bins
from scorecard.binning.optimal import BinLimits
from scorecard.binning.quantile import Distribution, candidate_cuts
from scorecard.columns import Floats, Ints, Text
from scorecard.config.features import Feature
from scorecard.config.settings import Settings
from scorecard.data.table import Chunk
from scorecard.fitting.order import ELDERLY
from scorecard.options import Method
from scorecard.screening.counting import numeric_codes
from scorecard.screening.feature import FeatureScreen

_FINE_BINS, _FINE_GROUPS = 32, 64
# Risk often moves fastest at the ends, so the last 1% and 2% get bins too, where they would hold this many bads.
_TAILS, _TAIL_ROWS = (0.0105, 0.02), 10
# A level with fewer rows has no risk of its own worth speaking of.
_RARE_ROWS = 20
# Many levels are grouped by their own bad rates only if this share of the spread between them is real. The joint fit
# shrinks the result by that share. WOE can't, and breaks even at a half.
_WORTH_GROUPING = {"joint": 0.25, "woe": 0.5}
# Failing that, a level stands alone if this share of its own departure is real.
_WORTH_KEEPING = 0.7


@dataclass(frozen=True)
class FineClassing:
    """A feature's fine bins.

    `freedom` is the degrees of freedom spent on ordering levels by risk, and `reliability` the share of their spread
    that is real.
    """

    bins: Bins
    freedom: int = 1
    reliability: float = 1.0


def fine_bins(screen: FeatureScreen, sample: Chunk, limits: BinLimits, settings: Settings) -> FineClassing:
    column, feature = sample.column(screen.name), settings.feature(screen.name)
    if isinstance(column, Text):
        return _fine_groups(screen, feature, min(_RARE_ROWS, limits.min_rows), settings.model.method)
    special, cuts = numeric_codes(feature.special), feature.cuts
    if cuts is None:
        rarer_class = screen.train.sum(axis=0).min() / screen.unit
        tails = [share for share in _TAILS if share * rarer_class >= _TAIL_ROWS]
        cuts = candidate_cuts(Distribution.of(column, sample.weight, special), _FINE_BINS, tails)
        if settings.is_age(screen.name):
            cuts = tuple(sorted({*cuts, ELDERLY}))
    return FineClassing(Bins(kind="numeric", cuts=cuts, special=special))


def _fine_groups(screen: FeatureScreen, feature: Feature, rare: float, method: Method) -> FineClassing:
    """The analyst's groups; then each other training level alone, with the rare ones pooled."""
    given = list(feature.groups or ())
    taken = {*feature.special, *(level for group in given for level in group)}
    filled = screen.train.sum(axis=1) > 0
    free = {level: code for level, code in screen.bins.level_bins.items() if filled[code] and level not in taken}
    levels, counts = np.array(list(free), dtype=object), np.round(screen.train[list(free.values())] / screen.unit, 8)
    alone, reliability = np.flatnonzero(counts.sum(axis=1) >= rare - 1e-6), 1.0
    if len(alone) > _FINE_GROUPS:
        order, reliability = _in_order_of_risk(counts[alone], _WORTH_GROUPING[method])
        alone = alone[order]
    parts = np.array_split(alone, _FINE_GROUPS) if len(alone) > _FINE_GROUPS else alone[:, None]
    groups = [tuple(each) for each in (*(levels[part] for part in parts), np.delete(levels, alone)) if len(each)]
    bins = Bins(kind="categorical", groups=given + groups, special=feature.special)
    return FineClassing(bins, max(len(alone) - 1, len(groups) - 1, 1), reliability)


def _in_order_of_risk(counts: Floats, worth: float) -> tuple[Ints, float]:
    """The levels to keep, by their shrunken bad rates, and the share of the spread between them that is real.

    Grouping thousands of levels by their own bad rates would otherwise turn noise into a strong feature.
    """
    rows, rate = counts.sum(axis=1), counts[:, woe.BAD].sum() / counts.sum()
    departure, noise = woe.bad_rate(counts) - rate, max(rate * (1 - rate), 1e-12) / rows
    beyond_chance = (departure**2 / noise).sum() > chdtri(len(rows) - 1, 0.01)
    real = max(float(np.average(departure**2 - noise, weights=rows)), 0) * beyond_chance
    of_each = real / (real + noise)
    order = np.argsort(np.round(of_each * departure, 10), kind="stable")
    if (reliability := float(np.average(of_each, weights=rows))) >= worth:
        return order, reliability
    return order[of_each[order] >= _WORTH_KEEPING], 1.0
