"""Points that the analyst sets, bins that stay put, and the rule on age."""

import json

import numpy as np
import openpyxl
import pandas as pd
import pytest
import yaml
from pytest import approx
from sklearn.metrics import roc_auc_score

import scorecard
from scorecard.config.loading import load_config
from scorecard.config.settings import Settings
from scorecard.errors import ConfigError, DataError
from scorecard.report.run import tables
from scorecard.report.run.bins_yaml import bins_yaml
from tests.books import counted, loans, with_outcomes

both_methods = pytest.mark.parametrize("method", ["woe", "joint"])
QUICK = {"folds": 0, "bootstrap": 0}


def fit(frame, method="joint", model=None, **options):
    return scorecard.fit(frame, "bad", 1, model={"method": method, **(model or {})}, **options)


def points(card, name, *values):
    item = card.characteristics[card.features.index(name)]
    return [item.points[0 if value is None else item.bins.code(value)] for value in values]


def table(card, name, role="ordinary"):
    return card.table().query("feature == @name and role == @role")


def bins_of(card):
    return {item.name: item.bins for item in card.characteristics}


@both_methods
@pytest.mark.parametrize("treatment", ["neutral", "worst", 150, {"with": 2000}])
def test_the_analyst_sets_the_missing_bin(method, treatment):
    frame = loans()
    card = fit(frame, method, features={"income": {"missing": treatment}})
    expected = {
        "neutral": card.characteristics[card.features.index("income")].neutral,
        "worst": table(card, "income")["points"].min(),
        "150": 150,
        "{'with': 2000}": points(card, "income", 2000)[0],
    }
    assert points(card, "income", None) == [expected[str(treatment)]]
    assert card.score(frame)["pd"].mean() == approx(frame["bad"].mean(), abs=0.003)


@both_methods
def test_own_lifts_the_cap(method):
    frame = counted((1, 300, 60), (2, 300, 120), (np.nan, 300, 9))
    capped, own = (points(fit(frame, method, features={"x": each}), "x", None, 1) for each in ({}, {"missing": "own"}))
    assert capped[0] == capped[1] and own[0] > own[1] + 30


@both_methods
def test_points_for_a_special_code_a_group_and_a_range(method):
    frame = loans()
    frame.loc[:99, "debt"] = -1
    features = {
        "debt": {"special": [-1, -2], "points": {-1: 140, -2: "worst"}},
        "region": {"groups": [["north", "east"]], "points": {"east": 199}},
        "income": {"cuts": [2000, 4000], "points": {5000: 210}},
    }
    card = fit(frame, method, features=features)
    assert points(card, "debt", -1, -2) == [140, min(140, table(card, "debt")["points"].min())]
    assert points(card, "region", "north", "east") == [199, 199]
    assert points(card, "income", 4000) == [210]


@both_methods
def test_one_trend_for_all_features(method):
    frame = counted((1, 400, 160), (2, 400, 30), (3, 400, 240))
    free, held = (table(fit(frame, method, {"trend": trend}), "x")["points"] for trend in ("auto", "monotone"))
    assert not free.is_monotonic_decreasing and held.is_monotonic_decreasing


def test_an_empty_bin_with_set_points_is_not_called_neutral():
    frame = loans()
    card = fit(frame, features={"debt": {"missing": "worst"}})
    assert card.score_one(frame.dropna().iloc[0].to_dict() | {"debt": None})["flags"] == "debt: missing"
    frame.loc[:199, "debt"] = np.nan
    for each, alarms in ((card, 0), (fit(loans()), 1)):
        assert [found.code for found in scorecard.monitor(each, frame).findings].count("neutral_points") == alarms


def test_the_printed_card_gives_an_empty_bins_set_points():
    printed = tables.points(fit(loans(), features={"debt": {"missing": 120}})).query("characteristic == 'debt'")
    assert printed[["bin", "points"]].to_numpy().tolist()[-1] == ["Missing", 120]


@pytest.mark.parametrize(
    "options, error, message",
    [
        ({"features": {"debt": {"missing": {"with": "low"}}}}, ConfigError, "features.debt.missing has .*low"),
        ({"features": {"noise": {"cuts": [0], "points": {"low": 5}}}}, ConfigError, "features.noise.points has .*low"),
        ({"features": {"debt": {"max": 1, "missing": {"with": 2}}}}, ConfigError, "outside its min and max"),
        ({"features": {"debt": {"points": {0.3: 5}}}}, ConfigError, "bin is not fixed"),
        ({"features": {"region": {"missing": {"with": "nord"}}}}, ConfigError, "none of its bins"),
        (
            {"features": {"region": {"missing": {"with": "nort"}}}, "selection": {"min_iv": 0.9, "force": ["debt"]}},
            ConfigError,
            "none of its bins.*Did you mean north",
        ),
        ({"fairness": {"age": "region"}}, ConfigError, "fairness.age names region, which is categorical"),
        ({"fairness": {"age": "bad"}}, ConfigError, "one role"),
        ({"fairness": {"age": "years"}}, DataError, "years: the config names this column"),
    ],
)
def test_a_wrong_override_is_named(options, error, message):
    with pytest.raises(error, match=message):
        fit(loans(), **options)


