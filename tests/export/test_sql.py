import math
import sqlite3
from contextlib import closing
from dataclasses import replace
from decimal import Decimal

import duckdb
import pandas as pd
import pytest
import sqlglot
from sqlglot import exp

import scorecard
from scorecard.card.reasons import REASONS
from scorecard.errors import ConfigError
from scorecard.export.dialects import DIALECTS
from scorecard.export.sql import to_sql
from tests.books import counted
from tests.export.cards import FLAGS, assert_scores, card_of, categorical, numeric, rows_beside_cuts, widened_case
from tests.export.programs import postgres_server, require


class Database:
    def __init__(self, dialect, connection):
        self.dialect, self.connection = dialect, connection

    def load(self, rows, types=None, table="applicants"):
        """NaN is stored as NULL, unless its column is of objects and has a type given."""
        types = types or {}
        columns = {name: rows[name] if name in types else rows[name].astype(object) for name in rows}
        values = [[None if name not in types and pd.isna(x) else x for x in column] for name, column in columns.items()]
        usual = {name: "DOUBLE PRECISION" if rows[name].dtype.kind in "fi" else "TEXT" for name in rows}
        fields = [f"{exp.to_identifier(name, quoted=True).sql()} {kind}" for name, kind in (usual | types).items()]
        self.connection.execute(f"DROP TABLE IF EXISTS {table}")
        self.connection.execute(f"CREATE TABLE {table} (n INTEGER, {', '.join(fields)})")
        records = list(zip(range(len(rows)), *values, strict=True))
        marks = "(" + ", ".join(["%s" if self.dialect == "postgres" else "?"] * len(records[0])) + ")"
        for first in range(0, len(records), 500):
            part = records[first : first + 500]
            flat = [value for record in part for value in record]
            self.connection.execute(f"INSERT INTO {table} VALUES {', '.join([marks] * len(part))}", flat)

    def select(self, card, table="applicants"):
        cursor = self.connection.execute(to_sql(card, self.dialect, table))
        records = sorted(cursor.fetchall(), key=lambda record: record[0])
        return pd.DataFrame(records, columns=[column[0] for column in cursor.description])

    def check(self, card, rows, types=None):
        self.load(rows, types)
        result = self.select(card)
        expected = card.score(rows, reasons=True).drop(columns="flags")
        outputs = result.iloc[:, -len(expected.columns) :]
        assert_scores(card, rows, outputs.iloc[:, 0], outputs.iloc[:, 1])
        assert outputs.iloc[:, 2:].fillna("").to_numpy().tolist() == expected.iloc[:, 2:].fillna("").to_numpy().tolist()
        return result


@pytest.fixture(scope="module")
def postgres():
    try:
        import psycopg
    except ImportError:
        require(None, "psycopg")
    with postgres_server() as settings, psycopg.connect(**settings, autocommit=True, prepare_threshold=None) as server:
        yield server


@pytest.fixture(params=["sqlite", "duckdb", "postgres"])
def database(request):
    if request.param == "postgres":
        yield Database("postgres", request.getfixturevalue("postgres"))
    else:
        with closing({"sqlite": sqlite3, "duckdb": duckdb}[request.param].connect(":memory:")) as connection:
            yield Database(request.param, connection)


def column(*values):
    return pd.DataFrame({"x": pd.Series(values, dtype=object)})


def test_every_row_scores_as_in_python(database, case):
    card, rows = case
    result = database.check(card, rows)
    assert list(result.columns) == ["n", *rows.columns, "score", "pd", "decision", *REASONS]


def test_the_floats_next_to_a_cut_fall_on_their_own_sides(database, hostile):
    database.check(hostile[0], rows_beside_cuts(hostile[0]))


def test_a_cut_with_many_digits_is_exact(database):
    cuts = [0.002877, 0.005754, 0.1 + 0.2, 0.368256, 0.720887, 94.366666667, 1e22]
    database.check(card_of(numeric("x", cuts)), pd.DataFrame({"x": cuts}))


def test_a_four_byte_float_on_a_cut_is_on_the_cut(database):
    card = card_of(numeric("x", [0.1, 0.7, 123456.7], special=[0.9], min=-0.1, max=200000.1))
    database.check(card, column(0.1, 0.7, 0.69999, 123456.7, 123456.6, 0.9, -0.1, 200000.1, 200000.2), {"x": "REAL"})


