"""The whole comparison, step by step."""

import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from operator import call

from threadpoolctl import threadpool_limits

from scorecard.columns import Mask
from scorecard.compare import refits
from scorecard.compare.all_rows import AllRows, BoostingError, on_all_rows
from scorecard.compare.card_tuning import CardTuning, tune_card
from scorecard.compare.challengers import Grids, out_of_bag
from scorecard.compare.combine import RULES, Panel, vote_weights
from scorecard.compare.importances import FeatureImportances, Redundancy, feature_importances, redundancy
from scorecard.compare.jobs import Jobs
from scorecard.compare.sample import ComparisonSample, draw_sample
from scorecard.compare.splits import ModelResult, Split, SplitResult, fit_split
from scorecard.compare.testing import ModelMetrics, Predictions, judge
from scorecard.config.model_names import CARD, CARDS, HISTOGRAM_BOOSTING
from scorecard.config.sections import Compare
from scorecard.data.load import Dataset
from scorecard.data.train_test import TEST, TRAIN, draw_samples
from scorecard.engines.local import total
from scorecard.engines.processes import CAN_FORK
from scorecard.evaluation.counts import count_table
from scorecard.evaluation.performance import measure
from scorecard.evaluation.resampling import NO_CARD_FIGURES, Progress
from scorecard.findings import Finding
from scorecard.fitting.build import fit_card
from scorecard.wording import counted


@dataclass(frozen=True)
class _Effort:
    """How much the slower analyses do: the learning curve's shares, bootstrap refits and shuffles of a feature."""

    shares: tuple[float, ...]
    refits: int
    shuffles: int


_QUICK, _THOROUGH = _Effort((0.15, 0.3, 0.6), 6, 5), _Effort((0.05, 0.1, 0.2, 0.35, 0.5, 0.75), 50, 20)


@dataclass(frozen=True)
class Comparison:
    """All that `compare` works out. `model_results` has the single models; `metrics_by_model` combinations too."""

    dataset: Dataset
    sample: ComparisonSample
    split: Split
    model_results: dict[str, ModelResult]
    holdout: Predictions
    metrics_by_model: dict[str, ModelMetrics]
    failures: dict[str, str]
    out_of_bag: dict[str, dict[str, float]]
    vote_weights: dict[str, float]
    card_tuning: CardTuning | None
    importances: FeatureImportances
    redundancy: Redundancy
    learning: dict[str, list[refits.LearningPoint]]
    decompositions: dict[str, refits.Decomposition]
    refit_count: int
    full_card_auc: float | None
    """Where the models met a sample: the hold-out AUC of the card that `run` fits."""
    all_rows: AllRows | None
    findings: list[Finding]


def compare(dataset: Dataset, options: Compare, grids: Grids, progress: Progress, *, fork: bool = False) -> Comparison:
    """With `fork`, other processes may fit the models."""
    # One BLAS thread keeps last digits the same on any machine. The warnings are about single fits, of hundreds.
    with threadpool_limits(1), warnings.catch_warnings():
        warnings.filterwarnings("ignore", module=r"sklearn\.")
        return _compare(dataset, options, grids, progress, fork)


