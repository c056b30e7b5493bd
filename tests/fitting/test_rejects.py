"""Reject inference, against books whose rejects' outcomes are known."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.special import expit, logit

import scorecard
from scorecard.errors import ConfigError
from scorecard.evaluation.rejects import approval_rate, inferred_bad_rate
from tests.books import counted, loans

pytestmark = pytest.mark.filterwarnings("ignore::scorecard.ScorecardWarning")
WHERE = "decision = 'reject'"


def applications(rows=5000):
    frame = loans(rows)
    rejected = np.random.default_rng(1).random(rows) < expit(12 * (frame["debt"] - 0.38))
    return frame.assign(decision=np.where(rejected, "reject", "accept"), bad=frame["bad"].mask(rejected))


BOOK = applications()


def develop(frame=BOOK, evaluation=None, model=None, **rejects):
    evaluation = {"folds": 0, "bootstrap": 0, **(evaluation or {})}
    return scorecard.develop(
        frame, "bad", 1, rejects={"where": WHERE, **rejects}, evaluation=evaluation, model=model or {}
    )


def fit(frame=BOOK, model=None, **rejects):
    return scorecard.fit(frame, "bad", 1, rejects={"where": WHERE, **rejects}, model=model or {})


@pytest.fixture(scope="module")
def result():
    return develop(evaluation={"folds": 3, "refits": 2, "bootstrap": 20})


def test_without_inference_the_points_are_those_of_the_loans_alone():
    card, plain = fit(method="none"), scorecard.fit(BOOK[BOOK["decision"] == "accept"], "bad", 1)
    assert (card.characteristics, card.cutoff) == (plain.characteristics, plain.cutoff)


@pytest.mark.parametrize("method", ["joint", "woe"])
def test_rejects_that_agree_with_the_card_leave_it_as_it_is(method):
    none, same = (fit(model={"method": method}, **each) for each in ({"method": "none"}, {"odds_factor": 1}))
    assert np.abs(same.score(BOOK)["score"] - none.score(BOOK)["score"]).max() <= 1


@pytest.mark.parametrize(("method", "within"), [("fuzzy", 0.01), ("parcelling", 0.025)])
def test_each_bin_gets_the_bad_rate_of_its_loans_and_its_rejects(method, within):
    booked = counted((1, 4000, 400), (2, 4000, 800), (3, 2000, 800)).assign(decision="accept")
    declined = counted((2, 1000, 0), (3, 4000, 0)).assign(decision="reject", bad=np.nan)
    card = fit(pd.concat([booked, declined]), method=method, odds_factor=3)
    of_rejects = expit(logit(np.array([0.2, 0.4])) + np.log(3))
    expected = [0.1, (800 + 1000 * of_rejects[0]) / 5000, (800 + 4000 * of_rejects[1]) / 6000]
    assert card.score(pd.DataFrame({"x": [1, 2, 3]}))["pd"].tolist() == approx(expected, abs=within)


@pytest.mark.parametrize("model", ["joint", "woe"])
@pytest.mark.parametrize("method", ["fuzzy", "parcelling"])
def test_inferred_outcomes_are_no_evidence(method, model):
    none, card = (fit(model={"method": model}, method=each, odds_factor=4) for each in ("none", method))
    assert card.score(BOOK)["score"].mean() < none.score(BOOK)["score"].mean() - 5
    for item, known in zip(card.characteristics, none.characteristics, strict=True):
        assert (item.bins, item.good, item.bad, item.std_errors) == (
            known.bins,
            known.good,
            known.bad,
            known.std_errors,
        )
        assert (item.statistics.p_value, item.statistics.std_error) == (
            known.statistics.p_value,
            known.statistics.std_error,
        )
        if item.bins.kind == "numeric":
            steps = [np.diff(each.points[each.bins.ordinary]) for each in (item, known)]
            assert (steps[0] * steps[1] >= 0).all()


def test_held_out_figures_are_of_real_outcomes(result):
    booked = BOOK[BOOK["decision"] == "accept"]
    test = booked[result.development.in_test]
    assert result.metrics["test"]["auc"] == approx(scorecard.metrics.auc(test["bad"], result.card.score(test)["pd"]))
    assert sum(each.performance.counts.weight.sum() for each in result.folds.refits) == len(booked)
    for key in ("test", "cv", "oob"):
        assert result.metrics[key]["bad_rate"] == approx(booked["bad"].mean(), abs=0.015)


def test_an_outcome_that_a_reject_carries_is_not_used():
    filled = develop(BOOK.fillna({"bad": 0}))
    assert filled.card == develop().card
    assert "rejects_with_outcomes" in [finding.code for finding in filled.findings]


def test_approval_rates_cover_all_applicants(result):
    truth = (result.card.score(BOOK)["decision"] == "approve").mean()
    assert approval_rate(result.development) == approx(truth)
    for key in ("train", "test", "cv", "oob"):
        assert result.metrics[key]["approval_rate"] == approx(truth, abs=0.06)
    low, high = result.metrics["test"]["intervals"]["approval_rate"]
    assert low < result.metrics["test"]["approval_rate"] < high


def test_a_higher_factor_means_more_bads_and_fewer_approvals(result):
    assert [each.odds_factor for each in result.factors] == [None, 1, 1.5, 2, 3, 4]
    assert (np.diff([each.inferred_bad_rate for each in result.factors[1:]]) > 0).all()
    assert (np.diff([each.approval_rate for each in result.factors[1:]]) < 0).all()
    assert result.factors[3].card.table()["points"].equals(result.card.table()["points"])
    assert result.factors[3].inferred_bad_rate == inferred_bad_rate(result.development.fit_result)


@pytest.mark.parametrize("method", ["fuzzy", "none"])
def test_the_development_file_is_quiet_against_its_own_card(method, tmp_path):
    fit(method=method).save(tmp_path / "model.json")
    check = scorecard.monitor(scorecard.load(tmp_path / "model.json"), BOOK)
    assert (check.psi.max(), check.score_psi) == approx((0, 0), abs=1e-9)
    assert check.findings == []


def test_pds_that_allow_for_the_rejects_are_faulted_only_if_too_low():
    card = fit(odds_factor=4)
    booked = scorecard.monitor(card, BOOK)
    assert (booked.calibration.p_value < 0.05, booked.findings) == (True, [])
    worse = BOOK.assign(bad=BOOK["bad"].mask(BOOK.index % 3 == 0, 1))
    assert "calibration" in [finding.code for finding in scorecard.monitor(card, worse).findings]


def test_test_rows_show_no_drift(result):
    assert result.metrics["test"]["psi"] < 0.03
    assert not {"drift", "constant"} & {finding.code for finding in result.findings}


def test_a_level_that_only_rejects_have_is_reported_once_and_not_by_monitor():
    frame = BOOK.assign(region=BOOK["region"].mask(BOOK["decision"] == "reject", "abroad"))
    result = develop(frame)
    assert [each.feature for each in result.findings if each.code == "only_rejects"] == ["region"]
    assert "neutral_points" not in [each.code for each in scorecard.monitor(result.card, frame).findings]


def test_row_order_and_the_scale_of_weights_change_nothing():
    card = fit(method="parcelling")
    assert fit(BOOK[::-1], method="parcelling") == card
    heavy = scorecard.fit(BOOK.assign(w=7), "bad", 1, weight="w", rejects={"where": WHERE, "method": "parcelling"})
    assert heavy.score(BOOK).equals(card.score(BOOK))


def test_a_population_bad_rate_is_refused():
    with pytest.raises(ConfigError, match=r"data\.weight"):
        fit(model={"population_bad_rate": 0.05})
