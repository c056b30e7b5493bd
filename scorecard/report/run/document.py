"""The model document: the workbook's sections, and those that only a document needs."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from scorecard.evaluation.holdout import HoldoutResult
from scorecard.evaluation.result import RunResult
from scorecard.report.content import TO_FILL_IN, Block, ModelDocument, Section, Table, Text, Topic
from scorecard.report.findings import with_subject
from scorecard.report.labelling import labels_of
from scorecard.report.run.data import outcome_note
from scorecard.report.run.performance import score_shifts
from scorecard.report.run.samples import split_note
from scorecard.wording import counted

# By their settings under `document`.
OWNER_KNOWS = {
    "owner": "who answers for the model",
    "purpose": "the decisions, products and applicants that the card is for",
    "data": "where the data comes from, and the period that it covers",
    "bad_definition": "what makes a loan bad, such as days past due and the outcome window",
    "limitations": "limits on use that only the owner knows, or that there are none",
}
# What a chapter says when the config asks for nothing that would fill it.
_NOT_DONE = {
    Topic.STABILITY: "Stability by period was not tested, since the config names no date in data.date.",
    Topic.FAIRNESS: "Outcomes by protected group were not compared, since the config names none in fairness.groups. "
    "Columns whose names or values show a protected characteristic stay out of the card unless they are signed off; "
    "proxies for them were not looked for.",
    Topic.OVERRIDES: "The analyst overrode nothing: the bins, the choice of features and the points are as fitted.",
}


def model_document(result: RunResult, sheets: Sequence[Section], summary: Mapping[str, Any]) -> ModelDocument:
    """`sheets` are the workbook's sections, and `summary` is the run's `summary.json`."""
    run = result.development
    given, covered = run.settings.document, {section.topic for section in sheets}
    sections = [
        *_openings(run, summary),
        *(chapter_part(topic, Text([words])) for topic, words in _NOT_DONE.items() if topic not in covered),
        *(section for section in sheets if not section.workbook_only),
        *_sign_offs(result),
        _limitations(result),
    ]
    facts = {"Owner": given.owner or _to_fill_in("owner"), "Data": result.data["name"]}
    title = given.title or f"Credit scorecard for {result.data['name']}"
    return ModelDocument(title, facts, _pictures_once(sections), summary["model"]["sha256"])


def chapter_part(topic: Topic, *blocks: Block, title: str = "") -> Section:
    return Section("", title, "", blocks, topic=topic)


def _to_fill_in(setting: str) -> str:
    return f"{TO_FILL_IN}: {OWNER_KNOWS[setting]}. Set document.{setting} in the config, or write it here.]"


def _owners(run: HoldoutResult, setting: str) -> Text:
    words = getattr(run.settings.document, setting) or _to_fill_in(setting)
    return Text([line for line in words.splitlines() if line.strip()])


def _openings(run: HoldoutResult, summary: Mapping[str, Any]) -> Iterator[Section]:
    """What comes before a chapter's sheets."""
    use = (
        f"The card adds up points for {counted(len(run.card.features), 'characteristic')}. A higher score means a "
        "lower probability of default (PD), where default is the bad outcome defined below."
    )
    purpose = _owners(run, "purpose")
    yield chapter_part(Topic.PURPOSE, purpose, Text([use]))
    yield chapter_part(Topic.DATA, _owners(run, "data"))
    if not run.settings.exclusions:
        yield chapter_part(Topic.DATA, Text(["The config sets no exclusions."]))
    meaning = _owners(run, "bad_definition")
    counts = f"Of the {counted(summary['rows'], 'row')} modelled, {summary['bads']:,} are bad."
    yield chapter_part(Topic.BAD_DEFINITION, meaning, Text([f"{outcome_note(run)} {counts}"]))
    method = (
        f"{split_note(run)} Bins, the choice of features and points are all learned from the training rows alone. "
        "Each candidate is screened by its information value (IV), and enters the card for what it adds to the others."
    )
    yield chapter_part(Topic.SELECTION, Text([method]))
    yield chapter_part(Topic.STABILITY, score_shifts(run))
    yield chapter_part(Topic.RECORD, *_hashes(summary))


def _hashes(summary: Mapping[str, Any]) -> list[Block]:
    hashes = {
        "The data (SHA-256)": summary["data"]["sha256"] or "None: the rows were given as a DataFrame",
        "model.json (SHA-256)": summary["model"]["sha256"],
        "The held-out rows": summary["test_rows_hash"],
    }
    how = (
        "To reproduce the card, run scorecard run on data with this hash, with the settings and versions below. The "
        "model.json that it writes should have the hash given here."
    )
    return [Text([how]), Table(pd.DataFrame(hashes.items(), columns=["of", "hash"]))]


def _sign_offs(result: RunResult) -> Iterator[Section]:
    labels = labels_of(result.development.dataset)
    rows = [(each.code, with_subject(each, labels), each.accepted) for each in result.findings if each.accepted]
    signed: Block = Text(["No finding was signed off."])
    if rows:
        signed = Table(pd.DataFrame(rows, columns=["code", "finding", "reason given"]), prose=True)
    yield chapter_part(Topic.OVERRIDES, signed, title="Findings that were signed off")
    yield approval_section()


def approval_section() -> Section:
    blank = f"{TO_FILL_IN}]"
    roles = {"role": ["Developer", "Validator", "Approver"], "name": blank, "date": blank, "signature": blank}
    return chapter_part(Topic.OVERRIDES, Table(pd.DataFrame(roles)), title="Approval")


def _limitations(result: RunResult) -> Section:
    run = result.development
    lines = ["The card holds for applicants like those in its data. Check new ones with scorecard monitor."]
    if unsettled := sum(finding.level != "note" for finding in result.findings):
        lines.append(f"The Summary has {counted(unsettled, 'finding')} that no one has signed off.")
    if not run.test:
        lines.append("No rows were held out, so the figures on training rows flatter the card.")
    elif not (run.out_of_time or run.settings.evaluation.test_from or run.settings.data.sample):
        lines.append("The test rows are from the same period as the training rows. No later period was held out.")
    if not run.dataset.table.rejects:
        lines.append("The data marks no declined applicants, so how the card ranks those usually declined is unknown.")
    elif run.settings.rejects and run.settings.rejects.method == "none":
        lines.append("No outcomes were inferred for declined applicants, so the points reflect booked loans alone.")
    else:
        lines.append("Declined applicants' outcomes are inferred from an odds factor that no data can check.")
    if rate := run.settings.model.population_bad_rate:
        lines.append(f"PDs rest on the population bad rate of {rate:.2%} that the config gives.")
    lines.append("PDs reflect the conditions of the data's own period, with no margin for a downturn.")
    own = _owners(run, "limitations")
    return chapter_part(Topic.LIMITATIONS, Text(lines), own)


def _pictures_once(sections: Sequence[Section]) -> list[Section]:
    """A plot that the Summary borrows stays with its own section."""
    last = {name: section for section in sections for name in section.pictures}
    return [replace(each, pictures=[name for name in each.pictures if last[name] is each]) for each in sections]
