"""The heading and number format of each column that a report shows. Formats are written as in Excel."""

import math
from collections.abc import Hashable, Iterable
from decimal import ROUND_HALF_UP, Decimal, localcontext
from typing import Any

import pandas as pd

from scorecard.evaluation.performance import NAMES

COUNT, WHOLE, PERCENT, FINE_PERCENT, RATIO, FINE, TENTHS = "#,##0", "0", "0.0%", "0.00%", "0.000", "0.0000", "#,##0.0"
P_VALUE = '[<0.0001]"< 0.0001";0.0000'
SIGNED = "+0.0;-0.0;0.0"

_RATES = ("mean_pd", "bad_rate", "approval_rate", "approved_bad_rate")
_PERCENTS = (*_RATES, "accuracy", "error_rate", "precision", "recall", "specificity")
FIGURES = {key: (title, PERCENT if key in _PERCENTS else RATIO) for key, title in NAMES.items()}
FIGURE_FORMATS = [number_format for _, number_format in FIGURES.values()]
COLUMNS: dict[str, tuple[str, str]] = FIGURES | {
    "count": ("Count", COUNT),
    "rows": ("Rows", COUNT),
    "good": ("Good", COUNT),
    "bad": ("Bad", COUNT),
    "bads": ("Bad", COUNT),
    "share": ("Share", PERCENT),
    "good_share": ("Share of goods", PERCENT),
    "bad_share": ("Share of bads", PERCENT),
    "missing": ("Missing", PERCENT),
    "woe": ("WOE", RATIO),
    "iv": ("IV", FINE),
    "iv_all": ("IV, all rows", FINE),
    "iv_train": ("IV, train", FINE),
    "iv_test": ("IV, test", FINE),
    "gini_with": ("Gini with", FINE),
    "gini_without": ("Gini without", FINE),
    "gini_cost": ("Cost in Gini", FINE),
    "gini_change": ("Gini added", FINE),
    "substitute": ("Best substitute", "General"),
    "swap_cost": ("Swap's cost in Gini", FINE),
    "cluster": ("Cluster", WHOLE),
    "missing_share": ("Missing", PERCENT),
    "special_share": ("Special codes", PERCENT),
    "most_missing": ("Highest share missing", PERCENT),
    "size": ("Characteristics", WHOLE),
    "within_chance": ("Within chance of the best", "General"),
    **{f"iv_{bins}_bins": (f"IV at {bins} bins", FINE) for bins in (5, 10, 15, 20)},
    **{f"count_{side}": (f"Count, {side}", COUNT) for side in ("train", "test")},
    **{f"bad_rate_{side}": (f"Bad rate, {side}", PERCENT) for side in ("train", "test")},
    **{f"woe_{side}": (f"WOE, {side}", RATIO) for side in ("train", "test")},
    "points": ("Points", WHOLE),
    "point_range": ("Range of points", WHOLE),
    "cutoff": ("Cut-off", WHOLE),
    "pd": ("PD", FINE_PERCENT),
    "figure": ("Figure", RATIO),
    "chosen_in_folds": ("Chosen in folds", "0%"),
    "chosen_in_refits": ("Chosen in refits", "0%"),
    "coefficient": ("Coefficient", FINE),
    "std_error": ("Standard error", FINE),
    "chi_square": ("Wald chi-square", TENTHS),
    "df": ("Degrees of freedom", TENTHS),
    "p_value": ("p-value", P_VALUE),
    "vif": ("VIF", "0.00"),
    "psi": ("PSI", RATIO),
    "by_chance": ("PSI by chance", RATIO),
    "moved": ("Points moved", SIGNED),
    "mean_score": ("Mean score", TENTHS),
    "expected": ("Share in development", PERCENT),
    "actual": ("Share now", PERCENT),
    "predicted": ("Mean PD", FINE_PERCENT),
    "observed": ("Bad rate", FINE_PERCENT),
    "jeffreys_p_value": ("Jeffreys p-value", P_VALUE),
}

# What each measure is in, for tables that have a row for each.
FIGURE_UNITS = dict.fromkeys(NAMES, "0 to 1; higher is better") | {
    "auc": "0.5 is chance, 1 perfect",
    **dict.fromkeys(("gini", "ks"), "0 is chance, 1 perfect"),
    "brier": "0 to 1; lower is better",
    "log_loss": "nats a loan; lower is better",
    "mean_pd": "probability of bad",
    **dict.fromkeys(("bad_rate", "accuracy", "error_rate"), "% of loans"),
    "approval_rate": "% of applicants",
    "approved_bad_rate": "% of approved loans",
    "precision": "% of declined loans",
    "recall": "% of bads",
    "specificity": "% of goods",
    "cost": "cost per applicant",
}
# The columns whose unit shows in neither heading nor format, by what is said of them.
_UNITS = {
    "Counts are of rows, with any weights.": ("count", "count_train"),
    "WOE is in log-odds of good.": ("woe", "woe_train"),
    "Cut-offs are in points.": ("cutoff",),
    "Mean scores are in points.": ("mean_score",),
    "Expected cost is for one applicant, in the units of evaluation.costs.": ("cost",),
}


def units_note(keys: Iterable[Hashable]) -> str:
    shown = set(keys)
    return " ".join(sentence for sentence, columns in _UNITS.items() if shown.intersection(columns))


def heading_and_format(key: str) -> tuple[str, str]:
    """A key that is not listed is its own heading."""
    return COLUMNS.get(key, (key[:1].upper() + key[1:], "General"))


def shown_as(value: Any, number_format: str) -> str:
    """Any cell's value as a spreadsheet shows it."""
    if isinstance(value, str):
        return value
    return "" if pd.isna(value) else formatted(value, number_format)


def formatted(number: float, number_format: str) -> str:
    """A number as a spreadsheet shows it, for formats of the kinds above."""
    if number_format in ("General", "") or math.isinf(number):
        return f"{number:.10g}"
    if number_format == P_VALUE and number < 0.0001:
        return "< 0.0001"
    digits = number_format.split(";")[-1]
    sign = "+" if number_format.startswith("+") and number else "z"
    thousands = "," if "," in digits else ""
    decimals = digits.partition(".")[2].count("0")
    kind = "%" if digits.endswith("%") else "f"
    # Spreadsheets round the first 15 digits, with a half going up, and show no minus before a zero unless told to.
    with localcontext(rounding=ROUND_HALF_UP):
        return format(Decimal(f"{number:.15g}"), f"{sign}{thousands}.{decimals}{kind}")
