"""What lies above and under a table, and formulas in it."""

import csv
import zipfile
from contextlib import suppress

import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from scorecard.data.sources.opening import open_source
from scorecard.errors import DataError
from scorecard.options import ReadOptions
from tests.data.reading import load, refusal, values

ROWS = 300
FIRSTS = {"id": lambda row: row + 1, "firm": lambda row: f"Firm {row} Ltd", "code": lambda row: f"L{row}"}


def table(first, rows=ROWS):
    return "first,x,y,bad\n" + "".join(f"{FIRSTS[first](row)},{100 + row},{row % 7},{row % 2}\n" for row in range(rows))


@pytest.fixture(params=["csv", "xlsx"])
def saved(request, file, tmp_path):
    def save(text):
        if request.param == "csv":
            return file(text)
        with xlsxwriter.Workbook(tmp_path / "loans.xlsx", {"strings_to_numbers": True}) as workbook:
            sheet = workbook.add_worksheet()
            for number, row in enumerate(csv.reader(text.splitlines())):
                sheet.write_row(number + 1, 1, row)
        return tmp_path / "loans.xlsx"

    return save


def counts(path):
    source = open_source(path, ReadOptions(), ["bad"])
    return sum(map(len, source.batches(["x"]))), source.footer_lines


@pytest.mark.parametrize("first", FIRSTS)
@pytest.mark.parametrize(
    ("footer", "lines"),
    [
        ("Sum lent: 123", 1),
        ("Sum lent: 1,234\n", 1),
        ("(300 rows)\n\xa0\n", 1),
        ("\n300 rows selected.\n\n", 1),
        ("\n\nSum lent in class 1: 123456\nSum lent in class 2: 0\n", 2),
        ("Total,74850,,150\n", 1),
        ("Grand Total,74850,897,150\nAverage,249.5,3,0.5\n" + ",,,\n" * 200, 2),
        ("Total,74850\n", 1),
        ("TOTAL:,74850,#DIV/0!,-\n", 1),
        ("Total lent,74850,,\n", 1),
        (",74850,,150\n", 1),
        ('\n"Figures are provisional, and not audited",,,\nSource: loan system, March\n', 2),
        ("Generated on 2024-01-31\n*** End of report ***\n", 2),
    ],
)
def test_totals_and_notes_are_left_out_and_counted(saved, small_batches, first, footer, lines):
    assert counts(saved(table(first) + footer)) == (ROWS, lines)


@pytest.mark.parametrize("first", ["firm", "code"])
@pytest.mark.parametrize(
    "last",
    [
        "Total Fitness,120,3,1",
        "\nTotal Fitness,120,,",
        "Total Fitness Ltd,,,",
        "Total,120,3,",
        ",120,3,1",
        "A: B,1,2,0",
    ],
)
def test_a_real_last_applicant_stays(saved, first, last):
    assert counts(saved(f"{table(first)}{last}\n")) == (ROWS + 1, 0)
    assert counts(saved(f"{table(first)}{last}\n(301 rows)\n")) == (ROWS + 1, 1)


@pytest.mark.parametrize("end", ["", "\n", "\n(301 rows)\n"])
@pytest.mark.parametrize(("first", "last"), [("firm", "Total Fitness and Spa,120,3"), ("id", "301,120,3")])
def test_a_file_cut_off_anywhere_in_its_last_row_is_refused(file, first, last, end):
    for length in range(1, len(last) + 1):
        assert "line 22 has" in refusal(file(table(first, 20) + last[:length] + end)), last[:length]


def test_a_total_under_numbers_may_hold_words(saved):
    assert counts(saved(table("id") + "Total,EUR 74850,300 loans,\n")) == (ROWS, 1)


@given(
    st.lists(
        st.lists(st.sampled_from(["", " ", "\xa0", "1", "Total", "a b c", "Note: 1", '"', "-", "1.2,"]), max_size=4)
    )
)
def test_no_line_is_lost_without_being_counted(tmp_path_factory, rows):
    path = tmp_path_factory.getbasetemp() / "ends.csv"
    lines = [",".join(row) for row in rows]
    path.write_text("x,y,bad\n" + "\n".join(lines))
    with suppress(DataError):
        read = sum(counts(path))
        assert '"' in "".join(lines) or read == sum(bool(line.strip(", \xa0")) for line in lines)


