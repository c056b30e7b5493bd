"""Telling a long tail of rare levels from a change upstream.

A column such as employer or postcode brings new levels in every batch. By Good and Turing's estimate, their share of
new rows is the share of training rows whose level occurred once. A card has no counts by level, but a bin of k levels
has at most k such rows. An unseen level is taken as part of that tail only if it is also rare in the new rows.
"""

import math

import numpy as np
from scipy import special

from scorecard.card.card import Card
from scorecard.card.characteristic import Characteristic
from scorecard.columns import Floats, Ints, Mask

# A bin with fewer levels is an ordinary group of categories.
_FEWEST_LEVELS = 5
# A level is common if it has this share of a batch, on enough rows that it is no coincidence.
_COMMON_SHARE, _COMMON_ROWS = 0.01, 4
_CONFIDENCE = 0.999


def tail_levels(item: Characteristic) -> Ints:
    """The number of levels in each bin that may hold a tail, and 0 for the other bins."""
    levels = np.zeros(item.bins.size, int)
    if item.bins.kind == "categorical":
        levels[item.bins.ordinary] = [len(group) for group in item.bins.groups]
    return np.where((levels >= _FEWEST_LEVELS) & np.array(item.seen), levels, 0)


def is_rare(levels: Ints, rows: int) -> Mask:
    """For the rows that have an unseen level, in a batch of `rows`, whether that level is rare in the batch."""
    return np.bincount(levels)[levels] < max(_COMMON_SHARE * rows, _COMMON_ROWS)


def with_tail_in_its_bins(card: Card, item: Characteristic, counts: Floats, rare: float, rows: float) -> Floats:
    """`counts` by bin, with as much of the `rare` unseen weight as training foretold moved to the bins of the tail."""
    if not rare:
        return counts
    foretold = np.minimum(tail_levels(item) / card.baseline.effective_rows, card.population(item))
    most_rows = math.ceil(special.pdtrik(_CONFIDENCE, foretold.sum() * rows))
    moved = min(rare, counts.sum() * most_rows / rows)
    result = counts.copy()
    result[: item.bins.size] += moved * foretold / foretold.sum()
    result[item.bins.unseen] = max(result[item.bins.unseen] - moved, 0)
    return result
