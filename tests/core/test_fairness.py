"""Fair lending, segments and the benchmark, against fairlearn, scipy, scikit-learn and planted answers."""

import numpy as np
import pandas as pd
import pytest
import yaml
from fairlearn.metrics import MetricFrame, demographic_parity_ratio, selection_rate
from scipy import stats
from scipy.special import expit
from sklearn.metrics import roc_auc_score

import scorecard
from scorecard.errors import ConfigError, DataError
from scorecard.evaluation.applicants import approved_at_rate
from scorecard.report.run.breakdowns import fairness_sections

PLAIN = {"target": "bad", "bad": 1, "evaluation": {"folds": 0, "bootstrap": 0}}
FULL = PLAIN | {
    "data": {"sample": "split", "weight": "w"},
    "rejects": {"where": "status = 'reject'"},
    "fairness": {"groups": {"team": "a"}},
    "segments": ["channel"],
    "benchmark": {"column": "old"},
}


def book(rows=6000, seed=0):
    """`area` is a proxy for team b. `flip` runs one way online and the other way in branches."""
    random = np.random.default_rng(seed)
    team = random.choice(["a", "b", "c"], rows, p=[0.69, 0.3, 0.01])
    east = random.random(rows) < np.where(team == "b", 0.85, 0.1)
    x, y, flip = random.normal(size=(3, rows)).round(2)
    online = random.random(rows) < 0.5
    risk = -1.8 + 0.8 * x + 0.5 * y + 0.9 * east + 0.9 * flip * np.where(online, 1, -1)
    old = (600 - 20 * x + random.normal(0, 25, rows)).round()
    frame = pd.DataFrame({"team": team, "area": np.where(east, "east", "west"), "x": x, "y": y, "flip": flip})
    return frame.assign(
        channel=np.where(online, "online", "branch"),
        old=old,
        status=np.where(old < 565, "reject", "accept"),
        w=random.choice([1.0, 2.5], rows),
        split=random.choice(["train", "test"], rows, p=[0.6, 0.4]),
        bad=np.where(old < 565, np.nan, random.random(rows) < expit(risk)),
    )


def simple(rows=2000):
    return book(rows).dropna().drop(columns=["status", "w", "split"]).reset_index(drop=True)


@pytest.fixture(scope="module")
def result():
    return scorecard.develop(book(), **FULL)


@pytest.fixture(scope="module")
def scored(result):
    frame = book()
    frame = frame.join(result.card.score(frame.drop(columns=["team", "old"])))
    return frame.assign(approved=frame["decision"] == "approve")


def gini(rows, score):
    return 2 * roc_auc_score(rows["bad"], -rows[score], sample_weight=rows["w"]) - 1


def test_rates_and_ratios_of_all_applicants_are_fairlearn_s(result, scored):
    table, approved = result.fairness["team"], scored["approved"]
    rates = MetricFrame(
        metrics=selection_rate,
        y_true=approved,
        y_pred=approved,
        sensitive_features=scored["team"],
        sample_params={"sample_weight": scored["w"]},
    ).by_group
    assert table["approval_rate"].to_dict() == pytest.approx(rates.to_dict())
    two = scored[scored["team"] != "c"]
    parity = demographic_parity_ratio(
        two["approved"], two["approved"], sensitive_features=two["team"], sample_weight=two["w"]
    )
    assert table.at["b", "ratio_low"] < table.at["b", "ratio"] == pytest.approx(parity)
    assert table["small"].to_dict() == {"a": False, "b": False, "c": True}
    assert [f.text[:2] for f in result.findings if f.code == "adverse_impact" and f.level == "review"][0] == "b "
    assert not [f for f in result.findings if f.code == "protected" and f.level != "note"]


def test_the_interval_is_katz_s():
    frame = simple(4000)
    found = scorecard.develop(frame, **PLAIN, fairness={"groups": {"team": "A"}})
    approved = (found.card.score(frame)["decision"] == "approve").groupby(frame["team"])
    counts = [int(each) for team in "ba" for each in (approved.sum()[team], approved.size()[team])]
    expected = stats.contingency.relative_risk(*counts).confidence_interval()
    assert list(found.fairness["team"].loc["b", ["ratio_low", "ratio_high"]]) == pytest.approx(expected, abs=0.002)


