"""What every export must know about raw values, since it can't call our parsers."""

import re
import unicodedata
from collections.abc import Iterable, Iterator

from scorecard.binning.bins import MISSING
from scorecard.binning.rules import COMPARISONS, Rule
from scorecard.card.characteristic import Characteristic
from scorecard.data.parsing.numbers import NO_VALUE, NumberFormat, widened_twin
from scorecard.labels import TRUTH_DIGITS, name_key
from scorecard.options import ReadOptions

TRUTHS = tuple(TRUTH_DIGITS)
INFINITIES = ("inf", "-inf", "infinity", "-infinity")
_WHOLE = re.compile(r"-?[0-9]+")


def raw_rules(item: Characteristic, reading: ReadOptions) -> Iterator[Rule]:
    """The characteristic's rules in their order, with the work of our parsers written out as more values to match."""
    if item.made_from:  # whose values have been through no file
        if item.bins.kind == "numeric":
            yield from (rule for rule in item.rules if rule.when != "not_a_number")
            return
        reading = ReadOptions()
    labels: dict[int | None, list[str]] = {}
    for label, code in item.bins.label_bins.items():
        if label not in reading.missing:
            labels.setdefault(code, []).append(label)
    for rule in item.rules:
        if rule.when != "in":
            yield rule
        elif rule.bin in labels:
            yield rule._replace(levels=spellings(labels.pop(rule.bin)))
        if rule.when == "missing" and item.bins.kind == "categorical":
            yield Rule("in", rule.bin, levels=spellings(["", *reading.missing]))
        if rule.when == "not_a_number":
            yield from _widened_rules(item, reading)
            yield from missing_code_rules(reading)


def spellings(labels: Iterable[str]) -> tuple[str, ...]:
    """Few targets can normalise Unicode, so a category with accents is listed both composed and decomposed."""
    return tuple(dict.fromkeys(form for label in labels for form in (label, unicodedata.normalize("NFD", label))))


def is_whole(level: str) -> bool:
    """Whether a category also arrives with .0 after it."""
    return bool(_WHOLE.fullmatch(level))


def no_number_texts(reading: ReadOptions) -> list[str]:
    """The texts, in lower case, that stand for no value in a numeric column."""
    return list(dict.fromkeys([*NO_VALUE, *(token.lower() for token in reading.missing)]))


def missing_code_rules(reading: ReadOptions) -> list[Rule]:
    """A rule for each number that is read as missing."""
    return [Rule("equals", MISSING, value) for value in NumberFormat(missing=reading.missing).missing_numbers]


def _widened_rules(item: Characteristic, reading: ReadOptions) -> Iterator[Rule]:
    """A rule for each widened float32 that would miss the cut, limit or code that it stands for."""
    for point in dict.fromkeys(thresholds(item, reading)):
        twin, code = widened_twin(point), number_bin(item, reading, point)
        if twin is not None and code is not None and code != number_bin(item, reading, twin):
            yield Rule("equals", code, twin)


def truth_bins(item: Characteristic, reading: ReadOptions) -> dict[str, int]:
    """The bins of true and false, in lower case, in a numeric characteristic that takes them."""
    if not item.bins.is_flag:
        return {}
    codes = {truth.lower(): number_bin(item, reading, float(digit)) for truth, digit in TRUTH_DIGITS.items()}
    return {truth: code for truth, code in codes.items() if code is not None}


def number_bin(item: Characteristic, reading: ReadOptions, value: float) -> int | None:
    """The bin of a raw number, or None for no score."""
    if any(rule.value == value for rule in missing_code_rules(reading)):
        return MISSING
    code = item.lookup.code(value)
    return None if code == item.bins.out_of_range else code


def thresholds(item: Characteristic, reading: ReadOptions) -> list[float]:
    """Every number that a value is compared with."""
    return [rule.value for rule in (*item.rules, *missing_code_rules(reading)) if rule.when in COMPARISONS]


def unused_name(name: str, taken: Iterable[str]) -> str:
    """A name for a column of ours, which gives way to a characteristic: score, or else card_score."""
    keys = set(map(name_key, taken))
    while name_key(name) in keys:
        name = f"card_{name}"
    return name
