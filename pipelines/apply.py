"""`scorecard apply`: score every row of a file or query, a batch at a time."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import pyarrow as pa

from pipelines.folders import check_output
from pipelines.inputs import left_out, open_engine, open_scoring_input, rescoring
from pipelines.terminal import progress, say
from scorecard.card.card import load, model_file
from scorecard.data.schema import describe_failures
from scorecard.engines.local import total
from scorecard.errors import ConfigError, DataError
from scorecard.files import replacing
from scorecard.findings import stops
from scorecard.monitoring.applying import Scored, score_batch
from scorecard.report.scores_file import MAX_SHEET_ROWS, writer_for


def apply(model: Path, file: Path | None, out: Path, changes: Sequence[str], *, max_psi: float, points: bool) -> bool:
    """Whether the scores can be used with no one looking at them first."""
    write, card = writer_for(out), load(model)
    data, settings, given = rescoring(card, file, changes)
    check_output(out, data, model_file(model))
    counts: Scored | None = None

    def check_size(rows: int) -> None:
        if out.suffix.lower() == ".xlsx" and rows > MAX_SHEET_ROWS:
            raise ConfigError(
                f"A sheet holds at most {MAX_SHEET_ROWS:,} rows, and the data has more. Write .csv or .parquet."
            )

    def tables(results: Iterator[tuple[pa.Table, Scored]]) -> Iterator[pa.Table]:
        """Counts the rows on their way to the writer."""
        nonlocal counts
        for table, scored in results:
            counts = total([counts, scored]) if counts else scored
            check_size(counts.row_counts.rows)
            step(f"Rows scored: {counts.row_counts.rows:,}")
            yield table
        if not counts or not counts.row_counts.rows:
            raise DataError(f"{source.title} has no rows of data. Check the extract.")
        rows.check(counts.decimal_hints)

    with progress() as step, open_engine(settings) as engine:
        step(f"Scoring {data.name}")
        rows = open_scoring_input(card, data, settings.data, given)
        source, id_column = rows.source, rows.optional(rows.reading.id)
        # An estimate for text can be well off, so only a clear excess is refused before the work.
        check_size(source.estimated_rows() // (1 if source.typed else 2))
        score = partial(score_batch, scorer=card.scorer, number_format=rows.number_format, id_column=id_column)
        batches = source.work_for(engine, [*card.columns, *filter(None, [id_column])])
        with replacing(out) as draft:
            write(tables(engine.run(partial(score, points=points), batches)), draft)
    assert counts
    problems, notes = stops(counts.findings(card, max_psi)), left_out(source)
    if settings.data.id and not id_column:
        notes.append(f"The file has no id column {settings.data.id}, so the scores are in file order with no id.")
    say([*counts.summary(card), *notes, f"Scores: {out}"])
    say([*problems, *describe_failures(counts.failures)], error=True)
    return not problems
