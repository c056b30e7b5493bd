"""Each feature on a book of applications and on one ten times as long. Give parts of names to run only some."""

import json
import os
import sqlite3
import sys
import tempfile
import warnings
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import pandas as pd
import pyreadstat

import scorecard
from benchmarks.data import TARGET
from benchmarks.harness import SCORECARD, Cost, cost, print_table
from benchmarks.timing import seconds
from pipelines.applications.book import applications

SIZES = (100_000, 1_000_000)
_ID, _DATE, _URL = "application_id", "applied_on", "BENCHMARK_DB"
_WRITERS: dict[str, Any] = {
    "sas7bdat": pyreadstat.write_sas7bdat,
    "sav": pyreadstat.write_sav,
    "dta": pyreadstat.write_dta,
}
_DERIVED = {
    "dti": "debt / income",
    "burden": "(debt + amount / 36) / income",
    "stress": "CASE WHEN utilisation > 80 AND searches > 1 THEN 'both' WHEN utilisation > 80 THEN 'one' ELSE 'no' END",
}


@dataclass(frozen=True)
class Book:
    """Generated applications. Each file is written when a job first asks for it, and is not part of the job's time."""

    rows: int
    folder: Path

    @cached_property
    def frame(self) -> pd.DataFrame:
        frame = applications(self.rows, "2022-01-01", days=730, seed=7)
        frame[TARGET] = frame[TARGET].astype("Int64").mask(frame["old_decision"] == "reject")
        return frame.assign(**{_DATE: frame[_DATE].dt.strftime("%Y-%m-%d")})

    def file(self, kind: str) -> Path:
        path = self.folder / f"book.{kind}"
        if path.exists():
            return path
        if kind == "db":
            with closing(sqlite3.connect(path)) as connection:
                self.frame.to_sql("applications", connection, index=False)
        elif kind in _WRITERS:
            _WRITERS[kind](self.frame.astype(dict.fromkeys(self.frame.select_dtypes("number"), float)), path)
        else:
            getattr(self.frame, f"to_{kind}")(path, index=False)
        return path

    def database(self) -> dict[str, str]:
        """The settings that read the SQLite file. It also sets the variable that they name."""
        os.environ[_URL] = f"sqlite:///{self.file('db')}"
        return {"url_env": _URL, "query": "SELECT * FROM applications"}

    def sections(self, feature: str) -> dict[str, Any]:
        """Folds are off at both sizes, as they would be by default at the larger one only."""
        sections = {
            "data": {"id": _ID, "date": _DATE, "ignore": ["old_score", "old_decision"]},
            "evaluation": {"folds": 0},
        }
        if feature == "earlier":
            return sections | {"segments": ["channel"], "benchmark": {"model": str(self.model("plain"))}}
        added: dict[str, dict[str, Any]] = {
            "plain": {},
            "derived": {"derived": _DERIVED},
            "rejects": {"rejects": {"where": "old_decision = 'reject'"}},
            "fairness": {"fairness": {"groups": {"ethnic_group": "A"}}},
        }
        return sections | added[feature]

    def run(self, feature: str, kind: str = "csv") -> Cost:
        sections, name = self.sections(feature), f"{feature}-{kind}"
        sections["data"] |= {"database": self.database()} if kind == "db" else {"path": str(self.file(kind))}
        config = self.folder / f"{name}.yaml"
        config.write_text(json.dumps(sections | {"target": {"column": TARGET, "bad": 1}, "output": name}))
        used = cost(SCORECARD, "run", config)
        if feature == "derived" and not scorecard.load(self.folder / name / "latest").derived:
            raise SystemExit("The card holds no derived feature, so its scoring times would say nothing.")
        if feature == "fairness":
            summary = json.loads((self.folder / name / "latest" / "summary.json").read_text())
            if not summary["fairness"]["ethnic_group"]["alternatives"]:
                raise SystemExit("The search found no fairer card, so its time says nothing.")
        return used

    def model(self, feature: str) -> Path:
        """The folder of this feature's run, which is made if no earlier job has made it."""
        latest = self.folder / f"{feature}-csv" / "latest"
        if not latest.exists():
            self.run(feature)
        return latest

    def apply(self, feature: str, kind: str = "csv") -> Cost:
        data: list[object] = [self.file(kind)]
        if kind == "db":
            data = [f"--set=data.database.{key}={value}" for key, value in self.database().items()]
        return cost(SCORECARD, "apply", self.model(feature), *data, "--out", self.folder / "scores.csv")

    def explain(self) -> Cost:
        return cost(SCORECARD, "explain", self.model("derived"), self.file("csv"), "--id", self.frame[_ID].iloc[-1])

    def revise(self) -> Cost:
        changes = ("--set", "policy.approval_rate=0.6", "--set", "policy.rules.bankrupt=bankruptcies > 0")
        files = ("--data", self.file("csv"), "--out", self.folder / "revised.json")
        return cost(SCORECARD, "revise", self.model("derived"), *changes, *files)

    def document(self) -> Cost:
        return cost(SCORECARD, "document", self.model("fairness"), "--out", self.folder / "model.docx")

    def develop(self, feature: str) -> Cost:
        return self._call(time_develop, json.dumps(self.sections(feature)))

    def score(self, feature: str) -> Cost:
        return self._call(time_score, str(self.model(feature)))

    def _call(self, timer: Callable[[pd.DataFrame, str], float], argument: str) -> Cost:
        """In a process of its own, for the peak memory. The time is that of the call alone."""
        answer = self.folder / "seconds"
        program = f"import sys, benchmarks.features as f; f.write_time(f.{timer.__name__}, *sys.argv[1:])"
        used = cost(sys.executable, "-c", program, self.file("parquet"), argument, answer)
        return replace(used, seconds=float(answer.read_text()))


