"""The section on the rows and columns that a run used."""

from scorecard.evaluation.holdout import HoldoutResult
from scorecard.report.columns import COUNT
from scorecard.report.content import Section, Table
from scorecard.report.run import tables
from scorecard.report.run.samples import row_tables, split_note


def data_section(run: HoldoutResult) -> Section:
    target, weight, split = run.settings.target, run.settings.data.weight, split_note(run)
    note = f"Bad is {target.column} = {', '.join(target.bad)}; good is {', '.join(target.good or ())}. {split}"
    if weight:
        note += f" Counts here are rows; on other sheets they are weighted by {weight}."
    blocks = [*row_tables(run), Table(tables.columns(run), formats={"levels": COUNT})]
    return Section("Data", "The rows and columns used", note, blocks, portrait=True)
