import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import scorecard
from scorecard.report.plots.features import iv_plot
from scorecard.report.plots.renderer import show
from scorecard.report.run.selection import selection_plots, selection_sections
from tests.books import loans


def develop(frame, **settings):
    return scorecard.develop(frame, target="bad", bad=1, evaluation={"folds": 0}, **settings)


@pytest.fixture(scope="module")
def wide():
    frame, random = loans(), np.random.default_rng(1)
    copies = {f"debt_{number}": frame["debt"] + random.normal(0, 0.03, len(frame)) for number in range(60)}
    return develop(frame.assign(**copies), selection={"max_features": 4})


def drawn(plot):
    return show(plot, Figure().add_subplot())


def rows_in_bold(ax):
    return {label.get_text().split()[0] for label in ax.get_yticklabels() if label.get_fontweight() == "bold"}


def test_the_sheet_has_each_candidate_and_its_reason(wide):
    frame = next(selection_sections(wide)).blocks[0].frame.set_index("feature")
    assert frame["reason"].equals(wide.selection["reason"]) and len(frame) == 64
    assert frame.loc["income", "missing_share"] == pytest.approx(0.1, abs=0.02)
    assert not {"stability", "psi", "special_share"} & set(frame)


def test_stability_is_shown_with_dates():
    frame = loans().assign(day=pd.date_range("2022-01-01", periods=2000, freq="8h"))
    table = next(selection_sections(develop(frame, data={"date": "day"}))).blocks[0].frame
    assert set(table["stability"]) == {"holds"} and table["psi"].notna().all()


def test_plots_stay_short_and_mark_the_card(wide):
    correlation = drawn(selection_plots(wide)["correlation"])
    ivs = drawn(iv_plot(list(wide.screening.features.values()), wide.card.features))
    assert list(wide.screening.features).index("region") > 30
    for ax in (correlation, ivs):
        assert rows_in_bold(ax) == set(wide.card.features) >= {"region"} and len(ax.get_yticks()) <= 36


def test_the_smallest_card_within_chance_is_named(wide):
    section = list(selection_sections(wide))[1]
    table = section.blocks[0]
    assert table.frame.loc[table.marked, "size"].tolist() == [3] and "has 3 characteristics" in section.note
    assert table.frame["features"][2] == "Those above, with region"
    assert any(
        "3 characteristics" in text.get_text() for text in drawn(selection_plots(wide)["card_size"]).legend_.texts
    )


def test_one_candidate_needs_neither_plot():
    result = develop(loans()[["debt", "bad"]])
    assert not selection_plots(result) and [each.name for each in selection_sections(result)] == ["Selection"]
