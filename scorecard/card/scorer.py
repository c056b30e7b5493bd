"""The one way to score: bins to points, points to a score, a score to a PD, a decision and reasons."""

import math
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import zip_longest
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from scorecard.card.characteristic import Characteristic
from scorecard.card.coding import bin_codes
from scorecard.card.deriving import Deriver, Worked
from scorecard.card.points_table import PointsTable, combined_flags
from scorecard.card.policy import DECLINE, RULE_HOLDS, Ladder
from scorecard.card.reasons import REASONS, Reasons
from scorecard.card.scale import Scale, default_probability
from scorecard.columns import Column, Ints, Mask, Text, look_up
from scorecard.data.parsing.arrow import from_cells
from scorecard.data.parsing.numbers import DecimalHints, NumberFormat, was_float32
from scorecard.data.scoring_input import ScoringInput
from scorecard.data.sources.base import Batch
from scorecard.data.sources.frame import FrameSource
from scorecard.engines.local import LocalEngine
from scorecard.errors import DataError, ScorecardWarning
from scorecard.expressions.expression import Derived
from scorecard.labels import category_label, name_key
from scorecard.options import ReadOptions
from scorecard.wording import listed, shown


@dataclass(frozen=True)
class Coded:
    """A batch's codes for each characteristic and knock-out rule, and what its numbers said about the decimal mark."""

    codes: list[Ints]
    decimal_hints: dict[str, DecimalHints]
    worked: Worked
    rules: list[Ints]


