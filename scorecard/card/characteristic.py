"""One characteristic of a card: its bins, their points and their training history."""

from functools import cached_property
from typing import Self

import numpy as np
from pydantic import Field, model_validator

from scorecard.binning.bins import Bins
from scorecard.binning.partition import Shape
from scorecard.binning.rules import NumberLookup, Rule
from scorecard.columns import Floats, Ints
from scorecard.options import Caching, Frozen


class Statistics(Frozen):
    """Wald's test that the characteristic adds nothing. Only `method: woe` has a coefficient."""

    chi_square: float
    df: float
    p_value: float
    vif: float
    coefficient: float | None = None
    std_error: float | None = None

    def rounded(self) -> "Statistics":
        """Without the last digits, which differ from one processor to another."""
        return Statistics(**{name: float(f"{value:.8g}") for name, value in self if value is not None})


class Override(Frozen):
    """An analyst's choice of a bin's points: the `setting` (neutral, worst or a number), and why it was made."""

    setting: str
    reason: str | None = None


class Characteristic(Caching):
    """A feature of a card, with its rules and its points.

    `points`, `good`, `bad`, `log_odds` and `std_errors` have an entry for each bin. A bin with no training rows has the
    neutral points, unless it follows the trend or the analyst set it.
    """

    name: str = Field(min_length=1)
    reason: str
    bins: Bins
    points: tuple[int, ...]
    good: tuple[float, ...]
    bad: tuple[float, ...]
    log_odds: tuple[float, ...] | None = None
    """The fitted term of each bin, before it is scaled and rounded to points."""
    std_errors: tuple[float, ...] | None = None
    trend: Shape = "none"
    """How risk moves as the value rises."""
    min: float | None = None
    max: float | None = None
    statistics: Statistics | None = None
    overrides: tuple[Override | None, ...] | None = None
    """For each bin, the analyst's choice of its points. None if there is none at all."""
    reasons: tuple[str | None, ...] | None = None
    """For each bin, a wording that replaces `reason`. None if there is none at all."""
    made_from: tuple[str, ...] = ()
    """The raw columns behind a derived feature."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        by_bin = (self.points, self.good, self.bad, self.log_odds, self.std_errors, self.overrides, self.reasons)
        if any(values is not None and len(values) != self.bins.size for values in by_bin):
            raise ValueError(
                f"{self.name} must have points, counts and any estimates for each of its {self.bins.size} bins"
            )
        return self

    @property
    def inputs(self) -> tuple[str, ...]:
        """The columns that it reads."""
        return self.made_from or (self.name,)

    @cached_property
    def rules(self) -> tuple[Rule, ...]:
        """In order: the first that holds gives the bin, or no score. Scoring and every export follow this list."""
        return tuple(self.bins.rules(self.min, self.max))

    @cached_property
    def lookup(self) -> NumberLookup:
        return NumberLookup(self.rules, self.bins.out_of_range)

    @property
    def counts(self) -> Floats:
        return np.column_stack([self.good, self.bad])

    def wording(self, code: int) -> str:
        """The reason that this bin gives."""
        return (self.reasons and self.reasons[code]) or self.reason

    @property
    def possible_points(self) -> tuple[int, ...]:
        """No number reaches the unseen bin, which is the last."""
        return self.points[: self.bins.unseen] if self.bins.kind == "numeric" else self.points

    @property
    def neutral(self) -> int:
        return self.points[self.bins.unseen]

    @cached_property
    def seen(self) -> tuple[bool, ...]:
        return tuple(good + bad > 0 for good, bad in zip(self.good, self.bad, strict=True))

    @property
    def falls_back(self) -> tuple[bool, ...]:
        """Whether each bin has the neutral points for want of training rows, and not by the analyst's choice."""
        bins = zip(self.seen, self.points, self.overrides or (None,) * self.bins.size, strict=True)
        return tuple(not seen and points == self.neutral and not chosen for seen, points, chosen in bins)

    @property
    def seen_points(self) -> Ints:
        """The points of the bins that have training rows."""
        return np.array(self.points)[list(self.seen)]
