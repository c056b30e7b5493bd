"""How a score becomes a decision."""

from scorecard.options import Frozen


class Costs(Frozen):
    """What each of the two wrong decisions costs."""

    accept_bad: float
    reject_good: float
