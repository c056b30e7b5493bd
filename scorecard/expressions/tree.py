"""An expression as a tree, and the columns that it reads."""

import math
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from scorecard.options import Frozen

InputKind = Literal["numeric", "categorical", "date"]
Type = Literal["numeric", "categorical", "date", "condition", "null"]
Operation = Literal[
    "column", "constant", "is_code",
    "+", "-", "*", "/", "abs", "least", "greatest", "days", "months", "as_number",
    "=", "<", "<=", "in", "is_null", "and", "or", "not",
    "case", "coalesce",
]  # fmt: skip
# The months between two dates are the difference of their month * MONTH_STRIDE + day, over this and cut to a whole.
MONTH_STRIDE = 32


class Input(Frozen):
    """A column that an expression reads, or an earlier derived feature."""

    name: str
    kind: InputKind
    special: tuple[float, ...] = ()
    """The codes of a numeric column that are no amounts."""
    min: float | None = None
    max: float | None = None
    date_format: str | None = None
    """How the training file wrote a date column, unless as 2024-12-31."""

    @property
    def has_limits(self) -> bool:
        return self.min is not None or self.max is not None

    @property
    def limits(self) -> tuple[float, float]:
        return -math.inf if self.min is None else self.min, math.inf if self.max is None else self.max

    def is_outside(self, value: float) -> bool:
        low, high = self.limits
        return (value < low or value > high) and value not in self.special


class Node(NamedTuple):
    """An operation on its `args`.

    `value` is the name of a `column` or the value of a `constant`. The `args` of `case` are conditions and results by
    turns, then the ELSE. Those of `days` and `months` are the start and the end.

    As parsed, `in` has the pairs that it compares, end to end. Once typed it has one text, and its categories in
    `value`. There `is_code` has the numbers that its column is tested for, special codes among them.
    """

    op: Operation
    args: tuple["Node", ...] = ()
    value: Any = None
    type: Type = "null"

    def walk(self) -> Iterator["Node"]:
        yield self
        for arg in self.args:
            yield from arg.walk()

    @property
    def branches(self) -> list[tuple["Node", "Node"]]:
        """Each WHEN of a `case`, with its THEN."""
        return list(zip(self.args[:-1:2], self.args[1::2], strict=True))


NULL = Node("constant")


class ExpressionError(ValueError):
    """What is wrong with an expression. Whoever knows which setting holds it adds that."""
