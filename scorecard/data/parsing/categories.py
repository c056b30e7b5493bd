"""Categories, from a column of any type."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from scorecard.columns import Text
from scorecard.data.parsing.arrow import as_mask, as_python, cell_text, is_text, matches
from scorecard.data.parsing.numbers import stored_numbers
from scorecard.labels import DECIMAL_ZERO, category_label, decimal_label

# Printable ASCII is its own label, unless it has an outer space, ends in .0, or is a truth value or 0E-10.
_MAY_CHANGE = rf"[^ -~]|^ | $|\.0+$|^(?i:true|false)$|^{DECIMAL_ZERO}$"


def parse_categories(raw: pa.Array, missing: Sequence[str] = ()) -> Text:
    encoded = _encode(raw)
    levels = encoded.dictionary.cast(pa.string()) if is_text(encoded.dictionary.type) else encoded.dictionary
    labels = _labels(levels)
    blank = as_mask(pc.is_in(labels, pa.array(["", *missing], pa.string())))
    unchanged = (labels is levels or pa.types.is_integer(levels.type)) and not labels.null_count and not blank.any()
    # A dictionary that came with the data may repeat a level.
    if unchanged and (encoded is not raw or len(labels.unique()) == len(labels)):
        return Text(_codes(encoded), labels)
    merged = pc.if_else(blank, None, labels).dictionary_encode()
    recode = _codes(merged)
    return Text(np.append(recode, recode.dtype.type(-1)).take(_codes(encoded)), merged.dictionary)


def _encode(raw: pa.Array) -> pa.DictionaryArray:
    if pa.types.is_dictionary(raw.type):
        return raw
    if pa.types.is_nested(raw.type) or pa.types.is_null(raw.type) or isinstance(raw.type, pa.BaseExtensionType):
        raw = pa.array(map(cell_text, raw.to_pylist()), pa.string())
    return (raw.cast(pa.float32()) if pa.types.is_float16(raw.type) else raw).dictionary_encode()


def _codes(encoded: pa.DictionaryArray) -> np.ndarray:
    indices = encoded.indices
    codes = (indices.cast(pa.int32()).fill_null(-1) if indices.null_count else indices).to_numpy()
    return codes.astype(np.min_scalar_type(-len(encoded.dictionary) - 1), copy=False)


def _labels(levels: pa.Array) -> pa.StringArray:
    """`category_label` of each level. It is called only where it may change something, since ids have many levels."""
    if pa.types.is_integer(levels.type):
        return levels.cast(pa.string())
    if pa.types.is_decimal(levels.type):
        return pa.array([None if level is None else decimal_label(level) for level in levels.to_pylist()], pa.string())
    if pa.types.is_floating(levels.type):
        numbers = stored_numbers(levels)
        return pa.array([None if np.isnan(number) else category_label(number) for number in numbers], pa.string())
    texts = levels if is_text(levels.type) else pa.array(map(cell_text, as_python(levels)), pa.string())
    odd = matches(texts, _MAY_CHANGE)
    if not odd.any():
        return texts
    return pc.replace_with_mask(texts, odd, pa.array(map(category_label, texts.filter(odd).to_pylist()), pa.string()))


def join_texts(parts: Sequence[Text]) -> Text:
    """The parts end to end, with the levels that occur, in sorted order."""
    levels = pa.concat_arrays([part.levels.filter(part.rows_by_level() > 0) for part in parts]).unique().sort()
    codes = []
    for part in parts:
        places = pc.index_in(part.levels, value_set=levels).fill_null(-1).to_numpy()
        codes.append(np.append(places, -1).astype(np.min_scalar_type(-len(levels) - 1)).take(part.codes))
    return Text(np.concatenate(codes), levels)
