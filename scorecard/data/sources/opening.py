"""The one way to open a data file or a query."""

from collections.abc import Collection, Mapping, Sequence
from importlib.util import find_spec
from pathlib import Path

from scorecard.config.data import Database
from scorecard.data.sources.base import Source
from scorecard.data.sources.text import TextSource
from scorecard.errors import ConfigError, DataError
from scorecard.options import ReadOptions
from scorecard.wording import suggestion

Codes = Mapping[str, Collection[object]]

_WORKBOOKS = {".xlsx", ".xlsm", ".xls", ".xlsb", ".ods"}
_PROGRAMS = {".sas7bdat": "SAS", ".dta": "Stata", ".sav": "SPSS", ".zsav": "SPSS"}
_PARQUET = {".parquet", ".pq"}
_SAVE = "Save the table as CSV, xlsx or Parquet."
_UNPACK = "Unpack it first."
_QUERY = "Read it with a query, under data.database."
_UNREAD = {
    suffix: (kind, advice)
    for kind, suffixes, advice in [
        ("JSON", ".json .jsonl .ndjson", _SAVE),
        ("XML or HTML", ".xml .html .htm .fods", _SAVE),
        ("a Python pickle", ".pkl .pickle", _SAVE),
        ("Arrow or Feather", ".feather .arrow .ipc", _SAVE),
        ("ORC", ".orc", _SAVE),
        ("Avro", ".avro", _SAVE),
        ("HDF5", ".h5 .hdf5", _SAVE),
        ("R data", ".rds .rda .rdata", _SAVE),
        ("MATLAB data", ".mat", _SAVE),
        ("dBase", ".dbf", _SAVE),
        ("Access", ".mdb .accdb", _SAVE),
        ("Numbers", ".numbers", _SAVE),
        ("a document", ".pdf .doc .docx .odt", _SAVE),
        ("SAS transport", ".xpt .cpt", "Save the table as sas7bdat."),
        ("a SAS catalog or view", ".sas7bcat .sas7bvew", "Give the table's sas7bdat file."),
        ("SPSS portable", ".por", "Save the table as sav."),
        ("a database", ".db .sqlite .sqlite3 .duckdb", _QUERY),
        ("an archive", ".zip .7z .bz2 .xz .zst .rar .tar .tgz", _UNPACK),
    ]
    for suffix in suffixes.split()
}


def open_source(
    location: Path | Database, reading: ReadOptions, expected: Sequence[str], codes: Codes | None = None
) -> Source:
    """A file's format goes by its extension. The header is the row that names the `expected` columns.

    `codes` has each column's values that have a bin, and so stay as they are even if the file declares them missing.
    """
    if isinstance(location, Database):
        return _query(location)
    try:
        return _by_format(location, reading, expected, codes or {})
    except OSError as error:
        raise DataError(f"Can't read {location}: {error.strerror}. Check the path and its permissions.") from None


def _query(database: Database) -> Source:
    if not find_spec("sqlalchemy"):
        raise ConfigError(
            'data.database needs the database extra. In the package\'s folder, run: pip install ".[database]"'
        )
    from scorecard.data.sources.database import DatabaseSource

    return DatabaseSource(database)


def _by_format(path: Path, reading: ReadOptions, expected: Sequence[str], codes: Codes) -> Source:
    if not path.exists():
        near = [other.name for other in path.parent.iterdir()] if path.parent.is_dir() else []
        raise DataError(f"There is no data file {path}.{suggestion(path.name, near)}")
    suffix = path.suffix.lower()
    if path.is_dir() or suffix in _PARQUET:
        from scorecard.data.sources.parquet import ParquetSource

        return ParquetSource(path)
    if not path.is_file():
        raise DataError(f"{path} is not a file. Data is read more than once, so it can't come from a pipe.")
    if suffix in _WORKBOOKS:
        from scorecard.data.sources.excel import ExcelSource

        return ExcelSource(path, reading, expected)
    if suffix in _PROGRAMS:
        from scorecard.data.sources.statistical import StatisticalSource

        return StatisticalSource(path, _PROGRAMS[suffix], reading, codes)
    if suffix in _UNREAD:
        kind, advice = _UNREAD[suffix]
        raise DataError(f"{path.name} is {kind}, an unsupported format: {suffix} files can't be read. {advice}")
    if suffix == ".gz" and Path(path.stem).suffix.lower() in {*_WORKBOOKS, *_PROGRAMS, *_PARQUET, *_UNREAD}:
        raise DataError(f"{path.name} is in an unsupported format: only text can be read gzipped. {_UNPACK}")
    return TextSource(path, reading, expected)
