"""Numbers, as files and people write them."""

import math
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from scorecard.columns import POWERS_OF_TEN, Floats, Ints, Mask
from scorecard.data.parsing.arrow import as_mask, as_python, cell_text, holds_byte, is_number, is_text, matches
from scorecard.errors import DataError
from scorecard.labels import name_key
from scorecard.options import ReadOptions
from scorecard.wording import shown

NO_VALUE = ("", "na", "n/a", "n.a.", "null", "none", "nan", "<na>", "?", ".", "#n/a", "#na", "\\n")

_PLAIN = r"^[-+]?(([0-9]+\.?[0-9]*|\.[0-9]+)(e[-+]?[0-9]+)?|inf|infinity)$"
# Groups of two come before the last group of three in Indian numbers.
_GROUPED = {
    ".": r"^[-+]?[1-9][0-9]{0,2}((,[0-9]{3})+|(,[0-9]{2})+,[0-9]{3})(\.[0-9]*)?$",
    ",": r"^[-+]?[1-9][0-9]{0,2}(\.[0-9]{3})+(,[0-9]*)?$",
}
_SPACED = r"^[-+]?[0-9]{1,3}([\pZ'’][0-9]{3})+([.,][0-9]*)?$"
_CURRENCY = r"^([-+(]?)\pZ?\p{Sc}\pZ*|\pZ*\p{Sc}$"
_USUAL_TOKENS = pa.array([*NO_VALUE, *map(str.upper, NO_VALUE)])
_NAN = r"^[-+]?nan(\([0-9a-z_]*\))?$"  # all that Arrow's cast takes for NaN
_EITHER = re.compile(r"[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}")
_FLOAT32_BITS = 24
# Halves, quarters and eighths are exact in any float, and are amounts in their own right.
_EIGHTHS = 8


@dataclass(frozen=True)
class NumberFormat:
    """How a file writes its numbers.

    `decimal` settles values such as 1,234 and 1.234. While it is None, the first is not a number.

    A value that only one mark explains is read that way, unless the user gave the mark and so made it `strict`.
    """

    decimal: str | None = None
    strict: bool = False
    missing: tuple[str, ...] = ()
    percent: frozenset[str] = frozenset()
    """In scoring, the `name_key` of each column whose values may have a percent sign."""

    @classmethod
    def for_scoring(cls, reading: ReadOptions, decimal: str | None, *, strict: bool = False) -> "NumberFormat":
        return cls(decimal, strict, reading.missing, frozenset(map(name_key, reading.percent)))

    @cached_property
    def missing_numbers(self) -> list[float]:
        return [float(token) for token in self.missing if re.match(_PLAIN, token.lower())]


@dataclass(frozen=True)
class DecimalHints:
    """What values say about the decimal mark: an example of each kind of value, by its mark."""

    proven: dict[str, str] = field(default_factory=dict)
    ambiguous: dict[str, str] = field(default_factory=dict)

    def __add__(self, other: "DecimalHints") -> "DecimalHints":
        return DecimalHints(other.proven | self.proven, other.ambiguous | self.ambiguous)

    def decimal(self, usual: str | None, learned: str | None = None) -> str | None:
        """The mark that these values prove; failing that the one `learned` from other data, or the `usual` one."""
        if self.proven:
            return next(iter(self.proven)) if len(self.proven) == 1 else learned
        if learned == "," and usual == "." and "." in self.ambiguous:
            return None
        return learned or (usual if "," not in self.ambiguous else None)


@dataclass(frozen=True)
class Numbers:
    """A column parsed as numbers.

    `values` is NaN where there is no value, and at `strays`: the rows whose value is not a number.
    """

    values: Floats
    strays: Ints = field(default_factory=lambda: np.empty(0, int))
    decimal_hints: DecimalHints = DecimalHints()
    percents: Ints = field(default_factory=lambda: np.empty(0, int))
    """The rows whose value has a percent sign."""

    @cached_property
    def filled(self) -> int:
        return len(self.values) - int(np.count_nonzero(np.isnan(self.values)))


def refuse_ambiguous(title: str, decimal_hints: Mapping[str, DecimalHints]) -> None:
    """For numbers read with no decimal mark settled."""
    for name, found in decimal_hints.items():
        for example in found.ambiguous.values():
            raise DataError(
                f"{title}: {shown(example)} in {name} is ambiguous, since its mark may be for decimals or for "
                'thousands. Set data.decimal to the file\'s decimal mark, "." or ",".'
            )


