"""Dates in SAS, Stata and SPSS files: numbers that only their display format tells from amounts.

pyreadstat converts a fixed list of formats. It would leave others, such as MONYY7. or %tm, to pass for amounts.
"""

import re
from collections.abc import Callable
from functools import partial

import numpy as np

from scorecard.columns import Floats

ToDays = Callable[[Floats], Floats]
"""From stored numbers to days since 1970."""

_SECONDS_A_DAY = 86_400


def _counted(origin: str, a_day: int, values: Floats) -> Floats:
    return np.floor(values / a_day) + np.datetime64(origin, "D").astype(int)


def _periods(first_year: int, months: int, values: Floats) -> Floats:
    """The first day of each month, quarter, half-year or year."""
    month = np.floor(np.nan_to_num(values)).clip(-1e9, 1e9) * months + 12 * (first_year - 1970)
    days = month.astype(int).astype("datetime64[M]").astype("datetime64[D]").astype(int)
    return np.where(np.isnan(values), np.nan, days)


def _weeks(values: Floats) -> Floats:
    """Stata's years have 52 weeks, and the first starts on 1 January."""
    years, weeks = np.divmod(np.floor(values), 52)
    return _periods(1960, 12, years) + 7 * weeks


_DAYS_FROM_1960 = partial(_counted, "1960-01-01", 1)
_SAS_MOMENTS = (
    r"DATETIME|DATEAMPM|MDYAMPM|DT(DATE|MONYY|WKDATX|YEAR|YYQC)|([BE]8601|IS8601)(D[NTXZ]|LX)|NLDATM[A-Z]*|[A-Z]{3}DFDT"
)
_SAS_DAYS = (
    r"DATE|DAY|DOWNAME|(DDMMYY|MMDDYY|YYMMDD|MMYY|YYMM|YYQR?)[BCDNPS]?|([BE]8601|IS8601)DA|JULDAY|JULIAN|MONNAME|MONTH"
    r"|MONYY|QTRR?|WEEKDAT[EX]|WEEKDAY|WEEK[UVW]|WORDDAT[EX]|YEAR|YYMON|NLDATE[A-Z]*|[A-Z]{3}DF(DD|DE|DN|DWN|MN|MY|WDX|WKX)"
    r"|MINGUO|NENGO|HDATE|HEBDATE"
)
_WIDTH = r"[0-9]*\.?[0-9]*"
_FORMATS: dict[str, dict[str, ToDays]] = {
    "SAS": {
        rf"(?i)({_SAS_MOMENTS}){_WIDTH}": partial(_counted, "1960-01-01", _SECONDS_A_DAY),
        rf"(?i)({_SAS_DAYS}){_WIDTH}": _DAYS_FROM_1960,
    },
    "Stata": {
        r"%-?t[cC].*": partial(_counted, "1960-01-01", 1000 * _SECONDS_A_DAY),
        r"%-?t?d.*": _DAYS_FROM_1960,
        r"%-?tw.*": _weeks,
        r"%-?tm.*": partial(_periods, 1960, 1),
        r"%-?tq.*": partial(_periods, 1960, 3),
        r"%-?th.*": partial(_periods, 1960, 6),
    },
    "SPSS": {
        rf"([AEJS]?DATE|DATETIME|YMDHMS|MOYR|QYR|WKYR){_WIDTH}": partial(_counted, "1582-10-14", _SECONDS_A_DAY),
    },
}


def date_conversion(program: str, display_format: str | None) -> ToDays | None:
    """None for a format that is not one of dates."""
    formats = _FORMATS[program]
    return next((formats[pattern] for pattern in formats if re.fullmatch(pattern, display_format or "")), None)
