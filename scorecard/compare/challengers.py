"""The scikit-learn models: how each is set up, tuned, fitted and read."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy.special import expit
from sklearn.decomposition import PCA
from sklearn.ensemble import AdaBoostClassifier, BaggingClassifier, GradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import ParameterGrid
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

from scorecard import metrics
from scorecard.columns import Floats, Mask
from scorecard.compare.encoding import Matrix
from scorecard.config.model_names import CARD, CARDS, COMBINATIONS, TITLES
from scorecard.config.settings import Compare
from scorecard.errors import ConfigError
from scorecard.wording import listed, suggestion

Parameters = dict[str, Any]
Grids = dict[str, list[Parameters]]
# These would change what is printed, seeded or kept, and not the model.
_NOT_OFFERED = {"random_state", "n_jobs", "verbose", "oob_score", "warm_start", "memory", "steps", "transform_input"}


@dataclass(frozen=True)
class _Recipe:
    """How to make a challenger, and what to tune. `thorough` is laid over `grid` when the config asks for it."""

    make: Callable[[], Any]
    grid: Parameters
    thorough: Parameters = field(default_factory=dict)


def _pca_logistic() -> Pipeline:
    steps = {"scale": StandardScaler(), "pca": PCA(svd_solver="full"), "logistic": LogisticRegression(max_iter=500)}
    return Pipeline(list(steps.items()))


_RECIPES = {
    "tree": _Recipe(
        DecisionTreeClassifier,
        {"max_depth": [3, 5, 8], "min_samples_leaf": [20]},
        {"max_depth": [2, 3, 5, 8, 12], "min_samples_leaf": [5, 20, 50]},
    ),
    "bagging": _Recipe(
        lambda: BaggingClassifier(DecisionTreeClassifier()),
        {"n_estimators": [30], "min_samples_leaf": [2, 10]},
        {"n_estimators": [150], "min_samples_leaf": [1, 3, 10, 30]},
    ),
    "random_forest": _Recipe(
        RandomForestClassifier,
        {"n_estimators": [80], "min_samples_leaf": [1, 8]},
        {"n_estimators": [300], "min_samples_leaf": [1, 3, 10], "max_features": ["sqrt", 0.3]},
    ),
    "adaboost": _Recipe(
        lambda: AdaBoostClassifier(DecisionTreeClassifier()),
        {"n_estimators": [50], "learning_rate": [0.5], "max_depth": [1, 2]},
        {"n_estimators": [200], "learning_rate": [0.1, 0.5], "max_depth": [1, 2, 3]},
    ),
    "gradient_boosting": _Recipe(
        GradientBoostingClassifier,
        {"n_estimators": [100], "max_features": [0.3], "min_samples_leaf": [20], "max_depth": [2, 5]},
        {"n_estimators": [300], "learning_rate": [0.03, 0.1], "max_depth": [2, 4, 6]},
    ),
    "pca_logistic": _Recipe(_pca_logistic, {"n_components": [0.5, 0.8, 0.99], "C": [0.05]}, {"C": [0.003, 0.03, 1.0]}),
}


def grids(options: Compare) -> Grids:
    """The settings to try for each single model that the config picks. The card is always one, and is not tuned."""
    for name, given in options.parameters.items():
        known = _paths(_RECIPES[name].make())
        if wrong := [key for key in given if key not in known]:
            advice = suggestion(wrong[0], known) or f" Use {listed(sorted(known), 30)}."
            raise ConfigError(f"compare.parameters.{name}.{wrong[0]} is not a parameter of that model.{advice}")
    picked = [name for name in TITLES if name in (CARD, *options.models) and name not in COMBINATIONS]
    return {name: [{}] if name in CARDS else _grid(name, options) for name in picked}


def _grid(name: str, options: Compare) -> list[Parameters]:
    recipe, given = _RECIPES[name], options.parameters.get(name, {})
    own = {key: value if isinstance(value, list) else [value] for key, value in given.items()}
    return list(ParameterGrid(recipe.grid | (recipe.thorough if options.thorough else {}) | own))


def _paths(model: Any) -> dict[str, str]:
    """Where each plain name leads. A model's own parameter hides one of the same name in its parts."""
    settings = {path: value for path, value in model.get_params().items() if not hasattr(value, "fit")}
    paths = {path.rpartition("__")[2]: path for path in sorted(settings, key=lambda path: -path.count("__"))}
    return {name: path for name, path in paths.items() if name not in _NOT_OFFERED}


def fit_challenger(
    name: str, parameters: Mapping[str, Any], matrix: Matrix, bad: Mask, weight: Floats, seed: int, *, oob: bool = False
) -> Any:
    model = _RECIPES[name].make()
    paths = _paths(model)
    model.set_params(**{paths[key]: value for key, value in parameters.items()})
    model.set_params(**{path: seed for path in model.get_params() if path.endswith("random_state")})
    if oob and getattr(model, "bootstrap", False):
        model.set_params(oob_score=True)
    # A mean of 1, so that the scale of the weights changes nothing.
    scaled = None if weight.min() == weight.max() else np.round(weight / weight.mean(), 10)
    if isinstance(model, Pipeline):
        return model.fit(matrix.astype(float), bad, scale__sample_weight=scaled, logistic__sample_weight=scaled)
    return model.fit(matrix, bad, sample_weight=scaled)


def challenger_pd(model: Any, matrix: Matrix) -> Floats:
    if isinstance(model, AdaBoostClassifier):
        # Its predict_proba divides by the sum of the votes, which leaves every row near a half. The sum of the
        # signed votes itself estimates the log-odds.
        pd = expit(model.decision_function(matrix) * model.estimator_weights_.sum() / 2)
    else:
        pd = model.predict_proba(matrix.astype(float) if isinstance(model, Pipeline) else matrix)[:, 1]
    if not np.isfinite(pd).all():
        raise ValueError("it predicts values that are not numbers")
    return np.round(pd, 12)  # so that rounding errors break no ties


def out_of_bag(model: Any, bad: Mask, weight: Floats) -> dict[str, float]:
    """Each training row as judged by the trees that did not draw it. The error is at a PD of a half, as is usual."""
    if not hasattr(model, "oob_decision_function_"):
        return {}
    judged = model.oob_decision_function_.sum(axis=1) > 0
    pd, bad, weight = model.oob_decision_function_[judged, 1], bad[judged], weight[judged]
    if bad.all() or not bad.any():
        return {}
    return {"oob_error": metrics.error_rate(bad, pd > 0.5, weight), "oob_auc": metrics.auc(bad, pd, weight)}
