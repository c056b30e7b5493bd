"""Training rows as small integer codes, and the two regression designs over them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from scorecard.binning.bins import Bins
from scorecard.binning.woe import count, sums
from scorecard.columns import Floats, Ints, Mask, look_up
from scorecard.data.sample import Totals, drawn
from scorecard.data.table import Chunk, Table
from scorecard.engines.local import Engine, LocalEngine, total
from scorecard.regression.solver import Design, LikelihoodDerivatives, mirrored, row_terms, solve

# Of each class. The choice of features and bins is made on so many rows; the points are then fitted on all.
SAMPLE_ROWS = 40_000
_SAMPLE_CHUNK = 20_000


@dataclass(frozen=True)
class CodedChunk:
    """Some rows as bin numbers. `codes` has a row for each feature, and weights are in rows."""

    codes: Ints
    bad: Mask
    weight: Floats | None
    draw: Ints

    def weights(self) -> Floats:
        return np.ones(len(self.bad)) if self.weight is None else self.weight


@dataclass(frozen=True)
class BinnedDesign:
    """The design matrix, held as each row's bin for each feature. `sizes` are the numbers of bins."""

    engine: Engine
    chunks: list[Any]
    sizes: list[int]
    whole: CodedChunk | None = None
    """The rows that the chunks are views of, if there are such."""

    @classmethod
    def of(cls, table: Table, bins: dict[str, Bins], unit: float) -> "BinnedDesign":
        chunks = table.engine.hold(partial(_code, bins=bins, unit=unit), table.chunks)
        return cls(table.engine, chunks, [each.size for each in bins.values()])

    @classmethod
    def sampled(cls, table: Table, bins: dict[str, Bins], totals: Totals) -> "BinnedDesign":
        """`of(...).sample(totals)`, without coding the rows that are not drawn."""
        rates = _rates(totals)
        parts = table.each(partial(_code_drawn, bins=bins, unit=totals.unit, rates=rates))
        return _gathered(list(parts), [each.size for each in bins.values()], totals)

    @classmethod
    def in_pieces(cls, whole: CodedChunk, sizes: list[int]) -> "BinnedDesign":
        """Rows in this process, cut up for its threads."""
        arrays, pieces = (whole.codes, whole.bad, whole.weights(), whole.draw), round(len(whole.bad) / _SAMPLE_CHUNK)
        views = (np.array_split(each, max(pieces, 1), axis=-1) for each in arrays)
        return cls(LocalEngine(), list(map(CodedChunk, *views)), sizes, whole)

    def counts(self) -> list[Floats]:
        return self._counts

    @cached_property
    def _counts(self) -> list[Floats]:
        return total(self.engine.run(partial(_counts, sizes=self.sizes), self.chunks))

    def sample(self, totals: Totals) -> "BinnedDesign":
        """In this process: at most about SAMPLE_ROWS of each class, weighted to the mix of all rows."""
        return _gathered(list(self.engine.run(partial(_pick, rates=_rates(totals)), self.chunks)), self.sizes, totals)

    def joined(self) -> CodedChunk:
        """The chunks of a sample, end to end."""
        return self.whole or _joined(self.chunks)

    def only(self, features: list[int]) -> "BinnedDesign":
        if features == list(range(len(self.sizes))):
            return self
        chunks = self.engine.hold(partial(_only, features=features), self.chunks)
        return BinnedDesign(self.engine, chunks, [self.sizes[feature] for feature in features])

    def recoded(self, into: dict[int, Ints]) -> "BinnedDesign":
        """These features only, each with its bins merged as its array says."""
        chunks = self.engine.hold(partial(_recode, into=into), self.chunks)
        return BinnedDesign(self.engine, chunks, [int(codes.max()) + 1 for codes in into.values()])

    def indicators(self) -> Design:
        """An intercept, then a coefficient for every bin of every feature."""
        return lambda beta, inform: self._total(partial(_indicator_moments, sizes=self.sizes, beta=beta, inform=inform))

    def valued(self, values: Sequence[Floats]) -> Design:
        """An intercept, then a coefficient for each feature, whose bins have these values."""
        return lambda beta, inform: self._total(partial(_valued_moments, values=values, beta=beta, inform=inform))

    def intercept(self, values: Sequence[Floats], start: float) -> float:
        """The one that makes the mean PD equal the bad rate, where the bins have these log-odds."""
        sums = self.engine.hold(partial(_summed, values=values), self.chunks)

        def design(beta: Floats, inform: bool) -> LikelihoodDerivatives:
            return total(self.engine.run(partial(_intercept_moments, intercept=beta[0]), sums, self.chunks))

        return float(solve(design, np.array([start]), np.zeros((1, 1)), tolerance=1e-3).coefficients[0])

    def inflation(self, values: Sequence[Floats]) -> Floats:
        """The variance inflation factor of each feature, whose bins have these values."""
        # With every coefficient at 0 all rows have one variance, so the information holds the weighted cross-products.
        products = self.valued(values)(np.zeros(len(values) + 1), True).information
        assert products is not None
        covariance = products[1:, 1:] - np.outer(products[0, 1:], products[0, 1:]) / products[0, 0]
        # A constant's variance is rounding error, and would correlate with anything.
        covariance += np.diag(np.diag(covariance) <= 1e-12 * products[0, 0]) * products[0, 0]
        spread = np.sqrt(np.diag(covariance))
        return np.diag(np.linalg.inv(covariance / np.outer(spread, spread) + 1e-12 * np.eye(len(spread))))

    def _total(self, function: Any) -> LikelihoodDerivatives:
        return total(self.engine.run(function, self.chunks))


