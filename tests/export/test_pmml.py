import math
import shutil
from xml.etree import ElementTree

import pandas as pd
import pytest

from scorecard.card.reasons import REASONS
from scorecard.errors import ConfigError
from scorecard.export.pmml import to_pmml
from tests.export.cards import FLAGS, assert_scores, card_of, categorical, numeric, rows_beside_cuts, widened_case
from tests.export.programs import require


@pytest.fixture(scope="module")
def evaluate():
    """JPMML, in a process of its own so that no JVM stays in this one."""
    require(shutil.which("java"), "Java")
    try:
        from jpmml_evaluator import make_evaluator
        from jpmml_evaluator.py4j import Py4JBackend
    except ImportError:
        require(None, "jpmml-evaluator")
    backend = Py4JBackend()
    java = backend.gateway.java_process
    yield lambda card, rows, **options: make_evaluator(to_pmml(card).encode(), backend).evaluateAll(rows, **options)
    Py4JBackend.destroyGateway()
    java.stdin.close()
    java.terminate()
    java.wait()
    java.stdout.close()


def assert_same(card, rows, result):
    assert_scores(card, rows, result["score"], result["pd"])
    words = ["decision", *(["grade"] if card.grades else []), *REASONS]
    expected = card.score(rows, reasons=True)
    assert result[words].fillna("").to_numpy().tolist() == expected[words].fillna("").to_numpy().tolist()


def test_every_row_has_pythons_score_decision_and_reasons(evaluate, case):
    card, rows = case
    assert_same(card, rows, evaluate(card, rows))


def test_the_floats_next_to_a_cut_fall_on_their_own_sides(evaluate, hostile):
    rows = rows_beside_cuts(hostile[0])
    assert_same(hostile[0], rows, evaluate(hostile[0], rows))


@pytest.mark.parametrize("limits", [{}, {"min": 0}])
def test_odd_values_in_a_numeric_field(evaluate, limits):
    card = card_of(numeric("x", [5, 20], **limits), reading={"missing": ["unknown", -1]})
    rows = pd.DataFrame({"x": [math.nan, math.inf, -math.inf, "unknown", -1.0, -1, "abc", "7", 20, -2]})
    assert_same(card, rows, evaluate(card, rows, nan_as_missing=False))


def test_numbers_and_truth_values_match_their_categories(evaluate):
    card = card_of(categorical("x", [["1"], ["2"], ["True"], ["1.5"]]))
    for values in ([1, 2, 3], [1.0, 2.0, 1.5], [True, False]):
        rows = pd.DataFrame({"x": values})
        assert_same(card, rows, evaluate(card, rows))


@pytest.mark.parametrize("item", FLAGS)
def test_a_flag_may_come_as_truth_values_or_numbers(evaluate, item):
    for values in ([True, False], [1, 0], [1.0, 0.0], ["TRUE", "false", "1"]):
        rows = pd.DataFrame({"x": values})
        assert_same(card_of(item), rows, evaluate(card_of(item), rows))


def test_a_widened_float32_is_on_its_cut(evaluate):
    card, rows = widened_case()
    assert_same(card, rows, evaluate(card, rows))


def test_a_name_keeps_its_inner_blanks(evaluate):
    names = ["a  b", "c\td", "e\nf"]
    card = card_of(*(numeric(name, [1]) for name in names))
    rows = pd.DataFrame({name: [0.0, 2.0] for name in names})
    assert_same(card, rows, evaluate(card, rows))


def test_ties_go_by_the_cards_order_and_the_average_is_no_reason(evaluate):
    counts = {"good": [0, 1, 1, 1, 0], "bad": [0] * 5}
    items = [numeric(name, [1, 2], points=[0, at - 1, at, at + 1, 0], **counts) for name, at in (("z", 9), ("a", 70))]
    card, rows = card_of(*items), pd.DataFrame({"z": [0.0, 1.0], "a": [0.0, 1.0]})
    result = evaluate(card, rows)
    assert_same(card, rows, result)
    assert result[["reason_1", "reason_2"]].fillna("").to_numpy().tolist() == [["Why z", "Why a"], ["", ""]]


def test_a_shared_wording_does_not_cancel_a_reason(evaluate):
    card = card_of(*(numeric(name, [1], points=[0, 0, 10 * n, 0], reason="Debt") for n, name in enumerate("ab", 1)))
    assert evaluate(card, pd.DataFrame({"a": [0.0], "b": [5.0]}))["reason_1"].tolist() == ["Debt"]


def test_outputs_give_way_to_characteristics_of_the_same_name(evaluate):
    names = ["score", "pd", "total_points", "x (category)"]
    card = card_of(*(numeric(name, [1]) for name in names), categorical("x", [["a"]]))
    rows = pd.DataFrame({name: [0.0, 2.0] for name in names} | {"x": ["a", "b"]})
    result = evaluate(card, rows)
    assert_scores(card, rows, result["card_score"], result["card_pd"])


def test_the_document_is_a_scorecard_of_version_4_4(hostile):
    root = ElementTree.fromstring(to_pmml(hostile[0]).encode())
    assert (root.tag, root.get("version")) == ("{http://www.dmg.org/PMML-4_4}PMML", "4.4")
    assert [node.get("name") for node in root.iterfind("{*}Scorecard/*/{*}Characteristic")] == hostile[0].features


def test_a_character_that_xml_cannot_hold_is_refused():
    with pytest.raises(ConfigError, match="control character"):
        to_pmml(card_of(categorical("x", [["a\x01b"]])))
