from decimal import Decimal

import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
from pytest import approx

import scorecard
from pipelines import apply
from tests.books import ROOT, loans

COLUMNS = ["id", "score", "pd", "decision", "reason_1", "reason_2", "reason_3", "reason_4", "flags"]
READERS = {
    "csv": lambda path: pd.read_csv(path, dtype={"id": str}),
    "parquet": pd.read_parquet,
    "xlsx": lambda path: pd.read_excel(path, engine="openpyxl", dtype={"id": str}),
}


def applicants(rows=200):
    return loans(rows, seed=1).drop(columns="bad").assign(id=[f"{row:05}" for row in range(rows)])


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "model.json"
    features = {"debt": {"min": 0, "max": 1, "reason": "=high debt"}}
    scorecard.fit(loans().assign(id=range(2000)), target="bad", bad=1, data={"id": "id"}, features=features).save(path)
    return path


@pytest.fixture
def score(model, command, tmp_path):
    def run(frame, kind="csv", **options):
        frame.to_csv(tmp_path / "new.csv", index=False, **options)
        return command(
            "apply", model, tmp_path / "new.csv", "--out", tmp_path / f"scores.{kind}"
        ), tmp_path / f"scores.{kind}"

    return run


@pytest.mark.parametrize(("kind", "rows"), [("csv", 150_000), ("parquet", 150_000), ("xlsx", 200)])
def test_every_row_gets_pythons_score_in_order(model, score, kind, rows):
    frame = applicants(rows)
    result, path = score(frame, kind)
    scores, expected = READERS[kind](path), scorecard.load(model).score(frame, reasons=True)
    assert result.exit_code == 0 and scores.columns.tolist() == COLUMNS
    assert scores["id"].tolist() == frame["id"].tolist() and scores["score"].tolist() == expected["score"].tolist()
    assert scores["pd"][:200].tolist() == approx(expected["pd"][:200].tolist())
    assert scores["reason_1"].fillna("").str.lstrip("'").tolist() == expected["reason_1"].fillna("").tolist()


def test_an_invalid_row_keeps_its_place_and_gives_exit_4(score):
    frame = applicants().astype({"debt": object})
    frame.loc[[3, 5], "debt"] = ["lots", 7]
    result, path = score(frame)
    scores = pd.read_csv(path)
    assert result.exit_code == 4 and "2 rows could not be scored" in result.stderr and len(scores) == 200
    assert scores.loc[scores["score"].isna(), "flags"].to_dict() == {3: "debt: not a number", 5: "debt: out of range"}


@pytest.mark.parametrize(("unseen", "code"), [(10, 0), (11, 4)])
def test_neutral_points_on_more_than_5_percent_give_exit_4(score, unseen, code):
    frame = applicants()
    frame.loc[: unseen - 1, "region"] = "mars"
    result, _ = score(frame)
    assert result.exit_code == code and f"region: unseen category, neutral points ({unseen} rows)" in result.stdout


def test_a_refusal_leaves_the_earlier_output(score, model, command, tmp_path):
    path = score(applicants())[1]
    before = path.read_bytes()
    assert score(applicants().drop(columns="debt"))[0].exit_code == 3
    (tmp_path / "new.csv").write_text(applicants(100_000).to_csv(index=False) + "1,2\n")
    result = command("apply", model, tmp_path / "new.csv", "--out", path)
    assert result.exit_code == 3 and "line 100002" in result.stderr
    assert path.read_bytes() == before and {each.name for each in tmp_path.iterdir()} == {"new.csv", "scores.csv"}


def test_formulas_stay_text(score):
    frame = applicants(4).assign(id=["=1+1", "@SUM(A1)", "-5", "+x"], debt=0.9)
    scores = pd.read_csv(score(frame)[1], dtype=str)
    assert scores["id"].tolist() == ["'=1+1", "'@SUM(A1)", "-5", "'+x"] and "'=high debt" in set(scores["reason_1"])
    cell = openpyxl.load_workbook(score(frame, "xlsx")[1]).active["A2"]
    assert (cell.value, cell.data_type) == ("=1+1", "s")


