"""Choosing the cut-off: by the policy's target, or else by costs."""

import math

import numpy as np

from scorecard.binning.woe import BAD, GOOD
from scorecard.card.policy import Costs, Policy
from scorecard.card.scale import Scale, factor, offset
from scorecard.errors import ConfigError
from scorecard.fitting.score_counts import ScoreCounts, cheapest_cutoff

# The cheapest cut-off on the training rows is the best of many, so it must win by more than the usual two errors.
_STANDARD_ERRORS = 3
_ROUNDING = 1e-9


def cutoff_for_target(policy: Policy, outcomes: ScoreCounts, applicants: ScoreCounts) -> int | None:
    """None if the policy has no target. `outcomes` include any that were inferred for the rejects."""
    if policy.approval_rate is not None:
        return _for_approval_rate(policy.approval_rate, applicants)
    if policy.bad_rate is not None:
        return _for_bad_rate(policy.bad_rate, outcomes)
    return policy.cutoff


def _for_approval_rate(target: float, applicants: ScoreCounts) -> int:
    """The highest cut-off that approves at least this share."""
    rates = applicants.approval_rate(applicants.scores)
    if rates[0] < target - _ROUNDING:
        raise ConfigError(
            f"policy.approval_rate is {target:g}, but policy.rules leave only {rates[0]:.1%} of the applicants. "
            "Lower it, or change the rules."
        )
    return int(applicants.scores[rates >= target - _ROUNDING][-1])


def _for_bad_rate(target: float, outcomes: ScoreCounts) -> int:
    """The lowest cut-off at which the approved have this bad rate or less."""
    used = outcomes.passed.any(axis=1)
    approved = outcomes.passed[used][::-1].cumsum(axis=0)[::-1]
    rates = approved[:, BAD] / approved.sum(axis=1)
    if not (met := rates <= target + _ROUNDING).any():
        raise ConfigError(
            f"policy.bad_rate is {target:g}, but no cut-off gives less than {rates.min(initial=1):.2%}. Raise it."
        )
    return int(outcomes.scores[used][met][0])


def break_even_cutoff(costs: Costs, scale: Scale) -> int:
    """The lowest score at which, by its PD, approving costs no more than declining."""
    return math.ceil(offset(scale) + factor(scale) * math.log(costs.accept_bad / costs.reject_good) - _ROUNDING)


def cutoff_for_costs(counts: ScoreCounts, costs: Costs, scale: Scale) -> int:
    """The break-even score, unless these rows show beyond chance that another cut-off costs less.

    The PD draws on every row, and the cheapest cut-off on the few near it. So the second is the better only where the
    PD is wrong, as points set by hand can make it.
    """
    implied, cheapest = break_even_cutoff(costs, scale), cheapest_cutoff(counts, costs)
    between = (counts.scores >= min(implied, cheapest)) & (counts.scores < max(implied, cheapest))
    weight, squares = counts.passed[between].sum(axis=0), counts.squares[between].sum(axis=0)
    saving = abs(weight[BAD] * costs.accept_bad - weight[GOOD] * costs.reject_good)
    # Its variance if those rows were at break-even, which unlike their own is not small where no bad happens to fall.
    variance = np.sum(squares) * costs.accept_bad * costs.reject_good
    return cheapest if saving > _STANDARD_ERRORS * math.sqrt(variance) else implied
