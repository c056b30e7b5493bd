"""Whether a card fitted on one segment alone would rank that segment's test loans better than the one card does."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from scorecard.card.card import Card
from scorecard.columns import Floats, Mask
from scorecard.config.settings import Settings
from scorecard.data.table import Chunk, Table
from scorecard.data.train_test import TEST, TRAIN
from scorecard.errors import ScorecardError
from scorecard.evaluation.benchmark import SIGNIFICANT
from scorecard.evaluation.groups import Groups, has_value
from scorecard.evaluation.holdout import HoldoutResult
from scorecard.evaluation.resampling import Progress
from scorecard.findings import Finding
from scorecard.fitting.build import fit_card
from scorecard.metrics.ranking import gini
from scorecard.metrics.significance import delong, holm

# The goods, and the bads, that a segment needs for a card of its own and for a test of it.
_TO_FIT, _TO_TEST = 50, 10
_MOST_CARDS = 12


@dataclass(frozen=True)
class SegmentCard:
    """A segment's own card, on that segment's test loans. `p_value` is adjusted for the column's other segments."""

    verdict: str
    gini: float = np.nan
    gain: float = np.nan
    p_value: float = np.nan
    features: tuple[str, ...] = ()

    @property
    def better(self) -> bool:
        return bool(self.gain > 0 and self.p_value < SIGNIFICANT)


def segment_cards(run: HoldoutResult, progress: Progress) -> dict[str, dict[str, SegmentCard]]:
    """By column, then by segment."""
    return {groups.column.name: _of_column(run, groups, progress) for groups in run.segments}


def segment_findings(run: HoldoutResult, cards: dict[str, dict[str, SegmentCard]]) -> Iterator[Finding]:
    for column in (groups.column for groups in run.segments):
        for value, own in cards.get(column.name, {}).items():
            if own.better:
                text = (
                    f"A card for {column.value_label(value)} alone has a test Gini of {own.gini:.3f} there, against "
                    f"{own.gini - own.gain:.3f}, which is more than chance explains."
                )
                yield Finding("segment_card", text, column.name)


def _of_column(run: HoldoutResult, groups: Groups, progress: Progress) -> dict[str, SegmentCard]:
    name, cards = groups.column.name, {}
    for place, value in enumerate(groups.table.index):
        if not run.test:
            cards[value] = SegmentCard("no test rows")
        elif place >= _MOST_CARDS:
            cards[value] = SegmentCard(f"not among the {_MOST_CARDS} largest")
        else:
            progress(f"Fitting a card for segment {place + 1} of {name}")
            cards[value] = _own_card(run, name, value)
    for value, p_value in zip(list(cards), holm([each.p_value for each in cards.values()]), strict=True):
        cards[value] = own = replace(cards[value], p_value=float(p_value))
        if p_value < SIGNIFICANT:
            cards[value] = replace(own, verdict="better" if own.better else "worse")
    return cards


def _own_card(run: HoldoutResult, name: str, value: str) -> SegmentCard:
    train, test = run.samples[TRAIN], run.samples[TEST]
    in_train, in_test = _rows_of(train.table, name, value), _rows_of(test.table, name, value)
    fitted, tested = (
        run.dataset.split_keys.take(sample.rows).take(rows) for sample, rows in ((train, in_train), (test, in_test))
    )
    if min(fitted.units()) < _TO_FIT or min(tested.units()) < _TO_TEST:
        return SegmentCard("too few loans")
    table = train.table.take(in_train)
    table = replace(table, kinds={each: kind for each, kind in table.kinds.items() if each != name})
    if rejects := train.table.rejects:
        table = replace(table, rejects=rejects.take(_rows_of(rejects, name, value)) or None)
    try:
        card = fit_card(table, _without(run.settings, name))
    except ScorecardError:
        return SegmentCard("no card could be fitted")
    parts = test.table.take(in_test).each(partial(_risks, cards=(card, run.card)))
    own, shared, weight = np.concatenate(list(parts), axis=1)
    found = delong(tested.bad, own, shared, weight, tested.keys if tested.grouped else None)
    own_gini = float(gini(tested.bad, own, weight))
    return SegmentCard("within chance", own_gini, 2 * found.difference, found.p_value, tuple(card.features))


def _without(settings: Settings, name: str) -> Settings:
    """The segment's column is constant within a segment, so it can't be forced into that card."""
    force = tuple(each for each in settings.selection.force if each != name)
    features = {key: each for key, each in settings.features.items() if key != name}
    selection = settings.selection.model_copy(update={"force": force})
    return settings.model_copy(update={"features": features, "selection": selection})


def _rows_of(table: Table, name: str, value: str) -> Mask:
    return np.concatenate(list(table.each(partial(has_value, name=name, value=value))))


def _risks(chunk: Chunk, cards: tuple[Card, ...]) -> Floats:
    """Minus each card's scores, and then the weights."""
    return np.array([*(-card.scorer.add_up(card.scorer.code_parsed(chunk.column)) for card in cards), chunk.weights()])
