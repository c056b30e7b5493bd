"""The pandera schema of a file, and its failures in words.

`run` builds the schema from the config, and `apply` and `monitor` from the card. Values are parsed before they are
validated: pandera's own coercion would refuse 1.234,5 and pass a target of 0.7 as 0. A value that does not parse is
null, so no column is nullable. Special codes are exempt, and so are blanks unless a column says otherwise.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pandera.pandas as pandera
from pandera.errors import SchemaErrorReason, SchemaErrors

from scorecard.columns import Column, Ints, Text
from scorecard.data.parsing.arrow import as_python
from scorecard.data.sources.base import Batch
from scorecard.errors import DataError
from scorecard.labels import number_label
from scorecard.wording import counted, listed, shown

NOT_A_NUMBER = "is not a number"
NOT_A_DATE = "is not a date"
NOT_A_SCORE = "is not a number, as benchmark.column needs"
NOT_A_WEIGHT = "is not a weight of 0 or more"
OTHER_OUTCOME = "is neither bad nor good"
NOT_A_SAMPLE = "is not train, test or out_of_time"
ADVICE = {
    NOT_A_SAMPLE: "Give every row its sample, or leave the others out under exclusions.",
    NOT_A_WEIGHT: "Give every row a weight; 0 leaves a row out.",
    NOT_A_DATE: 'Mend the values, or set data.date_format, such as "%d/%m/%Y".',
}
_EXAMPLES = 5
_FAILURES_SHOWN = 200


@dataclass(frozen=True)
class Failure:
    """The rows of one column that break one rule: how many, and the place and value of the first few."""

    rows: int
    examples: tuple[str, ...]

    def __add__(self, other: "Failure") -> "Failure":
        return Failure(self.rows + other.rows, (self.examples + other.examples)[:_EXAMPLES])


Failures = dict[tuple[str, str], Failure]
"""By column and broken rule."""


def feature_column(
    low: float | None,
    high: float | None,
    special: Sequence[str | float],
    allowed: Sequence[str] | None = None,
    *,
    numeric: bool = True,
) -> pandera.Column:
    def typed(labels: Sequence[str | float]) -> list[Any]:
        # A word listed for a numeric column is refused later, once the column's type is settled.
        return [as_number(label) for label in labels] if numeric else list(labels)

    checks = []
    if low is not None:
        checks.append(pandera.Check.ge(low, error=f"is below the min of {number_label(low)}"))
    if high is not None:
        checks.append(pandera.Check.le(high, error=f"is above the max of {number_label(high)}"))
    if allowed is not None:
        rule = f"is not among the allowed values ({listed(allowed, 12)})"
        checks.append(pandera.Check.isin(typed(allowed), error=rule))
    metadata = {"unparsed": NOT_A_NUMBER, "special": typed(special)}
    return pandera.Column(float if numeric else "category", checks, metadata=metadata)


def as_number(label: str | float) -> float:
    """NaN for a word."""
    try:
        return float(label)
    except ValueError:
        return np.nan


def outcome_column() -> pandera.Column:
    return pandera.Column(float, metadata={"unparsed": OTHER_OUTCOME})


def weight_column() -> pandera.Column:
    check = pandera.Check.in_range(0, np.inf, include_max=False, error=NOT_A_WEIGHT)
    return pandera.Column(float, check, metadata={"unparsed": NOT_A_WEIGHT, "blank": NOT_A_WEIGHT})


def score_column() -> pandera.Column:
    return pandera.Column(float, metadata={"unparsed": NOT_A_SCORE})


def sample_column() -> pandera.Column:
    return pandera.Column(float, metadata={"unparsed": NOT_A_SAMPLE})


def date_column(*, required: bool = False) -> pandera.Column:
    blank = "is blank, so evaluation.test_from can't place it" if required else None
    return pandera.Column(float, metadata={"unparsed": NOT_A_DATE, "blank": blank})


def validate(
    batch: Batch, rules: Mapping[str, pandera.Column], columns: Mapping[str, Column], strays: Mapping[str, Ints]
) -> Failures:
    """`columns` are parsed from the batch, and `strays` are the rows, by column, that did not parse."""
    broken = defaultdict(list)
    # A column at a time, since each has its own exempt rows.
    for name, column in pandera.DataFrameSchema(dict(rules)).columns.items():
        for rule, rows in _broken_rules(column, columns[name], strays.get(name, np.empty(0, int))):
            if len(rows):
                broken[name, rule].append(rows)
    return {(name, rule): _failure(batch, name, np.concatenate(rows)) for (name, rule), rows in broken.items()}


def _broken_rules(column: pandera.Column, parsed: Column, strays: Ints) -> Iterator[tuple[str, Ints]]:
    notes = column.metadata or {}
    values = pd.Series(
        pd.Categorical.from_codes(parsed.codes, parsed.levels.to_pylist()) if isinstance(parsed, Text) else parsed
    )
    checked = np.ones(len(values), bool) if notes.get("blank") else values.notna().to_numpy(copy=True)
    if notes.get("special"):
        checked &= ~values.isin(notes["special"]).to_numpy()
    checked[strays] = True
    try:
        column.validate((values if checked.all() else values[checked]).to_frame(column.name), lazy=True, inplace=True)
    except SchemaErrors as errors:
        for error in errors.schema_errors:
            rows = error.failure_cases["index"].to_numpy(int)
            if error.reason_code == SchemaErrorReason.SERIES_CONTAINS_NULLS:
                unparsed = np.isin(rows, strays)
                yield notes["unparsed"], rows[unparsed]
                yield notes.get("blank", ""), rows[~unparsed]
            else:
                yield error.check.error, rows


def _failure(batch: Batch, name: str, rows: Ints) -> Failure:
    raw = batch.column(name)
    values = [(row, as_python(raw.slice(row, 1))[0]) for row in np.sort(rows)[:_EXAMPLES].tolist()]
    examples = [f"{batch.place(row)}: {'blank' if pd.isna(value) else shown(value)}" for row, value in values]
    return Failure(len(rows), tuple(examples))


def describe_failures(failures: Failures) -> list[str]:
    return [
        f"{name}: in {counted(failure.rows, 'row')} the value {rule}. {'; '.join(failure.examples)}."
        for (name, rule), failure in failures.items()
    ]


def refuse(title: str, failures: Failures, advice: Mapping[str, str], others: Sequence[str] = ()) -> None:
    """Raises one error with every failure, if there is any. `advice` is by rule."""
    lines = list(others)
    for (name, rule), text in zip(failures, describe_failures(failures), strict=True):
        lines.append(f"{text} {advice.get(rule, 'Mend the data or the config.').replace('{name}', name)}")
    if lines:
        more = [f"and {len(lines) - _FAILURES_SHOWN:,} more"] if len(lines) > _FAILURES_SHOWN else []
        heading = f"{title} failed validation with {counted(len(lines), 'problem')}:"
        raise DataError("\n- ".join([heading, *lines[:_FAILURES_SHOWN], *more]))
