"""The plots of fair lending: each group's ratio, and the frontier of alternatives."""

from collections.abc import Sequence
from typing import Any

from scorecard.report.plots.drawing import BLUE, GREY, NAVY, RED, finish, short


def ratios(ax: Any, *, title: str, groups: Sequence[tuple[str, float, float, float]], limit: float) -> None:
    """Each group has its label, its ratio and that ratio's interval."""
    for row, (_, ratio, low, high) in enumerate(groups):
        colour = RED if ratio < limit else BLUE
        ax.plot([low, high], [row, row], color=colour, linewidth=2)
        ax.plot(ratio, row, "o", color=colour)
        ax.annotate(f"{ratio:.2f}", (ratio, row), (0, 7), textcoords="offset points", ha="center", fontsize=9)
    ax.axvline(1, color=GREY, linewidth=1)
    ax.axvline(limit, color=RED, linewidth=1, linestyle="--")
    ax.set_yticks(range(len(groups)), [short(group[0]) for group in groups])
    ax.set(ylim=(len(groups) - 0.4, -0.6), xlim=(0, max(1.2, *(1.15 * group[1] for group in groups))))
    finish(ax, title, "Approval rate over the reference group's, with its 95% interval", grid="x")


def frontier(ax: Any, *, title: str, cards: Sequence[tuple[str, float, float, bool]], limit: float) -> None:
    """Each card has its label, its ratio, its Gini and whether it is on the frontier. The first is the present one."""
    best = sorted((ratio, gini) for _, ratio, gini, on_frontier in cards if on_frontier)
    ax.plot(*zip(*best, strict=True), color=BLUE, linewidth=1.5)
    for place, (label, ratio, gini, on_frontier) in enumerate(cards):
        colour = NAVY if not place else BLUE if on_frontier else GREY
        ax.plot(ratio, gini, "o" if place else "s", color=colour)
        ax.annotate(label, (ratio, gini), (6, 5), textcoords="offset points", fontsize=9, color=colour)
    ax.axvline(limit, color=RED, linewidth=1, linestyle="--")
    ax.margins(0.15)
    # A tight axis would make a trifling loss of Gini look steep.
    ginis = [card[2] for card in cards]
    ax.set_ylim(min(ginis) - 0.03, max(ginis) + 0.03)
    finish(ax, title, "Lowest adverse impact ratio, at equal approval", "Gini", grid="both")
