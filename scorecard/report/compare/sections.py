"""The sections of a comparison's report."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import astuple
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from scorecard.compare.card_tuning import CardTuning
from scorecard.compare.comparison import Comparison
from scorecard.compare.importances import IMPORTANCES, MOST_COMPARED
from scorecard.compare.testing import BETTER, FIGURES, WORSE, ModelMetrics
from scorecard.config.model_names import CARD, CHALLENGERS, COMBINATIONS, TITLES
from scorecard.evaluation.performance import NAMES
from scorecard.report.columns import FINE, P_VALUE, PERCENT, RATIO
from scorecard.report.compare.plots import COMPONENTS_SHOWN
from scorecard.report.compare.text import findings, headline, ranked, rows_used
from scorecard.report.content import Block, Section, Table, Text, Tone
from scorecard.report.findings import findings_blocks, findings_sections
from scorecard.report.labelling import labels_of
from scorecard.report.record import record_section

_SHORT = NAMES | {"brier": "Brier", "cost": "Cost"}
_GAP = "+0.000;-0.000;0.000"
_VERDICT_TONES = {"against the card": {BETTER: Tone.GOOD, WORSE: Tone.MUTED}}
_VALIDATION_AUC = {"validation AUC": RATIO}
_illustrated = partial(Section, one_page=True)  # a page break would cut a picture in two


def compare_sections(result: Comparison, record: Mapping[str, Any]) -> Iterator[Section]:
    """In reading order. `record` is what was run."""
    yield from (_summary(result, record["data"]["name"]), _models(result))
    if any(each.paired for each in result.metrics_by_model.values()):
        yield _tests(result)
    yield _tuning(result)
    if result.card_tuning:
        yield _card_size(result, result.card_tuning)
    yield from (_features(result), _overlap(result), _fit(result), record_section(record))
    yield from findings_sections(findings(result), labels_of(result.dataset))


def _summary(result: Comparison, data: str) -> Section:
    blocks: list[Block] = [Text(headline(result))]
    heading = ""
    if result.all_rows:
        blocks.append(_standings(f"On {rows_used(result.all_rows)}", result.all_rows.metrics_by_model))
        heading = f"In the sample of {len(result.sample.loans):,} rows"
    blocks.append(_standings(heading, {name: result.metrics_by_model[name] for name in ranked(result)}))
    blocks += findings_blocks(findings(result), labels_of(result.dataset))
    return _illustrated("Summary", f"The card against challengers, on {data}", "", blocks, ["auc", "roc"])


def _standings(heading: str, metrics_by_model: Mapping[str, ModelMetrics]) -> Table:
    rows = [
        (each.figures["auc"], each.cv.get("auc"), each.figures["cost"], each.paired and each.paired.verdict)
        for each in metrics_by_model.values()
    ]
    formats = {"AUC, hold-out": RATIO, "AUC, folds": RATIO, "cost, hold-out": RATIO, "against the card": ""}
    return _by_model(heading, metrics_by_model, rows, formats)


def _by_model(heading: str, names: Collection[str], rows: Iterable[Sequence[Any]], formats: Mapping[str, str]) -> Table:
    """A row for each model, with the card's marked. A column with nothing in it is left out."""
    frame = pd.DataFrame(rows, columns=list(formats)).dropna(axis=1, how="all")
    frame.insert(0, "model", [TITLES[name] for name in names])
    return Table(frame, heading, formats=formats, tones=_VERDICT_TONES, marked=[name == CARD for name in names])