class Scorer:
    """A card made ready to score. A row's code for a characteristic is its bin, or else why it has no score."""

    def __init__(
        self,
        items: Sequence[Characteristic],
        averages: Sequence[float],
        scale: Scale,
        decisions: Ladder,
        reading: ReadOptions,
        derived: Sequence[Derived] = (),
        rules: Sequence[Characteristic] = (),
        grades: Ladder | None = None,
    ) -> None:
        self.items, self.scale, self.reading = items, scale, reading
        self.decisions, self.rules, self.grades = decisions, rules, grades
        self.tables = [PointsTable.of(item) for item in items]
        self.items_and_rules = [*items, *rules]
        self._all_tables = [*self.tables, *(PointsTable.of(rule, is_rule=True) for rule in rules)]
        self.reasons = Reasons(items, averages, rules)
        self.names = list(dict.fromkeys(column for item in self.items_and_rules for column in item.inputs))
        self.deriver = Deriver(derived)
        self.numeric = [item.name for item in items if item.bins.kind == "numeric"]
        self.number_format = NumberFormat.for_scoring(reading, reading.decimal)
        self.lowest = sum(int(table.points.min()) for table in self.tables)
        self.highest = sum(int(table.points.max()) for table in self.tables)

    def code_parsed(self, column: Callable[[str], Column]) -> list[Ints]:
        """The codes of rows that are already parsed and valid."""
        return [item.bins.codes(column(item.name)) for item in self.items]

    def rules_parsed(self, column: Callable[[str], Column]) -> list[Ints]:
        """The same for each knock-out rule."""
        return [rule.bins.codes(column(rule.name)) for rule in self.rules]

    @staticmethod
    def knocked_out(rules: Sequence[Ints]) -> Mask | None:
        """The rows for which any rule holds. None if there are no rules."""
        return np.logical_or.reduce([codes == RULE_HOLDS for codes in rules]) if rules else None

    def add_up(self, codes: Sequence[Ints]) -> Ints:
        score = np.zeros(len(codes[0]), np.int32)
        for table, code in zip(self.tables, codes, strict=True):
            score += look_up(table.points, code)
        return score

    def code(self, batch: Batch, number_format: NumberFormat) -> Coded:
        worked = self.deriver.work(batch.column, number_format)
        codes, hints = [], dict(worked.decimal_hints)
        for item in self.items:
            if item.made_from:
                codes.append(self._code_derived(item, worked))
            else:
                own, hints[item.name] = _code(item, batch.column(item.name), number_format)
                codes.append(own)
        return Coded(codes, hints, worked, [self._code_derived(rule, worked) for rule in self.rules])

    def _code_derived(self, item: Characteristic, worked: Worked) -> Ints:
        values = worked.columns[item.name]
        codes = (item.bins.codes(values) if isinstance(values, Text) else item.lookup.codes(values)).astype(np.int32)
        for faults, code in ((worked.outside, item.bins.out_of_range), (worked.unreadable, item.bins.not_a_number)):
            for column in self.deriver.behind[item.name]:
                if column.name in faults:
                    codes[faults[column.name]] = code
        return codes

    def unscored(self, codes: Sequence[Ints], rules: Sequence[Ints] = ()) -> Mask:
        pairs = zip(self.items_and_rules if rules else self.items, [*codes, *rules], strict=True)
        return np.logical_or.reduce([code >= item.bins.not_a_number for item, code in pairs])

    def results(self, codes: Sequence[Ints], rules: Sequence[Ints], *, reasons: bool) -> pa.Table:
        score, unscored = self.add_up(codes), self.unscored(codes, rules)
        mask = unscored if unscored.any() else None
        decisions = self.decisions.places(score)
        if rules:
            decisions[self.knocked_out(rules)] = self.decisions.names.index(DECLINE)
        columns = {
            "score": pa.array(score.astype(np.int64), mask=mask),
            "pd": pa.array(default_probability(self.scale, score), mask=mask),
            "decision": _texts(self.decisions.names, decisions, mask),
        }
        if self.grades:
            columns["grade"] = _texts(self.grades.names, self.grades.places(score), mask)
        if reasons:
            for name, priority in zip(REASONS, self.reasons.ranked([*codes, *rules]), strict=True):
                columns[name] = _texts(self.reasons.wordings, priority, unscored | (priority == 0))
        return pa.table(columns | {"flags": _texts(*combined_flags(self._all_tables, [*codes, *rules]), mask=None)})

    def score_frame(self, frame: Any, *, reasons: bool) -> pd.DataFrame:
        batches = ScoringInput.of(FrameSource(frame), self.reading, self.names).source.batches(self.names)
        scored = list(LocalEngine().run(partial(self._score_batch, reasons=reasons), batches))
        self._warn_of_doubt(sum((decimal_hints for _, decimal_hints in scored), DecimalHints()))
        tables = [table for table, _ in scored]
        table = pa.concat_tables(tables or [self._no_results(reasons=reasons)])
        scores = table.to_pandas(types_mapper={pa.int64(): pd.Int64Dtype()}.get)
        return scores.set_axis(frame.index) if isinstance(frame, pd.DataFrame) else scores

    def score_one(self, applicant: Mapping[str, Any], *, reasons: bool) -> dict[str, Any]:
        absent: list[str] = []
        if not all(name in applicant for name in self.names):
            applicant, absent = self._by_key(applicant)
        if self.deriver.derived:
            codes = self._codes_with_derived(applicant)
        else:
            codes = [self._code_one(item, applicant[item.name]) for item in self.items]
        score, flags, scored = 0, [f"{name}: absent, taken as missing" for name in absent], True
        for item, table, code in zip(self.items_and_rules, self._all_tables, codes, strict=True):
            score += table.points.item(code)
            if flag := table.flags[code]:
                flags.append(flag)
                scored &= code < item.bins.not_a_number
        result: dict[str, Any] = {"score": None, "pd": None, "decision": None}
        if scored:
            knocked_out = self.rules and RULE_HOLDS in codes[len(self.items) :]
            decision = DECLINE if knocked_out else self.decisions.name(score)
            result = {"score": score, "pd": float(default_probability(self.scale, score)), "decision": decision}
        if self.grades:
            result["grade"] = self.grades.name(score) if scored else None
        if reasons:
            result.update(zip_longest(REASONS, self.reasons.of_one(codes) if scored else ()))
        return result | {"flags": "; ".join(flags)}

    def _score_batch(self, batch: Batch, reasons: bool) -> tuple[pa.Table, DecimalHints]:
        coded = self.code(batch, self.number_format)
        return self.results(coded.codes, coded.rules, reasons=reasons), sum(
            coded.decimal_hints.values(), DecimalHints()
        )

    def _no_results(self, *, reasons: bool) -> pa.Table:
        none = np.empty(0, int)
        return self.results([none] * len(self.items), [none] * len(self.rules), reasons=reasons)

    def _warn_of_doubt(self, decimal_hints: DecimalHints) -> None:
        """Where `apply` would refuse the file. Here no row may cost another its score."""
        used = self.number_format.decimal or "."
        # With no mark on the card, a value such as 1,234 has no score and a flag already.
        read = [text for mark, text in decimal_hints.ambiguous.items() if self.number_format.decimal or mark == "."]
        if read and decimal_hints.decimal(".", used) != used:
            warnings.warn(
                f'{shown(read[0])} was read with the card\'s decimal mark, "{used}", but these rows may use the other. '
                "Pass numbers, not text, to be sure.",
                ScorecardWarning,
                stacklevel=4,
            )

    def _by_key(self, applicant: Mapping[str, Any]) -> tuple[dict[str, Any], list[str]]:
        keyed = {name_key(name): value for name, value in applicant.items()}
        absent = [name for name in self.names if name_key(name) not in keyed]
        if len(absent) == len(self.names):
            raise DataError(f"The applicant has none of the card's characteristics: {listed(self.names, 12)}.")
        return {name: keyed.get(name_key(name)) for name in self.names}, absent

    def _codes_with_derived(self, applicant: Mapping[str, Any]) -> list[int]:
        row, unreadable, outside = self.deriver.work_one(applicant, self.number_format, self._warn_of_doubt)
        codes = []
        for item in self.items_and_rules:
            if not item.made_from:
                codes.append(self._code_one(item, applicant[item.name]))
            elif unreadable and not unreadable.isdisjoint(item.made_from):
                codes.append(item.bins.not_a_number)
            elif outside and any(column.name in outside for column in self.deriver.behind[item.name]):
                codes.append(item.bins.out_of_range)
            else:
                value = row[item.name]
                codes.append(item.lookup.code(value) if isinstance(value, float) else item.bins.code(value))
        return codes

    def _code_one(self, item: Characteristic, value: Any) -> int:
        """A value that is already what the characteristic holds needs no parser. Any other is a batch of one."""
        bins = item.bins
        if value is None or (isinstance(value, float) and math.isnan(value)):
            return bins.code(None)
        if bins.kind == "categorical" and isinstance(value, str | int | float):
            label = category_label(value)
            return bins.code(None if not label or label in self.number_format.missing else label)
        if isinstance(value, float | int) and not (
            self.number_format.missing or isinstance(value, bool) or was_float32(value)
        ):
            return item.lookup.code(float(value))
        codes, decimal_hints = _code(item, from_cells([value]), self.number_format)
        self._warn_of_doubt(decimal_hints)
        return int(codes[0])


def _code(item: Characteristic, raw: pa.Array, number_format: NumberFormat) -> tuple[Ints, DecimalHints]:
    return bin_codes(item.name, item.bins, raw, number_format, item.lookup)


def _texts(choices: list[str], index: Ints, mask: Mask | None) -> pa.Array:
    return pa.array(choices, pa.large_string()).take(pa.array(index, mask=mask))
