"""What a run's report says of the benchmark, segments and fair lending. Each is absent until it is configured."""

import json
from collections.abc import Iterator
from dataclasses import asdict
from functools import partial
from typing import Any

import pandas as pd

from scorecard.data.train_test import OUT_OF_TIME, TITLES
from scorecard.evaluation.alternatives import Alternative, Alternatives
from scorecard.evaluation.fairness import FOUR_FIFTHS
from scorecard.evaluation.groups import Groups
from scorecard.evaluation.holdout import HoldoutResult
from scorecard.evaluation.result import RunResult
from scorecard.report.benchmark import benchmark_headline, benchmark_section
from scorecard.report.columns import RATIO
from scorecard.report.content import Block, Section, Table, Text, Tone
from scorecard.report.groups import (
    EVIDENCE,
    SMALL,
    disparity_headline,
    disparity_summary,
    disparity_tables,
    segment_tables,
)
from scorecard.report.labelling import labels_of
from scorecard.report.plots import fairness
from scorecard.report.plots.drawing import Plot, short
from scorecard.report.plots.renderer import numbered
from scorecard.report.ratio_plots import ratio_plots


def _old_name(run: HoldoutResult) -> str:
    return run.settings.old_score or "the earlier card"


def _loans(run: HoldoutResult) -> str:
    return f"{TITLES[run.judged[0]]} loans"


def breakdowns_headline(run: HoldoutResult) -> list[str]:
    lines = [benchmark_headline(found, _old_name(run)) for found in list(run.benchmarks.values())[:1]]
    return [*lines, *disparity_headline(run.disparities)]


def breakdowns_summary(result: RunResult) -> dict[str, Any]:
    run, summary = result.development, dict[str, Any]()
    if run.benchmarks:
        side, first = next(iter(run.benchmarks.items()))
        later = run.benchmarks.get(OUT_OF_TIME)
        summary["benchmark"] = asdict(first) | {"sample": side, OUT_OF_TIME: later and asdict(later)}
    for groups in run.segments:
        cards = result.segment_cards.get(groups.column.name, {})
        summary.setdefault("segments", {})[groups.column.name] = {
            value: figures | {"own_card": asdict(cards[value]) if cards else None}
            for value, figures in groups.table.to_dict("index").items()
        }
    for disparity in run.disparities:
        search = result.alternatives.get(disparity.groups.column.name)
        summary.setdefault("fairness", {})[disparity.groups.column.name] = {
            **disparity_summary(disparity.table, disparity),
            "card": asdict(search.card) if search else None,
            "alternatives": [asdict(each) for each in search.found] if search else [],
        }
    return summary


def benchmark_sections(run: HoldoutResult) -> Iterator[Section]:
    if run.benchmarks:
        by_rows = {f"{TITLES[side].capitalize()} rows": found for side, found in run.benchmarks.items()}
        yield benchmark_section(by_rows, _old_name(run))


def segment_sections(result: RunResult) -> Iterator[Section]:
    run, blocks = result.development, list[Block]()
    for groups in run.segments:
        blocks += segment_tables(groups.table, groups, _loans(run))
        if groups.column.name in result.segment_cards:
            blocks.append(_own_cards(result, groups))
    if blocks:
        note = (
            "One card scores every segment. A segment's own card is fitted on its training rows, only to see whether "
            f"it would rank better. That p-value is DeLong's, adjusted for the number of segments. {SMALL}"
        )
        yield Section("Segments", "The card in each segment", note, blocks)


def _own_cards(result: RunResult, groups: Groups) -> Table:
    rows = [
        (groups.column.value_label(value), groups.table.at[value, "gini"], own.gini, own.gain, own.p_value, own.verdict)
        for value, own in result.segment_cards[groups.column.name].items()
    ]
    figures = ["Gini of the card", "Gini of its own card", "gain"]
    return Table(
        pd.DataFrame(rows, columns=["segment", *figures, "p_value", "its own card is"]),
        f"{groups.column.title}: a card for each segment",
        formats=dict.fromkeys(figures, RATIO),
        tones={"its own card is": {"better": Tone.CAUTION}},
    )


def fairness_sections(result: RunResult) -> Iterator[Section]:
    run, blocks = result.development, list[Block]()
    for disparity in run.disparities:
        blocks += disparity_tables(disparity.table, disparity, _loans(run))
        blocks += _alternatives(result, disparity.groups)
    if blocks:
        note = f"{EVIDENCE} Gaps are from the reference group, and a ratio under {FOUR_FIFTHS} is for review. {SMALL}"
        yield Section("Fairness", "Fair lending", note, blocks, list(fairness_plots(result)))


def _alternatives(result: RunResult, groups: Groups) -> Iterator[Block]:
    run, search = result.development, result.alternatives.get(groups.column.name)
    heading = f"{groups.column.title}: less discriminatory alternatives"
    if not search:
        yield Text(["There was no search, as the training rows have too few applicants of the groups."], heading)
        return
    if pd.isna(search.card.train_ratio):
        yield Text(["There was no search, as no training applicant of the reference group is approved."], heading)
        return
    if not search.found:
        reason = "no drop or swap of a characteristic raised it"
        if search.card.train_ratio >= 1:
            reason = "there is no shortfall to make up"
        elif set(run.card.features) <= set(run.settings.forced):
            reason = "no characteristic may be dropped, as all are forced or frozen"
        yield Text([f"On training rows the lowest ratio is {search.card.train_ratio:.2f}, and {reason}."], heading)
        return
    labels, side = labels_of(run.dataset), TITLES[run.judged[0]]
    rows = [
        (name, each.gini, each.ratio, each.train_ratio, "yes" if each.on_frontier else "no")
        for name, each in _named(search)
    ]
    figures = [f"Gini, {side} rows", f"ratio, {side} rows", "ratio in the search"]
    frame = pd.DataFrame(rows, columns=["card", *figures, "on the frontier"])
    for key in ("dropped", "added"):
        if any(names := [", ".join(labels[name] for name in getattr(each, key)) for _, each in _named(search)]):
            frame[key] = names
    yield Table(frame, f"{heading}, at equal approval", formats=dict.fromkeys(figures, RATIO))
    yield Text(
        [f"{name}: {_as_yaml(each)}" for name, each in _named(search)[1:]],
        "The settings that give each",
    )


def _as_yaml(alternative: Alternative) -> str:
    names = alternative.settings["selection.force"]
    force = ", ".join(name if _is_plain(name) else json.dumps(name, ensure_ascii=False) for name in names)
    return f"selection: {{force: [{force}], max_features: {alternative.settings['selection.max_features']}}}"


def _is_plain(name: str) -> bool:
    return name.isidentifier() and name.lower() != "null"


def _named(search: Alternatives) -> list[tuple[str, Alternative]]:
    return [("This card", search.card), *((f"Alternative {n}", each) for n, each in enumerate(search.found, 1))]


def fairness_plots(result: RunResult) -> dict[str, Plot]:
    run = result.development
    found = ratio_plots(run.disparities)
    for number, column in enumerate((each.groups.column for each in run.disparities), 1):
        search = result.alternatives.get(column.name)
        if search and search.found and pd.notna(search.card.ratio):
            cards = [
                (name.removeprefix("Alternative "), each.ratio, each.gini, each.on_frontier)
                for name, each in _named(search)
            ]
            title = f"Alternatives on {TITLES[run.judged[0]]} rows: {short(column.title)}"
            draw = partial(fairness.frontier, title=title, cards=cards, limit=FOUR_FIFTHS)
            found[numbered("alternatives", number, column.name)] = Plot(draw)
    return found
