"""Points that the analyst sets, and the refit of the rest of the card around them."""

from dataclasses import replace

import numpy as np

from scorecard.binning.optimal import MIN_STEP
from scorecard.card.scale import Scale, factor
from scorecard.columns import Floats
from scorecard.fitting.order import TINY
from scorecard.fitting.points import neutral_points
from scorecard.fitting.terms import Regression, Term
from scorecard.regression.design import BinnedDesign


def with_points_by_hand(regression: Regression, rows: BinnedDesign, scale: Scale, shift: float) -> Regression:
    """`rows` have the card's bins. `shift` takes the intercept from the file's mix of classes to the population's.

    The other bins of an edited characteristic keep their points. Each other characteristic is stretched or shrunk to
    make up for the edit, which keeps its bins in order, and together they bring the mean PD back to the bad rate.
    """
    terms = regression.terms
    neutral = neutral_points(regression.intercept + shift, len(terms), scale)
    risks = [_edited(term, neutral, scale) for term in terms]
    edited = np.array([term.candidate.feature.has_points_by_hand for term in terms])
    edited |= [not np.array_equal(risk, term.risk) for risk, term in zip(risks, terms, strict=True)]
    if not edited.any():
        return regression
    stretch = _stretches(regression, risks, edited, rows)
    risks = [each * risk for each, risk in zip(stretch, risks, strict=True)]
    intercept = rows.intercept(risks, regression.intercept)
    # The new intercept moves every characteristic's points alike. Those with given points must stay where they are.
    fixed = np.array([term.candidate.feature.has_points_by_hand for term in terms])
    moved = (intercept - regression.intercept) / len(terms)
    offsets = np.where(fixed, -moved, moved * fixed.sum() / max((~fixed).sum(), 1))
    changed = []
    for term, risk, offset, each in zip(terms, risks, offsets, stretch, strict=True):
        errors = np.where(np.isclose(risk, each * term.risk), each * term.std_errors, 0)
        statistics = term.statistics
        if statistics.coefficient and statistics.std_error:
            scaled = {"coefficient": each * statistics.coefficient, "std_error": each * statistics.std_error}
            statistics = statistics.model_copy(update=scaled)
        changed.append(replace(term, risk=risk + offset, std_errors=errors, statistics=statistics))
    return replace(regression, terms=changed, intercept=intercept)


def _edited(term: Term, neutral: float, scale: Scale) -> Floats:
    """Given points come first, so that `worst` is the worst of those too."""
    risk, tied = term.risk.copy(), term.coarse.tied
    asked = [(tied == term.coarse.levels[code], each) for code, each in term.candidate.treatments.items()]
    for bins, treatment in asked:
        if isinstance(treatment, int):
            risk[bins] = (neutral - treatment) / factor(scale)
        elif treatment == "neutral":
            risk[bins] = 0
    worst = (
        np.array([bins for bins, treatment in asked if treatment == "worst"], bool).reshape(-1, len(risk)).any(axis=0)
    )
    risk[worst] = risk[~worst].max()
    return risk


def _stretches(regression: Regression, risks: list[Floats], edited: np.ndarray, rows: BinnedDesign) -> Floats:
    """The factors that bring the edited card closest to the fitted one, in least squares weighted by information."""
    before = [term.risk for term in regression.terms]
    both = rows.only([*range(len(risks)), *np.flatnonzero(edited)])
    changes = [risks[number] - before[number] for number in np.flatnonzero(edited)]
    fitted = np.concatenate([[regression.intercept], np.ones(len(risks)), np.zeros(len(changes))])
    information = both.valued([*before, *changes])(fitted, True).information
    assert information is not None
    free = np.flatnonzero(np.append(True, ~edited))
    pull = information[free, 1 + len(risks) :].sum(axis=1)
    stretch = np.ones(len(risks))
    stretch[~edited] -= np.linalg.lstsq(information[np.ix_(free, free)], pull, rcond=None)[0][1:]
    return np.maximum(stretch, [min(MIN_STEP / _smallest_step(term), 1) for term in regression.terms])


def _smallest_step(term: Term) -> float:
    risk = term.risk[term.coarse.bins.ordinary]
    steps = np.abs(np.diff(risk if term.coarse.bins.kind == "numeric" else np.sort(risk)))
    return float(steps[steps > TINY].min(initial=np.inf))
