"""The card of the application example decides alike in every program, from the raw columns."""

import pandas as pd
import pytest
from click.testing import CliRunner

import scorecard
from pipelines.cli import cli
from scorecard.export.check_rows import check_rows
from tests.export import test_calculator
from tests.export import test_pmml as pmml_tests
from tests.export.test_calculator import office  # noqa: F401
from tests.export.test_pmml import evaluate  # noqa: F401
from tests.export.test_sql import database, postgres  # noqa: F401


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    folder = tmp_path_factory.mktemp("example") / "demo"
    run = ["run", str(folder / "applications.yaml"), "--set", "evaluation.folds=0"]
    for words in (["example", str(folder), "--book", "applications"], run):
        assert CliRunner().invoke(cli, words).exit_code == 0
    card = scorecard.load(folder / "reports" / "latest")
    rows = pd.read_csv(folder / "data" / "applications.csv", nrows=300)
    return card, pd.concat([rows[card.columns], check_rows(card)[card.columns]], ignore_index=True)


def test_sql(database, example):  # noqa: F811
    assert set(database.check(*example)["decision"].dropna()) == {"approve", "refer", "decline"}


def test_pmml(evaluate, example):  # noqa: F811
    pmml_tests.assert_same(*example, evaluate(*example))


def test_the_calculator(office, example):  # noqa: F811
    test_calculator.assert_same(*example, office.calculate(*example))
