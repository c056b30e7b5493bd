"""The reasons for a low score, and the points from which they are measured, such that every decline has one."""

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from scorecard.card.characteristic import Characteristic
from scorecard.card.policy import RULE_HOLDS
from scorecard.columns import Ints

REASONS = ("reason_1", "reason_2", "reason_3", "reason_4")


def reason_baselines(items: Sequence[Characteristic], averages: Sequence[float], cutoff: int) -> list[float]:
    """The averages, raised by the fewest whole points at which an applicant who is below none of them is approved.

    None goes above its characteristic's best points, unless even those are declined.
    """
    possible = [item.possible_points for item in items]
    best = [max(points) for points in possible]
    if sum(best) < cutoff:
        return [points + 1.0 for points in best]

    def raised(by: int) -> list[float]:
        return [min(round(average + by, 6), float(most)) for average, most in zip(averages, best, strict=True)]

    def lowest_score_without_a_reason(by: int) -> int:
        pairs = zip(possible, raised(by), strict=True)
        return sum(min(each for each in points if each >= baseline) for points, baseline in pairs)

    widest = max(max(points) - min(points) for points in possible)
    return raised(bisect_left(range(widest + 1), cutoff, key=lowest_score_without_a_reason))


class Reasons:
    """Every bin that gives a reason, in the order in which they are given.

    Knock-out rules come first, then the bins furthest below their baselines. Ties go by the card's order. A bin's
    priority is its place in `wordings`, so the highest comes first, and 0 is no reason.
    """

    def __init__(
        self, items: Sequence[Characteristic], baselines: Sequence[float], rules: Sequence[Characteristic]
    ) -> None:
        everything = [*items, *rules]
        found = [(math.inf, -place, RULE_HOLDS) for place in range(len(items), len(everything))]
        for place, (item, baseline) in enumerate(zip(items, baselines, strict=True)):
            shortfalls = [round(baseline - points, 6) for points in item.points]
            found += [(shortfall, -place, code) for code, shortfall in enumerate(shortfalls) if shortfall > 0]
        self.wordings = [""]
        self.priorities = [np.zeros(item.bins.out_of_range + 1, np.int32) for item in everything]
        """For each characteristic and then each rule, by code."""
        users: dict[str, set[int]] = defaultdict(set)
        for _, minus_place, code in sorted(found):
            wording = everything[-minus_place].wording(code)
            self.priorities[-minus_place][code] = len(self.wordings)
            self.wordings.append(wording)
            users[wording].add(-minus_place)
        self.shared = {wording: sorted(places) for wording, places in users.items() if len(places) > 1}
        """The wordings that several can give, with their places in `priorities`."""

    def ranked(self, codes: Sequence[Ints]) -> list[Ints]:
        """For each rank, the priority of each row's reason."""
        held = [priorities.take(code) for priorities, code in zip(self.priorities, codes, strict=True)]
        for wording, places in self.shared.items():
            says_it = np.array([each == wording for each in self.wordings])
            saying = [held[place] * says_it.take(held[place]) for place in places]
            first = np.maximum.reduce(saying)
            for place, priority in zip(places, saying, strict=True):
                held[place][(priority > 0) & (priority < first)] = 0
        best: list[Ints] = [np.zeros(len(codes[0]), np.int32) for _ in REASONS]
        for priority in held:
            for rank, so_far in enumerate(best):
                best[rank], priority = np.maximum(so_far, priority), np.minimum(so_far, priority)
        return best

    def of_one(self, codes: Sequence[int]) -> list[str]:
        held = [priorities.item(code) for priorities, code in zip(self.priorities, codes, strict=True)]
        wordings = dict.fromkeys(self.wordings[priority] for priority in sorted(held, reverse=True) if priority)
        return list(wordings)[: len(REASONS)]
