"""Plots of the evidence for a choice of features."""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import groupby
from typing import Any

import numpy as np

from scorecard.report.plots.drawing import (
    AMBER,
    GREY,
    NAVY,
    Numbers,
    Plot,
    finish,
    label_inches,
    label_rows,
    mark_rows,
)
from scorecard.wording import counted

_CELL_INCHES, _SMALLEST_SIDE = 0.19, 4.2
_WORTH_A_NUMBER = 0.3


def correlation_plot(
    names: Sequence[str], matrix: Numbers, *, clusters: Sequence[int], chosen: Sequence[bool], candidates: int
) -> Plot:
    """The features of a cluster must stand together. Columns go by the rows' numbers, which leaves room for names."""
    rows = [f"{name}  {number}" for number, name in enumerate(names, 1)]
    title = "Correlation of WOE" + (f": {len(names)} of {candidates:,} candidates" if len(names) < candidates else "")
    draw = partial(_correlation, title=title, rows=rows, matrix=np.abs(matrix), clusters=clusters, chosen=chosen)
    left, side = 0.4 + 1.1 * label_inches(rows), max(_SMALLEST_SIDE, _CELL_INCHES * len(names))
    return Plot(draw, (left + side + 0.3, side + 1.25), (left, 0.8, 0.3, 0.45))


def _correlation(
    ax: Any, title: str, rows: Sequence[str], matrix: Numbers, clusters: Sequence[int], chosen: Sequence[bool]
) -> None:
    edges = np.arange(len(rows) + 1) - 0.5
    ax.pcolormesh(edges, edges, matrix, cmap="Blues", vmin=0, vmax=1)
    for row, column in np.argwhere(np.tril(matrix, -1) >= _WORTH_A_NUMBER):
        # Only the pairs that bear on the card: every number is slow to draw and adds to the clutter.
        if chosen[row] or chosen[column]:
            colour = "white" if matrix[row, column] > 0.55 else NAVY
            ax.text(column, row, f"{100 * matrix[row, column]:.0f}", ha="center", va="center", size=7, color=colour)
    low = -0.5
    for _, members in groupby(clusters):
        high = low + len(list(members))
        if high - low > 1:
            ax.plot([low, high, high, low, low], [low, low, high, high, low], color=AMBER, linewidth=1.6)
        low = high
    label_rows(ax, rows)
    mark_rows(ax, chosen)
    ax.set_xlim(edges[0] - 0.1, edges[-1] + 0.1)
    ax.set_xticks(range(len(rows)), [str(number) for number in range(1, len(rows) + 1)])
    finish(
        ax,
        title,
        "Darker is stronger, in either direction; numbers are %.\nBold: in the card. Boxes: clusters.",
        grid="",
    )
    ax.tick_params("x", labelsize=7)
    ax.spines[:].set_visible(False)


def card_sizes(ax: Any, ginis: Mapping[int, Any], within_chance: Sequence[int], own: int) -> None:
    """`own` is the size of the run's card."""
    enough = min(within_chance)
    ax.plot(list(ginis), list(ginis.values()), "o-", color=GREY, markerfacecolor="white", linewidth=1.2)
    ax.plot(within_chance, [ginis[size] for size in within_chance], "o", color=NAVY, label="Within chance of the best")
    label = f"Smallest of those: {counted(enough, 'characteristic')}, Gini {ginis[enough]:.3f}"
    ax.plot(enough, ginis[enough], "o", color=AMBER, markerfacecolor="none", markersize=14, mew=2, label=label)
    ax.axvline(own, color=GREY, linewidth=1, linestyle="--", label=f"This card: {own}")
    ax.locator_params("x", integer=True, nbins=15)
    ax.margins(y=0.1)
    y = "Gini on training rows held out"
    finish(ax, "The best card of each size", "Characteristics", y, legend="lower right")
