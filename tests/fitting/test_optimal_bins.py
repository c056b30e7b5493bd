from itertools import combinations, groupby

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from scorecard.binning.optimal import BinLimits, approximate, maximise_iv

MOVES = {
    "ascending": [[], [1]],
    "descending": [[], [-1]],
    "peak": [[], [1], [-1], [1, -1]],
    "valley": [[], [1], [-1], [-1, 1]],
}
TRENDS = [*MOVES, "none"]


def iv_and_moves(counts, edges):
    merged = np.add.reduceat(counts, edges[:-1])
    good, bad = (merged + 0.5 * (merged == 0).any(axis=1, keepdims=True)).T
    shares = merged / counts.sum(axis=0)
    iv = (shares[:, 0] - shares[:, 1]) @ np.log(good / bad * counts[:, 1].sum() / counts[:, 0].sum())
    return iv, [move for move, _ in groupby(np.sign(np.diff(bad / good)))], merged.sum(axis=1)


def permitted(counts, edges, trend, limits):
    _, moves, rows = iv_and_moves(counts, edges)
    within = len(rows) <= limits.max_bins and (len(rows) == 1 or rows.min() >= limits.min_rows)
    return within and (trend == "none" or moves in MOVES[trend])


@pytest.mark.parametrize("trend", TRENDS)
@settings(max_examples=80)
@given(
    st.lists(st.tuples(st.integers(1, 30), st.integers(0, 12)), min_size=1, max_size=8).filter(
        lambda c: any(b for _, b in c)
    ),
    st.integers(2, 6),
    st.integers(0, 40),
)
def test_the_iv_is_the_maximum_that_brute_force_finds(trend, cells, max_bins, min_rows):
    counts, limits, size = np.array(cells, float), BinLimits(max_bins, min_rows), len(cells)
    every = [[0, *inner, size] for count in range(size) for inner in combinations(range(1, size), count)]
    best = max(iv_and_moves(counts, edges)[0] for edges in every if permitted(counts, edges, trend, limits))
    found = maximise_iv(counts, counts.sum(axis=0), trend, limits)
    assert permitted(counts, found.edges, trend, limits)
    assert iv_and_moves(counts, found.edges)[0] == approx(best, abs=1e-7)
    assert found.value == approx(best, abs=1e-7)


def turns(rates, seed):
    bad = np.random.default_rng(seed).binomial(100, rates)
    counts = np.column_stack([100 - bad, bad]).astype(float)
    return len(iv_and_moves(counts, maximise_iv(counts, counts.sum(axis=0), "auto", BinLimits(8, 150)).edges)[1]) > 1


def test_auto_takes_a_turn_only_on_evidence():
    place = np.linspace(-1, 1, 30)
    assert sum(turns(0.2 + 0.03 * place, seed) for seed in range(100)) <= 5
    assert all(turns(0.1 + 0.25 * place**2, seed) for seed in range(20))


def test_a_fitted_shape_is_pooled_as_isotonic_regression_pools_it():
    from sklearn.isotonic import isotonic_regression

    risk, weight = np.array([0.0, 1.0, 0.4, 2.0, 3.5, 2.9, 5.0]), np.array([5.0, 10, 30, 5, 5, 20, 5])
    into = approximate(risk, weight, weight, "ascending", BinLimits(8)).into
    levels = np.bincount(into, weight * risk) / np.bincount(into, weight)
    assert levels[into] == approx(isotonic_regression(risk, sample_weight=weight))
