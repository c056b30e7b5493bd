import hashlib
import json
import math
import re
from typing import get_args

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import BaseModel

import scorecard
from scorecard.card.policy import KnockOut
from scorecard.card.schema import CardRecord
from tests.books import ROOT, loans
from tests.export.cards import card_of, categorical, hostile_card, numeric

FORMAT_1 = ROOT / "tests" / "formats" / "1"


@pytest.fixture(scope="module")
def card():
    return scorecard.fit(loans().rename(columns={"debt": "größe"}), "bad", 1)


@pytest.fixture
def load(tmp_path):
    def written(model):
        (tmp_path / "model.json").write_text(json.dumps(model))
        return scorecard.load(tmp_path)

    return written


def format_1():
    return json.loads((FORMAT_1 / "model.json").read_text())


def objects(value):
    if isinstance(value, dict):
        yield value
        value = list(value.values())
    for part in value if isinstance(value, list) else ():
        yield from objects(part)


def add_a_point(model, code):
    model["characteristics"][0]["points"][code] += 1


EDITS = [
    lambda model: model["characteristics"].pop(),
    lambda model: model["characteristics"].append(model["characteristics"][0]),
    lambda model: model["characteristics"][0]["points"].pop(),
    lambda model: model["characteristics"][0].update(good=None),
    lambda model: model["baseline"].update(scores=[], good=[], bad=[]),
    lambda model: add_a_point(model, 1),
    lambda model: add_a_point(model, -1),
]


@pytest.mark.parametrize(
    "edit",
    [
        lambda model: model["characteristics"].pop(),
        lambda model: model["characteristics"][0]["bins"][1].update(points=1000),
        lambda model: model["characteristics"][0]["rules"].reverse(),
        lambda model: model.update(grades=[]),
        lambda model: model.update(cutoff=1),
        lambda model: model.update(cutoff=1, format_version=1),
        lambda model: model.update(format_version=0),
    ],
)
def test_an_edited_model_is_refused(card, load, edit):
    edit(model := json.loads(card.to_json()))
    with pytest.raises(scorecard.ConfigError, match="checksum"):
        load(model)


@pytest.mark.parametrize("edit", EDITS)
def test_a_model_of_format_1_whose_parts_disagree_is_refused(load, edit):
    edit(model := format_1())
    with pytest.raises(scorecard.ConfigError, match="do not add up"):
        load(model)


def test_a_model_that_lost_any_field_is_refused(card, load):
    for model in (json.loads(card.to_json()), format_1()):
        for part in list(objects(model)):
            for key in list(part):
                value = part.pop(key)
                with pytest.raises(scorecard.ConfigError, match=r"damaged|not a model"):
                    load(model)
                part[key] = value
        assert load(model).features == [item["name"] for item in model["characteristics"]]


def test_a_later_format_asks_for_an_upgrade(card, load):
    with pytest.raises(scorecard.ConfigError, match=r"newer release.*Upgrade"):
        load(json.loads(card.to_json()) | {"format_version": 99})


def test_layout_order_escapes_and_line_endings_do_not_matter(card, tmp_path):
    text = json.dumps(json.loads(card.to_json()), indent=4, sort_keys=True).replace(".0,", ",")
    (tmp_path / "model.json").write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert scorecard.load(tmp_path) == card


def test_a_model_of_format_1_opens_and_scores_as_it_did(german, load):
    expected = [int(score) for score in (FORMAT_1 / "scores.txt").read_text().split()]
    card = scorecard.load(FORMAT_1)
    assert card.score(german[: len(expected)])["score"].tolist() == expected
    assert load(json.loads(card.to_json())) == card


def signed(model):
    """With the checksum that docs/model-file.md describes."""
    values = json.loads(json.dumps({key: model[key] for key in model if key != "checksum"}), parse_int=float)
    return model | {"checksum": hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()}


def small_model():
    return json.loads(card_of(numeric("x", [1, 5], special=[-1.0], min=0, max=9)).to_json())


@pytest.mark.parametrize(
    "edit",
    [
        lambda model, item: model.update(pricing=[{"grade": "A", "rate": 0.1}]),
        lambda model, item: model.update(method="trees"),
        lambda model, item: model["reading"].update(database="loans"),
        lambda model, item: item.update(expression="a / b"),
        lambda model, item: item.update(inputs=["a", "b"]),
        lambda model, item: item["bins"][0].update(colour="red"),
        lambda model, item: item["rules"][0].update(when="blank"),
        lambda model, item: item["rules"][0].update(bin=2),
        lambda model, item: item["rules"].insert(4, item["rules"].pop(2)),
        lambda model, item: item["bins"].pop(0),
    ],
)
def test_a_sound_file_that_is_not_understood_in_full_is_from_a_newer_release(load, edit):
    model = small_model()
    assert load(signed(model)).features == ["x"]
    edit(model, model["characteristics"][0])
    with pytest.raises(scorecard.ConfigError, match=r"newer release.*Upgrade") as caught:
        load(signed(model))
    assert "is damaged" not in str(caught.value)


