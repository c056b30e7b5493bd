"""A policy through `run`, `apply`, `revise` and `explain`."""

import json

import numpy as np
import pandas as pd
import pytest
from openpyxl import load_workbook
from sklearn.linear_model import LogisticRegression

import scorecard
from tests.books import ROOT
from tests.core.test_policy import GRADES, RULES, applicants, develop


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("policy")
    applicants().to_csv(folder / "train.csv", index=False)
    applicants(seed=1, shift=0.5).to_csv(folder / "later.csv", index=False)
    develop(applicants(), policy={"approval_rate": 0.6, "refer": 8, "rules": RULES}, grades=GRADES).save(folder / "run")
    return folder


@pytest.fixture
def revise(command, saved, tmp_path):
    def revised(*words, model=saved / "run"):
        result = command("revise", model, *words, "--out", tmp_path / "new.json")
        assert result.exit_code == 0, result.output
        return scorecard.load(tmp_path / "new.json")

    return revised


def test_the_report_counts_the_decisions_that_apply_makes(command, saved, summary_of, tmp_path):
    result = command("apply", saved / "run", saved / "train.csv", "--out", tmp_path / "scores.csv")
    scores, frame, policy = pd.read_csv(tmp_path / "scores.csv"), applicants(), summary_of(saved / "run")["policy"]
    expected = scorecard.load(saved / "run").score(frame, reasons=True)
    for name in ("decision", "grade", "reason_1", "reason_2"):
        assert scores[name].fillna("").tolist() == expected[name].fillna("").tolist()
    decisions = scores["decision"].mask(frame["bankruptcies"] > 0, "decline by rule").value_counts()
    assert {name: each["rows"] for name, each in policy["decisions"].items()} == decisions.to_dict()
    assert policy["rules"]["bankrupt"]["bads"] == frame["bad"][frame["bankruptcies"] > 0].sum()
    assert f"{decisions['approve']:,} approved, {decisions['refer']} referred" in result.output
    assert f"did not apply ({frame['bankruptcies'].isna().sum()} rows)" in result.output
    best, worst = policy["gains"][0], policy["gains"][-1]
    assert (best["lift"], worst["cumulative_bad"]) == pytest.approx((1, 1))
    assert worst["lift"] == pytest.approx(worst["bad_rate"] / frame["bad"].mean())
    assert {"Policy", "Grades"} <= set(load_workbook(saved / "run" / "report.xlsx", read_only=True).sheetnames)


@pytest.mark.parametrize("target", [{"approval_rate": 0.45}, {"bad_rate": 0.08}, {"cutoff": 540}])
def test_revise_finds_the_cutoff_that_a_run_would(revise, saved, target):
    ((key, value),) = target.items()
    card, parent = revise("--set", f"policy.{key}={value}"), scorecard.load(saved / "run")
    rerun = develop(applicants(), policy=target | {"refer": 8, "rules": RULES}).card
    assert (card.cutoff, card.policy, card.characteristics) == (rerun.cutoff, rerun.policy, parent.characteristics)
    assert card.parent.checksum == json.loads((saved / "run" / "model.json").read_text())["checksum"]


def test_revise_recalibrates_the_pd_alone(revise, saved):
    later, parent = applicants(seed=1, shift=0.5), scorecard.load(saved / "run")
    before, after = parent.score(later), revise("--data", saved / "later.csv").score(later)
    log_odds = np.log(before[["pd"]] / (1 - before[["pd"]]))
    expected = LogisticRegression(C=1e9, tol=1e-10).fit(log_odds, later["bad"]).predict_proba(log_odds)[:, 1]
    assert after["pd"].to_numpy() == pytest.approx(expected, rel=1e-4)
    assert after[["score", "decision"]].equals(before[["score", "decision"]])
    assert (after["grade"] >= before["grade"]).all()
    assert not after["grade"].equals(before["grade"])


def test_revise_adds_and_removes_rules(revise):
    card = revise("--set", "policy.rules.bankrupt=null", "--set", "policy.rules.fraud=\"fraud flag\" = 'Y'")
    assert card.columns == [*card.features, "fraud flag"]
    assert card.score_one({"a": 3, "b": 3, "c": 3, "fraud flag": "Y"}, reasons=True)["reason_1"] == "fraud"


def test_revise_takes_a_card_of_format_1(revise):
    model = next((ROOT / "tests" / "formats" / "1").rglob("model.json"))
    card = revise("--set", "policy.approval_rate=0.5", "--set", "grades={A: 0.2, B: 1}", model=model)
    scores, weight = np.array(card.baseline.scores), card.baseline.population
    assert weight[scores >= card.cutoff].sum() >= weight.sum() / 2 > weight[scores > card.cutoff].sum()
    assert card.characteristics == scorecard.load(model).characteristics


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ([], "would be the same"),
        (["scale.pdo=40"], "--set scale"),
        (["policy.cutoff=500", "policy.bad_rate=0.1"], "policy.cutoff and policy.bad_rate"),
        (["policy.rules.low=a < -1", "policy.approval_rate=0.5"], "--data"),
    ],
)
def test_revise_refuses(command, saved, tmp_path, changes, words):
    result = command("revise", saved / "run", *(f"--set={each}" for each in changes), "--out", tmp_path / "new.json")
    assert (result.exit_code, words in result.output, list(tmp_path.iterdir())) == (2, True, [])


def test_revise_refuses_outcomes_that_the_score_does_not_rank(command, saved, tmp_path):
    applicants().assign(bad=lambda frame: 1 - frame["bad"]).to_csv(tmp_path / "flipped.csv", index=False)
    assert command("revise", saved / "run", "--data", tmp_path / "flipped.csv", "--out", tmp_path / "x").exit_code == 3


def test_explain(command, saved):
    card, frame = scorecard.load(saved / "run"), applicants()
    scores = card.score(frame, reasons=True)
    place = scores.index[(scores["score"] < card.cutoff - 1) & (frame["bankruptcies"] > 0)][0]
    by_row = command("explain", saved / "run", saved / "train.csv", "--row", place + 1).output
    assert by_row == command("explain", saved / "run", saved / "train.csv", "--id", place + 100).output
    score = scores["score"][place]
    for words in (f"Score {score},", f"{card.cutoff - score} points short", "The rule bankrupt", "1. Bankruptcy"):
        assert words in by_row
    for words in (["--row", 3001], ["--id", "nobody"], []):
        assert command("explain", saved / "run", saved / "train.csv", *words).exit_code == 2
