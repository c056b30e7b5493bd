"""The comparison's plots. As in `drawing`, each draws plain arrays on an axes."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from scorecard.report.plots.drawing import (
    AMBER,
    BLUE,
    GREEN,
    GREY,
    NAVY,
    PALE,
    RED,
    Curve,
    Numbers,
    finish,
    label_rows,
    percent,
    percent_square,
)

PALETTE = (NAVY, "#6F9FD6", "#8C6D4F", AMBER, GREEN, "#8E5BB5", RED, "#17A2B8", "#D46FA8")


def aucs(ax: Any, labels: Sequence[str], card: int, holdout: Numbers, ends: Numbers, folds: Numbers | None) -> None:
    """`ends` are the lows and highs of the hold-out's intervals, or NaN."""
    place = np.arange(len(labels))
    ax.axhspan(card - 0.5, card + 0.5, color="#DDE8F6", linewidth=0)
    ax.hlines(place, *ends, color="#6F9FD6", linewidth=2)
    ax.plot(holdout, place, "o", color=NAVY, label="Hold-out")
    if folds is not None:
        ax.plot(folds, place, "D", color=AMBER, markersize=5, label="Mean of folds")
    label_rows(ax, labels)
    about = "AUC (lines: 95% intervals)" if np.isfinite(ends).any() else "AUC"
    finish(ax, "AUC of each model", about, grid="x", legend="beside")


def overlaid(ax: Any, title: str, x: str, y: str, lines: Mapping[str, Curve], chance: Curve, steps: bool) -> None:
    """The first line is the card's, and stands out."""
    for number, (label, line) in enumerate(lines.items()):
        style = {"linewidth": 1.1} if number else {"linewidth": 2.4, "zorder": 3}
        ax.plot(*line, color=PALETTE[number], label=label, drawstyle="steps-pre" if steps else "default", **style)
    ax.plot(*chance, color=GREY, linewidth=1, linestyle=":", label="Chance")
    percent_square(ax)
    finish(ax, title, x, y, grid="both", legend="beside")


def by_size(ax: Any, title: str, x: str, y: str, lines: Mapping[str, Curve]) -> None:
    for colour, (label, line) in zip(PALETTE, lines.items(), strict=False):
        ax.plot(*line, "o-", color=colour, markersize=4, linewidth=1.4, label=label)
    ax.locator_params("x", integer=True)
    finish(ax, title, x, y, legend="beside")


def ranks(ax: Any, labels: Sequence[str], by_iv: Numbers, others: Mapping[str, Numbers]) -> None:
    place = np.arange(len(labels))
    ax.plot(by_iv, place, "s", color=PALE, markersize=11, label="IV")
    for (label, values), colour, marker, shift in zip(
        others.items(), (GREEN, RED, NAVY), "o^x", (-0.15, 0, 0.15), strict=False
    ):
        ax.plot(values, place + shift, marker, color=colour, markersize=5, label=label)
    ax.locator_params("x", integer=True)
    label_rows(ax, labels)
    finish(ax, "Rank of each feature, by measure", "Rank (1 matters most)", legend="beside")


def heat_map(ax: Any, title: str, x: str, rows: Sequence[str], columns: Sequence[str], values: Numbers) -> None:
    """For values from −1 to 1. Only the larger are written out."""
    ax.imshow(values, cmap="RdBu_r", vmin=-1, vmax=1, aspect="auto")
    for (row, column), value in np.ndenumerate(values):
        if abs(value) >= 0.3:
            text, colour = f"{value:.1f}".replace("0.", ".").replace("1.0", "1"), "white" if abs(value) > 0.6 else NAVY
            ax.text(column, row, text, ha="center", va="center", fontsize=8, color=colour)
    ax.set_xticks(range(len(columns)), columns)
    label_rows(ax, rows)
    finish(ax, title, f"{x} (red: positive; blue: negative)", grid="")
    ax.spines[:].set_visible(False)


def explained(ax: Any, shares: Numbers) -> None:
    place = np.arange(1, len(shares) + 1)
    ax.bar(place, shares, color=PALE, label="Each")
    ax.plot(place, np.cumsum(shares), "o-", color=NAVY, markersize=4, label="Cumulative")
    ax.plot(place, place / len(shares), color=GREY, linestyle=":", label="If no features overlapped")
    ax.locator_params("x", integer=True, min_n_ticks=1)
    percent(ax.yaxis)
    finish(ax, "Variance of the WOE columns explained", "Principal component", legend="upper left")


def error_parts(ax: Any, labels: Sequence[str], bias: Numbers, variance: Numbers) -> None:
    place = np.arange(len(labels))
    ax.barh(place, bias, 0.66, color=PALE, label="Bias² + noise")
    bars = ax.barh(place, variance, 0.66, left=bias, color=BLUE, label="Variance")
    ax.bar_label(bars, [f"{value:#.3g}" for value in bias + variance], padding=3, fontsize=8)
    ax.set_xlim(0, 1.18 * max((bias + variance).max(), 1e-6))
    ax.locator_params("x", nbins=6)
    label_rows(ax, labels)
    finish(ax, "Where the squared error comes from", "Mean squared error on the hold-out", grid="x", legend="beside")
