"""The settings that turn a score into a decision and a grade, under `policy` and `grades` in the config."""

from itertools import pairwise
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from scorecard.config.features import Label
from scorecard.options import Frozen

CUTOFF_SETTINGS = ("cutoff", "approval_rate", "bad_rate")


def _not_a_truth(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("expected a number")
    return value


Points = Annotated[int, BeforeValidator(_not_a_truth)]
Share = Annotated[float, BeforeValidator(_not_a_truth)]


class RuleSettings(Frozen):
    """A knock-out rule: the condition `where` it declines, and its `reason` if that is not its name."""

    where: str
    reason: Label | None = None

    @model_validator(mode="before")
    @classmethod
    def _condition_alone(cls, given: Any) -> Any:
        return {"where": given} if isinstance(given, str) else given


class PolicySettings(Frozen):
    """Who is approved, referred and declined, under `policy`."""

    cutoff: Points | None = Field(None, ge=-(10**6), le=10**6)
    approval_rate: Share | None = Field(None, gt=0, le=1)
    bad_rate: Share | None = Field(None, gt=0, lt=1)
    refer: Points = Field(0, ge=0, le=10**6)
    rules: dict[Label, RuleSettings] = {}

    @model_validator(mode="after")
    def _check(self) -> Self:
        given = [f"policy.{key}" for key in CUTOFF_SETTINGS if getattr(self, key) is not None]
        if len(given) > 1:
            raise ValueError(f"{' and '.join(given)} each set the cut-off; keep one")
        return self


def _master_scale(grades: dict[str, float]) -> dict[str, float]:
    for (better, low), (worse, high) in pairwise(grades.items()):
        if low >= high:
            raise ValueError(
                f"{worse} ({high:g}) must have a higher PD than {better} ({low:g}); list the best grade first"
            )
    if grades and (highest := max(grades.values())) != 1:
        raise ValueError(f"a PD over {highest:g} would have no grade; give the last grade a highest PD of 1")
    return grades


Grades = Annotated[dict[Label, Annotated[Share, Field(gt=0, le=1)]], AfterValidator(_master_scale)]
"""Each grade's highest PD, best first."""
