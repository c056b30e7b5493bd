"""From smooth shapes to a few steps each, as close to the smooth fit as the rules on points allow.

The steps are not refitted freely: their cuts were chosen on these rows, and that would undo the smoothing. Closeness is
measured by the information matrix, so each feature makes up for what the others may not show.
"""

from dataclasses import dataclass

import numpy as np

from scorecard.binning.optimal import BinLimits, approximate
from scorecard.binning.partition import Partition
from scorecard.columns import Floats, Ints
from scorecard.fitting.candidate import Candidate
from scorecard.fitting.coarse_classing import CoarseClassing, coarsen, merge_closest
from scorecard.fitting.joint.smooth import blocks_of
from scorecard.fitting.levels import Levels
from scorecard.fitting.order import TINY, unsupported_step
from scorecard.options import Trend
from scorecard.regression.projection import project
from scorecard.regression.solver import block_diagonal

# Information added to every fine bin. It holds features that overlap near their own smooth shapes.
_RIDGE = 1.0
# Neighbours that a constraint has made equal keep the order that they started with.
_TIE_BREAK = 1e-5


@dataclass(frozen=True)
class Steps:
    """Each feature's levels, and the log-odds of each level about a neutral 0."""

    levels: list[Levels]
    risks: list[Floats]

    @property
    def by_fine_bin(self) -> list[Floats]:
        return [risk[each.coarse.levels] for each, risk in zip(self.levels, self.risks, strict=True)]


def to_steps(
    candidates: list[Candidate], smooth: Floats, information: Floats, limits: BinLimits, rounds: int = 2
) -> Steps:
    """`smooth` is the intercept and then each fine bin's log-odds. Cuts are chosen twice, the second time knowing how
    the constraints have moved the other features."""
    blocks, stepped = blocks_of([each.bins.size for each in candidates]), smooth.copy()
    constrained_first = sorted(range(len(blocks)), key=lambda number: candidates[number].feature.trend == "auto")
    for _ in range(rounds):
        coarse: dict[int, CoarseClassing] = {}
        for number in constrained_first:
            block = blocks[number]
            weight, stepped[block] = np.diag(information)[block] + TINY, smooth[block]
            target = smooth[block] + information[block] @ (smooth - stepped) / (weight + _RIDGE)
            coarse[number] = _coarsen(candidates[number], target, weight, limits)
            stepped[block] = coarse[number].means(target, weight)[coarse[number].levels]
        found = [Levels.of(each, coarse[number]) for number, each in enumerate(candidates)]
        steps, stepped = constrain(found, stepped, smooth, information)
    return steps


def _coarsen(candidate: Candidate, risk: Floats, weight: Floats, limits: BinLimits) -> CoarseClassing:
    def merger(codes: Ints, trend: Trend, within: BinLimits) -> Partition:
        shape = risk[codes], weight[codes], candidate.counts[codes].sum(axis=1)
        best = approximate(*shape, trend, within)
        counts = np.add.reduceat(candidate.counts[codes], best.edges[:-1])
        level = np.bincount(best.into, (risk * weight)[codes]) / np.bincount(best.into, weight[codes])
        if trend == "auto" and unsupported_step(counts, level) is not None:
            return approximate(*shape, "monotone", within)
        return best

    return coarsen(candidate, risk, merger, limits)


def constrain(levels: list[Levels], start: Floats, smooth: Floats, information: Floats) -> tuple[Steps, Floats]:
    """Fits these levels under the rules, merging those that end up close. `start` gives each feature's trend.

    Also returns the result as a coefficient for each fine bin, with the intercept first.
    """
    metric = information + _RIDGE * np.diag(np.arange(len(smooth)) > 0)
    blocks, fitted = blocks_of([each.candidate.bins.size for each in levels]), start
    flat = [False] * len(levels)
    while True:
        shape = fitted + _TIE_BREAK * start
        fitted = _closest(levels, [shape[block] for block in blocks], flat, smooth, metric)
        merged = [merge_closest(each.candidate, each.coarse, fitted[b]) for each, b in zip(levels, blocks, strict=True)]
        if any(merged):
            levels = [Levels.of(old.candidate, new) if new else old for old, new in zip(levels, merged, strict=True)]
            continue
        risks = [_by_level(each, fitted[block]) for each, block in zip(levels, blocks, strict=True)]
        failing = [not each.defensible(risk) for each, risk in zip(levels, risks, strict=True)]
        if failing == flat:
            centred = [
                each.with_neutral(risk, float(each.weights @ risk)) for each, risk in zip(levels, risks, strict=True)
            ]
            return Steps(levels, centred), fitted
        flat = failing


def _closest(levels: list[Levels], now: list[Floats], flat: list[bool], smooth: Floats, metric: Floats) -> Floats:
    maps, constraints = [np.ones((1, 1))], [np.empty((0, 1))]
    for each, risk, is_flat in zip(levels, now, flat, strict=True):
        if is_flat or not each.estimated.any():
            maps.append(np.ones((len(risk), 1)))
            constraints.append(np.empty((0, 1)))
            continue
        free = each.from_estimated
        pairs = np.array(each.orderings(_by_level(each, risk)), int).reshape(-1, 2)
        maps.append(free[each.coarse.levels])
        constraints.append(free[pairs[:, 0]] - free[pairs[:, 1]])
    design = block_diagonal(maps)
    weighted = design.T @ metric
    reduced = weighted @ design
    unconstrained = np.asarray(np.linalg.solve(reduced, weighted @ smooth), float)
    return design @ project(unconstrained, reduced, block_diagonal(constraints))


def _by_level(levels: Levels, risk: Floats) -> Floats:
    return levels.coarse.means(risk, levels.candidate.rows)
