"""The sections of a run's report, in reading order. The workbook and the model document both show these."""

from collections.abc import Iterator, Mapping
from typing import Any

from scorecard.card.card import Card
from scorecard.evaluation.changes import Change
from scorecard.evaluation.result import RunResult
from scorecard.report.calibration import calibration_section
from scorecard.report.content import Section, Topic, under
from scorecard.report.findings import findings_sections
from scorecard.report.grades import grades_sections
from scorecard.report.html import to_html
from scorecard.report.labelling import labelled_section, labels_of
from scorecard.report.record import record_section
from scorecard.report.run.breakdowns import benchmark_sections, fairness_sections, segment_sections
from scorecard.report.run.card import characteristics_section, model_section, overrides_section, scorecard_section
from scorecard.report.run.data import data_section
from scorecard.report.run.overview import summary_section
from scorecard.report.run.performance import changes_section, cutoffs_section, performance_section, periods_sections
from scorecard.report.run.policy import policy_sections
from scorecard.report.run.rejects import rejects_sections
from scorecard.report.run.screening import screening_sections
from scorecard.report.run.selection import selection_sections


def run_sections(
    result: RunResult, record: Mapping[str, Any], changes: tuple[str, list[Change]] | None
) -> Iterator[Section | Card]:
    """By topic, with the card where its Calculator goes.

    `record` is what was run. `changes` are from the earlier run of that name, if there is one.
    """
    run = result.development
    further = findings_sections(result.findings, labels_of(run.dataset))
    yield from under(Topic.SUMMARY, summary_section(result), *further)

    yield from under(Topic.DATA, data_section(run))

    yield from under(Topic.SELECTION, *screening_sections(run), *selection_sections(result))

    yield from under(Topic.CARD, scorecard_section(run.card), characteristics_section(run), model_section(run))
    yield from under(Topic.CARD, *rejects_sections(result))
    yield run.card

    calibration = calibration_section(run.calibration, f"{run.judged[0].capitalize()} rows")
    yield from under(Topic.PERFORMANCE, performance_section(result), calibration)
    yield from under(Topic.PERFORMANCE, *benchmark_sections(run), *segment_sections(result))

    if run.periods:
        yield from under(Topic.STABILITY, *periods_sections(run))

    yield from under(Topic.POLICY, *policy_sections(run), cutoffs_section(run))
    yield from under(Topic.POLICY, *grades_sections(run.back_test, f"{run.judged[0].capitalize()} rows"))

    yield from under(Topic.FAIRNESS, *fairness_sections(result))

    if result.overrides:
        yield from under(Topic.OVERRIDES, overrides_section(result))

    if changes:
        yield from under(Topic.RECORD, changes_section(*changes))
    yield from under(Topic.RECORD, record_section(record))


def run_html(result: RunResult) -> str:
    labels = labels_of(result.development.dataset)
    summary = summary_section(result, every_finding=True)
    return to_html(summary, labelled_section(scorecard_section(result.card), labels))
