"""The master scale."""

import math
from collections.abc import Sequence

from scorecard.card.policy import Ladder
from scorecard.card.scale import Scale, lowest_score
from scorecard.options import Frozen


class Grade(Frozen):
    """A grade of the master scale, and the highest PD that it takes."""

    name: str
    max_pd: float


def grade_ladder(grades: Sequence[Grade], scale: Scale) -> Ladder:
    """By whole scores, so that no export's grade hangs on the last digit of a PD."""
    *better, worst = grades
    steps = [(lowest_score(scale, math.log((1 - each.max_pd) / each.max_pd)), each.name) for each in better]
    return Ladder(steps, worst.name)
