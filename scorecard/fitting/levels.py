"""A characteristic's levels, each a bin or some bins of equal points, and which of the rules apply to each."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from scorecard.binning import woe
from scorecard.columns import Floats, Mask
from scorecard.fitting.candidate import Candidate
from scorecard.fitting.coarse_classing import CoarseClassing, level_counts
from scorecard.fitting.order import TINY, age_groups, follows_bad_rates, riskier

# A missing or special bin with fewer rows, or with under a tenth of a tiny table, is too small to judge.
FEWEST_ROWS = 20


@dataclass(frozen=True)
class Levels:
    """The levels of one characteristic.

    Those that are not `estimated` get neutral points. Those that are `capped` get no more than the best `ordinary` one.
    """

    candidate: Candidate
    coarse: CoarseClassing
    counts: Floats
    ordinary: Mask
    estimated: Mask
    capped: Mask

    @classmethod
    def of(cls, candidate: Candidate, coarse: CoarseClassing) -> "Levels":
        counts = level_counts(candidate, coarse)
        rows, ordinary = counts.sum(axis=1), np.zeros(coarse.size, bool)
        ordinary[coarse.tied[coarse.bins.ordinary]] = True
        ordinary &= rows > 0
        estimated = ordinary | (np.round(rows, 6) >= min(FEWEST_ROWS, round(0.1 * rows.sum(), 6)))
        capped = estimated & ~ordinary & ordinary.any()
        for code, treatment in candidate.treatments.items():
            level = coarse.levels[code]
            if not ordinary[level] and not isinstance(treatment, dict):
                # A bin that is to be set by hand is first left free, so that it bends none of the others.
                estimated[level], capped[level] = rows[level] > 0 and treatment != "neutral", False
        return cls(candidate, coarse, counts, ordinary, estimated, capped)

    @cached_property
    def weights(self) -> Floats:
        """Each estimated level's share of the information, from which the neutral points are the mean."""
        variance = self.estimated * (self.counts + 0.5).prod(axis=1) / (self.counts + 0.5).sum(axis=1)
        return variance / max(variance.sum(), TINY)

    @cached_property
    def from_estimated(self) -> Floats:
        """A row for each level, and a column for each estimated one. The others take the mean of those."""
        return np.where(self.estimated[:, None], np.eye(self.coarse.size), self.weights)[:, self.estimated]

    @cached_property
    def _shown_by_counts(self) -> list[list[int]]:
        """Pairs of levels of which the first has a significantly higher bad rate."""
        pairs, tied = np.argwhere(riskier(self.counts)).tolist(), self.coarse.tied
        # Bins that share their points are still printed apart.
        if self.coarse.bins.kind == "numeric" and not self.candidate.feature.has_trend and self.coarse.size < len(tied):
            apart = np.zeros(len(tied), bool)
            apart[self.coarse.bins.ordinary] = True
            pairs += tied[np.argwhere(riskier(self._by_bin) & apart & apart[:, None])].tolist()
        return pairs

    @cached_property
    def _by_bin(self) -> Floats:
        return woe.merge(self.candidate.counts, self.coarse.into, self.coarse.bins.size)

    def orderings(self, risk: Floats) -> list[tuple[int, int]]:
        """Pairs of levels of which the first may not be the safer. `risk` gives the trend, and the best level.

        Neighbours of equal risk are held equal, or a rounding error would choose which way they may part.
        """
        ordinary, tied = np.flatnonzero(self.ordinary), self.coarse.tied
        pairs: list[Any] = list(self._shown_by_counts)
        if self.coarse.bins.kind == "numeric":
            in_order = [level for level in dict.fromkeys(tied[self.coarse.bins.ordinary]) if self.ordinary[level]]
            neighbours = [*pairwise(in_order), *pairwise(reversed(in_order))]
            pairs += [[first, second] for first, second in neighbours if risk[first] > risk[second] - TINY]
        if self.candidate.is_age:
            young, old = age_groups(self.coarse.bins)
            pairs += [[tied[younger], tied[older]] for younger in young for older in old]
        if self.capped.any():
            best = ordinary[np.argmax(risk[ordinary] < risk[ordinary].min() + TINY)]
            pairs += [[level, best] for level in np.flatnonzero(self.capped)]
        return sorted({(int(a), int(b)) for a, b in pairs if a != b and self.estimated[a] and self.estimated[b]})

    def with_neutral(self, risk: Floats, neutral: float) -> Floats:
        """With neutral at 0. An unknown value never does better than the best known one."""
        best = risk[self.ordinary].min() if self.ordinary.any() else -np.inf
        neutral = max(neutral, best)
        return np.where(self.estimated, risk - neutral, 0)

    def defensible(self, risk: Floats) -> bool:
        """Whether the points move at all, and on the whole with the characteristic's own bad rates."""
        rows, levels = self._by_bin, self.coarse.tied
        shown = self.estimated[levels] & rows.any(axis=1)
        risk = risk[levels][shown]
        if not shown.any() or np.ptp(risk) < TINY:
            return False
        return self.candidate.feature.has_trend or follows_bad_rates(rows[shown], risk)
