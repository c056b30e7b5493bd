"""All that a method needs to fit a card: the pool of features in fine bins, and how the search got to it."""

from dataclasses import dataclass

import numpy as np

from scorecard.binning.bins import Bins
from scorecard.binning.optimal import BinLimits
from scorecard.columns import Floats
from scorecard.config.settings import Settings
from scorecard.data.sample import Totals
from scorecard.data.table import Table
from scorecard.fitting.candidate import Candidate, bin_limits, named_bin
from scorecard.fitting.fine_classing import FineClassing, fine_bins
from scorecard.regression.design import BinnedDesign
from scorecard.screening.counting import numeric_codes
from scorecard.screening.screen import Screening
from scorecard.selection.decisions import Decision
from scorecard.selection.eligibility import kept_out, penalties
from scorecard.selection.linear import WoeColumns
from scorecard.selection.pool import Pool, choose_pool, woe_columns
from scorecard.selection.stability import Stability, stabilities


@dataclass(frozen=True)
class Eligibility:
    """Every permitted feature in its screening bins, and a decision on each feature that may not be chosen."""

    classings: dict[str, FineClassing]
    stability: dict[str, Stability]
    decisions: dict[str, Decision]

    @classmethod
    def of(
        cls, train: Table, screening: Screening, settings: Settings, earlier: "Eligibility | None" = None
    ) -> "Eligibility":
        """An `earlier` one, on the same rows and periods, lends the stability of each feature whose bins it shares."""
        limits = bin_limits(settings, screening)
        names = screening.permitted
        classings = {name: _screening_bins(name, screening, limits, settings) for name in names}
        bins = {name: each.bins for name, each in classings.items()}
        for name, each in bins.items():  # before the search, which would hide a slip in a feature that it passes over
            for _, value in settings.feature(name).named_values:
                named_bin(name, each, value)
        stability = earlier._stability_in(bins) if earlier else {}
        if unknown := {name: each for name, each in bins.items() if name not in stability}:
            stability |= stabilities(train, unknown, screening.totals.unit, settings)
        return cls(classings, stability, kept_out(screening, stability, settings))

    def _stability_in(self, bins: dict[str, Bins]) -> dict[str, Stability]:
        same = [name for name, each in self.classings.items() if each.bins == bins.get(name)]
        return {name: self.stability[name] for name in same if name in self.stability}

    @property
    def eligible(self) -> list[str]:
        return [name for name in self.classings if name not in self.decisions]

    def columns(self, train: Table, screening: Screening, settings: Settings) -> WoeColumns:
        """Of the eligible features."""
        classings = {name: self.classings[name] for name in self.eligible}
        bins = {name: each.bins for name, each in classings.items()}
        extra = np.array([max(each.freedom - each.bins.size, 0) for each in classings.values()])
        sample = BinnedDesign.sampled(train, bins, screening.totals)
        return woe_columns(sample, list(bins.values()), extra, penalties(list(bins), screening, settings))


def _screening_bins(name: str, screening: Screening, limits: BinLimits, settings: Settings) -> FineClassing:
    """With rare levels pooled, and the analyst's cuts or groups if there are any."""
    screen, feature = screening.features[name], settings.feature(name)
    if screen.bins.kind == "categorical" or feature.cuts is not None:
        return fine_bins(screen, screening.sample, limits, settings)
    special = numeric_codes(feature.special)
    same = special == screen.bins.special
    return FineClassing(screen.bins if same else Bins(kind="numeric", cuts=screen.bins.cuts, special=special))


@dataclass(frozen=True)
class Problem:
    """The pool's features in fine bins, on all training `rows` and on the `sample` that features are chosen on."""

    pool: Pool
    candidates: list[Candidate]
    penalties: Floats
    rows: BinnedDesign
    sample: BinnedDesign
    totals: Totals
    bin_limits: BinLimits

    @classmethod
    def of(
        cls, names: list[str], columns: WoeColumns, train: Table, screening: Screening, settings: Settings
    ) -> "Problem":
        pool = choose_pool(names, columns, settings)
        candidates, rows = candidates_for(pool.names, train, screening, settings)
        against, totals = penalties(pool.names, screening, settings), screening.totals
        return cls(pool, candidates, against, rows, rows.sample(totals), totals, bin_limits(settings, screening))


def candidates_for(
    names: list[str], train: Table, screening: Screening, settings: Settings
) -> tuple[list[Candidate], BinnedDesign]:
    limits = bin_limits(settings, screening)
    fine = {name: fine_bins(screening.features[name], screening.sample, limits, settings) for name in names}
    rows = BinnedDesign.of(train, {name: each.bins for name, each in fine.items()}, screening.totals.unit)
    candidates = []
    for name, counts in zip(names, rows.counts(), strict=True):
        feature = settings.feature(name)
        if fine[name].bins.kind == "numeric" and feature.trend == "auto":
            feature = feature.model_copy(update={"trend": settings.model.trend})
        candidates.append(Candidate(name, feature, fine[name], counts, settings.is_age(name)))
    return candidates, rows
