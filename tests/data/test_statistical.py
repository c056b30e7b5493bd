"""SAS, Stata and SPSS files."""

from datetime import date, datetime

import numpy as np
import pandas as pd
import pyreadstat
import pytest

import scorecard
from scorecard.data.sources.opening import open_source
from scorecard.data.sources.stored_dates import date_conversion
from scorecard.labels import category_label
from scorecard.options import ReadOptions
from tests import books
from tests.data.reading import load, refusal, values, with_outcomes

WRITERS = {"dta": pyreadstat.write_dta, "sav": pyreadstat.write_sav}


@pytest.fixture
def saved(tmp_path):
    def write(frame, form, **options):
        WRITERS[form](frame, tmp_path / f"loans.{form}", **options)
        return tmp_path / f"loans.{form}"

    return write


def raw(path, name="x", **reading):
    source = open_source(path, ReadOptions(**reading), [])
    return [value for batch in source.batches([name]) for value in batch.column(name).to_pylist()]


def test_the_file_that_sas_wrote_has_the_rows_of_its_csv(shared_data):
    files = [shared_data / "hmeq.sas7bdat", shared_data / "hmeq.csv"]
    sas, text = (load(path, target={"column": "BAD", "bad": 1}) for path in files)
    assert sas.table.kinds == text.table.kinds
    assert values(sas, "LOAN") == values(text, "LOAN")
    assert values(sas, "JOB") == values(text, "JOB")
    # The CSV has 11 digits.
    np.testing.assert_allclose(*(np.array(values(each, "DEBTINC"), float) for each in (sas, text)), rtol=1e-10)


def test_special_missing_values_are_no_value(saved):
    frame = with_outcomes(pd.Series([1.5, "a", None, "z", 4.0, 2.0], dtype=object))
    dataset = load(saved(frame, "dta", missing_user_values={"x": ["a", "z"]}))
    assert values(dataset) == [1.5, None, None, None, 4, 2]


@pytest.mark.parametrize(
    ("column", "declared", "expected"),
    [
        ([1, 999, 5, -1], [999, -1], [1, None, 5, None]),
        ([1, 997, 999, 1000], [{"lo": 997, "hi": 999}], [1, None, None, 1000]),
        ([0, -7, 5, -1], [{"lo": -np.inf, "hi": -1}], [0, None, 5, None]),
        ([0, 900, 5, 1e9], [{"lo": 900, "hi": np.inf}], [0, None, 5, None]),
        (["own", "DK", "rent", "own"], ["DK"], ["own", None, "rent", "own"]),
    ],
)
def test_codes_declared_missing_become_special_codes(saved, column, declared, expected):
    path = saved(with_outcomes(column), "sav", missing_ranges={"x": declared})
    assert raw(path) == expected
    dataset = load(path)
    assert values(dataset) == column
    codes = {category_label(value) for value, kept in zip(column, expected, strict=True) if kept is None}
    assert set(dataset.settings.feature("x").special) == codes


@pytest.mark.filterwarnings("ignore::scorecard.ScorecardWarning")
@pytest.mark.parametrize("ignore", [[], ["income"]])
def test_a_card_knows_the_declared_codes_in_another_format(saved, command, config_for, tmp_path, ignore):
    frame = books.loans(900)
    frame.loc[:80, "income"] = 9998
    sections = {"derived": {"half": "income / 2"}, "selection": {"force": ["half"]}}
    path = saved(frame, "sav", missing_ranges={"income": [9998, 9999]})
    config = config_for(frame, **sections)
    result = command("run", config, "--data", path, "--set", f"data.ignore={ignore}")
    assert result.exit_code == 0, result.output
    card = scorecard.load(tmp_path / "out/latest")
    command("apply", tmp_path / "out/latest", path, "--out", tmp_path / "scores.csv")
    assert pd.read_csv(tmp_path / "scores.csv").score.tolist() == card.score(frame).score.tolist()
    assert card.derived[0].inputs[0].special == (9998, 9999)


def test_a_declared_code_needs_no_label_for_its_column_to_be_categorical(saved):
    options = {"missing_ranges": {"x": [9]}, "variable_value_labels": {"x": {1: "Own", 2: "Rent"}}}
    assert load(saved(with_outcomes([1.0, 2.0, 9.0, 1.0]), "sav", **options)).table.kinds == {"x": "categorical"}


def test_a_declared_code_with_a_bin_of_its_own_keeps_it(saved, command, config_for, tmp_path):
    frame = books.loans(600)
    frame.loc[:80, "income"] = -999
    config = config_for(frame, features={"income": {"special": [-999]}}, selection={"force": ["income"]})
    path = saved(frame, "sav", missing_ranges={"income": [-999]})
    result = command("run", config, "--data", path)
    assert result.exit_code == 0, result.output
    card = scorecard.load(tmp_path / "out/latest")
    command("apply", tmp_path / "out/latest", path, "--out", tmp_path / "scores.csv")
    scores = pd.read_csv(tmp_path / "scores.csv").score.tolist()
    assert scores == card.score(frame).score.tolist() != card.score(frame.replace(-999, np.nan)).score.tolist()


