"""The record of points that the analyst chose, and its effect on the alert for neutral points."""

import numpy as np
import pandas as pd
import pytest

import scorecard
from scorecard.card.characteristic import Override


@pytest.mark.parametrize(
    ("settings", "override"),
    [({}, None), ({"missing": "neutral", "why": "New channel"}, Override(setting="neutral", reason="New channel"))],
)
def test_an_empty_bin_that_was_set_to_neutral_raises_no_alert(settings, override, tmp_path):
    rng = np.random.default_rng(0)
    x = rng.normal(size=2000)
    rows = pd.DataFrame({"x": x, "y": (x + rng.logistic(size=2000) > 1).astype(int)})
    scorecard.fit(rows, target="y", bad=1, features={"x": settings}).save(tmp_path / "model.json")
    card = scorecard.load(tmp_path)
    (item,) = card.characteristics
    assert (item.overrides and item.overrides[0]) == override
    assert item.points[0] == item.neutral
    rows.loc[:199, "x"] = np.nan
    codes = [finding.code for finding in scorecard.monitor(card, rows[["x"]]).findings]
    assert ("neutral_points" in codes) == (override is None)
