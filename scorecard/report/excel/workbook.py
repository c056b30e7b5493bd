"""A report's sections as `report.xlsx`."""

from collections.abc import Callable, Iterable
from itertools import cycle, groupby
from operator import itemgetter
from pathlib import Path

from openpyxl import Workbook

from scorecard.card.card import Card
from scorecard.export.calculator import add_calculator
from scorecard.report.content import Section
from scorecard.report.excel.sheet import Sheet

# Neighbouring groups differ, in colours that imply no verdict.
_TAB_COLOURS = ("1F3864", "8FB4E0", "8A919C")


def write_workbook(parts: Iterable[Section | Card], folder: Path, write_plots: Callable[[Path], None]) -> None:
    """A sheet for each section and a Calculator for a card. The first sheet links to the others.

    `write_plots` is called as late as can be, so that a second process has time to draw them.
    """
    workbook, sheets = Workbook(), []
    workbook.remove(workbook.worksheets[0])
    workbook.properties.creator = "credit-scorecard"
    links, group = [], ""
    for part in parts:
        place = len(workbook.worksheets)
        if isinstance(part, Card):
            add_calculator(workbook, part)
        else:
            sheets.append(Sheet(workbook.create_sheet(part.name), part, folder))
            group = part.topic.value if part.topic else ""
        links.append((workbook.worksheets[place], group))
    for colour, (_, members) in zip(cycle(_TAB_COLOURS), groupby(links, key=itemgetter(1))):
        for worksheet, _ in members:
            worksheet.sheet_properties.tabColor = colour
    sheets[0].add_links(links[1:])
    write_plots(folder)
    for sheet in sheets:
        sheet.finish()
    workbook.save(folder / "report.xlsx")
