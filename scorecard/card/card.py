"""The scorecard: all that scoring, monitoring and export need, and no row-level data."""

from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pydantic import Field, ValidationError

from scorecard.binning.woe import woe_table
from scorecard.card import file as card_file
from scorecard.card.characteristic import Characteristic
from scorecard.card.policy import Costs
from scorecard.card.scale import Scale
from scorecard.card.scorer import Scorer
from scorecard.columns import Floats
from scorecard.errors import ConfigError
from scorecard.files import replacing
from scorecard.options import Caching, Frozen, Method, ReadOptions, Target
from scorecard.wording import suggestion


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

    @property
    def population(self) -> Floats:
        """The weight at each score, in the population's mix."""
        return np.array(self.good) + self.bad_factor * np.array(self.bad)


class Card(Caching):
    """A score is the sum of a row's points. A score at or above `cutoff` is approved."""

    method: Method
    target: Target
    reading: ReadOptions = ReadOptions()
    scale: Scale
    characteristics: tuple[Characteristic, ...] = Field(min_length=1)
    cutoff: int = 0
    costs: Costs | None = None
    baseline: Baseline = Baseline()

    @property
    def features(self) -> list[str]:
        return [characteristic.name for characteristic in self.characteristics]

    def population(self, characteristic: Characteristic) -> Floats:
        """The share of the training population in each bin."""
        counts = characteristic.counts @ [1.0, self.baseline.bad_factor]
        return counts / counts.sum()

    @property
    def average_points(self) -> list[float]:
        """Each characteristic's mean points in the training population, from which reasons are measured."""
        return [round(float(np.dot(self.population(item), item.points)), 6) for item in self.characteristics]

    @cached_property
    def scorer(self) -> Scorer:
        return Scorer(self.characteristics, self.average_points, self.scale, self.cutoff, self.reading)

    def table(self) -> pd.DataFrame:
        """One row for each bin, with its points and its training counts."""
        tables = []
        for item in self.characteristics:
            table = woe_table(item.bins.labels, item.counts, self.baseline.unit).reset_index()
            table.insert(0, "feature", item.name)
            table.insert(2, "points", item.points)
            table.insert(3, "role", item.bins.roles)
            tables.append(table.iloc[:-1] if item.bins.kind == "numeric" else table)
        return pd.concat(tables, ignore_index=True)

    def score(self, frame: pd.DataFrame, *, reasons: bool = False) -> pd.DataFrame:
        """score, pd, decision and flags, on the frame's index; with `reasons`, also reason_1 to reason_4."""
        return self.scorer.score_frame(frame, reasons=reasons)

    def score_one(self, applicant: dict[str, Any], *, reasons: bool = False) -> dict[str, Any]:
        """One row of `score`, as a dict."""
        return self.scorer.score_one(applicant, reasons=reasons)

    def to_json(self) -> bytes:
        return card_file.encode(self.model_dump(mode="json"))

    def save(self, path: str | PathLike[str]) -> None:
        with replacing(Path(path)) as draft:
            draft.write_bytes(self.to_json())

    def plot(self, feature: str | None = None, *, ax: Any = None) -> Any:
        """One characteristic's bins; or with none named, how far each can move the score. Returns the axes."""
        from scorecard.report.plots.features import characteristic_plot, points_plot
        from scorecard.report.plots.renderer import show

        if feature is None:
            return show(points_plot(self.characteristics), ax)
        if feature not in self.features:
            raise ConfigError(f"{feature} is not in the card.{suggestion(feature, self.features)}")
        return show(characteristic_plot(self.characteristics[self.features.index(feature)]), ax)

    def _repr_html_(self) -> str:
        table = self.table().set_index(["feature", "bin"])[["points", "count", "bad_rate", "woe", "iv"]]
        return f"<p>Approve at {self.cutoff} or more.</p>" + table.to_html(float_format="{:.3f}".format, na_rep="")

    def __repr__(self) -> str:
        return f"Card(method={self.method!r}, features={self.features}, cutoff={self.cutoff})"

    __str__ = __repr__


def model_file(path: str | PathLike[str]) -> Path:
    return Path(path) / "model.json" if Path(path).is_dir() else Path(path)


def load(path: str | PathLike[str]) -> Card:
    """A card from a `model.json`, or from the run folder that holds one."""
    file = model_file(path)
    try:
        return Card.model_validate(card_file.read(file))
    except ValidationError as error:
        first = error.errors()[0]
        raise card_file.damaged(file, f"at {'.'.join(map(str, first['loc']))}, {first['msg']}") from None
