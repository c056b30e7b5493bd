"""Loading a table as the commands do, and looking at what was read."""

import numpy as np
import pandas as pd
import pytest

from scorecard.columns import Text
from scorecard.config.loading import validated
from scorecard.config.settings import Settings
from scorecard.data.load import load_dataset
from scorecard.data.sources.frame import FrameSource
from scorecard.data.sources.opening import open_source
from scorecard.engines.local import LocalEngine
from scorecard.errors import ScorecardError


def load(table, **sections):
    """From a DataFrame or a path. The target is `bad` unless the sections say otherwise."""
    settings = validated(Settings, {"target": {"column": "bad", "bad": 1}, **sections}, "the test")
    if isinstance(table, pd.DataFrame):
        return load_dataset(FrameSource(table), settings, LocalEngine())
    return load_dataset(open_source(table, settings.data, [settings.target.column]), settings, LocalEngine())


def refusal(table, **sections):
    with pytest.raises(ScorecardError) as caught:
        load(table, **sections)
    return str(caught.value)


def plain(column):
    if isinstance(column, Text):
        return column.decode().to_pylist()
    return [None if np.isnan(value) else value for value in column.tolist()]


def values(dataset, name="x"):
    return [value for chunk in dataset.table.chunks for value in plain(chunk.column(name))]


def bads(dataset):
    return dataset.split_keys.bad.astype(int).tolist()


def codes(dataset):
    return [finding.code for finding in dataset.findings]


def with_outcomes(column):
    return pd.DataFrame({"x": column, "bad": np.arange(len(column)) % 2})
