"""Copies of a row, which must stay on one side of every split, and rows that only match by chance, which need not.

Outcomes tell the two apart. Copies always share theirs, while applicants who merely look alike often do not.
"""

import numpy as np

from scorecard.columns import Ints, Mask
from scorecard.data.hashing import Hashes

# Rows are taken for copies if groups with both outcomes are this much rarer than chance would make them.
_MIXED_SHARE = 0.25
# A larger group is a kind of applicant, such as one with no bureau record, and each side needs its share of it.
_MOST_COPIES, _MOST_COPIES_SHARE = 20, 0.01
ALONE = -1


def has_repeats(hashes: Hashes) -> bool:
    ordered = np.sort(hashes)
    return bool((ordered[1:] == ordered[:-1]).any())


def find_copies(content: Hashes, bad: Mask) -> Ints:
    """For each row, a number that it shares with its copies, or ALONE."""
    group = np.unique(content, return_inverse=True)[1]
    rows, bads = np.bincount(group), np.bincount(group, bad)
    mixed, rate = (bads > 0) & (bads < rows), bad.mean()
    repeated = rows[rows > 1]
    mixed_by_chance = (1 - rate**repeated - (1 - rate) ** repeated).sum()
    if mixed.sum() > _MIXED_SHARE * mixed_by_chance:
        return np.full(len(content), ALONE)
    copied = (rows > 1) & ~mixed & (rows <= max(_MOST_COPIES, _MOST_COPIES_SHARE * len(content)))
    return np.where(copied[group], group, ALONE)


def surplus_rows(copies: Ints) -> int:
    """How many rows would go if one of each were kept."""
    copied = copies[copies != ALONE]
    return len(copied) - len(np.unique(copied))


def join_copies(split_keys: Hashes, copies: Ints) -> Hashes:
    """Gives one key to all rows that are linked by being copies or by sharing a key already, as those of an id do."""
    if not (copied := copies != ALONE).any():
        return split_keys
    from scipy.sparse import coo_array, csgraph

    distinct, index = np.unique(split_keys, return_inverse=True)
    nodes = len(distinct) + int(copies.max()) + 1
    links = coo_array((np.ones(copied.sum()), (index[copied], len(distinct) + copies[copied])), (nodes, nodes))
    component = csgraph.connected_components(links, directed=False)[1][: len(distinct)]
    # Any one of a component's keys would do, but the lowest would favour the test side, so it is their sum.
    joined = np.zeros(component.max() + 1, np.uint64)
    np.add.at(joined, component, distinct)
    return joined[component[index]]
