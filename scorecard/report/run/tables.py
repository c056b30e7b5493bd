"""The tables of a run's report. Column names are keys of `COLUMNS`, or headings as they are."""

from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd

from scorecard.binning import woe
from scorecard.card.card import Card
from scorecard.card.characteristic import Characteristic
from scorecard.card.scale import factor, offset
from scorecard.columns import Floats
from scorecard.evaluation.holdout import HoldoutResult
from scorecard.evaluation.performance import NAMES
from scorecard.evaluation.resampling import Resampled
from scorecard.evaluation.result import RunResult
from scorecard.labels import category_label
from scorecard.report.columns import FIGURE_UNITS
from scorecard.report.periods import period_table
from scorecard.screening.feature import FeatureScreen

_STATISTICS = ("coefficient", "std_error", "chi_square", "df", "p_value", "vif")


def ivs(run: HoldoutResult) -> pd.DataFrame:
    table = run.screening.summary.reset_index().rename(columns={"iv": "iv_all"})
    table["flags"] = table["flags"].map(", ".join)
    return table.drop(columns=["type", "notes"]).dropna(axis=1, how="all")


def flags(run: HoldoutResult) -> pd.DataFrame:
    rows = [(flag.feature, flag.code, flag.text) for screen in run.screening.features.values() for flag in screen.flags]
    return pd.DataFrame(rows, columns=["feature", "flag", "why"])


def bins(run: HoldoutResult) -> pd.DataFrame:
    """The card's features come first, so that a table that is cut keeps them."""
    screens = sorted(run.screening.features.values(), key=lambda screen: screen.name not in run.card.features)
    parts = [_bin_columns(screen) for screen in screens]
    keys = max(parts, key=len)
    return pd.DataFrame(
        {key: np.concatenate([part.get(key, np.full(len(part["bin"]), np.nan)) for part in parts]) for key in keys}
    )


def _bin_columns(screen: FeatureScreen) -> dict[str, Any]:
    counts, labels = screen.all, screen.bins.labels
    if screen.bins.kind == "categorical" and not screen.bins.groups and counts[-1].any():
        labels[-1] = "Any value"
    found = {
        "feature": np.full(len(counts), screen.name, object),
        "bin": np.array(labels, object),
        "count": counts.sum(axis=1),
        "good": counts[:, woe.GOOD],
        "bad": counts[:, woe.BAD],
        **_rates(counts, screen.unit, ""),
    }
    if screen.test is not None:
        found |= {"count_train": screen.train.sum(axis=1), **_rates(screen.train, screen.unit, "_train")}
        found |= {"count_test": screen.test.sum(axis=1), **_rates(screen.test, screen.unit, "_test")}
    return {key: values[counts.any(axis=1)] for key, values in found.items()}


def _rates(counts: Floats, unit: float, suffix: str) -> dict[str, Floats]:
    evidence = np.where(counts.any(axis=1), woe.woe(counts, unit), np.nan)
    return {
        f"bad_rate{suffix}": woe.bad_rate(counts),
        f"woe{suffix}": evidence,
        f"iv{suffix}": woe.iv_parts(counts, unit),
    }


def statistics(item: Characteristic) -> dict[str, Any]:
    """Its row in the table of the regression."""
    assert item.statistics
    figures = item.statistics.model_dump(exclude_none=True)
    return {"characteristic": item.name} | {key: figures[key] for key in _STATISTICS if key in figures}


def model(run: HoldoutResult) -> pd.DataFrame:
    rows: list[dict[str, Any]] = []
    for number, item in enumerate(run.card.characteristics):
        row = statistics(item)
        row |= {"iv_train": woe.iv(item.counts, run.card.baseline.unit), "point_range": np.ptp(item.seen_points)}
        if run.test:
            row["psi"] = run.test.drift.features[number].psi
        rows.append(row | {"risk trend": item.trend if item.bins.kind == "numeric" else "by group"})
    regression = run.fit_result.regression
    if (error := regression.intercept_error) is not None:
        rows.append({"characteristic": "(intercept)", "coefficient": regression.intercept, "std_error": error})
    return pd.DataFrame(rows)


def scaling(run: HoldoutResult) -> pd.DataFrame:
    """The constants that turn log-odds into points."""
    card = run.card
    terms = {
        "Intercept": run.fit_result.regression.intercept,
        "Population correction": np.log(card.baseline.bad_factor),
        "Offset": offset(card.scale),
        "Factor": factor(card.scale),
        "Characteristics": len(card.characteristics),
    }
    return pd.DataFrame({"constant": list(terms), "figure": list(terms.values())})


