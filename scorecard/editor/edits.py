"""What the page can ask for. Each edit only changes settings; the library does the rest."""

from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, TypeAdapter, ValidationError, model_validator

from scorecard.binning.bins import Bins
from scorecard.card.card import Card
from scorecard.config.features import Feature
from scorecard.config.loading import validated
from scorecard.config.policy import CUTOFF_SETTINGS
from scorecard.config.settings import Config
from scorecard.errors import ConfigError
from scorecard.labels import Labels, name_key, number_label
from scorecard.options import Frozen, Trend


class Draft:
    """A config on its way from one card to the next. It is checked as a whole when it is `finished`."""

    def __init__(self, config: Config, card: Card, opening: Config, labels: Labels) -> None:
        self.config, self.card, self.opening, self.labels = config, card, opening, labels
        self.features: dict[str, dict[str, Any]] = {}
        self.sections: dict[str, dict[str, Any]] = {}

    def set(self, name: str, **settings: Any) -> None:
        self.features[name] = self.features.get(name, {}) | settings

    def freeze(self) -> None:
        """Fixes the card's characteristics and bins, so that an edit moves no other's cuts and needs no search."""
        for item in self.card.characteristics:
            bins = {"cuts": item.bins.cuts} if item.bins.kind == "numeric" else {"groups": item.bins.groups}
            self.set(item.name, frozen=True, **bins)

    def require_in_card(self, name: str) -> None:
        if name not in self.card.features:
            raise ConfigError(f"{self.labels[name]} is not in the card.")

    def bins(self, name: str) -> Bins:
        self.require_in_card(name)
        return self.card.characteristics[self.card.features.index(name)].bins

    def value_label(self, name: str, level: str) -> str:
        return self.card.labels[name].values.get(level, level) if name in self.card.labels else level

    def finished(self) -> Config:
        features = dict(self.config.features)
        for name, changes in self.features.items():
            features[name] = validated(Feature, dict(self.config.feature(name)) | changes, name)
        # The limits are there for the search. What the analyst asks for by hand may pass them.
        sizes = [len(each.cuts) + 1 if each.cuts else len(each.groups or ()) for each in features.values()]
        model = dict(self.config.model) | {"max_bins": max([self.opening.model.max_bins, *sizes])}
        frozen = sum(each.frozen and not each.exclude for each in features.values())
        most = max(self.opening.selection.max_features, frozen)
        selection = dict(self.config.selection) | self.sections.get("selection", {}) | {"max_features": most}
        changed = self.sections | {"features": features, "model": model, "selection": selection}
        return validated(Config, dict(self.config) | changed, "this edit")


class _OfBins(Frozen):
    """An edit to one characteristic."""

    feature: str

    @property
    def features(self) -> tuple[str, ...]:
        return (self.feature,)

    def apply(self, draft: Draft) -> str:
        """Changes the draft, and says what was done."""
        draft.freeze()
        return f"{draft.labels[self.feature]}: {self._change(draft, draft.bins(self.feature))}"

    def _change(self, draft: Draft, bins: Bins) -> str:
        raise NotImplementedError


class ChangeCuts(_OfBins):
    """Moves, adds or removes cuts."""

    action: Literal["cuts"]
    remove: tuple[float, ...] = ()
    add: tuple[float, ...] = ()

    def _change(self, draft: Draft, bins: Bins) -> str:
        if absent := set(self.remove) - set(bins.cuts):
            raise ConfigError(f"{draft.labels[self.feature]} has no cut at {number_label(min(absent))}.")
        draft.set(self.feature, cuts=sorted(set(bins.cuts) - set(self.remove) | set(self.add)))
        gone, new = (", ".join(map(number_label, cuts)) for cuts in (self.remove, self.add))
        if gone and new:
            return f"moved the cut at {gone} to {new}"
        return f"removed the cut at {gone}" if gone else f"added a cut at {new}"


class MoveCategory(_OfBins):
    """Moves a category to the bin numbered `into`, or to a bin of its own."""

    action: Literal["move"]
    level: str
    into: int | None

    def _change(self, draft: Draft, bins: Bins) -> str:
        if not any(self.level in group for group in bins.groups):
            raise ConfigError(f"No training row of {self.feature} has the category {self.level}.")
        groups = [[level for level in group if level != self.level] for group in bins.groups]
        if self.into is None:
            groups.append([self.level])
        else:
            groups[_group_number(bins, self.into)].append(self.level)
        draft.set(self.feature, groups=[sorted(group) for group in groups if group])
        where = "a bin of its own" if self.into is None else "another bin"
        return f"moved {draft.value_label(self.feature, self.level)} to {where}"


