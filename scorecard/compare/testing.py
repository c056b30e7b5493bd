"""Each model's figures, their intervals, and whether it differs from the card."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from scorecard import metrics
from scorecard.columns import Ints
from scorecard.compare.fitting import Labels, Prediction
from scorecard.config.model_names import CARD
from scorecard.config.settings import Settings
from scorecard.data.split import SplitKeys
from scorecard.evaluation.intervals import Interval, intervals
from scorecard.evaluation.resampling import NO_CARD_FIGURES
from scorecard.fitting.score_counts import ScoreCounts
from scorecard.metrics import ThresholdCounts, ranking
from scorecard.metrics.calibration import brier_of
from scorecard.metrics.significance import Difference, corrected_t, delong, holm, mcnemar

FIGURES = ("auc", "gini", "ks", "f1", "brier", "cost")
BETTER, WORSE, UNCLEAR = "better", "worse", "within chance"
_LEVEL = 0.05


@dataclass(frozen=True)
class Predictions:
    """Every model's predictions for the same rows."""

    labels: Labels
    predictions: Mapping[str, Prediction]


@dataclass(frozen=True)
class PairedTests:
    """A model's tests against the card. `adjusted` is the lower p-value of its AUC tests, after Holm's adjustment."""

    delong: Difference
    error_gap: float
    mcnemar: float
    folds: Difference | None
    adjusted: float = np.nan
    verdict: str = UNCLEAR


@dataclass(frozen=True)
class ModelMetrics:
    """One model's figures. `figures` and their 95% `intervals` are on the hold-out."""

    figures: dict[str, float]
    intervals: dict[str, Interval]
    folds: list[dict[str, float]]
    paired: PairedTests | None

    @property
    def cv(self) -> dict[str, float]:
        return {key: float(np.mean([fold[key] for fold in self.folds])) for key in FIGURES if self.folds}


def judge(
    holdout: Predictions, split_keys: SplitKeys, folds: Sequence[Predictions], settings: Settings
) -> dict[str, ModelMetrics]:
    by_fold = {name: [_figures(fold.labels, fold.predictions[name]) for fold in folds] for name in holdout.predictions}
    rivals = [name for name in holdout.predictions if name != CARD]
    paired = _with_verdicts({name: _paired_tests(name, holdout, split_keys, by_fold) for name in rivals})
    clusters, resamples, judged = split_keys.clusters(), settings.evaluation.bootstrap, {}
    for name, prediction in holdout.predictions.items():
        ranges = intervals(*_counted(holdout.labels, prediction, clusters), resamples, settings.seed)
        judged[name] = ModelMetrics(_figures(holdout.labels, prediction), ranges, by_fold[name], paired.get(name))
    return judged


def _figures(labels: Labels, prediction: Prediction) -> dict[str, float]:
    counts, measures = _counted(labels, prediction, None)
    found = {name: float(value) for name, value in measures(counts.by_score()).items()}
    return found if prediction.fitted else found | NO_CARD_FIGURES


def _counted(
    labels: Labels, prediction: Prediction, clusters: Ints | None
) -> tuple[ScoreCounts, Callable[[ThresholdCounts], dict[str, Any]]]:
    """Counts with the rank of each risk as its score, and the figures of any `ThresholdCounts` of those scores."""
    _, first, rank = np.unique(-prediction.risk, return_index=True, return_inverse=True)
    pd, declined = prediction.pd[first], prediction.declined[first]

    def measures(by_threshold: ThresholdCounts) -> dict[str, Any]:
        good, bad = by_threshold.good, by_threshold.bad
        confusion = metrics.Confusion(good @ ~declined, good @ declined, bad @ ~declined, bad @ declined)
        return {
            "auc": ranking.auc_of(by_threshold),
            "gini": ranking.gini_of(by_threshold),
            "ks": ranking.ks_of(by_threshold),
            "f1": confusion.f1,
            "brier": brier_of(ThresholdCounts(pd, good, bad)),
            "cost": confusion.cost(labels.costs.accept_bad, labels.costs.reject_good),
        }

    return ScoreCounts.in_range(range(len(first)), rank, labels.bad, labels.weight, clusters), measures


def _paired_tests(
    name: str, holdout: Predictions, split_keys: SplitKeys, by_fold: Mapping[str, list[dict[str, float]]]
) -> PairedTests:
    own, card, labels = holdout.predictions[name], holdout.predictions[CARD], holdout.labels
    aucs, card_aucs = ([fold["auc"] for fold in by_fold[each]] for each in (name, CARD))
    errors = [metrics.error_rate(labels.bad, each.declined, labels.weight) for each in (own, card)]
    return PairedTests(
        delong(labels.bad, own.risk, card.risk, labels.weight, split_keys.keys),
        errors[0] - errors[1],
        mcnemar(labels.bad, own.declined, card.declined, labels.weight, split_keys.keys),
        corrected_t(aucs, card_aucs, 1 / (len(aucs) - 1)) if aucs else None,
    )


def _with_verdicts(paired_tests: Mapping[str, PairedTests]) -> dict[str, PairedTests]:
    """Among a dozen models one would often win by luck, so all the AUC tests are adjusted together."""
    tests = [(name, test) for name, each in paired_tests.items() for test in (each.delong, each.folds) if test]
    judged = dict(paired_tests)
    for (name, test), p_value in zip(tests, holm([test.p_value for _, test in tests]), strict=True):
        if p_value < np.nan_to_num(judged[name].adjusted, nan=np.inf):
            direction = BETTER if test.difference > 0 else WORSE
            verdict = direction if p_value < _LEVEL else UNCLEAR
            judged[name] = replace(judged[name], adjusted=float(p_value), verdict=verdict)
    return judged
