"""An ordered list of rules, of which the first that holds gives a value's bin, and that list as lookup tables."""

import math
from bisect import bisect_right
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from scorecard.columns import Floats, Ints

Condition = Literal["missing", "not_a_number", "equals", "below", "above", "in", "otherwise"]
COMPARISONS = ("equals", "below", "above")
_NAN_PLACE, _FIRST_PLACE = 0, 1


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
        places = _FIRST_PLACE + len(self._starts)
        self._codes = np.zeros(places, np.min_scalar_type(places + out_of_range))
        for rule in reversed(rules):  # so that an earlier rule overwrites a later one
            if rule.when != "not_a_number":  # which the parser settles
                self._codes[self._places(rule)] = out_of_range if rule.bin is None else rule.bin
        self._places_are_codes = self._codes.tolist() == list(range(places))  # with no special codes or limits

    def codes(self, values: Floats) -> Ints:
        # Counting the starts passed beats a binary search at these sizes. NaN passes none.
        passed = np.less_equal.outer(self._start_array, values).view(np.uint8)
        places = np.add.reduce(passed, axis=0, dtype=self._codes.dtype)
        return places if self._places_are_codes else self._codes.take(places)

    def code(self, value: float) -> int:
        return self._codes.item(_NAN_PLACE if math.isnan(value) else bisect_right(self._starts, value))

    def _places(self, rule: Rule) -> int | slice:
        """Where a rule holds. A number's place is the count of the starts that it has reached."""
        if rule.when not in COMPARISONS:
            return _NAN_PLACE if rule.when == "missing" else slice(None)
        place = bisect_right(self._starts, rule.value)
        if rule.when == "below":
            return slice(_FIRST_PLACE, place)
        return place if rule.when == "equals" else slice(place + 1, None)
