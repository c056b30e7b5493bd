"""Dates held as numbers or as labels. New applicants all lie beyond the last one that a card was fitted on."""

import re
from collections.abc import Sequence

import numpy as np

from scorecard.columns import Floats, Mask
from scorecard.data.parsing.dates import MONTH
from scorecard.screening.names import DURATION_WORDS, names_a_measure, vocabulary, words

_DATE_WORDS = vocabulary("date dt dte datetime timestamp dob datum fecha")
_GLUED_DATE = re.compile(r"(?<!to)(?<!man)(?<!candi)(?<!vali)(?<!consoli)date$|^dateof")
# The highest number that each takes within a year.
_PERIODS = {"quarter": 4, "qtr": 4, "month": 12, "mth": 12, "week": 53}
_UNITS = vocabulary("year yr fy period day") | set(_PERIODS)
_EVENTS = vocabulary(
    "app appl application applied approval approved orig origination originated issue issued open opened opening "
    "book booked booking start created creation disbursal disbursement disbursed decision snapshot observation obs "
    "report reporting vintage cohort calendar fiscal"
)
_FILLERS = vocabulary("of loan account id no num number index on at")
# month_on_book is a duration and num_app_month a count, though each has only words of time.
_COUNT_NAME = re.compile(r"\bon book\b|^(?:no|num|number) ")
_TIME_ENDINGS = vocabulary("time ts epoch d day opened created")
_TIME_WORDS = _UNITS | _EVENTS | _TIME_ENDINGS

# Allows for stray values and placeholders.
_MOST = 0.9
_FIRST_YEAR, _LAST_YEAR = 1900, 2060
# From 1979 in SAS, which counts from 1960, to 2050 in Excel, which counts from 1900. Unix days lie between.
_DAY_NUMBERS = (7_000, 55_000)
# A column that is named as a date can go further back, as dates of birth do.
_ANY_DAY_NUMBERS, _LEAST_DAY_NUMBER_REACHED = (-25_000, 80_000), 3_000
# From 1990 in Unix to 2042 in SAS.
_EPOCH_SECONDS = (6.3e8, 2.6e9)

_YEAR, _GAP = r"(?:19|20)\d\d", "[ ,./'_-]*"
_ANY_YEAR, _MONTH_NUMBER = rf"(?:fy{_GAP})?(?:19|20)?\d\d", r"(?:0?[1-9]|1[0-2])"
_PART = rf"(?:(?:q|qtr|quarter){_GAP}[1-4]|[1-4]q|h[12]|{MONTH})"
_PERIOD_LABEL = re.compile(
    rf"{_PART}{_GAP}{_ANY_YEAR}|{_ANY_YEAR}{_GAP}{_PART}|{MONTH}"
    rf"|(?:fy|cy){_GAP}(?:19|20)?\d\d(?:[/-]\d\d)?|{_YEAR}{_GAP}[mw]\d\d?"
    rf"|{_YEAR}[ ./_-]{_MONTH_NUMBER}(?:[./-]\d\d?(?:[ t].*)?)?|(?:\d\d?[./-])?\d\d?[./-]{_YEAR}"
    rf"|{_YEAR}[/-](?:19|20)?\d\d|\d\d?{_GAP}{MONTH}{_GAP}{_ANY_YEAR}(?:[ :].*)?",
    re.IGNORECASE,
)
# Q1 to Q4 can be quartiles, so these need a name that speaks of time.
_PART_LABEL = re.compile(rf"{_PART}|[a-z]+{_GAP}{_YEAR}", re.IGNORECASE)
_NUMBER_LABEL = re.compile(r"-?\d+(?:\.\d+)?")


def dates_in_text(name: str, levels: Sequence[str], weight: Floats) -> str:
    """The form of date that these levels take; empty if none."""
    if len(levels) < 2:
        return ""
    timed = _named_as_date(name) or _speaks_of_time(name)
    labelled = [bool(_PERIOD_LABEL.fullmatch(level) or (timed and _PART_LABEL.fullmatch(level))) for level in levels]
    if _mostly(np.array(labelled), weight):
        return "calendar periods"
    numeric = np.array([bool(_NUMBER_LABEL.fullmatch(level)) for level in levels])
    if timed and _mostly(numeric, weight):
        values = np.array(levels)[numeric].astype(float)
        order = np.argsort(values)
        return dates_in_numbers(name, values[order], weight[numeric][order])
    return ""


