import datetime as dt
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import scorecard
from scorecard.api import call_settings, load_frame
from scorecard.data.parsing import numbers
from scorecard.data.parsing.categories import parse_categories
from scorecard.data.parsing.numbers import NumberFormat, parse_numbers
from tests import books
from tests.data.reading import codes, load, plain, refusal, values, with_outcomes

AMOUNTS = [str(100 + 7 * row) for row in range(200)]


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["1,234.5", "1,234"], [1234.5, 1234]),
        (["1.234,5", "1.234"], [1234.5, 1234]),
        (["0,5", "1,234"], [0.5, 1.234]),
        (["1,234,567", "12,34,567"], [1234567, 1234567]),
        (["1 234,5", "1\u202f234", "1'234"], [1234.5, 1234, 1234]),
        (["1.234", "2.500"], [1.234, 2.5]),
        (["$1,200.50", "5 €", "-£3"], [1200.5, 5, -3]),
        (["(12)", "12-", "−12", "+12"], [-12, -12, -12, 12]),
        (["13.99%", "7 %"], [0.1399, 0.07]),
        (["1e3", "1.5E-2", ".5", "12.0"], [1000, 0.015, 0.5, 12]),
        (["inf", "-Infinity", "1"], [np.inf, -np.inf, 1]),
        (["1", "", " ", "NA", "n/a", "NULL", "?", ".", "#N/A", "NaN", "None"], [1] + [None] * 10),
    ],
)
def test_numbers_as_people_write_them(column, texts, expected):
    assert values(load(column(texts))) == expected


@pytest.mark.parametrize(
    ("texts", "separator", "with_point", "with_comma"),
    [
        (["1,234", "5"], ",", [1234, 5], [1.234, 5]),
        (["1.234", "5"], ";", [1.234, 5], [1234, 5]),
        (["1.000", "2.000"], ";", [1, 2], [1000, 2000]),
        (["1.000", "2.000"], "\t", [1, 2], [1000, 2000]),
    ],
)
def test_an_ambiguous_mark_needs_the_setting(column, texts, separator, with_point, with_comma):
    path = column(texts, separator)
    assert f"'{texts[0]}' in x is ambiguous" in (message := refusal(path))
    assert "data.decimal" in message
    assert values(load(path, data={"decimal": "."})) == with_point
    assert values(load(path, data={"decimal": ","})) == with_comma


def could_be_float32(value):
    """Such a value is read as the short decimal that it stood for."""
    return abs(value) < 1e38 and value % 0.125 != 0 and float(np.float32(value)) == value


@given(
    st.lists(st.floats(allow_nan=False).filter(lambda x: not could_be_float32(x)), min_size=1), st.sampled_from(".,")
)
def test_any_other_float_reads_back_exactly(floats, mark):
    texts = pa.array([repr(value).replace(".", mark) for value in floats])
    assert plain(parse_numbers(texts, NumberFormat(mark)).values) == floats


@given(st.lists(st.integers(-(10**12), 10**12), min_size=1), st.sampled_from([",.", ".,", " ,", "'."]))
def test_any_amount_with_thousands_marks_reads_back(cents, marks):
    texts = [f"{Decimal(value) / 100:,.2f}".translate(str.maketrans(",.", marks)) for value in cents]
    assert plain(parse_numbers(pa.array(texts), NumberFormat()).values) == [value / 100 for value in cents]


@given(st.integers(-999_999, 999_999), st.integers(0, 8))
def test_a_float32_is_the_short_decimal_that_it_stands_for(digits, places):
    value = digits / 10**places
    assert plain(parse_numbers(pa.array([value], pa.float32()), NumberFormat()).values) == [value]


def test_a_plain_column_takes_the_quick_way(column, monkeypatch):
    monkeypatch.delattr(numbers, "_from_any_text")
    assert values(load(column(["0.25", "3", "NA", "1.234"]))) == [0.25, 3, None, 1.234]


def test_a_value_on_a_cut_is_in_the_upper_bin_whatever_its_type():
    frame = books.counted((0.1, 100, 10), (0.7, 100, 60))
    card = scorecard.fit(frame, "bad", 1, features={"x": {"cuts": [0.7]}}, model={"method": "woe"})
    lower, upper = card.score(pd.DataFrame({"x": [0.1, 0.9]}))["score"]
    forms = [np.array([0.7]), np.float32([0.7]), ["0.7"], [Decimal("0.7")], pd.array([0.7], "Float32")]
    forms.append(np.array([np.float32(0.7), 0.9], object))
    assert lower != upper
    assert [card.score(pd.DataFrame({"x": form}))["score"][0] for form in forms] == [upper] * len(forms)


def test_in_a_text_column_tokens_for_no_value_are_categories(column):
    assert values(load(column(["NA", "None", "EU", "", "missing"]))) == ["NA", "None", "EU", None, "missing"]


def test_more_tokens_for_no_value_can_be_listed(column):
    assert values(load(column(["1", "Unknown", "-1.0"]), data={"missing": ["unknown", -1]})) == [1, None, None]


@pytest.mark.parametrize("space", ["", " "])
def test_leading_zeros_make_codes(column, space):
    dataset = load(column([space + "007", space + "7", space + "010"]))
    assert values(dataset) == ["007", "7", "010"]
    assert codes(dataset) == ["read_as_categories"]


def test_an_id_keeps_its_zeros(column):
    split_keys = load(column(["007", "7", "7.0"]), data={"id": "x"}).split_keys.keys
    assert split_keys[0] != split_keys[1] == split_keys[2]


