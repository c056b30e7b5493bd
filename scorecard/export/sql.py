"""A card as one SELECT."""

import math
from collections.abc import Iterator
from functools import reduce

from sqlglot import ErrorLevel, exp

from scorecard.binning.bins import MISSING
from scorecard.card.card import Card
from scorecard.card.characteristic import Characteristic
from scorecard.card.scale import Scale, factor, offset
from scorecard.export.dialects import Dialect, find_dialect
from scorecard.export.sql_terms import all_of, among, any_of, filled, forms, number, table_name, widened
from scorecard.export.values import (
    TRUTHS,
    exact_bins,
    is_whole,
    no_number_texts,
    spellings,
    thresholds,
    truth_bins,
    unused_name,
)
from scorecard.options import ReadOptions

DEFAULT_DIALECT, DEFAULT_TABLE = "postgres", "applicants"
_ALIAS = "t"

Branch = tuple[exp.Expression, int | None]
"""A condition, and the bin that it leads to or None for no score."""


def to_sql(card: Card, dialect: str = DEFAULT_DIALECT, table: str = DEFAULT_TABLE) -> str:
    """Every column of the table, then score and pd. Both are NULL where `card.score` gives no score."""
    rules = find_dialect(dialect)
    source = table_name(table)
    source.set("alias", exp.TableAlias(this=exp.to_identifier(_ALIAS)))
    points = [_points(item, card.reading, rules) for item in card.characteristics]
    score = reduce(lambda left, right: exp.Add(this=left, expression=right), points)
    # The sum is written twice. If pd referred to it by name, it could get a column of the table that is called score.
    outputs = {"score": score, "pd": _probability(score.copy(), card.scale)}
    columns = [exp.alias_(value, unused_name(name, card.features), copy=False) for name, value in outputs.items()]
    query = exp.select(exp.Column(this=exp.Star(), table=exp.to_identifier(_ALIAS)), *columns, copy=False)
    query = query.from_(source, copy=False)
    return query.sql(rules.name, pretty=True, max_text_width=120, unsupported_level=ErrorLevel.RAISE, copy=False) + "\n"


def _probability(score: exp.Expression, scale: Scale) -> exp.Expression:
    # The cast rules out integer and decimal division.
    above_even = exp.Sub(this=exp.cast(score, "double", copy=False), expression=number(offset(scale)))
    odds = exp.Exp(this=_divided(above_even, number(factor(scale))))
    return exp.Div(this=number(1), expression=exp.Paren(this=exp.Add(this=number(1), expression=odds)), typed=True)


def _divided(top: exp.Expression, bottom: exp.Expression) -> exp.Expression:
    return exp.Div(this=exp.Paren(this=top), expression=bottom, typed=True)


def _points(item: Characteristic, reading: ReadOptions, dialect: Dialect) -> exp.Expression:
    # SQLite would take the quoted name of an absent column for a string, unless it comes with its table.
    column = exp.Column(this=exp.to_identifier(item.name, quoted=True), table=exp.to_identifier(_ALIAS))
    numeric = item.bins.kind == "numeric"
    branches = (_number_branches if numeric else _category_branches)(column, item, reading, dialect)
    ifs = [exp.If(this=test, true=exp.null() if code is None else number(item.points[code])) for test, code in branches]
    return exp.Case(ifs=ifs, default=None if numeric else number(item.neutral))


def _number_branches(
    column: exp.Column, item: Characteristic, reading: ReadOptions, dialect: Dialect
) -> Iterator[Branch]:
    """The top bin has a condition too, so that a failed cast meets none and gives no score."""
    # NaN is caught by its text, since most databases hold it greater than any number.
    as_text = exp.Lower(this=exp.Trim(this=filled(dialect.text, column, dialect)))
    yield any_of([column.is_(exp.null()), among(as_text, [*no_number_texts(reading), "-nan"], dialect)]), MISSING
    for truth, code in truth_bins(item, reading).items():
        yield among(as_text, [truth], dialect), code
    if dialect.not_number:
        yield filled(dialect.not_number, column, dialect), None
    inexact = any(widened(point) != point for point in thresholds(item, reading))
    # By way of text for a flag too, since PostgreSQL refuses a query that casts a boolean column to a number.
    by_text = inexact or item.bins.is_flag
    value = filled(dialect.shortest if by_text and dialect.shortest else dialect.number, column, dialect)
    for point, code in exact_bins(item, reading).items():
        yield _equal(value, as_text, point, dialect), code
    if item.min is not None:
        yield _beyond(value, exp.LT, item.min, dialect), None
    if item.max is not None:
        yield _beyond(value, exp.GT, item.max, dialect), None
    for code, cut in enumerate(item.bins.cuts, item.bins.ordinary.start):
        yield _beyond(value, exp.LT, cut, dialect), code
    yield exp.Not(this=value.is_(exp.null())), item.bins.ordinary.stop - 1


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
    # The label is tested, not the column, since in Oracle text that is trimmed to nothing is NULL.
    yield exp.Is(this=label.copy(), expression=exp.null()), MISSING
    if dialect.nan:
        yield filled(dialect.nan, column, dialect), MISSING
    for code, levels in spellings(item, reading).items():
        yield any_of(list(_matches(label, levels, dialect))), code


def _matches(label: exp.Expression, levels: list[str], dialect: Dialect) -> Iterator[exp.Expression]:
    """The rules of `category_label`: true in any case is True, 2.00 is 2, and 0E-10 is 0."""
    if plain := [level for level in levels if level not in TRUTHS]:
        yield among(label, plain, dialect)
    if truths := [level.lower() for level in levels if level in TRUTHS]:
        yield among(exp.Lower(this=label.copy()), truths, dialect)
    if "0" in levels:
        yield exp.Between(this=label.copy(), low=exp.Literal.string("0E-0"), high=exp.Literal.string("0E-99"))
    if stems := [f"{level}." for level in levels if is_whole(level)]:
        ends_in_zero = exp.Like(this=label.copy(), expression=exp.Literal.string("%0"))
        yield all_of([ends_in_zero, among(filled(dialect.without_zeros, label, dialect), stems, dialect)])
