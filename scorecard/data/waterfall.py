"""How many rows each step takes out on the way from those read to those modelled."""

from dataclasses import dataclass
from typing import NamedTuple

from scorecard.columns import Mask
from scorecard.engines.local import total


class Rows(NamedTuple):
    """A count of rows, and of the goods and the bads among them. The rest have no outcome."""

    rows: int = 0
    good: int = 0
    bad: int = 0

    @classmethod
    def with_outcomes(cls, bad: Mask) -> "Rows":
        return cls(len(bad), int((~bad).sum()), int(bad.sum()))


@dataclass(frozen=True)
class Waterfall:
    """The rows `read`, and those taken out, in order. Each row counts in the first step that takes it."""

    read: Rows
    exclusions: dict[str, Rows]
    rejects: Rows
    left_out: dict[str, Rows]

    def __add__(self, other: "Waterfall") -> "Waterfall":
        return Waterfall(**total([vars(self), vars(other)]))
