"""Our times beside optbinning's and fastbinning's, on a generated book of a million rows and 50 columns."""

import tempfile
import warnings
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
import pyarrow as pa
from pyarrow import csv

import scorecard
from benchmarks.data import ROOT, TARGET, book, public_set
from benchmarks.harness import PEER_PYTHON, SCORECARD, ask_peer, cost, print_table, write_config
from benchmarks.timing import seconds

Row = tuple[str, str, str, str, str]


def compared(work: str, ours: float, theirs: float, target: float, unit: str = "s") -> Row:
    scale = {"s": 1, "ms": 1e3, "MB": 1}[unit]
    ratio, shown = (
        theirs / ours,
        [
            f"{value * scale:,.{0 if unit == 'MB' else 3 if value * scale < 1 else 1}f} {unit}"
            for value in (ours, theirs)
        ],
    )
    return work, shown[0], shown[1], f"{ratio:.1f}×", f"{target}×{'' if ratio >= target else ', **missed**'}"


def in_python(frame: pd.DataFrame, folder: Path) -> Iterator[Row]:
    frame.to_parquet(folder / "book.parquet")
    peer = ask_peer("peer_speed", folder / "book.parquet")
    card = scorecard.fit(frame, TARGET, 1)
    screen = seconds(lambda: scorecard.screen(frame, TARGET, 1).summary, 5)
    yield compared("`screen`, against optbinning", screen, peer["screen"], 40)
    yield compared("`screen`, against fastbinning", screen, peer["fastbinning"], 3)
    yield compared("`fit`", seconds(lambda: scorecard.fit(frame, TARGET, 1)), peer["fit"], 15)
    yield compared(
        f"`card.score`, {len(card.features)} characteristics", seconds(lambda: card.score(frame), 5), peer["score"], 20
    )
    applicant = frame.iloc[:1].to_dict("records")[0]
    yield compared("`card.score_one`", seconds(lambda: card.score_one(applicant), 1001), peer["score_one"], 100, "ms")
    derived = scorecard.fit(frame, TARGET, 1, derived={"load": "amount_0 / amount_4"}, selection={"force": ["load"]})
    one = seconds(lambda: derived.score_one(applicant), 1001)
    yield compared("`card.score_one`, with a derived feature", one, peer["score_one"], 100, "ms")


def commands(frame: pd.DataFrame, folder: Path) -> Iterator[Row]:
    frame.to_csv(folder / "book.csv", index=False)
    public_set(folder, "german").to_csv(folder / "german.csv", index=False)
    script = (PEER_PYTHON, "-W", "ignore", "-m", "benchmarks.peer_run")
    ours = cost(SCORECARD, "run", write_config(folder / "book.yaml", folder / "book.csv"), repeats=3)
    theirs = cost(*script, folder / "book.csv", folder / "peer", 0)
    yield compared("`scorecard run`, CSV to report", ours.seconds, theirs.seconds, 5)
    yield compared("The same, peak memory", ours.megabytes, theirs.megabytes, 2, "MB")
    ours = cost(SCORECARD, "run", ROOT / "configs" / "german.yaml", "--out", folder / "german", repeats=5)
    theirs = cost(*script, folder / "german.csv", folder / "peer", 10, repeats=5)
    yield compared(f"`scorecard run` on German, 10 folds ({ours.megabytes:.0f} MB)", ours.seconds, theirs.seconds, 3)


def on_a_wide_file(folder: Path) -> Iterator[tuple[str, ...]]:
    """Whole commands, as multiples of the time that Arrow takes just to read the file."""
    data = folder / "wide.csv"
    csv.write_csv(pa.Table.from_pandas(book(100_000, 2000)), data)
    reading = seconds(lambda: csv.read_csv(data), 1)
    jobs = {
        "`init`": (("init", data, "--target", TARGET, "--bad", 1, "--out", folder / "new.yaml"), 1.2),
        "`run`, no folds": (("run", write_config(folder / "wide.yaml", data, evaluation={"folds": 0})), 2),
        "`run`, 10 folds": (("run", write_config(folder / "folds.yaml", data)), 4),
    }
    for work, (words, target) in jobs.items():
        ours = cost(SCORECARD, *words)
        missed = "" if ours.seconds <= target * reading else ", **missed**"
        yield work, str(ours), f"{reading:.1f} s", f"{ours.seconds / reading:.1f}", f"{target}{missed}"


def main() -> None:
    warnings.simplefilter("ignore", scorecard.ScorecardWarning)
    frame = book(1_000_000)
    with tempfile.TemporaryDirectory() as folder:
        rows = [*in_python(frame, Path(folder)), *commands(frame, Path(folder))]
    print_table(["Work", "Ours", "Peer", "Ratio", "Target"], rows)
    with tempfile.TemporaryDirectory() as folder:
        print_table(["On 100,000 × 2,000", "Ours", "Reading", "Times as long", "Target"], on_a_wide_file(Path(folder)))


if __name__ == "__main__":
    main()
