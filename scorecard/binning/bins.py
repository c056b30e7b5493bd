"""The one way to put a value in a bin."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import pairwise
from typing import Literal, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pydantic import Field, field_validator, model_validator

from scorecard.binning.naming import group_name, quoted, range_name, range_names, with_plain_minus
from scorecard.binning.rules import NumberLookup, Rule
from scorecard.columns import Column, Ints, Text
from scorecard.data.parsing.arrow import unambiguous
from scorecard.data.parsing.numbers import widened_twin
from scorecard.labels import TRUTH_DIGITS, category_label, number_label
from scorecard.options import Caching, Kind

Role = Literal["missing", "special", "ordinary", "unseen"]
MISSING = 0
_FIRST_SPECIAL = MISSING + 1
_FRACTION = re.compile(r"-?[0-9]+\.[0-9]+")


class Bins(Caching):
    """The bins of one feature, numbered: missing (0), each special code, the ordinary bins, and last unseen.

    Numeric bins are [low, high) with open ends, so no number is ever unseen. In scoring, the codes `not_a_number` and
    `out_of_range` follow the bins.
    """

    kind: Kind
    cuts: tuple[float, ...] = ()
    groups: tuple[tuple[str, ...], ...] = ()
    special: tuple[float, ...] | tuple[str, ...] = ()
    aliases: tuple[tuple[str, int], ...] = ()
    """Other spellings of levels, each with its bin. They are matched, but not shown."""
    names: tuple[str, ...] = Field((), exclude=True)
    """What each bin is called, where that differs from `plain_labels`. They have no part in scoring."""

    @field_validator("special", mode="before")
    @classmethod
    def _keep_text(cls, codes: Iterable[float | str]) -> tuple[float | str, ...]:
        """From a list, pydantic would read the category "9" as the number 9.0."""
        return tuple(codes)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if any(low >= high for low, high in pairwise(self.cuts)):
            raise ValueError("cuts must rise")
        return self

    def rules(self, low: float | None = None, high: float | None = None) -> list[Rule]:
        """The one statement of which bin comes first. `low` and `high` are the limits of a valid number."""
        rules = [Rule("missing", MISSING)]
        if self.kind == "categorical":
            groups = [*((str(code),) for code in self.special), *self.groups]
            rules += [Rule("in", code, levels=group) for code, group in enumerate(groups, _FIRST_SPECIAL)]
            rules += [Rule("in", code, levels=(alias,)) for alias, code in self.aliases]
            return [*rules, Rule("otherwise", self.unseen)]
        rules.append(Rule("not_a_number", None))
        rules += [Rule("equals", code, value) for code, value in enumerate(map(float, self.special), _FIRST_SPECIAL)]
        if low is not None:
            rules.append(Rule("below", None, low))
        if high is not None:
            rules.append(Rule("above", None, high))
        rules += [Rule("below", code, cut) for code, cut in enumerate(self.cuts, self.ordinary.start)]
        return [*rules, Rule("otherwise", self.ordinary.start + len(self.cuts))]

    @property
    def special_and_ordinary(self) -> slice:
        return slice(_FIRST_SPECIAL, self.unseen)

    @property
    def ordinary(self) -> slice:
        first = _FIRST_SPECIAL + len(self.special)
        return slice(first, first + (len(self.cuts) + 1 if self.kind == "numeric" else len(self.groups)))

    @property
    def unseen(self) -> int:
        return self.ordinary.stop

    @property
    def size(self) -> int:
        return self.unseen + 1

    @property
    def not_a_number(self) -> int:
        return self.size

    @property
    def out_of_range(self) -> int:
        return self.not_a_number + 1

    @property
    def roles(self) -> list[Role]:
        roles: list[Role] = ["special"] * self.size
        roles[self.ordinary] = ["ordinary" for _ in roles[self.ordinary]]
        roles[MISSING], roles[self.unseen] = "missing", "unseen"
        return roles

    @property
    def intervals(self) -> list[tuple[float, float]]:
        return list(pairwise([-math.inf, *self.cuts, math.inf]))

    @property
    def labels(self) -> list[str]:
        """A distinct name for each bin. Labels are for people and are never parsed."""
        return list(self.names) or self.plain_labels

    @property
    def plain_labels(self) -> list[str]:
        """The names that follow from the cuts and levels alone."""
        if self.kind == "numeric":
            ordinary = [range_name(low, high) for low, high in self.intervals]
        else:
            ordinary = [group_name(group, {}) for group in self.groups]
        return ["Missing", *(f"Special {quoted(code)}" for code in self._special_codes), *ordinary, "Unseen"]

    def named(self, names: Sequence[str]) -> Self:
        return self.model_copy(update={"names": () if list(names) == self.plain_labels else tuple(names)})

    def named_for(self, column: Column, labels: Mapping[str, str]) -> Self:
        """With names that suit this column, such as "8 to 11" for whole numbers, and with its values' labels."""
        labels = {with_plain_minus(value): label for value, label in labels.items()} | dict(labels)
        if isinstance(column, Text):
            if not labels:
                return self
            ordinary = [group_name(group, labels) for group in self.groups]
        else:
            values = column[~np.isin(column, self.special)] if self.special else column
            others = {value: label for value, label in labels.items() if value not in self._special_codes}
            ordinary = range_names(self.intervals, values, others)
        plain = self.plain_labels
        names = list(plain)
        names[self.ordinary] = ordinary
        for place, code in enumerate(self._special_codes, _FIRST_SPECIAL):
            if code in labels:
                names[place] = f"{labels[code]} ({code})"
        times = Counter(names)
        pairs = zip(names, plain, strict=True)
        return self.named([name if times[name] == 1 or name == bare else f"{name} ({bare})" for name, bare in pairs])

    @property
    def _special_codes(self) -> list[str]:
        return [number_label(float(code)) if self.kind == "numeric" else str(code) for code in self.special]

    def codes(self, column: Column) -> Ints:
        """The bin of each row."""
        if isinstance(column, Text):
            levels, bins = self._level_arrays
            found = pc.index_in(column.levels, value_set=levels).fill_null(len(levels)).to_numpy()
            return np.append(bins[found], bins.dtype.type(MISSING)).take(column.codes)
        return self._lookup.codes(column)

    def code(self, value: float | str | None) -> int:
        """The bin of one parsed value."""
        if value is None:
            return MISSING
        if isinstance(value, str):
            return self.label_bins.get(value, self.unseen)
        return self._lookup.code(float(value))

    @cached_property
    def level_bins(self) -> dict[str, int]:
        """The bin of each level, by the first rule that lists it."""
        bins: dict[str, int] = {}
        for rule in self.rules():
            if rule.bin is not None:
                for level in rule.levels:
                    bins.setdefault(level, rule.bin)
        return bins

    @cached_property
    def label_bins(self) -> dict[str, int]:
        """The bin of each level, and of each other label that it can arrive under and that is no level itself."""
        levels = self.level_bins
        others = {label: code for level, code in levels.items() for label in _other_labels(level)}
        digits = set(TRUTH_DIGITS.values())
        if not digits & levels.keys():
            others |= {digit: levels[truth] for truth, digit in TRUTH_DIGITS.items() if truth in levels}
        elif self.is_flag:
            others |= {truth: levels[digit] for truth, digit in TRUTH_DIGITS.items() if digit in levels}
        return levels | {label: code for label, code in others.items() if label not in levels}

    @cached_property
    def is_flag(self) -> bool:
        """Whether the bins tell only 1 from 0, so that true and false can stand for those."""
        if self.kind == "numeric":
            return len(self.cuts) <= 1 and all(0 < cut <= 1 for cut in self.cuts)
        return all(level in TRUTH_DIGITS.values() for group in self.groups for level in group)

    @cached_property
    def _lookup(self) -> NumberLookup:
        return NumberLookup(self.rules(), self.out_of_range)

    @cached_property
    def _level_arrays(self) -> tuple[pa.StringArray, Ints]:
        bins = np.array([*self.label_bins.values(), self.unseen], np.min_scalar_type(self.size))
        return pa.array(list(self.label_bins), pa.string()), bins


def _other_labels(level: str) -> list[str]:
    """A fraction is spelled differently in a cell among text, and after a stay in a float32."""
    if level.startswith("0E-"):  # format 1 could hold 0E-10 as a level
        return [category_label(level)]
    if "." not in level or not _FRACTION.fullmatch(level):
        return []
    short = number_label(float(level))
    if level not in (short, unambiguous(short)):
        return []
    twin = widened_twin(float(level))
    return [short, unambiguous(short), *([number_label(twin)] if twin else [])]
