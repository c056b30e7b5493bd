import math
import re

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from scorecard.binning.bins import Bins
from scorecard.columns import Text
from scorecard.labels import Labels


def names(cuts, values, labels=None, special=()):
    bins = Bins(kind="numeric", cuts=cuts, special=special).named_for(np.array(values, float), labels or {})
    return bins.labels[bins.special_and_ordinary]


@pytest.mark.parametrize(
    ("cuts", "values", "expected"),
    [
        ([8, 12, 13], [4, 9, 12, 30, np.nan], ["under 8", "8 to 11", "12", "13 or more"]),
        ([8, 12], [4, 11.5, 30], ["under 8", "8 to under 12", "12 or more"]),
        ([8, 12], [*[9] * 500, 11.5], ["under 8", "8 to under 12", "12 or more"]),
        ([2.5, 4], [1, 3, 5], ["under 2.5", "2.5 to under 4", "4 or more"]),
        ([1, 3], [0, 1, 2, 5], ["none", "1 to 2", "3 or more"]),
        ([1], [-1, 0, 2], ["under 1", "1 or more"]),
        ([1], [0, 0.5, 2], ["under 1", "1 or more"]),
        ([1], [0, 1], ["0", "1 or more"]),
        ([-3, 0], [-5, 2], ["under -3", "-3 to -1", "0 or more"]),
        ([], [1], ["any number"]),
        ([1], [np.nan], ["under 1", "1 or more"]),
    ],
)
def test_ranges_read_as_a_person_would_say_them(cuts, values, expected):
    assert names(cuts, values) == expected


def says(name, value):
    """Whether a reader of this name would put the value in its bin."""
    numbers = [float(each) for each in re.findall(r"-?[0-9.]+", name)] or [0]
    if name.startswith("under"):
        return value < numbers[0]
    if "to under" in name:
        return numbers[0] <= value < numbers[1]
    return numbers[0] <= value <= (math.inf if name.endswith("or more") else numbers[-1])


@given(
    st.sets(st.integers(-6, 12), min_size=1),
    st.lists(st.integers(-8, 14), min_size=1),
    st.sampled_from([1, 2]),
    st.sampled_from([1, 4]),
)
def test_each_value_fits_the_name_of_its_own_bin_and_no_other(cuts, values, cut_parts, value_parts):
    column = np.array(values) / value_parts
    bins = Bins(kind="numeric", cuts=[cut / cut_parts for cut in sorted(cuts)]).named_for(column, {})
    for value in column:
        assert [name for name in bins.labels[bins.ordinary] if says(name, value)] == [bins.labels[bins.code(value)]]


def test_numbers_go_by_their_labels_only_if_all_have_one():
    labels = {"1": "Owner", "2": "Tenant", "3": "Other", "-9": "Refused"}
    assert names([2], [1, 2, 3, -9], labels, (-9,)) == ["Refused (-9)", "Owner", "Tenant; Other"]
    assert names([2], [1, 2, 3, 4], labels) == ["under 2", "2 or more"]


def test_names_stay_distinct_whatever_the_labels():
    bins = Bins(kind="categorical", groups=[("a",), ("b",), ("c",), ("d",), ("e", "f")])
    labels = {"a": "Other", "b": "Other", "c": "Missing", "e": "Car, new"}
    named = bins.named_for(Text(np.array([0]), pa.array(["a"])), labels)
    assert named.labels == ["Missing", "Other (a)", "Other (b)", "Missing (c)", "d", "Car, new; f", "Unseen"]
    assert named.rules() == bins.rules()


def test_columns_that_share_a_label_stay_apart():
    labels = Labels({"a": "Income", "b": "Income", "c": "Debt", "d": None, "e": "d"})
    assert [labels[name] for name in "abcdez"] == ["Income (a)", "Income (b)", "Debt", "d", "d (e)", "z"]


def test_a_code_with_a_typeset_minus_keeps_its_label():
    labels = {"\N{MINUS SIGN}1": "Never", "\N{EN DASH}2": "Unknown"}
    numeric = Bins(kind="numeric", cuts=[5], special=[-1, -2]).named_for(np.array([-1, 0.5, 7]), labels)
    assert numeric.labels[1:3] == ["Never (-1)", "Unknown (-2)"]
