"""Choosing the cut-off: by the policy's target, or else by costs."""

import math

from scorecard.binning.woe import BAD, GOOD
from scorecard.card.policy import Costs, Policy
from scorecard.card.scale import Scale, lowest_score
from scorecard.fitting.score_counts import ScoreCounts, cheapest_cutoff

# The cheapest cut-off on the training rows is the best of many, so it must win by more than the usual two errors.
_STANDARD_ERRORS = 3
_ROUNDING = 1e-9


def for_approval_rate(target: float, applicants: ScoreCounts) -> tuple[int, str]:
    """The highest cut-off that approves at least this share. If none does: the nearest, and what is wrong."""
    rates, fault = applicants.approval_rate(applicants.scores), ""
    if rates[0] < target - _ROUNDING:
        fault = (
            f"policy.approval_rate is {target:g}, but policy.rules leave only {rates[0]:.1%} of the applicants. "
            "Lower it, or change the rules."
        )
    return int(applicants.scores[rates >= min(target, rates[0]) - _ROUNDING][-1]), fault


def for_bad_rate(target: float, outcomes: ScoreCounts) -> tuple[int, str]:
    """The lowest cut-off that keeps the approved to this bad rate. If none does: the nearest, and what is wrong."""
    weight, fault = outcomes.passed.weight, ""
    if not (used := weight.any(axis=1)).any():
        return outcomes.lowest, "policy.rules decline every loan, so no cut-off gives policy.bad_rate."
    approved = weight[used][::-1].cumsum(axis=0)[::-1]
    rates = approved[:, BAD] / approved.sum(axis=1)
    if rates.min() > target + _ROUNDING:
        fault = f"policy.bad_rate is {target:g}, but no cut-off gives less than {rates.min():.2%}. Raise it."
    return int(outcomes.scores[used][rates <= max(target, rates.min()) + _ROUNDING][0]), fault


def for_target(policy: Policy, outcomes: ScoreCounts, applicants: ScoreCounts) -> tuple[int | None, str]:
    """None if the policy sets no cut-off. `outcomes` include any that were inferred for the rejects."""
    if policy.approval_rate is not None:
        return for_approval_rate(policy.approval_rate, applicants)
    if policy.bad_rate is not None:
        return for_bad_rate(policy.bad_rate, outcomes)
    return policy.cutoff, ""


def break_even_cutoff(costs: Costs, scale: Scale) -> int:
    """The lowest score at which, by its PD, approving costs no more than declining."""
    return lowest_score(scale, math.log(costs.accept_bad / costs.reject_good))


def for_costs(counts: ScoreCounts, costs: Costs, scale: Scale) -> int:
    """The break-even score, unless these rows show beyond chance that another cut-off costs less.

    The PD draws on every row, and the cheapest cut-off on the few near it. So the second is the better only where the
    PD is wrong, as points set by hand can make it.
    """
    implied, cheapest = break_even_cutoff(costs, scale), cheapest_cutoff(counts, costs)
    between = (counts.scores >= min(implied, cheapest)) & (counts.scores < max(implied, cheapest))
    weight = counts.weight[between].sum(axis=0)
    saving = abs(weight[BAD] * costs.accept_bad - weight[GOOD] * costs.reject_good)
    # The variance if those rows were at break-even, which unlike their own is not small where no bad happens to fall.
    variance = counts.squares[between].sum() * costs.accept_bad * costs.reject_good
    return cheapest if saving > _STANDARD_ERRORS * math.sqrt(variance) else implied
