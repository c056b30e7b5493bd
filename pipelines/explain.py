"""`scorecard explain`: one applicant of a file or query."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pyarrow.compute as pc

from pipelines.inputs import open_scoring_input, rescoring
from pipelines.terminal import say
from scorecard.card.card import Card, load
from scorecard.card.scorer import Coded
from scorecard.columns import Text
from scorecard.data.parsing.arrow import cell_text
from scorecard.data.scoring_input import ScoringInput
from scorecard.data.sources.base import Batch
from scorecard.engines.local import total
from scorecard.errors import ConfigError, DataError
from scorecard.monitoring.applying import id_texts
from scorecard.report.explanation import explanation
from scorecard.wording import counted, listed, shown


def explain(model: Path, file: Path | None, row: int | None, key: str | None, changes: Sequence[str]) -> bool:
    """Whether the applicant has a score."""
    if (row is None) == (key is None):
        raise ConfigError("Name the applicant with either --row or --id.")
    card = load(model)
    data, settings, given = rescoring(card, file, changes)
    if key is not None and not settings.data.id:
        raise ConfigError("The card has no id column. Name one with --set data.id=COLUMN, or use --row.")
    rows = open_scoring_input(card, data, settings.data, given)
    number, applicant = _find(card, rows, row, key)
    coded = card.scorer.code(applicant, rows.number_format)
    (result,) = card.scorer.results(coded.codes, coded.rules, reasons=True).to_pylist()
    codes = [int(each[0]) for each in (*coded.codes, *coded.rules)]
    id_column = rows.optional(rows.reading.id)
    named = f", {id_column} {id_texts(applicant.column(id_column))[0].as_py()}" if id_column else ""
    say([f"Row {number} of {data.name}{named}", *explanation(card, result, codes, _values(card, applicant, coded))])
    if result["score"] is None:
        say([f"The applicant has no score: {result['flags']}."], error=True)
    return result["score"] is not None


def _find(card: Card, rows: ScoringInput, row: int | None, key: str | None) -> tuple[int, Batch]:
    """All rows are read, since they settle the decimal mark as they do for `apply`, and an id may be there twice."""
    source, id_column = rows.source, rows.reading.id if key is not None else rows.optional(rows.reading.id)
    ids = [id_column] if id_column else []
    source.require(ids, "Name the id column with --set data.id=COLUMN, or use --row.")
    found: dict[int, Batch] = {}
    hints, seen = [], 0
    for batch in source.batches([*card.columns, *ids]):
        hints.append(card.scorer.code(batch, rows.number_format).decimal_hints)
        if key is None:
            matches = np.arange(len(batch)) + seen + 1 == row
        else:
            matches = pc.equal(id_texts(batch.column(ids[0])), key.strip()).fill_null(False).to_numpy(False)
        found |= {seen + int(place) + 1: batch.take(np.array([place])) for place in np.flatnonzero(matches)[:10]}
        seen += len(batch)
    if not seen:
        raise DataError(f"{source.title} has no rows of data. Check the extract.")
    rows.check(total(hints))
    if key is None and not found:
        raise ConfigError(f"--row {row}: {source.title} has only {counted(seen, 'row')}.")
    if not found:
        raise ConfigError(f"--id: no row of {source.title} has {shown(key)} in {id_column}.")
    if len(found) > 1:
        raise ConfigError(f"--id: {shown(key)} is in rows {listed(map(str, found))}. Choose one with --row.")
    return next(iter(found.items()))


def _values(card: Card, applicant: Batch, coded: Coded) -> list[str]:
    values = []
    for item in card.characteristics:
        if not item.made_from:
            values.append(cell_text(applicant.column(item.name)[0].as_py()) or "")
        elif isinstance(column := coded.worked.columns[item.name], Text):
            values.append(column.decode()[0].as_py() or "")
        else:
            values.append("" if np.isnan(column[0]) else f"{column[0]:.6g}")
    return values
