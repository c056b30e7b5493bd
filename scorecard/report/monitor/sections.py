"""The sections of a monitoring report."""

from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from scorecard.evaluation.drift import SHIFTED, WATCH
from scorecard.evaluation.performance import Performance
from scorecard.monitoring.result import Monitoring
from scorecard.report.calibration import calibration_section
from scorecard.report.columns import FIGURE_FORMATS, FIGURES
from scorecard.report.content import BarChart, Panel, Section, Table, Text
from scorecard.report.findings import findings_sections, findings_text
from scorecard.report.html import to_html
from scorecard.report.labelling import card_labels, labelled_section
from scorecard.report.monitor.summary import headline
from scorecard.report.periods import STATUS_TONES, period_sections, period_table
from scorecard.report.plots.renderer import numbered
from scorecard.report.record import record_section
from scorecard.wording import listed


def monitor_sections(result: Monitoring, record: Mapping[str, Any]) -> Iterator[Section]:
    """In reading order. `record` is what was run."""
    yield _summary(
        result,
        f"Monitoring report for {record['data']['name']}",
        findings_text(result.findings, card_labels(result.card)),
    )
    yield from (_stability(result), _bins(result))
    if result.performance:
        yield _performance(result, result.performance)
    if result.calibration:
        yield calibration_section(result.calibration, "Rows with a known outcome")
    if result.periods:
        psis = {name: [shift.psi for shift in drift.features] for name, drift in result.period_drift.items()}
        table = period_table(result.periods, result.period_drift)
        yield from period_sections(table, "PSI is against the training rows.", "PSI", psis, result.card.features)
    yield from (record_section(record), *findings_sections(result.findings))


def monitoring_html(result: Monitoring) -> str:
    labels = card_labels(result.card)
    summary = _summary(result, "Monitoring report", findings_text(result.findings, labels, len(result.findings)))
    return to_html(labelled_section(summary, labels))


def _summary(result: Monitoring, title: str, findings: Text) -> Section:
    table = Table(_shifts(result).drop(columns="by_chance"), tones=STATUS_TONES)
    pictures = ["score_distribution", "psi"] if result.drift.score else ["psi"]
    return Section("Summary", title, "", [Text(headline(result)), table, findings], pictures)


def _shifts(result: Monitoring) -> pd.DataFrame:
    shifts = [*filter(None, [result.drift.score]), *sorted(result.drift.features, key=lambda shift: -shift.psi)]
    rows = [(shift.name, shift.psi, shift.by_chance, shift.status, shift.points) for shift in shifts]
    return pd.DataFrame(rows, columns=["characteristic", "psi", "by_chance", "status", "moved"])


def _stability(result: Monitoring) -> Section:
    note = (
        f"PSI above {WATCH} is watch and above {SHIFTED} shifted, but only where it is also above what chance gives on "
        "this many rows. Points moved is the effect on the mean score."
    )
    chart = BarChart("Points by which the mean score moved", "characteristic", ["moved"], "0.0")
    table = Table(_shifts(result), main=True, tones=STATUS_TONES, charts=[chart])
    return Section("Stability", "PSI of the score and of each characteristic", note, [table])


def _bins(result: Monitoring) -> Section:
    note, score = "On the card's frozen bins.", result.drift.score
    labels = card_labels(result.card)
    if rare := [f"{labels[shift.name]} ({shift.rare:.1%})" for shift in result.drift.features if shift.rare]:
        note += f" Rare unseen levels are counted with the rare levels of training in {listed(rare)}."
    panels = [Panel(Table(score.table(), "Score"), "score_distribution", min_rows=23)] if score else []
    for number, shift in enumerate(result.drift.features, 1):
        panels.append(Panel(Table(shift.table(), shift.name), numbered("shift", number, shift.name)))
    return Section("Bins", "Shares of each bin in development and now", note, panels)


def _performance(result: Monitoring, now: Performance) -> Section:
    note = f"Rows with a known outcome, at the cut-off of {result.card.cutoff}. Intervals are by bootstrap."
    before = {"gini": result.development_gini}
    rows = [
        (title, now.figures[key], *now.intervals.get(key, (None, None)), before.get(key))
        for key, (title, _) in FIGURES.items()
    ]
    frame = pd.DataFrame(rows, columns=["measure", "now", "95% from", "95% to", "development"])
    table = Table(frame, row_formats=FIGURE_FORMATS)
    return Section("Performance", "How well the card ranks and decides now", note, [table], portrait=True)