def test_the_data_is_never_overwritten(model, command, tmp_path):
    applicants().to_csv(path := tmp_path / "new.csv")
    assert command("apply", model, path, "--out", path).exit_code == 2 and "income" in path.read_text()


@pytest.mark.parametrize("kind", READERS)
def test_a_file_with_no_rows_is_refused_and_the_earlier_scores_stay(score, model, command, tmp_path, kind):
    before = score(applicants(), kind)[1].read_bytes()
    result, path = score(applicants()[:0], kind)
    assert result.exit_code == 3 and "no rows" in result.stderr
    applicants()[:0].to_parquet(tmp_path / "new.parquet")
    assert command("apply", model, tmp_path / "new.parquet", "--out", path).exit_code == 3
    assert path.read_bytes() == before


@pytest.mark.parametrize("rows", [40, 2000])
@pytest.mark.parametrize("factor", [float("nan"), 100, 0])
def test_a_gross_change_names_its_column(score, rows, factor):
    result, path = score(applicants(rows).assign(income=lambda frame: frame["income"] * factor))
    assert result.exit_code == 4 and "income: PSI" in result.stderr and "debt" not in result.stderr
    assert len(pd.read_csv(path)) == rows


def test_small_sound_batches_pass(score):
    assert {score(loans(rows, seed=seed))[0].exit_code for rows in (1, 3, 10, 30) for seed in range(1, 11)} == {0}


@pytest.mark.parametrize(("limit", "code"), [("1", 0), ("0.05", 4), ("inf", 0), ("nan", 2), ("-1", 2)])
def test_the_psi_limit_can_be_set(model, command, tmp_path, limit, code):
    applicants(2000).assign(income=lambda frame: frame["income"] * 1.3).to_csv(data := tmp_path / "new.csv")
    assert command("apply", model, data, "--out", tmp_path / "scores.csv", "--max-psi", limit).exit_code == code


@pytest.mark.parametrize("kind", READERS)
def test_points_are_those_of_the_bins_and_add_up_to_the_score(model, command, tmp_path, kind):
    frame, card, out = applicants(), scorecard.load(model), tmp_path / f"scores.{kind}"
    frame.loc[0, "debt"] = 7
    frame.to_csv(tmp_path / "new.csv")
    command("apply", model, tmp_path / "new.csv", "--out", out, "--points")
    scores, names = READERS[kind](out), [f"points_{name}" for name in card.features]
    assert scores.columns.tolist() == COLUMNS + names
    assert scores[names][1:].sum(axis=1).tolist() == scores["score"][1:].tolist()
    assert scores.loc[0, names].isna().tolist() == [name == "debt" for name in card.features]
    region = card.characteristics[card.features.index("region")]
    points = {level: region.points[code] for level, code in region.bins.level_bins.items()}
    assert scores["points_region"].tolist() == frame["region"].map(points).tolist()


@pytest.mark.parametrize(("name", "out"), [("apply", "scores.csv"), ("monitor", "watch")])
def test_lines_that_are_not_applicants_are_counted(model, command, tmp_path, name, out):
    text = applicants().to_csv(index=False).replace("\n", "\n,,,,\n", 1)
    (tmp_path / "new.csv").write_text(text + "Sum lent: 123\n(200 rows)\n")
    result = command(name, model, tmp_path / "new.csv", "--out", tmp_path / out)
    assert result.exit_code == 0 and "1 empty row " in result.stdout and "2 total lines" in result.stdout


@pytest.mark.parametrize(
    "error", [MemoryError(), pa.ArrowMemoryError("malloc of size 64 failed"), RuntimeError("can't start new thread")]
)
def test_lack_of_memory_is_a_message(score, monkeypatch, error):
    def fail(*arguments, **options):
        raise error

    monkeypatch.setattr(apply, "score_batch", fail)
    result, path = score(applicants())
    assert result.exit_code == 3 and "out of memory" in result.stderr and not path.exists()


