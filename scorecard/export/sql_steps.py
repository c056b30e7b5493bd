"""The shape of the query: working columns, each worked out once, which the result does not show."""

import re
from collections.abc import Iterable, Sequence

from sqlglot import ErrorLevel, exp

from scorecard.export.dialects import Dialect
from scorecard.export.sql_terms import ALIAS

_WORKING_NAME = re.compile(r"\bworking__\w+")
_LONGEST_HINT = 40

_LATERAL = "CROSS JOIN LATERAL (SELECT\n{columns}\n) AS {step}"
_JOINS = {
    # Without OFFSET the planner would work a value out again wherever it is named.
    "postgres": "CROSS JOIN LATERAL (SELECT\n{columns}\nOFFSET 0) AS {step}",
    "mysql": _LATERAL,
    "spark": _LATERAL,
    "tsql": "CROSS APPLY (SELECT\n{columns}\n) AS {step}",
    "oracle": "CROSS APPLY (SELECT\n{columns}\nFROM DUAL) {step}",
    "bigquery": "CROSS JOIN UNNEST([STRUCT(\n{columns}\n)]) AS {step}",
}
"""How a database adds columns beside a row of the table. DuckDB and Snowflake nest selects, and SQLite uses JSON."""


class Steps:
    """A query's working columns, in steps. Each step reads the table and the steps before it."""

    def __init__(self, dialect: Dialect) -> None:
        self._dialect = dialect
        self._names: dict[str, str] = {}
        self._step_of: dict[str, int] = {}
        self._steps: list[dict[str, str]] = []
        self._results: list[str] = []

    def written(self, sql: exp.Expression) -> str:
        return sql.sql(self._dialect.name, unsupported_level=ErrorLevel.RAISE)

    def named(self, hint: str, sql: str) -> str:
        """The name of a working column that holds `sql`. The hint is for whoever reads the query."""
        if sql in self._names:
            return self._names[sql]
        name = stem = "working__" + re.sub(r"[^a-z0-9]+", "_", hint.lower())[:_LONGEST_HINT]
        if name in self._step_of:
            name = f"{stem}__{len(self._names)}"
        step = max((self._step_of.get(read, -1) for read in _WORKING_NAME.findall(sql)), default=-1) + 1
        if step == len(self._steps):
            self._steps.append({})
        self._steps[step][name], self._step_of[name], self._names[sql] = sql, step, name
        return name

    def result(self, hint: str, sql: str) -> str:
        """As `named`, for a whole number or text that an output reads."""
        name = self.named(hint, sql)
        if self._dialect.name != "sqlite":
            return name
        self._results.append(name)
        return f"JSON_EXTRACT(results.value, '$[{len(self._results) - 1}]')"

    def query(self, table: exp.Table, outputs: dict[str, str]) -> str:
        """Every column of the table, then the outputs, whose names are given as they are to be written."""
        table.set("alias", exp.TableAlias(this=exp.to_identifier(ALIAS)))
        source = self.written(table)
        own = f"{ALIAS}.*"
        if self._dialect.name == "sqlite":
            source = self._through_json(source)
        elif join := _JOINS.get(self._dialect.name):
            joins = [join.format(columns=_columns(step), step=f"step_{n}") for n, step in enumerate(self._steps, 1)]
            source = "\n".join([source, *joins])
        else:
            for step in self._steps:
                source = f"(SELECT {ALIAS}.*,\n{_columns(step)}\nFROM {source}\n) AS {ALIAS}"
            own += f" EXCLUDE (\n{_lines(self._step_of, indent=4)}\n  )"
        return f"SELECT\n  {own},\n{_columns(outputs)}\nFROM {source}\n{self._guard(list(outputs))}\n"

    def _through_json(self, source: str) -> str:
        """SQLite has no lateral join but to a function, so a row's results come back as one JSON array."""
        selects = [f"step_1 AS (SELECT\n{_columns(self._steps[0])}\n)"]
        # The OFFSET keeps SQLite from merging the steps, which would work a value out wherever it is named.
        selects += [
            f"step_{n + 1} AS (SELECT *,\n{_columns(step)}\nFROM step_{n} LIMIT 1 OFFSET 0)"
            for n, step in enumerate(self._steps[1:], 1)
        ]
        results = f"SELECT JSON_ARRAY(JSON_ARRAY(\n{_lines(self._results)}\n)) FROM step_{len(selects)}"
        return f"{source}\nCROSS JOIN JSON_EACH((WITH\n" + ",\n".join(selects) + f"\n{results})) AS results"

    def _guard(self, names: Sequence[str]) -> str:
        """Makes the database refuse a table that has an output's name, since most readers take the first of two."""
        ones = ", ".join(f"1 AS {name}" for name in names)
        end = " FROM DUAL) outputs" if self._dialect.name == "oracle" else ") AS outputs"
        return (
            '/* An "ambiguous column" below means that the table has a column with the name of an output.\n'
            "   Score a view that renames it, so that no reader takes the old column for the new one. */\n"
            f"CROSS JOIN (SELECT {ones}{end}\nWHERE {' + '.join(names)} > 0"
        )


def case(branches: Iterable[tuple[str, str]], otherwise: str | None = None, *, of: str = "") -> str:
    """A CASE with a line for each condition, or for each value `of` an expression."""
    lines = [f"WHEN {when} THEN {then}" for when, then in branches]
    if otherwise is not None:
        lines.append(f"ELSE {otherwise}")
    return "\n    ".join([f"CASE {of}".rstrip(), *lines]) + "\n  END"


def _columns(columns: dict[str, str]) -> str:
    return _lines(f"{sql} AS {name}" for name, sql in columns.items())


def _lines(items: Iterable[str], indent: int = 2) -> str:
    return ",\n".join(" " * indent + item for item in items)
