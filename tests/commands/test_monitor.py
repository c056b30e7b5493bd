import multiprocessing
from collections import Counter, namedtuple

import numpy as np
import openpyxl
import pandas as pd
import pytest
from pytest import approx
from scipy import stats

import scorecard
from scorecard.engines.local import total
from scorecard.errors import DataError
from scorecard.findings import stops
from scorecard.report.plots.renderer import PlotRenderer
from tests.books import loans

TRAIN = loans(5000)


@pytest.fixture(scope="module")
def card():
    return scorecard.fit(TRAIN.assign(opened="2023-01-01"), target="bad", bad=1, data={"date": "opened"})


def watch(card, frame):
    return scorecard.monitor(card, frame)


def shifts(card, frame):
    return {shift.name: shift for shift in watch(card, frame).drift.shifts}


def test_the_training_rows_have_not_moved(card):
    assert [(shift.psi, shift.points) for shift in shifts(card, TRAIN).values()] == [approx((0, 0), abs=1e-9)] * (
        len(card.features) + 1
    )


def test_psi_is_on_the_frozen_bins_and_points_add_up(card):
    frame = loans(3000, seed=1).assign(debt=lambda frame: frame["debt"] * 1.3)
    cuts = card.characteristics[card.features.index("debt")].bins.cuts
    then, now = (np.bincount(np.digitize(each["debt"], cuts)) / len(each) for each in (TRAIN, frame))
    found = shifts(card, frame)
    assert found["debt"].psi == approx((now - then) @ np.log(now / then))
    moved = card.score(frame)["score"].mean() - card.score(TRAIN)["score"].mean()
    assert found.pop("Score").points == approx(moved) == sum(shift.points for shift in found.values())


def test_missing_values_filled_upstream_and_new_levels_show(card):
    frame = loans(3000, seed=1).fillna({"income": 0}).replace({"region": {"east": "EAST"}})
    found = shifts(card, frame)
    assert [found[name].status for name in ("income", "region", "debt")] == ["shifted", "shifted", "stable"]
    assert np.isfinite(found["income"].psi) and found["region"].table().set_index("bin").loc["Unseen", "actual"] > 0.2


@pytest.mark.parametrize("rows", [1, 8, 30, 100])
def test_small_batches_rarely_cry_wolf(card, rows):
    assert sum(bool(watch(card, loans(rows, seed=seed)).breaches) for seed in range(1, 101)) <= 3


def test_a_small_batch_still_shows_a_gross_shift(card):
    assert "income" in [shift.name for shift in watch(card, loans(40, seed=1).assign(income=np.nan)).breaches]


def test_known_outcomes_give_gini_and_calibration(card):
    frame = loans(4000, seed=1).astype({"bad": float})
    frame.loc[3000:, "bad"] = np.nan
    result, known = watch(card, frame), frame[:3000].join(card.score(frame))
    assert result.performance.figures["gini"] == approx(scorecard.metrics.gini(known["bad"], known["pd"]))
    first = result.calibration.table.iloc[0]
    band = known.nsmallest(int(first["rows"]), "score")
    rows, bads, pd = len(band), band["bad"].sum(), band["pd"].mean()
    assert first[["bads", "predicted", "jeffreys_p_value"]].tolist() == approx(
        [bads, pd, stats.beta.cdf(pd, bads + 0.5, rows - bads + 0.5)]
    )


def test_worse_outcomes_are_findings(card):
    frame = loans(4000, seed=1)
    frame.loc[::4, "bad"] = 1
    assert {"gini_fell", "calibration"} <= {finding.code for finding in watch(card, frame).findings}


def test_the_command_reports_by_period_and_exits_4_on_a_shift(card, command, tmp_path, summary_of):
    card.save(model := tmp_path / "model.json")
    frame = loans(2000, seed=1).assign(opened=np.repeat(["2024-01-31", "2024-02-01"], 1000))
    frame.to_csv(data := tmp_path / "new.csv", index=False)
    assert command("monitor", model, data, "--out", tmp_path / "out").exit_code == 0
    good = (tmp_path / "out" / "latest").resolve()
    summary = summary_of(good)
    assert summary["score_psi"] < 0.02 and set(summary["features"]) == set(card.features)
    assert [period["period"] for period in summary["periods"]] == ["2024-01", "2024-02"]
    assert {"Stability", "Calibration", "Periods", "Performance"} <= set(
        openpyxl.load_workbook(good / "report.xlsx").sheetnames
    )

    frame.drop(columns=["bad", "opened"]).assign(debt="unknown").to_csv(data, index=False)
    result = command("monitor", model, data, "--out", tmp_path / "out")
    assert result.exit_code == 4 and "debt: PSI" in result.stderr and (tmp_path / "out" / "latest").resolve() == good


