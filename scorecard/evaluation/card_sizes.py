"""How many characteristics are enough: the best card of each size, judged on training rows that did not choose it."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from scorecard.columns import Floats, Mask
from scorecard.config.settings import Settings
from scorecard.data.load import Dataset
from scorecard.data.sample import in_memory, sample
from scorecard.data.split import SplitKeys
from scorecard.data.table import Table
from scorecard.errors import ScorecardError
from scorecard.evaluation.holdout import HoldoutResult
from scorecard.fitting.choice import Choice, choose, one_thread
from scorecard.metrics.ranking import gini
from scorecard.metrics.significance import delong
from scorecard.screening.screen import screen_table
from scorecard.selection.search import by_size

# Few rows are each judged once, in three folds. Of more, one fold is enough, and of very many, a sample.
_FOLDS, _ROWS_FOR_ALL_FOLDS, _MOST_ROWS = 3, 10_000, 60_000
_FEWEST_IN_A_FOLD, _SAMPLE_SALT = 5, 21
# One-sided at 5%, in half-widths of a 95% interval.
_WITHIN_CHANCE = 1.645 / 1.96


@dataclass(frozen=True)
class CardSize:
    """The best features for one size of card. `gini` is None where the training rows are too few to hold any out."""

    size: int
    features: list[str]
    gini: float | None = None
    within_chance: bool | None = None
    """Whether the best size's Gini is not significantly higher, and no size with as high a Gini fails that test."""


class Judged(NamedTuple):
    """One fold's held-out rows, and their risk under the best card of each size that its other rows gave."""

    bad: Mask
    weight: Floats | None
    risks: dict[int, Floats]

    def risk(self, size: int) -> Floats:
        return self.risks[min(self.risks, key=lambda found: abs(found - size))]


def judged_folds(dataset: Dataset, training: Mask, permitted: list[str]) -> list[Judged]:
    """Each fold of the training rows repeats screening and the search on its own."""
    with one_thread():
        splits = _splits(dataset, training.copy(), permitted)
        return [fold for train, held_out in splits if (fold := _judged(train, held_out, dataset.settings))]


def values_judged(dataset: Dataset) -> int:
    """At most how many values `judged_folds` works on."""
    return min(len(dataset.table), _MOST_ROWS) * len(dataset.table.kinds)


def card_sizes(run: HoldoutResult, folds: list[Judged]) -> list[CardSize]:
    """The features are those found on all training rows, and the figures are those of the folds."""
    with one_thread():
        choice = run.fit_result.choice
        names, sets = choice.method.problem.pool.names, _best_sets(choice)
    features = {size: [names[number] for number in chosen] for size, chosen in sets.items()}
    features[len(run.card.features)] = run.card.features
    if not folds:
        return [CardSize(size, features[size]) for size in sets]
    ginis = {size: np.mean([gini(fold.bad, fold.risk(size), fold.weight) for fold in folds]) for size in sets}
    best, worse = max(ginis, key=lambda size: round(ginis[size], 9)), [-np.inf]
    for size in sets:
        gaps = [delong(fold.bad, fold.risk(best), fold.risk(size), fold.weight) for fold in folds]
        reach = np.linalg.norm([gap.high - gap.difference for gap in gaps])
        if sum(gap.difference for gap in gaps) > _WITHIN_CHANCE * reach:
            worse.append(float(ginis[size]))
    # A small card's test is the least precise, which must not let it pass with a lower Gini than one that fails.
    return [CardSize(size, features[size], float(ginis[size]), bool(ginis[size] > max(worse))) for size in sets]


def _best_sets(choice: Choice) -> dict[int, list[int]]:
    return by_size(choice.method.evidence, choice.limits, choice.chosen)


def _splits(dataset: Dataset, used: Mask, permitted: list[str]) -> Iterator[tuple[Table, Table]]:
    keys = dataset.split_keys
    if used.sum() > _MOST_ROWS:
        used[used] = _sampled(keys.take(used))
    keys, date = keys.take(used), dataset.settings.data.date
    if min(keys.units()) < _FOLDS * _FEWEST_IN_A_FOLD:
        return
    table = in_memory(dataset.table.take(used), permitted, [date] if date else [])
    folds = keys.folds(_FOLDS)
    for fold in range(_FOLDS if len(table) <= _ROWS_FOR_ALL_FOLDS else 1):
        yield table.take(folds != fold), table.take(folds == fold)


def _sampled(keys: SplitKeys) -> Mask:
    """Rare bads are all kept. The mix of classes changes no ranking."""
    bads = min(keys.bad.sum(), _MOST_ROWS / 2)
    shares = bads / keys.bad.sum(), min((_MOST_ROWS - bads) / (~keys.bad).sum(), 1)
    return np.where(keys.bad, *(keys.holdout(share, _SAMPLE_SALT) for share in shares))


def _judged(train: Table, held_out: Table, settings: Settings) -> Judged | None:
    """None if these rows give no card."""
    with suppress(ScorecardError):
        choice = choose(train, screen_table(train, None, settings, sensitivity=False), settings)
        sets, candidates = list(_best_sets(choice).values())[::-1], choice.method.problem.candidates
        rows = sample(held_out, [each.name for each in candidates], len(held_out))
        codes = [each.bins.codes(rows.column(each.name)) for each in candidates]
        risks = {
            len(chosen): np.round(sum(risk.take(codes[number]) for number, risk in zip(chosen, sketch, strict=True)), 9)
            for chosen, sketch in zip(sets, choice.method.sketches(sets), strict=True)
        }
        if 0 < rows.bad.sum() < len(rows):
            return Judged(rows.bad, rows.weight, risks)
    return None
