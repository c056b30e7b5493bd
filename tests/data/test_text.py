import csv
import gzip
import io
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scorecard.data.sources.opening import open_source
from scorecard.data.sources.records import Parser
from scorecard.data.sources.text import TextSource
from scorecard.errors import DataError
from scorecard.options import ReadOptions
from tests.data.reading import bads, load, refusal, values

CLEAN = "x,town,bad\n1.5,Zürich,0\n,Bern,1\n12,Zürich,1\n"
SAVED = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "pipes": CLEAN.replace(",", "|"),
    "aligned with blanks": ' x   town  bad\n1.5  "Zürich"\t0 \nNA Bern 1\n  12 Zürich 1\n',
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "BOM": "\ufeff" + CLEAN,
    "titles": "Loans, March\nbad\n\n" + CLEAN,
    "padded titles": "Extract,,\n,,\n" + CLEAN,
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "empty rows": CLEAN.replace("0\n", "0\n\n,,\n  \n,\n") + "\n\n",
    "a long gap under the header": CLEAN.replace("bad\n", "bad\n" + "\n" * 80),
    "empty columns": CLEAN.replace("\n", ",,\n"),
    "empty columns in the header only": CLEAN.replace("bad", "bad,,"),
    "empty columns in the rows only": CLEAN.replace("0\n", "0,\n").replace("1\n", "1,\n"),
    "spaces": CLEAN.replace(",", " , "),
    "spaces before quotes": CLEAN.replace(",Bern", ', "Bern"'),
    "all quoted": '"x","town","bad"\n"1.5","Zürich","0"\n"","Bern","1"\n"12","Zürich","1"\n',
    "header case and order": "BAD,Town,X\n0,Zürich,1.5\n1,Bern,\n1,Zürich,12\n",
    "decomposed accents": CLEAN.replace("ü", "u\u0308", 1),
    "whole numbers with a point": CLEAN.replace("12", "12.0").replace("1\n", "1.0\n"),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_file_as_people_save_it_reads_as_a_clean_one(file, form):
    dataset = load(file(SAVED[form]), features={"x": {}, "town": {}})
    assert dataset.table.kinds == {"x": "numeric", "town": "categorical"}
    assert values(dataset) == [1.5, None, 12]
    assert values(dataset, "town") == ["Zürich", "Bern", "Zürich"]
    assert bads(dataset) == [0, 1, 1]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_another_encoding_is_read_only_when_it_is_named(file, encoding):
    path = file(CLEAN.encode(encoding))
    assert "data.encoding" in refusal(path)
    assert values(load(path, data={"encoding": encoding}), "town") == ["Zürich", "Bern", "Zürich"]


@pytest.mark.parametrize("header", ["", "A B Bad\n"])
def test_named_columns_serve_a_file_with_or_without_a_header(file, header):
    dataset = load(file(header + "1 u 0\n2 v 1\n"), data={"columns": ["a", "b", "bad"]}, features={"a": {}})
    assert values(dataset, "a") == [1, 2]


def test_a_header_with_many_more_columns_than_were_named_is_still_a_header(file):
    source = open_source(file("a,b,c,d,e,f,g\n1,2,3,4,5,6,7\n"), ReadOptions(columns=("a", "b", "c")), ["a", "b", "c"])
    assert source.names == list("abcdefg")


def test_a_value_is_not_taken_for_the_header(file):
    path = file("status,x\ngood,1\nbad,2\ngood,3\nbad,4\n")
    assert "no column bad" in refusal(path, target={"column": "bad", "bad": "bad"})


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("x,y,bad\n1,2,0\n1,1\n3,4,1\n", "line 3 has 2 fields where 3"),
        ("x,y,bad\n1,2,3,0\n1,2,0\n3,4,1\n", "line 2 has 4 fields where 3"),
        ("bad,x,y\n1,2,3,\n1,2,0\n0,4,1\n", "line 2 has 4 fields where 3"),
        ("x,y,bad\n1,2,0\n3,4,1\n5", "line 4 has 1 field where 3"),
        ('Title\n\nx,y,bad\n1,"a\nb",0\n\n,\n1,1\n3,4,1\n', "line 8 has 2 fields"),
        ("x,y,bad\n1,2,0,\n3,4,1,5\n6,7,1,\n", "line 3 has a value past"),
        ('bad,x,y\n0,1,a\n1,2,"cut of', "line 3 opens a quote that is never closed"),
        ('bad,x,y\n0,1,"a\n1,2,b\n0,2,c\n', "line 2 opens a quote that is never closed"),
        ('bad,x,y\n0,1,"a\n\n1,2,b\n0,2,c"\n1,3,d\n', "line 2 opens a quote that takes in"),
        ("x,X ,bad\n1,2,0\n", "columns 1 and 2 are both named"),
        ("x,bad\n", "no rows of data"),
        ("", "is empty"),
        ("x,bda\n1,0\n", "Did you mean bda?"),
        (b"x,bad\n" + b"1,0\n" * 100 + b"\xfc,1\n", "line 102 is not utf-8 text"),
        (b"x,bad\n" + b"1,0\n" * 100 + b"\xfc\n", "line 102 is not utf-8 text"),
        (b"x,bad\n" + b"1,0\n" * 100 + b"\0\0\0,1\n", "line 102 is not utf-8 text, or holds NUL"),
    ],
)
def test_a_broken_file_is_refused_with_its_line(file, content, message):
    assert message in refusal(file(content))


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ({"encoding": "latin-99"}, "data.encoding"),
        ({"encoding": "hex"}, "data.encoding"),
        ({"separator": "::"}, "data.separator"),
        ({"columns": ["a", "bad"]}, "line 1 has 3 fields, but data.columns names 2"),
    ],
)
def test_a_wrong_reading_setting_is_named(file, data, message):
    assert message in refusal(file("1,2,0\n3,4,1\n"), data=data)


