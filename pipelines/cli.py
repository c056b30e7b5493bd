"""The `scorecard` command. Each command imports its work when it runs, so that `--help` answers at once."""

import errno
import gc
import io
import math
import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from pipelines.terminal import say
from scorecard import ScorecardError, __version__
from scorecard.errors import DataError
from scorecard.monitoring.thresholds import APPLY_MAX_PSI, MAX_ODDS_RATIO, MIN_GINI_RATIO, MONITOR_MAX_PSI

GATE_FAILED = 4
_PATH = click.Path(path_type=Path, readable=False)
_NO_ROOM = ("can't start new thread", "Failed to launch worker thread", "failed to map segment", "std::bad_alloc")
_OUT_OF_MEMORY = (
    "The command ran out of memory, and wrote nothing. Free some memory, list unused columns under data.ignore, "
    "or save the data as Parquet and set engine: dask."
)


class _Commands(click.Group):
    """The group of commands, which turns our errors into messages and exit codes."""

    def invoke(self, context: click.Context) -> None:
        try:
            passed = super().invoke(context)
        except ScorecardError as error:
            say([f"Error: {error}"], error=True)
            context.exit(error.exit_code)
        except Exception as error:
            if _is_lack_of_memory(error):
                say([f"Error: {_OUT_OF_MEMORY}"], error=True)
                context.exit(DataError.exit_code)
            if not isinstance(error, OSError) or error.filename is None:
                raise
            say([f"Error: Can't use the path {error.filename}: {error.strerror}."], error=True)
            context.exit(ScorecardError.exit_code)
        context.exit(GATE_FAILED if passed is False else 0)


def _is_lack_of_memory(error: Exception) -> bool:
    """Arrow's and numpy's errors are MemoryErrors. A thread or library that finds no room is told only by its words."""
    if isinstance(error, MemoryError) or (isinstance(error, OSError) and error.errno == errno.ENOMEM):
        return True
    return any(words in str(error) for words in _NO_ROOM)


def _limit_option(name: str, default: float, low: float, high: float | None, help: str) -> Callable[[Any], Any]:
    def refuse_nan(_context: click.Context, _option: click.Parameter, value: float) -> float:
        if math.isnan(value):  # it passes every range, and would switch the check off
            raise click.BadParameter("expected a number.")
        return value

    kind = click.FloatRange(low, high)
    return click.option(
        name, default=default, show_default=True, type=kind, metavar="X", callback=refuse_nan, help=help
    )


def _example(*lines: str) -> str:
    return "\b\nExample:\n" + "\n".join(f"  {line}" for line in lines)


def _set_option(example: str) -> Callable[[Any], Any]:
    return click.option(
        "--set", "changes", multiple=True, metavar="KEY=VALUE", help=f"Change a setting, such as {example}. Repeatable."
    )


@click.group(
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"]},
    epilog=_example("scorecard example demo && scorecard run demo/german.yaml")
    + "\n\nExit codes: 0 done; 2 wrong command or config; 3 the data can't be used; "
    "4 outputs written, but something needs a person.",
)
@click.version_option(__version__, prog_name="scorecard")
def cli() -> None:
    """Build, check and deploy credit scorecards."""


@cli.command(epilog=_example("scorecard run configs/german.yaml --set model.method=woe"))
@click.argument("config", type=_PATH)
@click.option("--data", type=_PATH, help="Read this file in place of data.path or data.database.")
@click.option("--out", type=_PATH, help="Write under this folder in place of output.")
@click.option("--accept-changes", is_flag=True, help="Let a rerun on much-changed data become latest.")
@_set_option("model.max_bins=6")
def run(config: Path, data: Path | None, out: Path | None, accept_changes: bool, changes: tuple[str, ...]) -> bool:
    """Build a scorecard, a workbook and plots from a config."""
    from scorecard.report.plots.renderer import PlotRenderer

    with PlotRenderer() as renderer:
        with _loading():
            from scorecard.config.loading import load_config

            settings = load_config(config, changes, data, out)
            from pipelines.run import run

        return run(settings, renderer, accept_changes=accept_changes)


@cli.command(epilog=_example("scorecard edit configs/german.yaml"))
@click.argument("config", type=_PATH)
@click.option(
    "--port", type=click.IntRange(0, 65535), default=0, metavar="N", help="The port; any free one if not set."
)
@click.option("--no-browser", is_flag=True, help="Only print the address.")
def edit(config: Path, port: int, no_browser: bool) -> None:
    """Edit a card's bins, characteristics and cut-off in the browser."""
    from pipelines.edit import edit

    edit(config, port, browser=not no_browser)


