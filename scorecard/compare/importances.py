"""Second opinions on the features: what the challengers rely on, and which features say the same thing."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import connected_components
from sklearn.decomposition import PCA
from sklearn.inspection import permutation_importance

from scorecard import metrics
from scorecard.columns import Floats, Ints, Mask
from scorecard.compare.challengers import challenger_pd
from scorecard.compare.fitting import Training
from scorecard.compare.splits import ModelResult, Split
from scorecard.config.model_names import CARD, CHALLENGERS
from scorecard.data.table import Chunk
from scorecard.findings import Finding
from scorecard.screening.feature import FeatureScreen

MOST_COMPARED, RELATED = 30, 0.5
_IMPURITY = {"forest": "random_forest", "boosting": "gradient_boosting"}
IMPORTANCES = (*_IMPURITY, "permutation")


@dataclass(frozen=True)
class FeatureImportances:
    """Each measure of each permitted feature, by falling IV. `permuted` names the model of the permutation test."""

    table: pd.DataFrame
    permuted: str | None
    disagreements: list[Finding]


@dataclass(frozen=True)
class Redundancy:
    """The correlations and PCA of the WOE columns. `loadings` correlate features (rows) with components."""

    features: list[str]
    correlation: Floats
    explained: Floats
    loadings: Floats
    groups: list[list[str]]


def feature_importances(split: Split, model_results: Mapping[str, ModelResult], repeats: int) -> FeatureImportances:
    training = split.training
    table = pd.DataFrame(index=pd.Index(training.permitted, name="feature"))
    table["iv"] = [training.screening.features[name].iv_train for name in training.permitted]
    for key, name in _IMPURITY.items():
        if name in model_results:
            table[key] = np.bincount(training.encoder.owners, model_results[name].model.feature_importances_)
    challengers = {name: result for name, result in model_results.items() if name in CHALLENGERS}
    best = {name: max(auc for _, auc in result.tried) for name, result in challengers.items()}
    if permuted := max(best, key=best.__getitem__, default=None):
        table["permutation"] = _shuffled_loss(split, model_results[permuted].model, repeats)
    table = table.join(table.round(10).rank(ascending=False, method="min").astype(int).add_suffix("_rank"))
    table["in_card"] = table.index.isin(model_results[CARD].model.features)
    table = table.sort_values("iv_rank", kind="stable")
    return FeatureImportances(table, permuted, disagreements(table))


def _shuffled_loss(split: Split, model: Any, repeats: int) -> Floats:
    """The hold-out AUC lost by shuffling each feature. Row numbers are shuffled, so its columns move together."""
    encoder, weight = split.training.encoder_for(model), split.training.labels(split.test).weight
    matrix = encoder.encode(split.test)

    def auc(model: Any, sources: Ints, bad: Mask) -> float:
        return metrics.auc(bad, challenger_pd(model, np.take_along_axis(matrix, sources[:, encoder.owners], 0)), weight)

    sources = np.tile(np.arange(len(matrix))[:, None], len(encoder.rules))
    seed = split.training.settings.seed
    found = permutation_importance(model, sources, split.test.bad, scoring=auc, n_repeats=repeats, random_state=seed)
    return found.importances_mean


def disagreements(table: pd.DataFrame) -> list[Finding]:
    """Features that most measures move a quarter of the list from their IV rank, or that one moves half of it.

    The order among the weaker half is mostly noise, so a move within it does not count.
    """
    ranks, size, found = table.filter([f"{key}_rank" for key in IMPORTANCES]), len(table), []
    for name, others in ranks.dropna(how="all").iterrows():
        by_iv = table.at[name, "iv_rank"]
        moves = (by_iv - others).where(np.minimum(others, by_iv) <= size / 2, 0)
        for code, way, move in (("underrated", "higher", moves), ("overrated", "lower", -moves)):
            if (move >= max(2, size / 4)).mean() > 0.5 or move.max() >= max(2, size / 2):
                views = ", ".join(f"{str(key).removesuffix('_rank')} {rank}" for key, rank in others.items())
                place = "in" if table.at[name, "in_card"] else "not in"
                text = f"A second opinion ranks it much {way} than IV does (of {size}: IV {by_iv}, {views})."
                found.append(Finding(code, f"{text} It is {place} the card.", str(name)))
                break
    return found


def redundancy(training: Training) -> Redundancy:
    """For the permitted features of highest IV."""
    screens = [screen for screen in training.screening.features.values() if screen.name in training.permitted]
    names = [screen.name for screen in screens[:MOST_COMPARED]]
    columns = np.column_stack([_standard_woe(screen, training.loans.chunk) for screen in screens[:MOST_COMPARED]])
    # The columns are centred and weighted already. With their mirror image under them, PCA's own centring does nothing.
    pca = PCA(svd_solver="full").fit(np.vstack([columns, -columns]))
    correlation = columns.T @ columns
    count, labels = connected_components(np.abs(correlation) >= RELATED)
    groups = [[names[place] for place in np.flatnonzero(labels == label)] for label in range(count)]
    loadings = pca.components_.T * pca.singular_values_ / np.sqrt(2)
    return Redundancy(names, correlation, pca.explained_variance_ratio_, loadings, [g for g in groups if len(g) > 1])


def _standard_woe(screen: FeatureScreen, rows: Chunk) -> Floats:
    return _standardised(screen.woe.take(screen.bins.codes(rows.column(screen.name))), rows.weights())


def _standardised(values: Floats, weight: Floats) -> Floats:
    """Scaled so that the dot product of two such columns is their weighted correlation."""
    centred = (values - np.dot(values, weight) / weight.sum()) * np.sqrt(weight)
    return centred / max(float(np.linalg.norm(centred)), 1e-300)
