"""Evidence from logistic regression with one coefficient on each feature's WOE, for any number of features.

One pass over the rows gives the score test of every feature, adjusted for those already chosen, and of every swap.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain

import numpy as np

from scorecard.columns import Floats, Ints, look_up
from scorecard.engines.local import LocalEngine, total
from scorecard.regression.design import BinnedDesign, CodedChunk
from scorecard.regression.solver import inverse, ridge, row_terms, solve
from scorecard.selection.search import Limits, search

# A round searches among the chosen features and this many that look best beside them, then looks at all again.
_WORKING_SET, _ROUNDS = 100, 12
# Few enough values to stay in the processor's cache.
_ROWS_AT_ONCE, _FEATURES_AT_ONCE = 4096, 64
_CELLS_AT_ONCE = _ROWS_AT_ONCE * _FEATURES_AT_ONCE
_ALL = slice(None)
# On standardised values. It only keeps the coefficients finite where the classes separate.
_RIDGE = 0.1


@dataclass(frozen=True)
class ScoreTests:
    """The log-likelihood as a quadratic about a fit. Index 0 is the intercept, so feature n is at n + 1.

    `information` has a row for every feature, and a column for those that can be chosen, which come first. `pull` is
    the gradient where every coefficient is 0. `needed` is the chi-square that each feature must earn.
    """

    information: Floats
    variance: Floats
    pull: Floats
    needed: Floats
    optimism: Floats
    """What has been taken off each `pull`."""

    @property
    def plain(self) -> "ScoreTests":
        """As an ordinary regression has them, with no allowance for optimism."""
        return replace(self, pull=self.pull + self.optimism, optimism=0 * self.optimism)

    def reported(self, chosen: list[int]) -> tuple[Floats, Floats]:
        """Each feature's chi-square and evidence. The allowance for optimism takes a chi-square no lower than 0."""
        plain = self.plain.chi_squares(chosen)
        chi_squares = np.where(plain < 0, plain, np.maximum(self.chi_squares(chosen), 0))
        return chi_squares, chi_squares - self.needed

    def coefficients(self, chosen: list[int]) -> tuple[Floats, Floats]:
        """Of the intercept and the chosen features, and their covariance."""
        inside = [0, *(number + 1 for number in chosen)]
        block = self.information[np.ix_(inside, inside)]
        covariance = inverse(block + 1e-6 * np.diag(np.diag(block) + 1))
        return covariance @ self.pull[inside], covariance

    def adjusted(self, chosen: list[int]) -> tuple[Floats, Floats, Floats]:
        """Every feature's gradient and information beside the chosen ones, and its slopes on them."""
        beta, covariance = self.coefficients(chosen)
        cross = self.information[1:, [0, *(number + 1 for number in chosen)]]
        slopes = cross @ covariance
        return self.pull[1:] - cross @ beta, self.variance[1:] - (slopes * cross).sum(axis=1), slopes

    def chi_squares(self, chosen: list[int]) -> Floats:
        """Of adding each feature; negative where its WOE would get the wrong sign."""
        return self._signed(*self.adjusted(chosen)[:2])

    def to_keep(self, chosen: list[int]) -> Floats:
        beta, covariance = self.coefficients(chosen)
        return (beta * np.abs(beta) / np.diag(covariance))[1:] - self.needed[chosen]

    def to_add(self, chosen: list[int]) -> Floats:
        return self.chi_squares(chosen) - self.needed

    def to_swap(self, chosen: list[int]) -> Floats:
        (beta, covariance), (gradient, variance, slopes) = self.coefficients(chosen), self.adjusted(chosen)
        freed = (slopes / np.diag(covariance)).T[1:]
        return self._signed(gradient + freed * beta[1:, None], variance + freed * slopes.T[1:]) - self.needed

    def _signed(self, gradient: Floats, variance: Floats) -> Floats:
        new = variance > 1e-4 * self.variance[1:] + 1e-12  # what is left of a copy is rounding error
        return np.divide(gradient * np.abs(gradient), variance, out=np.zeros(variance.shape), where=new)


