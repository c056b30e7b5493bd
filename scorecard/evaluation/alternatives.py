"""The search for less discriminatory alternatives: cards with characteristics dropped or swapped.

The search sees training rows only. It works on the pool that the card was chosen from, in the bins already found, and
values each move by one Newton step from the card's own fit. The few sets that it keeps are then fitted in full, from
the very settings that the report prints, and only those cards meet the held-out rows.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from scorecard.binning import woe
from scorecard.binning.bins import Bins
from scorecard.card.breakdown import Breakdown
from scorecard.card.card import Card
from scorecard.card.scale import default_probability, factor
from scorecard.columns import Floats, Ints
from scorecard.data.sample import drawn
from scorecard.data.table import Chunk, Table
from scorecard.data.train_test import TRAIN
from scorecard.engines.local import total
from scorecard.errors import ScorecardError
from scorecard.evaluation.applicants import Applicants, Decided, approved_at_rate
from scorecard.evaluation.groups import SMALL_GROUP, values_of
from scorecard.evaluation.holdout import HoldoutResult
from scorecard.evaluation.resampling import Progress
from scorecard.fitting.build import build_card
from scorecard.fitting.choice import one_thread
from scorecard.metrics.ranking import gini
from scorecard.selection.pool import AKAIKE

_SEARCH_ROWS = 50_000
_STEPS, _SWAPS_FOR, _MOST_ALTERNATIVES = 4, 3, 5
# A move must raise the ratio by this much. Losses of Gini below the floor count as equal, so the larger gain wins.
_LEAST_GAIN, _LOSS_FLOOR = 0.01, 0.003


@dataclass(frozen=True)
class Alternative:
    """A card with its Gini and its lowest ratio at the present card's approval rate, on the rows that judge cards."""

    features: list[str]
    dropped: list[str]
    added: list[str]
    gini: float
    ratio: float
    train_ratio: float
    settings: dict[str, Any]
    """What to set to get this card. Empty for the present one."""
    on_frontier: bool = False


@dataclass(frozen=True)
class Alternatives:
    """The present `card`, and those `found` that treat the worst placed of these `groups` better on training rows."""

    groups: list[str]
    card: Alternative
    found: list[Alternative]


@dataclass(frozen=True)
class _Rows(Decided):
    """Loans and rejects in this process. `group` is 0 for the reference group, and -1 for one that is not compared."""

    columns: Floats
    group: Ints

    def gini(self, score: Floats) -> float:
        return float(gini(self.bad[self.known], -score[self.known], self.weight[self.known]))

    def ratio(self, score: Floats) -> float:
        """The lowest of the groups' ratios, where this score approves as many as the present card."""
        rate = float(np.average(self.approved, weights=self.weight))
        approved = approved_at_rate(score, self.weight, rate, self.knocked_out)
        places = self.group + 1
        weight, passed = (np.bincount(places, self.weight * part, 2)[1:] for part in (1, approved))
        if not passed[0] or not weight[1:].any():
            return np.nan
        rates = passed[weight > 0] / weight[weight > 0]
        return float(rates[1:].min() / rates[0])


class _Point(NamedTuple):
    """A set of features, by their places in the pool, as the search values it."""

    chosen: tuple[int, ...]
    gini: float
    ratio: float
    chi_square: float


def search_alternatives(run: HoldoutResult, progress: Progress) -> dict[str, Alternatives]:
    """For each group column that has a reference group and another that is not small among the training rows."""
    found = {}
    for column in (each.groups.column for each in run.disparities):
        sizes = _training_sizes(run.tables[TRAIN], column.name)
        groups = [value for value in sorted(sizes) if sizes[value] >= SMALL_GROUP and value != column.reference]
        if groups and column.reference in sizes:
            progress(f"Searching for alternatives by {column.name}")
            found[column.name] = _of_column(run, column, groups)
    return found


