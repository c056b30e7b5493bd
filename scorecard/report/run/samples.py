"""The rows behind a run: the waterfall from those read to those modelled, and the samples side by side."""

import numpy as np
import pandas as pd

from scorecard.data.train_test import OUT_OF_TIME, TEST, TRAIN
from scorecard.data.waterfall import Rows
from scorecard.evaluation.holdout import HoldoutResult
from scorecard.report.columns import COUNT
from scorecard.report.content import Table

_HEADINGS = {TRAIN: "Train", TEST: "Test", OUT_OF_TIME: "Out of time"}


def row_tables(run: HoldoutResult) -> list[Table]:
    """The waterfall is shown only where the config has exclusions or rejects, and then has the rows left out."""
    rows, settings = _samples(run), run.settings
    if not (settings.exclusions or settings.rejects):
        rows += [{"sample": f"Left out: {why}", "rows": count} for why, count in run.dataset.left_out.items()]
        return [Table(pd.DataFrame(rows))]
    return [
        Table(waterfall(run), "From rows read to rows modelled", formats={"rows left": COUNT}),
        Table(pd.DataFrame(rows), "Samples", formats={"rejects": COUNT}),
    ]


def _samples(run: HoldoutResult) -> list[dict[str, object]]:
    bad = run.dataset.split_keys.bad
    sides = [(_HEADINGS[name], bad[sample.rows], sample.table) for name, sample in run.samples.items()]
    rows = []
    for name, of, table in [*sides, ("All used", bad, run.dataset.table)]:
        row = {"sample": name, "rows": len(of), "good": int((~of).sum()), "bad": int(of.sum()), "bad_rate": of.mean()}
        rows.append(row | {"rejects": len(table.rejects or ())} if run.settings.rejects else row)
    return rows


def waterfall(run: HoldoutResult) -> pd.DataFrame:
    """Each bad rate is among the step's rows that have an outcome."""
    found, settings = run.dataset.waterfall, run.settings
    steps = [(f"Excluded: {name}", rows, settings.exclusions[name]) for name, rows in found.exclusions.items()]
    if settings.rejects:
        steps.append(("Rejects", found.rejects, settings.rejects.where))
    steps += [(f"Left out: {why}", rows, "") for why, rows in found.left_out.items() if rows.rows]

    def line(step: str, rows: Rows, left: int, rule: str = "") -> dict[str, object]:
        known = rows.good + rows.bad
        rate = rows.bad / known if known else np.nan
        return {"step": step, "rows": rows.rows, "bad": rows.bad, "bad_rate": rate, "rows left": left, "rule": rule}

    left = found.read.rows
    lines = [line("Rows read", found.read, left)]
    for step, rows, rule in steps:
        left -= rows.rows
        lines.append(line(step, rows, left, rule))
    return pd.DataFrame([*lines, line("Rows modelled", Rows.with_outcomes(run.dataset.split_keys.bad), left)])


def split_note(run: HoldoutResult) -> str:
    """How the rows came to be in each sample."""
    column, test_from = run.settings.data.sample, run.settings.evaluation.test_from
    if column:
        return f"The column {column} gives each row's sample."
    if run.out_of_time:
        return f"Out-of-time rows are those dated {test_from} or later. Test rows are a random share of the rest."
    if test_from:
        return f"Test rows are those dated {test_from} or later."
    return "The split is random, seeded and stratified."


def out_of_time_headline(run: HoldoutResult) -> list[str]:
    if not (later := run.out_of_time):
        return []
    figures = later.performance.figures
    return [
        f"On {later.row_counts.rows:,} out-of-time rows, its Gini is {figures['gini']:.2f}; their bad rate is "
        f"{figures['bad_rate']:.1%} against a mean PD of {figures['mean_pd']:.1%}."
    ]
