"""Findings in a report: the verdict, the first few in its summary and, if there are more, all in their own section."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import pandas as pd

from scorecard.findings import Finding
from scorecard.labels import Labels
from scorecard.report.content import Block, Section, Table, Text, Tone
from scorecard.wording import counted

_MOST_IN_SUMMARY = 15
_TONES = {"stop": Tone.BAD, "review": Tone.CAUTION, "note": Tone.MUTED}


def verdict(findings: Sequence[Finding], *, stop: str, review: str, clear: str) -> Text:
    """The words for the gravest level that was found, with the count at each."""
    levels = Counter(finding.level for finding in findings)
    counts = [
        (levels["stop"], counted(levels["stop"], "stop")),
        (levels["review"], f"{counted(levels['review'], 'finding')} to review"),
        (levels["note"], counted(levels["note"], "note")),
    ]
    tally = ", ".join(words for number, words in counts if number) or "no findings"
    if levels["stop"]:
        words, tone = stop, Tone.BAD
    elif levels["review"]:
        words, tone = review, Tone.CAUTION
    else:
        words, tone = clear, Tone.GOOD
    return Text([f"Verdict: {words} ({tally})."], tone=tone)


def findings_blocks(findings: Sequence[Finding], labels: Labels, *, every: bool = False) -> list[Block]:
    """For a summary: the gravest findings, or else `every` one."""
    shown = findings if every else findings[:_MOST_IN_SUMMARY]
    blocks: list[Block] = [_table(shown, labels, "Findings")] if findings else []
    if len(findings) > len(shown):
        blocks.append(Text([f"{len(findings) - len(shown):,} more are on the Findings sheet."]))
    return blocks


def findings_sections(findings: Sequence[Finding], labels: Labels) -> Iterator[Section]:
    if len(findings) > _MOST_IN_SUMMARY:
        table = replace(_table(findings[_MOST_IN_SUMMARY:], labels, ""), prose=False, main=True)
        yield Section("Findings", "Further findings", f"The gravest {_MOST_IN_SUMMARY} are in the Summary.", [table])


def _table(findings: Sequence[Finding], labels: Labels, heading: str) -> Table:
    """The action keeps the column's name, which the config needs."""
    rows = [(_level(each), with_subject(each, labels), each.action) for each in findings]
    frame = pd.DataFrame(rows, columns=["level", "finding", "what to do"])
    return Table(frame, heading, prose=True, tones={"level": [_TONES[each.level] for each in findings]})


def _level(finding: Finding) -> str:
    return f"{finding.level.capitalize()} ({finding.code})"


def with_subject(finding: Finding, labels: Labels) -> str:
    return f"{labels[finding.feature]}: {finding.text}" if finding.feature else finding.text


def finding_line(finding: Finding, labels: Labels, *, level: bool = True) -> str:
    """For the terminal. Whoever mends an extract needs the column's name, so a stop gives it beside the label."""
    name = finding.feature
    if name and name in labels and finding.level == "stop":
        labels = Labels({name: f"{labels[name].removesuffix(f' ({name})')} ({name})"})
    line = f"{with_subject(finding, labels)} {finding.action}"
    return f"{_level(finding)}: {line}" if level else line
