"""Whether a query only reads, judged by parsing it."""

import sqlglot
from sqlglot import exp
from sqlglot.errors import ParseError, SqlglotError

from scorecard.errors import ConfigError

# SQLAlchemy's names for databases, where sqlglot has another.
_DIALECTS = {"postgresql": "postgres", "mariadb": "mysql", "mssql": "tsql", "awsathena": "athena"}
_NOT_READING = (exp.DML, exp.DDL, exp.Command, exp.Into, exp.Lock, exp.NextValueFor)
_RULE = "data.database.query must be one SELECT that only reads"


def check_only_reads(query: str, backend: str) -> None:
    """The query is later sent as it was written, so that the database reads it and not a translation of it."""
    dialect = _DIALECTS.get(backend, backend)
    try:
        parsed = sqlglot.parse(query, read=dialect if sqlglot.Dialect.get(dialect) else None)
    except (SqlglotError, RecursionError) as error:
        raise ConfigError(
            f"{_RULE}, and it can't be parsed{_place(error)}. Mend it, or save it as a view and select from that."
        ) from None
    statements = [each for each in parsed if each and not isinstance(each, exp.Semicolon)]
    if len(statements) != 1:
        raise ConfigError(f"{_RULE}, but it has {len(statements)} statements.")
    if found := statements[0].find(*_NOT_READING):
        word = found.name if isinstance(found, exp.Command) else found.key
        raise ConfigError(f"{_RULE}, but it has {'a lock' if isinstance(found, exp.Lock) else word.upper()}.")
    if not isinstance(statements[0], exp.Query):
        raise ConfigError(f"{_RULE}, such as SELECT * FROM loans.")
    if dialect == "mysql" and ("/*!" in query or "/*M!" in query):
        raise ConfigError(f"{_RULE}, but it has a comment that the database would run.")


def _place(error: Exception) -> str:
    if isinstance(error, ParseError) and error.errors:
        return f" at line {error.errors[0]['line']}, column {error.errors[0]['col']}"
    return ""
