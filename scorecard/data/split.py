"""Seeded, stratified choices of rows. Rows that share an id always go together, and so do copies of a row."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from scorecard.columns import Ints, Mask
from scorecard.data.hashing import Hashes, mix

# For the bootstrap, ids are pooled at random into this many clusters, so that their counts stay small on any file.
CLUSTERS = 2_000


@dataclass(frozen=True)
class SplitKeys:
    """Each row's key: a random number that it shares with its copies and the other rows of its id, and no others."""

    keys: Hashes
    bad: Mask
    grouped: bool

    def take(self, rows: Mask | Ints) -> "SplitKeys":
        return SplitKeys(self.keys[rows], self.bad[rows], self.grouped)

    def units(self) -> tuple[int, int]:
        """How many good units there are, and how many bad."""
        good, bad = (len(_distinct(self.keys[stratum])) for stratum in (~self._in_bad_unit, self._in_bad_unit))
        return good, bad

    def fingerprint(self) -> str:
        """The same for the same rows in any order, and almost surely different for any others."""
        return f"{int(mix(self.keys).sum()):016x}"

    def clusters(self) -> Ints | None:
        """Each row's cluster, or None where every row stands alone."""
        return (self.keys % np.uint64(CLUSTERS)).astype(np.int32) if self.grouped else None

    def holdout(self, share: float, salt: int = 0) -> Mask:
        """That share of the bad units and of the good ones. A unit is an id, and is bad if any of its rows is."""
        keys = mix(self.keys, salt) if salt else self.keys
        held = np.zeros(len(keys), bool)
        for stratum in (self._in_bad_unit, ~self._in_bad_unit):
            units = _distinct(keys[stratum]) if self.grouped else keys[stratum]
            if size := round(share * len(units)):
                units.partition(size - 1)
                held |= stratum & (keys <= units[size - 1])
        return held

    def folds(self, count: int) -> Ints:
        """Each row's fold."""
        return (self._unit_numbers(salt=1) % count).astype(np.uint8)

    def resamples(self, count: int, seed: int) -> Iterator[Ints]:
        """How often each row is drawn, when bad units and good units are each drawn with replacement."""
        numbers, random = self._unit_numbers(salt=2), np.random.default_rng(seed)
        units = int(numbers.max()) + 1
        goods = int(numbers[self._in_bad_unit].min())
        for _ in range(count):
            drawn = np.append(random.integers(0, goods, goods), random.integers(goods, units, units - goods))
            yield np.bincount(drawn, minlength=units).astype(np.uint8)[numbers]

    @cached_property
    def _in_bad_unit(self) -> Mask:
        if not self.grouped or not self.bad.any():
            return self.bad
        bad_keys = _distinct(self.keys[self.bad])
        return bad_keys.take(np.searchsorted(bad_keys, self.keys), mode="clip") == self.keys

    def _unit_numbers(self, salt: int) -> Ints:
        """The good units in random order, then the bad ones."""
        keys = (mix(self.keys, salt) >> np.uint64(1)) | (self._in_bad_unit.astype(np.uint64) << np.uint64(63))
        return np.unique(keys, return_inverse=True)[1]


def _distinct(values: Hashes) -> Hashes:
    ordered = np.sort(values)
    return ordered[np.append(True, ordered[1:] != ordered[:-1])[: len(ordered)]]
