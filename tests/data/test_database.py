"""Queries, on SQLite and on a real PostgreSQL."""

import json
import traceback
import zipfile
from datetime import date
from urllib.parse import quote

import pandas as pd
import pytest
import sqlalchemy as sa
import yaml

import scorecard
from scorecard.config.data import Database
from scorecard.config.loading import load_config
from scorecard.data.sources.opening import open_source
from scorecard.data.sources.query import check_only_reads
from scorecard.errors import ConfigError, DataError
from scorecard.options import ReadOptions
from tests import books
from tests.data.reading import load, refusal, values
from tests.export.programs import postgres_server

LOANS = books.loans(600)
ALL = "SELECT * FROM loans"


@pytest.fixture(scope="module")
def server():
    with postgres_server() as settings:
        yield settings


@pytest.fixture
def connect(monkeypatch):
    """Puts a URL in LOANS_DB, and the table `loans` in its database."""

    def fill(url):
        monkeypatch.setenv("LOANS_DB", url)
        monkeypatch.setattr("scorecard.data.sources.connection.batch_rows", lambda columns: 250)
        engine = sa.create_engine(url, poolclass=sa.NullPool)
        LOANS.to_sql("loans", engine, index=False, if_exists="replace")
        return engine

    return fill


@pytest.fixture
def sqlite(connect, tmp_path):
    return connect(f"sqlite:///{tmp_path / 'loans.db'}")


@pytest.fixture
def postgres(connect, server):
    return connect("postgresql://{user}:{password}@{host}:{port}/{dbname}".format(**server))


@pytest.fixture(params=["sqlite", "postgres"])
def engine(request):
    return request.getfixturevalue(request.param)


def query(text=ALL):
    return Database(url_env="LOANS_DB", query=text)


def opened(text=ALL):
    return open_source(query(text), ReadOptions(), [])


def sets(text=ALL):
    return ["--set", "data.database.url_env=LOANS_DB", "--set", f"data.database.query={text}"]


def execute(engine, statement):
    with engine.begin() as connection:
        connection.exec_driver_sql(statement)


def points(folder):
    return json.loads((folder / "latest/model.json").read_text())["characteristics"]


def test_every_command_takes_a_query_and_writes_no_password(engine, command, config_for, tmp_path):
    command("run", config_for(LOANS))
    config, model = tmp_path / "query.yaml", tmp_path / "reports/query/latest"
    results = [
        command("init", *sets(), "--target", "bad", "--bad", "1", "--out", config),
        command("run", config, "--set", "evaluation.folds=0"),
        command("apply", model, *sets(), "--out", tmp_path / "scores.csv"),
        command("monitor", model, *sets(), "--out", tmp_path / "monitor"),
    ]
    assert [result.exit_code for result in results] == [0] * 4, [result.output for result in results]
    assert points(model.parent) == points(tmp_path / "out")
    assert pd.read_csv(tmp_path / "scores.csv").score.tolist() == scorecard.load(model).score(LOANS).score.tolist()
    written = [result.output.encode() for result in results]
    written += [path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()]
    for path in tmp_path.rglob("*.xlsx"):
        with zipfile.ZipFile(path) as workbook:
            written += map(workbook.read, workbook.namelist())
    assert not any((engine.url.password or "sqlite://").encode() in content for content in written)


def test_dask_gives_the_same_card(sqlite, command, config_for, tmp_path):
    config = config_for(LOANS)
    command("run", config)
    command("run", config, *sets(), "--set", "engine=dask", "--set", "dask.workers=1", "--out", tmp_path / "dask")
    cards = [scorecard.load(tmp_path / folder / "latest") for folder in ("out", "dask")]
    assert cards[0].score(LOANS).score.tolist() == cards[1].score(LOANS).score.tolist()


def test_a_rerun_on_a_table_that_lost_its_rows_stops(sqlite, command, config_for):
    config = config_for(LOANS)
    assert command("run", config, *sets()).exit_code == 0
    execute(sqlite, "DELETE FROM loans WHERE rowid > 280")
    result = command("run", config, *sets())
    assert result.exit_code == 4
    assert "280 rows, against 600" in result.stderr


def test_the_hash_follows_the_rows_and_not_their_order(engine):
    before = opened().sha256
    assert opened(f"{ALL} ORDER BY noise").sha256 == before
    assert opened(f"{ALL} UNION ALL {ALL}").sha256 != before
    execute(engine, "UPDATE loans SET debt = debt + 0.0001 WHERE debt = (SELECT MAX(debt) FROM loans)")
    assert opened().sha256 != before


def test_rows_come_in_batches_and_stay_as_they_were_first_read(engine):
    source = opened()
    execute(engine, "DELETE FROM loans")
    for _ in range(2):
        assert [len(batch.column("debt")) for batch in source.batches(["debt"])] == [250, 250, 100]
    assert "no rows" in refusal(query())


def test_marks_in_a_query_are_left_alone(engine):
    text = "-- the north\nSELECT ':a %s; drop' AS x, bad FROM loans WHERE region LIKE 'n%'; -- only"
    assert values(load(query(text))) == [":a %s; drop"] * (LOANS.region == "north").sum()


def test_postgres_types(postgres):
    columns = {
        "amount": ("12.50::numeric(9, 2)", 12.5),
        "unknown": ("CASE WHEN bad = 1 THEN 'NaN'::numeric END", None),
        "rate": ("0.7::real", 0.7),
        "owner": ("true", "True"),
        "code": ("'007'::char(5)", "007"),
        "key": ("'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'::uuid", "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"),
        "age": ("interval '36 hours'", 1.5),
        "hour": ("time '12:30'", "12:30:00"),
        "opened": ("timestamptz '2024-01-31 12:00'", (date(2024, 1, 31) - date(1970, 1, 1)).days),
    }
    selected = ", ".join(f'{sql} AS "{name}"' for name, (sql, _) in columns.items())
    dataset = load(query(f"SELECT {selected}, '{{\"a\": 1}}'::jsonb AS j, bad FROM loans"), data={"date": "opened"})
    assert {name: values(dataset, name)[0] for name in columns} == {name: each[1] for name, each in columns.items()}


