"""The rules that a characteristic's points must keep, as tests on its bins' counts. docs/method.md gives the reasons.

Counts are goods and bads in rows. `risk` is in log-odds of bad, so more of it means fewer points.
"""

import numpy as np

from scorecard.binning import woe
from scorecard.binning.bins import Bins
from scorecard.binning.optimal import MIN_STEP
from scorecard.columns import Floats, Ints, Mask

# One-sided, at 5%.
_SIGNIFICANT = 1.645
# 12 CFR 1002.2(o): "elderly" means age 62 or older.
ELDERLY = 62.0
# Smaller differences in log-odds are rounding errors.
TINY = 1e-9


def riskier(counts: Floats) -> Mask:
    """Whether bin i has a significantly higher bad rate than bin j, by the z-test of two proportions."""
    rows, bads = np.maximum(counts.sum(axis=1), 1e-12), counts[:, woe.BAD]
    rate, pooled = bads / rows, (bads[:, None] + bads) / (rows[:, None] + rows)
    variance = pooled * (1 - pooled) * (1 / rows[:, None] + 1 / rows)
    return rate[:, None] - rate > _SIGNIFICANT * np.sqrt(np.maximum(variance, 0)) + TINY


def unsupported_step(counts: Floats, risk: Floats) -> int | None:
    """For bins in order of value: the smallest step beside a turn in `risk` that their own bad rates do not show.

    Step i is from bin i to bin i + 1. A peak is shown if it is significantly riskier than a bin on each of its slopes.
    """
    steps = np.diff(risk)
    moving = np.flatnonzero(np.abs(steps) > TINY)
    turns = moving[1:][np.diff(np.sign(steps[moving])) != 0].tolist()
    worse, ends, doubtful = riskier(counts), [0, *turns, len(risk) - 1], []
    for before, turn, after in zip(ends, ends[1:], ends[2:], strict=False):
        shown = worse[turn] if steps[turn] < 0 else worse[:, turn]
        if not shown[before:turn].any():
            doubtful += [step for step in moving if before <= step < turn]
        if not shown[turn : after + 1].any():
            doubtful += [step for step in moving if turn <= step < after]
    return int(doubtful[np.round(np.abs(steps[doubtful]), 9).argmin()]) if doubtful else None


def follows_bad_rates(counts: Floats, risk: Floats) -> bool:
    """Whether risk rises with the bad rate on the whole, by more than rounding to points could undo.

    It must do so both over the rows, and over the bins as a reader of the card sees them.
    """
    rate, point = woe.bad_rate(counts), MIN_STEP / 3
    for weight in (counts.sum(axis=1), np.ones(len(counts))):
        centred = weight * (rate - rate @ weight / weight.sum())
        if centred @ risk <= point / 2 * np.abs(centred).sum():
            return False
    return True


def closest_neighbours(risk: Floats, order: Ints) -> tuple[int, int] | None:
    """The two bins, next to each other in this order, that most deserve to be one."""
    gaps = np.abs(risk[order[1:]] - risk[order[:-1]]).round(9)
    if not len(gaps) or gaps.min() >= MIN_STEP:
        return None
    return int(order[gaps.argmin()]), int(order[gaps.argmin() + 1])


def age_groups(bins: Bins) -> tuple[Ints, Ints]:
    """The bins that hold anyone under 62, and those that hold anyone of 62 or more. One may be both."""
    low, high = np.array(bins.intervals).T
    return bins.ordinary.start + np.flatnonzero(low < ELDERLY), bins.ordinary.start + np.flatnonzero(high > ELDERLY)
