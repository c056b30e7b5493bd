import gzip
from datetime import datetime

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyreadstat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import scorecard
from scorecard.data.parsing.dates import DateFormat, parse_dates
from scorecard.data.sources.parquet import ParquetSource
from scorecard.limits import MAX_COLUMNS, MAX_LEVELS
from tests import books
from tests.data.reading import bads, load, refusal, values, with_outcomes

FORMATS = ["csv", "tsv", "txt", "csv.gz", "txt.gz", "xlsx", "parquet", "folder", "frame", "dta", "sav", "zsav"]
ROLES = {"id": "id", "weight": "weight", "date": "opened"}


def saved(frame, form, folder):
    path = folder / f"loans.{form}"
    if form == "xlsx":
        frame.to_excel(path, index=False)
    elif form == "parquet":
        frame.to_parquet(path)
    elif form == "dta":
        frame.to_stata(path, write_index=False, version=118)
    elif form in ("sav", "zsav"):
        pyreadstat.write_sav(frame, path, compress=form == "zsav")
    elif form == "folder":
        frame.to_parquet(path, partition_cols=["region"], index=False)
    elif form != "frame":
        separator = {"csv": ",", "tsv": "\t", "txt": " "}[form[:3]]
        text = frame.to_csv(index=False, sep=separator, na_rep="NA" * (separator == " ")).encode()
        path.write_bytes(gzip.compress(text) if form.endswith("gz") else text)
    return frame if form == "frame" else path


@pytest.fixture(scope="module")
def loans():
    rows = np.arange(300)
    opened = pd.Timestamp("2023-01-01") + pd.to_timedelta(rows, "D")
    frame = books.loans(300).replace({"east": "far east", "west": "Zürich"})
    return frame.assign(id=[f"{row:05}" for row in rows], weight=0.5 + rows % 3, opened=opened, owner=rows % 4 == 0)


def content(dataset):
    """Each row's values and its key, which decides its side of the split."""
    columns = [values(dataset, name) for name in [*sorted(dataset.table.kinds), "opened"]]
    weights = np.concatenate([chunk.weight for chunk in dataset.table.chunks])
    draws = np.concatenate([chunk.draw for chunk in dataset.table.chunks])
    return dict(zip(dataset.split_keys.keys, zip(*columns, weights, draws, bads(dataset), strict=True), strict=True))


@pytest.mark.parametrize("form", FORMATS)
def test_every_format_gives_the_same_rows_in_any_order(loans, form, tmp_path, small_batches):
    if form in ("dta", "sav", "zsav"):  # these have no truth values
        loans = loans.astype({"owner": int})
    shuffled = loans.sample(frac=1, random_state=1).sample(frac=1, axis=1, random_state=2)
    expected, dataset = load(loans, data=ROLES), load(saved(shuffled, form, tmp_path), data=ROLES)
    assert dataset.table.kinds == expected.table.kinds
    assert len(content(dataset)) == 300
    assert content(dataset) == content(expected)


WORDS = st.text("abÉé ,;|\"'", max_size=6).map(lambda text: f"w{text}w")
NUMBERS = st.none() | st.integers(-(10**9), 10**9).map(lambda cents: cents / 100)


@pytest.mark.parametrize("form", ["csv", "tsv", "txt.gz", "xlsx", "parquet"])
@settings(max_examples=15)
@given(rows=st.lists(st.tuples(NUMBERS, WORDS), min_size=2, max_size=8))
def test_what_is_written_is_read(tmp_path_factory, form, rows):
    rows = [(1.5, "a"), *rows]
    frame = pd.DataFrame(rows, columns=["x", "word"]).assign(bad=np.arange(len(rows)) % 2)
    dataset = load(saved(frame, form, tmp_path_factory.getbasetemp()))
    assert list(zip(values(dataset), values(dataset, "word"), strict=True)) == rows


