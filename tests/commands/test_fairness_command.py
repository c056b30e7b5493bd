"""The benchmark, segments and fair lending through the commands."""

import openpyxl
import pytest

from tests.core.test_fairness import FULL, book, simple

SHEETS, KEYS = {"Benchmark", "Segments", "Fairness"}, ["benchmark", "segments", "fairness"]


def sheets(folder):
    return set(openpyxl.load_workbook(next(folder.glob("*.xlsx")), read_only=True).sheetnames)


def flat(content, path=""):
    if not isinstance(content, dict | list):
        return {path: content}
    items = content.items() if isinstance(content, dict) else enumerate(content)
    return {key: value for name, each in items for key, value in flat(each, f"{path}/{name}").items()}


def test_they_are_absent_until_configured(command, config_for, summary_of, tmp_path):
    command("run", config_for(simple()))
    assert not SHEETS & sheets(tmp_path / "out/latest")
    assert not summary_of(tmp_path / "out/latest").keys() & KEYS


def test_both_engines_agree_in_run_and_monitor(command, config_for, summary_of, tmp_path):
    sections = {key: value for key, value in FULL.items() if key not in ("target", "bad")}
    config, found = config_for(book(3000), **sections), {}
    for engine in ("local", "dask"):
        run, check, choice = tmp_path / engine, tmp_path / f"{engine}-check", ["--set", f"engine={engine}"]
        choice += ["--set", "dask.workers=1"]
        assert command("run", config, "--out", run, *choice).exit_code == 0
        assert command("monitor", run / "latest", tmp_path / "loans.csv", "--out", check, *choice).exit_code == 0
        folders = [run / "latest", check / "latest"]
        assert all(sheets(folder) >= SHEETS for folder in folders)
        found[engine] = flat([[summary_of(folder)[key] for key in KEYS] for folder in folders])
    assert found["dask"] == pytest.approx(found["local"])
    assert found["local"]["/0/2/team/alternatives/0/ratio"] > found["local"]["/0/2/team/card/ratio"]
    assert found["local"]["/1/2/team/groups/b/development_ratio"] == pytest.approx(
        found["local"]["/0/2/team/groups/b/ratio"]
    )


def test_an_earlier_card_is_found_beside_the_config(command, config_for, summary_of, tmp_path):
    command("run", config_for(simple()))
    config = config_for(simple(), benchmark={"model": "out/latest/model.json"})
    assert command("run", config).exit_code == 0
    found = summary_of(tmp_path / "out/latest")["benchmark"]
    assert (found["difference"], found["p_value"], found["swap_in"]["rows"]) == (0, 1, 0)
