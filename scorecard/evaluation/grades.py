"""The back-test of each grade's PD, and of the whole book's."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from scorecard.card.card import Card
from scorecard.evaluation.bands import band_figures
from scorecard.findings import Finding
from scorecard.fitting.score_counts import ScoreCounts

SIGNIFICANT = 0.05


@dataclass(frozen=True)
class BackTest:
    """A row for each grade, best first, and the same figures for the `book`. A grade with no rows has no rates."""

    grades: pd.DataFrame
    book: dict[str, float]

    def figures(self) -> dict[str, Any]:
        grades = self.grades.astype(object).where(self.grades.notna(), None)
        return {"grades": grades.set_index("grade").to_dict("index"), "book": self.book}

    def findings(self) -> Iterator[Finding]:
        """The tests share the 5% chance of a false alarm, or a long master scale would nearly always raise one."""
        tested = {f"grade {row['grade']}": row for row in self.grades.dropna(subset="observed").to_dict("records")}
        tested["the whole book"] = self.book
        failed = [
            f"{name} ({row['observed']:.2%} against {row['predicted']:.2%})"
            for name, row in tested.items()
            if row["jeffreys_p_value"] < SIGNIFICANT / len(tested)
        ]
        if failed:
            yield Finding("back_test", f"The bad rate is above the mean PD, beyond chance, in {'; '.join(failed)}.")


def back_test(card: Card, counts: ScoreCounts) -> BackTest | None:
    """None unless the card has grades and some outcome is known."""
    if not (card.grades and (ladder := card.scorer.grades) and counts.weight.any()):
        return None
    lowest = [score for score, _ in ladder.steps]
    scale = pd.DataFrame(
        {
            "grade": ladder.names,
            "max_pd": [grade.max_pd for grade in card.grades],
            "lowest_score": pd.Series([*lowest, None], dtype=object),
        }
    )
    by_grade = band_figures(card, counts, ladder.places(counts.scores)).drop(columns="worth")
    book = band_figures(card, counts, np.zeros(len(counts.scores), int)).drop(columns="worth")
    table = scale.join(by_grade).fillna({"rows": 0, "bads": 0, "share": 0})
    return BackTest(table, {name: float(value) for name, value in book.iloc[0].items()})