def dates_in_numbers(name: str, values: Floats, weight: Floats) -> str:
    """The form of date that these distinct, rising values take; empty if none. Zero stands for no date."""
    dated = _named_as_date(name)
    # In payment_year the values decide; in payment_amount they don't.
    if len(values) < 2 or (names_a_measure(name) and not dated and _UNITS.isdisjoint(words(name))):
        return ""
    if _counts_periods(name, values):
        return "numbered periods"
    values, weight = values[values != 0], weight[values != 0]
    if len(values) < 2:
        return ""
    timed, most = dated or _speaks_of_time(name), _MOST * weight.sum()

    def within(low: float, high: float) -> bool:
        return bool(weight[values.searchsorted(low) : values.searchsorted(high, "right")].sum() >= most)

    # Amounts on a price list are round, and dates are not.
    if not timed and (values.max() < _FIRST_YEAR or _mostly(values[:100] % 10 == 0, weight[:100])):
        return ""
    if within(_FIRST_YEAR, _LAST_YEAR) and (timed or _mostly(values % 1 == 0, weight)):
        return "years"
    for form, scale, parts in (("quarters", 10, 4), ("months", 100, 12), ("days", 10_000, 1231)):
        in_years = within(_FIRST_YEAR * scale, _LAST_YEAR * scale)
        if in_years and _mostly(np.isin(values % scale, np.arange(1, parts + 1)), weight):
            return f"years with their {form}"
    # Amounts can lie in the ranges below, so the name must leave no doubt.
    if not (dated or _names_only_time(name)):
        return ""
    if any(within(_EPOCH_SECONDS[0] * scale, _EPOCH_SECONDS[1] * scale) for scale in (1, 1e3, 1e6, 1e9)):
        return "timestamps"
    if dated:
        days = within(*_ANY_DAY_NUMBERS) and values.max() >= _LEAST_DAY_NUMBER_REACHED
    else:
        days = within(*_DAY_NUMBERS) and not _mostly(values % 10 == 0, weight)
    return "day numbers, as Excel, SAS and Unix count them" if days else ""


def _mostly(holds: Mask, weight: Floats) -> bool:
    return bool(weight[holds].sum() >= _MOST * weight.sum())


def _named_as_date(name: str) -> bool:
    """last_payment_date is; days_since_open_date and paid_to_date are not."""
    found = words(name)
    if not found or not DURATION_WORDS.isdisjoint(found) or found[-2:] == ["to", "date"]:
        return False
    if found[-1] in _DATE_WORDS or found[0] in _DATE_WORDS or _GLUED_DATE.search(found[-1]):
        return True
    return not _DATE_WORDS.isdisjoint(found) and not names_a_measure(name)


def _speaks_of_time(name: str) -> bool:
    return not _TIME_WORDS.isdisjoint(words(name))


def _names_only_time(name: str) -> bool:
    """opened_on, event_time and last_pymnt_d do; open_to_buy and wage_month don't."""
    found = words(name)
    if not _speaks_of_time(name) or not DURATION_WORDS.isdisjoint(found):
        return False
    return set(found) <= _TIME_WORDS | _FILLERS or (found[-1] in _TIME_ENDINGS and "per" not in found)


def _counts_periods(name: str, values: Floats) -> bool:
    """origination_month does, whatever it counts from. A bare `month` may be the term, unless it runs from 1 to 12."""
    if _COUNT_NAME.search(" ".join(words(name))):
        return False
    found = set(words(name)) - _FILLERS
    units = found & _UNITS
    if not units or not found <= _UNITS | _EVENTS:
        return False
    if found & _EVENTS and units.isdisjoint({"day", "period"}):
        return True
    return any(values.min() == 1 and values.max() <= _PERIODS[unit] for unit in units & set(_PERIODS))
