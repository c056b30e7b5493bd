"""A Parquet file, or a folder of them with or without key=value subfolders."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.dataset as ds
import pyarrow.parquet as pq

from scorecard.data.parsing.arrow import is_date, is_number, is_text
from scorecard.data.sources.base import PANDAS_INDEX, Batch, Source, batch_rows
from scorecard.errors import DataError
from scorecard.labels import name_key, number_label
from scorecard.wording import listed

_PARTITION_ROWS = 500_000
# What marks the top folder of a table that keeps its deleted and superseded rows in files beside the current ones.
_TABLE_SIGNS = {"Delta": "_delta_log", "Iceberg": "metadata/*.metadata.json*", "Hudi": ".hoodie"}


@dataclass(frozen=True)
class _File:
    """One Parquet file: its columns by `name_key`, the values that its folders give, and its row groups' sizes."""

    path: Path
    title: str
    fields: dict[str, pa.Field]
    folder_values: dict[str, Any]
    group_rows: list[int]


def _read_groups(file: _File, groups: list[int], key: str) -> pa.Array:
    """One column of some row groups, read in whatever process asks."""
    if key not in file.fields:
        return pa.repeat(file.folder_values.get(key), sum(file.group_rows[group] for group in groups))
    with _explained(file.path), _open(file.path) as reader:
        return reader.read_row_groups(groups, [file.fields[key].name], use_threads=False).column(0)


class ParquetSource(Source):
    """A Parquet file or a folder of them."""

    typed = True

    def __init__(self, path: Path) -> None:
        _refuse_versioned_table(path)
        with _explained(path):
            dataset = ds.dataset(path, format="parquet", ignore_prefixes=["_", "."])
        paths = sorted(map(Path, dataset.files))
        if not paths:
            raise DataError(f"The folder {path} holds no Parquet files.")
        with _explained(path):
            folders = _folder_columns([file.relative_to(path) for file in paths])
        self.files = [
            _describe(file, path, {name_key(name): values[number] for name, values in folders.items()})
            for number, file in enumerate(paths)
        ]
        _check_alike(self.files)
        stored = [name for name in dataset.schema.names if not name.startswith(PANDAS_INDEX)]
        super().__init__(path.name, stored + [name for name in folders if name_key(name) not in self.files[0].fields])

    def estimated_rows(self) -> int:
        return sum(sum(file.group_rows) for file in self.files)

    def batches(self, names: Sequence[str]) -> Iterator[Batch]:
        keys = dict.fromkeys(map(name_key, names)).keys()
        for file in self.files:
            stored = {key: file.fields[key].name for key in keys if key in file.fields}
            first = 1
            with _explained(file.path), _open(file.path, buffer_size=2**16, pre_buffer=False) as reader:
                for rows in reader.iter_batches(batch_rows(len(keys)), columns=list(stored.values())):
                    columns = {key: rows.column(name) for key, name in stored.items()}
                    columns |= {key: pa.repeat(file.folder_values.get(key), len(rows)) for key in keys - stored.keys()}
                    yield Batch(columns.__getitem__, range(first, first + len(rows)), f"{file.title} row")
                    first += len(rows)

    def partitions(self, names: Sequence[str]) -> Iterator[Batch]:
        for file in self.files:
            groups: list[int] = []
            first = end = 1
            for group, rows in enumerate(file.group_rows):
                groups.append(group)
                end += rows
                if end > first and (end - first >= _PARTITION_ROWS or group == len(file.group_rows) - 1):
                    yield Batch(partial(_read_groups, file, groups), range(first, end), f"{file.title} row")
                    groups, first = [], end


def _open(path: Path, **options: Any) -> pq.ParquetFile:
    # Spark and Hive write INT96 timestamps. In nanoseconds, Arrow's default, 9999-12-31 would wrap round to 1816.
    return pq.ParquetFile(path, coerce_int96_timestamp_unit="us", **options)


def _refuse_versioned_table(path: Path) -> None:
    """The path may be such a table, lie inside one or hold one."""
    inside = [Path(folder) for folder, _, _ in os.walk(path)]
    for folder in (*inside, *path.resolve().parents):
        for kind, sign in _TABLE_SIGNS.items():
            if any(folder.glob(sign)):
                raise DataError(
                    f"{folder} is a table in {kind} format, whose files also hold deleted and superseded rows. "
                    "Export its current rows as plain Parquet, to a place outside that folder."
                )


def _folder_columns(files: list[Path]) -> dict[str, list[Any]]:
    """Each file's value of each key in folders such as year=2024."""
    folders = [folder for file in files for folder in file.parts[:-1]]
    names = dict.fromkeys(unquote(folder.partition("=")[0]) for folder in folders if "=" in folder)
    # Every key is declared as text: left to infer the types, Arrow would make branch=007 a 7.
    hive = ds.HivePartitioning(pa.schema([(name, pa.string()) for name in names]))
    found = [ds.get_partition_keys(hive.parse(file.as_posix())) for file in files]
    return {name: _typed([values.get(name) for values in found]) for name in names}


def _typed(texts: list[str | None]) -> list[Any]:
    """Numbers, if each is written as a program writes a number."""
    known = {text for text in texts if text is not None}
    try:
        numeric = all(text in (number_label(float(text)), repr(float(text))) for text in known)
    except ValueError:
        numeric = False
    return [float(text) if numeric and text else text for text in texts]


def _describe(path: Path, root: Path, values: dict[str, Any]) -> _File:
    with _explained(path), _open(path) as reader:
        fields = {
            name_key(field.name): field for field in reader.schema_arrow if not field.name.startswith(PANDAS_INDEX)
        }
        rows = [reader.metadata.row_group(group).num_rows for group in range(reader.num_row_groups)]
    return _File(path.absolute(), str(path.relative_to(root)) if root.is_dir() else path.name, fields, values, rows)


def _check_alike(files: list[_File]) -> None:
    first_seen: dict[str, tuple[str, _File]] = {}
    for file in files:
        either = file.fields | files[0].fields
        if odd := sorted(either[key].name for key in file.fields.keys() ^ files[0].fields.keys()):
            raise DataError(
                f"{file.title} has a different schema from {files[0].title}: only one has {listed(odd)}. "
                "Write every partition with the same columns."
            )
        for key, field in file.fields.items():
            if pa.types.is_null(field.type) or not any(file.group_rows):
                continue
            family, other = first_seen.setdefault(key, (_family(field.type), file))
            if family != _family(field.type):
                raise DataError(
                    f"{file.title} has a different schema from {other.title}: {field.name} holds "
                    f"{_family(field.type)} in one and {family} in the other. "
                    "Write every partition with the same types."
                )


def _family(kind: pa.DataType) -> str:
    if pa.types.is_dictionary(kind):
        return _family(kind.value_type)
    return "numbers" if is_number(kind) else "text" if is_text(kind) else "dates" if is_date(kind) else str(kind)


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except MemoryError:  # Arrow's own is an ArrowException too
        raise
    except (pa.ArrowException, OSError) as error:
        raise DataError(f"Can't read {path} as Parquet: {error} Is every file whole, and Parquet?") from None
