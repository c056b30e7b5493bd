"""The layout of `model.json`, as docs/model-file.md gives it. A field that is None is left out of the file."""

from typing import Any, Literal, Self

from pydantic import Field

from scorecard.binning.bins import Bins, Role
from scorecard.binning.partition import Shape
from scorecard.binning.rules import COMPARISONS, Condition, Rule
from scorecard.card.baseline import Baseline
from scorecard.card.characteristic import Characteristic, Override, Statistics
from scorecard.card.column_labels import ColumnLabels
from scorecard.card.grades import Grade
from scorecard.card.parent import Parent
from scorecard.card.policy import Costs, Policy
from scorecard.card.scale import Recalibration, Scale
from scorecard.expressions.expression import Derived, raw_inputs
from scorecard.options import Frozen, Kind, Method, ReadOptions, Target

FORMAT_VERSION = 2


class RuleRecord(Frozen):
    """A rule as the file has it."""

    when: Condition
    value: float | None = None
    levels: tuple[str, ...] | None = None
    bin: int | Literal["no score"]

    @classmethod
    def of(cls, rule: Rule) -> Self:
        return cls(
            when=rule.when,
            value=rule.value if rule.when in COMPARISONS else None,
            levels=rule.levels if rule.when == "in" else None,
            bin="no score" if rule.bin is None else rule.bin,
        )


class BinRecord(Frozen):
    """A bin as the file has it. Its label is for people, and has no part in scoring."""

    bin: int
    label: str
    role: Role
    points: int
    good: float
    bad: float
    log_odds: float | None = None
    std_error: float | None = None
    override: Override | None = None
    reason: str | None = None


class CharacteristicRecord(Frozen):
    """A characteristic as the file has it."""

    name: str
    inputs: tuple[str, ...]
    kind: Kind
    reason: str
    trend: Shape
    rules: tuple[RuleRecord, ...]
    bins: tuple[BinRecord, ...]
    statistics: Statistics | None = None

    @classmethod
    def of(cls, item: Characteristic) -> Self:
        bins = [
            BinRecord(
                bin=code,
                label=label,
                role=role,
                points=item.points[code],
                good=item.good[code],
                bad=item.bad[code],
                log_odds=item.log_odds[code] if item.log_odds else None,
                std_error=item.std_errors[code] if item.std_errors else None,
                override=item.overrides[code] if item.overrides else None,
                reason=item.reasons[code] if item.reasons else None,
            )
            for code, (label, role) in enumerate(zip(item.bins.labels, item.bins.roles, strict=True))
        ]
        return cls(
            name=item.name,
            inputs=item.inputs,
            kind=item.bins.kind,
            reason=item.reason,
            trend=item.trend,
            rules=tuple(map(RuleRecord.of, item.rules)),
            bins=tuple(bins),
            statistics=item.statistics,
        )

    def characteristic(self) -> Characteristic:
        """Raises ValueError unless the result has exactly the inputs, rules and bins that the file states."""
        limits = {rule.when: rule.value for rule in self.rules if rule.bin == "no score"}
        overrides, reasons = [each.override for each in self.bins], [each.reason for each in self.bins]
        item = Characteristic(
            name=self.name,
            reason=self.reason,
            bins=self._binning().named([each.label for each in self.bins]),
            points=[each.points for each in self.bins],
            good=[each.good for each in self.bins],
            bad=[each.bad for each in self.bins],
            log_odds=[each.log_odds for each in self.bins if each.log_odds is not None] or None,
            std_errors=[each.std_error for each in self.bins if each.std_error is not None] or None,
            overrides=overrides if any(overrides) else None,
            reasons=reasons if any(reasons) else None,
            trend=self.trend,
            min=limits.get("below"),
            max=limits.get("above"),
            statistics=self.statistics,
            made_from=() if self.inputs == (self.name,) else self.inputs,
        )
        labels = {"bins": {"__all__": {"label"}}}
        if self.of(item).model_dump(exclude=labels) != self.model_dump(exclude=labels):
            raise ValueError(f"the inputs or rules of {self.name}")
        return item

    def _binning(self) -> Bins:
        scored = [rule for rule in self.rules if rule.bin != "no score"]
        if self.kind == "numeric":
            cuts = [rule.value for rule in scored if rule.when == "below"]
            return Bins(kind=self.kind, cuts=cuts, special=[rule.value for rule in scored if rule.when == "equals"])
        # The first rule for a bin has its levels, and any later one has other spellings of those.
        levels: dict[int | str, tuple[str, ...]] = {}
        aliases: list[tuple[str, int | str]] = []
        for rule in scored:
            if rule.bin in levels:
                aliases += [(alias, rule.bin) for alias in rule.levels or ()]
            else:
                levels[rule.bin] = rule.levels or ()
        special = [level for each in self.bins if each.role == "special" for level in levels.get(each.bin, ())]
        groups = [levels.get(each.bin, ()) for each in self.bins if each.role == "ordinary"]
        return Bins(kind=self.kind, groups=groups, special=special, aliases=aliases)


class CardRecord(Frozen):
    """A card as the file has it, between its format_version and its checksum."""

    method: Method
    target: Target
    reading: ReadOptions
    scale: Scale
    characteristics: tuple[CharacteristicRecord, ...] = Field(min_length=1)
    cutoff: int
    costs: Costs | None = None
    baseline: Baseline
    labels: dict[str, ColumnLabels] | None = None
    derived: tuple[Derived, ...] | None = None
    policy: Policy | None = None
    grades: tuple[Grade, ...] | None = None
    calibration: Recalibration | None = None
    parent: Parent | None = None

    def card_fields(self) -> dict[str, Any]:
        """Raises ValueError if a rule or an expression can't be used as it is written."""
        items = [each.characteristic() for each in self.characteristics]
        derived = self.derived or ()
        kinds = {feature.name: feature.kind for feature in derived}
        for item in items:
            made_from = tuple(column.name for column in raw_inputs(derived, item.name))
            if item.made_from != made_from or kinds.get(item.name, item.bins.kind) != item.bins.kind:
                raise ValueError(f"the inputs or rules of {item.name}")
        for rule in (self.policy and self.policy.rules) or ():
            rule.tree  # noqa: B018
        return {name: value for name, value in self if value is not None} | {"characteristics": items}
