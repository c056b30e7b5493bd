"""Each plot draws plain arrays on an axes. Nothing heavy is imported here, so a helper process starts quickly."""

import textwrap
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

NAVY, BLUE, PALE, RED, AMBER, GREEN, GREY = "#1F3864", "#2F6DB5", "#BBD0EA", "#C0392B", "#D98E04", "#2E8B57", "#8A919C"
BAND_COLOURS = {"useless": "#B8BDC6", "weak": PALE, "medium": "#6F9FD6", "strong": NAVY, "suspicious": RED}
STATUS_COLOURS = {"stable": GREEN, "too few rows": GREY, "watch": AMBER, "shifted": RED}
_LETTERS_ON_A_LINE = 44
Curve = tuple[Any, Any]
Numbers = Any


@dataclass(frozen=True)
class Plot:
    """A plot yet to be drawn. `size` is in inches, and so are the `margins`: left, bottom, right and top."""

    draw: Callable[[Any], None]
    size: tuple[float, float] = (7.0, 4.6)
    margins: tuple[float, float, float, float] = (0.8, 0.6, 0.3, 0.45)


def short(text: str, most: int = _LETTERS_ON_A_LINE) -> str:
    """A user's text, cut in the middle to fit and safe from being read as mathematics."""
    text = "".join(letter if letter.isprintable() else " " for letter in text)
    return (text if len(text) <= most else f"{text[: most - 13]}…{text[-12:]}").replace("$", r"\$")


def rows_plot(draw: Callable[[Any], None], labels: Sequence[str], *, right: float = 0.3, row: float = 0.27) -> Plot:
    """A plot with a row for each label, and room on the left for the longest."""
    left = 0.3 + 1.08 * label_inches(labels)
    return Plot(draw, (max(7.0, left + 4.6 + right), max(2.6, 1.1 + row * len(labels))), (left, 0.6, right, 0.45))


def label_inches(labels: Sequence[str]) -> float:
    return max(sum(_letter_inches(letter) for letter in short(label)) for label in labels)


def _letter_inches(letter: str) -> float:
    if letter in "MW@" or letter > "\u2e80":  # Chinese, Japanese and Korean start here
        return 0.125
    return 0.09 if letter.isupper() else 0.074


def finish(ax: Any, title: str, x: str = "", y: str = "", *, grid: str = "y", legend: str | None = None) -> None:
    # A fixed height spares matplotlib a slow search for room above the axes.
    ax.set_title(title, loc="left", fontsize=11, fontweight="bold", color=NAVY, y=1.0, pad=9)
    ax.set_xlabel(x, fontsize=9)
    ax.set_ylabel(y, fontsize=9)
    ax.tick_params(labelsize=9, length=0)
    ax.spines[["top", "right"]].set_visible(False)
    ax.spines[["left", "bottom"]].set_color(GREY)
    if grid:
        ax.grid(axis=grid, color="#E6E8EC")
        ax.set_axisbelow(True)
    if legend == "beside":
        ax.legend(loc="upper left", bbox_to_anchor=(1.01, 1), fontsize=9, frameon=False)
    elif legend:
        ax.legend(loc=legend, fontsize=9, framealpha=0.9, edgecolor="none")


def percent(axis: Any) -> None:
    axis.set_major_formatter(lambda value, _: f"{100 * value:.3g}%")


def percent_square(ax: Any, right: float = 1, top: float = 1.02) -> None:
    ax.set(xlim=(0, right), ylim=(0, top))
    percent(ax.xaxis)
    percent(ax.yaxis)


def _on_two_lines(text: str) -> str:
    first, *rest = textwrap.wrap(text, _LETTERS_ON_A_LINE, break_on_hyphens=False) or [""]
    return "\n".join([short(first), short(" ".join(rest))] if rest else [short(first)])


def label_rows(ax: Any, labels: Sequence[str], *, wrap: bool = False) -> None:
    ax.set_yticks(range(len(labels)), [_on_two_lines(label) if wrap else short(label) for label in labels])
    ax.set_ylim(len(labels) - 0.4, -0.6)


def mark_rows(ax: Any, marked: Sequence[bool]) -> None:
    for label, mark in zip(ax.get_yticklabels(), marked, strict=True):
        label.set(fontweight="bold" if mark else "normal", color=NAVY if mark else "#5F6670")


