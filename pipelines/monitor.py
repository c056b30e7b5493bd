"""`scorecard monitor`: new data against a card's baseline."""

from collections.abc import Sequence
from pathlib import Path

from pipelines.folders import LATEST, check_folder, check_output, publish, write_summary
from pipelines.inputs import file_record, open_engine, open_incoming, rescoring
from pipelines.terminal import bullets, nearby, progress, say
from scorecard.errors import ConfigError
from scorecard.evaluation.monitoring import monitor
from scorecard.files import draft_folder, real
from scorecard.model.card import load, model_file
from scorecard.report.monitor_report import fill_workbook, headline, monitor_plots, monitor_summary
from scorecard.report.painter import Painter
from scorecard.report.shared import versions
from scorecard.report.sheet import Report


def run_monitor(model: Path, data: Path, out: Path, max_psi: float, changes: Sequence[str], painter: Painter) -> bool:
    """Whether every PSI is within the limit and every row has a score."""
    model = real(model_file(model))  # a run that ends meanwhile may move `latest`
    card = load(model)
    check_output(out, data, model)
    check_folder(out, "monitor")
    if model.is_relative_to(real(out / LATEST)):
        raise ConfigError(f"--out {out} would move {LATEST} away from the model. Give a folder of its own.")
    settings, given = rescoring(card, changes)
    with progress() as step, open_engine(settings) as engine:
        step(f"Counting the rows of {data.name}")
        result = monitor(card, open_incoming(card, data, settings.data, given), engine, max_psi)
        painter.paint(monitor_plots(result))
        step("Writing the report")
        record = {"data": file_record(data), "model": file_record(model), "versions": versions()}
        with draft_folder(out) as draft:
            write_summary(draft, monitor_summary(result) | record)
            report = Report(draft)
            fill_workbook(report, result, record)
            painter.save(draft)
            report.save()
            folder = publish(draft, latest=not result.problems)
    say([*headline(result), *bullets(result.findings), f"Report: {nearby(folder / 'report.xlsx')}"])
    say(result.problems, error=True)
    return not result.problems
