"""`document.json`: what the model document says, as a run saves it for `scorecard document` to lay out."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import fields, replace
from enum import Enum
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from scorecard.errors import ConfigError
from scorecard.report.content import (
    BarChart,
    Block,
    LineChart,
    ModelDocument,
    Panel,
    Section,
    Table,
    Text,
    Tone,
    Topic,
)

FILE, FORMAT = "document.json", 1
# A longer table is for filtering and not for reading. No table of the card itself is cut.
_MOST_ROWS = 150
_CLASSES = {each.__name__: each for each in (ModelDocument, Section, Text, Table, Panel, BarChart, LineChart)}
_ENUMS: dict[str, Any] = {"Tone": Tone, "Topic": Topic}


def save_document(document: ModelDocument, folder: Path) -> None:
    content = {"format": FORMAT, "document": _encoded(shortened(document))}
    (folder / FILE).write_text(json.dumps(content), encoding="ascii")


def shortened(document: ModelDocument) -> ModelDocument:
    return replace(document, sections=[_shortened(section) for section in document.sections])


def load_document(folder: Path) -> ModelDocument:
    path, rerun = folder / FILE, "Run `scorecard run` on its config again, and give the new run folder."
    if not path.is_file():
        raise ConfigError(f"{folder} has no {FILE}, which the model document is made from. {rerun}")
    try:
        content = json.loads(path.read_bytes())
        version = content["format"]
        document = _decoded(content["document"]) if version == FORMAT else None
    except (ValueError, KeyError, TypeError):
        version, document = FORMAT, None
    if version != FORMAT:
        raise ConfigError(f"{path} is from another release of credit-scorecard. {rerun}")
    if not isinstance(document, ModelDocument):
        raise ConfigError(f"{path} is damaged. {rerun}")
    return document


def _shortened(section: Section) -> Section:
    if section.topic not in (Topic.SUMMARY, Topic.DATA, Topic.SELECTION):
        return section
    blocks: list[Block] = []
    for block in section.blocks:
        if isinstance(block, Table) and (rows := len(block.frame)) > _MOST_ROWS:
            rest = f"The sheet {section.name}" if section.name else "The workbook"
            cut = f"These are the first {_MOST_ROWS} of {rows:,} rows. {rest} has the rest."
            blocks += [replace(block, frame=block.frame.iloc[:_MOST_ROWS]), Text([cut])]
        else:
            blocks.append(block)
    return replace(section, blocks=blocks)


def _encoded(item: Any) -> Any:
    """Whatever JSON has no type for becomes an object with one key, which names its kind."""
    if isinstance(item, np.generic):
        return item.item()
    if item is None or isinstance(item, str | int | float):
        return item
    if isinstance(item, Enum):
        return {type(item).__name__: item.name}
    if isinstance(item, pd.DataFrame):
        return {"Frame": [[str(key), _encoded(series.tolist())] for key, series in item.items()]}
    if isinstance(item, Mapping):
        return {"Mapping": [[key, _encoded(value)] for key, value in item.items()]}
    if isinstance(item, Sequence | np.ndarray | pd.Series):
        return [_encoded(each) for each in item]
    if type(item).__name__ in _CLASSES:
        return {type(item).__name__: {each.name: _encoded(getattr(item, each.name)) for each in fields(item)}}
    return None if pd.isna(item) else str(item)


def _decoded(item: Any) -> Any:
    if isinstance(item, list):
        return [_decoded(each) for each in item]
    if not isinstance(item, dict):
        return item
    ((kind, content),) = item.items()
    if kind in _ENUMS:
        return _ENUMS[kind][content]
    if kind == "Frame":
        return pd.concat([pd.Series(values, name=key, dtype=object) for key, values in content], axis=1)
    if kind == "Mapping":
        return {key: _decoded(value) for key, value in content}
    return _CLASSES[kind](**{name: _decoded(value) for name, value in dict(content).items()})
