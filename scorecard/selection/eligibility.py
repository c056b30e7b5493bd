"""Which features may be in the card, and how much evidence each needs."""

from collections.abc import Mapping

import numpy as np

from scorecard.binning import woe
from scorecard.binning.bins import MISSING
from scorecard.columns import Floats
from scorecard.config.sections import Selection
from scorecard.config.settings import Settings
from scorecard.data.table import Chunk
from scorecard.errors import ConfigError
from scorecard.screening.feature import BANDS, FeatureScreen
from scorecard.screening.flags import CHANCE, EXCLUDED, LEAKAGE
from scorecard.screening.screen import Screening
from scorecard.selection.decisions import Decision
from scorecard.selection.stability import Stability

USELESS_IV = BANDS[0][0]
# On the scale of a chi-square: what a feature is let off for a clear relation of its own to risk, and what more it
# must earn if its IV is under 0.02.
_OWN_RELATION, _LOW_IV = 4.0, 6.0
# The prior odds alone would put 2 here. That let about one of 200 noise columns into a card, and this about a tenth.
_FOR_MANY_CANDIDATES = 3.5


def barred(screen: FeatureScreen, settings: Settings) -> Decision | None:
    """Why no model may use this feature, if none may."""
    if not screen.barred:
        return None
    flag = screen.flag(screen.barred)
    if flag is None:
        reason = f"Excluded by the config: {settings.feature(screen.name).exclude}."
        return Decision(EXCLUDED, reason, "IV", screen.iv_train)
    measure, figure = ("AUC", screen.auc) if flag.code == LEAKAGE else ("IV", screen.iv_train)
    return Decision(flag.code, f"{flag.text} {flag.action}", measure, figure)


def kept_out(screening: Screening, stability: Mapping[str, Stability], settings: Settings) -> dict[str, Decision]:
    """A decision for each feature that the search may not consider."""
    forced, decisions = settings.forced, {}
    frozen = any(feature.frozen for feature in settings.features.values())
    for name, screen in screening.features.items():
        decision = barred(screen, settings)
        if decision and name in forced:
            raise ConfigError(f"The config forces {name} into the card, but it can't be used. {decision.reason}")
        if not decision and name not in forced:
            decision = _past_a_limit(screen, stability.get(name), screening.sample, settings)
        if not decision and frozen and name not in forced:
            reason, why = "The card's characteristics are frozen, and it is not among them", settings.feature(name).why
            decision = Decision("not_frozen", f"{reason}: {why.rstrip('.')}." if why else f"{reason}.")
        if decision:
            decisions[name] = decision
    return decisions


def _past_a_limit(
    screen: FeatureScreen, stability: Stability | None, sample: Chunk, settings: Settings
) -> Decision | None:
    limits, missing = settings.selection, missing_share(screen)
    if limits.max_missing is not None and missing > limits.max_missing:
        reason = f"It is missing in {missing:.1%} of rows, over the limit of {limits.max_missing:.1%}."
        return Decision("high_missing", reason, "Share missing", missing)
    if stability and stability.status != "holds" and not settings.feature(screen.name).accept:
        return Decision("unstable", stability.text, stability.measure, stability.figure)
    if stability and limits.max_psi is not None and stability.psi > limits.max_psi:
        reason = f"Its PSI reaches {stability.psi:.3f} in one period, over the limit of {limits.max_psi:g}."
        return Decision("high_psi", reason, "PSI", stability.psi)
    if limits.min_iv and _best_iv(screen, sample, settings) < limits.min_iv:
        reason = f"IV {screen.iv_train:.4f} on train is under the floor of {limits.min_iv:g}."
        return Decision("low_iv", reason, "IV", screen.iv_train)
    return None


def missing_share(screen: FeatureScreen) -> float:
    return float(screen.train[MISSING].sum() / screen.train.sum())


def penalties(names: list[str], screening: Screening, settings: Settings) -> Floats:
    """The chi-square that each feature must earn beyond its own degrees of freedom.

    The best of many noise features looks real, so it grows with the log of the odds against a candidate, where about
    a card's worth of them are taken to be real.
    """
    real = max(settings.selection.max_features, Selection().max_features)
    one_of_many = _FOR_MANY_CANDIDATES * np.log(max(len(screening.permitted) / real - 1, 1))
    found = []
    for screen in map(screening.features.__getitem__, names):
        if settings.selection.min_iv is None and _best_iv(screen, screening.sample, settings) < USELESS_IV:
            found.append(one_of_many + _LOW_IV)
        else:
            found.append(one_of_many if screen.flag(CHANCE) else one_of_many - _OWN_RELATION)
    return np.array(found)


def _best_iv(screen: FeatureScreen, sample: Chunk, settings: Settings) -> float:
    """The analyst's cuts may find a signal that quantiles miss."""
    if (cuts := settings.feature(screen.name).cuts) is None:
        return screen.iv_train
    bins = screen.bins.model_copy(update={"cuts": cuts})
    counts = woe.count(bins.codes(sample.column(screen.name)), sample.bad, sample.weight, bins.size)
    return max(screen.iv_train, woe.iv(counts, screen.unit))