def _of_column(run: HoldoutResult, column: Breakdown, groups: list[str]) -> Alternatives:
    gather = partial(_gather, card=run.card, name=column.name, groups=[column.reference or "", *groups])
    train, names = run.tables[TRAIN], run.fit_result.choice.method.problem.pool.names
    rate = _SEARCH_ROWS / (len(train) + len(train.rejects or ()))
    with one_thread():
        sets = _Search(run, gather(train, partial(_pool_codes, bins=_pool_bins(run)), rate=rate)).frontier()
    cards = [(run.card, {}), *_fitted(run, [[names[place] for place in chosen] for chosen in sets])]
    scores = partial(_scores, cards=[card for card, _ in cards])
    trained, held = gather(train, scores), gather(run.tables[run.judged[0]], scores)
    present, *others = (
        Alternative(
            features=card.features,
            dropped=[name for name in run.card.features if name not in card.features],
            added=[name for name in card.features if name not in run.card.features],
            gini=held.gini(held.columns[place]),
            ratio=held.ratio(held.columns[place]),
            train_ratio=trained.ratio(trained.columns[place]),
            settings=settings,
        )
        for place, (card, settings) in enumerate(cards)
    )
    kept = [present, *sorted((each for each in others if each.train_ratio > present.train_ratio), key=_train_ratio)]
    present, *others = (replace(each, on_frontier=not _beaten(each, kept)) for each in kept)
    return Alternatives(groups, present, others)


def _train_ratio(alternative: Alternative) -> float:
    return round(alternative.train_ratio, 9)


def _beaten(one: Alternative | _Point, others: Sequence[Alternative | _Point]) -> bool:
    return any(
        other.gini >= one.gini and other.ratio >= one.ratio and (other.gini, other.ratio) != (one.gini, one.ratio)
        for other in others
    )


def _fitted(run: HoldoutResult, sets: list[list[str]]) -> Iterator[tuple[Card, dict[str, Any]]]:
    for features in map(sorted, sets):
        selection = run.settings.selection.model_copy(update={"force": tuple(features), "max_features": len(features)})
        try:
            fitted = build_card(
                run.tables[TRAIN], run.screening, run.settings.model_copy(update={"selection": selection})
            )
        except ScorecardError:
            continue
        yield fitted.card, {"selection.force": features, "selection.max_features": len(features)}


class _Search:
    """A greedy walk from the present card. Each step makes the move that buys most ratio for its loss of Gini."""

    def __init__(self, run: HoldoutResult, rows: _Rows) -> None:
        card, choice = run.card, run.fit_result.choice
        names, self.rows, self.limits = choice.method.problem.pool.names, rows, choice.limits
        self.start = tuple(sorted(names.index(name) for name in card.features))
        loans, unit = rows.known, card.baseline.unit
        bad, weight, codes = rows.bad[loans], rows.weight[loans], rows.columns.astype(np.intp)
        points = {item.name: np.array(item.points) for item in card.characteristics}
        columns, self.freedom = [], []
        for name, own in zip(names, codes, strict=True):
            counts = woe.count(own[loans], bad, weight, own.max() + 1) / unit
            # One good and one bad's worth of rows at the overall odds keep a thin bin near neutral.
            smoothed = counts + counts.sum(axis=0) / counts.sum(axis=0).min()
            values = points[name] / factor(card.scale) if name in points else np.log(smoothed) @ [1, -1]
            columns.append(values[own])
            self.freedom.append(np.count_nonzero(counts.any(axis=1)) - 1)
        safety = np.array(columns)
        score = safety[list(self.start)].sum(axis=0) * factor(card.scale)
        pds = default_probability(card.scale, score[loans])
        information = weight * pds * (1 - pds) / unit
        self.safety = safety - (safety[:, loans] @ information / information.sum())[:, None]
        known = self.safety[:, loans]
        self.gram = (known * information) @ known.T
        self.gradient = self.gram[:, self.start].sum(axis=1) + known @ (weight * (pds - bad) / unit)

    def frontier(self) -> list[tuple[int, ...]]:
        present = current = self._valued(self.start)
        seen: list[_Point] = []
        for _ in range(_STEPS):
            if not current.ratio < 1:
                break
            drops, swaps = self._moves(current)
            worth = partial(_worth, since=current)
            gains = [[each for each in moves if each.ratio >= current.ratio + _LEAST_GAIN] for moves in (drops, swaps)]
            if not (best := [max(moves, key=worth) for moves in gains if moves]):
                break
            seen += [*best, max((*gains[0], *gains[1]), key=lambda point: point.ratio)]
            current = max(best, key=worth)
        points = sorted({point for point in seen if not _beaten(point, [present, *seen])}, key=lambda p: (p.ratio, p))
        spread = np.unique(np.linspace(0, len(points) - 1, min(len(points), _MOST_ALTERNATIVES)).round().astype(int))
        return [points[place].chosen for place in spread]

    def _moves(self, current: _Point) -> tuple[list[_Point], list[_Point]]:
        """Swaps are tried for the features whose dropping helps most, with any newcomer that earns its place."""
        free = [place for place in current.chosen if place not in self.limits.forced]
        drops = [self._valued([each for each in current.chosen if each != place]) for place in free]
        swaps = []
        for drop in sorted(drops, key=lambda point: -point.ratio)[:_SWAPS_FOR]:
            for place in np.flatnonzero(self.limits.open_to(list(drop.chosen))).tolist():
                if place in (*self.start, *current.chosen):
                    continue
                chosen = sorted([*drop.chosen, place])
                if self._solved(chosen)[1] - drop.chi_square > AKAIKE * self.freedom[place]:
                    swaps.append(self._valued(chosen))
        return [drop for drop in drops if drop.chosen], swaps

    def _solved(self, chosen: list[int]) -> tuple[Floats, float]:
        gram = self.gram[np.ix_(chosen, chosen)] + 1e-6 * np.eye(len(chosen))
        coefficients = np.linalg.solve(gram, self.gradient[chosen])
        return coefficients, float(coefficients @ self.gradient[chosen])

    def _valued(self, chosen: Sequence[int]) -> _Point:
        coefficients, chi_square = self._solved(list(chosen))
        score = np.round(coefficients @ self.safety[list(chosen)], 6)
        return _Point(tuple(chosen), round(self.rows.gini(score), 6), round(self.rows.ratio(score), 6), chi_square)


