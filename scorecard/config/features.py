"""The settings of one feature, under `features` in the config."""

import re
from collections import Counter
from itertools import pairwise
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from scorecard.labels import category_label, one_line
from scorecard.options import Frozen, Kind, Trend, Values, as_list


def _as_note(value: Any) -> Any:
    """`exclude: true` needs no reason, and `exclude: no` must not pass for one."""
    word = str(value).strip().lower()
    if word in ("false", "no", "off"):
        return None
    return "no reason given" if word in ("true", "yes", "on", "") else value


def _as_treatment(value: Any) -> Any:
    if isinstance(value, dict) and list(value) == ["with"] and not isinstance(value["with"], dict | list):
        return {"with": category_label(value["with"])}
    text = category_label(value).lower()
    if text in ("own", "neutral", "worst"):
        return text
    if re.fullmatch(r"[-+]?[0-9]{1,6}", text):
        return int(text)
    raise ValueError("expected own, neutral, worst, a whole number of points, or {with: VALUE}")


def _as_label(value: Any) -> str:
    if isinstance(value, bool):
        return "Yes" if value else "No"
    if value is None or isinstance(value, dict | list) or not one_line(str(value)):
        raise ValueError("expected some words; put text such as null in quotes")
    return one_line(str(value))


Label = Annotated[str, BeforeValidator(_as_label)]
Treatment = Annotated[int | str | dict[str, str], BeforeValidator(_as_treatment)]
"""What the analyst wants a bin's points to be."""
Note = Annotated[str | None, BeforeValidator(_as_note)]


def _repeated(values: Any) -> list[Any]:
    return [value for value, times in Counter(values).items() if times > 1]


class Feature(Frozen):
    """What the analyst says of one column: its type and range, its bins, its points and its wording."""

    label: Label | None = None
    labels: dict[Annotated[str, BeforeValidator(category_label)], Label] = {}
    type: Kind | None = None
    min: float | None = None
    max: float | None = None
    values: Values | None = None
    special: Values = ()
    cuts: Annotated[tuple[float, ...], BeforeValidator(as_list), Field(max_length=100)] | None = None
    groups: tuple[Annotated[Values, Field(min_length=1)], ...] | None = None
    trend: Trend = "auto"
    missing: Treatment | None = None
    points: dict[Annotated[str, BeforeValidator(category_label)], Treatment] = {}
    frozen: bool = False
    why: str | None = None
    reason: str | None = None
    reasons: dict[Annotated[str, BeforeValidator(category_label)], Label] = {}
    exclude: Note = None
    accept: Note = None

    @property
    def kind(self) -> Kind | None:
        """The type, as declared or as the other settings imply it."""
        return self.type or ("numeric" if self._numeric_keys() else "categorical" if self._text_keys() else None)

    @property
    def has_trend(self) -> bool:
        """Whether the analyst has stated which way risk must move."""
        return self.trend not in ("auto", "none")

    @property
    def has_points_by_hand(self) -> bool:
        return any(isinstance(each, int) for each in (self.missing, *self.points.values()))

    @property
    def named_values(self) -> list[tuple[str, str]]:
        """Each value by which `points` or `missing` names a bin, after the name of that setting."""
        treatments = [("missing", self.missing), *(("points", each) for each in self.points.values())]
        partners = [(key, each["with"]) for key, each in treatments if isinstance(each, dict)]
        return [("points", value) for value in self.points] + [pair for pair in partners if pair[1] != "missing"]

    def _numeric_keys(self) -> list[str]:
        keys = [key for key in ("min", "max", "cuts") if getattr(self, key) is not None]
        return [*keys, "trend"] if self.has_trend else keys

    def _text_keys(self) -> list[str]:
        keys = ("groups",) if self.type == "numeric" else ("groups", "values")
        return [key for key in keys if getattr(self, key) is not None]

    @model_validator(mode="after")
    def _check_kind(self) -> Self:
        numeric = ["type: numeric"] if self.type == "numeric" else self._numeric_keys()
        text = ["type: categorical"] if self.type == "categorical" else self._text_keys()
        if numeric and text:
            raise ValueError(f"{numeric[0]} is for numbers and {text[0]} is for categories; remove one of them")
        return self

    @model_validator(mode="after")
    def _check_bins(self) -> Self:
        if self.min is not None and self.max is not None and self.min > self.max:
            raise ValueError(f"min ({self.min:g}) is above max ({self.max:g})")
        if any(low >= high for low, high in pairwise(self.cuts or ())):
            raise ValueError("cuts must rise from left to right, with no repeats")
        for cut in self.cuts or ():
            if (self.min is not None and cut <= self.min) or (self.max is not None and cut > self.max):
                raise ValueError(f"cuts has {cut:g}, which leaves a bin wholly outside min and max")
        grouped = [level for group in self.groups or () for level in group]
        if twice := _repeated([*grouped, *self.special]):
            raise ValueError(f"{twice[0]} appears twice in groups and special; a value has one bin")
        if self.values is not None and (unknown := [level for level in grouped if level not in self.values]):
            raise ValueError(f"groups has {unknown[0]}, which values does not allow")
        return self

    @model_validator(mode="after")
    def _check_points(self) -> Self:
        """Bins that are found afresh on each run could move from under the points, or the wording."""
        fixed = {*self.special, *(level for group in self.groups or () for level in group)}
        for value in self.points:
            if value not in fixed and self.cuts is None:
                raise ValueError(
                    f"points has {value}, whose bin is not fixed. List it under special or groups, give cuts, or "
                    "include a run's bins.yaml. For no value, use the setting missing"
                )
        for value in self.reasons:
            if value not in (*fixed, "missing") and self.cuts is None:
                raise ValueError(
                    f"reasons has {value}, whose bin is not fixed. List it under special or groups, give cuts, or "
                    "include a run's bins.yaml"
                )
        for key, value in self.named_values:
            if self.values is not None and self.type != "numeric" and value not in (*self.values, *self.special):
                raise ValueError(f"{key} has {value}, which values does not allow")
        return self
