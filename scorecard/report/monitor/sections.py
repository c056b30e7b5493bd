"""A monitoring run's words, plots, workbook and `summary.json`."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from scorecard.evaluation.drift import SHIFTED, WATCH, Shift, measure_drift
from scorecard.monitoring.result import Monitoring
from scorecard.report import columns, shared
from scorecard.report.excel.charts import bar_chart
from scorecard.report.excel.sheet import Report
from scorecard.report.plots import drawing as plots
from scorecard.report.plots.drawing import Plot, rows_plot
from scorecard.report.plots.renderer import numbered
from scorecard.wording import counted, listed


def headline(result: Monitoring) -> list[str]:
    score, rows = result.drift.score, counted(result.row_counts.rows, "row")
    lines = [
        f"On {rows}, the score's PSI is {score.psi:.3f} ({score.status}) and its mean has moved by "
        f"{score.points:+.1f} points."
        if score
        else "No row could be scored.",
        f"Above the PSI limit of {result.max_psi:g}, and above chance: "
        f"{listed(shift.name for shift in result.breaches) or 'nothing'}.",
    ]
    if result.performance:
        figures = result.performance.figures
        lines.append(
            f"Gini is {figures['gini']:.2f}, against {result.development_gini:.2f} in development. The mean PD is "
            f"{figures['mean_pd']:.1%} and the bad rate {figures['bad_rate']:.1%}."
        )
    return lines


def monitor_summary(result: Monitoring) -> dict[str, Any]:
    score, performance = result.drift.score, result.performance
    return {
        "rows": result.row_counts.rows,
        "score_psi": score and score.psi,
        "score": score and _figures(score),
        "features": {shift.name: _figures(shift) for shift in result.drift.features},
        "max_psi": result.max_psi,
        "min_gini_ratio": result.min_gini_ratio,
        "max_odds_ratio": result.max_odds_ratio,
        "breaches": [shift.name for shift in result.breaches],
        "development_gini": result.development_gini,
        "metrics": performance.figures | {"intervals": performance.intervals} if performance else {},
        "calibration": result.calibration.figures() if result.calibration else {},
        "periods": shared.period_table(result.card, result.periods).to_dict("records") if result.periods else [],
        "findings": [finding.to_dict() for finding in result.findings],
    }


def _figures(shift: Shift) -> dict[str, Any]:
    bins = shift.table().to_dict("records")
    return {
        "psi": shift.psi,
        "status": shift.status,
        "psi_by_chance": shift.by_chance,
        "points_moved": shift.points,
        "rare_unseen_share": shift.rare,
        "bins": bins,
    }


def monitor_plots(result: Monitoring) -> dict[str, Plot]:
    ranked = sorted(result.drift.features, key=lambda shift: -shift.psi)
    values, kinds = {shift.name: shift.psi for shift in ranked}, [shift.status for shift in ranked]
    draw = partial(
        plots.ranking,
        title="Population stability",
        measure="PSI",
        values=values,
        kinds=kinds,
        colours=plots.STATUS_COLOURS,
        lines=[WATCH, SHIFTED],
    )
    found = {"psi": rows_plot(draw, list(values))}
    found |= {
        numbered("shift", number, shift.name): _shift_plot(shift)
        for number, shift in enumerate(result.drift.features, 1)
    }
    if result.drift.score:
        baseline, now = result.card.baseline, result.row_counts.scores.by_score()
        groups = {
            "Development": (np.array(baseline.scores), baseline.population, plots.GREY),
            "Now": (-now.risk, now.good + now.bad, plots.BLUE),
        }
        title = f"Scores in development and now: PSI {result.drift.score.psi:.3f}"
        found["score_distribution"] = Plot(
            partial(plots.distributions, title=title, groups=groups, cutoff=result.card.cutoff)
        )
    if result.calibration:
        found["calibration"] = shared.calibration_plot(result.calibration, "Calibration by score band")
    if result.periods:
        found["periods"] = shared.period_plot(shared.period_table(result.card, result.periods))
    return found


def _shift_plot(shift: Shift) -> Plot:
    table, title = shift.table(), f"{plots.short(shift.name)}: PSI {shift.psi:.3f}"
    labels, expected, actual = table["bin"].tolist(), table["expected"].to_numpy(), table["actual"].to_numpy()
    return rows_plot(
        partial(plots.shares, title=title, labels=labels, expected=expected, actual=actual), labels, row=0.36
    )


def fill_workbook(report: Report, result: Monitoring, record: Mapping[str, Any]) -> None:
    summary = report.sheet("Summary", f"Monitoring report for {record['data']['name']}")
    _stability(report, result)
    if result.performance:
        _performance(report, result)
    if result.calibration:
        shared.add_calibration(report, result.calibration, "Rows with a known outcome")
    if result.periods:
        psis = {
            name: [shift.psi for shift in measure_drift(result.card, row_counts).features]
            for name, row_counts in result.periods.items()
        }
        table = shared.period_table(result.card, result.periods)
        shared.add_periods(report, table, "PSI is against the training rows.", "PSI", psis, result.card.features)
    shared.add_run_sheet(report, record)
    for sentence in headline(result):
        summary.text(sentence)
    summary.gap()
    summary.table(_shifts(result)[["characteristic", "psi", "status", "moved"]], fills={"status": shared.STATUS_FILLS})
    shared.add_findings(report, summary, result.findings)
    report.add_links(summary)
    if result.drift.score:
        summary.beside(report.plot("score_distribution"), 2)
    summary.beside(report.plot("psi"), 2)


def _shifts(result: Monitoring) -> pd.DataFrame:
    shifts = [*filter(None, [result.drift.score]), *sorted(result.drift.features, key=lambda shift: -shift.psi)]
    rows = [(shift.name, shift.psi, shift.by_chance, shift.status, shift.points) for shift in shifts]
    return pd.DataFrame(rows, columns=["characteristic", "psi", "by_chance", "status", "moved"])


def _stability(report: Report, result: Monitoring) -> None:
    note = (
        f"PSI above {WATCH} is watch and above {SHIFTED} shifted, but only where it is also above what chance gives on "
        "this many rows. Points moved is the effect on the mean score."
    )
    sheet = report.sheet("Stability", "PSI of the score and of each characteristic", note)
    placed = sheet.table(_shifts(result), main=True, fills={"status": shared.STATUS_FILLS})
    sheet.beside(
        bar_chart(sheet, placed, "Points by which the mean score moved", "characteristic", ["moved"], "0.0"), 5
    )
    note = "On the card's frozen bins."
    if tails := [f"{shift.name} ({shift.rare:.1%})" for shift in result.drift.features if shift.rare]:
        note += f" Rare unseen levels are counted with the rare levels of training in {listed(tails)}."
    sheet = report.sheet("Bins", "Shares of each bin in development and now", note)
    if result.drift.score:
        sheet.block("Score", result.drift.score.table(), report.plot("score_distribution"), rows=23)
    for number, shift in enumerate(result.drift.features, 1):
        sheet.block(shift.name, shift.table(), report.plot(numbered("shift", number, shift.name)))


def _performance(report: Report, result: Monitoring) -> None:
    assert result.performance
    now, note = (
        result.performance,
        f"Rows with a known outcome, at the cut-off of {result.card.cutoff}. Intervals are by bootstrap.",
    )
    rows = [
        (
            title,
            now.figures[key],
            *now.intervals.get(key, (None, None)),
            result.development_gini if key == "gini" else None,
        )
        for key, (title, _) in columns.FIGURES.items()
    ]
    table = pd.DataFrame(rows, columns=["measure", "now", "95% from", "95% to", "development"])
    sheet = report.sheet("Performance", "How well the card ranks and decides now", note, portrait=True)
    sheet.table(table, row_formats=[style for _, style in columns.FIGURES.values()])
