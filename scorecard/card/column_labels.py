"""The words that people know a column and its values by."""

from scorecard.options import Frozen


class ColumnLabels(Frozen):
    """The label of a column, and those of its `values`, which are spelled as `category_label` spells them."""

    label: str | None = None
    values: dict[str, str] = {}  # noqa: RUF012
