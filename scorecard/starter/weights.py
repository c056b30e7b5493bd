"""Which column of a new file holds its sampling weights, going by names and values."""

import re
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from scorecard.columns import Floats, Mask
from scorecard.data.parsing.type_stats import FEW_VALUES
from scorecard.data.table import Chunk, Table

_WEIGHT = re.compile(r"weight(s|ing)?(?!ed)|wgh?ts?|(?<![a-z])wts?(?![a-z])|^w$|^_?freq_?$")
_OF_SAMPLING = re.compile(
    r"sampl(e|ing)|s[a]?mpl?|survey|case|obs(ervation)?|row|record|design|pop(ulation)?|final|fnl"
)
_OF_A_FEATURE = re.compile(r"risk|rwa|basel|body|kg|lbs?|gross|net|vehicle|gold")
_ROWS_TO_KNOW_A_RANGE = 30


@dataclass
class WeightGuess:
    """What to do with the columns that are named like weights."""

    weight: str | None = None
    excluded: list[str] = field(default_factory=list)
    """They give the outcome away or are weights by name, but can't be the weight."""
    doubtful: list[str] = field(default_factory=list)
    """They stay candidates."""


def guess_weight(table: Table, rows: Chunk, names: list[str], *, wanted: bool) -> WeightGuess:
    """`rows` is a sample of the table. A weight is not `wanted` where the analyst has named one."""
    guess = WeightGuess()
    for name in names:
        if table.kinds[name] != "numeric" or not _WEIGHT.search(name.lower()):
            continue
        values, qualifier = rows.read(name), re.sub(r"[^a-z]", "", _WEIGHT.sub("", name.lower()))
        assert isinstance(values, np.ndarray)
        by_name = bool(_OF_SAMPLING.fullmatch(qualifier))
        by_outcome = _follows_outcome(values, rows.bad)
        bare = not qualifier and name.lower().strip("_") not in ("w", "freq")
        likely = by_name or (by_outcome and not _OF_A_FEATURE.search(qualifier)) or (bare and _are_scaled(values))
        if likely and wanted and not guess.weight and not table.total(partial(_unusable_rows, name=name)):
            guess.weight = name
        elif by_name or by_outcome:
            guess.excluded.append(name)
        elif bare and wanted:
            guess.doubtful.append(name)
    return guess


def _follows_outcome(values: Floats, bad: Mask) -> bool:
    """Whether much of one class has values that the other never has, as when goods were undersampled."""
    known = ~np.isnan(values)
    bads, goods = values[known & bad], values[known & ~bad]
    if not len(bads) or not len(goods):
        return bool(known.any())
    few = len(np.unique(values[known])) <= FEW_VALUES
    for own, other in ((bads, goods), (goods, bads)):
        unshared = ~np.isin(own, other) if few else (own < other.min()) | (own > other.max())
        if unshared.mean() >= (0.25 if len(other) >= _ROWS_TO_KNOW_A_RANGE else 1):
            return True
    return False


def _are_scaled(values: Floats) -> bool:
    """Sampling weights have a few values that start at 1, or average 1. Those of bodies and goods do neither."""
    if not np.isfinite(values).all():
        return False
    return bool((len(np.unique(values)) <= FEW_VALUES and values.min() == 1) or abs(values.mean() - 1) < 0.01)


def _unusable_rows(chunk: Chunk, name: str) -> int:
    values = np.asarray(chunk.column(name))
    return int(np.count_nonzero(~(np.isfinite(values) & (values >= 0))))
