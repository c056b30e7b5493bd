"""The one way to score: bins to points, points to a score, a score to a PD, a decision and reasons."""

import math
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from scorecard.binning.bins import Bins
from scorecard.card.characteristic import Characteristic
from scorecard.card.scale import Scale, default_probability
from scorecard.columns import Column, Floats, Ints, Mask
from scorecard.data.parsing.arrow import from_cells, is_text
from scorecard.data.parsing.categories import parse_categories
from scorecard.data.parsing.numbers import DecimalHints, NumberFormat, parse_numbers, was_float32
from scorecard.data.scoring_input import ScoringInput
from scorecard.data.sources.base import Batch
from scorecard.data.sources.frame import FrameSource
from scorecard.engines.local import LocalEngine
from scorecard.errors import DataError
from scorecard.labels import TRUTH_DIGITS, category_label, name_key
from scorecard.options import ReadOptions
from scorecard.wording import listed, shown

REASONS = ("reason_1", "reason_2", "reason_3", "reason_4")
APPROVE, DECLINE = "approve", "decline"
NOT_A_NUMBER, OUT_OF_RANGE = "not a number", "out of range"
_NEUTRAL = {
    "missing": "missing, neutral points",
    "special": "special code unseen in training, neutral points",
    "ordinary": "bin unseen in training, neutral points",
    "unseen": "unseen category, neutral points",
}


@dataclass(frozen=True)
class PointsTable:
    """What each code of a characteristic brings. After its bins come two codes for values that can't be scored."""

    points: Ints
    shortfall: Ints
    """Millionths of a point below the average, or 0."""
    flags: list[str]
    flagged: Mask


@dataclass(frozen=True)
class Coded:
    """A batch's codes for each characteristic, and what its numbers said about the decimal mark."""

    codes: list[Ints]
    decimal_hints: dict[str, DecimalHints]


