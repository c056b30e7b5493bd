"""Measures of yes-or-no calls. Bad is the positive class, and a ratio with nothing under it is 0."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from scorecard.metrics.threshold_counts import ThresholdCounts, as_outcomes, ratio


@dataclass(frozen=True)
class Confusion:
    """Weights of rows; or arrays of them, one entry for each cut-off or bootstrap sample."""

    tn: Any
    fp: Any
    fn: Any
    tp: Any

    @classmethod
    def at(cls, by_threshold: ThresholdCounts, threshold: Any) -> "Confusion":
        """Calls bad every row whose risk is above the threshold."""
        called = np.searchsorted(-by_threshold.risk, -np.asarray(threshold), side="left")
        good, bad = (
            np.cumsum(np.insert(side, 0, 0, axis=-1), axis=-1) for side in (by_threshold.good, by_threshold.bad)
        )
        fp, tp = good.take(called, axis=-1), bad.take(called, axis=-1)
        return cls(good.take(-1, axis=-1) - fp, fp, bad.take(-1, axis=-1) - tp, tp)

    def __array__(self, dtype: Any = None, copy: Any = None) -> np.ndarray:
        """Rows are the truth and columns the call, good first, as in scikit-learn."""
        return np.array([[self.tn, self.fp], [self.fn, self.tp]], dtype)

    @property
    def total(self) -> Any:
        return self.tn + self.fp + self.fn + self.tp

    @property
    def accuracy(self) -> Any:
        return ratio(self.tn + self.tp, self.total)

    @property
    def error_rate(self) -> Any:
        return ratio(self.fp + self.fn, self.total)

    @property
    def precision(self) -> Any:
        return ratio(self.tp, self.tp + self.fp)

    @property
    def recall(self) -> Any:
        return ratio(self.tp, self.tp + self.fn)

    @property
    def specificity(self) -> Any:
        return ratio(self.tn, self.tn + self.fp)

    @property
    def f1(self) -> Any:
        return self.f_beta(1)

    def f_beta(self, beta: float) -> Any:
        """Recall counts `beta` times as much as precision."""
        return ratio((1 + beta**2) * self.tp, (1 + beta**2) * self.tp + beta**2 * self.fn + self.fp)

    def cost(self, accept_bad: float, reject_good: float) -> Any:
        """The expected cost of one applicant."""
        return ratio(accept_bad * self.fn + reject_good * self.fp, self.total)


def confusion_matrix(y: ArrayLike, called_bad: ArrayLike, weight: ArrayLike | None = None) -> Confusion:
    return Confusion.at(ThresholdCounts.of(y, as_outcomes(called_bad, "the calls"), weight), 0.5)


def accuracy(y: ArrayLike, called_bad: ArrayLike, weight: ArrayLike | None = None) -> float:
    return confusion_matrix(y, called_bad, weight).accuracy


def error_rate(y: ArrayLike, called_bad: ArrayLike, weight: ArrayLike | None = None) -> float:
    return confusion_matrix(y, called_bad, weight).error_rate


def precision(y: ArrayLike, called_bad: ArrayLike, weight: ArrayLike | None = None) -> float:
    return confusion_matrix(y, called_bad, weight).precision


def recall(y: ArrayLike, called_bad: ArrayLike, weight: ArrayLike | None = None) -> float:
    return confusion_matrix(y, called_bad, weight).recall


def specificity(y: ArrayLike, called_bad: ArrayLike, weight: ArrayLike | None = None) -> float:
    return confusion_matrix(y, called_bad, weight).specificity


def f1(y: ArrayLike, called_bad: ArrayLike, weight: ArrayLike | None = None) -> float:
    return confusion_matrix(y, called_bad, weight).f1


def f_beta(y: ArrayLike, called_bad: ArrayLike, beta: float, weight: ArrayLike | None = None) -> float:
    return confusion_matrix(y, called_bad, weight).f_beta(beta)


def macro_average(folds: Sequence[Confusion]) -> dict[str, float]:
    """Each measure in each fold, then its mean."""
    return {name: float(np.mean([getattr(fold, name) for fold in folds])) for name in ("precision", "recall", "f1")}


def micro_average(folds: Sequence[Confusion]) -> dict[str, float]:
    """The folds' counts added up, then each measure."""
    return macro_average([Confusion(*np.sum([astuple(fold) for fold in folds], axis=0))])
