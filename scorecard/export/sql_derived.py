"""Derived features in SQL. Every number is a double, so that each database rounds as Python does."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from sqlglot import exp

from scorecard.card.card import Card
from scorecard.data.parsing.numbers import NumberFormat
from scorecard.errors import ConfigError
from scorecard.export.dialects import Dialect
from scorecard.export.sql_steps import Steps
from scorecard.export.sql_terms import among, any_of, filled, forms, matches, table_column, text
from scorecard.export.values import INFINITIES, TRUTHS, no_number_texts, spellings
from scorecard.expressions.expression import all_inputs
from scorecard.expressions.on_one_row import month_and_day
from scorecard.expressions.tree import MONTH_STRIDE, Input, Node

_MOST_CHARACTERS = 200_000
_KEEP_OVERFLOW = ("+", "-", "*")


@dataclass(frozen=True)
class _Functions:
    """What differs between databases in working out an expression. {0} stands for the argument."""

    days: str
    """From 2024-12-31 as text to the days since 1970."""
    double: str = "CAST({0} AS DOUBLE)"
    finite: str = "{0}"
    """NULL for infinity and NaN, where an overflow gives those and not an error."""
    truncated: str = "TRUNC({0})"
    least: str = "LEAST({0})"
    greatest: str = "GREATEST({0})"
    listed: str = "{0}"
    """An argument of `least` or `greatest`."""
    substring: str = "SUBSTR"
    date_text: str | None = None
    """A date as text, where a plain cast does not start with 2024-12-31."""


_NO_INFINITY = "NULLIF(NULLIF(NULLIF({0}, CAST('inf' AS DOUBLE)), CAST('-inf' AS DOUBLE)), CAST('nan' AS DOUBLE))"
_FUNCTIONS = {
    "sqlite": _Functions(
        # SQLite would take 30 February for a day in March.
        "CASE WHEN DATE({0}, '+0 days') = {0} THEN JULIANDAY({0}) - JULIANDAY('1970-01-01') END",
        double="CAST({0} AS REAL)",
        finite="NULLIF(NULLIF({0}, 9e999), -9e999)",
        truncated="CAST({0} AS INTEGER)",
        least="MIN({0})",
        greatest="MAX({0})",
    ),
    # DuckDB plans each NULLIF with its argument twice, so three in a row would make eight copies.
    "duckdb": _Functions("TRY_CAST({0} AS DATE) - DATE '1970-01-01'", finite="CASE WHEN ISFINITE({0}) THEN {0} END"),
    "postgres": _Functions("CAST({0} AS DATE) - DATE '1970-01-01'", double="CAST({0} AS DOUBLE PRECISION)"),
    "mysql": _Functions("DATEDIFF({0}, '1970-01-01')", truncated="TRUNCATE({0}, 0)"),
    "tsql": _Functions(
        "DATEDIFF(DAY, '19700101', TRY_CAST({0} AS DATE))",
        double="CAST({0} AS FLOAT)",
        truncated="ROUND({0}, 0, 1)",
        # It has no LEAST before 2022.
        least="(SELECT MIN(v) FROM (VALUES {0}) AS m(v))",
        greatest="(SELECT MAX(v) FROM (VALUES {0}) AS m(v))",
        listed="({0})",
        substring="SUBSTRING",
        date_text="CONVERT(NVARCHAR(40), {0}, 120)",
    ),
    "oracle": _Functions(
        "TO_DATE({0}, 'YYYY-MM-DD') - DATE '1970-01-01'",
        double="TO_BINARY_DOUBLE({0})",
        finite="NULLIF(NULLIF(NANVL({0}, NULL), BINARY_DOUBLE_INFINITY), -BINARY_DOUBLE_INFINITY)",
        date_text="TO_CHAR({0}, 'YYYY-MM-DD')",
    ),
    "snowflake": _Functions("TRY_TO_DATE({0}, 'YYYY-MM-DD') - DATE '1970-01-01'", finite=_NO_INFINITY),
    "bigquery": _Functions("UNIX_DATE(SAFE_CAST({0} AS DATE))", double="CAST({0} AS FLOAT64)"),
    "spark": _Functions(
        "DATEDIFF(TRY_CAST({0} AS DATE), DATE '1970-01-01')", finite=_NO_INFINITY, truncated="CAST({0} AS BIGINT)"
    ),
}


class DerivedSql:
    """A card's derived features as SQL text. Names and literals are written by sqlglot, and only joined here.

    Each feature, and each column that one reads, is a working column of `steps`.
    """

    def __init__(self, card: Card, dialect: Dialect, steps: Steps) -> None:
        self._named = steps.named
        self._derived, self._reading = card.steps, card.reading
        self._dialect, self._functions = dialect, _FUNCTIONS[dialect.name]
        self._inputs = card.scorer.deriver.inputs
        self._values: dict[str, str] = {}
        for feature in card.steps:
            self._writing = feature.name
            self._values[feature.name] = self._named(f"value {feature.name}", self._sql(feature.tree))

    def value(self, name: str) -> exp.Expression:
        return exp.var(self._values[name])

    def number(self, value: float) -> exp.Expression:
        return exp.var(self._number(value))

    def faults(self, name: str) -> Iterator[exp.Expression]:
        """The conditions under which an input costs a row its score."""
        for column in all_inputs(self._derived, name):
            if column.name not in self._values and column.kind != "categorical":
                yield exp.var(self._unreadable(column)).eq(1)
            if column.has_limits:
                value = self._values.get(column.name) or self._read(column)
                value = self._without(column.special, value)
                if column.min is not None:
                    yield exp.LT(this=exp.var(value), expression=self.number(column.min))
                if column.max is not None:
                    yield exp.GT(this=exp.var(value), expression=self.number(column.max))

    def _sql(self, node: Node, *, for_months: bool = False) -> str:
        """A date is its days since 1970, or with `for_months` its `month_and_day`. Both rise with the date."""
        for_months = node.op == "months" or (for_months and node.type == "date")
        if node.op == "is_code":
            return f"({self._coded(node.args[0].value)} IN ({', '.join(map(self._number, node.value))}))"
        if node.op == "constant":
            return self._constant(node, for_months=for_months)
        if node.op == "column":
            return self._column(self._inputs[node.value], for_months=for_months)
        if node.op in _KEEP_OVERFLOW:
            sql = self._functions.finite.format(self._chain(node))
        else:
            sql = self._operation(node, [self._sql(arg, for_months=for_months) for arg in node.args])
        if len(sql) > _MOST_CHARACTERS:
            setting = self._writing if self._writing.startswith("policy.") else f"derived.{self._writing}"
            raise ConfigError(f"{setting} is too long once it is written out in SQL. Make it simpler.")
        return sql

    def _chain(self, node: Node) -> str:
        """Sums and products need one test for overflow, at their end. SQLite could not nest one for each step."""
        if node.op not in _KEEP_OVERFLOW:
            return self._sql(node)
        return f"({self._chain(node.args[0])} {node.op} {self._chain(node.args[1])})"

    def _operation(self, node: Node, args: list[str]) -> str:
        functions = self._functions
        match node.op:
            case "/":
                return functions.finite.format(f"({args[0]} / NULLIF({args[1]}, 0))")
            case "=" if node.args[0].type == "categorical":
                return f"({self._comparable(args[0])} = {self._comparable(args[1])})"
            case "=" | "<" | "<=" | "and" | "or":
                return "(" + f" {node.op.upper()} ".join(args) + ")"
            case "abs" | "coalesce":
                return f"{node.op.upper()}({', '.join(args)})"
            case "least" | "greatest":
                # Some databases pass over a NULL here, and others don't.
                pick = functions.least if node.op == "least" else functions.greatest
                known = " AND ".join(f"{arg} IS NOT NULL" for arg in args)
                return f"CASE WHEN {known} THEN {pick.format(', '.join(map(functions.listed.format, args)))} END"
            case "days":
                return f"({args[1]} - {args[0]})"
            case "months":
                return functions.double.format(functions.truncated.format(f"({args[1]} - {args[0]}) / {MONTH_STRIDE}"))
            case "as_number":
                return functions.double.format(f"CASE WHEN {args[0]} THEN 1 WHEN NOT {args[0]} THEN 0 END")
            case "is_null":
                return f"({args[0]} IS NULL)"
            case "not":
                return f"(NOT {args[0]})"
            case "in":
                return self._is_among(args[0], node.value)
        branches = " ".join(f"WHEN {when} THEN {then}" for when, then in zip(args[:-1:2], args[1::2], strict=True))
        return f"CASE {branches} ELSE {args[-1]} END"

    def _constant(self, node: Node, *, for_months: bool) -> str:
        if node.type == "categorical":
            value = exp.null() if node.value is None else text(node.value, self._dialect)
            return self._filled(self._dialect.text, self._written(value))
        if node.value is None:
            number = self._functions.double.format("NULL")
        else:
            number = self._number(month_and_day(node.value) if for_months else float(node.value))
        return f"({number} = 1)" if node.type == "condition" else number

    def _column(self, column: Input, *, for_months: bool) -> str:
        if column.kind == "numeric":
            coded = self._coded(column.name)
            if not column.special:
                return coded
            return self._named(f"ordinary {column.name}", self._without(column.special, coded))
        if column.name in self._values:
            return self._values[column.name]
        if column.kind == "categorical":
            return self._named(f"category {column.name}", self._category(column))
        day, double = self._day_text(column), self._functions.double.format
        value = double(self._functions.days.format(day))
        if for_months:
            year, month, of_month = (
                double(f"{self._functions.substring}({day}, {start}, {size})")
                for start, size in ((1, 4), (6, 2), (9, 2))
            )
            value = f"CASE WHEN {value} IS NOT NULL THEN ({year} * 12 + {month}) * {MONTH_STRIDE} + {of_month} END"
        value = f"CASE WHEN {day} LIKE '____-__-__' AND NOT {self._is_blank(column)} THEN {value} END"
        return self._named(f"{'month' if for_months else 'day'} {column.name}", value)

    def _coded(self, name: str) -> str:
        """A finite number or NULL, with its special codes still in it."""
        return self._values.get(name) or self._read(self._inputs[name], also_blank=INFINITIES)

    def _read(self, column: Input, also_blank: Sequence[str] = ()) -> str:
        dialect, raw = self._dialect, self._raw(column)
        number = self._filled(dialect.shortest or dialect.number, raw)
        if dialect.number == "x":
            number = self._functions.double.format(raw)
        # Every row's is worked out, so a cast that could stop the query is kept from what is known to be unreadable.
        blank = self._is_blank(column, also_blank)
        value = f"CASE WHEN {self._unreadable(column)} = 0 AND NOT {blank} THEN {number} END"
        value = self._without(NumberFormat(missing=self._reading.missing).missing_numbers, value)
        return self._named(f"number {column.name}", value)

    def _unreadable(self, column: Input) -> str:
        """1 for a value that is neither blank nor what the column holds."""
        dialect, raw = self._dialect, self._raw(column)
        if column.kind == "date":
            tests = [f"{self._column(column, for_months=False)} IS NULL"]
        else:
            tests = [f"{self._as_text(raw)} IN ({', '.join(repr(truth.lower()) for truth in TRUTHS)})"]
            tests += [self._filled(dialect.not_number, raw)] if dialect.not_number else []
            tests += [f"{self._filled(dialect.shortest or dialect.number, raw)} IS NULL"]
        failed = " ".join(f"WHEN {test} THEN 1" for test in tests)
        blank = self._is_blank(column, INFINITIES if column.kind == "numeric" else ["nat"])
        return self._named(f"unreadable {column.name}", f"CASE WHEN {blank} THEN 0 {failed} ELSE 0 END")

    def _is_blank(self, column: Input, also: Sequence[str] = ()) -> str:
        raw = self._raw(column)
        tokens = [*no_number_texts(self._reading), "-nan", *also]
        as_text = self._as_text(raw)
        if column.kind == "date" and self._functions.date_text:
            as_text = f"LOWER({self._functions.date_text.format(raw)})"
        if self._dialect.name == "oracle":  # where '' is NULL, which would leave NOT IN unknown for every value
            tokens.remove("")
        return f"({as_text} IS NULL OR {self._written(among(exp.var(as_text), tokens, self._dialect))})"

    def _day_text(self, column: Input) -> str:
        raw, template = self._raw(column), self._functions.date_text
        as_text = template.format(raw) if template else self._filled(self._dialect.text, raw)
        return self._named(f"date {column.name}", f"{self._functions.substring}(TRIM({as_text}), 1, 10)")

    def _category(self, column: Input) -> str:
        dialect, raw = self._dialect, self._raw(column)
        label = self._filled(dialect.trimmed, self._filled(dialect.text, raw))
        blanks = [self._is_among(label, ["", *self._reading.missing])]
        blanks += [self._filled(dialect.nan, raw)] if dialect.nan else []
        return f"CASE WHEN {' OR '.join(blanks)} THEN NULL ELSE {label} END"

    def _is_among(self, label: str, levels: Sequence[str]) -> str:
        return f"({self._written(any_of(list(matches(exp.var(label), spellings(levels), self._dialect))))})"

    def _comparable(self, label: str) -> str:
        """Text in a form that 2 shares with 2.0, and true with TRUE."""
        stem = self._filled(self._dialect.without_zeros, label)
        whole = f"{label} LIKE '%.%0' AND {stem} LIKE '%.' AND {stem} NOT LIKE '%.%.' AND LOWER({stem}) = UPPER({stem})"
        truth = f"LOWER({label}) IN ('true', 'false')"
        return f"CASE WHEN {truth} THEN LOWER({label}) WHEN {whole} THEN REPLACE({stem}, '.', '') ELSE {label} END"

    def _without(self, codes: Sequence[float], value: str) -> str:
        for code in codes:
            value = f"NULLIF({value}, {self._number(code)})"
        return value

    def _number(self, value: float) -> str:
        exact = forms(value, replace(self._dialect, widens=False))[0]
        return self._functions.double.format(self._written(exact))

    def _as_text(self, raw: str) -> str:
        return f"LOWER(TRIM({self._filled(self._dialect.text, raw)}))"

    def _raw(self, column: Input) -> str:
        return self._written(table_column(column.name))

    def _filled(self, template: str, argument: str) -> str:
        return self._written(filled(template, exp.var(argument), self._dialect))

    def _written(self, sql: exp.Expression) -> str:
        return sql.sql(self._dialect.name)
