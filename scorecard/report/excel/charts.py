"""Excel's own charts of a table's columns, which an analyst can restyle and paste."""

from typing import Any

import pandas as pd
from openpyxl.chart import BarChart, Reference, ScatterChart, Series
from openpyxl.chart.shapes import GraphicalProperties
from openpyxl.chart.text import RichText, Text
from openpyxl.chart.title import Title
from openpyxl.drawing.line import LineProperties
from openpyxl.drawing.text import CharacterProperties, Paragraph, ParagraphProperties, RegularTextRun

from scorecard.export import cells
from scorecard.report import content
from scorecard.report.columns import heading_and_format

_COLOURS = (cells.BLUE, cells.AMBER, cells.GREEN, cells.RED)


def excel_chart(chart: content.Chart, frame: pd.DataFrame, worksheet: Any, header: int) -> Any:
    """The chart of a frame that stands in the worksheet, with its headings in the row `header`."""
    rows = min(len(frame), chart.most_rows) if isinstance(chart, content.BarChart) else len(frame)
    numbers = {key: number for number, key in enumerate(frame.columns, 1)}
    along = Reference(worksheet, numbers[chart.along], header + 1, max_row=header + rows)
    columns = [Reference(worksheet, numbers[key], header, max_row=header + rows) for key in chart.keys]
    if isinstance(chart, content.BarChart):
        return _styled(_bars(along, columns), chart.title, chart.number_format, height=max(7, 3.5 + 0.55 * rows))
    lines = _lines(along, columns)
    heading, number_format = heading_and_format(chart.along)
    ends = [0, 1] if number_format.endswith("%") else frame[chart.along].iloc[[0, -1]].tolist()
    lines.x_axis.scaling.min, lines.x_axis.scaling.max = ends
    lines.x_axis.title = _title(heading, CharacterProperties(sz=1000, b=False))
    return _styled(lines, chart.title, chart.number_format, height=9)


def _bars(labels: Reference, columns: list[Reference]) -> Any:
    chart = BarChart(barDir="bar", gapWidth=50)
    for column, colour in zip(columns, _COLOURS, strict=False):
        series = Series(column, title_from_data=True)
        series.graphicalProperties.solidFill, series.invertIfNegative = colour, False
        chart.series.append(series)
    chart.set_categories(labels)
    chart.x_axis.scaling.orientation, chart.x_axis.tickLblPos, chart.x_axis.tickLblSkip = "maxMin", "low", 1
    chart.y_axis.crosses = "max"
    return chart


def _lines(along: Reference, columns: list[Reference]) -> Any:
    chart = ScatterChart(scatterStyle="lineMarker")
    for column, colour in zip(columns, _COLOURS, strict=False):
        series = Series(column, along, title_from_data=True)
        series.graphicalProperties.line = LineProperties(solidFill=colour, w=22_000)
        series.marker.symbol, series.smooth = "none", False
        chart.series.append(series)
    chart.x_axis.majorGridlines = None
    return chart


def _title(text: str, font: CharacterProperties) -> Title:
    paragraph = Paragraph(pPr=ParagraphProperties(defRPr=font), r=[RegularTextRun(rPr=font, t=text)])
    return Title(tx=Text(rich=RichText(p=[paragraph])), overlay=False)


def _styled(chart: Any, title: str, number_format: str, height: float) -> Any:
    chart.title = _title(title, CharacterProperties(sz=1200, b=True, solidFill=cells.NAVY))
    chart.width, chart.height, chart.roundedCorners = 19, height, False
    chart.x_axis.delete = chart.y_axis.delete = False
    chart.y_axis.number_format = number_format
    chart.y_axis.majorGridlines.spPr = GraphicalProperties(ln=LineProperties(solidFill="E2E5EA"))
    if number_format == "0%":
        chart.y_axis.scaling.min, chart.y_axis.scaling.max = 0, 1
    chart.legend.position, chart.legend.overlay = "b", False
    if len(chart.series) == 1:
        chart.legend = None
    return chart
