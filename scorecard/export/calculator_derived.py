"""Derived features in the Calculator, with a hidden cell for each step.

A condition is 1 or 0, a date is the spreadsheet's own number for it, and the empty text is missing.
"""

from collections.abc import Mapping
from datetime import timedelta

from scorecard.card.card import Card
from scorecard.data.parsing.numbers import NumberFormat
from scorecard.export.calculator_lookup import Lookup, difference
from scorecard.export.values import spellings
from scorecard.expressions.checking import EPOCH
from scorecard.expressions.tree import MONTH_STRIDE, Input, Node

_MISSING = '""'


class DerivedCells:
    """The hidden cells that work out a card's derived features. `entries` are those that the analyst types in."""

    def __init__(self, card: Card, lookup: Lookup, entries: Mapping[str, str]) -> None:
        self._lookup, self._deriver = lookup, card.scorer.deriver
        self.values: dict[str, str] = {}
        self.unreadable: dict[str, str] = {}
        self._steps: dict[Node, str] = {}
        missing = NumberFormat(missing=card.reading.missing).missing_numbers
        for column in self._deriver.raw:
            self._name = column.name
            value, self.unreadable[column.name] = lookup.add_input(column, entries[column.name])
            if column.kind == "categorical":
                value = self._step(f'IF({self._is_among(value, spellings(card.reading.missing))},"",{value})')
            elif column.kind == "numeric":
                value = self._step(_without(tuple(missing), value))
            self.values[column.name] = value
        for feature in card.steps:
            self._name = feature.name
            self.values[feature.name] = self._cell(feature.tree)

    def faults(self, name: str) -> tuple[str, str]:
        """Whether any input of a feature can't be read, and whether any is out of range."""
        behind = self._deriver.behind[name]
        unreadable = [self.unreadable[column.name] for column in behind if column.name in self.unreadable]
        return f"OR({','.join(unreadable)})", f"OR({','.join(map(self.outside, behind))})"

    def outside(self, column: Input) -> str:
        if not column.has_limits:
            return "FALSE"
        amount = self._step(_without(column.special, self.values[column.name]))
        limits = (("<", column.min), (">", column.max))
        tests = [f"{difference(amount, f'({limit!r})')}{sign}0" for sign, limit in limits if limit is not None]
        return self._step(f"IF(ISNUMBER({amount}),OR({','.join(tests)}),FALSE)")

    def _step(self, formula: str) -> str:
        return self._lookup.add_step(self._name, formula)

    def _cell(self, node: Node) -> str:
        if node not in self._steps:
            if node.op == "constant" and node.type == "categorical" and node.value is not None:
                self._steps[node] = self._step(f"INDEX({self._lookup.add_list([node.value])},1)")
            else:
                self._steps[node] = self._step(self._formula(node))
        return self._steps[node]

    def _formula(self, node: Node) -> str:
        if node.op == "constant":
            if node.value is not None and node.type == "date":
                day = EPOCH + timedelta(node.value)
                return f"DATE({day.year},{day.month},{day.day})"
            return _MISSING if node.value is None else repr(float(node.value))
        if node.op == "column":
            return _without(self._deriver.inputs[node.value].special, self.values[node.value])
        if node.op == "is_code":
            value = self.values[node.args[0].value]
            return f'IF({value}="","",IF({_is_one_of(node.value, value)},1,0))'
        args = list(map(self._cell, node.args))
        blanks = ",".join(f'{arg}=""' for arg in args)
        match node.op:
            case "is_null":
                return f"IF({blanks},1,0)"
            case "and" | "or":
                decisive = int(node.op == "or")
                settled = ",".join(f'{arg}&""="{decisive}"' for arg in args)
                return f'IF(OR({settled}),{decisive},IF(OR({blanks}),"",{1 - decisive}))'
            case "coalesce":
                return self._first([f'{arg}<>""' for arg in args[:-1]], args[:-1], args[-1])
            case "case":
                return self._first([f'{arg}&""="1"' for arg in args[:-1:2]], args[1::2], args[-1])
        return f'IF(OR({blanks}),"",IFERROR({self._of_known(node, args)},""))'

    def _of_known(self, node: Node, args: list[str]) -> str:
        """An operation whose result is missing if any argument is."""
        first, last = args[0], args[-1]
        match node.op:
            case "+":
                return difference(first, f"(-{last})")
            case "-":
                return difference(first, last)
            case "*" | "/":
                return f"{first}{node.op}{last}"
            case "=" if node.args[0].type == "categorical":
                return f"IF(EXACT({first},{last}),1,0)"
            case "=" | "<" | "<=":
                return f"IF({difference(first, last)}{node.op}0,1,0)"
            case "in":
                return f"IF({self._is_among(first, spellings(node.value))},1,0)"
            case "abs":
                return f"ABS({first})"
            case "least" | "greatest":
                return f"{'MIN' if node.op == 'least' else 'MAX'}({','.join(args)})"
            case "days":
                return f"{last}-{first}"
            case "months":
                months = f"(YEAR({last})-YEAR({first}))*12+MONTH({last})-MONTH({first})"
                return f"TRUNC((({months})*{MONTH_STRIDE}+DAY({last})-DAY({first}))/{MONTH_STRIDE})"
            case "not":
                return f"1-{first}"
        return first

    def _is_among(self, value: str, levels: tuple[str, ...]) -> str:
        return f"SUMPRODUCT(--EXACT({value},{self._lookup.add_list(levels)}))>0" if levels else "FALSE"

    def _first(self, tests: list[str], results: list[str], otherwise: str) -> str:
        """A cell for each branch, since Excel nests only 64 deep."""
        for test, result in reversed(list(zip(tests, results, strict=True))):
            otherwise = self._step(f"IF({test},{result},{otherwise})")
        return otherwise


def _is_one_of(codes: tuple[float, ...], value: str) -> str:
    return f"OR({','.join(f'{value}={code!r}' for code in codes)})"


def _without(codes: tuple[float, ...], value: str) -> str:
    return f'IF({value}="","",IF({_is_one_of(codes, value)},"",{value}))' if codes else value
