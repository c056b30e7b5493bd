"""The search over many candidates, and the evidence that it reports."""

import re
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss, roc_auc_score
from sklearn.pipeline import make_pipeline

import scorecard
from benchmarks.data import wide_book, with_noise
from scorecard.selection.decisions import high_vif
from tests.books import german, loans, with_outcomes

METHODS = pytest.mark.parametrize("method", ["joint", "woe"])
QUICK = {"folds": 0, "bootstrap": 0}
pytestmark = pytest.mark.filterwarnings("ignore::scorecard.ScorecardWarning")


def develop(frame, **sections):
    return scorecard.develop(frame, "bad", 1, **{"evaluation": QUICK} | sections)


def twins(rows=6000):
    """Three causes, of which the strongest has a near copy, and a column of noise."""
    random = np.random.default_rng(3)
    first, second, third, noise = random.normal(size=(4, rows))
    frame = pd.DataFrame({"first": first, "twin": first + random.normal(0, 0.3, rows), "second": second})
    frame = frame.assign(third=third, noise=noise).round(3)
    return with_outcomes(frame, -1.8 + first + 0.7 * second + 0.45 * third, random)


@pytest.fixture(scope="module")
def result():
    return develop(twins(), evaluation={"folds": 3, "bootstrap": 0})


@METHODS
def test_many_copies_of_strong_traits_do_not_crowd_out_the_others(method):
    card = scorecard.fit(wide_book(12_000), "bad", 1, model={"method": method}, selection={"max_features": 6})
    traits = {name.split("_")[1] for name in card.features if name.startswith("trait")}
    assert len(traits) == 6 and {"0", "1", "2", "3"} <= traits


@METHODS
def test_noise_stays_out(method):
    frame = german().pipe(lambda loans: loans.assign(bad=loans.pop("Target") - 1))
    cards = [scorecard.fit(with_noise(frame, seed=seed), "bad", 1, model={"method": method}) for seed in range(4)]
    assert sum(name.startswith("noise") for card in cards for name in card.features) <= 1


@METHODS
@pytest.mark.parametrize("seed", range(3))
def test_the_choice_is_as_good_as_the_best_of_all_subsets(method, seed):
    random = np.random.default_rng(seed)
    causes = random.normal(size=(5000, 3))
    # The blend is the best single column, and no part of the best three: adding alone can't find those.
    blend = causes.sum(axis=1) + random.normal(0, 1, 5000)
    frame = pd.DataFrame(np.column_stack([causes, blend, causes + random.normal(0, 1.5, (5000, 3))])).add_prefix("x")
    frame = with_outcomes(frame, -1.5 + 0.8 * causes.sum(axis=1), random)

    def loss(names):
        x = frame[list(names)]
        return log_loss(frame["bad"], LogisticRegression().fit(x, frame["bad"]).predict_proba(x))

    def chosen(size):
        return scorecard.fit(frame, "bad", 1, model={"method": method}, selection={"max_features": size}).features

    assert chosen(1) == ["x3"]
    assert set(chosen(3)) == set(min(combinations(frame.columns[:-1], 3), key=loss))


@METHODS
def test_a_feature_under_the_usual_iv_floor_enters_on_strong_evidence_unless_the_floor_is_set(method):
    random = np.random.default_rng(4)
    frame = pd.DataFrame({"strong": random.normal(size=40_000), "slight": random.integers(0, 2, 40_000)})
    frame = with_outcomes(frame, -1 + 1.5 * frame["strong"] + 0.3 * frame["slight"], random)
    found = develop(frame, model={"method": method})
    assert found.selection.loc["slight", "iv_train"] < 0.02 and "slight" in found.card.features
    assert [(each.level, each.feature) for each in found.findings if each.code == "low_iv"] == [("note", "slight")]
    floored = develop(frame, model={"method": method}, selection={"min_iv": 0.02})
    assert floored.selection.loc["slight", "decision"] == "low_iv"


def test_a_feature_is_dropped_as_correlated_only_with_one_in_the_card(result):
    assert set(result.card.features) == {"first", "second", "third"}
    assert result.selection.loc["twin", "decision"] == "correlated"
    assert "first" in result.selection.loc["twin", "reason"]
    assert "twin" in develop(twins(), features={"first": {"exclude": "to see"}}).card.features


def test_twins_share_a_cluster_and_stand_in_for_each_other(result):
    table = result.selection
    assert table.loc["first", "cluster"] == table.loc["twin", "cluster"] != table.loc["second", "cluster"]
    assert table.loc["first", "substitute"] == "twin"
    assert 0 < table.loc["first", "swap_cost"] < table.loc["first", "gini_change"] / 4
    assert table.loc["twin", "vif"] > 4 and table.loc["noise", "vif"] == approx(1, abs=0.02)
    assert table.loc[["first", "twin"], "chosen_in_folds"].tolist() == [1, 0]


def test_gini_changes_are_those_of_cards_fitted_with_and_without_the_feature():
    frame = twins()

    def gini(*names, on=frame):
        card = scorecard.fit(frame[[*names, "bad"]], "bad", 1)
        return 2 * roc_auc_score(on["bad"], card.score(on)["pd"]) - 1

    table = develop(frame, evaluation=QUICK | {"test_share": 0}, selection={"max_features": 2}).selection
    assert table.loc["second", "gini_change"] == approx(gini("first", "second") - gini("first"), abs=0.01)
    fresh = twins(60_000)  # an outsider's gain is net of chance, so it should hold on new rows
    gained = gini("first", "second", "third", on=fresh) - gini("first", "second", on=fresh)
    assert table.loc["third", "gini_change"] == approx(gained, abs=0.01)
    assert table.loc["third", "decision"] == "max_features"


