import pyarrow as pa
import pytest
from openpyxl import Workbook

from scorecard.export.cells import put
from scorecard.export.check_rows import check_rows
from scorecard.report.csv_file import defused
from tests.export.cards import card_of, categorical

RUN = ["=1+1", "@home", "-x", "+1+1", "-2+3", "-"]
PLAIN = ["-3", "+2.5", "a=b", "1-2"]


@pytest.mark.parametrize("text", RUN + PLAIN)
def test_scores_test_rows_and_sheets_escape_the_same_texts(text):
    in_scores = defused(pa.table({"x": [text]}))["x"][0].as_py()
    in_test_rows = check_rows(card_of(categorical("x", [[text]])))["x"][0]
    cell = put(Workbook().active["A1"], text)
    assert (in_scores, in_test_rows) == ((f"'{text}", f" {text}") if text in RUN else (text, text))
    assert (cell.value, cell.data_type, cell.quotePrefix) == (text, "s", text in RUN)
