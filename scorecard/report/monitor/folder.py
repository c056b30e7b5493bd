"""The files of a monitoring report."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from scorecard.monitoring.result import Monitoring
from scorecard.report.excel.workbook import write_workbook
from scorecard.report.folder import plain, saving, write_summary
from scorecard.report.labelling import card_labels, labelled
from scorecard.report.monitor.plots import monitor_plots
from scorecard.report.monitor.sections import monitor_sections
from scorecard.report.monitor.summary import monitor_summary
from scorecard.report.monitor.trend import Trend, trend_plots
from scorecard.report.plots.drawing import Plot
from scorecard.report.plots.renderer import save_plots
from scorecard.report.record import versions


def write_monitoring(
    result: Monitoring,
    folder: Path,
    write_plots: Callable[[Path, dict[str, Plot]], None],
    files: dict[str, Any],
    earlier: Iterable[tuple[str, Mapping[str, Any]]] = (),
) -> None:
    """`files` has the name and SHA-256 of the data and the model, and `earlier` the checks that came before.

    `write_plots` writes the `monitor_plots`, which can be drawn early, and those that it is given.
    """
    record = files | {"versions": versions()}
    summary = plain(monitor_summary(result) | record)
    write_summary(folder, summary)
    trend = Trend.of(summary, earlier)
    sections = labelled(monitor_sections(result, record, trend), card_labels(result.card))
    write_workbook(sections, folder, lambda to: write_plots(to, trend_plots(trend)))


def save_monitoring(result: Monitoring, folder: Path) -> None:
    with saving(folder) as draft:
        files = {"data": {"name": "a DataFrame"}}
        write_monitoring(result, draft, lambda to, more: save_plots(monitor_plots(result) | more, to), files)
