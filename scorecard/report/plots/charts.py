"""A table's chart as a plot, for a report that can't hold a spreadsheet's own charts."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from scorecard.report.columns import heading_and_format
from scorecard.report.content import BarChart, Chart
from scorecard.report.plots.drawing import (
    AMBER,
    BLUE,
    GREEN,
    RED,
    Numbers,
    Plot,
    finish,
    label_rows,
    percent,
    rows_plot,
    short,
)

_COLOURS = (BLUE, AMBER, GREEN, RED)


def chart_plot(chart: Chart, frame: pd.DataFrame) -> Plot:
    if isinstance(chart, BarChart):
        frame = frame.iloc[: chart.most_rows]
    series = {short(heading_and_format(key)[0]): frame[key].astype(float).to_numpy() for key in chart.keys}
    if isinstance(chart, BarChart):
        labels = [str(label) for label in frame[chart.along]]
        return rows_plot(partial(_bars, chart=chart, labels=labels, series=series), labels)
    return Plot(partial(_lines, chart=chart, along=frame[chart.along].astype(float), series=series), (7.0, 3.8))


def _bars(ax: Any, chart: Chart, labels: Sequence[str], series: Mapping[str, Numbers]) -> None:
    height = 0.76 / len(series)
    for number, (colour, (name, values)) in enumerate(zip(_COLOURS, series.items(), strict=False)):
        places = np.arange(len(labels)) + height * (number - (len(series) - 1) / 2)
        ax.barh(places, values, height, color=colour, label=name)
    label_rows(ax, labels)
    if chart.number_format.endswith("%"):
        percent(ax.xaxis)
    finish(ax, chart.title, "; ".join(series), grid="x", legend="best" if len(series) > 1 else None)


def _lines(ax: Any, chart: Chart, along: Numbers, series: Mapping[str, Numbers]) -> None:
    for colour, (name, values) in zip(_COLOURS, series.items(), strict=False):
        ax.plot(along, values, color=colour, linewidth=2, label=name)
    heading, number_format = heading_and_format(chart.along)
    for axis, its_format in ((ax.xaxis, number_format), (ax.yaxis, chart.number_format)):
        if its_format.endswith("%"):
            percent(axis)
    finish(ax, chart.title, heading, legend="best")
