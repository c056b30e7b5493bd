"""What the joint fit believes about a feature's bins before it sees the data. docs/method.md gives the reasons."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from scorecard.columns import Floats
from scorecard.fitting.candidate import Candidate

# Variances of a numeric shape's overall slope and bend, where the steps' own random parts add up to 1.
_SLOPE, _BEND = 8.0, 3.0
# Precisions, in log-odds: of a category at a smoothing of 1, and of the missing bin and each special code.
_CATEGORY, _APART = 1.5, 0.5
# Holds the mean of the ordinary bins at 0, since the intercept carries the level.
_CENTRE = 100.0


@dataclass(frozen=True)
class Prior:
    """A normal prior on the bins' log-odds, of precision smoothing × `shape` + `fixed`. `shape` has this `rank`."""

    shape: Floats
    fixed: Floats
    rank: int

    def precision(self, smoothing: float) -> Floats:
        return smoothing * self.shape + self.fixed


def prior_for(candidate: Candidate) -> Prior:
    size, ordinary = candidate.bins.size, candidate.bins.ordinary
    rows = candidate.counts[ordinary].sum(axis=1) + 1e-6
    share = rows / rows.sum()
    shape, fixed = np.zeros((size, size)), _APART * np.eye(size)
    fixed[ordinary, ordinary] = _CENTRE * np.outer(share, share)
    if len(share) > 1:
        numeric = candidate.bins.kind == "numeric"
        shape[ordinary, ordinary] = _smooth(share) if numeric else _CATEGORY * (np.eye(len(share)) - 1 / len(share))
    return Prior(shape, fixed, max(len(share) - 1, 0))


def _smooth(share: Floats) -> Floats:
    """The steps between neighbours share a slope and a bend, and each has a random part of its own.

    Half of a step's length is the same for all. Half is its distance in normal scores, which lets the tails move more.
    """
    distance = np.diff(ndtri(np.clip(np.cumsum(share) - share / 2, 1e-3, 1 - 1e-3))) + 1e-3
    length = (distance / distance.sum() + 1 / len(distance)) / 2
    bend = 4 * length * (np.cumsum(length) - length / 2 - 0.5)
    covariance = np.diag(length) + _SLOPE * np.outer(length, length) + _BEND * np.outer(bend, bend)
    steps = np.diff(np.eye(len(share)), axis=0)
    return steps.T @ np.linalg.solve(covariance, steps)
