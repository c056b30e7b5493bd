"""Scored applicants, row by row: what segments, fair-lending groups and the benchmark are all counted from."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow.compute as pc

from scorecard.card.policy import APPROVE
from scorecard.card.scorer import Scorer
from scorecard.columns import Floats, Ints, Mask
from scorecard.data.table import Chunk


@dataclass(frozen=True)
class Applicants:
    """Some rows under a card. `codes` has a row for each characteristic, and `known` marks those with an outcome."""

    codes: Ints
    score: Ints
    scored: Mask
    approved: Mask
    knocked_out: Mask
    bad: Mask
    known: Mask
    weight: Floats

    @classmethod
    def of(
        cls, scorer: Scorer, codes: list[Ints], rules: list[Ints], bad: Mask, known: Mask, weight: Floats | None
    ) -> Self:
        """Approved is the card's own decision, so a referral is no approval."""
        decision = scorer.results(codes, rules, reasons=False)["decision"]
        approved = pc.equal(decision, APPROVE).fill_null(False).to_numpy()
        weights = np.ones(len(bad)) if weight is None else weight
        scored = ~scorer.unscored(codes, rules) & (weights > 0)
        knocked_out = scorer.knocked_out(rules)
        if knocked_out is None:
            knocked_out = np.zeros(len(bad), bool)
        return cls(np.array(codes), scorer.add_up(codes), scored, approved, knocked_out, bad & known, known, weights)

    @classmethod
    def of_chunk(cls, scorer: Scorer, chunk: Chunk, *, known: bool, bad_factor: float) -> Self:
        """Loans or rejects of development, weighted to the population's mix of classes."""
        weight = chunk.weights() * np.where(chunk.bad, bad_factor, 1)
        codes, rules = scorer.code_parsed(chunk.column), scorer.rules_parsed(chunk.column)
        return cls.of(scorer, codes, rules, chunk.bad, np.full(len(chunk), known), weight)


def approved_at_rate(score: Floats | Ints, weight: Floats, rate: float, knocked_out: Mask | bool = False) -> Floats:
    """How much of each row is approved when the best scores are, up to this share. Ties at the edge share alike.

    Rows that are `knocked_out` come last, so that any score is judged under the same rules as the card.
    """
    index = np.unique(np.where(knocked_out, np.inf, -score), return_inverse=True)[1]
    at_score = np.bincount(index, weight)
    room = rate * weight.sum() - (np.cumsum(at_score) - at_score)
    return np.clip(np.round(room / at_score, 9), 0, 1)[index]
