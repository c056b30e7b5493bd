import json

import pytest

import scorecard
from tests.books import ROOT, loans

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
        *EDITS,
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
    with pytest.raises(scorecard.ConfigError, match="Upgrade"):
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
