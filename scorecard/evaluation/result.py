"""A whole run's results, and the gates that it must pass."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from scorecard.config.settings import Gates
from scorecard.evaluation.holdout import HoldoutResult
from scorecard.evaluation.resampling import Resampled
from scorecard.evaluation.review import review, unaccepted_suspicious
from scorecard.findings import Finding, by_level
from scorecard.wording import listed


@dataclass(frozen=True)
class Gate:
    name: str
    measure: str
    value: float
    limit: float
    passed: bool

    def __str__(self) -> str:
        return (
            f"gates.{self.name} {'passed' if self.passed else 'failed'}: {self.measure} is {self.value:.4g}, and "
            f"the limit is {self.limit:g}."
        )


@dataclass(frozen=True)
class RunResult:
    """A development with its folds and refits. `rerun` is what the check against the earlier card found."""

    development: HoldoutResult
    folds: Resampled | None
    refits: Resampled | None
    limits: Gates
    rerun: Sequence[Finding] = ()

    @cached_property
    def findings(self) -> list[Finding]:
        failed = [Finding("gate_failed", str(gate)) for gate in self.gates if not gate.passed]
        found = [*failed, *self.rerun, *review(self.development, self.folds, self.refits)]
        return by_level(found, self.development.settings.accept)

    @cached_property
    def gates(self) -> list[Gate]:
        return [
            Gate(name, measure, value, limit, value >= limit if name == "min_gini" else value <= limit)
            for name, measure, value in self._measures()
            if (limit := getattr(self.limits, name)) is not None
        ]

    def _measures(self) -> Iterator[tuple[str, str, float]]:
        if test := self.development.test:
            gini = test.performance.figures["gini"]
            yield "min_gini", "test Gini", gini
            yield "max_gini_drop", "the fall in Gini from train to test", self.development.train.figures["gini"] - gini
            assert test.drift.score
            yield "max_psi", "the score's PSI from train to test", test.drift.score.psi
        names = unaccepted_suspicious(self.development)
        yield "max_suspicious", f"the number of unaccepted suspicious features ({listed(names) or 'none'})", len(names)
