"""Quantile cuts that keep equal values together and are short decimals."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from scorecard.columns import POWERS_OF_TEN, Floats, Ints, Mask

# A cut may move past this share of the rows to reach a rounder number.
_LEEWAY = 0.005
# A value that holds this share of the rows keeps the cut next to it.
_HEAVY = 0.02


@dataclass(frozen=True)
class Distribution:
    """The distinct ordinary values in rising order, and the share of the weight at or below each."""

    values: Floats
    below: Floats

    @classmethod
    def of(cls, column: Floats, weight: Floats | None, special: tuple[float, ...] = ()) -> "Distribution":
        order = None if weight is None else np.argsort(column)
        values = np.sort(column) if order is None else column[order]
        ordinary: slice | Mask = slice(values.searchsorted(np.nan))  # NaN sorts last
        if special:
            ordinary = ~np.isnan(values) & ~np.isin(values, special)
        values = values[ordinary]
        if not len(values):
            return cls(values, values)
        last = np.append(np.flatnonzero(values[1:] != values[:-1]), len(values) - 1)
        running = last + 1.0 if weight is None else np.cumsum(weight[order][ordinary])[last]
        # Rounded, so that the scale of the weights can't tip a tie.
        below = np.round(running / running[-1], 10)
        values = values.take(last)
        finite = slice(int(values[0] == -np.inf), len(values) - int(values[-1] == np.inf))
        if len(values[finite]) > 1:
            return cls(values[finite], below[finite])
        # With nothing else to tell apart, an infinity stands in as a large number, so that a cut can fall before it.
        reach = 2 * np.abs(values[finite]).sum() + 1
        return cls(np.clip(values, -reach, reach), below)

    @cached_property
    def shares(self) -> Floats:
        """Of each value."""
        shares = self.below.copy()
        shares[1:] -= self.below[:-1]
        return shares

    def share(self, index: Ints) -> Floats:
        return self.shares[index].round(10)


def quantile_cuts(distribution: Distribution, bins: int) -> tuple[float, ...]:
    """Cuts for at most this many bins of about equal weight; where there are few values, one bin for each."""
    return cuts_by_size(distribution, {bins})[bins]


def cuts_by_size(distribution: Distribution, sizes: set[int]) -> dict[int, tuple[float, ...]]:
    """The quantile cuts for each of several numbers of bins, which is quicker than for one at a time."""
    return _cuts_at(distribution, {bins: _nearest_gaps(distribution, bins) for bins in sizes})


def candidate_cuts(distribution: Distribution, bins: int, tails: Sequence[float] = ()) -> tuple[float, ...]:
    """Quantile cuts, cuts that part these shares from each end, and cuts on both sides of each much repeated value."""
    low = np.searchsorted(distribution.below, tails)
    high = np.searchsorted(distribution.below, 1 - np.array(tails), side="right") - 1
    gaps = np.concatenate([_nearest_gaps(distribution, bins), low, high])
    heavy = np.flatnonzero(distribution.shares.round(10) >= 2 / bins)
    gaps = np.union1d(gaps, np.append(heavy - 1, heavy))
    return _cuts_at(distribution, {bins: gaps[(gaps >= 0) & (gaps < len(distribution.values) - 1)]})[bins]


def _nearest_gaps(distribution: Distribution, bins: int) -> Ints:
    """Gap i lies between values i and i + 1. Each quantile takes the gap nearest to it."""
    below = distribution.below[:-1]
    if len(below) < bins:
        return np.arange(len(below))
    targets = np.arange(1, bins) / bins
    upper = 1 + below[1:-1].searchsorted(targets - 1e-11)
    lower_is_nearer = (targets - below[upper - 1]).round(9) < (below[upper] - targets).round(9)
    return np.array(sorted(set((upper - lower_is_nearer).tolist())), int)


def _cuts_at(distribution: Distribution, gaps_by_size: dict[int, Ints]) -> dict[int, tuple[float, ...]]:
    bins = np.array([size for size, gaps in gaps_by_size.items() for _ in range(len(gaps))])
    if not len(bins):
        return dict.fromkeys(gaps_by_size, ())
    gaps = np.concatenate(list(gaps_by_size.values()))
    values, below = distribution.values, distribution.below
    pinned = (np.maximum(distribution.share(gaps), distribution.share(gaps + 1)) >= _HEAVY) | (len(values) <= bins)
    leeway = np.minimum(_LEEWAY, 0.2 / bins) + 1e-11
    first = np.where(pinned, gaps, np.searchsorted(below, below[gaps] - leeway))
    last = np.where(pinned, gaps, np.searchsorted(below, below[gaps] + leeway, side="right") - 1)
    cuts = short_decimals(values[first], values[np.minimum(last + 1, len(values) - 1)], values[gaps + 1])
    return {size: _one_in_each_gap(np.sort(cuts[bins == size]), values) for size in gaps_by_size}


def _one_in_each_gap(cuts: Floats, values: Floats) -> tuple[float, ...]:
    """Two cuts in one gap would leave a bin with no rows, so only the lowest stays. `cuts` rise."""
    by_gap = dict(zip(values.searchsorted(cuts[::-1]).tolist(), cuts[::-1].tolist(), strict=True))
    return tuple(sorted(by_gap.values()))


def short_decimals(above: Floats, up_to: Floats, near: Floats) -> Floats:
    """In each range (above, up_to], the number with the fewest digits, and of those the nearest to `near`."""
    size = np.maximum(np.abs(above), np.abs(up_to))
    # A table of tries: a row for each range, and for each place from the leading digit down, two neighbours.
    place = np.floor(np.log10(size)).astype(int)[:, None] + 1 - np.arange(16)
    power = POWERS_OF_TEN.take(np.abs(place), mode="clip")
    up, down = np.where(place < 0, power, 1.0), np.where(place < 0, 1.0, power)
    scaled = near[:, None] * up / down
    closest = np.rint(scaled)
    tries = np.stack([closest, closest + np.sign(scaled - closest)], axis=-1) * down[..., None] / up[..., None]
    tries = np.column_stack([tries.reshape(len(near), -1), near])
    fits = (tries > above[:, None]) & (tries <= up_to[:, None])
    return tries[np.arange(len(near)), fits.argmax(axis=1)] + 0.0  # turns -0.0 into 0.0
