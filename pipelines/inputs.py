"""Opening what a command reads, and recording what it was."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any

from pipelines.folders import check_output
from pipelines.terminal import say
from scorecard.card.card import Card
from scorecard.config.data import Database
from scorecard.config.loading import apply_changes, take_location, validated
from scorecard.config.settings import Computing, Config, Rescoring, Settings
from scorecard.data.load import Dataset, load_dataset
from scorecard.data.memory import check_fits
from scorecard.data.scoring_input import ScoringInput
from scorecard.data.sources.base import Source
from scorecard.data.sources.layout import is_found_unaided
from scorecard.data.sources.opening import Codes, open_source
from scorecard.engines.local import Engine, LocalEngine
from scorecard.errors import ConfigError, DataError, FewerFieldsError
from scorecard.evaluation.benchmark import earlier_card
from scorecard.labels import name_key
from scorecard.options import ReadOptions
from scorecard.wording import counted


@contextmanager
def open_engine(computing: Computing) -> Iterator[Engine]:
    if computing.engine == "local":
        yield LocalEngine()
        return
    try:
        from scorecard.engines.dask import connect
    except ModuleNotFoundError:
        raise ConfigError(
            'engine: dask needs the dask extra. In the package\'s folder, run: pip install ".[dask]"'
        ) from None
    with connect(computing.dask) as engine:
        yield engine


def read_dataset(config: Config, engine: Engine, progress: Callable[[str], None]) -> tuple[Dataset, dict[str, Any]]:
    """The validated rows, and a record of the file or query."""
    location = config.data.location
    check_output(config.output, location)
    progress(f"Reading and validating {location.name}")
    source = open_source(location, config.data, [config.target.column, *config.features], configured_codes(config))
    if engine.in_memory:
        check_fits(source, config.data)
    with ThreadPoolExecutor(1) as pool:
        record = pool.submit(data_record, location, source)
        return load_dataset(source, config, engine, earlier_card(config)), record.result()


def configured_codes(settings: Settings) -> Codes:
    """The values that the settings give a bin to, by column."""
    return {name: [*each.special, *chain(*each.groups or ())] for name, each in settings.features.items()}


def rescoring(card: Card, file: Path | None, changes: Sequence[str]) -> tuple[Path | Database, Rescoring, set[str]]:
    """What to read, the card's way of reading with `--set` applied, and the keys under `data` that it gave.

    The training file's sheet and separator say little about a new file's, so those are found afresh where they can be.
    """
    given: dict[str, Any] = {}
    apply_changes(given, changes)
    location = take_location(given, file)
    afresh = {"sheet", "separator"} if is_found_unaided(card.reading.separator) else {"sheet"}
    data, own = card.reading.model_dump(exclude=afresh), given.get("data") or {}
    settings = validated(Rescoring, given | {"data": data | own if isinstance(own, dict) else own}, "--set")
    return location, settings, {key for key in own if own[key] is not None}


def open_scoring_input(card: Card, location: Path | Database, reading: ReadOptions, given: set[str]) -> ScoringInput:
    """A column that the card only remembers may be absent. One that was `given` on the command line may not."""
    codes: dict[str, list[object]] = {
        item.name: [*item.bins.special, *chain(*item.bins.groups)] for item in card.characteristics
    }
    for column in (column for feature in card.steps for column in feature.inputs):
        codes[column.name] = [*codes.get(column.name, ()), *column.special]
    try:
        source = open_source(location, reading, card.columns, codes)
    except FewerFieldsError as error:
        # New applicants have no outcome yet.
        columns = tuple(name for name in reading.columns or () if name_key(name) != name_key(card.target.column))
        try:
            source = open_source(location, reading.model_copy(update={"columns": columns}), card.columns)
        except FewerFieldsError:
            raise DataError(f"{error} Name this file's columns with --set data.columns=[...].") from None
        say([f"{location.name} has no header and one column fewer than in training, taken to be {card.target.column}."])
    source.require([getattr(reading, role) for role in ("id", "weight", "date") if role in given], "Check --set.")
    return ScoringInput.of(source, reading, card.columns, strict="decimal" in given)


def left_out(source: Source) -> list[str]:
    """The lines of a file that were not taken for applicants. They are known once it has been read."""
    lines = []
    if source.empty_rows:
        lines.append(f"{counted(source.empty_rows, 'empty row')} of the file passed over.")
    if source.footer_lines:
        lines.append(f"{counted(source.footer_lines, 'total line')} under the table left out.")
    return lines


def data_record(location: Path | Database, source: Source) -> dict[str, Any]:
    if isinstance(location, Path):
        return file_record(location)
    return {"name": location.name, "sha256": source.sha256, "query": location.query}


def file_record(path: Path) -> dict[str, Any]:
    """A folder's hash is that of its files' names and hashes."""
    if path.is_file():
        return {"name": path.name, "sha256": _sha256(path)}
    files = sorted(file.relative_to(path) for file in path.rglob("*") if file.is_file())
    lines = [
        f"{_sha256(path / file)}  {file.as_posix()}\n"
        for file in files
        if not any(part[0] in "._" for part in file.parts)
    ]
    return {"name": path.name, "sha256": hashlib.sha256("".join(lines).encode(errors="replace")).hexdigest()}


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