def _worth(point: _Point, since: _Point) -> float:
    return (point.ratio - since.ratio) / max(since.gini - point.gini, _LOSS_FLOOR)


def _pool_bins(run: HoldoutResult) -> dict[str, Bins]:
    """The card's own bins for its characteristics, and the screening bins for the rest of the pool."""
    choice, own = run.fit_result.choice, {item.name: item.bins for item in run.card.characteristics}
    return {name: own.get(name, choice.eligibility.classings[name].bins) for name in choice.method.problem.pool.names}


def _pool_codes(chunk: Chunk, bins: dict[str, Bins]) -> list[Ints]:
    return [each.codes(chunk.column(name)) for name, each in bins.items()]


def _scores(chunk: Chunk, cards: list[Card]) -> list[Ints]:
    return [card.scorer.add_up(card.scorer.code_parsed(chunk.column)) for card in cards]


def _gather(
    table: Table, columns: Callable[[Chunk], list[Ints]], *, card: Card, name: str, groups: list[str], rate: float = 1
) -> _Rows:
    """About `rate` of a table's loans and rejects."""
    of_chunk = partial(_chunk_rows, columns=columns, card=card, name=name, groups=groups, rate=rate)
    parts = list(table.each(partial(of_chunk, known=True)))
    if table.rejects:
        parts += table.rejects.each(partial(of_chunk, known=False))
    return _Rows.joined(parts)


def _chunk_rows(
    chunk: Chunk,
    columns: Callable[[Chunk], list[Ints]],
    card: Card,
    name: str,
    groups: list[str],
    rate: float,
    known: bool,
) -> _Rows:
    if rate < 1:
        chunk = chunk.take(drawn(chunk.draw, rate))
    rows = Applicants.of_chunk(card.scorer, chunk, known=known, bad_factor=card.baseline.bad_factor)
    values, places = values_of(chunk.column(name))
    group = np.array([groups.index(value) if value in groups else -1 for value in values])[places]
    return _Rows.beside(rows, columns=np.array(columns(chunk), float), group=group)


def _training_sizes(train: Table, name: str) -> dict[str, float]:
    """Each group's effective number of applicants."""
    tables = [train, train.rejects] if train.rejects else [train]
    moments = total(table.total(partial(_group_moments, name=name)) for table in tables)
    return {value: round(weight**2 / squares, 6) for value, (weight, squares) in moments.items() if weight}


def _group_moments(chunk: Chunk, name: str) -> dict[str, Floats]:
    values, places = values_of(chunk.column(name))
    moments = np.array([np.bincount(places, chunk.weights() ** power, len(values)) for power in (1, 2)])
    return dict(zip(values, moments.T, strict=True))
