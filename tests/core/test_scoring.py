from datetime import timedelta
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import scorecard
from tests.books import counted, loans
from tests.export.cards import card_of, categorical, numeric

APPLICANT = {"income": 3000, "debt": 0.3, "region": "east"}


@pytest.fixture(scope="module")
def card():
    features = {"debt": {"cuts": [0.1, 0.35, 0.7], "min": 0, "max": 1, "special": [-1], "reason": "Debt is high"}}
    return scorecard.fit(loans(), target="bad", bad=1, features=features, selection={"max_features": 3})


def points(card, name):
    table = card.table()
    return table[table["feature"] == name].set_index("bin")["points"]


def batch(card, **columns):
    return card.score(pd.DataFrame(APPLICANT | columns))


def test_the_score_is_the_sum_of_the_printed_points_and_the_pd_follows(card):
    result = card.score_one(APPLICANT | {"income": None})
    region = next(value for label, value in points(card, "region").items() if "east" in label)
    assert result["score"] == points(card, "income")["Missing"] + points(card, "debt")["0.1 to under 0.35"] + region
    assert (1 - result["pd"]) / result["pd"] == approx(50 * 2 ** ((result["score"] - 600) / 20))


@pytest.mark.parametrize("kind", ["float64", "float32", "Float32", "str", "object"])
def test_a_value_on_a_cut_is_in_the_bin_above(card, kind):
    on_cuts = batch(card, debt=pd.Series([0.1, 0.35, 0.7]).astype(kind))["score"].tolist()
    assert (
        on_cuts
        == batch(card, debt=[0.2, 0.5, 0.9])["score"].tolist()
        != batch(card, debt=[0.09, 0.34, 0.69])["score"].tolist()
    )
    assert card.score_one(APPLICANT | {"debt": np.float32(0.7)})["score"] == on_cuts[2]


def test_categories_that_look_like_numbers_match_in_any_type():
    card = scorecard.fit(counted(("1", 100, 10), ("2", 100, 50)), target="bad", bad=1)
    results = [card.score(pd.DataFrame({"x": values})) for values in (["1", "2"], [1, 2], [1.0, 2.0], [" 1", "2.0"])]
    assert all(result.equals(results[0]) for result in results) and results[0]["flags"].tolist() == ["", ""]


def test_true_is_not_one_whatever_else_is_in_the_batch():
    card = scorecard.fit(counted(("True", 100, 10), ("1", 100, 50), ("b", 100, 30)), target="bad", bad=1)
    assert card.score(pd.DataFrame({"x": [2.0, True]}))["score"][1] == card.score_one({"x": "True"})["score"]


def test_awkward_categories_stay_distinct_through_save_and_load(tmp_path):
    levels = ["a,b", "a", 'say "b"', "missing", "Missing", None]
    frame = counted(*((level, 200, 20 + 25 * number) for number, level in enumerate(levels)))
    card = scorecard.fit(frame, target="bad", bad=1, model={"method": "woe"})
    card.save(tmp_path / "model.json")
    loaded = scorecard.load(tmp_path / "model.json")
    assert loaded.score(pd.DataFrame({"x": levels}))["score"].nunique() == len(levels)
    assert loaded.score(frame).equals(card.score(frame)) and loaded == card and loaded.table()["bin"].is_unique


def test_values_with_no_history_get_neutral_points_and_a_flag(card):
    result = batch(card, region=["mars", None, "east"], debt=[0.3, 0.3, -1])
    assert result["flags"].tolist() == [
        "region: unseen category, neutral points",
        "region: missing, neutral points",
        "debt: special code unseen in training, neutral points",
    ]
    others = card.score_one(APPLICANT)["score"] - next(
        v for label, v in points(card, "region").items() if "east" in label
    )
    assert result["score"][0] == result["score"][1] == others + points(card, "region")["Unseen"]


def test_invalid_values_get_no_score_and_say_why(card):
    result = card.score(pd.DataFrame(APPLICANT | {"debt": ["lots", "1.5", "0.3"]}), reasons=True)
    assert result["flags"].tolist() == ["debt: not a number", "debt: out of range", ""]
    assert result.drop(columns="flags").iloc[:2].isna().all(axis=None)
    assert result["score"][2] == card.score_one(APPLICANT)["score"]


def test_a_percent_sign_is_read_only_where_training_had_it():
    frame, new = counted((5, 100, 10), (15, 100, 50)), pd.DataFrame({"x": ["5%", "15%"]})
    assert scorecard.fit(frame, target="bad", bad=1).score(new)["flags"].tolist() == ["x: not a number"] * 2
    rates = loans().assign(debt=lambda frame: (100 * frame["debt"]).round(2).astype(str) + "%")
    signed = scorecard.fit(rates, target="bad", bad=1)
    assert signed.score(rates).equals(signed.score(loans()))


def test_a_shuffled_or_repeated_index_keeps_each_rows_score(card):
    frame = loans(50, seed=1)
    shuffled = frame.sample(frac=1, random_state=0)
    repeated = card.score(shuffled.set_axis([7] * 50))
    assert repeated.index.tolist() == [7] * 50
    assert repeated["score"].tolist() == card.score(frame)["score"][shuffled.index].tolist()
    assert card.score(frame[:0]).columns.tolist() == ["score", "pd", "decision", "flags"]


