"""The range and percentiles of each numeric column, without its blanks and special codes."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np

from scorecard.columns import Floats
from scorecard.data.table import Chunk, Table

PERCENTILES = (1, 25, 50, 75, 99)
# Percentiles come from a random sample of about this many cells in all, so that a large table takes little memory.
_SAMPLE_CELLS, _FEWEST_ROWS = 2_000_000, 5_000
_DRAWS = 2**32


def sampled_share(table: Table) -> float:
    columns = sum(kind == "numeric" for kind in table.kinds.values())
    return min(1.0, max(_FEWEST_ROWS, _SAMPLE_CELLS / max(columns, 1)) / len(table))


def ranges(table: Table, special: Mapping[str, Sequence[object]]) -> dict[str, list[float]]:
    """For each column in `special` that has values: its lowest, its `PERCENTILES` and its highest. Rows count alike."""
    if not special:
        return {}
    chunks = list(table.each(partial(_ends_and_sample, special=special, share=sampled_share(table))))
    found = {}
    for name in special:
        if parts := [chunk[name] for chunk in chunks if name in chunk]:
            lows, highs, samples = zip(*parts, strict=True)
            sample, middle = np.concatenate(samples), [np.nan] * len(PERCENTILES)
            if len(sample):
                middle = np.percentile(sample, PERCENTILES, method="inverted_cdf").tolist()
            found[name] = [min(lows), *middle, max(highs)]
    return found


def _ends_and_sample(
    chunk: Chunk, special: Mapping[str, Sequence[object]], share: float
) -> dict[str, tuple[float, float, Floats]]:
    found, drawn = {}, chunk.draw < share * _DRAWS
    for name, codes in special.items():
        values = chunk.column(name)
        assert isinstance(values, np.ndarray)
        if codes:
            values = np.where(np.isin(values, np.array(codes)), np.nan, values)
        if not np.isnan(low := np.fmin.reduce(values, initial=np.nan)):
            sample = values[drawn]
            found[name] = float(low), float(np.fmax.reduce(values)), sample[~np.isnan(sample)]
    return found
