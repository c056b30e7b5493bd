"""A connection to a database that only reads, and whose errors hold no password."""

import os
import re
from collections.abc import Generator, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote, quote_plus, unquote, unquote_plus

import sqlalchemy as sa

from scorecard.config.data import Database
from scorecard.data.sources.base import batch_rows
from scorecard.data.sources.query import check_only_reads
from scorecard.errors import ConfigError, DataError, ScorecardError

_READ_ONLY = {
    "postgresql": "SET TRANSACTION READ ONLY",
    "redshift": "SET TRANSACTION READ ONLY",
    "oracle": "SET TRANSACTION READ ONLY",
    "mysql": "START TRANSACTION READ ONLY",
    "mariadb": "START TRANSACTION READ ONLY",
    "sqlite": "PRAGMA query_only = ON",
}
_AFTER_USER = re.compile(r"://[^:/]*:([^@]*)@")
# As a parameter of the URL, or inside an ODBC connection string.
_AS_PARAMETER = r"(?i)(?:pass|pwd|secret|token|key)\w*\s*=\s*(\{.*?\}|[^%s]+)"
_FORM = "postgresql://USER:PASSWORD@HOST/DATABASE or sqlite:///loans.db"


def fetch(database: Database) -> Generator[Sequence[Any], None, None]:
    """The names of the query's columns, and then its rows in batches."""
    text = os.environ.get(database.url_env, "").strip()
    if not text:
        raise ConfigError(
            f"The environment variable {database.url_env} is not set. Set it to the database's URL, such as {_FORM}."
        )
    problem: ScorecardError
    try:
        yield from _fetch(_url(database.url_env, text), database.query)
        return
    except MemoryError:
        raise
    except ScorecardError as error:
        problem = type(error)(str(error))
    except (ImportError, sa.exc.NoSuchModuleError) as error:
        reason = _without_secrets(str(error), text)
        problem = ConfigError(f"The URL in {database.url_env} needs a driver that is not installed: {reason}.")
    except Exception as error:  # drivers raise errors of every kind, and any may quote the URL
        reason = _without_secrets(str(getattr(error, "orig", None) or error), text)
        problem = DataError(f"Can't read {database.name}: {reason.strip()}")
    # Raised out here, it has no link to the driver's error for a traceback or a log to follow.
    raise problem


def _fetch(url: sa.URL, query: str) -> Generator[Sequence[Any], None, None]:
    backend = url.get_backend_name()
    check_only_reads(query, backend)
    # The connection is never committed: it rolls back as it closes.
    with sa.create_engine(url, poolclass=sa.NullPool).connect() as connection:
        if backend in _READ_ONLY:
            connection.exec_driver_sql(_READ_ONLY[backend])
        # With no parameters, a % or a :name in the query stays as it is.
        options = {"stream_results": True, "no_parameters": True}
        with connection.exec_driver_sql(query, execution_options=options) as result:
            names = list(result.keys())
            yield names
            yield from result.partitions(batch_rows(32 * len(names)))  # a Python object is many times a number's size


def _url(variable: str, text: str) -> sa.URL:
    login = _AFTER_USER.search(text)
    if login and "@" in text[login.end() :]:
        # The rest of the password would be taken for the host, and be sent to a name server.
        raise ConfigError(f"The URL in {variable} has a second @. Write an @ in a password as %40.")
    try:
        url = sa.make_url(text)
    except (sa.exc.ArgumentError, ValueError):
        raise ConfigError(f"{variable} does not hold a database URL, such as {_FORM}.") from None
    if url.drivername == "postgres":  # as PostgreSQL's own programs allow
        return url.set(drivername="postgresql")
    # SQLite would create the file.
    if url.get_backend_name() == "sqlite" and "uri" not in url.query and not Path(url.database or "").is_file():
        raise DataError(f"There is no SQLite file {url.database or ''}, which {variable} names.")
    return url


def _without_secrets(message: str, url: str) -> str:
    found = [
        *_AFTER_USER.findall(url),
        *re.findall(_AS_PARAMETER % "&", url),
        *re.findall(_AS_PARAMETER % ";&", unquote_plus(url)),
        os.environ.get("PGPASSWORD", ""),
    ]
    plain = {form for each in found for form in (each, each.strip("{}"), unquote(each), unquote_plus(each))}
    secrets = {form for each in plain for form in (each, quote(each, safe=""), quote_plus(each), repr(each)[1:-1])}
    for secret in sorted(filter(None, secrets), key=len, reverse=True):
        message = message.replace(secret, "***")
    return message
