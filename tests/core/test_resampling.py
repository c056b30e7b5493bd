import multiprocessing
import os
import signal

import numpy as np
import pytest
from pytest import approx

import scorecard
from scorecard.config.settings import Settings
from scorecard.data.load import load_dataset
from scorecard.data.sources.frame import FrameSource
from scorecard.engines.local import LocalEngine
from scorecard.engines.processes import CAN_FORK
from scorecard.evaluation.holdout import fit_and_test
from scorecard.evaluation.resampling import fold_count, resampling
from scorecard.evaluation.result import develop_dataset
from scorecard.evaluation.review import review
from tests.books import loans, three_values


def load(frame, **sections):
    return load_dataset(FrameSource(frame), Settings(target={"column": "bad", "bad": 1}, **sections), LocalEngine())


def quiet(step):
    pass


def findings(frame, **sections):
    return {(each.code, each.feature) for each in review(fit_and_test(load(frame, **sections), quiet), None, None)}


def test_the_hold_out_is_stratified_seeded_and_blind_to_row_order():
    frame = loans()
    held = load(frame).split_keys.holdout(0.3)
    assert frame["bad"][held].value_counts().to_dict() == (0.3 * frame["bad"].value_counts()).round().to_dict()
    assert np.array_equal(load(frame[::-1]).split_keys.holdout(0.3)[::-1], held)
    assert (load(frame, seed=1).split_keys.holdout(0.3) & held).mean() == approx(0.09, abs=0.02)


def test_identical_rows_can_fall_on_different_sides():
    frame = three_values()
    assert frame[load(frame).split_keys.holdout(0.3)].groupby("x").size().between(20, 40).all()


