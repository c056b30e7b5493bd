"""Screening bins from a sample of the training rows, then their counts in one pass over each side."""

from collections import Counter
from dataclasses import dataclass, field
from functools import partial

import numpy as np
import pyarrow.compute as pc

from scorecard.binning.bins import Bins
from scorecard.binning.levels import LevelCounts
from scorecard.binning.quantile import Distribution, cuts_by_size
from scorecard.binning.special import suspected_codes
from scorecard.binning.woe import count
from scorecard.columns import Floats, Text
from scorecard.config.features import Feature
from scorecard.config.settings import Settings
from scorecard.data.table import Chunk, Table
from scorecard.labels import name_key
from scorecard.screening.date_like import dates_in_numbers, dates_in_text
from scorecard.screening.identifiers import identifying_numbers, identifying_text
from scorecard.screening.protected import protected_by_name, protected_by_values
from scorecard.wording import listed, shown

SENSITIVITY_BINS = (5, 10, 15, 20)
# What a text column holds is told from its commonest levels.
_LEVELS_READ = 500


@dataclass(frozen=True)
class Profile:
    """A feature as the sample shows it. A numeric one is counted on `grid`, which holds every set of `cuts`.

    `identifier_reason`, `dates` and `protected` say what was seen of each, and are empty if nothing was.
    """

    grid: Bins | None = None
    cuts: dict[int, tuple[float, ...]] = field(default_factory=dict)
    codes: list[float] = field(default_factory=list)
    identifier_reason: str = ""
    dates: str = ""
    protected: str = ""
    counted: bool = True
    """False for text that identifies its rows and can't be used, whose levels are too many to count."""

    @property
    def identifier(self) -> bool:
        return bool(self.identifier_reason)


def profile(name: str, sample: Chunk, settings: Settings, sizes: set[int]) -> Profile:
    column, feature = sample.column(name), settings.feature(name)
    if isinstance(column, Text):
        return _text_profile(name, column, feature)
    special = numeric_codes(feature.special)
    distribution = Distribution.of(column, sample.weight, special)
    cuts = cuts_by_size(distribution, sizes)
    grid = Bins(kind="numeric", cuts=sorted(set().union(*cuts.values())), special=special)
    filled = len(column) - int(np.count_nonzero(np.isnan(column)))
    filled -= sum(int(np.count_nonzero(column == code)) for code in special)
    codes = suspected_codes(distribution, filled)
    real = ~np.isin(distribution.values, codes) if codes else slice(None)  # a slice copies nothing
    dates = dates_in_numbers(name, distribution.values[real], distribution.shares[real])
    identifier = "" if dates else identifying_numbers(name, distribution.values, filled)
    return Profile(grid, cuts, codes, identifier, dates, protected_by_name(name))


def _text_profile(name: str, column: Text, feature: Feature) -> Profile:
    rows = column.rows_by_level()
    identifier = identifying_text(name, rows) if feature.groups is None else ""
    # Ties go by spelling, so that the order of the rows changes nothing.
    in_order = pc.sort_indices(column.levels).to_numpy()
    common = in_order[np.argsort(-rows[in_order], kind="stable")][: min(np.count_nonzero(rows), _LEVELS_READ)]
    levels, weight = column.levels.take(common).to_pylist(), rows[common].astype(float)
    return Profile(
        identifier_reason=identifier,
        dates=dates_in_text(name, levels, weight),
        protected=protected_by_name(name) or protected_by_values(levels, weight),
        counted=not identifier or bool(feature.accept),
    )


def numeric_codes(labels: tuple[str, ...]) -> tuple[float, ...]:
    return tuple(dict.fromkeys(map(float, labels)))


def count_features(table: Table, profiles: dict[str, Profile]) -> dict[str, Floats | LevelCounts]:
    grids = {name: found.grid for name, found in profiles.items() if found.counted}
    return table.total(partial(_count_chunk, grids=grids))


def _count_chunk(chunk: Chunk, grids: dict[str, Bins | None]) -> dict[str, Floats | LevelCounts]:
    counts: dict[str, Floats | LevelCounts] = {}
    for name, grid in grids.items():
        column = chunk.column(name)
        if isinstance(column, Text):
            counts[name] = LevelCounts.of(name, column, chunk.bad, chunk.weight)
        elif grid:
            counts[name] = count(grid.codes(column), chunk.bad, chunk.weight, grid.size)
    return counts


def case_twins(bins: Bins) -> str:
    """Levels that differ only by case or spacing, in words; empty if there are none."""
    levels = [level for group in bins.groups for level in group]
    folded = Counter(map(name_key, levels))
    twins = [level for level in levels if folded[name_key(level)] > 1] if len(folded) < len(levels) else []
    return listed(map(shown, sorted(twins, key=name_key))) if twins else ""
