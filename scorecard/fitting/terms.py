"""What either method hands on to be scaled to points."""

from dataclasses import dataclass, field

from scorecard.binning.bins import Bins
from scorecard.card.characteristic import Statistics
from scorecard.columns import Floats
from scorecard.findings import Finding
from scorecard.fitting.candidate import Candidate
from scorecard.fitting.coarse_classing import CoarseClassing
from scorecard.selection.decisions import Decision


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
    """A fitted regression, which may have no terms. `decisions` are for the candidates that were dropped."""

    terms: list[Term]
    decisions: dict[str, Decision]
    intercept: float = 0.0
    intercept_error: float | None = None
    findings: list[Finding] = field(default_factory=list)
    unconstrained: dict[str, tuple[Bins, Floats]] = field(default_factory=dict)
    """Where the rules on points dropped a feature: each feature's fine bins and their log-odds before that."""