@pytest.mark.parametrize("kind", ["INTEGER", "DECIMAL(12, 4)", "DOUBLE PRECISION", "TEXT"])
def test_numbers_and_numbered_categories_may_be_in_any_type_of_column(database, kind):
    for item in (numeric("x", [1.5, 10, 100]), categorical("x", [["1", "10"], ["2"], ["0", "-3"]])):
        database.check(card_of(item, reading={"missing": -1}), column(1, 2, 10, 100, 0, -3, -1, 9, None), {"x": kind})


def test_nan_is_missing_and_infinity_is_in_an_end_bin(database):
    rows, types = column(math.nan, math.inf, -math.inf, 0.0, 1.0), {"x": "DOUBLE PRECISION"}
    database.check(card_of(numeric("x", [0.7, 2])), rows, types)
    database.check(card_of(numeric("x", [0.7, 2]), reading={"missing": "inf"}), rows, types)
    database.check(card_of(categorical("x", [["1"], ["2"]])), rows, types)


@pytest.mark.parametrize("item", FLAGS)
def test_a_flag_may_be_in_any_type_of_column(database, item):
    columns = {"BOOLEAN": (True, False, None), "INTEGER": (1, 0), "REAL": (1.0, 0.0), "TEXT": ("TRUE", "false", "1")}
    for kind, values in columns.items():
        assert database.check(card_of(item), column(*values), {"x": kind})["score"].notna().all()


def test_a_float32_that_was_widened_before_it_was_loaded_is_on_its_cut(database):
    database.check(*widened_case())


def test_a_decimal_zero_is_the_category_0(database):
    card = card_of(categorical("x", [["0"], ["1"]]))
    database.check(card, column("0E-10", "0.0000000000", "1.0000000000", "0E"), {"x": "TEXT"})
    if database.dialect != "sqlite":
        database.check(card, column(Decimal("0E-10"), Decimal(1)), {"x": "DECIMAL(38, 10)"})


@pytest.mark.parametrize("name", ["bureau  score", "bureau\tscore", "bureau\nscore", "bureau\u00a0score", "cafe\u0301"])
def test_a_name_is_spelled_as_in_the_data(database, name):
    rows = counted((1, 100, 10), (2, 100, 50)).rename(columns={"x": name})
    database.check(scorecard.fit(rows, "bad", 1), rows)


def test_text_for_no_value_in_a_numeric_column_is_missing(database):
    card = card_of(numeric("x", [0.005754, 5, 20]), reading={"missing": "unknown"})
    database.check(card, column("", " ", "NA", "n/a", "Unknown", " 7 ", "100", "1e1", "0.005754"))


def test_other_text_in_a_numeric_column_is_never_scored(database):
    card, rows = card_of(numeric("x", [5, 20])), column("abc", "12abc", "7")
    if database.dialect == "postgres":
        with pytest.raises(Exception, match="invalid input syntax"):
            database.check(card, rows)
    else:
        assert database.check(card, rows)["score"].isna().tolist() == [True, True, False]


def test_a_collation_that_ignores_case_does_not_merge_categories(database):
    collation = "NOCASE"
    if database.dialect == "postgres":
        collation = "loose"
        database.connection.execute(
            "CREATE COLLATION loose (provider = icu, locale = 'und-u-ks-level1', deterministic = false)"
        )
    card = card_of(categorical("x", [["own"], ["Own"], ["1"]]))
    database.check(card, column("own", "Own", "OWN", "1.0"), {"x": f"TEXT COLLATE {collation}"})


@pytest.mark.parametrize("name", ["score", "pd", "Decision", "reason_1"])
def test_a_table_with_an_outputs_name_is_refused(database, name):
    database.load(pd.DataFrame({"x": [1.0, 9.0], "old": [700.0, 300.0]}))
    database.connection.execute(f"ALTER TABLE applicants RENAME COLUMN old TO {name}")
    with pytest.raises(Exception, match=f"(?i)ambiguous.*{name}|{name}.*ambiguous"):
        database.select(card_of(numeric("x", [5])))


def test_the_tables_columns_may_have_the_names_that_the_query_uses_inside(database):
    rows = pd.DataFrame({"x": [1.0, 9.0, 9.0]}).assign(v=1.0, value=2.0, key=3.0, results=4.0, step_1=5.0, grade=6.0)
    assert database.check(card_of(numeric("x", [5])), rows)[rows.columns].equals(rows)


