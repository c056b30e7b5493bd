"""Where the loans are, under `data` in the config."""

import re
from pathlib import Path
from typing import Any, Self

from pydantic import SerializerFunctionWrapHandler, field_validator, model_serializer, model_validator

from scorecard.options import Frozen, ReadOptions

# Two letters or more before the colon, so that a Windows drive is no scheme.
_URL = re.compile(r"(^|/)[A-Za-z][\w+]+:/")


class Database(Frozen):
    """A query, and the environment variable that holds the URL of its database.

    No message here repeats a wrong value, since it may be a URL with a password in it.
    """

    url_env: str
    query: str

    @model_validator(mode="before")
    @classmethod
    def _check_form(cls, given: Any) -> Any:
        if not isinstance(given, dict | Database):
            raise ValueError("expected url_env, the name of an environment variable that holds the URL, and query")
        return given

    @field_validator("url_env", mode="before")
    @classmethod
    def _check_name(cls, name: Any) -> Any:
        if not isinstance(name, str) or not re.fullmatch(r"[A-Za-z_]\w*", name):
            raise ValueError("expected the name of an environment variable, such as LOANS_DB, and not the URL itself")
        return name

    @property
    def name(self) -> str:
        return f"the query on {self.url_env}"


class Origin(Frozen):
    """A file or a query."""

    path: Path | None = None
    database: Database | None = None

    @property
    def location(self) -> Path | Database:
        location = self.path or self.database
        assert location
        return location

    @field_validator("path")
    @classmethod
    def _check_path(cls, path: Path | None) -> Path | None:
        if path and _URL.search(path.as_posix()) and not path.exists():
            raise ValueError(
                "expected a file, not a URL. A database's URL goes in an environment variable, "
                "whose name goes in data.database.url_env"
            )
        return path

    @model_validator(mode="after")
    def _check_one(self) -> Self:
        if self.path and self.database:
            raise ValueError("give a file or data.database, not both")
        if not self.path and not self.database:
            raise ValueError("data.path is required, or data.database for a query")
        return self


class Data(Origin, ReadOptions):
    """The file or query to read, and how to read it."""

    dictionary: Path | None = None

    @model_serializer(mode="wrap")
    def _without_unused(self, dump: SerializerFunctionWrapHandler) -> dict[str, Any]:
        """A run records only the places that it read from."""
        return {key: value for key, value in dump(self).items() if value is not None or key in ReadOptions.model_fields}
