"""A raw extract through `run` and `monitor`, under both engines."""

import numpy as np
import openpyxl
import pandas as pd
import pytest
from distributed import LocalCluster
from pytest import approx

import scorecard
from scorecard.config.loading import load_config
from scorecard.config.sections import Cluster
from scorecard.data.load import load_dataset
from scorecard.data.sources.opening import open_source
from scorecard.engines.dask import connect
from scorecard.engines.local import LocalEngine
from scorecard.evaluation.result import develop_dataset
from tests.commands.test_dask import LOOPBACK
from tests.fitting.test_rejects import BOOK, WHERE

pytestmark = pytest.mark.filterwarnings("ignore::ResourceWarning", "ignore::pytest.PytestUnraisableExceptionWarning")
ROW = np.arange(len(BOOK))
STAFF = ROW % 5 == 0
EXTRACT = BOOK.assign(
    staff=STAFF.astype(int),
    region=BOOK["region"].mask(STAFF, "head office"),
    applied=pd.Timestamp("2023-01-01") + pd.to_timedelta(ROW % 601, "D"),
)
SECTIONS = {
    "data": {"date": "applied"},
    "derived": {"spare": "income * (1 - debt)"},
    "exclusions": {"staff": "staff = 1"},
    "rejects": {"where": WHERE},
    "evaluation": {"test_from": "2024-04-01", "test_share": 0.3, "bootstrap": 20},
}


def test_the_report_and_summary_of_a_raw_extract(command, config_for, summary_of, tmp_path):
    assert command("run", config_for(EXTRACT, **SECTIONS)).exit_code == 0
    folder, applicants = tmp_path / "out" / "latest", EXTRACT[~STAFF]
    summary, card = summary_of(folder), scorecard.load(folder)
    assert summary["exclusions"] == {"staff": 1000}
    assert summary["rejects"]["rows"] == (applicants["decision"] == "reject").sum()
    assert summary["rejects"]["approval_rate"] == approx((card.score(applicants)["decision"] == "approve").mean())
    assert summary["train_rows"] + summary["test_rows"] == (applicants["bad"].notna() & (ROW[~STAFF] % 601 < 456)).sum()
    workbook = openpyxl.load_workbook(folder / "report.xlsx")
    cells = {sheet.title: {cell for row in sheet.values for cell in row} for sheet in workbook}
    assert {"Rows read", "Excluded: staff", "Rejects", "Rows modelled", "Out of time"} <= cells["Data"]
    assert {"No inference", "Factor 4"} <= cells["Rejects"]
    assert "Out of time" in cells["Performance"]


def test_both_engines_give_one_card(config_for, tmp_path):
    """The partitions are sorted, so that some hold only rejects and some only excluded rows."""
    (tmp_path / "parts").mkdir()
    ordered = EXTRACT.sort_values(["staff", "decision"])
    for number in range(10):
        ordered[500 * number : 500 * (number + 1)].to_parquet(tmp_path / "parts" / f"{number}.parquet", index=False)
    sections = SECTIONS | {"rejects": {"where": WHERE, "method": "parcelling"}, "selection": {"force": "spare"}}

    def developed(path, engine):
        config = load_config(config_for(EXTRACT, **sections | {"data": {"path": path, "date": "applied"}}), [])
        return develop_dataset(load_dataset(open_source(config.data.path, config.data, []), config, engine), {})

    local = developed("loans.csv", LocalEngine())
    with (
        LocalCluster(n_workers=1, threads_per_worker=1, silence_logs=50, **LOOPBACK) as cluster,
        connect(Cluster(scheduler=cluster.scheduler_address)) as engine,
    ):
        spread = developed("parts", engine)
        assert spread.development.dataset.waterfall == local.development.dataset.waterfall
        assert spread.card.table().equals(local.card.table())
        assert (spread.card.derived, spread.card.baseline) == (local.card.derived, local.card.baseline)
        assert spread.metrics["out_of_time"]["gini"] == approx(local.metrics["out_of_time"]["gini"])
