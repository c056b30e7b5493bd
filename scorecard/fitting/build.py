"""From screened training rows to a card."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from scorecard.binning.woe import BAD, GOOD
from scorecard.card.baseline import Applicants, Baseline
from scorecard.card.card import Card
from scorecard.card.scale import Scale
from scorecard.card.scorer import Scorer
from scorecard.config.settings import Settings
from scorecard.data.sample import Totals
from scorecard.data.table import Table
from scorecard.engines.local import total
from scorecard.findings import Finding
from scorecard.fitting.by_hand import with_points_by_hand
from scorecard.fitting.choice import Choice, choose, nothing_usable, one_thread
from scorecard.fitting.labelling import labelled
from scorecard.fitting.points import to_characteristics
from scorecard.fitting.policy import with_cutoff, with_knock_outs, with_policy
from scorecard.fitting.rejects import KnownGoodBad, infer, refit, together
from scorecard.fitting.score_counts import ScoreCounts, costs_for, rounded
from scorecard.fitting.terms import Regression
from scorecard.metrics.ranking import gini_of
from scorecard.regression.design import BinnedDesign, CodedChunk
from scorecard.screening.screen import Screening, screen_table
from scorecard.selection.decisions import one_bin


@dataclass(frozen=True)
class FitResult:
    """A fitted card and the search behind it. `scores` are the training rows', in the file's own mix of classes."""

    card: Card
    choice: Choice
    regression: Regression
    scores: ScoreCounts
    train: Table
    missed_target: str
    """Why no cut-off meets the policy, if none does. The card then has the nearest, which will do for a refit."""
    inferred: ScoreCounts | None = None
    """The rejects' inferred goods and bads at each score."""
    known: KnownGoodBad | None = None
    """What the inference started from, where there are rejects."""

    @property
    def findings(self) -> list[Finding]:
        return self.regression.findings


def fit_card(train: Table, settings: Settings) -> Card:
    return build_card(train, screen_table(train, None, settings, sensitivity=False), settings).card


def build_card(train: Table, screening: Screening, settings: Settings) -> FitResult:
    with one_thread():
        return card_from(choose(train, screening, settings), train, screening, settings)


def card_from(choice: Choice, train: Table, screening: Screening, settings: Settings) -> FitResult:
    """All that follows the search, which the policy has no part in."""
    with one_thread():
        names, terms = choice.method.problem.pool.names, choice.regression.terms
        terms = sorted(terms, key=lambda term: (-round(term.statistics.chi_square, 4), term.candidate.name))
        rows = choice.method.problem.rows.recoded(
            {names.index(term.candidate.name): term.coarse.into for term in terms}
        )
        rejects = None
        if train.rejects:
            bins = {term.candidate.name: term.coarse.bins for term in terms}
            rejects = BinnedDesign.of(train.rejects, bins, screening.totals.unit)
        known = KnownGoodBad(replace(choice.regression, terms=terms), rows, rejects)
        result = _finished(choice, known, train, screening.totals, settings)
    if np.count_nonzero(result.scores.weight.any(axis=1)) == 1:
        raise nothing_usable(screening, choice.decisions | dict.fromkeys(result.card.features, one_bin()))
    return replace(result, card=labelled(result.card, screening.sample, settings))


def with_other_rejects(fitted: FitResult, totals: Totals, settings: Settings) -> FitResult:
    """The same features and bins, under other settings for the rejects."""
    assert fitted.known
    with one_thread():
        return _finished(fitted.choice, fitted.known, fitted.train, totals, settings)


def _finished(choice: Choice, known: KnownGoodBad, train: Table, totals: Totals, settings: Settings) -> FitResult:
    """Infers the rejects, sets points by hand, scales, and chooses the cut-off."""
    scale, bad_factor = Scale(**settings.scale.model_dump()), totals.bad_factor(settings.model.population_bad_rate)
    regression, rows, inferred = known.regression, known.loans, infer(known, settings.rejects)
    if inferred:
        regression, rows = refit(known, inferred, settings.model.method), together(known.loans, inferred)
    regression = with_points_by_hand(regression, rows, scale, np.log(bad_factor))
    items = to_characteristics(regression.terms, regression.intercept + np.log(bad_factor), scale, totals.unit)
    card = Card(
        method=settings.model.method, target=settings.target, reading=settings.data, scale=scale, characteristics=items
    )

    def counted(design: BinnedDesign) -> ScoreCounts:
        return total(design.engine.run(partial(_count_scores, scorer=card.scorer, unit=totals.unit), design.chunks))

    scores, inferred_scores = counted(known.loans), counted(inferred) if inferred else None
    population = scores + inferred_scores if inferred_scores else scores.reweighted(bad_factor)
    costs, baseline = costs_for(settings, population), _baseline(scores, totals, bad_factor)
    if known.rejects:
        scores = replace(scores, rejects=counted(known.rejects))
        odds_factor = settings.rejects.odds_factor if settings.rejects and inferred else 1
        baseline = _with_applicants(baseline, scores, together(known.loans, known.rejects), odds_factor)
    card = with_policy(card.model_copy(update={"costs": costs, "baseline": baseline}), train.derived, settings)
    if card.knock_outs:
        scores, inferred_scores = with_knock_outs(card.scorer, train, scores, inferred_scores)
    card, fault = with_cutoff(card, scores, inferred_scores, settings)
    return FitResult(card, choice, regression, scores, train, fault, inferred_scores, known if known.rejects else None)


def _with_applicants(baseline: Baseline, scores: ScoreCounts, rows: BinnedDesign, odds_factor: float) -> Baseline:
    everyone = scores.applicants
    weight = everyone.weight.sum(axis=1)
    used = weight > 0
    bins = [rounded(counts.sum(axis=1) * baseline.unit) for counts in rows.counts()]
    changes = {
        "scores": tuple(scores.scores[used].tolist()),
        "good": rounded(scores.weight[used, GOOD]),
        "bad": rounded(scores.weight[used, BAD]),
        "effective_rows": round(float(weight.sum() ** 2 / everyone.squares.sum()), 3),
        "applicants": Applicants(weight=rounded(weight[used]), bins=bins, odds_factor=odds_factor),
    }
    return baseline.model_copy(update=changes)


def _baseline(scores: ScoreCounts, totals: Totals, bad_factor: float) -> Baseline:
    by_score, population = scores.by_score(), scores.reweighted(bad_factor)
    return Baseline(
        scores=(-by_score.risk).astype(int).tolist(),
        good=rounded(by_score.good),
        bad=rounded(by_score.bad),
        rows=int(totals.rows.sum()),
        effective_rows=round(population.weight.sum() ** 2 / population.squares.sum(), 3),
        unit=float(f"{totals.unit:.10g}"),
        bad_factor=bad_factor,
        train_gini=round(gini_of(by_score), 8),
    )


def _count_scores(chunk: CodedChunk, scorer: Scorer, unit: float) -> ScoreCounts:
    weight = None if chunk.weight is None else chunk.weight * unit
    return ScoreCounts.of(scorer, scorer.add_up(list(chunk.codes)), chunk.bad, weight)
