"""Each group against its reference group: the adverse impact ratio, the gap in score, and what causes that gap."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from scorecard.columns import Floats
from scorecard.evaluation.groups import GroupCounts, Groups
from scorecard.findings import Finding

FOUR_FIFTHS = 0.8
_Z_95 = 1.959963984540054
_COMPARED = ["ratio", "ratio_low", "ratio_high", "score_gap", "standardised_difference"]


@dataclass(frozen=True)
class Disparity:
    """The fair-lending figures of one column. Where the reference group has no rows, the comparisons are NaN."""

    groups: Groups

    @property
    def reference(self) -> GroupCounts | None:
        return self.groups.counts.get(self.groups.column.reference or "")

    @cached_property
    def table(self) -> pd.DataFrame:
        """The groups' own figures, and those against the reference group."""
        own, reference = self.groups.table, self.reference
        rows = [_against(self.groups.counts[value], reference) if reference else {} for value in own.index]
        return own.join(pd.DataFrame(rows, index=own.index, columns=_COMPARED, dtype=float))

    @cached_property
    def proxies(self) -> pd.Series:
        """Cramér's V between each characteristic's bins and the groups, the strongest first."""
        counts = self.groups.counts.values()
        strength = {
            name: _cramers_v(np.array([each.bins[place] for each in counts]))
            for place, name in enumerate(self.groups.card.features)
        }
        return pd.Series(strength).round(10).sort_values(ascending=False, kind="stable")

    @cached_property
    def gaps(self) -> pd.DataFrame:
        """Each group's mean points (across) on each characteristic (down), less the reference group's.

        A score is the sum of its points, so a column adds up to the group's gap in mean score.
        """
        card, counts = self.groups.card, self.groups.counts

        def mean_points(group: GroupCounts) -> Floats:
            pairs = zip(group.bins, card.characteristics, strict=True)
            return np.array([weight @ item.points for weight, item in pairs]) / group.weight

        gaps = {}
        if reference := self.reference:
            others = [value for value in self.table.index if counts[value] is not reference]
            gaps = {value: mean_points(counts[value]) - mean_points(reference) for value in others}
        return pd.DataFrame(gaps, index=card.features).loc[self.proxies.index]

    def findings(self) -> Iterator[Finding]:
        column = self.groups.column
        reference = column.value_label(column.reference or "")
        if not self.reference or not self.reference.approved:
            text = f"No applicant of the reference group, {reference}, is approved, so there are no ratios."
            yield Finding("no_reference_group", text, column.name)
            return
        for value, row in self.table[self.table["ratio"].round(10) < FOUR_FIFTHS].iterrows():
            text = (
                f"{column.value_label(value)} is approved at {row['ratio']:.3f} times the rate of {reference} (95% "
                f"interval {row['ratio_low']:.2f} to {row['ratio_high']:.2f})."
            )
            if row["small"]:
                text += f" The group is small, with {row['applicants']:,} of the applicants."
            if (gaps := self.gaps[value]).min() < 0:
                text += f" It loses most on {self.groups.card.label(gaps.idxmin())}: {-gaps.min():.1f} points."
            yield Finding("adverse_impact", text, column.name)


def _against(group: GroupCounts, reference: GroupCounts) -> dict[str, float]:
    gap = group.mean_score - reference.mean_score
    figures = {"score_gap": gap}
    if spread := _pooled_deviation(group, reference):
        figures["standardised_difference"] = gap / spread
    if reference.approved:
        figures["ratio"] = ratio = group.approval_rate / reference.approval_rate
        if group is not reference:
            low, high = _ratio_interval(group, reference)
            figures.update(ratio_low=min(low, ratio), ratio_high=max(high, ratio))
    return figures


def _ratio_interval(group: GroupCounts, reference: GroupCounts) -> tuple[float, float]:
    """Katz's interval on the log of the ratio. Half an approval is added, so that it exists where there are none."""
    rows = np.array([group.effective_rows, reference.effective_rows])
    approved, rows = rows * [group.approval_rate, reference.approval_rate] + 0.5, rows + 0.5
    centre, margin = np.log(approved / rows) @ [1, -1], _Z_95 * np.sqrt((1 / approved - 1 / rows).sum())
    return float(np.exp(centre - margin)), float(np.exp(centre + margin))


def _pooled_deviation(*groups: GroupCounts) -> float:
    """The standard deviation of the score within groups, as in Cohen's d."""
    squares = sum(each.scores.weight.sum(axis=1) @ (each.scores.scores - each.mean_score) ** 2 for each in groups)
    return round(float(np.sqrt(squares / sum(each.weight for each in groups))), 10)


def _cramers_v(table: Floats) -> float:
    shares = table[:, table.any(axis=0)] / table.sum()
    if min(shares.shape) < 2:
        return 0.0
    expected = np.outer(shares.sum(axis=1), shares.sum(axis=0))
    return float(np.sqrt(((shares - expected) ** 2 / expected).sum() / (min(shares.shape) - 1)))
