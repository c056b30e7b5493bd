import os
import pty
import subprocess
import sys

import numpy as np
import openpyxl
import pandas as pd
import pytest
from click.testing import CliRunner
from pytest import approx

import scorecard
from pipelines.cli import cli
from tests.books import GERMAN_CONFIG, ROOT, loans

SHEETS = {
    "Summary",
    "Data",
    "IV",
    "Bins",
    "Selection",
    "Card size",
    "Model",
    "Scorecard",
    "Performance",
    "Cut-offs",
    "Calibration",
    "Calculator",
    "Run",
}
PLOTS = {
    "iv_ranking",
    "correlation",
    "card_size",
    "roc",
    "precision_recall",
    "ks",
    "score_distribution",
    "cutoffs",
    "confusion_matrix",
    "calibration",
}


@pytest.fixture(scope="module")
def latest(tmp_path_factory):
    folder = tmp_path_factory.mktemp("german")
    assert (
        CliRunner().invoke(cli, ["run", str(GERMAN_CONFIG), "--out", str(folder)], catch_exceptions=False).exit_code
        == 0
    )
    return folder / "latest"


def main_table(folder, sheet):
    return pd.read_excel(
        folder / "report.xlsx", sheet, header=3, engine="openpyxl", keep_default_na=False, na_values=""
    )


def test_german_summary(latest, summary_of):
    summary = summary_of(latest)
    assert (summary["rows"], summary["bads"], summary["test_rows"]) == (1000, 300, 300)
    assert summary["features"]["Credit_history"]["iv"] == approx(0.293234, abs=5e-7)
    assert summary["features"]["Purpose"]["iv"] == approx(0.169195, abs=5e-7)
    assert "suspicious" in summary["features"][summary["selected"][0]]["flags"]
    assert {summary["features"][name]["decision"] for name in ("foreign_worker", "Personal_status_and_sex")} == {
        "excluded"
    }
    assert all(feature["reason"] and feature["figure"] is not None for feature in summary["features"].values())
    assert summary["metrics"]["cv"]["folds"] == 10 and 0.77 < summary["metrics"]["cv"]["auc"] < 0.82
    assert summary["data"]["sha256"] == "b21f3d81db8071257d5ff1deaeba1fd4303b62712e6fcc9715c7a86202cb5871"


def test_german_plots(latest, summary_of):
    names = {path.stem for path in (latest / "plots").iterdir() if path.read_bytes().startswith(b"\x89PNG")}
    expected = PLOTS | {"ratios_01_foreign_worker"}
    assert names >= expected and len(names - expected) == len(summary_of(latest)["selected"])


def test_german_workbook(latest, summary_of):
    workbook = openpyxl.load_workbook(latest / "report.xlsx")
    assert set(workbook.sheetnames) >= SHEETS and "Changes" not in workbook.sheetnames
    links = {cell.value for row in workbook["Summary"].iter_rows() for cell in row if cell.hyperlink}
    assert links >= SHEETS - {"Summary"}
    for name in ("IV", "Bins", "Selection", "Scorecard", "Cut-offs"):
        assert workbook[name].freeze_panes and workbook[name].auto_filter.ref
    assert workbook["IV"]["B5"].value == approx(0.666012, abs=5e-7) and workbook["IV"]["B5"].number_format == "0.0000"
    assert main_table(latest, "Performance").set_index("Measure").loc["AUC", "Test"] == approx(
        summary_of(latest)["metrics"]["test"]["auc"]
    )


def test_the_printed_card_is_the_saved_one(latest):
    card, sheet = scorecard.load(latest), main_table(latest, "Scorecard").dropna(subset="Count")
    table = card.table().query("count > 0")
    assert set(zip(sheet["Characteristic"], sheet["Bin"], sheet["Points"], strict=True)) == set(
        zip(table["feature"].map(card.label), table["bin"], table["points"], strict=True)
    )
    cutoffs = main_table(latest, "Cut-offs").set_index("Cut-off")
    # A bad costs five goods, so approving breaks even at a PD of one in six.
    assert cutoffs.loc[card.cutoff, "PD"] <= 1 / 6 < cutoffs.loc[: card.cutoff - 1, "PD"].min()


def test_a_rerun_is_byte_identical_and_says_that_nothing_changed(latest, process):
    first = latest.resolve()
    output, errors = process(
        "run", GERMAN_CONFIG, "--out", latest.parent, env=os.environ | {"PYTHONHASHSEED": "7"}
    ).communicate()
    assert errors == "" and "\x1b" not in output and "\r" not in output and "report.xlsx" in output
    assert latest.resolve() != first
    for name in ("model.json", "summary.json", "bins.yaml"):
        assert (latest / name).read_bytes() == (first / name).read_bytes()
    assert "No changes" in openpyxl.load_workbook(latest / "report.xlsx")["Changes"]["A4"].value


def test_hmeq_needs_only_a_path_and_a_target(shared_data, tmp_path, command, summary_of):
    (tmp_path / "hmeq.yaml").write_text(
        f"data: {{path: {shared_data / 'hmeq.csv'}}}\ntarget: {{column: BAD, bad: 1}}\n"
    )
    assert command("run", tmp_path / "hmeq.yaml").exit_code == 0
    assert summary_of(tmp_path / "reports" / "latest")["metrics"]["cv"]["gini"] > 0.82


