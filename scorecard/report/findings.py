"""Findings in a report: the first few in its summary and, if there are more, all in a section of their own."""

from collections.abc import Iterator, Sequence

import pandas as pd

from scorecard.findings import Finding
from scorecard.labels import Labels
from scorecard.report.content import Section, Table, Text

_MOST_IN_SUMMARY = 15


def findings_text(findings: Sequence[Finding], labels: Labels, most: int = _MOST_IN_SUMMARY) -> Text:
    paragraphs = [f"• {_line(finding, labels)}" for finding in findings[:most]]
    if len(findings) > most:
        paragraphs.append(f"{len(findings) - most:,} more are on the Findings sheet.")
    return Text(paragraphs or ["Nothing to raise."], "Findings")


def _line(finding: Finding, labels: Labels) -> str:
    """The action keeps the column's name, which the config needs."""
    line, name = finding.with_level(), finding.feature
    return line.replace(f"): {name}: ", f"): {labels[name]}: ", 1) if name else line


def findings_sections(findings: Sequence[Finding]) -> Iterator[Section]:
    if len(findings) > _MOST_IN_SUMMARY:
        rows = [(each.level, each.code, each.feature, each.text, each.action) for each in findings]
        frame = pd.DataFrame(rows, columns=["level", "code", "feature", "finding", "what to do"])
        yield Section("Findings", "Every finding, most serious first", "", [Table(frame, main=True)])
