"""Cross-validation and bootstrap refits. Bins, selection, points and cut-off are all learned again each time."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import count
from typing import TypeVar

import numpy as np

from scorecard.columns import Ints, Mask
from scorecard.config.settings import Settings
from scorecard.data.load import Dataset
from scorecard.data.memory import free_bytes
from scorecard.data.sample import random_ranks
from scorecard.data.split import SplitKeys
from scorecard.data.table import Table
from scorecard.engines.local import cores, total
from scorecard.engines.processes import CAN_FORK, forked_map
from scorecard.errors import ConfigError, DataError
from scorecard.evaluation.counts import count_table
from scorecard.evaluation.performance import NAMES, Performance, measure, with_rejects
from scorecard.fitting.build import fit_card
from scorecard.metrics.confusion import macro_average, micro_average

T = TypeVar("T")
Progress = Callable[[str], None]
DEFAULT_FOLDS, MAX_ROWS_FOR_FOLDS = 10, 100_000
# Work is counted in values. A refit on hardly any rows takes as long as this many, and a second's work is worth a fork.
_FIXED_COST, _WORTH_FORKING = 100_000, 2_500_000
_BYTES_FOR_A_WORKER, _BYTES_FOR_A_VALUE = 400_000_000, 4
# In `run` and `compare` alike, a fold with no card ranks at random. Leaving it out would flatter the mean.
NO_CARD_FIGURES = {"auc": 0.5, "gini": 0.0, "ks": 0.0}


@dataclass(frozen=True)
class Refit:
    """The card of one fold or bootstrap draw. With no `performance`, its training rows gave no card."""

    features: list[str]
    performance: Performance | None

    def figure(self, name: str) -> float:
        return self.performance.figures[name] if self.performance else NO_CARD_FIGURES.get(name, np.nan)


@dataclass(frozen=True)
class Resampled:
    """The refits of a cross-validation or a bootstrap, and their figures taken together."""

    refits: list[Refit]

    @property
    def failed(self) -> int:
        return sum(refit.performance is None for refit in self.refits)

    def _summary(self, statistic: Callable[[list[float]], float]) -> dict[str, float]:
        known = {name: [x for refit in self.refits if not np.isnan(x := refit.figure(name))] for name in NAMES}
        return {name: float(statistic(values)) for name, values in known.items() if values}

    @property
    def mean(self) -> dict[str, float]:
        return self._summary(np.mean)

    @property
    def spread(self) -> dict[str, float]:
        return self._summary(lambda values: float(np.std(values, ddof=1)) if len(values) > 1 else 0.0)

    @property
    def averages(self) -> dict[str, dict[str, float]]:
        folds = [refit.performance.confusion for refit in self.refits if refit.performance]
        return {"macro": macro_average(folds), "micro": micro_average(folds)} if folds else {}

    @cached_property
    def chosen(self) -> dict[str, float]:
        """The share of refits that chose each feature."""
        times = Counter(name for refit in self.refits for name in refit.features)
        return {name: number / len(self.refits) for name, number in times.most_common()}


Resamples = tuple[Resampled | None, Resampled | None]


def fold_count(asked: int | None, split_keys: SplitKeys) -> int:
    """No more folds than can each hold both classes."""
    if asked is None:
        asked = DEFAULT_FOLDS if len(split_keys.bad) <= MAX_ROWS_FOR_FOLDS else 0
    folds = min(asked, *split_keys.units()) if asked else 0
    return folds if folds > 1 else 0


@contextmanager
def resampling(dataset: Dataset, *, fork: bool) -> Iterator[Callable[[Progress], Resamples]]:
    """Gives a function that returns the folds and the bootstrap refits.

    With `fork` they may start at once, in other processes, while the caller fits the card itself.
    """
    keys, settings = dataset.split_keys, dataset.settings
    folds, refits = fold_count(settings.evaluation.folds, keys), settings.evaluation.refits
    places = keys.folds(folds) if folds else np.empty(0)
    refit = partial(_refit_drawn, dataset.table, settings)
    workers = _workers(dataset.table, folds + refits) if fork else 0
    with forked_map(refit, workers, "fits the folds") as refit_each:
        by_fold = refit_each(count(1), (places != fold for fold in range(folds)))
        by_draw = refit_each(count(1), keys.resamples(refits, settings.seed) if refits else ())
        yield lambda progress: (
            Resampled(gather(by_fold, folds, "Fold", progress)) if folds else None,
            Resampled(gather(by_draw, refits, "Bootstrap refit", progress)) if refits else None,
        )


def _workers(table: Table, jobs: int) -> int:
    """None for many rows, where threads keep the cores busy and each refit takes much memory, nor for a quick job."""
    values = len(table) * len(table.kinds)
    pays = len(table) <= MAX_ROWS_FOR_FOLDS and jobs * (values + _FIXED_COST) >= _WORTH_FORKING
    return min(cores(), jobs, room_to_fork(table, values)) if pays else 0


def room_to_fork(table: Table, values: int) -> int:
    """For how many other processes, where each fits a card to so many of the table's values."""
    if not (CAN_FORK and table.engine.in_memory and cores() > 1):
        return 0
    return max(free_bytes() // (_BYTES_FOR_A_WORKER + _BYTES_FOR_A_VALUE * values) - 1, 0)  # one is for the caller


def gather(results: Iterator[T], size: int, step: str, progress: Progress) -> list[T]:
    """Says which result is being waited for."""
    found = []
    for number in range(1, size + 1):
        progress(f"{step} {number} of {size}")
        found.append(next(results))
    return found


def _refit_drawn(table: Table, settings: Settings, number: int, times: Mask | Ints) -> Refit:
    train, test = table.take(times), table.take(times == 0)
    if rejects := table.rejects:
        # Each side gets the same share of the rejects as it has of the loans.
        ranks = random_ranks(rejects, salt=number)
        train = replace(train, rejects=rejects.take(ranks < len(train) / len(table)))
        test = replace(test, rejects=rejects.take(ranks >= 1 - len(test) / len(table)))
    return _refit(train, test, settings)


def _refit(train: Table, test: Table, settings: Settings) -> Refit:
    try:
        card = fit_card(train, settings)
    except (ConfigError, DataError):
        return Refit([], None)
    counts = total(count_table(card.scorer, test).values()).outcomes.reweighted(card.baseline.bad_factor)
    return Refit(card.features, measure(card, with_rejects(counts, card.scorer, test)) if counts.has_both else None)
