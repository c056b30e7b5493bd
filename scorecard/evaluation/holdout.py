"""The main job on a loaded book: split, screen, fit, and evaluate on the hold-out."""

import datetime as dt
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from scorecard.card.card import Card
from scorecard.columns import Mask
from scorecard.config.settings import Settings
from scorecard.data.load import Dataset
from scorecard.data.table import Book, Chunk
from scorecard.engines.local import total
from scorecard.errors import DataError
from scorecard.evaluation.bands import Calibration, calibrate
from scorecard.evaluation.counts import Census, book_census, by_period
from scorecard.evaluation.drift import Drift, measure_drift
from scorecard.evaluation.overrides import Override, override_costs
from scorecard.evaluation.performance import Performance, measure, score_counts
from scorecard.evaluation.resampling import Progress
from scorecard.fitting.build import Built, build_card
from scorecard.fitting.score_counts import ScoreCounts
from scorecard.screening.screen import Screening, screen_book


@dataclass(frozen=True)
class Holdout:
    census: Census
    performance: Performance
    drift: Drift


@dataclass(frozen=True)
class Development:
    """`test` is None where the config asks for no test rows; `calibration` is then on the training rows."""

    dataset: Dataset
    in_test: Mask
    screening: Screening
    built: Built
    card: Card
    train: Performance
    test: Holdout | None
    calibration: Calibration
    monthly: dict[int, Census]
    overrides: list[Override]

    @property
    def settings(self) -> Settings:
        return self.dataset.settings

    @cached_property
    def periods(self) -> dict[str, Census]:
        return by_period(self.monthly, self.settings.evaluation.period) if self.monthly else {}

    @property
    def judged(self) -> tuple[str, Performance]:
        """The rows that headline figures and plots come from."""
        return ("test", self.test.performance) if self.test else ("train", self.train)


def develop(dataset: Dataset, progress: Progress) -> Development:
    settings, in_test = dataset.settings, holdout_rows(dataset)
    train_book, test_book = dataset.book.take(~in_test), dataset.book.take(in_test) if in_test.any() else None
    progress(f"Screening {len(dataset.book.kinds):,} features")
    screening = screen_book(train_book, test_book, settings)
    progress("Fitting the card")
    built = build_card(train_book, screening, settings)
    progress("Evaluating the card")
    card, factor, date = built.card, built.card.baseline.bad_factor, settings.data.date

    def measured(counts: ScoreCounts, book: Book, rows: Mask) -> Performance:
        if dataset.lots.grouped:
            counts = score_counts(card.scorer, book, dataset.lots.take(rows))
        return measure(card, counts.reweighted(factor), resamples=settings.evaluation.bootstrap, seed=settings.seed)

    train, test, monthly = measured(built.scores, train_book, ~in_test), None, {}
    if test_book is not None:
        monthly = book_census(card.scorer, test_book, date)
        census = total(monthly.values())
        test = Holdout(census, measured(census.outcomes, test_book, in_test), measure_drift(card, census, factor))
        baseline = card.baseline.model_copy(update={"test_gini": round(test.performance.figures["gini"], 8)})
        card = card.model_copy(update={"baseline": baseline})
    if date:
        monthly = total([monthly, book_census(card.scorer, train_book, date)])
    return Development(
        dataset,
        in_test,
        screening,
        built,
        card,
        train,
        test,
        calibrate(card, (test.performance if test else train).counts, fitted=test is None),
        monthly if date else {},
        override_costs(train_book, screening, settings, built),
    )


def holdout_rows(dataset: Dataset) -> Mask:
    """The rows dated on or after `test_from` if that is set, and otherwise a stratified share."""
    evaluation, date = dataset.settings.evaluation, dataset.settings.data.date
    if evaluation.test_from and date:
        in_test = np.concatenate(list(dataset.book.each(partial(_dated_from, column=date, start=evaluation.test_from))))
        setting = f"evaluation.test_from ({evaluation.test_from})"
    elif evaluation.test_share:
        in_test, setting = (
            dataset.lots.holdout(evaluation.test_share),
            f"evaluation.test_share ({evaluation.test_share})",
        )
    else:
        return np.zeros(len(dataset.book), bool)
    for side, rows in (("training", ~in_test), ("test", in_test)):
        bads, count = int(dataset.lots.bad[rows].sum()), int(rows.sum())
        if not 0 < bads < count:
            raise DataError(
                f"The {side} rows would be {count - bads:,} good and {bads:,} bad, and each side needs both classes. "
                f"Change {setting}, or bring more data."
            )
    return in_test


def _dated_from(chunk: Chunk, column: str, start: dt.date) -> Mask:
    return np.asarray(chunk.column(column)) >= (start - dt.date(1970, 1, 1)).days
