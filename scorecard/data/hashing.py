"""A number for each row that depends on what the file holds there.

It does not depend on where the row stands, how the file is partitioned, or which columns the config uses and as what
type. So no such setting moves a row between train and test.
"""

import hashlib
from functools import lru_cache

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from scorecard.columns import Floats, Mask, Text
from scorecard.data.id_names import ID_NAME, NUMBER_NAME
from scorecard.data.parsing.arrow import as_mask, matches
from scorecard.data.parsing.dates import LOOKS_LIKE_DATE
from scorecard.data.parsing.numbers import NumberFormat, parse_numbers
from scorecard.data.parsing.type_stats import MAYBE_NOT_A_WORD
from scorecard.labels import name_key
from scorecard.limits import MAX_COLUMNS

Hashes = NDArray[np.uint64]
_FEWEST_NUMBERED_ROWS = 50
_MOST_LEVELS_CACHED = 200


class RowHashes:
    """The hashes of a batch's rows, added up a column at a time so that the order of columns doesn't matter.

    `whole` covers every column. `content` leaves out those in which copies of a row may differ, such as a row number.
    `constants` has the hash of each column that holds one value throughout the batch.
    """

    def __init__(self, rows: int) -> None:
        self.content, self._labels = np.zeros(rows, np.uint64), np.zeros(rows, np.uint64)
        self.constants: dict[str, int] = {}

    @property
    def whole(self) -> Hashes:
        return self.content + self._labels

    def add(self, name: str, hashes: Hashes, *, content: bool = True) -> None:
        is_label = not content or ID_NAME.search(name) or NUMBER_NAME.search(name)
        total = self._labels if is_label else self.content
        total += hashes
        if len(hashes) and (hashes[:16] == hashes[0]).all() and (hashes == hashes[0]).all():
            self.constants[name] = int(hashes[0])


def numbers_the_rows(values: Floats) -> bool:
    """Whether each row has a whole number of its own, from a run of numbers that is at least half used."""
    head = values[:_FEWEST_NUMBERED_ROWS]
    if len(set(head[head == np.rint(head)].tolist())) < _FEWEST_NUMBERED_ROWS:
        return False
    if not len(values) - 1 <= float(values.max()) - float(values.min()) < 2 * len(values):
        return False
    return len(np.unique(values)) == len(values)


def hash_numbers(name: str, values: Floats) -> Hashes:
    # In single precision, so that a last digit lost in another file format moves no row to the other side.
    with np.errstate(over="ignore"):
        narrow = values.astype(np.float32)
    if np.isnan(narrow).any():
        np.fmax(narrow, -np.inf, out=narrow)  # one pattern of bits for every NaN
    narrow += 0.0  # and one for zero
    hashes = narrow.view(np.uint32) * _salt(name)
    hashes ^= hashes >> np.uint64(29)
    return hashes


def hash_categories(name: str, text: Text, number_format: NumberFormat) -> Hashes:
    """A category that is a number hashes as that number. A date counts as blank, since formats spell it differently."""
    blank = hash_numbers(name, np.array([np.nan]))
    levels = _hash_words(name, text.levels)
    if len(odd := np.flatnonzero(matches(text.levels, rf"{MAYBE_NOT_A_WORD}|^(True|False)$"))):
        if len(odd) <= _MOST_LEVELS_CACHED:
            # Batches mostly have the same levels, so in sorted order the answer for one serves the rest.
            odd = odd[pc.sort_indices(text.levels.take(odd)).to_numpy()]
            numbers, word = _cached_numbers(tuple(text.levels.take(odd).to_pylist()), number_format)
        else:
            numbers, word = _as_numbers(text.levels.take(odd), number_format)
        levels[odd[~word]] = hash_numbers(name, numbers[~word])
    return np.append(levels, blank).take(text.codes)


@lru_cache(maxsize=256)
def _cached_numbers(texts: tuple[str, ...], number_format: NumberFormat) -> tuple[Floats, Mask]:
    return _as_numbers(pa.array(texts, pa.string()), number_format)


def _as_numbers(texts: pa.StringArray, number_format: NumberFormat) -> tuple[Floats, Mask]:
    """The number that each text stands for, and which texts are words after all."""
    numbers = parse_numbers(texts, NumberFormat(number_format.decimal or ".", missing=number_format.missing))
    truths = np.select([as_mask(pc.equal(texts, truth)) for truth in ("True", "False")], [1.0, 0.0], np.nan)
    word = np.zeros(len(texts), bool)
    word[numbers.strays] = True
    if word.any():
        word &= np.isnan(truths) & ~matches(texts, LOOKS_LIKE_DATE)
    return np.fmax(numbers.values, truths), word


def hash_ids(name: str, ids: Text) -> Hashes:
    """Every digit counts here. A row with no id gets 0."""
    return np.append(_hash_words(name, ids.levels), np.uint64(0)).take(ids.codes)


def _hash_words(name: str, words: pa.StringArray) -> Hashes:
    return mix(pd.util.hash_array(words.to_numpy(zero_copy_only=False), categorize=False) * _salt(name))


@lru_cache(maxsize=MAX_COLUMNS)
def _salt(name: str) -> np.uint64:
    return np.uint64(int.from_bytes(hashlib.blake2b(name_key(name).encode(), digest_size=8).digest()) | 1)


def mix(values: Hashes, salt: int = 0) -> Hashes:
    """The SplitMix64 finaliser: close inputs give unrelated outputs."""
    mixed = values + np.uint64((salt + 1) * 0x9E3779B97F4A7C15 % 2**64)
    for shift, multiplier in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        mixed ^= mixed >> np.uint64(shift)
        mixed *= np.uint64(multiplier)
    mixed ^= mixed >> np.uint64(31)
    return mixed


def tell_apart(hashes: Hashes, weight: np.ndarray | None) -> Hashes:
    """Numbers the rows that are alike, so that they can fall on different sides.

    They are alike but for their weights, so the outcome is the same in any row order.
    """
    ordered = np.sort(hashes)
    repeat = np.append(False, ordered[1:] == ordered[:-1])
    if not repeat.any():
        return hashes
    position = np.arange(len(hashes))
    copy = position - np.maximum.accumulate(np.where(repeat, 0, position))
    distinct = np.empty_like(hashes)
    distinct[np.argsort(hashes) if weight is None else np.lexsort([weight, hashes])] = ordered + copy.astype(np.uint64)
    return distinct
