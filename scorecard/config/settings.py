"""The config as a whole, and the checks that one section does not contradict another."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from scorecard.config.data import Data
from scorecard.config.document import Document
from scorecard.config.features import Feature, Note
from scorecard.config.policy import Grades, PolicySettings
from scorecard.config.sections import (
    BenchmarkSettings,
    Cluster,
    Compare,
    Evaluation,
    Fairness,
    Gates,
    Model,
    Rejects,
    ScaleSettings,
    ScreeningSettings,
    Selection,
)
from scorecard.expressions.expression import columns_of
from scorecard.findings import LEVEL_OF
from scorecard.labels import name_key
from scorecard.options import Frozen, Names, ReadOptions, Target
from scorecard.wording import suggestion


class Computing(Frozen):
    """Where the work runs."""

    engine: Literal["local", "dask"] = "local"
    dask: Cluster = Cluster()


class Rescoring(Computing):
    """What `--set` can change when a saved card meets new data."""

    data: ReadOptions = ReadOptions()


class Settings(Frozen):
    """All that decides a card, wherever the rows come from."""

    data: ReadOptions = ReadOptions()
    target: Target
    derived: dict[str, str] = {}
    exclusions: dict[str, str] = {}
    rejects: Rejects | None = None
    features: dict[str, Feature] = {}
    screening: ScreeningSettings = ScreeningSettings()
    selection: Selection = Selection()
    model: Model = Model()
    scale: ScaleSettings = ScaleSettings()
    policy: PolicySettings = PolicySettings()
    grades: Grades = {}
    evaluation: Evaluation = Evaluation()
    benchmark: BenchmarkSettings | None = None
    segments: Names = ()
    fairness: Fairness = Fairness()
    gates: Gates = Gates()
    accept: dict[str, Note] = {}
    document: Document = Document()
    seed: int = Field(0, ge=0, lt=2**32)

    @property
    def role_columns(self) -> list[str]:
        """The columns that are read but are never candidates."""
        return [self.target.column, *(name for _, name in self._data_roles() if name)]

    def _data_roles(self) -> list[tuple[str, str | None]]:
        return [(f"data.{role}", getattr(self.data, role)) for role in ("id", "weight", "date", "sample")]

    @property
    def forced(self) -> tuple[str, ...]:
        """The features that are in the card whatever the data says: those forced, frozen or given points by hand."""
        kept = [
            name
            for name, each in self.features.items()
            if (each.frozen or each.has_points_by_hand) and not each.exclude
        ]
        return tuple({name_key(name): name for name in (*self.selection.force, *kept)}.values())

    @property
    def old_score(self) -> str | None:
        return self.benchmark.column if self.benchmark else None

    @property
    def never_candidates(self) -> tuple[str, ...]:
        """The columns and derived features that are ignored, or are the old score."""
        return (*self.data.ignore, self.old_score) if self.old_score else self.data.ignore

    def group_behind(self) -> dict[str, str]:
        """By `name_key`, each group column and each feature that is made from one, with that column's name."""
        found = {name_key(name): name for name in self.fairness.groups}
        for name, text in self.derived.items() if found else ():
            for key in map(name_key, columns_of(text, f"derived.{name}")):
                if key in found:
                    found.setdefault(name_key(name), found[key])
        return found

    def is_age(self, name: str) -> bool:
        return self.fairness.age is not None and name_key(self.fairness.age) == name_key(name)

    def feature(self, name: str) -> Feature:
        return self.features.get(name, _PLAIN)

    @model_validator(mode="before")
    @classmethod
    def _share_beside_a_column(cls, given: Any) -> Any:
        """With `data.sample`, no rows are held out at random."""
        if not (isinstance(given, dict) and isinstance(data := given.get("data"), dict) and data.get("sample")):
            return given
        evaluation = given.get("evaluation") or {}
        return given | {"evaluation": {"test_share": 0} | evaluation} if isinstance(evaluation, dict) else given

    @model_validator(mode="after")
    def _check_samples(self) -> Self:
        for key in ("test_from", "test_share"):
            if self.data.sample and getattr(self.evaluation, key):
                raise ValueError(f"data.sample and evaluation.{key} both choose the test rows; remove one")
        return self

    @model_validator(mode="after")
    def _check_derived(self) -> Self:
        if twins := [name for name, times in Counter(map(name_key, self.derived)).items() if times > 1]:
            raise ValueError(f"derived has two features named {twins[0]}")
        return self

    @model_validator(mode="after")
    def _check_rejects(self) -> Self:
        if self.rejects and self.model.population_bad_rate:
            raise ValueError(
                "model.population_bad_rate doesn't say how many applicants each of the rejects stands for; "
                "give the sampling weights in data.weight instead"
            )
        return self

    @model_validator(mode="after")
    def _check_accept(self) -> Self:
        for code in self.accept:
            if code not in LEVEL_OF:
                raise ValueError(f"accept.{code} is not the code of a finding.{suggestion(code, LEVEL_OF)}".rstrip("."))
            if code == "gate_failed":
                raise ValueError("accept.gate_failed would switch every gate off; change or remove the gate instead")
        return self

    @model_validator(mode="after")
    def _check_roles(self) -> Self:
        roles = [("data.ignore", name) for name in self.data.ignore]
        roles += [(f"features.{name}", name) for name in self.features]
        taken = _one_role_each([("target.column", self.target.column), *self._data_roles(), *roles], may_repeat=True)
        for name in self.selection.force:
            if not (role := taken.get(name_key(name), "features.")).startswith("features."):
                raise ValueError(f"selection.force and {role} both name {name}; a column has one role")
        for name in filter(self.is_age, self.role_columns):
            raise ValueError(f"fairness.age and {taken[name_key(name)]} both name {name}; a column has one role")
        return self

    @model_validator(mode="after")
    def _check_breakdowns(self) -> Self:
        roles = [("target.column", self.target.column), ("benchmark.column", self.old_score)]
        roles += self._data_roles()
        roles += [("segments", name) for name in self.segments]
        roles += [("fairness.groups", name) for name in self.fairness.groups]
        _one_role_each([(setting, name) for setting, name in roles if name], may_repeat=False)
        return self

    @model_validator(mode="after")
    def _check_rules(self) -> Self:
        groups = self.group_behind()
        for name, rule in self.policy.rules.items() if groups else ():
            for key in map(name_key, columns_of(rule.where, f"policy.rules.{name}")):
                if key in groups:
                    raise ValueError(f"policy.rules.{name} reads {groups[key]}, but fairness.groups are never scored")
        return self

    @model_validator(mode="after")
    def _check_never_scored(self) -> Self:
        barred = {
            key: f"fairness.groups names {column}, so neither it nor a feature made from it is ever scored"
            for key, column in self.group_behind().items()
        }
        if self.old_score:
            barred[name_key(self.old_score)] = f"benchmark.column names {self.old_score}, so it is no candidate"
        wanted = [("selection.force", name) for name in self.selection.force]
        wanted += [("fairness.age", self.fairness.age)] if self.fairness.age else []
        wanted += [(f"features.{name}.accept", name) for name, each in self.features.items() if each.accept]
        wanted += [(f"features.{name}", name) for name in self.forced]
        for setting, name in wanted:
            if why := barred.get(name_key(name)):
                raise ValueError(f"{setting} is for using {name} in the card, but {why}; remove one of them")
        for name, each in self.features.items():
            checks = each.special or each.values or (each.min, each.max) != (None, None)
            if checks and name_key(name) == name_key(self.old_score or ""):
                raise ValueError(
                    f"features.{name} sets codes or limits, which benchmark.column doesn't use. To blank its codes, "
                    "name a derived feature as the column"
                )
        return self

    @model_validator(mode="after")
    def _check_overrides(self) -> Self:
        forced = {name_key(name) for name in self.selection.force}
        for name, feature in self.features.items():
            if feature.exclude and name_key(name) in forced:
                raise ValueError(f"selection.force and features.{name}.exclude contradict each other")
            key, size = ("cuts", len(feature.cuts) + 1) if feature.cuts else ("groups", len(feature.groups or ()))
            if size > self.model.max_bins:
                raise ValueError(f"features.{name}.{key} makes {size} bins but model.max_bins is {self.model.max_bins}")
        if len(self.forced) > self.selection.max_features:
            raise ValueError(
                f"{len(self.forced)} features are forced, frozen or given points, but selection.max_features is "
                f"{self.selection.max_features}; raise it, or exclude one"
            )
        if self.selection.max_psi is not None and not self.data.date:
            raise ValueError("selection.max_psi needs data.date")
        for key in ("test_from", "period"):
            if getattr(self.evaluation, key) and not self.data.date:
                raise ValueError(f"evaluation.{key} needs data.date")
        return self

    @model_validator(mode="after")
    def _check_gates(self) -> Self:
        if self.evaluation.test_share == 0 and not self.evaluation.test_from and not self.data.sample:
            for key in ("min_gini", "max_gini_drop", "max_psi"):
                if getattr(self.gates, key) is not None:
                    raise ValueError(f"gates.{key} needs test rows, but evaluation.test_share is 0")
        return self

    def resolved(self) -> dict[str, Any]:
        """Every setting, but of each feature only those that are set."""
        features = {name: each.model_dump(mode="json", exclude_defaults=True) for name, each in self.features.items()}
        return self.model_dump(mode="json") | {"features": features}


def _one_role_each(roles: Iterable[tuple[str, str | None]], *, may_repeat: bool) -> dict[str, str]:
    """The setting that names each column, by its `name_key`. With `may_repeat`, one setting may name it twice."""
    taken: dict[str, str] = {}
    for setting, name in roles:
        if name is None:
            continue
        earlier = taken.get(name_key(name))
        if earlier == setting and not may_repeat:
            raise ValueError(f"{setting} names {name} twice")
        if earlier and earlier != setting:
            raise ValueError(f"{earlier} and {setting} both name {name}; a column has one role")
        taken[name_key(name)] = setting
    return taken


class Config(Computing, Settings):
    """A config file: the settings, and where to read, compute and write."""

    include: Path | None = None
    data: Data
    compare: Compare = Compare()
    output: Path = Path("reports")


_PLAIN = Feature()
