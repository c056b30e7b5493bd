"""The Summary of a run's report."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict
from typing import Any

import pandas as pd

from scorecard.evaluation.result import RunResult
from scorecard.report.columns import FIGURES, RATIO
from scorecard.report.content import Block, Section, Table, Text, Tone
from scorecard.report.findings import findings_blocks, verdict
from scorecard.report.labelling import labels_of
from scorecard.report.run import tables
from scorecard.report.run.summary import headline

_HEADLINE = ["gini", "auc", "ks", "approval_rate", "approved_bad_rate", "bad_rate", "cost"]


def run_verdict(result: RunResult) -> Text:
    return verdict(
        result.findings,
        stop="do not use this card until each stop is dealt with",
        review="review the findings before this card is used",
        clear="no check stands in the way of using this card",
    )


def summary_section(result: RunResult, *, every_finding: bool = False) -> Section:
    figures = tables.performance(result, _HEADLINE)
    figures = figures.loc[:, ~figures.columns.str.startswith("SD")]
    blocks: list[Block] = [
        run_verdict(result),
        Text(headline(result)),
        *findings_blocks(result.findings, labels_of(result.development.dataset), every=every_finding),
        Table(figures, "Main figures", row_formats=[FIGURES[key][1] for key in _HEADLINE]),
    ]
    if result.gates:
        blocks.append(gates_table(map(asdict, result.gates)))
    title = f"Credit scorecard for {result.data['name']}"
    return Section("Summary", title, "", blocks, ["score_distribution", "roc"], one_page=True)


def gates_table(gates: Iterable[Mapping[str, Any]]) -> Table:
    """From the gates as summary.json has them."""
    rows = [
        (gate["name"], gate["value"], gate["limit"], "passed" if gate["passed"] else "failed", gate["measure"])
        for gate in gates
    ]
    frame = pd.DataFrame(rows, columns=["gate", "figure", "limit", "result", "measure"])
    tones = {"result": {"passed": Tone.GOOD, "failed": Tone.BAD}}
    return Table(frame, "Gates", formats={"limit": RATIO}, tones=tones)
