"""`method: joint`: one penalised logistic regression on the bins of all features together, cut down to a card."""

import numpy as np
from scipy.special import chdtrc

from scorecard.binning.optimal import BinLimits, approximate
from scorecard.binning.partition import Partition
from scorecard.card.characteristic import Statistics
from scorecard.columns import Floats, Ints
from scorecard.findings import Finding
from scorecard.fitting.coarse_classing import Candidate, CoarseClassing, FitConstraints, coarsen
from scorecard.fitting.joint.smooth import SmoothFit, eliminate, fit_smooth, refit_kept, shrink_to_marginal
from scorecard.fitting.terms import Regression, Term
from scorecard.options import Trend
from scorecard.regression.design import BinnedDesign
from scorecard.regression.solver import LikelihoodDerivatives, solve
from scorecard.selection.decisions import one_bin, weak_or_crowded


def fit_joint(
    candidates: list[Candidate], rows: BinnedDesign, sample: BinnedDesign, rules: FitConstraints
) -> Regression:
    smooth_fit = fit_smooth(candidates, sample)
    dropped = eliminate(
        smooth_fit, rules.most, [each.name in rules.forced for each in candidates], rules.selection_penalty
    )
    decisions = {
        candidates[number].name: weak_or_crowded(merit.chi_square, merit.evidence >= 0, rules.most)
        for number, merit in dropped.items()
    }
    kept = [number for number in range(len(candidates)) if number not in dropped]
    rows, sample = rows.only(kept), sample.only(kept)
    smooth_fit = refit_kept(smooth_fit, kept, rows)
    coarse, risks = _to_steps(smooth_fit, shrink_to_marginal(smooth_fit, sample), rules.limits)
    used = [
        number
        for number, candidate in enumerate(smooth_fit.candidates)
        if np.ptp(risks[number][candidate.counts.any(axis=1)]) > 1e-9 or candidate.name in rules.forced
    ]
    decisions |= {each.name: one_bin() for number, each in enumerate(smooth_fit.candidates) if number not in used}
    if not used:
        return Regression([], decisions)
    values = [risks[number] for number in used]
    vifs = sample.only(used).inflation(values)
    terms = [
        _term(smooth_fit, number, coarse[number], risks[number], vif) for number, vif in zip(used, vifs, strict=True)
    ]
    text = "The penalised regression did not converge, so the points may not be the best."
    findings = [] if smooth_fit.solution.converged else [Finding("no_convergence", text)]
    return Regression(terms, decisions, _intercept(rows.only(used), values, candidates[0].log_odds), findings=findings)


def _to_steps(smooth_fit: SmoothFit, smooth: Floats, limits: BinLimits) -> tuple[list[CoarseClassing], list[Floats]]:
    """Each smooth shape as a few steps, about a neutral level of 0.

    A feature also makes up for what the others lost in becoming steps, which matters when a trend is imposed.
    The steps are not refitted freely: their cuts were chosen on these rows, and that would undo the smoothing.
    """
    information, blocks, stepped = smooth_fit.solution.information, smooth_fit.blocks, smooth.copy()
    coarse: dict[int, CoarseClassing] = {}
    constrained_first = sorted(
        range(len(blocks)), key=lambda number: smooth_fit.candidates[number].feature.trend == "auto"
    )
    for number in constrained_first:
        block = blocks[number]
        weight = np.diag(information)[block] + 1e-9
        target = smooth[block] + information[block] @ (smooth - stepped) / (weight + 1)
        coarse[number] = _coarsen(smooth_fit.candidates[number], target, weight, limits)
        levels = coarse[number].levels
        stepped[block] = (np.bincount(levels, weight * target) / np.bincount(levels, weight))[levels]
    risks = [
        stepped[block] - np.average(stepped[block], weights=np.diag(information)[block] + 1e-9) for block in blocks
    ]
    return [coarse[number] for number in range(len(blocks))], risks


def _coarsen(candidate: Candidate, risk: Floats, weight: Floats, limits: BinLimits) -> CoarseClassing:
    rows = candidate.counts.sum(axis=1)

    def merger(codes: Ints, trend: Trend, within: BinLimits) -> Partition:
        return approximate(risk[codes], weight[codes], rows[codes], trend, within)

    return coarsen(candidate, risk, merger, limits)


def _intercept(rows: BinnedDesign, risks: list[Floats], start: float) -> float:
    """The one that makes the mean PD equal the bad rate."""
    full = rows.valued(risks)

    def design(beta: Floats, inform: bool) -> LikelihoodDerivatives:
        moments = full(np.append(beta, np.ones(len(risks))), inform)
        information = None if moments.information is None else moments.information[:1, :1]
        return LikelihoodDerivatives(moments.log_likelihood, moments.gradient[:1], information)

    return float(solve(design, np.array([start]), np.zeros((1, 1)), tolerance=1e-3).coefficients[0])


def _term(smooth_fit: SmoothFit, number: int, coarse: CoarseClassing, risk: Floats, vif: float) -> Term:
    wald, df = smooth_fit.wald(number)
    statistics = Statistics(chi_square=wald, df=df, p_value=chdtrc(df, wald), vif=vif)
    return Term(smooth_fit.candidates[number], coarse, coarse.gather(risk), statistics)
