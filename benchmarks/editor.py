"""How long the editor takes to answer an edit: the refit, the findings and all that the page is sent."""

import gc
import json
import sys
import tempfile
import time
from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks.data import TARGET, book
from benchmarks.harness import cost, print_table
from pipelines.applications.book import applications
from pipelines.inputs import read_dataset
from scorecard.editor.config_file import ConfigFile
from scorecard.editor.history import History
from scorecard.editor.server import application
from scorecard.engines.local import LocalEngine
from scorecard.fitting.choice import one_thread

_REPEATS = 3


def plain_book(folder: Path, rows: int, columns: int) -> Path:
    book(rows, columns).to_parquet(folder / "book.parquet")
    (folder / "book.yaml").write_text(f"data: {{path: book.parquet}}\ntarget: {{column: {TARGET}, bad: 1}}\n")
    return folder / "book.yaml"


def application_book(folder: Path, rows: int) -> Path:
    """The example's config on more rows: dates, rejects, a derived feature and three samples."""
    frame = applications(rows, "2022-01-01", days=730, seed=1)
    frame.assign(bad=frame["bad"].astype("Int64").mask(frame["old_decision"] == "reject")).to_parquet(
        folder / "a.parquet"
    )
    example = files("pipelines.applications")
    (folder / "dictionary.csv").write_bytes((example / "dictionary.csv").read_bytes())
    text = (example / "applications.yaml").read_text().replace("data/applications.csv", "a.parquet")
    (folder / "a.yaml").write_text(text.replace("data/dictionary.csv", "dictionary.csv"))
    return folder / "a.yaml"


def edits(history: History) -> Iterator[dict[str, Any]]:
    """Each is made to the card as it then stands."""
    for _ in range(_REPEATS):
        item = next(item for item in history.fit.run.card.characteristics if len(item.bins.cuts) > 1)
        yield {"action": "cuts", "feature": item.name, "remove": item.bins.cuts[:1]}
        yield {"action": "rebin", "feature": item.name}
        yield {"action": "features", "drop": item.name}
        yield {"action": "features", "add": item.name}


def time_edits(config: Path) -> tuple[float, ...]:
    file = ConfigFile(config)
    history = History(file, read_dataset(file.config, LocalEngine(), lambda step: None)[0], lambda step: None)
    gc.freeze()  # as the command does
    client, walls, cpus = application(history, "token", 80).test_client(), [], []
    for edit in edits(history):
        wall, cpu = time.perf_counter(), time.process_time()
        answer = client.post("/api/edit?token=token", json={"version": history.version, "edit": edit})
        walls.append(time.perf_counter() - wall)
        cpus.append(time.process_time() - cpu)
        if answer.status_code != 200:
            raise SystemExit(answer.text)
    start = time.perf_counter()
    client.get("/api/candidates?token=token")
    return median(walls), max(walls), median(cpus), time.perf_counter() - start


def write_times(config: str, answer: str) -> None:
    gc.set_threshold(50_000)  # this and one BLAS thread are the command's settings
    with one_thread():
        Path(answer).write_text(json.dumps(time_edits(Path(config))))


def measure(title: str, config: Path) -> list[str]:
    """In a process of its own, for the peak memory."""
    answer = config.with_suffix(".json")
    program = "import sys, benchmarks.editor as editor; editor.write_times(*sys.argv[1:])"
    used = cost(sys.executable, "-c", program, config, answer)
    return [title, *(f"{each:.2f}" for each in json.loads(answer.read_text())), f"{used.megabytes:,.0f}"]


def by_table(sizes: list[int], folder: Path) -> Iterator[list[str]]:
    for rows in sizes:
        yield measure(f"{rows:,} rows, 50 features", plain_book(folder, rows, 50))
        yield measure(f"{rows:,} applications", application_book(folder, rows))
    yield measure("20,000 rows, 2,000 features", plain_book(folder, 20_000, 2000))


def main(sizes: list[int]) -> None:
    header = ["Table", "Median edit, s", "Slowest, s", "Median CPU, s", "Candidates, s", "Peak memory, MB"]
    with tempfile.TemporaryDirectory() as folder:
        print_table(header, by_table(sizes, Path(folder)))


if __name__ == "__main__":
    main([int(rows) for rows in sys.argv[1:]] or [100_000, 1_000_000])