class MergeGroups(_OfBins):
    """Makes one bin of two bins of categories."""

    action: Literal["merge"]
    bin: int
    into: int

    def _change(self, draft: Draft, bins: Bins) -> str:
        groups, source = list(bins.groups), _group_number(bins, self.bin)
        moved, groups[source] = groups[source], ()
        groups[_group_number(bins, self.into)] += moved
        draft.set(self.feature, groups=[sorted(group) for group in groups if group])
        return "merged two bins"


def _group_number(bins: Bins, code: int) -> int:
    if bins.kind != "categorical" or not bins.ordinary.start <= code < bins.ordinary.stop:
        raise ConfigError("Categories can only go to an ordinary bin of categories.")
    return code - bins.ordinary.start


class PlaceBin(_OfBins):
    """Says where the missing bin, or the bin of the `special` code, gets its points."""

    action: Literal["place"]
    special: str | None
    treatment: int | str | dict[str, str] | None

    def _change(self, draft: Draft, bins: Bins) -> str:
        if self.special is None:
            draft.set(self.feature, missing=self.treatment)
            return "placed the missing bin"
        points = draft.config.feature(self.feature).points | {self.special: self.treatment}
        draft.set(self.feature, points=points)
        return f"placed the special bin {self.special}"


class SetTrend(_OfBins):
    """Sets the trend. The cuts stay, and neighbours that break it share their points."""

    action: Literal["trend"]
    trend: Trend

    def _change(self, draft: Draft, bins: Bins) -> str:
        draft.set(self.feature, trend=self.trend)
        return f"set the trend to {self.trend}"


class Rebin(_OfBins):
    """Lets the fit find the bins again."""

    action: Literal["rebin"]

    def _change(self, draft: Draft, bins: Bins) -> str:
        feature = draft.config.feature(self.feature)
        draft.set(self.feature, points={code: each for code, each in feature.points.items() if code in feature.special})
        # Screening asks whether there are groups at all, and it is not repeated, so an empty list stands for none.
        draft.set(self.feature, **({"cuts": None} if bins.kind == "numeric" else {"groups": ()}))
        return "found the bins afresh"


class ChangeFeatures(Frozen):
    """Adds a characteristic, drops one, or swaps one for another."""

    action: Literal["features"]
    add: str | None = None
    drop: str | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.add == self.drop:
            raise ValueError("name a feature to add, one to drop, or one of each")
        return self

    @property
    def features(self) -> tuple[str, ...]:
        return tuple(name for name in (self.add, self.drop) if name is not None)

    def apply(self, draft: Draft) -> str:
        draft.freeze()
        if self.add is not None:
            if why := draft.config.feature(self.add).exclude:
                raise ConfigError(f"The config excludes {self.add}: {why}.")
            draft.set(self.add, frozen=True)
        if self.drop is None:
            return f"Added {draft.labels[self.features[0]]}"
        draft.require_in_card(self.drop)
        if self.add is None and draft.card.features == [self.drop]:
            raise ConfigError("A card needs a characteristic. Swap this one, or add another first.")
        before = draft.opening.feature(self.drop)
        # Points by hand would force it back in.
        missing = None if isinstance(before.missing, int) else before.missing
        points = {value: each for value, each in before.points.items() if not isinstance(each, int)}
        bins = {"cuts": before.cuts, "groups": before.groups, "trend": before.trend}
        draft.set(self.drop, frozen=False, missing=missing, points=points, **bins)
        force = [name for name in draft.config.selection.force if name_key(name) != name_key(self.drop)]
        draft.sections["selection"] = {"force": force}
        dropped = draft.labels[self.drop]
        return f"Dropped {dropped}" if self.add is None else f"Swapped {dropped} for {draft.labels[self.add]}"


class MoveCutoff(Frozen):
    """Sets the lowest score that is approved, in place of any rate that chose it."""

    action: Literal["cutoff"]
    cutoff: int
    features: ClassVar[tuple[str, ...]] = ()

    def apply(self, draft: Draft) -> str:
        draft.sections["policy"] = dict(draft.config.policy) | dict.fromkeys(CUTOFF_SETTINGS) | {"cutoff": self.cutoff}
        return f"Moved the cut-off from {draft.card.cutoff} to {self.cutoff}"


Edit = ChangeCuts | MoveCategory | MergeGroups | PlaceBin | SetTrend | Rebin | ChangeFeatures | MoveCutoff
_EDIT: TypeAdapter[Edit] = TypeAdapter(Annotated[Edit, Field(discriminator="action")])


def read_edit(content: Mapping[str, Any]) -> Edit:
    try:
        return _EDIT.validate_python(content)
    except ValidationError as error:
        problem = error.errors()[0]
        raise ConfigError(f"That edit can't be made: {problem['msg'][0].lower()}{problem['msg'][1:]}.") from None
