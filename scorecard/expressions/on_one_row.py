"""A typed tree as nested closures, for one applicant at a time. None is missing, or unknown."""

import math
import operator
from collections.abc import Callable, Mapping
from datetime import timedelta
from typing import Any

from scorecard.expressions.checking import EPOCH
from scorecard.expressions.tree import MONTH_STRIDE, Input, Node

Row = Mapping[str, float | str | None]
"""Parsed values by column: finite numbers, days since 1970, categories, or None."""
Compiled = Callable[[Row], Any]


def month_and_day(days: float) -> float:
    """A date on the scale that months are counted on."""
    day = EPOCH + timedelta(days)
    return float((day.year * 12 + day.month) * MONTH_STRIDE + day.day)


def _months(start: float, end: float) -> float:
    return float(math.trunc((month_and_day(end) - month_and_day(start)) / MONTH_STRIDE))


_OF_ONE: dict[str, Callable[[Any], Any]] = {"abs": abs, "not": operator.not_, "as_number": float}
_OF_TWO: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": lambda top, bottom: top / bottom if bottom else math.inf,
    "=": operator.eq,
    "<": operator.lt,
    "<=": operator.le,
    "days": lambda start, end: end - start,
    "months": _months,
}


def compiled(node: Node, inputs: Mapping[str, Input]) -> Compiled:
    args, value = [compiled(arg, inputs) for arg in node.args], node.value
    match node.op:
        case "constant":
            return lambda row: value
        case "column":
            if special := frozenset(inputs[value].special):
                return lambda row: None if row[value] in special else row[value]
            return operator.itemgetter(value)
        case "is_code":
            return _of_one(frozenset(value).__contains__, operator.itemgetter(node.args[0].value))
        case "in":
            return _of_one(frozenset(value).__contains__, args[0])
        case "is_null":
            return lambda row: args[0](row) is None
        case "and" | "or":
            return _settled_by(node.op == "or", args)
        case "least" | "greatest":
            pick = min if node.op == "least" else max
            return lambda row: None if None in (values := [arg(row) for arg in args]) else pick(values)
        case "coalesce":
            return lambda row: next((found for arg in args if (found := arg(row)) is not None), None)
        case "case":
            branches = list(zip(args[:-1:2], args[1::2], strict=True))
            return lambda row: next((then for when, then in branches if when(row)), args[-1])(row)
    return _of_one(_OF_ONE[node.op], *args) if node.op in _OF_ONE else _of_two(_OF_TWO[node.op], *args)


def _of_one(function: Callable[[Any], Any], arg: Compiled) -> Compiled:
    return lambda row: None if (value := arg(row)) is None else function(value)


def _of_two(function: Callable[[Any, Any], Any], left: Compiled, right: Compiled) -> Compiled:
    def result(row: Row) -> Any:
        if (first := left(row)) is None or (second := right(row)) is None:
            return None
        value = function(first, second)
        return value if math.isfinite(value) else None

    return result


def _settled_by(decisive: bool, args: list[Compiled]) -> Compiled:
    """OR, which one true settles, or AND, which one false does."""

    def result(row: Row) -> bool | None:
        values = [arg(row) for arg in args]
        if decisive in values:
            return decisive
        return None if None in values else not decisive

    return result
