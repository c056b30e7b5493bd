"""How well risk ranks bad rows above good ones. Each `*_of` takes a tally; its namesake takes rows."""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from scorecard.columns import Floats
from scorecard.errors import DataError
from scorecard.metrics.threshold_counts import ThresholdCounts, ratio

T = TypeVar("T")


def auc_of(by_threshold: ThresholdCounts) -> Any:
    """The chance that a bad row has a higher risk than a good one. A tie counts half."""
    caught = np.cumsum(by_threshold.bad, axis=-1) - by_threshold.bad / 2
    return (by_threshold.good * caught).sum(axis=-1) / (by_threshold.good.sum(axis=-1) * by_threshold.bad.sum(axis=-1))


def gini_of(by_threshold: ThresholdCounts) -> Any:
    """2 × AUC − 1."""
    return 2 * auc_of(by_threshold) - 1


def ks_of(by_threshold: ThresholdCounts) -> Any:
    """The widest gap between the cumulative shares of bad and of good rows."""
    return np.abs(_share_so_far(by_threshold.bad) - _share_so_far(by_threshold.good)).max(axis=-1)


def roc_curve_of(by_threshold: ThresholdCounts) -> tuple[Floats, Floats, Floats]:
    """False and true positive rates and thresholds, from (0, 0). Risk at or above a threshold is called bad."""
    return (
        np.append(0, _share_so_far(by_threshold.good)),
        np.append(0, _share_so_far(by_threshold.bad)),
        np.append(np.inf, by_threshold.risk),
    )


def precision_recall_curve_of(by_threshold: ThresholdCounts) -> tuple[Floats, Floats, Floats]:
    """Precision, recall and threshold, from the highest threshold down."""
    caught = np.cumsum(by_threshold.bad, axis=-1)
    return (
        ratio(caught, caught + np.cumsum(by_threshold.good, axis=-1)),
        _share_so_far(by_threshold.bad),
        by_threshold.risk,
    )


def average_precision_of(by_threshold: ThresholdCounts) -> Any:
    """The mean precision at the bad rows."""
    return (precision_recall_curve_of(by_threshold)[0] * by_threshold.bad).sum(axis=-1) / by_threshold.bad.sum(axis=-1)


def break_even_of(by_threshold: ThresholdCounts) -> Any:
    """Precision where it equals recall: as many rows are called bad as are bad. Tied rows are taken pro rata."""
    rows, bads = by_threshold.good + by_threshold.bad, by_threshold.bad.sum(axis=-1, keepdims=True)
    taken = np.clip(bads - (np.cumsum(rows, axis=-1) - rows), 0, rows)
    return (ratio(by_threshold.bad, rows) * taken / bads).sum(axis=-1)


def _share_so_far(counts: Floats) -> Floats:
    running = np.cumsum(counts, axis=-1)
    return running / running[..., -1:]


def _on_rows(measure: Callable[[ThresholdCounts], T]) -> Callable[..., T]:
    def on_rows(y: ArrayLike, risk: ArrayLike, weight: ArrayLike | None = None) -> T:
        by_threshold = ThresholdCounts.of(y, risk, weight)
        if not by_threshold.has_both:
            raise DataError(f"{on_rows.__name__} needs both good and bad rows, but y has one class only.")
        return measure(by_threshold)

    on_rows.__name__ = on_rows.__qualname__ = measure.__name__.removesuffix("_of")
    on_rows.__doc__ = measure.__doc__
    return on_rows


auc = _on_rows(auc_of)
gini = _on_rows(gini_of)
ks = _on_rows(ks_of)
roc_curve = _on_rows(roc_curve_of)
precision_recall_curve = _on_rows(precision_recall_curve_of)
average_precision = _on_rows(average_precision_of)
break_even = _on_rows(break_even_of)
