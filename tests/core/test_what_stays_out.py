import numpy as np
import pandas as pd
import pytest

import scorecard
from benchmarks.data import PROTECTED, SETS, folds, public_set
from scorecard.binning.quantile import Distribution
from scorecard.binning.special import suspected_codes
from scorecard.screening import screen as screening
from tests.books import loans

ROWS = 2000
LOANS = loans(ROWS)
ROW, BAD = np.arange(ROWS), LOANS["bad"].to_numpy() == 1
RANDOM = np.random.default_rng(5)
DAY = RANDOM.integers(0, 2900, ROWS)
WHEN = pd.Timestamp("2011-01-01") + pd.to_timedelta(DAY, "D")
MARKED, AMOUNT = BAD & (ROW % 10 < 3), RANDOM.lognormal(7, 1, ROWS).round(2)


def among(*levels):
    return np.resize(np.array(levels, object), ROWS).tolist()


def bars(frame, **options):
    found = scorecard.screen(frame, "bad", 1, **options).features
    return {name: screen.barred for name, screen in found.items() if screen.barred}


COLUMNS = {
    "leakage": {
        "recoveries": np.where(MARKED, AMOUNT, 0),
        "adjustment": np.where(MARKED, AMOUNT * (-1) ** (ROW // 10), 0),
        "with_stray_goods": np.where(MARKED | (ROW % 500 == 7), AMOUNT, 0),
        "filled": np.where(MARKED, AMOUNT, np.nan),
        "blanked": np.where(MARKED, np.nan, AMOUNT),
        "zeroed": np.where(MARKED, 0, AMOUNT),
        "worst_arrears": np.where(BAD & (ROW % 2 == 0), 90 + DAY / 10, DAY / 50),
        "last_score": np.where(BAD & (ROW % 2 == 0), 300 + DAY / 20, 500 + DAY / 10),
        "stage": np.where(MARKED, 4, among(1, 2, 3, 5, 6, 7, 8)),
        "desk": np.where(MARKED, among("legal", "agency", "sold"), among("a", "b", "c")),
        "agency": np.where(MARKED, [f"agency {day % 40}" for day in DAY], None),
    },
    "date_like": {
        "ApprovalDate": DAY + 40544,
        "OPENDATE": DAY + 18628,
        "last_payment_dt": np.where(ROW % 3, DAY + 14975, 0),
        "closed_date": np.where(ROW % 3, DAY + 14975, 99999999),
        "opened": DAY + 14975,
        "created_at": (DAY + 14975) * 86400 + ROW,
        "timestamp": (DAY + 14975) * 86400000,
        "ApprovalFY": WHEN.year,
        "v1": WHEN.year,
        "v2": np.where(ROW % 3, WHEN.year * 100 + WHEN.month, 0),
        "last_payment_year": WHEN.year,
        "last_pymnt_d": DAY + 18628,
        "v3": WHEN.year * 10 + WHEN.quarter,
        "v4": WHEN.to_period("Q").strftime("Q%q %Y"),
        "v5": WHEN.to_period("Q").astype(str),
        "v6": WHEN.strftime("FY%y"),
        "v7": WHEN.strftime("%Ym%m"),
        "month": WHEN.month,
        "origination_month": DAY // 30,
        "quarter": among("Q1", "Q2", "Q3", "Q4"),
    },
    "identifier": {
        **dict.fromkeys(["SK_ID_CURR", "LoanNumber", "CUSTID", "acct no", "memberId", "payment_id"], 100_000 + DAY),
        "index": ROW,
        "v1": 500_000 + RANDOM.permutation(5 * ROWS)[:ROWS],
        "v2": 10 * ROW,
        "customer_ref": [f"C{row // 4}" for row in ROW],
    },
    "protected": {
        **dict.fromkeys(["SEX", "CODE_GENDER", "applicant_race-1", "MARITALSTATUS", "Religion", "isFemale"], ROW % 2),
        **dict.fromkeys(["Nationality", "ethnicGroup", "country_of_birth", "foreign_worker"], ROW % 3),
        "v1": among("M", "F", "F", "XNA"),
        "v2": among("male", "Female", "Prefer not to say"),
        "v3": among("Married", "Single / not married", "Civil marriage", "Widow"),
        "v4": among("White", "Black or African American", "Asian", "Other"),
        "v5": among("Catholic", "Muslim", "Hindu", "no religion"),
        "v6": among("Mr", "Mrs", "Ms", "Dr"),
    },
    None: {
        **dict.fromkeys(["Sussex", "trace", "grace_period", "age", "foreign_transactions", "Time"], 18 + DAY % 60),
        **dict.fromkeys(["days_employed", "days_since_open_date", "paid_to_date", "approved_amount"], 14000 + DAY),
        **dict.fromkeys(["years_at_address", "months_since_x", "term_month", "late_last_month"], 1 + DAY % 12),
        **dict.fromkeys(["bureau_index", "number_of_loans", "transactions_number", "paid", "valid"], 300 + DAY // 5),
        **dict.fromkeys(["open_to_buy", "wage_month", "income_year", "spend_per_day"], 14000 + DAY),
        "DAYS_ID_PUBLISH": -DAY,
        "month": among(6, 12, 24, 36),
        "rent": 1950 + DAY % 100,
        "v1": RANDOM.integers(10_000, 60_000, ROWS),
        "v2": RANDOM.integers(0, 10**9, ROWS),
        "grade": among(*"ABCDEFG"),
        "quartile": among("Q1", "Q2", "Q3", "Q4"),
        "applicants": among("single", "joint"),
        "colour": among("white", "black", "red"),
        "town": [f"t{day % 400}" for day in DAY],
        "rare_flag": BAD & (ROW % 20 == 0),
    },
}


@pytest.mark.parametrize("code", COLUMNS)
def test_what_is_barred_and_what_accept_lets_in(code):
    frame = pd.DataFrame(COLUMNS[code]).assign(bad=BAD)
    assert bars(frame) == (dict.fromkeys(COLUMNS[code], code) if code else {})
    assert bars(frame, features={name: {"accept": "checked"} for name in COLUMNS[code]}) == {}


def test_a_protected_column_enters_the_card_only_when_accepted_and_needs_no_flag_when_excluded():
    frame = LOANS.rename(columns={"region": "race"})
    assert "race" not in scorecard.fit(frame, "bad", 1).features
    assert "race" in scorecard.fit(frame, "bad", 1, features={"race": {"accept": "lawful"}}).features
    assert scorecard.screen(frame, "bad", 1, features={"race": {"exclude": "unlawful"}}).summary["flags"]["race"] == []


@pytest.mark.parametrize("weight", [None, 0.01])
def test_a_leak_among_rare_bads_is_found(weight):
    row = np.arange(20_000)
    frame = pd.DataFrame(
        {"bad": row < 60, "fee": np.where(row < 25, row + 1, 0), "dpd": np.where(row < 25, 99 + row, row % 60)}
    )
    options = {"frame": frame.assign(w=weight), "weight": "w"} if weight else {"frame": frame}
    assert bars(**options) == {"fee": "leakage", "dpd": "leakage"}


@pytest.mark.parametrize(("rows", "bads"), [(40, 10), (100, 30), (300, 10), (300, 150), (2000, 400)])
def test_strong_features_and_many_levels_do_not_leak_by_chance(rows, bads):
    random, bad = np.random.default_rng(rows), np.arange(rows) < bads
    strong = pd.DataFrame(random.normal(size=(rows, 30)) + 1.2 * bad[:, None]).add_prefix("x")  # an AUC of 0.8
    levels = pd.DataFrame(random.integers(0, rows // 4, (rows, 10))).map("t{}".format).add_prefix("t")
    assert bars(strong.join(levels).assign(bad=bad)) == {}


@pytest.mark.parametrize("name", SETS)
def test_the_public_sets_lose_only_their_protected_columns_in_every_fold(shared_data, name):
    frame = public_set(shared_data, name)
    expected = {column: "protected" for column in PROTECTED if column in frame}
    assert [bars(train) for train, _ in folds(frame)[:5]] == [expected] * 5


def test_columns_that_cannot_enter_change_nothing(german):
    kinds = {"same": 1, "empty": np.nan, "sex": german.index % 2, "loan_id": german.index, "copy": german["Target"]}
    kinds |= {"year": 2010 + german.index % 9, "spare": german["Duration_in_month"]}
    extra = pd.DataFrame({f"{name}_{copy}": column for name, column in kinds.items() for copy in range(20)})
    excluded = {name: {"exclude": "not wanted"} for name in extra if name.startswith("spare")}
    wide = scorecard.fit(german.join(extra), "Target", 2, features=excluded)
    pd.testing.assert_frame_equal(wide.table(), scorecard.fit(german, "Target", 2).table())


def test_columns_that_cannot_enter_do_not_shrink_the_sample(monkeypatch):
    monkeypatch.setattr(screening, "_SAMPLE_CELLS", 4 * ROWS)
    monkeypatch.setattr(screening, "_SAMPLE_STEP", 100)
    wide = LOANS.assign(**{f"same_{copy}": 1 for copy in range(20)})
    card = scorecard.fit(wide, "bad", 1)
    assert len(scorecard.screen(wide, "bad", 1).sample) == ROWS
    pd.testing.assert_frame_equal(card.table(), scorecard.fit(LOANS, "bad", 1).table())


@pytest.mark.parametrize(
    ("rest", "codes"),
    [
        (-DAY, [365243]),
        (RANDOM.poisson(0.4, ROWS), [96, 98]),
        (DAY, [-123456, 500000]),
        (np.append(DAY, 10**7), [55555]),
        (RANDOM.pareto(0.8, ROWS).round(), []),
        (RANDOM.lognormal(8, 2, ROWS).round(-3), []),
        (np.where(ROW % 2, 0, 50_000 + DAY), []),
        (among(1000, 2000, 5000, 10_000, 20_000, 100_000), []),
        (np.minimum(AMOUNT, 10_000), []),
        (np.append(DAY[:100], -2340), []),
    ],
)
def test_repeated_values_far_from_the_rest_are_suspected_codes(rest, codes):
    values = np.append(rest, np.repeat(codes, 20)).astype(float)
    assert suspected_codes(Distribution.of(values, None), len(values)) == codes


def test_names_and_answers_from_lenders_files():
    frame = LOANS.assign(
        LoanNr_ChkDgt=RANDOM.integers(10**9, 10**10, ROWS),
        is_minority=ROW % 2,
        derived=among("Male", "Joint", "Female", "Joint", "Sex Not Available"),
        SeniorCitizen=ROW % 2,
        minority_interest=AMOUNT,
        month_on_book=DAY // 60,
        num_app_month=DAY % 5,
    )
    assert bars(frame) == {"LoanNr_ChkDgt": "identifier", "is_minority": "protected", "derived": "protected"}
