"""Whether a scanned file can be used, and what its reader should know about it."""

import math
from collections.abc import Iterator, Mapping

from scorecard.config.features import Feature
from scorecard.config.settings import Settings
from scorecard.data import schema
from scorecard.data.parse_plan import ParsePlan
from scorecard.data.parsing.numbers import refuse_ambiguous
from scorecard.data.parsing.outcomes import describe, outcome_key
from scorecard.data.scan import ScanResult
from scorecard.data.sources.base import Source
from scorecard.data.waterfall import Waterfall
from scorecard.errors import ConfigError
from scorecard.findings import Finding
from scorecard.labels import name_key
from scorecard.options import Kind
from scorecard.wording import counted, listed, shown, suggestion


def check_settings(settings: Settings, kinds: Mapping[str, Kind]) -> None:
    """The checks that must wait until each feature's type is known."""
    for name, kind in kinds.items():
        if kind != "numeric" and settings.is_age(name):
            raise ConfigError(f"fairness.age names {name}, which is {kind}. It must be a number: the age in years.")
    for name, feature in settings.features.items():
        if kinds.get(name) == "numeric":
            _check_named_numbers(name, feature)
        for key in ("special", "values") if kinds.get(name) == "numeric" else ():
            labels = getattr(feature, key) or ()
            if words := [label for label in labels if not math.isfinite(schema.as_number(label))]:
                raise ConfigError(
                    f"features.{name}.{key} has {shown(words[0])}, but {name} is numeric. "
                    "List words that mean no value under data.missing."
                )
        if both := set(feature.special) & set(settings.data.missing):
            raise ConfigError(f"{min(both)} is in both features.{name}.special and data.missing; remove it from one.")


def _check_named_numbers(name: str, feature: Feature) -> None:
    for key, value in feature.named_values:
        number = schema.as_number(value)
        if not math.isfinite(number):
            raise ConfigError(
                f"features.{name}.{key} has {shown(value)}, but {name} is numeric. Name a bin by any number in it."
            )
        below, above = (
            feature.min is not None and number < feature.min,
            feature.max is not None and number > feature.max,
        )
        if (below or above) and value not in feature.special:
            raise ConfigError(f"features.{name}.{key} has {value}, which is outside its min and max.")


def refuse_if_unfit(source: Source, plan: ParsePlan, found: ScanResult) -> None:
    if plan.number_format.decimal is None:
        numeric = [name for name in found.type_stats if plan.types.get(name, "numeric") == "numeric"]
        refuse_ambiguous(source.title, {name: found.type_stats[name].decimal_hints for name in numeric})
    if plan.formulas.problem:
        raise ConfigError(plan.formulas.problem)
    values = f"The values found are {describe(found.outcomes)}."
    advice = schema.ADVICE | {
        schema.NOT_A_NUMBER: "Mend the values, list those that mean no value under data.missing, "
        "or set features.{name}.type to categorical.",
        schema.NOT_A_SCORE: "List values that mean no score under data.missing, or turn grades into numbers under "
        "derived.",
        schema.OTHER_OUTCOME: f"{values} Set target.bad and target.good to those that count; others are then left out.",
    }
    problems = _absent(source, plan) + _absent_class(plan, found, values)
    schema.refuse(source.title, found.failures, advice, problems)


def _absent(source: Source, plan: ParsePlan) -> list[str]:
    settings = plan.settings
    age = [settings.fairness.age] if settings.fairness.age else []
    named = dict.fromkeys([*settings.features, *settings.selection.force, *settings.data.ignore, *age])
    problems = [
        f"{name}: the config names this column, but the file has none.{suggestion(name, source.names)}"
        for name in named
        if name not in source and name_key(name) not in map(name_key, settings.derived)
    ]
    dates = {name_key(name) for name, kind in plan.types.items() if kind == "date"}
    forced = [name for name in settings.selection.force if name_key(name) in dates]
    problems += [f"{name}: fairness.age names it, but it holds dates." for name in age if name_key(name) in dates]
    return problems + [f"{name}: selection.force names it, but it holds dates." for name in forced]


def _absent_class(plan: ParsePlan, found: ScanResult, values: str) -> list[str]:
    rows, bads = sum(len(keys.bad) for keys in found.loans.keys), sum(int(keys.bad.sum()) for keys in found.loans.keys)
    if 0 < bads < rows:
        return []
    wanted = f"bad ({listed(plan.target.bad)})" if not bads else "good"
    taken = {f"exclusions.{name}": each.rows for name, each in found.waterfall.exclusions.items()}
    if taken := {
        rule: rows for rule, rows in (taken | {"rejects.where": found.waterfall.rejects.rows}).items() if rows
    }:
        values += f" That is after {listed(f'{rule} took {rows:,}' for rule, rows in taken.items())}."
    return [
        f"{plan.target.column}: no usable row is {wanted}, and a card needs both classes. {values} "
        "Check target.bad and target.good."
    ]


def check_derived(plan: ParsePlan) -> None:
    old_score = plan.formulas.derived.get(plan.spelled(plan.settings.old_score or ""))
    if old_score and old_score.kind != "numeric":
        raise ConfigError(f"benchmark.column names {old_score.name}, which is {old_score.kind}. It must be a number.")
    for name, kind in plan.derived_kinds.items():
        if (declared := plan.settings.feature(name).kind) not in (None, kind):
            raise ConfigError(f"features.{name} is set as {declared}, but derived.{name} gives a {kind} value.")


def _rule_findings(settings: Settings, waterfall: Waterfall) -> Iterator[Finding]:
    for name, taken in waterfall.exclusions.items():
        if not taken.rows:
            yield Finding("excludes_nothing", f"exclusions.{name} takes out no row: {settings.exclusions[name]}.")
    if settings.rejects and not waterfall.rejects.rows:
        yield Finding("no_rejects", f"No row is a reject: {settings.rejects.where}.")
    if known := waterfall.rejects.good + waterfall.rejects.bad:
        yield Finding("rejects_with_outcomes", f"The outcome of {counted(known, 'reject')} is filled in, and not used.")


def data_findings(plan: ParsePlan, found: ScanResult, left_out: Mapping[str, int], copies: int) -> list[Finding]:
    findings = [
        Finding("rows_left_out", f"{counted(rows, 'row')} left out: {reason}.") for reason, rows in left_out.items()
    ]
    findings += _rule_findings(plan.settings, found.waterfall)
    if copies:
        text = (
            f"The file has {counted(copies, 'row')} identical to another, ids and dates aside. Copies stay on one side "
            "of every random split, but each counts in the fit."
        )
        findings.append(Finding("copies", text))
    present = set(map(outcome_key, found.outcomes))
    if never := [value for value in (*plan.target.bad, *(plan.target.good or ())) if outcome_key(value) not in present]:
        text = f"The config lists the outcome {listed(never)}, but the values found are {describe(found.outcomes)}."
        findings.append(Finding("outcome_never_found", text))
    for name, kind in plan.types.items():
        type_stats = found.type_stats[name]
        if kind == "categorical" and not plan.settings.feature(name).kind and type_stats.numbers > type_stats.words:
            if type_stats.codes:
                text = "Its numbers have leading zeros, so they are read as codes and not as amounts."
                findings.append(Finding("read_as_categories", text, name))
            elif type_stats.words:
                text = (
                    f"It has a few distinct numbers and words in {counted(type_stats.words, 'row')}; "
                    "all are categories."
                )
                findings.append(Finding("read_as_categories", text, name))
    return findings
