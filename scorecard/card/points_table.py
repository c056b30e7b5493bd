"""The points, reasons and flags that follow from a row's codes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from scorecard.card.characteristic import Characteristic
from scorecard.columns import Ints, Mask

NO_REASON = -1
NOT_A_NUMBER, OUT_OF_RANGE = "not a number", "out of range"
_DERIVED_FAULTS = ("an input can't be read", "it or an input is out of range")
_UNSEEN = {
    "missing": "missing",
    "special": "special code unseen in training",
    "ordinary": "bin unseen in training",
    "unseen": "unseen category",
}


def _bin_flags(item: Characteristic) -> list[str]:
    """For each bin, what a row in it is told. Only a bin with no training rows has a flag."""
    notes = []
    for role, seen, neutral in zip(item.bins.roles, item.seen, item.falls_back, strict=True):
        notes.append("" if seen else _UNSEEN[role] + (", neutral points" if neutral else ""))
    return notes


@dataclass(frozen=True)
class PointsTable:
    """A table of what each code of a characteristic brings: its bins, then `not_a_number` and `out_of_range`."""

    points: Ints
    shortfall: Ints
    """Millionths of a point below the baseline, or 0."""
    flags: list[str]
    flagged: Mask

    @classmethod
    def of(cls, item: Characteristic, baseline: float) -> Self:
        points = np.array([*item.points, item.neutral, item.neutral], np.int32)
        faults = _DERIVED_FAULTS if item.made_from else (NOT_A_NUMBER, OUT_OF_RANGE)
        flags = [f"{item.name}: {note}" if note else "" for note in (*_bin_flags(item), *faults)]
        shortfall = np.rint(np.maximum(baseline - points, 0) * 1e6).astype(np.int64)
        return cls(points, shortfall, flags, np.array([bool(flag) for flag in flags]))


def ranked_reasons(tables: Sequence[PointsTable], codes: Sequence[Ints], ranks: int) -> list[Ints]:
    """For each rank, the characteristic that falls furthest below its baseline, or NO_REASON. Ties go by card order."""
    count = len(tables)
    best = [np.zeros(len(codes[0]), np.int64) for _ in range(ranks)]
    for number, (table, code) in enumerate(zip(tables, codes, strict=True)):
        # One whole number orders by shortfall and then by place in the card, and the place can be read back from it.
        key = np.where(table.shortfall > 0, table.shortfall * count + (count - 1 - number), 0).take(code)
        for rank, held in enumerate(best):
            best[rank], key = np.maximum(held, key), np.minimum(held, key)
    return [np.where(key > 0, count - 1 - key % count, NO_REASON) for key in best]


def combined_flags(tables: Sequence[PointsTable], codes: Sequence[Ints]) -> tuple[list[str], Ints]:
    """The text of each distinct combination of flags, and which of those each row has."""
    texts, combination = [""], np.zeros(len(codes[0]), np.int64)
    for table, code in zip(tables, codes, strict=True):
        if len(rows := np.flatnonzero(table.flagged.take(code))):
            index, pairs = pd.factorize(combination[rows] * len(table.flags) + code[rows])
            combination[rows] = index + len(texts)
            earlier, own = np.divmod(pairs, len(table.flags))
            texts += ["; ".join(filter(None, (texts[a], table.flags[b]))) for a, b in zip(earlier, own, strict=True)]
    return texts, combination
