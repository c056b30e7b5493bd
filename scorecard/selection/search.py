"""The search for the best set of features, by additions, removals and swaps. Any model can supply the evidence.

Features are numbers here. Evidence is on the scale of a chi-square, less what a feature must earn to deserve a place.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Protocol

import numpy as np

from scorecard.columns import Floats, Mask
from scorecard.regression.solver import inverse

# A swap must gain this much, so that rounding errors never choose between twins.
_WORTH_A_SWAP = 0.05


class Evidence(Protocol):
    """What the data says for each feature, beside a chosen set."""

    def to_keep(self, chosen: list[int]) -> Floats:
        """For each chosen feature, beside the other chosen ones."""

    def to_add(self, chosen: list[int]) -> Floats:
        """For every feature, beside all the chosen ones."""

    def to_swap(self, chosen: list[int]) -> Floats:
        """For every feature (across), in the place of each chosen one (down). It may be approximate."""


@dataclass(frozen=True)
class Limits:
    """What a set of features may not be.

    `correlation` is between the WOE of every feature (down) and of those that can be chosen (across), which come first.
    """

    most: int
    forced: list[int]
    correlation: Floats
    max_correlation: float
    max_vif: float | None
    banned: list[int] = field(default_factory=list)

    def open_to(self, chosen: list[int]) -> Mask:
        """The features that may join these."""
        allowed = np.round(np.abs(self.correlation[:, chosen]), 5).max(axis=1, initial=0) <= self.max_correlation
        allowed[[*chosen, *self.banned]] = False
        return allowed if self.max_vif is None else allowed & (self.highest_vif(chosen) <= self.max_vif)

    def vif(self, chosen: list[int]) -> Floats:
        """Each feature's variance inflation factor, if it joined these."""
        explained = (self._slopes(chosen) * self.correlation[:, chosen]).sum(axis=1)
        return 1 / np.maximum(1 - explained, 1e-6)

    def highest_vif(self, chosen: list[int]) -> Floats:
        """The highest VIF that each feature would bring, to itself or to one of these that is not forced."""
        own = self.vif(chosen)
        others = np.diag(self._inverse(chosen)) + self._slopes(chosen) ** 2 * own[:, None]
        return np.maximum(own, others[:, ~np.isin(chosen, self.forced)].max(axis=1, initial=1))

    def _slopes(self, chosen: list[int]) -> Floats:
        return self.correlation[:, chosen] @ self._inverse(chosen)

    def _inverse(self, chosen: list[int]) -> Floats:
        return inverse(self.correlation[np.ix_(chosen, chosen)] + 1e-5 * np.eye(len(chosen)))


def search(evidence: Evidence, limits: Limits, start: Sequence[int] = (), *, fill: bool = False) -> list[int]:
    """Drops, adds and swaps until no single move gains. With `fill`, every place is taken whatever the evidence."""
    chosen = [number for number in dict.fromkeys([*limits.forced, *start]) if number not in limits.banned]
    visited = set()
    while (key := frozenset(chosen)) not in visited:
        visited.add(key)
        chosen = _best_move(evidence, limits, chosen, -np.inf if fill else 0)
    return chosen


def _best_move(evidence: Evidence, limits: Limits, chosen: list[int], needed: float) -> list[int]:
    keep = np.where(np.isin(chosen, limits.forced), np.inf, np.round(evidence.to_keep(chosen), 4))
    if chosen and keep.min() < np.inf and (len(chosen) > limits.most or keep.min() < needed):
        return _without(chosen, int(keep.argmin()))
    if len(chosen) < limits.most:
        add = np.where(limits.open_to(chosen), np.round(evidence.to_add(chosen), 4), -np.inf)
        if add.max() > needed:
            return [*chosen, int(add.argmax())]
    if not chosen:
        return chosen
    gains = np.round(evidence.to_swap(chosen), 4) - keep[:, None]
    gains[:, chosen] = -np.inf
    for place in np.flatnonzero(gains.max(axis=1) > _WORTH_A_SWAP):
        gains[place, ~limits.open_to(_without(chosen, place))] = -np.inf
    while gains.max() > _WORTH_A_SWAP:
        place, entrant = np.unravel_index(gains.argmax(), gains.shape)
        others = _without(chosen, place)
        if np.round(evidence.to_add(others)[entrant], 4) - keep[place] > _WORTH_A_SWAP:
            return [*others, int(entrant)]
        gains[place, entrant] = -np.inf
    return chosen


def _without(chosen: list[int], place: int | np.integer) -> list[int]:
    return [*chosen[:place], *chosen[place + 1 :]]


def by_size(evidence: Evidence, limits: Limits, chosen: list[int]) -> dict[int, list[int]]:
    """The best set of each size up to the limit, each found from its neighbour, starting at the chosen one."""

    def walk(sizes: range) -> Iterator[list[int]]:
        found = chosen
        for size in sizes:
            found = search(evidence, replace(limits, most=size), found, fill=True)
            yield found

    smaller = walk(range(len(chosen) - 1, max(len(limits.forced), 1) - 1, -1))
    found = [*walk(range(len(chosen) + 1, limits.most + 1)), *smaller, chosen]
    return dict(sorted({len(each): each for each in found}.items()))
