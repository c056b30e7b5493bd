"""The library's four calls, each on a DataFrame."""

import warnings
from typing import Any

from scorecard.card.card import Card
from scorecard.config.loading import validated
from scorecard.config.settings import Settings
from scorecard.data.load import Dataset, load_dataset
from scorecard.data.scoring_input import ScoringInput
from scorecard.data.sources.frame import FrameSource
from scorecard.engines.local import LocalEngine
from scorecard.errors import ConfigError, ScorecardWarning
from scorecard.evaluation.benchmark import earlier_card
from scorecard.evaluation.holdout import fit_and_test
from scorecard.evaluation.result import RunResult, develop_dataset
from scorecard.evaluation.review import review
from scorecard.findings import by_level
from scorecard.monitoring import counting
from scorecard.monitoring.result import Monitoring
from scorecard.monitoring.thresholds import MAX_ODDS_RATIO, MIN_GINI_RATIO, MONITOR_MAX_PSI
from scorecard.screening.screen import Screening, screen_table
from scorecard.wording import listed

_HELD_OUT = ("test_share", "test_from", "folds", "bootstrap", "refits")
_WARNINGS = 20


def screen(
    frame: Any, target: str, bad: Any, *, good: Any = None, weight: str | None = None, **sections: Any
) -> Screening:
    """Work out WOE, IV and flags for every candidate, from every row.

    Parameters
    ----------
    frame : DataFrame
        A row for each loan: a pandas frame, or any that speaks the Arrow interface, such as polars'.
    target : str
        The column that holds the outcome. Every other column is a candidate.
    bad : value or list
        The outcomes that are bad.
    good : value or list, optional
        The outcomes that are good; others are then left out. By default there must be just one other.
    weight : str, optional
        The column of sample weights.
    **sections
        The sections of the config (docs/config.md), as dicts: `model={"method": "woe"}`.

    Returns
    -------
    Screening

    Examples
    --------
    >>> screening = scorecard.screen(loans, target="Target", bad=2)
    >>> print(f"{screening.summary.loc['Credit_history', 'iv']:.4f}")
    0.2932
    """
    dataset = load_frame(frame, call_settings(target, bad, good, weight, sections))
    return screen_table(dataset.table, None, dataset.settings)


def fit(frame: Any, target: str, bad: Any, *, good: Any = None, weight: str | None = None, **sections: Any) -> Card:
    """Fit a card on every row, or on those that `data.sample` marks as train. To test it as well, call `develop`.

    Parameters
    ----------
    frame : DataFrame
        A row for each loan: a pandas frame, or any that speaks the Arrow interface, such as polars'.
    target : str
        The column that holds the outcome. Every other column is a candidate.
    bad : value or list
        The outcomes that are bad.
    good : value or list, optional
        The outcomes that are good; others are then left out. By default there must be just one other.
    weight : str, optional
        The column of sample weights.
    **sections
        The sections of the config (docs/config.md), as dicts: `model={"method": "woe"}`.

    Returns
    -------
    Card

    Warns
    -----
    ScorecardWarning
        For each finding at the level `stop` or `review` that the settings have not signed off.

    Examples
    --------
    >>> scorecard.fit(loans, target="Target", bad=2, selection={"max_features": 1}).features
    ['Status_of_existing_checking_account']
    """
    settings = call_settings(target, bad, good, weight, sections)
    given = settings.evaluation.model_dump(exclude_unset=True)
    unused = [f"evaluation.{key}" for key in _HELD_OUT if given.get(key)]
    unused += [f"gates.{key}" for key in settings.gates.model_dump(exclude_none=True)]
    if unused:
        raise ConfigError(f"fit uses every row and holds none out, so it can't use {listed(unused)}. Call develop.")
    evaluation = settings.evaluation.model_copy(update={"test_share": 0, "folds": 0, "bootstrap": 0})
    dataset = load_frame(frame, settings.model_copy(update={"evaluation": evaluation}))
    development = fit_and_test(dataset, lambda step: None, sensitivity=False)
    findings = by_level(review(development, None, None), settings.accept)
    grave = [each.with_level() for each in findings if each.level != "note" and each.code != "no_test_rows"]
    if len(grave) > _WARNINGS:
        grave[_WARNINGS:] = [f"There are {len(grave) - _WARNINGS:,} more findings; develop returns them all."]
    for message in grave:
        warnings.warn(message, ScorecardWarning, stacklevel=2)
    return development.card


