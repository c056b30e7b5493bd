"""Giving a fitted card its knock-out rules, its grades and its cut-off."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from scorecard.binning.woe import BAD, GOOD
from scorecard.card.baseline import Eligible
from scorecard.card.card import Card
from scorecard.card.grades import Grade
from scorecard.card.policy import KnockOut, Policy
from scorecard.card.scorer import Scorer
from scorecard.config.policy import CUTOFF_SETTINGS, PolicySettings
from scorecard.config.settings import Settings
from scorecard.data.table import Table
from scorecard.expressions.expression import Derived, rule_feature_name
from scorecard.fitting.cutoff import for_costs, for_target
from scorecard.fitting.score_counts import ScoreCounts, cheapest_cutoff, rounded, score_counts
from scorecard.metrics.threshold_counts import ratio


def policy_of(settings: PolicySettings, derived: Sequence[Derived]) -> Policy | None:
    """`derived` has a feature for each rule. None if nothing is set."""
    features, rules = {feature.name: feature for feature in derived}, []
    for name, rule in settings.rules.items():
        inputs = features[rule_feature_name(name)].inputs
        rules.append(KnockOut(name=name, expression=rule.where, inputs=inputs, reason=rule.reason or name))
    target = settings.model_dump(include=set(CUTOFF_SETTINGS))
    policy = Policy(**target, refer=settings.refer or None, rules=rules or None)
    return None if policy == Policy() else policy


def grades_of(settings: Mapping[str, float]) -> tuple[Grade, ...] | None:
    return tuple(Grade(name=name, max_pd=max_pd) for name, max_pd in settings.items()) or None


def with_policy(card: Card, derived: Sequence[Derived], settings: Settings) -> Card:
    changes = {"policy": policy_of(settings.policy, derived), "grades": grades_of(settings.grades)}
    return card.model_copy(update=changes).with_derived(derived)


def with_knock_outs(
    scorer: Scorer, train: Table, scores: ScoreCounts, inferred: ScoreCounts | None
) -> tuple[ScoreCounts, ScoreCounts | None]:
    """The training counts, told which of their rows a rule declines."""
    rejects = score_counts(scorer, train.rejects) if train.rejects else None
    if inferred and rejects and rejects.knocked_out:
        # Inference goes by the characteristics alone, so at one score it treats these rejects as it does the others.
        share = ratio(rejects.knocked_out.weight.sum(axis=1), rejects.weight.sum(axis=1))[:, None]
        knocked_out = ScoreCounts(inferred.lowest, inferred.weight * share, inferred.squares * share)
        inferred = replace(inferred, knocked_out=knocked_out)
    return replace(scores, knocked_out=score_counts(scorer, train).knocked_out, rejects=rejects), inferred


def with_cutoff(card: Card, scores: ScoreCounts, inferred: ScoreCounts | None, settings: Settings) -> tuple[Card, str]:
    """Also why the cut-off misses the policy's target, if it does."""
    assert card.costs
    loans, baseline = scores.reweighted(card.baseline.bad_factor), card.baseline
    outcomes = loans + inferred if inferred else loans
    cutoff, fault = for_target(card.policy or Policy(), outcomes, loans)
    if cutoff is None:
        passed = outcomes.passed if outcomes.passed.weight.any() else outcomes
        given = settings.evaluation.costs
        cutoff = for_costs(passed, card.costs, card.scale) if given else cheapest_cutoff(passed, card.costs)
    if loans.rejects or card.knock_outs:
        used = np.array(baseline.scores) - scores.lowest
        weight, known = loans.applicants.passed.weight[used].sum(axis=1), outcomes.passed.weight[used]
        eligible = Eligible(weight=rounded(weight), good=rounded(known[:, GOOD]), bad=rounded(known[:, BAD]))
        baseline = baseline.model_copy(update={"eligible": eligible})
    return card.model_copy(update={"cutoff": cutoff, "baseline": baseline}), fault
