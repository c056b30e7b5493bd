"""What in a set of new rows needs a person. `apply` and `monitor` judge by the same rules."""

import math
from collections.abc import Iterator

import numpy as np
from scipy import special

from scorecard.binning.woe import BAD
from scorecard.card.card import Card
from scorecard.card.scale import default_probability
from scorecard.evaluation.counts import BinAndScoreCounts
from scorecard.evaluation.drift import Drift
from scorecard.evaluation.intervals import auc_variance
from scorecard.findings import Finding
from scorecard.fitting.score_counts import ScoreCounts
from scorecard.metrics.calibration import jeffreys
from scorecard.metrics.ranking import gini_of
from scorecard.monitoring.thresholds import MAX_NEUTRAL_SHARE
from scorecard.wording import counted

# The two tests on outcomes share a 1% chance of a false alert, as the PSIs do.
_SIGNIFICANCE = 0.005
# On fewer rows of a class, both tests raise more false alerts than that.
_FEWEST_OF_A_CLASS = 5


def input_alerts(card: Card, row_counts: BinAndScoreCounts, drift: Drift, max_psi: float) -> Iterator[Finding]:
    """Rows with no score, many rows with neutral points, and distributions that have shifted."""
    for item, unscored in zip(card.scorer.items_and_rules, row_counts.unscored.tolist(), strict=True):
        if unscored:
            text = f"{counted(unscored, 'row')} could not be scored: not a number, or out of range."
            yield Finding("unscored", text, item.name)
    for item, shift in zip(card.characteristics, drift.features, strict=True):
        neutral, usual = (
            each[: item.bins.size][np.array(item.falls_back)].sum() for each in (shift.actual, shift.expected)
        )
        # Rejects may fill a bin that no loan did. The run has reported that, so only a rise is news.
        limit = MAX_NEUTRAL_SHARE + (usual if card.baseline.applicants else 0)
        if round(neutral, 12) > limit:
            tail = f" That leaves out {shift.rare:.1%} with rare new levels." if shift.rare else ""
            text = f"{neutral:.1%} of rows fell back to neutral points, over the limit of {limit:.0%}."
            yield Finding("neutral_points", text + tail, item.name)
    for shift in sorted(drift.shifts, key=lambda shift: -shift.psi):
        if shift.exceeds(max_psi):
            text = f"PSI {shift.psi:.3f} is above --max-psi {max_psi:g}. {shift.largest_move}"
            yield Finding("shifted", text, shift.name)


def gini_alert(outcomes: ScoreCounts, development_gini: float | None, min_ratio: float) -> Finding | None:
    """A Gini under `min_ratio` times that of development, and further below it than chance explains."""
    goods, bads = outcomes.effective_rows()
    if min(goods, bads) < _FEWEST_OF_A_CLASS or development_gini is None or development_gini <= 0 or not min_ratio:
        return None
    gini = float(gini_of(outcomes.by_score()))
    by_chance = -special.ndtri(_SIGNIFICANCE) * 2 * math.sqrt(auc_variance((1 + development_gini) / 2, goods, bads))
    if gini >= min(min_ratio * development_gini, development_gini - by_chance):
        return None
    text = (
        f"Gini fell from {development_gini:.3f} in development to {gini:.3f}, which is under --min-gini-ratio "
        f"{min_ratio:g} of it."
    )
    return Finding("gini_collapsed", text)


def pd_alert(card: Card, outcomes: ScoreCounts, max_ratio: float) -> Finding | None:
    """Odds of bad above `max_ratio` times those of the mean PD, and above them by Jeffreys' test."""
    if outcomes.effective_rows()[BAD] < _FEWEST_OF_A_CLASS:
        return None
    pds, weight = default_probability(card.pd_scale, outcomes.scores), outcomes.weight.sum(axis=1)
    predicted, observed = weight @ pds / weight.sum(), min(outcomes.weight[:, BAD].sum() / weight.sum(), 1)
    # The test counts rows: as many as give the weighted bad rate its true variance.
    residuals = np.column_stack([pds, 1 - pds]) ** 2
    rows = weight.sum() * (outcomes.weight * residuals).sum() / (outcomes.squares * residuals).sum()
    material = observed * (1 - predicted) / max_ratio > predicted * (1 - observed)
    if not material or jeffreys(rows, rows * observed, predicted) >= _SIGNIFICANCE:
        return None
    text = (
        f"The bad rate is {observed:.1%} and the mean PD only {predicted:.1%}: the odds of bad are over "
        f"--max-odds-ratio {max_ratio:g} times those predicted."
    )
    return Finding("pd_too_low", text)
