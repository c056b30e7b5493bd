"""The sections of a monitoring report."""

from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from scorecard.evaluation.drift import SHIFTED, WATCH
from scorecard.evaluation.performance import Performance
from scorecard.monitoring.alerts import gini_alert, pd_alert
from scorecard.monitoring.result import Monitoring
from scorecard.report.calibration import calibration_section
from scorecard.report.columns import FIGURE_FORMATS, FIGURE_UNITS, FIGURES, PERCENT, RATIO
from scorecard.report.content import BarChart, Panel, Section, Table, Text, Tone
from scorecard.report.findings import findings_blocks, findings_sections, verdict
from scorecard.report.folder import plain
from scorecard.report.grades import grades_sections
from scorecard.report.html import to_html
from scorecard.report.labelling import card_labels, labelled_section
from scorecard.report.monitor.breakdowns import breakdown_sections
from scorecard.report.monitor.summary import headline, monitor_summary
from scorecard.report.monitor.trend import Check, Trend, trend_sections
from scorecard.report.periods import STATUS_TONES, period_grid, period_section, period_table
from scorecard.report.plots.renderer import numbered
from scorecard.report.record import record_section
from scorecard.wording import listed


def monitor_sections(result: Monitoring, record: Mapping[str, Any], trend: Trend) -> Iterator[Section]:
    """In reading order. `record` is what was run."""
    yield _summary(result, f"Monitoring report for {record['data']['name']}", trend)
    yield from findings_sections(result.findings, card_labels(result.card))
    yield from (*trend_sections(trend), _stability(result), _bins(result))
    if result.performance:
        yield _performance(result, result.performance, trend.checks[-1])
    if result.calibration:
        yield calibration_section(result.calibration, "Rows with a known outcome")
    yield from grades_sections(result.back_test, "Rows with a known outcome")
    yield from breakdown_sections(result)
    if result.periods:
        yield from _periods(result)
    yield record_section(record)


def monitoring_html(result: Monitoring) -> str:
    summary = _summary(result, "Monitoring report", Trend.of(plain(monitor_summary(result)), ()), every_finding=True)
    return to_html(summary, labelled_section(_stability(result), card_labels(result.card)))


def _summary(result: Monitoring, title: str, trend: Trend, *, every_finding: bool = False) -> Section:
    banner = verdict(
        result.findings,
        stop="act on each stop before relying on this card's scores",
        review="no limit is broken, but review the findings",
        clear="no check found a fault with the card on these rows",
    )
    findings = findings_blocks(result.findings, card_labels(result.card), every=every_finding)
    pictures = ["score_distribution"] if result.drift.score else []
    pictures.append("trend" if len(trend.checks) > 1 else "psi")
    blocks = [banner, Text(headline(result)), *findings, _checks(result, trend.checks[-1])]
    return Section("Summary", title, "", blocks, pictures, one_page=True)


def _checks(result: Monitoring, now: Check) -> Table:
    """A line and a colour for each way in which a card can fail."""
    worst = max(result.drift.features, key=lambda shift: (shift.exceeds(SHIFTED), shift.exceeds(WATCH), shift.psi))
    shifts = {"PSI of the score": result.drift.score, f"PSI of {card_labels(result.card)[worst.name]}": worst}
    tones = STATUS_TONES["status"]
    rows: list[tuple[Any, ...]] = [
        (name, shift.psi, result.max_psi, "the limit", shift.status, tones[shift.status], RATIO)
        for name, shift in shifts.items()
        if shift
    ]
    rows.append(("Gini", now.gini, result.development_gini, "development", *now.gini_status, RATIO))
    rows.append(("Calibration: bad rate", now.bad_rate, now.mean_pd, "the mean PD", *now.calibration_status, PERCENT))
    frame = pd.DataFrame([row[:-2] for row in rows], columns=["check", "now", "against", "which is", "status"])
    return Table(frame, "Checks", row_formats=[row[-1] for row in rows], tones={"status": [row[-2] for row in rows]})


def _periods(result: Monitoring) -> Iterator[Section]:
    outcomes = [counts.outcomes for counts in result.periods.values()]
    alerts = {
        "gini": [gini_alert(each, result.development_gini, result.min_gini_ratio) for each in outcomes],
        "bad_rate": [pd_alert(result.card, each, result.max_odds_ratio) for each in outcomes],
    }
    tones = {key: [Tone.BAD if alert else None for alert in found] for key, found in alerts.items()}
    note = "PSI is against the training rows. A Gini or bad rate is red where that period alone would stop a check."
    yield period_section(period_table(result.periods, result.period_drift), note, tones)
    cells = {
        name: [(shift.psi, STATUS_TONES["status"][shift.status]) for shift in drift.features]
        for name, drift in result.period_drift.items()
    }
    key = f"Amber is above {WATCH} and red above {SHIFTED}; grey is above {WATCH} but within chance."
    yield period_grid("PSI", result.card.features, cells, key)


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
    return Section("Stability", "PSI of the score and of each characteristic", note, [table], ["psi"])


def _bins(result: Monitoring) -> Section:
    note, score = "On the card's frozen bins.", result.drift.score
    labels = card_labels(result.card)
    if rare := [f"{labels[shift.name]} ({shift.rare:.1%})" for shift in result.drift.features if shift.rare]:
        note += f" Rare unseen levels are counted with the rare levels of training in {listed(rare)}."
    panels = [Panel(Table(score.table(), "Score"), "score_distribution", min_rows=23)] if score else []
    for number, shift in enumerate(result.drift.features, 1):
        panels.append(Panel(Table(shift.table(), shift.name), numbered("shift", number, shift.name)))
    return Section("Bins", "Shares of each bin in development and now", note, panels, portrait=True)


def _performance(result: Monitoring, now: Performance, check: Check) -> Section:
    note = f"Rows with a known outcome, at the cut-off of {result.card.cutoff}. Intervals are by bootstrap."
    before = {"gini": result.development_gini}
    rows = [
        (title, now.figures[key], *now.intervals.get(key, (None, None)), before.get(key), FIGURE_UNITS[key])
        for key, (title, _) in FIGURES.items()
    ]
    frame = pd.DataFrame(rows, columns=["measure", "now", "95% from", "95% to", "development", "unit"])
    tones = {"gini": check.gini_status[1], "bad_rate": check.calibration_status[1]}
    table = Table(frame, row_formats=FIGURE_FORMATS, tones={"now": [tones.get(key) for key in FIGURES]})
    return Section("Performance", "How well the card ranks and decides now", note, [table], portrait=True)
