"""The limits that the config sets for a run."""

from collections.abc import Iterator
from dataclasses import dataclass

from scorecard.evaluation.holdout import HoldoutResult
from scorecard.evaluation.review import unaccepted_suspicious
from scorecard.wording import listed


@dataclass(frozen=True)
class Gate:
    """A limit from the config, the figure that it applies to, and whether the run met it."""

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
    """Each gate goes by the held-out sample that does worse on it."""
    if run.held_out:
        gini, side = min((each.performance.figures["gini"], side) for side, each in run.held_out.items())
        yield "min_gini", f"{side} Gini", gini
        yield "max_gini_drop", f"the fall in Gini from train to {side}", run.train.figures["gini"] - gini
        psi, side = max((each.drift.shifts[0].psi, side) for side, each in run.held_out.items())
        yield "max_psi", f"the score's PSI from train to {side}", psi
    names = unaccepted_suspicious(run)
    yield "max_suspicious", f"the number of unaccepted suspicious features ({listed(names) or 'none'})", len(names)
