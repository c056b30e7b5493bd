"""Nothing is learned from the rows that are scored, and samples stand for the whole."""

from dataclasses import replace

import numpy as np
import pytest

from pipelines.inputs import read_dataset
from scorecard import metrics
from scorecard.compare.challengers import grids
from scorecard.compare.combine import RULES, Panel
from scorecard.compare.importances import redundancy
from scorecard.compare.sample import draw_sample
from scorecard.compare.splits import Split, fit_split
from scorecard.compare.testing import Predictions, judge
from scorecard.config.loading import load_config
from scorecard.config.sections import Compare
from scorecard.data.train_test import draw_samples
from scorecard.engines.local import LocalEngine
from scorecard.evaluation.resampling import NO_CARD_FIGURES, Refit
from tests import books


@pytest.fixture
def dataset_of(config_for):
    return lambda frame, **more: read_dataset(load_config(config_for(frame, **more)), LocalEngine(), lambda _: None)[0]


def holdout_split(dataset):
    sample = draw_sample(dataset, 0)
    return Split(sample.loans, sample.in_test, dataset.settings)


def test_the_outcomes_being_scored_change_no_prediction(dataset_of):
    dataset = dataset_of(books.loans(600), model={"population_bad_rate": 0.05})
    sample, risks = draw_sample(dataset, 0), []
    for bad in (sample.loans.bad, sample.loans.bad ^ sample.in_test):
        loans = replace(sample.loans, chunk=replace(sample.loans.chunk, bad=bad))
        result = fit_split(Split(loans, sample.in_test, dataset.settings), grids(Compare()))
        model_results = result.model_results.values()
        panel = Panel(
            result.validation, [each.validation for each in model_results], [each.test for each in model_results]
        )
        risks.append(
            [(each.risk, each.pd, each.declined) for each in [*panel.test, *(f(panel) for f in RULES.values())]]
        )
    assert len(risks[0]) == 14
    np.testing.assert_array_equal(*risks)


def test_an_id_stays_on_one_side_of_every_split_and_sample(dataset_of):
    frame = books.loans(3000).assign(id=np.arange(3000) // 3)
    dataset = dataset_of(frame, data={"id": "id"}, evaluation={"folds": 3})
    sample = draw_sample(dataset, 900)
    assert set(np.unique(sample.loans.split_keys.keys, return_counts=True)[1]) == {3}
    for scored in [sample.in_test, *sample.folds]:
        split = Split(sample.loans, scored, dataset.settings)
        sides = [set(loans.split_keys.keys) for loans in (split.inner.loans, split.validation, split.test)]
        assert sum(map(len, sides)) == len(set.union(*sides)) == len(sample.loans) / 3


def test_a_sample_keeps_rare_bads_their_rate_and_each_rows_side(dataset_of):
    frame = books.loans(20_000).assign(bad=np.arange(20_000) % 100 == 0).astype({"bad": int})
    dataset = dataset_of(frame)
    sample = draw_sample(dataset, 2000)
    assert (len(sample.loans), sample.loans.bad.sum()) == (2000, 200)
    assert np.average(sample.loans.bad, weights=sample.loans.weights(1)) == pytest.approx(0.01)
    assert (
        np.isin(sample.loans.split_keys.keys, dataset.split_keys.keys[draw_samples(dataset)["test"].rows])
        == sample.in_test
    ).all()


def test_a_text_column_of_many_levels_is_one_column_that_holds_no_rows_own_outcome(dataset_of):
    frame = books.loans(60_000).assign(shop=[f"s{number % 10_000}" for number in range(60_000)])
    training = holdout_split(dataset_of(frame)).training
    column = training.encoder.training[:, training.encoder.owners == training.permitted.index("shop")]
    assert column.shape[1] == 1
    assert metrics.auc(training.loans.bad, column[:, 0]) == pytest.approx(0.5, abs=0.015)


def test_a_special_code_is_marked_and_not_taken_for_an_amount(dataset_of):
    frame = books.loans(600)
    frame.loc[::7, "debt"] = -999
    training = holdout_split(dataset_of(frame, features={"debt": {"special": [-999]}})).training
    marked, amount = training.encoder.training[:, training.encoder.owners == training.permitted.index("debt")].T
    assert (marked == (training.loans.chunk.column("debt") == -999)).all()
    assert amount.min() >= 0


def test_pca_is_that_of_the_weighted_correlations_and_finds_the_twins(dataset_of):
    frame = books.loans(1500)
    frame = frame.assign(twin=frame["debt"] + frame["noise"] / 50, weight=1 + np.arange(1500) % 7)
    training = holdout_split(dataset_of(frame, data={"weight": "weight"})).training
    found, rows = redundancy(training), training.loans.chunk
    screens = [training.screening.features[name] for name in found.features]
    covariance = np.cov([each.woe[each.bins.codes(rows.column(each.name))] for each in screens], aweights=rows.weight)
    correlation = covariance / np.sqrt(np.outer(covariance.diagonal(), covariance.diagonal()))
    assert found.correlation == pytest.approx(correlation)
    assert found.explained == pytest.approx(np.linalg.eigvalsh(correlation)[::-1] / len(screens))
    assert found.loadings @ found.loadings.T == pytest.approx(correlation)
    assert [set(group) for group in found.groups] == [{"debt", "twin"}]


@pytest.mark.parametrize("auc", [0.5, 0.25])
def test_a_fold_with_no_card_counts_as_it_does_in_run(dataset_of, monkeypatch, auc):
    assert NO_CARD_FIGURES == {"auc": 0.5, "gini": 0, "ks": 0}
    monkeypatch.setitem(NO_CARD_FIGURES, "auc", auc)
    dataset = dataset_of(books.loans(600), evaluation={"bootstrap": 0})
    split = holdout_split(dataset)
    fold = Predictions(split.training.labels(split.test), {"scorecard": split.training.predict(None, split.test)})
    judged = judge(fold, split.test.split_keys, [fold], dataset.settings)
    assert judged["scorecard"].cv["auc"] == Refit([], None).figure("auc") == auc
