"""`method: woe`: IV-optimal bins, then stepwise logistic regression with one coefficient on each feature's WOE."""

import numpy as np
from scipy.special import chdtrc

from scorecard.binning import woe
from scorecard.card.characteristic import Statistics
from scorecard.columns import Floats
from scorecard.findings import Finding
from scorecard.fitting.candidate import Candidate, FitConstraints
from scorecard.fitting.coarse_classing import CoarseClassing, best_iv_bins, merge_closest
from scorecard.fitting.levels import Levels
from scorecard.fitting.order import TINY
from scorecard.fitting.terms import Regression, Term
from scorecard.regression.design import BinnedDesign
from scorecard.regression.projection import project
from scorecard.selection.stepwise import Stepwise

# Akaike's criterion asks a chi-square of 2 of one coefficient. Levels put in order of their own bad rates gain about 1
# for each degree of freedom from noise alone, so past the first they must earn half as much again.
_ENTRY, _FOR_EACH_LEVEL = 2.0, 1.5
_NO_EFFECT = Statistics(chi_square=0, df=1, p_value=1, vif=1, coefficient=0)
_SEPARATED = (
    "The regression did not converge, as happens when the features separate good from bad fully. A ridge penalty "
    "keeps the coefficients finite, and their p-values are only a guide."
)


def fit_woe(candidates: list[Candidate], rows: BinnedDesign, sample: BinnedDesign, rules: FitConstraints) -> Regression:
    """The search is repeated while the coefficients leave two bins of a feature too close to print apart."""
    coarse = [best_iv_bins(candidate, rules.limits) for candidate in candidates]
    risks = [_risk(*pair) for pair in zip(candidates, coarse, strict=True)]
    while True:
        search, flat = _search(candidates, risks, sample, rules)
        solution = search.finish(rows) if search.chosen else None
        before = list(coarse)
        for number in search.chosen:
            candidate, slope = candidates[number], search.beta[number + 1]
            while merged := merge_closest(candidate, coarse[number], slope * risks[number]):
                coarse[number], risks[number] = merged, _risk(candidate, merged)
        if all(old is new for old, new in zip(before, coarse, strict=True)):
            break
    terms, intercept, error = [], candidates[0].log_odds, None
    if solution:
        beta, errors = solution.coefficients, np.sqrt(np.diag(solution.covariance))
        intercept, error = float(beta[0]), float(errors[0])
        vifs = rows.only(search.chosen).inflation([risks[number] for number in search.chosen])
        for number, slope, spread, vif in zip(search.chosen, beta[1:], errors[1:], vifs, strict=True):
            risk, statistics = coarse[number].gather(risks[number]), _statistics(slope, spread, vif)
            terms.append(Term(candidates[number], coarse[number], slope * risk, spread * np.abs(risk), statistics))
    for number in flat:
        zeros = np.zeros(coarse[number].bins.size)
        terms.append(Term(candidates[number], coarse[number], zeros, zeros, _NO_EFFECT))
    dropped = [number for number in range(len(candidates)) if number not in (*search.chosen, *flat)]
    decisions = {candidates[number].name: search.reason(number, rules.most) for number in dropped}
    return Regression(
        terms, decisions, intercept, error, [Finding("separation", _SEPARATED)] if search.separated else []
    )


def _risk(candidate: Candidate, coarse: CoarseClassing) -> Floats:
    """Minus each fine bin's final WOE, under the rules on points. The right sign for a coefficient is then plus."""
    levels = Levels.of(candidate, coarse)
    risk = -woe.woe(levels.counts)
    # Where bads are rare, half a bad can make a missing bin of good rows alone the riskiest of all.
    misled = ~levels.ordinary & (np.where(risk > 0, levels.counts[:, woe.BAD], levels.counts[:, woe.GOOD]) == 0)
    risk[misled] = 0
    if levels.capped.any():
        risk[levels.capped] = np.maximum(risk[levels.capped], risk[levels.ordinary].min())
    # WOE follows the bad rates already, but for the half row of a bin with one class, and bins that share points.
    pairs, unit = np.array(levels.orderings(risk), int).reshape(-1, 2), np.eye(len(risk))
    risk = project(risk, np.diag(levels.weights + TINY), unit[pairs[:, 0]] - unit[pairs[:, 1]])
    risk = levels.with_neutral(risk, 0) if levels.defensible(risk) else np.zeros(len(risk))
    return np.where(np.abs(risk) < TINY, 0, risk)[coarse.levels]


def _search(
    candidates: list[Candidate], risks: list[Floats], sample: BinnedDesign, rules: FitConstraints
) -> tuple[Stepwise, list[int]]:
    """Also the forced features that can have no effect: with one bin, or where any would run against their WOE."""
    forced = [number for number, each in enumerate(candidates) if each.name in rules.forced]
    needs = (
        np.array([max(_ENTRY, _FOR_EACH_LEVEL * (each.fine.freedom - 1)) for each in candidates])
        + rules.selection_penalty
    )
    while True:
        flat = [number for number in forced if not risks[number].any()]
        search = Stepwise(risks, needs, [number for number in forced if number not in flat], candidates[0].log_odds)
        search.search(sample, rules.most - len(flat))
        against = [n for n in forced if search.beta[n + 1] < 0]
        if not against:
            return search, flat
        risks[against[0]] = 0 * risks[against[0]]


def _statistics(coefficient: float, error: float, vif: float) -> Statistics:
    """As a regression of bad on WOE, which is usual, so that a right sign is minus."""
    wald = (coefficient / error) ** 2
    return Statistics(
        chi_square=wald, df=1, p_value=chdtrc(1, wald), vif=vif, coefficient=-coefficient, std_error=error
    )
