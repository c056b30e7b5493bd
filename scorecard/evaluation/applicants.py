"""Scored applicants, row by row: what segments, fair-lending groups and the benchmark are all counted from."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np

from scorecard.card.policy import APPROVE
from scorecard.card.scorer import Scorer
from scorecard.columns import Floats, Ints, Mask
from scorecard.data.table import Chunk


@dataclass(frozen=True)
class Decided:
    """Some rows with a card's score and decision. `known` marks those with an outcome.

    A subclass adds arrays whose last axis is the rows.
    """

    score: Ints
    approved: Mask
    knocked_out: Mask
    bad: Mask
    known: Mask
    weight: Floats

    @classmethod
    def beside(cls, rows: "Decided", **added: Any) -> Self:
        """The same rows, with the arrays that this class adds."""
        return cls(**{field.name: getattr(rows, field.name) for field in fields(Decided)}, **added)

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        names = [field.name for field in fields(cls)]
        return cls(**{name: np.concatenate([getattr(part, name) for part in parts], axis=-1) for name in names})

    def take(self, rows: Mask) -> Self:
        return type(self)(**{field.name: getattr(self, field.name).compress(rows, axis=-1) for field in fields(self)})


@dataclass(frozen=True)
class Applicants(Decided):
    """A chunk's rows under a card. `codes` has a row for each characteristic."""

    codes: Ints
    scored: Mask

    @classmethod
    def of(
        cls, scorer: Scorer, codes: list[Ints], rules: list[Ints], bad: Mask, known: Mask, weight: Floats | None
    ) -> Self:
        """Approved is the card's own decision, so a referral is no approval."""
        score, has_score = scorer.add_up(codes), ~scorer.unscored(codes, rules)
        weights = np.ones(len(bad)) if weight is None else weight
        knocked_out = scorer.knocked_out(rules)
        if knocked_out is None:
            knocked_out = np.zeros(len(bad), bool)
        passes = scorer.decisions.places(score) == scorer.decisions.names.index(APPROVE)
        approved, scored = has_score & passes & ~knocked_out, has_score & (weights > 0)
        return cls(score, approved, knocked_out, bad & known, known, weights, np.array(codes), scored)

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