@dataclass(frozen=True)
class WoeColumns:
    """Features as columns of WOE on a sample of rows, signed so that more is riskier.

    `optimism` is the degrees of freedom in each feature's WOE. WOE that was worked out on the same rows has that much
    covariance with the outcome from noise alone, so it is taken off the feature's gradient.
    """

    sample: BinnedDesign
    values: list[Floats]
    optimism: Floats
    needed: Floats

    @cached_property
    def rows(self) -> CodedChunk:
        return self.sample.joined()

    @cached_property
    def _standard(self) -> tuple[list[Floats], Floats]:
        """The values with a mean of 0 and a variance of 1, and the standard deviations that they had."""
        shares = [counts.sum(axis=1) / counts.sum() for counts in self.sample.counts()]
        centred = [values - share @ values for values, share in zip(self.values, shares, strict=True)]
        spreads = np.maximum([np.sqrt(share @ each**2) for each, share in zip(centred, shares, strict=True)], 1e-9)
        return [each / spread for each, spread in zip(centred, spreads, strict=True)], spreads

    @property
    def standard(self) -> list[Floats]:
        return self._standard[0]

    @cached_property
    def _lookup(self) -> tuple[np.ndarray, Ints]:
        """The standardised values of all features end to end, and where each feature's start."""
        starts = np.cumsum([0, *map(len, self.standard)])
        return np.concatenate(self.standard, dtype=np.float32), starts.astype(np.min_scalar_type(starts[-1]))

    def matrix(self, features: list[int], rows: slice = _ALL) -> np.ndarray:
        """A row of standardised values for each feature."""
        values, starts = self._lookup
        return look_up(values, self.rows.codes[features, rows] + starts[features, None])

    def fitted(self, chosen: list[int]) -> tuple[Floats, Floats]:
        """The intercept and coefficients of a regression on these, and each row's log-odds."""
        design = self.sample.only(chosen).valued([self.standard[number] for number in chosen])
        rate = np.average(self.rows.bad, weights=self.rows.weight)
        start = np.append(np.log(rate / (1 - rate)), np.zeros(len(chosen)))
        beta = solve(design, start, ridge(len(start), _RIDGE), tolerance=0.01).coefficients
        return beta, beta[0] + np.concatenate([beta[1:] @ self.matrix(chosen, rows) for rows in self._pieces])

    def correlation(self, features: list[int]) -> Floats:
        share = (self.rows.weights() / self.rows.weights().sum()).astype(np.float32)

        def products(rows: slice) -> Floats:
            matrix = self.matrix(features, rows)
            return (matrix * share[rows] @ matrix.T).astype(float)

        return total(map(products, self._pieces))

    def tests(self, chosen: list[int], features: list[int], choosable: int) -> tuple[ScoreTests, Floats]:
        """The tests and the correlations of `features`, which start with the `chosen`, numbered by their place there.

        Only the first `choosable` can be in a set that the tests are asked about.
        """
        (beta, log_odds), weight = self.fitted(chosen), self.rows.weights()
        residual, variance = (each.astype(np.float32) for each in row_terms(log_odds, self.rows.bad, weight)[1:])
        share = (weight / weight.sum()).astype(np.float32)
        others = _in_blocks(features[choosable:], _FEATURES_AT_ONCE)

        def products(rows: slice) -> Floats:
            columns = self.matrix(features[:choosable], rows)
            against = np.vstack([residual[rows], variance[rows], columns * variance[rows], columns * share[rows]])
            found = []
            for matrix in chain([columns], (self.matrix(block, rows) for block in others)):
                found.append(np.column_stack([matrix @ against.T, np.square(matrix) @ variance[rows]]))
            return np.vstack(found, dtype=float)

        found = total(LocalEngine().run(products, self._pieces))
        gradient, cross, correlation, own = np.split(found, [1, choosable + 2, -1], axis=1)
        of_intercept = np.append(variance.sum(dtype=float), cross[:choosable, 0])
        information = np.vstack([of_intercept, cross])
        optimism = np.append(0, (self.optimism / self._standard[1])[features])
        pull = np.append(residual.sum(dtype=float), gradient) + information[:, : len(beta)] @ beta - optimism
        tests = ScoreTests(information, np.append(of_intercept[0], own), pull, self.needed[features], optimism)
        return tests, correlation

    @property
    def _pieces(self) -> list[slice]:
        return [slice(first, first + _ROWS_AT_ONCE) for first in range(0, len(self.rows.bad), _ROWS_AT_ONCE)]

    def blocks(self, features: list[int]) -> list[list[int]]:
        return _in_blocks(features, max(_CELLS_AT_ONCE // len(self.rows.bad), 1))

    def ordered(self, chosen: list[int]) -> list[int]:
        """Every feature, with the chosen first."""
        return list(dict.fromkeys([*chosen, *range(len(self.values))]))


@dataclass(frozen=True)
class Found:
    """A search's result among some `features`, by whose places the rest is numbered."""

    features: list[int]
    chosen: list[int]
    tests: ScoreTests
    limits: Limits


def search_all(columns: WoeColumns, limits: Limits) -> Found:
    """The search, repeated about each new fit until it stands. `limits` need have no correlations yet."""
    chosen, earlier = list(limits.forced), []
    for _ in range(_ROUNDS):
        earlier.append(set(chosen))
        features = _working_set(columns, limits, chosen)
        tests, correlation = columns.tests(chosen, features, len(features))
        local = _renumbered(limits, features, correlation)
        found = Found(features, search(tests, local, range(len(chosen))), tests, local)
        chosen = [features[place] for place in found.chosen]
        if set(chosen) in earlier:
            break
    return found


def _working_set(columns: WoeColumns, limits: Limits, chosen: list[int]) -> list[int]:
    features, inside = columns.ordered(chosen), list(range(len(chosen)))
    if len(features) <= len(chosen) + _WORKING_SET:
        return features
    tests, correlation = columns.tests(chosen, features, len(chosen))
    allowed = _renumbered(limits, features, correlation).open_to(inside)
    additions = _highest(np.where(allowed, tests.to_add(inside), -np.inf), _WORKING_SET)
    substitutes = [place for row in tests.to_swap(inside) for place in _highest(row, 3)]
    return [features[place] for place in dict.fromkeys([*inside, *substitutes, *additions])][
        : len(chosen) + _WORKING_SET
    ]


def _in_blocks(features: list[int], size: int) -> list[list[int]]:
    return [features[first : first + size] for first in range(0, len(features), size)]


def _renumbered(limits: Limits, features: list[int], correlation: Floats) -> Limits:
    forced, banned = ([features.index(n) for n in each if n in features] for each in (limits.forced, limits.banned))
    return replace(limits, forced=forced, banned=banned, correlation=correlation)


def _highest(values: Floats, count: int) -> Ints:
    return np.argsort(-np.round(values, 3), kind="stable")[:count]
