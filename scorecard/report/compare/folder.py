"""The files of a comparison's report."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from scorecard.compare.comparison import Comparison
from scorecard.report.compare.sections import compare_sections
from scorecard.report.compare.summary import compare_summary
from scorecard.report.excel.workbook import write_workbook
from scorecard.report.folder import write_summary
from scorecard.report.labelling import labelled, labels_of
from scorecard.report.record import versions


def write_comparison(
    result: Comparison, folder: Path, write_plots: Callable[[Path], None], data: dict[str, Any], config: dict[str, Any]
) -> None:
    """`data` has the name and SHA-256 of the file, and `config` every setting."""
    record = {"data": data, "versions": versions("scikit-learn"), "config": config}
    write_summary(folder, compare_summary(result) | record)
    write_workbook(labelled(compare_sections(result, record), labels_of(result.dataset)), folder, write_plots)
