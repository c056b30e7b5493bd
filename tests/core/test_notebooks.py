import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from pytest import approx
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks
from sklearn.utils.estimator_checks import parametrize_with_checks

import scorecard
from scorecard import ScorecardClassifier, ScorecardSelector, WoeEncoder
from tests.books import loans

X, Y = loans().drop(columns="bad"), loans()["bad"]


# Every column of these checks' data separates the classes, so every column is kept out as leakage.
ON_LEAKS = ["check_sample_weights_shape", "check_sample_weights_not_overwritten", "check_pipeline_consistency"]
ON_LEAKS += ["check_transformer_data_not_an_array", "check_transformer_general", "check_transformer_preserve_dtypes"]
EXPECTED_FAILURES = {
    **dict.fromkeys(ON_LEAKS, "Every column separates the classes, and is kept out as leakage."),
    "check_classifiers_classes": "The labels 'one' and 'two' don't say which is bad, so they need bad=.",
    "check_sample_weight_equivalence_on_dense_data": "A weight of 2 is not the evidence of two rows.",
}


@pytest.fixture
def blind_to_leaks(monkeypatch):
    monkeypatch.setattr("scorecard.screening.flags._leak", lambda screen, sample: "")


@pytest.mark.filterwarnings("ignore:invalid value encountered in cast", "ignore::scorecard.ScorecardWarning")
@parametrize_with_checks(
    [ScorecardClassifier(), ScorecardSelector(), WoeEncoder()],
    expected_failed_checks=lambda estimator: EXPECTED_FAILURES,
    xfail_strict=True,
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.filterwarnings("ignore::scorecard.ScorecardWarning")
@pytest.mark.parametrize("name", ON_LEAKS)
def test_only_the_leakage_rule_fails_those_checks(name, blind_to_leaks):
    for estimator in [WoeEncoder()] if "transformer" in name else [WoeEncoder(), ScorecardClassifier()]:
        getattr(estimator_checks, name)(type(estimator).__name__, estimator)


@pytest.mark.filterwarnings("ignore::scorecard.ScorecardWarning")
@pytest.mark.parametrize("rows", [30, 49, 50])
def test_few_rows_get_no_exception(rows):
    y = np.arange(rows) % 2
    few = pd.DataFrame({"copy": y, "region": np.where(np.arange(rows) % 5 == 0, 1 - y, y)})
    assert ScorecardClassifier().fit(few, y).card_.features == ["region"]
    assert WoeEncoder().fit(few, y).get_feature_names_out().tolist() == ["region"]
    with pytest.raises(scorecard.DataError, match="bad="):
        ScorecardClassifier().fit(few, np.where(y, "A", "B"))


def test_the_classifier_is_the_card():
    risk = scorecard.fit(loans(), target="bad", bad=1).score(X)["pd"].to_numpy()
    assert ScorecardClassifier().fit(X, Y).predict_proba(X)[:, 1] == approx(risk)
    worded = ScorecardClassifier().fit(X, Y.map({1: "bad", 0: "good"}))
    assert worded.predict_proba(X)[:, 0] == approx(risk)
    assert worded.predict(X).tolist() == np.where(risk >= 0.5, "bad", "good").tolist()


def test_the_encoder_gives_the_screenings_woe():
    encoded = WoeEncoder().set_output(transform="pandas").fit_transform(X, Y)
    woe = scorecard.screen(loans(), target="bad", bad=1).table("region")["woe"]
    assert encoded.columns.tolist() == X.columns.tolist()
    assert encoded["region"].tolist() == approx(X["region"].map(woe).tolist())


@pytest.mark.parametrize(
    ("bad", "good"), [("Bad", "Good"), ("DEFAULT", "no default"), ("Charged Off", "Fully Paid"), ("late", "good")]
)
def test_the_label_that_says_so_is_bad_even_when_it_is_the_commoner(bad, good):
    rows = [*Y.index[Y == 1], *Y.index[Y == 0][:300]]
    labels = Y[rows].map({1: bad, 0: good})
    assert (labels == bad).mean() > 0.5
    assert WoeEncoder().fit(X.loc[rows], labels).bad_ == bad
    assert scorecard.metrics.auc(Y, ScorecardClassifier().fit(X.loc[rows], labels).card_.score(X)["pd"]) > 0.7


@pytest.mark.parametrize("estimator", [ScorecardClassifier, WoeEncoder])
@pytest.mark.parametrize("labels", [("A", "B"), ("no", "yes"), ("bad", "default")])
def test_unclear_labels_need_naming(estimator, labels):
    y = Y.map(dict(enumerate(labels)))
    with pytest.raises(scorecard.ScorecardError, match="bad="):
        estimator().fit(X, y)
    assert estimator(bad=labels[1]).fit(X, y).bad_ == labels[1]


def test_the_encoder_passes_on_nothing_that_a_card_may_not_use():
    wide = X.assign(
        same=1, empty=np.nan, loan_id=X.index, copy=Y, sex=X["region"], year=2015 + X.index % 5, spare=Y.index % 7
    )
    encoder = WoeEncoder(features={"spare": {"exclude": "not wanted"}}).fit(wide, Y)
    assert encoder.get_feature_names_out().tolist() == X.columns.tolist()
    assert encoder.transform(wide) == approx(WoeEncoder().fit_transform(X, Y))
    assert "sex" in WoeEncoder(features={"sex": {"accept": "lawful"}}).fit(wide, Y).get_feature_names_out()
    assert "sex" not in WoeEncoder().fit(wide[:40], Y[:40]).get_feature_names_out()
    with pytest.raises(scorecard.ScorecardError, match=r"same \(constant\)"):
        WoeEncoder().fit(wide[["same"]], Y)


def test_the_encoder_names_its_columns_as_asked(blind_to_leaks):
    numbers = X.assign(same=1)[["income", "same", "debt"]].to_numpy()
    assert WoeEncoder().fit(numbers, Y).get_feature_names_out(["a", "b", "c"]).tolist() == ["a", "c"]
    estimator_checks.check_transformer_get_feature_names_out("WoeEncoder", WoeEncoder())
    estimator_checks.check_transformer_get_feature_names_out_pandas("WoeEncoder", WoeEncoder())


def test_pipelines_and_searches():
    assert (
        cross_val_score(make_pipeline(WoeEncoder(), LogisticRegression()), X, Y, scoring="roc_auc", cv=3).mean() > 0.7
    )
    grid = {"max_features": [1, 3], "method": ["woe", "joint"]}
    assert (
        GridSearchCV(ScorecardClassifier(), grid, scoring="roc_auc", cv=3).fit(X, Y).best_params_["max_features"] == 3
    )


@pytest.mark.parametrize("make", [scorecard.screen, scorecard.fit])
def test_results_show_as_tables_and_plots(make):
    result = make(loans().rename(columns={"debt": "<b>$debt$"}), target="bad", bad=1)
    assert "<table" in result._repr_html_() and "&lt;b&gt;$debt$" in result._repr_html_()
    overview, one = Figure().subplots(2)
    assert "region" in [label.get_text() for label in result.plot(ax=overview).get_yticklabels()]
    assert "Missing" in [label.get_text() for label in result.plot("income", ax=one).get_yticklabels()]


def test_the_encoder_keeps_the_decimal_mark_of_its_training_rows():
    amounts = pd.DataFrame({"x": [f"{10 * row},5" for row in range(200)]})
    encoder = WoeEncoder().fit(amounts, [0, 0, 0, 1] * 25 + [0, 1] * 50)
    as_text = encoder.transform(pd.DataFrame({"x": ["1,250", "1.500"]}))
    assert as_text.tolist() == encoder.transform(pd.DataFrame({"x": [1.25, 1500]})).tolist()
    assert as_text[0] != as_text[1]
