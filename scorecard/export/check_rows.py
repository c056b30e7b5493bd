"""Rows that try every rule of a card, with the scores that a deployment must give them."""

import csv
import math
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd

from scorecard.binning.bins import MISSING
from scorecard.binning.rules import COMPARISONS, Rule
from scorecard.card.card import Card
from scorecard.card.characteristic import Characteristic
from scorecard.data.parsing.arrow import cell_text
from scorecard.export.check_inputs import derived_cases, passing_rules, usual_input
from scorecard.export.formulas import looks_like_formula
from scorecard.export.values import is_whole, missing_code_rules, number_bin, thresholds, unused_name
from scorecard.labels import number_label
from scorecard.options import ReadOptions

Value = float | str | None
Case = tuple[str, Value]
"""What a row tries, and the value that tries it."""

_ROLES = ("cut", "min", "max", "special code", "missing code")


def check_rows(card: Card) -> pd.DataFrame:
    """Make rows that try every rule of a card, to check a deployment with.

    Parameters
    ----------
    card : Card
        The card to export.

    Returns
    -------
    DataFrame
        test_case, the card's `columns`, and what each output should be: expected_score, expected_pd and so on.
        A row tries one rule on a usual applicant.

    Examples
    --------
    >>> from scorecard.export.check_rows import check_rows
    >>> check_rows(card)["test_case"][0]
    'usual applicant'
    """
    usual, start = usual_applicant(card), _valid_applicant(card)
    cases, rows = ["usual applicant", "every value missing"], [usual, dict.fromkeys(usual)]
    for item in card.scorer.items_and_rules:
        for case, changes in _cases(card, item, start):
            cases.append(_inert(f"{item.name}: {case}"))
            rows.append(usual | changes)
    kinds = {column.name: column.kind for column in card.scorer.deriver.raw}
    kinds |= {item.name: item.bins.kind for item in card.characteristics}
    frame = pd.DataFrame({name: _column(kinds[name], [row[name] for row in rows]) for name in card.columns})
    expected = card.score(frame, reasons=True).drop(columns="flags")
    if card.reading.id and card.reading.id not in frame:
        frame.insert(0, card.reading.id, range(1, len(frame) + 1))
    frame.insert(0, unused_name("test_case", frame.columns), cases)
    for name, values in expected.items():
        is_text = name not in ("score", "pd")
        frame[unused_name(f"expected_{name}", frame.columns)] = (
            _column("categorical", list(values)) if is_text else values
        )
    return frame


def write_check_rows(rows: pd.DataFrame, path: Path) -> None:
    """As UTF-8 CSV. Whole numbers have no .0, so that they load into integer columns."""
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(map(_inert, rows.columns))
        writer.writerows(map(cell_text, row) for row in rows.itertuples(index=False, name=None))


def usual_applicant(card: Card) -> dict[str, Value]:
    """A valid value for each column that the card reads, such that no knock-out rule hides what the score decides."""
    return passing_rules(card, _valid_applicant(card))


def _valid_applicant(card: Card) -> dict[str, Value]:
    inputs = {column.name: usual_input(card, column) for column in card.scorer.deriver.raw}
    return inputs | {item.name: usual_value(item, card.reading) for item in card.characteristics if not item.made_from}


def usual_value(item: Characteristic, reading: ReadOptions) -> Value:
    """A valid value in the fullest ordinary bin."""
    fullest = item.counts[item.bins.ordinary].sum(axis=1)
    if not len(fullest):
        return None
    code = item.bins.ordinary.start + int(np.argmax(fullest))
    if item.bins.kind == "categorical":
        return item.bins.groups[code - item.bins.ordinary.start][0]
    numbers = [value for _, value in _number_cases(item, reading) if isinstance(value, float)]
    return next((value for value in numbers if number_bin(item, reading, value) == code), None)


def _inert(text: str) -> str:
    """A spreadsheet takes text after a space for text. Scoring ignores the space, as it would not an apostrophe."""
    return f" {text}" if looks_like_formula(text) else text


def _cases(card: Card, item: Characteristic, usual: dict[str, Value]) -> Iterator[tuple[str, dict[str, Value]]]:
    if item.made_from:
        return derived_cases(card, item, usual)
    cases = (_number_cases if item.bins.kind == "numeric" else _category_cases)(item, card.reading)
    return ((case, {item.name: value}) for case, value in cases)


def _column(kind: str, values: list[Value]) -> pd.Series:
    if kind == "numeric":
        return pd.Series(values, dtype=float)
    return pd.Series([_inert(value) if isinstance(value, str) else None for value in values], dtype=object)


def _role(rule: Rule) -> str:
    if rule.when == "equals":
        return "missing code" if rule.bin == MISSING else "special code"
    if rule.bin is None:
        return "min" if rule.when == "below" else "max"
    return "cut"


def _number_cases(item: Characteristic, reading: ReadOptions) -> Iterator[Case]:
    rules = [rule for rule in (*item.rules, *missing_code_rules(reading)) if rule.when in COMPARISONS]
    points = sorted(((_role(rule), rule.value) for rule in rules), key=lambda point: _ROLES.index(point[0]))
    step = _step(thresholds(item, reading))
    for role, point in points:
        name = f"{role} {number_label(point)}"
        yield f"on {name}", point
        if math.isfinite(point):
            exact = Decimal(number_label(point))
            # Spreadsheets keep 15 digits, so the difference must show well within them.
            gap = max(step, Decimal(10) ** (exact.adjusted() - 11)) if point else step
            yield f"below {name}", float(exact - gap)
            yield f"above {name}", float(exact + gap)
    if not points:
        yield "any number", 0.0
    yield "missing", None


def _step(points: list[float]) -> Decimal:
    """1 among whole numbers, which may live in an integer column. Otherwise a digit finer than any of the points."""
    places = max((-int(Decimal(repr(x)).as_tuple().exponent) for x in points if math.isfinite(x) and x % 1), default=-1)
    return Decimal(10) ** -(places + 1)


def _category_cases(item: Characteristic, reading: ReadOptions) -> Iterator[Case]:
    levels = item.bins.level_bins
    for level, code in levels.items():
        yield "special code" if code < item.bins.ordinary.start else "category", level
    yield "missing", None
    known = {*levels, *reading.missing}
    # Categories that are all whole numbers may live in an integer column, which could take no other text.
    whole = all(map(is_whole, levels))
    for token in reading.missing:
        if is_whole(token) or not whole:
            yield "missing code", token
    unseen = (str(number) if whole else f"unseen{number or ''}" for number in range(len(known) + 1))
    yield "unseen", next(level for level in unseen if level not in known)
    recased = (level.swapcase() for level in levels if level.isascii() and level.lower() not in ("true", "false"))
    if other_case := next((level for level in recased if level not in known), None):
        yield "unseen, a category in another case", other_case
