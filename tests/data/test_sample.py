"""Exclusions, derived features and samples: from the rows that are read to those that are modelled."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import scorecard
from scorecard.api import call_settings, load_frame
from scorecard.compare.fitting import Training
from scorecard.compare.sample import draw_sample
from scorecard.data.sample import sample
from scorecard.errors import ConfigError, DataError
from scorecard.report.run.samples import waterfall
from scorecard.report.run.summary import headline
from tests.books import loans

pytestmark = pytest.mark.filterwarnings("ignore::scorecard.ScorecardWarning")
DAYS = pd.Series(pd.Timestamp("2023-01-01") + pd.to_timedelta(np.arange(2000) % 600, "D"))


def load(frame, **sections):
    return load_frame(frame, call_settings("bad", 1, None, None, sections))


def develop(frame, evaluation=None, **sections):
    return scorecard.develop(frame, "bad", 1, evaluation={"folds": 0, "bootstrap": 0, **(evaluation or {})}, **sections)


def column(dataset, name):
    return sample(dataset.table, [name], len(dataset.table)).column(name)


def test_exclusions_apply_in_order_and_the_waterfall_adds_up():
    frame = loans().assign(staff=np.arange(2000) % 10 == 0, fraud=np.where(np.arange(2000) % 4, "N", "Y"))
    frame["bad"] = frame["bad"].mask(np.arange(2000) % 50 == 1)
    run = develop(frame, exclusions={"staff": "staff = 1", "fraud": "fraud = 'Y'"}).development
    staff, fraud = frame["staff"], (frame["fraud"] == "Y") & ~frame["staff"]
    kept = ~staff & ~fraud & frame["bad"].notna()
    table = waterfall(run)
    assert table["rows"].tolist() == [2000, 200, 400, 40, 1360]
    assert table["rows left"].tolist() == [2000, 1800, 1400, 1360, 1360]
    rates = [frame["bad"].mean(), *(frame["bad"][rows].mean() for rows in (staff, fraud)), np.nan]
    assert table["bad_rate"].tolist() == approx([*rates, frame["bad"][kept].mean()], nan_ok=True)
    assert run.card.characteristics == develop(frame[kept]).card.characteristics


def test_excluded_rows_are_not_validated_and_decide_no_type_or_outcome():
    clean = loans(600).assign(kind="real")
    junk = pd.concat([clean] * 2).assign(kind="dummy", debt="to come", income=-5, bad=9)
    settings = {"features": {"income": {"min": 0}}}
    dataset = load(pd.concat([junk, clean]).astype(str), exclusions={"dummies": "kind = 'dummy'"}, **settings)
    assert (len(dataset.table), dataset.table.kinds["debt"], dataset.settings.target.good) == (600, "numeric", ("0",))


def test_a_flag_that_is_blank_but_for_a_few_late_rows_or_in_all():
    frame = loans().assign(fraud=pd.Series(["Y"], index=[1001], dtype="str"))
    assert len(load(frame, exclusions={"fraud": "fraud = 'Y'"}).table) == 1999
    dataset = load(frame.drop(index=1001), exclusions={"fraud": "fraud = 'Y'"})
    assert [finding.code for finding in dataset.findings] == ["excludes_nothing"]


def test_a_value_that_a_rule_cannot_read_is_refused_even_in_an_ignored_column():
    frame = loans().assign(months=[*map(str, range(1999)), "twelve"])
    with pytest.raises(DataError, match="months: in 1 row the value is not a number"):
        load(frame, data={"ignore": "months"}, exclusions={"young": "months < 12"})


@pytest.mark.parametrize("name", ["bad", "debt"])
def test_a_rule_can_take_out_a_word_among_numbers(name):
    frame = loans().assign(**{name: lambda rows: rows[name].astype(str).mask(rows.index % 100 == 1, "TEST")})
    dataset = load(frame, exclusions={"trials": f"{name} = 'TEST'"})
    assert (len(dataset.table), dataset.table.kinds["debt"]) == (1980, "numeric")


def test_rules_that_leave_no_bads_are_named():
    with pytest.raises(DataError, match=r"exclusions\.all took 2,000"):
        load(loans(), exclusions={"all": "debt >= 0"})


def test_derived_columns_are_what_pandas_gives():
    opened = DAYS - pd.to_timedelta(np.arange(2000) % 97, "D")
    frame = loans().assign(owed=np.arange(2000) % 7, applied=DAYS, opened=opened.dt.strftime("%d/%m/%Y"))
    frame.loc[::9, "income"] = -1
    derived = {"cover": "income / owed", "double": "2 * cover", "tenure": "DATEDIFF(day, opened, applied)"}
    sections = {"data": {"ignore": ["owed", "cover"], "date": "applied"}, "features": {"income": {"special": [-1]}}}
    dataset = load(frame, derived=derived, **sections)
    cover = frame["income"].mask(frame["income"] == -1) / frame["owed"].replace(0, np.nan)
    assert column(dataset, "double") == approx(2 * cover.to_numpy(), nan_ok=True)
    assert column(dataset, "tenure") == approx(np.arange(2000) % 97)
    assert "cover" not in dataset.table.kinds
    plain = load(frame, **sections | {"data": {"ignore": "owed", "date": "applied"}})
    assert np.array_equal(dataset.split_keys.keys, plain.split_keys.keys)


def test_an_exclusion_can_read_a_derived_feature():
    frame = loans()
    dataset = load(frame, derived={"owed": "debt * income"}, exclusions={"large": "owed > 2000"})
    assert len(dataset.table) == (~(frame["debt"] * frame["income"] > 2000)).sum()


def test_the_card_keeps_only_the_derived_features_that_it_needs():
    derived = {"half": "debt / 2", "burden": "half * 200", "static": "noise + 1"}
    card = scorecard.fit(loans(), "bad", 1, derived=derived, data={"ignore": ["debt", "half", "noise"]})
    assert "burden" in card.features
    assert [each.name for each in card.derived] == ["half", "burden"]


@pytest.mark.parametrize(
    ("sections", "error", "message"),
    [
        ({"derived": {"x": "BAD + 1"}}, ConfigError, "made from the target"),
        ({"derived": {"Debt": "income + 1"}}, ConfigError, "already has a column"),
        ({"derived": {"x": "y + 1", "y": "debt"}}, ConfigError, "must come before"),
        ({"derived": {"x": "region + 1"}}, ConfigError, "derived.x: .* region is text"),
        ({"derived": {"x": "debt"}, "features": {"x": {"type": "categorical"}}}, ConfigError, "gives a numeric"),
        ({"derived": {"x": "debt * 2"}, "features": {"X": {"max": 1}}}, DataError, "x: in .* above the max of 1"),
        ({"exclusions": {"x": "dept > 1"}}, DataError, "no column dept.*debt"),
        ({"data": {"sample": "region"}}, DataError, "is not train, test or out_of_time"),
        ({"data": {"sample": "region"}, "evaluation": {"test_share": 0.2}}, ConfigError, "both choose"),
    ],
)
def test_what_is_refused(sections, error, message):
    with pytest.raises(error, match=message):
        load(loans(), **sections)


@pytest.mark.parametrize(
    ("text", "sections", "cause"),
    [
        ("debt + 1", {"features": {"debt": {"exclude": "not verified"}}}, "debt, which the config excludes"),
        ("debt + (gender = 'F')", {}, "gender, which looks like a protected"),
        ("debt + (gender = 'F')", {"data": {"ignore": "gender"}}, "gender, which looks like a protected"),
        ("debt + arrears / 100", {}, "arrears, which looks like a leak"),
        ("debt + 0 * account", {"data": {"id": "account"}}, "account, which is data.id"),
    ],
)
def test_a_feature_made_from_a_barred_column_is_barred(text, sections, cause):
    frame = loans().assign(gender=["F", "M"] * 1000, arrears=lambda rows: rows["bad"] * 3, account=range(2000))
    result = develop(frame, derived={"first": text, "second": "first * 2", "fine": "income * 2"}, **sections)
    for name in ("first", "second"):
        assert name not in result.card.features
        assert cause in result.selection.loc[name, "reason"]
    assert "fine" in result.screening.permitted


def gini(card, rows):
    return 2 * scorecard.metrics.auc(rows["bad"], card.score(rows)["pd"]) - 1


def test_a_column_assigns_the_samples():
    frame = loans().assign(split=["Train", "train ", "TEST", "out of time"] * 500)
    result = develop(frame, data={"sample": "split"})
    test, later = frame[frame["split"] == "TEST"], frame[frame["split"] == "out of time"]
    assert result.card.baseline.rows == 1000
    assert result.metrics["test"]["gini"] == approx(gini(result.card, test))
    assert result.metrics["out_of_time"]["gini"] == approx(gini(result.card, later))
    assert scorecard.fit(frame, "bad", 1, data={"sample": "split"}).characteristics == result.card.characteristics
    alone = develop(frame.drop(index=test.index), data={"sample": "split"})
    assert alone.metrics["test"]["gini"] == approx(result.metrics["out_of_time"]["gini"])


def test_a_date_and_a_share_give_three_samples_and_a_date_alone_two():
    frame, late = loans().assign(applied=DAYS), DAYS >= "2024-03-01"
    two = develop(frame, {"test_from": "2024-03-01"}, data={"date": "applied"})
    assert (two.card.baseline.rows, "out_of_time" in two.metrics) == ((~late).sum(), False)
    three = develop(frame, {"test_from": "2024-03-01", "test_share": 0.25}, data={"date": "applied"})
    assert three.card.baseline.rows == approx(0.75 * (~late).sum(), abs=1)
    assert three.metrics["out_of_time"]["gini"] == approx(gini(three.card, frame[late]))


def test_a_card_that_fails_out_of_time_stops_though_the_hold_out_is_sound():
    frame, late = loans().assign(applied=DAYS), DAYS >= "2024-03-01"
    frame.loc[late, "bad"] = np.random.default_rng(0).permutation(frame.loc[late, "bad"])
    evaluation = {"test_from": "2024-03-01", "test_share": 0.25}
    result = develop(frame, evaluation, data={"date": "applied"}, gates={"min_gini": 0.3})
    assert result.metrics["test"]["gini"] > 0.3
    assert {each.code for each in result.findings if each.level == "stop"} == {"gate_failed", "no_signal"}


def test_monitor_leaves_out_what_development_did(tmp_path):
    staff = np.arange(2000) % 3 == 0
    frame = loans().assign(grade=staff * 5, region=lambda rows: rows["region"].mask(staff, "head office"))
    sections = {"derived": {"staff": "grade > 0"}, "exclusions": {"staff": "staff = 1"}}
    scorecard.fit(frame, "bad", 1, **sections).save(tmp_path / "model.json")
    card = scorecard.load(tmp_path)
    check = scorecard.monitor(card, frame)
    assert (check.row_counts.rows, check.psi.max()) == approx(((~staff).sum(), 0))
    assert [each.text for each in check.findings if each.level == "stop"] == []
    assert "667 rows left out: the exclusion staff." in [each.text for each in check.findings]
    assert card.score(frame)["score"].notna().all()
    assert scorecard.monitor(card, frame.drop(columns="grade")).row_counts.rows == 2000


def test_monitor_hides_no_new_business():
    frame = loans().assign(applied=DAYS, months=np.arange(2000) % 60)
    exclusions = {"late": "applied >= '2024-06-01'", "young": "months < 6"}
    card = scorecard.fit(frame, "bad", 1, data={"ignore": "months"}, exclusions=exclusions)
    check = scorecard.monitor(card, frame.assign(months=np.arange(2000) % 8, applied=DAYS + pd.Timedelta(days=9)))
    assert check.row_counts.rows == 2000
    assert [each.code for each in check.findings].count("exclusion_skipped") == 2


def test_monitor_passes_over_a_batch_that_is_all_excluded(monkeypatch):
    frame = loans().assign(staff=np.arange(2000) < 600, applied=DAYS)
    card = scorecard.fit(frame, "bad", 1, data={"date": "applied"}, exclusions={"staff": "staff = 1"})
    monkeypatch.setattr("scorecard.data.sources.base.batch_rows", lambda columns: 500)
    assert scorecard.monitor(card, frame).row_counts.rows == 1400


def test_monitor_applies_a_date_rule_to_the_development_file():
    old = DAYS < "2023-09-01"
    frame = loans().assign(applied=DAYS, region=lambda rows: rows["region"].mask(old, "closed branch"))
    card = scorecard.fit(frame, "bad", 1, exclusions={"old": "applied < '2023-09-01'"})
    check = scorecard.monitor(card, frame)
    assert (check.row_counts.rows, check.psi.max()) == approx(((~old).sum(), 0))


@pytest.mark.parametrize(("share_now", "rows"), [(0.2, 1600), (0.46, 1080), (0.8, 2000)])
def test_monitor_lets_no_exclusion_absorb_a_shift(share_now, rows):
    place = np.arange(2000) / 2000
    card = scorecard.fit(loans().assign(broker=place < 0.4), "bad", 1, exclusions={"broker": "broker = 1"})
    assert scorecard.monitor(card, loans().assign(broker=place < share_now)).row_counts.rows == rows


def with_unfit_columns():
    frame, random = loans(), np.random.default_rng(0)
    return frame.assign(
        written_off=frame["bad"] * random.uniform(1, 9, 2000),
        loan_id=np.arange(2000) + 1,
        k1=random.choice(["male", "female"], 2000),
    )


@pytest.mark.parametrize(
    ("name", "expression"),
    [
        ("written_off", "income - 500 * written_off"),
        ("loan_id", "loan_id > 1000"),
        ("k1", "CASE WHEN k1 = 'male' THEN 1 ELSE 0 END"),
    ],
)
def test_ignoring_a_column_does_not_let_it_in_through_a_derived_feature(name, expression):
    sections = {"data": {"ignore": [name, "step"]}, "derived": {"step": expression, "made": "step + 0"}}
    screening = scorecard.screen(with_unfit_columns(), "bad", 1, **sections)
    assert screening.features["made"].barred == "barred_input"
    assert name not in screening.features
    dataset = load(with_unfit_columns(), **sections)
    assert "made" not in Training(draw_sample(dataset, 0).loans, dataset.settings).permitted


def test_special_codes_in_an_ignored_input_are_reported():
    frame = loans().assign(income=lambda rows: rows["income"].mask(np.arange(2000) < 100, -999))
    screening = scorecard.screen(frame, "bad", 1, data={"ignore": "income"}, derived={"half": "income / 2"})
    assert "half" in screening.permitted
    assert "[-999]. half is made from it" in screening.summary.loc["half", "notes"]


def test_a_file_in_date_order_has_no_empty_period(monkeypatch):
    """Its early batches have no out-of-time rows, and its late ones no training rows."""
    monkeypatch.setattr("scorecard.data.sources.base.batch_rows", lambda columns: 500)
    frame = loans().assign(applied=np.sort(DAYS))
    run = develop(frame, {"test_from": "2024-03-01"}, data={"date": "applied"}).development
    assert sum(each.rows for each in run.periods.values()) == 2000
    assert all(each.rows for each in run.periods.values())
    assert list(run.period_drift) == list(run.periods)


@pytest.mark.parametrize("carried", [0, 1])
def test_monitor_ignores_the_outcomes_that_rejects_carry(carried):
    declined = np.arange(2000) % 4 == 0
    blank = loans().assign(declined=declined, bad=lambda rows: rows["bad"].mask(declined))
    filled = blank.fillna({"bad": carried})
    card = scorecard.fit(filled, "bad", 1, rejects={"where": "declined = 1"})
    check = scorecard.monitor(card, filled)
    assert check.row_counts.rows == 2000
    assert check.metrics == scorecard.monitor(card, blank.drop(columns="declined")).metrics


def test_a_sample_with_no_rejects_is_a_finding():
    declined = np.arange(2000) % 4 == 0
    frame = loans().assign(declined=declined, part=np.where(np.arange(2000) % 4 == 1, "test", "train"))
    result = develop(frame, data={"sample": "part"}, rejects={"where": "declined = 1"})
    (finding,) = (each for each in result.findings if each.code == "sample_without_rejects")
    assert "among the test rows" in finding.text
    assert "rejects included" not in " ".join(headline(result)) and "500 rejects" in " ".join(headline(result))


def test_a_card_opens_whose_categories_have_numbers_for_special_codes(tmp_path):
    frame = loans().assign(housing=np.arange(2000) % 4 * 3)
    housing = {"type": "categorical", "special": [9]}
    card = scorecard.fit(frame, "bad", 1, features={"housing": housing}, selection={"force": "housing"})
    card.save(tmp_path / "model.json")
    assert scorecard.load(tmp_path) == card
