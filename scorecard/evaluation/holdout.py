"""The main job on a loaded table: split, screen, fit, and evaluate on the hold-out."""

import datetime as dt
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from scorecard.card.card import Card
from scorecard.columns import Mask
from scorecard.config.settings import Settings
from scorecard.data.load import Dataset
from scorecard.data.table import Chunk, Table
from scorecard.engines.local import total
from scorecard.errors import DataError
from scorecard.evaluation.bands import Calibration, calibrate
from scorecard.evaluation.counts import BinAndScoreCounts, by_period, count_table
from scorecard.evaluation.drift import Drift, measure_drift
from scorecard.evaluation.performance import Performance, measure, score_counts
from scorecard.evaluation.resampling import Progress
from scorecard.fitting.build import FitResult, build_card
from scorecard.fitting.score_counts import ScoreCounts
from scorecard.screening.screen import Screening, screen_table


@dataclass(frozen=True)
class HoldoutFigures:
    row_counts: BinAndScoreCounts
    performance: Performance
    drift: Drift


@dataclass(frozen=True)
class HoldoutResult:
    """A card with its figures on the training and the test rows.

    `test` is None where the config asks for no test rows; `calibration` is then on the training rows.
    """

    dataset: Dataset
    in_test: Mask
    screening: Screening
    fit_result: FitResult
    card: Card
    train: Performance
    test: HoldoutFigures | None
    calibration: Calibration
    monthly: dict[int, BinAndScoreCounts]

    @property
    def settings(self) -> Settings:
        return self.dataset.settings

    @cached_property
    def periods(self) -> dict[str, BinAndScoreCounts]:
        return by_period(self.monthly, self.settings.evaluation.period) if self.monthly else {}

    @cached_property
    def period_drift(self) -> dict[str, Drift]:
        bad_factor = self.card.baseline.bad_factor
        return {name: measure_drift(self.card, counts, bad_factor) for name, counts in self.periods.items()}

    @property
    def judged(self) -> tuple[str, Performance]:
        """The rows that headline figures and plots come from."""
        return ("test", self.test.performance) if self.test else ("train", self.train)


def fit_and_test(dataset: Dataset, progress: Progress, *, sensitivity: bool = True) -> HoldoutResult:
    settings, in_test = dataset.settings, holdout_rows(dataset)
    train_table, test_table = dataset.table, None
    if in_test.any():
        train_table, test_table = dataset.table.take(~in_test), dataset.table.take(in_test)
    progress(f"Screening {len(dataset.table.kinds):,} features")
    screening = screen_table(train_table, test_table, settings, sensitivity=sensitivity)
    progress("Fitting the card")
    fit_result = build_card(train_table, screening, settings)
    progress("Evaluating the card")
    card, factor, date = fit_result.card, fit_result.card.baseline.bad_factor, settings.data.date

    def measured(counts: ScoreCounts, table: Table, rows: Mask) -> Performance:
        if dataset.split_keys.grouped:
            counts = score_counts(card.scorer, table, dataset.split_keys.take(rows).clusters())
        return measure(card, counts.reweighted(factor), resamples=settings.evaluation.bootstrap, seed=settings.seed)

    train, test, monthly = measured(fit_result.scores, train_table, ~in_test), None, {}
    if test_table is not None:
        monthly = count_table(card.scorer, test_table, date)
        row_counts = total(monthly.values())
        test = HoldoutFigures(
            row_counts, measured(row_counts.outcomes, test_table, in_test), measure_drift(card, row_counts, factor)
        )
        baseline = card.baseline.model_copy(update={"test_gini": round(test.performance.figures["gini"], 8)})
        card = card.model_copy(update={"baseline": baseline})
    if date:
        monthly = total([monthly, count_table(card.scorer, train_table, date)])
    return HoldoutResult(
        dataset,
        in_test,
        screening,
        fit_result,
        card,
        train,
        test,
        calibrate(card, (test.performance if test else train).counts, fitted=test is None),
        monthly if date else {},
    )


def holdout_rows(dataset: Dataset) -> Mask:
    """The rows dated on or after `test_from` if that is set, and otherwise a stratified share."""
    evaluation, date = dataset.settings.evaluation, dataset.settings.data.date
    if evaluation.test_from and date:
        in_test = np.concatenate(
            list(dataset.table.each(partial(_dated_from, column=date, start=evaluation.test_from)))
        )
        setting = f"evaluation.test_from ({evaluation.test_from})"
    elif evaluation.test_share:
        in_test, setting = (
            dataset.split_keys.holdout(evaluation.test_share),
            f"evaluation.test_share ({evaluation.test_share})",
        )
    else:
        return np.zeros(len(dataset.table), bool)
    for side, rows in (("training", ~in_test), ("test", in_test)):
        bads, count = int(dataset.split_keys.bad[rows].sum()), int(rows.sum())
        if not 0 < bads < count:
            raise DataError(
                f"The {side} rows would be {count - bads:,} good and {bads:,} bad, and each side needs both classes. "
                f"Change {setting}, or bring more data."
            )
    return in_test


def _dated_from(chunk: Chunk, column: str, start: dt.date) -> Mask:
    return np.asarray(chunk.column(column)) >= (start - dt.date(1970, 1, 1)).days
