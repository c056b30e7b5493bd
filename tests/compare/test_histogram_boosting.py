"""Histogram boosting: its inputs, its early stopping, and its contest with the card on all the rows."""

import numpy as np
import pytest
from openpyxl import load_workbook

from scorecard.api import call_settings, load_frame
from scorecard.compare import all_rows
from scorecard.compare.challengers import grids
from scorecard.compare.comparison import compare
from scorecard.compare.sample import draw_sample
from scorecard.compare.splits import Split, fit_split
from scorecard.config.sections import Compare
from scorecard.report.compare.text import headline
from tests import books

NAME = "histogram_boosting"
GRID = {NAME: grids(Compare())[NAME]}


def dataset_of(frame, **sections):
    return load_frame(frame, call_settings("bad", 1, None, None, sections))


def split_of(frame, **sections):
    dataset = dataset_of(frame, **sections)
    sample = draw_sample(dataset, 0)
    return Split(sample.loans, sample.in_test, dataset.settings)


def test_blanks_stay_blank_and_special_codes_are_apart_from_amounts():
    frame = books.loans(1500)
    frame.loc[::7, "debt"], frame.loc[1::7, "debt"], frame.loc[2::7, "region"] = 999, np.nan, None
    training = split_of(frame, features={"debt": {"special": [999]}}).training
    encoder, debt = training.native_encoder, training.loans.chunk.column("debt")
    columns = dict(zip(training.permitted, encoder.training.T, strict=True))
    assert encoder.categorical == [name == "region" for name in training.permitted]
    assert np.isnan(columns["region"]).mean() == pytest.approx(1 / 7, abs=0.03)
    assert (np.isnan(columns["debt"]) == np.isnan(debt)).all()
    ordinary = ~np.isnan(debt) & (debt != 999)
    in_order = columns["debt"][ordinary][np.argsort(debt[ordinary])]
    assert (np.diff(in_order) >= 0).all()
    assert columns["debt"][debt == 999].max() < in_order[0] < in_order[-1]


def test_more_levels_than_a_histogram_has_bins_are_still_used():
    frame = books.loans(9000)
    shop = np.arange(9000) % 300
    frame = frame.assign(shop=[f"s{number}" for number in shop], bad=frame["bad"] * (shop % 2))
    result = fit_split(split_of(frame[["shop", "bad"]]), GRID)
    assert result.test.auc(result.model_results[NAME].test) > 0.7


def test_it_stops_early_and_the_refit_has_that_many_trees():
    found = fit_split(split_of(books.loans(1500)), GRID, final=True).model_results[NAME]
    assert 1 < found.model.n_iter_ == found.chosen["max_iter"] < 200


def test_its_pds_are_at_the_populations_bad_rate():
    result = fit_split(split_of(books.loans(3000), model={"population_bad_rate": 0.03}), GRID)
    assert np.average(result.model_results[NAME].test.pd, weights=result.test.weight) == pytest.approx(0.03, abs=0.005)


def test_all_the_rows_give_what_no_sampling_gives(command, config_for, summary_of, tmp_path):
    frame, folder, summaries = books.loans(2000), tmp_path / "out" / "compare" / "latest", []
    frame["bad"] |= (frame["noise"] > 0) ^ frame["region"].isin(["north", "west"])
    for rows in (0, 400):
        config = config_for(frame, compare={"models": [NAME], "sample_rows": rows}, evaluation={"folds": 2})
        assert command("compare", config).exit_code == 0
        summaries.append(summary_of(folder))
    whole, sampled = summaries
    assert whole["all_rows"] is None
    assert (sampled["all_rows"]["rows"], sampled["all_rows"]["test_rows"]) == (2000, whole["test_rows"])
    for name in ("scorecard", NAME):
        assert sampled["all_rows"]["models"][name].items() <= whole["models"][name].items()
    assert sampled["sample"]["full_card_auc"] == whole["models"]["scorecard"]["auc"]
    first_line = load_workbook(folder / "report.xlsx")["Summary"]["A3"].value
    assert first_line == "On all 2,000 rows, the card is beaten by histogram boosting by more than chance."


def test_the_headline_says_so_when_not_all_the_rows_are_held(monkeypatch):
    monkeypatch.setattr(all_rows, "MOST_VALUES", 4 * 800)
    options = Compare(models=[NAME], sample_rows=400)
    result = compare(dataset_of(books.loans(2000), evaluation={"folds": 0}), options, grids(options), lambda step: None)
    assert headline(result)[0].startswith("On 800 rows, the most that are held in memory")


@pytest.mark.parametrize(("asked", "rows", "folds"), [(None, 500, 5), (None, 0, 10), (10, 500, 10)])
def test_only_sampled_data_has_fewer_folds_and_they_score_every_row_once(asked, rows, folds):
    options = Compare(models=["tree"], sample_rows=rows)
    dataset = dataset_of(books.loans(1000), evaluation={"folds": asked, "bootstrap": 0})
    sample = compare(dataset, options, grids(options), lambda step: None).sample
    assert len(sample.folds) == folds
    assert (np.sum(sample.folds, axis=0) == 1).all()
