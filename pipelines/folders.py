"""Run folders: `DIR/<UTC timestamp>/`, and `DIR/latest`, a link to the newest that passed or else a copy of it."""

import datetime as dt
import filecmp
import json
import os
import shutil
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any, Literal

from pipelines.terminal import say
from scorecard.card.card import load
from scorecard.config.data import Database
from scorecard.errors import ConfigError, StaleLatestError
from scorecard.evaluation.changes import SavedRun
from scorecard.files import draft_folder, flush, locked, real
from scorecard.report.folder import COPY_OF, RUN_NAME, copy_of, refuse_run_file, run_name

LATEST = "latest"
Command = Literal["run", "monitor", "compare"]


def check_output(out: Path, *sources: Path | Database) -> None:
    """An output may not replace what is being read, join a folder of data, or replace a run's own file."""
    out = real(out)
    for source in (real(each) for each in sources if isinstance(each, Path)):
        if out.is_relative_to(source) or (out.exists() and source.exists() and out.samefile(source)):
            raise ConfigError(
                f"Writing {out} would overwrite or change {source}, which is being read. Give another --out."
            )
    refuse_run_file(out)


def check_folder(output: Path, command: Command | None) -> None:
    """An output folder serves one command, so that `latest` always holds what its readers expect."""
    if not output.is_dir():
        return
    latest = output / LATEST
    owner = next(filter(None, map(_written_by, [latest, *_runs(output)])), command)
    if owner != command:
        raise ConfigError(
            f"{output} holds the reports of `scorecard {owner}`, and `scorecard {command}` would take over its "
            f"{LATEST}. Give --out a folder of its own."
        )
    if latest.exists() and not latest.is_symlink() and not _written_by(latest) and not copy_of(latest):
        raise ConfigError(f"{latest} is in the way: that name is for the newest run. Rename it, or give another --out.")


def publish(draft: Path, *, latest: bool) -> Path:
    """Gives a finished draft its name. One lock covers the name and `latest`, so that is always the newest."""
    flush(draft)
    with draft_folder(draft.parent) as scratch, locked(draft.with_name(f".{LATEST}")):
        check_folder(draft.parent, _written_by(draft))
        stamp = f"{dt.datetime.now(dt.UTC):%Y%m%dT%H%M%SZ}"
        names = (stamp if number == 1 else f"{stamp}-{number:02}" for number in count(1))
        folder = next(path for name in names if not (path := draft.with_name(name)).exists())
        draft.rename(folder)
        if latest:
            try:
                _move_latest(folder, scratch)
            except OSError as error:
                raise StaleLatestError(
                    f"The outputs are in {folder}, but {folder.with_name(LATEST)} could not be moved to them: "
                    f"{error.strerror or error}. Close any file that is open in it, check the disk, and rerun."
                ) from None
    return folder


def _move_latest(folder: Path, scratch: Path) -> None:
    latest, fresh = folder.with_name(LATEST), scratch / LATEST
    try:
        fresh.symlink_to(folder.name, target_is_directory=True)
    except (OSError, NotImplementedError):  # Windows refuses links to most users
        shutil.copytree(folder, fresh)
        (fresh / COPY_OF).write_text(folder.name, encoding="utf-8")
        flush(fresh)
    if not os.path.lexists(latest):
        fresh.rename(latest)
    elif latest.is_symlink() and fresh.is_symlink() and os.name == "posix":
        fresh.replace(latest)
    elif latest.is_symlink() or _is_untouched_copy(latest):
        _swap(latest, fresh, scratch / "replaced")
    else:
        kept = folder.with_name(f"{LATEST}-until-{folder.name}")
        _swap(latest, fresh, kept)
        say([f"Warning: {latest} was made or changed by hand, so it is kept as {kept}."], error=True)


def _swap(latest: Path, fresh: Path, aside: Path) -> None:
    """No system replaces a folder in one step. For a moment there is no `latest`, but it is never a mix of two runs."""
    latest.rename(aside)
    try:
        fresh.rename(latest)
    except OSError:
        aside.rename(latest)
        raise


def _is_untouched_copy(latest: Path) -> bool:
    """Whether nothing would be lost with it: each of its files is also in the run that it copies."""
    name = copy_of(latest)
    if not name:
        return False
    files = [str(path.relative_to(latest)) for path in latest.rglob("*") if path.is_file() and path.name != COPY_OF]
    _, different, absent = filecmp.cmpfiles(latest, latest.with_name(name), files, shallow=False)
    return not different and not absent


def _runs(output: Path) -> list[Path]:
    """The newest first."""
    return sorted((path for path in output.iterdir() if RUN_NAME.fullmatch(path.name)), reverse=True)


def _written_by(folder: Path) -> Command | None:
    keys = _read_summary(folder).keys()
    if "breaches" in keys:
        return "monitor"
    if (folder / "model.json").is_file():
        return "run"
    return "compare" if "models" in keys else None


def _read_summary(folder: Path) -> dict[str, Any]:
    """Empty if there is none that can be read."""
    try:
        summary = json.loads((folder / "summary.json").read_text(encoding="utf-8-sig"))
    except (OSError, ValueError):
        return {}
    return summary if isinstance(summary, dict) else {}


def earlier_checks(output: Path) -> list[tuple[str, dict[str, Any]]]:
    """The name and summary of each report in a monitoring folder, the oldest first."""
    return [(folder.name, _read_summary(folder)) for folder in reversed(_runs(output))]


def latest_run(output: Path) -> SavedRun | None:
    """The run that `latest` holds, under its own name, if it holds any."""
    return _open_folder(output / LATEST) if (output / LATEST).is_dir() else None


def earlier_run(output: Path) -> SavedRun | None:
    """The run that `latest` holds; failing that, the newest that opens."""
    for folder in [output / LATEST, *_runs(output)]:
        with suppress(ConfigError):
            return _open_folder(folder)
    return None


def open_run(path: Path) -> SavedRun:
    return _open_folder(run_folder(path))


def run_folder(path: Path) -> Path:
    """From a run folder, a file in one, or an output folder that has a `latest`."""
    if path.is_file():
        return path.parent
    return path / LATEST if (path / LATEST).is_dir() else path


def _open_folder(folder: Path) -> SavedRun:
    summary = _read_summary(folder)
    if not {"rows", "bads", "data", "config", "features", "metrics"} <= summary.keys():
        raise ConfigError(
            f"{folder} is not a folder that `scorecard run` wrote: it needs that run's summary.json, unedited."
        )
    return SavedRun(run_name(folder), summary, load(folder))
