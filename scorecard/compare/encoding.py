"""Features as a matrix of numbers, by rules learned from training rows only."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from scorecard.binning.bins import MISSING, Bins
from scorecard.binning.woe import BAD, count
from scorecard.columns import Floats, Ints
from scorecard.compare.sample import Loans
from scorecard.data.sample import totals
from scorecard.screening.feature import FeatureScreen

Matrix = NDArray[np.float32]
_MOST_INDICATORS = 24
# A tree sorts each column at each node, and does so much faster where values repeat.
_STEPS = 64
# scikit-learn's histograms have 255 bins. Past that it refuses a category, and is slow to bin weighted amounts.
_MOST_NATIVE_LEVELS, _NATIVE_STEPS = 255, 200
_PRIOR_ROWS, _RATE_FOLDS = 20, 5
# Trees work in single precision, where sums of larger numbers overflow.
_LARGEST = 1e30


@dataclass(frozen=True)
class _Rule:
    """One feature's columns: a 0/1 for each `indicated` bin, then the amount (or its `fill`) or the bad rate.

    Amounts are rounded down to one of the `steps`.
    """

    name: str
    bins: Bins
    indicated: Ints
    fill: float | None = None
    rates: Floats | None = None
    steps: Floats | None = None

    def columns(self, loans: Loans) -> Floats:
        column = loans.chunk.column(self.name)
        codes = self.bins.codes(column)
        parts = [codes[:, None] == self.indicated]
        if self.fill is not None and self.steps is not None:
            amounts = self.steps[_ranks(self.steps, np.asarray(column))]
            parts.append(np.where(codes < self.bins.ordinary.start, self.fill, amounts))
        if self.rates is not None:
            parts.append(self.rates[codes])
        return np.column_stack(parts)


@dataclass(frozen=True)
class _NativeRule:
    """One feature's column: the level's number, or the amount's rank among the `steps`. A blank stays a blank."""

    name: str
    bins: Bins
    steps: Floats | None = None

    def columns(self, loans: Loans) -> Matrix:
        column = loans.chunk.column(self.name)
        values = codes = self.bins.codes(column)
        if self.steps is not None:
            # Special codes keep their bins' numbers, which are below every amount's, so a split can part them.
            first = self.bins.ordinary.start
            values = np.where(codes < first, codes, first + _ranks(self.steps, np.asarray(column)))
        return np.where(codes == MISSING, np.nan, values).astype(np.float32)[:, None]


class Encoder:
    """What turns loans into the challengers' matrix.

    `training` is the training rows' matrix, and `owners` the number of the feature behind each of its columns.
    """

    def __init__(self, screens: Sequence[FeatureScreen], loans: Loans) -> None:
        self.rules = [_rule(screen, loans) for screen in screens]
        blocks = [rule.columns(loans) if rule.rates is None else _out_of_fold_rates(rule, loans) for rule in self.rules]
        self.training: Matrix = np.hstack(blocks, dtype=np.float32)
        self.owners = np.repeat(np.arange(len(blocks)), [block.shape[1] for block in blocks])

    def encode(self, loans: Loans) -> Matrix:
        return np.hstack([rule.columns(loans) for rule in self.rules], dtype=np.float32)


class NativeEncoder:
    """What turns loans into one column a feature, for a model that takes categories and blanks as they are.

    `categorical` marks the columns that number levels. `training` and `owners` are as in `Encoder`.
    """

    def __init__(self, screens: Sequence[FeatureScreen], loans: Loans) -> None:
        self.rules = [_native_rule(screen, loans) for screen in screens]
        self.categorical = [isinstance(rule, _NativeRule) and rule.steps is None for rule in self.rules]
        blocks = [
            _out_of_fold_rates(rule, loans) if isinstance(rule, _Rule) else rule.columns(loans) for rule in self.rules
        ]
        self.training: Matrix = np.hstack(blocks, dtype=np.float32)
        self.owners = np.arange(len(blocks))

    def encode(self, loans: Loans) -> Matrix:
        return np.hstack([rule.columns(loans) for rule in self.rules], dtype=np.float32)


def _native_rule(screen: FeatureScreen, loans: Loans) -> _NativeRule | _Rule:
    bins = screen.bins
    if bins.kind == "numeric":
        column = loans.chunk.column(screen.name)
        amounts = np.asarray(column)[bins.codes(column) >= bins.ordinary.start]
        return _NativeRule(screen.name, bins, _steps(amounts, _NATIVE_STEPS))
    if screen.train.any(axis=1).sum() <= _MOST_NATIVE_LEVELS:
        return _NativeRule(screen.name, bins)
    return _rule(screen, loans)


def _steps(amounts: Floats, count: int) -> Floats:
    """Every distinct amount if they are few, and otherwise that many quantiles, from the least."""
    distinct = np.unique(amounts)
    if len(distinct) > count:
        return np.unique(np.sort(amounts)[np.arange(count) * len(amounts) // count])
    return distinct if len(distinct) else np.zeros(1)


def _ranks(steps: Floats, amounts: Floats) -> Ints:
    """The last step that each amount reaches, or the first."""
    return np.searchsorted(steps[1:], amounts, side="right")


def _rule(screen: FeatureScreen, loans: Loans) -> _Rule:
    bins, column = screen.bins, loans.chunk.column(screen.name)
    filled, codes = np.flatnonzero(screen.train.any(axis=1)), bins.codes(column)
    if bins.kind == "numeric":
        known = codes >= bins.ordinary.start
        amounts, weight = np.clip(np.asarray(column)[known], -_LARGEST, _LARGEST), loans.chunk.weights()[known]
        median = np.quantile(amounts, 0.5, weights=weight, method="inverted_cdf") if known.any() else 0
        return _Rule(
            screen.name, bins, filled[filled < bins.ordinary.start], fill=float(median), steps=_steps(amounts, _STEPS)
        )
    if len(filled) <= _MOST_INDICATORS:
        return _Rule(screen.name, bins, filled)
    return _Rule(screen.name, bins, filled[:0], rates=_rates(screen.train, screen.train, screen.unit))


def _rates(counts: Floats, overall: Floats, unit: float) -> Floats:
    prior = _PRIOR_ROWS * unit
    return (counts[:, BAD] + prior * overall[:, BAD].sum() / overall.sum()) / (counts.sum(axis=1) + prior)


def _out_of_fold_rates(rule: _Rule, loans: Loans) -> Floats:
    """Each training row gets its level's bad rate among other ids, so that it can't read its own outcome.

    scikit-learn's TargetEncoder would do this, but it takes no weights.
    """
    codes, weight = rule.bins.codes(loans.chunk.column(rule.name)), loans.chunk.weights()
    folds, rates = loans.split_keys.folds(_RATE_FOLDS), np.empty((len(loans), 1))
    overall = count(codes, loans.bad, weight, rule.bins.size)
    for own in (folds == fold for fold in range(_RATE_FOLDS)):
        others = count(codes, loans.bad, weight * ~own, rule.bins.size)
        rates[own, 0] = _rates(others, overall, totals(loans.table).unit)[codes[own]]
    return rates
