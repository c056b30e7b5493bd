"""What every export must know about raw values, since it can't call our parsers."""

import re
import unicodedata
from collections.abc import Iterable

from scorecard.binning.bins import MISSING
from scorecard.card.characteristic import Characteristic
from scorecard.data.parsing.numbers import NO_VALUE, NumberFormat, widened_twin
from scorecard.labels import TRUTH_DIGITS, name_key
from scorecard.options import ReadOptions

TRUTHS = tuple(TRUTH_DIGITS)
_WHOLE = re.compile(r"-?[0-9]+")


def spellings(item: Characteristic, reading: ReadOptions) -> dict[int, list[str]]:
    """The trimmed texts that land in each bin but the unseen one.

    Few targets can normalise Unicode, so a category with accents is listed both composed and decomposed.
    """
    bins: dict[int, list[str]] = {MISSING: []}
    for level, code in (item.bins.label_bins | dict.fromkeys(("", *reading.missing), MISSING)).items():
        bins.setdefault(code, []).extend(dict.fromkeys([level, unicodedata.normalize("NFD", level)]))
    return bins


def is_whole(level: str) -> bool:
    """Whether a category also arrives with .0 after it."""
    return bool(_WHOLE.fullmatch(level))


def no_number_texts(reading: ReadOptions) -> list[str]:
    """The texts, in lower case, that stand for no value in a numeric column."""
    return list(dict.fromkeys([*NO_VALUE, *(token.lower() for token in reading.missing)]))


def exact_numbers(item: Characteristic, reading: ReadOptions) -> dict[float, int]:
    """The numbers that go to a bin whatever the cuts and the range say."""
    special = {float(code): item.bins.code(float(code)) for code in item.bins.special}
    return special | dict.fromkeys(NumberFormat(missing=reading.missing).missing_numbers, MISSING)


def exact_bins(item: Characteristic, reading: ReadOptions) -> dict[float, int]:
    """`exact_numbers`, and each widened float32 that would miss the cut, limit or code that it stands for."""
    exact = exact_numbers(item, reading)
    twins = {}
    for point in thresholds(item, reading):
        twin, code = widened_twin(point), _number_bin(item, exact, point)
        if twin is not None and code is not None and code != _number_bin(item, exact, twin):
            twins[twin] = code
    return twins | exact


def truth_bins(item: Characteristic, reading: ReadOptions) -> dict[str, int]:
    """The bins of true and false, in lower case, in a numeric characteristic that takes them."""
    if not item.bins.is_flag:
        return {}
    exact = exact_numbers(item, reading)
    codes = {truth.lower(): _number_bin(item, exact, float(digit)) for truth, digit in TRUTH_DIGITS.items()}
    return {truth: code for truth, code in codes.items() if code is not None}


def _number_bin(item: Characteristic, exact: dict[float, int], value: float) -> int | None:
    return exact.get(value, None if item.out_of_range(value) else item.bins.code(value))


def thresholds(item: Characteristic, reading: ReadOptions) -> list[float]:
    """Every number that a value is compared with."""
    limits = [limit for limit in (item.min, item.max) if limit is not None]
    return [*item.bins.cuts, *limits, *exact_numbers(item, reading)]


def unused_name(name: str, taken: Iterable[str]) -> str:
    """A name for a column of ours, which gives way to a characteristic: score, or else card_score."""
    keys = set(map(name_key, taken))
    while name_key(name) in keys:
        name = f"card_{name}"
    return name
