"""Over- or underfit? Each model, with its chosen settings, refitted on fewer rows and on bootstrap draws."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from scorecard.columns import Floats
from scorecard.compare.fitting import Prediction, Training, failure
from scorecard.compare.sample import LEARNING_SALT
from scorecard.compare.splits import ModelResult, Split
from scorecard.config.model_names import CARD


@dataclass(frozen=True)
class LearningPoint:
    """A point on a learning curve."""

    rows: int
    train_auc: float
    test_auc: float


@dataclass(frozen=True)
class Decomposition:
    """The parts of the mean squared error. With one outcome a row, squared bias and noise are known only as a sum."""

    error: float
    bias_and_noise: float
    variance: float


@dataclass(frozen=True)
class Refitted:
    """Each model's predictions for the hold-out and its point on the learning curve, or why it has none."""

    predictions: dict[str, Prediction]
    points: dict[str, LearningPoint]
    failures: dict[str, str]


def decompose(y: ArrayLike, pds: Floats, weight: Floats | None = None) -> Decomposition:
    """`pds` has a row for each refit. The variance is unbiased, so that few refits don't pass it off as bias."""
    error = float(np.average(((pds - np.asarray(y, float)) ** 2).mean(axis=0), weights=weight))
    variance = float(np.average(pds.var(axis=0, ddof=1), weights=weight))
    return Decomposition(error, error - variance, variance)


def smaller_sets(training: Training, shares: Sequence[float]) -> Iterator[np.ndarray]:
    """Each holds the one before it."""
    for share in shares:
        rows = training.loans.split_keys.holdout(share, LEARNING_SALT)
        if training.loans.take(rows).has_both:
            yield rows


def refit(split: Split, model_results: Mapping[str, ModelResult], times: np.ndarray | None, *, curve: bool) -> Refitted:
    """On the training rows that `times` picks. With None, the fits on all of them are read again."""
    training = split.training if times is None else split.training.part(times)
    found = Refitted({}, {}, {})
    for name, model_result in model_results.items():
        try:
            model = model_result.model if times is None else training.fit(name, model_result.chosen)
            found.predictions[name] = training.predict(model, split.test)
            if curve:
                own = training.labels(training.loans).auc(training.predict(model, training.loans))
                test = split.training.labels(split.test).auc(found.predictions[name])
                found.points[name] = LearningPoint(len(training.loans), own, test)
        except Exception as error:  # whatever a challenger raises, the others go on
            if name == CARD:
                raise
            found.failures[name] = failure(error)
    return found


def decompositions(split: Split, refits: Sequence[Refitted]) -> dict[str, Decomposition]:
    """For the models that every refit gave."""
    labels = split.training.labels(split.test)
    names = [name for name in refits[0].predictions if all(name in each.predictions for each in refits)]
    return {
        name: decompose(labels.bad, np.array([each.predictions[name].pd for each in refits]), labels.weight)
        for name in names
    }
