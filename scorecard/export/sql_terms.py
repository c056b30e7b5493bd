"""Names, literals and conditions as sqlglot expressions. No text of the user's is ever parsed as SQL."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import cache, reduce
from typing import cast

import numpy as np
import sqlglot
from sqlglot import exp

from scorecard.errors import ConfigError
from scorecard.export.dialects import Dialect
from scorecard.export.values import TRUTHS, is_whole
from scorecard.labels import number_label
from scorecard.wording import shown

ALIAS = "t"
_PART = r'"(?:[^"]|"")+"|`[^`]+`|\[[^\]]+\]|[^."`\[][^.]*'
_TABLE = re.compile(rf"({_PART})(?:\.({_PART}))?(?:\.({_PART}))?")


def filled(template: str, argument: exp.Expression, dialect: Dialect) -> exp.Expression:
    """One of the dialect's expressions, with the argument in the place of x."""
    result = _parsed(template, dialect.name).transform(
        lambda node: argument.copy() if isinstance(node, exp.Column) and node.name == "x" else node
    )
    # Written out here, since pretty printing would indent the inside of CHR(9).
    return result.transform(lambda node: exp.var(node.sql(dialect.name)) if isinstance(node, exp.Chr) else node)


@cache
def _parsed(template: str, dialect: str) -> exp.Expression:
    return cast(exp.Expression, sqlglot.parse_one(template, dialect=dialect))


def table_name(name: str) -> exp.Table:
    """A table, schema.table or database.schema.table. A part that holds a dot goes in quotes."""
    match = _TABLE.fullmatch(name.strip())
    if not match:
        raise ConfigError(
            f"{shown(name)} is not a table name. Write table, schema.table or database.schema.table, "
            "with double quotes around a part that holds a dot."
        )
    parts = [exp.to_identifier(_unquoted(part), quoted=True) for part in match.groups() if part]
    return exp.Table(**dict(zip(("this", "db", "catalog"), reversed(parts), strict=False)))


def table_column(name: str) -> exp.Column:
    # SQLite would take the quoted name of an absent column for a string, unless it comes with its table.
    return exp.Column(this=exp.to_identifier(name, quoted=True), table=exp.to_identifier(ALIAS))


def _unquoted(part: str) -> str:
    if part[0] == '"':
        return part[1:-1].replace('""', '"')
    return part[1:-1] if part[0] in "`[" else part


def number(value: float) -> exp.Expression:
    text = number_label(abs(value))
    # A long literal with no exponent is a DECIMAL, which DuckDB does not turn into the nearest float.
    if len(text) > 15 and "e" not in text:
        text += "e0"
    literal = exp.Literal(this=text, is_string=False)
    return exp.Neg(this=literal) if value < 0 else literal


def forms(point: float, dialect: Dialect) -> list[exp.Expression]:
    """A number exactly, then any near miss that the database may hold in its place."""
    wide = widened(point)
    if dialect.widens and wide != point and not wide.is_integer() and float(str(np.float32(wide))) == point:
        return [number(point), number(wide)]
    decimal = Decimal(repr(point))
    places = -int(decimal.as_tuple().exponent)
    if dialect.misreads and 5 <= places <= 22 and abs(digits := int(decimal.scaleb(places))) < 2**53:
        # Both sides are exact as floats, so their quotient is the nearest float to the decimal.
        power = exp.Literal(this=f"1e{places}", is_string=False)
        return [exp.Div(this=number(digits), expression=power, typed=True), number(point)]
    if dialect.misreads and wide == point and places >= 5:
        top, bottom = point.as_integer_ratio()
        if bottom < 2**53:  # a widened float32, which is a short fraction though a long decimal
            return [exp.Div(this=number(top), expression=exp.Literal(this=f"{bottom}e0", is_string=False), typed=True)]
    return [number(point)]


def widened(point: float) -> float:
    """A number after a stay in a 4-byte column."""
    with np.errstate(over="ignore"):
        return float(np.float32(point))


def text(value: str, dialect: Dialect) -> exp.Expression:
    """A string. Backslashes and control characters go by their codes, since settings and clients change their sense."""
    pieces = re.split(rf"([\x00-\x1f\\{dialect.awkward}])", value)
    parts = [
        filled(dialect.character, number(ord(piece)), dialect) if index % 2 else _quoted(piece, dialect)
        for index, piece in enumerate(pieces)
        if piece or not value
    ]
    return reduce(lambda left, right: exp.DPipe(this=left, expression=right), parts)


def _quoted(value: str, dialect: Dialect) -> exp.Expression:
    # Without the N, SQL Server turns what is outside its code page into question marks.
    return exp.National(this=value) if dialect.name == "tsql" else exp.Literal.string(value)


def among(value: exp.Expression, texts: Sequence[str], dialect: Dialect) -> exp.Expression:
    size = dialect.most_in_list or len(texts)
    lists = [[text(item, dialect) for item in texts[first : first + size]] for first in range(0, len(texts), size)]
    return any_of([exp.In(this=value.copy(), expressions=items) for items in lists])


def any_of(conditions: Sequence[exp.Expression]) -> exp.Expression:
    return reduce(lambda left, right: exp.Or(this=left, expression=right), conditions)


def all_of(conditions: Sequence[exp.Expression]) -> exp.Expression:
    return cast(exp.Expression, exp.and_(*conditions, copy=False))


def matches(label: exp.Expression, levels: tuple[str, ...], dialect: Dialect) -> Iterator[exp.Expression]:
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
