"""A monitoring check beside the earlier ones, each as its `summary.json` has it."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Self

import pandas as pd
from pydantic import AliasPath, BaseModel, Field, ValidationError

from scorecard.report.columns import RATIO
from scorecard.report.content import Section, Table, Tone
from scorecard.report.periods import STATUS_TONES, period_plot
from scorecard.report.plots.drawing import Plot, short
from scorecard.wording import counted

# The findings that colour a figure, the gravest first.
_GINI = {"gini_collapsed": ("collapsed", Tone.BAD), "gini_fell": ("fell", Tone.CAUTION)}
_CALIBRATION = {"pd_too_low": ("PD too low", Tone.BAD), "calibration": ("bands differ", Tone.CAUTION)}
Status = tuple[str, Tone | None]


class Check(BaseModel):
    """What the trend shows of one check."""

    name: str
    data: str = Field("", validation_alias=AliasPath("data", "name"))
    data_hash: str | None = Field(None, validation_alias=AliasPath("data", "sha256"))
    model_hash: str | None = Field(None, validation_alias=AliasPath("model", "sha256"))
    rows: int
    psi: float | None = Field(validation_alias="score_psi")
    status: str | None = Field(None, validation_alias=AliasPath("score", "status"))
    gini: float | None = Field(None, validation_alias=AliasPath("metrics", "gini"))
    bad_rate: float | None = Field(None, validation_alias=AliasPath("metrics", "bad_rate"))
    mean_pd: float | None = Field(None, validation_alias=AliasPath("metrics", "mean_pd"))
    breaches: list[str]
    findings: list[dict[str, Any]]

    @classmethod
    def of(cls, name: str, summary: Mapping[str, Any]) -> Self:
        return cls.model_validate({**summary, "name": name})

    @property
    def gini_status(self) -> Status:
        return self._status(_GINI, self.gini)

    @property
    def calibration_status(self) -> Status:
        return self._status(_CALIBRATION, self.bad_rate)

    def _status(self, by_code: Mapping[str, Status], figure: float | None) -> Status:
        codes = [finding.get("code") for finding in self.findings]
        otherwise = ("not measured", None) if figure is None else ("holds", Tone.GOOD)
        return next((status for code, status in by_code.items() if code in codes), otherwise)


@dataclass(frozen=True)
class Trend:
    """The checks of one model file, the oldest first and this one last, and how many others were left out."""

    checks: Sequence[Check]
    others: int = 0

    @classmethod
    def of(cls, now: Mapping[str, Any], earlier: Iterable[tuple[str, Mapping[str, Any]]]) -> Self:
        """`earlier` has each folder's name and summary, the oldest first. Data checked twice counts once."""
        last, checks, others = Check.of("This check", now), [], 0
        for name, summary in earlier:
            others += 1
            with suppress(ValidationError):
                if (check := Check.of(name, summary)).model_hash == last.model_hash:
                    checks.append(check)
                    others -= 1
        checks.append(last)
        newest = {check.data_hash: check for check in checks}
        return cls([check for check in checks if newest[check.data_hash] is check], others)

    def frame(self) -> pd.DataFrame:
        keys = ("data", "rows", "psi", "status", "gini", "bad_rate", "mean_pd")
        rows = [
            {"check": _when(check.name)}
            | {key: getattr(check, key) for key in keys}
            | {"PSIs over the limit": len(check.breaches)}
            for check in self.checks
        ]
        return pd.DataFrame(rows).dropna(axis=1, how="all")


def _when(name: str) -> str:
    """A folder's name as a date and time."""
    return re.sub(r"^(\d{4})(\d\d)(\d\d)T(\d\d)(\d\d)\d\dZ.*", r"\1-\2-\3 \4:\5", name)


def trend_plots(trend: Trend) -> dict[str, Plot]:
    if len(trend.checks) < 2:
        return {}
    frame = trend.frame()
    days = frame["check"].str[: len("2024-01-31")]
    # Checks of past months are often run on one day, and then their files' names tell them apart.
    names = days if days.is_unique or not frame["data"].is_unique else [short(name, 20) for name in frame["data"]]
    return {"trend": period_plot(frame.assign(check=names), "Figures at each check")}


def trend_sections(trend: Trend) -> Iterator[Section]:
    if len(trend.checks) < 2:
        return
    note = (
        "The checks of this model file in this folder, by the time (UTC) at which they were run. Data that was checked "
        "twice is shown once. Green holds, amber needs review, and red is a stop or a shift."
    )
    if trend.others:
        note += f" Left out: {counted(trend.others, 'check')} of another model file, or with no readable summary."
    tones = {
        "gini": [check.gini_status[1] for check in trend.checks],
        "bad_rate": [check.calibration_status[1] for check in trend.checks],
        "PSIs over the limit": [Tone.BAD if check.breaches else None for check in trend.checks],
    }
    frame = trend.frame().rename(columns={"psi": "score PSI"})
    table = Table(frame, formats={"score PSI": RATIO}, tones={**STATUS_TONES, **tones})
    yield Section("Trend", "This check and the earlier ones", note, [table], ["trend"])
