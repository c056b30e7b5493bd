"""One feature's screening bins, counts and the figures that follow from them."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from scorecard.binning import woe
from scorecard.binning.bins import Bins
from scorecard.columns import Floats
from scorecard.findings import Finding

USELESS_IV, SUSPICIOUS_IV = 0.02, 0.5
# Each band, after the IV at which it ends.
BANDS = ((USELESS_IV, "useless"), (0.1, "weak"), (0.3, "medium"), (SUSPICIOUS_IV, "strong"))
SUSPICIOUS = "suspicious"


def band_of(iv: float) -> str:
    if iv > SUSPICIOUS_IV:
        return SUSPICIOUS
    return next((name for limit, name in BANDS if iv < limit), "strong")


@dataclass(frozen=True)
class FeatureScreen:
    """One feature's screening. `train` and `test` count each bin in the user's weights, of which `unit` is one row."""

    name: str
    bins: Bins
    train: Floats
    test: Floats | None
    unit: float
    auc: float = 0.5
    iv_by_bins: dict[int, float] = field(default_factory=dict)
    flags: tuple[Finding, ...] = ()
    barred: str | None = None
    """Why no model may use the feature, if none may: "excluded", or the code of a flag."""

    @property
    def all(self) -> Floats:
        return self.train if self.test is None else self.train + self.test

    @cached_property
    def iv(self) -> float:
        return woe.iv(self.all, self.unit)

    @cached_property
    def iv_train(self) -> float:
        return woe.iv(self.train, self.unit)

    @cached_property
    def iv_test(self) -> float | None:
        return woe.iv(self.test, self.unit) if self.test is not None and self.test.sum(axis=0).all() else None

    @cached_property
    def woe(self) -> Floats:
        return woe.woe(self.train, self.unit)

    @property
    def band(self) -> str:
        return band_of(self.iv_train)

    @cached_property
    def filled_bins(self) -> int:
        return int(np.count_nonzero(self.train.any(axis=1)))

    @cached_property
    def noise(self) -> float:
        """With no signal, IV is close to this times a chi-square variable with bins − 1 degrees of freedom."""
        return float((self.unit / self.train.sum(axis=0)).sum())

    def flag(self, code: str) -> Finding | None:
        return next((flag for flag in self.flags if flag.code == code), None)
