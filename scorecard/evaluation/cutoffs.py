"""What each cut-off would do."""

import numpy as np
import pandas as pd

from scorecard.card.card import Card
from scorecard.card.scale import default_probability
from scorecard.columns import Ints
from scorecard.evaluation.performance import decision_figures
from scorecard.fitting.score_counts import ScoreCounts

_ROWS = 40


def cutoff_table(card: Card, counts: ScoreCounts, cutoffs: Ints | None = None) -> pd.DataFrame:
    """Unless they are given: round cut-offs over the range of scores, and the card's own."""
    of_all = counts.applicants.by_score()
    low, high = int(-of_all.risk[0]), int(-of_all.risk[-1])
    step = next(size * 10**power for power in range(9) for size in (1, 2, 5) if size * 10**power * _ROWS >= high - low)
    if cutoffs is None:
        cutoffs = np.union1d(np.arange(low // step, high // step + 2) * step, [card.cutoff])
    figures = decision_figures(counts.confusion(cutoffs), card)
    if counts.rejects:
        figures["approval_rate"] = counts.approval_rate(cutoffs)
    # With no one approved, or no one declined, these have no value; 0 would draw a false cliff.
    decided, reached = counts.decided.by_score(), np.maximum(cutoffs, counts.lowest)
    figures["approved_bad_rate"][reached > -decided.risk[-1]] = np.nan
    figures["precision"][reached <= -decided.risk[0]] = np.nan
    return pd.DataFrame({"cutoff": cutoffs, "pd": default_probability(card.pd_scale, cutoffs), **figures})