def _models(result: Comparison) -> Section:
    costs, names = result.split.training.costs, ranked(result)
    note = (
        f"On {len(result.split.test):,} hold-out rows, with 95% bootstrap intervals. Approving a bad costs "
        f"{costs.accept_bad:g} and declining a good {costs.reject_good:g}. F1 and cost are at each card's own cut-off; "
        "a challenger declines where its PD makes that the cheaper call. Lower is better for the Brier score and cost."
    )
    metrics_by_model, tables = [result.metrics_by_model[name] for name in names], []
    for heading, keys in (("Ranking, on the hold-out", FIGURES[:3]), ("Calls and PDs, on the hold-out", FIGURES[3:])):
        rows = [
            [x for key in keys for x in (each.figures[key], *each.intervals.get(key, (None, None)))]
            for each in metrics_by_model
        ]
        formats = {_SHORT[key] + end: RATIO for key in keys for end in ("", " from", " to")}
        tables.append(_by_model(heading, names, rows, formats))
    if folds := result.sample.folds:
        rows = [[*each.cv.values(), np.std([fold["auc"] for fold in each.folds], ddof=1)] for each in metrics_by_model]
        formats = {_SHORT[key]: RATIO for key in FIGURES} | {"SD of AUC": RATIO}
        tables.append(_by_model(f"Means over {len(folds)} folds", names, rows, formats))
    if bagged := {name: list(found.values()) for name, found in result.out_of_bag.items() if found}:
        formats = {"error at PD 50%": PERCENT, "auc": RATIO}
        tables.append(_by_model("Out of bag, on the training rows", bagged, bagged.values(), formats))
    pictures = ["roc", "precision_recall"]
    if any(name in COMBINATIONS for name in names):
        pictures += ["roc_combinations", "precision_recall_combinations"]
    return _illustrated("Models", "Each model's figures", note, tables, pictures)


def _tests(result: Comparison) -> Section:
    paired_tests = {name: paired for name in ranked(result) if (paired := result.metrics_by_model[name].paired)}
    note = (
        "A gap is the model's figure less the card's. The verdict goes by the lower of a model's AUC p-values, after "
        "Holm's adjustment for all of them. Within chance does not mean equal: the interval says how large a gap the "
        "data leaves open. McNemar's test counts wrong calls, whatever they cost, and has no part in the verdict."
    )
    gap = {"AUC gap": _GAP, "95% from": _GAP, "95% to": _GAP}
    rows = [(*astuple(each.delong), each.error_gap, each.mcnemar) for each in paired_tests.values()]
    formats = gap | {"DeLong p": P_VALUE, "error rate gap": _GAP, "McNemar p": P_VALUE}
    tables = [_by_model("On the hold-out", paired_tests, rows, formats)]
    if folds := [astuple(each.folds) for each in paired_tests.values() if each.folds]:
        heading = "Over the folds, by the corrected resampled t-test"
        tables.append(_by_model(heading, paired_tests, folds, gap | {"p_value": P_VALUE}))
    verdicts = [(each.adjusted, each.verdict) for each in paired_tests.values()]
    tables.append(_by_model("Verdict", paired_tests, verdicts, {"adjusted p": P_VALUE, "against the card": ""}))
    return _illustrated("Tests", "Is the difference from the card real?", note, tables, ["auc"])


def _tuning(result: Comparison) -> Section:
    note = (
        f"Settings are chosen by AUC on {len(result.split.validation):,} validation rows inside the training rows, and "
        "again inside each fold. The choices for the hold-out are marked."
    )
    challengers = {name: each for name, each in result.model_results.items() if name in CHALLENGERS}
    tables = []
    if tries := [(name, tried, auc) for name, each in challengers.items() for tried, auc in each.tried]:
        rows = [(TITLES[name], auc, ", ".join(f"{k}={v}" for k, v in tried.items())) for name, tried, auc in tries]
        frame = pd.DataFrame(rows, columns=["model", "validation AUC", "settings"])
        marked = [tried is challengers[name].chosen for name, tried, _ in tries]
        tables.append(Table(frame, formats=_VALIDATION_AUC, marked=marked))
    if weights := result.vote_weights:
        shares = [[weight] for weight in weights.values()]
        tables.append(_by_model("Weights in the weighted vote", weights, shares, {"weight": PERCENT}))
    return Section("Tuning", "The settings that were tried", note, tables, portrait=True)


