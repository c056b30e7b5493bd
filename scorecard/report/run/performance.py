"""The sections on how the card does: on held-out rows, at each cut-off, over time and against the last run."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from scorecard.binning import woe
from scorecard.evaluation.changes import Change
from scorecard.evaluation.cutoffs import cutoff_table
from scorecard.evaluation.holdout import HoldoutResult
from scorecard.evaluation.result import RunResult
from scorecard.report.columns import COUNT, FIGURE_FORMATS, FIGURES, FINE, RATIO, formatted
from scorecard.report.content import Block, LineChart, Section, Table, Text, Tone
from scorecard.report.periods import period_grid, period_section
from scorecard.report.run import tables
from scorecard.report.run.policy import how_chosen
from scorecard.screening.feature import band_of

_IV_TONES = {
    "useless": Tone.MUTED,
    "weak": None,
    "medium": Tone.NOTABLE,
    "strong": Tone.STRONG,
    "suspicious": Tone.STRONG,
}


def performance_section(result: RunResult) -> Section:
    run = result.development
    note = (
        f"Bad is the positive class, and decisions are at the cut-off of {run.card.cutoff}. Intervals are by "
        "bootstrap. Each fold redoes binning and selection."
    )
    if run.card.policy and run.card.policy.refer:
        note += " A referral counts as declined."
    counts = {"approved": COUNT, "declined": COUNT}
    blocks: list[Block] = [
        Table(tables.performance(result, list(FIGURES)), row_formats=FIGURE_FORMATS),
        Table(tables.confusion(run), f"Confusion matrix, {run.judged[0]} rows", formats=counts),
    ]
    if result.folds:
        blocks.append(Table(tables.folds(result.folds), "Cross-validation"))
    if run.test:
        blocks.append(score_shifts(run))
    pictures = ["roc", "precision_recall", "ks", "confusion_matrix"]
    return Section("Performance", "How well the card ranks and decides", note, blocks, pictures)


def score_shifts(run: HoldoutResult) -> Text:
    shifts = [
        f"The score's PSI from train to {side} is {formatted(score.psi, RATIO)} ({score.status})."
        for side, held in run.held_out.items()
        if (score := held.drift.score)
    ]
    return Text(shifts)


def cutoffs_section(run: HoldoutResult) -> Section:
    card, (side, judged) = run.card, run.judged
    assert card.costs
    given = "" if run.settings.evaluation.costs else " (the good-to-bad odds, since evaluation.costs is not set)"
    note = (
        f"Figures are on {side} rows. The marked cut-off {how_chosen(run)}. Accepting a bad "
        f"costs {card.costs.accept_bad:.3g}{given} and rejecting a good {card.costs.reject_good:g}."
    )
    if card.knock_outs:
        note += " The knock-out rules apply at every cut-off."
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


def periods_sections(run: HoldoutResult) -> Iterator[Section]:
    note = "Training and held-out rows together; PSI is against all training rows."
    yield period_section(tables.periods(run), note, {})
    unit = run.card.baseline.unit
    ivs = {
        name: [woe.iv(counts, unit) if counts.sum(axis=0).all() else np.nan for counts in row_counts.bins]
        for name, row_counts in run.periods.items()
    }
    cells = {name: [(iv, None if np.isnan(iv) else _IV_TONES[band_of(iv)]) for iv in row] for name, row in ivs.items()}
    key = "Grey is under 0.02, pale blue from 0.1, and darker blue from 0.3. A period with few bads overstates IV."
    yield period_grid("IV", run.card.features, cells, key)


def changes_section(earlier: str, changes: list[Change]) -> Section:
    block: Block = Text(["No changes: the data, config, features, bins, points and metrics are the same."])
    if changes:
        rows = [(*change, change.change) for change in changes]
        formats = [FINE if change.section in ("IV", "Metrics") else "General" for change in changes]
        block = Table(
            pd.DataFrame(rows, columns=[*Change._fields, "change"], dtype=object), main=True, row_formats=formats
        )
    return Section("Changes", "What changed since the earlier run", f"Against run {earlier}.", [block])
