"""`develop`, `monitor` and `fit` against the commands."""

import json
import warnings

import pandas as pd
import pytest

import scorecard
from tests.books import loans


@pytest.fixture(scope="module")
def result():
    return scorecard.develop(loans(), "bad", 1, evaluation={"folds": 3}, gates={"min_gini": 0.99})


def files(folder):
    return {path.relative_to(folder) for path in folder.rglob("*")}


def test_develop_saves_what_run_writes(result, config_for, command, summary_of, tmp_path):
    assert command("run", config_for(loans(), evaluation={"folds": 3}, gates={"min_gini": 0.99})).exit_code == 4
    (run,), saved = (tmp_path / "out").glob("2*"), tmp_path / "saved"
    result.save(saved)
    assert files(saved) == files(run) and scorecard.load(run) == result.card
    ours, theirs = summary_of(saved), summary_of(run)
    assert {key for key in theirs if ours[key] != theirs[key]} == {"data", "config"}
    assert result.metrics["cv"]["auc"] == pytest.approx(theirs["metrics"]["cv"]["auc"])
    assert result.selection["decision"].to_dict() == {name: x["decision"] for name, x in theirs["features"].items()}
    assert result.findings[0].code == "gate_failed" and command("diff", run, saved).exit_code == 0
    with pytest.raises(scorecard.ConfigError, match="never changed"):
        result.save(run)


def test_saving_again_leaves_no_plot_of_the_earlier_card(result, tmp_path):
    result.save(tmp_path)
    (tmp_path / "notes.txt").write_text("mine")
    scorecard.develop(loans(), "bad", 1, evaluation={"folds": 0}, selection={"max_features": 1}).save(tmp_path)
    assert len(list(tmp_path.glob("plots/bins_*"))) == 1 and (tmp_path / "notes.txt").read_text() == "mine"


def test_monitor_gives_what_the_command_writes(result, command, summary_of, tmp_path):
    frame = loans(seed=1).assign(debt=lambda d: 2 * d["debt"], day=["2024-01-05", "2024-02-05"] * 1000)
    frame.to_csv(tmp_path / "new.csv", index=False)
    result.card.save(tmp_path / "m.json")
    command("monitor", tmp_path / "m.json", tmp_path / "new.csv", "--out", tmp_path / "out", "--set", "data.date=day")
    check = scorecard.monitor(result.card, frame, date="day")
    check.save(tmp_path / "saved")
    ours, theirs = summary_of(tmp_path / "saved"), summary_of(next((tmp_path / "out").glob("2*")))
    assert {key for key in theirs if ours.get(key) != theirs[key]} == {"data", "model"}
    assert isinstance(check.psi, pd.Series) and check.psi["debt"] == pytest.approx(theirs["features"]["debt"]["psi"])


def test_results_display_in_a_notebook_and_names_stay_text():
    frame = loans().rename(columns={"debt": "<b>debt"})
    result = scorecard.develop(frame, "bad", 1, evaluation={"folds": 0})
    for shown in (result, result.card, result.screening, scorecard.monitor(result.card, frame)):
        assert "&lt;b&gt;debt" in shown._repr_html_() and "<b>debt" not in shown._repr_html_()


def test_fit_warns_of_what_needs_a_person_until_it_is_signed_off():
    sound = loans().drop(columns="income")
    with pytest.warns(scorecard.ScorecardWarning, match="paid.*features.paid.accept"):
        scorecard.fit(sound.assign(paid=1 - sound["bad"]), "bad", 1)
    with pytest.warns(scorecard.ScorecardWarning, match="too_good"):
        scorecard.fit(sound.assign(paid=1 - sound["bad"]), "bad", 1, features={"paid": {"accept": "checked"}})
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        scorecard.fit(sound, "bad", 1)
        scorecard.fit(sound.assign(paid=1 - sound["bad"]), "bad", 1, features={"paid": {"exclude": "a leak"}})


@pytest.mark.parametrize(
    "sections", ['{"evaluation": {"folds": 5}}', '{"evaluation": {"test_share": 0.3}}', '{"gates": {"min_gini": 0}}']
)
def test_fit_refuses_settings_that_it_would_ignore(sections):
    with pytest.raises(scorecard.ConfigError, match="Call develop"):
        scorecard.fit(loans(), "bad", 1, **json.loads(sections))
