"""A comparison's workbook."""

from collections.abc import Mapping, Sequence
from dataclasses import astuple
from typing import Any

import numpy as np
import pandas as pd

from scorecard.compare.comparison import Comparison
from scorecard.compare.importances import IMPORTANCES, MOST_COMPARED
from scorecard.compare.testing import BETTER, FIGURES, WORSE
from scorecard.config.model_names import CARD, CHALLENGERS, COMBINATIONS, TITLES
from scorecard.evaluation.performance import NAMES
from scorecard.report import shared
from scorecard.report.columns import FINE, P_VALUE, PERCENT, RATIO
from scorecard.report.compare.plots import COMPONENTS_SHOWN
from scorecard.report.compare.text import findings, headline, ranked
from scorecard.report.excel.sheet import AMBER, GREEN, GREY, Report, Sheet

_SHORT = NAMES | {"brier": "Brier", "cost": "Cost"}
_GAP = "+0.000;-0.000;0.000"
_VERDICTS = {"against the card": {BETTER: GREEN, WORSE: GREY}}


def fill_workbook(report: Report, result: Comparison, record: Mapping[str, Any]) -> None:
    summary = report.sheet("Summary", f"The card against challengers, on {record['data']['name']}")
    for add in (_models, _tests, _tuning, _features, _overlap, _fit):
        add(report, result)
    shared.add_run_sheet(report, record)
    for sentence in headline(result):
        summary.text(sentence)
    summary.gap()
    rows = [
        (each.figures["auc"], each.cv.get("auc"), each.figures["cost"], each.paired and each.paired.verdict)
        for each in map(result.metrics_by_model.__getitem__, ranked(result))
    ]
    keys = {"AUC, hold-out": RATIO, "AUC, folds": RATIO, "cost, hold-out": RATIO, "against the card": ""}
    _by_model(summary, ranked(result), rows, keys)
    shared.add_findings(report, summary, findings(result))
    report.add_links(summary)
    _pictures(report, summary, "auc", "roc", row=2)


def _by_model(sheet: Sheet, names: Sequence[str], rows: Sequence[Sequence[Any]], formats: Mapping[str, str]) -> None:
    """A row for each model, with the card's marked. A column with nothing in it is left out."""
    table = pd.DataFrame(rows, columns=list(formats)).dropna(axis=1, how="all")
    table.insert(0, "model", [TITLES[name] for name in names])
    sheet.table(table, formats=formats, fills=_VERDICTS, marked=[name == CARD for name in names])


def _pictures(report: Report, sheet: Sheet, *names: str, row: int = 4) -> None:
    for name in names:
        sheet.beside(report.plot(name), row)
    sheet.worksheet.page_setup.fitToHeight = 1  # a page break would cut a picture in two


def _models(report: Report, result: Comparison) -> None:
    costs, names = result.split.training.costs, ranked(result)
    note = (
        f"On {len(result.split.test):,} hold-out rows, with 95% bootstrap intervals. Approving a bad costs "
        f"{costs.accept_bad:g} and declining a good {costs.reject_good:g}. F1 and cost are at each card's own cut-off; "
        "a challenger declines where its PD makes that the cheaper call. Lower is better for the Brier score and cost."
    )
    sheet = report.sheet("Models", "Each model's figures", note)
    metrics_by_model = [result.metrics_by_model[name] for name in names]
    for heading, keys in (("Ranking, on the hold-out", FIGURES[:3]), ("Calls and PDs, on the hold-out", FIGURES[3:])):
        sheet.heading(heading)
        rows = [
            [x for key in keys for x in (each.figures[key], *each.intervals.get(key, (None, None)))]
            for each in metrics_by_model
        ]
        _by_model(sheet, names, rows, {_SHORT[key] + end: RATIO for key in keys for end in ("", " from", " to")})
    if result.comparison_sample.folds:
        sheet.heading(f"Means over {len(result.comparison_sample.folds)} folds")
        rows = [[*each.cv.values(), np.std([fold["auc"] for fold in each.folds], ddof=1)] for each in metrics_by_model]
        _by_model(sheet, names, rows, dict.fromkeys([*map(_SHORT.__getitem__, FIGURES), "SD of AUC"], RATIO))
    if bagged := {name: list(found.values()) for name, found in result.out_of_bag.items() if found}:
        sheet.heading("Out of bag, on the training rows")
        _by_model(sheet, list(bagged), list(bagged.values()), {"error at PD 50%": PERCENT, "auc": RATIO})
    pooled = ["roc_combinations", "precision_recall_combinations"] * any(name in COMBINATIONS for name in names)
    _pictures(report, sheet, "roc", "precision_recall", *pooled)


def _tests(report: Report, result: Comparison) -> None:
    paired_tests = {name: paired for name in ranked(result) if (paired := result.metrics_by_model[name].paired)}
    if not paired_tests:
        return
    note = (
        "A gap is the model's figure less the card's. The verdict goes by the lower of a model's AUC p-values, after "
        "Holm's adjustment for all of them. Within chance does not mean equal: the interval says how large a gap the "
        "data leaves open. McNemar's test counts wrong calls, whatever they cost, and has no part in the verdict."
    )
    sheet = report.sheet("Tests", "Is the difference from the card real?", note)
    gap = {"AUC gap": _GAP, "95% from": _GAP, "95% to": _GAP}
    sheet.heading("On the hold-out")
    rows: list[Any] = [(*astuple(each.delong), each.error_gap, each.mcnemar) for each in paired_tests.values()]
    _by_model(
        sheet, list(paired_tests), rows, gap | {"DeLong p": P_VALUE, "error rate gap": _GAP, "McNemar p": P_VALUE}
    )
    if folds := [astuple(each.folds) for each in paired_tests.values() if each.folds]:
        sheet.heading("Over the folds, by the corrected resampled t-test")
        _by_model(sheet, list(paired_tests), folds, gap | {"p_value": P_VALUE})
    sheet.heading("Verdict")
    rows = [(each.adjusted, each.verdict) for each in paired_tests.values()]
    _by_model(sheet, list(paired_tests), rows, {"adjusted p": P_VALUE, "against the card": ""})
    _pictures(report, sheet, "auc")


