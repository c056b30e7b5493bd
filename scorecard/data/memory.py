"""Whether a table will fit in this process."""

from contextlib import suppress
from pathlib import Path

import psutil
import pyarrow as pa

from scorecard.data.batch_reader import compact
from scorecard.data.parse_plan import guess_type
from scorecard.data.parsing.numbers import NumberFormat, parse_numbers
from scorecard.data.sources.base import Source
from scorecard.errors import DataError
from scorecard.options import ReadOptions

_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")
_BYTES_PER_NUMBER, _BYTES_PER_CATEGORY, _BYTES_PER_ROW = 8, 1, 60


def check_fits(source: Source, reading: ReadOptions) -> None:
    """The estimate leaves out working space, so a refusal means that the run could not have finished."""
    rows, free = source.estimated_rows(), free_bytes()
    columns = [name for name in source.names if name not in reading.ignore]
    if rows * (_BYTES_PER_NUMBER * len(columns) + _BYTES_PER_ROW) <= free:
        return
    first = next(filter(len, source.batches(columns)), None)
    needed = rows * (sum(_bytes_for_a_value(first.column(name)) for name in columns) + _BYTES_PER_ROW) if first else 0
    if needed > free:
        raise DataError(
            f"{source.title} won't fit in memory: about {rows:,} rows need {needed / 1e9:,.1f} GB, and "
            f"{free / 1e9:,.1f} GB is free. Save it as Parquet and set engine: dask, or list columns under data.ignore."
        )


def _bytes_for_a_value(raw: pa.Array) -> int:
    if guess_type(raw) != "numeric":
        return _BYTES_PER_CATEGORY
    return compact(parse_numbers(raw, NumberFormat()).values).itemsize


def free_bytes() -> int:
    """The least of what the machine, a container and `ulimit -v` allow."""
    limits, process = [psutil.virtual_memory().available], psutil.Process()
    for path in _CONTAINER_LIMITS:
        with suppress(OSError, ValueError):
            limits.append(int(Path(path).read_text()) - process.memory_info().rss)
    with suppress(AttributeError):
        if (address_space := process.rlimit(psutil.RLIMIT_AS)[0]) > 0:
            limits.append(address_space - process.memory_info().rss)
    return min(limits)