def test_the_planted_proxy_leads_and_the_gaps_add_up(result, scored):
    disparity = result.development.disparities[0]
    assert disparity.proxies.index[0] == disparity.gaps["b"].idxmin() == "area"
    crossed = pd.crosstab(scored["team"], scored["area"], scored["w"] * 2, aggfunc="sum").astype(int)
    assert disparity.proxies["area"] == pytest.approx(stats.contingency.association(crossed))
    a, b = (np.repeat(rows["score"], rows["w"] * 2).astype(float) for _, rows in list(scored.groupby("team"))[:2])
    assert disparity.gaps["b"].sum() == pytest.approx(b.mean() - a.mean(), abs=1e-9)
    within = np.concatenate([a - a.mean(), b - b.mean()]).std()
    assert disparity.table.at["b", "standardised_difference"] == pytest.approx((b.mean() - a.mean()) / within)


@pytest.mark.parametrize(("kind", "column", "value"), [("fairness", "team", "b"), ("segments", "channel", "online")])
def test_gini_and_calibration_are_of_the_test_loans(result, scored, kind, column, value):
    loans = scored[(scored[column] == value) & (scored["split"] == "test")].dropna(subset="bad")
    expected = [gini(loans, "score"), *(np.average(loans[key], weights=loans["w"]) for key in ("pd", "bad"))]
    assert list(getattr(result, kind)[column].loc[value, ["gini", "mean_pd", "bad_rate"]]) == pytest.approx(expected)


def test_each_alternative_s_printed_settings_give_that_card(result, scored):
    search = result.alternatives["team"]
    assert any("area" in each.dropped and each.ratio > search.card.ratio + 0.15 for each in search.found)
    test = scored[scored["split"] == "test"]
    rate = np.average(test["approved"], weights=test["w"])
    printed = next(fairness_sections(result)).blocks[-1].paragraphs
    for each, line in zip(search.found, printed, strict=True):
        settings = FULL | yaml.safe_load(line.partition(": ")[2]) | {"segments": []}
        card = scorecard.develop(book(), **settings).card
        rows = test.assign(other=card.score(test)["score"].astype(float))
        assert (card.features, gini(rows.dropna(subset="bad"), "other")) == (each.features, pytest.approx(each.gini))
        passed = approved_at_rate(rows["other"].to_numpy(), rows["w"].to_numpy(), rate) * rows["w"]
        rates = passed.groupby(rows["team"]).sum() / rows.groupby("team")["w"].sum()
        assert rates["b"] / rates["a"] == pytest.approx(each.ratio)


def test_the_search_is_blind_to_held_out_rows(result):
    frame = book()
    held = frame["split"] == "test"
    frame.loc[held, "bad"] = 1 - frame.loc[held, "bad"]
    frame.loc[held, "team"] = frame.loc[held, "team"].to_numpy()[::-1]
    found = [scorecard.develop(frame, **FULL | {"segments": []}), result]
    changed, original = ([(a.settings, a.train_ratio) for a in each.alternatives["team"].found] for each in found)
    assert changed == original


def test_a_proxy_is_swapped_for_a_fair_stand_in_and_a_forced_one_stays():
    random = np.random.default_rng(1)
    cause, x, noise = random.normal(size=(3, 6000))
    team = random.choice(["a", "b"], 6000)
    frame = pd.DataFrame({"team": team, "x": x, "proxy": cause + 0.8 * (team == "b"), "fair": cause + 0.3 * noise})
    frame["bad"] = (random.random(6000) < expit(frame["proxy"] + 0.6 * x - 2)).astype(int)
    settings = PLAIN | {"fairness": {"groups": {"team": "a"}}}
    best = scorecard.develop(frame, **settings, selection={"max_features": 2}).alternatives["team"].found[-1]
    assert (best.dropped, best.added, best.ratio > 0.9) == (["proxy"], ["fair"], True)
    forced = scorecard.develop(frame, **settings, selection={"force": ["proxy"]}).alternatives["team"]
    assert all("proxy" in each.features for each in forced.found)


