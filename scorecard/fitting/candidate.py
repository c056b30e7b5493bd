"""What goes into a fit: the candidate features, and the limits on their bins."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from scorecard.binning.bins import MISSING, Bins
from scorecard.binning.optimal import BinLimits
from scorecard.columns import Floats, Ints
from scorecard.config.features import Feature, Treatment
from scorecard.config.settings import Settings
from scorecard.errors import ConfigError
from scorecard.fitting.fine_classing import FineClassing
from scorecard.fitting.order import TINY
from scorecard.screening.screen import Screening
from scorecard.wording import shown, suggestion

_MIN_BIN_SHARE = {"joint": 0.01, "woe": 0.05}
_MIN_BIN_ROWS = 20


@dataclass(frozen=True)
class Candidate:
    """A feature on its way into the regression. `counts` are the training rows in each of its fine `bins`."""

    name: str
    feature: Feature
    fine: FineClassing
    counts: Floats
    is_age: bool = False

    @cached_property
    def treatments(self) -> dict[int, Treatment]:
        """What the analyst has asked for, by fine bin."""
        asked: dict[int, Treatment] = {} if self.feature.missing is None else {MISSING: self.feature.missing}
        for value, treatment in self.feature.points.items():
            if asked.setdefault(self.bin_of(value), treatment) != treatment:
                raise ConfigError(f"features.{self.name}.points has two settings for the bin that holds {value}.")
        return asked

    def bin_of(self, value: str) -> int:
        """The fine bin of a value that the config names."""
        return named_bin(self.name, self.bins, value)

    @property
    def bins(self) -> Bins:
        return self.fine.bins

    @cached_property
    def rows(self) -> Floats:
        """In each fine bin, and a trace more, so that an empty one can be weighted by them too."""
        return self.counts.sum(axis=1) + TINY

    @cached_property
    def codes(self) -> Ints:
        return np.arange(self.bins.size)[self.bins.ordinary]

    @property
    def log_odds(self) -> float:
        """Of bad, over all training rows."""
        good, bad = self.counts.sum(axis=0)
        return float(np.log(bad / good))


def named_bin(name: str, bins: Bins, value: str) -> int:
    """The bin of a value that the config names for this feature."""
    if value == "missing" and value not in bins.level_bins:
        return MISSING
    try:
        code = bins.code(float(value) if bins.kind == "numeric" else value)
    except ValueError:
        code = bins.unseen
    if code == bins.unseen:
        raise ConfigError(
            f"features.{name} names {shown(value)}, which is in none of its bins: no training row has it."
            f"{suggestion(value, list(bins.level_bins))}"
        )
    return code


def bin_limits(settings: Settings, screening: Screening) -> BinLimits:
    model, rows = settings.model, float(screening.totals.effective.sum())

    def at_least(share: float) -> float:
        if model.min_bin_share is not None:
            return model.min_bin_share * rows
        return max(share * rows, min(_MIN_BIN_ROWS, 0.1 * rows))

    return BinLimits(model.max_bins, at_least(_MIN_BIN_SHARE[model.method]), at_least(min(_MIN_BIN_SHARE.values())))
