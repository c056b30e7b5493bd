import asyncio
import os
import signal
import socket

import numpy as np
import pandas as pd
import psutil
import pytest
import yaml
from distributed import Client, LocalCluster

import scorecard
from benchmarks.data import wide_book
from scorecard.config.loading import load_config
from scorecard.config.sections import Cluster
from scorecard.data import memory
from scorecard.data.load import load_dataset
from scorecard.data.sources.opening import open_source
from scorecard.engines.dask import connect
from scorecard.engines.local import LocalEngine
from scorecard.errors import EngineError
from scorecard.evaluation.holdout import fit_and_test
from tests.books import loans

pytestmark = pytest.mark.filterwarnings("ignore::ResourceWarning", "ignore::pytest.PytestUnraisableExceptionWarning")
LOOPBACK = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
# Enough rows that cuts and shapes come from samples.
FRAME = loans(120_000).assign(id=np.arange(120_000) // 2)
FRAME.loc[FRAME.index[FRAME["bad"] == 1][:3], "region"] = "island"


@pytest.fixture(scope="module")
def cluster():
    with LocalCluster(n_workers=2, threads_per_worker=1, silence_logs=50, **LOOPBACK) as started:
        yield started


def write(folder, parts):
    (folder / "loans").mkdir()
    for number, part in enumerate(parts):
        part.to_parquet(folder / "loans" / f"part-{number}.parquet", index=False)
    content = {"data": {"path": "loans", "id": "id"}, "target": {"column": "bad", "bad": 1}, "output": "out"}
    (folder / "loans.yaml").write_text(yaml.safe_dump(content))
    return folder / "loans.yaml"


@pytest.fixture
def config(tmp_path):
    """Sorted by outcome, with an empty partition, partitions of one class and a level in one partition only."""
    ordered = FRAME.sort_values(["bad", "region"])
    return write(
        tmp_path, [ordered[:50_000], ordered[:0], ordered[50_000:50_007], ordered[50_007:100_000], ordered[100_000:]]
    )


def developed(path, engine, progress=lambda step: None):
    config = load_config(path)
    return fit_and_test(load_dataset(open_source(config.data.path, config.data, []), config, engine), progress)


@pytest.fixture(scope="module")
def local(tmp_path_factory):
    return developed(write(tmp_path_factory.mktemp("whole"), [FRAME]), LocalEngine())


def on(cluster):
    return ["--set", "engine=dask", "--set", f"dask.scheduler={cluster.scheduler_address}"]


def test_run_apply_and_monitor_give_the_local_results(cluster, config, local, command, tmp_path, summary_of):
    assert command("run", config, *on(cluster)).exit_code == 0
    latest, data = tmp_path / "out" / "latest", tmp_path / "loans"
    card = scorecard.load(latest)
    assert card.table().equals(local.card.table()) and card.cutoff == local.card.cutoff
    assert summary_of(latest)["metrics"]["test"]["auc"] == pytest.approx(local.test.performance.figures["auc"])
    assert card.score_one({"income": 1, "debt": 0.1, "region": "island"})["flags"] == ""

    assert command("apply", latest, data, "--out", tmp_path / "scores.parquet", *on(cluster)).exit_code == 0
    assert (
        pd.read_parquet(tmp_path / "scores.parquet")["score"].tolist()
        == card.score(pd.read_parquet(data))["score"].tolist()
    )

    for name, changes in (("here", []), ("there", on(cluster))):
        assert command("monitor", latest, data, "--out", tmp_path / name, *changes).exit_code == 0
    assert summary_of(tmp_path / "here" / "latest") == summary_of(tmp_path / "there" / "latest")


def test_a_killed_worker_costs_only_time(cluster, config, local):
    killed = []

    def kill_one(step):
        with Client(cluster, set_as_default=False) as client:
            client.wait_for_workers(2)
            holder = max(client.has_what().items(), key=lambda pair: len(pair[1]))[0]
            killed.append(client.run(os.getpid, workers=[holder])[holder])
        os.kill(killed[-1], signal.SIGKILL)

    with connect(Cluster(scheduler=cluster.scheduler_address)) as engine:
        run = developed(config, engine, kill_one)
    assert len(set(killed)) >= 2 and run.card.table().equals(local.card.table())
    assert run.test.performance.figures == pytest.approx(local.test.performance.figures)


def test_failures_in_partitions_are_reported_together(cluster, config, command, tmp_path):
    result = command("run", config, *on(cluster), "--set", "features.debt.max=0.8")
    assert (
        result.exit_code == 3
        and f"in {(FRAME['debt'] > 0.8).sum()} rows" in result.stderr
        and "part-0.parquet row" in result.stderr
    )
    FRAME[:5].astype({"debt": str}).to_parquet(tmp_path / "loans" / "part-9.parquet", index=False)
    result = command("run", config, *on(cluster))
    assert result.exit_code == 3 and "part-9.parquet has a different schema" in result.stderr
    assert not (tmp_path / "out").exists()


def test_an_unreachable_scheduler_is_a_clear_error(config, process, tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        failed = process("run", config, "--set", "engine=dask", "--set", f"dask={{scheduler: '{address}', timeout: 1}}")
        errors = failed.communicate()[1]
    assert (
        failed.returncode == 2 and address in errors and "Traceback" not in errors and not (tmp_path / "out").exists()
    )


def test_a_cluster_with_no_workers_does_not_hang_the_run():
    with (
        LocalCluster(n_workers=0, silence_logs=50, **LOOPBACK) as empty,
        connect(Cluster(scheduler=empty.scheduler_address, timeout=1)) as engine,
        pytest.raises(EngineError, match="no workers"),
    ):
        list(engine.run(abs, [1]))


def test_a_scheduler_that_stops_answering_does_not_hang_the_run():
    with (
        LocalCluster(n_workers=1, silence_logs=50, **LOOPBACK) as stuck,
        connect(Cluster(scheduler=stuck.scheduler_address, timeout=0.5)) as engine,
    ):
        stuck.scheduler.handlers["ncores"] = lambda workers=None: asyncio.sleep(5)
        with pytest.raises(EngineError, match="was lost"):
            list(engine.run(abs, [1]))


def test_the_default_cluster_is_worker_processes_on_loopback():
    with connect(Cluster(workers=1)) as engine:
        (worker,) = engine.run(lambda _: os.getpid(), [0])
        sockets = [each for pid in (os.getpid(), worker) for each in psutil.Process(pid).net_connections()]
    assert worker != os.getpid() and {each.laddr.ip for each in sockets} == {"127.0.0.1"}


def test_data_that_will_not_fit_is_refused_before_the_work(config, command, monkeypatch):
    monkeypatch.setattr(memory, "free_bytes", lambda: 5_000_000)
    result = command("run", config)
    assert result.exit_code == 3 and "engine: dask" in result.stderr


@pytest.mark.parametrize("method", ["joint", "woe"])
def test_a_wide_book_with_weights_and_dates_gives_the_local_selection(cluster, command, tmp_path, summary_of, method):
    frame = wide_book(4000, copies=2, noise=10).assign(opened=pd.date_range("2022-01-01", periods=4000, freq="4h"))
    frame = frame.assign(id=range(4000), weight=np.where(frame["bad"], 1, 4))
    config = write(tmp_path, [frame[:1500], frame[1500:]])
    changes = ["data.date=opened", "data.weight=weight", f"model.method={method}", "evaluation.folds=0"]
    found = []
    for engine in ([], on(cluster)):
        assert command("run", config, *(f"--set={each}" for each in changes), *engine).exit_code == 0
        latest = tmp_path / "out" / "latest"
        rows = pd.DataFrame(summary_of(latest)["features"]).T[["reason", "substitute", "gini_change", "psi"]]
        found.append((scorecard.load(latest).table(), rows.infer_objects()))
    for local, distributed in zip(*found, strict=True):
        pd.testing.assert_frame_equal(local, distributed, atol=1e-4)
