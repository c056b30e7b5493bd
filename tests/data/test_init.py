import numpy as np
import pandas as pd
import pytest

import scorecard
from scorecard.binning.quantile import Distribution
from scorecard.binning.special import suspected_codes
from scorecard.config.loading import load_config
from tests import books
from tests.data.reading import with_outcomes


@pytest.fixture
def init(command, tmp_path):
    return lambda path, *options, target="bad", bad=1: command(
        "init", path, "--target", target, "--bad", bad, "--out", tmp_path / "loans.yaml", *options
    )


@pytest.mark.parametrize(
    ("numbers", "expected"),
    [
        ([-999, *range(100)], [-999]),
        ([*range(100), 99999999], [99999999]),
        ([-9, -8, -7, *range(100)], [-9, -8, -7]),
        ([-1, *range(100)], [-1]),
        (range(100), []),
        (range(-2, 9), []),
        (range(-50, 1000), []),
    ],
)
def test_suspected_codes(numbers, expected):
    assert suspected_codes(Distribution.of(np.array(numbers, float), None, ())) == expected


def test_an_undeclared_code_is_flagged_until_it_is_declared():
    frame = with_outcomes([-999] * 20 + list(range(200)))
    assert "undeclared_special" in scorecard.screen(frame, "bad", 1).summary.loc["x", "flags"]
    declared = scorecard.screen(frame, "bad", 1, features={"x": {"special": -999}})
    assert "undeclared_special" not in declared.summary.loc["x", "flags"]


def test_init_finds_types_roles_and_codes_whatever_the_names(init, file, tmp_path):
    frame = books.loans(400).rename(columns={"region": "region: #1", "noise": "null"}).fillna({"income": -999})
    frame = frame.assign(loan_id=range(400), opened=pd.date_range("2023-01-01", periods=400).strftime("%d.%m.%Y"))
    path = file(frame.to_csv(sep=";", decimal=",", index=False).encode("utf-16"))
    assert init(path, "--set", "data.encoding=utf-16").exit_code == 0
    config = load_config(tmp_path / "loans.yaml")
    assert (config.data.id, config.data.date, config.data.encoding) == ("loan_id", "opened", "utf-16")
    assert config.data.path == path.resolve()
    assert config.features["income"].special == ("-999",)
    types = {name: feature.type for name, feature in config.features.items()}
    assert types == {"income": "numeric", "debt": "numeric", "region: #1": "categorical", "null": "numeric"}


def test_init_leaves_an_ambiguous_date_for_the_analyst(init, column, tmp_path):
    assert init(column(["01/02/2024", "03/04/2024"])).exit_code == 0
    assert load_config(tmp_path / "loans.yaml").data.date is None
    assert "# date_format:" in (tmp_path / "loans.yaml").read_text()


def test_init_keeps_spreadsheet_errors_and_counts_the_footer(init, file, tmp_path):
    path = file("x,bad\n1,0\n#DIV/0!,1\n#NAME?,0\n4,1\n\nTotal,2\n(4 rows)\n")
    result = init(path, "--set", "data.missing=[#DIV/0!, #NAME?]")
    assert "4 rows and 2 columns, leaving out 2 lines" in result.stdout
    assert load_config(tmp_path / "loans.yaml").data.missing == ("#DIV/0!", "#NAME?")


ROW = np.arange(400)
BAD = (ROW % 5 == 0).astype(int)
BY_OUTCOME = np.where(BAD, 1, 4.75)


