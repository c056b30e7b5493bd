"""`scorecard apply`: score every row of a file, a batch at a time."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

import pyarrow as pa

from pipelines.folders import check_output
from pipelines.inputs import open_engine, open_scoring_input, rescoring
from pipelines.terminal import left_out, progress, say
from scorecard.card.card import Card, load, model_file
from scorecard.data.schema import describe_failures
from scorecard.data.scoring_input import ScoringInput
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
        scoring_input = open_scoring_input(card, data, settings.data, given)
        job = _Job(card, scoring_input, MAX_SHEET_ROWS if out.suffix.lower() == ".xlsx" else None)
        with replacing(out) as draft:
            write(job.tables(engine, step, points=points), draft)
    assert job.scored
    problems, notes = stops(job.scored.findings(card, max_psi)), left_out(scoring_input.source)
    if settings.data.id and not job.id:
        notes.append(f"The file has no id column {settings.data.id}, so the scores are in file order with no id.")
    say([*job.scored.summary(card), *notes, f"Scores: {out}"])
    say([*problems, *describe_failures(job.scored.failures)], error=True)
    return not problems


class _Job:
    """The scoring of one file. `scored` counts the rows so far."""

    def __init__(self, card: Card, scoring_input: ScoringInput, most_rows: int | None) -> None:
        self.card, self.scoring_input, self.most_rows = card, scoring_input, most_rows
        self.id = scoring_input.optional(scoring_input.reading.id)
        self.scored: Scored | None = None
        # An estimate for text can be well off, so only a clear excess is refused before the work.
        self._check_size(scoring_input.source.estimated_rows() // (1 if scoring_input.source.typed else 2))

    def tables(self, engine: Engine, step: Callable[[str], None], *, points: bool) -> Iterator[pa.Table]:
        batches = self.scoring_input.source.work_for(engine, [*self.card.features, *filter(None, [self.id])])
        scorer = partial(
            score_batch,
            scorer=self.card.scorer,
            number_format=self.scoring_input.number_format,
            id_column=self.id,
            points=points,
        )
        results: Iterator[tuple[pa.Table, Scored]] = engine.run(scorer, batches)
        for table, scored in results:
            self.scored = self.scored + scored if self.scored else scored
            self._check_size(self.scored.row_counts.rows)
            step(f"Rows scored: {self.scored.row_counts.rows:,}")
            yield table
        if not self.scored or not self.scored.row_counts.rows:
            raise DataError(f"{self.scoring_input.source.title} has no rows of data. Check the extract.")
        self.scoring_input.check(self.scored.decimal_hints)

    def _check_size(self, rows: int) -> None:
        if self.most_rows and rows > self.most_rows:
            raise ConfigError(
                f"A sheet holds at most {self.most_rows:,} rows, and the data has more. Write .csv or .parquet."
            )
