"""`run`, `apply` and `monitor` on partitioned Parquet, with two workers of 2 GB each.

Each `run` is repeated on the local engine, which needs the memory for the whole table, and the cards are compared.
Give numbers of rows as arguments for other sizes: multiples of 500,000, the smallest first.
"""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import scorecard
from benchmarks.data import book
from benchmarks.harness import SCORECARD, cost, print_table, write_config

_PARTITION_ROWS = 500_000
_CLUSTER = ("--set", "engine=dask", "--set", "dask.workers=2", "--set", "dask.memory=2GB")


def against_local(model: Path, config: Path, out: Path) -> str:
    """Whether the local engine gives the same card from the same files."""
    cost(SCORECARD, "run", config, "--out", out)
    ours, local = scorecard.load(model), scorecard.load(out / "latest")
    if ours.checksum == local.checksum:
        return "the same `model.json`"
    if ours.table().equals(local.table()) and ours.cutoff == local.cutoff:
        return "the same bins, points and cut-off"
    return "**another card**"


def measure(folder: Path, sizes: list[int]) -> Iterator[list[object]]:
    data, model = folder / "loans", folder / "book" / "latest" / "model.json"
    data.mkdir()
    config = write_config(folder / "book.yaml", data)
    for rows in sizes:
        for part in range(len(list(data.iterdir())), rows // _PARTITION_ROWS):
            book(_PARTITION_ROWS, seed=part).to_parquet(data / f"part-{part:03}.parquet")
        commands: dict[str, list[object]] = {
            "run": [config, "--accept-changes"],  # the second table has ten times the rows
            "apply": [model, data, "--out", folder / "scores.parquet"],
            "monitor": [model, data, "--out", folder / "monitor"],
        }
        for name, words in commands.items():
            used = cost(SCORECARD, name, *words, *_CLUSTER)
            yield [
                f"{rows:,} × 50",
                f"`{name}`",
                f"{used.seconds:.0f} s",
                f"{used.largest:,.0f} MB",
                f"{used.megabytes:,.0f} MB",
                against_local(model, config, folder / f"local-{rows}") if name == "run" else "",
            ]


def main(sizes: list[int]) -> None:
    header = ["Table", "Command", "Time", "Largest process", "All processes", "The local engine gives"]
    with tempfile.TemporaryDirectory() as folder:
        print_table(header, measure(Path(folder), sizes))


if __name__ == "__main__":
    main([int(rows) for rows in sys.argv[1:]] or [2_000_000, 20_000_000])
