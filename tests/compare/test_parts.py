"""Combinations, the decomposition and the challengers' inputs, on answers that are known."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.ensemble import RandomForestClassifier

from scorecard.card.policy import Costs
from scorecard.compare import combine
from scorecard.compare.challengers import challenger_pd, fit_challenger, grids, out_of_bag
from scorecard.compare.fitting import Labels, Prediction
from scorecard.compare.importances import disagreements
from scorecard.compare.refits import decompose
from scorecard.config.model_names import CHALLENGERS, HISTOGRAM_BOOSTING
from scorecard.config.sections import Compare

EVEN = Costs(accept_bad=1, reject_good=1)


def panel(bad, validation, test):
    members = [[Prediction.of(np.array(pds, float), EVEN) for pds in side] for side in (validation, test)]
    return combine.Panel(Labels(np.array(bad, bool), np.ones(len(bad)), EVEN), *members)


def test_the_weighted_vote_follows_the_member_that_was_right():
    bad = np.arange(10) % 2
    right_in = [np.where(np.arange(10) < rows, bad, 1 - bad) for rows in (9, 6, 3)]
    members = panel(bad, right_in, [[1, 0], [0, 1], [0, 1]])
    odds = np.log([9, 1.5, 1])
    assert combine.vote_weights(members.labels, members.validation) == pytest.approx(odds / odds.sum())
    assert combine.weighted_vote(members).declined.tolist() == [True, False]
    assert combine.majority_vote(members).declined.tolist() == [False, True]


def test_mean_probability_and_mean_rank_on_a_worked_example():
    members = panel([0, 0, 1, 1], [[0.1, 0.2, 0.3, 0.4], [0.2, 0.4, 0.6, 0.8]], [[0.9, 0.2], [0.1, 0.7]])
    assert combine.mean_probability(members).pd == pytest.approx([0.5, 0.45])
    assert combine.borda(members).risk == pytest.approx([(1 + 0) / 2, (0.375 + 0.75) / 2])


def test_the_bks_table_learns_what_no_vote_can():
    first, second = np.tile([0, 0, 1, 1], 40), np.tile([0, 1, 0, 1], 40)
    found = combine.bks(panel(first ^ second, [first, second], [first[:4], second[:4]]))
    assert found.pd == pytest.approx([0.1, 0.9, 0.9, 0.1])  # 40 rows of one class, and 10 at the votes' even odds


def test_a_pattern_that_the_bks_table_never_saw_takes_the_votes_pd():
    members = panel([0, 0, 1, 1], [[0, 0, 1, 1]] * 2, [[1], [0]])
    assert combine.bks(members).pd == pytest.approx(combine.majority_vote(members).pd)


@pytest.mark.parametrize("pooled", [False, True])
def test_the_decomposition_recovers_a_known_bias_noise_and_variance(pooled):
    """Each of 200 cells has a known PD and 25 training rows. The model is the cell's bad rate, or the overall one."""
    random = np.random.default_rng(0)
    true = np.linspace(0.1, 0.7, 200)
    train, cell = random.random((200, 25)) < true[:, None], np.repeat(np.arange(200), 500)
    rates = np.array([np.take_along_axis(train, random.integers(0, 25, (200, 25)), 1).mean(axis=1) for _ in range(8)])
    fitted, variance = train.mean(axis=1), (true * (1 - true)).mean() / 25
    if pooled:
        rates, fitted, variance = rates.mean(axis=1, keepdims=True) * np.ones(200), train.mean(), variance / 200
    found = decompose(random.random(len(cell)) < true[cell], rates[:, cell])
    assert found.bias_and_noise == pytest.approx(((fitted - true) ** 2 + true * (1 - true)).mean(), abs=0.002)
    assert found.variance == pytest.approx(variance, abs=0.0001 if pooled else 0.001)
    expected_error = ((rates - true) ** 2 + true * (1 - true)).mean()
    assert found.error == pytest.approx(expected_error, abs=0.002)


def test_the_decomposition_on_a_worked_example():
    """A good with PDs 0.1 and 0.3, and a bad of three times the weight with PDs 0.4 and 0.8."""
    found = decompose([0, 1], np.array([[0.1, 0.4], [0.3, 0.8]]), np.array([1.0, 3.0]))
    assert found.error == pytest.approx((0.05 + 3 * 0.2) / 4)
    assert found.variance == pytest.approx((0.02 + 3 * 0.08) / 4)
    # The product of two independent refits' errors is an unbiased estimate of the squared error of their mean.
    assert found.bias_and_noise == pytest.approx((0.1 * 0.3 + 3 * 0.6 * 0.2) / 4)


@pytest.fixture(scope="module")
def logistic_rows():
    random = np.random.default_rng(0)
    matrix = random.normal(size=(3000, 2)).astype(np.float32)
    true = expit(1.2 * matrix[:, 0] - 2.5)
    return matrix, random.random(3000) < true, true


def test_adaboost_gives_probabilities(logistic_rows):
    matrix, bad, true = logistic_rows
    model = fit_challenger("adaboost", {"max_depth": 1, "learning_rate": 0.5}, matrix, bad, np.ones(3000), 0)
    assert np.abs(challenger_pd(model, matrix) - true).mean() < 0.03


@pytest.mark.parametrize("name", [name for name in CHALLENGERS if name != HISTOGRAM_BOOSTING])
def test_every_challenger_heeds_weights(logistic_rows, name):
    matrix, bad, _ = logistic_rows
    weight, settings = np.where(bad, 5.0, 1.0), grids(Compare())[name][-1]
    pds = [challenger_pd(fit_challenger(name, settings, matrix, bad, w, 0), matrix) for w in (weight**0, weight)]
    assert pds[1].mean() > 1.8 * pds[0].mean()


def test_out_of_bag_error_is_scikit_learns(logistic_rows):
    matrix, bad, _ = logistic_rows
    forest = RandomForestClassifier(40, oob_score=True, random_state=0).fit(matrix, bad)
    assert out_of_bag(forest, bad, np.ones(3000))["oob_error"] == pytest.approx(1 - forest.oob_score_)


def test_overrides_get_their_types_and_a_list_is_a_grid():
    given = {"max_depth": ["3", "none"], "max_features": "1.0", "bootstrap": "false", "min_samples_leaf": "1"}
    grid = grids(Compare(parameters={"random_forest": given}))["random_forest"]
    assert [each["max_depth"] for each in grid] == [3, None]
    assert [repr(grid[0][key]) for key in list(given)[1:]] == ["1.0", "False", "1"]


def test_only_large_moves_that_touch_the_stronger_half_are_disagreements():
    others = [12, 2, 4, 3, 5, 6, 11, 8, 9, 10, 7, 1]
    table = pd.DataFrame({"iv_rank": range(1, 13), "forest_rank": others, "in_card": True}, list("abcdefghijkl"))
    assert [(each.feature, each.code) for each in disagreements(table)] == [("a", "overrated"), ("l", "underrated")]
