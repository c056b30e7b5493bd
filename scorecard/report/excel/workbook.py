"""A report's sections as `report.xlsx`."""

from collections.abc import Callable, Iterable
from pathlib import Path

from openpyxl import Workbook

from scorecard.card.card import Card
from scorecard.export.calculator import add_calculator
from scorecard.report.content import Section
from scorecard.report.excel.sheet import Sheet


def write_workbook(parts: Iterable[Section | Card], folder: Path, write_plots: Callable[[Path], None]) -> None:
    """A sheet for each section and a Calculator for a card. The first sheet links to the others.

    `write_plots` is called as late as can be, so that a second process has time to draw them.
    """
    workbook, sheets = Workbook(), []
    workbook.remove(workbook.worksheets[0])
    workbook.properties.creator = "credit-scorecard"
    for part in parts:
        if isinstance(part, Card):
            add_calculator(workbook, part)
        else:
            sheets.append(Sheet(workbook.create_sheet(part.name), part, folder))
    sheets[0].add_links(workbook.worksheets[1:])
    write_plots(folder)
    for sheet in sheets:
        sheet.finish()
    workbook.save(folder / "report.xlsx")
