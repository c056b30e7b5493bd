"""A first config for a new file, from a profile of its columns."""

import re
from dataclasses import dataclass
from enum import Enum
from typing import Any

import numpy as np

from scorecard.columns import Column, Text
from scorecard.config.writing import as_yaml
from scorecard.data.id_names import BORROWER_NAME, ID_NAME
from scorecard.data.load import Dataset
from scorecard.data.parsing.dates import distinct_days, find_format, parse_dates
from scorecard.data.parsing.type_stats import FEW_VALUES
from scorecard.data.sample import sample
from scorecard.data.sources.base import UNNAMED, Source
from scorecard.data.table import Chunk
from scorecard.errors import DataError
from scorecard.screening.counting import Profile, profile
from scorecard.screening.screen import sample_rows
from scorecard.starter.weights import WeightGuess, guess_weight
from scorecard.wording import listed

# Past this many columns, only those that need a setting are listed.
_LISTED_IN_FULL = 60
_MOST_CODES = 12
_APPLICATION_DATE = re.compile(r"appl|open|orig|issue|start|book|creat|snapshot|obs", re.IGNORECASE)
_QUANTITY = re.compile(
    r"num|count(?!r|y)|cnt|times|days|months|mths|years|yrs|children|depend[ae]nts|inq|delinq|derog|(^|_)(n|nb|no)_",
    re.IGNORECASE,
)
_OPTIONS = """
# Uncomment what you need. The values shown for selection and model are the defaults.
# selection: {max_features: 12, max_correlation: 0.8}
# model: {method: joint, max_bins: 8}  # or method: woe
# evaluation: {costs: {accept_bad: 5, reject_good: 1}}  # what each mistake costs; sets the cut-off
# gates: {min_gini: 0.3}  # a run that fails a gate exits 4
"""


class _Doubt(Enum):
    """A guess about a column that may be wrong, in the words of the config and the terminal."""

    IDENTIFIER = "looks like an identifier, so it stays out of the card"
    SPECIAL = "the values under special look like codes, not amounts; remove any that are real"
    PADDED = "numbers with leading zeros, read as codes; for counts or amounts set type: numeric"
    MIXED = "numbers and words, read as categories; for amounts set type: numeric and list the words under data.missing"
    SMALL_NUMBERS = "a few small whole numbers, read as amounts; for codes set type: categorical"
    MAYBE_WEIGHT = "read as a feature; if it says how many loans a row stands for, move it to data.weight"
    UNUSED_WEIGHT = (
        "excluded, since it looks like a weight or follows the outcome; data.weight takes one with no blanks"
    )


@dataclass(frozen=True)
class Starter:
    """The text of a first config. `notes` are the guesses that the analyst should check."""

    text: str
    notes: list[str]


def starter_config(source: Source, dataset: Dataset, origin: dict[str, Any], output: str) -> Starter:
    """`origin` is the setting under `data` that names the file or query."""
    settings, names = dataset.plan.settings, list(dataset.table.kinds)
    rows = sample(dataset.table, names, sample_rows(len(names)))
    profiles = {name: profile(name, rows, settings, set()) for name in names}
    data = {**origin, **settings.data.model_dump(mode="json", exclude_defaults=True)}
    lines = ["# Written by `scorecard init`. Check the guesses below, then give this file to `scorecard run`.", "data:"]
    lines += [f"  {_entry(key, value)}" for key, value in data.items()]
    notes = []
    if identifier := None if settings.data.id else _likely_id(profiles):
        about = "looks like an id; rows that share one stay on one side of the split"
        lines.append(f"  {_entry('id', identifier)}  # {about}")
        notes.append(f"{identifier}: {about}")
        del profiles[identifier]
    # Settings for a column show that the analyst means it as a feature.
    unset = [name for name in profiles if name not in settings.features]
    weights = guess_weight(dataset.table, rows, unset, wanted=not settings.data.weight)
    if weights.weight:
        about = "looks like a sampling weight; if it is not, remove data.weight"
        lines.append(f"  {_entry('weight', weights.weight)}  # {about}")
        notes.append(f"{weights.weight}: {about}")
        del profiles[weights.weight]
    dates = [name for name, kind in dataset.plan.types.items() if kind == "date"]
    if dates and not settings.data.date:
        date = next((name for name in dates if _APPLICATION_DATE.search(name)), dates[0])
        dates.remove(date)
        date_lines, about = _date_lines(source, date, settings.data.missing, settings.data.date_format)
        lines += date_lines
        notes.append(f"{date}: {about}")
    if dates:
        notes.append(f"{listed(dates)}: read as dates, which are no candidates")
        lines.append(f"  # {notes[-1]}")
    target = settings.target.model_dump(mode="json", exclude_none=True)
    target = {key: value[0] if isinstance(value, list) and len(value) == 1 else value for key, value in target.items()}
    lines += [
        "",
        f"{_entry('target', target)}  # {dataset.split_keys.bad.mean():.1%} of {len(dataset.table):,} rows are bad",
        "",
    ]
    doubts = {name: _doubts(name, dataset, rows, found, weights) for name, found in profiles.items()}
    lines += _feature_lines(dataset, profiles, doubts)
    for doubt in _Doubt:
        if columns := [name for name in doubts if doubt in doubts[name]]:
            notes.append(f"{listed(columns)}: {doubt.value}")
    return Starter("\n".join([*lines, _OPTIONS, _entry("output", output), ""]), notes)


