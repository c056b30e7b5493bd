"""The scorecard: all that scoring, monitoring and export need, and no row-level data."""

import json
from collections.abc import Sequence
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pydantic import Field

from scorecard.binning.woe import woe_table
from scorecard.card import file as card_file
from scorecard.card.baseline import Baseline
from scorecard.card.characteristic import Characteristic
from scorecard.card.column_labels import ColumnLabels
from scorecard.card.grades import Grade, grade_ladder
from scorecard.card.parent import Parent
from scorecard.card.policy import Costs, KnockOut, Policy
from scorecard.card.reasons import reason_baselines
from scorecard.card.scale import Recalibration, Scale
from scorecard.card.scorer import Scorer
from scorecard.columns import Floats
from scorecard.errors import ConfigError
from scorecard.expressions.expression import Derived, needed, raw_inputs
from scorecard.files import replacing
from scorecard.options import Caching, Method, ReadOptions, Target
from scorecard.wording import suggestion


class Card(Caching):
    """A fitted scorecard, from `fit`, `develop` or `load`.

    A score is the sum of a row's points. A score at or above `cutoff` is approved, unless a rule of the
    `policy` declines it.

    Attributes
    ----------
    characteristics : tuple of Characteristic
        Each has its `inputs`, its `rules` and the `points` of its bins. `features` lists their names.
    cutoff : int
        The lowest score that is approved.
    scale : Scale
        How a score becomes a PD, before any `calibration` by `scorecard revise`.
    policy, grades
        The refer band and knock-out rules, and the master scale, if the config gave them.

    Examples
    --------
    >>> "Credit_history" in card.features
    True
    """

    method: Method
    target: Target
    reading: ReadOptions = ReadOptions()
    scale: Scale
    characteristics: tuple[Characteristic, ...] = Field(min_length=1)
    cutoff: int = 0
    costs: Costs | None = None
    baseline: Baseline = Baseline()
    labels: dict[str, ColumnLabels] = {}  # noqa: RUF012
    derived: tuple[Derived, ...] = ()
    policy: Policy | None = None
    grades: tuple[Grade, ...] | None = None
    calibration: Recalibration | None = None
    parent: Parent | None = None

    def __hash__(self) -> int:
        return hash((self.characteristics, self.cutoff))

    @property
    def features(self) -> list[str]:
        return [characteristic.name for characteristic in self.characteristics]

    @property
    def columns(self) -> list[str]:
        """The raw columns that scoring reads."""
        items = (*self.characteristics, *self._rule_characteristics())
        return list(dict.fromkeys(column for item in items for column in item.inputs))

    @property
    def pd_scale(self) -> Scale:
        """The scale that PDs and grades are read from."""
        return self.calibration.applied_to(self.scale) if self.calibration else self.scale

    @property
    def knock_outs(self) -> tuple[KnockOut, ...]:
        return (self.policy and self.policy.rules) or ()

    @property
    def steps(self) -> tuple[Derived, ...]:
        """All that scoring works out from the columns: the derived features, then the knock-out rules."""
        return (*self.derived, *(rule.feature for rule in self.knock_outs))

    def _rule_characteristics(self) -> list[Characteristic]:
        return [
            rule.characteristic(tuple(column.name for column in raw_inputs(self.steps, rule.feature.name)))
            for rule in self.knock_outs
        ]

    def with_derived(self, derived: Sequence[Derived]) -> "Card":
        """The card with those of these derived features that its characteristics and rules need."""
        items = tuple(
            item.model_copy(update={"made_from": tuple(column.name for column in raw_inputs(derived, item.name))})
            for item in self.characteristics
        )
        read = [*self.features, *(name for rule in self.knock_outs for name in rule.by_name)]
        return self.model_copy(update={"characteristics": items, "derived": needed(derived, read)})

    def label(self, name: str) -> str:
        """What people call a column or a derived feature: its label, or else its name."""
        return (name in self.labels and self.labels[name].label) or name

    def reason(self, characteristic: Characteristic) -> str:
        """Its wording as a reason: the one that the config gave, or else its label."""
        name, reason = characteristic.name, characteristic.reason
        return self.label(name) if reason == name else reason

    def population(self, characteristic: Characteristic) -> Floats:
        """The share of the training population in each bin."""
        if applicants := self.baseline.applicants:
            weight = np.array(applicants.bins[self.features.index(characteristic.name)])
            return weight / weight.sum()
        counts = characteristic.counts @ [1.0, self.baseline.bad_factor]
        return counts / counts.sum()

    @property
    def reason_baselines(self) -> list[float]:
        """The points of each characteristic from which reasons are measured: as a rule, its training average."""
        averages = [float(np.dot(self.population(item), item.points)) for item in self.characteristics]
        return reason_baselines(self.characteristics, averages, self.cutoff)

    @cached_property
    def scorer(self) -> Scorer:
        items = [item.model_copy(update={"reason": self.reason(item)}) for item in self.characteristics]
        return Scorer(
            items,
            self.reason_baselines,
            self.pd_scale,
            (self.policy or Policy()).decisions(self.cutoff),
            self.reading,
            self.steps,
            self._rule_characteristics(),
            grade_ladder(self.grades, self.pd_scale) if self.grades else None,
        )

    def table(self) -> pd.DataFrame:
        """List every bin, with its points and its training counts.

        Returns
        -------
        DataFrame
            A row for each bin.

        Examples
        --------
        >>> list(card.table().columns[:4])
        ['feature', 'bin', 'points', 'role']
        """
        tables = []
        for item in self.characteristics:
            table = woe_table(item.bins.labels, item.counts, self.baseline.unit).reset_index()
            table.insert(0, "feature", item.name)
            table.insert(2, "points", item.points)
            table.insert(3, "role", item.bins.roles)
            tables.append(table.drop(index=item.bins.unseen) if item.bins.kind == "numeric" else table)
        return pd.concat(tables, ignore_index=True)

    def score(self, frame: pd.DataFrame, *, reasons: bool = False) -> pd.DataFrame:
        """Score every row of a frame.

        Parameters
        ----------
        frame : DataFrame
            A column for each characteristic, or for each input of a derived one. Other columns are ignored.
        reasons : bool
            Whether to add reason_1 to reason_4: any knock-out rules, then the largest shortfalls in points.

        Returns
        -------
        DataFrame
            score, pd, decision, any grade, and flags, on the frame's index. A row with an invalid value has only flags.

        Examples
        --------
        >>> list(card.score(loans).columns)
        ['score', 'pd', 'decision', 'flags']
        """
        return self.scorer.score_frame(frame, reasons=reasons)

    def score_one(self, applicant: dict[str, Any], *, reasons: bool = False) -> dict[str, Any]:
        """Score one applicant.

        Parameters
        ----------
        applicant : dict
            A value for each of `columns`. An absent one is taken as missing, and flagged.
        reasons : bool
            Whether to add reason_1 to reason_4: any knock-out rules, then the largest shortfalls in points.

        Returns
        -------
        dict
            One row of `score`.

        Examples
        --------
        >>> card.score_one(loans.iloc[0].to_dict())["decision"]
        'approve'
        """
        return self.scorer.score_one(applicant, reasons=reasons)

    def to_json(self) -> bytes:
        """Give the content of `model.json` (docs/model-file.md).

        Returns
        -------
        bytes

        Examples
        --------
        >>> b'"format_version": 2' in card.to_json()
        True
        """
        return card_file.encode(self._fields())

    @property
    def checksum(self) -> str:
        """That of its `model.json`."""
        return str(json.loads(self.to_json())["checksum"])

    def save(self, path: str | PathLike[str]) -> None:
        """Write the card as a `model.json`.

        Parameters
        ----------
        path : str or path
            The file to write. One that exists is replaced.

        Examples
        --------
        >>> card.save("model.json")
        """
        with replacing(Path(path)) as draft:
            draft.write_bytes(self.to_json())

    def plot(self, feature: str | None = None, *, ax: Any = None) -> Any:
        """Draw one characteristic's bins, or how far each characteristic can move the score.

        Parameters
        ----------
        feature : str, optional
            The characteristic to draw.
        ax : matplotlib Axes, optional
            Where to draw.

        Returns
        -------
        matplotlib Axes

        Examples
        --------
        >>> axes = card.plot("Credit_history")
        """
        from scorecard.report.labelling import card_labels
        from scorecard.report.plots.features import characteristic_plot, points_plot
        from scorecard.report.plots.renderer import show

        if feature is None:
            return show(points_plot(self.characteristics, labels=card_labels(self)), ax)
        if feature not in self.features:
            raise ConfigError(f"{feature} is not in the card.{suggestion(feature, self.features)}")
        return show(
            characteristic_plot(self.characteristics[self.features.index(feature)], labels=card_labels(self)), ax
        )

    def _repr_html_(self) -> str:
        table = self.table().set_index(["feature", "bin"])[["points", "count", "bad_rate", "woe", "iv"]]
        return f"<p>Approve at {self.cutoff} or more.</p>" + table.to_html(float_format="{:.3f}".format, na_rep="")

    def __repr__(self) -> str:
        return f"Card(method={self.method!r}, features={self.features}, cutoff={self.cutoff})"

    __str__ = __repr__


def model_file(path: str | PathLike[str]) -> Path:
    return Path(path) / "model.json" if Path(path).is_dir() else Path(path)


def load(path: str | PathLike[str]) -> Card:
    """Open a saved card, of this release or an earlier one.

    Parameters
    ----------
    path : str or path
        A `model.json`, or the run folder that holds one.

    Returns
    -------
    Card

    Raises
    ------
    ConfigError
        If the file was edited, or was written by a newer release.

    Examples
    --------
    >>> card.save("model.json")
    >>> scorecard.load("model.json") == card
    True
    """
    return Card(**card_file.read(model_file(path)))
