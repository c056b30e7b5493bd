"""The config's smaller sections: each setting, its default and its allowed values. docs/config.md describes them."""

import datetime as dt
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from scorecard.config.model_names import CARD, CARDS, CHALLENGERS, COMBINATIONS, TITLES, typed
from scorecard.options import Frozen, Method, Names, Period, Trend, as_label
from scorecard.wording import listed, suggestion


class ScreeningSettings(Frozen):
    """How candidates are binned for IV, under `screening`."""

    bins: int = Field(10, ge=2, le=100)


class Selection(Frozen):
    """The limits on which features enter the card, under `selection`."""

    min_iv: float | None = Field(None, ge=0)
    max_features: int = Field(12, ge=1, le=100)
    max_correlation: float = Field(0.8, gt=0, le=1)
    max_missing: float | None = Field(None, ge=0, le=1)
    max_psi: float | None = Field(None, ge=0)
    max_vif: float | None = Field(None, ge=1)
    force: Names = ()

    @model_validator(mode="after")
    def _check(self) -> Self:
        if len(set(self.force)) > self.max_features:
            raise ValueError(f"force names {len(self.force)} features but max_features is {self.max_features}")
        return self


class Model(Frozen):
    """How the card is binned and fitted, under `model`."""

    method: Method = "joint"
    trend: Trend = "auto"
    max_bins: int = Field(8, ge=2, le=32)
    min_bin_share: float | None = Field(None, ge=0, le=0.5)
    population_bad_rate: float | None = Field(None, gt=0, lt=1)


class ScaleSettings(Frozen):
    """How log-odds become points, under `scale`."""

    points: float = Field(600, ge=-1e5, le=1e5)
    odds: float = Field(50, gt=0)
    pdo: float = Field(20, ge=1, le=1000)


class CostSettings(Frozen):
    """What each kind of wrong decision costs, under `evaluation.costs`."""

    accept_bad: float = Field(gt=0)
    reject_good: float = Field(1, gt=0)


class Evaluation(Frozen):
    """How the card is tested, under `evaluation`."""

    test_share: float = Field(0.3, ge=0, le=0.9)
    test_from: dt.date | None = None
    period: Period | None = None
    folds: int | None = Field(None, ge=0, le=100)
    bootstrap: int = Field(200, ge=0, le=10_000)
    refits: int = Field(0, ge=0, le=1000)
    costs: CostSettings | None = None

    @model_validator(mode="before")
    @classmethod
    def _share_beside_a_date(cls, given: Any) -> Any:
        """With `test_from`, earlier rows are held out only if `test_share` asks for it."""
        return {"test_share": 0} | given if isinstance(given, dict) and given.get("test_from") else given

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.folds == 1:
            raise ValueError("folds must be 2 or more, or 0 for none")
        return self


class Rejects(Frozen):
    """Which applicants were declined, and how their outcomes are inferred, under `rejects`."""

    where: str
    method: Literal["fuzzy", "parcelling", "none"] = "fuzzy"
    odds_factor: float = Field(2, ge=1, le=100)


class Gates(Frozen):
    """The limits that a run must meet, under `gates`."""

    min_gini: float | None = Field(None, ge=-1, le=1)
    max_gini_drop: float | None = Field(None, ge=0, le=2)
    max_psi: float | None = Field(None, ge=0)
    max_suspicious: int | None = Field(None, ge=0)


class Fairness(Frozen):
    """The columns that fair-lending rules apply to, under `fairness`."""

    groups: dict[str, Annotated[str, BeforeValidator(as_label)]] = {}
    """Each column's reference group."""
    age: str | None = None


class BenchmarkSettings(Frozen):
    """The score that the card is to replace, under `benchmark`: a column, or an earlier card."""

    column: str | None = None
    model: Path | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if bool(self.column) == bool(self.model):
            raise ValueError("give either column, for an old score in the data, or model, for an earlier model.json")
        return self


class Compare(Frozen):
    """The models of `scorecard compare`, which checks the parameters' names, since that takes scikit-learn."""

    models: Names = tuple(TITLES)
    parameters: dict[str, dict[str, Annotated[Any, BeforeValidator(typed)]]] = {}
    thorough: bool = False
    sample_rows: int = Field(10_000, ge=0)

    @model_validator(mode="after")
    def _check(self) -> Self:
        for key, names, known in (("models", self.models, TITLES), ("parameters", self.parameters, CHALLENGERS)):
            for name in (name for name in names if name not in known):
                if name in CARDS:
                    raise ValueError(f"parameters names {name}, whose settings are under model and selection")
                raise ValueError(f"{key} can't have {name}.{suggestion(name, known)} It takes {listed(known, 20)}")
        if set(self.models) & set(COMBINATIONS) and set(self.models) <= {CARD, *COMBINATIONS}:
            raise ValueError("models has only the card to combine; add a challenger, such as random_forest")
        if 0 < self.sample_rows < 200:
            raise ValueError("sample_rows must be 200 or more, or 0 for all rows")
        return self


class Cluster(Frozen):
    """The Dask cluster to use or start, under `dask`."""

    scheduler: str | None = None
    workers: int | None = Field(None, ge=1)
    memory: str = "auto"
    timeout: float = Field(10, gt=0)
