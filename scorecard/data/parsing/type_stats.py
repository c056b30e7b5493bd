"""What a column's values say about its type. Evidence from batches adds up, so that row order can't matter."""

import math
from dataclasses import dataclass
from itertools import islice
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from scorecard.columns import Text
from scorecard.data.parsing.arrow import holds_byte, is_date, is_text, matches, string_bytes
from scorecard.data.parsing.dates import LOOKS_LIKE_DATE, MONTH, are_packed_dates
from scorecard.data.parsing.numbers import DecimalHints, NumberFormat, Numbers, parse_numbers

Type = Literal["numeric", "categorical", "date"]

FEW_VALUES = 20
_FEW_WORDS = 5
_WITH_UNIT = r"^[-+]?[0-9][0-9.,]*\pZ+[A-Za-z]+$|^[A-Z]{3}\pZ+[-+]?[0-9][0-9.,]*$"
MAYBE_NOT_A_WORD = rf"^[^A-Za-z]|^[A-Z]{{3}}\pZ|^(?i:n.?a.?|null|none|inf|infinity|{MONTH}[- ]?[0-9].*)$"


@dataclass(frozen=True)
class TypeStats:
    """Counts of rows, by what they hold."""

    numbers: int = 0
    words: int = 0
    tokens: int = 0
    """Such as NA: no value among numbers, but a category among words."""
    dates: int = 0
    with_units: int = 0
    percents: int = 0
    zero_padded: int = 0
    stored_as_text: int = 0
    stored_as_category: int = 0
    distinct: frozenset[float | str] = frozenset()
    """Distinct numbers, with or without units, until there are more than FEW_VALUES."""
    distinct_words: frozenset[str] = frozenset()
    """Until there are more than _FEW_WORDS."""
    decimal_hints: DecimalHints = DecimalHints()

    def __add__(self, other: "TypeStats") -> "TypeStats":
        sums = {name: value + vars(other)[name] for name, value in vars(self).items() if "distinct" not in name}
        return TypeStats(
            **sums,
            distinct=self.distinct if self.many else self.distinct | other.distinct,
            distinct_words=frozenset(sorted(self.distinct_words | other.distinct_words)[: _FEW_WORDS + 1]),
        )

    @property
    def many(self) -> bool:
        return len(self.distinct) > FEW_VALUES

    @property
    def empty(self) -> bool:
        return not (self.numbers or self.words or self.tokens)

    @property
    def codes(self) -> bool:
        """Whole numbers with leading zeros, more often than a slip of the hand explains."""
        return self.zero_padded > 0.01 * self.numbers and not self.decimal_hints.proven

    def type(self, *, typed: bool) -> Type:
        """Numbers with a few words among them are numeric, so that the words are refused and not made categories."""
        filled = self.numbers + self.words
        if 2 * self.dates > filled:
            return "date"
        if self.stored_as_category or self.codes or (self.tokens and not filled):
            return "categorical"
        if typed and self.stored_as_text and not self.many and not self.words:
            return "categorical"
        # Amounts stay amounts even where most rows say "unknown".
        amounts = 2 * (self.numbers + self.with_units) > filled or len(self.distinct_words) <= _FEW_WORDS
        return "numeric" if (self.many and amounts) or self.words <= 0.05 * filled else "categorical"


def of_numbers(raw: pa.Array, numbers: Numbers) -> TypeStats:
    """For a column that was parsed as numbers and has some, and no strays."""
    filled, text = numbers.filled, is_text(raw.type)
    return TypeStats(
        numbers=filled,
        percents=len(numbers.percents),
        dates=filled if filled and _may_be_packed(numbers.values) else 0,
        zero_padded=int(_zero_padded(raw.cast(pa.string())).sum()) if text and not numbers.decimal_hints.proven else 0,
        stored_as_text=filled if text else 0,
        stored_as_category=filled if _is_category(raw.type) else 0,
        distinct=_some_distinct(numbers.values) if text else frozenset(),
        decimal_hints=numbers.decimal_hints,
    )


def of_dates(raw: pa.Array) -> TypeStats:
    """For a column that is stored as dates, whose values need no look."""
    filled = len(raw) - raw.null_count
    return TypeStats(words=filled, dates=filled)


def of_categories(raw: pa.Array, text: Text, number_format: NumberFormat) -> TypeStats:
    filled = int(np.count_nonzero(text.codes >= 0))
    if is_date(raw.type) or _is_category(raw.type):
        return TypeStats(words=filled, dates=filled if is_date(raw.type) else 0, stored_as_category=filled)
    # Most levels of most text columns are plain words, which need no closer look.
    plain = ~matches(text.levels, MAYBE_NOT_A_WORD)
    some_words = _some_words(text.levels, np.flatnonzero(plain))
    if plain.all():
        return TypeStats(words=filled, stored_as_text=filled, distinct_words=some_words)
    levels, rows = text.levels.filter(~plain), text.rows_by_level()[~plain]
    words = filled - int(rows.sum())
    parsed = parse_numbers(levels, NumberFormat(number_format.decimal or ".", missing=number_format.missing))
    number, with_unit = ~np.isnan(parsed.values), matches(levels, _WITH_UNIT)
    count, strays = int(rows[number].sum()), int(rows[parsed.strays].sum())
    packed = count if count and are_packed_dates(parsed.values) else 0
    return TypeStats(
        numbers=count,
        words=words + strays,
        tokens=int(rows.sum()) - count - strays,
        dates=packed + int(rows[matches(levels, LOOKS_LIKE_DATE) & ~number].sum()),
        with_units=int(rows[with_unit].sum()),
        zero_padded=int(rows[number & _zero_padded(levels)].sum()),
        stored_as_text=count + words + strays if is_text(raw.type) else 0,
        distinct=_some_distinct(parsed.values) | frozenset(levels.filter(with_unit)[: FEW_VALUES + 1].to_pylist()),
        distinct_words=some_words | _some_words(levels, parsed.strays),
        decimal_hints=parsed.decimal_hints,
    )


def _some_words(levels: pa.StringArray, words: np.ndarray) -> frozenset[str]:
    return frozenset(levels.take(words[: _FEW_WORDS + 1]).to_pylist())


def _is_category(kind: pa.DataType) -> bool:
    return pa.types.is_dictionary(kind) or pa.types.is_boolean(kind)


def _may_be_packed(values: np.ndarray) -> bool:
    return not np.any(values[:8] < 1900_01) and are_packed_dates(values)


def _some_distinct(values: np.ndarray) -> frozenset[float | str]:
    found = {value for value in values[:64].tolist() if not math.isnan(value)}
    if len(found) <= FEW_VALUES:
        distinct = pc.unique(pa.array(values))[: FEW_VALUES + 2].to_pylist()  # NaN may be one of them
        found = {value for value in distinct if not math.isnan(value)}
    return frozenset(islice(found, FEW_VALUES + 1))


def _zero_padded(texts: pa.StringArray) -> np.ndarray:
    """Values such as 007: codes, which would lose their zeros as numbers."""
    offsets, data = string_bytes(pc.utf8_ltrim_whitespace(texts) if holds_byte(texts, b" ") else texts)
    if not len(data):
        return np.zeros(len(texts), bool)
    padded = data.take(offsets[:-1], mode="clip") == ord("0")
    rows = np.flatnonzero(padded)
    second = data.take(offsets[rows] + 1, mode="clip")
    padded[rows] = (offsets[rows + 1] - offsets[rows] > 1) & (second >= ord("0")) & (second <= ord("9"))
    return padded
