import resource
import signal
import time

import openpyxl
import pytest

from tests.books import ROOT, loans

WHOLE = {"report.xlsx", "model.json", "summary.json", "bins.yaml", "document.json", "plots"}


@pytest.fixture
def config(config_for, command):
    """With one finished run."""
    path = config_for(loans())
    assert command("run", path).exit_code == 0
    return path


def contents(folder):
    return {path: path.read_bytes() for path in folder.resolve().rglob("*") if path.is_file()}


def runs(config):
    return sorted(path for path in (config.parent / "out").iterdir() if path.name != "latest")


def latest(config):
    return config.parent / "out" / "latest"


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM])
def test_a_kill_while_writing_damages_nothing_and_the_next_run_clears_up(config, process, command, how):
    before, victim = contents(latest(config)), process("run", config)
    while not list((config.parent / "out").glob(".*/model.json")):
        assert victim.poll() is None
        time.sleep(0.002)
    victim.send_signal(how)
    victim.communicate(timeout=30)  # returns only when the process that draws the plots has gone too
    assert contents(latest(config)) == before
    assert len(runs(config)) == (3 if how == signal.SIGKILL else 1)  # a draft and its lock are left
    assert command("run", config).exit_code == 0
    assert [{path.name for path in run.iterdir()} for run in runs(config)] == [WHOLE, WHOLE]


def test_a_full_disk_damages_nothing(config, process):
    def small_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (60_000, 60_000))

    before, victim = contents(latest(config)), process("run", config, preexec_fn=small_files)
    errors = victim.communicate()[1]
    assert victim.returncode == 2 and "Can't write" in errors and "Traceback" not in errors
    assert contents(latest(config)) == before and len(runs(config)) == 1


def test_runs_at_once_each_get_a_whole_folder(config, process):
    rivals = [process("run", config) for _ in range(3)]
    assert [(rival.communicate()[1], rival.returncode) for rival in rivals] == [("", 0)] * 3
    assert [{path.name for path in run.iterdir()} for run in runs(config)] == [WHOLE] * 4
    assert latest(config).resolve() == runs(config)[-1]


def test_failed_gates_write_the_run_and_leave_latest(config, command, summary_of):
    good = latest(config).resolve()
    frame = loans()
    frame.assign(strong=frame["bad"] ^ (frame.index % 4 == 0)).to_csv(config.with_suffix(".csv"), index=False)
    limits = {"min_gini": 0.9, "max_gini_drop": 0.9, "max_psi": 0, "max_suspicious": 0}
    changes = [word for key, limit in limits.items() for word in ("--set", f"gates.{key}={limit}")]
    result = command("run", config, *changes)
    assert result.exit_code == 4 and "gates.min_gini failed" in result.stderr and latest(config).resolve() == good
    passed = {gate["name"]: gate["passed"] for gate in summary_of(runs(config)[-1])["gates"]}
    assert passed == {"min_gini": False, "max_gini_drop": True, "max_psi": False, "max_suspicious": False}
    assert (
        command("run", config, "--set", "gates.max_suspicious=0", "--set", "features.strong.accept=checked").exit_code
        == 0
    )


def test_diff_and_the_changes_sheet(config, command):
    loans(2500).to_csv(config.with_suffix(".csv"), index=False)
    assert (
        command("run", config, "--set", "features.region.exclude=test", "--set", "features.debt.cuts=[0.3]").exit_code
        == 0
    )
    output = command("diff", *runs(config)).stdout
    for line in (
        "Rows: 2000 -> 2500 (+500)",
        "features.debt.cuts: (none) -> 0.3",
        "region: in -> out (excluded)",
        "-> under 0.3; 0.3 or more",
    ):
        assert line in output
    sections = {
        row[0].value for row in openpyxl.load_workbook(latest(config) / "report.xlsx")["Changes"].iter_rows(min_row=5)
    }
    assert sections == {"Data", "Config", "Features", "IV", "Bins", "Points", "Metrics"}
    assert command("diff", config.parent, latest(config)).exit_code == 2


def test_a_run_folder_of_format_1_opens(config, command):
    result = command("diff", ROOT / "tests" / "formats" / "1", latest(config))
    assert result.exit_code == 0 and "Rows: 1000 -> 2000" in result.stdout


def test_a_latest_that_no_longer_opens_is_not_replaced_in_silence(config, command):
    (latest(config) / "model.json").write_text("{}")
    result = command("run", config)
    assert result.exit_code == 4 and "can't be checked" in result.stderr
    assert command("run", config, "--accept-changes").exit_code == 0
