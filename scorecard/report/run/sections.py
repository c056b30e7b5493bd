"""The sheets of a run's workbook."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from scorecard.binning import woe
from scorecard.card.card import Card
from scorecard.evaluation.changes import Change
from scorecard.evaluation.cutoffs import cutoff_table
from scorecard.evaluation.holdout import HoldoutResult
from scorecard.evaluation.result import RunResult
from scorecard.export.calculator import add_calculator
from scorecard.report import columns, shared
from scorecard.report.excel.charts import bar_chart, line_chart
from scorecard.report.excel.sheet import AMBER, BLUE, GREEN, GREY, RED, Report, Sheet
from scorecard.report.plots.renderer import numbered
from scorecard.report.run import tables
from scorecard.report.run.summary import headline

_HEADLINE = ["gini", "auc", "ks", "approval_rate", "approved_bad_rate", "bad_rate", "cost"]
_BAND_FILLS = {"useless": GREY, "medium": BLUE, "strong": GREEN, "suspicious": RED}
_FLAG_FILLS = dict.fromkeys(("leakage", "suspicious", "protected"), RED) | dict.fromkeys(
    ("chance", "constant", "all_missing"), GREY
)
_FLAG_FILLS |= dict.fromkeys(
    ("identifier", "date_like", "one_class_bin", "collapses_on_test", "undeclared_special", "case_variants"), AMBER
)
_DECISION_FILLS = {"selected": GREEN, "leakage": RED, "protected": RED, "excluded": AMBER}
_METHODS = {
    "woe": "Logistic regression of bad on WOE, so a right coefficient is negative. Standard errors and p-values take "
    "the bins and the choice of features as given.",
    "joint": "One penalised logistic regression on the bins of all characteristics. Each chi-square tests that the "
    "characteristic adds nothing to the others, on its effective degrees of freedom.",
}


def fill_workbook(
    report: Report, outcome: RunResult, record: Mapping[str, Any], changes: tuple[str, list[Change]] | None
) -> None:
    """`record` is what was run. `changes` are from the earlier run of that name, if there is one."""
    run = outcome.development
    summary = report.sheet("Summary", f"Credit scorecard for {record['data']['name']}")
    _data(report, run)
    _screening(report, outcome)
    _model(report, outcome)
    _performance(report, outcome)
    _cutoffs(report, run)
    shared.add_calibration(report, run.calibration, f"{run.judged[0].capitalize()} rows")
    if run.periods:
        _periods(report, run)
    if changes:
        _changes(report, *changes)
    add_calculator(report.workbook, run.card)
    shared.add_run_sheet(report, record)
    _summary(report, summary, outcome)


def _summary(report: Report, sheet: Sheet, outcome: RunResult) -> None:
    for sentence in headline(outcome):
        sheet.text(sentence)
    sheet.gap()
    table = tables.performance(outcome, _HEADLINE)
    sheet.table(
        table.loc[:, ~table.columns.str.startswith("SD")], row_formats=[columns.FIGURES[key][1] for key in _HEADLINE]
    )
    if outcome.gates:
        rows = [(gate.name, gate.value, gate.limit, "passed" if gate.passed else "failed") for gate in outcome.gates]
        gates = pd.DataFrame(rows, columns=["gate", "figure", "limit", "result"])
        sheet.table(gates, formats={"limit": columns.RATIO}, fills={"result": {"passed": GREEN, "failed": RED}})
    shared.add_findings(report, sheet, outcome.findings)
    report.add_links(sheet)
    sheet.beside(report.plot("score_distribution"), 2)
    sheet.beside(report.plot("roc"))


def _data(report: Report, run: HoldoutResult) -> None:
    evaluation, target = run.settings.evaluation, run.settings.target
    split = (
        f"Test rows are those dated {evaluation.test_from} or later."
        if evaluation.test_from
        else "The split is random, seeded and stratified."
    )
    weighted = (
        f" Counts here are rows; on other sheets they are weighted by {run.settings.data.weight}."
        if run.settings.data.weight
        else ""
    )
    note = (
        f"Bad is {target.column} = {', '.join(target.bad)}; good is {', '.join(target.good or ())}. {split}{weighted}"
    )
    sheet = report.sheet("Data", "The rows and columns used", note, portrait=True)
    sheet.table(tables.samples(run))
    sheet.table(tables.columns(run), formats={"levels": columns.COUNT})


def _screening(report: Report, outcome: RunResult) -> None:
    run = outcome.development
    note = (
        "Bands and flags go by IV on train: under 0.02 useless, to 0.1 weak, to 0.3 medium, to 0.5 strong, and above "
        "that suspicious. An IV that climbs with the number of bins is partly noise."
    )
    sheet = report.sheet("IV", "Information value of every feature", note)
    placed = sheet.table(tables.ivs(run), main=True, fills={"band": _BAND_FILLS, "flags": _FLAG_FILLS})
    sheet.beside(
        bar_chart(
            sheet, placed, "Information value", "feature", ["iv_train", "iv_test"] if run.test else ["iv_all"], "0.00"
        ),
        5,
    )

    note = (
        "Leaks, identifiers, dates and protected characteristics stay out of the card unless the config accepts "
        "them. Constant and empty columns always do. Other flags keep nothing out."
    )
    sheet = report.sheet("Flags", "Why each flag was raised", note)
    sheet.table(tables.flags(run), main=True, fills={"flag": _FLAG_FILLS})

    note = (
        "One bin for each quantile or level. WOE = ln(share of goods / share of bads). The card's bins are on "
        "the Scorecard sheet."
    )
    report.sheet("Bins", "Screening bins of every feature", note).table(tables.bins(run), main=True)

    sheet = report.sheet("Selection", "Why each feature is in or out", "Decided on training rows only.")
    placed = sheet.table(outcome.selection.reset_index(), main=True, fills={"decision": _DECISION_FILLS})
    if outcome.folds:
        sheet.beside(
            bar_chart(sheet, placed, "How often the folds chose each feature", "feature", ["chosen_in_folds"], "0%"), 5
        )


def _model(report: Report, outcome: RunResult) -> None:
    run = outcome.development
    sheet = report.sheet("Model", "The regression behind the card", _METHODS[run.card.method])
    placed = sheet.table(tables.model(run), main=True)
    sheet.beside(
        bar_chart(
            sheet,
            placed,
            "Points between the best and the worst bin",
            "characteristic",
            ["point_range"],
            "0",
            len(run.card.features),
        ),
        5,
    )
    _scorecard(report, run.card)
    sheet = report.sheet("Characteristics", "Each characteristic's bins on train and test")
    for number, item in enumerate(run.card.characteristics):
        table = tables.characteristic(
            item, run.test.row_counts.bins[number] if run.test else None, run.card.baseline.unit
        )
        sheet.block(item.name, table, report.plot(numbered("bins", number + 1, item.name)))
    if outcome.overrides:
        note = (
            "For bins, the training IV with the feature's settings, and in a refit without them. A negative cost "
            "is a gain."
        )
        report.sheet("Overrides", "The analyst's overrides and their cost", note).table(
            tables.overrides(outcome), main=True
        )


def _scorecard(report: Report, card: Card) -> None:
    scale = card.scale
    note = (
        f"Add one line from each characteristic, and approve at {card.cutoff} or more. {scale.points:g} points is odds "
        f"of {scale.odds:g} to 1, and {scale.pdo:g} more double them. [a, b) includes a and not b. Counts are "
        "from train."
    )
    sheet = report.sheet("Scorecard", "The scorecard", note, portrait=True)
    table = tables.points(card)
    placed = sheet.table(table, main=True)
    sheet.stripe(placed, (table["characteristic"].factorize()[0] % 2 == 1).tolist())
    sheet.worksheet.page_setup.fitToHeight = 1 if len(table) <= 130 else 0


def _performance(report: Report, outcome: RunResult) -> None:
    run = outcome.development
    note = (
        f"Bad is the positive class, and decisions are at the cut-off of {run.card.cutoff}. Intervals are by "
        "bootstrap. Each fold redoes binning and selection."
    )
    sheet = report.sheet("Performance", "How well the card ranks and decides", note)
    sheet.table(
        tables.performance(outcome, list(columns.FIGURES)), row_formats=[style for _, style in columns.FIGURES.values()]
    )
    sheet.heading(f"Confusion matrix, {run.judged[0]} rows")
    sheet.table(tables.confusion(run), formats=dict.fromkeys(("approved", "declined"), columns.COUNT))
    if outcome.folds:
        sheet.heading("Cross-validation")
        sheet.table(tables.folds(outcome.folds))
    for name in ("roc", "precision_recall", "ks", "confusion_matrix"):
        sheet.beside(report.plot(name))


def _cutoffs(report: Report, run: HoldoutResult) -> None:
    card, (side, judged) = run.card, run.judged
    assert card.costs
    given = "" if run.settings.evaluation.costs else " (the good-to-bad odds, since evaluation.costs is not set)"
    note = (
        f"Figures are on {side} rows. The marked cut-off has the lowest expected cost on train, where accepting a bad "
        f"costs {card.costs.accept_bad:.3g}{given} and rejecting a good {card.costs.reject_good:g}."
    )
    sheet = report.sheet("Cut-offs", "What each cut-off would do", note)
    table = cutoff_table(card, judged.counts)[
        ["cutoff", "pd", "approval_rate", "approved_bad_rate", "precision", "recall", "f1", "cost"]
    ]
    if run.test:
        table["cost on train"] = cutoff_table(card, run.train.counts, table["cutoff"].to_numpy())["cost"]
    placed = sheet.table(
        table, main=True, formats={"cost on train": columns.RATIO}, marked=(table["cutoff"] == card.cutoff).tolist()
    )
    sheet.beside(
        line_chart(
            sheet,
            placed,
            "Approvals and their bad rate by cut-off",
            "cutoff",
            ["approval_rate", "approved_bad_rate"],
            "0%",
        ),
        5,
    )
    sheet.beside(
        line_chart(sheet, placed, "Expected cost of an applicant by cut-off", "cutoff", placed.keys[7:], "0.0")
    )


def _periods(report: Report, run: HoldoutResult) -> None:
    unit = run.card.baseline.unit
    ivs = {
        name: [woe.iv(counts, unit) if counts.sum(axis=0).all() else np.nan for counts in row_counts.bins]
        for name, row_counts in run.periods.items()
    }
    table = shared.period_table(run.card, run.periods, run.card.baseline.bad_factor)
    shared.add_periods(
        report, table, "Train and test rows together; PSI is against all training rows.", "IV", ivs, run.card.features
    )


def _changes(report: Report, earlier: str, changes: list[Change]) -> None:
    sheet = report.sheet("Changes", "What changed since the earlier run", f"Against run {earlier}.")
    if not changes:
        sheet.text("No changes: the data, config, features, bins, points and metrics are the same.")
        return
    table = pd.DataFrame(
        [(*change, change.change) for change in changes], columns=[*Change._fields, "change"], dtype=object
    )
    sheet.table(
        table,
        main=True,
        row_formats=[columns.FINE if change.section in ("IV", "Metrics") else "General" for change in changes],
    )
