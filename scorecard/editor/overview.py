"""What the page shows of the whole card: its figures, findings, points, candidates, cut-offs and unsaved settings."""

import difflib
from typing import Any

import numpy as np
import pandas as pd

from scorecard.card.card import Card
from scorecard.card.characteristic import Characteristic
from scorecard.data.train_test import TITLES
from scorecard.editor.history import Fit, History, Step, labels_of
from scorecard.evaluation.cutoffs import cutoff_table
from scorecard.evaluation.holdout import HoldoutResult
from scorecard.findings import Finding
from scorecard.labels import Labels


def overview(history: History) -> dict[str, Any]:
    run, step, labels = history.fit.run, history.step, labels_of(history.fit.run)
    before = history.steps[max(history.place - 1, 0)]
    side, judged = run.judged
    order = [name for each in history.steps for name in each.points]
    # A refit ranks them anew, and a list that jumps about is hard to work down.
    characteristics = [
        {"label": labels[item.name]} | _characteristic(item, run.card, before.points.get(item.name, {}))
        for item in sorted(run.card.characteristics, key=lambda item: order.index(item.name))
    ]
    return {
        "version": history.version,
        "file": history.file.path.name,
        "unsaved": history.unsaved,
        "place": history.place,
        "steps": [{"done": each.done, "ginis": each.ginis} for each in history.steps],
        "freezing": _freezing(history),
        "samples": list(step.ginis),
        "cutoff": run.card.cutoff,
        "side": TITLES[side],
        "approval_rate": judged.figures["approval_rate"],
        "approved_bad_rate": judged.figures["approved_bad_rate"],
        "characteristics": characteristics,
        "findings": _findings(step, before, labels),
    }


def _characteristic(item: Characteristic, card: Card, before: dict[str, int]) -> dict[str, Any]:
    """Without the bins that no row is in and no setting speaks of."""
    columns = zip(item.bins.labels, item.points, card.population(item), item.falls_back, strict=True)
    bins = [
        {"label": label, "points": points, "before": before.get(label), "share": share}
        for label, points, share, falls_back in columns
        if not falls_back
    ]
    return {"name": item.name, "range": int(np.ptp(item.seen_points)), "bins": bins}


def _freezing(history: History) -> dict[str, float] | None:
    """What freezing alone did to each Gini, if the current step is the one that froze the card."""
    *earlier, last = history.steps[: history.place + 1]
    if not last.features or any(step.features for step in earlier):
        return None
    return {sample: gini - earlier[0].ginis[sample] for sample, gini in history.frozen.ginis.items()}


def _findings(step: Step, before: Step, labels: Labels) -> list[dict[str, Any]]:
    def identity(finding: Finding) -> tuple[str, str | None]:
        """Its figures move with every edit. Gates share a code, and each text starts with the gate's name."""
        return finding.code, finding.text.split()[0] if finding.code == "gate_failed" else finding.feature

    known = set(map(identity, before.findings))
    return [
        finding.to_dict()
        | {"label": finding.feature and labels[finding.feature], "new": identity(finding) not in known}
        for finding in step.findings
    ]


def candidates(fit: Fit) -> list[dict[str, Any]]:
    table, labels, screens = fit.evidence.table, labels_of(fit.run), fit.run.screening.features
    return [
        row
        | {"name": name, "label": labels[name], "barred": bool(screens[name].barred), "iv_test": screens[name].iv_test}
        for name, row in zip(table.index, _records(table), strict=True)
    ]


def cutoffs(run: HoldoutResult) -> dict[str, Any]:
    """Every whole score, so that the page can show a cut-off's effect while it is being moved."""
    counts = run.judged[1].counts
    scores = np.arange(min(counts.scores[0], run.card.cutoff), max(counts.scores[-1] + 1, run.card.cutoff) + 1)
    table = cutoff_table(run.card, counts, scores)[["cutoff", "pd", "approval_rate", "approved_bad_rate", "cost"]]
    return {"rows": _records(table), "scores": counts.scores, "good": counts.weight[:, 0], "bad": counts.weight[:, 1]}


def unsaved(history: History) -> dict[str, Any]:
    """The lines that Save would change, and the features that were edited by hand, with their reasons."""
    config, labels = history.config, labels_of(history.fit.run)
    text = history.file.text_for(config, history.cutoff_reason)
    lines = list(difflib.unified_diff(history.file.text.splitlines(), text.splitlines(), lineterm="", n=2))[2:]
    edited = dict.fromkeys(name for step in history.steps[: history.place + 1] for name in step.features)
    reasons = [{"name": name, "label": labels[name], "why": config.feature(name).why} for name in edited]
    if config.policy != history.file.config.policy:
        reasons.append({"name": None, "label": "The cut-off", "why": history.cutoff_reason})
    return {"lines": lines, "reasons": reasons, "text": text}


def _records(table: pd.DataFrame) -> list[dict[str, Any]]:
    return table.astype(object).where(table.notna(), None).to_dict("records")