def _rates(totals: Totals) -> Floats:
    return np.minimum(SAMPLE_ROWS / totals.rows, 1)


def sampled_share(totals: Totals) -> float:
    """The share of the evidence in all the rows that a sample holds."""
    return float((1 / totals.effective).sum() / (1 / (_rates(totals) * totals.effective)).sum())


def _gathered(parts: list[CodedChunk], sizes: list[int], totals: Totals) -> BinnedDesign:
    """The weights add up to what the sample is worth. If they stood for all rows, noise would pass every test."""
    rows = _joined([replace(part, codes=part.codes[:0]) for part in parts])
    weight = rows.weights() * (sampled_share(totals) / _rates(totals))[rows.bad.astype(int)]
    order, codes = np.argsort(rows.draw), np.empty((len(sizes), len(weight)), parts[0].codes.dtype)
    for feature, own in enumerate(codes):  # one at a time, which spares a copy of them all
        np.concatenate([part.codes[feature] for part in parts]).take(order, out=own, mode="wrap")
    return BinnedDesign.in_pieces(CodedChunk(codes, rows.bad[order], weight[order], rows.draw[order]), sizes)


def _joined(parts: list[CodedChunk]) -> CodedChunk:
    if len(parts) == 1:
        return parts[0]
    arrays = [(part.codes, part.bad, part.weights(), part.draw) for part in parts]
    return CodedChunk(*(np.concatenate(each, axis=-1) for each in zip(*arrays, strict=True)))


def _code_drawn(chunk: Chunk, bins: dict[str, Bins], unit: float, rates: Floats) -> CodedChunk:
    picked = _is_drawn(chunk, rates)
    return _code(chunk if picked.all() else chunk.take(picked), bins, unit)


def _code(chunk: Chunk, bins: dict[str, Bins], unit: float) -> CodedChunk:
    codes = np.empty((len(bins), len(chunk)), np.min_scalar_type(max(each.size for each in bins.values())))
    for own, (name, each) in zip(codes, bins.items(), strict=True):
        own[:] = each.codes(chunk.column(name))
    return CodedChunk(codes, chunk.bad, None if chunk.weight is None else chunk.weight / unit, chunk.draw)


