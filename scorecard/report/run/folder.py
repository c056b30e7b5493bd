"""The files of a run folder."""

import hashlib
from collections.abc import Callable
from pathlib import Path

from scorecard.evaluation.changes import SavedRun, changes
from scorecard.evaluation.result import RunResult
from scorecard.report.content import Section
from scorecard.report.excel.workbook import write_workbook
from scorecard.report.folder import plain, saving, write_summary
from scorecard.report.labelling import labelled, labels_of
from scorecard.report.plots.drawing import Plot
from scorecard.report.plots.renderer import save_plots
from scorecard.report.record import versions
from scorecard.report.run.bins_yaml import bins_yaml
from scorecard.report.run.document import model_document
from scorecard.report.run.plots import evidence_plots, run_plots
from scorecard.report.run.sections import run_sections
from scorecard.report.run.summary import run_summary
from scorecard.report.saved import save_document


def write_run(
    result: RunResult, folder: Path, write_plots: Callable[[Path, dict[str, Plot]], None], earlier: SavedRun | None
) -> None:
    """`write_plots` writes the `run_plots`, which can be drawn early, and those that it is given."""
    settings = result.development.dataset.plan.settings
    model = result.card.to_json()
    model_hash = hashlib.sha256(model).hexdigest()
    record = {
        "data": result.data,
        "model": {"sha256": model_hash},
        "versions": versions(),
        "config": settings.resolved(),
    }
    summary = plain(run_summary(result) | record)
    (folder / "model.json").write_bytes(model)
    (folder / "bins.yaml").write_text(bins_yaml(result.card, settings), encoding="utf-8")
    write_summary(folder, summary)
    changed = (earlier.name, changes(earlier, SavedRun("", summary, result.card))) if earlier else None
    parts = list(labelled(run_sections(result, record, changed), labels_of(result.development.dataset)))
    sections = [part for part in parts if isinstance(part, Section)]
    save_document(model_document(result, sections, summary), folder)
    write_workbook(parts, folder, lambda to: write_plots(to, evidence_plots(result)))


def save_run(result: RunResult, folder: Path) -> None:
    with saving(folder) as draft:
        write_run(result, draft, lambda to, late: save_plots(run_plots(result.development) | late, to), None)
