import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import scorecard
from scorecard.errors import DataError
from tests.books import loans

FRAME = loans(1000).assign(opened=pd.date_range("2023-01-01", periods=1000, freq="6h"))
FRAME.loc[::17, "region"] = None
FRAME.loc[::19, "bad"] = None
FRAME["bad"] = FRAME["bad"].map({0: "paid", 1: "default"})
FRAME["id"] = [f"{row // 2:05}" for row in range(1000)]
CALL = {"target": "bad", "bad": "default", "data": {"date": "opened", "id": "id"}}
TEXT = ["region", "bad", "id"]


def in_chunks(frame):
    """Each chunk has a dictionary of its own."""
    parts = [part.astype(dict.fromkeys(TEXT, "category")) for part in (frame[:3], frame[3:9], frame[9:])]
    return pa.concat_tables(map(pa.Table.from_pandas, parts), promote_options="permissive")


def with_enums(frame):
    return pl.from_pandas(frame).cast({name: pl.Enum(["unused", *frame[name].dropna().unique()]) for name in TEXT})


FORMS = {
    "polars": pl.from_pandas,
    "categoricals": lambda frame: pl.from_pandas(frame).cast(dict.fromkeys(TEXT, pl.Categorical)),
    "enums": with_enums,
    "table with an index": lambda frame: pa.Table.from_pandas(frame, preserve_index=True),
    "chunks": in_chunks,
    "stream that can be read once": lambda frame: pa.table(frame).to_reader(300),
}


@pytest.fixture(scope="module")
def card():
    return scorecard.fit(FRAME, **CALL)


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_an_arrow_frame_gives_what_pandas_gives(card, form):
    assert "region" in card.features
    assert scorecard.fit(form(FRAME), **CALL).to_json() == card.to_json()
    pd.testing.assert_frame_equal(*(scorecard.screen(each, **CALL).summary for each in (form(FRAME), FRAME)))
    pd.testing.assert_frame_equal(card.score(form(FRAME), reasons=True), card.score(FRAME, reasons=True))
    new = FRAME[400:]
    found, expected = scorecard.monitor(card, form(new)), scorecard.monitor(card, new)
    assert (found.psi.to_dict(), found.metrics) == (expected.psi.to_dict(), expected.metrics)


def test_develop_holds_out_the_same_rows_of_a_polars_frame():
    found, expected = (scorecard.develop(each, **CALL, evaluation={"folds": 0}) for each in (with_enums(FRAME), FRAME))
    assert found.metrics == expected.metrics


def test_a_polars_frame_with_no_rows_has_no_scores(card):
    assert card.score(with_enums(FRAME)[:0]).empty


@pytest.mark.parametrize("other", [[1, 2], FRAME["debt"], pl.Series([1, 2])])
def test_what_is_no_table_is_refused(card, other):
    with pytest.raises(DataError, match="Expected a pandas DataFrame"):
        card.score(other)
