"""The candidates that reach the regression: permitted, above the IV floor and not copies of a stronger one."""

import numpy as np

from scorecard.binning import woe
from scorecard.columns import Floats
from scorecard.config.settings import Settings
from scorecard.data.table import Chunk
from scorecard.errors import ConfigError
from scorecard.screening.feature import FeatureScreen
from scorecard.screening.flags import EXCLUDED, LEAKAGE
from scorecard.screening.screen import Screening
from scorecard.selection.decisions import Decision

# The regression chooses among this many times `max_features`.
_CHOICE = 2.5
_LEAST_CHOICE = 30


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


def shortlist(screening: Screening, settings: Settings) -> tuple[list[str], dict[str, Decision]]:
    """The names, strongest first after any that are forced, and a decision for each of the others."""
    rules, forced, decisions, eligible = settings.selection, settings.forced, {}, []
    frozen = any(feature.frozen for feature in settings.features.values())
    for name, screen in screening.features.items():
        decision = barred(screen, settings)
        if decision and name in forced:
            raise ConfigError(f"The config forces {name} into the card, but it can't be used. {decision.reason}")
        if not decision and frozen and name not in forced:
            decision = Decision("not_frozen", "The card's characteristics are frozen, and it is not among them.")
        if not decision and _best_iv(screen, screening.sample, settings) < rules.min_iv and name not in forced:
            reason = f"IV {screen.iv_train:.4f} on train is under the floor of {rules.min_iv:g}."
            decision = Decision("low_iv", reason, "IV", screen.iv_train)
        if decision:
            decisions[name] = decision
        else:
            eligible.append(screen)
    eligible.sort(key=lambda screen: (screen.name not in forced, -_beyond_chance(screen)))
    return _uncorrelated(eligible, screening.sample, settings, decisions), decisions


def _best_iv(screen: FeatureScreen, sample: Chunk, settings: Settings) -> float:
    """The analyst's cuts may find a signal that quantiles miss."""
    if (cuts := settings.feature(screen.name).cuts) is None:
        return screen.iv_train
    bins = screen.bins.model_copy(update={"cuts": cuts})
    counts = woe.count(bins.codes(sample.column(screen.name)), sample.bad, sample.weight, bins.size)
    return max(screen.iv_train, woe.iv(counts, screen.unit))


def _beyond_chance(screen: FeatureScreen) -> float:
    """Many bins earn IV from noise alone, which must not buy a place in the queue."""
    return round(screen.iv_train - 2 * screen.noise * (screen.filled_bins - 1), 10)


def _uncorrelated(
    queue: list[FeatureScreen], sample: Chunk, settings: Settings, decisions: dict[str, Decision]
) -> list[str]:
    rules, forced = settings.selection, settings.forced
    places = max(_LEAST_CHOICE, int(_CHOICE * rules.max_features))
    kept: list[str] = []
    columns = np.empty((min(places, len(queue)), len(sample)))
    for screen in queue:
        if len(kept) == places:
            decisions[screen.name] = Decision(
                "outranked", f"{places} features have a higher IV.", "IV", screen.iv_train
            )
            continue
        column = standard_woe(screen, sample)
        correlations = np.round(np.abs(columns[: len(kept)] @ column), 10)
        if correlations.max(initial=0) > rules.max_correlation and screen.name not in forced:
            rival, figure = kept[correlations.argmax()], float(correlations.max())
            reason = (
                f"Its WOE has a correlation of {figure:.2f} with that of {rival}; the limit is "
                f"{rules.max_correlation:g}."
            )
            decisions[screen.name] = Decision("correlated", reason, "Correlation", figure)
        else:
            columns[len(kept)] = column
            kept.append(screen.name)
    return kept


def standard_woe(screen: FeatureScreen, rows: Chunk) -> Floats:
    return standardised(screen.woe.take(screen.bins.codes(rows.column(screen.name))), rows.weights())


def standardised(values: Floats, weight: Floats) -> Floats:
    """Scaled so that the dot product of two such columns is their weighted correlation."""
    centred = (values - np.dot(values, weight) / weight.sum()) * np.sqrt(weight)
    return centred / max(float(np.linalg.norm(centred)), 1e-300)
