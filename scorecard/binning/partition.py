"""The exact best way to merge neighbouring bins under a trend, by dynamic programming.

A segment [i, j) is the fine bins i to j − 1 merged. The state is the last segment, the number of segments so far, and
whether the shape has turned. A step from [h, i) to [i, j) is allowed when risk moves the right way. With the h sorted
by risk once for each i, those allowed are a prefix, so each step is a running maximum over an n by n table.
"""

from dataclasses import dataclass
from functools import cache, cached_property
from itertools import pairwise
from typing import Literal

import numpy as np

from scorecard.columns import Floats, Ints, Mask

Shape = Literal["ascending", "descending", "peak", "valley", "none"]
# The direction of risk before the turn, and after it if there may be one. 0 is either way.
_DIRECTIONS: dict[Shape, tuple[int, ...]] = {
    "ascending": (1,),
    "descending": (-1,),
    "peak": (1, -1),
    "valley": (-1, 1),
    "none": (0,),
}
# Fewer segments win a tie, even one that rounding errors blur.
_TIE = 2.0**-30
# Values are whole multiples of this, so that their sums are exact and equal totals are equal.
_GRAIN = 2.0**-38


@dataclass(frozen=True)
class Partition:
    """Fine bins merged into runs, and the objective's value. `edges` go from 0 to the number of fine bins."""

    edges: list[int]
    value: float

    @cached_property
    def into(self) -> Ints:
        """The segment of each fine bin."""
        return np.arange(len(self.edges) - 1).repeat([end - start for start, end in pairwise(self.edges)])


def segment_sums(values: Floats) -> Floats:
    """The sum over each segment [i, j); 0 where there is none."""
    running = np.concatenate([[0], values.cumsum()])
    return np.where(_are_segments(len(running)), running - running[:, None], 0)


@cache
def _are_segments(edges: int) -> Mask:
    return np.triu(np.ones((edges, edges), bool), 1)


class Segments:
    """Every possible run of fine bins. `value` is what each adds to the objective and `risk` its level, by [i, j].

    Only `allowed` segments are used, except that all the bins together always make a partition. Under a
    trend, risk moves by more than `min_step` from each segment to the next.
    """

    def __init__(self, value: Floats, risk: Floats, allowed: np.ndarray, max_bins: int, min_step: float = 0) -> None:
        self.min_step = min_step
        allowed = allowed & _are_segments(len(allowed))
        allowed[0, -1] = True
        self.value = np.where(allowed, np.rint(value / _GRAIN) * _GRAIN - _TIE, -np.inf)
        self.risk = np.where(allowed, risk, 0).round(10)
        self.max_bins = min(max_bins, len(value) - 1)
        self._orders: dict[int, tuple[Ints, Ints]] = {}
        self._tables: dict[tuple[int, ...], list[Floats]] = {}

    def best(self, shape: Shape) -> Partition:
        directions = _DIRECTIONS[shape]
        ends = np.array([table[:, -1] for table in self._table(directions)])
        steps, start = divmod(int(ends.argmax()), len(self.value))
        value, edges = float(ends[steps, start]), [start, len(self.value) - 1]
        for step in range(steps, 0, -1):
            if len(directions) > 1 and self._reached_before_turn(directions, step, edges):
                directions = directions[:1]
            follows = self._follows(directions[-1], edges)
            edges.insert(0, int(np.where(follows, self._table(directions)[step - 1][:, edges[0]], -np.inf).argmax()))
        return Partition(edges, value + _TIE * (steps + 1))

    def _reached_before_turn(self, directions: tuple[int, ...], step: int, edges: list[int]) -> bool:
        segment = edges[0], edges[1]
        return bool(self._table(directions[:1])[step][segment] == self._table(directions)[step][segment])

    def _follows(self, direction: int, edges: list[int]) -> np.ndarray:
        """For each h, whether [h, i) may come before the first segment [i, j)."""
        return (direction == 0) | (
            direction * self.risk[:, edges[0]] < direction * self.risk[edges[0], edges[1]] - self.min_step
        )

    def _table(self, directions: tuple[int, ...]) -> list[Floats]:
        """For each number of steps, the best total of a partition that ends with each segment."""
        if directions not in self._tables:
            tables = [np.full_like(self.value, -np.inf)]
            tables[0][0] = self.value[0]
            for step in range(1, self.max_bins):
                table = self._step(tables[-1], directions[-1])
                tables.append(np.maximum(table, self._table(directions[:1])[step]) if len(directions) > 1 else table)
            self._tables[directions] = tables
        return self._tables[directions]

    def _step(self, table: Floats, direction: int) -> Floats:
        if table.max() == -np.inf:  # no partition has even this many segments
            return table
        if direction == 0:
            return table.max(axis=0)[:, None] + self.value
        order, prefix = self._order(direction)
        running = np.full((len(table), len(table) + 1), -np.inf)
        np.maximum.accumulate(table.take(order), axis=1, out=running[:, 1:])
        return running.take(prefix) + self.value

    def _order(self, direction: int) -> tuple[Ints, Ints]:
        """Flat indices: of the [h, i) in order of risk for each i, and of how many may precede each [i, j)."""
        if direction not in self._orders:
            risk, size = direction * self.risk, len(self.risk)
            rows = np.arange(size)[:, None]
            preceding = (risk[:, :, None] < risk - self.min_step).sum(axis=0, dtype=np.int16)
            self._orders[direction] = np.argsort(risk.T, axis=1) * size + rows, rows * (size + 1) + preceding
        return self._orders[direction]


def shape_of(risk: Floats) -> Shape:
    """The shape that these levels follow."""
    moves = np.sign(np.diff(risk))
    moves = moves[moves != 0]
    turns = int(np.count_nonzero(np.diff(moves)))
    if not len(moves) or turns > 1:
        return "none"
    if turns == 0:
        return "ascending" if moves[0] > 0 else "descending"
    return "peak" if moves[0] > 0 else "valley"
