"""Plots of a screening and of a card's characteristics."""

from collections.abc import Sequence
from functools import partial
from statistics import mode

import numpy as np

from scorecard.binning import woe
from scorecard.card.characteristic import Characteristic
from scorecard.columns import Floats
from scorecard.labels import Labels
from scorecard.report.plots import drawing as plots
from scorecard.report.plots.drawing import Plot, rows_plot
from scorecard.screening.feature import BANDS, FeatureScreen

_MOST_ROWS = 30
_NO_LABELS = Labels()


def iv_plot(screens: list[FeatureScreen], chosen: Sequence[str] = (), labels: Labels = _NO_LABELS) -> Plot:
    """The highest IVs, and those of the `chosen` features however low they rank."""
    top = [screen for rank, screen in enumerate(screens) if rank < _MOST_ROWS or screen.name in chosen]
    title = "Information value"
    if len(top) < len(screens):
        title += f": top {_MOST_ROWS} of {len(screens):,}" + (", and the card's" if len(top) > _MOST_ROWS else "")
    draw = partial(
        plots.ranking,
        title=title,
        measure="IV" if top[0].test is None else "IV on train",
        values=[(labels[screen.name], screen.iv_train) for screen in top],
        kinds=[screen.band for screen in top],
        colours=plots.BAND_COLOURS,
        lines=[limit for limit, _ in BANDS],
        chosen=[screen.name in chosen for screen in top],
    )
    return rows_plot(draw, [labels[screen.name] for screen in top])


def points_plot(items: Sequence[Characteristic], labels: Labels = _NO_LABELS) -> Plot:
    """Points set by hand can leave a characteristic with neutral points of its own, which its label then gives."""
    neutral = mode(item.neutral for item in items)
    points = {
        labels[item.name] + ("" if item.neutral == neutral else f" (neutral: {item.neutral})"): item.seen_points
        for item in items
    }
    return rows_plot(partial(plots.point_ranges, points=points, neutral=neutral), list(points))


def screen_plot(screen: FeatureScreen) -> Plot:
    notes = [f"WOE {value:.2f}" for value in screen.woe]
    return _bins_plot(screen.name, screen.bins.labels, screen.train, screen.test, notes)


def characteristic_plot(item: Characteristic, test: Floats | None = None, labels: Labels = _NO_LABELS) -> Plot:
    notes = [f"{points} points" for points in item.points]
    return _bins_plot(labels[item.name], item.bins.labels, item.counts, test, notes)


def _bins_plot(name: str, labels: list[str], counts: Floats, test: Floats | None, notes: list[str]) -> Plot:
    rows = counts[:, woe.GOOD] + counts[:, woe.BAD]
    shown = np.sort(np.argsort(-rows, kind="stable")[: min(_MOST_ROWS, np.count_nonzero(rows))])
    names = [labels[code] for code in shown]
    if len(shown) < np.count_nonzero(rows):
        name += f" (largest {len(shown)} bins)"
    test, notes = None if test is None else test[shown], [notes[code] for code in shown]
    draw = partial(plots.bins, name=name, labels=names, counts=counts[shown], test=test, notes=notes)
    return rows_plot(draw, names, right=1.95, row=0.36)
