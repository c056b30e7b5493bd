"""`method: joint`: one penalised logistic regression on the bins of all features together, cut down to a card."""

import numpy as np
from scipy.special import chdtrc

from scorecard.binning.bins import Bins
from scorecard.card.characteristic import Statistics
from scorecard.columns import Floats
from scorecard.findings import Finding
from scorecard.fitting.candidate import Candidate, FitConstraints
from scorecard.fitting.joint.smooth import SmoothFit, eliminate, fit_smooth, refit_kept, shrink_to_marginal
from scorecard.fitting.joint.steps import Steps, to_steps
from scorecard.fitting.order import TINY
from scorecard.fitting.terms import Regression, Term
from scorecard.regression.design import BinnedDesign
from scorecard.selection.decisions import one_bin, weak_or_crowded


def fit_joint(
    candidates: list[Candidate], rows: BinnedDesign, sample: BinnedDesign, rules: FitConstraints
) -> Regression:
    """Selection is repeated while the rules on points leave a chosen feature with nothing to add."""
    full, forced = fit_smooth(candidates, sample), [each.name in rules.forced for each in candidates]
    flat: list[int] = []
    unconstrained: dict[str, tuple[Bins, Floats]] = {}
    while True:
        dropped = eliminate(full, rules.most, forced, rules.selection_penalty, flat)
        kept = [number for number in range(len(candidates)) if number not in dropped]
        decisions = {
            candidates[number].name: one_bin()
            if number in flat
            else weak_or_crowded(merit.chi_square, merit.evidence >= 0, rules.most)
            for number, merit in dropped.items()
        }
        if not kept:
            return Regression([], decisions)
        fit = refit_kept(full, kept, rows.only(kept))
        smooth = shrink_to_marginal(fit, sample.only(kept))
        steps = to_steps(fit.candidates, smooth, fit.solution.information, rules.limits)
        failed = [n for n, risk in zip(kept, steps.risks, strict=True) if np.ptp(risk) < TINY and not forced[n]]
        if not failed:
            break
        flat += failed
        unconstrained = unconstrained or {
            each.name: (each.bins, smooth[block]) for each, block in zip(fit.candidates, fit.blocks, strict=True)
        }
    vifs = sample.only(kept).inflation(steps.by_fine_bin)
    terms = [_term(fit, steps, number, vif) for number, vif in enumerate(vifs)]
    text = "The penalised regression did not converge, so the points may not be the best."
    findings = [] if fit.solution.converged else [Finding("no_convergence", text)]
    intercept = rows.only(kept).intercept(steps.by_fine_bin, candidates[0].log_odds)
    return Regression(terms, decisions, intercept, findings=findings, unconstrained=unconstrained)


def _term(fit: SmoothFit, steps: Steps, number: int, vif: float) -> Term:
    wald, df = fit.wald(number)
    statistics = Statistics(chi_square=wald, df=df, p_value=chdtrc(df, wald), vif=vif)
    levels, tied = steps.levels[number], steps.levels[number].coarse.tied
    return Term(
        levels.candidate, levels.coarse, steps.risks[number][tied], _errors(fit, steps, number)[tied], statistics
    )


def _errors(fit: SmoothFit, steps: Steps, number: int) -> Floats:
    """The posterior standard deviation of each level's mean on the smooth shape, measured from neutral."""
    levels, block = steps.levels[number], fit.blocks[number]
    means = np.eye(levels.coarse.size)[:, levels.coarse.levels] * (np.diag(fit.solution.information)[block] + TINY)
    means /= means.sum(axis=1, keepdims=True)
    contrasts = (means - levels.weights @ means) * levels.estimated[:, None]
    return np.sqrt(np.maximum((contrasts @ fit.solution.covariance[block, block] * contrasts).sum(axis=1), 0))
