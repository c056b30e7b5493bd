"""Cards fitted on simulated rows, against the model that made those rows."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.special import expit

import scorecard
from tests.books import GRADES, SHAPES, counted, effect_of, known_shapes, with_outcomes


@pytest.fixture(scope="module")
def frame():
    return known_shapes(30_000)[0]


@pytest.fixture(scope="module")
def card(frame):
    return scorecard.fit(frame, "bad", 1)


def effect_at(card, frame, name, values):
    return effect_of(card, frame[: len(values)].assign(**{name: values}), name)


def test_the_real_features_are_chosen_and_no_other(card):
    assert set(card.features) == set(SHAPES)


# Eight steps can't follow a slope or a curve exactly: they leave about 0.12 of `linear` and 0.15 of `u`.
@pytest.mark.parametrize(
    ("name", "allowed"), [("linear", 0.15), ("u", 0.19), ("step", 0.06), ("grade", 0.06), ("gappy", 0.11)]
)
def test_each_shape_is_recovered_at_its_true_size(card, frame, name, allowed):
    found, true = effect_of(card, frame, name), SHAPES[name](frame[name])
    assert np.std(found - true) < allowed
    assert np.polyfit(found, true, 1)[0] == approx(1, abs=0.07)


def test_a_line_never_turns_and_a_u_turns_once_at_its_foot(card, frame):
    grid = np.linspace(-2, 2, 201)
    assert np.diff(effect_at(card, frame, "linear", grid)).min() >= 0
    curve = effect_at(card, frame, "u", grid)
    foot = curve.argmin()
    assert np.diff(curve[: foot + 1]).max() <= 0 <= np.diff(curve[foot:]).min()
    assert grid[curve == curve.min()].mean() == approx(0, abs=0.3)


def test_a_step_is_cut_where_it_is(card, frame):
    rises = np.diff(effect_at(card, frame, "step", np.arange(10)))
    assert rises.argmax() == 5 and rises.max() == approx(1, abs=0.2)


def test_categories_come_in_their_true_order(card, frame):
    assert (np.diff(effect_at(card, frame, "grade", sorted(GRADES, key=GRADES.get))) > 0).all()


def test_missing_values_get_their_own_risk(card, frame):
    found, blank = effect_of(card, frame, "gappy"), frame["gappy"].isna()
    assert found[blank].mean() - found[~blank].mean() == approx(1, abs=0.1)


def test_pds_on_new_rows_are_close_to_the_true_ones(card):
    fresh, log_odds = known_shapes(10_000, seed=1)
    errors = card.score(fresh)["pd"] - expit(log_odds)
    assert abs(errors.mean()) < 0.005 and errors.abs().mean() < 0.03


def test_a_shape_allows_for_the_features_that_it_overlaps():
    random = np.random.default_rng(2)
    cause = random.integers(0, 6, 20_000)
    frame = pd.DataFrame({"cause": cause, "echo": np.clip(cause + random.integers(-2, 3, len(cause)), 0, 5)})
    frame = with_outcomes(frame, -3 + 0.5 * frame["cause"] + 0.6 * (frame["echo"] >= 4), random)
    card = scorecard.fit(frame, "bad", 1)
    assert np.std(effect_of(card, frame, "cause") - 0.5 * frame["cause"]) < 0.07
    assert np.std(effect_of(card, frame, "echo") - 0.6 * (frame["echo"] >= 4)) < 0.07


def test_levels_grouped_by_their_own_bad_rates_are_not_overstated():
    random = np.random.default_rng(3)
    effects, level = random.normal(0, 0.4, 500), random.integers(0, 500, 20_000)
    frame = with_outcomes(pd.DataFrame({"branch": [f"b{each}" for each in level]}), -1.5 + effects[level], random)
    found = effect_of(scorecard.fit(frame, "bad", 1), frame, "branch")
    assert np.polyfit(found, effects[level], 1)[0] == approx(1, abs=0.2)


def test_an_unseen_level_gets_the_information_weighted_mean():
    frame = counted(("a", 8000, 400), ("b", 1000, 200), ("c", 1000, 500))
    card = scorecard.fit(frame, "bad", 1)
    scored = card.score(frame).astype({"score": float, "pd": float})
    mean = np.average(scored["score"], weights=scored["pd"] * (1 - scored["pd"]))
    assert card.score_one({"x": "new"})["score"] == approx(mean, abs=1.5)
