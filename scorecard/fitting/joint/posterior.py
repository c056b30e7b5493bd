"""Evidence for any set of features from one smooth fit of them all, by its normal approximation."""

from functools import lru_cache

import numpy as np
from scipy import linalg

from scorecard.columns import Floats, Ints
from scorecard.fitting.joint.smooth import SmoothFit, blocks_of
from scorecard.fitting.order import TINY
from scorecard.regression.solver import covariance_of, inverse, penalty_on

# Under this correlation, dropping one feature changes little in what another adds. The swap is then worked out only
# if the entrant already has this share of the other's evidence.
_RELATED, _CLOSE = 0.25, 0.5
# As a chi-square: three standard errors.
_CLEAR_LOSS = 9


class Posterior:
    """A feature's evidence is twice the log of its Bayes factor, less its penalty."""

    def __init__(self, fit: SmoothFit, penalties: Floats, correlation: Floats) -> None:
        self.fit, self.blocks, self.related = fit, fit.blocks, np.abs(correlation) > _RELATED
        self.precision = fit.solution.information + penalty_on(fit.precisions)
        self.pull = self.precision @ fit.solution.coefficients
        self.prior_terms = np.array([np.linalg.slogdet(each)[1] for each in fit.precisions]) - penalties
        self.shown: dict[int, float] = {}
        self.given = lru_cache(16)(self._given)
        self.beside = lru_cache(4)(self._beside)

    def columns(self, chosen: list[int]) -> Ints:
        every = np.arange(len(self.pull))
        return np.concatenate([[0], *(every[self.blocks[number]] for number in chosen)])

    def coefficients(self, chosen: list[int]) -> Floats:
        """The intercept and the chosen features' fine bins, in a model of these alone."""
        return self.given(tuple(chosen))[0]

    def discount(self, chosen: list[int], stepped: list[Floats]) -> bool:
        """From now on, credits each of these only with the share of its shape that its steps can show.

        The rules on points may forbid much of what a feature has to say. Returns whether any evidence has changed.
        """
        beta, changed = self.coefficients(chosen), False
        for number, place, steps in zip(chosen, self._places(chosen), stepped, strict=True):
            weight = np.diag(self.fit.solution.information)[self.blocks[number]] + TINY
            (smooth, shared), (_, own) = np.cov(beta[place], steps, aweights=weight, ddof=0) * weight.sum()
            lost = smooth - shared**2 / (own + TINY)
            if number not in self.shown and lost > _CLEAR_LOSS:
                self.shown[number], changed = 1 - lost / smooth, True
        return changed

    def to_keep(self, chosen: list[int]) -> Floats:
        (beta, covariance), found = self.given(tuple(chosen)), []
        for number, block in zip(chosen, self._places(chosen), strict=True):
            information = inverse(covariance[block, block])
            found.append(self._evidence(number, information @ beta[block], information)[1])
        return np.array(found)

    def tests(self, chosen: list[int]) -> tuple[Floats, Floats]:
        """Each feature's chi-square and evidence beside the chosen."""
        found = np.full((len(self.blocks), 2), -np.inf)
        for number, (gradient, information, _) in self.beside(tuple(chosen)).items():
            found[number] = self._evidence(number, gradient, information)
        return found[:, 0], found[:, 1]

    def to_add(self, chosen: list[int]) -> Floats:
        return self.tests(chosen)[1]

    def to_swap(self, chosen: list[int]) -> Floats:
        (beta, covariance), found = self.given(tuple(chosen)), np.tile(self.to_add(chosen), (len(chosen), 1))
        close = found > _CLOSE * np.maximum(self.to_keep(chosen), 0)[:, None]
        for place, block in enumerate(self._places(chosen)):
            freed = inverse(covariance[block, block])
            for number, (gradient, information, slopes) in self.beside(tuple(chosen)).items():
                if self.related[number, chosen[place]] or close[place, number]:
                    shared = slopes[block].T @ freed
                    both = gradient + shared @ beta[block], information + shared @ slopes[block]
                    found[place, number] = self._evidence(number, *both)[1]
        return found

    def _evidence(self, number: int, gradient: Floats, information: Floats) -> tuple[float, float]:
        lower = linalg.lapack.dpotrf(information, lower=True)[0]
        whitened = linalg.lapack.dtrtrs(lower, gradient, lower=True)[0]
        chi_square = self.fit.candidates[number].fine.reliability * float(whitened @ whitened)
        for_complexity = 2 * float(np.log(np.diag(lower)).sum()) - self.prior_terms[number]
        return chi_square, self.shown.get(number, 1) * chi_square - for_complexity

    def _places(self, chosen: list[int]) -> list[slice]:
        return blocks_of([self.fit.candidates[number].bins.size for number in chosen])

    def _given(self, chosen: tuple[int, ...]) -> tuple[Floats, Floats]:
        if chosen == tuple(range(len(self.blocks))):
            return self.fit.solution.coefficients, self.fit.solution.covariance
        inside = self.columns(list(chosen))
        covariance = covariance_of(self.precision[inside][:, inside])
        return covariance @ self.pull[inside], covariance

    def _beside(self, chosen: tuple[int, ...]) -> dict[int, tuple[Floats, Floats, Floats]]:
        """For each other feature: its gradient and information with the chosen refitted, and its slopes on them."""
        (beta, covariance), cross = self.given(chosen), self.precision[self.columns(list(chosen))]
        found = {}
        for number, block in enumerate(self.blocks):
            if number not in chosen:
                slopes = covariance @ cross[:, block]
                information = self.precision[block, block] - cross[:, block].T @ slopes
                found[number] = self.pull[block] - beta @ cross[:, block], information, slopes
        return found