@pytest.mark.parametrize("form", WRITERS)
def test_labels_are_kept_and_a_column_of_labelled_codes_is_categorical(saved, form):
    frame = with_outcomes([1.0, 2.0, 3.0, None]).assign(debt=[0.0, 5.0, 7.0, 0.0])
    labels = {"x": {1: "Own", 2: "Rent", 3: "Free"}, "debt": {0: "None"}, "bad": {0: "Paid", 1: "Default"}}
    path = saved(frame, form, column_labels={"x": "Wohnung, Größe"}, variable_value_labels=labels)
    source, dataset = open_source(path, ReadOptions(), []), load(path)
    assert source.labels == {"x": "Wohnung, Größe"}
    assert source.value_labels["x"] == {"1": "Own", "2": "Rent", "3": "Free"}
    assert dataset.table.kinds == {"x": "categorical", "debt": "numeric"}
    assert values(dataset) == ["1", "2", "3", None]
    assert dataset.split_keys.bad.tolist() == [False, True, False, True]
    assert values(load(path, features={"x": {"type": "numeric"}})) == [1, 2, 3, None]


def test_a_four_byte_float_is_the_number_that_was_typed(tmp_path):
    with_outcomes(np.array([0.7, 0.1], np.float32)).to_stata(tmp_path / "loans.dta", write_index=False)
    assert values(load(tmp_path / "loans.dta")) == [0.7, 0.1]


@pytest.mark.parametrize("unit", ["tc", "td", "tw", "tm", "tq", "th"])
def test_stata_dates_are_those_that_pandas_reads(tmp_path, unit):
    frame = with_outcomes([datetime(2024, 8, 17, 23, 59), datetime(1955, 12, 31, 5), None])
    frame.to_stata(tmp_path / "loans.dta", write_index=False, convert_dates={"x": unit})
    expected = [day.date() for day in pd.read_stata(tmp_path / "loans.dta").x[:2]]
    assert raw(tmp_path / "loans.dta") == [*expected, None]


@pytest.mark.parametrize("shown", ["DATE11", "EDATE10", "MOYR8", "QYR8", "DATETIME20"])
def test_spss_dates_are_dates_in_any_format(saved, shown):
    path = saved(with_outcomes([date(2024, 2, 29), date(1950, 1, 1)]), "sav", variable_format={"x": shown})
    assert raw(path) == [date(2024, 2, 29), date(1950, 1, 1)]


def test_sas_formats_tell_days_from_seconds_and_from_amounts():
    def day(shown, stored):
        return str(date_conversion("SAS", shown)(np.array([stored])).astype(int).astype("datetime64[D]")[0])

    for shown in ("DATE9", "MONYY7.", "YYMMN6", "YYMMDD10", "E8601DA", "EURDFDD10", "WORDDATE"):
        assert day(shown, 21_915) == "2020-01-01"
    for shown in ("DATETIME22.3", "DTDATE9", "E8601DT19", "NLDATM"):
        assert day(shown, 21_915 * 86_400 + 86_399) == "2020-01-01"
    assert not any(date_conversion("SAS", shown) for shown in (None, "BEST12", "DOLLAR12.2", "TIME8", "DAYSPAST"))


def test_a_number_that_is_no_date_in_its_format_is_refused(saved):
    path = saved(with_outcomes([2e12, 1.0]).assign(y=[1, 2]), "dta", variable_format={"x": "%td"})
    assert "x has the date format %td" in refusal(path)
    assert values(load(path, data={"ignore": "x"}), "y") == [1, 2]


@pytest.mark.parametrize(
    ("form", "options"), [("dta", {}), ("sav", {"row_compress": True}), ("sav", {"compress": True})]
)
def test_every_row_is_read_once_across_blocks(saved, monkeypatch, form, options):
    monkeypatch.setattr("scorecard.data.sources.statistical._LEAST_BLOCK_CELLS", 1)
    monkeypatch.setattr("scorecard.data.sources.statistical.batch_rows", lambda columns: 50)
    assert raw(saved(with_outcomes(np.arange(1003.0)), form, **options)) == list(range(1003))


@pytest.mark.parametrize("form", WRITERS)
def test_a_file_that_is_cut_off_or_has_no_rows_is_refused(saved, form):
    path = saved(books.loans(300), form)
    path.write_bytes(path.read_bytes()[:-3000])
    assert "Is the file whole?" in refusal(path)
    assert "no rows" in refusal(saved(books.loans(300)[["debt", "bad"]][:0], form))


@pytest.mark.parametrize(("name", "program"), [("a.sas7bdat", "SAS"), ("a.DTA", "Stata"), ("a.sav", "SPSS")])
def test_another_file_under_such_a_name_is_refused(file, name, program):
    assert f"as a file of {program}" in refusal(file("x,bad\n1,0\n", name))


@pytest.mark.parametrize("name", ["a.json", "a.xpt", "a.rds", "a.sqlite", "a.zip", "a.sas7bdat.gz"])
def test_an_unsupported_format_is_named_as_such(file, name):
    assert "unsupported format" in refusal(file("x,bad\n1,0\n", name))


def test_the_file_that_sas_wrote_gives_the_card_of_its_csv(shared_data, command, config_for, tmp_path):
    frame = pd.read_csv(shared_data / "hmeq.csv")
    config, scores = config_for(frame, target={"column": "BAD", "bad": 1}), []
    for form in ("sas7bdat", "csv"):
        command("run", config, "--data", shared_data / f"hmeq.{form}", "--out", tmp_path / form)
        scores.append(scorecard.load(tmp_path / form / "latest").score(frame).score.tolist())
    assert scores[0] == scores[1]
