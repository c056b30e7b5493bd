"""Types applicants into the Calculator, one after another, in LibreOffice."""

import shutil
from xml.sax.saxutils import escape

import pandas as pd
from openpyxl import Workbook, load_workbook

from scorecard.export.calculator import FIRST_ROW, add_calculator, entry_rows
from scorecard.export.cells import put
from tests.export.programs import require, run

# A macro needs nothing but LibreOffice itself, and works the very cells that an analyst would.
_MACRO = """
Sub Main
    folder = "{folder}" : first = {first} : size = {size} : total = {total}
    On Error GoTo Failed
    Dim hide(0) As New com.sun.star.beans.PropertyValue
    hide(0).Name = "Hidden" : hide(0).Value = True
    workbook = StarDesktop.loadComponentFromURL(folder & "/in.xlsx", "_blank", 0, hide())
    workbook.lockControllers()
    workbook.addActionLock()
    calculator = workbook.Sheets.getByName("Calculator")
    applicants = workbook.Sheets.getByName("Applicants")
    typed = Array({typed})
    results = calculator.getCellRangeByName("B4:B8")
    notes = calculator.getCellRangeByPosition(5, first, 5, first + size - 1)
    For n = 0 To total - 1
        For k = 0 To UBound(typed)
            at = n * (UBound(typed) + 1) + k
            entry = calculator.getCellRangeByPosition(1, typed(k), 1, typed(k))
            entry.setDataArray(applicants.getCellRangeByPosition(0, at, 0, at).getDataArray())
        Next
        applicants.getCellRangeByPosition(1, n * 5, 1, n * 5 + 4).setDataArray(results.getDataArray())
        applicants.getCellRangeByPosition(2, n * size, 2, n * size + size - 1).setDataArray(notes.getDataArray())
    Next
    Dim kind(0) As New com.sun.star.beans.PropertyValue
    kind(0).Name = "FilterName" : kind(0).Value = "Calc MS Excel 2007 XML"
    workbook.storeToURL(folder & "/out.xlsx", kind())
Failed:
    Open folder & "/error.txt" For Output As #1
    If Err Then Print #1, "line " & Erl & ": " & Error$
    Close #1
    workbook.close(True)
End Sub
"""


class LibreOffice:
    def __init__(self, folder):
        program = require(shutil.which("soffice"), "LibreOffice")
        self.folder = folder
        self.command = [program, f"-env:UserInstallation={(folder / 'profile').as_uri()}", "--headless", "--norestore"]
        run(*self.command, "--terminate_after_init")

    def _run_macro(self, **values):
        macro = _MACRO.format(folder=self.folder.as_uri(), **values)
        (self.folder / "profile/user/basic/Standard/Module1.xba").write_text(
            '<?xml version="1.0" encoding="UTF-8"?><script:module xmlns:script="http://openoffice.org/2000/script" '
            f'script:name="Module1" script:language="StarBasic">{escape(macro)}</script:module>'
        )
        run(*self.command, "macro:///Standard.Module1.Main")
        error = (self.folder / "error.txt").read_text()
        assert not error, error

    def calculate(self, card, rows):
        """score, pd, decision, grade and flags for each row, as the sheet shows them."""
        workbook, size = Workbook(), len(card.scorer.items_and_rules)
        workbook.active.title = "Applicants"
        for number, value in enumerate(rows[list(entry_rows(card))].to_numpy(object).ravel(), 1):
            put(workbook.active.cell(number, 1), value)
        add_calculator(workbook, card)
        workbook.save(self.folder / "in.xlsx")
        (self.folder / "out.xlsx").unlink(missing_ok=True)
        typed = ", ".join(str(row - 1) for row in entry_rows(card).values())
        self._run_macro(typed=typed, first=FIRST_ROW - 1, size=size, total=len(rows))
        sheet = load_workbook(self.folder / "out.xlsx", data_only=True)["Applicants"]
        return pd.DataFrame([self._result(sheet, card, number) for number in range(len(rows))])

    def _result(self, sheet, card, number):
        names = [item.name for item in card.scorer.items_and_rules]
        reasons = [rule.reason for rule in card.knock_outs]
        score, probability, decision, grade = (sheet.cell(5 * number + row, 2).value for row in (1, 2, 3, 5))
        assert score is not None, "the score is an error"
        notes = {name: sheet.cell(len(names) * number + row, 3).value for row, name in enumerate(names, 1)}
        return {
            "score": None if score == "no score" else score,
            "pd": probability or None,
            "decision": decision or None,
            "grade": grade or None,
            "flags": "; ".join(f"{name}: {note}" for name, note in notes.items() if note and note not in reasons),
        }
