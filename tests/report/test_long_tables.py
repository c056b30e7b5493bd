"""A table that is too long for a sheet."""

import numpy as np
import pandas as pd
from openpyxl import Workbook

from scorecard.report.content import Section, Table
from scorecard.report.excel.sheet import Sheet


def test_the_sheet_has_its_start_and_a_file_has_it_all(tmp_path):
    frame = pd.DataFrame(np.arange(100_010).reshape(-1, 10), columns=list("abcdefghij"))
    worksheet = Workbook().create_sheet("Bins")
    Sheet(worksheet, Section("Bins", "Bins", "", [Table(frame)]), tmp_path)
    (file,) = tmp_path.glob("*.csv")
    pd.testing.assert_frame_equal(pd.read_csv(file), frame)
    _, note, _, *shown = filter(lambda value: value is not None, (cell.value for cell in worksheet["A"]))
    assert note.startswith(f"Cut to the first 2,000 of 10,001 rows. The whole table is in {file.name}")
    assert shown == frame["a"][:2000].tolist()
