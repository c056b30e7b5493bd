"""From raw values to derived features, and to whether their inputs allow a score."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from typing import Any

import numpy as np
import pyarrow as pa

from scorecard.card.coding import input_numbers
from scorecard.columns import Column, Floats, Mask, Text
from scorecard.data.parsing.arrow import from_cells
from scorecard.data.parsing.categories import parse_categories
from scorecard.data.parsing.dates import DateFormat, parse_dates
from scorecard.data.parsing.numbers import DecimalHints, NumberFormat, was_float32
from scorecard.expressions.checking import EPOCH
from scorecard.expressions.expression import Derived, all_inputs, raw_columns
from scorecard.expressions.tree import Input
from scorecard.labels import category_label

_ISO_DATE = re.compile(r"(19|20)[0-9]{2}-[0-9]{2}-[0-9]{2}")
_YEAR_LAST = re.compile(r"([0-9]{1,2})([-/.])([0-9]{1,2})\2((?:19|20)[0-9]{2})")
_YEAR_THEN_DAY = "%Y-%d"


@dataclass(frozen=True)
class Worked:
    """A batch's inputs and derived features, and for each input the rows that can't be read or are out of range."""

    columns: dict[str, Column]
    unreadable: dict[str, Mask]
    outside: dict[str, Mask]
    decimal_hints: dict[str, DecimalHints]


class Deriver:
    """A card's derived features, made ready to be worked out from raw values."""

    def __init__(self, derived: Sequence[Derived]) -> None:
        self.derived = derived
        self.raw = raw_columns(derived)
        self.behind = {feature.name: all_inputs(derived, feature.name) for feature in derived}
        """For each derived feature, all that it is made from. If any is invalid, it gives no score."""
        self.inputs = {column.name: column for feature in derived for column in feature.inputs}
        self._limited = [column for column in self.inputs.values() if column.has_limits]

    def work(self, raw: Callable[[str], pa.Array], number_format: NumberFormat) -> Worked:
        worked = Worked({}, {}, {}, {})
        for column in self.raw:
            parts = _parse(column, raw(column.name), number_format)
            worked.columns[column.name], worked.unreadable[column.name], worked.decimal_hints[column.name] = parts
        for feature in self.derived:
            worked.columns[feature.name] = feature.evaluate(worked.columns.__getitem__)
        for column in self._limited:
            values = worked.columns[column.name]
            assert not isinstance(values, Text)
            worked.outside[column.name] = _outside(column, values)
        return worked

    def work_one(
        self, applicant: Mapping[str, Any], number_format: NumberFormat, doubt: Callable[[DecimalHints], None]
    ) -> tuple[dict[str, Any], set[str], set[str]]:
        """The values, then the inputs that can't be read, and those that are out of range."""
        row, unreadable, outside = {}, set(), set()
        for column in self.raw:
            value = _plain(column, applicant[column.name], number_format)
            if value is _NEEDS_PARSING:
                parsed, strays, hints = _parse(column, from_cells([applicant[column.name]]), number_format)
                doubt(hints)
                value = parsed.decode()[0].as_py() if isinstance(parsed, Text) else float(parsed[0])
                if strays[0]:
                    unreadable.add(column.name)
            if isinstance(value, float) and not math.isfinite(value):
                if column.is_outside(value):
                    outside.add(column.name)
                value = None
            row[column.name] = value
        for feature in self.derived:
            row[feature.name] = feature.evaluate_one(row)
        for column in self._limited:
            if row[column.name] is not None and column.is_outside(row[column.name]):
                outside.add(column.name)
        return row, unreadable, outside


def _outside(column: Input, values: Floats) -> Mask:
    low, high = column.limits
    return ((values < low) | (values > high)) & ~np.isin(values, column.special)


def _parse(column: Input, raw: pa.Array, number_format: NumberFormat) -> tuple[Column, Mask, DecimalHints]:
    unreadable = np.zeros(len(raw), bool)
    if column.kind == "categorical":
        return parse_categories(raw, number_format.missing), unreadable, DecimalHints()
    if column.kind == "date":
        form = DateFormat(column.date_format, given=True) if column.date_format else DateFormat()
        numbers = parse_dates(raw, form, number_format.missing)
    else:
        numbers = input_numbers(column.name, raw, number_format, digits=False)
    unreadable[numbers.strays] = True
    return np.where(unreadable, np.nan, numbers.values), unreadable, numbers.decimal_hints


_NEEDS_PARSING = object()


def _plain(column: Input, value: Any, number_format: NumberFormat) -> Any:
    """A value that is already what the column holds needs no parser."""
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return None
    if column.kind == "numeric":
        if isinstance(value, float | int) and not (isinstance(value, bool) or was_float32(value)):
            return None if value in number_format.missing_numbers else float(value)
    elif column.kind == "categorical":
        if isinstance(value, str | int | float):
            label = category_label(value)
            return None if not label or label in number_format.missing else label
    elif isinstance(value, str | date) and str(value) not in number_format.missing:
        with suppress(ValueError):
            if day := _plain_date(value, column.date_format or ""):
                return float((day - EPOCH).days)
    return _NEEDS_PARSING


def _plain_date(value: Any, pattern: str) -> date | None:
    """A real date, or text in one of the commonest forms. Raises ValueError for a day that doesn't exist."""
    text = value.isoformat()[: len("2024-12-31")] if isinstance(value, date) else value
    if _ISO_DATE.fullmatch(text) and (isinstance(value, date) or _YEAR_THEN_DAY not in pattern):
        return date.fromisoformat(text)
    if (parts := _YEAR_LAST.fullmatch(text)) and pattern.replace(parts[2], "-") in ("%d-%m-%Y", "%m-%d-%Y"):
        day, month = (parts[1], parts[3]) if pattern.startswith("%d") else (parts[3], parts[1])
        return date(int(parts[4]), int(month), int(day))
    return None
