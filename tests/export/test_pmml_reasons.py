"""Reasons where the cut-off lies above the average score."""

import pandas as pd
import pytest

import scorecard
from tests.books import counted, loans
from tests.export.test_pmml import assert_same, evaluate  # noqa: F401


@pytest.mark.parametrize("cutoff", [540, 570, 700])
def test_pmml_gives_pythons_reasons(evaluate, cutoff):  # noqa: F811
    rows = loans(600)
    card = scorecard.fit(rows, "bad", 1).model_copy(update={"cutoff": cutoff})
    rows = rows[card.features].head(80)
    assert_same(card, rows, evaluate(card, rows))


@pytest.mark.parametrize("cutoff, with_a_reason", [(512, 1), (513, 2), (551, 2), (552, 3)])
def test_baselines_rise_no_further_than_they_must(cutoff, with_a_reason):
    frame = counted((1, 100, 10), (2, 100, 30), (3, 200, 120))  # 551, 512 and 475 points, with an average of 503
    card = scorecard.fit(frame, "bad", 1, model={"method": "woe"}, features={"x": {"missing": "worst"}})
    scored = card.model_copy(update={"cutoff": cutoff}).score(pd.DataFrame({"x": [1, 2, 3]}), reasons=True)
    assert scored["score"].tolist() == [551, 512, 475]
    assert scored["reason_1"].fillna("").ne("").sum() == with_a_reason
