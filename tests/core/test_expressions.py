"""The subset of SQL: what it means, what it refuses, and cards that hold it."""

import datetime
import pickle

import duckdb
import pandas as pd
import pytest

import scorecard
from scorecard.card.deriving import Deriver
from scorecard.columns import Text
from scorecard.data.parsing.arrow import from_cells
from scorecard.data.parsing.numbers import NumberFormat
from scorecard.errors import ConfigError
from scorecard.expressions.expression import RowTest
from scorecard.expressions.tree import Input
from tests.export.cards import card_of, numeric
from tests.expressions import INPUTS, VALUES, derive, random_expressions, random_rows


def worked_out(text, rows):
    """On whole columns, after checking that one row at a time gives the same."""
    deriver = Deriver(derive({"x": text}))
    column = deriver.work(lambda name: from_cells(rows[name].tolist()), NumberFormat()).columns["x"]
    values = column.decode().to_pylist() if isinstance(column, Text) else [None if pd.isna(x) else x for x in column]
    assert [deriver.work_one(row, NumberFormat(), print)[0]["x"] for row in rows.to_dict("records")] == values, text
    return values


def test_random_expressions_agree_with_duckdb():
    rows = random_rows(60)
    with duckdb.connect() as oracle:
        oracle.register("given", rows.astype(object).where(rows.notna(), None))
        types = {"numeric": "DOUBLE", "categorical": "TEXT", "date": "DATE"}
        columns = ", ".join(f'CAST("{each.name}" AS {types[each.kind]}) AS "{each.name}"' for each in INPUTS)
        oracle.execute(f"CREATE TABLE loans AS SELECT {columns} FROM given")
        for ours, theirs in random_expressions(200, depth=4):
            expected = [value for (value,) in oracle.execute(f"SELECT {theirs} FROM loans").fetchall()]
            assert worked_out(ours, rows) == expected, ours


DAYS = {"opened": "2020-01-15", "applied": "2020-03-14 23:59:00"}


@pytest.mark.parametrize(
    ("text", "row", "expected"),
    [
        ("A / b", {"a": 7, "b": 2}, 3.5),
        ("a / b", {"a": 7, "b": 0}, None),
        ("a * b", {"a": 1e200, "b": 1e200}, None),
        ("1 / b", {"b": float("inf")}, None),
        ("a + 1", {"a": -999}, None),
        ("a <> 0", {"a": -999}, None),
        ("a = -999", {"a": -999}, 1),
        ("COALESCE(a, 0)", {"a": -999}, 0),
        ("LEAST(a, 1)", {}, None),
        ("c = 2", {"c": " 2.0"}, 1),
        ("c = 'own'", {"c": "Own"}, 0),
        ("c = TRUE", {"c": "true"}, 1),
        ("c = 1", {"c": True}, 1),
        ("CASE c WHEN 'own' THEN 'yes' ELSE 'no' END", {"c": "own"}, "yes"),
        ("applied - opened", DAYS, 59),
        ("DATEDIFF(applied, opened)", DAYS, 59),
        ("DAYS_BETWEEN(applied, opened)", DAYS, 59),
        ("DATE_DIFF('day', opened, applied)", DAYS, 59),
        ("DATE_DIFF(applied, opened, MONTH)", DAYS, 1),
        ("MONTHS_BETWEEN(opened, applied)", DAYS, -1),
        ("TIMESTAMPDIFF(MONTH, opened, '2020-03-15')", DAYS, 2),
    ],
)
def test_known_answers(text, row, expected):
    assert worked_out(text, pd.DataFrame([dict.fromkeys(VALUES) | row])) == [expected]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("LOG(a)", "LOG is not allowed"),
        ("a % 2", "% is not allowed"),
        ("c LIKE 'o%'", "LIKE is not allowed"),
        ("a IN (SELECT 1)", "SELECT is not allowed"),
        ("a; b", "; is not allowed"),
        ("a--b", "comment"),
        ("CURRENT_DATE - opened", "CURRENT_DATE is not allowed"),
        ("DATEDIFF(year, opened, applied)", "days or months"),
        ("net pay", "double quotes"),
        ("openned - applied", "Did you mean opened"),
        ("c + 1", "needs a number, but c is text"),
        ("c < 'x'", "needs a number"),
        ("a AND b > 1", "needs a condition"),
        ("c = ''", "IS NULL"),
        ("opened > '31/12/2020'", "not a date"),
        ("opened", "gives a date"),
        ("1 + 1", "no column"),
        ("", "empty"),
        ("a + 'x", "quote"),
        pytest.param("(" * 21 + "a" + ")" * 21, "nested", id="brackets"),
        pytest.param("a" + "+a" * 1000, "nested", id="chain"),
        pytest.param("a" * 4001, "too long", id="length"),
        pytest.param("NULLIF(" * 19 + "a" + ", 1)" * 19, "too long", id="repeats"),
    ],
)
def test_refusals_name_the_setting_and_the_cause(text, message):
    with pytest.raises(ConfigError, match=f"^derived.x: .*{message}"):
        derive({"x": text})


