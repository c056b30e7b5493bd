"""From screened training rows to a card."""

from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np
from threadpoolctl import ThreadpoolController

from scorecard.card.baseline import Baseline
from scorecard.card.card import Card
from scorecard.card.scale import Scale
from scorecard.card.scorer import Scorer
from scorecard.config.settings import Settings
from scorecard.data.sample import Totals
from scorecard.data.table import Table
from scorecard.engines.local import total
from scorecard.errors import NothingUsableError
from scorecard.findings import Finding
from scorecard.fitting.by_hand import with_points_by_hand
from scorecard.fitting.candidate import Candidate, FitConstraints
from scorecard.fitting.fine_classing import fine_bins
from scorecard.fitting.joint.fit import fit_joint
from scorecard.fitting.points import to_characteristics
from scorecard.fitting.score_counts import ScoreCounts, cheapest_cutoff, costs_for
from scorecard.fitting.terms import Regression
from scorecard.fitting.woe import fit_woe
from scorecard.metrics.ranking import gini_of
from scorecard.regression.design import BinnedDesign, CodedChunk
from scorecard.screening.screen import Screening, screen_table
from scorecard.selection.decisions import SELECTED, Decision, one_bin
from scorecard.selection.shortlist import shortlist

_REASONS_SHOWN = 15


@dataclass(frozen=True)
class FitResult:
    """A fitted card, with a decision on every screened feature.

    `scores` are the training rows', in the file's own mix of classes.
    """

    card: Card
    decisions: dict[str, Decision]
    regression: Regression
    scores: ScoreCounts

    @property
    def findings(self) -> list[Finding]:
        return self.regression.findings


def fit_card(train: Table, settings: Settings) -> Card:
    return build_card(train, screen_table(train, None, settings, sensitivity=False), settings).card


def build_card(train: Table, screening: Screening, settings: Settings) -> FitResult:
    # The matrices are small, so more threads would only slow them, and would make last digits depend on their number.
    with _thread_pools().limit(limits=1, user_api="blas"):
        names, decisions = shortlist(screening, settings)
        if not names:
            raise _nothing_usable(screening, decisions)
        rules = FitConstraints.of(settings, screening)
        method = fit_joint if settings.model.method == "joint" else fit_woe
        candidates, rows = candidates_for(names, train, screening, settings, rules)
        regression = method(candidates, rows, rows.sample(screening.totals), rules)
    decisions |= regression.decisions
    if not regression.terms:
        raise _nothing_usable(screening, decisions)
    terms = sorted(regression.terms, key=lambda term: (-round(term.statistics.chi_square, 4), term.candidate.name))
    final = rows.recoded({names.index(term.candidate.name): term.coarse.into for term in terms})
    shift = np.log(screening.totals.bad_factor(settings.model.population_bad_rate))
    regression = with_points_by_hand(
        replace(regression, terms=terms), final, Scale(**settings.scale.model_dump()), shift
    )
    card, scores = _scaled(regression, final, screening.totals, settings)
    if len(card.baseline.scores) == 1:
        raise _nothing_usable(screening, decisions | dict.fromkeys(card.features, one_bin()))
    for item in card.characteristics:
        assert item.statistics
        how = "Forced by the config" if item.name in settings.forced else "Chosen"
        reason = f"{how}, with a chi-square of {item.statistics.chi_square:,.1f} beside the other features."
        decisions[item.name] = Decision(SELECTED, reason, "Chi-square", item.statistics.chi_square)
    return FitResult(card, {name: decisions[name] for name in screening.features}, regression, scores)


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


def candidates_for(
    names: list[str], train: Table, screening: Screening, settings: Settings, rules: FitConstraints
) -> tuple[list[Candidate], BinnedDesign]:
    fine = {name: fine_bins(screening.features[name], screening.sample, rules.limits, settings) for name in names}
    rows = BinnedDesign.of(train, {name: each.bins for name, each in fine.items()}, screening.totals.unit)
    candidates = []
    for name, counts in zip(names, rows.counts(), strict=True):
        feature = settings.feature(name)
        if fine[name].bins.kind == "numeric" and feature.trend == "auto":
            feature = feature.model_copy(update={"trend": settings.model.trend})
        candidates.append(Candidate(name, feature, fine[name], counts, settings.is_age(name)))
    return candidates, rows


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


def _nothing_usable(screening: Screening, decisions: dict[str, Decision]) -> NothingUsableError:
    lines = [f"{name}: {decisions[name].reason}" for name in list(screening.features)[:_REASONS_SHOWN]]
    if more := len(screening.features) - len(lines):
        lines.append(f"and {more:,} more")
    heading = "No feature is usable, so there is no card. " + (
        "Add features, or change what keeps these out:" if lines else "The data has no column that can be a candidate."
    )
    return NothingUsableError("\n- ".join([heading, *lines]))
