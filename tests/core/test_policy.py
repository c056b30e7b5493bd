"""Cut-offs, knock-out rules, grades and wordings, from the settings to the figures."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import beta

import scorecard
from scorecard.card.policy import Costs
from scorecard.card.scale import Scale, default_probability
from scorecard.fitting.cutoff import break_even_cutoff, for_costs
from scorecard.fitting.score_counts import ScoreCounts, cheapest_cutoff

pytestmark = pytest.mark.filterwarnings("ignore::scorecard.ScorecardWarning")
GRADES = {"A": 0.05, "B": 0.1, "C": 0.2, "D": 1}
RULES = {"bankrupt": {"where": "bankruptcies > 0", "reason": "Bankruptcy"}}


def applicants(rows=3000, seed=0, shift=0.0):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.normal(size=(rows, 3)).round(2), columns=["a", "b", "c"])
    frame["bad"] = (random.random(rows) < 1 / (1 + np.exp(2 - shift + 0.55 * frame.sum(axis=1)))).astype(int)
    frame.loc[frame["a"] < -1.5, "a"] = np.nan
    return frame.assign(bankruptcies=random.choice([0, 1, np.nan], rows, p=[0.8, 0.1, 0.1]), id=range(100, rows + 100))


def develop(frame, **settings):
    evaluation = {"folds": 0, "test_share": 0, "bootstrap": 50} | settings.pop("evaluation", {})
    data = {"id": "id", "ignore": "bankruptcies"} | settings.pop("data", {})
    return scorecard.develop(frame, target="bad", bad=1, data=data, evaluation=evaluation, **settings)


def test_an_approval_rate_counts_rejects_and_rules():
    frame = applicants()
    frame = frame.assign(declined=(frame["b"] < -0.8).astype(int), bad=frame["bad"].where(frame["b"] >= -0.8))
    result = develop(frame, rejects={"where": "declined = 1"}, policy={"approval_rate": 0.6, "rules": RULES})
    scores = result.card.score(frame)
    approved = scores["decision"] == "approve"
    assert approved.mean() >= 0.6 > (approved & (scores["score"] > result.card.cutoff)).mean()
    figures = result.metrics["train"]
    assert figures["approval_rate"] == pytest.approx(approved.mean())
    assert figures["approved_bad_rate"] == pytest.approx(frame["bad"][approved].mean())
    low, high = figures["intervals"]["approved_bad_rate"]
    assert low < figures["approved_bad_rate"] < high


def test_a_bad_rate_gives_the_lowest_cutoff_that_keeps_to_it():
    frame = applicants().assign(w=lambda frame: 1 + frame["id"] % 3)
    card = develop(frame, data={"weight": "w"}, policy={"bad_rate": 0.09, "rules": RULES}).card
    rows = frame.assign(score=card.score(frame)["score"])[~(frame["bankruptcies"] > 0)]
    above = {cutoff: rows[rows["score"] >= cutoff] for cutoff in rows["score"].unique()}
    assert card.cutoff == min(key for key, each in above.items() if np.average(each["bad"], weights=each["w"]) <= 0.09)


def test_a_rule_that_declines_no_one_is_noted():
    result = develop(applicants(1000), policy={"rules": RULES | {"idle": "bankruptcies > 5"}})
    texts = [finding.text for finding in result.findings if finding.code == "excludes_nothing"]
    assert texts == ["policy.rules.idle declines no one."]


def test_the_cost_cutoff_is_the_better_of_the_two():
    """By the true expected cost, over simulated books whose PD is right, and then four times too low."""
    scale, costs = Scale(points=600, odds=50, pdo=20), Costs(accept_bad=8, reject_good=1)
    scores, random = np.arange(450, 651), np.random.default_rng(0)
    share = np.exp(-(((scores - 550) / 30) ** 2) / 2)
    share /= share.sum()
    for lost_points, rows, better in ((0, 1000, "break-even"), (40, 20_000, "cheapest")):
        pds, paid = default_probability(scale, scores - lost_points), []
        for _ in range(100):
            drawn = random.multinomial(rows, share)
            bad = random.binomial(drawn, pds)
            weight = np.column_stack([drawn - bad, bad]).astype(float)
            counts = ScoreCounts(450, weight, weight)
            cutoffs = for_costs(counts, costs, scale), break_even_cutoff(costs, scale), cheapest_cutoff(counts, costs)
            paid.append([share @ np.where(scores >= cutoff, 8 * pds, 1 - pds) for cutoff in cutoffs])
        chosen, *others = np.mean(paid, axis=0)
        assert ["break-even", "cheapest"][np.argmin(others)] == better
        assert chosen - min(others) < 0.1 * np.ptp(others)


def test_each_grade_and_the_book_are_back_tested():
    card, later = develop(applicants(), grades=GRADES).card, applicants(seed=1, shift=0.7)
    check, rows = scorecard.monitor(card, later), card.score(later).assign(bad=later["bad"])
    found = check.back_test.figures()
    for figures, part in [
        (found["book"], rows),
        *((found["grades"][key], each) for key, each in rows.groupby("grade")),
    ]:
        bads, mean_pd = part["bad"].sum(), part["pd"].mean()
        assert (figures["rows"], figures["bads"], figures["predicted"]) == pytest.approx((len(part), bads, mean_pd))
        assert figures["jeffreys_p_value"] == pytest.approx(beta.cdf(mean_pd, bads + 0.5, len(part) - bads + 0.5))
    assert "back_test" in [finding.code for finding in check.findings]
    assert "back_test" not in [finding.code for finding in scorecard.monitor(card, applicants()).findings]


def test_a_bin_has_its_own_wording_and_a_wording_is_given_once(tmp_path):
    features = {"a": {"reasons": {"missing": "No record"}}, "b": {"reason": "Debts"}, "c": {"reason": "Debts"}}
    develop(applicants(), features=features).card.save(tmp_path / "model.json")
    card = scorecard.load(tmp_path / "model.json")
    for value, wording in ((None, "No record"), (-1.4, "a")):
        result = card.score_one({"a": value, "b": -3, "c": -3}, reasons=True)
        assert ({result["reason_1"], result["reason_2"]}, result["reason_3"]) == ({wording, "Debts"}, None)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"policy": {"cutoff": 500, "bad_rate": 0.1}}, "policy.cutoff and policy.bad_rate"),
        ({"policy": {"approval_rate": 70}}, "policy.approval_rate"),
        ({"policy": {"approval_rate": 0.95, "rules": RULES}}, "policy.approval_rate is 0.95, but policy.rules"),
        ({"policy": {"rules": {"peek": "bad = 1"}}}, "policy.rules.peek is made from the target"),
        ({"policy": {"rules": {"x": "b > 1"}}, "fairness": {"groups": {"b": 0}}}, "policy.rules.x reads b"),
        ({"grades": {"A": 0.1, "B": 0.05, "C": 1}}, r"grades: B \(0.05\)"),
        ({"grades": {"A": 0.1, "B": 0.5}}, "grades: a PD over 0.5"),
        ({"features": {"a": {"reasons": {1: "Low"}}}}, "features.a: reasons has 1"),
        ({"features": {"a": {"cuts": [0], "reasons": {1: "x", 2: "y"}}}}, "features.a.reasons has two wordings"),
    ],
)
def test_contradictions_are_refused_by_name(settings, words):
    with pytest.raises(scorecard.ConfigError, match=words):
        develop(applicants(1000), **settings)


@pytest.mark.parametrize(("where", "raised"), [("sex = 'F'", True), ("age > 70", True), ("age < 21", False)])
def test_a_rule_on_a_protected_characteristic_or_against_the_elderly_is_a_finding(where, raised):
    random = np.random.default_rng(1)
    frame = applicants().assign(sex=random.choice(["F", "M"], 3000), age=random.integers(18, 80, 3000))
    findings = develop(frame, policy={"rules": {"barred": where}}).findings
    assert ("protected_rule" in [finding.code for finding in findings]) == raised


@pytest.mark.parametrize(("cutoff", "stops"), [(5400, ["approves_no_one"]), (540, [])])
def test_a_cutoff_above_every_score_stops_the_run(cutoff, stops):
    findings = develop(applicants(), policy={"cutoff": cutoff}).findings
    assert [finding.code for finding in findings if finding.level == "stop"] == stops
