"""A derived feature is barred if a column that it is made from is."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from scorecard.config.settings import Settings
from scorecard.expressions.expression import columns_of
from scorecard.findings import Finding
from scorecard.labels import name_key
from scorecard.screening.feature import FeatureScreen
from scorecard.screening.flags import BARRED_INPUT, EXCLUDED, IDENTIFIER, LEAKAGE, PROTECTED, barred_by
from scorecard.screening.protected import protected_by_name

# A date or a constant is no use by itself, but does no harm as an input.
_PASSED_ON = {
    EXCLUDED: "the config excludes",
    PROTECTED: "looks like a protected characteristic",
    LEAKAGE: "looks like a leak of the outcome",
    IDENTIFIER: "looks like an identifier",
}


def with_inputs_barred(
    screens: Mapping[str, FeatureScreen], ignored: Mapping[str, FeatureScreen], settings: Settings
) -> dict[str, FeatureScreen]:
    """`ignored` has the inputs that are no candidates. A derived feature that the config accepts passes nothing on."""
    result = dict(screens)
    unfit = {name_key(name): f"{name}, which {why}" for name, why in _unfit({**screens, **ignored}, settings)}
    for column in ignored.values():
        _pass_on_special_codes(column, result, settings)
    for name, text in settings.derived.items():
        inputs = map(name_key, columns_of(text, f"derived.{name}"))
        if not (cause := next((unfit[key] for key in inputs if key in unfit), None)):
            continue
        feature = settings.feature(name)
        if not feature.accept:
            unfit[name_key(name)] = cause
        if screen := result.get(name):
            flags = (Finding(BARRED_INPUT, f"It is made from {cause}.", name, feature.accept), *screen.flags)
            result[name] = replace(screen, flags=flags, barred=barred_by(flags, feature))
    return result


def _pass_on_special_codes(column: FeatureScreen, screens: dict[str, FeatureScreen], settings: Settings) -> None:
    """An ignored column is not reported, so the features made from it say that its codes are taken for amounts."""
    if not (flag := next((flag for flag in column.flags if flag.code == "undeclared_special"), None)):
        return
    affected = {name_key(column.name)}
    for name, text in settings.derived.items():
        if affected.isdisjoint(map(name_key, columns_of(text, f"derived.{name}"))):
            continue
        affected.add(name_key(name))
        if screen := screens.get(name):
            cause = f"{flag.text} {name} is made from it, so take it out of data.ignore to declare them."
            screens[name] = replace(screen, flags=(*screen.flags, replace(flag, text=cause)))


def with_groups_barred(screens: Mapping[str, FeatureScreen], settings: Settings) -> dict[str, FeatureScreen]:
    """The columns under `fairness.groups`, and features made from them. The settings refuse to accept any of these."""
    result, behind = dict(screens), settings.group_behind()
    for name, screen in screens.items():
        if column := behind.get(name_key(name)):
            text = "It is never scored." if name_key(column) == name_key(name) else f"It is made from {column}."
            flag = Finding(PROTECTED, text, name, f"fairness.groups names {column}, which keeps it out of the card")
            flags = (flag, *(each for each in screen.flags if each.code not in (PROTECTED, BARRED_INPUT)))
            result[name] = replace(screen, flags=flags, barred=barred_by(flags, settings.feature(name)))
    return result


def _unfit(screens: Mapping[str, FeatureScreen], settings: Settings) -> Iterator[tuple[str, str]]:
    for name, screen in screens.items():
        if screen.barred in _PASSED_ON:
            yield name, _PASSED_ON[screen.barred]
    for name in filter(protected_by_name, settings.data.ignore):
        yield name, _PASSED_ON[PROTECTED]
    if settings.old_score:
        yield settings.old_score, "is benchmark.column"
    for role in ("id", "weight", "sample"):
        if name := getattr(settings.data, role):
            yield name, f"is data.{role}"
