import json
import os
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from pipelines.folders import check_output, latest_run, publish
from scorecard.errors import ConfigError, StaleLatestError
from scorecard.files import draft_folder, locked
from scorecard.report.folder import write_summary
from tests.books import ROOT, loans

SAVED = ROOT / "tests" / "formats" / "1"


def refuse(*arguments, **options):
    raise PermissionError(13, "refused")


@pytest.fixture
def add_run(tmp_path, monkeypatch):
    """Publishes a run that `rows` tells from the others."""

    def add(rows, *, links=True, passed=True):
        with monkeypatch.context() as patch, draft_folder(tmp_path) as draft:
            if not links:
                patch.setattr(os, "symlink", refuse)
            shutil.copy(SAVED / "model.json", draft)
            write_summary(draft, json.loads((SAVED / "summary.json").read_text()) | {"rows": rows})
            return publish(draft, latest=passed)

    return add


def test_latest_holds_the_newest_passing_run_as_links_come_and_go(add_run, tmp_path, capsys):
    assert latest_run(tmp_path / "nowhere") is None
    runs = [add_run(0, passed=False)]
    assert latest_run(tmp_path) is None
    for rows, links in enumerate([True, False, False, True, True], 1):
        runs += [add_run(rows, links=links), add_run(-rows, links=links, passed=False)]
        held = latest_run(tmp_path)
        assert (held.name, held.summary["rows"], (tmp_path / "latest").is_symlink()) == (runs[-2].name, rows, links)
    assert set(tmp_path.iterdir()) == {*runs, tmp_path / "latest"} and not capsys.readouterr().err
    assert all((run / "model.json").exists() for run in runs)


@pytest.mark.parametrize("own_copy", [True, False])
def test_a_latest_that_a_person_made_or_changed_is_kept(add_run, tmp_path, own_copy):
    first = add_run(1, links=False, passed=own_copy)
    if not own_copy:
        shutil.copytree(first, tmp_path / "latest")
    (tmp_path / "latest" / "notes.txt").write_text("mine")
    second = add_run(2)
    assert latest_run(tmp_path).name == second.name
    assert (tmp_path / f"latest-until-{second.name}" / "notes.txt").read_text() == "mine"


def test_an_unrelated_folder_named_latest_is_refused(add_run, tmp_path):
    (tmp_path / "latest").mkdir()
    (tmp_path / "latest" / "notes.txt").write_text("mine")
    with pytest.raises(ConfigError, match="in the way"):
        add_run(1)
    assert [path.name for path in tmp_path.rglob("*")] == ["latest", "notes.txt"]


def test_a_latest_that_cannot_be_moved_needs_a_person(add_run, tmp_path, monkeypatch):
    add_run(1, links=False)
    rename = Path.rename
    monkeypatch.setattr(Path, "rename", lambda path, to: refuse() if path == tmp_path / "latest" else rename(path, to))
    with pytest.raises(StaleLatestError, match="could not be moved") as caught:
        add_run(2, links=False)
    assert caught.value.exit_code == 4 and latest_run(tmp_path).summary["rows"] == 1


def test_the_files_of_a_copied_latest_are_never_outputs(add_run, tmp_path):
    add_run(1, links=False)
    with pytest.raises(ConfigError, match="earlier run"):
        check_output(tmp_path / "latest" / "report.xlsx")


@pytest.mark.parametrize("link", [os.symlink, os.link])
@pytest.mark.parametrize("words", [["apply", "new.csv"], ["export", "--format", "sql"], ["monitor", "new.csv"]])
def test_no_command_writes_over_its_model(command, tmp_path, monkeypatch, link, words):
    monkeypatch.chdir(tmp_path)
    shutil.copy(SAVED / "model.json", "model.json")
    link("model.json", "out.csv")
    result = command(words[0], ".", *words[1:], "--out", "out.csv")
    assert result.exit_code == 2 and "being read" in result.stderr


def test_no_command_takes_over_the_latest_of_another(config_for, command, tmp_path):
    pytest.importorskip("sklearn")
    config = config_for(loans(400), compare={"models": ["tree"]})
    model, data = tmp_path / "run" / "latest", tmp_path / "loans.csv"
    lines = {"run": [config], "monitor": [model, data], "compare": [config]}
    for owner, words in lines.items():
        assert command(owner, *words, "--out", tmp_path / owner).exit_code == 0
        before = set((tmp_path / owner).iterdir())
        for other in lines.keys() - {owner}:
            result = command(other, *lines[other], "--out", tmp_path / owner)
            assert (result.exit_code, result.stdout) == (2, "") and f"`scorecard {owner}`" in result.stderr
        assert set((tmp_path / owner).iterdir()) == before


def test_a_dead_draft_is_cleared_and_a_live_one_is_not(tmp_path):
    (dead := tmp_path / ".scorecard-partial-dead").mkdir()
    with draft_folder(tmp_path) as live, draft_folder(tmp_path):
        assert live.is_dir() and not dead.exists()
    assert not list(tmp_path.iterdir())


def test_a_lock_has_one_holder_at_a_time_though_its_file_is_removed(tmp_path):
    holders = []

    def holders_seen(_):
        with locked(tmp_path / "x", wait_seconds=30):
            holders.append(1)
            time.sleep(0.001)
            seen = len(holders)
            holders.pop()
        return seen

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(holders_seen, range(200))) == {1}
