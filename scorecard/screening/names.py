"""The words in a column's name or in a category, in any casing."""

import re
import unicodedata

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")


def words(text: str) -> list[str]:
    """ApprovalFY, approval_fy and "Approval FY 2" all give approval and fy. Accents are dropped."""
    if not text.isascii():
        text = "".join(letter for letter in unicodedata.normalize("NFKD", text) if not unicodedata.combining(letter))
    return [word.lower() for word in _WORD.findall(text)]


def vocabulary(text: str) -> frozenset[str]:
    return frozenset(text.split())


DURATION_WORDS = vocabulary("days weeks months mths years yrs since ago age tenure duration term length elapsed")
AMOUNT_WORDS = vocabulary(
    "amount amt balance bal income salary payment rent price cost fee limit value debt revenue sales turnover spend "
    "total sum avg mean count cnt ratio rate pct score rank per"
)


def names_a_measure(name: str) -> bool:
    return not (DURATION_WORDS | AMOUNT_WORDS).isdisjoint(words(name))