def test_rows_that_share_an_id_stay_together():
    frame = loans().assign(customer=np.arange(2000) // 4)
    split_keys = load(frame, data={"id": "customer"}).split_keys
    for choice in (split_keys.holdout(0.3), split_keys.folds(5), next(split_keys.resamples(1, 0))):
        assert (frame.assign(choice=choice).groupby("customer")["choice"].nunique() == 1).all()
    assert split_keys.holdout(0.3).mean() == approx(0.3, abs=0.01)


def test_folds_are_stratified_and_off_above_100000_rows():
    split_keys = load(loans()).split_keys
    assert np.ptp(np.bincount(split_keys.folds(10), split_keys.bad)) <= 1
    large = load(loans(100_001)).split_keys
    assert (fold_count(None, split_keys), fold_count(None, large), fold_count(3, large)) == (10, 0, 3)


def resampled(dataset, fork=False):
    with resampling(dataset, fork=fork) as gather:
        return gather(quiet)


@pytest.fixture
def forking(monkeypatch):
    """Makes a small table worth two other processes, on any number of cores."""
    if not CAN_FORK:
        pytest.skip("only Linux forks")
    monkeypatch.setattr("scorecard.evaluation.resampling._WORTH_FORKING", 0)
    monkeypatch.setattr("scorecard.evaluation.resampling.cores", lambda: 2)


def test_other_processes_give_the_same_refits(forking):
    dataset, others = load(loans(), evaluation={"folds": 3, "refits": 2}), set(multiprocessing.active_children())
    with resampling(dataset, fork=True) as gather:
        assert len(set(multiprocessing.active_children()) - others) == 2
        forked = gather(quiet)
    assert set(multiprocessing.active_children()) == others
    for here, there in zip(resampled(dataset), forked, strict=True):
        assert [each.performance.figures for each in there.refits] == [each.performance.figures for each in here.refits]
        assert there.chosen == here.chosen


def test_other_processes_give_the_same_result(forking, monkeypatch):
    monkeypatch.setattr("scorecard.evaluation.result._VALUES_WORTH_A_PROCESS", 0)
    dataset, others, at_work = load(loans(), evaluation={"folds": 2}), set(multiprocessing.active_children()), []
    there = develop_dataset(dataset, {}, on_card=lambda _: at_work.extend(multiprocessing.active_children()), fork=True)
    here = develop_dataset(dataset, {})
    assert len(set(at_work) - others) == 3
    assert (there.card, there.sizes, there.metrics["cv"]) == (here.card, here.sizes, here.metrics["cv"])


def test_a_killed_process_is_a_message(forking, monkeypatch):
    monkeypatch.setattr("scorecard.evaluation.resampling.fit_card", lambda *_: os.kill(os.getpid(), signal.SIGKILL))
    with pytest.raises(scorecard.ScorecardError, match="fits the folds died"):
        resampled(load(loans()), fork=True)


def test_no_process_is_forked_where_memory_is_short(forking, monkeypatch):
    monkeypatch.setattr("scorecard.evaluation.resampling.free_bytes", lambda: 500_000_000)
    others = set(multiprocessing.active_children())
    with resampling(load(loans(), evaluation={"folds": 2}), fork=True) as gather:
        assert set(multiprocessing.active_children()) == others
        assert len(gather(quiet)[0].refits) == 2


@pytest.mark.parametrize("method", ["woe", "joint"])
def test_a_shuffled_target_cross_validates_to_chance(german, method):
    aucs = []
    for seed in range(8):
        bad = np.random.default_rng(seed).permutation(german["Target"] - 1)
        dataset = load(german.drop(columns="Target").assign(bad=bad), model={"method": method})
        aucs.append(resampled(dataset)[0].mean["auc"])
    assert np.mean(aucs) == approx(0.5, abs=0.035)


def test_only_training_rows_decide_the_card():
    frame = loans()
    run = fit_and_test(load(frame), quiet)
    alone = scorecard.fit(frame[~run.in_test], target="bad", bad=1)
    assert (alone.characteristics, alone.cutoff) == (run.card.characteristics, run.card.cutoff)
    test = frame[run.in_test]
    assert run.test.performance.figures["auc"] == approx(scorecard.metrics.auc(test["bad"], alone.score(test)["pd"]))


def test_the_cut_off_is_the_cheapest_on_train():
    frame = loans()
    card = scorecard.fit(frame, target="bad", bad=1, evaluation={"costs": {"accept_bad": 5, "reject_good": 1}})
    score, bad = card.score(frame)["score"].to_numpy(int), frame["bad"].to_numpy(bool)
    costs = {
        cutoff: 5 * (bad & (score >= cutoff)).sum() + (~bad & (score < cutoff)).sum() for cutoff in range(300, 700)
    }
    assert costs[card.cutoff] == min(costs.values())


def test_the_interval_matches_a_bootstrap_of_rows():
    frame = loans(4000).assign(w=np.random.default_rng(0).exponential(size=4000))
    run = fit_and_test(load(frame, data={"weight": "w"}, evaluation={"bootstrap": 2000}), quiet)
    test = frame[run.in_test]
    columns = [test["bad"].to_numpy(), run.card.score(test)["pd"].to_numpy(), test["w"].to_numpy()]
    draws = np.random.default_rng(1).integers(0, len(test), (1000, len(test)))
    aucs = [scorecard.metrics.auc(*(column[rows] for column in columns)) for rows in draws]
    assert run.test.performance.intervals["auc"] == approx(np.quantile(aucs, [0.025, 0.975]), abs=0.006)


def test_out_of_bag_refits_agree_with_folds():
    dataset = load(loans(), evaluation={"refits": 8})
    folds, refits = resampled(dataset)
    assert refits.mean["auc"] == approx(folds.mean["auc"], abs=0.025)
    assert refits.chosen["debt"] == folds.chosen["debt"] == 1


def test_only_an_override_puts_points_against_the_bad_rate_and_that_is_a_finding():
    random = np.random.default_rng(0)
    amount = random.normal(size=8000)
    price = 0.7 * amount + 0.7 * random.normal(size=8000)
    bad = (random.random(8000) < 1 / (1 + np.exp(1 - 1.6 * amount + 0.6 * price))).astype(int)
    frame = loans(8000)[[]].assign(amount=amount, price=price, bad=bad)
    assert "points_against_bad_rate" not in {code for code, _ in findings(frame)}
    found = findings(frame, features={"price": {"cuts": [0], "points": {-1: 200, 1: 300}}})
    assert ("points_against_bad_rate", "price") in found and ("points_against_bad_rate", "amount") not in found


def test_separation_is_handled_and_reported():
    frame = loans().assign(leak=lambda frame: frame["bad"])
    assert ("separation", None) in findings(frame, model={"method": "woe"}, features={"leak": {"accept": "on purpose"}})


def test_an_out_of_time_test_shows_a_signal_that_has_gone():
    frame = loans(6000).assign(opened=["2023-03-01"] * 4000 + ["2024-03-01"] * 2000)
    frame.loc[4000:, "debt"] = np.random.default_rng(0).permutation(frame["debt"][4000:])
    found = findings(frame, data={"date": "opened"}, evaluation={"test_from": "2024-01-01"})
    assert ("collapses_on_test", "debt") in found and ("collapses_on_test", "income") not in found


def test_an_override_shows_its_cost_in_gini_where_there_are_test_rows():
    options = {"target": "bad", "bad": 1, "features": {"debt": {"exclude": "a trial"}}}
    (override,) = scorecard.develop(loans(), **options, evaluation={"folds": 0}).overrides
    plain = scorecard.develop(loans(), "bad", 1, evaluation={"folds": 0}).metrics["test"]["gini"]
    assert (override.setting, override.why, override.gini_without) == ("exclude", "a trial", approx(plain))
    assert override.gini_cost > 0.02
    (override,) = scorecard.develop(loans(), **options, evaluation={"test_share": 0, "folds": 0}).overrides
    assert override.gini_cost is None


def test_a_card_that_marks_down_the_elderly_is_a_finding_until_age_is_named():
    frame = loans().assign(age=lambda frame: (20 + 90 * frame["debt"]).round()).drop(columns="debt")
    assert ("elderly", "age") in findings(frame)
    assert ("elderly", "age") not in findings(frame, fairness={"age": "age"})


def test_pasting_the_cards_own_bins_costs_next_to_nothing_and_warns_about_folds():
    frame = loans()
    cuts = {
        item.name: {"cuts": item.bins.cuts}
        for item in fit_and_test(load(frame), quiet).card.characteristics
        if item.bins.cuts
    }
    run = scorecard.develop(frame, "bad", 1, features=cuts, evaluation={"folds": 2})
    assert [override.gini_cost for override in run.overrides] == approx([0] * len(cuts), abs=0.005)
    assert "fixed_bins_in_folds" in {finding.code for finding in run.findings}


def test_a_system_that_cannot_fork_fits_the_folds_itself(forking, monkeypatch):
    monkeypatch.setattr("scorecard.evaluation.resampling.CAN_FORK", False)
    monkeypatch.setattr("scorecard.evaluation.result._VALUES_WORTH_A_PROCESS", 0)
    dataset, others, at_work = load(loans(), evaluation={"folds": 2}), set(multiprocessing.active_children()), []
    run = develop_dataset(dataset, {}, on_card=lambda _: at_work.extend(multiprocessing.active_children()), fork=True)
    assert set(at_work) == others and len(run.folds.refits) == 2
