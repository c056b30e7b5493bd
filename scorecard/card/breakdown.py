"""The columns that a card's figures are broken down by, or set against. Scoring never reads them."""

from scorecard.expressions.expression import Derived, raw_inputs
from scorecard.options import Frozen


class Breakdown(Frozen):
    """A column of segments or, where it has a `reference` group, of fair-lending groups."""

    name: str
    reference: str | None = None
    derived: tuple[Derived, ...] | None = None
    """How it is made, if it is a derived feature."""
    label: str | None = None
    labels: dict[str, str] | None = None
    approval_rates: dict[str, float] = {}
    """Of each value's applicants in development."""

    @property
    def columns(self) -> list[str]:
        """The file's columns that it reads."""
        return [column.name for column in raw_inputs(self.derived, self.name)] if self.derived else [self.name]

    @property
    def title(self) -> str:
        return self.label or self.name

    def value_label(self, value: str) -> str:
        return (self.labels or {}).get(value, value)


class OldScore(Frozen):
    """The column of the score that the card is to replace, and the way in which it runs."""

    column: str
    higher_is_safer: bool
