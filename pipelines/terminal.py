"""Progress: a spinner in a terminal, and plain lines in a log."""

import datetime as dt
import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

_SECONDS_BETWEEN_LIKE_LINES = 10
_FINDINGS_SHOWN = 5


@contextmanager
def progress() -> Iterator[Callable[[str], None]]:
    if not sys.stdout.isatty():
        yield _Log()
        return
    from rich.console import Console
    from rich.text import Text

    with Console().status("Starting") as status:
        yield lambda step: status.update(Text(step))


class _Log:
    """A log of progress. Steps that differ only in their numbers are logged now and then, not each time."""

    def __init__(self) -> None:
        self.kind, self.time = "", 0.0

    def __call__(self, step: str) -> None:
        kind = "".join(filter(str.isalpha, step))
        if kind != self.kind or time.monotonic() - self.time > _SECONDS_BETWEEN_LIKE_LINES:
            self.kind, self.time = kind, time.monotonic()
            say([f"{dt.datetime.now(dt.UTC):%Y-%m-%dT%H:%M:%SZ} {step}"])


def say(lines: Iterable[object], *, error: bool = False) -> None:
    """Control characters in users' text are shown, not sent to the terminal."""
    for line in lines:
        text = "".join(
            letter if letter.isprintable() or letter == "\n" else ascii(letter)[1:-1] for letter in str(line)
        )
        stream = sys.stderr if error else sys.stdout
        try:
            print(text, file=stream, flush=True)
        except OSError:  # a full or closed log must not cost the work, or its exit code
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def bullets(findings: Sequence[object]) -> list[str]:
    lines = [f"- {finding}" for finding in findings[:_FINDINGS_SHOWN]]
    if len(findings) > _FINDINGS_SHOWN:
        lines.append(f"- and {len(findings) - _FINDINGS_SHOWN} more in the report")
    return lines


def nearby(path: Path) -> Path:
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
