"""What each of the analyst's overrides costs in Gini on the test rows, against a card refitted without it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from scorecard.card.card import Card
from scorecard.config.features import Feature
from scorecard.config.settings import Settings
from scorecard.data.table import Table
from scorecard.data.train_test import TEST, TRAIN
from scorecard.errors import ScorecardError
from scorecard.evaluation.holdout import HoldoutResult
from scorecard.evaluation.resampling import Progress
from scorecard.fitting.build import build_card
from scorecard.fitting.score_counts import score_counts
from scorecard.labels import name_key, number_label
from scorecard.metrics.ranking import gini_of
from scorecard.screening.flags import barred_by
from scorecard.wording import listed

_OF_A_FEATURE = ("exclude", "accept", "special", "cuts", "groups", "trend", "missing", "points")
_BINS = ("cuts", "groups")
_PLAIN = Feature()


@dataclass(frozen=True)
class Override:
    """One setting that overrules the fit. The Ginis are None where there are no test rows to measure them on."""

    feature: str | None
    setting: str
    value: str
    why: str | None
    gini_with: float | None = None
    gini_without: float | None = None

    @property
    def gini_cost(self) -> float | None:
        return None if self.gini_with is None or self.gini_without is None else self.gini_without - self.gini_with


def override_costs(run: HoldoutResult, progress: Progress) -> list[Override]:
    """Overrides on features outside the card are first lifted together. Those whose feature still stays out cost 0."""
    overrides = list(_overrides(run))
    if not run.test or not overrides:
        return overrides
    gini, train, test = run.test.performance.figures["gini"], run.tables[TRAIN], run.tables[TEST]
    outside = [each for each in overrides if each.feature and each.feature not in run.card.features]
    together = _card_without(outside, run, train) if outside else None
    entered = together.features if together else []
    costed = []
    for number, override in enumerate(overrides, 1):
        without = gini
        if override not in outside or override.feature in entered:
            progress(f"Costing override {number} of {len(overrides)}")
            card = together if outside == [override] else _card_without([override], run, train)
            without = float(gini_of(score_counts(card.scorer, test).by_score())) if card else 0.0
        costed.append(replace(override, gini_with=gini, gini_without=without))
    return costed


def _overrides(run: HoldoutResult) -> Iterator[Override]:
    settings, forced = run.settings, set(map(name_key, run.settings.selection.force))
    for name in dict.fromkeys([*run.card.features, *run.screening.features]):
        feature = settings.feature(name)
        for key in _OF_A_FEATURE:
            if key in _BINS and _bins_only_frozen(feature):
                continue
            if (value := getattr(feature, key)) != getattr(_PLAIN, key):
                if key in ("exclude", "accept"):
                    yield Override(name, key, "yes", value)
                else:
                    yield Override(name, key, _text(value), feature.why)
        if name_key(name) in forced:
            yield Override(name, "force", "yes", feature.why)
        if settings.is_age(name):
            yield Override(name, "fairness.age", "no fewer points from 62", "12 CFR 1002.6(b)(2)")
    if settings.model.trend != "auto":
        yield Override(None, "model.trend", settings.model.trend, None)
    if frozen := [name for name, feature in settings.features.items() if feature.frozen]:
        with_bins = sum(map(_bins_only_frozen, settings.features.values()))
        bins = f", with the cuts or groups of {with_bins}" if with_bins else ""
        yield Override(None, "frozen", listed(frozen, 4) + bins, None)


def _bins_only_frozen(feature: Feature) -> bool:
    """A run's bins.yaml sets the bins of every feature. Those with no reason or points of their own count as one."""
    has_bins = feature.cuts is not None or feature.groups is not None
    return feature.frozen and has_bins and not feature.why and not feature.points


def _text(value: Any) -> str:
    if isinstance(value, dict):
        return "; ".join(f"{key}: {_text(each)}" for key, each in value.items())
    if isinstance(value, tuple):
        grouped = any(isinstance(each, tuple) for each in value)
        return (" | ".join(listed(each, 6) for each in value) if grouped else listed(map(_text, value), 32)) or "none"
    return number_label(value) if isinstance(value, float) else str(value)


def _card_without(overrides: Sequence[Override], run: HoldoutResult, train: Table) -> Card | None:
    """None where only the overrides make a card possible."""
    settings, screens = run.settings, dict(run.screening.features)
    for override in overrides:
        settings = _lifted(settings, override)
        if (name := override.feature) and override.setting in ("exclude", "accept"):
            screens[name] = replace(screens[name], barred=barred_by(screens[name].flags, settings.feature(name)))
    try:
        return build_card(train, replace(run.screening, features=screens), settings).card
    except ScorecardError:
        return None


def _unfrozen(feature: Feature) -> Feature:
    bins = dict.fromkeys(_BINS) if _bins_only_frozen(feature) else {}
    return feature.model_copy(update={"frozen": False, **bins})


def _lifted(settings: Settings, override: Override) -> Settings:
    name, key = override.feature, override.setting
    if key in ("model.trend", "fairness.age"):
        section, _, field = key.partition(".")
        default = type(current := getattr(settings, section)).model_fields[field].default
        return settings.model_copy(update={section: current.model_copy(update={field: default})})
    if name is None:
        features = {name: _unfrozen(each) for name, each in settings.features.items()}
        return settings.model_copy(update={"features": features})
    feature, force = settings.feature(name), settings.selection.force
    changes = {} if key == "force" else {key: getattr(_PLAIN, key)}
    if key in ("cuts", "groups", "special"):  # points go with the bins that they were set for
        changes["points"] = {
            value: each for value, each in feature.points.items() if (value in feature.special) != (key == "special")
        }
    if key in ("force", "accept"):
        force = tuple(each for each in force if name_key(each) != name_key(name))
    features = settings.features | {name: feature.model_copy(update=changes)}
    return settings.model_copy(
        update={"features": features, "selection": settings.selection.model_copy(update={"force": force})}
    )