class Scorer:
    def __init__(
        self,
        items: Sequence[Characteristic],
        averages: Sequence[float],
        scale: Scale,
        cutoff: int,
        reading: ReadOptions,
    ) -> None:
        self.items, self.scale, self.cutoff, self.reading = items, scale, cutoff, reading
        self.tables = [_tables(item, average) for item, average in zip(items, averages, strict=True)]
        self.names = [item.name for item in items]
        self.numeric = [item.name for item in items if item.bins.kind == "numeric"]
        self.number_format = NumberFormat.for_scoring(reading, reading.decimal)
        self.lowest = sum(int(table.points.min()) for table in self.tables)
        self.highest = sum(int(table.points.max()) for table in self.tables)

    def code_parsed(self, column: Callable[[str], Column]) -> list[Ints]:
        """The codes of rows that are already parsed and valid."""
        return [item.bins.codes(column(item.name)) for item in self.items]

    def add_up(self, codes: Sequence[Ints]) -> Ints:
        score = np.zeros(len(codes[0]), np.int32)
        for table, code in zip(self.tables, codes, strict=True):
            score += table.points.take(code)
        return score

    def code(self, batch: Batch, number_format: NumberFormat) -> Coded:
        results = [_code(item, batch.column(item.name), number_format) for item in self.items]
        return Coded(
            [codes for codes, _ in results],
            dict(zip(self.names, (decimal_hints for _, decimal_hints in results), strict=True)),
        )

    def unscored(self, codes: Sequence[Ints]) -> Mask:
        return np.logical_or.reduce([code >= item.bins.size for item, code in zip(self.items, codes, strict=True)])

    def results(self, codes: Sequence[Ints], *, reasons: bool) -> pa.Table:
        score, unscored = self.add_up(codes), self.unscored(codes)
        mask = unscored if unscored.any() else None
        columns = {
            "score": pa.array(score.astype(np.int64), mask=mask),
            "pd": pa.array(default_probability(self.scale, score), mask=mask),
            "decision": _texts([DECLINE, APPROVE], (score >= self.cutoff).view(np.int8), mask),
        }
        if reasons:
            wordings = [item.reason for item in self.items]
            for name, index in zip(REASONS, self._reasons(codes), strict=True):
                columns[name] = _texts(wordings, index, unscored | (index < 0))
        return pa.table(columns | {"flags": self._flags(codes)})

    def score_frame(self, frame: pd.DataFrame, *, reasons: bool) -> pd.DataFrame:
        batches = ScoringInput.of(FrameSource(frame), self.reading, self.names).source.batches(self.names)
        scored = list(LocalEngine().run(partial(self._score_batch, reasons=reasons), batches))
        self._warn_of_doubt(sum((decimal_hints for _, decimal_hints in scored), DecimalHints()))
        tables = [table for table, _ in scored]
        table = pa.concat_tables(tables or [self.results([np.empty(0, int)] * len(self.items), reasons=reasons)])
        return table.to_pandas(types_mapper={pa.int64(): pd.Int64Dtype()}.get).set_axis(frame.index)

    def score_one(self, applicant: Mapping[str, Any], *, reasons: bool) -> dict[str, Any]:
        absent: list[str] = []
        if not all(name in applicant for name in self.names):
            applicant, absent = self._by_key(applicant)
        codes = [self._code_one(item, applicant[item.name]) for item in self.items]
        score, flags, scored = 0, [f"{name}: absent, taken as missing" for name in absent], True
        for item, table, code in zip(self.items, self.tables, codes, strict=True):
            score += table.points.item(code)
            if flag := table.flags[code]:
                flags.append(flag)
                scored &= code < item.bins.size
        result: dict[str, Any] = {"score": None, "pd": None, "decision": None}
        if scored:
            decision = APPROVE if score >= self.cutoff else DECLINE
            result = {"score": score, "pd": float(default_probability(self.scale, score)), "decision": decision}
        if reasons:
            for name, index in zip(REASONS, self._reasons([np.array([code]) for code in codes]), strict=True):
                result[name] = self.items[index[0]].reason if scored and index[0] >= 0 else None
        return result | {"flags": "; ".join(flags)}

    def _score_batch(self, batch: Batch, reasons: bool) -> tuple[pa.Table, DecimalHints]:
        coded = self.code(batch, self.number_format)
        return self.results(coded.codes, reasons=reasons), sum(coded.decimal_hints.values(), DecimalHints())

    def _warn_of_doubt(self, decimal_hints: DecimalHints) -> None:
        """Where `apply` would refuse the file. Here no row may cost another its score."""
        used = self.number_format.decimal or "."
        # With no mark on the card, a value such as 1,234 has no score and a flag already.
        read = [
            example for mark, example in decimal_hints.ambiguous.items() if self.number_format.decimal or mark == "."
        ]
        if read and decimal_hints.decimal(".", used) != used:
            warnings.warn(
                f'{shown(read[0])} was read with the card\'s decimal mark, "{used}", but these rows may use the other. '
                "Pass numbers, not text, to be sure.",
                stacklevel=4,
            )

    def _by_key(self, applicant: Mapping[str, Any]) -> tuple[dict[str, Any], list[str]]:
        keyed = {name_key(name): value for name, value in applicant.items()}
        absent = [name for name in self.names if name_key(name) not in keyed]
        if len(absent) == len(self.names):
            raise DataError(f"The applicant has none of the card's characteristics: {listed(self.names, 12)}.")
        return {name: keyed.get(name_key(name)) for name in self.names}, absent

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
            return bins.size + 1 if item.has_range and item.out_of_range(value) else bins.code(value)
        codes, decimal_hints = _code(item, from_cells([value]), self.number_format)
        self._warn_of_doubt(decimal_hints)
        return int(codes[0])

    def _reasons(self, codes: Sequence[Ints]) -> list[Ints]:
        """For each rank, the characteristic that falls furthest below its average, or -1. Ties go by card order."""
        count = len(self.items)
        best = [np.zeros(len(codes[0]), np.int64) for _ in REASONS]
        for number, (table, code) in enumerate(zip(self.tables, codes, strict=True)):
            key = np.where(table.shortfall > 0, table.shortfall * count + (count - 1 - number), 0).take(code)
            for rank, held in enumerate(best):
                best[rank], key = np.maximum(held, key), np.minimum(held, key)
        return [np.where(key > 0, count - 1 - key % count, -1) for key in best]

    def _flags(self, codes: Sequence[Ints]) -> pa.Array:
        """Each distinct combination of flags is written once."""
        texts, combination = [""], np.zeros(len(codes[0]), np.int64)
        for table, code in zip(self.tables, codes, strict=True):
            if len(rows := np.flatnonzero(table.flagged.take(code))):
                index, pairs = pd.factorize(combination[rows] * len(table.flags) + code[rows])
                combination[rows] = index + len(texts)
                earlier, own = np.divmod(pairs, len(table.flags))
                texts += [
                    "; ".join(filter(None, (texts[a], table.flags[b]))) for a, b in zip(earlier, own, strict=True)
                ]
        return _texts(texts, combination, None)