@pytest.mark.parametrize(
    ("name", "values", "role"),
    [
        ("weight", BY_OUTCOME, "weight"),
        ("W", BY_OUTCOME, "weight"),
        ("final_wgt", np.where(BAD, 1, 4) + ROW / 400, "weight"),
        ("model_weight", np.where(BAD | ROW % 2, 1, 10), "weight"),
        ("SampleWeight", 50 + ROW % 37, "weight"),
        ("weight", 1 + ROW % 3 * 1.5, "weight"),
        ("weight", 50 + ROW % 37 + 3 * BAD, "feature"),
        ("weight_kg", 1 + ROW % 3, "feature"),
        ("risk_weight", 0.5 + ROW % 3 / 2, "feature"),
        ("weighted_income", 1 + ROW % 3, "feature"),
        ("risk_weight", np.where(BAD, 1.5, 0.75), "excluded"),
        ("weight", np.where(ROW == 7, np.nan, BY_OUTCOME), "excluded"),
    ],
)
def test_init_tells_sampling_weights_from_features(init, file, tmp_path, name, values, role):
    result = init(file(pd.DataFrame({"x": ROW % 50, name: values, "bad": BAD}).to_csv(index=False)))
    config = load_config(tmp_path / "loans.yaml")
    if role == "weight":
        assert (config.data.weight, list(config.features)) == (name, ["x"])
    else:
        assert (config.data.weight, bool(config.features[name].exclude)) == (None, role == "excluded")
    assert role == "feature" or f"Check {name}:" in result.stdout


@pytest.mark.parametrize(
    ("name", "values", "words"),
    [
        ("late", [f"{row % 7:02}" for row in ROW], "leading zeros"),
        ("tenure", ["10+" if row % 7 == 0 else row % 7 for row in ROW], "numbers and words"),
        ("housing", ROW % 4, "small whole numbers"),
        ("loan_id", ROW, "looks like an id"),
        ("opened", pd.date_range("2023-01-01", periods=400), "date of application"),
        ("bureau", np.where(ROW % 9, 500 + ROW % 97, -999), "look like codes"),
        ("weight", 50 + ROW % 37, "data.weight"),
    ],
)
def test_init_notes_a_doubtful_guess_in_the_config_and_on_the_terminal(init, file, tmp_path, name, values, words):
    sure = {"income": ROW % 50 * 10.5, "num_cards": ROW % 6, "owner": ROW % 2, "bad": BAD}
    result = init(file(pd.DataFrame({name: values, **sure}).to_csv(index=False)))
    assert result.stdout.count("- Check") == 1
    for text in (result.stdout, (tmp_path / "loans.yaml").read_text()):
        assert any(name in line and words in line for line in text.splitlines())


def test_init_writes_nothing_when_it_refuses(init, column, file, tmp_path):
    result = init(column(["1,234", "5"]))
    assert (result.exit_code, (tmp_path / "loans.yaml").exists()) == (3, False)
    assert "--set data.KEY=VALUE" in result.stderr
    edited = file("my edits", "loans.yaml")
    assert (init(column(["1", "2"])).exit_code, edited.read_text()) == (2, "my edits")


@pytest.mark.parametrize(
    ("name", "target", "bad", "rows", "bads"),
    [
        ("hmeq", "BAD", 1, 5960, 1189),
        ("taiwan", "default.payment.next.month", 1, 30_000, 6636),
        ("credit_data", "Status", "bad", 4454, 1254),
        ("lending_club", "Class", "bad", 9857, 517),
    ],
)
def test_public_data_goes_through_init_and_run_unedited(
    init, command, summary_of, shared_data, tmp_path, name, target, bad, rows, bads
):
    assert init(shared_data / f"{name}.csv", target=target, bad=bad).exit_code == 0
    result = command("run", tmp_path / "loans.yaml")
    assert result.exit_code == 0, result.output
    summary = summary_of(tmp_path / "reports" / "loans" / "latest")
    assert (summary["rows"], summary["bads"]) == (rows, bads)
    assert summary["metrics"]["test"]["auc"] > 0.68
    assert "ID" not in summary["features"]


@pytest.mark.parametrize(("rows_each", "is_id"), [(1, True), (36, True), (60, False)])
def test_init_and_the_screen_agree_on_a_numeric_id(init, file, tmp_path, rows_each, is_id):
    frame = books.loans(1800).assign(customer_id=np.arange(1800) // rows_each * 7)
    init(file(frame.to_csv(index=False)))
    assert (load_config(tmp_path / "loans.yaml").data.id == "customer_id") == is_id
    assert ("identifier" in scorecard.screen(frame, "bad", 1).summary.loc["customer_id", "flags"]) == is_id
