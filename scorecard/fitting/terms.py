"""What either method hands on to be scaled to points."""

from dataclasses import dataclass, field

from scorecard.binning.bins import Bins
from scorecard.card.characteristic import Statistics
from scorecard.columns import Floats
from scorecard.findings import Finding
from scorecard.fitting.candidate import Candidate
from scorecard.fitting.coarse_classing import CoarseClassing


@dataclass(frozen=True)
class Term:
    """A characteristic in the regression. `risk` is what each of its bins adds to the log-odds of bad."""

    candidate: Candidate
    coarse: CoarseClassing
    risk: Floats
    std_errors: Floats
    statistics: Statistics


@dataclass(frozen=True)
class Regression:
    """A fitted regression. A term that the rules on points left nothing to say has the same risk in every bin."""

    terms: list[Term]
    intercept: float = 0.0
    intercept_error: float | None = None
    findings: list[Finding] = field(default_factory=list)
    unconstrained: dict[str, tuple[Bins, Floats]] = field(default_factory=dict)
    """Under `joint`: each feature's fine bins, and their log-odds before the rules on points."""
