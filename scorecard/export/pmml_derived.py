"""Derived features in PMML, with a field for each step.

A condition is 1, 0 or missing, since PMML's own and, or, min and max don't treat a missing value as we do.
"""

import sys
from functools import reduce
from xml.etree.ElementTree import Element

from scorecard.card.card import Card
from scorecard.card.characteristic import Characteristic
from scorecard.data.parsing.numbers import NumberFormat
from scorecard.export.pmml_terms import apply, category, constant, element
from scorecard.export.values import TRUTHS, spellings, unused_name
from scorecard.expressions.checking import EPOCH
from scorecard.expressions.on_one_row import month_and_day
from scorecard.expressions.tree import MONTH_STRIDE, Input, Node

_COMPARISONS = {"=": "equal", "<": "lessThan", "<=": "lessOrEqual"}


class DerivedPmml:
    """The `fields` that work out a card's derived features. Each feature's last has the feature's name."""

    def __init__(self, card: Card) -> None:
        self.fields: list[Element] = []
        self._card, self._deriver = card, card.scorer.deriver
        self._steps: dict[tuple[Node, bool], str] = {}
        self._taken = [*card.columns, *self._deriver.behind]
        for feature in card.steps:
            self._add(_ref(self._field(feature.tree)), feature.kind == "categorical", feature.name)

    def faults(self, item: Characteristic) -> str | None:
        """A field that counts the derived values which are out of range. The DataDictionary holds the raw ones."""
        limited = [column for column in self._deriver.behind[item.name] if column.name in self._deriver.behind]
        if item.bins.kind == "numeric":
            limited.append(Input(name=item.name, kind="numeric", special=item.bins.special, min=item.min, max=item.max))
        counts = []
        for column in limited:
            amount = self._add(_unless_among(column.name, column.special))
            for function, limit in (("lessThan", column.min), ("greaterThan", column.max)):
                if limit is not None:
                    beyond = _as_number(apply(function, _ref(amount), limit))
                    counts.append(apply("if", apply("isMissing", _ref(amount)), 0, beyond))
        return self._add(apply("sum", 0, *counts)) if counts else None

    def _add(self, value: Element, is_text: bool = False, name: str | None = None) -> str:
        name = name or unused_name(f"step {len(self.fields) + 1}", self._taken)
        optype, data_type = ("categorical", "string") if is_text else ("continuous", "double")
        self.fields.append(element("DerivedField", value, name=name, optype=optype, dataType=data_type))
        return name

    def _field(self, node: Node, for_months: bool = False) -> str:
        """A date is its days since 1970, or with `for_months` its `month_and_day`. Both rise with the date."""
        key = node, node.op == "months" or (for_months and node.type == "date")
        if key not in self._steps:
            self._steps[key] = self._add(self._value(*key), node.type == "categorical")
        return self._steps[key]

    def _value(self, node: Node, for_months: bool) -> Element:
        if node.op == "column":
            return self._column(self._deriver.inputs[node.value], for_months)
        if node.op == "is_code":
            return _is_among(self._coded(node.args[0].value), node.value)
        if node.op == "constant":
            if node.value is None:
                return _missing(node.type == "categorical")
            if node.type == "categorical":
                return constant(node.value)
            return constant(month_and_day(node.value) if for_months else float(node.value) + 0.0)
        names = [self._field(arg, for_months) for arg in node.args]
        args = list(map(_ref, names))
        match node.op:
            case "+" | "-" | "*":
                return self._finite(_if_known(names, apply(node.op, *args)))
            case "/":
                return self._finite(_if_known(names, apply("if", apply("notEqual", args[1], 0), apply("/", *args))))
            case "=" | "<" | "<=":
                return _if_known(names, _as_number(apply(_COMPARISONS[node.op], *args)))
            case "abs":
                return _if_known(names, apply("abs", *args))
            case "least" | "greatest":
                return _if_known(names, apply("min" if node.op == "least" else "max", *args))
            case "days":
                return _if_known(names, apply("-", args[1], args[0]))
            case "months":
                months = apply("/", apply("-", args[1], args[0]), MONTH_STRIDE)
                whole = apply("if", apply("lessThan", months, 0), apply("ceil", months), apply("floor", months))
                return _if_known(names, whole)
            case "as_number":
                return args[0]
            case "is_null":
                return _as_number(apply("isMissing", *args))
            case "not":
                return _if_known(names, apply("-", 1, *args))
            case "in":
                return _is_among(names[0], spellings(node.value))
            case "and" | "or":
                decisive = float(node.op == "or")
                settled = apply("or", *(apply("equal", _ref(name, otherwise=1 - decisive), decisive) for name in names))
                return apply("if", settled, decisive, _if_known(names, constant(1 - decisive)))
            case "coalesce":
                tests = [apply("isNotMissing", arg) for arg in args[:-1]]
                return _first(tests, args[:-1], args[-1])
        return _first([apply("equal", _ref(name, otherwise=0), 1) for name in names[:-1:2]], args[1::2], args[-1])

    def _column(self, column: Input, for_months: bool) -> Element:
        if column.kind == "numeric":
            return _unless_among(self._coded(column.name), column.special)
        field = _ref(column.name)
        if column.name in self._deriver.behind:
            return field
        if column.kind == "categorical":
            label = self._add(category(column.name, ["0", *TRUTHS]), is_text=True)
            return _unless_among(label, spellings(["", *self._card.reading.missing]))
        if not for_months:
            return _if_known([column.name], apply("dateDaysSinceYear", field, _integer(EPOCH.year)))
        year, month, day = (
            _ref(self._add(_if_known([column.name], apply("formatDatetime", field, part))))
            for part in ("%Y", "%m", "%d")
        )
        months = apply("+", apply("*", year, 12), month)
        return _if_known([column.name], apply("+", apply("*", months, MONTH_STRIDE), day))

    def _coded(self, name: str) -> str:
        """A finite number or none, with its special codes still in it."""
        if name in self._deriver.behind:
            return name
        missing = NumberFormat(missing=self._card.reading.missing).missing_numbers
        return self._add(_unless_among(self._add(self._finite(_ref(name))), tuple(missing)))

    def _finite(self, value: Element) -> Element:
        name = self._add(value)
        step = _ref(name)
        # Adding 0 turns -0, which Java sorts below 0, into 0.
        finite = apply("lessOrEqual", apply("abs", step), sys.float_info.max)
        return _if_known([name], apply("if", finite, apply("+", step, 0)))


