"""What the readers, the card and the config all speak of: how a file is read, and which outcomes are bad."""

from typing import Annotated, Any, Literal, Self, cast

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from scorecard.labels import category_label

Kind = Literal["numeric", "categorical"]
Trend = Literal["auto", "monotone", "ascending", "descending", "peak", "valley", "none"]
Method = Literal["joint", "woe"]
Period = Literal["month", "quarter", "year"]


def as_list(value: Any) -> Any:
    dimensions = getattr(value, "ndim", 0)
    return list(value) if isinstance(value, list | tuple | set | range) or dimensions else [value]


def as_label(value: Any) -> str:
    if value is None or isinstance(value, dict | list | tuple):
        raise ValueError("expected a single value; put text such as null in quotes")
    return category_label(value)


Values = Annotated[tuple[Annotated[str, BeforeValidator(as_label)], ...], BeforeValidator(as_list)]
Names = Annotated[tuple[str, ...], BeforeValidator(as_list)]


class Frozen(BaseModel):
    """The base of settings that can't be changed once made."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True)


class Caching(Frozen):
    """A frozen model that is safe to cache on.

    For a model with cached properties, which pydantic would compare, and carry into a changed copy.
    """

    def _fields(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in type(self).model_fields}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, type(self)) and self._fields() == other._fields()

    def __hash__(self) -> int:
        return hash(tuple(self._fields().values()))

    def __copy__(self) -> Self:
        return cast(Self, self.model_construct(**self._fields()))

    def __deepcopy__(self, memo: dict[int, Any] | None = None) -> Self:
        return self.__copy__()


class ReadOptions(Frozen):
    """How to read a file. A card keeps these, to read new files as it read its training file."""

    columns: Names | None = None
    id: str | None = None
    weight: str | None = None
    date: str | None = None
    sample: str | None = None
    date_format: str | None = None
    separator: str | None = None
    decimal: Literal[".", ","] | None = None
    encoding: str = "utf-8"
    sheet: str | None = None
    missing: Values = ()
    percent: Names = ()
    ignore: Names = ()


class Target(Frozen):
    """The outcome column, and which of its values are bad and good."""

    column: str
    bad: Values = Field(min_length=1)
    good: Values | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if both := {value.casefold() for value in self.bad} & {value.casefold() for value in self.good or ()}:
            raise ValueError(f"{', '.join(sorted(both))} is under both bad and good")
        return self
