"""A shorter model document for a run folder of release 0.1.0, from its model.json, summary.json and plots."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from scorecard.card.card import Card
from scorecard.evaluation.performance import NAMES
from scorecard.report.columns import FIGURE_UNITS, FIGURES, FINE, P_VALUE, RATIO, formatted
from scorecard.report.content import TO_FILL_IN, Block, ModelDocument, Section, Table, Text, Tone, Topic, under
from scorecard.report.periods import STATUS_TONES
from scorecard.report.plots.renderer import numbered
from scorecard.report.record import record_section
from scorecard.report.run import tables
from scorecard.report.run.card import scorecard_section
from scorecard.report.run.document import OWNER_KNOWS, approval_section, chapter_part
from scorecard.report.run.overview import gates_table
from scorecard.wording import counted, listed

Summary = Mapping[str, Any]
_SAMPLES = {"test": "test", "train": "train", "cv": "cross-validation", "oob": "out of bag"}
_HEADLINE = ("gini", "auc", "ks", "approval_rate", "approved_bad_rate", "bad_rate")


def document_from_summary(card: Card, summary: Summary, model_hash: str, plots: Collection[str]) -> ModelDocument:
    """`plots` are the names of those in the folder. A figure that the run did not record is never worked out anew."""
    side = "test" if summary["test_rows"] else "train"
    sections = [
        _summary(card, summary, side),
        chapter_part(Topic.PURPOSE, _owners("purpose")),
        *_data(summary),
        _selection(summary),
        *_card(card),
        *_performance(summary, side),
        _stability(summary),
        _policy(card),
        chapter_part(Topic.FAIRNESS, _not_recorded("outcomes by protected group, and proxies for those groups")),
        *_overrides(summary),
        _limitations(summary),
        *_record(summary, model_hash),
    ]
    facts = {"Owner": f"{TO_FILL_IN}: {OWNER_KNOWS['owner']}.]", "Data": summary["data"]["name"]}
    title = f"Credit scorecard for {summary['data']['name']}"
    return ModelDocument(title, facts, [_with_plots(section, plots) for section in sections], model_hash)


def _owners(setting: str) -> Text:
    return Text([f"{TO_FILL_IN}: {OWNER_KNOWS[setting]}.]"])


def _not_recorded(what: str) -> Text:
    return Text([f"Not recorded by release 0.1.0: {what}."], tone=Tone.MUTED)


def _with_plots(section: Section, plots: Collection[str]) -> Section:
    if absent := [name for name in section.pictures if name not in plots]:
        gone = Text([f"Plots that are not in the run folder: {listed(absent)}."])
        present = [name for name in section.pictures if name in plots]
        return replace(section, blocks=[*section.blocks, gone], pictures=present)
    return section


def _summary(card: Card, summary: Summary, side: str) -> Section:
    notice = (
        "No verdict: this run is from release 0.1.0, which gave none and made fewer checks. For the full document, run "
        "its config again; the card may then differ."
    )
    built = (
        f"The card uses {len(card.features)} of {counted(len(summary['features']), 'candidate feature')} and was built "
        f"on {summary['train_rows']:,} of {counted(summary['rows'], 'row')}. Its cut-off is {card.cutoff} points."
    )
    rows = [(each["code"], each["feature"], each["text"]) for each in summary["findings"]]
    findings = Table(pd.DataFrame(rows, columns=["code", "feature", "finding"]), "Findings")
    blocks: list[Block] = [
        Text([notice], tone=Tone.CAUTION),
        Text([built]),
        findings if rows else Text(["The run had no findings."]),
        _figures(summary, side, _HEADLINE, "Main figures"),
    ]
    if summary["gates"]:
        blocks.append(gates_table(summary["gates"]))
    return chapter_part(Topic.SUMMARY, *blocks)


def _figures(summary: Summary, side: str, wanted: Collection[str], heading: str = "") -> Table:
    metrics = summary["metrics"]
    keys = [key for key in wanted if key in metrics[side]]
    table: dict[str, Any] = {"measure": [NAMES[key] for key in keys]}
    for sample, title in _SAMPLES.items():
        if figures := metrics.get(sample):
            table[title] = [figures.get(key) for key in keys]
            if sample == side and (intervals := figures.get("intervals")):
                table["95% from"], table["95% to"] = zip(*(intervals[key] for key in keys), strict=True)
    table["unit"] = [FIGURE_UNITS[key] for key in keys]
    return Table(pd.DataFrame(table), heading, row_formats=[FIGURES[key][1] for key in keys])


def _data(summary: Summary) -> Iterator[Section]:
    steps = {f"Left out: {reason}": rows for reason, rows in summary["left_out"].items()}
    steps |= {"Modelled": summary["rows"], "Train": summary["train_rows"], "Test": summary["test_rows"]}
    table = Table(pd.DataFrame(steps.items(), columns=["sample", "rows"]))
    yield chapter_part(Topic.DATA, _owners("data"), table, _not_recorded("each column's range and percentiles"))
    target = summary["config"]["target"]
    outcome = (
        f'A row is bad where the column "{target["column"]}" is {" or ".join(target["bad"])}. Of the '
        f"{counted(summary['rows'], 'row')} modelled, {summary['bads']:,} are bad."
    )
    yield chapter_part(Topic.BAD_DEFINITION, _owners("bad_definition"), Text([outcome]))


def _selection(summary: Summary) -> Section:
    rows = [
        (name, each["iv_train"], each["iv_test"], ", ".join(each["flags"]), each["reason"])
        for name, each in summary["features"].items()
    ]
    frame = pd.DataFrame(rows, columns=["feature", "iv_train", "iv_test", "flags", "why it is in or out"])
    return replace(chapter_part(Topic.SELECTION, Table(frame.dropna(axis=1, how="all"))), pictures=["iv_ranking"])


def _card(card: Card) -> Iterator[Section]:
    plots = [numbered("bins", number, name) for number, name in enumerate(card.features, 1)]
    regression = Table(pd.DataFrame([tables.statistics(item) for item in card.characteristics]))
    yield from under(
        Topic.CARD,
        scorecard_section(card),
        Section("", "Each characteristic's bins", "", [], plots),
        Section("", "The regression behind the card", "", [regression]),
    )


def _performance(summary: Summary, side: str) -> Iterator[Section]:
    calibration = summary["calibration"]
    fit = f"On the {side} rows."
    if (p_value := calibration.get("hosmer_lemeshow_p_value")) is not None:
        fit += f" Hosmer–Lemeshow p-value: {formatted(p_value, P_VALUE)}."
    bands = Table(pd.DataFrame(calibration["bands"]).rename(columns={"band": "score band"}))
    plots = ["score_distribution", "roc", "ks", "precision_recall", "confusion_matrix"]
    yield from under(
        Topic.PERFORMANCE,
        Section("", "Performance", "", [_figures(summary, side, NAMES)], plots),
        Section("", "PD against bad rate", fit, [bands], ["calibration"]),
    )


def _stability(summary: Summary) -> Section:
    blocks: list[Block] = []
    if (psi := (summary["metrics"].get("test") or {}).get("psi")) is not None:
        blocks.append(Text([f"The score's PSI from train to test is {formatted(psi, RATIO)}."]))
    if summary["periods"]:
        blocks.append(Table(pd.DataFrame(summary["periods"]), tones=STATUS_TONES))
    else:
        blocks.append(Text(["Stability by period was not tested."]))
    return chapter_part(Topic.STABILITY, *blocks)


def _policy(card: Card) -> Section:
    cutoff = Text([f"The card approves at {card.cutoff} points or more, and declines the rest."])
    return replace(chapter_part(Topic.POLICY, cutoff), pictures=["cutoffs"])


def _overrides(summary: Summary) -> Iterator[Section]:
    if summary["overrides"]:
        headings = {"iv_without": "IV without", "iv_with": "IV with", "iv_cost": "Cost in IV"}
        frame = pd.DataFrame(summary["overrides"]).rename(columns=headings)
        table = Table(frame, formats=dict.fromkeys(headings.values(), FINE))
        yield chapter_part(Topic.OVERRIDES, table, _not_recorded("each override's cost in Gini"))
    else:
        yield chapter_part(Topic.OVERRIDES, Text(["The run lists no overrides."]))
    yield approval_section()


def _limitations(summary: Summary) -> Section:
    lines = [
        "The card holds for applicants like those in its data. Check new ones with scorecard monitor.",
        "Release 0.1.0 inferred no outcomes for declined applicants, so the points reflect booked loans alone.",
    ]
    if not summary["test_rows"]:
        lines.append("No rows were held out, so the figures on training rows flatter the card.")
    return chapter_part(Topic.LIMITATIONS, Text(lines), _owners("limitations"))


def _record(summary: Summary, model_hash: str) -> Iterator[Section]:
    hashes = _not_recorded("the hashes of model.json and of the held-out rows")
    yield chapter_part(Topic.RECORD, hashes, Text([f"The SHA-256 of model.json as it is now: {model_hash}"]))
    yield from under(Topic.RECORD, record_section({key: summary[key] for key in ("data", "versions", "config")}))
