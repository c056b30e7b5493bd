"""The whole job on a loaded table, and all that it works out."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property, partial
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from scorecard.card.card import Card
from scorecard.data.load import Dataset
from scorecard.data.train_test import TRAIN
from scorecard.engines.processes import forked_map
from scorecard.evaluation.alternatives import Alternatives, search_alternatives
from scorecard.evaluation.benchmark import Benchmark
from scorecard.evaluation.candidates import CandidateEvidence, candidate_evidence
from scorecard.evaluation.card_sizes import CardSize, card_sizes, judged_folds, values_judged
from scorecard.evaluation.gates import Gate, check_gates
from scorecard.evaluation.holdout import HoldoutResult, fit_screened, split_and_screen
from scorecard.evaluation.overrides import Override, override_costs
from scorecard.evaluation.performance import Performance
from scorecard.evaluation.policy_review import idle_rules, shares_declined
from scorecard.evaluation.rejects import FactorEffect, factor_effects
from scorecard.evaluation.resampling import Progress, Resampled, resampling, room_to_fork
from scorecard.evaluation.review import review
from scorecard.evaluation.segment_cards import SegmentCard, segment_cards, segment_findings
from scorecard.findings import Finding, by_level
from scorecard.screening.screen import Screening

# On fewer values, the folds that judge each size of card take no longer than the plots that are drawn meanwhile.
_VALUES_WORTH_A_PROCESS = 10_000_000
_SELECTION_COLUMNS = (
    *("decision", "missing_share", "special_share", "iv_train", "stability", "psi", "most_missing", "cluster", "vif"),
    *("gini_change", "chosen_in_folds", "chosen_in_refits", "substitute", "swap_cost", "measure", "figure", "reason"),
)


@dataclass(frozen=True, repr=False)
class RunResult:
    """All that `scorecard run` works out. `scorecard.develop` returns one.

    Attributes
    ----------
    card : Card
        The card, fitted on the training rows.
    screening : Screening
        WOE, IV and flags for every candidate.
    selection : DataFrame
        Why each candidate is in or out, with the evidence, indexed by feature.
    selection_path : DataFrame
        The best features for each size of card, and their Gini on training rows that did not choose them.
    enough_features : int or None
        The smallest of those sizes that is within chance of the best.
    metrics : dict
        Figures on `train` and `test`, and their means over folds (`cv`) and bootstrap refits (`oob`).
        Where there are out-of-time rows as well as test rows, theirs are under `out_of_time`.
    benchmark : Benchmark or None
        The card against the old score: `gini`, `card_gini`, `p_value`, `swap_in` and `swap_out`.
    segments, fairness : dict of DataFrame
        For each column under `segments` or `fairness.groups`, the figures of each value.
    alternatives : dict
        For each group column that was searched, the less discriminatory cards `found`, each with its `settings`.
    findings : list of Finding
        What a validator would raise, the gravest first. Each has a `code`, `level`, `feature`, `text` and `action`.

    Examples
    --------
    >>> result = scorecard.develop(loans, target="Target", bad=2, evaluation={"folds": 0})
    >>> result.selection.loc["foreign_worker", "decision"]
    'protected'
    >>> [finding.code for finding in result.findings if finding.level == "stop"]
    []
    """

    development: HoldoutResult
    folds: Resampled | None
    refits: Resampled | None
    overrides: list[Override]
    candidates: CandidateEvidence
    sizes: list[CardSize]
    factors: list[FactorEffect]
    """The card at other factors on the rejects' odds, where their outcomes are inferred."""
    data: dict[str, Any]
    """The name and SHA-256 of the file that was read."""
    rerun: Sequence[Finding] = ()
    """What the check against the earlier card found."""
    segment_cards: dict[str, dict[str, SegmentCard]] = field(default_factory=dict)
    alternatives: dict[str, Alternatives] = field(default_factory=dict)

    @property
    def card(self) -> Card:
        return self.development.card

    @property
    def screening(self) -> Screening:
        return self.development.screening

    @property
    def benchmark(self) -> Benchmark | None:
        return next(iter(self.development.benchmarks.values()), None)

    @property
    def segments(self) -> dict[str, pd.DataFrame]:
        return {each.column.name: each.table for each in self.development.segments}

    @property
    def fairness(self) -> dict[str, pd.DataFrame]:
        return {each.groups.column.name: each.table for each in self.development.disparities}

    @cached_property
    def gates(self) -> list[Gate]:
        return check_gates(self.development)

    @cached_property
    def findings(self) -> list[Finding]:
        failed = [Finding("gate_failed", str(gate)) for gate in self.gates if not gate.passed]
        found = [*failed, *self.rerun, *review(self.development, self.folds, self.refits)]
        found += segment_findings(self.development, self.segment_cards)
        found += idle_rules(shares_declined(self.development))
        if back_test := self.development.back_test:
            found += back_test.findings()
        return by_level(found, self.development.settings.accept)

    @cached_property
    def metrics(self) -> dict[str, dict[str, Any]]:
        found = {"train": _figures(self.development.train), "test": {}, "cv": {}, "oob": {}}
        for key, held in (("test", self.development.test), ("out_of_time", self.development.out_of_time)):
            if held:
                by_feature = {shift.name: shift.psi for shift in held.drift.features}
                found[key] = _figures(held.performance) | {"psi": held.drift.shifts[0].psi, "feature_psi": by_feature}
        for key, noun, resampled in (("cv", "folds", self.folds), ("oob", "refits", self.refits)):
            if resampled:
                found[key] = (
                    resampled.mean | {noun: len(resampled.refits), "std": resampled.spread} | resampled.averages
                )
        return found

    @cached_property
    def selection(self) -> pd.DataFrame:
        table = self.candidates.table.copy()
        for key, resampled in (("chosen_in_folds", self.folds), ("chosen_in_refits", self.refits)):
            if resampled:
                table[key] = [resampled.chosen.get(name, 0.0) for name in table.index]
        return table[[key for key in _SELECTION_COLUMNS if key in table]]

    @cached_property
    def selection_path(self) -> pd.DataFrame:
        return pd.DataFrame(map(asdict, self.sizes)).set_index("size")

    @property
    def enough_features(self) -> int | None:
        return next((each.size for each in self.sizes if each.within_chance), None)

    def save(self, folder: str | PathLike[str]) -> None:
        """Write the files of a run folder: the workbook, `model.json`, `summary.json`, `bins.yaml` and the plots.

        Parameters
        ----------
        folder : str or path
            It is made if need be. The files of an earlier `save` are replaced, but never those of `scorecard run`.

        Examples
        --------
        >>> result = scorecard.develop(loans, target="Target", bad=2, evaluation={"folds": 0})
        >>> result.save("out")
        >>> scorecard.load("out") == result.card
        True
        """
        from scorecard.report.run.folder import save_run

        save_run(self, Path(folder))

    def _repr_html_(self) -> str:
        from scorecard.report.run.sections import run_html

        return run_html(self)

    def __repr__(self) -> str:
        side, judged = self.development.judged
        return f"RunResult(features={self.card.features}, {side}_gini={judged.figures['gini']:.3f})"


