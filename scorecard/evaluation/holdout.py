"""The main job on a loaded table: split, screen, fit, and evaluate on the hold-out."""

from dataclasses import dataclass
from functools import cached_property

from scorecard.card.baseline import Exclusion
from scorecard.card.breakdown import OldScore
from scorecard.card.card import Card
from scorecard.columns import Mask
from scorecard.config.settings import Settings
from scorecard.data.load import Dataset
from scorecard.data.parsing.dates import choose_period
from scorecard.data.table import Table
from scorecard.data.train_test import OUT_OF_TIME, TEST, TITLES, TRAIN, Sample, draw_samples
from scorecard.engines.local import total
from scorecard.errors import ConfigError
from scorecard.evaluation.bands import Calibration, calibrate
from scorecard.evaluation.benchmark import Benchmark, development_benchmarks
from scorecard.evaluation.counts import BinAndScoreCounts, by_period, count_rejects, count_table
from scorecard.evaluation.drift import Drift, measure_drift
from scorecard.evaluation.fairness import Disparity
from scorecard.evaluation.grades import BackTest, back_test
from scorecard.evaluation.groups import Groups, development_groups
from scorecard.evaluation.performance import Performance, measure, with_rejects
from scorecard.evaluation.resampling import Progress
from scorecard.expressions.expression import RowTest, needed
from scorecard.fitting.build import FitResult, build_card
from scorecard.fitting.score_counts import ScoreCounts, score_counts
from scorecard.screening.screen import Screening, screen_table


@dataclass(frozen=True)
class HoldoutFigures:
    """A card's figures on held-out rows. `row_counts` are of the loans; `drift` covers their rejects too."""

    row_counts: BinAndScoreCounts
    performance: Performance
    drift: Drift


@dataclass(frozen=True)
class HoldoutResult:
    """A card with its figures on the training and the test rows.

    `test` is None where the config asks for no test rows; `calibration` is then on the training rows.
    `out_of_time` is None unless there are test rows besides: out-of-time rows alone are the test rows.
    """

    dataset: Dataset
    samples: dict[str, Sample]
    screening: Screening
    fit_result: FitResult
    card: Card
    train: Performance
    test: HoldoutFigures | None
    out_of_time: HoldoutFigures | None
    calibration: Calibration
    monthly: dict[int, BinAndScoreCounts]
    segments: list[Groups]
    disparities: list[Disparity]
    benchmarks: dict[str, Benchmark]
    """By sample, the test rows first."""

    @property
    def settings(self) -> Settings:
        return self.dataset.settings

    @property
    def in_test(self) -> Mask:
        """The rows that were kept out of training, whether in time or out of it."""
        return ~self.samples[TRAIN].rows

    @property
    def tables(self) -> dict[str, Table]:
        return {name: sample.table for name, sample in self.samples.items()}

    @property
    def held_out(self) -> dict[str, HoldoutFigures]:
        """By each sample's name in a sentence."""
        return {TITLES[name]: each for name, each in ((TEST, self.test), (OUT_OF_TIME, self.out_of_time)) if each}

    @cached_property
    def periods(self) -> dict[str, BinAndScoreCounts]:
        return by_period(self.monthly, self.settings.evaluation.period) if self.monthly else {}

    @cached_property
    def period_drift(self) -> dict[str, Drift]:
        """Of all applicants, as the baseline is, in each of `periods`."""
        if not self.monthly:
            return {}
        card, settings = self.card, self.settings
        monthly = total([self.monthly, count_rejects(card.scorer, self.dataset.table, settings.data.date)])
        applicants = by_period(monthly, choose_period(list(self.monthly), settings.evaluation.period))
        return {name: measure_drift(card, applicants[name], card.baseline.bad_factor) for name in self.periods}

    @cached_property
    def back_test(self) -> BackTest | None:
        return back_test(self.card, self.judged[1].counts)

    @property
    def judged(self) -> tuple[str, Performance]:
        """The rows that headline figures and plots come from."""
        return ("test", self.test.performance) if self.test else ("train", self.train)


def fit_and_test(dataset: Dataset, progress: Progress, *, sensitivity: bool = True) -> HoldoutResult:
    return fit_screened(dataset, *split_and_screen(dataset, progress, sensitivity=sensitivity), progress)


