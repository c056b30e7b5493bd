"""The rows that models are compared on: `run`'s hold-out and folds, in memory, and sampled if they are many."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from operator import attrgetter

import numpy as np

from scorecard.columns import Floats, Ints, Mask
from scorecard.config.sections import Evaluation
from scorecard.data.load import Dataset
from scorecard.data.sample import sample
from scorecard.data.split import SplitKeys
from scorecard.data.table import Chunk, Table
from scorecard.data.train_test import OUT_OF_TIME, TEST, draw_samples
from scorecard.engines.local import LocalEngine
from scorecard.errors import DataError
from scorecard.evaluation.resampling import fold_count
from scorecard.options import Kind

# Each choice of rows has a salt of its own, so that none depends on another. `SplitKeys` itself uses 0 to 2.
_SAMPLE_SALT, VALIDATION_SALT, LEARNING_SALT = 11, 12, 13
_LEAST_BAD_SHARE = 0.2
_SAMPLE_FOLDS = 5


@dataclass(frozen=True)
class Loans:
    """Rows in an order that their content decides, since scikit-learn's draws go by position."""

    chunk: Chunk
    split_keys: SplitKeys
    kinds: dict[str, Kind]
    ignored_inputs: dict[str, Kind] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.chunk)

    @property
    def bad(self) -> Mask:
        return self.chunk.bad

    @property
    def has_both(self) -> bool:
        return bool(self.bad.any() and not self.bad.all())

    @cached_property
    def table(self) -> Table:
        return Table(LocalEngine(1), [self.chunk], [len(self)], self.kinds, ignored_inputs=self.ignored_inputs)

    def weights(self, bad_factor: float) -> Floats:
        """In the population's mix of classes."""
        return self.chunk.weights() * np.where(self.bad, bad_factor, 1)

    def take(self, times: Mask | Ints) -> "Loans":
        keys = self.split_keys.take(np.repeat(np.arange(len(self)), times))
        return replace(self, chunk=self.chunk.take(times), split_keys=keys)


@dataclass(frozen=True)
class ComparisonSample:
    """The loans and their splits. `folds` has each fold's test rows; `own_holdout` says the config asks for none."""

    loans: Loans
    in_test: Mask
    folds: list[Mask]
    sampled: bool
    own_holdout: bool


def draw_sample(dataset: Dataset, most_rows: int, *, fewer_folds_above: int = 0) -> ComparisonSample:
    """The hold-out and folds are drawn on all rows and then sampled, so that a row is where `run` puts it.

    Data of more rows than `fewer_folds_above`, unless that is 0, gets five folds if the config gives no number. They
    still score every row once.
    """
    split_keys, samples = dataset.split_keys, draw_samples(dataset)
    own_holdout = TEST not in samples
    in_test = split_keys.holdout(Evaluation().test_share) if own_holdout else samples[TEST].rows
    # Out-of-time rows beside a hold-out are kept for `run`: no model is trained or chosen on them.
    used = ~samples[OUT_OF_TIME].rows if OUT_OF_TIME in samples else np.ones(len(in_test), bool)
    sampled, stands_for = 0 < most_rows < int(used.sum()), used.astype(float)
    if sampled:
        stands_for[used] = _stratified(split_keys.take(used), most_rows)
    loans, places = _in_memory(dataset, stands_for)
    in_test = in_test[places]
    if not (loans.take(in_test).has_both and loans.take(~in_test).has_both):
        advice = "Raise compare.sample_rows." if sampled else "Bring more data."
        raise DataError(f"The training rows and the hold-out each need both good and bad rows. {advice}")
    count = fold_count(dataset.settings.evaluation.folds, split_keys)
    if 0 < fewer_folds_above < used.sum() and dataset.settings.evaluation.folds is None:
        count = min(count, _SAMPLE_FOLDS)
    numbers = split_keys.folds(count)[places] if count else np.empty(0)
    folds = [numbers == fold for fold in range(count) if loans.take(numbers == fold).has_both]
    return ComparisonSample(loans, in_test, folds if len(folds) > 1 else [], sampled, own_holdout)


def _stratified(split_keys: SplitKeys, size: int) -> Floats:
    """How many rows each row stands for, or 0. Rare bads are drawn at a higher rate, as precision rests on them."""
    in_bad_unit = np.isin(split_keys.keys, split_keys.keys[split_keys.bad])
    bads = min(in_bad_unit.sum(), size * max(in_bad_unit.mean(), _LEAST_BAD_SHARE))
    stands_for = np.zeros(len(split_keys.bad))
    for stratum, wanted in ((in_bad_unit, bads), (~in_bad_unit, size - bads)):
        share = min(1, wanted / stratum.sum()) if stratum.any() else 0
        if share and (drawn := split_keys.take(stratum).holdout(share, _SAMPLE_SALT)).any():
            stands_for[stratum] = drawn / drawn.mean()
    return stands_for


def _in_memory(dataset: Dataset, stands_for: Floats) -> tuple[Loans, Ints]:
    """The rows that stand for any, and the place of each in the dataset."""
    table = dataset.table.take(stands_for > 0)
    whole = sample(
        table, [*table.kinds, *table.ignored_inputs, *filter(None, [dataset.settings.data.date])], len(table)
    )
    draw, places = np.concatenate(list(table.each(attrgetter("draw")))), np.flatnonzero(stands_for)
    order = np.lexsort([draw, dataset.split_keys.keys[places]])
    weight = whole.weights() * stands_for[places]
    unweighted = whole.weight is None and (weight == 1).all()
    ordered_weight = None if unweighted else weight[order]
    chunk = replace(whole, bad=whole.bad[order], weight=ordered_weight, rows=order, draw=draw[order])
    split_keys = dataset.split_keys.take(places[order])
    return Loans(chunk, split_keys, table.kinds, table.ignored_inputs), places[order]