def test_the_order_of_day_and_month_is_remembered():
    card = scorecard.fit(TRAIN.assign(opened="31/01/2023"), target="bad", bad=1, data={"date": "opened"})
    assert list(watch(card, loans(50).assign(opened="03/04/2025")).periods) == ["2025-04"]
    assert list(watch(card, loans(50).assign(opened="2025-05-06")).periods) == ["2025-05"]


def test_unscored_rows_and_wrong_options_are_not_passed_over(card, command, tmp_path):
    (run := tmp_path / "runs" / "20270101T000000Z").mkdir(parents=True)
    run.with_name("latest").symlink_to(run.name)
    card.save(run / "model.json")
    frame = loans(2000, seed=1).astype({"debt": object})
    frame.loc[0, "debt"] = "abc"
    frame.to_csv(data := tmp_path / "new.csv", index=False)
    result = command("monitor", run, data, "--out", tmp_path / "out")
    assert result.exit_code == 4 and "could not be scored" in result.stderr
    assert command("monitor", run, data, "--out", tmp_path / "out", "--set", "data.date=nope").exit_code == 3
    assert command("monitor", run, data, "--out", run.parent).exit_code == 2


def stopped_by(card, frame):
    return {finding.code for finding in stops(watch(card, frame).findings)}


def with_odds_times(card, frame, factor):
    """Outcomes drawn from the card's own PDs, at a multiple of their odds."""
    pds = card.score(frame)["pd"].to_numpy()
    odds = factor * pds / (1 - pds)
    return frame.assign(bad=(np.random.default_rng(5).random(len(frame)) < odds / (1 + odds)).astype(int))


def shuffled(frame):
    return frame.assign(bad=np.random.default_rng(5).permutation(frame["bad"]))


def test_outcomes_stop_only_when_they_are_both_clearly_and_much_worse(card):
    frame = loans(30_000, seed=1)
    assert stopped_by(card, shuffled(frame[:600])) == {"gini_collapsed"}
    assert stopped_by(card, with_odds_times(card, frame[:1000], 2.5)) == {"pd_too_low"}
    assert stopped_by(card, frame[:100].assign(bad=1)) == {"pd_too_low"}
    assert not stopped_by(card, frame[:4].assign(bad=1))
    for factor in (0.3, 1, 1.3):
        assert not stopped_by(card, with_odds_times(card, frame, factor))
    assert sum(bool(stopped_by(card, frame[start : start + 20])) for start in range(0, 2000, 20)) <= 3


def test_weights_do_not_pass_for_more_evidence():
    card = scorecard.fit(TRAIN.assign(weight=1000), target="bad", bad=1, data={"weight": "weight"})
    frame = with_odds_times(card, loans(1000, seed=1), 2.5).assign(weight=1000)
    assert stopped_by(card, frame) == {"pd_too_low"} and not stopped_by(card, frame[:12])


def test_the_limits_on_outcomes_can_be_set(card, command, tmp_path):
    card.save(model := tmp_path / "model.json")
    shuffled(with_odds_times(card, loans(2000, seed=1), 3)).to_csv(data := tmp_path / "new.csv")
    result = command("monitor", model, data, "--out", out := tmp_path / "out")
    assert result.exit_code == 4 and "Gini fell" in result.stderr and "mean PD" in result.stderr
    assert not (out / "latest").exists()
    result = command("monitor", model, data, "--out", out, "--min-gini-ratio", 0, "--max-odds-ratio", "inf")
    assert (result.exit_code, result.stderr) == (0, "")


def test_a_third_outcome_is_counted_over_many_batches(card):
    frame = loans(150_000, seed=1)
    frame.loc[[3, 149_000], "bad"] = 2
    assert "2 (2)" in next(each.text for each in watch(card, frame).findings if each.code == "other_outcomes")


