"""The joint fit's smooth shapes: a log-odds for every fine bin."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from scorecard.columns import Floats
from scorecard.fitting.candidate import Candidate
from scorecard.fitting.joint.prior import Prior, prior_for
from scorecard.regression.design import BinnedDesign
from scorecard.regression.solver import LikelihoodDerivatives, Solution, penalty_on, row_terms, solve

_FIRST_SMOOTHING, _ROUNDS = 2.0, 3
# A weak prior on the smoothing, as degrees of freedom and roughness seen before the data. It keeps the update finite.
_PRIOR_DF, _PRIOR_ROUGHNESS = 1.0, 0.15
_TOLERANCE = 0.02
# The one-feature-at-a-time model counts for this much information: about 500 rows at a bad rate of 30%.
_MARGINAL_WEIGHT = 100.0
_MARGINAL_SMOOTHING, _MARGINAL_AGREEMENT = 0.3, 30.0


@dataclass(frozen=True)
class SmoothFit:
    """A fit of these candidates. Its coefficients are the intercept, then each candidate's block of fine bins."""

    candidates: list[Candidate]
    priors: list[Prior]
    smoothing: Floats
    solution: Solution

    @property
    def blocks(self) -> list[slice]:
        return blocks_of([candidate.bins.size for candidate in self.candidates])

    @property
    def precisions(self) -> list[Floats]:
        return [prior.precision(smoothing) for prior, smoothing in zip(self.priors, self.smoothing, strict=True)]

    def refitted(self, rows: BinnedDesign, smoothing: Floats, start: Floats, information: Floats | None) -> "SmoothFit":
        penalty = penalty_on([prior.precision(each) for prior, each in zip(self.priors, smoothing, strict=True)])
        solution = solve(rows.indicators(), start, penalty, tolerance=_TOLERANCE, information=information)
        return SmoothFit(self.candidates, self.priors, smoothing, solution)

    def wald(self, number: int) -> tuple[float, float]:
        """The chi-square of a candidate's shape, and its effective degrees of freedom."""
        block = self.blocks[number]
        beta, covariance = self.solution.coefficients[block], self.solution.covariance[block, block]
        df = len(beta) - float((covariance * self.priors[number].precision(self.smoothing[number])).sum())
        return float(beta @ np.linalg.solve(covariance, beta)), max(df, 1e-6)


def blocks_of(sizes: list[int]) -> list[slice]:
    return [slice(*ends) for ends in pairwise(np.cumsum([1, *sizes]).tolist())]


def fit_smooth(candidates: list[Candidate], sample: BinnedDesign) -> SmoothFit:
    """Each feature's smoothing is estimated from the data by Fellner and Schall's update."""
    start = np.zeros(1 + sum(sample.sizes))
    start[0] = candidates[0].log_odds
    unfitted = Solution(start, np.empty(0), np.empty(0), converged=False)
    smooth_fit = SmoothFit(
        candidates, [prior_for(each) for each in candidates], np.full(len(candidates), _FIRST_SMOOTHING), unfitted
    )
    smooth_fit = smooth_fit.refitted(sample, smooth_fit.smoothing, start, None)
    for left in reversed(range(_ROUNDS)):
        # The last fit gives the tests their covariance, so it works the information out afresh.
        information = smooth_fit.solution.information if left else None
        smooth_fit = smooth_fit.refitted(
            sample, _next_smoothing(smooth_fit), smooth_fit.solution.coefficients, information
        )
    return smooth_fit


def _next_smoothing(smooth_fit: SmoothFit) -> Floats:
    beta, covariance, updated = smooth_fit.solution.coefficients, smooth_fit.solution.covariance, []
    for prior, smoothing, block in zip(smooth_fit.priors, smooth_fit.smoothing, smooth_fit.blocks, strict=True):
        df = prior.rank - smoothing * (covariance[block, block] * prior.shape).sum()
        updated.append((df + _PRIOR_DF) / (beta[block] @ prior.shape @ beta[block] + _PRIOR_ROUGHNESS))
    return np.array(updated)


def refit_kept(
    fit: SmoothFit, kept: list[int], rows: BinnedDesign, start: Floats, covariance: Floats, sampled_share: float
) -> SmoothFit:
    """`rows` hold the kept candidates only, and `start` and `covariance` are the sample's estimates for them alone.

    Their smoothing is updated once more, since a feature that has lost its twins has more to say.
    """
    columns = np.r_[0, *(fit.blocks[number] for number in kept)]
    information = fit.solution.information[np.ix_(columns, columns)]
    candidates, priors = [fit.candidates[n] for n in kept], [fit.priors[n] for n in kept]
    smaller = SmoothFit(candidates, priors, fit.smoothing[kept], Solution(start, covariance, information, False))
    return smaller.refitted(rows, _next_smoothing(smaller), start, information / sampled_share)


def shrink_to_marginal(smooth_fit: SmoothFit, sample: BinnedDesign) -> Floats:
    """The coefficients, shrunk toward a model of each feature's own smoothed WOE. The pull fades as rows are added.

    That model ignores how features overlap bin by bin, so it is biased, but on few rows it varies much less.
    Levels that were grouped by their own bad rates keep only the real share of their effect.
    """
    good, bad = smooth_fit.candidates[0].counts.sum(axis=0)
    pull = _MARGINAL_WEIGHT / (_MARGINAL_WEIGHT + good * bad / (good + bad))
    alone = [
        _alone(candidate, prior.precision(_MARGINAL_SMOOTHING * smoothing))
        for candidate, prior, smoothing in zip(
            smooth_fit.candidates, smooth_fit.priors, smooth_fit.smoothing, strict=True
        )
    ]
    count = len(alone)
    penalty = penalty_on([_MARGINAL_AGREEMENT * (np.eye(count) - 1 / count) + 0.1 * np.eye(count)])
    start = np.append(smooth_fit.candidates[0].log_odds, np.zeros(count))
    weights = solve(sample.valued(alone), start, penalty, tolerance=_TOLERANCE).coefficients
    marginal = np.concatenate(
        [weights[:1], *(weight * shape for weight, shape in zip(weights[1:], alone, strict=True))]
    )
    reliability = np.concatenate(
        [[1], *(np.full(each.bins.size, each.fine.reliability) for each in smooth_fit.candidates)]
    )
    return reliability * ((1 - pull) * smooth_fit.solution.coefficients + pull * marginal)


def _alone(candidate: Candidate, precision: Floats) -> Floats:
    """A feature's shape with no other in the model, from its counts."""
    size = candidate.bins.size
    matrix = np.tile(np.column_stack([np.ones(size), np.eye(size)]), (2, 1))
    bad, weight = np.repeat([False, True], size), candidate.counts.T.ravel()

    def design(beta: Floats, inform: bool) -> LikelihoodDerivatives:
        log_likelihood, residual, variance = row_terms(matrix @ beta, bad, weight)
        return LikelihoodDerivatives(log_likelihood, residual @ matrix, matrix.T * variance @ matrix)

    start = np.append(candidate.log_odds, np.zeros(size))
    return solve(design, start, penalty_on([precision]), tolerance=_TOLERANCE).coefficients[1:]
