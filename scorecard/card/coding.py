"""From a column of raw values to the code of each: its bin, or why it has no score."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from scorecard.binning.bins import Bins
from scorecard.binning.rules import NumberLookup
from scorecard.columns import Ints
from scorecard.data.parsing.arrow import is_text
from scorecard.data.parsing.categories import parse_categories
from scorecard.data.parsing.numbers import DecimalHints, NumberFormat, Numbers, parse_numbers
from scorecard.labels import TRUTH_DIGITS, name_key


def bin_codes(
    name: str, bins: Bins, raw: pa.Array, number_format: NumberFormat, lookup: NumberLookup | None = None
) -> tuple[Ints, DecimalHints]:
    """The code of each raw value. A characteristic's `lookup` also holds numbers to its declared range."""
    if bins.kind == "categorical":
        return bins.codes(parse_categories(raw, number_format.missing)), DecimalHints()
    numbers = input_numbers(name, raw, number_format, digits=bins.is_flag)
    codes = (lookup or bins).codes(numbers.values)
    codes[numbers.strays] = bins.not_a_number
    return codes, numbers.decimal_hints


def input_numbers(name: str, raw: pa.Array, number_format: NumberFormat, *, digits: bool) -> Numbers:
    """A column as a card reads it. With `digits`, true and false are 1 and 0."""
    numbers = parse_numbers(_truths_as_text(raw, digits=digits), number_format)
    # Unless training saw the sign, nothing says whether its 12% was 12 or 0.12.
    if len(numbers.percents) and name_key(name) not in number_format.percent:
        return replace(numbers, strays=np.union1d(numbers.strays, numbers.percents))
    return numbers


def _truths_as_text(raw: pa.Array, *, digits: bool) -> pa.Array:
    """True and false are read alike, stored as such or among text: as 1 and 0 with `digits`, and else as words."""
    if pa.types.is_dictionary(raw.type):
        return pa.DictionaryArray.from_arrays(raw.indices, _truths_as_text(raw.dictionary, digits=digits))
    if pa.types.is_boolean(raw.type):
        raw = raw.cast(pa.string())
    if not digits or not is_text(raw.type):
        return raw
    encoded = raw.cast(pa.string()).dictionary_encode()
    levels = encoded.dictionary
    for truth, digit in TRUTH_DIGITS.items():
        levels = pc.if_else(pc.equal(pc.utf8_lower(pc.utf8_trim_whitespace(levels)), truth.lower()), digit, levels)
    return levels.take(encoded.indices)
