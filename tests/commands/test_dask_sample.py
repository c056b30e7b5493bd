"""Derived features, exclusions, rejects and samples together under Dask."""

import numpy as np
import pandas as pd
import pytest
from distributed import LocalCluster

import scorecard
from tests.books import loans

pytestmark = pytest.mark.filterwarnings("ignore::ResourceWarning", "ignore::pytest.PytestUnraisableExceptionWarning")
LOOPBACK = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}


def test_dask_gives_the_local_card_and_scores_from_files_that_hold_one_kind_of_row(command, config_for, tmp_path):
    place = np.arange(2000)
    frame = loans().assign(
        applied=pd.Timestamp("2023-01-01") + pd.to_timedelta(place % 600, "D"),
        kind=np.select([place < 100, place < 600], ["staff", "reject"], "loan"),
        weight=1 + place % 3,
    )
    (tmp_path / "parts").mkdir()
    for kind, rows in frame.groupby("kind"):
        rows.to_parquet(tmp_path / "parts" / f"{kind}.parquet", index=False)
    config = config_for(
        frame,
        derived={"weekly": "income / 52"},
        exclusions={"staff": "kind = 'staff'"},
        rejects={"where": "kind = 'reject'", "method": "parcelling"},
        selection={"force": ["weekly"]},
    )
    changes = ["data.date=applied", "data.weight=weight", "data.ignore=[income, kind]"]
    run = ["run", config, "--data", tmp_path / "parts", *(word for each in changes for word in ("--set", each))]
    assert command(*run).exit_code == 0
    local = scorecard.load(tmp_path / "out/latest")
    with LocalCluster(n_workers=1, threads_per_worker=1, silence_logs=50, **LOOPBACK) as cluster:
        dask = ["--set", "engine=dask", "--set", f"dask.scheduler={cluster.scheduler_address}"]
        assert command(*run, *dask).exit_code == 0
        command("apply", tmp_path / "out/latest", tmp_path / "parts", "--out", tmp_path / "scores.csv", *dask)
        watched = command("monitor", tmp_path / "out/latest", tmp_path / "parts", "--out", tmp_path / "watch", *dask)
    assert scorecard.load(tmp_path / "out/latest") == local
    assert sorted(pd.read_csv(tmp_path / "scores.csv")["score"]) == sorted(local.score(frame)["score"])
    assert (watched.exit_code, "On 1,900 rows" in watched.output) == (0, True)
