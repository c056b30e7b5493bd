"""An expression that is ready to be worked out."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property, lru_cache
from typing import Any, Self

import numpy as np

from scorecard.columns import Column, Mask
from scorecard.errors import ConfigError
from scorecard.expressions.checking import as_value, converted, typed
from scorecard.expressions.on_columns import OnColumns
from scorecard.expressions.on_one_row import Compiled, compiled
from scorecard.expressions.tree import ExpressionError, Input, Node
from scorecard.labels import name_key
from scorecard.options import Caching, Kind
from scorecard.wording import suggestion


def columns_of(text: str, setting: str) -> list[str]:
    """The columns that an expression names, as it spells them. Raises ConfigError if it is outside the subset."""
    with _blaming(setting):
        return _columns(_parsed(text))


class Expression(Caching):
    """An expression with the columns that it reads, which is all that a card keeps of it."""

    expression: str
    inputs: tuple[Input, ...]

    @classmethod
    def of(cls, text: str, available: Iterable[Input], setting: str, **fields: Any) -> Self:
        """Checks the text against the columns at hand. A ConfigError starts with the `setting`."""
        by_key = {name_key(column.name): column for column in available}
        with _blaming(setting):
            names = _columns(_parsed(text))
            for name in names:
                if name_key(name) not in by_key:
                    near = suggestion(name, [column.name for column in by_key.values()])
                    raise ExpressionError(f"there is no column {name}.{near or ' Text goes in single quotes.'}")
            result = cls(expression=text, inputs=[by_key[name_key(name)] for name in names], **fields)
            result.tree  # noqa: B018
        return result

    @cached_property
    def tree(self) -> Node:
        """Raises ExpressionError if the text is outside the subset, or does not fit the inputs."""
        tree, inputs = _parsed(self.expression), {name_key(column.name): column for column in self.inputs}
        if set(map(name_key, _columns(tree))) != inputs.keys():
            raise ExpressionError(f"the inputs of {self.expression}")
        return self._result(typed(tree, inputs))

    @cached_property
    def by_name(self) -> dict[str, Input]:
        return {column.name: column for column in self.inputs}

    def evaluate(self, column: Callable[[str], Column]) -> Column:
        """`column` gives each input as it was parsed, with its special codes still in it."""
        return OnColumns(self.by_name, column).evaluate(self.tree)

    @cached_property
    def evaluate_one(self) -> Compiled:
        return compiled(self.tree, self.by_name)

    def _result(self, tree: Node) -> Node:
        return tree

    def __getstate__(self) -> dict[str, Any]:
        """Without the closures, which can't be pickled."""
        state = super().__getstate__()
        return state | {"__dict__": {key: each for key, each in state["__dict__"].items() if key != "evaluate_one"}}


class RowTest(Expression):
    """An expression that picks rows."""

    def holds(self, column: Callable[[str], Column]) -> Mask:
        """As in a WHERE, a row for which the condition is unknown is not picked."""
        return np.asarray(self.evaluate(column)) == 1

    def _result(self, tree: Node) -> Node:
        return converted(tree, "condition", "a rule")


class Derived(Expression):
    """A feature that is worked out from columns, or from earlier derived features. A condition gives 1 or 0."""

    name: str

    @property
    def kind(self) -> Kind:
        return "categorical" if self.tree.type == "categorical" else "numeric"

    def _result(self, tree: Node) -> Node:
        if tree.type == "date":
            raise ExpressionError(
                "it gives a date, which can't be scored. Count from it with DATEDIFF(day, start, end)."
            )
        return as_value(tree)


class RuleFeature(Derived):
    """A knock-out rule as a derived feature, which is 1 where it holds."""

    def _result(self, tree: Node) -> Node:
        return as_value(converted(tree, "condition", "a rule"))


def rule_feature_name(name: str) -> str:
    """A knock-out rule is worked out as a derived feature of this name, which is also its setting."""
    return f"policy.rules.{name}"


def needed(derived: Iterable[Derived], names: Iterable[str]) -> tuple[Derived, ...]:
    """Those that these features are, or are made from, in their order."""
    wanted, kept = set(names), []
    for feature in reversed(list(derived)):
        if feature.name in wanted:
            wanted |= feature.by_name.keys()
            kept.append(feature)
    return tuple(reversed(kept))


def raw_inputs(derived: Iterable[Derived], name: str) -> tuple[Input, ...]:
    """The columns of the data that a derived feature is made from, directly or not."""
    return raw_columns(needed(derived, [name]))


def raw_columns(derived: Sequence[Derived]) -> tuple[Input, ...]:
    """The columns of the data that these read."""
    made = {feature.name for feature in derived}
    return tuple(column for column in _inputs(derived) if column.name not in made)


def all_inputs(derived: Iterable[Derived], name: str) -> tuple[Input, ...]:
    """The columns and the derived features that one is made from, directly or not."""
    return _inputs(needed(derived, [name]))


def _inputs(derived: Iterable[Derived]) -> tuple[Input, ...]:
    return tuple({column.name: column for feature in derived for column in feature.inputs}.values())


@lru_cache(maxsize=256)
def _parsed(text: str) -> Node:
    # sqlglot is slow to import, and most cards have no expression.
    from scorecard.expressions.parsing import parse

    return parse(text)


def _columns(tree: Node) -> list[str]:
    names = {name_key(node.value): node.value for node in tree.walk() if node.op == "column"}
    if not names:
        raise ExpressionError("it names no column. A name goes in double quotes or none; single quotes make text.")
    return list(names.values())


@contextmanager
def _blaming(setting: str) -> Iterator[None]:
    try:
        yield
    except ExpressionError as error:
        raise ConfigError(f"{setting}: {error}") from None
