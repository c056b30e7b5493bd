"""A plot of each group column's adverse impact ratios, which `run` and `monitor` share."""

from collections.abc import Sequence
from functools import partial

from scorecard.evaluation.fairness import FOUR_FIFTHS, Disparity
from scorecard.report.plots import fairness
from scorecard.report.plots.drawing import Plot, rows_plot, short
from scorecard.report.plots.renderer import numbered


def ratio_plots(disparities: Sequence[Disparity]) -> dict[str, Plot]:
    found = {}
    for number, disparity in enumerate(disparities, 1):
        column, table = disparity.groups.column, disparity.table.dropna(subset="ratio_low")
        groups = [
            (
                column.value_label(row.Index) + (" (small)" if row.small else ""),
                row.ratio,
                row.ratio_low,
                row.ratio_high,
            )
            for row in table.itertuples()
        ]
        if groups:
            title = f"Adverse impact: {short(column.title)}"
            draw = partial(fairness.ratios, title=title, groups=groups, limit=FOUR_FIFTHS)
            found[numbered("ratios", number, column.name)] = rows_plot(draw, [each[0] for each in groups], row=0.45)
    return found