def test_files_that_cannot_be_read_say_why(file, tmp_path):
    assert "Is the file whole?" in refusal(file(gzip.compress(CLEAN.encode())[:-12], "loans.csv.gz"))
    assert "Save the table as CSV" in refusal(file("", "loans.json"))
    assert "Did you mean loans.json?" in refusal(tmp_path / "loan.json")
    assert "over the limit" in refusal(file("x" * 2_000_000))


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_line_numbers_stay_true_over_many_batches(file, small_batches, end):
    rows = [f'{row},"two\nlines",{row % 2}\n\n' for row in range(400)]
    text = "Title\nx,note,bad\n" + "".join(rows)
    dataset = load(file(text.replace("\n", end)))
    assert len(dataset.table.chunks) > 3
    assert values(dataset) == list(range(400))
    assert set(values(dataset, "note")) == {"two\nlines"}
    assert "line 1203: 'oops'" in refusal(file((text + "oops,a,1\n").replace("\n", end)))
    assert "line 1203 has 2 fields" in refusal(file((text + "1,1\n" + rows[0]).replace("\n", end)))


CELLS = st.text('ab"\n é1', max_size=6).filter(lambda text: not text.startswith(" "))


@given(st.lists(st.lists(CELLS, min_size=3, max_size=3), min_size=1, max_size=12), st.sampled_from(",;\t|"), st.data())
def test_written_rows_come_back_with_their_lines_wherever_blocks_end(rows, separator, data):
    text, starts = io.StringIO(), []
    for row in rows:
        starts.append(text.getvalue().count("\n") + 1)
        csv.writer(text, delimiter=separator, lineterminator="\n").writerow(row)
    lines, size = list(io.BytesIO(text.getvalue().encode())), data.draw(st.integers(1, 5))
    blocks = [b"".join(lines[first : first + size]) for first in range(0, len(lines), size)]
    read = list(Parser("file", separator, 3, [0, 1, 2]).rows(blocks, 1))
    assert [[cell or "" for cell in row.values()] for part in read for row in part.table.to_pylist()] == rows
    assert [line for part in read for line in part.lines] == starts


@given(st.text('a1,; "\n\r\t', max_size=40))
def test_any_text_under_a_header_is_read_or_refused(tmp_path_factory, body):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_bytes(f"x,y,bad\n{body}".encode())
    try:
        source = open_source(path, ReadOptions(), ["bad"])
        assert sum(map(len, source.batches(["bad"]))) <= len(body.splitlines())
    except DataError as error:
        assert "any.csv" in str(error)


def test_the_process_ends_after_a_refusal_midway_through_a_large_file(file):
    rows = "123456789 abcdefghij 0\n987654321 klmnopqrst 1\n" * 150_000
    path = file(gzip.compress(f"x y bad\n{rows}1 2\n{rows}".encode("utf-16"), 1), "loans.txt.gz")
    words = ["init", path, "--target=bad", "--bad=1", "--set=data.encoding=utf-16", "--out", path.with_name("c.yaml")]
    result = subprocess.run([sys.executable, "-m", "pipelines", *words], capture_output=True, text=True, timeout=60)
    assert result.returncode == 3
    assert "line 300002 has 2 fields" in result.stderr
    assert "Traceback" not in result.stderr


def test_a_file_whose_types_hold_is_read_once(file, small_batches, monkeypatch):
    readings, batches = [], TextSource.batches
    monkeypatch.setattr(TextSource, "batches", lambda source, names: readings.append(names) or batches(source, names))
    dataset = load(file("x,bad\n" + "".join(f"{row},{row % 2}\n" for row in range(400))))
    assert values(dataset) == list(range(400)) and len(readings) == 1
