"""What the models are called, and how a parameter given as text gets its type."""

from contextlib import suppress
from typing import Any

CARD = "scorecard"
CARDS = {CARD: "Scorecard", "scorecard_woe": "WOE scorecard"}
HISTOGRAM_BOOSTING = "histogram_boosting"
CHALLENGERS = {
    "tree": "Decision tree",
    "bagging": "Bagging",
    "random_forest": "Random forest",
    "adaboost": "AdaBoost",
    "gradient_boosting": "Gradient boosting",
    HISTOGRAM_BOOSTING: "Histogram boosting",
    "pca_logistic": "PCA and logistic",
}
COMBINATIONS = {
    "majority_vote": "Majority vote",
    "weighted_vote": "Weighted vote",
    "mean_probability": "Mean probability",
    "borda": "Borda count",
    "bks": "BKS table",
}
TITLES = CARDS | CHALLENGERS | COMBINATIONS
_WORDS = {"true": True, "false": False, "none": None}


def typed(value: Any) -> Any:
    """scikit-learn reads 1 as a count and 1.0 as a share, so the spelling decides."""
    if isinstance(value, list | tuple) and value:
        return [typed(item) for item in value]
    if isinstance(value, dict | list | tuple):
        raise ValueError("expected a value, or a list of values to tune over")
    if not isinstance(value, str):
        return value
    for kind in (int, float):
        with suppress(ValueError):
            return kind(value)
    return _WORDS.get(value.lower(), value)