def test_outcomes_under_new_labels_stop_but_a_young_book_does_not(card):
    frame = loans(500, seed=1)
    assert "unknown_outcomes" in stopped_by(card, frame.assign(bad=frame["bad"].map({0: "N", 1: "Y"})))
    assert not stopped_by(card, frame.assign(bad="Current"))


def test_totals_keep_their_types():
    Pair = namedtuple("Pair", "rows found")
    result = total([Pair(1, Counter("aab")), Pair(2, Counter("bbbc"))])
    assert result.rows == 3 and result.found.most_common() == [("b", 4), ("a", 2), ("c", 1)]


def places(rows, seed, tail_share=0.2, tail_levels=8000):
    """Twelve towns that differ in risk, and a tail of risky villages."""
    random = np.random.default_rng(seed)
    rare, town = random.random(rows) < tail_share, random.integers(0, 12, rows)
    place = np.where(rare, 100 + random.integers(0, tail_levels, rows), town)
    risk = np.where(rare, 0.45, 0.05 + town / 40)
    return pd.DataFrame({"place": np.char.add("p", place.astype(str)), "bad": (random.random(rows) < risk).astype(int)})


@pytest.mark.parametrize("tail", [(0.2, 8000), (0.1, 500), (0.4, 4000)])
def test_a_long_tail_is_no_drift_but_a_renamed_level_is(tail, command, tmp_path):
    card = scorecard.fit(places(8000, 0, *tail), target="bad", bad=1)
    card.save(model := tmp_path / "model.json")
    for rows in (5, 50, 4000):
        frame = places(rows, 1, *tail).drop(columns="bad")
        assert not stopped_by(card, frame)
    found = shifts(card, frame)
    assert found["place"].psi < 0.02 and found["Score"].psi < 0.02
    assert found["place"].rare == approx((card.score(frame)["flags"] != "").mean())
    renamed = frame.replace({"p3": "town 3", "p4": "town 4"})
    assert stopped_by(card, renamed) == {"shifted", "neutral_points"}
    assert "shifted" in stopped_by(card, places(4000, 1, 0.8, 10**6))
    for each, code in ((frame, 0), (renamed, 4)):
        each.to_csv(tmp_path / "new.csv")
        assert command("apply", model, tmp_path / "new.csv", "--out", tmp_path / "scores.csv").exit_code == code


@pytest.mark.parametrize("step", ["start", "save"])
def test_a_dead_plotting_process_is_a_message(card, command, tmp_path, monkeypatch, step):
    card.save(model := tmp_path / "model.json")
    loans(200).to_csv(data := tmp_path / "new.csv")
    others, original = set(multiprocessing.active_children()), getattr(PlotRenderer, step)

    def after_a_kill(*arguments):
        for process in set(multiprocessing.active_children()) - others:
            process.kill()
            process.join()
        return original(*arguments)

    monkeypatch.setattr(PlotRenderer, step, after_a_kill)
    result = command("monitor", model, data, "--out", tmp_path / "out")
    assert result.exit_code == 2 and "draws the plots died" in result.stderr and not list(tmp_path.glob("out/*"))


def test_every_invalid_weight_and_date_is_counted():
    frame = TRAIN.assign(w=1.0, opened="2023-01-01")
    card = scorecard.fit(frame, "bad", 1, weight="w", data={"date": "opened"})
    frame.loc[[2, 4], "w"], frame.loc[[6, 7], "opened"] = [-1, np.nan], ["soon", None]
    with pytest.raises(DataError) as caught:
        watch(card, frame)
    assert "w: in 2 rows the value is not a weight of 0 or more. position 2: " in str(caught.value)
    assert "opened: in 1 row the value is not a date. position 6: 'soon'." in str(caught.value)


def test_values_out_of_range_are_named_and_special_codes_are_exempt():
    card = scorecard.fit(TRAIN, "bad", 1, features={"debt": {"min": 0, "special": -9}})
    frame = TRAIN.copy()
    frame.loc[[1, 2, 3], "debt"] = [-9, -2, np.nan]
    ((rule, failure),) = watch(card, frame).failures.items()
    assert (rule, failure.rows) == (("debt", "is below the min of 0"), 1) and "position 2" in failure.examples[0]