def ranking(
    ax: Any,
    title: str,
    measure: str,
    values: Sequence[tuple[str, float]],
    kinds: Sequence[str],
    colours: Mapping[str, str],
    lines: Sequence[float],
    chosen: Sequence[bool] = (),
) -> None:
    """Bars coloured by their kind, against the limits between kinds."""
    lengths = np.array([value for _, value in values])
    for kind in list(colours)[::-1]:
        if len(rows := np.flatnonzero(np.array(kinds) == kind)):
            bars = ax.barh(rows, lengths[rows], 0.72, color=colours[kind], label=kind)
            ax.bar_label(bars, fmt="%.3f", padding=3, fontsize=8, bbox={"color": "white", "pad": 0.5})
    for line in lines:
        ax.axvline(line, color=GREY, linewidth=0.8, linestyle=":", zorder=0)
    ax.set_xlim(0, 1.14 * max(lengths.max(), lines[min(1, len(lines) - 1)]))
    label_rows(ax, [name for name, _ in values])
    key = f"dotted: {', '.join(f'{line:g}' for line in lines)}"
    if any(chosen):
        mark_rows(ax, chosen)
        key = f"bold: in the card; {key}"
    finish(ax, title, f"{measure} ({key})", grid="", legend="lower right")


def point_ranges(ax: Any, points: Mapping[str, Numbers], neutral: int) -> None:
    for row, values in enumerate(points.values()):
        ax.plot(np.sort(values), np.full(len(values), row), "o-", color=PALE, markerfacecolor=NAVY, linewidth=4)
    ax.axvline(neutral, color=GREY, linewidth=1, linestyle="--")
    label_rows(ax, list(points))
    finish(ax, "Points of each characteristic's bins", "Points (dashed: neutral)", grid="x")


def bins(
    ax: Any, name: str, labels: Sequence[str], counts: Numbers, test: Numbers | None, notes: Sequence[str]
) -> None:
    """Each bin's bad rate, with its share of the rows and a note, such as its points, on the right."""
    rows, place = counts.sum(axis=1), np.arange(len(labels))
    rate, overall = counts[:, 1] / rows, counts[:, 1].sum() / rows.sum()
    ax.barh(place, rate, 0.66, color=np.where(rate > overall, "#E3A59E", PALE))
    ax.axvline(overall, color=GREY, linewidth=1, linestyle="--")
    about = f"Bad rate (dashed: overall, {overall:.1%})"
    if test is not None:
        seen = test.any(axis=1)
        ax.plot(test[seen, 1] / test[seen].sum(axis=1), place[seen], "o", color=NAVY, markersize=5, clip_on=False)
        about = f"Bad rate on train (dots: test; dashed: overall, {overall:.1%})"
    for row, share, note in zip(place, rows / rows.sum(), notes, strict=True):
        text = f"{note}, {share:.{0 if share >= 0.01 else 1}%} of rows"
        ax.text(1.03, row, text, transform=ax.get_yaxis_transform(), va="center", fontsize=9)
    ax.set_xlim(left=0)
    ax.locator_params("x", nbins=5)
    percent(ax.xaxis)
    label_rows(ax, labels, wrap=True)
    finish(ax, short(name, 60), about, grid="x")


def curves(
    ax: Any, title: str, x: str, y: str, lines: Mapping[str, Curve], chance: Curve, legend: str, steps: bool = False
) -> None:
    """Curves on the unit square. The last stands out."""
    ax.plot(*chance, color=GREY, linewidth=1, linestyle=":", label="Chance")
    for colour, (label, line) in zip((PALE, NAVY)[-len(lines) :], lines.items(), strict=True):
        ax.plot(*line, color=colour, linewidth=2, label=label, drawstyle="steps-pre" if steps else "default")
    percent_square(ax)
    finish(ax, title, x, y, grid="both", legend=legend)


def ks(ax: Any, side: str, scores: Numbers, good: Numbers, bad: Numbers) -> None:
    """`good` and `bad` are cumulative shares."""
    ax.step(scores, bad, where="post", color=RED, linewidth=2, label="Bad")
    ax.step(scores, good, where="post", color=BLUE, linewidth=2, label="Good")
    at = int(np.abs(bad - good).argmax())
    label = f"KS {abs(bad[at] - good[at]):.3f} at {scores[at]:.0f}"
    ax.vlines(scores[at], good[at], bad[at], color=NAVY, linestyle="--", label=label)
    percent(ax.yaxis)
    finish(
        ax, f"Kolmogorov–Smirnov, {side} rows", "Score (points)", "Share at or below the score", legend="lower right"
    )


