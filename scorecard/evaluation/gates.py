"""The limits that the config sets for a run."""

from collections.abc import Iterator
from dataclasses import dataclass

from scorecard.evaluation.holdout import HoldoutResult
from scorecard.evaluation.review import unaccepted_suspicious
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


def check_gates(run: HoldoutResult) -> list[Gate]:
    return [
        Gate(name, measure, value, limit, value >= limit if name == "min_gini" else value <= limit)
        for name, measure, value in _measures(run)
        if (limit := getattr(run.settings.gates, name)) is not None
    ]


def _measures(run: HoldoutResult) -> Iterator[tuple[str, str, float]]:
    if run.test:
        gini = run.test.performance.figures["gini"]
        yield "min_gini", "test Gini", gini
        yield "max_gini_drop", "the fall in Gini from train to test", run.train.figures["gini"] - gini
        assert run.test.drift.score
        yield "max_psi", "the score's PSI from train to test", run.test.drift.score.psi
    names = unaccepted_suspicious(run)
    yield "max_suspicious", f"the number of unaccepted suspicious features ({listed(names) or 'none'})", len(names)