def split_and_screen(
    dataset: Dataset, progress: Progress, *, sensitivity: bool = True
) -> tuple[dict[str, Sample], Screening]:
    samples = draw_samples(dataset)
    tables = {name: sample.table for name, sample in samples.items()}
    progress(f"Screening {len(dataset.table.kinds):,} features")
    return samples, screen_table(tables[TRAIN], tables.get(TEST), dataset.settings, sensitivity=sensitivity)


def fit_screened(
    dataset: Dataset, samples: dict[str, Sample], screening: Screening, progress: Progress
) -> HoldoutResult:
    progress("Fitting the card")
    fit_result = build_card(samples[TRAIN].table, screening, dataset.settings)
    progress("Evaluating the card")
    return evaluated(dataset, samples, screening, fit_result)


def evaluated(
    dataset: Dataset, samples: dict[str, Sample], screening: Screening, fit_result: FitResult
) -> HoldoutResult:
    if fit_result.missed_target:
        raise ConfigError(fit_result.missed_target)
    settings, tables = dataset.settings, {name: sample.table for name, sample in samples.items()}
    card, factor, date = fit_result.card, fit_result.card.baseline.bad_factor, settings.data.date

    def measured(counts: ScoreCounts, sample: Sample) -> Performance:
        if dataset.split_keys.grouped:
            counts = score_counts(card.scorer, sample.table, dataset.split_keys.take(sample.rows).clusters())
        counts = with_rejects(counts.reweighted(factor), card.scorer, sample.table)
        return measure(card, counts, resamples=settings.evaluation.bootstrap, seed=settings.seed)

    train, held_out = measured(fit_result.scores, samples[TRAIN]), {}
    monthly = count_table(card.scorer, tables[TRAIN], date) if date else {}
    for name in (name for name in samples if name != TRAIN):
        by_month = count_table(card.scorer, tables[name], date)
        row_counts, monthly = total(by_month.values()), total([by_month, monthly])
        applicants = total([row_counts, *count_rejects(card.scorer, tables[name]).values()])
        held_out[name] = HoldoutFigures(
            row_counts, measured(row_counts.outcomes, samples[name]), measure_drift(card, applicants, factor)
        )
    test = held_out.get(TEST)
    test_gini = round(test.performance.figures["gini"], 8) if test else None
    groups = development_groups(card, dataset, tables, TEST if test else TRAIN)
    benchmarks = development_benchmarks(card, dataset, samples)
    for_monitoring = {
        "test_gini": test_gini,
        **_rules(dataset),
        "breakdowns": tuple(each.column for each in groups) or None,
        "old_score": _old_score(dataset, benchmarks),
    }
    baseline = card.baseline.model_copy(update=for_monitoring)
    card = card.model_copy(update={"baseline": baseline})
    return HoldoutResult(
        dataset,
        samples,
        screening,
        fit_result,
        card,
        train,
        test,
        held_out.get(OUT_OF_TIME),
        calibrate(card, (test.performance if test else train).counts, fitted=test is None),
        monthly if date else {},
        [each for each in groups if each.column.reference is None],
        [Disparity(each) for each in groups if each.column.reference is not None],
        benchmarks,
    )


def _old_score(dataset: Dataset, benchmarks: dict[str, Benchmark]) -> OldScore | None:
    column = dataset.settings.old_score
    if not column or dataset.plan.spelled(column) in dataset.settings.derived:
        return None
    return OldScore(column=column, higher_is_safer=next(iter(benchmarks.values())).higher_is_safer)


def _rules(dataset: Dataset) -> dict[str, object]:
    """The exclusions and the test for rejects as the card keeps them, so that `monitor` can treat rows as `run` did."""
    formulas, waterfall = dataset.plan.formulas, dataset.waterfall

    def kept(name: str, rule: RowTest, rows: int) -> Exclusion:
        return Exclusion(
            expression=rule.expression,
            inputs=rule.inputs,
            name=name,
            derived=needed(formulas.derived.values(), rule.by_name) or None,
            share=round(rows / waterfall.read.rows, 6),
        )

    exclusions = tuple(kept(name, rule, waterfall.exclusions[name].rows) for name, rule in formulas.exclusions.items())
    rejects = kept("rejects", formulas.rejects, waterfall.rejects.rows) if formulas.rejects else None
    return {"exclusions": exclusions or None, "rejects": rejects}