def time_develop(frame: pd.DataFrame, sections: str) -> float:
    return seconds(lambda: scorecard.develop(frame, TARGET, 1, **json.loads(sections)).findings, 1)


def time_score(frame: pd.DataFrame, model: str) -> float:
    return seconds(partial(scorecard.load(model).score, frame), 5)


def write_time(timer: Callable[[pd.DataFrame, str], float], data: str, argument: str, answer: str) -> None:
    warnings.simplefilter("ignore", scorecard.ScorecardWarning)
    Path(answer).write_text(str(timer(pd.read_parquet(data), argument)))


_FEATURES = {
    "plain": "plain",
    "derived features": "derived",
    "rejects": "rejects",
    "fairer cards": "fairness",
    "segments and an earlier card": "earlier",
}
_SOURCES = {"SQLite": "db", "SAS": "sas7bdat", "SPSS": "sav", "Stata": "dta"}
JOBS: dict[str, Callable[[Book], Cost]] = {
    **{f"`run`, {name}": partial(Book.run, feature=feature) for name, feature in _FEATURES.items()},
    **{f"`run`, from {name}": partial(Book.run, feature="plain", kind=kind) for name, kind in _SOURCES.items()},
    **{f"`develop`, {name}": partial(Book.develop, feature=feature) for name, feature in _FEATURES.items()},
    "`apply`, plain": partial(Book.apply, feature="plain"),
    "`apply`, derived features": partial(Book.apply, feature="derived"),
    "`apply`, from SQLite": partial(Book.apply, feature="plain", kind="db"),
    "`apply`, from SAS": partial(Book.apply, feature="plain", kind="sas7bdat"),
    "`card.score`, plain": partial(Book.score, feature="plain"),
    "`card.score`, derived features": partial(Book.score, feature="derived"),
    "`explain`": Book.explain,
    "`revise`": Book.revise,
    "`document`": Book.document,
}


def measure(names: list[str], books: list[Book]) -> Iterator[list[str]]:
    for name in names:
        small, large = map(JOBS[name], books)
        shown = [
            f"{each.seconds:.{3 if each.seconds < 0.1 else 1}f} s, {each.megabytes:,.0f} MB" for each in (small, large)
        ]
        yield [name, *shown, f"{large.seconds / small.seconds:.1f}×", f"{large.megabytes / small.megabytes:.1f}×"]


def main() -> None:
    names = [name for name in JOBS if any(part in name for part in sys.argv[1:] or [""])]
    with tempfile.TemporaryDirectory() as small, tempfile.TemporaryDirectory() as large:
        books = [Book(rows, Path(folder)) for rows, folder in zip(SIZES, (small, large), strict=True)]
        print_table(["Work", *(f"{rows:,} rows" for rows in SIZES), "Time", "Memory"], measure(names, books))


if __name__ == "__main__":
    main()
