"""The scikit-learn models: how each is set up, tuned, fitted and read."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy.special import expit
from sklearn.decomposition import PCA
from sklearn.ensemble import (
    AdaBoostClassifier,
    BaggingClassifier,
    GradientBoostingClassifier,
    HistGradientBoostingClassifier,
    RandomForestClassifier,
)
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import ParameterGrid
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier
from threadpoolctl import ThreadpoolController

from scorecard import metrics
from scorecard.columns import Floats, Mask
from scorecard.compare.encoding import Matrix
from scorecard.config.model_names import CARD, CARDS, COMBINATIONS, HISTOGRAM_BOOSTING, TITLES
from scorecard.config.sections import Compare
from scorecard.errors import ConfigError
from scorecard.wording import listed, suggestion

Parameters = dict[str, Any]
Grids = dict[str, list[Parameters]]
# These would change what is printed, seeded or kept, and not the model.
_NOT_OFFERED = {"random_state", "n_jobs", "verbose", "oob_score", "warm_start", "memory", "steps", "transform_input"}
# These are set from the features and the validation rows.
_SET_FOR_HISTOGRAMS = {"categorical_features", "early_stopping", "validation_fraction"}
# OpenMP's limit holds only in the thread that sets it, and folds run in threads of their own.
_OPENMP = ThreadpoolController().select(user_api="openmp")


@dataclass(frozen=True)
class Rows:
    """Encoded rows with their outcomes and weights."""

    matrix: Matrix
    bad: Mask
    weight: Floats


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
        {"n_estimators": [30], "max_samples": [0.3], "max_features": [0.5], "min_samples_leaf": [2, 10]},
        {"n_estimators": [150], "max_samples": [1.0], "max_features": [1.0], "min_samples_leaf": [1, 3, 10, 30]},
    ),
    "random_forest": _Recipe(
        RandomForestClassifier,
        {"n_estimators": [80], "max_samples": [0.5], "min_samples_leaf": [1, 8]},
        {"n_estimators": [300], "max_samples": [None], "min_samples_leaf": [1, 3, 10], "max_features": ["sqrt", 0.3]},
    ),
    "adaboost": _Recipe(
        lambda: AdaBoostClassifier(DecisionTreeClassifier()),
        {"n_estimators": [50], "learning_rate": [0.5], "max_features": [0.3], "max_depth": [1, 2]},
        {"n_estimators": [200], "learning_rate": [0.1, 0.5], "max_features": [None], "max_depth": [1, 2, 3]},
    ),
    "gradient_boosting": _Recipe(
        GradientBoostingClassifier,
        {"n_estimators": [100], "max_features": ["sqrt"], "min_samples_leaf": [20], "max_depth": [2, 5]},
        {"n_estimators": [300], "learning_rate": [0.03, 0.1], "max_features": [0.3], "max_depth": [2, 4, 6]},
    ),
    HISTOGRAM_BOOSTING: _Recipe(
        HistGradientBoostingClassifier,
        # Small trees suit data that is nearly additive, and large ones data with interactions.
        {"max_iter": [1000], "max_features": [0.3], "l2_regularization": [10.0], "max_leaf_nodes": [4, 24]},
        {"max_iter": [3000], "learning_rate": [0.03], "n_iter_no_change": [30], "max_leaf_nodes": [4, 8, 24, 64]},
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
    hidden = _NOT_OFFERED | (_SET_FOR_HISTOGRAMS if isinstance(model, HistGradientBoostingClassifier) else set())
    return {name: path for name, path in paths.items() if name not in hidden}


def _configured(name: str, parameters: Mapping[str, Any], seed: int) -> Any:
    model = _RECIPES[name].make()
    paths = _paths(model)
    model.set_params(**{paths[key]: value for key, value in parameters.items()})
    return model.set_params(**{path: seed for path in model.get_params() if path.endswith("random_state")})


def _scaled(weight: Floats) -> Floats | None:
    """With a mean of 1, so that the scale of the weights changes nothing."""
    return None if weight.min() == weight.max() else np.round(weight / weight.mean(), 10)


def fit_histogram_boosting(
    parameters: Mapping[str, Any], rows: Rows, categorical: list[bool], seed: int, validation: Rows | None
) -> Any:
    """It stops early on the `validation` rows. scikit-learn's own choice of such rows would part those of one id."""
    model = _configured(HISTOGRAM_BOOSTING, parameters, seed)
    model.set_params(categorical_features=categorical, early_stopping=validation is not None)
    watched = {}
    if validation:
        watched = {"X_val": validation.matrix, "y_val": validation.bad, "sample_weight_val": _scaled(validation.weight)}
    with _OPENMP.limit(limits=1):
        return model.fit(rows.matrix, rows.bad, sample_weight=_scaled(rows.weight), **watched)


def stopped_at(model: Any) -> Parameters:
    """The number of trees that did best on the validation rows, where a model stopped early, for its refit."""
    if not isinstance(model, HistGradientBoostingClassifier):
        return {}
    return {"max_iter": 1 + int(np.argmax(model.validation_score_[1:]))}  # the first score is of no trees


def fit_challenger(
    name: str, parameters: Mapping[str, Any], matrix: Matrix, bad: Mask, weight: Floats, seed: int, *, oob: bool = False
) -> Any:
    model, scaled = _configured(name, parameters, seed), _scaled(weight)
    if oob and getattr(model, "bootstrap", False):
        model.set_params(oob_score=True)
    if isinstance(model, Pipeline):
        return model.fit(matrix.astype(float), bad, scale__sample_weight=scaled, logistic__sample_weight=scaled)
    return model.fit(matrix, bad, sample_weight=scaled)


def challenger_pd(model: Any, matrix: Matrix) -> Floats:
    if isinstance(model, AdaBoostClassifier):
        # Its predict_proba divides by the sum of the votes, which leaves every row near a half. The sum of the
        # signed votes itself estimates the log-odds.
        pd = expit(model.decision_function(matrix) * model.estimator_weights_.sum() / 2)
    else:
        with _OPENMP.limit(limits=1):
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
