"""A card as one SELECT."""

import math
from collections.abc import Iterator
from functools import reduce

from sqlglot import ErrorLevel, exp

from scorecard.card.card import Card
from scorecard.card.characteristic import Characteristic
from scorecard.card.scale import Scale, factor, offset
from scorecard.export.dialects import Dialect, find_dialect
from scorecard.export.sql_derived import DerivedSql
from scorecard.export.sql_terms import (
    ALIAS,
    all_of,
    among,
    any_of,
    filled,
    forms,
    matches,
    number,
    table_column,
    table_name,
    widened,
)
from scorecard.export.values import (
    no_number_texts,
    raw_rules,
    thresholds,
    truth_bins,
    unused_name,
)
from scorecard.options import ReadOptions

DEFAULT_DIALECT, DEFAULT_TABLE = "postgres", "applicants"
_COMPARISONS: dict[str, type[exp.EQ | exp.LT | exp.GT]] = {"equals": exp.EQ, "below": exp.LT, "above": exp.GT}

Branch = tuple[exp.Expression | None, int | None]
"""A condition or None for ELSE, and the bin that it leads to or None for no score."""


def to_sql(card: Card, dialect: str = DEFAULT_DIALECT, table: str = DEFAULT_TABLE) -> str:
    """Write a card as one SELECT.

    Parameters
    ----------
    card : Card
        The card to export.
    dialect : str
        The database; docs/export.md lists them.
    table : str
        The table of applicants: table, schema.table or database.schema.table.

    Returns
    -------
    str
        A query for every column of the table, then score and pd. Both are NULL where `card.score` gives no score.

    Examples
    --------
    >>> from scorecard.export.sql import to_sql
    >>> to_sql(card, "sqlite", "loans").split()[0]
    'SELECT'
    """
    database = find_dialect(dialect)
    source = table_name(table)
    source.set("alias", exp.TableAlias(this=exp.to_identifier(ALIAS)))
    derived = DerivedSql(card, database)
    points = [_points(item, card.reading, database, derived) for item in card.characteristics]
    score = reduce(lambda left, right: exp.Add(this=left, expression=right), points)
    # The sum is written twice. If pd referred to it by name, it could get a column of the table that is called score.
    outputs = {"score": score, "pd": _probability(score.copy(), card.scale)}
    columns = [exp.alias_(value, unused_name(name, card.columns), copy=False) for name, value in outputs.items()]
    query = exp.select(exp.Column(this=exp.Star(), table=exp.to_identifier(ALIAS)), *columns, copy=False)
    query = query.from_(source, copy=False)
    sql = query.sql(database.name, pretty=True, max_text_width=120, unsupported_level=ErrorLevel.RAISE, copy=False)
    return sql + "\n"


def _probability(score: exp.Expression, scale: Scale) -> exp.Expression:
    # The cast rules out integer and decimal division.
    above_even = exp.Sub(this=exp.cast(score, "double", copy=False), expression=number(offset(scale)))
    odds = exp.Exp(this=exp.Div(this=exp.Paren(this=above_even), expression=number(factor(scale)), typed=True))
    return exp.Div(this=number(1), expression=exp.Paren(this=exp.Add(this=number(1), expression=odds)), typed=True)


def _points(item: Characteristic, reading: ReadOptions, dialect: Dialect, derived: DerivedSql) -> exp.Expression:
    if item.made_from:
        branches = _derived_branches(derived, item, reading, dialect)
    elif item.bins.kind == "numeric":
        branches = _number_branches(table_column(item.name), item, reading, dialect)
    else:
        branches = _category_branches(table_column(item.name), item, reading, dialect)
    case = exp.Case(ifs=[])
    for test, code in branches:
        points = exp.null() if code is None else number(item.points[code])
        if test is None:
            case.set("default", points)
        else:
            case.append("ifs", exp.If(this=test, true=points))
    return case


def _derived_branches(
    derived: DerivedSql, item: Characteristic, reading: ReadOptions, dialect: Dialect
) -> Iterator[Branch]:
    for fault in derived.faults(item.name):
        yield fault, None
    for rule in raw_rules(item, reading):
        value = derived.value(item.name)
        match rule.when:
            case "missing":
                yield value.is_(exp.null()), rule.bin
            case "equals" | "below" | "above":
                yield _COMPARISONS[rule.when](this=value, expression=derived.number(rule.value)), rule.bin
            case "in":
                yield any_of(list(matches(value, rule.levels, dialect))), rule.bin
            case "otherwise":
                yield None, rule.bin


def _number_branches(
    column: exp.Column, item: Characteristic, reading: ReadOptions, dialect: Dialect
) -> Iterator[Branch]:
    as_text = exp.Lower(this=exp.Trim(this=filled(dialect.text, column, dialect)))
    inexact = any(widened(point) != point for point in thresholds(item, reading))
    # By way of text for a flag too, since PostgreSQL refuses a query that casts a boolean column to a number.
    by_text = inexact or item.bins.is_flag
    value = filled(dialect.shortest if by_text and dialect.shortest else dialect.number, column, dialect)
    for rule in raw_rules(item, reading):
        match rule.when:
            case "missing":
                # NaN is caught by its text, since most databases hold it greater than any number.
                no_value = among(as_text, [*no_number_texts(reading), "-nan"], dialect)
                yield any_of([column.is_(exp.null()), no_value]), rule.bin
            case "not_a_number":
                for truth, code in truth_bins(item, reading).items():
                    yield among(as_text, [truth], dialect), code
                if dialect.not_number:
                    yield filled(dialect.not_number, column, dialect), rule.bin
            case "equals":
                yield _equal(value, as_text, rule.value, dialect), rule.bin
            case "below" | "above":
                yield _beyond(value, exp.LT if rule.when == "below" else exp.GT, rule.value, dialect), rule.bin
            case "otherwise":
                # Not ELSE, so that a failed cast meets no condition and gives no score.
                yield exp.Not(this=value.is_(exp.null())), rule.bin


def _equal(value: exp.Expression, as_text: exp.Expression, point: float, dialect: Dialect) -> exp.Expression:
    if math.isinf(point):  # which has no literal
        return among(as_text, [str(point), f"{point}inity"], dialect)
    return any_of([value.eq(form) for form in forms(point, dialect)])


def _beyond(value: exp.Expression, side: type[exp.LT | exp.GT], point: float, dialect: Dialect) -> exp.Expression:
    """Strictly on one side of a point, in any of its forms."""
    exact, *near = forms(point, dialect)
    return all_of([side(this=value.copy(), expression=exact), *map(value.neq, near)])


def _category_branches(
    column: exp.Column, item: Characteristic, reading: ReadOptions, dialect: Dialect
) -> Iterator[Branch]:
    label = filled(dialect.trimmed, filled(dialect.text, column, dialect), dialect)
    for rule in raw_rules(item, reading):
        match rule.when:
            case "missing":
                # The label is tested, not the column, since in Oracle text that is trimmed to nothing is NULL.
                yield exp.Is(this=label.copy(), expression=exp.null()), rule.bin
                if dialect.nan:
                    yield filled(dialect.nan, column, dialect), rule.bin
            case "in":
                yield any_of(list(matches(label, rule.levels, dialect))), rule.bin
            case "otherwise":
                yield None, rule.bin
