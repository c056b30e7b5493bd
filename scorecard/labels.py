"""The one spelling of a category, a number and a column name, and the labels that people give columns."""

import re
import unicodedata
from collections import Counter
from collections.abc import Hashable, Mapping
from decimal import Decimal
from functools import lru_cache

_WHOLE = re.compile(r"(-?[0-9]+)\.0+")
DECIMAL_ZERO = "0E-[0-9]+"
"""How Java, Python and Arrow print a zero with seven or more decimal places."""
TRUTH_DIGITS = {"True": "1", "False": "0"}
_DECIMAL_ZERO = re.compile(DECIMAL_ZERO)
_TRUTH = {"true": "True", "false": "False"}


def number_label(value: float) -> str:
    """The shortest text that reads back as this number: 2500, 0.35."""
    value = float(value)
    return str(int(value)) if value.is_integer() and abs(value) < 1e16 else repr(value)


def decimal_label(value: Decimal) -> str:
    """Every digit, since ids come as long decimals, but no exponent and no zeros that end a fraction."""
    text = format(value, "f") if value else "0"
    return text.rstrip("0").rstrip(".") if "." in text else text


def category_label(value: object) -> str:
    """The category that a value belongs to, so that 2, 2.0 and " 2" agree. "007" stays as it is."""
    if isinstance(value, float):
        return number_label(value)
    text = unicodedata.normalize("NFC", str(value).strip())
    if _DECIMAL_ZERO.fullmatch(text):
        return "0"
    whole = _WHOLE.fullmatch(text)
    return whole[1] if whole else _TRUTH.get(text.lower(), text)


@lru_cache(maxsize=2**16, typed=True)
def name_key(name: Hashable) -> str:
    """What two spellings of one column name have in common."""
    return unicodedata.normalize("NFC", " ".join(str(name).split()).casefold())


def one_line(label: str) -> str:
    return " ".join(label.split())


class Labels(dict[str, str]):
    """What a report calls each column. One with no label keeps its name, and those that share one get theirs added."""

    def __init__(self, given: Mapping[str, str | None] | None = None) -> None:
        called = {name: label or name for name, label in (given or {}).items()}
        times = Counter(called.values())
        for name, label in called.items():
            if label != name:
                self[name] = label if times[label] == 1 else f"{label} ({name})"

    def __missing__(self, name: str) -> str:
        return name