def test_the_rules_are_written_in_their_order():
    (item,) = small_model()["characteristics"]
    assert item["inputs"] == ["x"]
    assert item["rules"] == [
        {"when": "missing", "bin": 0},
        {"when": "not_a_number", "bin": "no score"},
        {"when": "equals", "value": -1, "bin": 1},
        {"when": "below", "value": 0, "bin": "no score"},
        {"when": "above", "value": 9, "bin": "no score"},
        {"when": "below", "value": 1, "bin": 2},
        {"when": "below", "value": 5, "bin": 3},
        {"when": "otherwise", "bin": 4},
    ]


def points_by_hand(item, value):
    """As a validator would read the file."""
    for rule in item["rules"]:
        point = rule.get("value", math.nan)
        holds = {"missing": math.isnan(value), "equals": value == point, "below": value < point, "above": value > point}
        if rule["when"] == "otherwise" or holds.get(rule["when"]):
            return None if rule["bin"] == "no score" else item["bins"][rule["bin"]]["points"]
    raise AssertionError("no rule holds")


POINTS = st.sampled_from([-9.0, -1.0, 0.0, 0.1, 0.7, 1.0, 30.0])


@given(st.sets(POINTS), st.lists(POINTS, unique=True), st.none() | POINTS, st.none() | POINTS)
def test_following_the_files_rules_by_hand_gives_the_score(cuts, special, low, high):
    card = card_of(numeric("x", sorted(cuts), special=special, min=low, max=high))
    (item,) = json.loads(card.to_json())["characteristics"]
    points = [0.0, *(rule["value"] for rule in item["rules"] if "value" in rule)]
    values = [math.nan, *points, *(math.nextafter(x, way) for x in points for way in (-99, 99))]
    expected = [points_by_hand(item, value) for value in values]
    assert [card.score_one({"x": value})["score"] for value in values] == expected
    assert [None if pd.isna(x) else x for x in card.score(pd.DataFrame({"x": values}))["score"]] == expected


def test_awkward_cards_and_estimates_survive_the_file(load):
    estimates = numeric("x", [1], log_odds=[0, -0.5, 0.25, 0], std_errors=[0, 0.1, 0.2, 0])
    for card in (hostile_card(), card_of(estimates, categorical("y", []))):
        assert load(json.loads(card.to_json())) == card
    assert b"log_odds" not in hostile_card().to_json() and b"null" not in hostile_card().to_json()
    with pytest.raises(ValueError, match="each of its 4 bins"):
        numeric("x", [1], log_odds=[0.5])


FORMAT_2 = {
    "": "method target reading scale characteristics cutoff costs baseline labels derived "
    "policy grades calibration parent",
    "labels": "label values",
    "derived": "expression inputs name",
    "inputs": "name kind special min max date_format",
    "target": "column bad good",
    "reading": "columns id weight date sample date_format separator decimal encoding sheet missing percent ignore",
    "scale": "points odds pdo",
    "characteristics": "name inputs kind reason trend rules bins statistics",
    "rules": "when value levels bin",
    "bins": "bin label role points good bad log_odds std_error override reason",
    "policy": "cutoff approval_rate bad_rate refer rules",
    "knock_outs": "expression inputs name reason",
    "grades": "name max_pd",
    "calibration": "intercept slope",
    "parent": "checksum changes",
    "eligible": "weight good bad",
    "override": "setting reason",
    "statistics": "chi_square df p_value vif coefficient std_error",
    "costs": "accept_bad reject_good",
    "baseline": "scores good bad rows effective_rows unit bad_factor train_gini test_gini applicants exclusions "
    "rejects breakdowns old_score eligible",
    "exclusions": "expression inputs name derived share",
    "breakdowns": "name reference derived label labels approval_rates",
    "old_score": "column higher_is_safer",
    "rejects": "expression inputs name derived share",
    "applicants": "weight bins odds_factor",
}


def fields_of(model, key=""):
    yield key, " ".join(model.model_fields)
    for name, field in model.model_fields.items():
        for kind in models_in(field.annotation):
            yield from fields_of(kind, "knock_outs" if kind is KnockOut else name)


def models_in(annotation):
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for part in get_args(annotation):
        yield from models_in(part)


def test_the_fields_of_format_2_are_fixed_and_documented():
    """A new field must be optional and left out when unset. To rename or remove one takes a new format."""
    assert dict(fields_of(CardRecord)) == FORMAT_2
    documented = re.findall(r"`(\w+)`", (ROOT / "docs" / "model-file.md").read_text(encoding="utf-8"))
    assert set(" ".join(FORMAT_2.values()).split()) <= set(documented)
