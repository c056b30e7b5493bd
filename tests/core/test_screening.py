import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

import scorecard
from scorecard.binning import woe
from scorecard.binning.quantile import Distribution, cuts_by_size, short_decimals
from scorecard.columns import look_up
from scorecard.screening.feature import band_of
from tests.books import counted, loans, three_values

GERMAN_IVS = {
    "Status_of_existing_checking_account": 0.666012,
    "Credit_history": 0.293234,
    "Savings_account_bonds": 0.196010,
    "Purpose": 0.169195,
    "Number_of_existing_credits_at_this_bank": 0.013267,
    "Present_residence_since": 0.003589,
    "Number_of_people_being_liable_to_provide_maintenance_for": 0.000043,
}


def screen(frame, **options):
    return scorecard.screen(frame, target="bad", bad=1, **options)


@pytest.mark.parametrize("by_target", [False, True])
def test_german_ivs_in_any_row_order(german, by_target):
    summary = scorecard.screen(german.sort_values("Target") if by_target else german, target="Target", bad=2).summary
    assert summary.loc[list(GERMAN_IVS), "iv"].to_dict() == approx(GERMAN_IVS, abs=5e-7)


def test_german_credit_history_table(german):
    table = scorecard.screen(german, target="Target", bad=2).table("Credit_history")
    assert table.index.tolist() == ["A30", "A31", "A32", "A33", "A34"]
    assert table["count"].tolist() == [40, 49, 530, 88, 293]
    assert table["bad"].tolist() == [25, 28, 169, 28, 50]
    assert table["woe"].tolist() == approx([-1.358123, -1.134980, -0.088319, -0.085158, 0.733741], abs=5e-7)
    assert table["iv"].tolist() == approx([0.084074, 0.071882, 0.004206, 0.000649, 0.132423], abs=5e-7)


def test_one_bin_for_each_of_a_few_values():
    table = screen(three_values()).table("x")
    assert table.index.tolist() == ["under 2", "2", "3 or more"]
    assert table["woe"].tolist() == approx([1.5041, 0.1542, -1.0986], abs=5e-5)
    assert table["iv"].sum() == approx(0.9736, abs=5e-5)
    assert screen(counted((0, 70, 10), (1, 30, 10))).table("x")["count"].tolist() == [70, 30]


def test_missing_has_its_own_woe():
    assert screen(three_values((np.nan, 100, 80))).table("x").loc["Missing", "woe"] == approx(-1.587, abs=5e-4)


@pytest.mark.parametrize("kind", [int, float])
def test_each_special_code_has_its_own_bin(kind):
    frame = three_values((-999, 100, 80), (-1, 100, 5)).astype({"x": kind})
    table = screen(frame, features={"x": {"special": [-999, -1]}}).table("x")
    assert table.loc[["Special -999", "Special -1"], "woe"].tolist() == approx([-1.9185, 2.4122], abs=5e-5)


def test_only_a_bin_of_one_class_is_smoothed():
    screening = screen(three_values((4, 20, 0)))
    woe = screening.table("x")["woe"]
    assert woe.iloc[3] == approx(np.log((20.5 / 220) / (0.5 / 100)))
    assert woe.iloc[0] == approx(np.log((90 / 220) / (10 / 100)))
    assert "one_class_bin" in screening.summary.loc["x", "flags"]


def test_infinities_fall_in_the_end_bins():
    table = screen(three_values((np.inf, 7, 3), (-np.inf, 5, 1))).table("x")
    assert table["count"].tolist() == [105, 100, 107]


def test_quantile_bins_are_near_qcut_with_short_cuts():
    frame = loans(5000).assign(amount=np.random.default_rng(1).lognormal(8, 1, 5000))
    screening = screen(frame)
    assert screening.table("amount")["count"].tolist() == approx(
        pd.qcut(frame["amount"], 10).value_counts().tolist(), abs=52
    )
    assert all(cut == float(f"{cut:.3g}") for cut in screening.features["amount"].bins.cuts)


@pytest.mark.parametrize("heavy", [0.0, 1000.0])
def test_a_value_that_fills_most_rows_is_cut_off_from_the_rest(heavy):
    values = np.append(np.full(950, heavy), np.arange(1, 51))
    assert sorted(screen(loans(1000).assign(x=values)).table("x")["count"]) == [50, 950]


@given(st.lists(st.floats(-1e300, 1e300), min_size=2, max_size=2, unique=True))
def test_a_short_decimal_lies_in_its_range(ends):
    low, high = (np.array([end]) for end in sorted(ends))
    assert low < short_decimals(low, high, high) <= high


