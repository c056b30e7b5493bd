"""How far a set of rows has moved from a card's training population."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from scorecard.card.card import Card
from scorecard.columns import Floats
from scorecard.evaluation.bands import ScoreBands
from scorecard.evaluation.counts import BinAndScoreCounts
from scorecard.evaluation.rare_levels import with_tail_in_its_bins
from scorecard.metrics.stability import psi_by_chance, psi_parts

WATCH, SHIFTED = 0.1, 0.25
_FALSE_ALERTS = 0.01
# The labels of the two codes that follow the bins.
_INVALID = ["Not a number", "Out of range"]


@dataclass(frozen=True)
class Shift:
    """One distribution then and now, as shares. `points` is how far its change moved the mean score."""

    name: str
    labels: list[str]
    expected: Floats
    actual: Floats
    parts: Floats
    by_chance: float
    points: float
    rare: float = 0.0
    """The share of rows whose level is unseen, but which `actual` counts with the rare levels of training."""

    @property
    def psi(self) -> float:
        return float(self.parts.sum())

    def exceeds(self, limit: float) -> bool:
        """Above the limit, and above what sampling noise gives on so few rows."""
        return self.psi > max(limit, self.by_chance)

    @property
    def status(self) -> str:
        if self.exceeds(WATCH):
            return "shifted" if self.exceeds(SHIFTED) else "watch"
        return "too few rows" if self.psi > WATCH else "stable"

    @property
    def largest_move(self) -> str:
        top = int(self.parts.argmax())
        return (
            f'The bin "{self.labels[top]}" went from {self.expected[top]:.1%} to {self.actual[top]:.1%} of rows; in '
            f"all, the mean score moved by {self.points:+z.1f} points."
        )

    def table(self) -> pd.DataFrame:
        table = pd.DataFrame({"bin": self.labels, "expected": self.expected, "actual": self.actual, "psi": self.parts})
        return table[(self.expected > 0) | (self.actual > 0)]


@dataclass(frozen=True)
class Drift:
    """The shift of the score and of each characteristic. `score` is None where no row could be scored."""

    score: Shift | None
    features: list[Shift]

    @property
    def shifts(self) -> list[Shift]:
        return [*filter(None, [self.score]), *self.features]


def measure_drift(card: Card, row_counts: BinAndScoreCounts, bad_factor: float = 1.0) -> Drift:
    """`bad_factor` brings rows of an oversampled file back to the population's mix."""
    new_rows = max(row_counts.effective_rows, 1)
    rows = (card.baseline.effective_rows, new_rows)
    # An alert on any of the distributions stops a job, so the chance of a false one is shared among them.
    level = 1 - _FALSE_ALERTS / (len(card.characteristics) + 1)
    features = []
    for item, table, counts, rare in zip(
        card.characteristics, card.scorer.tables, row_counts.bins, row_counts.rare, strict=True
    ):
        expected, found = np.append(card.population(item), np.zeros(len(_INVALID))), counts @ [1, bad_factor]
        valid = found[: item.bins.size]
        moved = valid @ item.points / valid.sum() - expected @ table.points if valid.any() else 0.0
        actual = with_tail_in_its_bins(card, item, found, rare @ [1, bad_factor], new_rows)
        shift = _shift(item.name, item.bins.labels + _INVALID, expected, actual, rows, level, moved)
        features.append(replace(shift, rare=float((found - actual)[item.bins.unseen] / found.sum())))
    weight = row_counts.scores.weight @ [1, bad_factor]
    if not weight.any():
        return Drift(None, features)
    bands, scores = ScoreBands.of(card), row_counts.scores.scores
    moved = np.average(scores, weights=weight) - np.average(card.baseline.scores, weights=card.baseline.population)
    actual = bands.add_up(scores, row_counts.scores_with_tail.weight @ [1, bad_factor])
    return Drift(_shift("Score", bands.labels, bands.training, actual, rows, level, moved), features)


def _shift(
    name: str,
    labels: list[str],
    expected: Floats,
    actual: Floats,
    rows: tuple[float, float],
    level: float,
    moved: float,
) -> Shift:
    # An empty bin counts as half a row, which keeps PSI finite and in proportion to the evidence.
    training_rows, new_rows = rows
    floors = (min(0.5 / training_rows, 1e-3), 0.5 / max(new_rows, 10))
    parts = psi_parts(expected, actual, floors)
    bins = int(np.count_nonzero((expected > 0) | (actual > 0)))
    return Shift(
        name,
        labels,
        expected / expected.sum(),
        actual / actual.sum(),
        parts,
        psi_by_chance(bins, *rows, level),
        float(moved),
    )
