"""Dates, and the periods that they fall in. A parsed date is a number of days since 1970-01-01."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from scorecard.columns import Floats, Ints, Text
from scorecard.data.parsing.arrow import is_date, matches
from scorecard.data.parsing.categories import parse_categories
from scorecard.data.parsing.numbers import NO_VALUE, Numbers
from scorecard.errors import ConfigError, DataError
from scorecard.options import Period
from scorecard.wording import shown

MONTH = (
    r"(jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?"
    r"|sep(t|tember)?|oct(ober)?|nov(ember)?|dec(ember)?)"
)
_TIME = r"[T :][0-9]{1,2}:[0-9]{2}.*$"
LOOKS_LIKE_DATE = (
    r"^(?i:(19|20)[0-9]{2}[-/.][01]?[0-9][-/.][0-3]?[0-9]|(19|20)[0-9]{2}[-/](0[1-9]|1[0-2])"
    r"|[0-3]?[0-9][-/.][0-3]?[0-9][-/.](19|20)?[0-9]{2}|(0?[1-9]|1[0-2])/(19|20)[0-9]{2}"
    rf"|([0-3]?[0-9][- ]?)?{MONTH}[- ]?(19|20)?[0-9]{{2}}|{MONTH} [0-3]?[0-9],? (19|20)[0-9]{{2}})({_TIME}|$)"
)
# Tried on text whose time of day is removed and whose separators are all hyphens.
_FORMATS = {
    r"[0-9]{4}-[0-9]+-[0-9]+": ["%Y-%m-%d"],
    r"[0-9]+-[0-9]+-[0-9]{4}": ["%d-%m-%Y", "%m-%d-%Y"],
    r"[0-9]{1,2}-[0-9]+-[0-9]{2}": ["%d-%m-%y", "%m-%d-%y", "%y-%m-%d"],
    r"[0-9]{4}-[0-9]+": ["%Y-%m"],
    r"[0-9]+-[0-9]{4}": ["%m-%Y"],
    r"(19|20)[0-9]{6}": ["%Y%m%d"],
    r"(19|20)[0-9]{4}": ["%Y%m"],
    r"(19|20)[0-9]{2}": ["%Y"],
    r".*[A-Za-z].*": ["%d-%b-%Y", "%d-%B-%Y", "%d-%b-%y", "%d%b%Y", "%b-%d-%Y", "%B-%d-%Y", "%b-%Y", "%B-%Y", "%b-%y"],
}


@dataclass(frozen=True)
class DateFormat:
    """How a file writes its dates. `given` patterns are the user's and apply to the text as it is."""

    pattern: str = "%Y-%m-%d"
    given: bool = False

    @property
    def ordered(self) -> bool:
        """Whether it settles an order of day and month, which a later file's few dates may not."""
        return self.pattern.startswith(("%d-%m", "%m-%d", "%y-%m"))


def date_texts(raw: pa.Array, missing: tuple[str, ...]) -> Text:
    """The column as text, with the usual tokens for no value taken out."""
    if is_date(raw.type):
        raw = pc.local_timestamp(raw) if getattr(raw.type, "tz", None) else raw
        raw = raw.cast(pa.date32(), safe=False).cast(pa.string())
    return parse_categories(raw, (*missing, *NO_VALUE, *map(str.upper, NO_VALUE), "NaT", "None"))


def bare_dates(texts: pa.StringArray) -> pa.StringArray:
    return pc.replace_substring_regex(pc.replace_substring_regex(texts, _TIME, ""), r"[-/., ]+", "-")


def distinct_days(raw: pa.Array, missing: tuple[str, ...]) -> set[str]:
    return set(bare_dates(date_texts(raw, missing).levels).unique().to_pylist())


