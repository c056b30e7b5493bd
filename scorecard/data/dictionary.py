"""Labels for columns and their values: from the data file itself, from a dictionary file, and from the config."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from python_calamine import CalamineError, CalamineWorkbook

from scorecard.config.data import Data
from scorecard.config.features import Feature
from scorecard.config.settings import Settings
from scorecard.data.parsing.arrow import cell_text
from scorecard.data.sources.base import Source
from scorecard.data.sources.header import find_header
from scorecard.data.sources.opening import open_source
from scorecard.errors import ConfigError, DataError
from scorecard.findings import Finding
from scorecard.labels import category_label, name_key, one_line
from scorecard.limits import MAX_TITLE_ROWS
from scorecard.options import ReadOptions
from scorecard.wording import counted, listed, shown, suggestion

_NOUNS = ("column", "variable", "field", "feature", "attribute", "characteristic")
# The headings that people give each part of a dictionary, the most telling first.
_NAME = (*_NOUNS, *(f"{noun} name" for noun in _NOUNS), "name")
_LABEL = ("label", *(f"{noun} label" for noun in _NOUNS), "display name", "business name", "title", "description")
_LABEL += (*(f"{noun} description" for noun in _NOUNS), "definition", "meaning")
_VALUE = ("value", "code", "level", "category")
_VALUE_LABEL = ("value label", "code label", "value description", "code description", "value meaning", "meaning")
_VALUE_LIST = ("value labels", "values", "codes", "labels", "levels", "categories", "coding", "allowed values")
# In "1 = owner; 2 = tenant", a separator counts only before the next code, so that a label may hold one.
_CODE = r"[^=:;,|\n]*[^=:;,|\n<>\s]"
_PAIR = re.compile(rf"\s*({_CODE})\s*[=:]\s*(.+)", re.DOTALL)
_BETWEEN_PAIRS = re.compile(rf"[;|\n](?=\s*{_CODE}\s*[=:])|,(?=\s*[^=:;,|<>\s]+\s*[=:])")
_MOST_COMPARED = 100

Row = Sequence[str]


@dataclass
class ColumnLabels:
    """What a column is called, and what each of its values is."""

    label: str | None = None
    values: dict[str, str] = field(default_factory=dict)
    name: str = ""
    """The column as the dictionary file spells it."""


Dictionary = dict[str, ColumnLabels]
"""By each column's `name_key`."""


def read_dictionary(source: Source, settings: Settings) -> Dictionary:
    """The labels that the data file carries, under those of the file that `data.dictionary` names."""
    found: Dictionary = {}
    for name in source.names:
        if name in source.labels or name in source.value_labels:
            values = {
                value: text for value, label in source.value_labels.get(name, {}).items() if (text := one_line(label))
            }
            found[name_key(name)] = ColumnLabels(one_line(source.labels.get(name, "")) or None, values)
    if isinstance(settings.data, Data) and (path := settings.data.dictionary):
        for key, given in _from_file(
            path, [*source.names, *settings.derived, *settings.features], settings.data.encoding
        ).items():
            own = found.get(key, ColumnLabels())
            found[key] = ColumnLabels(given.label or own.label, own.values | given.values, given.name)
    return found


def dictionary_findings(dictionary: Dictionary, source: Source, settings: Settings) -> Iterator[Finding]:
    """A note on entries that name no column. Those that are near the name of a column with no label come first."""
    columns = {name_key(name): name for name in (*source.names, *settings.derived)}
    unused = [entry.name for key, entry in dictionary.items() if key not in columns and entry.name]
    unlabelled = [name for key, name in columns.items() if key not in dictionary]
    # A dictionary for a whole warehouse has too many entries to compare each with every column.
    hints = {name: suggestion(name, unlabelled) for name in unused[:_MOST_COMPARED]}
    if unused:
        unused.sort(key=lambda name: not hints.get(name))
        text = f"The dictionary labels {counted(len(unused), 'column')} that the data lacks: {listed(unused, 5)}."
        yield Finding("label_unused", text + hints[unused[0]])


def with_labels(features: Mapping[str, Feature], dictionary: Dictionary, names: Iterable[str]) -> dict[str, Feature]:
    """The config's features, with the dictionary's labels for these columns wherever the config gives none."""
    found = dict(features)
    for name in names:
        if known := dictionary.get(name_key(name)):
            own = features.get(name, Feature())
            found[name] = own.model_copy(
                update={"label": own.label or known.label, "labels": known.values | own.labels}
            )
    return found


