"""Calibration, as the reports of a run and of monitoring show it."""

from functools import partial

import pandas as pd

from scorecard.evaluation.bands import Calibration
from scorecard.evaluation.grades import SIGNIFICANT
from scorecard.report.columns import P_VALUE, RATIO
from scorecard.report.content import Section, Table, Tone
from scorecard.report.plots import drawing


def calibration_section(calibration: Calibration, rows: str) -> Section:
    note = (
        f"{rows}, in bands of the training scores' deciles. A Jeffreys p-value under 0.05 (amber) says that the "
        "band's PD is too low; a Hosmer–Lemeshow p-value under 0.05, that PDs and bad rates differ."
    )
    bands = calibration.table.rename(columns={"band": "score band"})
    tests = {
        "Hosmer–Lemeshow chi-square": calibration.hosmer_lemeshow,
        "Hosmer–Lemeshow p-value": calibration.p_value,
        "Herfindahl index of the bands": calibration.herfindahl,
    }
    tables = [
        Table(bands, tones=too_low_tones(bands)),
        Table(pd.DataFrame(tests.items(), columns=["test", "value"]), row_formats=["0.00", P_VALUE, RATIO]),
    ]
    return Section("Calibration", "Predicted against observed bad rate", note, tables, ["calibration"])


def too_low_tones(table: pd.DataFrame) -> dict[str, list[Tone | None]]:
    """Amber for the bands or grades whose PD is too low by Jeffreys' test."""
    tones = [Tone.CAUTION if p_value < SIGNIFICANT else None for p_value in table["jeffreys_p_value"]]
    return dict.fromkeys(("observed", "jeffreys_p_value"), tones)


def calibration_plot(calibration: Calibration, title: str) -> drawing.Plot:
    predicted, observed, p_value = calibration.table[["predicted", "observed", "jeffreys_p_value"]].to_numpy().T
    too_low = p_value < SIGNIFICANT
    return drawing.Plot(
        partial(drawing.calibration, title=title, predicted=predicted, observed=observed, too_low=too_low)
    )
