"""Running whole commands and the peers, and printing tables."""

import json
import os
import subprocess
import sys
import threading
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

from benchmarks.data import ROOT

PEER_PYTHON = ROOT / ".venv-peers" / "bin" / "python"
SCORECARD = Path(sys.executable).with_name("scorecard")


@dataclass(frozen=True)
class Cost:
    """`megabytes` is the peak of the process and its children together; `largest` is the peak of any one."""

    seconds: float
    megabytes: float
    largest: float

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.megabytes:,.0f} MB"


def cost(*words: object, repeats: int = 1) -> Cost:
    """The median run. Exit 4 is a finished run too."""
    return sorted((_cost(list(map(str, words))) for _ in range(repeats)), key=lambda run: run.seconds)[repeats // 2]


def _cost(words: list[str]) -> Cost:
    start, peaks = time.perf_counter(), [0, 0]
    process = psutil.Popen(words, stdout=subprocess.DEVNULL, cwd=ROOT)
    watcher = threading.Thread(target=_watch_memory, args=(process, peaks))
    watcher.start()
    os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)  # psutil's own wait polls, and would end late
    seconds = time.perf_counter() - start
    process.wait()
    watcher.join()
    if process.returncode not in (0, 4):
        raise SystemExit(f"{' '.join(words)} exited with {process.returncode}")
    return Cost(seconds, peaks[0] / 1e6, peaks[1] / 1e6)


def _watch_memory(process: psutil.Popen, peaks: list[int]) -> None:
    """A child adds only its private memory to the total, since a forked one shares the rest with its parent."""
    while process.returncode is None:
        start = time.perf_counter()
        with suppress(psutil.Error):
            own, children = process.memory_info().rss, [each.memory_full_info() for each in process.children(True)]
            peaks[0] = max(peaks[0], own + sum(each.uss for each in children))
            peaks[1] = max(peaks[1], own, *(each.rss for each in children))
        time.sleep(max(0.03, 30 * (time.perf_counter() - start)))  # so that looking takes little from the work


def ask_peer(module: str, *arguments: object) -> Any:
    """The JSON on the last line that the module prints."""
    line = [str(PEER_PYTHON), "-W", "ignore", "-m", f"benchmarks.{module}", *map(str, arguments)]
    return json.loads(subprocess.run(line, check=True, stdout=subprocess.PIPE, cwd=ROOT).stdout.splitlines()[-1])


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(f"\n| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)


def write_config(path: Path, data: Path, weight: str | None = None, **sections: Any) -> Path:
    content = {"target": {"column": "bad", "bad": 1}, "output": str(path.with_suffix("")), **sections}
    path.write_text(json.dumps(content | {"data": {"path": str(data), "weight": weight}}))
    return path
