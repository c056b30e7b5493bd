"""What each cut-off would do, and what the card's own policy does."""

from functools import partial

import numpy as np
import pandas as pd

from scorecard.binning.woe import BAD
from scorecard.card.card import Card
from scorecard.card.policy import RULE_HOLDS
from scorecard.card.scale import default_probability
from scorecard.card.scorer import Scorer
from scorecard.columns import Floats, Ints
from scorecard.data.table import Chunk, Table
from scorecard.evaluation.bands import ScoreBands
from scorecard.evaluation.performance import decision_figures
from scorecard.fitting.score_counts import ScoreCounts

_ROWS = 40
BY_RULE = "decline by rule"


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


def decision_table(card: Card, counts: ScoreCounts) -> pd.DataFrame:
    """Each decision's share of all applicants, and the bad rate of the loans among them."""
    ladder, everyone = card.scorer.decisions, counts.applicants
    places = ladder.places(counts.scores)
    parts = {
        name: (everyone.passed.weight[places == place], counts.passed.weight[places == place])
        for place, name in enumerate(ladder.names)
    }
    if counts.knocked_out and everyone.knocked_out:
        parts[BY_RULE] = everyone.knocked_out.weight, counts.knocked_out.weight
    rows = [(name, applicants.sum(), loans.sum(), loans[:, BAD].sum()) for name, (applicants, loans) in parts.items()]
    table = pd.DataFrame(rows, columns=["decision", "share", "rows", "bads"])
    return table.assign(share=table["share"] / everyone.weight.sum(), bad_rate=table["bads"] / table["rows"])


def gains_table(card: Card, counts: ScoreCounts) -> pd.DataFrame:
    """By band of the score, best first. Lift is the bad rate of a band and all below it, over that of all rows."""
    bands = ScoreBands.of(card)
    table = pd.DataFrame({"band": bands.labels})
    table["good"], table["bad"] = (bands.add_up(counts.scores, weight) for weight in counts.weight.T)
    table = table[table["good"] + table["bad"] > 0][::-1].reset_index(drop=True)
    good, bad, rows = table["good"], table["bad"], table["good"] + table["bad"]
    return table.assign(
        bad_rate=bad / rows,
        odds=good / bad.where(bad > 0),
        cumulative_rows=rows.cumsum() / rows.sum(),
        cumulative_good=good.cumsum() / good.sum(),
        cumulative_bad=bad.cumsum() / bad.sum(),
        cumulative_odds=good.cumsum() / bad.cumsum().where(bad.cumsum() > 0),
        lift=bad[::-1].cumsum() / rows[::-1].cumsum() / (bad.sum() / rows.sum()),
    )


def rule_table(card: Card, table: Table) -> pd.DataFrame:
    """The share of all applicants for whom each knock-out rule holds, and the bad rate of the loans among them."""
    count = partial(_count_rules, scorer=card.scorer)
    loans = table.total(count) * [1, card.baseline.bad_factor]
    applicants = (loans + table.rejects.total(count) if table.rejects else loans).sum(axis=1)
    rules = [(rule.name, rule.expression, rule.reason) for rule in card.knock_outs]
    frame = pd.DataFrame(rules, columns=["rule", "declines where", "reason"])
    frame = frame.assign(share=applicants[:-1] / applicants[-1], rows=loans[:-1].sum(axis=1), bads=loans[:-1, BAD])
    return frame.assign(bad_rate=frame["bads"] / frame["rows"])


def _count_rules(chunk: Chunk, scorer: Scorer) -> Floats:
    """The goods and bads for whom each rule holds, then all of them."""
    masks = [*(codes == RULE_HOLDS for codes in scorer.rules_parsed(chunk.column)), np.ones(len(chunk), bool)]
    return np.array([np.bincount(chunk.bad[mask], chunk.weights()[mask], 2) for mask in masks], float)