def test_ties_at_the_edge_share_the_approvals():
    assert list(approved_at_rate(np.array([3, 2, 2, 1]), np.array([1.0, 1, 3, 5]), 0.3)) == [1, 0.5, 0.5, 0]


def test_a_group_never_reaches_the_card_and_a_derived_one_is_monitored():
    frame = simple().assign(team=lambda rows: np.where(rows["x"] > 0.5, "b", "a"))
    derived = {"step": "CASE WHEN team = 'b' THEN 1 ELSE 0 END", "hidden": "step + x", "high": "y > 0"}
    card = scorecard.fit(frame, "bad", 1, derived=derived, fairness={"groups": {"Team": "a", "high": 0}})
    assert not {"team", "step", "hidden", "high"} & {*card.features, *card.columns}
    assert scorecard.monitor(card, frame).fairness["high"].at["1", "applicants"] == (frame["y"] > 0).sum()


def test_a_segment_s_own_card_wins_only_where_the_risk_differs(result):
    assert [each.verdict for each in result.segment_cards["channel"].values()] == ["better", "better"]
    assert "segment_card" in [finding.code for finding in result.findings]
    frame = simple(5000).drop(columns="flip")
    cards = scorecard.develop(frame, **PLAIN, segments=["channel", "team"]).segment_cards
    assert not any(each.better for each in cards["channel"].values())
    assert cards["team"]["c"].verdict == "too few loans"


def test_the_paired_test_is_delong_s_by_brute_force():
    frame = simple().assign(split=lambda rows: np.where(rows.index % 2, "test", "train"), w=1.0)
    frame["old"] = (-frame["old"]).mask(frame.index % 7 == 0)
    found = scorecard.develop(frame, **PLAIN, data={"sample": "split"}, benchmark={"column": "old"})
    test = frame[frame["split"] == "test"].dropna()
    risks, bad = (-found.card.score(test)["score"].to_numpy(float), test["old"].to_numpy()), test["bad"] == 1
    new, old = (np.sign(risk[bad][:, None] - risk[~bad]) / 2 for risk in risks)
    gap = new - old
    error = np.sqrt(sum(gap.mean(axis=axis).var(ddof=1) / gap.shape[1 - axis] for axis in (0, 1)))
    assert found.benchmark.p_value == pytest.approx(2 * stats.norm.sf(abs(gap.mean()) / error))
    assert (found.benchmark.card_gini, found.benchmark.gini) == pytest.approx((2 * new.mean(), 2 * old.mean()))
    assert (found.benchmark.higher_is_safer, found.benchmark.loans) == (False, len(test))
    assert "old" not in found.screening.features


def test_swap_sets_cover_rejects_and_their_bad_rates_do_not(result, scored):
    test, found = scored[scored["split"] == "test"], result.benchmark
    assert found.gini == pytest.approx(gini(test.dropna(subset="bad"), "old"))
    assert found.approval_rate == pytest.approx(result.metrics["test"]["approval_rate"])
    old = approved_at_rate(test["old"].to_numpy(), test["w"].to_numpy(), found.approval_rate)
    weight, known = test["w"] * test["approved"] * (1 - old), test["bad"].notna()
    assert found.swap_in.rows == pytest.approx(found.swap_out.rows) == weight.sum()
    assert found.swap_in.bad_rate == pytest.approx(np.average(test["bad"][known], weights=weight[known]))
    assert found.swap_in.loans < found.swap_in.rows


def test_an_earlier_card_is_compared_as_its_scores_would_be(tmp_path):
    frame = simple(8000)
    earlier = scorecard.fit(frame[["x", "y", "bad"]], "bad", 1, derived={"both": "x + y"})
    earlier.save(tmp_path / "model.json")
    frame = frame.assign(old=earlier.score(frame)["score"])
    by_column = scorecard.develop(frame, **PLAIN, data={"ignore": ["x"]}, benchmark={"column": "old"})
    by_model = scorecard.develop(frame, **PLAIN, data={"ignore": ["x", "old"]}, benchmark={"model": tmp_path})
    assert by_model.benchmark == by_column.benchmark
    assert "below_benchmark" in [finding.code for finding in by_model.findings]


