"""The card against the score that it is to replace, on the same rows: both Ginis, and who would swap."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from scorecard.card.card import Card, load
from scorecard.columns import Floats, Mask
from scorecard.config.settings import Settings
from scorecard.data.load import Dataset
from scorecard.data.parse_plan import OLD_SCORE, EarlierCard
from scorecard.data.parsing.numbers import NumberFormat
from scorecard.data.sources.base import Batch
from scorecard.data.table import Chunk
from scorecard.data.train_test import TRAIN, Sample
from scorecard.errors import ConfigError, DataError
from scorecard.evaluation.applicants import Applicants, Decided, approved_at_rate
from scorecard.findings import Finding
from scorecard.metrics.ranking import gini
from scorecard.metrics.significance import delong

SIGNIFICANT = 0.05


def earlier_card(settings: Settings) -> EarlierCard | None:
    """The card under `benchmark.model`, as the loading of a dataset needs it."""
    if not (settings.benchmark and settings.benchmark.model):
        return None
    try:
        card = load(settings.benchmark.model)
    except ConfigError as error:
        raise ConfigError(f"benchmark.model: {error}") from None
    return EarlierCard(tuple(card.columns), partial(_earlier_scores, card))


def _earlier_scores(card: Card, batch: Batch, number_format: NumberFormat) -> Floats:
    """As `apply` gives them, with this file's decimal mark and words for no value."""
    own = card.scorer.number_format
    missing = tuple(dict.fromkeys([*own.missing, *number_format.missing]))
    codes = card.scorer.code(batch, replace(own, decimal=number_format.decimal, missing=missing)).codes
    return np.where(card.scorer.unscored(codes), np.nan, card.scorer.add_up(codes))


@dataclass(frozen=True)
class Paired(Decided):
    """Applicants with their `old` score too. It is NaN where a row lacks either score."""

    old: Floats

    @classmethod
    def of(cls, rows: Applicants, old: Floats) -> "Paired":
        return cls.beside(rows, old=np.where(rows.scored & np.isfinite(old), old, np.nan))

    @property
    def comparable(self) -> Mask:
        """The loans with both scores."""
        return self.known & ~np.isnan(self.old)

    @property
    def has_both_classes(self) -> bool:
        bad = self.bad[self.comparable]
        return bool(bad.any() and not bad.all())


@dataclass(frozen=True)
class SwapSet:
    """Applicants on whom the two scores agree or differ in one way. `rows` are weighted.

    The `bad_rate` is of the `loans` among them, and None if there are none: a reject has no outcome.
    """

    rows: float
    share: float
    loans: float
    bad_rate: float | None


@dataclass(frozen=True)
class Benchmark:
    """The comparison on one set of rows. `gini` is the old score's, and `difference` the card's less that."""

    higher_is_safer: bool
    loans: int
    without_score: int
    gini: float
    card_gini: float
    difference: float
    difference_low: float
    difference_high: float
    p_value: float
    approval_rate: float
    both_approve: SwapSet
    swap_in: SwapSet
    swap_out: SwapSet
    both_decline: SwapSet

    def findings(self, rows: str) -> Iterator[Finding]:
        if self.difference < 0 and self.p_value < SIGNIFICANT:
            text = f"On the {rows}, the card's Gini is {self.card_gini:.3f} and the old score's {self.gini:.3f}"
            yield Finding("below_benchmark", f"{text}, which is more than chance explains.")


def compare_scores(rows: Paired, higher_is_safer: bool, units: np.ndarray | None = None) -> Benchmark:
    """The old score approves the same share as the card. In the test, loans of one of the `units` count as one."""
    rows = replace(rows, old=rows.old if higher_is_safer else -rows.old)
    loans, both = rows.take(rows.comparable), rows.take(~np.isnan(rows.old))
    test = delong(loans.bad, -loans.score, -loans.old, loans.weight, units)
    rate = float(np.average(both.approved, weights=both.weight))
    new, old = both.approved.astype(float), approved_at_rate(both.old, both.weight, rate, both.knocked_out)

    def swap_set(part: Floats) -> SwapSet:
        weight = part * both.weight
        known = float(weight[both.known].sum())
        bad_rate = float(weight[both.bad].sum()) / known if known else None
        return SwapSet(float(weight.sum()), float(weight.sum() / both.weight.sum()), known, bad_rate)

    return Benchmark(
        higher_is_safer,
        loans=len(loans.bad),
        without_score=len(rows.bad) - len(both.bad),
        gini=float(gini(loans.bad, -loans.old, loans.weight)),
        card_gini=float(gini(loans.bad, -loans.score, loans.weight)),
        difference=2 * test.difference,
        difference_low=2 * test.low,
        difference_high=2 * test.high,
        p_value=test.p_value,
        approval_rate=rate,
        both_approve=swap_set(new * old),
        swap_in=swap_set(new * (1 - old)),
        swap_out=swap_set((1 - new) * old),
        both_decline=swap_set((1 - new) * (1 - old)),
    )


def development_benchmarks(card: Card, dataset: Dataset, samples: Mapping[str, Sample]) -> dict[str, Benchmark]:
    """On each held-out sample that has goods and bads with an old score; failing any, on the training rows."""
    settings = dataset.settings.benchmark
    if not settings:
        return {}
    assert settings.column or dataset.plan.earlier, "load_dataset was not given the card under benchmark.model"
    paired = {side: _paired(card, sample) for side, sample in samples.items()}
    usable = [side for side, rows in paired.items() if rows.has_both_classes]
    if not usable:
        source = f"benchmark.column: {settings.column} has" if settings.column else "benchmark.model gives"
        raise DataError(f"{source} a score for too few loans. The comparison needs goods and bads in one sample.")
    # Training rows settle the direction, unless the old score came into use after them.
    first = paired[usable[0]].take(paired[usable[0]].comparable)
    higher_is_safer = not settings.column or bool(gini(first.bad, -first.old, first.weight) >= 0)
    found = {}
    for side in [side for side in usable if side != TRAIN] or [TRAIN]:
        keys, rows = dataset.split_keys.take(samples[side].rows), paired[side]
        units = keys.keys[rows.comparable[rows.known]] if keys.grouped else None
        found[side] = compare_scores(rows, higher_is_safer, units)
    return found


def _paired(card: Card, sample: Sample) -> Paired:
    parts = list(sample.table.each(partial(_pair_chunk, card=card, known=True)))
    if rejects := sample.table.rejects:
        parts += rejects.each(partial(_pair_chunk, card=card, known=False))
    return Paired.joined(parts)


def _pair_chunk(chunk: Chunk, card: Card, known: bool) -> Paired:
    rows = Applicants.of_chunk(card.scorer, chunk, known=known, bad_factor=card.baseline.bad_factor)
    return Paired.of(rows, np.asarray(chunk.column(OLD_SCORE)))