def _entry(key: str, value: Any) -> str:
    """One line of YAML, with whatever quotes the text needs."""
    return f"{_inline(key)}: {_inline(value)}"


def _inline(value: Any) -> str:
    return as_yaml([value], inline=True).strip()[1:-1]


def _likely_id(profiles: dict[str, Profile]) -> str | None:
    """Among the screen's identifiers: one named as a borrower's id, failing that as any id, and else the first."""
    identifiers = [name for name in profiles if profiles[name].identifier and not name.startswith(UNNAMED)]
    named = [name for name in identifiers if ID_NAME.search(name)]
    return next(iter([*filter(BORROWER_NAME.search, named), *named, *identifiers]), None)


def _date_lines(source: Source, name: str, missing: tuple[str, ...], given: str | None) -> tuple[list[str], str]:
    """The config's lines, and a note. The date is set only if every value reads without a guess, so that it runs."""
    entry = _entry("date", name)
    try:
        form = find_format(
            name, set().union(*(distinct_days(batch.column(name), missing) for batch in source.batches([name]))), given
        )
    except DataError:
        about = "day and month are ambiguous; to use it, uncomment data.date and data.date_format"
        return [f"  # {entry}  # {about}", '  # date_format: "%d/%m/%Y"  # or "%m/%d/%Y"'], about
    if any(len(parse_dates(batch.column(name), form, missing).strays) for batch in source.batches([name])):
        about = "some values are not dates; to use it, mend them or set data.date_format, then uncomment data.date"
        return [f"  # {entry}  # {about}"], about
    about = "looks like the date of application; evaluation.test_from makes the test set out-of-time"
    return [f"  {entry}  # {about}"], about


def _doubts(name: str, dataset: Dataset, rows: Chunk, found: Profile, weights: WeightGuess) -> list[_Doubt]:
    if name in weights.excluded:
        return [_Doubt.UNUSED_WEIGHT]
    if found.identifier:
        return [_Doubt.IDENTIFIER]
    type_stats, guessed = dataset.type_stats[name], not dataset.plan.settings.feature(name).kind
    as_categories = guessed and dataset.table.kinds[name] == "categorical"
    mostly_numbers = type_stats.numbers > type_stats.words
    applies = {
        _Doubt.SPECIAL: bool(found.codes),
        _Doubt.PADDED: as_categories and type_stats.codes and mostly_numbers,
        _Doubt.MIXED: as_categories and type_stats.words > 0 and (mostly_numbers or len(type_stats.distinct) > 1),
        _Doubt.SMALL_NUMBERS: guessed and not _QUANTITY.search(name) and _may_be_codes(rows.read(name), found.codes),
        _Doubt.MAYBE_WEIGHT: name in weights.doubtful,
    }
    return [doubt for doubt in applies if applies[doubt]]


def _may_be_codes(column: Column, special: list[float]) -> bool:
    """With two values the type makes no difference."""
    if isinstance(column, Text):
        return False
    values = np.setdiff1d(column[~np.isnan(column)], special)
    return 2 < len(values) <= _MOST_CODES and bool(np.all((values == np.rint(values)) & (abs(values) <= FEW_VALUES)))


def _feature_lines(dataset: Dataset, profiles: dict[str, Profile], doubts: dict[str, list[_Doubt]]) -> list[str]:
    lines = []
    for name, found in profiles.items():
        given = dataset.plan.settings.feature(name).model_dump(mode="json", exclude_defaults=True)
        settings: dict[str, Any] = {"type": dataset.table.kinds[name], **given}
        if _Doubt.SPECIAL in doubts[name]:
            settings["special"] = [*given.get("special", ()), *found.codes]
        if _Doubt.UNUSED_WEIGHT in doubts[name]:
            settings["exclude"] = "a weight, not a characteristic"
        note = "".join(f"  # {doubt.value}" for doubt in doubts[name])
        if note or given or len(profiles) <= _LISTED_IN_FULL:
            lines.append(f"  {_entry(name, settings)}{note}")
    about = '# Every other column is a candidate. Add exclude: "why" to any that must not be used, such as sex or race.'
    return [about, "features:", *lines]
