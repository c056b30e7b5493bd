"""The refusal of a table that can't fit."""

import numpy as np
import pandas as pd
import pytest

from scorecard.data.memory import check_fits
from scorecard.data.sources.frame import FrameSource
from scorecard.errors import DataError
from scorecard.options import ReadOptions


def test_a_table_is_refused_by_the_memory_that_its_own_numbers_take(monkeypatch):
    monkeypatch.setattr("scorecard.data.memory.free_bytes", lambda: 400_000)
    counts = pd.DataFrame(np.arange(100_000).reshape(1000, 100) % 90)
    check_fits(FrameSource(counts), ReadOptions())
    with pytest.raises(DataError, match="won't fit in memory: about 1,000 rows"):
        check_fits(FrameSource(counts + 0.5), ReadOptions())