def _tuning(report: Report, result: Comparison) -> None:
    note = (
        f"Settings are chosen by AUC on {len(result.split.validation):,} validation rows inside the training rows, and "
        "again inside each fold. The choices for the hold-out are marked."
    )
    sheet, formats = (
        report.sheet("Tuning", "The settings that were tried", note, portrait=True),
        {"validation AUC": RATIO},
    )
    tries = [
        (name, *each)
        for name, model_result in result.model_results.items()
        if name in CHALLENGERS
        for each in model_result.tried
    ]
    if tries:
        rows = [(TITLES[name], auc, ", ".join(f"{k}={v}" for k, v in tried.items())) for name, tried, auc in tries]
        marked = [tried is result.model_results[name].chosen for name, tried, _ in tries]
        sheet.table(pd.DataFrame(rows, columns=["model", "validation AUC", "settings"]), formats=formats, marked=marked)
    if result.vote_weights:
        sheet.heading("Weights in the weighted vote")
        _by_model(sheet, list(result.vote_weights), [[x] for x in result.vote_weights.values()], {"weight": PERCENT})
    if tuning := result.card_tuning:
        note = (
            f"The best on the validation rows has model.max_bins {tuning.best.max_bins} and selection.max_features "
            f"{tuning.best.max_features}. Refitted, its hold-out AUC is {tuning.test_auc:.3f}, against "
            f"{result.metrics_by_model[CARD].figures['auc']:.3f} for the config's card, which is the one compared "
            "elsewhere."
        )
        sheet = report.sheet("Card size", "The card with other numbers of bins and features", note)
        keys = ["most bins", "most features", "features taken", "validation AUC"]
        table = pd.DataFrame(map(astuple, tuning.tried), columns=keys)
        sheet.table(table, formats=formats, marked=[each is tuning.best for each in tuning.tried])
        _pictures(report, sheet, "auc_by_features")


def _features(report: Report, result: Comparison) -> None:
    importances, note = result.importances, "IV is on the training rows, and sees one feature at a time."
    if importances.permuted:
        note += (
            " Forest and boosting importances are shares of the impurity removed, which favours features of many "
            f"values. Permutation is the hold-out AUC that one model ({TITLES[importances.permuted]}) loses when the "
            "feature is shuffled."
        )
    sheet = report.sheet("Features", "IV beside the challengers' view of each feature", note)
    found, measures = importances.table, [key for key in ("iv", *IMPORTANCES) if key in importances.table]
    table = found[[f"{key}_rank" for key in measures] + measures].rename(columns={"iv_rank": "IV rank"})
    table = table.rename(columns=lambda key: key.replace("_", " "))
    table["in the card"] = np.where(found["in_card"], "yes", "no")
    table["by IV"] = found.index.map({finding.feature: finding.code for finding in importances.disagreements})
    fills = {"by IV": {"underrated": AMBER, "overrated": AMBER}}
    sheet.table(table.reset_index(), main=True, formats=dict.fromkeys(IMPORTANCES, FINE), fills=fills)
    _pictures(report, sheet, "importance", row=5)


def _overlap(report: Report, result: Comparison) -> None:
    note = (
        f"Principal components of the standardised WOE columns of up to {MOST_COMPARED} permitted features, on the "
        "training rows. A loading is a feature's correlation with a component; features that load together overlap."
    )
    sheet, found = report.sheet("Overlap", "Which features say the same thing", note), result.redundancy
    keys = [f"PC{number}" for number in range(1, len(found.explained) + 1)]
    sheet.heading("Loadings")
    loadings = pd.DataFrame(found.loadings, pd.Index(found.features, name="feature"), keys).iloc[:, :COMPONENTS_SHOWN]
    sheet.table(loadings.reset_index(), formats=dict.fromkeys(keys, "0.00"))
    sheet.heading("Explained variance")
    table = pd.DataFrame({"component": keys, "share": found.explained, "so far": found.explained.cumsum()})
    sheet.table(table, formats={"so far": PERCENT})
    _pictures(report, sheet, "correlation", "pca_loadings", "pca_variance")


def _fit(report: Report, result: Comparison) -> None:
    note = (
        f"Squared error on the hold-out over {result.refit_count} bootstrap refits. With one outcome a row, noise "
        "can't be told from bias, so their sum is shown; the noise is the same for every model, so differences are "
        "bias. High variance, or a training AUC far above the hold-out's, is overfit. High bias with both AUCs low is "
        "underfit."
    )
    sheet = report.sheet("Fit", "Over- or underfit?", note)
    sheet.heading("Bias and variance")
    rows = [astuple(each) for each in result.decompositions.values()]
    _by_model(
        sheet, list(result.decompositions), rows, dict.fromkeys(["squared error", "bias² + noise", "variance"], FINE)
    )
    sheet.heading("Learning curve")
    points = [(name, astuple(point)) for name, curve in result.learning.items() for point in curve]
    formats = {"training rows": "#,##0", "AUC, training": RATIO, "AUC, hold-out": RATIO}
    _by_model(sheet, [name for name, _ in points], [point for _, point in points], formats)
    _pictures(report, sheet, "bias_variance", "learning_curve", "learning_curve_train")
