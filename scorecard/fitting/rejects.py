"""Reject inference: outcomes for the declined applicants, and the card's points refitted with them.

Features, bins, tests and standard errors all come from the loans with a real outcome, before any of this runs.
"""

from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
from scipy.special import expit, logit

from scorecard.binning.woe import BAD, count
from scorecard.columns import Floats, Ints
from scorecard.config.sections import Rejects
from scorecard.data.sample import drawn
from scorecard.engines.local import total
from scorecard.fitting.levels import FEWEST_ROWS, Levels
from scorecard.fitting.order import TINY
from scorecard.fitting.terms import Regression, Term
from scorecard.options import Method
from scorecard.regression.design import BinnedDesign, CodedChunk
from scorecard.regression.projection import project
from scorecard.regression.solver import LikelihoodDerivatives, block_diagonal, ridge, solve

# Parcelling's bands of log-odds. The odds double every two bands, and the middles run from 1 in 30,000 to its inverse.
_BAND_WIDTH = np.log(2) / 2
_BAND_MIDDLES = np.arange(-30, 31) * _BAND_WIDTH
# The information that holds each level to its points from the loans alone, so that a few rejects can't carry it far.
_RIDGE = 1.0


@dataclass(frozen=True)
class KnownGoodBad:
    """The regression on the loans with a known outcome, with those loans and any rejects in the card's bins."""

    regression: Regression
    loans: BinnedDesign
    rejects: BinnedDesign | None

    @property
    def coefficients(self) -> Floats:
        """The intercept, then the log-odds of every bin."""
        return np.concatenate([[self.regression.intercept], *(term.risk for term in self.regression.terms)])

    @cached_property
    def derivatives(self) -> tuple[LikelihoodDerivatives, LikelihoodDerivatives]:
        """Of the loans and of the rejects, at those coefficients. Every refit starts here, whatever is inferred."""
        assert self.rejects
        return self.loans.indicators()(self.coefficients, True), self.rejects.indicators()(self.coefficients, True)


def together(first: BinnedDesign, second: BinnedDesign) -> BinnedDesign:
    return BinnedDesign(first.engine, first.chunks + second.chunks, first.sizes)


def infer(known: KnownGoodBad, settings: Rejects | None) -> BinnedDesign | None:
    """The rejects with outcomes, at `odds_factor` times the odds of bad of loans with the same score."""
    if not known.rejects or not settings or settings.method == "none":
        return None
    model = _LogOdds(known.regression.intercept, [term.risk for term in known.regression.terms])
    engine, shift = known.rejects.engine, np.log(settings.odds_factor)
    if settings.method == "fuzzy":
        outcomes = partial(_fuzzy, model=model, shift=shift)
    else:
        counts = total(engine.run(partial(_count_bands, model=model), known.loans.chunks))
        # The worst bands hold many rejects and few loans, so a thin band's bad rate leans on the card's own PD.
        rates = (counts[:, BAD] + FEWEST_ROWS * expit(_BAND_MIDDLES)) / (counts.sum(axis=1) + FEWEST_ROWS)
        outcomes = partial(_parcelled, model=model, rates=expit(logit(rates) + shift))
    return BinnedDesign(engine, engine.hold(outcomes, known.rejects.chunks), known.rejects.sizes)


@dataclass(frozen=True)
class _LogOdds:
    """The log-odds of bad that a regression gives rows."""

    intercept: float
    risks: list[Floats]

    def of(self, chunk: CodedChunk) -> Floats:
        terms = [risk.take(codes) for risk, codes in zip(self.risks, chunk.codes, strict=True)]
        return self.intercept + np.sum(terms, axis=0)

    def bands(self, chunk: CodedChunk) -> Ints:
        return np.searchsorted(_BAND_MIDDLES[:-1] + _BAND_WIDTH / 2, self.of(chunk).round(9))


def _fuzzy(chunk: CodedChunk, model: _LogOdds, shift: float) -> CodedChunk:
    """Each reject twice: as a good and as a bad, sharing its weight by its PD."""
    pd = expit(model.of(chunk) + shift)
    weight = np.concatenate([(1 - pd) * chunk.weights(), pd * chunk.weights()])
    return CodedChunk(np.tile(chunk.codes, 2), np.repeat([False, True], len(pd)), weight, np.tile(chunk.draw, 2))


def _count_bands(chunk: CodedChunk, model: _LogOdds) -> Floats:
    return count(model.bands(chunk), chunk.bad, chunk.weight, len(_BAND_MIDDLES))


