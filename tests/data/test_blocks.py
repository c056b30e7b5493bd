"""A wide file's batches are made of several blocks, and its small chunks are joined. Neither may change a value."""

import csv
import gzip
import io

import numpy as np
import pandas as pd
import pytest

from scorecard.data.sources.text import TextSource
from scorecard.options import ReadOptions
from tests.data.reading import bads, load, refusal, values

ROWS = 300
SAVED = {
    "lf": lambda text: (text.encode(), "loans.csv", "utf-8"),
    "crlf": lambda text: (text.replace("\n", "\r\n").encode(), "loans.csv", "utf-8"),
    "cr": lambda text: (text.replace("\n", "\r").encode(), "loans.csv", "utf-8"),
    "no last line end": lambda text: (text.rstrip("\n").encode(), "loans.csv", "utf-8"),
    "utf-16": lambda text: (text.replace("\n", "\r\n").encode("utf-16"), "loans.csv", "utf-16"),
    "gzip": lambda text: (gzip.compress(text.replace("\n", "\r\n").encode()), "loans.csv.gz", "utf-8"),
}


@pytest.fixture(params=[23, 150])
def small_blocks(request, small_batches, monkeypatch):
    """Makes each batch several blocks, of about two lines or about ten."""
    monkeypatch.setattr("scorecard.data.sources.text._MOST_BLOCK_BYTES", request.param)
    monkeypatch.setattr("scorecard.data.sources.records.cores", lambda: 2)


def written():
    """Mostly plain lines, so that only some of a batch's blocks need a closer look. Also each row and its line."""
    text, rows, lines = io.StringIO("Title\nx,note,other,bad\n"), [], []
    text.seek(0, io.SEEK_END)
    # Ċ holds the byte of a line feed in UTF-16, and the long note has lines that could pass for rows.
    odd = {70: "two\nlines", 140: "a" + "\n\nb" * 60 + "\n1,a,b,0\n2,a,b,1\nc", 141: 'a "b"', 200: "Ċé"}
    for number in range(ROWS):
        text.write({30: "\n", 100: ",,,\n", 250: "\n" * 200}.get(number, ""))
        lines.append(text.getvalue().count("\n") + 1)
        x = "" if number == 170 else str(number)
        rows.append({"x": x, "note": odd.get(number, f"n{number % 7}"), "other": "o", "bad": str(number % 2)})
        csv.writer(text, lineterminator="\n").writerow(rows[-1].values())
    return text.getvalue(), rows, lines


@pytest.mark.parametrize("names", [["x"], ["bad", "note"], ["x", "note", "other", "bad"]])
@pytest.mark.parametrize("form", SAVED)
def test_rows_and_their_lines_come_back_from_batches_of_several_blocks(file, small_blocks, form, names):
    text, rows, lines = written()
    content, name, encoding = SAVED[form](text + f"\n({ROWS} rows affected)\n")
    source = TextSource(file(content, name), ReadOptions(encoding=encoding), ["bad"])
    batches = list(source.batches(names))
    assert 3 < len(batches) < 20
    for name in names:
        read = [cell or "" for batch in batches for cell in batch.column(name).to_pylist()]
        assert read == [row[name] for row in rows]
    assert [batch.place(row) for batch in batches for row in range(len(batch))] == [f"line {line}" for line in lines]
    assert source.footer_lines == 1


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("1,1\n", " has 2 fields"),
        ("oops,a,o,1\n", ": 'oops'"),
        ('1,"a,o,1\n', " opens a quote"),
        ("1,\0,o,1\n", " is not"),
    ],
)
def test_a_fault_in_a_late_block_is_named_by_its_line(file, small_blocks, line, message):
    text = written()[0]
    number = text.count("\n") + 1
    assert f"line {number}{message}" in refusal(file(text + line + "1,a,o,1\n" * 100))


@pytest.mark.parametrize("levels", [3, 127, 128, 256])
@pytest.mark.parametrize("joined_rows", [170, 100_000])
def test_joined_chunks_keep_each_row_with_its_level_and_weight(file, small_batches, monkeypatch, levels, joined_rows):
    monkeypatch.setattr("scorecard.data.joining.even_rows", lambda rows: joined_rows)
    number = np.arange(700)
    frame = pd.DataFrame({"id": [f"L{each}" for each in number], "x": number / 4, "bad": number % 2})
    # Each batch has other levels. Some have no level at all, and some no row with a weight.
    frame["town"] = [None if each >= 550 else f"t{(400 - each) % levels}" for each in number]
    frame["w"] = np.where((number < 130) | (number % 9 == 0), 0, 1 + number % 4)
    dataset = load(file(frame.to_csv(index=False)), data={"id": "id", "weight": "w"})
    kept, chunks = frame[frame["w"] > 0], dataset.table.chunks
    assert len(chunks) == -(-len(kept) // joined_rows) and dataset.table.sizes == list(map(len, chunks))
    assert values(dataset) == kept["x"].tolist()
    assert values(dataset, "town") == [None if pd.isna(town) else town for town in kept["town"]]
    assert np.concatenate([chunk.weight for chunk in chunks]).tolist() == kept["w"].tolist()
    assert np.concatenate([chunk.bad for chunk in chunks]).tolist() == bads(dataset) == kept["bad"].tolist()