def parse_numbers(raw: pa.Array, number_format: NumberFormat) -> Numbers:
    numbers = _parse(raw, number_format)
    if not pa.types.is_integer(raw.type) and not pa.types.is_float32(raw.type):
        numbers = replace(numbers, values=_restored(numbers.values))
    if number_format.missing_numbers:
        values = np.where(np.isin(numbers.values, number_format.missing_numbers), np.nan, numbers.values)
        return replace(numbers, values=values)
    return numbers


def _parse(raw: pa.Array, number_format: NumberFormat) -> Numbers:
    if pa.types.is_dictionary(raw.type):
        return _by_level(raw, _parse(raw.dictionary, number_format))
    if is_text(raw.type):
        return _from_text(raw.cast(pa.string()), number_format)
    if pa.types.is_decimal(raw.type):
        return Numbers(_floats(raw.cast(pa.string())))
    if is_number(raw.type) or pa.types.is_boolean(raw.type) or pa.types.is_null(raw.type):
        return Numbers(stored_numbers(raw))
    if pa.types.is_duration(raw.type):
        return Numbers(raw.to_numpy(zero_copy_only=False) / np.timedelta64(1, "D"))
    return _from_text(pa.array(map(cell_text, as_python(raw)), pa.string()), number_format)


def stored_numbers(raw: pa.Array) -> Floats:
    """The values of a column that is stored as integers, floats or truth values."""
    return _widen(raw.to_numpy(zero_copy_only=False)) if pa.types.is_float32(raw.type) else _floats(raw)


def was_float32(value: float) -> bool:
    """Whether a number looks like 0.699999988079071: a float32 that pandas or a database has widened."""
    fits = (math.frexp(value)[0] * 2**_FLOAT32_BITS).is_integer()
    return fits and abs(value) < 2**_FLOAT32_BITS and not float(value * _EIGHTHS).is_integer()


def widened_twin(value: float) -> float | None:
    """The other number that is read as this one, if there is one: 0.699999988079071 for 0.7."""
    with np.errstate(over="ignore"):
        wide = float(np.float32(value))
    return wide if wide != value and _restored(np.array([wide]))[0] == value else None


def _restored(values: Floats) -> Floats:
    """Each number that `was_float32` as the short decimal that it stood for."""
    with np.errstate(over="ignore"):
        narrow = values.astype(np.float32)
    fits = narrow == values
    if np.count_nonzero(fits) > len(values) // 8:  # whole numbers, most likely, which are quicker to rule out first
        fits &= narrow != np.rint(narrow)
    rows = np.flatnonzero(fits)
    eighths = values[rows] * _EIGHTHS
    rows = rows[eighths > np.floor(eighths)]
    if len(rows) and ((short := _widen(narrow[rows])) != values[rows]).any():
        values = values.copy()
        values[rows] = short
    return values


def _floats(raw: pa.Array) -> Floats:
    return raw.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False)


def _widen(narrow: np.ndarray) -> Floats:
    """The short decimal that each float32 stands for: 0.7 must not become 0.699999988 and fall below a cut at 0.7."""
    wide = narrow.astype(float)
    rows = np.flatnonzero(np.isfinite(narrow) & (narrow != np.rint(narrow)))
    power = np.floor(np.log10(np.abs(wide[rows]))).astype(int)
    for digits in (6, 7, 8, 9):
        scale = POWERS_OF_TEN.take(digits - 1 - power, mode="clip")
        rounded = np.rint(wide[rows] * scale) / scale
        same = rounded.astype(np.float32) == narrow[rows]
        wide[rows[same]] = rounded[same]
        rows, power = rows[~same], power[~same]
    return wide


def _from_text(texts: pa.StringArray, number_format: NumberFormat) -> Numbers:
    """Plain numbers take one cast. Anything else is worked out once for each distinct value."""
    dotted = holds_byte(texts, b".")
    proof = dotted and number_format.decimal != "," and _proof_of_dot(texts)
    if (proof or not dotted) and (values := _cast(texts)) is not None:
        return Numbers(values, decimal_hints=DecimalHints({".": proof} if proof else {}))
    encoded = texts.dictionary_encode()
    return _by_level(encoded, _from_any_text(encoded.dictionary, number_format))


