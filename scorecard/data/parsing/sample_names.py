"""The column that `data.sample` names, which says which sample each row is in."""

import re

import numpy as np
import pyarrow as pa

from scorecard.data.parsing.categories import parse_categories
from scorecard.data.parsing.numbers import Numbers

TRAIN, TEST, OUT_OF_TIME = SAMPLES = ("train", "test", "out_of_time")


def parse_samples(raw: pa.Array) -> Numbers:
    """Each row's place in SAMPLES. Case doesn't matter, and blanks or hyphens may stand for the underscores."""
    text = parse_categories(raw)
    names = [re.sub(r"[-\s]+", "_", level.casefold()) for level in text.levels.to_pylist()]
    places = [SAMPLES.index(name) if name in SAMPLES else np.nan for name in names]
    values = np.array([*places, np.nan])[text.codes]
    return Numbers(values, np.flatnonzero(np.isnan(values)))