def distributions(ax: Any, title: str, groups: Mapping[str, tuple[Numbers, Numbers, str]], cutoff: int) -> None:
    """Each group is scores, their weights and a colour."""
    low, high = min(group[0].min() for group in groups.values()), max(group[0].max() for group in groups.values())
    step = max(1, round((high - low) / 22))
    edges = np.arange((low - cutoff) // step, (high - cutoff) // step + 2) * step + cutoff
    for label, (scores, weights, colour) in groups.items():
        shares = np.histogram(scores, edges, weights=weights)[0] / weights.sum()
        ax.stairs(shares, edges, fill=True, color=colour, alpha=0.25)
        ax.stairs(shares, edges, color=colour, linewidth=1.6, label=label)
    ax.axvline(cutoff, color=NAVY, linestyle="--", label=f"Cut-off {cutoff}")
    ax.margins(y=0.2)
    percent(ax.yaxis)
    finish(ax, title, "Score (points)", "Share of the group", legend="best")


def by_cutoff(ax: Any, side: str, cutoffs: Numbers, lines: Mapping[str, Numbers], chosen: int) -> None:
    for colour, (label, values) in zip((BLUE, RED, GREEN, GREY), lines.items(), strict=False):
        ax.plot(cutoffs, values, color=colour, linewidth=2, label=label)
    ax.axvline(chosen, color=NAVY, linestyle="--", label=f"Cut-off {chosen}")
    ax.set_ylim(0, 1.02)
    percent(ax.yaxis)
    finish(ax, f"Precision and recall of declines by cut-off, {side} rows", "Cut-off (points)", "Share", legend="best")


def confusion(ax: Any, title: str, matrix: Numbers) -> None:
    shares = matrix / matrix.sum(axis=1, keepdims=True)
    ax.pcolormesh([-0.5, 0.5, 1.5], [-0.5, 0.5, 1.5], shares, cmap="Blues", vmin=0, vmax=1.15, edgecolor="white")
    for (row, column), count in np.ndenumerate(matrix):
        decimals = 0 if count >= 10 or count == round(count) else 2
        text = f"{count:,.{decimals}f}\n{shares[row, column]:.0%} of {('goods', 'bads')[row]}"
        colour = "white" if shares[row, column] > 0.6 else NAVY
        ax.text(column, row, text, ha="center", va="center", fontsize=13, color=colour)
    ax.set_xticks([0, 1], ["Approved", "Declined"])
    label_rows(ax, ["Good", "Bad"])
    finish(ax, title, "Decision", "Outcome", grid="")
    ax.spines[:].set_visible(False)


def calibration(ax: Any, title: str, predicted: Numbers, observed: Numbers, too_low: Numbers) -> None:
    top = min(1.02, 1.12 * max(predicted.max(), observed.max()))
    ax.plot([0, top], [0, top], color=GREY, linewidth=1, linestyle=":", label="Perfect calibration")
    ax.plot(predicted, observed, "o-", color=NAVY, linewidth=1.2, label="Score band", clip_on=False)
    if too_low.any():
        label = "PD too low (Jeffreys p < 0.05)"
        ax.plot(predicted[too_low], observed[too_low], "o", color=RED, markersize=8, label=label)
    percent_square(ax, top, top)
    finish(ax, title, "Mean PD", "Bad rate", grid="both", legend="upper left")


def shares(ax: Any, title: str, labels: Sequence[str], expected: Numbers, actual: Numbers) -> None:
    place = np.arange(len(labels))
    ax.barh(place - 0.19, expected, 0.38, color=PALE, label="Development")
    ax.barh(place + 0.19, actual, 0.38, color=NAVY, label="Now")
    ax.set_xlim(0, 1.35 * max(expected.max(), actual.max()))
    percent(ax.xaxis)
    label_rows(ax, labels, wrap=True)
    finish(ax, title, "Share of rows", grid="x", legend="lower right")


def by_period(
    ax: Any,
    title: str,
    periods: Sequence[str],
    panels: Mapping[str, Mapping[str, Numbers]],
    limits: Mapping[str, float],
) -> None:
    """Panels one above another, by the name of their axis. Each has its own scale, its lines, and perhaps a limit."""
    finish(ax, title, grid="")
    ax.set_axis_off()
    places, step = range(len(periods)), 1 + (len(periods) - 1) // 6
    for number, (name, lines) in enumerate(panels.items(), 1):
        panel = ax.inset_axes((0, 1 - number / len(panels), 1, 0.88 / len(panels)))
        for colour, (label, values) in zip((NAVY, AMBER), lines.items(), strict=False):
            panel.plot(places, values, "o-", color=colour, markersize=4, label=label)
        panel.axhline(0, color=GREY, linewidth=0.8)
        if name in limits:
            panel.plot([0, places[-1]], [limits[name]] * 2, ":", color=GREY, label=f"Watch above {limits[name]:g}")
        panel.margins(x=0.06, y=0.15)
        panel.locator_params("y", nbins=4)
        panel.set_xticks(places[::step], periods[::step])
        panel.tick_params(labelbottom=number == len(panels))
        if name.endswith("rate"):
            percent(panel.yaxis)
        finish(panel, "", y=name, legend="best" if len(lines) > 1 or name in limits else None)
