"""Coarse bins: those with the highest IV, or those closest to a fitted shape."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import xlogy

from scorecard.binning.partition import Partition, Segments, segment_sums
from scorecard.columns import Floats
from scorecard.options import Trend

# What a turn must add, as a chi-square, to be believed. The best of many possible turns is being tested, so it is well
# above the 3.84 of a single test.
TURN_IN_COUNTS = 10.0
# A fitted shape is already shrunk toward a straight line, so a turn that survives has passed most of its test.
TURN_IN_FIT = 0.5
# A step in a fitted shape must explain this much, as a chi-square, to earn a bin.
STEP_IN_FIT = 0.01
# In log-odds, three points at 20 to double the odds. A smaller step between neighbours is not worth printing.
MIN_STEP = 0.104


@dataclass(frozen=True)
class BinLimits:
    """How many bins there may be, and how small. `least_rows` replaces `min_rows` where that leaves one bin."""

    max_bins: int
    min_rows: float = 0.0
    least_rows: float = 0.0

    def allowed(self, rows: Floats) -> np.ndarray:
        return segment_sums(rows) >= max(self.min_rows * (1 - 1e-9), 1e-9)


def maximise_iv(counts: Floats, totals: Floats, trend: Trend, limits: BinLimits) -> Partition:
    """`counts` are the ordinary bins' goods and bads, in rows. `totals` count missing and special values too."""
    good, bad = segment_sums(counts[:, 0]), segment_sums(counts[:, 1])
    half = 0.5 * ((good <= 0) | (bad <= 0))
    woe = np.log((good + half) / totals[0]) - np.log((bad + half) / totals[1])
    segments = Segments(
        (good / totals[0] - bad / totals[1]) * woe, -woe, limits.allowed(counts.sum(axis=1)), limits.max_bins
    )

    def chi_square(partition: Partition) -> float:
        merged = np.add.reduceat(counts, partition.edges[:-1])
        return 2 * float(xlogy(merged, merged / np.maximum(merged.sum(axis=1, keepdims=True), 1e-300)).sum())

    return _under_trend(segments, trend, chi_square, TURN_IN_COUNTS)


def approximate(risk: Floats, information: Floats, rows: Floats, trend: Trend, limits: BinLimits) -> Partition:
    """The steps that come closest to `risk` in least squares, weighted by each bin's information."""
    weight = np.maximum(segment_sums(information), 1e-12)
    level = segment_sums(information * risk) / weight
    segments = Segments(weight * level**2 - STEP_IN_FIT, level, limits.allowed(rows), limits.max_bins, MIN_STEP)
    return _under_trend(segments, trend, lambda partition: partition.value, TURN_IN_FIT)


def _under_trend(
    segments: Segments, trend: Trend, chi_square: Callable[[Partition], float], needed: float
) -> Partition:
    if trend != "auto" and trend != "monotone":
        return segments.best(trend)
    monotone = max(segments.best("ascending"), segments.best("descending"), key=lambda found: round(found.value, 9))
    if trend == "monotone" or segments.max_bins < 3:  # a turn takes three
        return monotone
    turning = max(segments.best("peak"), segments.best("valley"), key=lambda found: round(found.value, 9))
    return turning if chi_square(turning) - chi_square(monotone) > needed else monotone