def estimates(card: Card) -> pd.DataFrame:
    parts = []
    for item in card.characteristics:
        part = pd.DataFrame({"characteristic": item.name, "bin": item.bins.labels, "log-odds": item.log_odds})
        part = part.assign(std_error=item.std_errors, points=item.points)
        parts.append(part.drop(index=item.bins.unseen) if item.bins.kind == "numeric" else part)
    return pd.concat(parts, ignore_index=True)


def points(card: Card) -> pd.DataFrame:
    """The printed card. Bins that have neutral points for want of history share one line."""
    table = card.table()
    by_name = dict(list(table.groupby("feature", sort=False)))
    parts = [_printed(by_name[item.name], item) for item in card.characteristics]
    printed = pd.concat(parts, ignore_index=True).rename(columns={"feature": "characteristic"})
    # Whoever scores a raw record by hand needs the codes behind the labels.
    codes = {
        (item.name, label): plain
        for item in card.characteristics
        if _has_labelled_codes(item, card)
        for label, plain in zip(
            item.bins.labels[item.bins.ordinary], item.bins.plain_labels[item.bins.ordinary], strict=True
        )
    }
    printed["codes"] = [codes.get(key) for key in zip(printed["characteristic"], printed["bin"], strict=True)]
    keys = ["characteristic", "bin", "codes", "points", "count", "good", "bad", "bad_rate", "woe", "iv"]
    return printed[keys].dropna(axis=1, how="all")


def _has_labelled_codes(item: Characteristic, card: Card) -> bool:
    """A special code shows in its bin's name already."""
    special = set(map(category_label, item.bins.special))
    return item.name in card.labels and bool(card.labels[item.name].values.keys() - special)


def _printed(table: pd.DataFrame, item: Characteristic) -> pd.DataFrame:
    neutral = table["role"].isin(["missing", "unseen"]) & (table["count"] == 0) & (table["points"] == item.neutral)
    ordered = table[~neutral].sort_values("role", key=lambda role: role != "ordinary", kind="stable")
    if not neutral.any():
        return ordered
    label = " or ".join(table.loc[neutral, "role"]).capitalize() + " (neutral)"
    return pd.concat([ordered, pd.DataFrame([{"feature": item.name, "bin": label, "points": item.neutral}])])


def characteristic(item: Characteristic, test: Floats | None, unit: float) -> pd.DataFrame:
    table: dict[str, Any] = {"bin": item.bins.labels, "points": item.points}
    sides = {"_train": item.counts} | ({} if test is None else {"_test": test[: item.bins.size]})
    for suffix, counts in sides.items():
        table |= {f"count{suffix}": counts.sum(axis=1), **_rates(counts, unit, suffix)}
        del table[f"iv{suffix}"]
    return pd.DataFrame(table)[np.hstack(list(sides.values())).any(axis=1)]


def overrides(result: RunResult) -> pd.DataFrame:
    table = pd.DataFrame(override_records(result)).fillna({"feature": "(all)"})
    return table.dropna(axis=1, how="all")


def override_records(result: RunResult) -> list[dict[str, Any]]:
    return [asdict(override) | {"gini_cost": override.gini_cost} for override in result.overrides]


def performance(result: RunResult, keys: list[str]) -> pd.DataFrame:
    run = result.development
    side, judged = run.judged
    table: dict[str, Any] = {"measure": [NAMES[key] for key in keys], side: [judged.figures[key] for key in keys]}
    if judged.intervals:
        table["95% from"], table["95% to"] = zip(*(judged.intervals[key] for key in keys), strict=True)
    if run.out_of_time:
        table["out of time"] = [run.out_of_time.performance.figures[key] for key in keys]
    table["train"] = [run.train.figures[key] for key in keys]
    for name, resampled in (("cross-validation", result.folds), ("out of bag", result.refits)):
        if resampled:
            mean, spread = resampled.mean, resampled.spread
            table[name], table[f"SD, {name}"] = [mean.get(key) for key in keys], [spread.get(key) for key in keys]
    return pd.DataFrame(table | {"unit": [FIGURE_UNITS[key] for key in keys]})


def periods(run: HoldoutResult) -> pd.DataFrame:
    return period_table(run.periods, run.period_drift, run.card.baseline.bad_factor)


def confusion(run: HoldoutResult) -> pd.DataFrame:
    approved, declined = np.transpose(run.judged[1].confusion)
    return pd.DataFrame({"outcome": ["Good", "Bad"], "approved": approved, "declined": declined})


def folds(resampled: Resampled) -> pd.DataFrame:
    keys = ("auc", "gini", "ks", "precision", "recall", "f1")
    rows: list[dict[str, Any]] = [
        {"fold": f"Fold {number}"} | {key: refit.figure(key) for key in keys}
        for number, refit in enumerate(resampled.refits, 1)
    ]
    rows += [{"fold": f"{kind.capitalize()} average"} | figures for kind, figures in resampled.averages.items()]
    return pd.DataFrame(rows)
