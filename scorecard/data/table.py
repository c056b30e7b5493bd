"""A table of loans: typed rows with known outcomes, in chunks that an engine holds."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

import numpy as np

from scorecard.columns import Column, Floats, Ints, Mask
from scorecard.engines.local import Engine, total
from scorecard.expressions.expression import Derived
from scorecard.options import Kind

T = TypeVar("T")


@dataclass(frozen=True)
class Chunk:
    """Some rows. `read` gives a whole stored column; `rows`, if set, picks this chunk's rows from it."""

    read: Callable[[str], Column]
    bad: Mask
    weight: Floats | None = None
    rows: Ints | None = None
    draw: Ints = field(default_factory=lambda: np.empty(0, np.uint32))
    """A random 32-bit number for each row that depends on its content and not on its place. Samples use it."""

    def __len__(self) -> int:
        return len(self.bad)

    def column(self, name: str) -> Column:
        column = self.read(name)
        return column if self.rows is None else column.take(self.rows)

    def weights(self) -> Floats:
        return np.ones(len(self)) if self.weight is None else self.weight

    def take(self, times: Mask | Ints) -> "Chunk":
        """Each row as many times as `times` says. No column is copied until it is asked for."""
        picked = np.flatnonzero(times) if times.dtype == bool else np.repeat(np.arange(len(self)), times)
        return Chunk(
            self.read,
            self.bad[picked],
            None if self.weight is None else self.weight[picked],
            picked if self.rows is None else self.rows[picked],
            self.draw[picked] if len(self.draw) else self.draw,
        )


@dataclass(frozen=True)
class Table:
    """The loans with a known outcome, parsed and held in chunks.

    `kinds` names the candidate features. Chunks can also read the id and date columns. `rejects` are the applicants
    who were declined, if the config names them. Their `bad` means nothing, and `take` leaves them out.
    """

    engine: Engine
    chunks: list[Any]
    sizes: list[int]
    kinds: dict[str, Kind]
    rejects: "Table | None" = None
    derived: tuple[Derived, ...] = ()
    """How the derived features among the candidates are made. Chunks read them by name, like any other."""
    ignored_inputs: dict[str, Kind] = field(default_factory=dict)
    """The columns under `data.ignore` that those are made from. Chunks read them, so that they can be screened."""
    knock_outs: tuple[str, ...] = ()
    """Those of `derived` that are the policy's rules."""

    def __len__(self) -> int:
        return sum(self.sizes)

    def each(self, function: Callable[[Chunk], T]) -> Iterator[T]:
        return self.engine.run(function, self.chunks)

    def total(self, function: Callable[[Chunk], T]) -> T:
        return total(self.each(function))

    def per_chunk(self, values: np.ndarray) -> list[np.ndarray]:
        """An array with one entry for each row of the table, cut to fit the chunks."""
        return np.split(values, np.cumsum(self.sizes)[:-1])

    def take(self, times: Mask | Ints) -> "Table":
        parts = self.per_chunk(times)
        chunks = self.engine.hold(Chunk.take, self.chunks, parts)
        return replace(self, chunks=chunks, sizes=[int(part.sum()) for part in parts], rejects=None)
