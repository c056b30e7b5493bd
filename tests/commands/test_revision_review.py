"""What `revise` says needs a person."""

import pandas as pd
import pytest

import scorecard
from pipelines.revise import revise
from scorecard.errors import DataError
from tests.books import counted


@pytest.fixture
def folder(tmp_path):
    """A card from a sample with ten times the population's odds of bad."""
    sample = counted(("own", 1400, 600), ("rent", 1500, 1000))
    scorecard.fit(sample, "bad", 1, model={"population_bad_rate": 160 / 1460}).save(tmp_path / "model.json")
    sample.to_csv(tmp_path / "sample.csv", index=False)
    counted(("own", 1730, 130), ("rent", 1190, 190)).to_csv(tmp_path / "population.csv", index=False)
    pd.DataFrame({"x": ["own", "rent", "rent"], "fraud": ["Y", "Y", "N"]}).to_csv(tmp_path / "new.csv", index=False)
    return tmp_path


def revised(folder, data, *changes):
    return revise(folder / "model.json", data and folder / data, folder / "new.json", changes)


@pytest.mark.parametrize(
    ("data", "doubtful", "sound", "words"),
    [
        (None, "policy.rules.r=x = 'Rent'", "policy.rules.r=x = 'rent'", "'Rent', a category that the card has not"),
        (None, "policy.rules.r=x NOT IN ('own', 'R')", "policy.rules.r=x NOT IN ('own')", "tests x for 'R'"),
        ("new.csv", "policy.rules.r=fraud = 'y'", "policy.rules.r=fraud = 'Y'", "policy.rules.r declines no one."),
        (None, "policy.cutoff=5400", "policy.cutoff=540", "approves no one"),
    ],
)
def test_a_likely_slip_needs_a_person(folder, capsys, data, doubtful, sound, words):
    assert revised(folder, data, sound)
    assert not capsys.readouterr().err
    assert not revised(folder, data, doubtful)
    assert words in capsys.readouterr().err


def test_a_doubt_exits_4_with_the_card_written(folder, command):
    words = ("revise", folder / "model.json", "--out", folder / "new.json", "--set")
    assert command(*words, "policy.cutoff=540").exit_code == 0
    result = command(*words, "policy.cutoff=5400")
    assert result.exit_code == 4
    assert "approves no one" in result.stderr
    assert scorecard.load(folder / "new.json").cutoff == 5400


def test_applicants_with_no_outcome_check_a_new_rule(folder, capsys):
    assert revised(folder, "new.csv", "policy.rules.r=fraud = 'Y'")
    assert "policy.rules.r declines 2 rows of new.csv" in capsys.readouterr().out
    assert scorecard.load(folder / "new.json").calibration is None
    with pytest.raises(DataError, match="no good or bad outcome"):
        revised(folder, "new.csv", "policy.rules.r=fraud = 'Y'", "policy.bad_rate=0.1")


def test_recalibrating_on_an_oversampled_file_needs_a_person(folder, capsys):
    assert revised(folder, "population.csv")
    assert not revised(folder, "sample.csv")
    assert "model.population_bad_rate" in capsys.readouterr().err
