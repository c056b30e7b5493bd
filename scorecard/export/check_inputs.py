"""Values of raw columns that try a derived feature's inputs, and bring it to each side of each cut."""

import math
from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from itertools import pairwise
from typing import Any

from scorecard.binning.rules import COMPARISONS
from scorecard.card.card import Card
from scorecard.card.characteristic import Characteristic
from scorecard.expressions.checking import EPOCH
from scorecard.expressions.expression import needed, raw_inputs
from scorecard.expressions.tree import Input
from scorecard.labels import number_label

Values = dict[str, Any]

# A round divisor lets a whole number give a ratio that lands on a cut.
_ROUND_AMOUNT = 10_000.0
_SOME_DAY = float((date(2020, 1, 31) - EPOCH).days)
_AMOUNTS = sorted({0.0, *(sign * 10.0**power for sign in (-1, 1) for power in range(10))})
_DAYS = [_SOME_DAY + 365 * years for years in (-110, -10, -1, 0, 1, 10, 110)]


def usual_input(card: Card, column: Input) -> float | str | None:
    """A valid value. The card knows nothing of what is common in a column that is no characteristic."""
    if column.kind == "categorical":
        return next(iter(_levels(card, column)), "any")
    return _written(column, _start(column))


def passing_rules(card: Card, usual: Values) -> Values:
    """The applicant with inputs changed, one at a time, for as long as that lets more knock-out rules pass."""
    columns = {column.name: column for rule in card.scorer.rules for column in raw_inputs(card.steps, rule.name)}
    row = {name: _start(column) if column.kind == "date" else usual[name] for name, column in columns.items()}

    def passed(values: Values) -> int:
        return sum(_worked(card, rule.name, values) == 0 for rule in card.scorer.rules)

    changes = [{name: value} for name, column in columns.items() for value in _plausible(card, column)]
    while better := next((change for change in changes if passed(row | change) > passed(row)), None):
        row |= better
    return usual | {name: _written(columns[name], value) for name, value in row.items()}


def _plausible(card: Card, column: Input) -> Sequence[float | str]:
    if column.kind == "categorical":
        known = [level for item in card.characteristics if item.name == column.name for level in item.bins.level_bins]
        return [*known, *_levels(card, column), "other"]
    if column.kind == "date":
        return sorted(_DAYS, key=lambda day: abs(day - _SOME_DAY))
    amounts = sorted({*_AMOUNTS, *map(float, _notable(card, column))}, key=lambda x: (x < 0, abs(x)))
    return [x for x in amounts if not column.is_outside(x) and x not in column.special]


def derived_cases(card: Card, item: Characteristic, usual: Values) -> Iterator[tuple[str, Values]]:
    """What each row tries, and its changes to the usual applicant. Numbers are whole, to fit integer columns."""
    columns = raw_inputs(card.steps, item.name)
    for column in columns:
        for value in dict.fromkeys([None, *_notable(card, column)]):
            shown = number_label(value) if isinstance(value, float) else value or "missing"
            yield f"{column.name} is {shown}", {column.name: value}
    start = {column.name: usual[column.name] if column.kind == "categorical" else _start(column) for column in columns}
    for rule in item.rules:
        if rule.when in COMPARISONS and (found := _crossing(card, item.name, start, rule.value)):
            for row in found:
                value = _worked(card, item.name, row)
                side = "on" if value == rule.value else "below" if value < rule.value else "above"
                changes = {column.name: _written(column, row[column.name]) for column in columns}
                yield f"{side} {number_label(rule.value)}", changes


def _start(column: Input) -> float:
    if column.kind == "date":
        return _SOME_DAY
    low, high = column.limits
    tries = [_ROUND_AMOUNT / 10**power for power in range(5)] + [low, high]
    return next((x for x in tries if low <= x <= high and math.isfinite(x) and x not in column.special), 0.0)


def _written(column: Input, value: Any) -> Any:
    return (EPOCH + timedelta(value)).isoformat() if column.kind == "date" else value


def _levels(card: Card, column: Input) -> list[str]:
    """The categories that the expressions which read a column test for."""
    trees = [feature.tree for feature in card.steps if column.name in feature.by_name]
    tests = [node for tree in trees for node in tree.walk() if node.op == "in"]
    ours = [test for test in tests if any(part.value == column.name for part in test.walk() if part.op == "column")]
    return [level for test in ours for level in test.value]


def _notable(card: Card, column: Input) -> list[float | str]:
    if column.kind == "categorical":
        return [*_levels(card, column), "-99"]
    if column.kind == "date":
        return ["2000-02-29", "2020-02-29", "2030-12-31"]
    trees = [feature.tree for feature in card.steps if column.name in feature.by_name]
    points = [node.value for tree in trees for node in tree.walk() if node.op == "constant" and node.type == "numeric"]
    points = [point for point in (0.0, *column.limits, *points) if point is not None and math.isfinite(point)]
    return [*column.special, *(float(math.floor(point) + step) for point in points for step in (-1, 0, 1))]


def _worked(card: Card, name: str, parsed: Values) -> Any:
    row = dict(parsed)
    for feature in needed(card.steps, [name]):
        row[feature.name] = feature.evaluate_one(row)
    return row[name]


def _crossing(card: Card, name: str, start: Values, point: float) -> list[Values]:
    """Two rows that differ by 1 in one input, with the feature below the point in just one. Empty if none is found."""
    for column in raw_inputs(card.steps, name):
        if column.kind == "categorical":
            continue

        def is_below(value: float, varied: str = column.name) -> bool | None:
            result = _worked(card, name, start | {varied: value})
            return None if result is None else result < point

        grid = [x for x in (_DAYS if column.kind == "date" else _AMOUNTS) if not column.is_outside(x)]
        for low, high in pairwise(grid):
            while {is_below(low), is_below(high)} == {True, False}:
                if high - low <= 1:
                    return [start | {column.name: low}, start | {column.name: high}]
                middle = (low + high) // 2
                low, high = (middle, high) if is_below(middle) == is_below(low) else (low, middle)
    return []
