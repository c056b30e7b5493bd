"""One characteristic of a card: its bins, their points and their training history."""

import math
from functools import cached_property
from typing import Any, Self

import numpy as np
from pydantic import Field, model_validator

from scorecard.binning.bins import Bins
from scorecard.binning.partition import Shape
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


class Characteristic(Caching):
    """`points`, `good` and `bad` have an entry for each bin. A bin with no training rows has the neutral points."""

    name: str = Field(min_length=1)
    reason: str
    bins: Bins
    points: tuple[int, ...]
    good: tuple[float, ...]
    bad: tuple[float, ...]
    trend: Shape = "none"
    """How risk moves as the value rises."""
    min: float | None = None
    max: float | None = None
    statistics: Statistics | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not len(self.points) == len(self.good) == len(self.bad) == self.bins.size:
            raise ValueError(f"{self.name} must have points and counts for each of its {self.bins.size} bins")
        return self

    @property
    def counts(self) -> Floats:
        return np.column_stack([self.good, self.bad])

    @property
    def neutral(self) -> int:
        return self.points[self.bins.unseen]

    @cached_property
    def seen(self) -> tuple[bool, ...]:
        return tuple(good + bad > 0 for good, bad in zip(self.good, self.bad, strict=True))

    @property
    def seen_points(self) -> Ints:
        """The points of the bins that have training rows."""
        return np.array(self.points)[list(self.seen)]

    @property
    def has_range(self) -> bool:
        return self.min is not None or self.max is not None

    def out_of_range(self, values: Any) -> Any:
        """Whether a number, or each in an array, is outside the declared range. Special codes never are."""
        low, high = -math.inf if self.min is None else self.min, math.inf if self.max is None else self.max
        outside = (values < low) | (values > high)
        for code in self.bins.special:
            outside &= values != code
        return outside
