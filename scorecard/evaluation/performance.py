"""A card's figures on a set of rows, with bootstrap intervals."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from scipy.special import betaincinv

from scorecard.card.card import Card
from scorecard.card.scorer import Scorer
from scorecard.data.table import Table
from scorecard.evaluation.intervals import Interval, intervals
from scorecard.fitting.score_counts import ScoreCounts, confusion_at, score_counts, with_pd
from scorecard.metrics import calibration, ranking
from scorecard.metrics.confusion import Confusion
from scorecard.metrics.threshold_counts import ThresholdCounts, ratio

NAMES = {
    "auc": "AUC",
    "gini": "Gini",
    "ks": "KS",
    "average_precision": "Average precision",
    "break_even": "Break-even point",
    "brier": "Brier score",
    "log_loss": "Log loss",
    "mean_pd": "Mean PD",
    "bad_rate": "Bad rate",
    "approval_rate": "Approval rate",
    "approved_bad_rate": "Bad rate among approved",
    "accuracy": "Accuracy",
    "error_rate": "Error rate",
    "precision": "Precision",
    "recall": "Recall",
    "specificity": "Specificity",
    "f1": "F1",
    "f2": "F2",
    "cost": "Expected cost",
}


@dataclass(frozen=True)
class Performance:
    """A card's figures on some rows, with any 95% `intervals`. `counts` are in the population's mix of classes."""

    counts: ScoreCounts
    figures: dict[str, float]
    confusion: Confusion
    intervals: dict[str, Interval]


def measure(card: Card, counts: ScoreCounts, *, resamples: int = 0, seed: int = 0) -> Performance:
    by_threshold = counts.by_score()
    figures = {name: float(value) for name, value in _figures(card, by_threshold).items()}
    found = intervals(counts, partial(_figures, card), resamples, seed)
    if counts.knocked_out:
        # Rules change the decisions, but not how the score ranks.
        decided = {name: float(value) for name, value in decision_figures(counts.confusion(card.cutoff), card).items()}
        in_range = card.model_copy(update={"cutoff": max(card.cutoff, counts.lowest)})
        spread = intervals(counts.decided, partial(_figures, in_range), resamples, seed)
        figures, found = figures | decided, found | {name: spread[name] for name in decided if name in spread}
    if counts.rejects:
        figures["approval_rate"] = float(counts.approval_rate(card.cutoff))
        if found:
            found["approval_rate"] = _share_interval(figures["approval_rate"], counts.applicants)
    return Performance(counts, figures, counts.confusion(card.cutoff), found)


def _share_interval(share: float, counts: ScoreCounts) -> Interval:
    """Jeffreys' 95% interval."""
    rows = counts.weight.sum() ** 2 / counts.squares.sum()
    low, high = betaincinv(rows * share + 0.5, rows * (1 - share) + 0.5, [0.025, 0.975])
    return min(float(low), share), max(float(high), share)


def with_rejects(counts: ScoreCounts, scorer: Scorer, table: Table) -> ScoreCounts:
    """The counts of a table's loans, with those of its rejects if it has any."""
    return replace(counts, rejects=score_counts(scorer, table.rejects)) if table.rejects else counts


def decision_figures(confusion: Confusion, card: Card) -> dict[str, Any]:
    assert card.costs
    approved = confusion.tn + confusion.fn
    return {
        "approval_rate": approved / confusion.total,
        "approved_bad_rate": ratio(confusion.fn, approved),
        **{
            name: getattr(confusion, name)
            for name in ("accuracy", "error_rate", "precision", "recall", "specificity", "f1")
        },
        "f2": confusion.f_beta(2),
        "cost": confusion.cost(card.costs.accept_bad, card.costs.reject_good),
    }


def _figures(card: Card, by_score: ThresholdCounts) -> dict[str, Any]:
    by_pd, rows = with_pd(by_score, card.pd_scale), by_score.good + by_score.bad
    return {
        "auc": ranking.auc_of(by_score),
        "gini": ranking.gini_of(by_score),
        "ks": ranking.ks_of(by_score),
        "average_precision": ranking.average_precision_of(by_score),
        "break_even": ranking.break_even_of(by_score),
        "brier": calibration.brier_of(by_pd),
        "log_loss": calibration.log_loss_of(by_pd),
        "mean_pd": (rows * by_pd.risk).sum(axis=-1) / rows.sum(axis=-1),
        "bad_rate": by_score.bad.sum(axis=-1) / rows.sum(axis=-1),
        **decision_figures(confusion_at(by_score, card.cutoff), card),
    }
