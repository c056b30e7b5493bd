"""From a column of raw values to the code of each: its bin, or why it has no score."""

import pyarrow as pa
import pyarrow.compute as pc

from scorecard.binning.bins import Bins
from scorecard.binning.rules import NumberLookup
from scorecard.columns import Ints
from scorecard.data.parsing.arrow import is_text
from scorecard.data.parsing.categories import parse_categories
from scorecard.data.parsing.numbers import DecimalHints, NumberFormat, parse_numbers
from scorecard.labels import TRUTH_DIGITS, name_key


def bin_codes(
    name: str, bins: Bins, raw: pa.Array, number_format: NumberFormat, lookup: NumberLookup | None = None
) -> tuple[Ints, DecimalHints]:
    """The code of each raw value. A characteristic's `lookup` also holds numbers to its declared range."""
    if bins.kind == "categorical":
        return bins.codes(parse_categories(raw, number_format.missing)), DecimalHints()
    numbers = parse_numbers(_truths_as_text(raw, digits=bins.is_flag), number_format)
    codes = (lookup or bins).codes(numbers.values)
    codes[numbers.strays] = bins.not_a_number
    # Unless training saw the sign, nothing says whether its 12% was 12 or 0.12.
    if len(numbers.percents) and name_key(name) not in number_format.percent:
        codes[numbers.percents] = bins.not_a_number
    return codes, numbers.decimal_hints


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
