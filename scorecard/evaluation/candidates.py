"""The evidence on every candidate beside the finished card: what it adds, and what could take its place.

The figures are on the training rows. The card's characteristics keep their bins and are only reweighted, and a feature
from outside comes in as the WOE of its screening bins, less the gain that so many bins would show by chance.
"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from scorecard.binning import woe
from scorecard.columns import Floats
from scorecard.engines.local import LocalEngine
from scorecard.evaluation.holdout import HoldoutResult
from scorecard.fitting.choice import one_thread
from scorecard.metrics.ranking import gini_of
from scorecard.metrics.threshold_counts import ThresholdCounts, ratio
from scorecard.regression.design import BinnedDesign
from scorecard.selection.clusters import RELATED, clusters, correlations
from scorecard.selection.decisions import ONE_BIN, SELECTED, Decision, left_out, selected
from scorecard.selection.eligibility import USELESS_IV, missing_share
from scorecard.selection.linear import ScoreTests, WoeColumns
from scorecard.selection.pool import AKAIKE
from scorecard.selection.search import Limits

_SCORE_STEPS = 4096
_MOST_PLOTTED = 36
_NO_ROOM = ("max_features", "outranked")
_TURNED_DOWN = (ONE_BIN, "high_vif")


@dataclass(frozen=True)
class CandidateEvidence:
    """`table` has a row for each candidate, the card's first. `correlation` is among the leading ones, by cluster."""

    table: pd.DataFrame
    correlation: pd.DataFrame


def candidate_evidence(run: HoldoutResult) -> CandidateEvidence:
    choice, screens = run.fit_result.choice, run.screening.features
    eligible, stability = choice.eligibility.eligible, choice.eligibility.stability
    with one_thread():
        beside = _BesideTheCard.of(run)
        decisions = beside.decisions() | choice.decisions
        figures = beside.figures(decisions).assign(cluster=pd.Series(clusters(choice.columns), eligible))
        plotted = _plotted(figures)
        numbers = [eligible.index(name) for name in plotted]
        correlation = pd.DataFrame(correlations(choice.columns, numbers, numbers), plotted, plotted, dtype=float)
    for item in run.card.characteristics:
        assert item.statistics
        decision = selected(item.statistics.chi_square, forced=item.name in run.settings.forced)
        if pd.isna(figures.loc[item.name, "substitute"]):
            decision = replace(decision, reason=f"{decision.reason} It has no substitute.")
        decisions[item.name] = decision
        figures.loc[item.name, "vif"] = item.statistics.vif
    rows = {}
    for name in dict.fromkeys([*run.card.features, *screens]):
        screen, decision = screens[name], _with_low_iv(decisions[name], screens[name].iv_train, run)
        special = screen.train[1 : screen.bins.ordinary.start].sum() / screen.train.sum()
        rows[name] = {"decision": decision.outcome, "iv_train": screen.iv_train}
        rows[name] |= {"missing_share": missing_share(screen), "special_share": special}
        if name in stability:
            over_time = stability[name]
            rows[name] |= {"stability": over_time.status, "psi": over_time.psi, "most_missing": over_time.most_missing}
        rows[name] |= {"measure": decision.measure, "figure": decision.figure, "reason": decision.reason}
    table = (
        pd.DataFrame.from_dict(rows, orient="index").join(figures.drop(columns="in_card")).astype({"cluster": "Int64"})
    )
    return CandidateEvidence(table.rename_axis("feature"), correlation)


def _with_low_iv(decision: Decision, iv: float, run: HoldoutResult) -> Decision:
    if decision.outcome != "not_significant" or iv >= USELESS_IV or run.settings.selection.min_iv is not None:
        return decision
    reason = f"IV {iv:.4f} on train is under {USELESS_IV}, so it needs strong evidence. {decision.reason}"
    return replace(decision, outcome="low_iv", reason=reason)


def _plotted(figures: pd.DataFrame) -> list[str]:
    """The card's features, their substitutes and those that would add most, with each cluster together."""
    in_card = figures.index[figures["in_card"]]
    others = figures["gini_change"].round(6).sort_values(ascending=False, kind="stable").index
    names = list(dict.fromkeys([*in_card, *figures["substitute"].dropna(), *others]))[
        : max(_MOST_PLOTTED, len(in_card))
    ]
    return sorted(names, key=figures["cluster"].to_dict().__getitem__)