def test_sqlite_may_mix_types_in_a_column(sqlite):
    text = "SELECT CASE WHEN rowid <= 250 THEN NULL WHEN rowid = 251 THEN '' ELSE bad + 1 END AS x, bad FROM loans"
    assert values(load(query(text))) == [None] * 251 + (LOANS.bad[251:] + 1).tolist()


@pytest.mark.parametrize("backend", ["sqlite", "postgresql", "mssql", "another"])
@pytest.mark.parametrize(
    "text",
    [
        "DELETE FROM loans",
        "UPDATE loans SET bad = 0 RETURNING *",
        "DROP TABLE loans",
        "SELECT 1; DELETE FROM loans",
        "WITH gone AS (DELETE FROM loans RETURNING *) SELECT * FROM gone",
        "SELECT * INTO copied FROM loans",
        "SELECT * FROM loans FOR UPDATE",
        "PRAGMA user_version = 3",
        "SELECT * FROM (",
        "loans",
        "",
    ],
)
def test_a_query_that_does_not_only_read_is_refused(text, backend):
    with pytest.raises(ConfigError, match="only reads"):
        check_only_reads(text, backend)


def test_the_database_refuses_a_write_that_parsing_missed(engine, monkeypatch):
    text = "DELETE FROM loans RETURNING *"
    if engine.name == "postgresql":
        execute(engine, "CREATE FUNCTION tidy() RETURNS int AS 'DELETE FROM loans RETURNING 1' LANGUAGE sql")
        text = "SELECT tidy()"
    else:
        monkeypatch.setattr("scorecard.data.sources.connection.check_only_reads", lambda *_: None)
    with pytest.raises(DataError, match="read-?only"):
        opened(text)
    assert len(pd.read_sql(ALL, engine)) == 600


def shown_by(kind):
    with pytest.raises(kind) as caught:
        opened()
    assert caught.value.__context__ is None
    return "".join(traceback.format_exception(caught.value))


def test_a_wrong_password_is_not_repeated(server, monkeypatch):
    monkeypatch.setenv("LOANS_DB", "postgres://{user}:Tr0ub4dor@{host}:{port}/{dbname}".format(**server))
    text = shown_by(DataError)
    assert "authentication failed" in text
    assert "Tr0ub4dor" not in text


@pytest.mark.parametrize(
    "form", ["://me:{}@127.0.0.1/db", "://127.0.0.1/db?password={}", ":///?odbc_connect=PWD%3D{}%3B"]
)
def test_a_driver_that_quotes_the_password_is_censored(form, monkeypatch):
    password = "Tr0u@b4/dor"
    url = "postgresql" + form.format(quote(password, safe=""))

    def fail(*_, **__):
        raise RuntimeError(f"login {password} failed for {url}")

    monkeypatch.setenv("LOANS_DB", url)
    monkeypatch.setattr(sa, "create_engine", fail)
    text = shown_by(DataError)
    assert "login *** failed" in text
    assert "Tr0u" not in text


@pytest.mark.parametrize(
    ("url", "message"),
    [
        ("", "is not set"),
        ("host=127.0.0.1 password=Tr0ub4dor", "does not hold a database URL"),
        ("postgresql://me:Tr0ub4dor/db", "does not hold a database URL"),
        ("postgresql://me:x@Tr0ub4dor@127.0.0.1/db", "%40"),
        ("nosuch://me:Tr0ub4dor@127.0.0.1/db", "driver that is not installed"),
    ],
)
def test_a_wrong_url_is_explained_and_not_repeated(url, message, monkeypatch):
    monkeypatch.setenv("LOANS_DB", url)
    monkeypatch.setattr(sa.Engine, "connect", lambda _: pytest.fail("nothing should be reached"))
    text = shown_by(ConfigError)
    assert message in text
    assert "Tr0ub4dor" not in text


@pytest.mark.parametrize("key", ["path", "database", "database.url", "database.url_env"])
def test_a_url_in_the_config_is_refused_and_not_repeated(key, command, config_for):
    result = command("run", config_for(LOANS), "--set", f"data.{key}=postgresql://me:Tr0ub4dor@127.0.0.1/db")
    assert result.exit_code == 2
    assert "url_env" in result.output
    assert "Tr0ub4dor" not in result.output


def test_a_missing_sqlite_file_is_not_created(tmp_path, monkeypatch):
    monkeypatch.setenv("LOANS_DB", f"sqlite:///{tmp_path / 'absent.db'}")
    assert "There is no SQLite file" in refusal(query())
    assert not list(tmp_path.iterdir())


def test_a_file_and_a_query_take_each_others_place(tmp_path):
    def config(name, **content):
        (tmp_path / name).write_text(yaml.safe_dump({"target": {"column": "bad", "bad": 1}, **content}))
        return tmp_path / name

    database = query().model_dump()
    base = config("base.yaml", data={"database": database})
    assert load_config(base, data=tmp_path / "a.csv").data.location == tmp_path / "a.csv"
    assert load_config(config("own.yaml", include="base.yaml", data={"path": "b.csv"})).data.location.name == "b.csv"
    with pytest.raises(ConfigError, match="not both"):
        load_config(config("both.yaml", data={"path": "b.csv", "database": database}))
