"""Sheets, tables and plots that more than one report has."""

import platform
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from importlib.metadata import version
from typing import Any

import numpy as np
import pandas as pd

from scorecard import __version__
from scorecard.binning import woe
from scorecard.card.card import Card
from scorecard.evaluation.bands import Calibration
from scorecard.evaluation.changes import flattened
from scorecard.evaluation.counts import BinAndScoreCounts
from scorecard.evaluation.drift import measure_drift
from scorecard.findings import Finding
from scorecard.metrics.ranking import gini_of
from scorecard.report import columns
from scorecard.report.excel.sheet import AMBER, GREEN, GREY, RED, Report, Sheet
from scorecard.report.plots import drawing as plots
from scorecard.report.plots.drawing import Plot

STATUS_FILLS = {"stable": GREEN, "too few rows": GREY, "watch": AMBER, "shifted": RED}
_FINDINGS_IN_SUMMARY = 15
_LIBRARIES = ("numpy", "pandas", "pyarrow", "scipy", "pandera", "openpyxl", "matplotlib")


def versions() -> dict[str, str]:
    return {
        "credit-scorecard": __version__,
        "python": platform.python_version(),
        **{name: version(name) for name in _LIBRARIES},
    }


def add_findings(report: Report, summary: Sheet, findings: Sequence[Finding]) -> None:
    """The first few in the summary; if there are more, all of them on a sheet of their own."""
    summary.heading("Findings")
    for finding in findings[:_FINDINGS_IN_SUMMARY]:
        summary.text(f"• {finding.with_level()}")
    if len(findings) > _FINDINGS_IN_SUMMARY:
        summary.text(f"{len(findings) - _FINDINGS_IN_SUMMARY:,} more are on the Findings sheet.")
        table = pd.DataFrame(
            [(each.level, each.code, each.feature, each.text, each.action) for each in findings],
            columns=["level", "code", "feature", "finding", "what to do"],
        )
        report.sheet("Findings", "Every finding, most serious first").table(table, main=True)
    elif not findings:
        summary.text("Nothing to raise.")
    summary.gap()


def add_run_sheet(report: Report, record: Mapping[str, Any]) -> None:
    sheet = report.sheet("Run", "What was run", "The data, versions and settings behind this report.", portrait=True)
    rows = [(key, str(value).lower() if isinstance(value, bool) else value) for key, value in flattened(record).items()]
    sheet.table(pd.DataFrame(rows, columns=["item", "value"]), main=True)


def add_calibration(report: Report, calibration: Calibration, rows: str) -> None:
    note = (
        f"{rows}, in bands of the training scores' deciles. A Jeffreys p-value under 0.05 (marked) says that "
        "the band's "
        "PD is too low; a Hosmer–Lemeshow p-value under 0.05, that PDs and bad rates differ."
    )
    sheet = report.sheet("Calibration", "Predicted against observed bad rate", note)
    table = calibration.table.rename(columns={"band": "score band"})
    sheet.table(table, marked=(table["jeffreys_p_value"] < 0.05).tolist())
    tests = {
        "Hosmer–Lemeshow chi-square": calibration.hosmer_lemeshow,
        "Hosmer–Lemeshow p-value": calibration.p_value,
        "Herfindahl index of the bands": calibration.herfindahl,
    }
    sheet.table(
        pd.DataFrame(tests.items(), columns=["test", "value"]), row_formats=["0.00", columns.P_VALUE, columns.RATIO]
    )
    sheet.beside(report.plot("calibration"))


def calibration_plot(calibration: Calibration, title: str) -> Plot:
    predicted, observed, p_value = calibration.table[["predicted", "observed", "jeffreys_p_value"]].to_numpy().T
    return Plot(partial(plots.calibration, title=title, predicted=predicted, observed=observed, too_low=p_value < 0.05))


def period_table(card: Card, periods: Mapping[str, BinAndScoreCounts], bad_factor: float = 1.0) -> pd.DataFrame:
    table = pd.DataFrame(
        [
            {"period": name, **dict(_period_figures(card, row_counts, bad_factor))}
            for name, row_counts in periods.items()
        ]
    )
    return table.reindex(columns=["period", "rows", "mean_score", "psi", "status", "bad_rate", "gini"]).dropna(
        axis=1, how="all"
    )


def _period_figures(card: Card, row_counts: BinAndScoreCounts, bad_factor: float) -> Iterator[tuple[str, Any]]:
    yield "rows", row_counts.rows
    if shift := measure_drift(card, row_counts, bad_factor).score:
        yield "mean_score", np.average(row_counts.scores.scores, weights=row_counts.scores.weight @ [1, bad_factor])
        yield from (("psi", shift.psi), ("status", shift.status))
    outcomes = row_counts.outcomes.reweighted(bad_factor)
    if outcomes.weight.any():
        yield "bad_rate", outcomes.weight[:, woe.BAD].sum() / outcomes.weight.sum()
    if outcomes.has_both:
        yield "gini", gini_of(outcomes.by_score())


def period_plot(table: pd.DataFrame) -> Plot:
    names = {"gini": "Gini", "bad_rate": "Bad rate", "psi": "Score PSI"}
    lines = {name: table[key].to_numpy() for key, name in names.items() if key in table}
    return Plot(partial(plots.by_period, title="Figures by period", periods=table["period"].tolist(), lines=lines))


def add_periods(
    report: Report,
    table: pd.DataFrame,
    note: str,
    measure: str,
    by_feature: Mapping[str, Sequence[float]],
    features: list[str],
) -> None:
    """`by_feature` has the `measure` of each of the `features` for each period."""
    sheet = report.sheet("Periods", "Figures by period", note)
    sheet.table(
        table.rename(columns={"psi": "score PSI"}), formats={"score PSI": columns.RATIO}, fills={"status": STATUS_FILLS}
    )
    sheet.beside(report.plot("periods"))
    wide = report.sheet(
        f"{measure} by period", f"{measure} of each characteristic by period", "On the card's own bins."
    )
    wide.table(
        pd.DataFrame({"characteristic": features, **by_feature}),
        main=True,
        formats=dict.fromkeys(by_feature, columns.RATIO),
    )
