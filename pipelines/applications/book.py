"""A made-up lender's applications. No row comes from a real person."""

import numpy as np
import pandas as pd
from scipy.special import expit

from scorecard.columns import Floats

NEVER_LATE = -1
OLD_CUTOFF = 580
_OVERRIDDEN = 0.03


def development_book() -> pd.DataFrame:
    """Two years of applications. Only those that were accepted have an outcome."""
    book = applications(20_000, "2022-01-01", days=730, seed=1)
    return book.assign(bad=book["bad"].astype("Int64").mask(book["old_decision"] == "reject"))


def new_book() -> pd.DataFrame:
    """A later quarter's applications, yet to be decided."""
    return applications(2_000, "2025-01-01", days=90, seed=2).drop(columns=["old_decision", "bad"])


def applications(rows: int, first_day: str, *, days: int, seed: int) -> pd.DataFrame:
    """With the outcome that each would have had, accepted or not."""
    random = np.random.default_rng(seed)
    dates = pd.Timestamp(first_day) + pd.to_timedelta(np.sort(random.integers(0, days, rows)), "D")
    book = pd.DataFrame({"application_id": [f"SYN-{day.year}-{number:05}" for number, day in enumerate(dates, 1)]})
    book["applied_on"] = dates
    # How well each applicant manages money. No column holds it, but most reflect it.
    care = random.normal(size=rows)
    book = pd.concat([book, _application_form(random, care), _bureau(random, care)], axis=1)
    book["old_score"] = _old_score(book, random)
    passes = (book["old_score"] >= OLD_CUTOFF) | (random.random(rows) < _OVERRIDDEN)
    book["old_decision"] = np.where(passes, "accept", "reject")
    book["bad"] = (random.random(rows) < expit(_log_odds_of_bad(book, care))).astype(int)
    return book


def _application_form(random: np.random.Generator, care: Floats) -> pd.DataFrame:
    rows = len(care)
    in_group_b = random.random(rows) < 0.2
    # The planted proxy: most of group B live in the east, and few of group A do.
    in_the_east = random.random(rows) < np.where(in_group_b, 0.75, 0.08)
    age = (19 + random.gamma(3.5, 6.5, rows)).clip(max=85).astype(int)
    income = random.lognormal(7.9 + 0.08 * care, 0.4).round(-1)
    owns = random.random(rows) < expit((age - 42) / 12 + 0.3 * care)
    return pd.DataFrame(
        {
            "channel": random.choice(["branch", "online", "broker"], rows, p=[0.35, 0.45, 0.2]),
            "staff": (random.random(rows) < 0.01).astype(int),
            "fraud_flag": np.where(random.random(rows) < 0.006, "Y", "N"),
            "ethnic_group": np.where(in_group_b, "B", "A"),
            "age": age,
            "district": np.where(in_the_east, "D4", random.choice(["D1", "D2", "D3"], rows)),
            "housing": np.where(owns, "O", random.choice(["R", "F"], rows, p=[0.8, 0.2])),
            "months_in_job": np.minimum(random.exponential(55 * np.exp(0.25 * care)), 12 * (age - 17)).astype(int),
            "income": income.astype(int),
            "debt": (income * expit(random.normal(-1.1 - 0.15 * care, 0.65))).astype(int),
            "amount": random.lognormal(8.8, 0.6, rows).round(-2).astype(int),
        }
    )


def _bureau(random: np.random.Generator, care: Floats) -> pd.DataFrame:
    """Every measure is blank for those with no record."""
    rows = len(care)
    was_late = random.random(rows) < expit(-0.9 - 0.9 * care)
    months_since_late = random.exponential(26 * np.exp(0.3 * care)).clip(max=84).astype(int)
    measures = {
        "utilisation": (100 * expit(random.normal(-0.5 - 0.8 * care, 1.1))).astype(int),
        "months_since_late": np.where(was_late, months_since_late, NEVER_LATE),
        "searches": random.poisson(np.exp(-0.1 - 0.4 * care)),
        "bankruptcies": random.poisson(np.exp(-3.7 - 0.7 * care)),
    }
    bureau = pd.DataFrame(measures, dtype="Int64")
    bureau.loc[random.random(rows) < 0.08] = pd.NA
    return bureau


def _old_score(book: pd.DataFrame, random: np.random.Generator) -> pd.Series:
    """An ageing card, which misses the debt ratio."""
    points = 625 - 0.7 * book["utilisation"].fillna(60) - 7 * book["searches"].fillna(1)
    points -= 25 * (book["months_since_late"].fillna(NEVER_LATE) != NEVER_LATE) + 40 * book["bankruptcies"].fillna(0)
    points += 12 * (book["housing"] == "O") + 15 * np.log(book["income"] / 2700)
    return (points + random.normal(10, 20, len(book))).round().astype(int)


def _log_odds_of_bad(book: pd.DataFrame, care: Floats) -> Floats:
    """The truth. The ethnic group has no part in it, but the district has."""
    late = book["months_since_late"].fillna(NEVER_LATE)
    terms = [
        -0.55 * care,
        3.2 * (book["debt"] / book["income"] - 0.27),
        0.009 * (book["utilisation"].fillna(85) - 40),
        0.8 * np.exp(-late / 24) * (late != NEVER_LATE),
        0.12 * book["searches"].fillna(1),
        0.8 * book["bankruptcies"].fillna(0),
        -0.18 * np.log1p(book["months_in_job"] / 12),
        -0.012 * (book["age"] - 40),
        -0.3 * (book["housing"] == "O"),
        0.45 * (book["channel"] == "broker"),
        0.6 * (book["district"] == "D4"),
        -1.5 * book["staff"],
        4.0 * (book["fraud_flag"] == "Y"),
    ]
    return -2.75 + np.sum([np.asarray(term, float) for term in terms], axis=0)
