"""The sections of a run's report."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from scorecard.binning import woe
from scorecard.card.card import Card
from scorecard.evaluation.changes import Change
from scorecard.evaluation.cutoffs import cutoff_table
from scorecard.evaluation.holdout import HoldoutResult
from scorecard.evaluation.result import RunResult
from scorecard.report.calibration import calibration_section
from scorecard.report.columns import COUNT, FIGURE_FORMATS, FIGURES, FINE, RATIO
from scorecard.report.content import BarChart, Block, LineChart, Panel, Section, Table, Text, Tone
from scorecard.report.findings import findings_sections, findings_text
from scorecard.report.html import to_html
from scorecard.report.labelling import labelled_section, labels_of
from scorecard.report.periods import period_sections
from scorecard.report.plots.renderer import numbered
from scorecard.report.record import record_section
from scorecard.report.run import tables
from scorecard.report.run.rejects import rejects_sections
from scorecard.report.run.samples import row_tables, split_note
from scorecard.report.run.selection import selection_sections
from scorecard.report.run.summary import headline

_HEADLINE = ["gini", "auc", "ks", "approval_rate", "approved_bad_rate", "bad_rate", "cost"]
_MOST_ROWS_ON_A_PAGE = 130
_BAND_TONES = {"useless": Tone.MUTED, "medium": Tone.NOTABLE, "strong": Tone.GOOD, "suspicious": Tone.BAD}
_DOUBTS = ("identifier", "date_like", "one_class_bin", "collapses_on_test", "undeclared_special", "case_variants")
_FLAG_TONES = {
    **dict.fromkeys(("leakage", "suspicious", "protected"), Tone.BAD),
    **dict.fromkeys(_DOUBTS, Tone.CAUTION),
    **dict.fromkeys(("chance", "constant", "all_missing"), Tone.MUTED),
}
_METHODS = {
    "woe": "Logistic regression of bad on WOE, so a right coefficient is negative. Standard errors and p-values take "
    "the bins and the choice of features as given.",
    "joint": "One penalised logistic regression on the bins of all characteristics. Each chi-square tests that the "
    "characteristic adds nothing to the others, on its effective degrees of freedom.",
}
_FORMULA = [
    "Points = (Offset − Factor × (Intercept + Population correction)) / Characteristics − Factor × Log-odds.",
    "They are rounded at one threshold for all bins: a half, or as near it as keeps the mean PD in place.",
    "Log-odds are of bad, measured from neutral. A standard error of 0 marks points that were set, not estimated.",
]


def run_sections(
    result: RunResult, record: Mapping[str, Any], changes: tuple[str, list[Change]] | None
) -> Iterator[Section | Card]:
    """In reading order, with the card where its Calculator goes.

    `record` is what was run. `changes` are from the earlier run of that name, if there is one.
    """
    run = result.development
    yield _summary(result, findings_text(result.findings, labels_of(run.dataset)))
    yield from (_data(run), _ivs(run), _flags(run), _bins(run), *selection_sections(result))
    yield from (_model(run), _scorecard(run), _characteristics(run))
    if result.overrides:
        yield _overrides(result)
    yield from rejects_sections(result)
    yield from (_performance(result), _cutoffs(run))
    yield calibration_section(run.calibration, f"{run.judged[0].capitalize()} rows")
    if run.periods:
        yield from _periods(run)
    if changes:
        yield _changes(*changes)
    yield run.card
    yield from (record_section(record), *findings_sections(result.findings))


def run_html(result: RunResult) -> str:
    labels = labels_of(result.development.dataset)
    summary = _summary(result, findings_text(result.findings, labels, len(result.findings)))
    return to_html(summary, labelled_section(_scorecard(result.development), labels))


def _summary(result: RunResult, findings: Text) -> Section:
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


def _data(run: HoldoutResult) -> Section:
    target, weight, split = run.settings.target, run.settings.data.weight, split_note(run)
    note = f"Bad is {target.column} = {', '.join(target.bad)}; good is {', '.join(target.good or ())}. {split}"
    if weight:
        note += f" Counts here are rows; on other sheets they are weighted by {weight}."
    blocks = [*row_tables(run), Table(tables.columns(run), formats={"levels": COUNT})]
    return Section("Data", "The rows and columns used", note, blocks, portrait=True)


def _ivs(run: HoldoutResult) -> Section:
    note = (
        "Bands and flags go by IV on train: under 0.02 useless, to 0.1 weak, to 0.3 medium, to 0.5 strong, and above "
        "that suspicious. An IV that climbs with the number of bins is partly noise."
    )
    chart = BarChart("Information value", "feature", ["iv_train", "iv_test"] if run.test else ["iv_all"], "0.00")
    table = Table(tables.ivs(run), main=True, tones={"band": _BAND_TONES, "flags": _FLAG_TONES}, charts=[chart])
    return Section("IV", "Information value of every feature", note, [table])


def _flags(run: HoldoutResult) -> Section:
    note = (
        "Leaks, identifiers, dates and protected characteristics stay out of the card unless the config accepts "
        "them. Constant and empty columns always do. Other flags keep nothing out."
    )
    table = Table(tables.flags(run), main=True, tones={"flag": _FLAG_TONES})
    return Section("Flags", "Why each flag was raised", note, [table])


def _bins(run: HoldoutResult) -> Section:
    note = (
        "One bin for each quantile or level. WOE = ln(share of goods / share of bads). The card's bins are on "
        "the Scorecard sheet."
    )
    return Section("Bins", "Screening bins of every feature", note, [Table(tables.bins(run), main=True)])


def _model(run: HoldoutResult) -> Section:
    title = "Points between the best and the worst bin"
    chart = BarChart(title, "characteristic", ["point_range"], "0", most_rows=len(run.card.features))
    blocks: list[Block] = [
        Table(tables.model(run), charts=[chart]),
        Table(tables.scaling(run), "From log-odds to points", row_formats=[FINE] * 4 + [COUNT]),
        Text(_FORMULA),
        Table(tables.estimates(run.card), "Each bin's estimate", formats={"log-odds": FINE}),
    ]
    return Section("Model", "The regression behind the card", _METHODS[run.card.method], blocks)


def _scorecard(run: HoldoutResult) -> Section:
    card, scale, points = run.card, run.card.scale, tables.points(run.card)
    note = (
        f"Add one line from each characteristic, and approve at {card.cutoff} or more. {scale.points:g} points is odds "
        f"of {scale.odds:g} to 1, and {scale.pdo:g} more double them. Where bins are whole numbers, "
        "round a fraction down. Counts are from train."
    )
    table = Table(points, main=True, shaded=(points["characteristic"].factorize()[0] % 2 == 1).tolist())
    one_page = len(points) <= _MOST_ROWS_ON_A_PAGE
    return Section("Scorecard", "The scorecard", note, [table], portrait=True, one_page=one_page)


def _characteristics(run: HoldoutResult) -> Section:
    panels = []
    for number, item in enumerate(run.card.characteristics):
        test = run.test.row_counts.bins[number] if run.test else None
        table = Table(tables.characteristic(item, test, run.card.baseline.unit), item.name)
        panels.append(Panel(table, numbered("bins", number + 1, item.name)))
    return Section("Characteristics", "Each characteristic's bins on train and test", "", panels)


def _overrides(result: RunResult) -> Section:
    note = "Gini on the test rows, for this card and for one refitted without the override. A negative cost is a gain."
    if not result.development.test:
        note = "There are no test rows, so the overrides' cost in Gini can't be measured."
    table = Table(tables.overrides(result), main=True)
    return Section("Overrides", "The analyst's overrides and their cost", note, [table])


def _performance(result: RunResult) -> Section:
    run = result.development
    note = (
        f"Bad is the positive class, and decisions are at the cut-off of {run.card.cutoff}. Intervals are by "
        "bootstrap. Each fold redoes binning and selection."
    )
    counts = {"approved": COUNT, "declined": COUNT}
    blocks = [
        Table(tables.performance(result, list(FIGURES)), row_formats=FIGURE_FORMATS),
        Table(tables.confusion(run), f"Confusion matrix, {run.judged[0]} rows", formats=counts),
    ]
    if result.folds:
        blocks.append(Table(tables.folds(result.folds), "Cross-validation"))
    pictures = ["roc", "precision_recall", "ks", "confusion_matrix"]
    return Section("Performance", "How well the card ranks and decides", note, blocks, pictures)


def _cutoffs(run: HoldoutResult) -> Section:
    card, (side, judged) = run.card, run.judged
    assert card.costs
    given = "" if run.settings.evaluation.costs else " (the good-to-bad odds, since evaluation.costs is not set)"
    note = (
        f"Figures are on {side} rows. The marked cut-off has the lowest expected cost on train, where accepting a bad "
        f"costs {card.costs.accept_bad:.3g}{given} and rejecting a good {card.costs.reject_good:g}."
    )
    if run.dataset.table.rejects:
        note += (
            " Approval rates cover all applicants. The other columns are of loans alone, while the cut-off also counts "
            "any inferred outcomes."
        )
    rates, costs = ["approval_rate", "approved_bad_rate"], ["cost"]
    frame = cutoff_table(card, judged.counts)[["cutoff", "pd", *rates, "precision", "recall", "f1", "cost"]]
    if run.test:
        frame["cost on train"] = cutoff_table(card, run.train.counts, frame["cutoff"].to_numpy())["cost"]
        costs.append("cost on train")
    charts = [
        LineChart("Approvals and their bad rate by cut-off", "cutoff", rates, "0%"),
        LineChart("Expected cost of an applicant by cut-off", "cutoff", costs, "0.0"),
    ]
    chosen = (frame["cutoff"] == card.cutoff).tolist()
    table = Table(frame, main=True, formats={"cost on train": RATIO}, marked=chosen, charts=charts)
    return Section("Cut-offs", "What each cut-off would do", note, [table])


def _periods(run: HoldoutResult) -> Iterator[Section]:
    unit = run.card.baseline.unit
    ivs = {
        name: [woe.iv(counts, unit) if counts.sum(axis=0).all() else np.nan for counts in row_counts.bins]
        for name, row_counts in run.periods.items()
    }
    note = "Train and test rows together; PSI is against all training rows."
    return period_sections(tables.periods(run), note, "IV", ivs, run.card.features)


def _changes(earlier: str, changes: list[Change]) -> Section:
    block: Block = Text(["No changes: the data, config, features, bins, points and metrics are the same."])
    if changes:
        rows = [(*change, change.change) for change in changes]
        formats = [FINE if change.section in ("IV", "Metrics") else "General" for change in changes]
        block = Table(
            pd.DataFrame(rows, columns=[*Change._fields, "change"], dtype=object), main=True, row_formats=formats
        )
    return Section("Changes", "What changed since the earlier run", f"Against run {earlier}.", [block])
