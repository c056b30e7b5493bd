"""`method: woe`: IV-optimal bins, then stepwise logistic regression with one coefficient on each feature's WOE."""

import numpy as np
from scipy.special import chdtrc

from scorecard.binning import woe
from scorecard.card.characteristic import Statistics
from scorecard.columns import Floats
from scorecard.findings import Finding
from scorecard.fitting.coarse_classing import Candidate, CoarseClassing, FitConstraints, best_iv_bins, level_counts
from scorecard.fitting.terms import Regression, Term
from scorecard.regression.design import BinnedDesign
from scorecard.selection.stepwise import Stepwise

# Akaike's criterion asks a chi-square of 2 of one coefficient. Levels put in order of their own bad rates gain about 1
# for each degree of freedom from noise alone, so past the first they must earn half as much again.
_ENTRY, _FOR_EACH_LEVEL = 2.0, 1.5
_NO_EFFECT = Statistics(chi_square=0, df=1, p_value=1, vif=1, coefficient=0)


def fit_woe(candidates: list[Candidate], rows: BinnedDesign, sample: BinnedDesign, rules: FitConstraints) -> Regression:
    coarse = [best_iv_bins(candidate, rules.limits) for candidate in candidates]
    risks = [_risk(*pair) for pair in zip(candidates, coarse, strict=True)]
    search, flat = _search(candidates, risks, sample, rules)
    terms, intercept, error = [], candidates[0].log_odds, None
    if search.chosen:
        solution = search.finish(rows)
        beta, errors = solution.coefficients, np.sqrt(np.diag(solution.covariance))
        intercept, error = float(beta[0]), float(errors[0])
        vifs = rows.only(search.chosen).inflation([risks[number] for number in search.chosen])
        for number, *figures in zip(search.chosen, beta[1:], errors[1:], vifs, strict=True):
            risk = coarse[number].gather(figures[0] * risks[number])
            terms.append(Term(candidates[number], coarse[number], risk, _statistics(*figures)))
    terms += [
        Term(candidates[number], coarse[number], np.zeros(coarse[number].bins.size), _NO_EFFECT) for number in flat
    ]
    dropped = [number for number in range(len(candidates)) if number not in (*search.chosen, *flat)]
    decisions = {candidates[number].name: search.reason(number, rules.most) for number in dropped}
    return Regression(terms, decisions, intercept, error, _findings(terms, search.separated))


def _risk(candidate: Candidate, coarse: CoarseClassing) -> Floats:
    """Minus each fine bin's final WOE: log-odds of bad, so that the right sign for a coefficient is plus."""
    merged = level_counts(candidate, coarse)
    counts, risk = merged[coarse.levels], -woe.woe(merged)[coarse.levels]
    # Where bads are rare, half a bad can make a missing bin of three good rows the riskiest of all.
    misled = np.where(risk > 0, counts[:, woe.BAD], counts[:, woe.GOOD]) == 0
    misled[candidate.bins.ordinary] = False
    return np.where(misled | (np.abs(risk) < 1e-12), 0, risk)


def _search(
    candidates: list[Candidate], risks: list[Floats], sample: BinnedDesign, rules: FitConstraints
) -> tuple[Stepwise, list[int]]:
    """Also the forced features that can have no effect: with one bin, or where any would run against their trend."""
    forced = [number for number, each in enumerate(candidates) if each.name in rules.forced]
    needs = (
        np.array([max(_ENTRY, _FOR_EACH_LEVEL * (each.fine.freedom - 1)) for each in candidates])
        + rules.selection_penalty
    )
    while True:
        flat = [number for number in forced if not risks[number].any()]
        search = Stepwise(risks, needs, [number for number in forced if number not in flat], candidates[0].log_odds)
        search.search(sample, rules.most - len(flat))
        against = [n for n in forced if search.beta[n + 1] < 0 and candidates[n].feature.has_trend]
        if not against:
            return search, flat
        risks[against[0]] = 0 * risks[against[0]]


def _statistics(coefficient: float, error: float, vif: float) -> Statistics:
    """As a regression of bad on WOE, which is usual, so that a right sign is minus."""
    wald = (coefficient / error) ** 2
    return Statistics(
        chi_square=wald, df=1, p_value=chdtrc(1, wald), vif=vif, coefficient=-coefficient, std_error=error
    )


def _findings(terms: list[Term], separated: bool) -> list[Finding]:
    findings = [
        Finding("wrong_sign", "It is forced in, and its coefficient has the wrong sign.", term.candidate.name)
        for term in terms
        if (term.statistics.coefficient or 0) > 0
    ]
    text = (
        "The regression did not converge, as happens when the features separate good from bad fully. A ridge penalty "
        "keeps the coefficients finite, and their p-values are only a guide."
    )
    return [Finding("separation", text), *findings] if separated else findings
