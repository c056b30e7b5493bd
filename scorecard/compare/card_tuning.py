"""Would the card do better with other numbers of bins and features?"""

from contextlib import suppress
from dataclasses import dataclass
from itertools import product

from scorecard.card.card import Card
from scorecard.compare.fitting import Training
from scorecard.compare.jobs import Jobs
from scorecard.compare.splits import Split
from scorecard.config.settings import Settings
from scorecard.errors import ScorecardError

_BINS, _THOROUGH_BINS = (3, 5, 8), (2, 3, 4, 6, 8, 12)
_FEATURES, _THOROUGH_FEATURES = (1, 2, 3, 5, 8, 12, 20), (*range(1, 13), 16, 20, 30)


@dataclass(frozen=True)
class CardTry:
    """One pair of settings tried. `features` is how many the card took of the `max_features` that it might."""

    max_bins: int
    max_features: int
    features: int
    validation_auc: float


@dataclass(frozen=True)
class CardTuning:
    """The settings tried and the best. `test_auc` is of its refit on all training rows, and does not choose it."""

    tried: list[CardTry]
    best: CardTry
    test_auc: float


def tune_card(split: Split, jobs: Jobs, *, thorough: bool) -> CardTuning | None:
    labels = split.training.labels(split.validation)

    def try_out(limits: tuple[int, int]) -> CardTry | None:
        if not (card := _card(split.inner, *limits)):
            return None
        auc = labels.auc(split.inner.predict(card, split.validation))
        return CardTry(*limits, len(card.features), round(auc, 10))

    grid = _grid(split.training.settings, len(split.training.permitted), thorough)
    if not (tried := list(filter(None, jobs.each("Tuning the card: try", try_out, grid)))):
        return None
    best = min(tried, key=lambda each: (-each.validation_auc, each.max_features, each.max_bins))
    refitted = split.training.predict(_card(split.training, best.max_bins, best.max_features), split.test)
    return CardTuning(tried, best, split.training.labels(split.test).auc(refitted))


def _grid(settings: Settings, candidates: int, thorough: bool) -> list[tuple[int, int]]:
    """Only what the config's own cuts, groups and forced features allow."""
    given = [len(each.cuts) + 1 if each.cuts else len(each.groups or ()) for each in settings.features.values()]
    bins, sizes = (_THOROUGH_BINS, _THOROUGH_FEATURES) if thorough else (_BINS, _FEATURES)
    bin_limits = {limit for limit in (*bins, settings.model.max_bins) if limit >= max(given, default=0)}
    size_limits = {min(size, candidates) for size in (*sizes, settings.selection.max_features)}
    return sorted(product(bin_limits, [size for size in size_limits if size >= len(settings.forced)]))


def _card(training: Training, bins: int, features: int) -> Card | None:
    with suppress(ScorecardError):
        return training.card(model={"max_bins": bins}, selection={"max_features": features})
    return None
