"""Features as a matrix of numbers, by rules learned from training rows only."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from scorecard.binning.bins import Bins
from scorecard.binning.woe import BAD, count
from scorecard.columns import Floats, Ints
from scorecard.compare.sample import Loans
from scorecard.data.sample import totals
from scorecard.screening.feature import FeatureScreen

Matrix = NDArray[np.float32]
_MOST_INDICATORS = 24
_PRIOR_ROWS, _RATE_FOLDS = 20, 5
# Trees work in single precision, where sums of larger numbers overflow.
_LARGEST = 1e30


@dataclass(frozen=True)
class _Rule:
    """One feature's columns: a 0/1 for each `indicated` bin, then the amount (or its `fill`) or the bad rate."""

    name: str
    bins: Bins
    indicated: Ints
    fill: float | None = None
    rates: Floats | None = None

    def columns(self, loans: Loans) -> Floats:
        column = loans.chunk.column(self.name)
        codes = self.bins.codes(column)
        parts = [codes[:, None] == self.indicated]
        if self.fill is not None:
            amounts = np.clip(np.asarray(column), -_LARGEST, _LARGEST)
            parts.append(np.where(codes < self.bins.ordinary.start, self.fill, amounts))
        if self.rates is not None:
            parts.append(self.rates[codes])
        return np.column_stack(parts)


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


def _rule(screen: FeatureScreen, loans: Loans) -> _Rule:
    bins, column = screen.bins, loans.chunk.column(screen.name)
    filled, codes = np.flatnonzero(screen.train.any(axis=1)), bins.codes(column)
    if bins.kind == "numeric":
        known = codes >= bins.ordinary.start
        amounts, weight = np.clip(np.asarray(column)[known], -_LARGEST, _LARGEST), loans.chunk.weights()[known]
        median = np.quantile(amounts, 0.5, weights=weight, method="inverted_cdf") if known.any() else 0
        return _Rule(screen.name, bins, filled[filled < bins.ordinary.start], fill=float(median))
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
