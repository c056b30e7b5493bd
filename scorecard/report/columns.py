"""The heading and number format of each column that a report shows. Formats are written as in Excel."""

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


def heading_and_format(key: str) -> tuple[str, str]:
    """A key that is not listed is its own heading."""
    return COLUMNS.get(key, (key[:1].upper() + key[1:], "General"))


def formatted(number: float, number_format: str) -> str:
    """A number as a spreadsheet shows it, for formats of the kinds above."""
    if number_format in ("General", ""):
        return f"{number:.10g}"
    if number_format == P_VALUE and number < 0.0001:
        return "< 0.0001"
    digits = number_format.split(";")[-1]
    sign = "+" if number_format.startswith("+") and number else ""
    thousands = "," if "," in digits else ""
    decimals = digits.partition(".")[2].count("0")
    return format(number, f"{sign}{thousands}.{decimals}{'%' if digits.endswith('%') else 'f'}")
