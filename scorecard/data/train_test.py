"""Which rows are for training, which for testing, and which are out of time."""

import datetime as dt
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from scorecard.columns import Floats, Mask
from scorecard.config.settings import Settings
from scorecard.data.load import Dataset
from scorecard.data.parsing.sample_names import OUT_OF_TIME, SAMPLES, TEST, TRAIN
from scorecard.data.sample import random_ranks
from scorecard.data.table import Chunk, Table
from scorecard.errors import DataError

__all__ = ["OUT_OF_TIME", "TEST", "TITLES", "TRAIN", "Sample", "draw_samples"]

TITLES = {TRAIN: "training", TEST: "test", OUT_OF_TIME: "out-of-time"}


@dataclass(frozen=True)
class Sample:
    """Some of a dataset's loans: which `rows` they are, and their `table`, which has their share of the rejects."""

    rows: Mask
    table: Table


def draw_samples(dataset: Dataset) -> dict[str, Sample]:
    """The samples that the config asks for. Where only out-of-time rows are held out, they are the test rows."""
    settings, table, keys = dataset.settings, dataset.table, dataset.split_keys
    loans = _assigned(table, settings, lambda rows, share: keys.take(rows).holdout(share))
    if loans[TRAIN].all() and not _setting(settings, TEST):
        return {TRAIN: Sample(loans[TRAIN], table)}
    evaluation = settings.evaluation
    asked = {TRAIN: True, TEST: evaluation.test_share, OUT_OF_TIME: evaluation.test_from}
    names = [name for name in SAMPLES if asked[name] or loans[name].any()]
    if names == [TRAIN]:
        raise DataError(f"No loan is marked test or out_of_time in {settings.data.sample}. Check data.sample.")
    titles = dict(zip(names, SAMPLES, strict=False))
    for name in names:
        _require_both_classes(keys.bad[loans[name]], TITLES[titles[name]], _setting(settings, name))
    tables = {name: table.take(loans[name]) for name in names}
    if rejects := table.rejects:
        declined = _assigned(rejects, settings, lambda rows, share: random_ranks(rejects.take(rows), 0) < share)
        tables = {name: replace(each, rejects=rejects.take(declined[name])) for name, each in tables.items()}
    return {titles[name]: Sample(loans[name], tables[name]) for name in names}


def _assigned(table: Table, settings: Settings, at_random: Callable[[Mask, float], Mask]) -> dict[str, Mask]:
    """`at_random` chooses a share of some rows."""
    data, evaluation = settings.data, settings.evaluation
    if data.sample:
        places = _numbers(table, data.sample)
        return {name: places == place for place, name in enumerate(SAMPLES)}
    later, test = np.zeros(len(table), bool), np.zeros(len(table), bool)
    if evaluation.test_from and data.date:
        later = _numbers(table, data.date) >= (evaluation.test_from - dt.date(1970, 1, 1)).days
    if evaluation.test_share:
        test[~later] = at_random(~later, evaluation.test_share)
    return {TRAIN: ~(test | later), TEST: test, OUT_OF_TIME: later}


def _numbers(table: Table, name: str) -> Floats:
    return np.concatenate(list(table.each(partial(Chunk.column, name=name))))


def _setting(settings: Settings, sample: str) -> str:
    """The setting that decides a sample's rows, or nothing if no rows are held out."""
    evaluation = settings.evaluation
    if settings.data.sample:
        return f"the values of {settings.data.sample}"
    if evaluation.test_from and not (sample == TEST and evaluation.test_share):
        return f"evaluation.test_from ({evaluation.test_from})"
    return f"evaluation.test_share ({evaluation.test_share})" if evaluation.test_share else ""


def _require_both_classes(bad: Mask, title: str, setting: str) -> None:
    if not 0 < (bads := int(bad.sum())) < len(bad):
        raise DataError(
            f"The {title} rows would be {len(bad) - bads:,} good and {bads:,} bad, and each side needs both classes. "
            f"Change {setting}, or bring more data."
        )
