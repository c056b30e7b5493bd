"""`method: joint`: one penalised logistic regression on the bins of all features together, cut down to a card."""

import numpy as np
from scipy.special import chdtrc

from scorecard.binning.optimal import Limits, approximate
from scorecard.binning.partition import Partition
from scorecard.card.characteristic import Statistics
from scorecard.columns import Floats, Ints
from scorecard.config.settings import Trend
from scorecard.findings import Finding
from scorecard.fitting.coarse_classing import Candidate, Coarse, Rules, coarsen
from scorecard.fitting.joint.smooth import Shapes, eliminate, learn_shapes, refit_kept, steadied
from scorecard.fitting.terms import Regression, Term
from scorecard.regression.design import Rows
from scorecard.regression.solver import Moments, solve
from scorecard.selection.decisions import one_bin, weak_or_crowded


def fit_joint(candidates: list[Candidate], rows: Rows, sample: Rows, rules: Rules) -> Regression:
    shapes = learn_shapes(candidates, sample)
    dropped = eliminate(shapes, rules.most, [each.name in rules.forced for each in candidates], rules.toll)
    decisions = {
        candidates[number].name: weak_or_crowded(merit.chi_square, merit.evidence >= 0, rules.most)
        for number, merit in dropped.items()
    }
    kept = [number for number in range(len(candidates)) if number not in dropped]
    rows, sample = rows.only(kept), sample.only(kept)
    shapes = refit_kept(shapes, kept, rows)
    coarse, risks = _to_steps(shapes, steadied(shapes, sample), rules.limits)
    used = [
        number
        for number, candidate in enumerate(shapes.candidates)
        if np.ptp(risks[number][candidate.counts.any(axis=1)]) > 1e-9 or candidate.name in rules.forced
    ]
    decisions |= {each.name: one_bin() for number, each in enumerate(shapes.candidates) if number not in used}
    if not used:
        return Regression([], decisions)
    values = [risks[number] for number in used]
    vifs = sample.only(used).inflation(values)
    terms = [_term(shapes, number, coarse[number], risks[number], vif) for number, vif in zip(used, vifs, strict=True)]
    text = "The penalised regression did not converge, so the points may not be the best."
    findings = [] if shapes.solution.converged else [Finding("no_convergence", text)]
    return Regression(terms, decisions, _intercept(rows.only(used), values, candidates[0].log_odds), findings=findings)


def _to_steps(shapes: Shapes, smooth: Floats, limits: Limits) -> tuple[list[Coarse], list[Floats]]:
    """Each smooth shape as a few steps, about a neutral level of 0.

    A feature also makes up for what the others lost in becoming steps, which matters when a trend is imposed.
    The steps are not refitted freely: their cuts were chosen on these rows, and that would undo the smoothing.
    """
    information, blocks, stepped = shapes.solution.information, shapes.blocks, smooth.copy()
    coarse: dict[int, Coarse] = {}
    constrained_first = sorted(range(len(blocks)), key=lambda number: shapes.candidates[number].feature.trend == "auto")
    for number in constrained_first:
        block = blocks[number]
        weight = np.diag(information)[block] + 1e-9
        target = smooth[block] + information[block] @ (smooth - stepped) / (weight + 1)
        coarse[number] = _coarsen(shapes.candidates[number], target, weight, limits)
        levels = coarse[number].levels
        stepped[block] = (np.bincount(levels, weight * target) / np.bincount(levels, weight))[levels]
    risks = [
        stepped[block] - np.average(stepped[block], weights=np.diag(information)[block] + 1e-9) for block in blocks
    ]
    return [coarse[number] for number in range(len(blocks))], risks


def _coarsen(candidate: Candidate, risk: Floats, weight: Floats, limits: Limits) -> Coarse:
    rows = candidate.counts.sum(axis=1)

    def merger(codes: Ints, trend: Trend, within: Limits) -> Partition:
        return approximate(risk[codes], weight[codes], rows[codes], trend, within)

    return coarsen(candidate, risk, merger, limits)


def _intercept(rows: Rows, risks: list[Floats], start: float) -> float:
    """The one that makes the mean PD equal the bad rate."""
    full = rows.valued(risks)

    def design(beta: Floats, inform: bool) -> Moments:
        moments = full(np.append(beta, np.ones(len(risks))), inform)
        information = None if moments.information is None else moments.information[:1, :1]
        return Moments(moments.log_likelihood, moments.gradient[:1], information)

    return float(solve(design, np.array([start]), np.zeros((1, 1)), tolerance=1e-3).coefficients[0])


def _term(shapes: Shapes, number: int, coarse: Coarse, risk: Floats, vif: float) -> Term:
    wald, df = shapes.wald(number)
    statistics = Statistics(chi_square=wald, df=df, p_value=chdtrc(df, wald), vif=vif)
    return Term(shapes.candidates[number], coarse, coarse.gather(risk), statistics)
