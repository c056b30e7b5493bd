"""`scorecard apply`: score every row of a file, a batch at a time."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

import pyarrow as pa

from pipelines.folders import check_output
from pipelines.inputs import open_engine, open_incoming, rescoring
from pipelines.terminal import left_out, progress, say
from scorecard.card.card import Card, load, model_file
from scorecard.data.scoring_input import Incoming
from scorecard.engines.local import Engine
from scorecard.errors import ConfigError, DataError
from scorecard.files import replacing
from scorecard.findings import stops
from scorecard.monitoring.applying import Scored, score_batch
from scorecard.report.scores_file import MAX_SHEET_ROWS, writer_for


def apply(model: Path, data: Path, out: Path, changes: Sequence[str], *, max_psi: float, points: bool) -> bool:
    """Whether the scores can be used with no one looking at them first."""
    write, card = writer_for(out), load(model)
    check_output(out, data, model_file(model))
    settings, given = rescoring(card, changes)
    with progress() as step, open_engine(settings) as engine:
        step(f"Scoring {data.name}")
        incoming = open_incoming(card, data, settings.data, given)
        job = _Job(card, incoming, MAX_SHEET_ROWS if out.suffix.lower() == ".xlsx" else None)
        with replacing(out) as draft:
            write(job.tables(engine, step, points=points), draft)
    assert job.scored
    problems, notes = stops(job.scored.findings(card, max_psi)), left_out(incoming.source)
    if settings.data.id and not job.id:
        notes.append(f"The file has no id column {settings.data.id}, so the scores are in file order with no id.")
    say([*job.scored.summary(card), *notes, f"Scores: {out}"])
    say(problems, error=True)
    return not problems


class _Job:
    def __init__(self, card: Card, incoming: Incoming, most_rows: int | None) -> None:
        self.card, self.incoming, self.most_rows = card, incoming, most_rows
        self.id = incoming.optional(incoming.reading.id)
        self.scored: Scored | None = None
        # An estimate for text can be well off, so only a clear excess is refused before the work.
        self._check_size(incoming.source.estimated_rows() // (1 if incoming.source.typed else 2))

    def tables(self, engine: Engine, step: Callable[[str], None], *, points: bool) -> Iterator[pa.Table]:
        batches = self.incoming.source.work_for(engine, [*self.card.features, *filter(None, [self.id])])
        scorer = partial(
            score_batch, scorer=self.card.scorer, style=self.incoming.style, id_column=self.id, points=points
        )
        results: Iterator[tuple[pa.Table, Scored]] = engine.run(scorer, batches)
        for table, scored in results:
            self.scored = self.scored + scored if self.scored else scored
            self._check_size(self.scored.census.rows)
            step(f"Rows scored: {self.scored.census.rows:,}")
            yield table
        if not self.scored or not self.scored.census.rows:
            raise DataError(f"{self.incoming.source.title} has no rows of data. Check the extract.")
        self.incoming.check(self.scored.marks)

    def _check_size(self, rows: int) -> None:
        if self.most_rows and rows > self.most_rows:
            raise ConfigError(
                f"A sheet holds at most {self.most_rows:,} rows, and the data has more. Write .csv or .parquet."
            )
