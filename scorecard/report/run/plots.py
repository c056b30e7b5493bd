"""The plots of a run."""

from functools import partial

import numpy as np

from scorecard.evaluation.cutoffs import cutoff_table
from scorecard.evaluation.holdout import HoldoutResult
from scorecard.evaluation.performance import Performance
from scorecard.evaluation.result import RunResult
from scorecard.metrics.ranking import precision_recall_curve_of, roc_curve_of
from scorecard.report.calibration import calibration_plot
from scorecard.report.labelling import labels_of
from scorecard.report.periods import period_plot
from scorecard.report.plots import drawing as plots
from scorecard.report.plots.drawing import Plot
from scorecard.report.plots.features import characteristic_plot, iv_plot
from scorecard.report.plots.renderer import numbered
from scorecard.report.run import tables
from scorecard.report.run.breakdowns import fairness_plots
from scorecard.report.run.selection import selection_plots


def run_plots(run: HoldoutResult) -> dict[str, Plot]:
    side, judged = run.judged
    labels = labels_of(run.dataset)
    sides = {"Train": run.train} | ({"Test": judged} if run.test else {})
    found = {
        "iv_ranking": iv_plot(list(run.screening.features.values()), run.card.features, labels),
        "roc": _roc(sides),
        "precision_recall": _precision_recall(sides, judged),
        **_score_plots(run, side, judged),
        "calibration": calibration_plot(run.calibration, f"Calibration by score band, {side} rows"),
    }
    for number, item in enumerate(run.card.characteristics):
        test = run.test.row_counts.bins[number] if run.test else None
        found[numbered("bins", number + 1, item.name)] = characteristic_plot(item, test, labels)
    if run.periods:
        found["periods"] = period_plot(tables.periods(run))
    return found


def evidence_plots(result: RunResult) -> dict[str, Plot]:
    """Those that need more than the tested card, but no folds."""
    return selection_plots(result) | fairness_plots(result)


def _roc(sides: dict[str, Performance]) -> Plot:
    lines = {
        f"{name}, AUC {side.figures['auc']:.3f}": roc_curve_of(side.counts.by_score())[:2]
        for name, side in sides.items()
    }
    x, y = "Goods declined (false positive rate)", "Bads declined (true positive rate)"
    return Plot(
        partial(plots.curves, title="ROC curve", x=x, y=y, lines=lines, chance=([0, 1], [0, 1]), legend="lower right")
    )


def _precision_recall(sides: dict[str, Performance], judged: Performance) -> Plot:
    lines = {}
    for name, side in sides.items():
        precision, recall, _ = precision_recall_curve_of(side.counts.by_score())
        label = (
            f"{name}, average precision {side.figures['average_precision']:.3f}, break-even "
            f"{side.figures['break_even']:.3f}"
        )
        lines[label] = (np.append(0, recall), np.append(precision[0], precision))
    rate = judged.figures["bad_rate"]
    x, y = "Recall: bads declined", "Precision: declines that are bad"
    legend = "lower left" if judged.figures["average_precision"] > 0.4 else "upper right"
    draw = partial(plots.curves, title="Precision and recall", x=x, y=y, lines=lines, legend=legend, steps=True)
    return Plot(partial(draw, chance=([0, 1], [rate, rate])))


def _score_plots(run: HoldoutResult, side: str, judged: Performance) -> dict[str, Plot]:
    by_threshold, cutoff, table = judged.counts.by_score(), run.card.cutoff, cutoff_table(run.card, judged.counts)
    good, bad, _ = roc_curve_of(by_threshold)
    groups = {
        "Good": (-by_threshold.risk, by_threshold.good, plots.BLUE),
        "Bad": (-by_threshold.risk, by_threshold.bad, plots.RED),
    }
    lines = {name: table[name.lower()].to_numpy() for name in ("Precision", "Recall", "F1")}
    scores, decisions = f"Scores of good and bad, {side} rows", f"Decisions at the cut-off of {cutoff}, {side} rows"
    draws = {
        "ks": partial(plots.ks, side=side, scores=-by_threshold.risk, good=good[1:], bad=bad[1:]),
        "score_distribution": partial(plots.distributions, title=scores, groups=groups, cutoff=cutoff),
        "cutoffs": partial(plots.by_cutoff, side=side, cutoffs=table["cutoff"].to_numpy(), lines=lines, chosen=cutoff),
        "confusion_matrix": partial(plots.confusion, title=decisions, matrix=np.array(judged.confusion)),
    }
    return {name: Plot(draw) for name, draw in draws.items()}