def _counts(chunk: CodedChunk, sizes: list[int]) -> list[Floats]:
    return [count(codes, chunk.bad, chunk.weight, size) for codes, size in zip(chunk.codes, sizes, strict=True)]


def _pick(chunk: CodedChunk, rates: Floats) -> CodedChunk:
    rows = np.flatnonzero(_is_drawn(chunk, rates))
    return CodedChunk(chunk.codes.take(rows, axis=1), chunk.bad[rows], chunk.weights()[rows], chunk.draw[rows])


def _is_drawn(chunk: Chunk | CodedChunk, rates: Floats) -> Mask:
    return drawn(chunk.draw, rates.take(chunk.bad.view(np.uint8)))


def _only(chunk: CodedChunk, features: list[int]) -> CodedChunk:
    return replace(chunk, codes=chunk.codes[features])


def _recode(chunk: CodedChunk, into: dict[int, Ints]) -> CodedChunk:
    codes = [merged.astype(chunk.codes.dtype).take(chunk.codes[feature]) for feature, merged in into.items()]
    return replace(chunk, codes=np.array(codes))


def _valued_moments(chunk: CodedChunk, values: Sequence[Floats], beta: Floats, inform: bool) -> LikelihoodDerivatives:
    matrix = np.ones((len(values) + 1, len(chunk.bad)))
    for row, table, codes in zip(matrix[1:], values, chunk.codes, strict=True):
        table.take(codes, out=row, mode="clip")
    log_likelihood, residual, variance = row_terms(beta @ matrix, chunk.bad, chunk.weights())
    gradient = matrix @ residual
    if inform:
        matrix *= np.sqrt(variance)
    return LikelihoodDerivatives(log_likelihood, gradient, matrix @ matrix.T if inform else None)


def _summed(chunk: CodedChunk, values: Sequence[Floats]) -> Floats:
    summed = np.zeros(len(chunk.bad))
    for table, codes in zip(values, chunk.codes, strict=True):
        summed += look_up(table, codes)
    return summed


def _intercept_moments(summed: Floats, chunk: CodedChunk, intercept: float) -> LikelihoodDerivatives:
    log_likelihood, residual, variance = row_terms(intercept + summed, chunk.bad, chunk.weights())
    return LikelihoodDerivatives(log_likelihood, np.array([residual.sum()]), np.array([[variance.sum()]]))


def _indicator_moments(chunk: CodedChunk, sizes: list[int], beta: Floats, inform: bool) -> LikelihoodDerivatives:
    starts = np.cumsum([1, *sizes], dtype=np.int32)
    log_odds = beta[0] + _summed(chunk, np.split(beta, starts[:-1])[1:])
    log_likelihood, residual, variance = row_terms(log_odds, chunk.bad, chunk.weights())
    by_bin = [sums(codes, residual, size) for codes, size in zip(chunk.codes, sizes, strict=True)]
    information = _indicator_information(chunk.codes, starts, variance) if inform else None
    return LikelihoodDerivatives(log_likelihood, np.concatenate([[residual.sum()], *by_bin]), information)


def _indicator_information(codes: Ints, starts: Ints, variance: Floats) -> Floats:
    """Two-way sums of the variance. `starts` has each feature's first column, and last the number of columns."""
    size, columns, repeated = starts[-1], codes + starts[:-1, None], np.tile(variance, len(codes))
    upper = np.zeros((size, size))
    for number, own in enumerate(codes):
        rows = upper[starts[number] : starts[number + 1]].ravel()
        cells = (own * size + columns[number:]).ravel()
        # A sparse row adds up the values that share a cell. It is quicker than numpy's ways, and frees the GIL.
        ends = np.array([0, len(cells)], np.int32)
        csr_array((repeated[: len(cells)], cells, ends), (1, len(rows))).toarray(out=rows[None])
    upper[0] = np.diag(upper)
    upper[0, 0] = variance.sum()
    return mirrored(upper)
