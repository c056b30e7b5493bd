"""Values that mark a large share of the bads and almost no goods, as what is filled in after a default does.

Such a column can have a modest AUC, since it says nothing of the other bads. Counts here are in rows.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.special import betainc

from scorecard.binning.bins import MISSING
from scorecard.binning.woe import BAD, GOOD
from scorecard.columns import Floats, Mask
from scorecard.labels import number_label
from scorecard.wording import listed, shown


@dataclass(frozen=True)
class _Criterion:
    """A test for a leak: some rows hold this `share` of the bads, and `ratio` times less of the goods."""

    share: float
    ratio: float

    def passed(self, counts: Floats, totals: Floats) -> Mask:
        good, bad = counts.T
        least = max(self.share * totals[BAD], _LEAST_BADS) - _ROUNDING
        passed = (bad >= least) & self.lopsided(good, bad, totals)
        if passed.any():
            # The binomial chance of so few goods among these rows, if the true ratio were that of a real feature.
            bad_rate = 1 / (1 + totals[GOOD] / (totals[BAD] * self.ratio / _MARGIN))
            passed[passed] = betainc(bad[passed], good[passed] + 1, bad_rate) < _BY_CHANCE
        return passed

    def lopsided(self, good: Floats, bad: Floats, totals: Floats) -> Mask:
        return (bad > good + _ROUNDING) & (bad / totals[BAD] >= self.ratio * good / totals[GOOD])


# The purest part of HMEQ, a blank VALUE, holds 9% of its bads.
_VALUES = _Criterion(share=0.15, ratio=50)
# The far end of any strong score is nearly all bad, so a range must show more: with an AUC of 0.9 the ratio is near 40.
_RANGES = _Criterion(share=0.25, ratio=150)
_MARGIN, _BY_CHANCE = 5, 1e-3
# So that the scale of the weights breaks no tie.
_ROUNDING = 1e-6
_LEAST_BADS, _LEAST_BADS_IN_A_VALUE = 8, 4


def leak_in_levels(counts: Floats, labels: list[str]) -> str:
    """The leak in words, or nothing. `counts` has a row for each of `labels`, and the first is for no value."""
    return _in_values(counts, counts.sum(axis=0), np.array(labels, object))


def leak_in_numbers(column: Floats, bad: Mask, weight: Floats | None, special: tuple[float, ...]) -> str:
    """The leak in words, or nothing. It goes by single values, which no choice of bins can hide."""
    if not _LEAST_BADS <= np.count_nonzero(bad) < len(bad):
        return ""
    places = np.flatnonzero(~bad), np.flatnonzero(bad)  # several times quicker to take by than a mask
    sides = [_running(column.take(rows), None if weight is None else weight.take(rows)) for rows in places]
    # Only a value that some bad has can mark bads. NaN sorts last, so the rows below it are the filled ones.
    values = _telling_values(sides, special)
    below, up_to = _before(sides, values, "left"), _before(sides, values, "right")
    filled = _before(sides, np.nan, "left")
    totals, at = np.array([running[-1] for _, running in sides]), up_to - below
    if leak := _in_values(np.vstack([totals - filled, at]), totals, np.append(np.nan, values)):
        return leak
    lower, upper = up_to, filled - below
    for code in special:  # a code is no part of a range
        coded = _before(sides, code, "right") - _before(sides, code, "left")
        lower, upper = lower - np.outer(values >= code, coded), upper - np.outer(values <= code, coded)
    for counts, direction in ((upper, "more"), (lower, "less")):
        if len(passed := np.flatnonzero(_RANGES.passed(counts, totals))):
            good_share, bad_share = (counts[passed] / totals).T
            best = passed[np.argmax(bad_share - _RANGES.ratio * good_share)]
            return _worded(f"A value of {number_label(values[best])} or {direction}", counts[best], totals)
    return ""


def _telling_values(sides: list[tuple[Floats, Floats]], special: tuple[float, ...]) -> Floats:
    """The values among the bads that can mark a leak: those that repeat, and those beyond nearly all the goods.

    The goods' median is one too, since a value that nearly all of them share can be rare among the bads.
    """
    (goods, good_weight), (bads, bad_weight) = sides[GOOD], sides[BAD]
    starts = np.flatnonzero(np.append(True, bads[1:] != bads[:-1]) & ~np.isnan(bads))
    values, filled = bads[starts], good_weight[goods.searchsorted(np.nan)]
    if special or filled <= good_weight[-1] / _VALUES.ratio * 2:  # the goods' quantiles are then no guide
        return values
    weights = np.diff(bad_weight[np.append(starts, bads.searchsorted(np.nan))])
    tail = good_weight[-1] / _RANGES.ratio + _ROUNDING
    low, median, high = goods[good_weight.searchsorted([tail, filled / 2, filled - tail]) - 1]
    common = weights >= _LEAST_BADS_IN_A_VALUE - _ROUNDING
    return values[common | (values <= low) | (values == median) | (values >= high)]


def _running(values: Floats, weight: Floats | None) -> tuple[Floats, Floats]:
    """The values in order, and the weight that lies before each place among them."""
    if weight is None:
        return np.sort(values), np.arange(len(values) + 1.0)
    order = np.argsort(values)
    return values[order], np.append(0, np.cumsum(weight[order]))


def _before(sides: list[tuple[Floats, Floats]], values: Floats | float, edge: Literal["left", "right"]) -> Floats:
    """The goods and bads that lie before this edge of each value."""
    return np.array([running[ordered.searchsorted(values, edge)] for ordered, running in sides]).T


def _in_values(counts: Floats, totals: Floats, values: np.ndarray) -> str:
    filled = totals - counts[MISSING]
    suspects = {"A blank": counts[MISSING], "Being filled in": filled}
    if len(counts) > 1:
        usual = 1 + int(counts[1:, GOOD].argmax())
        suspects[f"A value other than {_label(values[usual])}"] = filled - counts[usual]
    # Each row is judged by the others that share its value, or rare values would look pure by chance.
    common = np.flatnonzero(counts[:, BAD] >= _LEAST_BADS_IN_A_VALUE - _ROUNDING)
    good, bad = np.round(counts[common], 6).T
    nearly_all_bad = _VALUES.lopsided(good, bad - 1, totals) & (bad - 1 >= _LEAST_BADS_IN_A_VALUE)
    goods_count = _VALUES.lopsided((good - 1).clip(0), bad, totals)
    if nearly_all_bad.any():
        labels = ("blank" if place == MISSING else _label(values[place]) for place in common[nearly_all_bad])
        suspects[f"A value of {listed(labels, 4)}"] = np.array([good @ goods_count, bad @ nearly_all_bad])
    passed = _VALUES.passed(np.array(list(suspects.values())), totals)
    leaks = [subject for subject, leaked in zip(suspects, passed, strict=True) if leaked]
    return _worded(leaks[0], suspects[leaks[0]], totals) if leaks else ""


def _label(value: str | float) -> str:
    return shown(value) if isinstance(value, str) else number_label(value)


def _worded(subject: str, counts: Floats, totals: Floats) -> str:
    good, bad = np.abs(counts) / totals
    return f"{subject} marks {bad:.0%} of the bads and {good:.2%} of the goods, as a leaked outcome would."
