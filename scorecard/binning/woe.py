"""Weight of evidence and information value, from counts.

Counts are an array with a row for each bin and the columns good and bad. `unit` is the weight that stands for one
row, so that the scale of the weights changes nothing.
"""

import numpy as np
import pandas as pd

from scorecard.columns import Floats, Ints, Mask

GOOD, BAD = 0, 1
# For each bin. On fewer rows, clearing the table of pairs takes longer than it saves.
_ROWS_FOR_PAIRS = 1_000


def count(codes: Ints, bad: Mask, weight: Floats | None, size: int) -> Floats:
    # Bin i has cell 2i for its goods and 2i + 1 for its bads. A small type, added in place, is quickest.
    cells = codes.astype(np.min_scalar_type(2 * size))
    cells += cells
    cells += bad.view(np.uint8)
    if weight is None and cells.dtype == np.uint8 and len(cells) >= _ROWS_FOR_PAIRS * size:
        return _count_in_pairs(cells, 2 * size).reshape(size, 2)
    return sums(cells, 1.0 if weight is None else weight, 2 * size).reshape(size, 2)


def _count_in_pairs(cells: Ints, size: int) -> Floats:
    """Two bytes read as one number make half as many to count. Each cell's count is then on the table's two margins."""
    paired, odd = np.split(cells, [len(cells) // 2 * 2])
    table = sums(paired.view(np.uint16), 1.0, 256 * size).reshape(size, 256)[:, :size]
    return table.sum(axis=0) + table.sum(axis=1) + sums(odd, 1.0, size)


def sums(codes: Ints, values: Floats | float, size: int) -> Floats:
    """The sum of the values at each code, as `np.bincount` gives it, in two thirds of the time."""
    found = np.zeros(size)
    np.add.at(found, codes.astype(np.intp, copy=False), values)
    return found


def merge(counts: Floats, into: Ints, size: int) -> Floats:
    """Counts of coarser bins, where bin i falls wholly in bin `into[i]`."""
    merged = np.empty((size, 2))
    for side in (GOOD, BAD):
        merged[:, side] = np.bincount(into, counts[:, side], size)
    return merged


def one_class(counts: Floats) -> Mask:
    return (counts[:, GOOD] > 0) != (counts[:, BAD] > 0)


def woe(counts: Floats, unit: float = 1.0) -> Floats:
    """ln(good share / bad share). A bin of one class gets half a row of each; an empty bin is neutral."""
    totals = counts.sum(axis=0)
    if not totals.all():
        return np.zeros(len(counts))
    smoothed = (counts + 0.5 * unit * one_class(counts)[:, None]) / totals
    smoothed[~counts.any(axis=1)] = 1.0
    return np.log(smoothed[:, GOOD] / smoothed[:, BAD])


def shares(counts: Floats) -> Floats:
    totals = counts.sum(axis=0)
    return counts / np.where(totals > 0, totals, 1.0)


def iv_parts(counts: Floats, unit: float = 1.0) -> Floats:
    share = shares(counts)
    return (share[:, GOOD] - share[:, BAD]) * woe(counts, unit)


def iv(counts: Floats, unit: float = 1.0) -> float:
    return float(iv_parts(counts, unit).sum())


def bad_rate(counts: Floats) -> Floats:
    rows = counts.sum(axis=1)
    return np.divide(counts[:, BAD], rows, out=np.full(len(rows), np.nan), where=rows > 0)


def woe_table(labels: list[str], counts: Floats, unit: float = 1.0) -> pd.DataFrame:
    shown = counts.astype(np.int64) if np.array_equal(counts, counts.round()) else counts
    share = shares(counts)
    columns = {
        "count": shown.sum(axis=1),
        "good": shown[:, GOOD],
        "bad": shown[:, BAD],
        "bad_rate": bad_rate(counts),
        "good_share": share[:, GOOD],
        "bad_share": share[:, BAD],
        "woe": woe(counts, unit),
        "iv": iv_parts(counts, unit),
    }
    return pd.DataFrame(columns, index=pd.Index(labels, name="bin"))