@METHODS
def test_noise_in_many_bins_shows_no_gain_and_is_no_substitute(method):
    frame = twins().assign(branch=np.char.add("b", np.random.default_rng(0).integers(0, 60, 6000).astype(str)))
    table = develop(frame, model={"method": method}).selection
    assert table.loc["branch", "iv_train"] > 0.05 and table.loc["branch", "gini_change"] < 0.002
    assert table["substitute"].dropna().to_dict() == {"first": "twin"}
    assert [name for name, reason in table["reason"].items() if "no substitute" in reason] == ["second", "third"]


@METHODS
def test_a_feature_with_no_room_is_told_the_swap_that_it_lost(method):
    table = develop(twins(), model={"method": method}, selection={"max_features": 2}).selection
    found = re.search(
        r"place of second it would have (\S+) to spare, against .* (\S+)\.$", table.loc["third", "reason"]
    )
    assert 0 < float(found[1]) < float(found[2]) == approx(table.loc["second", "figure"], rel=0.2)
    assert table.loc["second", "substitute"] == "third"


@pytest.mark.parametrize("size", [4, 5, 6])
def test_no_feature_is_out_that_would_win_its_swap(size):
    frame = german().pipe(lambda loans: loans.assign(bad=loans.pop("Target") - 1))
    table = develop(frame, selection={"max_features": size}).selection
    reasons = table.loc[table["decision"] == "max_features", "reason"]
    spare = reasons.str.extract(r"have (\S+) to spare, .* (\S+)\.$").astype(float)
    assert len(spare) > 2 and (spare[0] <= spare[1] + 0.11).all()


def test_a_figure_just_over_its_limit_does_not_read_as_equal_to_it():
    assert "VIF of 5.004; the limit is 5." in high_vif(5.004, 5).reason


@METHODS
@pytest.mark.parametrize("noise", [0, 60])
def test_two_columns_that_leak_only_together_are_caught(method, noise):
    frame, random = loans(), np.random.default_rng(7)
    lent = random.lognormal(9, 0.9, 2000).round(-1)
    frame = frame.assign(lent=lent, repaid=np.where(frame["bad"], lent * random.uniform(0.2, 0.65, 2000), lent))
    found = develop(with_noise(frame, noise) if noise else frame, model={"method": method}).findings
    (text,) = [each.text for each in found if each.code == "too_good"]
    assert "lent" in text and "repaid" in text


def test_the_folds_do_not_excuse_a_card_that_fails_on_the_analysts_test_rows():
    frame = twins().assign(part=["train"] * 5000 + ["test"] * 1000)
    frame.loc[5000:, "bad"] = 1 - frame.loc[5000:, "bad"]
    codes = {each.code for each in develop(frame, data={"sample": "part"}, evaluation={"folds": 3}).findings}
    assert "no_signal" in codes and "few_test_bads" not in codes


def test_the_path_names_the_true_number_of_features(result):
    path = result.selection_path
    assert [set(path.loc[size, "features"]) for size in (1, 2)] == [{"first"}, {"first", "second"}]
    assert path.loc[1, "gini"] < path.loc[2, "gini"] < path.loc[3, "gini"]
    assert result.enough_features == 3


def test_test_rows_decide_neither_the_card_nor_the_path():
    frame = twins().assign(opened=["2023-01-15"] * 4000 + ["2024-01-15"] * 2000)
    flipped = frame.assign(bad=np.where(frame.index < 4000, frame["bad"], 1 - frame["bad"]))
    settings = {"data": {"date": "opened"}, "evaluation": QUICK | {"test_from": "2024-01-01"}}
    one, other = develop(frame, **settings), develop(flipped, **settings)
    pd.testing.assert_frame_equal(one.selection, other.selection)
    pd.testing.assert_frame_equal(one.selection_path, other.selection_path)


@METHODS
def test_limits_on_the_share_missing_and_on_vif(method):
    model = {"method": method}
    table = develop(loans(), model=model, selection={"max_missing": 0.05}).selection
    assert table.loc["income", "decision"] == "high_missing"
    assert table.loc["income", "figure"] == approx(0.1, abs=0.02)
    random = np.random.default_rng(5)
    one, other = random.normal(size=(2, 20_000))
    frame = pd.DataFrame({"one": one, "other": 0.75 * one + 0.66 * other})
    frame = with_outcomes(frame, -1.5 + 0.6 * frame.sum(axis=1), random)
    assert len(scorecard.fit(frame, "bad", 1, model=model).features) == 2
    limited = develop(frame, model=model, selection={"max_vif": 1.5})
    assert sorted(limited.selection["decision"]) == ["high_vif", "selected"]
    assert limited.selection["substitute"].isna().all()


def test_the_selector_gives_a_pipeline_the_cards_features():
    x, y = twins().drop(columns="bad"), twins()["bad"]
    pipeline = make_pipeline(scorecard.ScorecardSelector(max_features=2), LogisticRegression()).fit(x, y)
    assert pipeline[0].get_feature_names_out().tolist() == ["first", "second"]
    assert pipeline[0].transform(x).tolist() == x[["first", "second"]].to_numpy().tolist()
    assert scorecard.ScorecardSelector().fit(x.to_numpy(), y).get_support().tolist() == [True, False, True, True, False]
