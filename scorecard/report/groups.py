"""The tables and plots of segments and fair-lending groups, which `run` and `monitor` share."""

from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd

from scorecard.evaluation.fairness import FOUR_FIFTHS, Disparity
from scorecard.evaluation.groups import SMALL_GROUP, Groups
from scorecard.report.columns import COUNT, P_VALUE, PERCENT, RATIO, SIGNED
from scorecard.report.content import Table, Tone

EVIDENCE = "This is evidence for a compliance review, and no legal opinion."
SMALL = f"Small is under {SMALL_GROUP} applicants, allowing for weights."
_HEADINGS = {
    "gini_low": "Gini, 95% from",
    "gini_high": "Gini, 95% to",
    "calibration_p_value": "PD against bad rate, p-value",
    "ratio": "adverse impact ratio",
    "ratio_low": "95% from",
    "ratio_high": "95% to",
    "score_gap": "gap in mean score",
    "standardised_difference": "standardised difference",
    "development_approval_rate": "approval rate in development",
    "development_ratio": "ratio in development",
}
_FORMATS = dict.fromkeys(_HEADINGS.values(), RATIO) | {
    "applicants": COUNT,
    "loans": COUNT,
    _HEADINGS["calibration_p_value"]: P_VALUE,
    _HEADINGS["score_gap"]: SIGNED,
    _HEADINGS["development_approval_rate"]: PERCENT,
}
_RISK = ["loans", "gini", "gini_low", "gini_high", "mean_pd", "bad_rate", "calibration_p_value"]
_TONES = {"note": {"under 0.8": Tone.BAD, "small": Tone.CAUTION, "reference": Tone.MUTED}}


def with_development(table: pd.DataFrame, groups: Groups) -> pd.DataFrame:
    """Beside the approval rates, and any ratios, that the card recorded."""
    then = pd.Series(groups.column.approval_rates, dtype=float)
    table = table.assign(development_approval_rate=then)
    if groups.column.reference is None:
        return table
    return table.assign(development_ratio=then / (then[groups.column.reference] or float("nan")))


def _shown(table: pd.DataFrame, groups: Groups, keys: Sequence[str], heading: str) -> Table:
    def note(value: str) -> str:
        notes = {
            "under 0.8": "ratio" in keys and round(table.at[value, "ratio"], 10) < FOUR_FIFTHS,
            "small": table.at[value, "small"],
            "reference": value == groups.column.reference,
        }
        return ", ".join(text for text, holds in notes.items() if holds)

    frame = table[[key for key in keys if key in table]].rename(columns=_HEADINGS).dropna(axis=1, how="all")
    frame.insert(
        0, "segment" if groups.column.reference is None else "group", frame.index.map(groups.column.value_label)
    )
    if any(notes := [note(value) for value in table.index]):
        frame["note"] = notes
    return Table(frame.reset_index(drop=True), f"{groups.column.title}: {heading}", formats=_FORMATS, tones=_TONES)


def _risk_tables(table: pd.DataFrame, groups: Groups, loans: str) -> Iterator[Table]:
    if table["loans"].any():
        yield _shown(table, groups, _RISK, f"ranking and calibration on {loans}")


def segment_tables(table: pd.DataFrame, groups: Groups, loans: str) -> Iterator[Table]:
    keys = ["applicants", "share", "mean_score", "approval_rate", "development_approval_rate"]
    yield _shown(table, groups, keys, "approval of all applicants")
    yield from _risk_tables(table, groups, loans)


def disparity_tables(table: pd.DataFrame, disparity: Disparity, loans: str) -> Iterator[Table]:
    groups, column = disparity.groups, disparity.groups.column
    keys = ["applicants", "approval_rate", "ratio", "ratio_low", "ratio_high", "development_ratio"]
    yield _shown(table, groups, [*keys, "score_gap", "standardised_difference"], "approval of all applicants")
    yield from _risk_tables(table, groups, loans)
    if len(disparity.gaps.columns):
        gaps = pd.concat([disparity.gaps, disparity.gaps.sum().to_frame("All characteristics").T])
        gaps.columns = [f"Gap in points: {name}" for name in _distinct_labels(groups, gaps.columns)]
        frame = pd.DataFrame({"characteristic": gaps.index, "Cramér's V": [*disparity.proxies, None]})
        yield Table(
            pd.concat([frame, gaps.reset_index(drop=True)], axis=1),
            f"{column.title}: proxies, the strongest first",
            formats={"Cramér's V": RATIO} | dict.fromkeys(gaps.columns, SIGNED),
            marked=[place == len(gaps) - 1 for place in range(len(gaps))],
        )


def _distinct_labels(groups: Groups, values: Sequence[str]) -> list[str]:
    labels = [groups.column.value_label(value) for value in values]
    return labels if len(set(labels)) == len(labels) else list(values)


def disparity_summary(table: pd.DataFrame, disparity: Disparity) -> dict[str, Any]:
    return {
        "reference": disparity.groups.column.reference,
        "groups": table.to_dict("index"),
        "proxies": list(disparity.proxies.index),
        "proxy_strength": disparity.proxies.to_dict(),
        "score_gaps": disparity.gaps.to_dict(),
    }


def disparity_headline(disparities: Sequence[Disparity]) -> Iterator[str]:
    for disparity in disparities:
        column = disparity.groups.column
        if len(ratios := disparity.table["ratio"].drop(column.reference, errors="ignore").dropna()):
            lowest = ratios.idxmin()
            small = ", a small group" if disparity.table.at[lowest, "small"] else ""
            yield (
                f"{column.title}: the lowest adverse impact ratio is {ratios[lowest]:.2f}, for "
                f"{column.value_label(lowest)}{small}."
            )