def test_monitor_follows_the_columns_that_are_there(result, tmp_path):
    result.card.save(tmp_path / "model.json")
    card, keys = scorecard.load(tmp_path), ["approval_rate", "ratio", "ratio_low", "standardised_difference"]
    check = scorecard.monitor(card, book())
    pd.testing.assert_frame_equal(check.fairness["team"][keys], result.fairness["team"][keys])
    assert "adverse_impact" in [finding.code for finding in check.findings]
    again = scorecard.monitor(card, book().query("split == 'test'"))
    assert list(again.segments["channel"]["gini"].sort_index()) == pytest.approx(
        list(result.segments["channel"]["gini"].sort_index())
    )
    assert again.breakdowns.benchmark.p_value == pytest.approx(result.benchmark.p_value)
    for name, rows, code in [
        ("absent", book().drop(columns=["team", "old"]), "not_broken_down"),
        ("respelled", book().drop(columns="bad").replace({"team": {"a": "z"}}), "no_reference_group"),
    ]:
        check = scorecard.monitor(card, rows)
        check.save(tmp_path / name)
        assert code in [finding.code for finding in check.findings]


@pytest.mark.parametrize(
    ("settings", "error", "message"),
    [
        ({"selection": {"force": ["team"]}}, ConfigError, "selection.force .* fairness.groups names team"),
        ({"features": {"team": {"accept": "x"}}}, ConfigError, "features.team.accept .* fairness.groups"),
        (
            {"derived": {"b": "team = 'b'", "c": "b + x"}, "features": {"c": {"accept": "x"}}},
            ConfigError,
            "features.c.accept .* fairness.groups names team",
        ),
        ({"policy": {"rules": {"no": "team = 'b'"}}}, ConfigError, "policy.rules.no reads team, but fairness.groups"),
        ({"segments": ["team"]}, ConfigError, "segments and fairness.groups both name team"),
        ({"segments": ["bad"]}, ConfigError, "target.column and segments"),
        ({"benchmark": {"column": "old", "model": "m.json"}}, ConfigError, "either column"),
        ({"benchmark": {"column": "old"}, "selection": {"force": "old"}}, ConfigError, "benchmark.column names old"),
        ({"benchmark": {"model": "nowhere.json"}}, ConfigError, "benchmark.model: Can't read"),
        ({"benchmark": {"column": "area"}}, DataError, "as benchmark.column needs"),
        ({"segments": ["chanel"]}, DataError, "Check segments"),
        ({"segments": ["x"]}, DataError, "more than 50 values"),
        ({"fairness": {"groups": {"team": "z"}}}, DataError, "values found are a, b"),
    ],
)
def test_settings_that_cannot_hold_are_refused_by_name(settings, error, message):
    with pytest.raises(error, match=message):
        scorecard.develop(simple(), **PLAIN | {"fairness": {"groups": {"team": "a"}}} | settings)


def test_referrals_and_knock_outs_are_no_approvals():
    frame, policy = book(3000), {"approval_rate": 0.5, "refer": 10, "rules": {"high": "flip > 1"}}
    found = scorecard.develop(frame, **FULL | {"segments": []}, policy=policy)
    frame = frame.assign(approved=found.card.score(frame)["decision"] == "approve")

    def rates(rows):
        return (rows["approved"] * rows["w"]).groupby(rows["team"]).sum() / rows.groupby("team")["w"].sum()

    for table in (found.fairness["team"], scorecard.monitor(found.card, frame).fairness["team"]):
        assert table["approval_rate"].to_dict() == pytest.approx(rates(frame).to_dict())
    test = rates(frame[frame["split"] == "test"])
    assert found.alternatives["team"].card.ratio == pytest.approx(test["b"] / test["a"])
    frame["old"] = found.card.score(frame)["score"]
    same = scorecard.monitor(found.card, frame).breakdowns.benchmark
    assert (same.swap_in.rows, same.swap_out.rows) == (0, 0)
