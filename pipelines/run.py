"""`scorecard run`: from a config to a card, a workbook and plots."""

from dataclasses import replace
from pathlib import Path

from pipelines.folders import check_folder, earlier_run, latest_run, publish
from pipelines.inputs import open_engine, read_dataset
from pipelines.terminal import bullets, nearby, progress, say
from scorecard.config.settings import Config
from scorecard.errors import ConfigError
from scorecard.evaluation.holdout import HoldoutResult
from scorecard.evaluation.rerun import check_rerun
from scorecard.evaluation.result import develop_dataset
from scorecard.files import draft_folder
from scorecard.findings import Finding, stops
from scorecard.report.findings import finding_line
from scorecard.report.labelling import labels_of
from scorecard.report.plots.renderer import PlotRenderer
from scorecard.report.run.folder import write_run
from scorecard.report.run.overview import run_verdict
from scorecard.report.run.plots import evidence_plots, run_plots
from scorecard.report.run.summary import headline


def run(config: Config, renderer: PlotRenderer, *, accept_changes: bool) -> bool:
    """Whether nothing stopped the run."""
    check_folder(config.output, "run")
    with progress() as step, open_engine(config) as engine:
        dataset, data = read_dataset(config, engine, step)
        result = develop_dataset(
            dataset,
            data,
            step,
            on_card=lambda tested: renderer.start(run_plots(tested)),
            on_evidence=lambda weighed: renderer.start(evidence_plots(weighed)),
            fork=True,
        )
        rerun = _against_latest(result.development, config.output)
        if accept_changes:
            rerun = [replace(finding, accepted="run with --accept-changes") for finding in rerun]
        result = replace(result, rerun=rerun)
        stopped = stops(result.findings)
        step("Writing the report")
        with draft_folder(config.output) as draft:
            write_run(result, draft, renderer.save, earlier_run(config.output))
            folder = publish(draft, latest=not stopped)
    labels = labels_of(dataset)
    others = [finding_line(each, labels) for each in result.findings if each.level != "stop"]
    say([*headline(result), *run_verdict(result).paragraphs, *bullets(others)])
    say([*renderer.notes, f"Report: {nearby(folder / 'report.xlsx')}"])
    if stopped:
        lines = [finding_line(finding, labels) for finding in stopped]
        say([*lines, "The outputs are written, but latest was not moved."], error=True)
    return not stopped


def _against_latest(development: HoldoutResult, output: Path) -> list[Finding]:
    try:
        replaced = latest_run(output)
    except ConfigError as error:
        return [Finding("rerun_unchecked", f"The new card can't be checked against the one in latest. {error}")]
    return check_rerun(development, replaced) if replaced else []
