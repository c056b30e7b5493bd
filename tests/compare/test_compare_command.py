import sys

import numpy as np
import pytest
from openpyxl import load_workbook

from scorecard.compare.testing import FIGURES
from scorecard.config.model_names import TITLES
from tests import books

SMALL = {name: {"n_estimators": 15} for name in ("bagging", "random_forest", "adaboost", "gradient_boosting")}


@pytest.fixture
def compared(command, config_for, summary_of, tmp_path):
    def compare(frame, **sections):
        result = command("compare", config_for(frame, **sections))
        assert result.exit_code == 0, result.output
        return summary_of(tmp_path / "out" / "compare" / "latest")

    return compare


def test_every_part_is_written_and_the_cards_figures_are_those_of_run(compared, command, summary_of, tmp_path):
    frame = books.loans(900).assign(id=np.arange(900) // 2, weight=1 + np.arange(900) % 3, sex=["f", "m", "m"] * 300)
    summary = compared(
        frame.assign(leak=frame["bad"] * 10),
        data={"id": "id", "weight": "weight"},
        features={"sex": {"exclude": "protected"}},
        model={"population_bad_rate": 0.1},
        evaluation={"folds": 3, "bootstrap": 40},
        compare={"parameters": SMALL | {"tree": {"max_depth": 3}}},
    )
    models, folder = summary["models"], tmp_path / "out" / "compare" / "latest"
    assert list(models) == list(TITLES)
    assert set(summary["features"]) == {"income", "debt", "region", "noise"}
    assert summary["features"]["noise"]["permutation_rank"] == 4
    assert models["tree"]["parameters"]["max_depth"] == 3
    assert [name for name, model in models.items() if "oob_error" in model] == ["bagging", "random_forest"]
    for model in models.values():
        assert 0.5 < model["intervals"]["auc"][0] < model["auc"] < model["intervals"]["auc"][1] < 0.9
    assert models["tree"]["learning_curve"][-1]["test_auc"] == models["tree"]["auc"]
    assert models["tree"]["against_card"]["delong"]["difference"] == pytest.approx(
        models["tree"]["auc"] - models["scorecard"]["auc"]
    )
    workbook = load_workbook(folder / "report.xlsx")
    assert workbook.sheetnames == [
        "Summary",
        "Models",
        "Tests",
        "Tuning",
        "Card size",
        "Features",
        "Overlap",
        "Fit",
        "Run",
    ]
    assert workbook["Summary"]["A3"].value == summary["headline"][0]
    assert len(list((folder / "plots").iterdir())) == 13

    assert not (tmp_path / "out" / "latest").exists()
    assert command("run", tmp_path / "loans.yaml").exit_code == 0
    run = summary_of(tmp_path / "out" / "latest")["metrics"]
    for key in FIGURES:
        assert models["scorecard"][key] == pytest.approx(run["test"][key])
        assert models["scorecard"]["cv"][key] == pytest.approx(run["cv"][key])


def test_row_order_column_order_and_the_scale_of_weights_change_nothing(compared):
    frame = books.loans(1200).assign(weight=1 + np.arange(1200) % 3)
    shuffled = frame.sample(frac=1, random_state=1).iloc[:, ::-1].eval("weight = weight * 1024")
    options = {"models": ["random_forest", "bks"], "parameters": SMALL, "sample_rows": 600}
    first, second = (compared(each, data={"weight": "weight"}, compare=options) for each in (frame, shuffled))
    assert (first["models"], first["features"]) == (second["models"], second["features"])
    assert "stratified sample of 600 of the 1,200 rows" in first["headline"][-1]


def test_an_interaction_that_the_card_cannot_see_is_reported(compared):
    frame = books.loans(2000)
    frame["bad"] |= (frame["noise"] > 0) ^ frame["region"].isin(["north", "west"])
    options = {"models": ["gradient_boosting"], "parameters": {"gradient_boosting": {"max_depth": 4}}}
    summary = compared(frame, compare=options, evaluation={"test_share": 0, "bootstrap": 0})
    assert summary["models"]["gradient_boosting"]["against_card"]["verdict"] == "better"
    assert "beaten" in summary["headline"][0]
    assert "no hold-out" in summary["headline"][-1]
    assert ("underrated", "noise") in [(each["code"], each["feature"]) for each in summary["findings"]]


@pytest.mark.parametrize("others", [["pca_logistic"], []])
def test_a_challenger_that_fails_is_reported_and_the_others_go_on(compared, others):
    options = {"models": ["tree", "borda", *others], "parameters": {"tree": {"max_depth": -1}}}
    summary = compared(books.loans(500), compare=options)
    assert "max_depth" in summary["failed"]["tree"]
    assert list(summary["models"]) == ["scorecard", *others, *["borda"] * len(others)]


@pytest.mark.parametrize(
    ("change", "advice"),
    [
        ("models=[random_forrest]", "Did you mean random_forest?"),
        ("models=[borda]", "add a challenger"),
        ("parameters.trees.max_depth=3", "Did you mean tree?"),
        ("parameters.bagging.max_dept=3", "Did you mean max_depth?"),
        ("parameters.tree.max_depth=[]", "a list of values"),
        ("parameters.scorecard.max_bins=3", "under model and selection"),
    ],
)
def test_a_wrong_name_is_refused_with_advice(command, tmp_path, change, advice):
    result = command("compare", books.GERMAN_CONFIG, "--out", tmp_path, "--set", f"compare.{change}")
    assert (result.exit_code, list(tmp_path.iterdir())) == (2, [])
    assert advice in result.stderr


def test_without_scikit_learn_the_message_says_how_to_install_it(command, monkeypatch):
    monkeypatch.setitem(sys.modules, "sklearn", None)
    result = command("compare", books.GERMAN_CONFIG)
    assert result.exit_code == 2
    assert 'pip install ".[sklearn]"' in result.stderr
