"""Cards that release 0.1.0 wrote. The tables, results and PSIs beside them are that release's too: never rewrite them.

1 is German Credit. 1-woe and 1-joint are generated loans with weights, special codes, a range and a missing code.
1-comma has a decimal comma, and categories that look like fractions.
"""

import io
import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest
from openpyxl import Workbook

import scorecard
from scorecard.export.check_rows import check_rows
from scorecard.export.pmml import to_pmml
from scorecard.export.sql import to_sql
from tests.export.cards import assert_scores

HERE = Path(__file__).parent
# That release named a range of numbers as an interval.
AS_INTERVALS = {
    r"^under (\S+)$": r"[-inf, \1)",
    r"^(\S+) to under (\S+)$": r"[\1, \2)",
    r"^(\S+) or more$": r"[\1, inf)",
}


@pytest.fixture(params=["1", "1-woe", "1-joint"])
def folder(request):
    return HERE / request.param


@pytest.fixture(params=["as written", "saved again"])
def opened(request, tmp_path):
    def open_card(folder):
        if request.param == "as written":
            return scorecard.load(folder)
        scorecard.load(folder).save(tmp_path / "model.json")
        return scorecard.load(tmp_path)

    return open_card


@pytest.fixture
def rows(folder, german):
    return german[:200] if folder.name == "1" else pd.read_csv(folder / "rows.csv")


def assert_as_saved(frame, path, columns=None):
    as_read = pd.read_csv(io.StringIO(frame.to_csv(index=False)))
    pd.testing.assert_frame_equal(as_read, pd.read_csv(path, usecols=columns), rtol=1e-8, check_dtype=False)


def in_sqlite(card, rows):
    with closing(sqlite3.connect(":memory:")) as database:
        rows.to_sql("applicants", database, index=False)
        return pd.read_sql(to_sql(card, "sqlite"), database)


def test_the_table_scores_reasons_and_flags_are_as_they_were(opened, folder, rows):
    card = opened(folder)
    table = card.table()
    assert_as_saved(table.assign(bin=table["bin"].replace(AS_INTERVALS, regex=True)), folder / "table.csv")
    assert_as_saved(card.score(rows, reasons=True), folder / "results.csv")
    assert_as_saved(
        pd.DataFrame(card.score_one(row, reasons=True) for row in rows.to_dict("records")), folder / "results.csv"
    )


def test_monitoring_finds_the_same_shifts(opened, folder, rows):
    result = scorecard.monitor(opened(folder), rows)
    assert {"score": result.score_psi, **result.psi} == pytest.approx(json.loads((folder / "psi.json").read_text()))


def test_the_exports_give_the_same_scores(opened, folder, rows):
    card = opened(folder)
    assert_as_saved(in_sqlite(card, rows)[["score", "pd"]], folder / "results.csv", ["score", "pd"])
    tried = in_sqlite(card, check_rows(card))
    assert_scores(card, tried, tried["score"], tried["pd"])
    assert to_pmml(card).count("<Characteristic ") == len(card.features)


def test_a_fraction_matches_with_a_decimal_comma_unless_that_is_a_level(opened):
    card = opened(HERE / "1-comma")
    points = {"1.5": 551, "1,5": 551, "2.5": 512, "2,5": 455, "1.2340": 487, "1,2340": 487, "3,5": 502}
    rows = pd.DataFrame({"x": list(points)})
    assert card.score(rows)["score"].tolist() == in_sqlite(card, rows)["score"].tolist() == list(points.values())
    assert card.table()["bin"].tolist() == ["Missing", "1.5", "x", "2.5", "1.2340", '"2,5"', "Unseen"]


def test_a_workbooks_numbers_find_their_levels(command, tmp_path):
    workbook = Workbook()
    for number, cell in enumerate(["x", 1.5, 1.234, "x"]):
        workbook.active.append([cell, f"loan {number}"])
    workbook.save(tmp_path / "new.xlsx")
    command("apply", HERE / "1-comma", tmp_path / "new.xlsx", "--out", tmp_path / "scores.csv")
    assert pd.read_csv(tmp_path / "scores.csv")["score"].tolist() == [551, 487, 527]
