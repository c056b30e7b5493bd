"""Samples and summaries of a table that don't depend on row order or partitioning."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from operator import attrgetter

import numpy as np

from scorecard.columns import Column, Floats, Ints, Mask, Text
from scorecard.data.hashing import mix
from scorecard.data.joining import join_columns
from scorecard.data.parsing.categories import join_texts
from scorecard.data.table import Chunk, Table
from scorecard.engines.local import LocalEngine
from scorecard.errors import DataError


@dataclass(frozen=True)
class Totals:
    """Rows and weights, good then bad, and the `unit` of weight that counts as one row."""

    rows: Floats
    weight: Floats
    unit: float

    @property
    def effective(self) -> Floats:
        return self.weight / self.unit

    def bad_factor(self, population_bad_rate: float | None) -> float:
        """What to multiply the bads' weights by to reach this bad rate."""
        if population_bad_rate is None:
            return 1.0
        return float(f"{population_bad_rate / (1 - population_bad_rate) * self.weight[0] / self.weight[1]:.10g}")


def totals(table: Table) -> Totals:
    """The unit gives the overall log-odds the variance that it has under these weights (Kish, class by class).

    So equal weights of any size are no weights, and undersampled goods don't make the bads count for less.
    """
    rows, weight, squares = table.total(_moments)
    if not rows.all():
        raise DataError(
            f"The training rows are {rows[0]:,.0f} good and {rows[1]:,.0f} bad, and a card needs both classes."
        )
    if not np.all((squares > 1e-200) & (squares < 1e200)):
        raise DataError(
            "The weights are too large or too small to work with. Rescale them; their scale changes nothing."
        )
    return Totals(rows, weight, float((squares / weight**2).sum() / (1 / weight).sum()))


def _moments(chunk: Chunk) -> Floats:
    bads = np.count_nonzero(chunk.bad)
    rows = [len(chunk) - bads, bads]
    if chunk.weight is None:
        return np.array([rows, rows, rows], float)
    powers = chunk.weight, np.minimum(chunk.weight, 1e120) ** 2
    return np.array([rows, *(np.bincount(chunk.bad, power, 2) for power in powers)], float)


def drawn(draw: Ints, rate: float | Floats) -> Mask:
    return draw < rate * 2.0**32


def random_ranks(table: Table, salt: int) -> Floats:
    """Each row's place in a random order, from 0 to 1."""
    draws = np.concatenate(list(table.each(attrgetter("draw")))).astype(np.uint64)
    return (np.argsort(np.argsort(mix(draws, salt))) + 0.5) / max(len(draws), 1)


def sample(table: Table, names: Sequence[str], rows: int) -> Chunk:
    """About this many rows of these columns, in this process."""
    parts = list(table.each(partial(_pick, names=names, rate=rows / len(table))))
    columns = {name: join_columns([part[0].pop(name) for part in parts]) for name in names}
    weight = None if parts[0][2] is None else np.concatenate([part[2] for part in parts])
    return Chunk(columns.__getitem__, np.concatenate([part[1] for part in parts]), weight)


def in_memory(table: Table, features: Sequence[str], others: Sequence[str]) -> Table:
    """With only these candidates, and in this process, so that work on a few rows never reads a large file again."""
    kinds = {name: table.kinds[name] for name in features}
    if table.engine.in_memory:
        return replace(table, kinds=kinds, ignored_inputs={})
    rows = sample(table, [*features, *others, *table.knock_outs], len(table))
    draw = np.concatenate(list(table.each(attrgetter("draw"))))
    chunks = [replace(rows, draw=draw)]
    return Table(LocalEngine(), chunks, [len(table)], kinds, derived=table.derived, knock_outs=table.knock_outs)


def _pick(chunk: Chunk, names: Sequence[str], rate: float) -> tuple[dict[str, Column], Mask, Floats | None]:
    picked = chunk if rate >= 1 else chunk.take(drawn(chunk.draw, rate))
    columns = {name: picked.column(name) for name in names}
    # An id column has a level for each row, and only those of the sample should travel.
    compact = {
        name: join_texts([text])
        for name, text in columns.items()
        if isinstance(text, Text) and len(text.levels) > len(text)
    }
    return columns | compact, picked.bad, picked.weight
