import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from pipelines.applications.book import applications, development_book, new_book
from pipelines.example import write_example


@pytest.fixture(scope="module")
def book():
    return development_book()


def test_only_the_accepted_have_an_outcome(book):
    assert len(book) == book["application_id"].nunique() == 20_000
    assert book["bad"].isna().equals(book["old_decision"] == "reject") and 0.2 < book["bad"].isna().mean() < 0.4
    assert set(book) - set(new_book()) == {"old_decision", "bad"}


def test_the_old_policy_ranks_risk_and_rejects_the_worse():
    truth = applications(5000, "2022-01-01", days=365, seed=3)
    rates = truth.groupby("old_decision")["bad"].mean()
    assert rates["reject"] > 2 * rates["accept"] and 0.65 < roc_auc_score(truth["bad"], -truth["old_score"]) < 0.75


def test_the_district_is_a_proxy_for_the_group(book):
    east = (book["district"] == "D4").groupby(book["ethnic_group"]).mean()
    assert east["B"] > 0.7 and east["A"] < 0.1


def test_the_bureau_is_blank_as_a_whole(book):
    blank = book[["utilisation", "months_since_late", "searches", "bankruptcies"]].isna()
    assert blank.all(axis=1).equals(blank.any(axis=1)) and 0.05 < blank["utilisation"].mean() < 0.1


def test_it_is_the_same_each_time_and_its_dictionary_covers_it(tmp_path, book):
    assert write_example(tmp_path, "applications") == write_example(tmp_path, "applications")
    described = set(pd.read_csv(tmp_path / "data" / "dictionary.csv")["column"])
    assert set(book) ^ described == {"application_id", "applied_on"}
