"""Screening and fitting on a DataFrame."""

from typing import Any

import pandas as pd

from scorecard.card.card import Card
from scorecard.config.loading import validated
from scorecard.config.settings import Settings
from scorecard.data.load import Dataset, load_dataset
from scorecard.data.sources.frame import FrameSource
from scorecard.engines.local import LocalEngine
from scorecard.fitting.build import fit_card
from scorecard.screening.screen import Screening, screen_table


def screen(
    frame: pd.DataFrame, target: str, bad: Any, *, good: Any = None, weight: str | None = None, **sections: Any
) -> Screening:
    """WOE, IV and flags for every other column, from every row. `sections` are the config's, as dicts."""
    dataset = _dataset(frame, {"column": target, "bad": bad, "good": good}, weight, sections)
    return screen_table(dataset.table, None, dataset.settings)


def fit(
    frame: pd.DataFrame, target: str, bad: Any, *, good: Any = None, weight: str | None = None, **sections: Any
) -> Card:
    """A card fitted on every row. `sections` are the config's, as dicts: `model={"method": "woe"}`."""
    dataset = _dataset(frame, {"column": target, "bad": bad, "good": good}, weight, sections)
    return fit_card(dataset.table, dataset.settings)


def _dataset(frame: pd.DataFrame, target: dict[str, Any], weight: str | None, sections: dict[str, Any]) -> Dataset:
    if weight is not None:
        sections["data"] = {**(sections.get("data") or {}), "weight": weight}
    settings = validated(Settings, {**sections, "target": target}, "the call")
    return load_dataset(FrameSource(frame), settings, LocalEngine())