def _parcelled(chunk: CodedChunk, model: _LogOdds, rates: Floats) -> CodedChunk:
    """Each reject as a good or a bad, drawn at its band's rate."""
    return replace(chunk, bad=drawn(chunk.draw, rates[model.bands(chunk)]))


def refit(known: KnownGoodBad, inferred: BinnedDesign, method: Method) -> Regression:
    """The regression on loans and inferred rejects together, in the same bins and under the same rules on points.

    A free refit would undo the smoothing. So the loans' gradient at the known fit, which is the pull that smoothing
    and the rules held back, is taken off the likelihood: rejects that agree with the card then leave it as it is.

    Outcomes add to the log-likelihood only the log-odds of the bads, summed. So each step goes over the rejects as they
    were read, and not over the two copies that fuzzy inference makes, and the inferred bads come in as counts.
    """
    assert known.rejects
    regression, fitted = known.regression, known.coefficients
    freedoms = [_by_level(term) if method == "joint" else _by_coefficient(term) for term in regression.terms]
    to_bins = block_diagonal([np.ones((1, 1)), *(each.to_bins for each in freedoms)])
    (of_loans, of_rejects), likelihood = known.derivatives, together(known.loans, known.rejects).indicators()
    pull = _bads(inferred) - _bads(known.rejects) - of_loans.gradient

    def design(moves: Floats, inform: bool) -> LikelihoodDerivatives:
        found = likelihood(fitted + to_bins @ moves, inform) if moves.any() else of_loans + of_rejects
        return LikelihoodDerivatives(
            found.log_likelihood + float(pull @ to_bins @ moves),
            (found.gradient + pull) @ to_bins,
            None if found.information is None else to_bins.T @ found.information @ to_bins,
        )

    start = np.concatenate([[0], *(each.start for each in freedoms)])
    penalty = ridge(len(start), _RIDGE)
    solution = solve(design, np.zeros(len(start)), penalty)
    rules = block_diagonal([np.empty((0, 1)), *(each.rules for each in freedoms)])
    moves = project(start + solution.coefficients, solution.information + penalty, rules) - start
    _, *of_each = np.split(moves, np.cumsum([1, *(len(each.start) for each in freedoms)])[:-1])
    terms = [_moved(*parts) for parts in zip(regression.terms, freedoms, of_each, strict=True)]
    # The loans' own gap between mean PD and bad rate is 0, so this keeps the intercept that the refit would give.
    intercept = together(known.loans, inferred).intercept([term.risk for term in terms], fitted[0])
    return replace(regression, terms=terms, intercept=intercept)


def _bads(rows: BinnedDesign) -> Floats:
    """The weight of the bads behind each coefficient: all of them, then those in every bin."""
    by_bin = [counts[:, BAD] for counts in rows.counts()]
    return np.concatenate([[by_bin[0].sum()], *by_bin])


@dataclass(frozen=True)
class _Freedom:
    """How a term may move: its parameters at the `start`, their effect on its bins, and `rules` @ parameters ≥ 0."""

    start: Floats
    to_bins: Floats
    rules: Floats
    levels: Levels | None = None


def _by_coefficient(term: Term) -> _Freedom:
    """A multiple of the term, which can't change sign."""
    return _Freedom(np.ones(1), term.risk[:, None], np.ones((1, 1)))


def _by_level(term: Term) -> _Freedom:
    """Each estimated level, about a neutral 0."""
    if np.ptp(term.risk) < TINY:
        return _by_coefficient(term)
    levels, risk = Levels.of(term.candidate, term.coarse), np.zeros(term.coarse.size)
    risk[term.coarse.tied] = term.risk
    centred = ((np.eye(len(risk)) - levels.weights) * levels.estimated[:, None])[:, levels.estimated]
    pairs = np.array(levels.orderings(risk), int).reshape(-1, 2)
    rules = centred[pairs[:, 0]] - centred[pairs[:, 1]]
    return _Freedom(risk[levels.estimated], centred[term.coarse.tied], rules, levels)


def _moved(term: Term, freedom: _Freedom, moves: Floats) -> Term:
    """Its test and its standard errors stay those of the loans."""
    risk, statistics = term.risk + freedom.to_bins @ moves, term.statistics
    if freedom.levels:
        by_level = np.zeros(term.coarse.size)
        by_level[term.coarse.tied] = risk
        risk = freedom.levels.with_neutral(by_level, 0)[term.coarse.tied]
    elif statistics.coefficient:
        statistics = statistics.model_copy(update={"coefficient": statistics.coefficient * (1 + moves[0])})
    return replace(term, risk=risk, statistics=statistics)