@pytest.fixture
def workbook(tmp_path):
    def write(edit=lambda book: None, **sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        edit(book)
        book.save(tmp_path / "loans.xlsx")
        return tmp_path / "loans.xlsx"

    return write


def rows_of(*cells):
    return [["x", "bad"], *([cell, number % 2] for number, cell in enumerate(cells))]


def test_the_sheet_is_the_one_with_the_target_or_the_one_named(workbook):
    assert values(load(workbook(Notes=[["About", "this"]], Blank=[], Data=rows_of(1, 2)))) == [1, 2]
    path = workbook(March=rows_of(1, 2), April=rows_of(3, 4))
    assert "several sheets: March, April. Set data.sheet" in refusal(path)
    assert values(load(path, data={"sheet": "april"})) == [3, 4]
    assert "Did you mean April?" in refusal(path, data={"sheet": "Apirl"})


def test_a_hidden_sheet_is_read_only_when_it_is_named(workbook):
    path = workbook(lambda book: setattr(book["Old"], "sheet_state", "hidden"), New=rows_of(1, 2), Old=rows_of(3, 4))
    assert values(load(path)) == [1, 2]
    assert values(load(path, data={"sheet": "Old"})) == [3, 4]


def test_a_table_away_from_the_corner_keeps_its_row_numbers(workbook):
    rows = [[], [], [None, "Loans"], *([None, *row] for row in rows_of(*range(30))), [], [None, "#REF!", 1]]
    assert "row 36: '#REF!'" in refusal(workbook(Data=rows))
    assert values(load(workbook(Data=rows[:-1]))) == list(range(30))


def test_numbers_and_text_can_share_a_column_of_a_sheet(workbook):
    assert values(load(workbook(Data=rows_of(1.234, " 2 ", "#N/A", "n/a")))) == [1.234, 2, None, None]
    assert values(load(workbook(Data=rows_of(1.234, "2,5", "1.234")), data={"decimal": ","})) == [1.234, 2.5, 1234]


def test_cells_that_would_pass_for_missing_values_are_refused(workbook):
    assert "formula in A3 has no saved result" in refusal(workbook(Data=rows_of(1, "=A2+1")))
    merged = workbook(lambda book: book["Data"].merge_cells("A2:A3"), Data=rows_of(1, 1, 2))
    assert "merged cells in rows 2 to 3" in refusal(merged)


@pytest.mark.parametrize("name", ["loans.xlsx", "loans.parquet"])
def test_a_file_that_is_not_what_its_name_says_is_refused(file, name):
    assert "Can't read" in refusal(file("x,bad\n1,0\n", name))


@pytest.mark.parametrize("keys", [["007", "7"], [1.5, 2.0], ["a/b", None], [2023, 2024]])
def test_a_folder_name_gives_the_value_that_was_written(tmp_path, keys):
    pq.write_to_dataset(pa.table({"x": keys, "bad": [0, 1]}), tmp_path / "loans", partition_cols=["x"])
    (tmp_path / "loans" / "_SUCCESS").touch()
    dataset = load(tmp_path / "loans")
    assert dict(zip(bads(dataset), values(dataset), strict=True)) == dict(enumerate(keys))


def test_a_date_past_the_year_9999_is_no_crash(tmp_path):
    pq.write_table(pa.table({"x": pa.array([9 * 10**14, 0], pa.timestamp("ms")), "bad": [0, 1]}), tmp_path / "a.pq")
    assert load(tmp_path / "a.pq").plan.types == {"x": "date"}
    assert "a.pq row 1" in refusal(tmp_path / "a.pq", data={"date": "x"})


def test_partitions_must_be_alike(tmp_path):
    assert "holds no Parquet files" in refusal(tmp_path)
    with_outcomes([1, 2]).to_parquet(tmp_path / "a.parquet")
    with_outcomes([2.5, None]).to_parquet(tmp_path / "b.parquet")
    assert values(load(tmp_path)) == [1, 2, 2.5, None]
    with_outcomes(["a", "b"]).to_parquet(tmp_path / "b.parquet")
    assert "x holds text in one and numbers in the other" in refusal(tmp_path)
    with_outcomes([1, 2]).assign(y=1).to_parquet(tmp_path / "b.parquet")
    assert "only one has y" in refusal(tmp_path)


@pytest.mark.parametrize(
    ("column", "expected"),
    [
        (pd.array([1, None], "Int64"), [1, None]),
        (pd.array([True, None], "boolean"), ["True", None]),
        (pd.Categorical([2, None]), ["2", None]),
        (pd.array(["a", None], pd.ArrowDtype(pa.string())), ["a", None]),
        (pd.arrays.SparseArray([1.0, np.nan]), [1, None]),
        (pd.to_timedelta([36, None], "h"), [1.5, None]),
        (np.array([1, "a"], object), ["1", "a"]),
        (np.array([True, 2.5], object), ["True", "2.5"]),
        (np.array([np.float32(0.7), 2.5], object), [0.7, 2.5]),
        (np.array([1, 2], ">i4"), [1, 2]),
        (np.longdouble([1, 2]), [1, 2]),
        (["1", "2"], ["1", "2"]),
    ],
)
def test_column_types_of_a_dataframe(column, expected):
    assert values(load(with_outcomes(column))) == expected


def wide(columns):
    rows = [[f"c{number}" for number in range(columns - 1)], *([str(row + 1)] * (columns - 1) for row in range(4))]
    return "".join(f"{','.join(row)},{bad}\n" for row, bad in zip(rows, ["bad", 0, 1, 0, 1], strict=True))


def test_five_thousand_columns_load(file):
    dataset = load(file(wide(5001)))
    assert len(dataset.table.kinds) == 5000
    assert values(dataset, "c4999") == [1, 2, 3, 4]


def test_too_many_columns_are_refused(file):
    assert f"the limit is {MAX_COLUMNS:,}" in refusal(file(wide(MAX_COLUMNS + 1)))


def test_too_many_levels_are_refused():
    frame = with_outcomes([f"level {row // 2}" for row in range(2 * MAX_LEVELS + 2)])
    with pytest.raises(scorecard.ScorecardError, match=f"limit of {MAX_LEVELS:,} category levels"):
        scorecard.screen(frame, "bad", 1, features={"x": {"groups": [["level 1"]]}})


@pytest.mark.parametrize(
    ("kind", "mark"),
    [("Delta", "_delta_log/0.json"), ("Iceberg", "metadata/v1.metadata.json"), ("Hudi", ".hoodie/hoodie.properties")],
)
def test_a_table_that_keeps_superseded_files_is_refused_by_name(tmp_path, kind, mark):
    table = tmp_path / "lake" / "loans"
    part = table / "data" / "year=2024" / "part-0.parquet"
    part.parent.mkdir(parents=True)
    with_outcomes([1, 2]).to_parquet(part)
    assert values(load(part.parent)) == [1, 2]
    (table / mark).parent.mkdir()
    (table / mark).write_text("{}")
    for path in (table.parent, table, part.parent, part):
        assert f"in {kind} format" in refusal(path)


def test_int96_timestamps_do_not_wrap(tmp_path):
    moments = [datetime(9999, 12, 31), datetime(1, 1, 1), datetime(2024, 1, 31, 12)]
    pq.write_table(pa.table({"x": moments}), tmp_path / "a.parquet", use_deprecated_int96_timestamps=True)
    source = ParquetSource(tmp_path / "a.parquet")
    for (batch,) in (source.batches(["x"]), source.partitions(["x"])):
        assert batch.column("x").to_pylist() == moments
        days = parse_dates(batch.column("x"), DateFormat()).values
        assert days.tolist() == [(moment - datetime(1970, 1, 1)).days for moment in moments]
