"""Features that change over the training periods."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import scorecard
from tests.books import loans, with_outcomes


def develop(frame, **sections):
    evaluation = {"folds": 0, "bootstrap": 0, "test_share": 0}
    return scorecard.develop(frame, "bad", 1, data={"date": "opened"}, evaluation=evaluation, **sections)


@pytest.fixture(scope="module")
def changing():
    random, rows = np.random.default_rng(0), 20_000
    day = np.sort(random.integers(0, 730, rows))
    late, (steady, vendor, fading, drifting) = day >= 546, random.normal(size=(4, rows))
    promotion = random.integers(0, 2, rows)
    risk = steady + vendor + np.where(late, -0.8, 1.2) * promotion + np.where(late, 0, 0.8) * fading + 0.4 * drifting
    frame = pd.DataFrame({"steady": steady, "promotion": promotion, "fading": fading, "drifting": drifting + late})
    frame["vendor"] = np.where(late & (random.random(rows) < 0.7), np.nan, vendor)
    frame["opened"] = pd.Timestamp("2022-01-01") + pd.to_timedelta(day, "D")
    return with_outcomes(frame.round(dict.fromkeys(frame.columns[:-1], 2)), risk - 2, random)


@pytest.mark.parametrize("method", ["joint", "woe"])
def test_a_feature_that_reverses_or_vanishes_stays_out_and_is_named(changing, method):
    result = develop(changing, model={"method": method})
    expected = {"promotion": "reverses", "vendor": "vanishes", "fading": "vanishes"}
    assert result.selection["stability"].to_dict() == expected | {"steady": "holds", "drifting": "holds"}
    assert set(result.card.features) == {"steady", "drifting"}
    assert {each.feature for each in result.findings if each.code == "unstable"} == set(expected)
    assert result.selection.loc["vendor", "most_missing"] == approx(0.7, abs=0.05)
    measures, figures = (result.selection.loc[list(expected), key].tolist() for key in ("measure", "figure"))
    assert measures == ["z", "Share missing", "Strength kept"]
    assert figures[0] < -4 and figures[1] == approx(0.7, abs=0.05) and figures[2] < 0.25


def test_an_accepted_feature_may_enter_and_one_past_the_psi_limit_may_not(changing):
    result = develop(changing, features={"vendor": {"accept": "the feed is mended"}})
    assert "vendor" in result.card.features
    limited = develop(changing, selection={"max_psi": 0.25}).selection
    assert limited.loc["drifting", "decision"] == "high_psi" and limited.loc["steady", "psi"] < 0.01


@pytest.mark.parametrize("seed", range(5))
def test_steady_features_in_small_periods_raise_no_alarm(seed):
    frame = loans(seed=seed).assign(opened=pd.date_range("2022-01-01", periods=2000, freq="8h"))
    table = develop(frame).selection
    assert set(table["stability"]) == {"holds"} and table["psi"].max() < 0.1


def test_undersampled_goods_do_not_make_steady_features_look_shifted():
    frame = loans(4000).assign(opened=pd.date_range("2022-01-01", periods=4000, freq="4h"))
    frame["weight"] = np.where(frame["bad"], 1, 30)
    data, evaluation = {"date": "opened", "weight": "weight"}, {"folds": 0, "bootstrap": 0}
    table = scorecard.develop(frame, "bad", 1, data=data, evaluation=evaluation).selection
    assert set(table["stability"]) == {"holds"} and table["psi"].max() < 0.05
