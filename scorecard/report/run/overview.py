"""The Summary of a run's report."""

import pandas as pd

from scorecard.evaluation.result import RunResult
from scorecard.report.columns import FIGURES, RATIO
from scorecard.report.content import Block, Section, Table, Text, Tone
from scorecard.report.run import tables
from scorecard.report.run.summary import headline

_HEADLINE = ["gini", "auc", "ks", "approval_rate", "approved_bad_rate", "bad_rate", "cost"]


def summary_section(result: RunResult, findings: Text) -> Section:
    figures = tables.performance(result, _HEADLINE)
    figures = figures.loc[:, ~figures.columns.str.startswith("SD")]
    blocks: list[Block] = [Text(headline(result)), Table(figures, row_formats=[FIGURES[key][1] for key in _HEADLINE])]
    if result.gates:
        rows = [(gate.name, gate.value, gate.limit, "passed" if gate.passed else "failed") for gate in result.gates]
        gates = pd.DataFrame(rows, columns=["gate", "figure", "limit", "result"])
        tones = {"result": {"passed": Tone.GOOD, "failed": Tone.BAD}}
        blocks.append(Table(gates, formats={"limit": RATIO}, tones=tones))
    title = f"Credit scorecard for {result.data['name']}"
    return Section("Summary", title, "", [*blocks, findings], ["score_distribution", "roc"])
