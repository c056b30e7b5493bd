"""Credit scorecards: screen features, develop a card, score applicants and monitor them.

The public names are those in `__all__`, the scikit-learn estimators, and `to_sql`, `to_pmml` and `check_rows` under
`scorecard.export`. Every other module is private, and may change in any release.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from scorecard.errors import ConfigError, DataError, ScorecardError, ScorecardWarning

if TYPE_CHECKING:
    from scorecard import metrics
    from scorecard.api import develop, fit, monitor, screen
    from scorecard.card.card import Card, load
    from scorecard.evaluation.result import RunResult
    from scorecard.findings import Finding
    from scorecard.monitoring.result import Monitoring
    from scorecard.screening.screen import Screening
    from scorecard.sklearn import ScorecardClassifier as ScorecardClassifier
    from scorecard.sklearn import ScorecardSelector as ScorecardSelector
    from scorecard.sklearn import WoeEncoder as WoeEncoder

__version__ = "0.2.0"
# The estimators need an extra, so `import *` leaves them out.
__all__ = [
    "Card",
    "ConfigError",
    "DataError",
    "Finding",
    "Monitoring",
    "RunResult",
    "ScorecardError",
    "ScorecardWarning",
    "Screening",
    "develop",
    "fit",
    "load",
    "metrics",
    "monitor",
    "screen",
]

# Loaded on first use, so that `scorecard --help` need not wait for pandas.
_HOMES = {
    **dict.fromkeys(("develop", "fit", "monitor", "screen"), "api"),
    **dict.fromkeys(("Card", "load"), "card.card"),
    **dict.fromkeys(("ScorecardClassifier", "ScorecardSelector", "WoeEncoder"), "sklearn"),
    "Finding": "findings",
    "Monitoring": "monitoring.result",
    "RunResult": "evaluation.result",
    "Screening": "screening.screen",
}


def __getattr__(name: str) -> Any:
    if name == "metrics":
        return import_module("scorecard.metrics")
    if name in _HOMES:
        return getattr(import_module(f"scorecard.{_HOMES[name]}"), name)
    raise AttributeError(f"module 'scorecard' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
