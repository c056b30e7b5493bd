"""Which plots a comparison gets, and the arrays for each."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from scorecard import metrics
from scorecard.compare.card_tuning import CardTuning
from scorecard.compare.comparison import Comparison
from scorecard.compare.importances import IMPORTANCES, MOST_COMPARED, Redundancy
from scorecard.config.model_names import CARD, COMBINATIONS, TITLES
from scorecard.labels import Labels
from scorecard.report.compare.text import ranked
from scorecard.report.labelling import labels_of
from scorecard.report.plots import comparison as draw
from scorecard.report.plots.drawing import Plot, rows_plot

COMPONENTS_SHOWN = 8
_with_legend = partial(Plot, size=(8.0, 4.6), margins=(0.8, 0.6, 2.4, 0.45))


def compare_plots(result: Comparison) -> dict[str, Plot]:
    found = {"auc": _aucs(result), "importance": _ranks(result), "bias_variance": _error_parts(result)}
    found |= (
        _curves(result, list(result.model_results), "")
        | _learning(result)
        | _overlap(result.redundancy, labels_of(result.dataset))
    )
    if pooled := [name for name in result.metrics_by_model if name in COMBINATIONS]:
        found |= _curves(result, [CARD, *pooled], "_combinations")
    if result.card_tuning:
        found["auc_by_features"] = _card_sizes(result.card_tuning)
    return found


def _aucs(result: Comparison) -> Plot:
    names = ranked(result)
    labels, metrics_by_model = [TITLES[name] for name in names], [result.metrics_by_model[name] for name in names]
    plot = partial(
        draw.aucs,
        labels=labels,
        card=names.index(CARD),
        holdout=[each.figures["auc"] for each in metrics_by_model],
        ends=np.transpose([each.intervals.get("auc", (np.nan, np.nan)) for each in metrics_by_model]),
        folds=[each.cv["auc"] for each in metrics_by_model] if result.sample.folds else None,
    )
    return rows_plot(plot, labels, right=1.5)


def _curves(result: Comparison, names: Sequence[str], suffix: str) -> dict[str, Plot]:
    labels, roc, precision = result.holdout.labels, {}, {}
    for name in names:
        rows = (labels.bad, result.holdout.predictions[name].risk, labels.weight)
        roc[f"{TITLES[name]}, {metrics.auc(*rows):.3f}"] = metrics.roc_curve(*rows)[:2]
        precisions, recalls, _ = metrics.precision_recall_curve(*rows)
        label = f"{TITLES[name]}, {metrics.average_precision(*rows):.3f}"
        precision[label] = (np.append(0, recalls), np.append(precisions[0], precisions))
    rate = np.average(labels.bad, weights=labels.weight)
    roc_plot = partial(draw.overlaid, title="ROC on the hold-out, with AUC", x="Goods declined", y="Bads declined")
    title = "Precision and recall, with average precision"
    precision_plot = partial(draw.overlaid, title=title, x="Recall", y="Precision", lines=precision, steps=True)
    return {
        f"roc{suffix}": _with_legend(partial(roc_plot, lines=roc, chance=([0, 1], [0, 1]), steps=False)),
        f"precision_recall{suffix}": _with_legend(partial(precision_plot, chance=([0, 1], [rate, rate]))),
    }


def _card_sizes(tuning: CardTuning) -> Plot:
    lines: dict[str, tuple[list[int], list[float]]] = {}
    for each in tuning.tried:
        sizes, aucs = lines.setdefault(f"Up to {each.max_bins} bins", ([], []))
        sizes.append(each.features)
        aucs.append(each.validation_auc)
    title = "The card's AUC against its number of features"
    return _with_legend(partial(draw.by_size, title=title, x="Features in the card", y="Validation AUC", lines=lines))


def _ranks(result: Comparison) -> Plot:
    table = result.importances.table.head(MOST_COMPARED)
    others = {key.capitalize(): table[f"{key}_rank"].to_numpy() for key in IMPORTANCES if key in table}
    called = labels_of(result.dataset)
    labels = [called[name] for name in table.index]
    plot = partial(draw.ranks, labels=labels, by_iv=table["iv_rank"].to_numpy(), others=others)
    return rows_plot(plot, labels, right=1.6)


def _overlap(found: Redundancy, called: Labels) -> dict[str, Plot]:
    names = [called[name] for name in found.features]
    numbers = [str(number) for number in range(1, len(found.features) + 1)]
    labels = [f"{name}  {number}" for name, number in zip(names, numbers, strict=True)]
    correlation = partial(draw.heat_map, title="Correlation of the WOE columns", x="Feature", rows=labels)
    loadings = partial(draw.heat_map, title="Loadings of the first components", x="Component", rows=names)
    first = found.loadings[:, :COMPONENTS_SHOWN]
    square = rows_plot(partial(correlation, columns=numbers, values=found.correlation), labels)
    width = max(square.size[0], square.margins[0] + 0.3 + 0.25 * len(labels))
    return {
        "correlation": Plot(square.draw, (width, square.size[1]), square.margins),
        "pca_variance": Plot(partial(draw.explained, shares=found.explained)),
        "pca_loadings": rows_plot(partial(loadings, columns=numbers[: first.shape[1]], values=first), names),
    }


def _learning(result: Comparison) -> dict[str, Plot]:
    found = {}
    for key, figure, side in (
        ("learning_curve", "test_auc", "hold-out"),
        ("learning_curve_train", "train_auc", "training"),
    ):
        lines = {
            TITLES[name]: ([point.rows for point in points], [getattr(point, figure) for point in points])
            for name, points in result.learning.items()
        }
        title = f"Learning curve: AUC on the {side} rows"
        found[key] = _with_legend(partial(draw.by_size, title=title, x="Training rows", y="AUC", lines=lines))
    return found


def _error_parts(result: Comparison) -> Plot:
    labels = [TITLES[name] for name in result.decompositions]
    bias, variance = np.transpose([(each.bias_and_noise, each.variance) for each in result.decompositions.values()])
    plot = partial(draw.error_parts, labels=labels, bias=bias, variance=variance)
    return rows_plot(plot, labels, right=1.5, row=0.34)