def _tables(item: Characteristic, average: float) -> PointsTable:
    points = np.array([*item.points, item.neutral, item.neutral], np.int32)
    notes = ["" if seen else _NEUTRAL[role] for seen, role in zip(item.seen, item.bins.roles, strict=True)]
    flags = [note and f"{item.name}: {note}" for note in (*notes, NOT_A_NUMBER, OUT_OF_RANGE)]
    shortfall = np.rint(np.maximum(average - points, 0) * 1e6).astype(np.int64)
    return PointsTable(points, shortfall, flags, np.array([bool(flag) for flag in flags]))


def bin_codes(
    name: str, bins: Bins, raw: pa.Array, number_format: NumberFormat, outside: Callable[[Floats], Mask] | None = None
) -> tuple[Ints, DecimalHints]:
    """The bin of each raw value; or one past the last bin if it is not a number, and two if it is `outside`."""
    if bins.kind == "categorical":
        return bins.codes(parse_categories(raw, number_format.missing)), DecimalHints()
    numbers = parse_numbers(_truths_as_text(raw, digits=bins.is_flag), number_format)
    codes = bins.codes(numbers.values)
    if outside:
        codes[outside(numbers.values)] = bins.size + 1
    codes[numbers.strays] = bins.size
    # Unless training saw the sign, nothing says whether its 12% was 12 or 0.12.
    if len(numbers.percents) and name_key(name) not in number_format.percent:
        codes[numbers.percents] = bins.size
    return codes, numbers.decimal_hints


def _truths_as_text(raw: pa.Array, *, digits: bool) -> pa.Array:
    """True and false are read alike, stored as such or among text: as 1 and 0 with `digits`, and else as words."""
    if pa.types.is_dictionary(raw.type):
        return pa.DictionaryArray.from_arrays(raw.indices, _truths_as_text(raw.dictionary, digits=digits))
    if pa.types.is_boolean(raw.type):
        raw = raw.cast(pa.string())
    if not digits or not is_text(raw.type):
        return raw
    encoded = raw.cast(pa.string()).dictionary_encode()
    levels = encoded.dictionary
    for truth, digit in TRUTH_DIGITS.items():
        levels = pc.if_else(pc.equal(pc.utf8_lower(pc.utf8_trim_whitespace(levels)), truth.lower()), digit, levels)
    return levels.take(encoded.indices)


def _code(item: Characteristic, raw: pa.Array, number_format: NumberFormat) -> tuple[Ints, DecimalHints]:
    return bin_codes(item.name, item.bins, raw, number_format, item.out_of_range if item.has_range else None)


def _texts(choices: list[str], index: Ints, mask: Mask | None) -> pa.Array:
    return pa.array(choices, pa.large_string()).take(pa.array(index, mask=mask))
