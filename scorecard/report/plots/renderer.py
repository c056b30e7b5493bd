"""Turning plots into PNG files, or into figures in a notebook."""

import gc
import io
import logging
import re
import warnings
from collections.abc import Mapping
from concurrent.futures import Future
from operator import call
from pathlib import Path
from typing import Any, Self

from scorecard.engines.processes import ProcessPool
from scorecard.report.plots.drawing import RED, Plot
from scorecard.report.plots.fonts import NO_FONT, families_with

# With this many plots left, it pays to import matplotlib here too and share the work.
_WORTH_AN_IMPORT = 12


class PlotRenderer:
    """A second process that draws plots, since matplotlib holds the GIL and is as slow as the rest of a small run.

    Start it early: it loads matplotlib while the data is read.
    """

    def __init__(self) -> None:
        self.pool = ProcessPool(call, 1, "draws the plots", at_once=2)
        self.pool.submit(_warm_up)
        self.pending: dict[str, tuple[Plot, Future[bytes]]] = {}
        self.notes: list[str] = []  # what the user should hear of the plots that were saved

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.pool.close(wait=True)  # killed as it saves its list of fonts, matplotlib would leave a lock behind

    def start(self, plots: Mapping[str, Plot]) -> None:
        """Starts on these, by name."""
        self.pending |= {name: (plot, self.pool.submit(render, plot)) for name, plot in plots.items()}

    def save(self, folder: Path, late: Mapping[str, Plot] | None = None) -> None:
        """Writes each plot as `folder/plots/NAME.png`. If many remain, this process starts from the far end.

        The `late` plots are started now, unless they have been already.
        """
        self.start({name: plot for name, plot in (late or {}).items() if name not in self.pending})
        (folder / "plots").mkdir()
        helping = sum(not png.done() for _, png in self.pending.values()) >= _WORTH_AN_IMPORT
        while self.pending:
            name, (plot, png) = self.pending.popitem()
            content = render(plot) if helping and png.cancel() else png.result()
            (folder / "plots" / f"{name}.png").write_bytes(content)
            if NO_FONT.encode() in content:  # in its metadata
                self.notes = [NO_FONT]


def save_plots(plots: Mapping[str, Plot], folder: Path) -> None:
    """In this process. A second one would import the user's script again, and so run it."""
    (folder / "plots").mkdir()
    for name, plot in plots.items():
        (folder / "plots" / f"{name}.png").write_bytes(render(plot))


def numbered(prefix: str, number: int, name: str) -> str:
    """A file name that is safe and distinct, whatever a column is called."""
    return f"{prefix}_{number:02}_{re.sub(r'[^A-Za-z0-9_-]+', '_', name)[:60]}".rstrip("_")


def render(plot: Plot) -> bytes:
    """A plot with letters that the usual font lacks is drawn again, with fonts that have them or a line to say so."""
    png, missing = _png(plot, [], "")
    if missing:
        families, complete = families_with(missing)
        # It would log each font that has no bold, on the stderr that a scheduler reads.
        logging.getLogger("matplotlib.font_manager").setLevel(logging.ERROR)
        png, _ = _png(plot, families, "" if complete else NO_FONT)
    return png


def _png(plot: Plot, families: list[str], footnote: str) -> tuple[bytes, set[int]]:
    """Also the code points that no font in use had."""
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    style: Any = {"text.hinting": "none", "font.family": ["DejaVu Sans", *families]}  # hinting each glyph is slow
    with rc_context(style), warnings.catch_warnings(record=True) as caught:
        warnings.filterwarnings("always", "Glyph .* missing|Matplotlib currently does not support")
        figure, png = Figure(plot.size, dpi=120), io.BytesIO()
        plot.draw(_axes(figure, plot))
        if footnote:
            figure.text(0.01, 0.005, footnote, fontsize=7, color=RED, va="bottom")
        figure.savefig(png, format="png", metadata={"Warning": footnote or None}, pil_kwargs={"compress_level": 1})
    glyphs = (re.match(r"Glyph (\d+)", str(warning.message)) for warning in caught)
    return png.getvalue(), {int(glyph[1]) for glyph in glyphs if glyph}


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


def _warm_up() -> None:
    """The first plot pays for imports and fonts. What they leave is then kept out of garbage collection."""
    render(Plot(lambda ax: ax.set_title("Ready", fontweight="bold")))
    gc.freeze()
