"""How each database reads a column of unknown type. sqlglot translates syntax, but not these differences of meaning."""

from dataclasses import dataclass

from scorecard.errors import ConfigError
from scorecard.wording import shown, suggestion


@dataclass(frozen=True)
class Dialect:
    """A database's ways of reading a value. Each expression is in its own SQL, and x stands for its argument."""

    name: str
    text: str
    """Any value as text."""
    trimmed: str
    """Text without outer spaces, tabs, line breaks and no-break spaces, compared exactly whatever the collation."""
    number: str = "CAST(x AS DOUBLE)"
    not_number: str | None = None
    """For databases that would take text such as abc for 0, or true for 1."""
    shortest: str | None = None
    """The short decimal that a 4-byte float stands for: 0.7, not 0.699999988."""
    widens: bool = False
    """Whether 4-byte floats exist, have no `shortest`, and are compared as 8-byte floats."""
    misreads: bool = False
    """Whether a decimal such as 0.005754 can be read as the float next to the nearest."""
    nan: str | None = None
    """True of NaN in a column of floats, but not of the category NaN in a column of text."""
    without_zeros: str = "RTRIM(x, '0')"
    character: str = "CHR(x)"
    awkward: str = ""
    """Characters that the database's clients would expand in a literal."""
    most_in_list: int | None = None


_BLANKS = "' ' || CHR(9) || CHR(10) || CHR(13) || CHR(160)"
_ALL = (
    Dialect(
        "sqlite",
        text="CAST(x AS TEXT)",
        trimmed="TRIM(x, CHAR(32, 9, 10, 13, 160))",
        number="CAST(x AS REAL)",
        # The comparison converts text that is wholly a number, and the cast converts any text.
        not_number="CAST(x AS REAL) <> x AND TYPEOF(x) <> 'integer'",
        misreads=True,
        character="CHAR(x)",
    ),
    Dialect(
        "duckdb",
        text="CAST(x AS TEXT)",
        trimmed=f'TRIM(x, {_BLANKS}) COLLATE "C"',
        number="TRY_CAST(x AS DOUBLE)",
        not_number="TYPEOF(x) = 'BOOLEAN'",
        shortest="TRY_CAST(CAST(x AS TEXT) AS DOUBLE)",
        nan="TYPEOF(x) IN ('FLOAT', 'DOUBLE') AND CAST(x AS TEXT) LIKE '%nan'",
    ),
    Dialect(
        "postgres",
        text="CAST(x AS TEXT)",
        trimmed=f'BTRIM(x, {_BLANKS}) COLLATE "C"',
        shortest="CAST(CAST(x AS TEXT) AS DOUBLE PRECISION)",
        nan="CAST(PG_TYPEOF(x) AS TEXT) IN ('real', 'double precision', 'numeric') AND CAST(x AS TEXT) = 'NaN'",
    ),
    Dialect(
        "mysql",
        text="CAST(x AS CHAR CHARACTER SET utf8mb4)",
        trimmed="REGEXP_REPLACE(x, '^[[:space:]]+|[[:space:]]+$', '') COLLATE utf8mb4_bin",
        not_number="REGEXP_INSTR(CAST(x AS CHAR), '^ *[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]+)? *$') = 0",
        widens=True,
        without_zeros="TRIM(TRAILING '0' FROM x)",
        character="CHAR(x USING utf8mb4)",
    ),
    Dialect(
        "tsql",
        text="CAST(x AS NVARCHAR(4000)) COLLATE Latin1_General_100_BIN2",
        trimmed="TRIM(N' ' + NCHAR(9) + NCHAR(10) + NCHAR(13) + NCHAR(160) FROM x)",
        number="TRY_CAST(x AS FLOAT)",
        widens=True,
        # RTRIM takes no second argument before 2022, but LEN leaves out trailing spaces.
        without_zeros="LEFT(x, LEN(REPLACE(x, '0', ' ')))",
        character="NCHAR(x)",
    ),
    Dialect(
        "oracle",
        text="TO_CHAR(x)",
        trimmed=r"REGEXP_REPLACE(x, '^[[:space:]]+|[[:space:]]+$')",
        # A literal takes the type of the column, BINARY_FLOAT included, so a cast could only lose something.
        number="x",
        awkward="&",
        most_in_list=1000,
    ),
    Dialect("snowflake", text="CAST(x AS VARCHAR)", trimmed=f"TRIM(COLLATE(x, ''), {_BLANKS})", awkward="&"),
    Dialect("bigquery", text="CAST(x AS STRING)", trimmed="TRIM(COLLATE(x, ''))", number="SAFE_CAST(x AS FLOAT64)"),
    Dialect(
        "spark",
        text="CAST(x AS STRING)",
        trimmed=f"TRIM(BOTH {_BLANKS} FROM x)",
        number="TRY_CAST(x AS DOUBLE)",
        not_number="TYPEOF(x) = 'boolean'",
        shortest="TRY_CAST(CAST(x AS STRING) AS DOUBLE)",
        nan="TYPEOF(x) IN ('float', 'double') AND CAST(x AS STRING) = 'NaN'",
        without_zeros="TRIM(TRAILING '0' FROM x)",
        awkward="$",
    ),
)
DIALECTS = {dialect.name: dialect for dialect in _ALL}
_OTHER_NAMES = {"postgresql": "postgres", "mssql": "tsql", "sqlserver": "tsql"}


def find_dialect(name: str) -> Dialect:
    if dialect := DIALECTS.get(_OTHER_NAMES.get(name.lower(), name.lower())):
        return dialect
    raise ConfigError(
        f"{shown(name)} is not a dialect that can be exported.{suggestion(name, DIALECTS)} "
        f"Use one of {', '.join(DIALECTS)}."
    )
