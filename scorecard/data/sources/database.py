"""The rows of a database query."""

import hashlib
import tempfile
import weakref
from collections.abc import Iterator, Sequence
from contextlib import closing
from typing import Any

import pyarrow as pa

from scorecard.config.data import Database
from scorecard.data.parsing.arrow import from_cells
from scorecard.data.sources.base import Batch, Source
from scorecard.data.sources.connection import fetch
from scorecard.errors import DataError
from scorecard.labels import name_key


class DatabaseSource(Source):
    """The result of a query, which is run once and kept in a temporary file.

    A source is read several times, and a live table may give other rows, or another order, each time.
    """

    typed = True

    def __init__(self, database: Database) -> None:
        # It has no name, so the system removes it however the process ends.
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._extents: list[tuple[int, int]] = []
        self._rows = summed = 0
        with closing(fetch(database)) as fetched:
            super().__init__(f"The query on {database.url_env}", next(fetched))
            for rows in fetched:
                columns = [_plain(cells) for cells in zip(*rows, strict=True)]
                summed += sum(map(_row_hash, zip(*columns, strict=True)))
                self._keep(pa.record_batch([_array(cells) for cells in columns], names=list(self.positions)))
        # A sum is the same in whatever order the database gives the rows.
        self.sha256 = hashlib.sha256(repr((self.names, summed)).encode()).hexdigest()

    def estimated_rows(self) -> int:
        return self._rows

    def batches(self, names: Sequence[str]) -> Iterator[Batch]:
        first = 1
        for start, size in self._extents:
            self._file.seek(start)
            rows = pa.ipc.open_stream(self._file.read(size)).read_next_batch()
            columns = {key: rows.column(key) for key in map(name_key, names)}
            yield Batch(columns.__getitem__, range(first, first + len(rows)), "row")
            first += len(rows)

    def _keep(self, rows: pa.RecordBatch) -> None:
        """Each batch is a stream of its own, since a column's type may differ between batches."""
        sink = pa.BufferOutputStream()
        with pa.ipc.new_stream(sink, rows.schema) as writer:
            writer.write_batch(rows)
        try:
            self._extents.append((self._file.tell(), self._file.write(sink.getvalue())))
            self._file.flush()
        except OSError as error:
            raise DataError(
                f"Can't keep the query's rows in {tempfile.gettempdir()}: {error.strerror}. "
                "Set TMPDIR to a folder with more room."
            ) from None
        self._rows += len(rows)


def _plain(cells: Sequence[Any]) -> Sequence[Any]:
    """SQLite lets an empty text stand among numbers, which must not make text of them all."""
    kinds = set(map(type, cells))
    if memoryview in kinds:
        return [None if cell is None else bytes(cell) for cell in cells]
    return [None if cell == "" else cell for cell in cells] if str in kinds else cells


def _array(cells: Sequence[Any]) -> pa.Array:
    array = from_cells(cells)
    if isinstance(array.type, pa.BaseExtensionType):  # a UUID
        return pa.array([None if cell is None else str(cell) for cell in cells], pa.string())
    return array


def _row_hash(row: tuple[Any, ...]) -> int:
    return int.from_bytes(hashlib.sha256(repr(row).encode()).digest())
