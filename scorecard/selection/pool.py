"""From every eligible feature to the few dozen that get fine bins, each judged by what it adds to the others."""

from dataclasses import dataclass, replace

import numpy as np

from scorecard.binning import woe
from scorecard.binning.bins import Bins
from scorecard.columns import Floats
from scorecard.config.settings import Settings
from scorecard.regression.design import BinnedDesign
from scorecard.regression.solver import row_terms
from scorecard.selection.linear import Found, WoeColumns, search_all
from scorecard.selection.search import Limits, search

# With no more features than this, all of them get fine bins.
_ALL_UP_TO = 30
# Beyond a full card: features to take the places that the rules on points free, and those with the most to say in
# some other shape than their own WOE.
_RESERVES, _OTHER_SHAPES = 6, 2
# Each bin's WOE is shrunk as if it also had this much information at the overall odds.
_PRIOR_INFORMATION = 2.0
# Akaike's criterion: the chi-square that one coefficient must earn.
AKAIKE = 2.0


@dataclass(frozen=True)
class Pool:
    """The features that get fine bins. `start` and `limits` number them by their place in `names`."""

    names: list[str]
    start: list[int]
    limits: Limits


def woe_columns(sample: BinnedDesign, bins: list[Bins], extra_freedom: Floats, penalties: Floats) -> WoeColumns:
    """`extra_freedom` was spent on putting a feature's levels in groups."""
    values, freedom = [], []
    for each, counts in zip(bins, sample.counts(), strict=True):
        rate, rows = counts[:, woe.BAD].sum() / counts.sum(), counts.sum(axis=1)
        prior = _PRIOR_INFORMATION / np.array([rate, 1 - rate])
        risk = np.log((counts + prior) @ [0, 1 - rate] / ((counts + prior) @ [rate, 0]))
        risk = np.maximum(risk, risk[each.ordinary].min(initial=risk.max()))  # a blank never beats every real value
        information = rows * rate * (1 - rate)
        shrinkage = information / (information + _PRIOR_INFORMATION)
        values.append(risk)
        freedom.append(shrinkage @ (1 - rows / rows.sum()))
    return WoeColumns(sample, values, np.array(freedom) + extra_freedom, AKAIKE + np.maximum(penalties, 0))


def choose_pool(names: list[str], columns: WoeColumns, settings: Settings) -> Pool:
    rules = settings.selection
    forced = [names.index(name) for name in settings.forced]
    found = search_all(columns, Limits(rules.max_features, forced, np.empty(0), rules.max_correlation, rules.max_vif))
    chosen = [found.features[place] for place in found.chosen]
    pool = columns.ordered(chosen) if len(names) <= _ALL_UP_TO else _with_reserves(found, columns)
    correlation = columns.correlation(pool)
    limits = replace(found.limits, forced=[pool.index(number) for number in forced], correlation=correlation)
    return Pool([names[number] for number in pool], list(range(len(chosen))), limits)


def _with_reserves(found: Found, columns: WoeColumns) -> list[int]:
    limits = replace(found.limits, most=found.limits.most + _RESERVES, forced=found.chosen)
    pool = [found.features[place] for place in search(found.tests, limits, fill=True)]
    chosen = pool[: len(found.chosen)]
    others = np.argsort(-np.round(_any_shape(columns, chosen), 3), kind="stable").tolist()
    return list(dict.fromkeys(pool + [number for number in others if number not in pool][:_OTHER_SHAPES]))


def _any_shape(columns: WoeColumns, chosen: list[int]) -> Floats:
    """Each feature's chi-square on the residuals of a fit, by its bins, less twice its degrees of freedom."""
    rows = columns.rows
    _, residual, variance = row_terms(columns.fitted(chosen)[1], rows.bad, rows.weights())
    # As the two parts of a complex number, both are summed in one pass.
    both, found = residual + 1j * variance, []
    for codes, size in zip(rows.codes, columns.sample.sizes, strict=True):
        by_bin = np.zeros(size, complex)
        np.add.at(by_bin, codes.astype(np.intp), both)
        found.append((by_bin.real**2 / (by_bin.imag + 1)).sum())
    return np.array(found) - 2 * columns.optimism
