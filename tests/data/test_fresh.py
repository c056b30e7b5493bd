"""New rows, as `apply` reads them."""

import pandas as pd
import pytest

import scorecard
from tests import books


@pytest.fixture(scope="module")
def card():
    frame = books.counted((1, 100, 10), (2000, 100, 60))
    frame = frame.assign(id=range(200))
    return scorecard.fit(frame, "bad", 1, data={"id": "id"}, features={"x": {"cuts": [1000]}}, model={"method": "woe"})


@pytest.fixture
def apply(card, command, file, tmp_path):
    def run(text, *options):
        card.save(tmp_path / "model.json")
        result = command("apply", tmp_path / "model.json", file(text), "--out", tmp_path / "scores.csv", *options)
        return result.stderr if result.exit_code == 3 else pd.read_csv(tmp_path / "scores.csv", dtype={"id": str})

    return run


@pytest.mark.parametrize(
    "text",
    [
        "id,x\n007,1\n7,2000\n",
        "New loans\r\n\r\nX;ID\r\n1,0;007\r\n;\r\n2.000;7",
        "id,x\n" + "\n" * 80 + '007,1.0\n7,"2,000"',
    ],
)
def test_new_rows_score_the_same_however_they_are_saved(card, apply, text):
    scores = apply(text)
    assert scores["id"].tolist() == ["007", "7"]
    assert scores["score"].tolist() == [card.score_one({"x": x})["score"] for x in (1, 2000)]


def test_an_ambiguous_number_in_new_rows_needs_the_setting(card, apply):
    assert "data.decimal" in apply("id;x\n1;2.000\n")
    assert apply("id;x\n1;2.000\n", "--set", "data.decimal=,")["score"][0] == card.score_one({"x": 2000})["score"]


def test_a_mark_that_is_proved_far_down_applies_to_the_first_row(card, apply, small_batches):
    assert apply("id;x\n" + "1;2.000\n" * 400 + "2;0,5\n")["score"][0] == card.score_one({"x": 2000})["score"]


@pytest.mark.parametrize("text", ['id,x\n1,1.234\n2,"2,5"\n', "id;x\n1;1.234\n2;2.5\n", "id\tx\n1\t1.234\n2\t2,5\n"])
def test_other_rows_can_have_a_file_refused_but_never_change_its_mark(card, apply, text):
    assert "'1.234' in x is ambiguous" in apply(text)
    assert apply(text, "--set", "data.decimal=.")["score"][0] == card.score_one({"x": 1.234})["score"]


def test_a_word_costs_only_its_own_row_a_score(apply):
    scores = apply("id,x\n1,1\n2,lots\n")
    assert scores["score"].isna().tolist() == [False, True]
    assert scores["flags"][1] == "x: not a number"