NUMBERS = (
    st.none()
    | st.floats()
    | st.integers(-5, 9000)
    | st.sampled_from([-1, 0.35, "0.35", " 12 ", "NA", "", "abc", pd.NA])
)


@given(
    st.lists(
        st.fixed_dictionaries(
            {"income": NUMBERS, "debt": NUMBERS, "region": st.sampled_from(["east", " west ", "x", "", None, 3])}
        ),
        min_size=1,
        max_size=5,
    )
)
def test_a_row_scores_the_same_alone_and_in_a_batch(card, rows):
    together = card.score(pd.DataFrame(rows, dtype=object), reasons=True).astype(object)
    assert together.where(together.notna(), None).to_dict("records") == [
        card.score_one(row, reasons=True) for row in rows
    ]


def test_reasons_are_the_furthest_below_the_training_average(german):
    card = scorecard.fit(german, target="Target", bad=2)
    each = {}
    for item in card.characteristics:
        alone = card.model_copy(update={"characteristics": (item,)})
        each[item.name] = alone.score(german)["score"].astype(float)
    below = pd.DataFrame(each).mean() - pd.DataFrame(each)
    reasons = card.score(german, reasons=True).filter(like="reason")
    for row in range(0, 1000, 7):
        shortfalls = below.iloc[row].sort_values(ascending=False, kind="stable")
        assert reasons.iloc[row].dropna().tolist() == shortfalls[shortfalls > 0].index[:4].tolist()


def test_reasons_use_the_configs_wording(card):
    assert card.score_one(APPLICANT | {"debt": 0.9}, reasons=True)["reason_1"] == "Debt is high"


def test_an_absent_column_is_refused_and_an_absent_key_is_flagged(card):
    with pytest.raises(scorecard.DataError, match="no column debt"):
        card.score(loans().drop(columns="debt"))
    assert card.score_one({"DEBT": 0.3, "region": "east"})["flags"] == "income: absent, taken as missing"


def scores(card, values):
    """In a batch of objects, having checked that each row gives the same alone and through `score_one`."""
    frames = [pd.DataFrame({"x": pd.Series(part, dtype=object)}) for part in (values, *([x] for x in values))]
    together, *alone = ([None if pd.isna(x) else x for x in card.score(frame)["score"]] for frame in frames)
    assert together == [score for (score,) in alone] == [card.score_one({"x": x})["score"] for x in values]
    return together


def points_of(card, *codes):
    return [None if code is None else card.characteristics[0].points[code] for code in codes]


@pytest.mark.parametrize(
    ("mark", "other", "codes"), [(None, "2,5", (1, None)), (".", "2,5", (1, 3)), (",", "2.5", (3, 1))]
)
def test_the_cards_decimal_mark_holds_whatever_other_rows_use(mark, other, codes):
    card = card_of(numeric("x", [2, 1000]), reading={"decimal": mark})
    with pytest.warns(scorecard.ScorecardWarning, match="'1.234' was read with the card's decimal mark"):
        assert scores(card, ["1.234", "1,234", other]) == points_of(card, *codes, 2)


CELLS = [True, np.False_, "TRUE", 1, 0.0, 1.234, "1.234", Decimal("1.234"), Decimal("0E-10"), Decimal("1.50"), 2**70]
CELLS += [np.float32(0.7), float(np.float32(0.7)), "0.7", "-nan", "Inf", "abc", "1,234", b"1", None, pd.NA, pd.NaT]


@given(st.lists(st.sampled_from(CELLS), min_size=2, max_size=4))
def test_no_other_cell_changes_how_one_is_read(values):
    levels = [["0"], ["1"], ["1.234"], ["0.7"], ["1.5"]]
    for item in (numeric("x", [0.7, 1.234, 2]), numeric("x", [1]), categorical("x", levels)):
        scores(card_of(item, reading={"missing": "Inf"}), values)
        scores(card_of(item), values)


def test_a_duration_among_text_is_its_days():
    card = card_of(numeric("x", [2, 30]))
    assert scores(card, [timedelta(days=5), "NA"]) == points_of(card, 2, 0)


def test_true_and_false_are_1_and_0_in_a_flag_and_no_amounts():
    values = [False, True, " false", "TRUE", 0, 1.0, "1"]
    for item in (numeric("x", [1]), categorical("x", [["0"], ["1"]]), categorical("x", [["False"], ["True"]])):
        assert scores(card_of(item), values) == points_of(card_of(item), 1, 2, 1, 2, 1, 2, 2)
    assert scores(card_of(numeric("x", [1, 500])), [True, "true"]) == [None, None]
    grades = card_of(categorical("x", [["1"], ["2"]]))
    assert scores(grades, [True]) == points_of(grades, 3)


def test_a_widened_float32_is_on_its_cut_and_a_near_number_is_not():
    card = card_of(numeric("x", [0.7, 1048576.25], special=[0.3], max=2e6))
    values = [*np.float32([0.7, 0.3]).tolist(), 0.69999999, 1048576.25]
    assert scores(card, values) == points_of(card, 3, 1, 2, 4)


def test_a_decimal_zero_is_the_category_0_however_a_card_spelled_it():
    for zero in ("0", "0E-10"):
        card = card_of(categorical("x", [[zero], ["10"]]))
        assert scores(card, [Decimal("0E-10"), "0E-18", 0, Decimal("1E+1")]) == points_of(card, 1, 1, 1, 2)
