"""Which rows are bad, which are good, and which have no outcome."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from scorecard.columns import Mask
from scorecard.data.parsing.categories import parse_categories
from scorecard.data.parsing.numbers import NO_VALUE
from scorecard.options import Target
from scorecard.wording import listed

_VALUES_KEPT = 50


@dataclass(frozen=True)
class Outcomes:
    """A row that is none of bad, good and blank has some other value. `found` counts the commonest values."""

    bad: Mask
    good: Mask
    blank: Mask
    found: Counter[str]


def outcome_key(label: str) -> str:
    """Outcomes match whatever their case, true matches 1, and so does 1,0."""
    key = re.sub(r"^(-?[0-9]+),0+$", r"\1", label.casefold())
    return {"true": "1", "false": "0"}.get(key, key)


def _blank_keys(target: Target) -> set[str]:
    """Among outcomes that are words, None is one too: arrears may be none, late or default."""
    words = any(outcome_key(label)[:1].isalpha() for label in target.bad)
    return set(NO_VALUE) - {"none"} if words else set(NO_VALUE)


def read_outcomes(raw: pa.Array, target: Target, missing: tuple[str, ...] = ()) -> Outcomes:
    text = parse_categories(raw, missing)
    labels = text.levels.to_pylist()
    bad, good = set(map(outcome_key, target.bad)), set(map(outcome_key, target.good or ()))
    keys = [*map(outcome_key, labels), ""]
    rows = text.rows_by_level()
    found = Counter({labels[level]: int(rows[level]) for level in np.argsort(-rows)[:_VALUES_KEPT] if rows[level]})

    def among(chosen: set[str]) -> Mask:
        return np.array([key in chosen for key in keys]).take(text.codes)

    return Outcomes(among(bad), among(good), among(_blank_keys(target) - bad - good), found)


def with_good(target: Target, found: Counter[str]) -> Target:
    """Where `good` is not given, it is the commonest value that is neither bad nor blank."""
    taken = {*map(outcome_key, target.bad), *_blank_keys(target)}
    others = sorted((-rows, label) for label, rows in found.items() if outcome_key(label) not in taken)
    return target if target.good or not others else target.model_copy(update={"good": (others[0][1],)})


def describe(found: Counter[str]) -> str:
    return listed((f"{label} ({rows:,})" for label, rows in found.most_common()), 12) or "none"
