"""The training population, with which later rows are compared."""

import numpy as np

from scorecard.card.breakdown import Breakdown, OldScore
from scorecard.columns import Floats
from scorecard.expressions.expression import Derived, RowTest
from scorecard.expressions.tree import Input
from scorecard.options import Frozen


class Applicants(Frozen):
    """The weight of all training applicants, rejects included: at each of the baseline's scores, and in each bin."""

    weight: tuple[float, ...]
    bins: tuple[tuple[float, ...], ...]
    odds_factor: float = 1.0
    """The factor on the rejects' odds that the points assume. It is 1 where no outcome was inferred."""


class Eligible(Frozen):
    """The training applicants whom no knock-out rule declines, at each of the baseline's scores.

    `good` and `bad` are in the population's mix, and include the outcomes inferred for rejects.
    """

    weight: tuple[float, ...]
    good: tuple[float, ...]
    bad: tuple[float, ...]


class Exclusion(RowTest):
    """A rule that kept rows out of development, with the `share` of the rows read that it took."""

    name: str
    derived: tuple[Derived, ...] | None = None
    """Those that the rule reads."""
    share: float

    @property
    def columns(self) -> list[Input]:
        """The file's columns that it reads, directly or not."""
        made = self.derived or ()
        read = [column for step in (self, *made) for column in step.inputs]
        return [column for column in read if column.name not in {step.name for step in made}]


class Baseline(Frozen):
    """The training rows at each score, and what the card achieved in development."""

    scores: tuple[int, ...] = ()
    good: tuple[float, ...] = ()
    bad: tuple[float, ...] = ()
    rows: int = 0
    effective_rows: float = 0.0
    """How many equally weighted rows would tell as much about a population share."""
    unit: float = 1.0
    """The weight that stands for one row."""
    bad_factor: float = 1.0
    """What to multiply bad counts by to get the population's mix, where the training file was oversampled."""
    train_gini: float | None = None
    test_gini: float | None = None
    applicants: Applicants | None = None
    exclusions: tuple[Exclusion, ...] | None = None
    rejects: Exclusion | None = None
    """The rule that picks the rejects, whose outcomes are not real."""
    breakdowns: tuple[Breakdown, ...] | None = None
    old_score: OldScore | None = None
    eligible: Eligible | None = None

    @property
    def population(self) -> Floats:
        """The weight at each score, in the population's mix."""
        if self.applicants:
            return np.array(self.applicants.weight)
        return np.array(self.good) + self.bad_factor * np.array(self.bad)
