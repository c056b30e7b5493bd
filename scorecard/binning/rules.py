"""An ordered list of rules, of which the first that holds gives a value's bin, and that list as lookup tables."""

import math
from bisect import bisect_right
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from scorecard.columns import Floats, Ints

Condition = Literal["missing", "not_a_number", "equals", "below", "above", "in", "otherwise"]
COMPARISONS = {"equals": np.equal, "below": np.less, "above": np.greater}


class Rule(NamedTuple):
    """A condition on a value, and the bin that it leads to or None for no score."""

    when: Condition
    bin: int | None
    value: float = math.nan
    """The number that a comparison is with."""
    levels: tuple[str, ...] = ()
    """The categories of `in`."""


class NumberLookup:
    """The rules of a numeric characteristic, worked out once for each stretch of numbers that they treat alike.

    A number whose rule leads to no score gets the code `out_of_range`.
    """

    def __init__(self, rules: Sequence[Rule], out_of_range: int) -> None:
        starts = {rule.value for rule in rules if rule.when in COMPARISONS}
        starts |= {math.nextafter(rule.value, math.inf) for rule in rules if rule.when in ("equals", "above")}
        self._starts = sorted({-math.inf, *starts})
        self._start_array = np.array(self._starts)
        examples = np.array([math.nan, *self._starts])
        self._codes = np.zeros(len(examples), np.min_scalar_type(len(examples) + out_of_range))
        for rule in reversed(rules):  # so that an earlier rule overwrites a later one
            self._codes[_holds(rule, examples)] = out_of_range if rule.bin is None else rule.bin

    def codes(self, values: Floats) -> Ints:
        # Counting the starts passed beats a binary search at these sizes. NaN passes none.
        passed = np.less_equal.outer(self._start_array, values).view(np.uint8)
        return self._codes.take(np.add.reduce(passed, axis=0, dtype=self._codes.dtype))

    def code(self, value: float) -> int:
        return self._codes.item(0 if math.isnan(value) else bisect_right(self._starts, value))


def _holds(rule: Rule, numbers: Floats) -> np.ndarray:
    if rule.when in COMPARISONS:
        return COMPARISONS[rule.when](numbers, rule.value)
    if rule.when == "missing":
        return np.isnan(numbers)
    return np.full(len(numbers), rule.when == "otherwise")
