"""The files of a monitoring report."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from scorecard.monitoring.result import Monitoring
from scorecard.report.excel.sheet import Report
from scorecard.report.folder import saving, write_summary
from scorecard.report.monitor.sections import fill_workbook, monitor_plots, monitor_summary
from scorecard.report.plots.renderer import save_plots
from scorecard.report.shared import versions


def write_monitoring(
    result: Monitoring, folder: Path, write_plots: Callable[[Path], None], files: dict[str, Any]
) -> None:
    """`files` has the name and SHA-256 of the data and the model."""
    record = files | {"versions": versions()}
    write_summary(folder, monitor_summary(result) | record)
    report = Report(folder)
    fill_workbook(report, result, record)
    write_plots(folder)
    report.save()


def save_monitoring(result: Monitoring, folder: Path) -> None:
    with saving(folder) as draft:
        write_monitoring(result, draft, partial(save_plots, monitor_plots(result)), {"data": {"name": "a DataFrame"}})


def monitoring_html(result: Monitoring) -> str:
    return result.psi.to_frame().to_html()
