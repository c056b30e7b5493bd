"""What stops a run, what does not, and the split and intervals that those decisions rest on."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import scorecard
from benchmarks.data import SETS, public_set
from scorecard.config.settings import Settings
from scorecard.data.load import load_dataset
from scorecard.data.sources.frame import FrameSource
from scorecard.engines.local import LocalEngine
from scorecard.evaluation.candidates import candidate_evidence
from scorecard.evaluation.changes import SavedRun
from scorecard.evaluation.intervals import intervals
from scorecard.evaluation.rerun import check_rerun
from scorecard.evaluation.result import RunResult
from scorecard.findings import LEVEL_OF
from scorecard.fitting.score_counts import ScoreCounts
from scorecard.metrics.ranking import auc_of, gini_of
from scorecard.report.run.summary import run_summary
from tests.books import ROOT, loans, three_values


def load(frame, **sections):
    return load_dataset(FrameSource(frame), Settings(target={"column": "bad", "bad": 1}, **sections), LocalEngine())


def outcome(frame, folds=0, evaluation=None, **sections):
    return scorecard.develop(frame, "bad", 1, evaluation={"folds": folds, **(evaluation or {})}, **sections)


def stops(frame, **options):
    return {each.code: each.text for each in outcome(frame, **options).findings if each.level == "stop"}


def draw(log_odds, seed=1):
    return (np.random.default_rng(seed).random(len(log_odds)) < 1 / (1 + np.exp(-np.asarray(log_odds)))).astype(int)


def noise(rows, bads, seed):
    frame = pd.DataFrame(np.random.default_rng(seed).normal(size=(rows, 5)).round(3)).add_prefix("x")
    return frame.assign(bad=(np.arange(rows) < bads).astype(int))


@pytest.mark.parametrize("bads", [3, 8, 30])
def test_noise_looks_real_about_one_time_in_forty_however_few_the_bads(bads):
    random, bad = np.random.default_rng(0), np.arange(300) < bads

    def looks_real():
        counts = ScoreCounts.in_range(range(40), random.integers(0, 40, 300), bad, None, None)
        return (
            intervals(
                counts, lambda by_threshold: {"auc": auc_of(by_threshold), "gini": gini_of(by_threshold)}, 200, 0
            )["gini"][0]
            > 0
        )

    assert np.mean([looks_real() for _ in range(600)]) < 0.04


def test_cards_of_noise_are_stopped():
    def passes(seed):
        try:
            return "no_signal" not in stops(noise(600, 15, seed))
        except scorecard.DataError:
            return False

    assert sum(map(passes, range(40))) <= 2


def test_folds_decide_where_there_are_no_test_rows():
    options = {"folds": 5, "evaluation": {"test_share": 0}, "selection": {"min_iv": 0}}
    assert "no_signal" in stops(noise(1000, 200, 0), **options) and not stops(loans(), **options)


def test_folds_clear_a_card_whose_test_rows_are_too_few():
    result = outcome(loans(), folds=5, evaluation={"test_share": 0.003})
    levels = {each.code: each.level for each in result.findings}
    assert levels["few_test_bads"] == "review" and "no_signal" not in levels


def test_columns_that_leak_together_are_named_and_can_be_signed_off():
    frame, random = loans(), np.random.default_rng(7)
    lent = random.lognormal(9, 0.9, 2000).round(-1)
    frame = frame.assign(lent=lent, repaid=np.where(frame["bad"], lent * random.uniform(0.1, 0.45, 2000), lent))
    text = stops(frame, selection={"min_iv": 0})["too_good"]
    assert "lent" in text and "repaid" in text and "region" not in text
    signed = outcome(frame, selection={"min_iv": 0}, accept={"too_good": "A behavioural card"}).findings
    (finding,) = [each for each in signed if each.code == "too_good"]
    assert finding.level == "note" and "A behavioural card" in str(finding)
    assert "too_good" in stops(frame, selection={"min_iv": 0}, accept={"too_good": "no"})


@pytest.mark.parametrize(
    ("code", "message"), [("too_god", "Did you mean too_good"), ("gate_failed", "remove the gate")]
)
def test_only_a_real_finding_can_be_signed_off(code, message):
    with pytest.raises(scorecard.ConfigError, match=message):
        scorecard.fit(loans(), "bad", 1, accept={code: "checked"})


def dated(rows=9000):
    months = np.arange(rows) % 36
    return loans(rows).assign(opened=[f"{2022 + month // 12}-{month % 12 + 1:02}-15" for month in months]), months


@pytest.mark.parametrize(("months_to_mature", "first"), [(1, "2024-12"), (12, "2024-")])
def test_young_loans_without_their_bads_stop_the_run(months_to_mature, first):
    frame, month = dated()
    assert not stops(frame, data={"date": "opened"})
    frame.loc[np.random.default_rng(0).random(len(frame)) >= (35 - month) / months_to_mature, "bad"] = 0
    assert f"from {first}" in stops(frame, data={"date": "opened"})["immature"]


def test_better_applicants_or_a_good_year_long_ago_are_not_immaturity():
    frame, month = dated(20_000)
    risk = scorecard.fit(frame.drop(columns="opened"), "bad", 1).score(frame)["pd"]
    tightened = frame[(month < 30) | (risk < 0.17)]
    assert tightened["bad"][month[tightened.index] >= 30].mean() < 0.45 * frame["bad"].mean()
    assert not stops(tightened, data={"date": "opened"})
    assert not stops(frame.assign(bad=frame["bad"] * (month >= 12)), data={"date": "opened"})


def test_sound_books_never_stop(german):
    frame = german.rename(columns={"Target": "bad"}).assign(bad=german["Target"] - 1)
    assert [seed for seed in range(12) if stops(frame, seed=seed) or stops(loans(600, seed))] == []


@pytest.mark.parametrize("name", SETS)
def test_public_sets_never_stop(shared_data, name):
    frame = public_set(shared_data, name)
    assert [seed for seed in range(12) if stops(frame, seed=seed)] == []


def saved(run):
    config = run.dataset.plan.settings.model_dump(mode="json")
    return SavedRun(
        "earlier",
        run_summary(RunResult(run, None, None, [], candidate_evidence(run), [], [], {})) | {"config": config},
        run.card,
    )


def rerun(before, after, changed=None, **sections):
    earlier = saved(outcome(before, **sections).development)
    found = check_rerun(outcome(after, **sections | (changed or {})).development, earlier)
    return {(each.code, each.feature) for each in found}


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        (lambda d: d.assign(bad=1 - d["bad"]), {("rerun_gini", None), ("rerun_bad_rate", None)}),
        (
            lambda d: d.assign(debt=d["debt"].to_numpy()[::-1], income=d["income"].to_numpy()[::-1]),
            {("rerun_gini", None)},
        ),
        (lambda d: d.assign(debt=100 * d["debt"]), {("rerun_shift", "debt")}),
        (lambda d: d.assign(region=np.nan), {("rerun_shift", "region")}),
        (lambda d: d.drop(columns="debt"), {("rerun_shift", "debt")}),
        (lambda d: d[:1900], {("rerun_rows", None)}),
        (lambda d: loans(8000, seed=5), {("rerun_rows", None)}),
        (lambda d: d[(d["bad"] == 0) | (d.index % 4 == 0)], {("rerun_bad_rate", None)}),
    ],
)
def test_a_rerun_on_a_broken_extract_is_caught(change, expected):
    assert rerun(loans(4000), change(loans(4000))) >= expected


def test_a_rerun_whose_weights_were_lost_is_caught():
    frame, data = loans(4000).assign(w=lambda d: np.where(d["bad"], 1, 10)), {"weight": "w"}
    assert ("rerun_bad_rate", None) in rerun(frame, frame.assign(w=1), data=data)
    assert not rerun(frame, frame.assign(w=100 * frame["w"]), data=data)


def test_a_column_that_broke_in_the_out_of_time_rows_is_caught():
    frame, month = dated()
    broken = frame.assign(debt=frame["debt"] * np.where(month >= 24, 100, 1))
    sections = {"data": {"date": "opened"}, "evaluation": {"test_from": "2024-01-01"}}
    assert rerun(frame, broken, **sections) == {("rerun_shift", "debt")}


def test_sound_reruns_pass():
    assert [seed for seed in range(1, 11) if rerun(loans(800, seed - 1), loans(900, seed))] == []
    assert not rerun(loans(), loans().rename(columns=str.upper))
    frame, month = dated()
    frame.loc[month >= 24, "debt"] += 0.5
    assert not rerun(frame, frame, data={"date": "opened"}, evaluation={"test_from": "2024-01-01"})


def test_a_changed_setting_is_a_new_card_but_a_sign_off_is_not():
    assert not rerun(loans(4000), loans(1000), {"scale": {"pdo": 40}})
    assert rerun(loans(4000), loans(1000), {"accept": {"too_good": "checked"}})


def test_a_stop_exits_4_and_leaves_latest_until_it_is_accepted(config_for, command, summary_of, tmp_path):
    assert command("run", config_for(loans(4000))).exit_code == 0
    first = (tmp_path / "out" / "latest").resolve()
    loans(1500).to_csv(tmp_path / "march.csv", index=False)
    again = ("run", tmp_path / "loans.yaml", "--data", tmp_path / "march.csv")
    result = command(*again)
    assert (
        result.exit_code == 4 and "1,500 rows, against 4,000" in result.stderr and "--accept-changes" in result.stderr
    )
    assert (tmp_path / "out" / "latest").resolve() == first
    assert command(*again, "--accept-changes").exit_code == 0
    findings = summary_of(tmp_path / "out" / "latest")["findings"]
    assert all(each["level"] != "stop" and each["action"] for each in findings)
    assert "rerun_rows" in {each["code"] for each in findings if each["accepted"]}
    assert "Test rows differ" in command("diff", first, tmp_path / "out" / "latest").stdout


def test_the_manual_lists_every_finding_that_stops():
    alerts = (ROOT / "docs" / "production.md").read_text().split("## Alerts")[1]
    page = (ROOT / "docs" / "findings.md").read_text() + alerts
    assert [code for code, level in LEVEL_OF.items() if level == "stop" and f"`{code}`" not in page] == []


def held_out(frame, **sections):
    return load(frame, **sections).split_keys.holdout(0.3)


@pytest.mark.parametrize("as_text", [False, True])
@pytest.mark.parametrize("name", ["code", "region", "income", "flag", "day", "packed", "mixed"])
def test_no_setting_on_a_column_moves_the_test_rows(name, as_text):
    row = np.arange(2000)
    day = pd.Timestamp("2024-01-01") + pd.to_timedelta(row % 300, "D")
    frame = loans().assign(code=row % 7, flag=row % 3 == 0, day=day, packed=day.strftime("%Y%m%d").astype(int))
    frame["mixed"] = np.array(["1", "2.5", "other", "NA"])[row % 4]
    expected = held_out(frame)
    frame = frame.astype(str) if as_text else frame
    for sections in (
        {"data": {"ignore": [name]}},
        {"features": {name: {"exclude": "not wanted"}}},
        {"features": {name: {"type": "categorical"}}},
    ):
        assert np.array_equal(held_out(frame, **sections), expected)


def test_constant_columns_move_no_test_row():
    assert np.array_equal(held_out(loans().assign(same=1, text="a", empty=np.nan, branch_id=4)), held_out(loans()))


@pytest.mark.parametrize("data", [{}, {"ignore": ["row_id"]}, {"id": "row_id"}])
@pytest.mark.parametrize("copied", [5, 2000])
def test_copies_stay_together_and_are_a_finding(copied, data):
    frame = pd.concat([loans(), loans()[:copied]])
    dataset = load(frame.assign(row_id=np.arange(len(frame))), data=data)
    for choice in (dataset.split_keys.holdout(0.3), dataset.split_keys.folds(5)):
        assert (pd.Series(choice, frame.index).groupby(level=0).nunique() == 1).all()
    assert dataset.split_keys.holdout(0.3).mean() == approx(0.3, abs=0.01)
    (finding,) = dataset.findings
    assert finding.code == "copies" and f" {copied:,} rows" in finding.text


@pytest.mark.parametrize("name", ["obs", "custid", "ref"])
def test_a_label_for_each_row_hides_no_copies(name):
    frame, row = pd.concat([loans(), loans()]), np.random.default_rng(0).permutation(4000)
    frame[name] = {"obs": row + 1, "custid": 977 * row, "ref": [f"A{each}" for each in row]}[name]
    expected = held_out(frame)
    assert (pd.Series(expected, frame.index).groupby(level=0).nunique() == 1).all()
    for sections in ({"data": {"ignore": [name]}}, {"features": {name: {"type": "categorical"}}}):
        assert np.array_equal(held_out(frame, **sections), expected)


def test_rows_that_match_by_chance_split_freely():
    coarse = loans(4000).assign(income=lambda d: d["income"].round(-3), debt=lambda d: d["debt"].round(1), noise=0)
    for frame in (three_values(), coarse):
        dataset = load(frame)
        assert not dataset.split_keys.grouped and not dataset.findings
    thin_file = loans().assign(bad=lambda d: d["bad"] * (d.index >= 400))
    thin_file.loc[:399, ["income", "debt", "noise", "region"]] = None
    assert held_out(thin_file)[:400].mean() == approx(0.3, abs=0.07)


def test_intervals_match_a_bootstrap_of_ids():
    people = loans(1500)
    frame = pd.concat([people.assign(noise=month, customer=people.index) for month in range(8)], ignore_index=True)
    run = outcome(frame, data={"id": "customer"}, evaluation={"bootstrap": 2000}).development
    test = frame[run.in_test].drop_duplicates("customer")
    bad, risk = test["bad"].to_numpy(), run.card.score(test)["pd"].to_numpy()
    draws = np.random.default_rng(1).integers(0, len(test), (1000, len(test)))
    expected = np.quantile([scorecard.metrics.auc(bad[rows], risk[rows]) for rows in draws], [0.025, 0.975])
    assert run.test.performance.intervals["auc"] == approx(expected, abs=0.008)


@pytest.mark.parametrize("data", [{}, {"id": "customer"}])
def test_run_and_compare_give_the_card_the_same_intervals(config_for, command, summary_of, tmp_path, data):
    config = config_for(loans().assign(customer=np.arange(2000) // 3), data=data, compare={"models": ["scorecard"]})
    assert command("run", config).exit_code == command("compare", config).exit_code == 0
    ours = summary_of(tmp_path / "out" / "latest")["metrics"]["test"]["intervals"]
    theirs = summary_of(tmp_path / "out" / "compare" / "latest")["models"]["scorecard"]["intervals"]
    assert all(theirs[name] == approx(ours[name]) for name in ("auc", "ks", "f1", "brier"))
