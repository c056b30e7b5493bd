"""From screened training rows to a card."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from scorecard.card.baseline import Baseline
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
from scorecard.fitting.points import to_characteristics
from scorecard.fitting.score_counts import ScoreCounts, cheapest_cutoff, costs_for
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

    @property
    def findings(self) -> list[Finding]:
        return self.regression.findings


def fit_card(train: Table, settings: Settings) -> Card:
    return build_card(train, screen_table(train, None, settings, sensitivity=False), settings).card


def build_card(train: Table, screening: Screening, settings: Settings) -> FitResult:
    with one_thread():
        choice = choose(train, screening, settings)
        names, terms = choice.method.problem.pool.names, choice.regression.terms
        terms = sorted(terms, key=lambda term: (-round(term.statistics.chi_square, 4), term.candidate.name))
        rows = choice.method.problem.rows.recoded(
            {names.index(term.candidate.name): term.coarse.into for term in terms}
        )
        scale = Scale(**settings.scale.model_dump())
        shift = np.log(screening.totals.bad_factor(settings.model.population_bad_rate))
        regression = with_points_by_hand(replace(choice.regression, terms=terms), rows, scale, shift)
    card, scores = _scaled(regression, rows, screening.totals, settings)
    if len(card.baseline.scores) == 1:
        raise nothing_usable(screening, choice.decisions | dict.fromkeys(card.features, one_bin()))
    return FitResult(card, choice, regression, scores)


def _scaled(regression: Regression, rows: BinnedDesign, totals: Totals, settings: Settings) -> tuple[Card, ScoreCounts]:
    """`rows` have the card's bins."""
    scale, bad_factor = Scale(**settings.scale.model_dump()), totals.bad_factor(settings.model.population_bad_rate)
    items = to_characteristics(regression.terms, regression.intercept + np.log(bad_factor), scale, totals.unit)
    card = Card(
        method=settings.model.method, target=settings.target, reading=settings.data, scale=scale, characteristics=items
    )
    scores = total(rows.engine.run(partial(_count_scores, scorer=card.scorer, unit=totals.unit), rows.chunks))
    population = scores.reweighted(bad_factor)
    costs, baseline = costs_for(settings, population), _baseline(scores, totals, bad_factor)
    decided = {"cutoff": cheapest_cutoff(population, costs), "costs": costs, "baseline": baseline}
    return card.model_copy(update=decided), scores


def _baseline(scores: ScoreCounts, totals: Totals, bad_factor: float) -> Baseline:
    by_score, population = scores.by_score(), scores.reweighted(bad_factor)
    return Baseline(
        scores=(-by_score.risk).astype(int).tolist(),
        good=[float(f"{count:.10g}") for count in by_score.good],
        bad=[float(f"{count:.10g}") for count in by_score.bad],
        rows=int(totals.rows.sum()),
        effective_rows=round(population.weight.sum() ** 2 / population.squares.sum(), 3),
        unit=float(f"{totals.unit:.10g}"),
        bad_factor=bad_factor,
        train_gini=round(gini_of(by_score), 8),
    )


def _count_scores(chunk: CodedChunk, scorer: Scorer, unit: float) -> ScoreCounts:
    weight = None if chunk.weight is None else chunk.weight * unit
    return ScoreCounts.of(scorer, scorer.add_up(list(chunk.codes)), chunk.bad, weight)
