"""Between log-odds, points and PD."""

import math
from typing import Any

import numpy as np
from pydantic import Field

from scorecard.options import Frozen


class Scale(Frozen):
    """The score at given odds of good to bad, and the points that double those odds."""

    points: float
    odds: float
    pdo: float


def factor(scale: Scale) -> float:
    """Points for one unit of log-odds."""
    return scale.pdo / math.log(2)


def offset(scale: Scale) -> float:
    """The score at even odds."""
    return scale.points - factor(scale) * math.log(scale.odds)


def default_probability(scale: Scale, score: Any) -> Any:
    """The PD of a score, or of each in an array."""
    return 1 / (1 + np.exp((score - offset(scale)) / factor(scale)))


def lowest_score(scale: Scale, log_odds: float) -> int:
    """The lowest whole score whose log-odds of good are at least these."""
    return math.ceil(round(offset(scale) + factor(scale) * log_odds, 9))


class Recalibration(Frozen):
    """A correction to the PD: its log-odds of bad are `intercept` + `slope` × those of the scale."""

    intercept: float
    slope: float = Field(gt=0)

    def applied_to(self, scale: Scale) -> Scale:
        even = offset(scale) + factor(scale) * self.intercept / self.slope
        return Scale(points=even, odds=1, pdo=scale.pdo / self.slope)