def find_format(name: str, days: set[str], given: str | None) -> DateFormat:
    """The format that explains the most of these `distinct_days`. Two that explain as many are refused."""
    if given:
        return DateFormat(given, given=True)
    texts = pa.array(sorted(days), pa.string())
    explained = {
        pattern: int(np.isfinite(_days(shaped, pattern)).sum())
        for shape, patterns in _FORMATS.items()
        if len(shaped := texts.filter(pc.match_substring_regex(texts, f"^{shape}$")))
        for pattern in patterns
    }
    best = [pattern for pattern, count in explained.items() if count == max(explained.values()) > 0]
    if len(best) > 1 and "%m" in best[0]:
        raise DataError(
            f"{name}: the order of day and month in dates such as {shown(texts[0].as_py().replace('-', '/'))} is "
            'ambiguous. Set data.date_format to match the file: "%d/%m/%Y" is day first and "%m/%d/%Y" month first. '
            "Write %y for a year of two digits."
        )
    return DateFormat(best[0]) if best else DateFormat()


def parse_dates(raw: pa.Array, form: DateFormat, missing: tuple[str, ...] = ()) -> Numbers:
    text = date_texts(raw, missing)
    form = DateFormat() if is_date(raw.type) else form
    days = _days(bare_dates(text.levels), form.pattern)
    if form.given:
        timeless = pc.replace_substring_regex(text.levels, _TIME, "")
        for better in (_days(timeless, form.pattern), _days(*_without_zone(text.levels, form.pattern))):
            days = np.where(np.isnan(better), days, better)
    # Real dates and ISO text mean one thing whatever the format of the rest.
    iso = np.isnan(days) & matches(text.levels, r"^[0-9]{4}-[0-9]{2}-[0-9]{2}")
    if iso.any():
        days[iso] = _days(bare_dates(text.levels.filter(iso)), "%Y-%m-%d")
    values = np.append(days, np.nan)[text.codes]
    return Numbers(values, np.flatnonzero(np.isnan(values) & (text.codes >= 0)))


def _without_zone(texts: pa.StringArray, pattern: str) -> tuple[pa.StringArray, str]:
    """The day is the one written. In UTC, late on the 31st could fall in the next month."""
    if not pattern.endswith("%z"):
        return texts, pattern
    return pc.replace_substring_regex(texts, r" ?(Z|[-+][0-9]{2}:?[0-9]{2})$", ""), pattern[:-2].rstrip()


def _days(texts: pa.StringArray, pattern: str) -> Floats:
    try:
        moments = pd.to_datetime(texts.to_pandas(), format=pattern, errors="coerce", utc=True)
    except (ValueError, re.error) as error:
        raise ConfigError(f'data.date_format: {error}. An example is "%d/%m/%Y".') from None
    days = moments.dt.tz_localize(None).to_numpy().astype("datetime64[D]")
    return np.where(np.isnat(days), np.nan, days.astype(float))


def are_packed_dates(values: Floats) -> bool:
    """Whether all these numbers read as YYYYMMDD, or all as YYYYMM."""
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    daily = low >= 1900_01_01 and high <= 2100_12_31
    if not daily and not (low >= 1900_01 and high <= 2100_12):
        return False
    values = values[~np.isnan(values)]
    month, day = (values // 100 % 100, values % 100) if daily else (values % 100, np.ones(1))
    return bool(np.all(values == np.rint(values)) and np.all((month >= 1) & (month <= 12) & (day >= 1) & (day <= 31)))


NO_MONTH = np.iinfo(np.int32).max


def months(days: Floats) -> Ints:
    """Months since January 1970, or NO_MONTH."""
    dates = np.nan_to_num(days).astype("datetime64[D]")
    return np.where(np.isnan(days), NO_MONTH, dates.astype("datetime64[M]").astype(int))


def choose_period(seen: list[int], asked: Period | None) -> Period:
    """Unless one is asked for, the finest period that keeps a table of these months short."""
    known = [month for month in seen if month != NO_MONTH]
    if asked or len(set(known)) <= 24:
        return asked or "month"
    return "quarter" if len({month // 3 for month in known}) <= 24 else "year"


def period_label(month: int, period: Period) -> str:
    if month == NO_MONTH:
        return "No date"
    year, index = 1970 + month // 12, month % 12
    return {"month": f"{year}-{index + 1:02}", "quarter": f"{year}-Q{index // 3 + 1}", "year": str(year)}[period]
