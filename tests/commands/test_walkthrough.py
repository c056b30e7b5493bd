import re
import shlex
import sqlite3
from contextlib import closing
from pathlib import Path

import openpyxl
import pandas as pd

from tests.books import ROOT

PAGE = (ROOT / "docs" / "walkthrough.md").read_text(encoding="utf-8")


def test_each_command_works_and_gives_what_the_page_says(command, tmp_path, monkeypatch, summary_of):
    monkeypatch.chdir(tmp_path)
    for line in "".join(re.findall(r"```sh\n(.*?)```", PAGE, re.DOTALL)).splitlines():
        program, *words = shlex.split(line)
        if program == "cd":
            monkeypatch.chdir(*words)
        else:
            result = command(*words)
            assert (program, result.exit_code) == ("scorecard", 0), f"{line}\n{result.output}"

    first, second = map(summary_of, sorted(Path("reports").glob("2*")))
    assert {"dti", "district"} <= set(first["selected"]) and "amount" not in first["selected"]
    assert "district" not in second["selected"]
    book = pd.read_csv("data/applications.csv")
    assert first["exclusions"] == {
        "staff": book["staff"].sum(),
        "fraud": len(book.query("staff == 0 and fraud_flag == 'Y'")),
    }
    sheets = re.findall(r"^\| ([\w ]+) \|", PAGE.partition("| Sheet | Look for |")[2], re.MULTILINE)
    assert {*sheets, "Overrides", "Changes"} <= set(openpyxl.load_workbook("reports/latest/report.xlsx").sheetnames)

    scores = pd.read_csv("scores.csv")
    assert "Debt payments to income" in set(scores["reason_1"])
    with closing(sqlite3.connect(":memory:")) as database:
        pd.read_csv("data/new_applications.csv").to_sql("applicants", database, index=False)
        assert pd.read_sql(Path("card.sql").read_text(), database)["score"].tolist() == scores["score"].tolist()
