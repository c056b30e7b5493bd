"""`method: joint`: one penalised logistic regression on the bins of all features together, cut down to a card."""

import numpy as np
from scipy.special import chdtrc

from scorecard.card.characteristic import Statistics
from scorecard.columns import Floats
from scorecard.findings import Finding
from scorecard.fitting.joint.posterior import Posterior
from scorecard.fitting.joint.smooth import (
    SmoothFit,
    fit_smooth,
    refit_kept,
    shrink_to_marginal,
)
from scorecard.fitting.joint.steps import Steps, constrain, to_steps
from scorecard.fitting.levels import Levels
from scorecard.fitting.order import TINY
from scorecard.fitting.problem import Problem
from scorecard.fitting.terms import Regression, Term
from scorecard.regression.design import sampled_share
from scorecard.selection.search import Limits, search

# How often the search may be repeated, where the card is full and the rules on points weaken some of its features.
_REPEATS = 3


class JointMethod:
    """Chooses among the pool by Bayes factors, and fits any set of its features."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.full = fit_smooth(problem.candidates, problem.sample)
        self.evidence = Posterior(self.full, problem.penalties, problem.pool.limits.correlation)

    def tests(self, chosen: list[int]) -> tuple[Floats, Floats]:
        return self.evidence.tests(chosen)

    def choose(self, limits: Limits, start: list[int]) -> list[int]:
        """Also starts from the features that earn a place beside the whole pool, as some only tell in pairs."""
        start, beside_all = list(start), self.evidence.to_keep(list(range(len(self.problem.candidates))))
        for number in np.argsort(-beside_all.round(4), kind="stable").tolist():
            if beside_all[number] > 0 and limits.open_to(start)[number]:
                start.append(number)
        chosen = search(self.evidence, limits, start)
        for _ in range(_REPEATS):
            contested = len(chosen) == limits.most and (self.evidence.to_add(chosen)[limits.open_to(chosen)] > 0).any()
            if not contested or not self.evidence.discount(chosen, self.sketches([chosen])[0]):
                break
            chosen = search(self.evidence, limits, chosen)
        return chosen

    def regression(self, chosen: list[int]) -> Regression:
        problem, rows, sample = self.problem, self.problem.rows.only(chosen), self.problem.sample.only(chosen)
        fit = refit_kept(self.full, chosen, rows, *self.evidence.given(tuple(chosen)), sampled_share(problem.totals))
        smooth = shrink_to_marginal(fit, sample)
        steps = to_steps(fit.candidates, smooth, fit.solution.information, problem.bin_limits)
        terms = [_term(fit, steps, number, vif) for number, vif in enumerate(sample.inflation(steps.by_fine_bin))]
        text = "The penalised regression did not converge, so the points may not be the best."
        return Regression(
            terms,
            rows.intercept(steps.by_fine_bin, sample.intercept(steps.by_fine_bin, fit.candidates[0].log_odds)),
            findings=[] if fit.solution.converged else [Finding("no_convergence", text)],
            unconstrained={
                each.name: (each.bins, smooth[b]) for each, b in zip(fit.candidates, fit.blocks, strict=True)
            },
        )

    def sketches(self, sets: list[list[int]]) -> list[list[Floats]]:
        """For each set, the log-odds of its features' fine bins. Cuts come from the first set that has a feature."""
        found = []
        known: dict[int, tuple[Levels, Floats]] = {}
        for chosen in sets:
            smooth, inside = self.evidence.coefficients(chosen), self.evidence.columns(chosen)
            information = self.full.solution.information[np.ix_(inside, inside)]
            candidates = [self.problem.candidates[number] for number in chosen]
            if all(number in known for number in chosen):
                start = np.concatenate([smooth[:1], *(known[number][1] for number in chosen)])
                steps = constrain([known[number][0] for number in chosen], start, smooth, information)[0]
            else:
                steps = to_steps(candidates, smooth, information, self.problem.bin_limits, rounds=1)
                known = dict(zip(chosen, zip(steps.levels, steps.by_fine_bin, strict=True), strict=True)) | known
            found.append(steps.by_fine_bin)
        return found


def _term(fit: SmoothFit, steps: Steps, number: int, vif: float) -> Term:
    wald, df = fit.wald(number)
    statistics = Statistics(chi_square=wald, df=df, p_value=chdtrc(df, wald), vif=vif)
    levels, tied = steps.levels[number], steps.levels[number].coarse.tied
    return Term(
        levels.candidate, levels.coarse, steps.risks[number][tied], _errors(fit, steps, number)[tied], statistics
    )


def _errors(fit: SmoothFit, steps: Steps, number: int) -> Floats:
    """The posterior standard deviation of each level's mean on the smooth shape, measured from neutral."""
    levels, block = steps.levels[number], fit.blocks[number]
    means = np.eye(levels.coarse.size)[:, levels.coarse.levels] * (np.diag(fit.solution.information)[block] + TINY)
    means /= means.sum(axis=1, keepdims=True)
    contrasts = (means - levels.weights @ means) * levels.estimated[:, None]
    return np.sqrt(np.maximum((contrasts @ fit.solution.covariance[block, block] * contrasts).sum(axis=1), 0))
