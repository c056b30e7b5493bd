"""The Calculator sheet: an analyst types an applicant, and live formulas give points, score, PD, decision and grade."""

import textwrap
from collections.abc import Sequence
from dataclasses import replace

from openpyxl import Workbook
from openpyxl.formatting.rule import FormulaRule
from openpyxl.styles import Alignment, Font, PatternFill
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.worksheet.properties import PageSetupProperties
from openpyxl.worksheet.worksheet import Worksheet

from scorecard.card.card import Card
from scorecard.card.characteristic import Characteristic
from scorecard.card.points_table import PointsTable
from scorecard.card.policy import APPROVE, DECLINE, REFER, RULE_HOLDS
from scorecard.card.scale import factor, offset
from scorecard.export.calculator_derived import DerivedCells
from scorecard.export.calculator_lookup import Found, Lookup
from scorecard.export.cells import AMBER, GREEN, HEADER, HEADER_FILL, HEADING, NOTE, RED, RULE, TITLE, put
from scorecard.export.check_rows import Value, usual_applicant
from scorecard.expressions.tree import Input
from scorecard.labels import number_label
from scorecard.wording import listed

SCORE, PD, DECISION, CUTOFF, GRADE = "B4", "B5", "B6", "B7", "B8"
FIRST_ROW = 10
NO_SCORE = "no score"
_HOLDS = "holds"
_LINE_POINTS, _TALLEST_POINTS = 15, 409
_MARGIN = 4
"""The letters of a column's width that go to its indent, and allow for wide ones."""

_HEADERS = ("Characteristic", "Value", "Points", "Bin", "Accepts", "Note")
_ENTRY_FILL = PatternFill("solid", start_color="FFF9E5")
_LEFT = Alignment(horizontal="left", vertical="center", wrap_text=True, indent=1)
_RIGHT = Alignment(horizontal="right", vertical="center", indent=1)


def add_calculator(workbook: Workbook, card: Card) -> None:
    """Appends the Calculator, filled in with a usual applicant, and the hidden sheet that it reads."""
    sheet, hidden = workbook.create_sheet("Calculator"), workbook.create_sheet("Calculator lookup")
    hidden.sheet_state = "hidden"
    lookup = Lookup(hidden, card.reading)
    _head(sheet)
    rows, usual = entry_rows(card), usual_applicant(card)
    entries = {name: f"'{sheet.title}'!B{row}" for name, row in rows.items()}
    derived = DerivedCells(card, lookup, entries)
    for row, (item, table) in enumerate(zip(card.characteristics, card.scorer.tables, strict=True), FIRST_ROW):
        notes = _notes(item, table)
        if item.made_from:
            value = derived.values[item.name]
            found = lookup.add_derived(item, notes, value, derived.faults(item.name))
            sheet.cell(row, 2).value = f"={lookup.prefix}{value}"
        else:
            found = lookup.add(item, notes, entries[item.name])
            _entry(sheet, row, item.bins.kind, usual[item.name], found.choices)
        _line(sheet, row, card.label(item.name), _accepts(card, item), found)
    for row, (rule, item) in enumerate(zip(card.knock_outs, card.scorer.rules, strict=True), _first_rule_row(card)):
        value, notes = derived.values[item.name], _notes(item, PointsTable.of(item, is_rule=True))
        notes[RULE_HOLDS] = rule.reason
        found = lookup.add_derived(item, notes, value, derived.faults(item.name))
        sheet.cell(row, 2).value = f'=IF({lookup.prefix}{value}&""="1","{_HOLDS}","passed")'
        _line(
            sheet,
            row,
            f"Rule: {rule.name}",
            f"declines where {rule.expression}",
            replace(found, label='""'),
        )
    for column in card.scorer.deriver.raw:
        if column.name not in card.features:
            faults = f"{lookup.prefix}{derived.unreadable[column.name]}"
            note = f'IF({faults},"not a {"date" if column.kind == "date" else "number"}","")'
            _line(
                sheet, rows[column.name], card.label(column.name), _input_accepts(column), Found('""', '""', note, None)
            )
            _entry(sheet, rows[column.name], column.kind, usual[column.name], None)
    _results(sheet, card, lookup)
    _page(sheet, card)


def entry_rows(card: Card) -> dict[str, int]:
    """The row in which each column is typed. Those that only expressions read follow the characteristics and rules."""
    names = dict.fromkeys([*(item.name for item in card.scorer.items_and_rules), *card.columns])
    return {name: row for row, name in enumerate(names, FIRST_ROW) if name in card.columns}


def _first_rule_row(card: Card) -> int:
    return FIRST_ROW + len(card.characteristics)


def _notes(item: Characteristic, table: PointsTable) -> list[str]:
    return [flag.removeprefix(f"{item.name}: ") for flag in table.flags]


def _head(sheet: Worksheet) -> None:
    put(sheet["A1"], "Calculator").font = TITLE
    advice = "Type an applicant over the example in the shaded cells. An empty cell is a missing value."
    put(sheet["A2"], advice).font = NOTE
    for column, title in enumerate(_HEADERS, 1):
        cell = put(sheet.cell(FIRST_ROW - 1, column), title)
        cell.font, cell.fill, cell.alignment = HEADER, HEADER_FILL, _RIGHT if column in (2, 3) else _LEFT


def _line(sheet: Worksheet, row: int, title: str, advice: str, found: Found) -> None:
    name, entry, points, label, accepts, note = cells = [sheet.cell(row, n + 1) for n in range(len(_HEADERS))]
    put(name, title)
    put(accepts, advice).font = NOTE
    for cell, formula in ((points, found.points), (label, found.label), (note, found.note)):
        cell.value = f"={formula}"
    for cell in cells:
        cell.border, cell.alignment = RULE, _RIGHT if cell in (entry, points) else _LEFT
    note.font = Font(name="Calibri", size=11, color=AMBER)


