"""Penalised logistic regression by Newton's method, for any design that can report its moments."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import linalg

from scorecard.columns import Floats, Mask

_MAX_STEPS = 30
_MAX_HALVINGS = 20
_LARGEST_EXPONENT = 700.0


@dataclass(frozen=True)
class LikelihoodDerivatives:
    """The log-likelihood, its gradient and, if asked for, the information (minus its Hessian). They add over chunks."""

    log_likelihood: float
    gradient: Floats
    information: Floats | None

    def __add__(self, other: "LikelihoodDerivatives") -> "LikelihoodDerivatives":
        information = (
            None if self.information is None or other.information is None else self.information + other.information
        )
        return LikelihoodDerivatives(
            self.log_likelihood + other.log_likelihood, self.gradient + other.gradient, information
        )


Design = Callable[[Floats, bool], LikelihoodDerivatives]
"""Takes the coefficients and whether the information is wanted."""


@dataclass(frozen=True)
class Solution:
    """A fitted regression. `covariance` is the inverse of the information plus the penalty."""

    coefficients: Floats
    covariance: Floats
    information: Floats
    converged: bool


def row_terms(log_odds: Floats, bad: Mask, weight: Floats) -> tuple[float, Floats, Floats]:
    """The log-likelihood, and each row's weighted residual and variance."""
    # numpy's exp is three times as quick as scipy's expit. The limit keeps it finite.
    pd = 1 / (1 + np.exp(np.minimum(-log_odds, _LARGEST_EXPONENT)))
    residual = bad - pd
    return float(weight @ np.log(np.maximum(1 - np.abs(residual), 1e-300))), weight * residual, weight * pd * (1 - pd)


def solve(
    design: Design, start: Floats, penalty: Floats, *, tolerance: float = 1e-8, information: Floats | None = None
) -> Solution:
    """Maximises the log-likelihood less ½ βᵀ penalty β, until no coefficient moves by more than `tolerance`.

    Information costs far more than a gradient, so it is renewed only while the steps are not shrinking fast.
    One that is passed in, such as a sample's, serves for the first steps.
    """
    beta, derivatives = start, design(start, information is None)
    factor, last, converged = None, np.inf, False
    for _ in range(_MAX_STEPS):
        if derivatives.information is not None or factor is None:
            information = information if derivatives.information is None else derivatives.information
            assert information is not None
            factor = _factor(information + penalty)
        step = linalg.cho_solve((factor, True), derivatives.gradient - penalty @ beta, check_finite=False)
        size = float(np.abs(step).max())
        if converged := size < tolerance:
            beta = beta + step
            break
        beta, derivatives = _advance(design, beta, step, derivatives, penalty, renew=size > min(0.3, 0.3 * last))
        last = size
    assert information is not None and factor is not None
    return Solution(beta, _inverse(factor), information, converged)


def _advance(
    design: Design, beta: Floats, step: Floats, now: LikelihoodDerivatives, penalty: Floats, *, renew: bool
) -> tuple[Floats, LikelihoodDerivatives]:
    before = now.log_likelihood - beta @ penalty @ beta / 2
    for halvings in range(_MAX_HALVINGS):
        trial = beta + step / 2**halvings
        derivatives = design(trial, renew)
        if derivatives.log_likelihood - trial @ penalty @ trial / 2 >= before - 1e-9 * abs(before):
            break
    return trial, derivatives


def _factor(matrix: Floats) -> Floats:
    """The lower Cholesky factor."""
    ridged = np.array(matrix, order="F")
    # The tiny ridge keeps collinear columns solvable and is far below any figure that is reported.
    np.fill_diagonal(ridged, (1 + 1e-12) * np.diag(matrix) + 1e-12)
    return linalg.cholesky(ridged, lower=True, overwrite_a=True, check_finite=False)


def _inverse(lower: Floats) -> Floats:
    return mirrored(linalg.lapack.dpotri(lower, lower=True)[0])


def mirrored(triangle: Floats) -> Floats:
    """The symmetric matrix that has this triangle. The other must hold zeros."""
    whole = triangle + triangle.T
    np.fill_diagonal(whole, np.diag(triangle))
    return whole


def inverse(matrix: Floats) -> Floats:
    return np.asarray(np.linalg.inv(matrix), float)


def covariance_of(precision: Floats) -> Floats:
    """The inverse of a positive definite matrix, in a third of the work."""
    return _inverse(_factor(precision))


def block_diagonal(blocks: Sequence[Floats]) -> Floats:
    """As scipy's `block_diag`, whose checks take many times as long as the work on blocks this small."""
    whole = np.zeros(np.sum([block.shape for block in blocks], axis=0))
    row = column = 0
    for block in blocks:
        whole[row : row + block.shape[0], column : column + block.shape[1]] = block
        row, column = row + block.shape[0], column + block.shape[1]
    return whole


def penalty_on(blocks: Sequence[Floats]) -> Floats:
    """None on the intercept, and then these."""
    return block_diagonal([np.zeros((1, 1)), *blocks])


def ridge(size: int, strength: float) -> Floats:
    """A penalty on every coefficient but the intercept."""
    return np.diag(np.append(0.0, np.full(size - 1, strength)))
