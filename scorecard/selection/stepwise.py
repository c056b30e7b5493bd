"""Stepwise logistic regression, with one coefficient on each feature's given values."""

from collections.abc import Sequence

import numpy as np

from scorecard.columns import Floats
from scorecard.regression.design import BinnedDesign
from scorecard.regression.solver import Solution, solve
from scorecard.selection.decisions import Decision, one_bin, weak_or_crowded, wrong_sign

_RIDGE = 1.0
_ROUGH, _EXACT = 1e-3, 1e-8


class Stepwise:
    """Enters the feature that most exceeds the chi-square that it `needs`, then removes any that has lost it.

    The right sign is plus. The best feature enters whatever it needs, so that there is a card to evaluate.
    """

    def __init__(self, risks: list[Floats], needs: Floats, forced: Sequence[int], intercept: float) -> None:
        self.risks, self.needs, self.forced = risks, needs, forced
        self.beta = np.append(intercept, np.zeros(len(risks)))
        self.chosen = list(forced)
        self.removed: dict[int, Decision] = {}
        self.scores = np.zeros(len(risks))
        self.separated = False

    def search(self, sample: BinnedDesign, most: int) -> None:
        if self.chosen:
            self._refit(sample, _ROUGH)
        while True:
            self.scores = self._score_tests(sample)
            margins = np.where(self.scores > 0, np.round(self.scores**2 - self.needs, 6), -np.inf)
            best = int(margins.argmax())
            if len(self.chosen) >= most or margins[best] == -np.inf or (self.chosen and margins[best] < 0):
                return
            self.chosen.append(best)
            self._prune(sample, _ROUGH)

    def finish(self, rows: BinnedDesign) -> Solution:
        self._prune(rows, _EXACT)
        return self._refit(rows, _EXACT)  # once more, for the information at the optimum itself

    def reason(self, number: int, most: int) -> Decision:
        score = float(self.scores[number])
        if number in self.removed:
            return self.removed[number]
        if not self.risks[number].any():
            return one_bin()
        useful = score**2 >= self.needs[number]
        return wrong_sign(score) if useful and score < 0 else weak_or_crowded(score**2, useful, most)

    def _columns(self) -> list[int]:
        return [0, *(number + 1 for number in self.chosen)]

    def _refit(self, rows: BinnedDesign, tolerance: float) -> Solution:
        """Where the classes separate, plain coefficients grow without end, and a ridge holds them."""
        design = rows.only(self.chosen).valued([self.risks[number] for number in self.chosen])
        ridge = np.diag([0] + [_RIDGE] * len(self.chosen))
        solution = solve(design, self.beta[self._columns()], 0 * ridge, tolerance=tolerance)
        self.separated = not solution.converged
        if self.separated:
            solution = solve(design, np.zeros(len(ridge)), ridge, tolerance=tolerance)
        self.beta = np.zeros(len(self.beta))
        self.beta[self._columns()] = solution.coefficients
        return solution

    def _prune(self, rows: BinnedDesign, tolerance: float) -> None:
        while True:
            solution = self._refit(rows, tolerance)
            z = solution.coefficients[1:] / np.sqrt(np.diag(solution.covariance)[1:])
            margins = np.where(np.isin(self.chosen, self.forced), np.inf, z * np.abs(z) - self.needs[self.chosen])
            worst = int(np.round(margins, 6).argmin())
            if margins[worst] >= 0 or len(self.chosen) == 1:
                return
            figure = float(z[worst])
            self.removed[self.chosen.pop(worst)] = (
                wrong_sign(figure) if figure < 0 else weak_or_crowded(figure**2, False, 0)
            )

    def _score_tests(self, sample: BinnedDesign) -> Floats:
        """For each feature that may still enter, the z of adding it; 0 for the others."""
        moments = sample.valued(self.risks)(self.beta, True)
        assert moments.information is not None
        inside, information = self._columns(), moments.information
        explained = np.linalg.lstsq(information[np.ix_(inside, inside)], information[inside], rcond=None)[0]
        variance = np.diag(information) - (information[inside] * explained).sum(axis=0)
        gradient = moments.gradient - moments.gradient[inside] @ explained
        fresh = variance > 1e-8 * np.diag(information)
        scores = np.divide(gradient, np.sqrt(np.abs(variance)), out=np.zeros(len(gradient)), where=fresh)[1:]
        scores[[*self.chosen, *self.removed]] = 0
        return scores
