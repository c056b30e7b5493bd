"""What a validator would raise about the cut-off and the knock-out rules."""

from collections.abc import Iterator, Mapping
from functools import partial

import numpy as np

from scorecard.card.characteristic import Characteristic
from scorecard.card.policy import RULE_HOLDS, best_score
from scorecard.data.table import Chunk
from scorecard.evaluation.cutoffs import rule_table
from scorecard.evaluation.holdout import HoldoutResult
from scorecard.findings import Finding
from scorecard.fitting.order import ELDERLY
from scorecard.labels import name_key
from scorecard.screening.age import looks_like_age
from scorecard.screening.flags import PROTECTED
from scorecard.screening.protected import protected_by_name


def policy_findings(run: HoldoutResult) -> Iterator[Finding]:
    card, best = run.card, best_score(run.card.characteristics)
    if card.policy and card.cutoff > best:
        yield Finding("approves_no_one", f"The cut-off of {card.cutoff} is above the card's best score, {best}.")
    protected = {name_key(name) for name, screen in run.screening.features.items() if screen.flag(PROTECTED)}
    for rule, item in zip(card.knock_outs, card.scorer.rules, strict=True):
        for column in item.made_from:
            if name_key(column) in protected or protected_by_name(column):
                text = f"policy.rules.{rule.name} reads {column}, which looks like a protected characteristic."
                yield Finding("protected_rule", text)
            elif _is_age(column, run) and run.dataset.table.total(partial(_elderly_declined, age=column, rule=item)):
                text = f"policy.rules.{rule.name} reads {column}, and declines applicants of {ELDERLY:.0f} or more."
                yield Finding("protected_rule", text)


def idle_rules(declined: Mapping[str, float]) -> Iterator[Finding]:
    """A rule that declines no one may be misspelt. `declined` has each rule's number or share of the applicants."""
    for name, amount in declined.items():
        if not amount:
            yield Finding("excludes_nothing", f"policy.rules.{name} declines no one.")


def shares_declined(run: HoldoutResult) -> dict[str, float]:
    if not run.card.knock_outs:
        return {}
    rules = rule_table(run.card, run.dataset.table)
    return dict(zip(rules["rule"], rules["share"], strict=True))


def _is_age(column: str, run: HoldoutResult) -> bool:
    if run.dataset.table.kinds.get(column) != "numeric":
        return False
    screened = column in run.screening.permitted
    return run.settings.is_age(column) or (screened and looks_like_age(column, run.screening.sample.column(column)))


def _elderly_declined(chunk: Chunk, age: str, rule: Characteristic) -> int:
    holds = rule.bins.codes(chunk.column(rule.name)) == RULE_HOLDS
    return int(np.count_nonzero(holds & (np.asarray(chunk.column(age)) >= ELDERLY)))
