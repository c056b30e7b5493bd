import csv

import pandas as pd

from scorecard.export.check_rows import check_rows, write_check_rows
from tests.export.cards import LEVELS, TEXT, assert_scores, card_of, categorical, numeric


def written(card, folder):
    write_check_rows(check_rows(card), folder / "rows.csv")
    with (folder / "rows.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))


def test_rows_reach_every_bin_and_category(hostile):
    card, rows = hostile[0], check_rows(hostile[0])
    outputs = ["score", "pd", "decision", "reason_1", "reason_2", "reason_3", "reason_4"]
    assert list(rows.columns) == ["test_case", *card.features, *(f"expected_{name}" for name in outputs)]
    assert set(rows[TEXT].dropna().str.strip()) > set(LEVELS)
    for item in card.characteristics:
        reached = {
            item.bins.code(None if pd.isna(x) else x.strip() if isinstance(x, str) else x) for x in rows[item.name]
        }
        assert reached == set(range(item.bins.size - (item.bins.kind == "numeric")))


def test_rows_lie_on_and_either_side_of_each_cut_and_limit():
    rows = check_rows(card_of(numeric("x", [0.7, 2.25], min=0)))
    assert sorted(set(rows["x"].dropna())) == [-0.001, 0, 0.001, 0.699, 0.7, 0.701, 2.249, 2.25, 2.251]
    assert rows.loc[rows["expected_score"].isna(), "test_case"].tolist() == ["x: below min 0"]


def test_the_usual_applicant_is_valid_so_that_it_hides_no_other_value():
    item = numeric("x", [5], special=[4.0], min=2, good=[0, 0, 9, 1, 0], bad=[0] * 5)
    card = card_of(item)
    assert check_rows(card)["expected_score"][0] == item.points[item.bins.ordinary.start]


def test_whole_numbers_can_be_loaded_into_integer_columns(tmp_path):
    card = card_of(numeric("x", [18, 2500]), categorical("y", [["0"], ["1"]]), reading={"id": "loan", "missing": "?"})
    header, *lines = written(card, tmp_path)
    assert header[:4] == ["test_case", "loan", "x", "y"]
    assert all(cell == "" or cell.isdigit() for line in lines for cell in line[1:4])


def test_the_file_reads_back_to_the_same_values_and_scores(hostile, tmp_path):
    card, rows = hostile[0], check_rows(hostile[0])
    texts = pd.DataFrame(written(card, tmp_path)[1:], columns=rows.columns)
    assert_scores(card, texts, rows["expected_score"], rows["expected_pd"])
    for name in rows:
        kept = rows[name].notna()
        assert texts[name].eq("").tolist() == (~kept).tolist()
        assert texts[name][kept].astype(rows[name].dtype).tolist() == rows[name][kept].tolist()


def test_no_cell_of_the_file_is_a_formula(hostile, tmp_path):
    cells = {cell for line in written(hostile[0], tmp_path) for cell in line}
    assert {" =1+1", " @home", " -x", " =flag", "-3"} <= cells
    assert not [cell for cell in cells if cell.startswith(("=", "@", "+"))]


def test_three_decimals_cannot_pass_for_thousands(tmp_path):
    card = card_of(numeric("x", [1.25, 2.5]), reading={"decimal": ","})
    header, *lines = written(card, tmp_path)
    rows = pd.DataFrame(lines, columns=header)
    assert_scores(card, rows, rows["expected_score"].astype(int), rows["expected_pd"].astype(float))