def _from_file(path: Path, columns: Sequence[str], encoding: str) -> Dictionary:
    keys = set(map(name_key, columns))
    try:
        entries = [entry for table in _tables(path, encoding) for entry in _entries(table, keys)]
    except DataError as error:
        raise ConfigError(f"data.dictionary: {error}") from None
    found: Dictionary = {}
    for name, value, label in entries:
        column = found.setdefault(name_key(name), ColumnLabels(name=name))
        if value is None:
            earlier = column.label = column.label or label
        else:
            earlier = column.values.setdefault(value, label)
        if earlier != label and name_key(name) in keys:
            subject = name if value is None else f"the value {value} of {name}"
            raise ConfigError(f"{path.name} gives {subject} two labels, {shown(earlier)} and {shown(label)}. Keep one.")
    if not found.keys() & keys:
        raise ConfigError(
            f"{path.name} has no label for any column of the data ({listed(columns, 4)}). A dictionary needs the "
            "headings column and label, and for codes also value."
        )
    return found


def _tables(path: Path, encoding: str) -> Iterator[list[Row]]:
    """Each starts with its header. A workbook may have the columns on one sheet and the codes on another."""
    headings = [*_NAME, *_LABEL, *_VALUE]
    if path.suffix.lower() in (".xlsx", ".xlsm", ".xls", ".xlsb", ".ods") and path.is_file():
        yield from _sheets(path, headings)
        return
    try:
        yield _rows(open_source(path, ReadOptions(), headings))
    except DataError:  # it may have been saved by the same program as the data
        yield _rows(open_source(path, ReadOptions(encoding=encoding), headings))


def _sheets(path: Path, headings: Sequence[str]) -> Iterator[list[Row]]:
    """Cell by cell, since a table of loans may not have the merged cells and cover sheets that a dictionary has."""
    try:
        with CalamineWorkbook.from_path(path) as workbook:
            sheets = [
                workbook.get_sheet_by_name(name, load_merged_cells=False).to_python() for name in workbook.sheet_names
            ]
    except (CalamineError, OSError) as error:
        raise DataError(f"Can't read {path} as a workbook: {error}.") from None
    for sheet in sheets:
        rows = [[cell_text(cell) or "" for cell in row] for row in sheet]
        if header := find_header(rows[:MAX_TITLE_ROWS], headings):
            yield list(rows[header.row :])


def _rows(source: Source) -> list[Row]:
    rows: list[Row] = [source.names]
    for batch in source.batches(source.names):
        columns = ([cell_text(cell) or "" for cell in batch.column(name).to_pylist()] for name in source.names)
        rows += zip(*columns, strict=True)
    return rows


def _entries(table: list[Row], keys: set[str]) -> Iterator[tuple[str, str | None, str]]:
    """Each is a column's name, a value or None for the column itself, and the label."""
    header, *rows = table
    headings = {name_key(re.sub(r"[_-]", " ", cell)): place for place, cell in enumerate(header)}
    matches = [len(keys & set(map(name_key, cells))) for cells in zip(*table, strict=True)]
    if not any(matches):
        return
    # A label may equal its column's name, so the contents decide only where no heading does.
    named = [headings[each] for each in _NAME if each in headings and matches[headings[each]]]
    name_at = max(named or range(len(header)), key=matches.__getitem__)
    taken = {name_at}

    def place_of(choices: Sequence[str]) -> int | None:
        place = next((headings[each] for each in choices if each in headings and headings[each] not in taken), None)
        taken.update(() if place is None else [place])
        return place

    value_at = place_of(_VALUE)
    value_label_at = None if value_at is None else place_of(_VALUE_LABEL)
    label_at = place_of(_LABEL)
    list_at = place_of(_VALUE_LIST)
    if len(header) == 2 and len(taken) == 1:
        label_at = 1 - name_at
        if not named and name_key(header[name_at]) in keys:  # there is no header
            rows = table
    name = ""
    for row in rows:
        value, value_label, label, pairs = (
            "" if place is None else row[place].strip() for place in (value_at, value_label_at, label_at, list_at)
        )
        if not (row[name_at].strip() or value or pairs):
            continue
        name = row[name_at].strip() or name  # a name is often written only on the first of its rows
        if value and value_label_at is None and _PAIR.fullmatch(value):
            value, pairs = "", value
        elif value and value_label_at is None:
            label, value_label = "", label
        elif value_label and not value:
            label = label or value_label
        if label:
            yield name, None, one_line(label)
        if value and value_label:
            yield name, category_label(value), one_line(value_label)
        for pair in filter(None, map(_PAIR.fullmatch, _BETWEEN_PAIRS.split(pairs))):
            yield name, category_label(pair[1].strip("'\" ")), one_line(pair[2]).rstrip(";,|")