def test_invalid_data_writes_nothing(tmp_path, command):
    text = (ROOT / "data" / "german.data").read_text().replace("A11 6 A34", "A19 -6 A34", 1)
    (tmp_path / "wrong.data").write_text(text)
    result = command("run", GERMAN_CONFIG, "--data", tmp_path / "wrong.data", "--out", tmp_path / "out")
    assert result.exit_code == 3 and "'A19'" in result.stderr and "'-6'" in result.stderr and "line 1" in result.stderr
    assert not (tmp_path / "out").exists()


def test_a_wrong_setting_is_exit_2_with_the_nearest_key(command):
    result = command("run", GERMAN_CONFIG, "--set", "model.max_bin=3")
    assert result.exit_code == 2 and "Did you mean max_bins" in result.stderr


def test_users_text_stays_text_and_out_of_file_names(config_for, command, tmp_path):
    frame = loans().rename(columns={"debt": "=1+1", "income": "../$x^$/收入"})
    frame["region"] = frame["region"].replace({"north": "=cmd|'/c calc'!A1", "east": "#N/A", "south": "a\x07b\ufffe"})
    assert command("run", config_for(frame)).exit_code == 0
    workbook = openpyxl.load_workbook(tmp_path / "out" / "latest" / "report.xlsx")
    found = [
        cell
        for name in workbook.sheetnames
        if not name.startswith("Calc")
        for row in workbook[name].iter_rows()
        for cell in row
    ]
    assert {cell.data_type for cell in found} == {"n", "s"}
    assert {"=1+1", "#N/A", "=cmd|'/c calc'!A1"} <= {cell.value for cell in found}
    assert {path.parent.name for path in tmp_path.rglob("*.png")} == {"plots"}


def test_a_long_table_is_cut_and_saved_whole(config_for, command, tmp_path):
    frame = loans(24_000).assign(branch=[f"=b{row % 8000}" for row in range(24_000)])
    assert command("run", config_for(frame)).exit_code == 0
    (path,) = (tmp_path / "out" / "latest").glob("*.csv")
    branches = pd.read_csv(path).query("feature == 'branch'")["bin"]
    assert len(branches) == 8000 and branches.str.startswith("'=").all()
    assert path.name in openpyxl.load_workbook(path.with_name("report.xlsx"), read_only=True)["Bins"]["A4"].value


def test_figures_by_period_with_an_out_of_time_test(config_for, command, tmp_path, summary_of):
    frame = loans(3000).assign(opened=np.repeat(["2024-01-15", "2024-02-15", "2024-03-15"], 1000))
    assert (
        command("run", config_for(frame, data={"date": "opened"}, evaluation={"test_from": "2024-03-01"})).exit_code
        == 0
    )
    latest = tmp_path / "out" / "latest"
    summary, march = summary_of(latest), frame[2000:]
    gini = scorecard.metrics.gini(march["bad"], scorecard.load(latest).score(march)["pd"])
    assert summary["metrics"]["test"]["gini"] == approx(gini)
    assert (
        summary["periods"][2] | {"period": "2024-03", "gini": approx(gini), "bad_rate": approx(march["bad"].mean())}
        == summary["periods"][2]
    )
    assert main_table(latest, "IV by period").columns.tolist() == ["Characteristic", "2024-01", "2024-02", "2024-03"]


def test_a_run_with_no_test_rows_says_so(config_for, command):
    result = command("run", config_for(loans(), evaluation={"test_share": 0, "bootstrap": 0}, model={"method": "woe"}))
    assert result.exit_code == 0 and "No rows were held out" in result.stdout


def test_a_terminal_gets_a_spinner(config_for):
    ours, theirs = pty.openpty()
    line = [sys.executable, "-m", "pipelines", "run", config_for(loans())]
    with (
        subprocess.Popen(line, stdout=theirs, env=os.environ | {"TERM": "xterm"}),
        os.fdopen(ours, "rb", buffering=0) as terminal,
    ):
        shown = b""
        while b"report.xlsx" not in shown:
            shown += terminal.read(4096)
    os.close(theirs)
    assert b"\x1b[" in shown and b"Writing the report" in shown


@pytest.mark.parametrize("name", ["", *cli.commands])
def test_help_has_an_example_and_loads_nothing_heavy(name):
    line = [sys.executable, "-X", "importtime", "-m", "pipelines", *name.split(), "--help"]
    result = subprocess.run(line, capture_output=True, text=True, check=True)
    assert f"Example:\n    scorecard {name}" in result.stdout and "numpy" not in result.stderr


def test_the_example_never_overwrites_edits(command, tmp_path):
    assert command("example", tmp_path).exit_code == command("example", tmp_path).exit_code == 0
    assert (tmp_path / "data" / "german.data").read_bytes() == (ROOT / "data" / "german.data").read_bytes()
    (tmp_path / "german.yaml").write_text("edited")
    assert command("example", tmp_path).exit_code == 2 and (tmp_path / "german.yaml").read_text() == "edited"
