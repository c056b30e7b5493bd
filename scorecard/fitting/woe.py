"""`method: woe`: IV-optimal bins, then logistic regression with one coefficient on each feature's WOE."""

import numpy as np
from scipy.special import chdtrc

from scorecard.binning import woe
from scorecard.card.characteristic import Statistics
from scorecard.columns import Floats
from scorecard.findings import Finding
from scorecard.fitting.candidate import Candidate
from scorecard.fitting.coarse_classing import CoarseClassing, best_iv_bins, merge_closest
from scorecard.fitting.levels import Levels
from scorecard.fitting.order import TINY
from scorecard.fitting.problem import Problem
from scorecard.fitting.terms import Regression, Term
from scorecard.regression.design import BinnedDesign
from scorecard.regression.projection import project
from scorecard.regression.solver import Solution, ridge, solve
from scorecard.selection.linear import ScoreTests, WoeColumns
from scorecard.selection.pool import AKAIKE
from scorecard.selection.search import Limits, search

# Bins chosen for their IV fit noise better than fixed ones, so each step counts for this many degrees of freedom.
_FREEDOM_OF_A_BIN = 1.5
# Where the classes separate, plain coefficients grow without end, and this ridge holds them.
_RIDGE = 1.0
_ROUNDS = 3
_NO_EFFECT = Statistics(chi_square=0, df=1, p_value=1, vif=1, coefficient=0)
_SEPARATED = (
    "The regression did not converge, as happens when the features separate good from bad fully. A ridge penalty "
    "keeps the coefficients finite, and their p-values are only a guide."
)


class WoeMethod:
    """Chooses among the pool by score tests on the WOE of its best bins, and fits any set of its features."""

    def __init__(self, problem: Problem) -> None:
        self.problem, candidates = problem, problem.candidates
        self.coarse = [best_iv_bins(candidate, problem.bin_limits) for candidate in candidates]
        self.risks = [_risk(*pair) for pair in zip(candidates, self.coarse, strict=True)]
        optimism = np.array([_freedom(*pair) for pair in zip(candidates, self.risks, strict=True)])
        self.columns = WoeColumns(problem.sample, self.risks, optimism, np.maximum(AKAIKE + problem.penalties, 0))
        self.evidence = self._tests_about(problem.pool.start)

    def tests(self, chosen: list[int]) -> tuple[Floats, Floats]:
        return self.evidence.reported(chosen)

    def choose(self, limits: Limits, start: list[int]) -> list[int]:
        """The tests are worked out again about each new choice, a few times."""
        chosen = search(self.evidence, limits, start)
        for _ in range(_ROUNDS):
            self.evidence = self._tests_about(chosen)
            start, chosen = chosen, search(self.evidence, limits, chosen)
            if set(start) == set(chosen):
                break
        return chosen

    def _tests_about(self, chosen: list[int]) -> ScoreTests:
        order = self.columns.ordered(chosen)
        tests, back = self.columns.tests(chosen, order, len(order))[0], np.argsort(order)
        places = np.append(0, back + 1)
        information = tests.information[np.ix_(places, places)]
        return ScoreTests(
            information, tests.variance[places], tests.pull[places], tests.needed[back], tests.optimism[places]
        )

    def regression(self, chosen: list[int]) -> Regression:
        """Refits while a coefficient has the wrong sign, or leaves two bins too close to print apart."""
        candidates, rows = [self.problem.candidates[number] for number in chosen], self.problem.rows.only(chosen)
        coarse, risks = [self.coarse[number] for number in chosen], [self.risks[number] for number in chosen]
        while True:
            solution, separated = _solved(rows, risks, candidates[0].log_odds)
            slopes, before = solution.coefficients[1:], list(risks)
            if slopes.min() < -TINY:
                risks[slopes.argmin()] = 0 * risks[slopes.argmin()]
                continue
            for place, candidate in enumerate(candidates):
                while merged := merge_closest(candidate, coarse[place], slopes[place] * risks[place]):
                    coarse[place], risks[place] = (
                        merged,
                        _risk(candidate, merged) if risks[place].any() else risks[place],
                    )
            if all(old is new for old, new in zip(before, risks, strict=True)):
                break
        errors, terms = np.sqrt(np.diag(solution.covariance)), []
        for place, vif in enumerate(rows.inflation(risks)):
            risk, slope, error = coarse[place].gather(risks[place]), slopes[place], errors[place + 1]
            statistics = _statistics(slope, error, vif) if risk.any() else _NO_EFFECT
            terms.append(Term(candidates[place], coarse[place], slope * risk, error * np.abs(risk), statistics))
        findings = [Finding("separation", _SEPARATED)] if separated else []
        return Regression(terms, float(solution.coefficients[0]), float(errors[0]), findings)

    def sketches(self, sets: list[list[int]]) -> list[list[Floats]]:
        """For each set, the log-odds of its features' fine bins."""
        found = []
        for chosen in sets:
            slopes = np.maximum(self.columns.fitted(chosen)[0][1:], 0)
            found.append([slope * self.columns.standard[n] for slope, n in zip(slopes, chosen, strict=True)])
        return found


def _freedom(candidate: Candidate, risk: Floats) -> float:
    steps = len(np.unique(risk[candidate.counts.any(axis=1)])) - 1
    if candidate.bins.kind == "categorical":
        return candidate.fine.freedom if steps else 0
    return steps if candidate.feature.cuts is not None else min(_FREEDOM_OF_A_BIN * steps, len(candidate.codes) - 1)


def _solved(rows: BinnedDesign, risks: list[Floats], log_odds: float) -> tuple[Solution, bool]:
    """Also whether the classes separate."""
    design, start = rows.valued(risks), np.append(log_odds, np.zeros(len(risks)))
    none = ridge(len(start), 0)
    solution = solve(design, start, none)
    if not solution.converged:
        return solve(design, start, ridge(len(start), _RIDGE)), True
    return solve(design, solution.coefficients, none), False  # once more, for the information at the optimum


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


def _statistics(coefficient: float, error: float, vif: float) -> Statistics:
    """As a regression of bad on WOE, which is usual, so that a right sign is minus."""
    wald = (coefficient / error) ** 2
    return Statistics(
        chi_square=wald, df=1, p_value=chdtrc(1, wald), vif=vif, coefficient=-coefficient, std_error=error
    )
