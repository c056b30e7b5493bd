"""`scorecard monitor`: new data against a card's baseline."""

from collections.abc import Sequence
from pathlib import Path

from pipelines.folders import LATEST, check_folder, check_output, earlier_checks, publish
from pipelines.inputs import data_record, file_record, left_out, open_engine, open_scoring_input, rescoring
from pipelines.terminal import bullets, nearby, progress, say
from scorecard.card.card import load, model_file
from scorecard.data.schema import describe_failures
from scorecard.errors import ConfigError
from scorecard.files import draft_folder, real
from scorecard.findings import stops
from scorecard.monitoring.counting import monitor
from scorecard.report.findings import finding_line
from scorecard.report.labelling import card_labels
from scorecard.report.monitor.folder import write_monitoring
from scorecard.report.monitor.plots import monitor_plots
from scorecard.report.monitor.summary import headline
from scorecard.report.plots.renderer import PlotRenderer


def run_monitor(
    model: Path, file: Path | None, out: Path, changes: Sequence[str], renderer: PlotRenderer, **limits: float
) -> bool:
    """Whether nothing was found that needs a person. `limits` are those of `scorecard.monitor`."""
    model = real(model_file(model))  # a run that ends meanwhile may move `latest`
    card, model_record = load(model), file_record(model)
    data, settings, given = rescoring(card, file, changes)
    check_output(out, data, model)
    check_folder(out, "monitor")
    if model.is_relative_to(real(out / LATEST)):
        raise ConfigError(f"--out {out} would move {LATEST} away from the model. Give a folder of its own.")
    with progress() as step, open_engine(settings) as engine:
        step(f"Counting the rows of {data.name}")
        rows = open_scoring_input(card, data, settings.data, given)
        result = monitor(card, rows, engine, **limits)
        problems = stops(result.findings)
        renderer.start(monitor_plots(result))
        step("Writing the report")
        with draft_folder(out) as draft:
            records = {"data": data_record(data, rows.source), "model": model_record}
            write_monitoring(result, draft, renderer.save, records, earlier_checks(out))
            folder = publish(draft, latest=not problems)
    labels = card_labels(card)
    others = [finding_line(finding, labels, level=False) for finding in result.findings if finding not in problems]
    say([*headline(result), *bullets(others), *left_out(rows.source)])
    say([*renderer.notes, f"Report: {nearby(folder / 'report.xlsx')}"])
    if problems:
        invalid = describe_failures(result.failures)
        lines = [finding_line(finding, labels, level=False) for finding in problems]
        say([*lines, *invalid, f"The report is written, but {LATEST} was not moved."], error=True)
    return not problems
