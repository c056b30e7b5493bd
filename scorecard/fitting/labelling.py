"""Giving a fitted card the labels of its columns, and its bins the names that people would use."""

from scorecard.card.card import Card
from scorecard.card.column_labels import ColumnLabels
from scorecard.config.settings import Settings
from scorecard.data.table import Chunk


def labelled(card: Card, sample: Chunk, settings: Settings) -> Card:
    """`sample` has training rows of the card's characteristics."""
    items = []
    for item in card.characteristics:
        bins = item.bins.named_for(sample.column(item.name), settings.feature(item.name).labels)
        items.append(item.model_copy(update={"bins": bins}))
    features = {name: settings.feature(name) for name in (*card.features, *card.columns)}
    labels = {
        name: ColumnLabels(label=feature.label, values=feature.labels)
        for name, feature in features.items()
        if feature.label or feature.labels
    }
    return card.model_copy(update={"characteristics": tuple(items), "labels": labels})
