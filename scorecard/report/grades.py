"""The master scale and its back-test, as the reports of a run and of monitoring show them."""

from collections.abc import Iterator

import pandas as pd

from scorecard.evaluation.grades import SIGNIFICANT, BackTest
from scorecard.report.calibration import too_low_tones
from scorecard.report.columns import FINE_PERCENT, WHOLE
from scorecard.report.content import BarChart, Section, Table


def grades_sections(test: BackTest | None, rows: str) -> Iterator[Section]:
    if test is None:
        return
    note = (
        f"{rows}. A Jeffreys p-value under {SIGNIFICANT} (amber) says that the mean PD is too low. Among many grades "
        "one may be amber by chance, which the findings allow for."
    )
    grades = test.grades.rename(columns={"max_pd": "highest PD", "lowest_score": "lowest score"})
    chart = BarChart("Mean PD and bad rate by grade", "grade", ["predicted", "observed"], "0.0%", most_rows=len(grades))
    book = pd.DataFrame([test.book]).drop(columns="share")
    formats = {"highest PD": FINE_PERCENT, "lowest score": WHOLE}
    tables = [
        Table(grades, formats=formats, tones=too_low_tones(grades), charts=[chart]),
        Table(book, "The whole book", tones=too_low_tones(book)),
    ]
    yield Section("Grades", "The master scale and its back-test", note, tables)
