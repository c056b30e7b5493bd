"""The card's exclusions on new rows, so that these are compared with the baseline like for like.

A rule that sets the development sample's window, by date or by months on book, would hide the new business that
monitoring is for. So one that reads a date is skipped, and so is one that takes far more rows than it did then.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from scorecard.card.baseline import Exclusion
from scorecard.card.card import Card
from scorecard.columns import Floats, Mask
from scorecard.data.formulas import Calculation
from scorecard.data.parsing.numbers import NumberFormat
from scorecard.data.scoring_input import ScoringInput
from scorecard.data.sources.base import Batch
from scorecard.engines.local import Engine
from scorecard.findings import Finding
from scorecard.wording import counted, listed

# A rule may take this many times its share in development, plus this margin.
_GROWTH, _MARGIN = 2, 0.05


@dataclass(frozen=True)
class RowFilter:
    """The exclusions that apply to a file."""

    rules: Sequence[Exclusion]
    number_format: NumberFormat

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(column.name for rule in self.rules for column in rule.columns))

    def kept(self, batch: Batch) -> Batch:
        return batch.take(np.flatnonzero(~self.picked(batch).any(axis=0))) if self.rules else batch

    def picked(self, batch: Batch) -> Mask:
        """For each rule, the rows that it is the first to pick."""
        left, picked = np.ones(len(batch), bool), []
        for rule in self.rules:
            derived = {each.name: each for each in rule.derived or ()}
            picked.append(left & Calculation(derived, batch, self.number_format).holds(rule))
            left &= ~picked[-1]
        return np.array(picked)

    def counts(self, batch: Batch) -> Floats:
        """The batch's rows, then those that each rule takes."""
        return np.append(len(batch), self.picked(batch).sum(axis=1))


def row_filter(card: Card, rows: ScoringInput, engine: Engine) -> tuple[RowFilter, list[Finding]]:
    """Also what each rule did, or why it was skipped."""
    rules, findings = [], []

    def skip(rule: Exclusion, why: str) -> None:
        findings.append(Finding("exclusion_skipped", f"The exclusion {rule.name} is not applied: {why}."))

    for rule in card.baseline.exclusions or ():
        if absent := [column.name for column in rule.columns if column.name not in rows.source]:
            skip(rule, f"the file has no {listed(absent)}")
        elif any(column.kind == "date" for column in rule.columns):
            skip(rule, "it reads a date, so it could hide new business")
        else:
            rules.append(rule)
    while rules:
        chosen = RowFilter(rules, rows.number_format)
        batches = rows.source.work_for(engine, chosen.columns)
        read, *counts = sum(engine.run(chosen.counts, batches), np.zeros(len(rules) + 1)).astype(int).tolist()
        taken = list(zip(rules, counts, strict=True))
        # Without the first such rule, the later ones meet other rows and are counted again.
        if grown := next(((rule, count) for rule, count in taken if _too_many(count, read, rule.share)), None):
            rule, count = grown
            skip(rule, f"it would take {count / read:.0%} of the rows, against {rule.share:.0%} in development")
            rules = [each for each in rules if each is not rule]
            continue
        texts = [f"{counted(count, 'row')} left out: the exclusion {rule.name}." for rule, count in taken if count]
        findings += [Finding("rows_left_out", text) for text in texts]
        break
    return RowFilter(rules, rows.number_format), findings


def _too_many(count: int, read: int, share_then: float) -> bool:
    return 0 < count == read or count > read * (_GROWTH * share_then + _MARGIN)