@cli.command(epilog=_example("scorecard example demo"))
@click.argument("folder", metavar="DIR", type=_PATH)
@click.option(
    "--book",
    type=click.Choice(["german", "applications"]),
    default="german",
    show_default=True,
    help="German Credit, or a generated application book with dates and rejects.",
)
def example(folder: Path, book: str) -> None:
    """Write an example's config and data to a folder."""
    from pipelines.example import write_example

    say([f"Wrote the example. Next: scorecard run {write_example(folder, book)}"])


@cli.command(epilog=_example("scorecard init loans.csv --target status --bad default --out loans.yaml"))
@click.argument("data", type=_PATH, required=False)
@click.option("--target", required=True, metavar="COLUMN", help="The column that holds the outcome.")
@click.option("--bad", required=True, multiple=True, metavar="VALUE", help="An outcome that is bad. Repeatable.")
@click.option("--good", multiple=True, metavar="VALUE", help="An outcome that is good; others are then left out.")
@click.option("--out", required=True, type=_PATH, metavar="CONFIG", help="The config to write.")
@_set_option("data.encoding=cp1252")
def init(
    data: Path | None, target: str, bad: tuple[str, ...], good: tuple[str, ...], out: Path, changes: tuple[str, ...]
) -> None:
    """Write a commented config for a new file or query.

    For a query, leave out DATA and --set data.database.url_env and data.database.query.
    """
    from pipelines.init import init

    init(data, {"column": target, "bad": bad, "good": good or None}, out, changes)


@cli.command(epilog=_example("scorecard apply reports/german/latest/model.json new.csv --out scores.csv"))
@click.argument("model", type=_PATH)
@click.argument("data", type=_PATH, required=False)
@click.option("--out", required=True, type=_PATH, metavar="FILE", help="The scores: .csv, .parquet or .xlsx.")
@_limit_option("--max-psi", APPLY_MAX_PSI, 0, None, "Exit 4 above this PSI, if it is also above chance.")
@click.option("--points", is_flag=True, help="Add a column points_NAME for each characteristic.")
@_set_option("data.sheet=March or engine=dask")
def apply(model: Path, data: Path | None, out: Path, max_psi: float, points: bool, changes: tuple[str, ...]) -> bool:
    """Score every row of a file or query with a saved model.

    For a query, leave out DATA and --set data.database.url_env and data.database.query.
    """
    from pipelines.apply import apply

    return apply(model, data, out, changes, max_psi=max_psi, points=points)


@cli.command(epilog=_example("scorecard monitor reports/german/latest/model.json march.csv --out reports/monitor"))
@click.argument("model", type=_PATH)
@click.argument("data", type=_PATH, required=False)
@click.option("--out", required=True, type=_PATH, metavar="DIR", help="Write the report under this folder.")
@_limit_option("--max-psi", MONITOR_MAX_PSI, 0, None, "Exit 4 above this PSI, if it is also above chance.")
@_limit_option(
    "--min-gini-ratio", MIN_GINI_RATIO, 0, 1, "Exit 4 if Gini is under this part of development's; 0 is off."
)
@_limit_option(
    "--max-odds-ratio", MAX_ODDS_RATIO, 1, None, "Exit 4 if the odds of bad are over this times those predicted."
)
@_set_option("data.date=applied_on or engine=dask")
def monitor(model: Path, data: Path | None, out: Path, changes: tuple[str, ...], **limits: float) -> bool:
    """Report how far new data has drifted from a model's baseline.

    For a query, leave out DATA and --set data.database.url_env and data.database.query.
    """
    from scorecard.report.plots.renderer import PlotRenderer

    with PlotRenderer() as renderer:
        from pipelines.monitor import run_monitor

        return run_monitor(model, data, out, changes, renderer, **limits)


@cli.command(epilog=_example("scorecard explain reports/german/latest/model.json new.csv --row 3"))
@click.argument("model", type=_PATH)
@click.argument("data", type=_PATH, required=False)
@click.option(
    "--row", type=click.IntRange(1), metavar="N", help="The applicant's row; the first under the header is 1."
)
@click.option("--id", "key", metavar="ID", help="The applicant's value in the id column.")
@_set_option("data.id=application_id")
def explain(model: Path, data: Path | None, row: int | None, key: str | None, changes: tuple[str, ...]) -> bool:
    """Show one applicant's points, reasons and distance from approval."""
    from pipelines.explain import explain

    return explain(model, data, row, key, changes)


