"""Cross-validation and bootstrap refits. Bins, selection, points and cut-off are all learned again each time."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from scorecard.columns import Ints, Mask
from scorecard.config.settings import Settings
from scorecard.data.sample import random_ranks
from scorecard.data.split import SplitKeys
from scorecard.data.table import Table
from scorecard.engines.local import total
from scorecard.errors import ConfigError, DataError
from scorecard.evaluation.counts import count_table
from scorecard.evaluation.performance import NAMES, Performance, measure, with_rejects
from scorecard.fitting.build import fit_card
from scorecard.metrics.confusion import macro_average, micro_average

Progress = Callable[[str], None]
DEFAULT_FOLDS, MAX_ROWS_FOR_FOLDS = 10, 100_000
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
        return {name: count / len(self.refits) for name, count in times.most_common()}


def fold_count(asked: int | None, split_keys: SplitKeys) -> int:
    """No more folds than can each hold both classes."""
    if asked is None:
        asked = DEFAULT_FOLDS if len(split_keys.bad) <= MAX_ROWS_FOR_FOLDS else 0
    count = min(asked, *split_keys.units()) if asked else 0
    return count if count > 1 else 0


def cross_validate(table: Table, split_keys: SplitKeys, settings: Settings, progress: Progress) -> Resampled | None:
    if not (count := fold_count(settings.evaluation.folds, split_keys)):
        return None
    folds = split_keys.folds(count)
    return _refit_each(table, (folds != fold for fold in range(count)), settings, progress, f"Fold {{}} of {count}")


def out_of_bag(table: Table, split_keys: SplitKeys, settings: Settings, progress: Progress) -> Resampled | None:
    count = settings.evaluation.refits
    draws = split_keys.resamples(count, settings.seed)
    return _refit_each(table, draws, settings, progress, f"Bootstrap refit {{}} of {count}") if count else None


def _refit_each(
    table: Table, draws: Iterator[Mask | Ints], settings: Settings, progress: Progress, step: str
) -> Resampled:
    refits = []
    for number, times in enumerate(draws, 1):
        progress(step.format(number))
        train, test = table.take(times), table.take(times == 0)
        if rejects := table.rejects:
            # Each side gets the same share of the rejects as it has of the loans.
            ranks = random_ranks(rejects, salt=number)
            train = replace(train, rejects=rejects.take(ranks < len(train) / len(table)))
            test = replace(test, rejects=rejects.take(ranks >= 1 - len(test) / len(table)))
        refits.append(_refit(train, test, settings))
    return Resampled(refits)


def _refit(train: Table, test: Table, settings: Settings) -> Refit:
    try:
        card = fit_card(train, settings)
    except (ConfigError, DataError):
        return Refit([], None)
    counts = total(count_table(card.scorer, test).values()).outcomes.reweighted(card.baseline.bad_factor)
    return Refit(card.features, measure(card, with_rejects(counts, card.scorer, test)) if counts.has_both else None)
