"""Fitting a card's PD to new outcomes."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from scorecard.binning.woe import BAD
from scorecard.card.scale import Recalibration, Scale, factor, offset
from scorecard.columns import Floats
from scorecard.errors import DataError
from scorecard.fitting.score_counts import ScoreCounts

FEWEST_OF_A_CLASS = 30
_Z_95 = 1.96


def recalibration(counts: ScoreCounts, scale: Scale, title: str) -> Recalibration:
    """The logistic regression of the outcome on the scale's log-odds. `title` names the rows."""
    goods, bads = counts.effective_rows()
    if min(goods, bads) < FEWEST_OF_A_CLASS:
        raise DataError(
            f"{title} has the worth of {goods:,.0f} goods and {bads:,.0f} bads, and a PD is not recalibrated on fewer "
            f"than {FEWEST_OF_A_CLASS} of each."
        )
    design = np.column_stack([np.ones(len(counts.scores)), (offset(scale) - counts.scores) / factor(scale)])
    rows, bad = counts.weight.sum(axis=1) / counts.weight.sum(), counts.weight[:, BAD] / counts.weight.sum()

    def loss(line: Floats) -> tuple[float, Floats]:
        log_odds = design @ line
        return rows @ np.logaddexp(0, log_odds) - bad @ log_odds, (rows * expit(log_odds) - bad) @ design

    def information(line: Floats) -> Floats:
        pds = expit(design @ line)
        return design.T * (rows * pds * (1 - pds)) @ design

    line = minimize(loss, [0, 1], jac=True, hess=information, method="trust-exact", options={"gtol": 1e-11}).x
    worth = counts.weight.sum() ** 2 / counts.squares.sum()
    error = np.sqrt(np.linalg.pinv(information(line) * worth)[1, 1])
    if np.count_nonzero(rows) < 2 or not line[1] > _Z_95 * error:
        raise DataError(
            f"In {title}, the bad rate can't be shown to fall steadily as the score rises, so no PD can be fitted to "
            "the score. Check the outcomes, or redevelop the card."
        )
    return Recalibration(intercept=round(line[0], 6), slope=round(line[1], 6))
