"""Excel's own charts of a table's columns, which an analyst can restyle and paste."""

from typing import Any

from openpyxl.chart import BarChart, Reference, ScatterChart, Series
from openpyxl.chart.shapes import GraphicalProperties
from openpyxl.chart.text import RichText, Text
from openpyxl.chart.title import Title
from openpyxl.drawing.line import LineProperties
from openpyxl.drawing.text import CharacterProperties, Paragraph, ParagraphProperties, RegularTextRun

from scorecard.export import cells
from scorecard.report.excel.sheet import Placed, Sheet

_COLOURS = (cells.BLUE, cells.AMBER, cells.GREEN, cells.RED)


def bar_chart(
    sheet: Sheet, table: Placed, title: str, label: str, keys: list[str], number_format: str, most: int = 25
) -> Any:
    """Horizontal bars for the first rows, in the table's order."""
    chart, last = BarChart(barDir="bar", gapWidth=50), min(table.last, table.header + most)
    for key, colour in zip(keys, _COLOURS, strict=False):
        series = Series(Reference(sheet.worksheet, table.column(key), table.header, max_row=last), title_from_data=True)
        series.graphicalProperties.solidFill, series.invertIfNegative = colour, False
        chart.series.append(series)
    chart.set_categories(Reference(sheet.worksheet, table.column(label), table.header + 1, max_row=last))
    chart.x_axis.scaling.orientation, chart.x_axis.tickLblPos, chart.x_axis.tickLblSkip = "maxMin", "low", 1
    chart.y_axis.crosses = "max"
    return _styled(chart, title, number_format, height=max(7, 3.5 + 0.55 * (last - table.header)))


def line_chart(sheet: Sheet, table: Placed, title: str, x: str, keys: list[str], number_format: str) -> Any:
    chart, worksheet = ScatterChart(scatterStyle="lineMarker"), sheet.worksheet
    along = Reference(worksheet, table.column(x), table.header + 1, max_row=table.last)
    for key, colour in zip(keys, _COLOURS, strict=False):
        series = Series(
            Reference(worksheet, table.column(key), table.header, max_row=table.last), along, title_from_data=True
        )
        series.graphicalProperties.line = LineProperties(solidFill=colour, w=22_000)
        series.marker.symbol, series.smooth = "none", False
        chart.series.append(series)
    ends = (worksheet.cell(row, table.column(x)).value for row in (table.header + 1, table.last))
    chart.x_axis.scaling.min, chart.x_axis.scaling.max = ends
    chart.x_axis.majorGridlines = None
    return _styled(chart, title, number_format, height=9)


def _styled(chart: Any, title: str, number_format: str, height: float) -> Any:
    font = CharacterProperties(sz=1200, b=True, solidFill=cells.NAVY)
    paragraph = Paragraph(pPr=ParagraphProperties(defRPr=font), r=[RegularTextRun(rPr=font, t=title)])
    chart.title = Title(tx=Text(rich=RichText(p=[paragraph])), overlay=False)
    chart.width, chart.height, chart.roundedCorners = 19, height, False
    chart.x_axis.delete = chart.y_axis.delete = False
    chart.y_axis.number_format = number_format
    chart.y_axis.majorGridlines.spPr = GraphicalProperties(ln=LineProperties(solidFill="E2E5EA"))
    if number_format == "0%":
        chart.y_axis.scaling.min, chart.y_axis.scaling.max = 0, 1
    chart.legend.position = "b"
    if len(chart.series) == 1:
        chart.legend = None
    return chart
