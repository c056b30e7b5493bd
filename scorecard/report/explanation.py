"""One applicant's score in plain words."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from scorecard.card.card import Card
from scorecard.card.policy import RULE_HOLDS
from scorecard.card.reasons import REASONS
from scorecard.labels import one_line
from scorecard.wording import counted

_HEADINGS = ("Characteristic", "Value", "Bin", "Points", "Average", "Best", "Below best")
_TEXT_COLUMNS = 3
_WIDEST = 40


def explanation(card: Card, result: Mapping[str, Any], codes: Sequence[int], values: Sequence[str]) -> Iterator[str]:
    """`result` is the applicant's row of scores. `codes` are for each characteristic and then each rule."""
    if result["score"] is None:
        yield "No score, since a value can't be used."
    else:
        grade = f", grade {result['grade']}" if card.grades else ""
        yield f"Score {result['score']}, PD {result['pd']:.2%}{grade}: {result['decision']}."
        yield from _distance(card, result["score"], codes[len(card.characteristics) :])
    yield ""
    yield from _aligned([_HEADINGS, *_points(card, result["score"], codes, values)])
    if reasons := [result[name] for name in REASONS if result[name]]:
        yield from ("", "Reasons:", *(f"{rank}. {reason}" for rank, reason in enumerate(reasons, 1)))
    if result["flags"]:
        yield from ("", f"Flags: {result['flags']}")


def _distance(card: Card, score: int, rule_codes: Sequence[int]) -> Iterator[str]:
    if score < card.cutoff:
        yield f"That is {counted(card.cutoff - score, 'point')} short of the cut-off of {card.cutoff}."
    else:
        yield f"That meets the cut-off of {card.cutoff}, with {counted(score - card.cutoff, 'point')} to spare."
    if card.policy and card.policy.refer and score < card.cutoff:
        yield f"The refer band starts at {card.cutoff - card.policy.refer}."
    for rule, code in zip(card.knock_outs, rule_codes, strict=True):
        if code == RULE_HOLDS:
            yield f"The rule {rule.name} ({rule.expression}) declines at any score."


def _points(card: Card, score: int | None, codes: Sequence[int], values: Sequence[str]) -> Iterator[tuple[str, ...]]:
    averages = [float(np.dot(card.population(item), item.points)) for item in card.characteristics]
    bests = [max(item.possible_points) for item in card.characteristics]

    def figures(points: int | None, average: float, best: int) -> tuple[str, ...]:
        own, below = ("", "") if points is None else (str(points), str(best - points))
        return own, f"{average:.1f}", str(best), below

    for item, code, value, average, best in zip(card.characteristics, codes, values, averages, bests, strict=False):
        label, points = (item.bins.labels[code], item.points[code]) if code < item.bins.size else ("no score", None)
        yield card.label(item.name), value, label, *figures(points, average, best)
    yield "Total", "", "", *figures(score, sum(averages), sum(bests))


def _aligned(rows: list[tuple[str, ...]]) -> Iterator[str]:
    rows = [tuple(_shortened(cell) for cell in row) for row in rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = [
            cell.ljust(width) if place < _TEXT_COLUMNS else cell.rjust(width)
            for place, (cell, width) in enumerate(zip(row, widths, strict=True))
        ]
        yield "  ".join(cells).rstrip()


def _shortened(cell: str) -> str:
    text = one_line(cell)
    return text if len(text) <= _WIDEST else text[: _WIDEST - 3] + "..."
