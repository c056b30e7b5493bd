"""Figures by period, as the reports of a run and of monitoring show them."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from scorecard.binning import woe
from scorecard.evaluation.counts import BinAndScoreCounts
from scorecard.evaluation.drift import WATCH, Drift
from scorecard.metrics.ranking import gini_of
from scorecard.report.columns import RATIO
from scorecard.report.content import Section, Table, Tone
from scorecard.report.plots.drawing import Plot, by_period

STATUS_TONES = {"status": {"stable": Tone.GOOD, "too few rows": Tone.MUTED, "watch": Tone.CAUTION, "shifted": Tone.BAD}}
_PANELS = {
    "Gini": {"gini": "Gini"},
    "Bad rate": {"bad_rate": "Bad rate", "mean_pd": "Mean PD"},
    "Score PSI": {"psi": "Score PSI"},
}


def period_table(
    periods: Mapping[str, BinAndScoreCounts], drift: Mapping[str, Drift], bad_factor: float = 1.0
) -> pd.DataFrame:
    rows = [{"period": name} | _figures(counts, drift[name], bad_factor) for name, counts in periods.items()]
    keys = ["period", "rows", "mean_score", "psi", "status", "bad_rate", "gini"]
    return pd.DataFrame(rows, columns=keys).dropna(axis=1, how="all")


def _figures(counts: BinAndScoreCounts, drift: Drift, bad_factor: float) -> dict[str, Any]:
    figures: dict[str, Any] = {"rows": counts.rows}
    if drift.score:
        mean = np.average(counts.scores.scores, weights=counts.scores.weight @ [1, bad_factor])
        figures |= {"mean_score": mean, "psi": drift.score.psi, "status": drift.score.status}
    outcomes = counts.outcomes.reweighted(bad_factor)
    if outcomes.weight.any():
        figures["bad_rate"] = outcomes.weight[:, woe.BAD].sum() / outcomes.weight.sum()
    if outcomes.has_both:
        figures["gini"] = gini_of(outcomes.by_score())
    return figures


def period_plot(table: pd.DataFrame, title: str = "Figures by period") -> Plot:
    """A panel for each measure, since they share no scale. The table's first column names the periods."""
    panels = {}
    for axis, names in _PANELS.items():
        if lines := {name: table[key].to_numpy(float) for key, name in names.items() if key in table}:
            panels[axis] = lines
    draw = partial(
        by_period, title=title, periods=table.iloc[:, 0].tolist(), panels=panels, limits={"Score PSI": WATCH}
    )
    return Plot(draw, (7.0, 1.2 + 1.6 * len(panels)))


def period_section(table: pd.DataFrame, note: str, tones: Mapping[str, Sequence[Tone | None]]) -> Section:
    figures = Table(
        table.rename(columns={"psi": "score PSI"}), formats={"score PSI": RATIO}, tones={**STATUS_TONES, **tones}
    )
    return Section("Periods", "Figures by period", note, [figures], ["periods"])


def period_grid(
    measure: str, features: list[str], cells: Mapping[str, Sequence[tuple[float, Tone | None]]], key: str
) -> Section:
    """`cells` has, for each period, the `measure` of each of the `features` and its tone, which `key` explains."""
    values = {period: [value for value, _ in column] for period, column in cells.items()}
    tones = {period: [tone for _, tone in column] for period, column in cells.items()}
    frame = pd.DataFrame({"characteristic": features, **values})
    grid = Table(frame, formats=dict.fromkeys(values, RATIO), tones=tones, frozen_columns=1)
    title = f"{measure} of each characteristic by period"
    return Section(f"{measure} by period", title, f"On the card's own bins. {key}", [grid])
