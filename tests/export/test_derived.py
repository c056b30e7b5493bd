"""Cards with derived features give one score, from raw columns, in every program."""

import numpy as np
import pandas as pd
import pytest
import sqlglot
from openpyxl import Workbook

from scorecard.card.deriving import Deriver
from scorecard.columns import Text
from scorecard.data.parsing.arrow import from_cells
from scorecard.data.parsing.numbers import NumberFormat
from scorecard.export.calculator import FIRST_ROW, add_calculator
from scorecard.export.check_rows import check_rows
from scorecard.export.dialects import DIALECTS
from scorecard.export.sql import to_sql
from scorecard.expressions.tree import Input
from tests.export import test_calculator
from tests.export import test_pmml as pmml_tests
from tests.export.cards import LEVELS, TEXT, assert_scores, card_of, categorical, numeric
from tests.export.test_calculator import office  # noqa: F401
from tests.export.test_pmml import evaluate  # noqa: F401
from tests.export.test_sql import database, postgres  # noqa: F401
from tests.expressions import INPUTS, derive, random_expressions, random_rows


def random_case(seed):
    """Cuts are at values that the rows give, so that many land on one."""
    texts = {f"f{n}": ours for n, (ours, _) in enumerate(random_expressions(25, seed))}
    features, rows = derive(texts), random_rows(60, seed)
    columns = Deriver(features).work(lambda name: from_cells(rows[name].tolist()), NumberFormat()).columns
    items = []
    for n, name in enumerate(texts):
        if isinstance(columns[name], Text):
            items.append(categorical(name, [["own"], ["x", "2"], ["none"]], seed=n))
        else:
            cuts = np.unique(np.round(columns[name][~np.isnan(columns[name])], 6))
            items.append(numeric(name, cuts[:: len(cuts) // 4 + 1].tolist(), seed=n))
    return card_of(*items).with_derived(features), rows


def lending_case():
    inputs = [
        Input(name="debt", kind="numeric", special=[-999], min=0),
        Input(name="income", kind="numeric", special=[-1]),
        Input(name="home", kind="categorical"),
        *INPUTS[-2:],
    ]
    features = derive(
        {
            "dti": "debt / income",
            "stress": "CASE WHEN debt = -999 THEN -5 WHEN home IN ('rent', 2) THEN dti * 2 ELSE dti END",
            "months": "DATEDIFF(month, opened, applied)",
            "tenure": "COALESCE(home, 'none')",
        },
        inputs,
    )
    items = [
        numeric("dti", [0.1, 0.3, 0.4, 3.5], max=1e6, seed=1),
        numeric("income", [1000], special=[-1.0], seed=2),
        numeric("stress", [0.6], special=[-5.0], seed=3),
        numeric("months", [0, 1, 13], seed=4),
        categorical("tenure", [["rent"], ["2"], ["none"]], seed=5),
    ]
    card = card_of(*items, reading={"missing": ["-7", "unknown"]}, cutoff=10).with_derived(features)
    rows = check_rows(card)[card.columns]
    pairs = [(7, 2), (30, 100), (1.2, 3), (0.3, 3), (0, 0), (5, -7), (-7, 5), (0, -4), (1e300, 1e-5)]
    changes = [{"debt": debt, "income": income} for debt, income in pairs]
    changes += [{"home": home, "debt": 4, "income": 10} for home in (" rent ", "2.0", "RENT", "unknown", " ")]
    more = pd.DataFrame([rows.iloc[0].to_dict() | change for change in changes])
    return card, pd.concat([rows, more], ignore_index=True)


@pytest.fixture(scope="module", params=["lending", 1, 2])
def derived_case(request):
    return lending_case() if request.param == "lending" else random_case(request.param)


def test_score_one_agrees_with_score(derived_case):
    card, rows = derived_case
    one = pd.DataFrame([card.score_one(row) for row in rows.to_dict("records")])
    assert_scores(card, rows, one["score"], one["pd"])
    assert one["flags"].tolist() == card.score(rows)["flags"].tolist()


def test_sql(database, derived_case):  # noqa: F811
    database.check(*derived_case)


def test_pmml(evaluate, derived_case):  # noqa: F811
    card, rows = derived_case
    pmml_tests.assert_same(card, rows, evaluate(card, rows))


def test_the_calculator(office, derived_case):  # noqa: F811
    card, rows = derived_case
    test_calculator.assert_same(card, rows, office.calculate(card, rows))


def test_integer_columns_divide_truly_and_dates_may_be_typed(database):  # noqa: F811
    card, rows = lending_case()
    rows = check_rows(card)[card.columns].astype({"debt": "Int64", "income": "Int64"}).astype(object)
    types = {"debt": "BIGINT", "income": "BIGINT", "opened": "DATE", "applied": "TIMESTAMP"}
    database.check(card, rows.where(rows.notna(), None), types)


def unreadable_rows():
    card, rows = lending_case()
    changes = [{"debt": "abc"}, {"debt": "true"}, {"opened": "01/02/2020"}, {"opened": "2021-02-30"}, {"debt": "NA"}]
    rows = pd.DataFrame([rows.iloc[0].to_dict() | change for change in changes]).astype({"debt": str})
    assert card.score(rows)["score"].isna().tolist() == [True, True, True, True, False]
    return card, rows


def test_an_input_that_cant_be_read_gives_no_score_in_sql(database):  # noqa: F811
    card, rows = unreadable_rows()
    # PostgreSQL stops the query at a cast that fails.
    database.check(card, rows.iloc[[1, 2, 4]] if database.dialect == "postgres" else rows)


def test_an_input_that_cant_be_read_gives_no_score_in_the_calculator(office):  # noqa: F811
    card, rows = unreadable_rows()
    test_calculator.assert_same(card, rows, office.calculate(card, rows))


@pytest.mark.parametrize("dialect", DIALECTS)
def test_every_dialect_parses_and_reads_only_raw_columns(dialect):
    card, _ = lending_case()
    query = sqlglot.parse_one(to_sql(card, dialect), dialect=dialect)
    assert {column.name for column in query.find_all(sqlglot.exp.Column) if column.table == "t"} == {"*", *card.columns}


@pytest.mark.parametrize("dialect", DIALECTS)
def test_each_derived_feature_is_written_once(dialect):
    """Each of these reads the one before it three times, so written out in full the last has 3 ** 11 terms."""
    texts = {"f0": "a + 12345"} | {f"f{n + 1}": f"f{n} * f{n} - f{n}" for n in range(11)}
    sql = to_sql(card_of(numeric("f11", [1])).with_derived(derive(texts)), dialect)
    assert 1 <= sql.count("12345") <= 2  # DuckDB's test for overflow names its argument twice
    assert len(sql) < 10_000


def test_the_test_rows_land_on_each_cut_of_a_ratio():
    rows = check_rows(lending_case()[0]).set_index("test_case")
    for cut in (0.1, 0.3, 0.4, 3.5):
        on, below = rows.loc[f"dti: on {cut}"], rows.loc[f"dti: below {cut}"]
        assert below["debt"] / below["income"] < on["debt"] / on["income"] == cut


def test_the_calculator_shows_labels():
    labels = {"home": {"label": "Housing"}}
    workbook = Workbook()
    item = categorical("home", [["A1"], ["A2"]])
    item = item.model_copy(update={"bins": item.bins.named(["Missing", "Rents", "Owns", "Unseen"])})
    add_calculator(workbook, card_of(item, labels=labels))
    assert workbook["Calculator"].cell(FIRST_ROW, 1).value == "Housing"
    assert any("Rents" in row for row in workbook["Calculator lookup"].values)


def awkward_case():
    """Names and text that must stay text, and a sum of many columns."""
    months = [f"m{n}" for n in range(36)]
    inputs = [Input(name=name, kind="numeric") for name in (*months, "{0} a\nb")] + [
        Input(name=TEXT, kind="categorical")
    ]
    listed = ", ".join("'" + level.replace("'", "''") + "'" for level in LEVELS[::2])
    column = '"' + TEXT.replace('"', '""') + '"'
    texts = {
        "score": f'({" + ".join(months)}) / "{{0}} a\nb"',
        "step 1": f"CASE WHEN {column} IN ({listed}) THEN '=1+1' ELSE {column} END",
    }
    card = card_of(numeric("score", [18, 18.5]), categorical("step 1", [["=1+1"], LEVELS[1::4]], seed=1))
    card = card.with_derived(derive(texts, inputs))
    rows = pd.DataFrame({TEXT: LEVELS, "{0} a\nb": 2.0} | dict.fromkeys(months, 1.0))
    return card, rows.assign(m0=np.arange(len(rows)) % 3)


def test_awkward_names_and_long_sums_in_sql(database):  # noqa: F811
    database.check(*awkward_case())


def test_awkward_names_and_long_sums_in_pmml(evaluate):  # noqa: F811
    card, rows = awkward_case()
    result = evaluate(card, rows)
    assert_scores(card, rows, result["card_score"], result["pd"])


@pytest.mark.parametrize("database", ["sqlite", "duckdb"], indirect=True)
def test_an_overflow_is_missing_in_sql(database):  # noqa: F811
    card = card_of(numeric("x", [1])).with_derived(derive({"x": "a * a - b * b + 1"}))
    database.check(card, pd.DataFrame({"a": [1e200, 1e200, 1, 2], "b": [1e200, 1, 1e200, 1]}))
