"""Least squares under order constraints."""

from scipy import linalg
from scipy.optimize import nnls

from scorecard.columns import Floats


def project(target: Floats, metric: Floats, constraints: Floats) -> Floats:
    """The x that minimises (x − target)ᵀ metric (x − target) subject to constraints @ x ≥ 0.

    The dual of this problem is non-negative least squares (Lawson and Hanson, Solving Least Squares Problems).
    """
    if (constraints @ target >= 0).all():
        return target
    lower = linalg.cholesky(metric, lower=True)
    whitened = linalg.solve_triangular(lower, constraints.T, lower=True)
    multipliers = nnls(whitened, -lower.T @ target, maxiter=100 * len(constraints))[0]
    return target + linalg.solve_triangular(lower.T, whitened @ multipliers)
