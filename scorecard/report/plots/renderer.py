"""Turning plots into PNG files, or into figures in a notebook."""

import gc
import io
import multiprocessing
import os
import re
import signal
import threading
import warnings
from collections.abc import Iterator, Mapping
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

from scorecard.errors import OutputError
from scorecard.report.plots.drawing import Plot

# With this many plots left, it pays to import matplotlib here too and share the work.
_WORTH_AN_IMPORT = 12


class PlotRenderer:
    """A second process that draws plots, since matplotlib holds the GIL and is as slow as the rest of a small run.

    Start it early: it loads matplotlib while the data is read.
    """

    def __init__(self) -> None:
        self.pool = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), initializer=_start)
        self.pool.submit(_warm_up)
        self.pending: dict[str, tuple[Plot, Future[bytes]]] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.pool.shutdown(cancel_futures=True)

    def start(self, plots: Mapping[str, Plot]) -> None:
        """Starts on these, by name."""
        with _explained():
            self.pending |= {name: (plot, self.pool.submit(render, plot)) for name, plot in plots.items()}

    def save(self, folder: Path, late: Mapping[str, Plot] | None = None) -> None:
        """Writes each plot as `folder/plots/NAME.png`. If many remain, this process starts from the far end.

        The `late` plots are those that could not be started earlier.
        """
        self.start(late or {})
        (folder / "plots").mkdir()
        helping = sum(not png.done() for _, png in self.pending.values()) >= _WORTH_AN_IMPORT
        while self.pending:
            name, (plot, png) = self.pending.popitem()
            with _explained():
                content = render(plot) if helping and png.cancel() else png.result()
            (folder / "plots" / f"{name}.png").write_bytes(content)


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except BrokenExecutor:
        raise OutputError(
            "The process that draws the plots died, most likely killed for lack of memory. Nothing was written. "
            "Free some memory and rerun."
        ) from None


def save_plots(plots: Mapping[str, Plot], folder: Path) -> None:
    """In this process. A second one would import the user's script again, and so run it."""
    (folder / "plots").mkdir()
    for name, plot in plots.items():
        (folder / "plots" / f"{name}.png").write_bytes(render(plot))


def numbered(prefix: str, number: int, name: str) -> str:
    """A file name that is safe and distinct, whatever a column is called."""
    return f"{prefix}_{number:02}_{re.sub(r'[^A-Za-z0-9_-]+', '_', name)[:60]}".rstrip("_")


def render(plot: Plot) -> bytes:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    with rc_context({"text.hinting": "none"}), warnings.catch_warnings():  # hinting each glyph is slow
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure, png = Figure(plot.size, dpi=120), io.BytesIO()
        plot.draw(_axes(figure, plot))
        figure.savefig(png, format="png", pil_kwargs={"compress_level": 1})
    return png.getvalue()


def show(plot: Plot, ax: Any = None) -> Any:
    """Draws on `ax`, or on a new pyplot figure, and returns the axes."""
    if ax is None:
        from matplotlib import pyplot

        ax = _axes(pyplot.figure(figsize=plot.size), plot)
    plot.draw(ax)
    return ax


def _axes(figure: Any, plot: Plot) -> Any:
    (width, height), (left, bottom, right, top) = plot.size, plot.margins
    return figure.add_axes((left / width, bottom / height, 1 - (left + right) / width, 1 - (bottom + top) / height))


def _start() -> None:
    gc.set_threshold(50_000)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent deals with Ctrl-C
    threading.Thread(target=_die_with_parent, daemon=True).start()


def _die_with_parent() -> None:
    """A parent that is killed can't shut its pool down."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _warm_up() -> None:
    """The first plot pays for imports and fonts. What they leave is then kept out of garbage collection."""
    render(Plot(lambda ax: ax.set_title("Ready", fontweight="bold")))
    gc.freeze()
