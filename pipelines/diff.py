"""`scorecard diff`: what changed between two runs."""

from itertools import groupby
from pathlib import Path
from typing import Any

from pipelines.folders import open_run
from pipelines.terminal import say
from scorecard.evaluation.changes import changes


def diff(old: Path, new: Path) -> None:
    before, after = open_run(old), open_run(new)
    found = changes(before, after)
    runs = f"from {before.name} to {after.name}"
    say([f"Changes {runs}:" if found else f"No changes {runs}."])
    for section, group in groupby(found, key=lambda change: change.section):
        say(["", section])
        for change in group:
            moved = "" if change.change is None else f" ({change.change:+.4g})"
            say([f"  {change.item}: {_shown(change.old)} -> {_shown(change.new)}{moved}"])


def _shown(value: Any) -> str:
    return "(none)" if value is None else f"{value:.6g}" if isinstance(value, float) else str(value)
