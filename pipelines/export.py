"""`scorecard export`: deployment code for a saved model, and the rows to test it with."""

from pathlib import Path

from pipelines.folders import check_output
from scorecard.card.card import Card, load, model_file
from scorecard.errors import ConfigError
from scorecard.export.check_rows import check_rows, write_check_rows
from scorecard.export.pmml import to_pmml
from scorecard.export.sql import to_sql
from scorecard.files import real, replacing
from scorecard.wording import shown

FORMATS = ("sql", "pmml")


def export(
    model: Path, format: str, dialect: str | None, table: str | None, out: Path, *, points: bool = False
) -> list[Path]:
    """Writes the export and its test rows, and returns their paths."""
    card = load(model)
    code = _code(card, format, dialect, table, points=points)
    paths = [out, out.parent / f"{out.stem}.test-rows.csv"]
    for path in paths:
        check_output(path, model_file(model))
        if real(path).is_dir():
            raise ConfigError(f"{path} is a folder. Give --out the name of a file, such as scorecard.sql.")
    # Neither file takes its place until both are written.
    with replacing(paths[0]) as code_draft, replacing(paths[1]) as rows_draft:
        code_draft.write_text(code, encoding="utf-8", newline="\n")
        write_check_rows(check_rows(card), rows_draft)
    return paths


def _code(card: Card, format: str, dialect: str | None, table: str | None, *, points: bool) -> str:
    if format not in FORMATS:
        raise ConfigError(f"{shown(format)} is not an export format. Use --format sql or --format pmml.")
    given = {name: value for name, value in (("dialect", dialect), ("table", table)) if value is not None}
    if format == "sql":
        return to_sql(card, **given, points=points)
    if given or points:
        raise ConfigError("--dialect, --table and --points are for SQL. Remove them, or use --format sql.")
    return to_pmml(card)
