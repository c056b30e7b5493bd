"""The files of a monitoring report."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from scorecard.monitoring.result import Monitoring
from scorecard.report.excel.workbook import write_workbook
from scorecard.report.folder import saving, write_summary
from scorecard.report.labelling import card_labels, labelled
from scorecard.report.monitor.plots import monitor_plots
from scorecard.report.monitor.sections import monitor_sections
from scorecard.report.monitor.summary import monitor_summary
from scorecard.report.plots.renderer import save_plots
from scorecard.report.record import versions


def write_monitoring(
    result: Monitoring, folder: Path, write_plots: Callable[[Path], None], files: dict[str, Any]
) -> None:
    """`files` has the name and SHA-256 of the data and the model."""
    record = files | {"versions": versions()}
    write_summary(folder, monitor_summary(result) | record)
    write_workbook(labelled(monitor_sections(result, record), card_labels(result.card)), folder, write_plots)


def save_monitoring(result: Monitoring, folder: Path) -> None:
    with saving(folder) as draft:
        write_monitoring(result, draft, partial(save_plots, monitor_plots(result)), {"data": {"name": "a DataFrame"}})
