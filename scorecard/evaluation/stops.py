"""What stops a run with no gate set: no signal, a card too good to be true, and loans too young to have gone bad."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.special import xlogy

from scorecard import metrics
from scorecard.binning.bins import Bins
from scorecard.binning.woe import BAD
from scorecard.card.scale import default_probability
from scorecard.columns import Floats
from scorecard.data.parsing.dates import NO_MONTH, period_label
from scorecard.data.sample import sample
from scorecard.data.table import Chunk
from scorecard.data.train_test import TEST
from scorecard.evaluation.holdout import HoldoutResult
from scorecard.evaluation.intervals import auc_interval, auc_variance
from scorecard.evaluation.resampling import Resampled
from scorecard.findings import Finding
from scorecard.screening.flags import LEAKAGE_AUC
from scorecard.wording import counted, listed

# The folds' mean AUC, in standard errors above a half. Folds share training rows, which widens its spread on noise
# by about a half, so a clear signal needs more than the usual 2 or 3.
_FOLDS_CLEAR, _FOLDS_NONE = 3.5, 1.5
# The best of many splits in time is tested, so this is well above the 3.84 of a single test.
_IMMATURE_CHI_SQUARE = 20.0
# Shares of the earlier bad rate: under which recent loans look too young, and under which they do whatever they score.
_IMMATURE, _HARDLY_ANY = 0.5, 0.2


def signal(run: HoldoutResult, folds: Resampled | None) -> Iterator[Finding]:
    """The test rows decide. Under a random split the folds see every row, and overrule them where they are clear."""
    in_folds = None
    assigned = run.settings.evaluation.test_from or run.settings.data.sample
    if folds and not (run.test and assigned):
        in_folds = (folds.mean["auc"] - 0.5) / np.sqrt(auc_variance(0.5, *run.dataset.split_keys.units()))
    across = f" Cross-validation gives {folds.mean['gini']:.2f}." if folds else ""
    if not run.test:
        if in_folds is not None and in_folds < _FOLDS_CLEAR:
            yield Finding("no_signal", f"On held-out rows the card ranks no better than chance.{across}")
        return
    test = run.test.performance
    low, high = test.intervals.get("auc") or auc_interval(test.counts)
    figures = f"Gini {test.figures['gini']:.2f}, 95% interval {2 * low - 1:.2f} to {2 * high - 1:.2f}"
    if low <= 0.5 and in_folds is not None and in_folds >= _FOLDS_CLEAR:
        yield Finding("few_test_bads", f"The test rows are too few to show the card's signal ({figures}).{across}")
    elif low <= 0.5:
        yield Finding("no_signal", f"On test rows the card ranks no better than chance ({figures}).{across}")
    elif in_folds is not None and in_folds < _FOLDS_NONE:
        text = f"In the folds the card ranks no better than chance, so its test result is luck ({figures}).{across}"
        yield Finding("no_signal", text)


def leakage(run: HoldoutResult, folds: Resampled | None) -> Iterator[Finding]:
    side, judged = run.judged
    auc, where = judged.figures["auc"], f"on the {side} rows"
    if folds and folds.mean["auc"] >= LEAKAGE_AUC > (auc if run.test else 0):
        auc, where = folds.mean["auc"], "in cross-validation"
    terms = {item.name: (item.bins, -np.array(item.points, float)) for item in run.card.characteristics}
    if auc < LEAKAGE_AUC and len(unconstrained := run.fit_result.choice.unconstrained()) > 1:
        # A leak may need one column to run against its own bad rates. The rules then drop that one and keep the other.
        terms, where = unconstrained, f"on the {side} rows before the rules on points"
        rows = run.screening.sample
        if run.test and _auc(rows, sum(_risks(terms, rows).values())) >= LEAKAGE_AUC:
            rows = sample(run.tables[TEST], list(terms), len(rows))
        auc = _auc(rows, sum(_risks(terms, rows).values()))
    if auc >= LEAKAGE_AUC:
        names, theirs = _behind_the_auc(_risks(terms, run.screening.sample), run.screening.sample)
        text = (
            f"The AUC is {auc:.3f} {where}, which is likely leakage: real cards rarely reach {LEAKAGE_AUC}. "
            f"By themselves, {listed(names, 12)} give {theirs:.3f} on train."
        )
        yield Finding("too_good", text)


def _risks(terms: dict[str, tuple[Bins, Floats]], rows: Chunk) -> dict[str, Floats]:
    return {name: risk.take(bins.codes(rows.column(name))) for name, (bins, risk) in terms.items()}


def _auc(rows: Chunk, risk: Any) -> float:
    return metrics.auc(rows.bad, risk, rows.weight) if 0 < rows.bad.sum() < len(rows) else 0.5


def _behind_the_auc(risks: dict[str, Floats], rows: Chunk) -> tuple[list[str], float]:
    """The few features that give the AUC, found by dropping the others one at a time, and their own AUC."""
    total = sum(risks.values())
    enough = 0.5 + 0.97 * (_auc(rows, total) - 0.5)
    while len(risks) > 1:
        without = {name: _auc(rows, total - own) for name, own in risks.items()}
        least_needed = max(without, key=without.__getitem__)
        if without[least_needed] < enough:
            break
        total = total - risks.pop(least_needed)
    return list(risks), _auc(rows, total)


def immaturity(run: HoldoutResult) -> Iterator[Finding]:
    """Of all ways to part the months into earlier and recent, the one whose recent loans most clearly lack bads."""
    months = sorted(month for month in run.monthly if month != NO_MONTH)
    outcomes = [run.monthly[month].outcomes for month in months]
    if len(months) < 2:
        return
    counts = np.array([each.weight.sum(axis=0) for each in outcomes]) / run.card.baseline.unit
    pds = default_probability(run.card.pd_scale, outcomes[0].scores)
    expected = np.array([each.weight.sum(axis=1) @ pds for each in outcomes])
    candidates = []
    for first in range(1, len(months)):
        bads, rows, predicted = (
            np.add.reduceat(each, [0, first]) for each in (counts[:, BAD], counts.sum(axis=1), expected)
        )
        earlier, recent = bads / rows
        if recent < _IMMATURE * earlier:
            # Better applicants can explain a lower bad rate, but a feature that stands for age could explain any.
            exposure = rows if recent < _HARDLY_ANY * earlier else predicted
            candidates.append((_shortfall(bads, exposure), first, earlier, recent))
    chi_square, first, earlier, recent = max(candidates, default=(0, 0, 0, 0))
    if chi_square > _IMMATURE_CHI_SQUARE:
        loans = counted(sum(run.monthly[month].rows for month in months[first:]), "loan")
        text = (
            f"The {loans} from {period_label(months[first], 'month')} on have a bad rate of {recent:.1%}, against "
            f"{earlier:.1%} before. They look too young to have their bads, which makes every PD too low."
        )
        yield Finding("immature", text)


def _shortfall(bads: Floats, exposure: Floats) -> float:
    """The likelihood-ratio chi-square that the second of two counts is under its share of the exposure."""
    due = bads.sum() * exposure / exposure.sum()
    return 2 * float(xlogy(bads, bads / due).sum()) if bads[1] < due[1] else 0.0
