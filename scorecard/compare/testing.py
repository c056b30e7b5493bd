"""Each model's figures, their intervals, and whether it differs from the card."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from scorecard import metrics
from scorecard.columns import Ints
from scorecard.compare.fitting import Prediction, Truth
from scorecard.config.model_names import CARD
from scorecard.config.settings import Settings
from scorecard.data.split import Lots
from scorecard.evaluation.intervals import Interval, intervals
from scorecard.fitting.score_counts import ScoreCounts
from scorecard.metrics import Tally, ranking
from scorecard.metrics.calibration import brier_of
from scorecard.metrics.significance import Difference, corrected_t, delong, holm, mcnemar

FIGURES = ("auc", "gini", "ks", "f1", "brier", "cost")
BETTER, WORSE, UNCLEAR = "better", "worse", "within chance"
_LEVEL = 0.05


@dataclass(frozen=True)
class Scored:
    """Every model's predictions for the same rows."""

    truth: Truth
    predictions: Mapping[str, Prediction]


@dataclass(frozen=True)
class Contest:
    """A model against the card. `adjusted` is the lower p-value of its AUC tests, allowing for all that were made."""

    delong: Difference
    error_gap: float
    mcnemar: float
    folds: Difference | None
    adjusted: float = np.nan
    verdict: str = UNCLEAR


@dataclass(frozen=True)
class Standing:
    """`figures` and their 95% `intervals` are on the hold-out."""

    figures: dict[str, float]
    intervals: dict[str, Interval]
    folds: list[dict[str, float]]
    contest: Contest | None

    @property
    def cv(self) -> dict[str, float]:
        return {key: float(np.mean([fold[key] for fold in self.folds])) for key in FIGURES if self.folds}


def judge(holdout: Scored, lots: Lots, folds: Sequence[Scored], settings: Settings) -> dict[str, Standing]:
    by_fold = {name: [figures(fold.truth, fold.predictions[name]) for fold in folds] for name in holdout.predictions}
    contests = {name: _contest(name, holdout, lots, by_fold) for name in holdout.predictions if name != CARD}
    contests, ranges = _with_verdicts(contests), _intervals(holdout, lots, settings)
    return {
        name: Standing(figures(holdout.truth, prediction), ranges[name], by_fold[name], contests.get(name))
        for name, prediction in holdout.predictions.items()
    }


def figures(truth: Truth, prediction: Prediction) -> dict[str, float]:
    counts, measures = _counted(truth, prediction, None)
    return {name: float(value) for name, value in measures(counts.by_score()).items()}


def _intervals(holdout: Scored, lots: Lots, settings: Settings) -> dict[str, dict[str, Interval]]:
    clusters, resamples = lots.clusters(), settings.evaluation.bootstrap
    return {
        name: intervals(*_counted(holdout.truth, prediction, clusters), resamples, settings.seed)
        for name, prediction in holdout.predictions.items()
    }


def _counted(
    truth: Truth, prediction: Prediction, clusters: Ints | None
) -> tuple[ScoreCounts, Callable[[Tally], dict[str, Any]]]:
    """Counts with the rank of each risk as its score, and the figures of any tally of those scores."""
    _, first, rank = np.unique(-prediction.risk, return_index=True, return_inverse=True)
    pd, declined = prediction.pd[first], prediction.declined[first]

    def measures(tally: Tally) -> dict[str, Any]:
        good, bad = tally.good, tally.bad
        confusion = metrics.Confusion(good @ ~declined, good @ declined, bad @ ~declined, bad @ declined)
        return {
            "auc": ranking.auc_of(tally),
            "gini": ranking.gini_of(tally),
            "ks": ranking.ks_of(tally),
            "f1": confusion.f1,
            "brier": brier_of(Tally(pd, good, bad)),
            "cost": confusion.cost(truth.costs.accept_bad, truth.costs.reject_good),
        }

    return ScoreCounts.in_range(range(len(first)), rank, truth.bad, truth.weight, clusters), measures


def _contest(name: str, holdout: Scored, lots: Lots, by_fold: Mapping[str, list[dict[str, float]]]) -> Contest:
    own, card, truth = holdout.predictions[name], holdout.predictions[CARD], holdout.truth
    aucs, card_aucs = ([fold["auc"] for fold in by_fold[each]] for each in (name, CARD))
    errors = [metrics.error_rate(truth.bad, each.declined, truth.weight) for each in (own, card)]
    return Contest(
        delong(truth.bad, own.risk, card.risk, truth.weight, lots.lots),
        errors[0] - errors[1],
        mcnemar(truth.bad, own.declined, card.declined, truth.weight, lots.lots),
        corrected_t(aucs, card_aucs, 1 / (len(aucs) - 1)) if aucs else None,
    )


def _with_verdicts(contests: Mapping[str, Contest]) -> dict[str, Contest]:
    """Among a dozen models one would often win by luck, so all the AUC tests are adjusted together."""
    tests = [(name, test) for name, each in contests.items() for test in (each.delong, each.folds) if test]
    judged = dict(contests)
    for (name, test), p_value in zip(tests, holm([test.p_value for _, test in tests]), strict=True):
        if p_value < np.nan_to_num(judged[name].adjusted, nan=np.inf):
            verdict = UNCLEAR if p_value >= _LEVEL else BETTER if test.difference > 0 else WORSE
            judged[name] = replace(judged[name], adjusted=float(p_value), verdict=verdict)
    return judged
