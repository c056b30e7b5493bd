"""The rules on points, checked on the printed card of random tables."""

from functools import cache
from itertools import product

import numpy as np
import pandas as pd
import pytest
from statsmodels.stats.proportion import proportions_ztest

import scorecard
from tests.books import with_outcomes

CUTS = [1, 2, 2.5, 3, 5, 9]
pytestmark = [pytest.mark.parametrize("method", ["joint", "woe"]), pytest.mark.parametrize("seed", range(8))]


@cache
def random_card(seed, method):
    """Correlated features that pull against each other, with blanks, special codes, rare levels and empty bins."""
    random = np.random.default_rng(seed)
    rows = int(random.choice([600, 1500, 4000]))
    a, other, curved = random.normal(size=(3, rows))
    b = 0.7 * a + 0.7 * other
    arrears = np.clip(np.round(a + random.normal(size=rows)), 0, 4)
    job = random.choice(9, rows, p=[0.3, 0.25, 0.2, 0.1, 0.1, 0.03, 0.01, 0.007, 0.003])
    blank, coded = random.random((2, rows)) < random.choice([0.004, 0.05, 0.15], (2, 1))
    log_odds = -1.8 + 1.1 * a + random.uniform(-0.7, 0.4) * b + random.uniform(0, 0.4) * curved**2 + 0.4 * arrears
    log_odds += random.normal(0, 0.6, 9)[job] + random.normal(-1, 1.5) * blank + random.normal(0, 1.5) * coded
    frame = pd.DataFrame(
        {
            "a": np.where(coded, -999, a.round(2)),
            "b": b.round(2),
            "curved": np.where(blank, np.nan, curved.round(2)),
            "arrears": arrears,
            "job": np.where(blank, None, np.array(list("pqrstuvwx"))[job]),
        }
    )
    data = {}
    if seed % 3 == 2:
        frame["weight"], data = random.choice([1, 2, 5], rows), {"weight": "weight"}
    features = {"a": {"special": [-999, -998]}, "arrears": {"cuts": CUTS}}
    frame = with_outcomes(frame, log_odds, random)
    return scorecard.fit(frame, "bad", 1, data=data, features=features, model={"method": method})


def characteristics(seed, method):
    """Each characteristic's name and bins, with counts in effective rows."""
    card = random_card(seed, method)
    table = card.table()
    table[["count", "bad"]] = table[["count", "bad"]] / card.baseline.unit
    return list(table.groupby("feature"))


def judged(bins):
    return bins[(bins["count"] >= 20) | ((bins["role"] == "ordinary") & (bins["count"] > 0))]


def is_riskier(one, other):
    if one.bad_rate <= other.bad_rate:
        return False
    return proportions_ztest([one.bad, other.bad], [one.rows, other.rows], alternative="larger")[1] < 0.05


def records(bins):
    return list(bins.rename(columns={"count": "rows"}).itertuples())


def test_no_bin_outscores_a_significantly_safer_one(seed, method):
    for name, bins in characteristics(seed, method):
        for one, other in product(records(judged(bins)), repeat=2):
            assert not (one.points > other.points and is_riskier(one, other)), (name, one.bin, other.bin)


def test_no_characteristic_runs_against_its_bad_rates(seed, method):
    for name, bins in characteristics(seed, method):
        bins = judged(bins)
        assert np.cov(bins["points"], bins["bad_rate"], aweights=bins["count"])[0, 1] < 0, name


def test_a_turn_shows_in_the_bad_rates(seed, method):
    for name, bins in characteristics(seed, method):
        if name == "job":
            continue
        bins = bins.query("role == 'ordinary' and count > 0")
        runs = bins.groupby(bins["points"].diff().ne(0).cumsum())
        steps = runs.agg({"points": "first", "count": "sum", "bad": "sum"})
        steps = records(steps.assign(bad_rate=steps["bad"] / steps["count"]))
        for place in range(1, len(steps) - 1):
            before, turn, after = steps[place - 1 : place + 2]
            for side in (steps[:place], steps[place + 1 :]):
                if turn.points < min(before.points, after.points):
                    assert any(is_riskier(turn, each) for each in side), name
                if turn.points > max(before.points, after.points):
                    assert any(is_riskier(each, turn) for each in side), name


def test_no_missing_or_special_bin_beats_the_best_ordinary_one(seed, method):
    for name, bins in characteristics(seed, method):
        assert bins["points"].max() == bins.query("role == 'ordinary' and count > 0")["points"].max(), name


def test_a_missing_or_special_bin_too_small_to_judge_is_neutral(seed, method):
    neutral = {item.name: item.neutral for item in random_card(seed, method).characteristics}
    for name, bins in characteristics(seed, method):
        assert (bins.query("role != 'ordinary' and count < 20")["points"] == neutral[name]).all(), name


def test_an_empty_bin_gets_the_lower_of_its_neighbours_points(seed, method):
    points = dict(characteristics(seed, method))["arrears"].query("role == 'ordinary'")["points"].tolist()
    assert len(points) == len(CUTS) + 1
    assert points[3] == min(points[2], points[4])
    assert points[6] == points[5] == points[4]


def test_fitted_bins_differ_by_more_than_two_points(seed, method):
    for name, bins in characteristics(seed, method):
        points = bins.query("role == 'ordinary'")["points"].to_numpy()
        if name != "arrears":
            assert (np.abs(np.diff(np.sort(points) if name == "job" else points)) > 2).all(), name


def test_every_decline_has_a_reason_at_any_cutoff(seed, method):
    card = random_card(seed, method)
    values = {"job": [*"pqrstuvwx", "new", None], "arrears": [0, 1, 2, 3, 9], "a": [-999, *np.arange(-3, 3, 0.25)]}
    random = np.random.default_rng(seed)
    frame = pd.DataFrame({name: random.choice(values.get(name, np.arange(-3, 3, 0.1)), 4000) for name in card.features})
    scores = card.score(frame)["score"]
    for cutoff in np.linspace(scores.median(), scores.max() + 40, 6).astype(int).tolist():
        declined = card.model_copy(update={"cutoff": cutoff}).score(frame, reasons=True).query("decision == 'decline'")
        assert len(declined) and declined["reason_1"].fillna("").ne("").all()