def test_more_rows_than_a_sheet_holds_are_refused(score, monkeypatch):
    monkeypatch.setattr(apply, "MAX_SHEET_ROWS", 199)
    result, path = score(applicants(), "xlsx")
    assert result.exit_code == 2 and ".parquet" in result.stderr and not path.exists()


def test_exported_test_rows_and_all_of_hmeq_get_pythons_scores(shared_data, command, tmp_path):
    frame = pd.read_csv(shared_data / "hmeq.csv")
    card = scorecard.fit(frame, target="BAD", bad=1)
    card.save(model := tmp_path / "model.json")
    assert command("export", model, "--format", "sql", "--out", tmp_path / "card.sql").exit_code == 0
    rows = tmp_path / "card.test-rows.csv"
    for data, expected in (
        (rows, pd.read_csv(rows)["expected_score"]),
        (shared_data / "hmeq.csv", card.score(frame)["score"]),
    ):
        command("apply", model, data, "--out", tmp_path / "scores.csv")
        assert pd.read_csv(tmp_path / "scores.csv")["score"].tolist() == expected.tolist()


def test_an_applicant_with_only_quoted_blanks_keeps_its_row(model, command, tmp_path):
    (tmp_path / "new.csv").write_text(
        'name, income, debt, region, noise\n"a", "9", "0.1", "east", "0"\n"b", "", "", "", ""\n'
    )
    command("apply", model, tmp_path / "new.csv", "--out", tmp_path / "scores.csv")
    assert len(pd.read_csv(tmp_path / "scores.csv")) == 2


def test_long_decimal_ids_keep_every_digit(model, command, tmp_path):
    ids = ["12345678901234567891", "12345678901234567892"]
    applicants(2).assign(id=list(map(Decimal, ids))).to_parquet(tmp_path / "new.parquet")
    command("apply", model, tmp_path / "new.parquet", "--out", tmp_path / "scores.parquet")
    assert pd.read_parquet(tmp_path / "scores.parquet")["id"].tolist() == ids


@pytest.mark.parametrize(("fields", "code"), [(21, 0), (20, 0), (19, 3)])
def test_a_file_with_no_header_may_lack_only_the_outcome(german, command, tmp_path, fields, code):
    saved, out = ROOT / "tests" / "formats" / "1", tmp_path / "scores.csv"
    german.iloc[:, :fields].to_csv(tmp_path / "new.data", sep=" ", header=False, index=False)
    assert command("apply", saved, tmp_path / "new.data", "--out", out).exit_code == code
    assert code or pd.read_csv(out)["score"].tolist() == scorecard.load(saved).score(german)["score"].tolist()


@pytest.mark.parametrize("out", ["20270101T000000Z/report.xlsx", "loop/scores.csv", "x" * 300 + ".csv"])
def test_an_unusable_output_path_is_exit_2(model, command, tmp_path, out):
    applicants().to_csv(tmp_path / "new.csv")
    (tmp_path / "loop").symlink_to("loop")
    assert command("apply", model, tmp_path / "new.csv", "--out", tmp_path / out).exit_code == 2


def test_a_closed_log_does_not_cost_the_scores(model, process, tmp_path):
    applicants().to_csv(tmp_path / "new.csv")
    with process("apply", model, tmp_path / "new.csv", "--out", tmp_path / "scores.csv") as started:
        started.stdout.close()
        assert started.stderr.read() == ""
    assert started.returncode == 0 and len(pd.read_csv(tmp_path / "scores.csv")) == 200


def test_the_lines_and_values_of_invalid_rows_are_named(score):
    frame = applicants().astype({"debt": object})
    frame.loc[[3, 5, 6, 8, 9], "debt"] = ["lots", 7, None, "50%", -1]
    errors = score(frame)[0].stderr
    assert "debt: in 2 rows the value is not a number. line 5: 'lots'; line 10: '50%'." in errors
    assert "debt: in 1 row the value is above the max of 1. line 7: '7'." in errors
    assert "debt: in 1 row the value is below the min of 0. line 11: '-1'." in errors
