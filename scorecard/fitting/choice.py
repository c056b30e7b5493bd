"""Choosing the card's features: the search in the pool, repeated while the fitted card turns one of them down."""

from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

from scorecard.binning.bins import Bins
from scorecard.columns import Floats
from scorecard.config.settings import Settings
from scorecard.data.table import Table
from scorecard.errors import NothingUsableError
from scorecard.fitting.joint.fit import JointMethod
from scorecard.fitting.order import TINY
from scorecard.fitting.problem import Eligibility, Problem
from scorecard.fitting.terms import Regression
from scorecard.fitting.woe import WoeMethod
from scorecard.screening.screen import Screening
from scorecard.selection.decisions import Decision, high_vif, left_out, one_bin
from scorecard.selection.eligibility import USELESS_IV
from scorecard.selection.linear import WoeColumns
from scorecard.selection.search import Limits

_REASONS_SHOWN = 15


@dataclass(frozen=True)
class Choice:
    """A finished search. `chosen` and `limits` number the features by their place in the pool."""

    eligibility: Eligibility
    columns: WoeColumns
    method: JointMethod | WoeMethod
    limits: Limits
    chosen: list[int]
    regression: Regression
    turned_down: dict[str, Decision]
    """On the features that the search chose and the fitted card could not keep."""

    @cached_property
    def decisions(self) -> dict[str, Decision]:
        """On the features that were kept out, and those in the pool that were not chosen."""
        with one_thread():
            others = _left_out(self.method, self.limits, self.chosen)
        return self.eligibility.decisions | others | self.turned_down

    def unconstrained(self) -> dict[str, tuple[Bins, Floats]]:
        """The fine bins of the features that a joint fit chooses, and their log-odds before the rules on points."""
        if isinstance(self.method, JointMethod):
            return self.regression.unconstrained
        # WOE gives each feature the shape of its own bad rates, so it can't show what two of them only say together.
        with one_thread():
            method, pool = JointMethod(self.method.problem), self.method.problem.pool
            chosen = method.choose(pool.limits, pool.start)
            return method.regression(chosen).unconstrained if chosen else {}


def choose(train: Table, screening: Screening, settings: Settings, earlier: Eligibility | None = None) -> Choice:
    eligibility = Eligibility.of(train, screening, settings, earlier)
    if not eligibility.eligible:
        raise nothing_usable(screening, eligibility.decisions)
    columns = eligibility.columns(train, screening, settings)
    problem = Problem.of(eligibility.eligible, columns, train, screening, settings)
    method = JointMethod(problem) if settings.model.method == "joint" else WoeMethod(problem)
    limits, chosen = problem.pool.limits, problem.pool.start
    turned_down: dict[int, Decision] = {}
    unconstrained = None
    while chosen := method.choose(limits, chosen) or _strongest(method, limits, screening):
        regression = method.regression(chosen)
        unconstrained = unconstrained or regression.unconstrained
        if not (failed := _turned_down(regression, chosen, limits)):
            break
        turned_down |= failed
        limits = replace(limits, banned=list(turned_down))
    by_name = {problem.pool.names[number]: decision for number, decision in turned_down.items()}
    if not chosen:
        raise nothing_usable(screening, eligibility.decisions | _left_out(method, limits, chosen) | by_name)
    regression = replace(regression, unconstrained=unconstrained or {})
    return Choice(eligibility, columns, method, limits, chosen, regression, by_name)


def _left_out(method: JointMethod | WoeMethod, limits: Limits, chosen: list[int]) -> dict[str, Decision]:
    return left_out(method.problem.pool.names, chosen, *method.tests(chosen), limits, method.evidence)


def _strongest(method: JointMethod | WoeMethod, limits: Limits, screening: Screening) -> list[int]:
    """Where no feature earns a place, the best with a usable IV still gets one. The test rows then judge the card."""
    ivs = np.array([screening.features[name].iv_train for name in method.problem.pool.names])
    evidence = np.where(limits.open_to([]) & (ivs >= USELESS_IV), method.tests([])[1], -np.inf)
    return [int(evidence.argmax())] if evidence.max() > -np.inf else []


def _turned_down(regression: Regression, chosen: list[int], limits: Limits) -> dict[int, Decision]:
    """Features that the rules on points leave flat; failing those, the one whose final points overlap too much."""
    free = {number: term for number, term in zip(chosen, regression.terms, strict=True) if number not in limits.forced}
    if flat := {number: one_bin() for number, term in free.items() if np.ptp(term.risk) < TINY}:
        return flat
    vifs = {number: term.statistics.vif for number, term in free.items()}
    if limits.max_vif is None or max(vifs.values(), default=1) <= limits.max_vif:
        return {}
    worst = max(reversed(vifs), key=lambda number: round(vifs[number], 6))
    return {worst: high_vif(vifs[worst], limits.max_vif)}


def one_thread() -> AbstractContextManager[Any]:
    """The matrices are small, so more BLAS threads would slow them, and make last digits depend on their number."""
    return _thread_pools().limit(limits=1, user_api="blas")


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


def nothing_usable(screening: Screening, decisions: dict[str, Decision]) -> NothingUsableError:
    names = [name for name in screening.features if name in decisions][:_REASONS_SHOWN]
    lines = [f"{name}: {decisions[name].reason}" for name in names]
    if more := len(screening.features) - len(lines):
        lines.append(f"and {more:,} more")
    heading = "No feature is usable, so there is no card. " + (
        "Add features, or change what keeps these out:" if lines else "The data has no column that can be a candidate."
    )
    return NothingUsableError("\n- ".join([heading, *lines]))
