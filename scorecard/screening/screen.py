"""WOE, IV, band and flags for every candidate."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from scorecard.binning import woe
from scorecard.binning.bins import Bins
from scorecard.binning.levels import LevelCounts
from scorecard.config.features import Feature
from scorecard.config.settings import Settings
from scorecard.data.sample import Totals, sample, totals
from scorecard.data.table import Chunk, Table
from scorecard.errors import ConfigError
from scorecard.screening.counting import SENSITIVITY_BINS, Profile, count_features, profile
from scorecard.screening.derived import with_groups_barred, with_inputs_barred
from scorecard.screening.feature import FeatureScreen
from scorecard.screening.flags import flagged, separation
from scorecard.wording import suggestion

# 50,000 rows place a quantile to within about 0.2% of the rows, which is less than a cut moves to be round.
_SAMPLE_ROWS, _SAMPLE_CELLS, _SAMPLE_STEP = 50_000, 20_000_000, 10_000


@dataclass(frozen=True, repr=False)
class Screening:
    """WOE, IV and flags for every candidate. `scorecard.screen` returns one.

    Attributes
    ----------
    summary : DataFrame
        A row for each feature, in falling order of training IV.
    permitted : list of str
        The features that a model may use.

    Examples
    --------
    >>> screening = scorecard.screen(loans, target="Target", bad=2)
    >>> screening.summary.loc["Credit_history", "band"]
    'medium'
    >>> "foreign_worker" in screening.permitted
    False
    """

    features: dict[str, FeatureScreen]
    totals: Totals
    sample: Chunk
    """The training rows that cuts come from."""

    @property
    def permitted(self) -> list[str]:
        """The features that a model may use."""
        return [name for name, screen in self.features.items() if not screen.barred]

    @cached_property
    def summary(self) -> pd.DataFrame:
        """One row for each feature. `iv` is over all rows; the band and the flags go by the training rows."""
        rows = [_summary_row(screen) for screen in self.features.values()]
        return pd.DataFrame(rows, index=pd.Index(list(self.features), name="feature"))

    def table(self, feature: str) -> pd.DataFrame:
        """One feature's counts, WOE and IV over all rows.

        Parameters
        ----------
        feature : str

        Returns
        -------
        DataFrame
            A row for each bin that has any rows.

        Examples
        --------
        >>> screening = scorecard.screen(loans, target="Target", bad=2)
        >>> print(screening.table("Credit_history")["bad"].sum())
        300
        """
        screen = self._feature(feature)
        return woe.woe_table(screen.bins.labels, screen.all, screen.unit)[screen.all.any(axis=1)]

    def plot(self, feature: str | None = None, *, ax: Any = None) -> Any:
        """Draw one feature's bins, or the ranking by IV.

        Parameters
        ----------
        feature : str, optional
            With none, the ranking is drawn.
        ax : matplotlib Axes, optional
            Where to draw. By default a new figure is made.

        Returns
        -------
        matplotlib Axes

        Examples
        --------
        >>> from matplotlib.figure import Figure
        >>> screening = scorecard.screen(loans, target="Target", bad=2)
        >>> ax = screening.plot("Purpose", ax=Figure().subplots())
        """
        from scorecard.report.plots.features import iv_plot, screen_plot
        from scorecard.report.plots.renderer import show

        plot = iv_plot(list(self.features.values())) if feature is None else screen_plot(self._feature(feature))
        return show(plot, ax)

    def _feature(self, name: str) -> FeatureScreen:
        if name not in self.features:
            raise ConfigError(f"{name} was not screened.{suggestion(name, self.features)}")
        return self.features[name]

    def _repr_html_(self) -> str:
        return self.summary[["iv", "band", "flags", "type", "bins"]].to_html(float_format="{:.4f}".format, max_rows=200)

    def __repr__(self) -> str:
        return repr(self.summary[["iv", "band", "flags"]]) if self.features else "Screening of no features"


def screen_table(train: Table, test: Table | None, settings: Settings, *, sensitivity: bool = True) -> Screening:
    """Without `sensitivity`, IV is not worked out for other numbers of bins; no decision depends on those."""
    names, found = sorted(train.kinds), totals(train)
    sizes = {settings.screening.bins, *(SENSITIVITY_BINS if sensitivity else SENSITIVITY_BINS[-1:])}
    rows = sample(train, names, sample_rows(len(names)))
    screens = _screens(names, train, test, rows, settings, sizes, found)
    permitted = [name for name in names if not screens[name].barred]
    if sample_rows(len(names)) < min(sample_rows(len(permitted)), len(train)):
        # Columns that can't enter must not cost the others their rows. Those with settings are needed to cost them.
        needed = [name for name in names if not screens[name].barred or settings.feature(name) != Feature()]
        rows = sample(train, needed, sample_rows(len(permitted)))
        screens |= _screens(permitted, train, test, rows, settings, sizes, found)
    if settings.derived:
        inputs = {}
        if ignored := sorted(train.ignored_inputs):
            inputs = _screens(ignored, train, None, sample(train, ignored, _SAMPLE_ROWS), settings, sizes, found)
        screens = with_inputs_barred(screens, inputs, settings)
    screens = with_groups_barred(screens, settings)
    ranked = sorted(screens.values(), key=lambda screen: -round(screen.iv_train, 10))
    return Screening({screen.name: screen for screen in ranked}, found, rows)


def sample_rows(features: int) -> int:
    """Fewer for a wide table, in steps, so that a few barred columns seldom call for a second sample."""
    steps = max(round(_SAMPLE_CELLS / max(features, 1) / _SAMPLE_STEP), 1)
    return min(steps * _SAMPLE_STEP, _SAMPLE_ROWS)


def _screens(
    names: list[str], train: Table, test: Table | None, rows: Chunk, settings: Settings, sizes: set[int], known: Totals
) -> dict[str, FeatureScreen]:
    profiles = {name: profile(name, rows, settings, sizes) for name in names}
    sides = [count_features(table, profiles) for table in (train, test) if table is not None]

    def screened(name: str) -> FeatureScreen:
        build = _numeric if profiles[name].grid else _categorical
        screen = build(name, [side.get(name) for side in sides], profiles[name], settings, known)
        screen = replace(screen, bins=screen.bins.named_for(rows.column(name), settings.feature(name).labels))
        return flagged(screen, profiles[name], settings.feature(name), rows)

    return {name: screened(name) for name in names}


def _numeric(name: str, sides: list[Any], found: Profile, settings: Settings, known: Totals) -> FeatureScreen:
    assert found.grid
    grid, first = found.grid, found.grid.ordinary.start

    def merged(counts: np.ndarray, size: int) -> np.ndarray:
        ordinary = first + np.searchsorted(found.cuts[size], [-np.inf, *grid.cuts], side="right")
        # The missing and special bins before the ordinary ones, and the one bin after them, stay as they are.
        into = np.concatenate([np.arange(first), ordinary, [ordinary[-1] + 1]])
        return woe.merge(counts, into, into[-1] + 1)

    size = settings.screening.bins
    train = {each: merged(sides[0], each) for each in found.cuts}
    return FeatureScreen(
        name,
        Bins(kind="numeric", cuts=found.cuts[size], special=grid.special),
        train[size],
        merged(sides[1], size) if len(sides) > 1 else None,
        known.unit,
        auc=max(separation(train[each] / known.unit) for each in {size, SENSITIVITY_BINS[-1]}),
        iv_by_bins={each: woe.iv(train[each], known.unit) for each in SENSITIVITY_BINS if each in train},
    )


def _categorical(name: str, sides: list[Any], found: Profile, settings: Settings, known: Totals) -> FeatureScreen:
    if not found.counted:  # every row is in the last bin
        return FeatureScreen(name, Bins(kind="categorical"), np.vstack([np.zeros(2), known.weight]), None, known.unit)
    counts: list[LevelCounts] = sides
    bins = sum(counts[1:], counts[0]).one_bin_each(settings.feature(name).special)
    train, *test = (side.in_bins(bins) for side in counts)
    return FeatureScreen(name, bins, train, test[0] if test else None, known.unit, auc=separation(train / known.unit))


def _summary_row(screen: FeatureScreen) -> dict[str, Any]:
    sides = {} if screen.test is None else {"iv_train": screen.iv_train, "iv_test": screen.iv_test}
    return {
        "iv": screen.iv,
        **sides,
        "band": screen.band,
        "flags": [flag.code for flag in screen.flags],
        "type": screen.bins.kind,
        "bins": screen.filled_bins,
        "auc": screen.auc,
        **{f"iv_{size}_bins": screen.iv_by_bins.get(size, np.nan) for size in SENSITIVITY_BINS},
        "notes": " ".join(flag.text for flag in screen.flags),
    }
