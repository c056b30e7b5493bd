"""What the analyst's overrides cost in training IV."""

from dataclasses import dataclass

import numpy as np

from scorecard.binning import woe
from scorecard.config.settings import Feature, Settings
from scorecard.data.table import Table
from scorecard.errors import NothingUsableError
from scorecard.fitting.build import FitResult, build_card, candidates_for
from scorecard.fitting.coarse_classing import FitConstraints, best_iv_bins, level_counts
from scorecard.labels import number_label
from scorecard.screening.feature import FeatureScreen
from scorecard.screening.flags import IDENTIFIER
from scorecard.screening.screen import Screening
from scorecard.wording import listed

_UNSET = {key: Feature.model_fields[key].default for key in ("cuts", "groups", "trend", "special")}


@dataclass(frozen=True)
class Override:
    feature: str
    setting: str
    value: str
    iv_without: float
    iv_with: float

    @property
    def iv_cost(self) -> float:
        return self.iv_without - self.iv_with


def override_costs(train: Table, screening: Screening, settings: Settings, fit_result: FitResult) -> list[Override]:
    """A characteristic's bins are compared with those of the same card refitted with no binning overrides.

    For a feature that is not in the card, the best bins with its overrides are compared with the best without.
    """
    keys = {
        name: [key for key in _UNSET if getattr(settings.feature(name), key) != _UNSET[key]]
        for name in screening.features
    }
    binned = [name for name in keys if keys[name] and not _is_barred_id(screening.features[name])]
    outside = [name for name in binned if name not in fit_result.card.features]
    free = _without_binning(settings, fit_result.card.features)
    after, before = (_best_ivs(train, screening, each, outside) for each in (settings, free))
    if len(binned) > len(outside):
        after, before = after | _card_ivs(fit_result), before | _refitted_ivs(train, screening, free)
    overrides = []
    for name, screen in screening.features.items():
        feature, iv = settings.feature(name), screen.iv_train
        if name in binned:
            text = "; ".join(_text(feature, key) for key in keys[name])
            overrides.append(Override(name, "; ".join(keys[name]), text, before.get(name, 0.0), after[name]))
        if feature.exclude:
            overrides.append(Override(name, "exclude", feature.exclude, iv, 0.0))
        if feature.accept:
            overrides.append(Override(name, "accept", feature.accept, iv, iv))
        if name in settings.selection.force:
            overrides.append(Override(name, "force", "kept in the card", iv, iv))
    return overrides


def _is_barred_id(screen: FeatureScreen) -> bool:
    return bool(screen.barred and screen.flag(IDENTIFIER))


def _without_binning(settings: Settings, selected: list[str]) -> Settings:
    features = {name: feature.model_copy(update=_UNSET) for name, feature in settings.features.items()}
    selection = settings.selection.model_copy(update={"force": tuple(selected), "max_features": len(selected)})
    return settings.model_copy(update={"features": features, "selection": selection})


def _refitted_ivs(train: Table, screening: Screening, settings: Settings) -> dict[str, float]:
    try:
        return _card_ivs(build_card(train, screening, settings))
    except NothingUsableError:  # only the analyst's bins find any signal
        return {}


def _card_ivs(fit_result: FitResult) -> dict[str, float]:
    return {
        term.candidate.name: woe.iv(level_counts(term.candidate, term.coarse)) if np.ptp(term.risk) > 1e-9 else 0.0
        for term in fit_result.regression.terms
    }


def _best_ivs(train: Table, screening: Screening, settings: Settings, names: list[str]) -> dict[str, float]:
    rules = FitConstraints.of(settings, screening)
    candidates = candidates_for(names, train, screening, settings, rules)[0] if names else []
    return {each.name: woe.iv(level_counts(each, best_iv_bins(each, rules.limits))) for each in candidates}


def _text(feature: Feature, key: str) -> str:
    if key == "cuts":
        return listed(map(number_label, feature.cuts or ()), 32) or "none"
    if key == "groups":
        return " | ".join(listed(group, 6) for group in feature.groups or ())
    return feature.trend if key == "trend" else listed(feature.special)
