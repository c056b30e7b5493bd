"""How a score becomes a decision."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from scorecard.binning.bins import Bins
from scorecard.card.characteristic import Characteristic
from scorecard.columns import Ints
from scorecard.expressions.expression import RowTest, RuleFeature, rule_feature_name
from scorecard.options import Frozen

APPROVE, REFER, DECLINE = "approve", "refer", "decline"
_RULE_BINS = Bins(kind="numeric", cuts=[1])
RULE_HOLDS = _RULE_BINS.ordinary.start + 1


def best_score(characteristics: Iterable[Characteristic]) -> int:
    """A cut-off above it approves no one."""
    return sum(max(item.possible_points) for item in characteristics)


class Costs(Frozen):
    """What each of the two wrong decisions costs."""

    accept_bad: float
    reject_good: float


class KnockOut(RowTest):
    """A rule that declines an applicant at any score, and the `reason` that it gives."""

    name: str
    reason: str

    @property
    def feature(self) -> RuleFeature:
        return RuleFeature(name=rule_feature_name(self.name), expression=self.expression, inputs=self.inputs)

    def characteristic(self, columns: tuple[str, ...]) -> Characteristic:
        """The rule as a characteristic with no points, so that scoring and exports treat its `columns` as any other."""
        none = (0,) * _RULE_BINS.size
        name = rule_feature_name(self.name)
        return Characteristic(
            name=name, reason=self.reason, bins=_RULE_BINS, points=none, good=none, bad=none, made_from=columns
        )


class Policy(Frozen):
    """The setting that chose the cut-off, unless costs did; the points under it that are referred; and the rules."""

    cutoff: int | None = None
    approval_rate: float | None = None
    bad_rate: float | None = None
    refer: int | None = None
    rules: tuple[KnockOut, ...] | None = None

    def decisions(self, cutoff: int) -> "Ladder":
        """The decision at each score, where no rule holds."""
        referred = [(cutoff - self.refer, REFER)] if self.refer else []
        return Ladder([(cutoff, APPROVE), *referred], DECLINE)


class Ladder(NamedTuple):
    """A name for every score: that of the first of the `steps` whose lowest score it reaches, or else `otherwise`."""

    steps: list[tuple[int, str]]
    otherwise: str

    @property
    def names(self) -> list[str]:
        return [*(name for _, name in self.steps), self.otherwise]

    def places(self, scores: Ints) -> Ints:
        """Each score's place in `names`."""
        places = np.zeros(len(scores), np.int16)
        for lowest, _ in self.steps:
            places += scores < lowest
        return places

    def name(self, score: int) -> str:
        for lowest, name in self.steps:
            if score >= lowest:
                return name
        return self.otherwise
