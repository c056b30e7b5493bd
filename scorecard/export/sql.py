"""A card as one SELECT."""

import math
from collections.abc import Iterator, Sequence

from sqlglot import exp

from scorecard.card.card import Card
from scorecard.card.characteristic import Characteristic
from scorecard.card.reasons import REASONS
from scorecard.card.scale import Scale, factor, offset
from scorecard.export.dialects import Dialect, find_dialect
from scorecard.export.sql_decisions import DecisionsSql
from scorecard.export.sql_derived import DerivedSql
from scorecard.export.sql_steps import Steps, case
from scorecard.export.sql_terms import (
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

_COMPARISONS: dict[str, type[exp.EQ | exp.LT | exp.GT]] = {"equals": exp.EQ, "below": exp.LT, "above": exp.GT}

Branch = tuple[exp.Expression | None, int | None]
"""A condition or None for ELSE, and the bin that it leads to or None for no score."""


def to_sql(card: Card, dialect: str = "postgres", table: str = "applicants", *, points: bool = False) -> str:
    """Write a card as one SELECT.

    Parameters
    ----------
    card : Card
        The card to export.
    dialect : str
        The database; docs/export.md lists them.
    table : str
        The table of applicants: table, schema.table or database.schema.table.
    points : bool
        Whether to add a column points_NAME for each characteristic.

    Returns
    -------
    str
        A query for every column of the table, then score, pd, decision, any grade, and reason_1 to reason_4.
        They are NULL where `card.score` gives no score. The database refuses it if the table has a column of
        one of these names that the card does not read.

    Examples
    --------
    >>> from scorecard.export.sql import to_sql
    >>> to_sql(card, "sqlite", "loans").split()[0]
    'SELECT'
    """
    database = find_dialect(dialect)
    source, steps = table_name(table), Steps(database)
    derived = DerivedSql(card, database, steps)
    bins, terms = [], []
    for item in card.scorer.items_and_rules:
        branches = list(_branches(item, card.reading, database, derived))
        bins.append(steps.named(f"bin {item.name}", _bin(branches, steps)))
        reached = sorted({code for _, code in branches if code is not None})
        by_bin = case([(str(code), str(item.points[code])) for code in reached], of=bins[-1])
        terms.append((f"points {item.name}", by_bin))
    total = "\n    + ".join(steps.named(*term) for term in terms)
    later = DecisionsSql(card, database, steps, steps.named("score", total), bins)
    score = steps.result("score", total)
    outputs = {"score": score, "pd": steps.written(_probability(exp.var(score), card.pd_scale))}
    rules = [steps.written(derived.value(rule.name).eq(1)) for rule in card.scorer.rules]
    outputs["decision"] = steps.result("decision", later.decision(rules))
    if card.scorer.grades:
        outputs["grade"] = steps.result("grade", later.grade(card.scorer.grades))
    outputs |= {name: steps.result(name, sql) for name, sql in zip(REASONS, later.reasons(), strict=True)}
    columns = {unused_name(name, card.columns): sql for name, sql in outputs.items()}
    if points:
        for name, term in zip(card.features, terms, strict=False):
            column = exp.to_identifier(unused_name(f"points_{name}", card.columns), quoted=True)
            columns[steps.written(column)] = steps.result(*term)
    return steps.query(source, columns)


def _probability(score: exp.Expression, scale: Scale) -> exp.Expression:
    # The cast rules out integer and decimal division.
    above_even = exp.Sub(this=exp.cast(score, "double", copy=False), expression=number(offset(scale)))
    odds = exp.Exp(this=exp.Div(this=exp.Paren(this=above_even), expression=number(factor(scale)), typed=True))
    return exp.Div(this=number(1), expression=exp.Paren(this=exp.Add(this=number(1), expression=odds)), typed=True)


def _branches(item: Characteristic, reading: ReadOptions, dialect: Dialect, derived: DerivedSql) -> Iterator[Branch]:
    if item.made_from:
        return _derived_branches(derived, item, reading, dialect)
    if item.bins.kind == "numeric":
        return _number_branches(table_column(item.name), item, reading, dialect)
    return _category_branches(table_column(item.name), item, reading, dialect)


def _bin(branches: Sequence[Branch], steps: Steps) -> str:
    """The code of a row's bin, or NULL for no score."""
    tested = [
        (steps.written(test), "NULL" if code is None else str(code)) for test, code in branches if test is not None
    ]
    return case(tested, next((str(code) for test, code in branches if test is None and code is not None), None))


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
