"""The points and flags that follow from a row's codes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from scorecard.card.characteristic import Characteristic
from scorecard.columns import Ints, Mask, look_up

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
    flags: list[str]
    flagged: Mask

    @classmethod
    def of(cls, item: Characteristic, *, is_rule: bool = False) -> Self:
        points = np.array([*item.points, item.neutral, item.neutral], np.int32)
        faults = _DERIVED_FAULTS if item.made_from else (NOT_A_NUMBER, OUT_OF_RANGE)
        notes = [""] * item.bins.size if is_rule else _bin_flags(item)
        flags = [f"{item.name}: {note}" if note else "" for note in (*notes, *faults)]
        return cls(points, flags, np.array([bool(flag) for flag in flags]))


def combined_flags(tables: Sequence[PointsTable], codes: Sequence[Ints]) -> tuple[list[str], Ints]:
    """The text of each distinct combination of flags, and which of those each row has."""
    texts, combination = [""], np.zeros(len(codes[0]), np.int64)
    for table, code in zip(tables, codes, strict=True):
        # Flagged codes lie at the two ends, as a rule, so the range of the codes spares most rows a look.
        in_range = len(code) and table.flagged[int(code.min()) : int(code.max()) + 1].any()
        if in_range and len(rows := np.flatnonzero(look_up(table.flagged.view(np.uint8), code))):
            index, pairs = pd.factorize(combination[rows] * len(table.flags) + code[rows])
            combination[rows] = index + len(texts)
            earlier, own = np.divmod(pairs, len(table.flags))
            texts += ["; ".join(filter(None, (texts[a], table.flags[b]))) for a, b in zip(earlier, own, strict=True)]
    return texts, combination
