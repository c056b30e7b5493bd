"""The pandera schema that a config implies, and its failures in words.

Values are parsed before they are validated: pandera's own coercion would pass a target of 0.7 as 0.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pandera.pandas as pandera
from pandera.errors import SchemaErrors

from scorecard.columns import Column, Ints, Text
from scorecard.config.settings import Feature, Settings
from scorecard.data.parsing.arrow import as_python
from scorecard.data.sources.base import Batch
from scorecard.errors import DataError
from scorecard.labels import number_label
from scorecard.wording import counted, listed, shown

_EXAMPLES = 5
_FAILURES_SHOWN = 200


@dataclass(frozen=True)
class Failure:
    rows: int
    examples: tuple[str, ...]

    def __add__(self, other: "Failure") -> "Failure":
        return Failure(self.rows + other.rows, (self.examples + other.examples)[:_EXAMPLES])


Failures = dict[tuple[str, str], Failure]
"""By column and broken rule."""

NOT_A_NUMBER = "is not a number"
NOT_A_DATE = "is not a date"
NOT_A_WEIGHT = "is not a weight of 0 or more"
OTHER_OUTCOME = "is neither bad nor good"


def has_rules(feature: Feature) -> bool:
    return feature.min is not None or feature.max is not None or feature.values is not None


def validate(batch: Batch, columns: Mapping[str, Column], strays: Mapping[str, Ints], settings: Settings) -> Failures:
    """`strays` are the rows, by column, that could not be parsed as the column's type."""
    schema = pandera.DataFrameSchema(
        {name: _column(name, columns[name], strays.get(name), settings) for name in columns}
    )
    frame = pd.DataFrame({name: _series(column) for name, column in columns.items()}, copy=False)
    try:
        schema.validate(frame, lazy=True, inplace=True)
    except SchemaErrors as errors:
        return {
            (error.schema.name, error.check.name): _failure(
                batch, error.schema.name, ~error.check_output.to_numpy(bool)
            )
            for error in errors.schema_errors
        }
    return {}


def _series(column: Column) -> Any:
    return pd.Categorical.from_codes(column.codes, column.levels.to_pylist()) if isinstance(column, Text) else column


def _column(name: str, values: Column, strays: Ints | None, settings: Settings) -> pandera.Column:
    parsed = np.ones(len(values), bool)
    parsed[[] if strays is None else strays] = False
    if name == settings.target.column:
        rules = {OTHER_OUTCOME: lambda column: pd.Series(parsed)}
    elif name == settings.data.date:
        rules = {NOT_A_DATE: lambda column: pd.Series(parsed)}
        if settings.evaluation.test_from:
            rules["is blank, so evaluation.test_from can't place it"] = lambda column: column.notna() | ~parsed
    elif name == settings.data.weight:
        rules = {NOT_A_WEIGHT: lambda column: (column >= 0) & (column < np.inf)}
    else:
        rules = {NOT_A_NUMBER: lambda column: pd.Series(parsed)} if strays is not None else {}
        rules |= _feature_rules(settings.feature(name), numeric=not isinstance(values, Text))
    checks = [pandera.Check(rule, name=text, ignore_na=False, n_failure_cases=1) for text, rule in rules.items()]
    return pandera.Column(None if isinstance(values, Text) else float, checks, nullable=True)


def _feature_rules(feature: Feature, *, numeric: bool) -> dict[str, Callable[[Any], Any]]:
    def typed(labels: tuple[str, ...]) -> list[Any]:
        return [float(label) for label in labels] if numeric else list(labels)

    def exempt(column: pd.Series) -> pd.Series:
        return column.isna() | column.isin(typed(feature.special))

    rules: dict[str, Callable[[Any], Any]] = {}
    if feature.min is not None:
        rules[f"is below the min of {number_label(feature.min)}"] = lambda c: (c >= feature.min) | exempt(c)
    if feature.max is not None:
        rules[f"is above the max of {number_label(feature.max)}"] = lambda c: (c <= feature.max) | exempt(c)
    if (allowed := feature.values) is not None:
        rules[f"is not among the allowed values ({listed(allowed, 12)})"] = lambda c: c.isin(typed(allowed)) | exempt(c)
    return rules


def _failure(batch: Batch, name: str, failed: np.ndarray) -> Failure:
    raw, rows = batch.column(name), np.flatnonzero(failed)
    values = [(row, as_python(raw.slice(row, 1))[0]) for row in rows[:_EXAMPLES].tolist()]
    examples = [f"{batch.place(row)}: {'blank' if pd.isna(value) else shown(value)}" for row, value in values]
    return Failure(len(rows), tuple(examples))


def refuse(title: str, failures: Failures, advice: Mapping[str, str], others: list[str]) -> None:
    """Raises one error with every failure, if there is any. `advice` is by rule."""
    lines = others + [
        f"{name}: in {counted(failure.rows, 'row')} the value {rule}. {'; '.join(failure.examples)}. "
        + advice.get(rule, "Mend the data or the config.").replace("{name}", name)
        for (name, rule), failure in failures.items()
    ]
    if lines:
        more = [f"and {len(lines) - _FAILURES_SHOWN:,} more"] if len(lines) > _FAILURES_SHOWN else []
        heading = f"{title} failed validation with {counted(len(lines), 'problem')}:"
        raise DataError("\n- ".join([heading, *lines[:_FAILURES_SHOWN], *more]))
