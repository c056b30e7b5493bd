"""`scorecard compare`: the card against challenger models, in a workbook with plots."""

from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

from pipelines.folders import check_folder, publish
from pipelines.inputs import open_engine, read_dataset
from pipelines.terminal import nearby, progress, say
from scorecard.config.settings import Config
from scorecard.errors import ConfigError
from scorecard.files import draft_folder
from scorecard.report.excel.sheet import Report
from scorecard.report.folder import write_summary
from scorecard.report.plots.renderer import PlotRenderer
from scorecard.report.shared import versions


def run_compare(config: Config, output: Path, renderer: PlotRenderer) -> None:
    if not find_spec("sklearn"):
        raise ConfigError(
            'compare needs scikit-learn, an extra. In the package\'s folder, run: pip install ".[sklearn]"'
        )
    from scorecard.compare.challengers import grids
    from scorecard.compare.comparison import compare
    from scorecard.report.compare.plots import compare_plots
    from scorecard.report.compare.summary import compare_summary
    from scorecard.report.compare.text import failures, headline
    from scorecard.report.compare.sections import fill_workbook

    check_folder(output, "compare")
    to_try = grids(config.compare)
    with progress() as step, open_engine(config) as engine:
        dataset, data = read_dataset(config, engine, step)
        # Opened first, so that a folder that can't be written is found before the fits and not after them.
        with draft_folder(output) as draft:
            result = compare(dataset, config.compare, to_try, step)
            step("Writing the report")
            renderer.start(compare_plots(result))
            libraries = versions() | {"scikit-learn": version("scikit-learn")}
            record = {"data": data, "versions": libraries, "config": config.resolved()}
            write_summary(draft, compare_summary(result) | record)
            report = Report(draft)
            fill_workbook(report, result, record)
            renderer.save(draft)
            report.save()
            folder = publish(draft, latest=True)
    say([*headline(result), f"Report: {nearby(folder / 'report.xlsx')}"])
    say((f"Warning: {finding}" for finding in failures(result)), error=True)
