"""The card's exclusions on new rows, so that these are compared with the baseline like for like.

A rule that sets the development sample's window, by date or by months on book, would hide the new business that
monitoring is for. So one that takes far more rows than it did then is skipped. So is one that reads a date, unless it
takes the very share that it did then, as in the development file itself.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from scorecard.card.baseline import Exclusion
from scorecard.card.card import Card
from scorecard.columns import Floats, Mask
from scorecard.data.formulas import Calculation
from scorecard.data.parsing.numbers import NumberFormat
from scorecard.data.scoring_input import ScoringInput
from scorecard.data.sources.base import Batch
from scorecard.engines.local import Engine
from scorecard.findings import Finding
from scorecard.metrics.stability import psi
from scorecard.wording import counted, listed

# A rule's share may always grow by this margin. Beyond it, the PSI of rows taken and kept must be stable.
_MARGIN, _STABLE_PSI = 0.05, 0.1
# A card records each share to six decimals.
_SAME_SHARE = 1e-6


@dataclass(frozen=True)
class RowFilter:
    """The exclusions that apply to a file, and the test for its `rejects` if it has the columns for that."""

    rules: Sequence[Exclusion]
    number_format: NumberFormat
    rejects: Exclusion | None = None

    @property
    def columns(self) -> list[str]:
        rules = filter(None, [*self.rules, self.rejects])
        return list(dict.fromkeys(column.name for rule in rules for column in rule.columns))

    def real_outcomes(self, batch: Batch, target: str) -> pa.Array:
        """The target's column, blank for the rejects."""
        raw = batch.column(target)
        return raw.take(pa.array(np.arange(len(raw)), mask=self._holds(self.rejects, batch))) if self.rejects else raw

    def _holds(self, rule: Exclusion, batch: Batch) -> Mask:
        derived = {each.name: each for each in rule.derived or ()}
        return Calculation(derived, batch, self.number_format).holds(rule)

    def kept(self, batch: Batch) -> Batch:
        return batch.take(np.flatnonzero(~self.picked(batch).any(axis=0))) if self.rules else batch

    def picked(self, batch: Batch) -> Mask:
        """For each rule, the rows that it is the first to pick."""
        left, picked = np.ones(len(batch), bool), []
        for rule in self.rules:
            picked.append(left & self._holds(rule, batch))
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
        else:
            rules.append(rule)
    while rules:
        chosen = RowFilter(rules, rows.number_format)
        batches = rows.source.work_for(engine, chosen.columns)
        read, *counts = sum(engine.run(chosen.counts, batches), np.zeros(len(rules) + 1)).astype(int).tolist()
        taken = list(zip(rules, counts, strict=True))
        # Without the first such rule, the later ones meet other rows and are counted again.
        doubts = [(rule, why) for rule, count in taken if count and (why := _doubt(rule, count / read))]
        if doubts:
            rule, why = doubts[0]
            skip(rule, why)
            rules = [each for each in rules if each is not rule]
            continue
        texts = [f"{counted(count, 'row')} left out: the exclusion {rule.name}." for rule, count in taken if count]
        findings += [Finding("rows_left_out", text) for text in texts]
        break
    rejects = card.baseline.rejects
    if rejects and not all(column.name in rows.source for column in rejects.columns):
        rejects = None
    return RowFilter(rules, rows.number_format, rejects), findings


def _doubt(rule: Exclusion, share: float) -> str:
    """Why a rule that would take this share of the rows must be skipped; empty if it need not be."""
    if abs(share - rule.share) < _SAME_SHARE:
        return ""
    if any(column.kind == "date" for column in rule.columns):
        return "it reads a date, so it could hide new business"
    shifted = psi([rule.share, 1 - rule.share], [share, 1 - share]) > _STABLE_PSI
    if share == 1 or (share > rule.share + _MARGIN and shifted):
        return f"it would take {share:.0%} of the rows, against {rule.share:.0%} in development"
    return ""