@dataclass(frozen=True)
class _BesideTheCard:
    """`columns` start with the card's `size` characteristics, and go on with the WOE of `names`, the card's first."""

    names: list[str]
    size: int
    columns: WoeColumns
    tests: ScoreTests
    limits: Limits

    @classmethod
    def of(cls, run: HoldoutResult) -> "_BesideTheCard":
        choice, terms = run.fit_result.choice, run.fit_result.regression.terms
        problem, eligible, size = choice.method.problem, choice.eligibility.eligible, len(terms)
        own, places = [term.candidate.name for term in terms], {name: place for place, name in enumerate(eligible)}
        order = choice.columns.ordered([places[name] for name in own])
        fine, screened = problem.sample.only([problem.pool.names.index(name) for name in own]), choice.columns.sample
        rows = fine.joined()
        rows = replace(rows, codes=np.vstack([rows.codes, *(screened.joined().codes[number] for number in order)]))
        columns = WoeColumns(
            BinnedDesign.in_pieces(rows, fine.sizes + [screened.sizes[number] for number in order]),
            [term.risk[term.coarse.into] for term in terms] + [choice.columns.values[number] for number in order],
            np.append(np.zeros(size), choice.columns.optimism[order]),
            np.append(np.zeros(size), choice.columns.needed[order]),
        )
        tests, correlation = columns.tests(list(range(size)), columns.ordered([]), 2 * size)
        forced = [place for place, name in enumerate(own) if name in run.settings.forced]
        limits = replace(choice.limits, forced=forced, banned=[], correlation=correlation[size:, size:])
        return cls([eligible[number] for number in order], size, columns, tests, limits)

    @property
    def card(self) -> list[int]:
        return list(range(self.size))

    def decisions(self) -> dict[str, Decision]:
        chi_squares, evidence = self.tests.reported(self.card)
        return left_out(self.names, self.card, chi_squares[self.size :], evidence[self.size :], self.limits)

    def figures(self, decisions: dict[str, Decision]) -> pd.DataFrame:
        """`gini_change` is what the card loses without one of its own, or gains with one from outside."""
        whole, outside = self._gini(self._score(self.card)), list(range(2 * self.size, len(self.columns.values)))
        swaps, rows = self.tests.to_swap(self.card)[:, self.size :], []
        needed = self.tests.needed[self.size :]
        outcomes = [decisions[name].outcome if name in decisions else SELECTED for name in self.names]
        waiting, usable = np.isin(outcomes, _NO_ROOM), ~np.isin(outcomes, _TURNED_DOWN)
        for place in self.card:
            others = [number for number in self.card if number != place]
            without = self._gini(self._score(others))
            row: dict[str, object] = {"gini_change": whole - without}
            # A substitute must earn the place: by saying much the same, or by being out only for want of room.
            related = np.abs(self.limits.correlation[:, place]) >= RELATED
            allowed = self.limits.open_to(others) & usable & (waiting | (related & (swaps[place] + needed > AKAIKE)))
            allowed[place] = False
            if allowed.any():
                best = int(np.where(allowed, np.round(swaps[place], 3), -np.inf).argmax())
                # The feature's own figure is flattered too, so the substitute is marked down only by the difference.
                own, new = self._real_shares(others)[[place + self.size, best + self.size]]
                gain = (self._ginis_with(others, [best + self.size])[0] - without) * (new / own if new < own else 1)
                row |= {"substitute": self.names[best], "swap_cost": whole - without - gain}
            rows.append(row)
        gains = (np.array(self._ginis_with(self.card, outside)) - whole) * self._real_shares(self.card)[outside]
        rows += [{"gini_change": gain + 0.0} for gain in gains]  # adding 0.0 turns -0.0 into 0.0
        table = pd.DataFrame(rows, self.names, ["gini_change", "substitute", "swap_cost"])
        table = table.astype({"swap_cost": float}).round(6)
        return table.assign(vif=self.limits.vif(self.card).round(4), in_card=np.arange(len(table)) < self.size)

    def _real_shares(self, chosen: list[int]) -> Floats:
        """The share of each feature's gain beside these that is not just its WOE fitting noise in the same rows."""
        real, plain = (np.maximum(tests.chi_squares(chosen), 0) for tests in (self.tests, self.tests.plain))
        return np.minimum(ratio(real, plain), 1)

    def _score(self, chosen: list[int]) -> Floats:
        return self.tests.coefficients(chosen)[0][1:] @ self.columns.matrix(chosen)

    def _ginis_with(self, chosen: list[int], entrants: list[int]) -> list[float]:
        """With each entrant in turn added to the chosen. One whose WOE would get the wrong sign adds nothing."""
        tests, inside = self.tests.plain, self.columns.matrix(chosen)
        gradient, variance, slopes = tests.adjusted(chosen)
        score, weights = self._score(chosen), ratio(gradient, variance) * (tests.chi_squares(chosen) > 0)

        def of_block(block: list[int]) -> list[float]:
            new = self.columns.matrix(block) - slopes[block, 1:].astype(np.float32) @ inside
            return [self._gini(score + weight * each) for weight, each in zip(weights[block], new, strict=True)]

        return [gini for ginis in LocalEngine().run(of_block, self.columns.blocks(entrants)) for gini in ginis]

    def _gini(self, risk: Floats) -> float:
        steps = ((risk.max() - risk) * ((_SCORE_STEPS - 1) / max(np.ptp(risk), 1e-9))).astype(np.uint16)
        counts = woe.count(steps, self.columns.rows.bad, self.columns.rows.weight, _SCORE_STEPS)
        return float(gini_of(ThresholdCounts(np.empty(0), *counts.T)))
