"""95% intervals, from the one bootstrap that `run`, `monitor` and `compare` share."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from scorecard.fitting.score_counts import ScoreCounts
from scorecard.metrics.ranking import auc_of
from scorecard.metrics.threshold_counts import ThresholdCounts, ratio

Interval = tuple[float, float]
# With fewer of a class than this, a bootstrap has too few to draw on, and its interval for AUC is too narrow.
FEW_ROWS = 100
_Z_95 = 1.96


def intervals(
    counts: ScoreCounts, figures: Callable[[ThresholdCounts], Mapping[str, Any]], resamples: int, seed: int
) -> dict[str, Interval]:
    """An interval for each of the `figures`, which must include auc and gini. With no resamples there are none."""
    if not resamples or not len((drawn := resample(counts, resamples, seed)).good):
        return {}
    found = {name: _percentiles(values) for name, values in figures(drawn).items()}
    if counts.effective_rows().min() < FEW_ROWS:
        ends = (*found["auc"], *auc_interval(counts))
        found["auc"] = low, high = min(ends), max(ends)
        found["gini"] = 2 * low - 1, 2 * high - 1
    return found


def resample(counts: ScoreCounts, times: int, seed: int) -> ThresholdCounts:
    """The Poisson bootstrap. A cluster is redrawn whole; with none, each count is redrawn as the rows it is worth."""
    used, random = counts.weight.any(axis=1), np.random.default_rng(seed)
    if counts.by_cluster is None:
        weight, squares = counts.weight[used], counts.squares[used]
        rows = np.round(ratio(weight**2, squares), 6)
        drawn = random.poisson(rows, (times, *rows.shape)) * ratio(squares, weight)
    else:
        draws = random.poisson(1, (times, counts.by_cluster.shape[0]))
        drawn = (draws @ counts.by_cluster[:, np.flatnonzero(np.repeat(used, 2))]).reshape(times, -1, 2)
    drawn = drawn[drawn.sum(axis=1).all(axis=1)]
    return ThresholdCounts(counts.by_score().risk, drawn[..., 0], drawn[..., 1])


def auc_interval(counts: ScoreCounts) -> Interval:
    """Newcombe's score interval: every AUC that the one observed is within 1.96 of its own standard errors from."""
    observed, rows = float(auc_of(counts.by_score())), counts.weight.sum(axis=1)
    untied = 1 - ((rows / rows.sum()) ** 3).sum()  # tied scores leave less room for chance
    possible = np.append(np.linspace(0, 1, 2001), observed)
    variance = untied * auc_variance(possible, *counts.effective_rows())
    within = possible[(possible - observed) ** 2 <= _Z_95**2 * variance]
    return float(within.min()), float(within.max())


def auc_variance(auc: Any, goods: float, bads: float) -> Any:
    """Hanley and McNeil's variance of an estimate of this AUC, in Newcombe's symmetric form."""
    shape = (1 - auc) / (2 - auc) + auc / (1 + auc)
    return auc * (1 - auc) / (goods * bads) * (1 + ((goods + bads) / 2 - 1) * shape)


def _percentiles(values: Any) -> Interval:
    low, high = np.quantile(values, [0.025, 0.975])
    return float(low), float(high)