@pytest.mark.parametrize("words", [2, 500])
def test_words_among_amounts_are_refused_with_examples(column, words):
    path = column(AMOUNTS + ["unknown"] * words)
    assert f"x: in {words} rows the value is not a number. line 202: 'unknown'; line 203" in refusal(path)
    assert load(path, features={"x": {"type": "categorical"}}).table.kinds == {"x": "categorical"}


def test_amounts_with_units_are_refused(column):
    assert "line 2: '100 kg'" in refusal(column([f"{amount} kg" for amount in AMOUNTS]))


def test_a_short_scale_with_a_word_is_categories_and_says_so(column):
    dataset = load(column(["0", "1", "2", "3+"] * 10))
    assert values(dataset)[:4] == ["0", "1", "2", "3+"]
    assert "read_as_categories" in codes(dataset)


def test_levels_that_differ_by_case_are_kept_apart_and_flagged():
    summary = scorecard.screen(with_outcomes(["own", "Own", "rent"] * 40), "bad", 1).summary
    assert "case_variants" in summary.loc["x", "flags"]


@pytest.mark.parametrize(
    ("texts", "kind"),
    [
        (["2024-01-31", "2024-02-01"], "date"),
        (["31/01/2024", "1/2/2024"], "date"),
        (["Dec-2015", "Jan-2016"], "date"),
        (["20240131", "20231201"], "date"),
        (["2024-01-31 10:00:00", "2024-01-30", "never"], "date"),
        (["Market 10", "Decile 12"], "categorical"),
        (["10-19", "20-29"], "categorical"),
        (["2019", "2020"], "numeric"),
    ],
)
def test_dates_are_recognised_and_are_no_candidates(column, texts, kind):
    dataset = load(column(texts))
    assert dataset.plan.types["x"] == kind
    assert ("x" in dataset.table.kinds) == (kind != "date")


def days(*dates):
    return [(dt.date.fromisoformat(date) - dt.date(1970, 1, 1)).days for date in dates]


@pytest.mark.parametrize(
    ("texts", "given_format"),
    [
        (["2024-01-31", "2024-02-01T23:30:00-05:00"], None),
        (["31/01/2024", "1/2/2024"], None),
        (["1/31/2024 9:05 PM", "2/1/2024"], None),
        (["31.01.2024", "01.02.2024"], None),
        (["31JAN2024", "01FEB2024"], None),
        (["Jan 31, 2024", "Feb 1, 2024"], None),
        (["20240131", "20240201"], None),
        (["31/01/24", "01/02/24"], "%d/%m/%y"),
        (["31/01/2024 23:30 -0500", "01/02/2024 00:30 +0200"], "%d/%m/%Y %H:%M %z"),
    ],
)
def test_dates_as_people_write_them(column, texts, given_format):
    dataset = load(column(texts), data={"date": "x", "date_format": given_format})
    assert values(dataset) == days("2024-01-31", "2024-02-01")


def test_an_ambiguous_order_of_day_and_month_needs_the_format(column):
    path = column(["01/02/2024", "03/04/2024"])
    assert "data.date_format" in refusal(path, data={"date": "x"})
    assert values(load(path, data={"date": "x", "date_format": "%m/%d/%Y"})) == days("2024-01-02", "2024-03-04")
    assert "data.date_format" in refusal(path, data={"date": "x", "date_format": "%Q"})


@pytest.mark.parametrize("texts", [["2024-01-31", "2024-02-30"], ["240105", "240106"], ["45163", "45164"]])
def test_what_is_not_a_date_is_refused(column, texts):
    assert f"line 3: '{texts[1]}'" in refusal(column(texts), data={"date": "x"})


def test_a_number_among_real_dates_is_refused():
    frame = with_outcomes(np.array([dt.datetime(2024, 1, 31), 45163], object))
    assert "position 1: '45163'" in refusal(frame, data={"date": "x"})


@pytest.mark.parametrize("last", [True, False])
def test_rows_far_down_settle_the_type_the_mark_and_the_date_order(column, small_batches, last):
    def read(many, few, **data):
        dataset = load(column(many + few if last else few + many), data=data)
        assert len(dataset.table.chunks) > 3
        return values(dataset)[0 if last else -1], values(dataset)[-1 if last else 0]

    assert read([""] * 400, ["2.5"]) == (None, 2.5)
    assert read([""] * 400, ["own"]) == (None, "own")
    assert read(["1", "2"] * 200, ["A"] * 100)[1] == "A"
    assert read(["1,234"] * 400, ["0,5"]) == (1.234, 0.5)
    assert read(["1.234"] * 400, ["1.234,5"]) == (1234, 1234.5)
    assert list(read(["01/02/2024"] * 400, ["01/13/2024"], date="x")) == days("2024-01-02", "2024-01-13")


def test_a_word_in_the_last_row_of_a_long_file_is_refused(column):
    assert "line 150002: 'n.k.'" in refusal(column(AMOUNTS * 750 + ["n.k."]))


def test_a_level_that_a_dictionary_repeats_is_one_level():
    text = parse_categories(pa.DictionaryArray.from_arrays([0, 1, 2], ["a", "b", "a"]))
    assert (text.levels.to_pylist(), text.codes.tolist()) == (["a", "b"], [0, 1, 0])


@pytest.mark.parametrize("last", [7.0, 32767.0, 32768.0, -32769.0, 65543.0, 7.5, np.nan, np.inf, 1e300])
def test_whole_numbers_and_whatever_follows_them_are_kept_exactly(last):
    given = np.append(np.arange(-50.0, 49), last)
    (chunk,) = load_frame(with_outcomes(given), call_settings("bad", 1, None, None, {})).table.chunks
    np.testing.assert_array_equal(chunk.column("x"), given, strict=True)