def develop_dataset(
    dataset: Dataset,
    data: dict[str, Any],
    progress: Progress = lambda step: None,
    on_card: Callable[[HoldoutResult], None] = lambda development: None,
    on_evidence: Callable[[RunResult], None] = lambda result: None,
    *,
    fork: bool = False,
) -> RunResult:
    """The callbacks let plots be drawn while the folds are fitted. With `fork`, other processes may fit those.

    `on_card` is called once the card is tested, and `on_evidence` with a result that lacks only folds and refits.
    """
    with ExitStack() as others:
        resampled = others.enter_context(resampling(dataset, fork=fork))
        samples, screening = split_and_screen(dataset, progress)
        values = values_judged(dataset)
        workers = min(room_to_fork(dataset.table, values), 1) if fork and values >= _VALUES_WORTH_A_PROCESS else 0
        judge = others.enter_context(forked_map(partial(judged_folds, dataset), workers, "fits the folds"))
        judged = judge([samples[TRAIN].rows], [screening.permitted])
        development = fit_screened(dataset, samples, screening, progress)
        on_card(development)
        overrides = override_costs(development, progress)
        progress("Weighing the candidates")
        evidence = candidate_evidence(development), card_sizes(development, next(judged)), factor_effects(development)
        result = RunResult(
            development,
            None,
            None,
            overrides,
            *evidence,
            data,
            segment_cards=segment_cards(development, progress),
            alternatives=search_alternatives(development, progress),
        )
        on_evidence(result)
        folds, refits = resampled(progress)
    return replace(result, folds=folds, refits=refits)


def _figures(performance: Performance) -> dict[str, Any]:
    return {**performance.figures, "confusion": asdict(performance.confusion), "intervals": performance.intervals}
