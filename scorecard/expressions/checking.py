"""Giving each node of a tree its type, from the kinds of the columns."""

import math
from collections.abc import Mapping, Sequence
from datetime import date

from scorecard.expressions.tree import ExpressionError, Input, Node, Type
from scorecard.labels import TRUTH_DIGITS, category_label, name_key
from scorecard.wording import shown

EPOCH = date(1970, 1, 1)
_WORDS = {"numeric": "a number", "categorical": "text", "date": "a date", "condition": "a condition", "null": "NULL"}
# Which type wins where values of several must agree.
_PRECEDENCE: tuple[Type, ...] = ("date", "categorical", "numeric", "condition")
_FLAG_TWINS = TRUTH_DIGITS | {digit: truth for truth, digit in TRUTH_DIGITS.items()}


def typed(node: Node, inputs: Mapping[str, Input]) -> Node:
    """`inputs` are by `name_key`. In the result, the arguments of each operation have the type that it needs."""
    args = tuple(typed(arg, inputs) for arg in node.args)
    match node.op:
        case "column":
            column = inputs[name_key(node.value)]
            return Node("column", value=column.name, type=column.kind)
        case "constant":
            return _date(node.value) if node.type == "date" else node
        case "-" if any(arg.type == "date" for arg in args):
            return Node("days", _all_as("date", args[::-1], "- with a date"), type="numeric")
        case "+" | "-" | "*" | "/" | "abs":
            return Node(node.op, _all_as("numeric", args, node.op.upper()), type="numeric")
        case "days" | "months":
            return Node(node.op, _all_as("date", args, f"counting {node.op}"), type="numeric")
        case "and" | "or" | "not":
            return Node(node.op, _all_as("condition", args, node.op.upper()), type="condition")
        case "is_null":
            return Node("is_null", (as_value(args[0]),), type="condition")
        case "<" | "<=":
            return Node(node.op, _all_as(_ordered(args), args, "a comparison of size"), type="condition")
        case "least" | "greatest":
            return Node(node.op, _all_as(_ordered(args), args, node.op.upper()), type=_ordered(args))
        case "=":
            value, other = args[::-1] if args[0].op == "constant" else args
            return _among(value, [other], inputs)
        case "in":
            return _among(args[0], args[1::2], inputs)
        case "coalesce":
            return _choice(Node("coalesce", _all_as(_common(args), args, "COALESCE"), type=_common(args)), args)
    results = (*args[1::2], args[-1])
    kind = _common(results)
    parts = [
        (converted(when, "condition", "WHEN"), converted(then, kind, "each result of this CASE"))
        for when, then in node._replace(args=args).branches
    ]
    otherwise = converted(args[-1], kind, "each result of this CASE")
    return _choice(Node("case", (*(part for pair in parts for part in pair), otherwise), type=kind), results)


def as_value(node: Node) -> Node:
    """A condition as 1 or 0, and any other value as it is."""
    return converted(node, "numeric", "a value") if node.type in ("condition", "null") else node


def converted(node: Node, kind: Type, user: str) -> Node:
    """The node with that type. Only a constant or a condition can change its own."""
    if node.type == kind:
        return node
    if node.type == "null":
        return node._replace(type=kind)
    if node.op == "constant" and node.type != "date":
        if kind == "categorical":
            return Node("constant", value=category_label(node.value), type=kind)
        if kind == "date" and node.type == "categorical":
            return _date(node.value)
        if kind == "numeric" and (number := _as_number(node.value)) is not None:
            return Node("constant", value=number, type=kind)
    if node.type == "condition" and kind == "numeric":
        return Node("as_number", (node,), type=kind)
    what = {"column": node.value, "constant": shown(node.value)}.get(node.op, f"the result of {node.op.upper()}")
    advice = " Compare it with a value, as in flag = 1." if kind == "condition" else ""
    raise ExpressionError(f"{user} needs {_WORDS[kind]}, but {what} is {_WORDS[node.type]}.{advice}")


def _all_as(kind: Type, args: Sequence[Node], user: str) -> tuple[Node, ...]:
    return tuple(converted(arg, kind, user) for arg in args)


def _common(args: Sequence[Node]) -> Type:
    """The type that these values share. Constants give way to columns, and conditions count as 1 and 0."""
    types = {arg.type for arg in args if arg.op != "constant"} or {arg.type for arg in args}
    kind: Type = next((kind for kind in _PRECEDENCE if kind in types), "numeric")
    return "numeric" if kind == "condition" else kind


def _ordered(args: Sequence[Node]) -> Type:
    return "date" if any(arg.type == "date" for arg in args) else "numeric"


def _choice(node: Node, results: Sequence[Node]) -> Node:
    """A CASE or COALESCE. One among conditions is worked out on 1 and 0, since some databases have no truth values."""
    if {result.type for result in results} - {"null"} == {"condition"}:
        return Node("=", (node, Node("constant", value=1.0, type="numeric")), type="condition")
    if node.type == "categorical":
        return node._replace(args=tuple(map(_labelled, node.args)))
    return node


def _labelled(node: Node) -> Node:
    if node.op == "constant" and node.type == "categorical" and node.value is not None:
        return node._replace(value=category_label(node.value) or None)
    return node


def _among(value: Node, choices: Sequence[Node], inputs: Mapping[str, Input]) -> Node:
    kind = _common([value, *choices])
    value, *choices = _all_as(kind, [value, *choices], "this comparison")
    listed = [choice.value for choice in choices if choice.op == "constant" and choice.value is not None]
    others = [choice for choice in choices if choice.op != "constant" or choice.value is None]
    if kind == "categorical" and listed:
        levels = list(map(category_label, listed))
        if "" in levels:
            raise ExpressionError("a blank is missing, so nothing equals ''. Write IS NULL.")
        levels += [_FLAG_TWINS[level] for level in levels if level in _FLAG_TWINS]
        tests = [Node("in", (_labelled(value),), tuple(dict.fromkeys(levels)), "condition")]
    elif value.op == "column" and set(listed) & set(inputs[name_key(value.value)].special):
        tests = [Node("is_code", (value,), tuple(listed), "condition")]
    else:
        tests, others = [], list(choices)
    tests += [Node("=", (value, other), type="condition") for other in others]
    return tests[0] if len(tests) == 1 else Node("or", tuple(tests), type="condition")


def _as_number(value: str | bool) -> float | None:
    try:
        number = float(TRUTH_DIGITS.get(category_label(value), value))
    except ValueError:
        return None
    return number if math.isfinite(number) else None


def _date(text: str) -> Node:
    try:
        return Node("constant", value=float((date.fromisoformat(text) - EPOCH).days), type="date")
    except ValueError:
        raise ExpressionError(f"{shown(text)} is not a date. Write one as '2024-12-31'.") from None
