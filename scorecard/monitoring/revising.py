"""A saved card under a new policy, new grades or a new calibration, with the same points."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice, product
from typing import Any

import numpy as np

from scorecard.card.card import Card
from scorecard.card.parent import Parent
from scorecard.card.policy import Policy
from scorecard.config.loading import apply_changes, validated
from scorecard.config.policy import CUTOFF_SETTINGS, Grades, PolicySettings
from scorecard.errors import ConfigError
from scorecard.expressions.expression import RuleFeature, columns_of, rule_feature_name
from scorecard.expressions.tree import Input
from scorecard.fitting.cutoff import for_target
from scorecard.fitting.policy import grades_of, policy_of
from scorecard.fitting.score_counts import ScoreCounts
from scorecard.labels import name_key
from scorecard.options import Frozen

_MOST_TYPINGS = 3**6


class Revision(Frozen):
    """What `--set` can change in a saved card."""

    policy: PolicySettings = PolicySettings()
    grades: Grades = {}  # noqa: RUF012


def revision(card: Card, changes: Sequence[str]) -> Revision:
    """The card's own settings with these changes. It sets the cut-off only if they do."""
    rules = {rule.name: {"where": rule.expression, "reason": rule.reason} for rule in card.knock_outs}
    content: dict[str, Any] = {
        "policy": {"refer": card.policy and card.policy.refer, "rules": rules},
        "grades": {grade.name: grade.max_pd for grade in card.grades or ()},
    }
    apply_changes(content, changes)
    if others := [key for key in content if key not in Revision.model_fields]:
        raise ConfigError(
            f"--set {others[0]}: revise takes settings under policy and grades, and under data for reading --data. "
            "For any other, run the config again."
        )
    return validated(Revision, content, "--set")


def with_rules_and_grades(card: Card, settings: Revision) -> Card:
    """The cut-off stays as it is for now."""
    features = [_rule_feature(card, name, rule.where) for name, rule in settings.policy.rules.items()]
    policy, before = policy_of(settings.policy, features) or Policy(), card.policy or Policy()
    revised = card.model_copy(update={"policy": policy, "grades": grades_of(settings.grades)})
    same_rules = _conditions(revised) == _conditions(card)
    if not sets_cutoff(settings):
        # Under other rules, the cut-off no longer stands for the rate that chose it.
        target = before.model_dump(include=set(CUTOFF_SETTINGS)) if same_rules else {"cutoff": card.cutoff}
        policy = policy.model_copy(update=target)
    baseline = card.baseline if same_rules else card.baseline.model_copy(update={"eligible": None})
    changes = {"policy": None if policy == Policy() else policy, "baseline": baseline}
    return revised.model_copy(update=changes).with_derived(card.derived)


def sets_cutoff(settings: Revision) -> bool:
    return any(getattr(settings.policy, key) is not None for key in CUTOFF_SETTINGS)


def with_cutoff(card: Card, counts: tuple[ScoreCounts, ScoreCounts] | None) -> Card:
    """By its policy's target. `counts` are of new rows, with an outcome and all; without them, of the training rows."""
    assert card.policy
    cutoff, fault = card.policy.cutoff, ""
    if cutoff is None:
        cutoff, fault = for_target(card.policy, *(counts or _training_counts(card)))
    if fault:
        raise ConfigError(fault)
    return card.model_copy(update={"cutoff": cutoff})


def child_of(parent: Card, card: Card) -> Card:
    old, new = _settings(parent), _settings(card)
    changes = [
        f"{key}: {old.get(key, 'none')} to {new.get(key, 'none')}" for key in old | new if old.get(key) != new.get(key)
    ]
    if not changes:
        raise ConfigError("The card would be the same. Give --set policy.KEY=VALUE, --set grades=... or --data.")
    return card.model_copy(update={"parent": Parent(checksum=parent.checksum, changes=changes)})


def _settings(card: Card) -> dict[str, Any]:
    policy = (card.policy or Policy()).model_dump(exclude={"cutoff", "rules"}, exclude_none=True)
    calibration = card.calibration.model_dump() if card.calibration else {}
    return {
        "cutoff": card.cutoff,
        **{f"policy.{key}": value for key, value in policy.items()},
        **{rule_feature_name(rule.name): f"{rule.expression} ({rule.reason})" for rule in card.knock_outs},
        **{f"grades.{grade.name}": grade.max_pd for grade in card.grades or ()},
        **{f"calibration.{key}": value for key, value in calibration.items()},
    }


def _conditions(card: Card) -> set[str]:
    return {rule.expression for rule in card.knock_outs}


def _training_counts(card: Card) -> tuple[ScoreCounts, ScoreCounts]:
    """The outcomes of those whom no rule declines, and all applicants."""
    baseline, eligible = card.baseline, card.baseline.eligible
    if not eligible and (card.knock_outs or baseline.applicants):
        raise ConfigError(
            "The card has no counts for its new policy.rules, so it can't find a cut-off for a rate. "
            "Give applicants with --data, or set policy.cutoff."
        )
    scores = np.array(baseline.scores)

    def counts(good: Any, bad: Any = 0) -> ScoreCounts:
        weight = np.zeros((scores.max() - scores.min() + 1, 2))
        weight[scores - scores.min()] = np.column_stack(np.broadcast_arrays(good, bad))
        return ScoreCounts(int(scores.min()), weight, weight)

    everyone = counts(baseline.population)
    if not eligible:
        return counts(baseline.good, baseline.bad).reweighted(baseline.bad_factor), everyone
    knocked_out = counts(baseline.population - eligible.weight)
    applicants = ScoreCounts(everyone.lowest, everyone.weight, everyone.squares, knocked_out=knocked_out)
    return counts(eligible.good, eligible.bad), applicants


def _rule_feature(card: Card, name: str, text: str) -> RuleFeature:
    """A column that the card doesn't know takes the first type that fits the rule."""
    setting, known = rule_feature_name(name), {name_key(column.name): column for column in _known_columns(card)}
    named, barred = columns_of(text, setting), _barred(card)
    for column in (column for column in named if name_key(column) in barred):
        raise ConfigError(f"{setting} reads {column}, which is {barred[name_key(column)]}.")
    unknown = [column for column in named if name_key(column) not in known]

    def typed(kinds: Sequence[Any]) -> RuleFeature:
        new = [Input(name=column, kind=kind) for column, kind in zip(unknown, kinds, strict=True)]
        return RuleFeature.of(text, [*known.values(), *new], setting, name=setting)

    for kinds in islice(product(("numeric", "categorical", "date"), repeat=len(unknown)), _MOST_TYPINGS):
        with suppress(ConfigError):
            return typed(kinds)
    return typed(["numeric"] * len(unknown))


def _barred(card: Card) -> Mapping[str, str]:
    groups = [each.name for each in card.baseline.breakdowns or () if each.reference is not None]
    barred = dict.fromkeys(map(name_key, groups), "under fairness.groups, and so never scored")
    return barred | {name_key(card.target.column): "the target"}


def _known_columns(card: Card) -> Iterator[Input]:
    """Where two have one name, the later says more."""
    yield from (column for rule in card.baseline.exclusions or () for column in rule.columns)
    yield from (Input(name=feature.name, kind=feature.kind) for feature in card.derived)
    for item in card.characteristics:
        special = item.bins.special if item.bins.kind == "numeric" else ()
        yield Input(name=item.name, kind=item.bins.kind, special=special, min=item.min, max=item.max)
    yield from card.scorer.deriver.inputs.values()
