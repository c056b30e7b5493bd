"""What a monitoring report says of the old score, segments and fair lending, where the file has their columns."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from scorecard.monitoring.result import Monitoring
from scorecard.report.benchmark import benchmark_headline, benchmark_section
from scorecard.report.content import Section
from scorecard.report.groups import (
    EVIDENCE,
    SMALL,
    disparity_headline,
    disparity_summary,
    disparity_tables,
    segment_tables,
    with_development,
)
from scorecard.report.ratio_plots import ratio_plots

_LOANS = "rows with a known outcome"


def breakdowns_headline(result: Monitoring) -> list[str]:
    found, old = result.breakdowns, result.card.baseline.old_score
    lines = [benchmark_headline(found.benchmark, old.column)] if found.benchmark and old else []
    return [*lines, *disparity_headline(found.disparities)]


def breakdowns_summary(result: Monitoring) -> dict[str, Any]:
    found = result.breakdowns
    summary = {
        "benchmark": found.benchmark and asdict(found.benchmark),
        "segments": {each.column.name: with_development(each.table, each).to_dict("index") for each in found.segments},
        "fairness": {
            each.groups.column.name: disparity_summary(with_development(each.table, each.groups), each)
            for each in found.disparities
        },
    }
    return {key: content for key, content in summary.items() if content}


def breakdown_sections(result: Monitoring) -> Iterator[Section]:
    found, old = result.breakdowns, result.card.baseline.old_score
    if found.benchmark and old:
        yield benchmark_section({"New rows": found.benchmark}, old.column)
    if found.segments:
        tables = [
            table
            for each in found.segments
            for table in segment_tables(with_development(each.table, each), each, _LOANS)
        ]
        yield Section("Segments", "The card in each segment", SMALL, tables)
    if found.disparities:
        tables = [
            table
            for each in found.disparities
            for table in disparity_tables(with_development(each.table, each.groups), each, _LOANS)
        ]
        yield Section("Fairness", "Fair lending", f"{EVIDENCE} {SMALL}", tables, list(ratio_plots(found.disparities)))
