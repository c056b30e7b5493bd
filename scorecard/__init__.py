"""Credit scorecards: screen features, fit a card, score applicants."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from scorecard.errors import ConfigError, DataError, ScorecardError

if TYPE_CHECKING:
    from scorecard import metrics
    from scorecard.api import fit, screen
    from scorecard.card.card import Card, load
    from scorecard.sklearn import ScorecardClassifier as ScorecardClassifier
    from scorecard.sklearn import WoeEncoder as WoeEncoder

__version__ = "0.2.0"
__all__ = ["Card", "ConfigError", "DataError", "ScorecardError", "fit", "load", "metrics", "screen"]

# Loaded on first use, so that `scorecard --help` need not wait for pandas.
_HOMES = {"fit": "api", "screen": "api", "Card": "card.card", "load": "card.card"}
_HOMES |= {"ScorecardClassifier": "sklearn", "WoeEncoder": "sklearn"}


def __getattr__(name: str) -> Any:
    if name == "metrics":
        return import_module("scorecard.metrics")
    if name in _HOMES:
        return getattr(import_module(f"scorecard.{_HOMES[name]}"), name)
    raise AttributeError(f"module 'scorecard' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
