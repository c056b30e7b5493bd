import re

import pandas as pd
import pytest
from openpyxl import Workbook, load_workbook

from scorecard.export.calculator import FIRST_ROW, add_calculator
from tests.export.cards import FLAGS, LEVELS, assert_scores, card_of, categorical, numeric, widened_case
from tests.export.libreoffice import LibreOffice

MOST_ROWS = 1000
"""LibreOffice is slow. The test rows come first, so every bin is still tried."""


@pytest.fixture(scope="module")
def office(tmp_path_factory):
    return LibreOffice(tmp_path_factory.mktemp("office"))


@pytest.fixture
def workbook(hostile, tmp_path):
    workbook = Workbook()
    add_calculator(workbook, hostile[0])
    workbook.save(tmp_path / "report.xlsx")
    return load_workbook(tmp_path / "report.xlsx")


def assert_same(card, rows, result):
    assert_scores(card, rows, result["score"], result["pd"])
    for name in ("decision", "flags", *(["grade"] if card.grades else [])):
        assert result[name].fillna("").tolist() == card.score(rows)[name].fillna("").tolist()


def test_every_row_has_pythons_score_decision_and_flags(office, case):
    card, rows = case
    rows = rows.head(MOST_ROWS)
    assert_same(card, rows, office.calculate(card, rows))


def test_text_where_a_number_belongs_and_numbers_where_text_does(office):
    items = numeric("x", [5, 20], special=[-9.0], min=0), categorical("y", [["1"], ["2"]])
    card = card_of(*items, reading={"missing": "unknown"})
    texts = ["abc", "1/2", "1.2.3", "-", "--1", "7", " 20.5 ", "-9", "-2", ".5", "NA", "Unknown", " ", "#N/A", "*"]
    rows = pd.DataFrame({"x": texts, "y": [1, 2.0, 3] * 5})
    assert_same(card, rows, office.calculate(card, rows))


def test_flags_and_widened_float32s(office):
    card, rows = widened_case()
    flags = [item.model_copy(update={"name": f"flag {n}"}) for n, item in enumerate(FLAGS)]
    values = pd.Series([True, False, 1, 0, "TRUE", "false", "1", 0.0, None], dtype=object)
    card, rows = card_of(*card.characteristics, *flags), rows.assign(**{item.name: values for item in flags})
    assert_same(card, rows, office.calculate(card, rows))


def test_the_sheet_is_laid_out_like_the_others(workbook):
    sheet = workbook["Calculator"]
    assert [(other.title, other.sheet_state) for other in workbook.worksheets[1:]] == [
        ("Calculator", "visible"),
        ("Calculator lookup", "hidden"),
    ]
    assert sheet["A1"].value == "Calculator"
    assert sheet.sheet_view.showGridLines is False
    assert (sheet.sheet_properties.pageSetUpPr.fitToPage, sheet.page_setup.fitToWidth) == (True, 1)


def test_a_drop_down_offers_each_category_as_text_and_allows_others(workbook):
    choices = workbook["Calculator"].data_validations.dataValidation[0]
    cells = [cell for (cell,) in workbook["Calculator lookup"][choices.formula1.split("!")[1]]]
    assert str(choices.sqref) == f"B{FIRST_ROW}"
    assert [cell.value for cell in cells] == sorted([*LEVELS, "refused"])
    assert {cell.data_type for cell in cells} == {"s"}
    assert not choices.showErrorMessage


def test_formulas_use_nothing_newer_than_excel_2016(workbook):
    formulas = [cell.value for sheet in workbook for row in sheet.iter_rows() for cell in row if cell.data_type == "f"]
    since_2007 = (
        "AND CHAR COUNT EXACT EXP FIND IF IFERROR INDEX ISLOGICAL ISNA ISNUMBER LEFT LEN LOWER MAX MID NOT OR PROPER "
        "REPT RIGHT SUBSTITUTE SUM SUMPRODUCT TRIM"
    )
    used = {name for formula in formulas for name in re.findall(r"([\w.]+)\(", formula)}
    assert used - set(since_2007.split()) == {"_xlfn.NUMBERVALUE", "_xlfn.UNICHAR"}
    assert max(map(len, formulas)) < 8192


def test_a_row_has_room_for_its_longest_bin():
    long = categorical("purpose", [["a"], ["b"]])
    long = long.model_copy(update={"bins": long.bins.named(["Missing", "Furniture, " * 12, "Car", "Unseen"])})
    workbook = Workbook()
    add_calculator(workbook, card_of(long, numeric("x", [1])))
    sheet = workbook["Calculator"]
    assert sheet.column_dimensions["D"].width == 60
    assert [sheet.row_dimensions[row].height for row in (FIRST_ROW, FIRST_ROW + 1)] == [45, None]
