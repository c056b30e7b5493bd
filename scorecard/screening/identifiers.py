"""Columns that number the loans or the borrowers, and so say only when a record was made."""

import numpy as np

from scorecard.columns import Floats, Ints
from scorecard.data.id_names import BORROWER_NAME, ID_NAME, NUMBER_NAME
from scorecard.screening.names import names_a_measure, words

_ID_WORDS = ("id", "key")

_LEAST_VALUES, _MOST_ROWS_FOR_AN_ID = 20, 20
# A borrower may have a row for each month of several years.
_MOST_ROWS_FOR_A_BORROWER = 50
_NEARLY_ALL = 0.95
_LEAST_STEPS, _STEPS_FOR_A_REPEAT = 50, 25


def identifying_text(name: str, rows: Ints) -> str:
    """Why text with this many `rows` in each level is an identifier; empty if it is not."""
    filled = int(rows.sum())
    if filled >= _LEAST_VALUES and 2 * np.count_nonzero(rows == 1) > filled:
        return "its text is unique in most rows"
    if _named_as_id(name, int(np.count_nonzero(rows)), filled):
        return "it is named as one and has many values"
    return ""


def identifying_numbers(name: str, values: Floats, filled: int) -> str:
    """Why these distinct `values`, from so many `filled` rows, are an identifier; empty if they are not."""
    if _named_as_id(name, len(values), filled):
        reason = "it is named as one and holds many whole numbers"
    elif _in_sequence(values, filled) and not names_a_measure(name):
        reason = "its numbers run in sequence and hardly ever repeat"
    else:
        return ""
    return reason if np.all(values == np.rint(values)) else ""


def _named_as_id(name: str, distinct: int, filled: int) -> bool:
    most_rows = _MOST_ROWS_FOR_A_BORROWER if BORROWER_NAME.search(name) else _MOST_ROWS_FOR_AN_ID
    if distinct < max(_LEAST_VALUES, filled / most_rows):
        return False
    if names_a_measure(name) and words(name)[-1] not in _ID_WORDS:  # DAYS_ID_PUBLISH, but not payment_id
        return False
    return bool(ID_NAME.search(name) or (NUMBER_NAME.search(name) and distinct >= _NEARLY_ALL * filled))


def _in_sequence(values: Floats, filled: int) -> bool:
    """An amount can be unique too, but amounts that often lie one step apart coincide about half as often.

    Serial numbers don't, and that holds in any sample of them.
    """
    repeats = filled - len(values)
    if len(values) <= max(_LEAST_STEPS, _STEPS_FOR_A_REPEAT * repeats):
        return False
    gaps = np.diff(values)
    return bool(np.count_nonzero(gaps == gaps.min()) >= max(_LEAST_STEPS, _STEPS_FOR_A_REPEAT * repeats))
