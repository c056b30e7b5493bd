"""xls and ods as LibreOffice writes them, and xlsb, which it can't write, put together from its records."""

import shutil
import struct
import zipfile
from datetime import date

import openpyxl
import pandas as pd
import pytest

from tests import books
from tests.data.reading import load, refusal, values
from tests.export.programs import require, run

LOANS = books.loans(200).assign(opened=[date(2024, 1, 1 + row % 28) for row in range(200)])
SHEETS = {
    "loans": [list(LOANS.columns), *([None if pd.isna(cell) else cell for cell in row] for row in LOANS.values)],
    "errors": [[], [None, "x", "bad"], [None, 1.5, 0], [None, "=1/0", 1], [None, 2.5, 1], [None, 3.5, 0]],
    "merged": [["x", "bad"], ["own", 0], [None, 1], ["rent", 1]],
}
EXCEL_DAY_ZERO = date(1899, 12, 30)
RELATION = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def record(kind, body=b""):
    def short(number):
        return bytes([number]) if number < 128 else bytes([number % 128 + 128]) + short(number // 128)

    return short(kind) + short(len(body)) + body


def text(value):
    return struct.pack("<I", len(value)) + value.encode("utf-16-le")


def cell_record(column, value):
    start = struct.pack("<II", column, isinstance(value, date))
    if value == "=1/0":
        return record(11, start + b"\x07" + bytes(10))
    if isinstance(value, str):
        return record(6, start + text(value))
    return record(5, start + struct.pack("<d", (value - EXCEL_DAY_ZERO).days if isinstance(value, date) else value))


def write_xlsb(path):
    with zipfile.ZipFile(path, "w") as archive:
        listed, links = b"", ""
        for number, (name, rows) in enumerate(SHEETS.items(), 1):
            listed += record(156, struct.pack("<II", 0, number) + text(f"rId{number}") + text(name))
            links += f'<Relationship Id="rId{number}" Type="{RELATION}/worksheet" Target="worksheets/s{number}.bin"/>'
            sheet = (
                record(129) + record(148, struct.pack("<IIII", 0, len(rows) - 1, 0, len(rows[-1]) - 1)) + record(145)
            )
            for place, row in enumerate(rows):
                sheet += record(0, struct.pack("<I", place) + bytes(13))
                sheet += b"".join(cell_record(column, cell) for column, cell in enumerate(row) if cell is not None)
            merged = record(176, struct.pack("<IIII", 1, 2, 0, 0)) if name == "merged" else b""
            archive.writestr(f"xl/worksheets/s{number}.bin", sheet + record(146) + merged + record(130))
        archive.writestr(
            "xl/workbook.bin", record(131) + record(143) + listed + record(144) + record(157) + record(132)
        )
        archive.writestr("xl/_rels/workbook.bin.rels", f"<Relationships>{links}</Relationships>")
        book = f'<Relationship Id="rId1" Type="{RELATION}/officeDocument" Target="xl/workbook.bin"/>'
        archive.writestr("_rels/.rels", f"<Relationships>{book}</Relationships>")
        styles = b"".join(record(47, struct.pack("<HH", 0, shown) + bytes(12)) for shown in (0, 14))  # general, date
        archive.writestr("xl/styles.bin", record(617, struct.pack("<I", 2)) + styles + record(618))


@pytest.fixture(scope="module", params=["xls", "ods", "xlsb"])
def workbook(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("workbook")
    if request.param == "xlsb":
        write_xlsb(folder / "loans.xlsb")
        return folder / "loans.xlsb"
    book = openpyxl.Workbook()
    for name, rows in SHEETS.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book["merged"].merge_cells("A2:A3")
    book.save(folder / "loans.xlsx")
    office, profile = require(shutil.which("soffice"), "LibreOffice"), (folder / "profile").as_uri()
    run(
        office,
        f"-env:UserInstallation={profile}",
        "--headless",
        "--convert-to",
        request.param,
        "loans.xlsx",
        cwd=folder,
    )
    return folder / f"loans.{request.param}"


def test_it_gives_the_rows_and_the_split_of_the_same_table(workbook):
    dataset, expected = load(workbook, data={"sheet": "loans", "date": "opened"}), load(LOANS, data={"date": "opened"})
    for name in LOANS.columns.drop("bad"):
        assert values(dataset, name) == values(expected, name)
    assert (dataset.split_keys.keys == expected.split_keys.keys).all()


def test_an_error_does_not_pass_for_a_missing_value(workbook):
    message = refusal(workbook, data={"sheet": "errors"}, features={"x": {"type": "numeric"}})
    assert "#DIV/0!" in message
    assert "row 4" in message
    assert values(load(workbook, data={"sheet": "errors", "missing": "#DIV/0!"})) == [1.5, None, 2.5, 3.5]


def test_cells_merged_over_rows_are_refused(workbook):
    assert "merged cells in rows 2 to 3" in refusal(workbook, data={"sheet": "merged"})


@pytest.mark.parametrize("name", ["loans.xls", "loans.xlsb", "loans.ods"])
def test_another_file_under_such_a_name_is_refused(file, name):
    assert "as a workbook" in refusal(file("<html><table></table></html>", name))
