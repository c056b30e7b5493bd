"""One split of the rows: tune each model inside the training side, refit it, and predict the other side."""

from dataclasses import dataclass, field
from typing import Any

from scorecard.columns import Mask
from scorecard.compare.challengers import Grids, Parameters, stopped_at
from scorecard.compare.fitting import Labels, Prediction, Training, failure
from scorecard.compare.sample import VALIDATION_SALT, Loans
from scorecard.config.model_names import CARD
from scorecard.config.settings import Settings
from scorecard.errors import DataError

VALIDATION_SHARE = 0.25


class Split:
    """Training and test rows. `inner` and `validation` divide the training rows. Nothing is learned from `test`."""

    def __init__(self, loans: Loans, in_test: Mask, settings: Settings) -> None:
        self.training, self.test = Training(loans.take(~in_test), settings), loans.take(in_test)
        rows = self.training.loans
        held = rows.split_keys.holdout(VALIDATION_SHARE, VALIDATION_SALT)
        self.validation = rows.take(held)
        if not (self.validation.has_both and rows.take(~held).has_both):
            raise DataError(
                f"The training rows are {(~rows.bad).sum():,} good and {rows.bad.sum():,} bad, which is too few to "
                "set a validation set aside. Bring more data, or lower evaluation.test_share."
            )
        self.inner = self.training.part(~held)


@dataclass(frozen=True)
class ModelResult:
    """One model on one split. `tried` has each setting's validation AUC. Only the hold-out keeps its `model`."""

    tried: list[tuple[Parameters, float]]
    chosen: Parameters
    validation: Prediction
    test: Prediction
    model: Any


@dataclass(frozen=True)
class SplitResult:
    """Every model's result on one split, or why it failed, with the outcomes to judge them by."""

    validation: Labels
    test: Labels
    model_results: dict[str, ModelResult] = field(default_factory=dict)
    failures: dict[str, str] = field(default_factory=dict)


def fit_split(split: Split, grids: Grids, *, final: bool = False) -> SplitResult:
    result = SplitResult(split.training.labels(split.validation), split.training.labels(split.test))
    for name, grid in grids.items():
        try:
            result.model_results[name] = _tune_and_fit(split, name, grid, result.validation, final)
        except Exception as error:  # whatever a challenger raises, the others go on
            if name == CARD:
                raise
            result.failures[name] = failure(error)
    return result


def _tune_and_fit(split: Split, name: str, grid: list[Parameters], labels: Labels, final: bool) -> ModelResult:
    settings, predictions = [], []
    for parameters in grid:
        model = split.inner.fit(name, parameters, validation=split.validation)
        settings.append(parameters | stopped_at(model))
        predictions.append(split.inner.predict(model, split.validation))
    aucs = [round(labels.auc(prediction), 10) for prediction in predictions]
    best = aucs.index(max(aucs))
    model = split.training.fit(name, settings[best], final=final)
    tried, test = list(zip(settings, aucs, strict=True)), split.training.predict(model, split.test)
    return ModelResult(tried, settings[best], predictions[best], test, model if final else None)
