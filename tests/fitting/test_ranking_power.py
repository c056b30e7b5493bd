"""Guards on the default card's held-out AUC. All but the last run on a plain clone."""

import numpy as np
import pytest
from pytest import approx
from sklearn.metrics import roc_auc_score

import scorecard
from benchmarks.data import public_set
from benchmarks.quality import mean_auc
from tests.books import ROOT, known_shapes


@pytest.mark.parametrize(("method", "published"), [("joint", 0.7903), ("woe", 0.7786)])
def test_german_credit_keeps_its_published_auc(method, published):
    assert mean_auc(public_set(ROOT / "data", "german"), {"method": method}) >= published - 0.002


@pytest.mark.parametrize(
    ("rows", "intercept", "allowed"),
    [(500, -2.5, 0.026), (20_000, -2.5, 0.005), (20_000, -6, 0.009)],
    ids=["few rows", "many rows", "few bads"],
)
def test_the_card_ranks_nearly_as_well_as_the_true_model(rows, intercept, allowed):
    fresh, log_odds = known_shapes(50_000, seed=99, intercept=intercept)
    cards = [scorecard.fit(known_shapes(rows, seed, intercept)[0], "bad", 1) for seed in range(4)]
    found = np.mean([roc_auc_score(fresh["bad"], card.score(fresh)["pd"]) for card in cards])
    assert found == approx(roc_auc_score(fresh["bad"], log_odds), abs=allowed)


def test_the_default_card_meets_its_ranking_targets(shared_data):
    optbinning = {"german": 0.7937, "hmeq": 0.9110, "taiwan": 0.7674, "credit_data": 0.8309, "lending_club": 0.7243}
    aucs = {name: mean_auc(public_set(shared_data, name), {}) for name in optbinning}
    assert np.mean(list(aucs.values())) >= 0.816
    assert all(aucs[name] >= optbinning[name] - 0.006 for name in aucs)