def test_short_decimals_are_the_shortest():
    low, high = np.array([2450.0, 0.1234, -7.5]), np.array([2560.0, 0.1391, 3.0])
    assert short_decimals(low, high, np.array([2497.3819, 0.1391, 3.0])).tolist() == [2500, 0.13, 0]


def test_whole_weights_give_the_ivs_of_repeated_rows():
    frame = loans().assign(w=np.random.default_rng(2).integers(0, 4, 2000))
    repeated = screen(frame.loc[frame.index.repeat(frame["w"])].drop(columns="w")).summary["iv"]
    assert screen(frame, weight="w").summary["iv"].to_dict() == approx(repeated.to_dict())


@pytest.mark.parametrize(
    ("iv", "band"),
    [(0.019, "useless"), (0.02, "weak"), (0.1, "medium"), (0.3, "strong"), (0.5, "strong"), (0.501, "suspicious")],
)
def test_bands(iv, band):
    assert band_of(iv) == band


def test_flags_name_what_is_wrong():
    frame, random = loans(), np.random.default_rng(3)
    frame = frame.assign(
        copy=frame["bad"] ^ (random.random(2000) < 0.02),
        spread_leak=[f"{bad}-{random.integers(300)}x" for bad in frame["bad"]],
        reference=[f"R{row}" for row in range(2000)],
        loan_id=np.arange(2000) // 3,
        same=1,
        empty=np.nan,
        many=[f"c{level}" for level in random.integers(0, 400, 2000)],
        cased=random.choice(["Rent", "rent", "own"], 2000),
        coded=np.where(random.random(2000) < 0.1, -999, random.integers(0, 90, 2000)),
    )
    found = screen(frame).summary["flags"]
    expected = {"copy": "leakage", "spread_leak": "leakage", "reference": "identifier", "loan_id": "identifier"}
    expected |= {
        "same": "constant",
        "empty": "all_missing",
        "noise": "chance",
        "cased": "case_variants",
        "coded": "undeclared_special",
    }
    assert {name: code for name, code in expected.items() if code in found[name]} == expected
    assert "leakage" not in found["many"]
    assert found["debt"] == []


def test_the_chance_flag_spares_about_one_noise_feature_in_twenty():
    noise = pd.DataFrame(np.random.default_rng(4).normal(size=(3000, 300))).add_prefix("n")
    found = screen(noise.assign(bad=loans(3000)["bad"])).summary["flags"]
    assert 0.91 <= np.mean(["chance" in each for each in found]) <= 0.98


def test_debtinc_is_flagged_for_its_missing_bin_and_kept(shared_data):
    frame = pd.read_csv(shared_data / "hmeq.csv")
    row = scorecard.screen(frame, target="BAD", bad=1).summary.loc["DEBTINC"]
    assert row["iv"] > 1 and row["flags"] == ["suspicious"] and "The missing bin carries" in row["notes"]
    assert "DEBTINC" in scorecard.fit(frame, target="BAD", bad=1).features


def test_iv_is_shown_at_other_numbers_of_bins():
    summary = screen(loans()).summary
    for bins in (5, 15, 20):
        assert summary.loc["debt", f"iv_{bins}_bins"] == approx(
            screen(loans(), screening={"bins": bins}).summary.loc["debt", "iv"]
        )


def test_cuts_for_several_sizes_at_once_are_each_sizes_own():
    distribution = Distribution.of(np.arange(1000.0), None)
    assert cuts_by_size(distribution, {1, 2, 5}) == {1: (), 2: (500,), 5: (200, 400, 600, 800)}


@pytest.mark.parametrize("rows", [11_999, 12_000, 30_001])
def test_counts_of_many_rows_equal_a_crosstab(rows):
    random = np.random.default_rng(rows)
    codes, bad = random.integers(0, 12, rows).astype(np.uint8), random.random(rows) < 0.2
    assert (woe.count(codes, bad, None, 12) == pd.crosstab(codes, bad).to_numpy()).all()


@pytest.mark.parametrize("code", [-1, 3])
def test_a_code_outside_a_table_is_never_read(code):
    assert look_up(np.array([5, 6, 7]), np.array([[2, 0]], np.int8)).tolist() == [[7, 5]]
    with pytest.raises(IndexError):
        look_up(np.array([5, 6, 7]), np.array([0, code], np.int8))
