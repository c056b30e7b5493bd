"""Things that a reader of the report should know: how grave each is, and what to do about it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal

Level = Literal["stop", "review", "note"]
LEVELS: tuple[Level, ...] = ("stop", "review", "note")

_RERUN = "Check the extract. If the change is real, rerun with --accept-changes."
_UPSTREAM = "Check how the column was extracted. If the change is real, redevelop the card."

# What to do about each finding, by level and code. {name} stands for the feature.
ACTIONS: dict[Level, dict[str, str]] = {
    "stop": {
        "gate_failed": "Improve the card, or change the gate.",
        "no_signal": "Don't use the card. Check the target, or bring more bads or stronger features.",
        "too_good": "Exclude any column that is filled in after the decision. If none is, sign off accept.too_good.",
        "immature": "Leave out the loans that are too young to go bad. If they are not, sign off accept.immature.",
        "approves_no_one": "Check the policy against the scale of the scores.",
        "rerun_gini": _RERUN,
        "rerun_shift": _RERUN,
        "rerun_rows": _RERUN,
        "rerun_bad_rate": _RERUN,
        "rerun_unchecked": "Find out who changed it, then rerun with --accept-changes.",
        "shifted": _UPSTREAM,
        "neutral_points": _UPSTREAM,
        "unscored": "Mend those values and score the rows again.",
        "gini_collapsed": "Check the outcomes. If they are right, redevelop the card.",
        "unknown_outcomes": "Label the outcomes as in development, or leave the column out until they are known.",
        "pd_too_low": "Check the outcomes. If they are right, raise the cut-off or redevelop the card.",
    },
    "review": {
        "leakage": "If it is known before the decision, say so in features.{name}.accept.",
        "suspicious": "Check that it is known before the decision, and say so in features.{name}.accept.",
        "protected": "If its use is lawful, say why in features.{name}.accept.",
        "protected_rule": "Remove the rule. If it is lawful, sign off accept.protected_rule.",
        "barred_input": "If it is fit for use all the same, say why in features.{name}.accept.",
        "undeclared_special": "List codes under features.{name}.special, or under data.missing.",
        "case_variants": "If they mean the same, mend them or join them in features.{name}.groups.",
        "collapses_on_test": "Find out what changed, and exclude it if the signal has gone.",
        "unstable": "Find out what changed. If it will hold from now on, say so in features.{name}.accept.",
        "rarely_chosen": "Keep it only if it makes business sense; the Selection sheet gives any substitute.",
        "copies": "Remove the copies from the extract, unless they are real loans.",
        "few_bads": "Bring more bads, or lower selection.max_features.",
        "few_test_bads": "Go by the cross-validation, or raise evaluation.test_share.",
        "no_test_rows": "Set evaluation.test_share, or test the card on other rows with monitor.",
        "gini_drop": "If cross-validation is low too, lower selection.max_features or model.max_bins.",
        "gini_fell": "Watch the next check, and redevelop the card if it goes on falling.",
        "calibration": "Compare the score bands before you use the PDs.",
        "back_test": "Check the outcomes. If they are right, recalibrate the PD with scorecard revise --data.",
        "drift": "Find out what changed, and exclude a feature that is not stable.",
        "watch": "Find out what changed, and watch the next check.",
        "period_shifted": "Find out what changed in those periods.",
        "points_against_bad_rate": "Check that the override behind it is meant, and say why in features.{name}.why.",
        "elderly": "Name it as fairness.age, and set no points by hand that undo the rule.",
        "high_vif": "Exclude one of those that overlap, or lower selection.max_correlation.",
        "no_effect": "Stop forcing it into the card, or change its trend.",
        "separation": "Look for a column that gives the outcome away.",
        "no_convergence": "Lower selection.max_features.",
        "outcome_never_found": "Check the spelling in target.bad and target.good.",
        "other_outcomes": "Check that those values are meant to be left out.",
        "level_never_found": "Check the spelling in features.{name}.groups.",
        "ids_on_both_sides": "Keep each id on one side of the split, or the test figures may flatter the card.",
        "sample_without_rejects": "Give each sample its share of the rejects, under data.sample or in the extract.",
        "only_rejects": "Exclude it if it is filled in after the decision. If not, set those points by hand.",
        "no_rejects": "Check rejects.where against the values in the file.",
        "adverse_impact": "Take it to a compliance review, with the proxies and alternatives on the Fairness sheet.",
        "no_reference_group": "Check that the groups are spelled as in fairness.groups, and check the cut-off.",
        "below_benchmark": "Find out what the old score knows that the card doesn't before you rely on the card.",
        "segment_card": "Weigh that gain against the upkeep of a second card, or derive a feature that captures it.",
        "refit_failed": "Bring more data, or go by the test rows.",
        "failed": "Check its settings under compare.parameters.",
    },
    "note": {
        "identifier": "If it is a real measure, say so in features.{name}.accept.",
        "date_like": "If it is a real measure and no date, say so in features.{name}.accept.",
        "constant": "Check the extract if it should vary.",
        "all_missing": "Check the extract if it should have values.",
        "chance": "Keep it only if it makes business sense.",
        "low_iv": "Set selection.min_iv to keep such features out.",
        "one_class_bin": "Read that bin's WOE as a rough figure.",
        "one_bin": "Set its cuts or groups if it should be in the card.",
        "empty_bin": "Check the cuts and codes in the config.",
        "rows_left_out": "Check that the count is what you expect.",
        "label_unused": "Check the spelling in data.dictionary.",
        "excludes_nothing": "Check the rule against the values in the file.",
        "rejects_with_outcomes": "If those outcomes are real, take those loans out of rejects.where.",
        "exclusion_skipped": "Leave those rows out of the extract if they should not be monitored.",
        "not_broken_down": "Give the column as it was in development, to follow these figures.",
        "read_as_categories": "Set features.{name}.type to settle it.",
        "dates": "Name the application date as data.date, for figures and checks by period.",
        "population_bad_rate": "Check that rate against the portfolio's.",
        "folds_off": "Set evaluation.folds to run it.",
        "few_folds": "Read the cross-validation as a rough figure.",
        "fixed_bins_in_folds": "Go by the test rows.",
        "few_rows": "Check again on more rows.",
        "one_class": "Check again when more outcomes are known.",
        "no_card": "Read its cross-validation as a rough figure.",
        "underrated": "See whether other bins bring out its signal.",
        "overrated": "See whether another feature says the same.",
        "redundant": "Keep the one that is easiest to explain.",
        "overfit": "Judge those models by the hold-out.",
        "barred": "Accept any that is fit for use, under features.",
        "oob_ids": "Go by the hold-out and the folds.",
    },
}
LEVEL_OF = {code: level for level, actions in ACTIONS.items() for code in actions}


@dataclass(frozen=True)
class Finding:
    """Something that a reader of the report should know, with a code for programs and a sentence for people.

    Attributes
    ----------
    code : str
        A fixed name for the kind of finding.
    text : str
        What was found. It does not repeat the feature's name.
    feature : str or None
        The feature that it is about, if any.
    accepted : str or None
        The reason that a person gave in signing it off, which makes it a note.
    level : {"stop", "review", "note"}
        How grave it is.
    action : str
        What to do about it.

    Examples
    --------
    >>> finding = scorecard.Finding("constant", "It has one value.", "branch")
    >>> print(finding.level, finding)
    note branch: It has one value. Check the extract if it should vary.
    """

    code: str
    text: str
    feature: str | None = None
    accepted: str | None = None

    @property
    def level(self) -> Level:
        return "note" if self.accepted else LEVEL_OF[self.code]

    @property
    def action(self) -> str:
        if self.accepted:
            return f"Signed off: {self.accepted.rstrip('.')}."
        return ACTIONS[self.level][self.code].replace("{name}", self.feature or "NAME")

    def to_dict(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("code", "level", "feature", "text", "action", "accepted")}

    def with_level(self) -> str:
        """As a line of a report, with the code that signs it off."""
        return f"{self.level.capitalize()} ({self.code}): {self}"

    def __str__(self) -> str:
        subject = f"{self.feature}: " if self.feature else ""
        return f"{subject}{self.text} {self.action}"


def by_level(findings: Iterable[Finding], accept: Mapping[str, str | None] | None = None) -> list[Finding]:
    """The gravest first, once those whose codes are in `accept` have been signed off with the reasons there."""
    reasons = accept or {}
    signed = [replace(each, accepted=each.accepted or reasons.get(each.code)) for each in findings]
    return sorted(signed, key=lambda each: (LEVELS.index(each.level), not each.accepted))


def stops(findings: Iterable[Finding]) -> list[Finding]:
    return [finding for finding in findings if finding.level == "stop"]
