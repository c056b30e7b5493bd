"""Every interface on books of many shapes. Give parts of names as arguments to run only some."""

import sys
import tempfile
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from pyarrow import csv

import scorecard
from benchmarks.data import TARGET, book
from benchmarks.harness import SCORECARD, cost, print_table, write_config
from benchmarks.timing import seconds

_WEIGHT = "weight"


def retyped(frame: pd.DataFrame, was: str, now: str) -> pd.DataFrame:
    return frame.astype({name: now for name in frame if frame[name].dtype == was})


SHAPES: dict[str, Callable[[], pd.DataFrame]] = {
    "1,000 × 20": partial(book, 1000, 20),
    "500,000 × 20": partial(book, 500_000, 20),
    "5,000,000 × 20": partial(book, 5_000_000, 20),
    "50,000 × 200": partial(book, 50_000, 200),
    "50,000 × 2,000": partial(book, 50_000, 2000),
    "500,000 × 20, 10,000 levels": partial(book, 500_000, 20, levels=10_000),
    "500,000 × 20, 1% bad": partial(book, 500_000, 20, bad_rate=0.01),
    "500,000 × 20, weights": lambda: book(500_000, 20).assign(
        **{_WEIGHT: np.random.default_rng(0).uniform(0.5, 2, 500_000)}
    ),
    "500,000 × 20, object": lambda: retyped(book(500_000, 20), "str", "object"),
    "500,000 × 20, category": lambda: retyped(book(500_000, 20), "str", "category"),
    "500,000 × 20, float32": lambda: retyped(book(500_000, 20), "float64", "float32"),
}
# These differ only as DataFrames.
_PYTHON_ONLY = ("object", "category", "float32")


def python_times(frame: pd.DataFrame) -> list[str]:
    weight = _WEIGHT if _WEIGHT in frame else None
    card = scorecard.fit(frame, TARGET, 1, weight=weight)
    calls = (
        lambda: scorecard.screen(frame, TARGET, 1, weight=weight).summary,
        lambda: scorecard.fit(frame, TARGET, 1, weight=weight),
        lambda: card.score(frame),
    )
    return [f"{seconds(call, 1):.2f} s" for call in calls]


def command_costs(frame: pd.DataFrame, folder: Path) -> list[object]:
    data, model = folder / "book.csv", folder / "book" / "latest" / "model.json"
    csv.write_csv(pa.Table.from_pandas(frame), data)
    config = write_config(folder / "book.yaml", data, _WEIGHT if _WEIGHT in frame else None, evaluation={"folds": 0})
    return [
        cost(SCORECARD, "init", data, "--target", TARGET, "--bad", 1, "--out", folder / "new.yaml"),
        cost(SCORECARD, "run", config),
        cost(SCORECARD, "apply", model, data, "--out", folder / "scores.csv"),
        cost(SCORECARD, "monitor", model, data, "--out", folder / "monitor"),
    ]


def by_shape(wanted: Callable[[str], bool]) -> Iterator[list[object]]:
    for name in filter(wanted, SHAPES):
        frame = SHAPES[name]()
        with tempfile.TemporaryDirectory() as folder:
            yield [
                name,
                *python_times(frame),
                *([""] * 4 if name.endswith(_PYTHON_ONLY) else command_costs(frame, Path(folder))),
            ]


def others(folder: Path) -> Iterator[list[object]]:
    frame, model = book(50_000, 20), folder / "csv" / "latest" / "model.json"
    yield ["`scorecard --help`", f"{cost(SCORECARD, '--help', repeats=3).seconds:.2f} s"]
    for kind, write in (("csv", frame.to_csv), ("parquet", frame.to_parquet), ("xlsx", frame.to_excel)):
        data = folder / f"book.{kind}"
        write(data, index=False)
        yield [
            f"`run`, 50,000 × 20 from {kind}, 10 folds",
            cost(SCORECARD, "run", write_config(folder / f"{kind}.yaml", data)),
        ]
        yield [
            f"`apply`, 50,000 rows, {kind} to {kind}",
            cost(SCORECARD, "apply", model, data, "--out", folder / f"scores.{kind}"),
        ]
    for kind in ("sql", "pmml"):
        yield [
            f"`export`, {kind}",
            cost(SCORECARD, "export", model, "--format", kind, "--out", folder / f"card.{kind}"),
        ]
    yield ["`compare`, 50,000 × 20", cost(SCORECARD, "compare", folder / "csv.yaml")]
    large = pa.concat_tables([pa.Table.from_pandas(book(1_000_000, 20))] * 10)
    csv.write_csv(large, folder / "large.csv")
    pq.write_table(large, folder / "large.parquet")
    for kind in ("csv", "parquet"):
        scored = cost(SCORECARD, "apply", model, folder / f"large.{kind}", "--out", folder / f"scores.{kind}")
        yield [f"`apply`, 10,000,000 rows, {kind} to {kind}", scored]


def main() -> None:
    warnings.simplefilter("ignore", scorecard.ScorecardWarning)

    def wanted(name: str) -> bool:
        return any(part in name for part in sys.argv[1:] or [""])

    print_table(["Table", "`screen`", "`fit`", "`score`", "`init`", "`run`", "`apply`", "`monitor`"], by_shape(wanted))
    if wanted("others"):
        with tempfile.TemporaryDirectory() as folder:
            print_table(["Command", "Time and peak memory"], others(Path(folder)))


if __name__ == "__main__":
    main()