def develop(
    frame: Any, target: str, bad: Any, *, good: Any = None, weight: str | None = None, **sections: Any
) -> RunResult:
    """Do all that `scorecard run` does: split, screen, select, fit, evaluate and review. Nothing is written.

    Parameters
    ----------
    frame : DataFrame
        A row for each loan: a pandas frame, or any that speaks the Arrow interface, such as polars'.
    target : str
        The column that holds the outcome. Every other column is a candidate.
    bad : value or list
        The outcomes that are bad.
    good : value or list, optional
        The outcomes that are good; others are then left out. By default there must be just one other.
    weight : str, optional
        The column of sample weights.
    **sections
        The sections of the config (docs/config.md), as dicts: `model={"method": "woe"}`.

    Returns
    -------
    RunResult
        Its `findings` take the place of an exit code, so look for any at the level `stop`.

    Examples
    --------
    >>> result = scorecard.develop(loans, target="Target", bad=2, evaluation={"folds": 3})
    >>> result.metrics["cv"]["folds"], result.metrics["test"]["gini"] > 0.4
    (3, True)
    """
    dataset = load_frame(frame, call_settings(target, bad, good, weight, sections))
    return develop_dataset(dataset, {"name": "a DataFrame", "sha256": None})


def monitor(
    card: Card,
    frame: Any,
    *,
    max_psi: float = MONITOR_MAX_PSI,
    min_gini_ratio: float = MIN_GINI_RATIO,
    max_odds_ratio: float = MAX_ODDS_RATIO,
    date: str | None = None,
) -> Monitoring:
    """Do all that `scorecard monitor` does: compare new rows with those that the card was fitted on.

    Parameters
    ----------
    card : Card
    frame : DataFrame
        The card's columns. Its target, weight and date are used if they are there.
    max_psi : float
        A PSI above this, and above chance, is a `stop`.
    min_gini_ratio : float
        So is a Gini under this share of that in development.
    max_odds_ratio : float
        And so are odds of bad above this many times those predicted.
    date : str, optional
        The column that gives figures by period, in place of the card's own.

    Returns
    -------
    Monitoring

    Examples
    --------
    >>> bool(scorecard.monitor(card, loans).psi.max() < 0.01)
    True
    """
    if not all(limit >= 0 for limit in (max_psi, min_gini_ratio, max_odds_ratio)):
        raise ConfigError("max_psi, min_gini_ratio and max_odds_ratio must be numbers of 0 or more.")
    source, reading = FrameSource(frame), card.reading
    if date:
        source.require([date], "Check date=.")
        reading = reading.model_copy(update={"date": date})
    rows = ScoringInput.of(source, reading, card.columns)
    return counting.monitor(
        card, rows, LocalEngine(), max_psi, min_gini_ratio=min_gini_ratio, max_odds_ratio=max_odds_ratio
    )


def call_settings(target: str, bad: Any, good: Any, weight: str | None, sections: dict[str, Any]) -> Settings:
    if weight is not None:
        sections = sections | {"data": {**(sections.get("data") or {}), "weight": weight}}
    return validated(Settings, sections | {"target": {"column": target, "bad": bad, "good": good}}, "the call")


def load_frame(frame: Any, settings: Settings) -> Dataset:
    return load_dataset(FrameSource(frame), settings, LocalEngine(), earlier_card(settings))
