"""`scorecard run`: from a config to a card, a workbook and plots."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from pipelines.folders import earlier_run, latest_run, plain, publish, write_summary
from pipelines.inputs import open_engine, read_dataset, resolved
from pipelines.terminal import bullets, nearby, progress, say
from scorecard.config.settings import Config
from scorecard.errors import ConfigError
from scorecard.evaluation.changes import SavedRun, changes
from scorecard.evaluation.holdout import HoldoutResult, fit_and_test
from scorecard.evaluation.rerun import check_rerun
from scorecard.evaluation.resampling import cross_validate, out_of_bag
from scorecard.evaluation.result import RunResult
from scorecard.files import draft_folder
from scorecard.findings import Finding, stops
from scorecard.report.excel.sheet import Report
from scorecard.report.plots.renderer import PlotRenderer
from scorecard.report.run.bins_yaml import bins_yaml
from scorecard.report.run.plots import run_plots
from scorecard.report.run.summary import headline, run_summary
from scorecard.report.run.workbook import fill_workbook
from scorecard.report.shared import versions


def run(config: Config, renderer: PlotRenderer, *, accept_changes: bool) -> bool:
    """Whether nothing stopped the run."""
    with progress() as step, open_engine(config) as engine:
        dataset, data = read_dataset(config, engine, step)
        development = fit_and_test(dataset, step)
        renderer.start(run_plots(development))
        resampling = (dataset.table, dataset.split_keys, development.settings, step)
        folds, refits = cross_validate(*resampling), out_of_bag(*resampling)
        rerun = _against_latest(development, config.output)
        if accept_changes:
            rerun = [replace(finding, accepted="run with --accept-changes") for finding in rerun]
        outcome = RunResult(development, folds, refits, config.gates, rerun)
        stopped = stops(outcome.findings)
        step("Writing the report")
        with draft_folder(config.output) as draft:
            _write(draft, outcome, {"data": data, "versions": versions(), "config": resolved(config)}, renderer)
            folder = publish(draft, latest=not stopped)
    say([*headline(outcome), *bullets([each.with_level() for each in outcome.findings if each.level != "stop"])])
    say([f"Report: {nearby(folder / 'report.xlsx')}"])
    if stopped:
        lines = [finding.with_level() for finding in stopped]
        say([*lines, "The outputs are written, but latest was not moved."], error=True)
    return not stopped


def _against_latest(development: HoldoutResult, output: Path) -> list[Finding]:
    try:
        replaced = latest_run(output)
    except ConfigError as error:
        return [Finding("rerun_unchecked", f"The new card can't be checked against the one in latest. {error}")]
    return check_rerun(development, replaced) if replaced else []


def _write(draft: Path, outcome: RunResult, record: dict[str, Any], renderer: PlotRenderer) -> None:
    card, summary = outcome.development.card, plain(run_summary(outcome) | record)
    (draft / "model.json").write_bytes(card.to_json())
    (draft / "bins.yaml").write_text(bins_yaml(card, outcome.development.settings), encoding="utf-8")
    write_summary(draft, summary)
    earlier = earlier_run(draft.parent)
    changed = (earlier.name, changes(earlier, SavedRun("", summary, card))) if earlier else None
    report = Report(draft)
    fill_workbook(report, outcome, record, changed)
    renderer.save(draft)
    report.save()