def _ref(name: str, otherwise: float | None = None) -> Element:
    return element("FieldRef", field=name, mapMissingTo=otherwise)


def _integer(value: int) -> Element:
    return element("Constant", text=str(value), dataType="integer")


def _missing(is_text: bool) -> Element:
    """An `if` that fails and has no else."""
    return apply("if", apply("equal", 0, 1), "none" if is_text else 0)


def _as_number(test: Element) -> Element:
    return apply("if", test, 1, 0)


def _if_known(names: list[str], value: Element) -> Element:
    """Missing if any of these fields is. An evaluator may otherwise stop at a missing argument."""
    tests = [apply("isNotMissing", _ref(name)) for name in names]
    return apply("if", apply("and", *tests) if len(tests) > 1 else tests[0], value)


def _is_among(name: str, values: tuple[float | str, ...]) -> Element:
    return _if_known([name], _as_number(apply("isIn", _ref(name), *values)))


def _unless_among(name: str, values: tuple[float | str, ...]) -> Element:
    if not values:
        return _ref(name)
    return _if_known([name], apply("if", apply("isNotIn", _ref(name), *values), _ref(name)))


def _first(tests: list[Element], results: list[Element], otherwise: Element) -> Element:
    pairs = reversed(list(zip(tests, results, strict=True)))
    return reduce(lambda rest, pair: apply("if", *pair, rest), pairs, otherwise)
