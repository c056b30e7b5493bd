"""The plots of a monitoring report."""

from functools import partial

import numpy as np

from scorecard.evaluation.drift import SHIFTED, WATCH, Shift
from scorecard.monitoring.result import Monitoring
from scorecard.report.calibration import calibration_plot
from scorecard.report.labelling import card_labels
from scorecard.report.periods import period_plot, period_table
from scorecard.report.plots import drawing as plots
from scorecard.report.plots.drawing import Plot, rows_plot
from scorecard.report.plots.renderer import numbered
from scorecard.report.ratio_plots import ratio_plots


def monitor_plots(result: Monitoring) -> dict[str, Plot]:
    ranked = sorted(result.drift.features, key=lambda shift: -shift.psi)
    labels = card_labels(result.card)
    values, kinds = {labels[shift.name]: shift.psi for shift in ranked}, [shift.status for shift in ranked]
    draw = partial(plots.ranking, title="Population stability", measure="PSI", values=list(values.items()), kinds=kinds)
    found = {"psi": rows_plot(partial(draw, colours=plots.STATUS_COLOURS, lines=[WATCH, SHIFTED]), list(values))}
    for number, shift in enumerate(result.drift.features, 1):
        found[numbered("shift", number, shift.name)] = _shift_plot(shift, labels[shift.name])
    if result.drift.score:
        baseline, now = result.card.baseline, result.row_counts.scores.by_score()
        groups = {
            "Development": (np.array(baseline.scores), baseline.population, plots.GREY),
            "Now": (-now.risk, now.good + now.bad, plots.BLUE),
        }
        title = f"Scores in development and now: PSI {result.drift.score.psi:.3f}"
        draw = partial(plots.distributions, title=title, groups=groups, cutoff=result.card.cutoff)
        found["score_distribution"] = Plot(draw)
    if result.calibration:
        found["calibration"] = calibration_plot(result.calibration, "Calibration by score band")
    if result.periods:
        found["periods"] = period_plot(period_table(result.periods, result.period_drift))
    return found | ratio_plots(result.breakdowns.disparities)


def _shift_plot(shift: Shift, name: str) -> Plot:
    table, title = shift.table(), f"{plots.short(name)}: PSI {shift.psi:.3f}"
    labels, expected, actual = table["bin"].tolist(), table["expected"].to_numpy(), table["actual"].to_numpy()
    draw = partial(plots.shares, title=title, labels=labels, expected=expected, actual=actual)
    return rows_plot(draw, labels, row=0.36)
