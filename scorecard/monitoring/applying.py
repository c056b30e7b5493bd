"""Scoring a batch for a file of scores, and the counts that say whether those can be trusted."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from scorecard.binning.bins import MISSING
from scorecard.card.card import Card
from scorecard.card.policy import APPROVE, DECLINE, REFER
from scorecard.card.scorer import Scorer
from scorecard.columns import Ints
from scorecard.data.parsing.arrow import is_text
from scorecard.data.parsing.categories import parse_categories
from scorecard.data.parsing.numbers import DecimalHints, NumberFormat
from scorecard.data.schema import Failures
from scorecard.data.sources.base import Batch
from scorecard.evaluation.counts import BinAndScoreCounts, Observed, count_rows, rare_in_batch
from scorecard.evaluation.drift import measure_drift
from scorecard.findings import Finding, by_level
from scorecard.monitoring.alerts import input_alerts
from scorecard.monitoring.validation import invalid_values
from scorecard.wording import counted


class Scored(NamedTuple):
    """Counts of the rows that have been through the card. Every row weighs 1."""

    row_counts: BinAndScoreCounts
    decimal_hints: dict[str, DecimalHints]
    failures: Failures
    untested: Ints
    """For each knock-out rule, the rows on which a missing value kept it from being tested."""

    def summary(self, card: Card) -> list[str]:
        by_score = self.row_counts.scores
        scored, decisions = int(by_score.weight.sum()), card.scorer.decisions
        places, passed = decisions.places(by_score.scores), by_score.passed.weight.sum(axis=1)
        rows_with = {name: int(passed[places == place].sum()) for place, name in enumerate(decisions.names)}
        by_rule = scored - int(passed.sum())
        parts = [f"{rows_with[APPROVE]:,} approved"]
        if REFER in rows_with:
            parts.append(f"{rows_with[REFER]:,} referred")
        parts.append(f"{rows_with[DECLINE] + by_rule:,} declined" + (f" ({by_rule:,} by a rule)" if by_rule else ""))
        lines = [f"Scored {scored:,} of {counted(self.row_counts.rows, 'row')}: {', '.join(parts)}."]
        for table, counts in zip(card.scorer.tables, self.row_counts.bins, strict=True):
            lines += [
                f"- {flag} ({counted(int(rows), 'row')})"
                for flag, rows in zip(table.flags, counts.sum(axis=1), strict=True)
                if flag and rows
            ]
        for rule, rows in zip(card.scorer.rules, self.untested.tolist(), strict=True):
            if rows:
                why = "a value is missing or a special code"
                lines.append(f"- {rule.name}: {why}, so it did not apply ({counted(rows, 'row')})")
        return lines

    def findings(self, card: Card, max_psi: float) -> list[Finding]:
        return by_level(input_alerts(card, self.row_counts, measure_drift(card, self.row_counts), max_psi))


def score_batch(
    batch: Batch, scorer: Scorer, number_format: NumberFormat, id_column: str | None, *, points: bool = False
) -> tuple[pa.Table, Scored]:
    coded = scorer.code(batch, number_format)
    table = scorer.results(coded.codes, coded.rules, reasons=True)
    if points:
        for item, each, codes in zip(scorer.items, scorer.tables, coded.codes, strict=True):
            column = pa.array(each.points.take(codes).astype(np.int64), mask=codes >= item.bins.not_a_number)
            table = table.append_column(f"points_{item.name}", column)
    if id_column:
        heading = f"{id_column}_id" if id_column in table.column_names else id_column
        table = table.add_column(0, heading, id_texts(batch.column(id_column)))
    no_outcome = np.zeros(len(table), bool)
    rows = Observed(
        coded.codes,
        no_outcome,
        no_outcome,
        None,
        rare_in_batch(scorer, coded.codes, batch, number_format, coded.worked.columns),
        coded.rules,
    )
    failures = invalid_values(batch, scorer, coded, number_format)
    untested = np.array([(codes == MISSING).sum() for codes in coded.rules], int)
    return table, Scored(count_rows(scorer, rows), coded.decimal_hints, failures, untested)


def id_texts(raw: pa.Array) -> pa.Array:
    """Always text, so that 007 stays 007 and every batch has one type."""
    raw = raw.dictionary_decode() if pa.types.is_dictionary(raw.type) else raw
    if is_text(raw.type) or pa.types.is_integer(raw.type):
        return pc.utf8_trim_whitespace(raw.cast(pa.string()))
    return parse_categories(raw).decode()
