"""What a report says of features that are sound, and of figures that round to nothing."""

import numpy as np
import pandas as pd

import scorecard
from scorecard.evaluation.drift import Shift
from scorecard.report.content import Table
from scorecard.report.word.tables import PAGE_POINTS, _parts, _sized, _widths


def collapses(frame, **options):
    evaluation = {"folds": 0, "bootstrap": 0, **options.pop("evaluation", {})}
    result = scorecard.develop(frame, "bad", 1, selection={"max_features": 2}, evaluation=evaluation, **options)
    flags = (screen.flag("collapses_on_test") for screen in result.development.screening.features.values())
    return [flag for flag in flags if flag]


def test_weak_features_that_do_not_drift_seldom_collapse():
    random = np.random.default_rng(0)
    bad = random.random(8000) < 0.07
    frame = pd.DataFrame((random.normal(size=(8000, 100)) + 0.17 * bad[:, None]).round(2)).add_prefix("x")
    assert len(collapses(frame.assign(bad=bad.astype(int)))) <= 4


def test_a_signal_that_reverses_falls_to_nothing():
    random = np.random.default_rng(0)
    bad, later = random.random(4000) < 0.2, np.arange(4000) >= 3000
    signal = (random.normal(size=4000) + np.where(later, -0.5, 0.5) * bad).round(2)
    frame = pd.DataFrame({"x": signal, "bad": bad.astype(int), "on": np.where(later, "2024-03-01", "2023-03-01")})
    (flag,) = collapses(frame, data={"date": "on"}, evaluation={"test_from": "2024-01-01"})
    assert "falls to nothing on test" in flag.text


def test_the_largest_move_is_a_sentence():
    shares = np.array([0.5, 0.5]), np.array([0.2, 0.8])
    shift = Shift("dti", ["under 0.2", "0.2 or more"], *shares, np.array([0.27, 0.14]), 0.01, -0.01)
    assert shift.largest_move.startswith('The bin "under 0.2" went from 50.0% to 20.0%')
    assert shift.largest_move.endswith("+0.0 points.")


def test_a_crowded_table_in_word_wraps_its_long_texts_and_breaks_no_short_word():
    texts = {"feature": ["Months since the last late payment on any of the accounts held"], "band": ["medium"]}
    table = Table(pd.DataFrame(texts | {f"n{number}": [0.1234] for number in range(9)}))
    (columns,) = _parts([_sized(column) for column in table.columns()])
    widths = _widths(columns)
    assert sum(each.least for each in columns) > PAGE_POINTS and round(sum(widths)) == PAGE_POINTS
    assert widths[1] == columns[1].least
