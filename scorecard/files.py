"""Files and folders that appear whole or not at all.

Work is written in a draft folder beside its final place and then renamed. The writer holds a lock on its draft, and
the system drops that lock when the writer dies, so a draft that is not locked is a leftover and can be cleared.
"""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from scorecard.errors import OutputError

_DRAFT = ".scorecard-partial-"
# Our own locks last milliseconds. One held longer is another program's, and must not hang an unwatched job.
_WAIT_SECONDS = 3


@contextmanager
def locked(path: Path, wait_seconds: float = _WAIT_SECONDS) -> Iterator[bool]:
    """Holds the lock file `PATH.lock`, which is removed at the end. Gives whether the lock could be taken."""
    lock = FileLock(f"{path}.lock")
    with suppress(OSError):
        lock.acquire(timeout=wait_seconds)
    try:
        yield lock.is_locked
    finally:
        if lock.is_locked:
            # Removed while it is held, so that a waiting process starts again on a new file. Windows refuses this,
            # and there filelock removes it.
            with suppress(OSError):
                Path(lock.lock_file).unlink()
            lock.release()


@contextmanager
def draft_folder(parent: Path) -> Iterator[Path]:
    """An empty folder in `parent`, removed at the end unless it was renamed."""
    draft = parent / f"{_DRAFT}{secrets.token_hex(6)}"
    try:
        parent.mkdir(parents=True, exist_ok=True)
        _clear_leftovers(parent)
        with locked(draft):  # before the draft exists, so that no one takes it for a leftover
            try:
                draft.mkdir()
                yield draft
            finally:
                shutil.rmtree(draft, ignore_errors=True)
    except OSError as error:
        reason = error.strerror or error
        raise OutputError(f"Can't write in {parent}: {reason}. Nothing that was there has changed.") from None


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A draft to write, which takes the place of `path` only if the block ends well."""
    path = real(path)
    if path.exists() and not path.is_file():
        raise OutputError(f"{path} is not a regular file. Give the name of a file to write.")
    with draft_folder(path.parent) as folder:
        yield folder / path.name
        flush(folder)
        with suppress(FileNotFoundError):
            shutil.copymode(path, folder / path.name)
        (folder / path.name).replace(path)


def real(path: Path) -> Path:
    """Unlike `Path.resolve`, this leaves a loop of links for the system to refuse."""
    return Path(os.path.realpath(path))


def flush(folder: Path) -> None:
    """Forces the files to disk, so that a power cut can't leave a renamed draft half written."""
    for path in filter(Path.is_file, folder.rglob("*")):
        with path.open("rb+") as file:
            os.fsync(file.fileno())


def _clear_leftovers(parent: Path) -> None:
    for draft in filter(Path.is_dir, parent.glob(f"{_DRAFT}*")):
        with locked(draft, wait_seconds=0) as abandoned:
            if abandoned:
                shutil.rmtree(draft, ignore_errors=True)
