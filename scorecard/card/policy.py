"""How a score becomes a decision."""

from functools import cached_property

from scorecard.expressions.expression import Derived, RowTest
from scorecard.options import Frozen


class Costs(Frozen):
    """What each of the two wrong decisions costs."""

    accept_bad: float
    reject_good: float


class KnockOut(RowTest):
    """A rule that declines an applicant at any score, and the `reason` that it gives."""

    name: str
    reason: str

    @cached_property
    def feature(self) -> Derived:
        """The rule as a derived feature that is 1 where it holds, which scoring and every export can work out."""
        return Derived(name=f"rule {self.name}", expression=self.expression, inputs=self.inputs)


class Policy(Frozen):
    """The setting that chose the cut-off, unless costs did; the points under it that are referred; and the rules."""

    cutoff: int | None = None
    approval_rate: float | None = None
    bad_rate: float | None = None
    refer: int | None = None
    rules: tuple[KnockOut, ...] | None = None
