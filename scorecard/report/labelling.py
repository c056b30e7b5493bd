"""Columns' labels in place of their names, in every table of a report."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from scorecard.card.card import Card
from scorecard.data.load import Dataset
from scorecard.evaluation.changes import Change
from scorecard.labels import Labels
from scorecard.report.content import Block, Panel, Section, Table

# The keys of the tables' columns that name a feature. One headed "column" keeps the name that the data has.
_NAMING_A_FEATURE = ("feature", "characteristic", "substitute")


def card_labels(card: Card) -> Labels:
    return Labels({name: each.label for name, each in card.labels.items()})


def labels_of(dataset: Dataset) -> Labels:
    return Labels({name: dataset.settings.feature(name).label for name in dataset.table.kinds})


def labelled(parts: Iterable[Section | Card], labels: Labels) -> Iterator[Section | Card]:
    return (labelled_section(part, labels) if isinstance(part, Section) else part for part in parts)


def labelled_section(section: Section, labels: Labels) -> Section:
    return replace(section, blocks=[_block(block, labels) for block in section.blocks]) if labels else section


def _block(block: Block, labels: Labels) -> Block:
    if isinstance(block, Panel):
        return replace(block, table=replace(block.table, heading=labels[block.table.heading]))
    if isinstance(block, Table):
        frame = block.frame
        columns = {key: [labels[name] for name in frame[key]] for key in _NAMING_A_FEATURE if key in frame}
        if tuple(frame.columns[: len(Change._fields)]) == Change._fields:
            columns["item"] = [_changed_item(item, labels) for item in frame["item"]]
        return replace(block, frame=frame.assign(**columns))
    return block


def _changed_item(item: str, labels: Labels) -> str:
    """What changed may be a feature, or a feature and its bin after a colon."""
    name, colon, bin_name = item.partition(": ")
    return labels.get(item) or labels[name] + colon + bin_name
