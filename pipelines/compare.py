"""`scorecard compare`: the card against challenger models, in a workbook with plots."""

from importlib.util import find_spec
from pathlib import Path

from pipelines.folders import check_folder, publish
from pipelines.inputs import open_engine, read_dataset
from pipelines.terminal import nearby, progress, say
from scorecard.config.settings import Config
from scorecard.errors import ConfigError
from scorecard.files import draft_folder
from scorecard.report.plots.renderer import PlotRenderer


def run_compare(config: Config, output: Path, renderer: PlotRenderer) -> None:
    if not find_spec("sklearn"):
        raise ConfigError(
            'compare needs scikit-learn, an extra. In the package\'s folder, run: pip install ".[sklearn]"'
        )
    from scorecard.compare.challengers import grids
    from scorecard.compare.comparison import compare
    from scorecard.report.compare.folder import write_comparison
    from scorecard.report.compare.plots import compare_plots
    from scorecard.report.compare.text import failures, headline

    check_folder(output, "compare")
    to_try = grids(config.compare)
    with progress() as step, open_engine(config) as engine:
        dataset, data = read_dataset(config, engine, step)
        # Opened first, so that a folder that can't be written is found before the fits and not after them.
        with draft_folder(output) as draft:
            result = compare(dataset, config.compare, to_try, step, fork=True)
            step("Writing the report")
            renderer.start(compare_plots(result))
            write_comparison(result, draft, renderer.save, data, config.resolved())
            folder = publish(draft, latest=True)
    say([*headline(result), f"Report: {nearby(folder / 'report.xlsx')}"])
    say((f"Warning: {finding}" for finding in failures(result)), error=True)