def test_a_rule_does_not_pick_an_unknown_row():
    rule = RowTest.of("NOT b > 1", INPUTS, "exclusions.small")
    assert rule.holds(lambda name: pd.Series([0, 2, None]).to_numpy()).tolist() == [True, False, False]


def test_a_card_keeps_only_what_it_needs_through_a_file_and_a_pickle(tmp_path):
    features = derive({"ratio": "a / b", "unused": "b + 1", "twice": "ratio * 2"})
    card = card_of(numeric("twice", [7]), labels={"twice": {"label": "Twice"}}).with_derived(features)
    card.save(tmp_path / "model.json")
    loaded = scorecard.load(tmp_path)
    assert (loaded, loaded.columns, [each.name for each in loaded.derived]) == (card, ["a", "b"], ["ratio", "twice"])
    assert loaded.score_one({"a": 7, "b": 2})["score"] == card.characteristics[0].points[2]
    assert pickle.loads(pickle.dumps(loaded)).score_one({"a": 7, "b": 2}) == card.score_one({"a": 7, "b": 2})


def test_dates_are_read_as_training_wrote_them():
    inputs = [Input(name="opened", kind="date", date_format="%d-%m-%Y")]
    item = numeric("days", [31, 32])
    card = card_of(item).with_derived(derive({"days": "opened - DATE '2020-01-01'"}, inputs))
    for value in ("01/02/2020", "2020-02-01", datetime.date(2020, 2, 1), pd.Timestamp("2020-02-01 23:00")):
        assert card.score_one({"opened": value})["score"] == item.points[2]
        assert card.score(pd.DataFrame({"opened": [value]}))["score"][0] == item.points[2]
    assert card.score_one({"opened": pd.NaT})["score"] == item.points[0]
    assert card.score_one({"opened": "soon"})["flags"] == "days: an input can't be read"


def test_a_label_is_the_reason_unless_the_config_gave_one():
    items = numeric("a", [1], reason="a"), numeric("b", [1], reason="Too few")
    card = card_of(*items, labels={"a": {"label": "Age"}, "b": {"label": "Books"}}, cutoff=1000)
    result = card.score_one({"a": 0, "b": 0}, reasons=True)
    assert {result["reason_1"], result["reason_2"]} == {"Age", "Too few"}


@pytest.mark.parametrize("pattern", [None, "%d-%m-%Y", "%m-%d-%Y", "%d/%m/%Y", "%m.%d.%Y", "%Y-%d-%m"])
def test_one_date_is_read_as_a_column_of_them_is(pattern):
    inputs = [Input(name="opened", kind="date", date_format=pattern)]
    card = card_of(numeric("days", [1, 2, 31, 32])).with_derived(derive({"days": "opened - '2020-01-01'"}, inputs))
    texts = ["01/02/2020", "1-2-2020", "01.02.2020", "13/01/2020", "30/02/2020", "2020-01-02", "2020-02-30", "NA"]
    whole = card.score(pd.DataFrame({"opened": texts}))
    one = pd.DataFrame([card.score_one({"opened": text}) for text in texts])
    assert one["score"].fillna(-1).tolist() == whole["score"].fillna(-1).tolist()