def _card_size(result: Comparison, tuning: CardTuning) -> Section:
    note = (
        f"The best on the validation rows has model.max_bins {tuning.best.max_bins} and selection.max_features "
        f"{tuning.best.max_features}. Refitted, its hold-out AUC is {tuning.test_auc:.3f}, against "
        f"{result.metrics_by_model[CARD].figures['auc']:.3f} for the config's card, which is the one compared "
        "elsewhere."
    )
    keys = ["most bins", "most features", "features taken", "validation AUC"]
    frame = pd.DataFrame(map(astuple, tuning.tried), columns=keys)
    table = Table(frame, formats=_VALIDATION_AUC, marked=[each is tuning.best for each in tuning.tried])
    title = "The card with other numbers of bins and features"
    return _illustrated("Card size", title, note, [table], ["auc_by_features"])


def _features(result: Comparison) -> Section:
    importances, note = result.importances, "IV is on the training rows, and sees one feature at a time."
    if importances.permuted:
        note += (
            " Forest and boosting importances are shares of the impurity removed, which favours features of many "
            f"values. Permutation is the hold-out AUC that one model ({TITLES[importances.permuted]}) loses when the "
            "feature is shuffled."
        )
    found, measures = importances.table, [key for key in ("iv", *IMPORTANCES) if key in importances.table]
    table = found[[f"{key}_rank" for key in measures] + measures].rename(columns={"iv_rank": "IV rank"})
    table = table.rename(columns=lambda key: key.replace("_", " "))
    table["in the card"] = np.where(found["in_card"], "yes", "no")
    table["by IV"] = found.index.map({finding.feature: finding.code for finding in importances.disagreements})
    tones = {"by IV": {"underrated": Tone.CAUTION, "overrated": Tone.CAUTION}}
    tables = [Table(table.reset_index(), main=True, formats=dict.fromkeys(IMPORTANCES, FINE), tones=tones)]
    return _illustrated("Features", "IV beside the challengers' view of each feature", note, tables, ["importance"])


def _overlap(result: Comparison) -> Section:
    note = (
        f"Principal components of the standardised WOE columns of up to {MOST_COMPARED} permitted features, on the "
        "training rows. A loading is a feature's correlation with a component; features that load together overlap."
    )
    found = result.redundancy
    keys = [f"PC{number}" for number in range(1, len(found.explained) + 1)]
    loadings = pd.DataFrame(found.loadings, pd.Index(found.features, name="feature"), keys).iloc[:, :COMPONENTS_SHOWN]
    explained = pd.DataFrame({"component": keys, "share": found.explained, "so far": found.explained.cumsum()})
    tables = [
        Table(loadings.reset_index(), "Loadings", formats=dict.fromkeys(keys, "0.00")),
        Table(explained, "Explained variance", formats={"so far": PERCENT}),
    ]
    pictures = ["correlation", "pca_loadings", "pca_variance"]
    return _illustrated("Overlap", "Which features say the same thing", note, tables, pictures)


def _fit(result: Comparison) -> Section:
    note = (
        f"Squared error on the hold-out over {result.refit_count} bootstrap refits. With one outcome a row, noise "
        "can't be told from bias, so their sum is shown; the noise is the same for every model, so differences are "
        "bias. High variance, or a training AUC far above the hold-out's, is overfit. High bias with both AUCs low is "
        "underfit."
    )
    formats = dict.fromkeys(["squared error", "bias² + noise", "variance"], FINE)
    parts = _by_model("Bias and variance", result.decompositions, map(astuple, result.decompositions.values()), formats)
    points = [(name, astuple(point)) for name, curve in result.learning.items() for point in curve]
    formats = {"training rows": "#,##0", "AUC, training": RATIO, "AUC, hold-out": RATIO}
    learning = _by_model("Learning curve", [name for name, _ in points], [point for _, point in points], formats)
    pictures = ["bias_variance", "learning_curve", "learning_curve_train"]
    return _illustrated("Fit", "Over- or underfit?", note, [parts, learning], pictures)
