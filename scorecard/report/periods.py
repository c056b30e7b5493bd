"""Figures by period, as the reports of a run and of monitoring show them."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from scorecard.binning import woe
from scorecard.evaluation.counts import BinAndScoreCounts
from scorecard.evaluation.drift import Drift
from scorecard.metrics.ranking import gini_of
from scorecard.report.columns import RATIO
from scorecard.report.content import Section, Table, Tone
from scorecard.report.plots.drawing import Plot, by_period

STATUS_TONES = {"status": {"stable": Tone.GOOD, "too few rows": Tone.MUTED, "watch": Tone.CAUTION, "shifted": Tone.BAD}}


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


def period_plot(table: pd.DataFrame) -> Plot:
    names = {"gini": "Gini", "bad_rate": "Bad rate", "psi": "Score PSI"}
    lines = {name: table[key].to_numpy() for key, name in names.items() if key in table}
    return Plot(partial(by_period, title="Figures by period", periods=table["period"].tolist(), lines=lines))


def period_sections(
    table: pd.DataFrame, note: str, measure: str, values: Mapping[str, Sequence[float]], features: list[str]
) -> Iterator[Section]:
    """`values` has, for each period, the `measure` of each of the `features`."""
    figures = Table(table.rename(columns={"psi": "score PSI"}), formats={"score PSI": RATIO}, tones=STATUS_TONES)
    yield Section("Periods", "Figures by period", note, [figures], ["periods"])
    grid = Table(pd.DataFrame({"characteristic": features, **values}), main=True, formats=dict.fromkeys(values, RATIO))
    title = f"{measure} of each characteristic by period"
    yield Section(f"{measure} by period", title, "On the card's own bins.", [grid])