@cli.command(epilog=_example("scorecard revise model.json --set policy.cutoff=540 --out revised.json"))
@click.argument("model", type=_PATH)
@click.option(
    "--data", type=_PATH, help="Recalibrate the PD on these outcomes, and measure a new target on these rows."
)
@click.option("--out", required=True, type=_PATH, metavar="FILE", help="The new model file.")
@_set_option("policy.approval_rate=0.7 or grades.A=0.01")
def revise(model: Path, data: Path | None, out: Path, changes: tuple[str, ...]) -> bool:
    """Give a saved model a new policy, grades or calibration. No point moves."""
    from pipelines.revise import revise

    return revise(model, data, out, changes)


@cli.command(epilog=_example("scorecard diff reports/german/20270101T060000Z reports/german/latest"))
@click.argument("old_run", type=_PATH)
@click.argument("new_run", type=_PATH)
def diff(old_run: Path, new_run: Path) -> None:
    """Show what changed between two runs."""
    from pipelines.diff import diff

    diff(old_run, new_run)


@cli.command(epilog=_example("scorecard document reports/german/latest --out model.docx"))
@click.argument("run", type=_PATH)
@click.option("--out", required=True, type=_PATH, metavar="FILE", help="The Word file to write.")
def document(run: Path, out: Path) -> None:
    """Write the model document from a run folder."""
    from pipelines.document import document

    document(run, out)


@cli.command(
    epilog=_example("scorecard export model.json --format sql --dialect postgres --table loans --out score.sql")
)
@click.argument("model", type=_PATH)
@click.option("--format", "kind", required=True, type=click.Choice(["sql", "pmml"]), help="What to write.")
@click.option(
    "--dialect",
    metavar="NAME",
    help="For SQL: sqlite, duckdb, postgres, mysql, tsql, oracle, snowflake, bigquery or spark.",
)
@click.option("--table", metavar="NAME", help="For SQL: the table to select from.")
@click.option("--out", required=True, type=_PATH, metavar="FILE", help="The file to write. Test rows go beside it.")
@click.option("--points", is_flag=True, help="For SQL: add a column points_NAME for each characteristic.")
def export(model: Path, kind: str, dialect: str | None, table: str | None, out: Path, points: bool) -> None:
    """Write a saved model as SQL or PMML, with test rows."""
    from pipelines.export import export

    say(f"Wrote {path}" for path in export(model, kind, dialect, table, out, points=points))


@cli.command(epilog=_example("scorecard compare configs/german.yaml --set compare.thorough=true"))
@click.argument("config", type=_PATH)
@click.option("--data", type=_PATH, help="Read this file in place of data.path or data.database.")
@click.option("--out", type=_PATH, metavar="DIR", help="Write under this folder in place of <output>/compare.")
@_set_option("compare.parameters.tree.max_depth=4")
def compare(config: Path, data: Path | None, out: Path | None, changes: tuple[str, ...]) -> None:
    """Compare the scorecard with machine-learning challengers."""
    from scorecard.report.plots.renderer import PlotRenderer

    with PlotRenderer() as renderer:
        from scorecard.config.loading import load_config

        settings = load_config(config, changes, data, out)
        from pipelines.compare import run_compare

        run_compare(settings, settings.output if out else settings.output / "compare", renderer)


@contextmanager
def _loading() -> Iterator[None]:
    """The libraries' many objects are no garbage, so they are never searched for any."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # cron's locale may not hold a column's name
            stream.reconfigure(errors="backslashreplace")
    # A scheduler's polite kill unwinds as Ctrl-C does, which clears the draft.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    # Searching the libraries' many objects for garbage, as they load and at exit, is a tenth of a small run.
    gc.set_threshold(50_000)
    # Fits use one BLAS thread. The others would only spin as they start, in each process.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # pandera would load hypothesis, where it is installed, to make up data. No command does that.
    sys.modules.setdefault("hypothesis", None)  # type: ignore[arg-type]
    try:
        cli(prog_name="scorecard")
    finally:
        gc.freeze()
