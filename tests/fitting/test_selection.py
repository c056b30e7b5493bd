"""Which features reach the card, on tables where the right choice is known."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import scorecard
from tests.books import loans, with_outcomes


@pytest.mark.parametrize("method", ["woe", "joint"])
def test_twins_do_not_hide_each_other_from_the_last_place(method):
    random = np.random.default_rng(0)
    strong, weaker = random.normal(size=(2, 8000))
    frame = pd.DataFrame({"twin_a": strong, "twin_b": strong + random.normal(0, 0.02, 8000), "weaker": weaker})
    frame = with_outcomes(frame, -1.5 + 0.8 * strong + 0.6 * weaker, random)
    card = scorecard.fit(frame, "bad", 1, model={"method": method}, selection={"max_features": 1, "max_correlation": 1})
    assert card.features in (["twin_a"], ["twin_b"])


def test_the_iv_that_many_levels_earn_by_chance_does_not_crowd_out_a_real_flag():
    random = np.random.default_rng(1)
    frame = pd.DataFrame(random.integers(0, 45, (1500, 40))).map("c{}".format).add_prefix("noise_")
    frame["flag"] = random.integers(0, 2, len(frame))
    frame = with_outcomes(frame, -1.2 + 0.55 * frame["flag"], random)
    iv = scorecard.screen(frame, "bad", 1).summary["iv"]
    assert (iv > iv["flag"]).sum() > 30
    assert "flag" in scorecard.fit(frame, "bad", 1).features


def test_stepwise_enters_only_what_meets_akaikes_criterion():
    noise = pd.DataFrame(np.random.default_rng(2).integers(0, 2, (2000, 8))).add_prefix("flag_")
    card = scorecard.fit(loans().join(noise), "bad", 1, model={"method": "woe"}, selection={"min_iv": 0})
    assert min(item.statistics.chi_square for item in card.characteristics) >= 2


def test_stepwise_removes_a_proxy_once_its_causes_have_entered():
    # The bad rate depends on the two causes alone, exactly, so beside them the proxy adds nothing at all.
    rows = [
        (first, second, first + second + blur, int(row < 100 * expit(-2 + first + second)))
        for first, second, blur in product([0, 1], [0, 1], [-1, 0, 0, 0, 0, 0, 0, 0, 0, 1])
        for row in range(100)
    ]
    frame = pd.DataFrame(rows, columns=["first", "second", "proxy", "bad"])
    options = {"model": {"method": "woe"}}
    assert scorecard.fit(frame, "bad", 1, **options, selection={"max_features": 1}).features == ["proxy"]
    assert set(scorecard.fit(frame, "bad", 1, **options).features) == {"first", "second"}
