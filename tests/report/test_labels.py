import openpyxl
import pandas as pd
import pyreadstat
import pytest
from matplotlib.figure import Figure

import scorecard
from scorecard.report.monitor.plots import monitor_plots
from scorecard.report.plots.renderer import show
from scorecard.report.run.plots import run_plots
from scorecard.report.run.selection import selection_plots, selection_sections
from tests.books import loans

DICTIONARY = "column,value,label\nv_income,,Monthly income\nv_debt,,Debt ratio\nv_region,,Region\n" + "".join(
    f"v_region,r_{code},{label}\n" for code, label in zip("nesw", ["North", "East", "South", "=West"], strict=True)
)
CODES = {"north": "r_n", "east": "r_e", "south": "r_s", "west": "r_w"}
FEATURES = {"v_debt": {"label": "Debt to income"}}


@pytest.fixture
def frame():
    frame = loans(1200).drop(columns="noise").replace({"region": CODES})
    return frame.rename(columns=lambda name: name if name == "bad" else f"v_{name}")


@pytest.fixture
def config(frame, config_for, tmp_path):
    (tmp_path / "labels.csv").write_text(DICTIONARY)
    return config_for(frame, data={"dictionary": "labels.csv"}, features=FEATURES)


def texts(folder):
    sheets = openpyxl.load_workbook(next(folder.rglob("report.xlsx")))
    return {sheet.title: {cell for row in sheet.values for cell in row if isinstance(cell, str)} for sheet in sheets}


def sheets_with_raw_names(found):
    raw = {"v_income", "v_debt", "v_region", *CODES.values()}
    return {name for name, cells in found.items() if cells & raw} - {"Run"}


def test_sheets_and_reasons_have_labels_and_files_for_programs_have_names(config, command, tmp_path, frame, summary_of):
    assert command("run", config).exit_code == 0
    latest = tmp_path / "out" / "latest"
    found = texts(latest)
    for sheet in ("Data", "IV", "Bins", "Selection", "Model", "Scorecard", "Characteristics"):
        assert found[sheet] >= {"Monthly income", "Debt to income", "Region"}
    assert not sheets_with_raw_names(found) & {"IV", "Flags", "Bins", "Model", "Characteristics", "Card size"}
    assert found["Bins"] >= {"North", "=West"} and found["Scorecard"] >= {"North", "r_n"}
    assert set(summary_of(latest)["features"]) == {"v_income", "v_debt", "v_region"}
    assert "v_income:" in (bins := (latest / "bins.yaml").read_text()) and "Monthly" not in bins
    reasons = scorecard.load(latest).score(frame, reasons=True)["reason_1"]
    assert set(reasons.dropna()) - {""} == {"Monthly income", "Debt to income", "Region"}

    assert command("monitor", latest, tmp_path / "loans.csv", "--out", tmp_path / "watch").exit_code == 0
    found = texts(tmp_path / "watch")
    assert not sheets_with_raw_names(found) and found["Bins"] >= {"Monthly income", "North"}


def test_plots_have_labels_and_scores_do_not_depend_on_them(frame):
    labels = {"v_income": {"label": "Income"}, "v_region": {"label": "Region", "labels": {"r_n": "North"}}} | FEATURES
    result = scorecard.develop(frame, target="bad", bad=1, features=labels, evaluation={"folds": 0})
    plots = run_plots(result.development) | selection_plots(result)
    plots |= {f"monitor {name}": plot for name, plot in monitor_plots(scorecard.monitor(result.card, frame)).items()}
    words = set()
    for name in plots:
        if any(part in name for part in ("iv_", "bins", "correlation", "psi", "shift")):
            ax = show(plots[name], Figure().add_subplot())
            words |= {ax.get_title("left"), *(label.get_text() for label in ax.get_yticklabels())}
    assert words >= {"Income", "North"} and not [each for each in words if "v_" in each or "r_n" in each]
    plain = scorecard.develop(frame, target="bad", bad=1, evaluation={"folds": 0})
    pd.testing.assert_frame_equal(result.card.score(frame), plain.card.score(frame))


def test_a_rival_is_cited_by_its_label(frame):
    features = FEATURES | {"twin": {"label": "Twin"}}
    frame = frame.assign(twin=2 * frame["v_debt"])
    result = scorecard.develop(frame, target="bad", bad=1, features=features, evaluation={"folds": 0})
    reasons = " ".join(next(selection_sections(result)).blocks[0].frame["reason"])
    assert "that of Twin, " in reasons or "that of Debt to income, " in reasons


def test_changes_and_comparisons_have_labels(config, command, tmp_path):
    command("run", config)
    command("run", config, "--set", "model.max_bins=3")
    changed = texts(tmp_path / "out" / "latest")["Changes"]
    assert "Monthly income" in changed and not [each for each in changed if each.startswith("v_")]
    assert command("compare", config, "--out", tmp_path / "rivals", "--set", "compare.models=[tree]").exit_code == 0
    found = texts(tmp_path / "rivals")
    assert not sheets_with_raw_names(found) and "Monthly income" in found["Features"] & found["Overlap"]


def test_a_stata_files_own_labels_reach_the_card(frame, config_for, command, tmp_path):
    coded = frame.assign(v_region=frame["v_region"].map({"r_n": 1, "r_e": 2, "r_s": 3, "r_w": 4}).astype(int))
    values = {"v_region": {1: "North", 2: "East", 3: "South", 4: "West"}}
    pyreadstat.write_dta(
        coded, tmp_path / "loans.dta", column_labels={"v_region": "Region"}, variable_value_labels=values
    )
    assert command("run", config_for(frame, data={"path": "loans.dta"})).exit_code == 0
    card = scorecard.load(tmp_path / "out" / "latest")
    bins = card.table().query("feature == 'v_region' and role == 'ordinary'")["bin"]
    assert card.label("v_region") == "Region" and sorted("; ".join(bins).split("; ")) == [
        "East",
        "North",
        "South",
        "West",
    ]
