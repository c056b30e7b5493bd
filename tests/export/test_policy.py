"""A card with a refer band, rules, grades, a recalibrated PD and shared wordings decides alike in every program."""

import numpy as np
import pandas as pd
import pytest
import sqlglot

from scorecard.card.grades import Grade
from scorecard.card.policy import KnockOut, Policy
from scorecard.card.reasons import REASONS
from scorecard.card.scale import Recalibration, lowest_score
from scorecard.export.check_rows import check_rows
from scorecard.export.dialects import DIALECTS
from scorecard.export.sql import to_sql
from scorecard.expressions.tree import Input
from tests.export import test_calculator
from tests.export import test_pmml as pmml_tests
from tests.export.cards import card_of, categorical, numeric
from tests.export.test_calculator import office  # noqa: F401
from tests.export.test_pmml import evaluate  # noqa: F401
from tests.export.test_sql import database, postgres  # noqa: F401
from tests.expressions import derive

INPUTS = [
    Input(name="debt", kind="numeric"),
    Input(name="income", kind="numeric"),
    Input(name="bankruptcies", kind="numeric", special=[-9], min=0),
    Input(name="fraud", kind="categorical"),
    Input(name="dti", kind="numeric", max=50),
]
RULES = [
    ("bankrupt", "bankruptcies > 0", "It's {arrears}"),
    ("fraud", "fraud = 'Y'", "Fraud marker"),
    ("burden", "dti > 3", "Fraud marker"),
]


@pytest.fixture(scope="module")
def decided():
    items = [numeric(f"x{n}", [1, 2, 3], special=[-9.0], seed=n) for n in range(6)]
    items = [item.model_copy(update={"reasons": ("No record", "No record", *[None] * 5)}) for item in items]
    items[:2] = [item.model_copy(update={"reason": "It's {arrears}"}) for item in items[:2]]
    items.append(categorical("home", [["own"], ["rent"]], seed=9))
    random = np.random.default_rng(0)
    rows = pd.DataFrame({f"x{n}": random.choice([0, 1, 2, 3, -9, np.nan], 80) for n in range(6)}).assign(
        home=random.choice(["own", "rent", "boat"], 80),
        bankruptcies=random.choice([0, 0, 0, 0, 0, 1, -9, -1, np.nan], 80),
        fraud=random.choice(["N", "N", "N", "Y", None], 80),
        debt=random.choice([1.0, 2, 3, 3, 3, 4, 99], 80),
        income=random.choice([1.0, 1, 2, 0], 80),
    )
    middle = int(card_of(*items).score(rows)["score"].median())
    rules = [KnockOut.of(text, INPUTS, name, name=name, reason=reason) for name, text, reason in RULES]
    card = card_of(
        *items,
        scale={"points": middle, "odds": 20, "pdo": 40},
        cutoff=middle,
        policy=Policy(refer=15, rules=rules),
        grades=[Grade(name=name, max_pd=most) for name, most in (("007", 0.045), ("=B", 0.052), ("C's", 1))],
        calibration=Recalibration(intercept=-0.3, slope=0.9),
    ).with_derived(derive({"dti": "debt / income"}, INPUTS[:2]))
    return card, pd.concat([rows[card.columns], check_rows(card)[card.columns]], ignore_index=True)


def test_python_follows_the_definitions(decided):
    card, rows = decided
    scores = card.score(rows, reasons=True)
    dti = (rows["debt"] / rows["income"]).replace([np.inf, -np.inf], np.nan)
    invalid = ((rows["bankruptcies"] < 0) & (rows["bankruptcies"] != -9)) | (dti > 50)
    assert scores["score"].isna().tolist() == invalid.tolist()
    holds = pd.concat([rows["bankruptcies"] > 0, rows["fraud"] == "Y", dti > 3], axis=1)
    for place, result in scores[~invalid].iterrows():
        by_rule = [reason for (_, _, reason), held in zip(RULES, holds.loc[place], strict=True) if held]
        by_score = (
            "approve" if result.score >= card.cutoff else "refer" if result.score >= card.cutoff - 15 else "decline"
        )
        assert result.decision == ("decline" if by_rule else by_score)
        of_bad = -np.log(20) - (result.score - card.cutoff) * np.log(2) / 40
        assert result.pd == pytest.approx(1 / (1 + np.exp(0.3 - 0.9 * of_bad)))
        assert result.grade == next(grade.name for grade in card.grades if result.pd <= grade.max_pd)
        short = []
        for item, baseline in zip(card.characteristics, card.reason_baselines, strict=True):
            value = rows.loc[place, item.name]
            code = item.bins.code(None if pd.isna(value) else value)
            short.append((round(baseline - item.points[code], 6), item.wording(code)))
        ranked = [wording for gap, wording in sorted(short, key=lambda pair: -pair[0]) if gap > 0]
        assert result[list(REASONS)].dropna().tolist() == list(dict.fromkeys(by_rule + ranked))[:4]
    assert scores["decision"].nunique() == scores["grade"].nunique() == 3


def test_no_rule_declines_the_usual_applicant(decided):
    rows = check_rows(decided[0])
    usual = rows.iloc[0]
    assert (usual["bankruptcies"], usual["fraud"], usual["debt"] / usual["income"] <= 3) == (0, "other", True)
    assert set(rows["expected_decision"].dropna()) == {"approve", "refer", "decline"}


def test_a_pd_on_a_grades_limit_is_in_that_grade():
    assert lowest_score(card_of(numeric("x", [1])).scale, np.log(100)) == 120


def test_score_one(decided):
    card, rows = decided
    one = pd.DataFrame([card.score_one(row, reasons=True) for row in rows.to_dict("records")])
    pd.testing.assert_frame_equal(one.astype({"score": "Int64"}), card.score(rows, reasons=True), check_dtype=False)


def test_sql(database, decided):  # noqa: F811
    assert "grade" in database.check(*decided)


def test_sql_gives_points_on_request(database, decided):  # noqa: F811
    card, rows = decided
    database.load(rows)
    cursor = database.connection.execute(to_sql(card, database.dialect, points=True))
    result = pd.DataFrame(cursor.fetchall(), columns=[column[0] for column in cursor.description]).dropna(
        subset="score"
    )
    assert result[[f"points_{name}" for name in card.features]].sum(axis=1).tolist() == result["score"].tolist()


@pytest.mark.parametrize("dialect", DIALECTS)
def test_every_dialect_parses(decided, dialect):
    query = sqlglot.parse_one(to_sql(decided[0], dialect), dialect=dialect)
    assert query.named_selects[1:] == ["score", "pd", "decision", "grade", *REASONS]


def test_pmml(evaluate, decided):  # noqa: F811
    pmml_tests.assert_same(*decided, evaluate(*decided))


def test_the_calculator(office, decided):  # noqa: F811
    test_calculator.assert_same(*decided, office.calculate(*decided))