def _entry(sheet: Worksheet, row: int, kind: str, example: Value, choices: str | None) -> None:
    entry = put(sheet.cell(row, 2), example)
    entry.fill = _ENTRY_FILL
    if kind == "categorical":
        entry.number_format = "@"  # or 007 would become 7, and 1-2 a date
    if kind == "date":
        entry.number_format = "yyyy-mm-dd"
    if choices:
        # Values outside the list are allowed: they are unseen categories.
        validation = DataValidation(type="list", formula1=choices, allow_blank=True, showErrorMessage=False)
        validation.add(entry)
        sheet.add_data_validation(validation)


def _accepts(card: Card, item: Characteristic) -> str:
    if item.made_from:
        return f"worked out from {listed(map(card.label, item.made_from))}"
    if item.bins.kind == "categorical":
        return "a category from the list"
    return _numbers(item.min, item.max, item.bins.special)


def _input_accepts(column: Input) -> str:
    if column.kind == "numeric":
        return _numbers(column.min, column.max, column.special)
    return "a date, such as 2024-12-31" if column.kind == "date" else "a category"


def _numbers(low: float | None, high: float | None, special: Sequence[float | str]) -> str:
    limits = [f"{word} {number_label(x)}" for word, x in (("from", low), ("up to", high)) if x is not None]
    codes = ", ".join(number_label(float(code)) for code in special)
    return " ".join(["a number", *limits]) + (f"; special {codes}" if codes else "")


def _decision(card: Card) -> str:
    """From the cut-off's cell, so that the analyst can try another."""
    below = f'"{DECLINE}"'
    if card.policy and card.policy.refer:
        below = f'IF({SCORE}>={CUTOFF}-{card.policy.refer},"{REFER}",{below})'
    by_score = f'IF({SCORE}>={CUTOFF},"{APPROVE}",{below})'
    if not card.knock_outs:
        return by_score
    first = _first_rule_row(card)
    return f'IF(COUNTIF(B{first}:B{first + len(card.knock_outs) - 1},"{_HOLDS}")>0,"{DECLINE}",{by_score})'


def _grade(card: Card, lookup: Lookup) -> list[tuple[str, str, str, str]]:
    if not (grades := card.scorer.grades):
        return []
    place = "+".join(["1", *(f"IF({SCORE}<{lowest},1,0)" for lowest, _ in grades.steps)])
    grade = f"INDEX({lookup.prefix}{lookup.add_list(grades.names)},{place})"
    return [(GRADE, "Grade", f'=IF(ISNUMBER({SCORE}),{grade},"")', "General")]


def _results(sheet: Worksheet, card: Card, lookup: Lookup) -> None:
    count = len(card.scorer.items_and_rules)
    points = f"C{FIRST_ROW}:C{FIRST_ROW + count - 1}"
    probability = f"1/(1+EXP(({SCORE}-({offset(card.pd_scale)!r}))/{factor(card.pd_scale)!r}))"
    for address, title, value, shape in (
        (SCORE, "Score", f'=IF(COUNT({points})={count},SUM({points}),"{NO_SCORE}")', "0"),
        (PD, "PD", f'=IF(ISNUMBER({SCORE}),{probability},"")', "0.00%"),
        (DECISION, "Decision", f'=IF(ISNUMBER({SCORE}),{_decision(card)},"")', "General"),
        (CUTOFF, "Cut-off", card.cutoff, "0"),
        *_grade(card, lookup),
    ):
        cell = sheet[address]
        label = put(cell.offset(column=-1), title)
        cell.value, cell.number_format, cell.alignment, label.alignment = value, shape, _RIGHT, _LEFT
        if address != CUTOFF:
            cell.font = label.font = HEADING
    for address, word, colour in (
        (DECISION, APPROVE, GREEN),
        (DECISION, REFER, AMBER),
        (DECISION, DECLINE, RED),
        (SCORE, NO_SCORE, RED),
    ):
        rule = FormulaRule(formula=[f'{address}="{word}"'], font=Font(bold=True, color=colour))
        sheet.conditional_formatting.add(address, rule)


def _lines(text: str, width: int) -> int:
    return len(textwrap.wrap(text, width - _MARGIN))


def _page(sheet: Worksheet, card: Card) -> None:
    names = min(max(18, *(len(card.label(name)) + 4 for name in (*card.features, *card.columns))), 60)
    accepts = min(max(24, *(len(_accepts(card, item)) + 2 for item in card.characteristics)), 70)
    bins = min(max(36, *(len(label) + _MARGIN for item in card.characteristics for label in item.bins.labels)), 60)
    for column, width in zip("ABCDEF", (names, 24, 10, bins, accepts, 46), strict=True):
        sheet.column_dimensions[column].width = width
    # A row doesn't grow when a formula's result does, so it is made tall enough for its longest bin.
    for row, item in enumerate(card.characteristics, FIRST_ROW):
        if (lines := max(_lines(label, bins) for label in item.bins.labels)) > 1:
            lines = max(lines, _lines(card.label(item.name), names), _lines(_accepts(card, item), accepts))
            sheet.row_dimensions[row].height = min(lines * _LINE_POINTS, _TALLEST_POINTS)
    sheet.sheet_view.showGridLines = False
    sheet.sheet_properties.pageSetUpPr = PageSetupProperties(fitToPage=True)
    sheet.page_setup.orientation, sheet.page_setup.fitToWidth, sheet.page_setup.fitToHeight = "landscape", 1, 0
