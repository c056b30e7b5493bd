"""Columns that hold the applicant's age in years."""

import numpy as np

from scorecard.columns import Column, Text
from scorecard.screening.names import vocabulary, words

_AGE = vocabulary("age edad alter idade eta leeftijd applicantage customerage borrowerage clientage")
_OF_A_THING = vocabulary(
    "account acct loan credit trade tradeline line file vehicle car auto property building home house business company "
    "firm card child month months days oldest youngest"
)


def looks_like_age(name: str, column: Column) -> bool:
    named = set(words(name))
    if isinstance(column, Text) or named.isdisjoint(_AGE) or named & _OF_A_THING:
        return False
    low, high = np.nanquantile(column, [0.25, 0.75]) if np.isfinite(column).any() else (0, 0)
    return bool(low >= 16 and high <= 90)
