"""Where the models meet a sample, the card and histogram boosting meet again on all the rows."""

from dataclasses import dataclass
from functools import partial

from scorecard.columns import Mask
from scorecard.compare.challengers import Grids, Parameters
from scorecard.compare.jobs import Jobs
from scorecard.compare.sample import ComparisonSample, draw_sample
from scorecard.compare.splits import Split, fit_split
from scorecard.compare.testing import ModelMetrics, Predictions, judge
from scorecard.config.model_names import CARD, HISTOGRAM_BOOSTING
from scorecard.config.sections import Compare
from scorecard.config.settings import Settings
from scorecard.data.load import Dataset

# The rows are held in this process under any engine. This is a million rows of 50 features.
MOST_VALUES = 50_000_000


@dataclass(frozen=True)
class AllRows:
    """The two models, fitted on the same rows and tested on the same rows. It is `sampled` only past `MOST_VALUES`."""

    rows: int
    test_rows: int
    sampled: bool
    parameters: Parameters
    metrics_by_model: dict[str, ModelMetrics]


class BoostingError(Exception):
    """Why histogram boosting gave no model on some split."""


def on_all_rows(dataset: Dataset, grids: Grids, options: Compare, jobs: Jobs) -> AllRows | None:
    """None where the data is so wide that no more than the sample would fit."""
    most_rows, settings = MOST_VALUES // len(dataset.table.kinds), dataset.settings
    if most_rows <= options.sample_rows:
        return None
    sample = draw_sample(dataset, most_rows, fewer_folds_above=0 if options.thorough else options.sample_rows)
    fit_both = partial(_fit_both, sample, settings, grids)
    results = jobs.each("Boosting on all the rows: split", fit_both, [sample.in_test, *sample.folds])
    holdout, *folds = (predictions for predictions, _ in results)
    test_keys = sample.loans.split_keys.take(sample.in_test)
    metrics_by_model = judge(holdout, test_keys, folds, settings)
    return AllRows(len(sample.loans), int(sample.in_test.sum()), sample.sampled, results[0][1], metrics_by_model)


def _fit_both(
    sample: ComparisonSample, settings: Settings, grids: Grids, in_test: Mask
) -> tuple[Predictions, Parameters]:
    """The card is not tuned and nothing is combined, so it needs no fit on the inner rows."""
    split = Split(sample.loans, in_test, settings)
    result = fit_split(split, {HISTOGRAM_BOOSTING: grids[HISTOGRAM_BOOSTING]})
    if result.failures:
        raise BoostingError(result.failures[HISTOGRAM_BOOSTING])
    boosting = result.model_results[HISTOGRAM_BOOSTING]
    card = split.training.predict(split.training.fit(CARD, {}), split.test)
    return Predictions(result.test, {CARD: card, HISTOGRAM_BOOSTING: boosting.test}), boosting.chosen