def test_names_that_differ_only_in_signs_are_kept_apart(database):
    names = ["a b", "a_b", "a-b", "東", "京"]
    card = card_of(*(numeric(name, [1, 2], seed=n) for n, name in enumerate(names)))
    database.check(card, pd.DataFrame({name: [n % 3, (n + 1) % 3] for n, name in enumerate(names)}))


def test_an_output_gives_way_to_a_characteristic(database):
    rows = pd.DataFrame({"x": [1.0, 9.0], "score": [700.0, 300.0], "pd": [0.5, 0.25]})
    result = database.check(card_of(numeric("score", [500]), numeric("pd", [0.3])), rows)
    assert list(result.columns[4:6]) == ["card_score", "card_pd"]


def test_a_table_may_have_a_schema_and_an_odd_name(database):
    card, rows, table = card_of(numeric("x", [5])), pd.DataFrame({"x": [1.0, 9.0]}), 'risk."new ""loans"".v2; --"'
    database.connection.execute("ATTACH ':memory:' AS risk" if database.dialect == "sqlite" else "CREATE SCHEMA risk")
    database.load(rows, table=table)
    result = database.select(card, table)
    assert_scores(card, rows, result["score"], result["pd"])


def test_an_absent_column_is_an_error(database):
    database.load(pd.DataFrame({"x": ["a"]}))
    with pytest.raises(Exception, match="job"):
        database.select(card_of(categorical("job", [["a"]])))


@pytest.mark.parametrize("dialect", DIALECTS)
def test_each_dialect_parses_back_to_the_same_names(dialect, hostile):
    card = hostile[0]
    (query,) = sqlglot.parse(to_sql(card, dialect, "my-project.risk.new loans"), dialect=dialect)
    assert query.named_selects == ["*", "score", "pd", "decision", *REASONS]
    # sqlglot reads a dot in a BigQuery name as a separator, even in quotes.
    columns = {".".join(part.name for part in node.parts) for node in query.find_all(exp.Column) if len(node.parts) > 1}
    assert columns - {"results.value"} == {f"t.{name}" for name in ("*", *card.features)}
    (table,) = (node for node in query.find_all(exp.Table) if node.db == "risk")
    assert [part.name for part in table.parts] == ["my-project", "risk", "new loans"]
    texts = {node.name for node in query.find_all(exp.Literal, exp.National)}
    assert {"O'Brien", 'say "hi"', "'); DROP TABLE applicants; --", "東京"} <= texts
    assert not any("\\" in text or "\n" in text for text in texts)


def test_the_allowance_for_widened_floats_works_where_it_can_be_run(monkeypatch):
    """MySQL and SQL Server compare a 4-byte column as 8 bytes. So does DuckDB, once it is denied its way round that."""
    monkeypatch.setitem(DIALECTS, "duckdb", replace(DIALECTS["duckdb"], shortest=None, widens=True))
    card = card_of(numeric("x", [0.7, 2], special=[0.3], max=5.3))
    with closing(duckdb.connect()) as connection:
        Database("duckdb", connection).check(card, column(0.7, 0.6, 0.3, 2, 5.3, 5.4), {"x": "REAL"})


def test_oracle_gets_lists_of_at_most_1000(many_levels):
    query = sqlglot.parse_one(to_sql(many_levels[0], "oracle"), dialect="oracle")
    lists = [node.expressions for node in query.find_all(exp.In)]
    assert max(map(len, lists)) == 1000
    assert {item.name for items in lists for item in items} >= set(many_levels[0].characteristics[0].bins.level_bins)


@pytest.mark.parametrize(
    ("dialect", "present", "absent"),
    [("tsql", "N'東京'", " '東京'"), ("oracle", "CHR(38)", "R&D"), ("spark", "CHR(36)", "${x}")],
)
def test_text_that_a_client_would_change_is_protected(hostile, dialect, present, absent):
    sql = to_sql(hostile[0], dialect)
    assert present in sql
    assert absent not in sql


@pytest.mark.parametrize("table", ["", "a..b", "a.", "a.b.c.d", '"open'])
def test_a_malformed_table_name_is_refused(hostile, table):
    with pytest.raises(ConfigError, match="not a table name"):
        to_sql(hostile[0], "sqlite", table)
