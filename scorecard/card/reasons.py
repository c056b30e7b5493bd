"""The points from which reasons are measured, such that every decline has one."""

from bisect import bisect_left
from collections.abc import Sequence

from scorecard.card.characteristic import Characteristic


def reason_baselines(items: Sequence[Characteristic], averages: Sequence[float], cutoff: int) -> list[float]:
    """The averages, raised by the fewest whole points at which an applicant who is below none of them is approved.

    None goes above its characteristic's best points, unless even those are declined.
    """
    # No number reaches the unseen bin, which is the last.
    possible = [item.points[: item.bins.unseen] if item.bins.kind == "numeric" else item.points for item in items]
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
