"""How much of a card rests on the assumption about its rejects, and where no loan speaks for them."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from scorecard.binning.woe import BAD
from scorecard.card.card import Card
from scorecard.data.train_test import TEST, TITLES
from scorecard.evaluation.holdout import HoldoutResult
from scorecard.findings import Finding
from scorecard.fitting.build import FitResult, with_other_rejects
from scorecard.fitting.levels import FEWEST_ROWS
from scorecard.fitting.score_counts import score_counts
from scorecard.metrics.ranking import gini_of
from scorecard.wording import listed

_FACTORS = (1.0, 1.5, 2.0, 3.0, 4.0)
# A bin that has too few loans to judge is reported if it holds this share of the rejects.
_SHARE_OF_REJECTS = 0.05


@dataclass(frozen=True)
class FactorEffect:
    """The card that one factor on the rejects' odds gives. An `odds_factor` of None is no inference.

    `approval_rate` is of all training applicants, at the cut-off of the run's own card. `gini` is on test loans.
    """

    odds_factor: float | None
    card: Card
    inferred_bad_rate: float | None
    approval_rate: float
    gini: float | None


def factor_effects(run: HoldoutResult) -> list[FactorEffect]:
    rejects = run.settings.rejects
    if not rejects or not run.fit_result.inferred:
        return []
    effects = []
    for factor in (None, *sorted({*_FACTORS, rejects.odds_factor})):
        changed = rejects.model_copy(update={"odds_factor": factor} if factor else {"method": "none"})
        fitted = run.fit_result
        if factor != rejects.odds_factor:
            settings = run.settings.model_copy(update={"rejects": changed})
            fitted = with_other_rejects(fitted, run.screening.totals, settings)
        gini = float(gini_of(score_counts(fitted.card.scorer, run.tables[TEST]).by_score())) if run.test else None
        approval_rate = float(fitted.scores.approval_rate(run.card.cutoff))
        effects.append(FactorEffect(factor, fitted.card, inferred_bad_rate(fitted), approval_rate, gini))
    return effects


def inferred_bad_rate(fitted: FitResult) -> float | None:
    """Of the training rejects."""
    return float(fitted.inferred.weight[:, BAD].sum() / fitted.inferred.weight.sum()) if fitted.inferred else None


def approval_rate(run: HoldoutResult) -> float:
    """Of all applicants, in every sample."""
    sides = [run.train.counts, *(held.performance.counts for held in run.held_out.values())]
    weights = [counts.applicants.weight.sum() for counts in sides]
    return float(np.average([counts.approval_rate(run.card.cutoff) for counts in sides], weights=weights))


def reject_findings(run: HoldoutResult) -> Iterator[Finding]:
    for name, table in run.tables.items():
        if run.dataset.table.rejects and not table.rejects:
            text = f"No reject is among the {TITLES[name]} rows, so their approval rate and PSI are of loans alone."
            yield Finding("sample_without_rejects", text)
    known = run.fit_result.known
    if not known or not known.rejects:
        return
    for item, loans, rejects in zip(
        run.card.characteristics, known.loans.counts(), known.rejects.counts(), strict=True
    ):
        shares = rejects.sum(axis=1) / rejects.sum()
        blind = (loans.sum(axis=1) < FEWEST_ROWS) & (shares >= _SHARE_OF_REJECTS)
        if blind.any():
            bins = listed((item.bins.labels[code] for code in np.flatnonzero(blind)), 4)
            text = f"{shares[blind].sum():.0%} of the rejects are in {bins}, where too few loans show what the risk is."
            yield Finding("only_rejects", text, item.name)