def _proof_of_dot(texts: pa.StringArray) -> str | None:
    """An early value, such as 0.5, whose dot can only be a decimal point."""
    for size in (8, 2048):
        for text in texts[:size].to_pylist():
            if text and "." in text and re.match(_PLAIN, text) and not _EITHER.fullmatch(text):
                return text
    return None


def _cast(texts: pa.StringArray) -> Floats | None:
    """The numbers, if every value is a plain number or a usual token for none."""
    for attempt in (lambda part: part, lambda part: pc.if_else(pc.is_in(part, _USUAL_TOKENS), None, part)):
        with suppress(pa.ArrowInvalid):
            # A cast that fails is slow, so the first rows are tried first.
            _floats(attempt(texts[:256]))
            return _floats(attempt(texts))
    return None


def _by_level(encoded: pa.DictionaryArray, levels: Numbers) -> Numbers:
    codes = encoded.indices.cast(pa.int32()).fill_null(-1).to_numpy()
    strays, percents = (
        np.flatnonzero(np.isin(codes, at)) if len(at) else at for at in (levels.strays, levels.percents)
    )
    return Numbers(np.append(levels.values, np.nan)[codes], strays, levels.decimal_hints, percents)


def _from_any_text(raw: pa.StringArray, number_format: NumberFormat) -> Numbers:
    texts = pc.utf8_lower(pc.utf8_trim_whitespace(raw))
    blank = as_mask(pc.is_in(texts, pa.array([*NO_VALUE, *(token.lower() for token in number_format.missing)])))
    blank |= matches(texts, _NAN)
    percent = as_mask(pc.ends_with(texts, "%"))
    bare = _bare(texts)
    dot, comma = _read(bare, ".", percent), _read(bare, ",", percent)
    has_dot, has_comma = ~np.isnan(dot) & ~blank, ~np.isnan(comma) & ~blank
    either = has_dot & has_comma & (dot != comma)
    decimal_hints = DecimalHints(
        _examples(raw, {".": has_dot & ~has_comma, ",": has_comma & ~has_dot}),
        _examples(raw, {mark: either & as_mask(pc.match_substring(bare, mark)) for mark in ".,"}),
    )
    first, second = (comma, dot) if number_format.decimal == "," else (dot, comma)
    values = first if number_format.strict else np.where(np.isnan(first), second, first)
    if number_format.decimal is None:
        values = np.where(either & as_mask(pc.match_substring(bare, ",")), np.nan, values)
    values = np.where(blank, np.nan, values)
    return Numbers(values, np.flatnonzero(np.isnan(values) & ~blank), decimal_hints, np.flatnonzero(percent))


def _bare(texts: pa.StringArray) -> pa.StringArray:
    """Without currency and percent signs or spaces between thousands, and with any kind of minus in front."""
    texts = pc.replace_substring(texts, "−", "-")
    texts = pc.replace_substring_regex(texts, _CURRENCY + r"|\pZ*%$", r"\1")
    texts = pc.replace_substring_regex(texts, r"^\(([0-9.,\pZ]+)\)$|^([0-9.,\pZ]+)-$", r"-\1\2")
    return pc.if_else(matches(texts, _SPACED), pc.replace_substring_regex(texts, r"[\pZ'’]", ""), texts)


def _read(texts: pa.StringArray, decimal: str, percent: Mask) -> Floats:
    """Each value if `decimal` is its decimal mark, or NaN where it can't be."""
    thousands = "," if decimal == "." else "."
    possible = matches(texts, _GROUPED[decimal]) | ~as_mask(pc.match_substring(texts, thousands))
    plain = pc.replace_substring(pc.replace_substring(texts, thousands, ""), ",", ".")
    if percent.any():
        # An exponent gives the float nearest to the decimal, which a division may not.
        plain = pc.if_else(percent, pc.binary_join_element_wise(plain, "e-2", ""), plain)
    return _floats(pc.if_else(possible & matches(plain, _PLAIN), plain, None))


def _examples(raw: pa.StringArray, masks: dict[str, Mask]) -> dict[str, str]:
    return {mark: raw[int(mask.argmax())].as_py().strip() for mark, mask in masks.items() if mask.any()}