def test_a_note_inside_the_table_is_refused(file):
    assert "line 302 has 1 field" in refusal(file(table("id") + "Sum lent: 123\n301,1,2,0\n"))


def test_the_last_lines_of_a_quoted_value_are_no_footer(file):
    dataset = load(file('bad,x\n0,a\n1,b\n0,"c\n\nNote: call back"\n'))
    assert values(dataset) == ["a", "b", "c\n\nNote: call back"]


@pytest.mark.parametrize("separator", [";", "\t", " "])
def test_a_footer_is_found_with_any_separator(file, separator):
    assert counts(file((table("id") + "Total,74850\nSum lent: 12\n(300 rows)\n").replace(",", separator))) == (ROWS, 3)


@pytest.mark.parametrize(
    "text",
    [
        "1,t,t,0\n2,t,t,1\n3,t,t,0\n",
        "1.5,own,0\n2.5,rent,1\n",
        "?,12,2024-01-31,0\n3,14,2024-02-01,1\n",
        "bad,12,own\ngood,14,rent\nbad,15,own\n",
        "own,yes,good\nrent,yes,poor\nown,no,good\n",
    ],
)
def test_a_missing_header_gets_the_advice_to_name_the_columns(saved, text):
    assert "data.columns" in refusal(saved(text))


def test_a_header_is_not_taken_for_data(saved):
    assert "Did you mean bda?" in refusal(saved("x,2023,bda\n1,5,0\n2,6,1\n"))
    assert values(load(saved("0,1\n5,0\n6,1\n"), target={"column": "1", "bad": 1}), "0") == [5, 6]
    assert values(load(saved("x,bad\nown,good\nrent,bad\n"), target={"column": "bad", "bad": "bad"})) == ["own", "rent"]


@pytest.fixture
def formulas(tmp_path):
    """A workbook whose columns x and y are formulas with these results, above a total that was never calculated."""

    def write(x, y=(5, 6)):
        with xlsxwriter.Workbook(tmp_path / "loans.xlsx") as workbook:
            sheet = workbook.add_worksheet()
            sheet.write_row("B1", ["id", "bad", "x", "y"])
            for row in (0, 1):
                sheet.write_row(row + 1, 1, [row, row])
                sheet.write_formula(row + 1, 3, "=B2*2", None, x[row])
                sheet.write_formula(row + 1, 4, "=B2+5", None, y[row])
            sheet.write_row("B4", ["Total", "=SUM(C2:C3)"])
        return tmp_path / "loans.xlsx"

    return write


def test_formulas_that_hold_only_a_placeholder_are_refused_where_they_are_read(formulas):
    assert "formula in D2 has no saved result" in refusal(formulas((0, 0)))
    assert values(load(formulas((0, 0)), data={"ignore": "x"}), "y") == [5, 6]


def test_formulas_that_were_given_their_results_are_read(formulas):
    assert values(load(formulas((0, 2)))) == [0, 2]


def test_zeros_that_a_spreadsheet_program_saved_are_read(formulas, tmp_path):
    with zipfile.ZipFile(formulas((0, 0))) as written, zipfile.ZipFile(tmp_path / "saved.xlsx", "w") as saved:
        for name in written.namelist():
            saved.writestr(name, written.read(name).replace(b' fullCalcOnLoad="1"', b""))
    assert values(load(tmp_path / "saved.xlsx")) == [0, 0]


@pytest.mark.parametrize("other", [2, "none given"])
def test_a_number_cell_is_one_category_whatever_lies_beside_it(tmp_path, other):
    with xlsxwriter.Workbook(tmp_path / "loans.xlsx") as workbook:
        sheet = workbook.add_worksheet()
        for number, row in enumerate([("x", "y", "bad"), (1.5, 1.234, 0), (other, 1e-7, 1)]):
            sheet.write_row(number, 0, row)
    dataset = load(tmp_path / "loans.xlsx", data={"decimal": ","}, features={"x": {"type": "categorical"}})
    assert values(dataset)[0] == "1,5"
    assert values(dataset, "y") == [1.234, 1e-7]
