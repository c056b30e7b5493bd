"""Where features pull against each other, the rules on points tie neighbouring bins. No last digit may untie them."""

import numpy as np
import pandas as pd
import pytest

import scorecard

TRENDS = {"a": "ascending", "b": "ascending", "c": "descending", "d": "descending"}
pytestmark = [
    pytest.mark.filterwarnings("ignore::scorecard.ScorecardWarning"),
    pytest.mark.parametrize("seed", [0, 1, 5, 7, 15]),
]


def rivals(seed, rows=3000):
    random = np.random.default_rng(seed)
    shared = random.normal(size=rows)
    a, b, c, d = ((shared + 0.6 * random.normal(size=rows)).round(3) for _ in TRENDS)
    log_odds = -1.2 + 1.2 * a + b - 0.7 * c + 0.32 * c**2 - 0.6 * d + 0.5 * np.sin(2 * d)
    return pd.DataFrame({"a": a, "b": b, "c": c, "d": d, "bad": random.random(rows) < 1 / (1 + np.exp(-log_odds))})


@pytest.mark.parametrize(
    "settings",
    [{}, {"model": {"method": "woe"}}, {"features": {name: {"cuts": [-2, -1, -0.5, 0, 0.5, 1, 2]} for name in TRENDS}}],
)
def test_equal_weights_give_the_card_of_no_weights(seed, settings):
    loans = rivals(seed)
    plain = scorecard.fit(loans, "bad", True, **settings)
    weighted = scorecard.fit(loans.assign(weight=1.1), "bad", True, weight="weight", **settings)
    columns = ["feature", "bin", "points"]
    pd.testing.assert_frame_equal(weighted.table()[columns], plain.table()[columns])


def test_points_follow_the_declared_trend(seed):
    card = scorecard.fit(rivals(seed), "bad", True, features={name: {"trend": trend} for name, trend in TRENDS.items()})
    for name, bins in card.table().query("role == 'ordinary'").groupby("feature"):
        steps = np.diff(bins["points"])
        assert (steps < 0).all() if TRENDS[name] == "ascending" else (steps > 0).all()
