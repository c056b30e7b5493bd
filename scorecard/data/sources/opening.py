"""The one way to open a data file."""

from collections.abc import Sequence
from pathlib import Path

from scorecard.data.sources.base import Source
from scorecard.data.sources.excel import ExcelSource
from scorecard.data.sources.parquet import ParquetSource
from scorecard.data.sources.text import TextSource
from scorecard.errors import DataError
from scorecard.options import ReadOptions
from scorecard.wording import suggestion

_UNREAD = {".xls", ".xlsb", ".ods", ".sas7bdat", ".sav", ".dta", ".json", ".jsonl", ".pkl", ".feather"}
_UNREAD |= {".zip", ".7z", ".bz2", ".xz", ".zst"}


def open_source(path: Path, reading: ReadOptions, expected: Sequence[str]) -> Source:
    """The format goes by the extension. The header is the row that names the `expected` columns."""
    try:
        return _by_format(path, reading, expected)
    except OSError as error:
        raise DataError(f"Can't read {path}: {error.strerror}. Check the path and its permissions.") from None


def _by_format(path: Path, reading: ReadOptions, expected: Sequence[str]) -> Source:
    if not path.exists():
        near = [other.name for other in path.parent.iterdir()] if path.parent.is_dir() else []
        raise DataError(f"There is no data file {path}.{suggestion(path.name, near)}")
    suffix = path.suffix.lower()
    if path.is_dir() or suffix in (".parquet", ".pq"):
        return ParquetSource(path)
    if not path.is_file():
        raise DataError(f"{path} is not a file. Data is read more than once, so it can't come from a pipe.")
    if suffix in (".xlsx", ".xlsm"):
        return ExcelSource(path, reading, expected)
    if suffix in _UNREAD:
        raise DataError(f"{path.name}: {suffix} files can't be read. Save the table as CSV, xlsx or Parquet.")
    return TextSource(path, reading, expected)
