"""`run`, `apply` and `monitor` on partitioned Parquet, with two workers of 2 GB each."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.data import book
from benchmarks.harness import SCORECARD, cost, print_table, write_config

_PARTITION_ROWS = 500_000
_CLUSTER = ("--set", "engine=dask", "--set", "dask.workers=2", "--set", "dask.memory=2GB")


def measure(folder: Path) -> Iterator[list[object]]:
    data, model = folder / "loans", folder / "book" / "latest" / "model.json"
    data.mkdir()
    config = write_config(folder / "book.yaml", data)
    for rows in (2_000_000, 20_000_000):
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
            ]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        print_table(["Table", "Command", "Time", "Largest process", "All processes"], measure(Path(folder)))


if __name__ == "__main__":
    main()
