"""The section on the rows and columns that a run used."""

from typing import Any

import numpy as np
import pandas as pd

from scorecard.binning.bins import MISSING
from scorecard.evaluation.holdout import HoldoutResult
from scorecard.report.columns import COUNT, PERCENT
from scorecard.report.content import Section, Table
from scorecard.report.run.ranges import PERCENTILES, ranges, sampled_share
from scorecard.report.run.samples import row_tables, split_note
from scorecard.screening.feature import FeatureScreen

_RANGE = ("lowest", *("median" if each == 50 else f"percentile {each}" for each in PERCENTILES), "highest")


def data_section(run: HoldoutResult) -> Section:
    note = f"{outcome_note(run)} {split_note(run)}"
    if run.dataset.table.rejects:
        note += " Bad rates are of the rows that have an outcome."
    if weight := run.settings.data.weight:
        note += f" Counts and percentiles here are of rows; shares, and counts elsewhere, are weighted by {weight}."
    note += " Ranges are in each column's own unit, over the rows modelled, without blanks and special codes."
    if (share := sampled_share(run.dataset.table)) < 1:
        note += f" Percentiles are from a random {share:.1%} of the rows."
    return Section("Data", "The rows and columns used", note, [*row_tables(run), *_column_tables(run)])


def outcome_note(run: HoldoutResult) -> str:
    target = run.settings.target
    bad, good = " or ".join(target.bad), " or ".join(target.good or ())
    return f'A row is bad where the column "{target.column}" is {bad}, and good where it is {good}.'


def _column_tables(run: HoldoutResult) -> list[Table]:
    screens = run.screening.features
    numeric = {name: each.bins.special for name, each in screens.items() if each.bins.kind == "numeric"}
    spread = ranges(run.dataset.table, numeric)
    numbers, others = [], []
    for name, kind in (run.dataset.plan.types | run.dataset.plan.derived_kinds).items():
        row: dict[str, Any] = {"column": name, "label": run.settings.feature(name).label}
        if name in numeric:
            numbers.append(row | _shares(screens[name]) | dict(zip(_RANGE, spread.get(name, ()), strict=False)))
        elif name in screens:
            others.append(row | _shares(screens[name]) | {"type": kind} | _levels(screens[name]))
        elif kind == "date":
            others.append(row | {"type": kind})
    by_row = [_number_format([row.get(key, np.nan) for key in _RANGE]) for row in numbers]
    formats = {"levels": COUNT, "largest level's share": PERCENT}
    tables = [
        Table(_frame(numbers), "Numeric columns", formats=dict.fromkeys(_RANGE, by_row)),
        Table(_frame(others), "Other columns", formats=formats),
    ]
    return [table for table in tables if len(table.frame)]


def _frame(rows: list[dict[str, Any]]) -> pd.DataFrame:
    return pd.DataFrame(rows).dropna(axis=1, how="all")


def _shares(screen: FeatureScreen) -> dict[str, float]:
    shares = screen.all.sum(axis=1) / screen.all.sum()
    return {"missing": shares[MISSING], "special_share": shares[np.array(screen.bins.roles) == "special"].sum()}


def _levels(screen: FeatureScreen) -> dict[str, float]:
    if not screen.bins.groups:
        return {}
    largest = screen.all[screen.bins.ordinary].sum(axis=1).max()
    return {"levels": len(screen.bins.groups), "largest level's share": largest / screen.all.sum()}


def _number_format(values: list[float]) -> str:
    """One for a column's whole range, with enough decimals for its middle."""
    sizes = np.abs([value for value in values if np.isfinite(value) and value])
    if not (sizes % 1).any():
        return COUNT
    decimals = np.clip(2 - np.floor(np.log10(np.median(sizes))), 0, 10)
    return f"{COUNT}.{'0' * int(decimals)}".rstrip(".")
