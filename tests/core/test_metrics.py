import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy import stats
from sklearn import metrics as oracle

from scorecard import ScorecardError, metrics
from scorecard.metrics.stability import psi_by_chance

ROWS = st.lists(st.tuples(st.integers(0, 1), st.integers(1, 9), st.floats(0.1, 5)), min_size=2, max_size=40).filter(
    lambda rows: len({y for y, _, _ in rows}) == 2
)


def columns(rows):
    y, risk, weight = map(np.array, zip(*rows, strict=True))
    return y, risk / 10, weight


@given(ROWS)
def test_ranking_and_probability_measures_match_scikit_learn(rows):
    y, risk, weight = columns(rows)
    auc = oracle.roc_auc_score(y, risk, sample_weight=weight)
    false, true, thresholds = oracle.roc_curve(y, risk, sample_weight=weight, drop_intermediate=False)
    precision, recall, _ = oracle.precision_recall_curve(y, risk, sample_weight=weight)
    assert metrics.auc(y, risk, weight) == approx(auc)
    assert metrics.gini(y, risk, weight) == approx(2 * auc - 1)
    assert metrics.ks(y, risk, weight) == approx(np.abs(true - false).max())
    assert np.array(metrics.roc_curve(y, risk, weight)) == approx(np.array([false, true, thresholds]))
    assert np.array(metrics.precision_recall_curve(y, risk, weight)[:2]) == approx(
        np.array([precision, recall])[:, -2::-1]
    )
    assert metrics.average_precision(y, risk, weight) == approx(
        oracle.average_precision_score(y, risk, sample_weight=weight)
    )
    assert metrics.brier(y, risk, weight) == approx(oracle.brier_score_loss(y, risk, sample_weight=weight))
    assert metrics.log_loss(y, risk, weight) == approx(oracle.log_loss(y, risk, sample_weight=weight))


@given(ROWS)
def test_measures_of_calls_match_scikit_learn(rows):
    y, risk, weight = columns(rows)
    called, options = (risk > 0.5).astype(int), {"sample_weight": weight, "zero_division": 0}
    assert np.array(metrics.confusion_matrix(y, called, weight)) == approx(
        oracle.confusion_matrix(y, called, sample_weight=weight)
    )
    assert metrics.accuracy(y, called, weight) == approx(oracle.accuracy_score(y, called, sample_weight=weight))
    assert metrics.error_rate(y, called, weight) == approx(oracle.zero_one_loss(y, called, sample_weight=weight))
    assert metrics.precision(y, called, weight) == approx(oracle.precision_score(y, called, **options))
    assert metrics.recall(y, called, weight) == approx(oracle.recall_score(y, called, **options))
    assert metrics.specificity(y, called, weight) == approx(oracle.recall_score(y, called, pos_label=0, **options))
    assert metrics.f1(y, called, weight) == approx(oracle.f1_score(y, called, **options))
    assert metrics.f_beta(y, called, 2, weight) == approx(oracle.fbeta_score(y, called, beta=2, **options))


def test_equal_predictions_rank_nothing():
    y, risk = [1] * 10 + [0] * 10, [0.3] * 20
    assert (metrics.auc(y, risk), metrics.ks(y, risk), metrics.break_even(y, risk)) == (0.5, 0, 0.5)


def test_break_even_is_the_precision_among_as_many_as_are_bad():
    assert metrics.break_even([1, 0, 1, 1, 0, 0], [6, 5, 4, 3, 2, 1]) == approx(2 / 3)


def test_macro_and_micro_averages():
    folds = [metrics.Confusion(tn=5, fp=0, fn=1, tp=1), metrics.Confusion(tn=5, fp=6, fn=0, tp=2)]
    assert metrics.macro_average(folds) == approx({"precision": 0.625, "recall": 0.75, "f1": (2 / 3 + 0.4) / 2})
    assert metrics.micro_average(folds) == approx({"precision": 1 / 3, "recall": 0.75, "f1": 6 / 13})


def test_psi():
    assert metrics.psi([50, 50], [30, 10]) == approx(0.25 * np.log(1.5) - 0.25 * np.log(0.5))
    assert metrics.psi([1, 2, 0], [10, 20, 0]) == approx(0)
    for before, after in ([[100, 0], [70, 30]], [[70, 30], [100, 0]]):
        # The empty bin takes a share of 0.0001.
        assert metrics.psi(before, after) == approx(0.3 * np.log(1 / 0.7) + 0.2999 * np.log(0.3 / 0.0001))


def test_psi_by_chance_is_the_quantile_that_simulation_finds():
    random, shares = np.random.default_rng(0), np.full(10, 0.1)
    found = [metrics.psi(random.multinomial(2000, shares), random.multinomial(400, shares)) for _ in range(2000)]
    assert psi_by_chance(10, 2000, 400, 0.95) == approx(np.quantile(found, 0.95), rel=0.06)


def test_calibration_tests():
    assert metrics.jeffreys(200, 9, 0.02) == approx(stats.beta.cdf(0.02, 9.5, 191.5))
    rows, bads, pds = [100, 100, 50, 50], [12, 15, 30, 35], [0.1, 0.2, 0.5, 0.8]
    expected = np.multiply(rows, pds)
    pearson = stats.chisquare([*bads, *np.subtract(rows, bads)], [*expected, *(rows - expected)]).statistic
    assert metrics.hosmer_lemeshow(rows, bads, pds) == approx((pearson, stats.chi2.sf(pearson, 4)))
    assert metrics.hosmer_lemeshow(rows, bads, pds, fitted=True)[1] == approx(stats.chi2.sf(pearson, 2))
    assert metrics.herfindahl([50, 25, 25]) == 0.375


@pytest.mark.parametrize(
    ("y", "risk", "message"),
    [
        ([1, 2], [0, 1], "1 for bad"),
        ([1, 1], [0, 1], "one class"),
        ([0, 1], [0, np.nan], "missing"),
        ([0, 1], [0], "length"),
    ],
)
def test_wrong_input_is_refused(y, risk, message):
    with pytest.raises(ScorecardError, match=message):
        metrics.auc(y, risk)
