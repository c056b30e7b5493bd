"""A typed tree worked out on whole columns. A condition is 1, 0, or NaN for unknown."""

from collections.abc import Callable, Mapping
from functools import reduce

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from scorecard.columns import Column, Floats, Mask, Text
from scorecard.expressions.tree import MONTH_STRIDE, Input, Node

_ARITHMETIC = {"+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide}
_COMPARISONS = {"=": np.equal, "<": np.less, "<=": np.less_equal}


class OnColumns:
    """The evaluation of trees on one chunk of parsed rows."""

    def __init__(self, inputs: Mapping[str, Input], column: Callable[[str], Column]) -> None:
        self._inputs = inputs
        self._columns = {name: column(name) for name in inputs}
        self._rows = len(next(iter(self._columns.values())))

    def evaluate(self, node: Node) -> Column:
        with np.errstate(all="ignore"):
            if node.type != "categorical":
                return self._numbers(node) + 0.0  # which turns -0 into 0
            encoded = self._texts(node).dictionary_encode()
        return Text(encoded.indices.fill_null(-1).to_numpy(), encoded.dictionary)

    def _numbers(self, node: Node) -> Floats:
        match node.op:
            case "constant":
                return np.full(self._rows, np.nan if node.value is None else float(node.value))
            case "column":
                values = self._raw(node)
                return np.where(np.isinf(values) | np.isin(values, self._inputs[node.value].special), np.nan, values)
            case "is_code":
                values = self._raw(node.args[0])
                return np.where(np.isfinite(values), np.isin(values, node.value), np.nan)
        if node.args[0].type == "categorical":
            return self._test_of_text(node)
        args = [self._numbers(arg) for arg in node.args]
        match node.op:
            case "+" | "-" | "*" | "/":
                result = _ARITHMETIC[node.op](*args)
                return np.where(np.isinf(result), np.nan, result)
            case "=" | "<" | "<=":
                return np.where(np.isnan(args[0]) | np.isnan(args[1]), np.nan, _COMPARISONS[node.op](*args))
            case "abs":
                return np.abs(args[0])
            case "least" | "greatest":
                return reduce(np.minimum if node.op == "least" else np.maximum, args)
            case "days":
                return args[1] - args[0]
            case "months":
                return np.trunc((_month_and_day(args[1]) - _month_and_day(args[0])) / MONTH_STRIDE)
            case "as_number":
                return args[0]
            case "is_null":
                return np.isnan(args[0]).astype(float)
            case "not":
                return 1 - args[0]
            case "and":
                return np.where(reduce(np.fmin, args) == 0, 0.0, reduce(np.minimum, args))
            case "or":
                return np.where(reduce(np.fmax, args) == 1, 1.0, reduce(np.maximum, args))
            case "coalesce":
                return reduce(lambda first, second: np.where(np.isnan(first), second, first), args)
        return np.select([when == 1 for when in args[:-1:2]], args[1::2], args[-1])

    def _raw(self, node: Node) -> Floats:
        values = self._columns[node.value]
        assert not isinstance(values, Text)
        return values

    def _test_of_text(self, node: Node) -> Floats:
        texts = [self._texts(arg) for arg in node.args]
        if node.op == "is_null":
            result = texts[0].is_null()
        elif node.op == "in":
            result = pc.if_else(texts[0].is_null(), None, pc.is_in(texts[0], pa.array(node.value, pa.string())))
        else:
            result = pc.equal(*texts)
        return result.cast(pa.float64()).to_numpy(zero_copy_only=False)

    def _texts(self, node: Node) -> pa.StringArray:
        match node.op:
            case "constant":
                return pa.repeat(pa.scalar(node.value, pa.string()), self._rows)
            case "column":
                values = self._columns[node.value]
                assert isinstance(values, Text)
                return values.decode()
            case "coalesce":
                return pc.coalesce(*map(self._texts, node.args))
        result = self._texts(node.args[-1])
        for when, then in reversed(node.branches):
            holds: Mask = self._numbers(when) == 1
            result = pc.if_else(holds, self._texts(then), result)
        return result


def _month_and_day(days: Floats) -> Floats:
    dates = np.nan_to_num(days).astype("datetime64[D]")
    months = dates.astype("datetime64[M]")
    return np.where(np.isnan(days), np.nan, months.astype(int) * MONTH_STRIDE + (dates - months).astype(int))