@both_methods
@pytest.mark.parametrize("cuts", [None, [30, 45, 60, 70]])
@pytest.mark.parametrize("seed", range(2))
def test_the_elderly_get_no_fewer_points_than_anyone_younger(method, cuts, seed):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame({"age": random.integers(18, 85, 4000), "debt": random.normal(size=4000).round(2)})
    frame = with_outcomes(frame, -2.4 + ((frame["age"] - 55) / 24) ** 2 + 0.7 * frame["debt"], random)
    for fairness, holds in (({}, False), ({"age": "age"}, True)):
        card = fit(frame, method, features={"age": {"cuts": cuts}}, fairness=fairness)
        assert (min(points(card, "age", *range(62, 100))) >= max(points(card, "age", *range(18, 62)))) == holds


def included(folder, card, *changes):
    """The options of a config that includes this card's bins."""
    (folder / "bins.yaml").write_text(bins_yaml(card, Settings(target=card.target)))
    config = {"include": "bins.yaml", "data": {"path": "loans.csv"}, "target": {"column": "Target", "bad": 2}}
    (folder / "config.yaml").write_text(yaml.safe_dump(config))
    loaded = load_config(folder / "config.yaml", changes).resolved()
    return {key: loaded[key] for key in ("features", "selection")}


@both_methods
def test_included_bins_stay_put(german, tmp_path, method):
    def refit(*changes):
        options = included(tmp_path, card, "selection.max_features=13", *changes)
        return bins_of(scorecard.fit(german, "Target", 2, model={"method": method}, **options))

    card = scorecard.fit(german, "Target", 2, model={"method": method})
    before, name = bins_of(card), "Duration_in_month"
    others = {key: bins for key, bins in before.items() if key != name}
    assert refit() == before
    assert refit(f"features.{name}.exclude=true") == others
    changed = refit(f"features.{name}.cuts=[10, 20]")
    assert changed.pop(name).cuts == (10, 20) and changed == others
    forced = refit("selection.force=Telephone")
    assert forced.pop("Telephone") and forced == before
    assert "cuts" not in included(tmp_path, card, f"features.{name}.cuts=null")["features"][name]


def test_frozen_bins_are_one_override_unless_they_have_a_reason():
    frame = loans()
    frozen = yaml.safe_load(bins_yaml(card := fit(frame), Settings(target=card.target)))["features"]
    frozen["income"]["why"] = "Bands of the old card"
    result = scorecard.develop(frame, "bad", 1, features=frozen, evaluation=QUICK)
    assert [(each.feature, each.setting) for each in result.overrides] == [("income", "cuts"), (None, "frozen")]
    assert result.overrides[-1].value.endswith(f"with the cuts or groups of {len(frozen) - 1}")
    income = {"income": frozen["income"] | {"frozen": False}}
    free = scorecard.develop(frame, "bad", 1, features=income, evaluation=QUICK)
    assert result.overrides[-1].gini_without == approx(free.metrics["test"]["gini"])


def test_an_included_file_keeps_its_own_paths_and_needs_no_frozen(tmp_path):
    (tmp_path / "base").mkdir()
    (tmp_path / "base" / "a.yaml").write_text(
        "data: {path: loans.csv}\nfeatures:\n  x: {type: numeric, cuts: [1, 2]}\n"
    )
    (tmp_path / "c.yaml").write_text("include: base/a.yaml\ntarget: {column: bad, bad: 1}\nfeatures: {x: {min: 0}}\n")
    config = load_config(tmp_path / "c.yaml")
    assert config.data.path == (tmp_path / "base" / "loans.csv").resolve()
    assert (config.features["x"].cuts, config.features["x"].min) == ((1, 2), 0)
    for change, message in (("include=gone.yaml", "gone.yaml, which is not a file"), ("include=c.yaml", "of its own")):
        with pytest.raises(ConfigError, match=message):
            load_config(tmp_path / "c.yaml", [change])


@both_methods
def test_the_report_rebuilds_the_points_and_costs_the_overrides(tmp_path, method):
    frame, model = loans(), {"method": method, "population_bad_rate": 0.05}
    features = {"income": {"missing": 150, "why": "Policy"}}
    result = scorecard.develop(frame, "bad", 1, model=model, features=features, evaluation=QUICK)
    result.save(tmp_path)
    rows = [
        [cell for cell in row if cell is not None]
        for row in openpyxl.load_workbook(tmp_path / "report.xlsx")["Model"].values
    ]
    given = {row[0]: row[1] for row in rows if len(row) == 2}
    bins = rows[rows.index(["Each bin's estimate"]) + 2 :]
    bins = pd.DataFrame([row for row in bins if row], columns=["feature", "bin", "log_odds", "error", "points"])
    intercept = given["Intercept"] + given["Population correction"]
    exact = (given["Offset"] - given["Factor"] * intercept) / given["Characteristics"] - given["Factor"] * bins[
        "log_odds"
    ]
    expected = result.card.table()["points"].tolist()
    assert any(np.floor(exact + threshold).tolist() == expected for threshold in np.arange(1, 100) / 100)
    assert (bins.query("feature == 'debt' and bin != 'Missing'")["error"] > 0).all()

    (override,) = json.loads((tmp_path / "summary.json").read_text())["overrides"]
    test = frame[result.development.in_test]
    plain = scorecard.develop(frame, "bad", 1, model=model, evaluation=QUICK).card
    ginis = [2 * roc_auc_score(test["bad"], each.score(test)["pd"]) - 1 for each in (result.card, plain)]
    assert (override["setting"], override["value"], override["why"]) == ("missing", "150", "Policy")
    assert [override["gini_with"], override["gini_without"]] == approx(ginis, abs=1e-5)
    assert override["gini_cost"] == approx(ginis[1] - ginis[0], abs=1e-5)