def _compare(dataset: Dataset, options: Compare, grids: Grids, progress: Progress, fork: bool) -> Comparison:
    sample = draw_sample(dataset, options.sample_rows, fewer_folds_above=0 if options.thorough else options.sample_rows)
    settings = dataset.settings
    effort = _THOROUGH if options.thorough else _QUICK
    split = Split(sample.loans, sample.in_test, settings)
    jobs = Jobs(progress, fork and CAN_FORK and dataset.table.engine.in_memory, len(sample.loans))

    def fitted(fold: Mask | None) -> SplitResult:
        return fit_split(split if fold is None else Split(sample.loans, fold, settings), grids, final=fold is None)

    main, *folds = jobs.each("Fitting split", fitted, [None, *sample.folds])
    failures = {name: why for result in [*reversed(folds), main] for name, why in result.failures.items()}
    model_results = {name: result for name, result in main.model_results.items() if name not in failures}
    rules = [name for name in RULES if name in options.models]
    if len(model_results) < 2:
        failures, rules = failures | dict.fromkeys(rules, "only the card is left to combine"), []

    all_rows = None
    if sample.sampled and HISTOGRAM_BOOSTING in model_results:
        try:
            all_rows = on_all_rows(dataset, grids, options, jobs)
        except BoostingError as error:
            failures[f"{HISTOGRAM_BOOSTING} on all rows"] = str(error)

    training = split.training
    draws = list(training.loans.split_keys.resamples(effort.refits, settings.seed))
    sizes = [*refits.smaller_sets(training, effort.shares), None]
    work = [partial(refits.refit, split, model_results, times, curve=False) for times in draws]
    work += [partial(refits.refit, split, model_results, times, curve=True) for times in sizes]
    with jobs.started("Refit", call, work) as results:
        progress("Testing the differences")
        holdout, *scored = (_scored(result, list(model_results), rules) for result in [main, *folds])
        metrics_by_model = judge(holdout, split.test.split_keys, scored, settings)
        progress("Weighing the features")
        importances = feature_importances(split, model_results, effort.shuffles)
        refitted = results()
    drawn, curve = refitted[: len(draws)], refitted[len(draws) :]
    card_tuning = tune_card(split, jobs, thorough=options.thorough)
    bad = training.loans.bad
    weights = vote_weights(main.validation, [result.validation for result in model_results.values()])
    return Comparison(
        dataset=dataset,
        sample=sample,
        split=split,
        model_results=model_results,
        holdout=holdout,
        metrics_by_model=metrics_by_model,
        failures=failures,
        out_of_bag={name: out_of_bag(result.model, bad, training.weight) for name, result in model_results.items()},
        vote_weights=dict(zip(model_results, weights, strict=True)) if "weighted_vote" in rules else {},
        card_tuning=card_tuning,
        importances=importances,
        redundancy=redundancy(training),
        learning={name: [step.points[name] for step in curve if name in step.points] for name in model_results},
        decompositions=refits.decompositions(split, drawn),
        refit_count=effort.refits,
        full_card_auc=_full_card_auc(dataset, all_rows, progress)
        if sample.sampled and not sample.own_holdout
        else None,
        all_rows=all_rows,
        findings=_gaps(model_results, folds, [*curve, *drawn]),
    )


def _scored(result: SplitResult, members: list[str], rules: list[str]) -> Predictions:
    predictions = {name: result.model_results[name].test for name in members}
    validation = [result.model_results[name].validation for name in members]
    panel = Panel(result.validation, validation, list(predictions.values()))
    return Predictions(result.test, predictions | {name: RULES[name](panel) for name in rules})


def _full_card_auc(dataset: Dataset, all_rows: AllRows | None, progress: Progress) -> float:
    if all_rows and not all_rows.sampled and not dataset.table.rejects:
        return all_rows.metrics_by_model[CARD].figures["auc"]
    progress("Fitting the card on all training rows")
    samples = draw_samples(dataset)
    card = fit_card(samples[TRAIN].table, dataset.settings)
    return measure(card, total(count_table(card.scorer, samples[TEST].table).values()).outcomes).figures["auc"]


def _gaps(names: Iterable[str], folds: list[SplitResult], refitted: list[refits.Refitted]) -> list[Finding]:
    found = []
    for name in names:
        if name in CARDS and (empty := sum(not fold.model_results[name].test.fitted for fold in folds)):
            text = f"{counted(empty, 'fold')} gave no card, which counts as an AUC of {NO_CARD_FIGURES['auc']}."
            found.append(Finding("no_card", text, name))
        if reasons := [each.failures[name] for each in refitted if name in each.failures]:
            text = f"{counted(len(reasons), 'refit')} failed, so its learning curve or variance has gaps: {reasons[0]}."
            found.append(Finding("refit_failed", text, name))
    return found
