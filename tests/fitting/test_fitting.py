import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import yaml
from pytest import approx
from sklearn.linear_model import LogisticRegression
from statsmodels.stats.outliers_influence import variance_inflation_factor

import scorecard
from scorecard.config.settings import Settings
from scorecard.engines import local as engine
from scorecard.engines.local import LocalEngine
from scorecard.regression.design import BinnedDesign, CodedChunk
from scorecard.regression.solver import solve
from scorecard.report.run.bins_yaml import bins_yaml
from tests.books import counted, loans, three_values

both_methods = pytest.mark.parametrize("method", ["woe", "joint"])


def fit(frame, method="joint", model=None, **options):
    return scorecard.fit(frame, target="bad", bad=1, model={"method": method, **(model or {})}, **options)


def ordinary(card, name):
    table = card.table()
    return table[(table["feature"] == name) & (table["role"] == "ordinary")]


def printed(card):
    return card.table()[["feature", "bin", "points"]].to_numpy().tolist()


def test_the_known_scores():
    card = fit(three_values(), "woe")
    assert card.score(pd.DataFrame({"x": [1, 2, 3]}))["score"].tolist() == [551, 512, 475]
    assert fit(three_values((np.nan, 100, 80)), "woe").score_one({"x": None})["pd"] == approx(0.8, abs=0.005)


def test_woe_statistics_equal_statsmodels(german):
    card = scorecard.fit(german, target="Target", bad=2, model={"method": "woe"})
    woes, table = {}, card.table()
    for item in card.characteristics:
        woe = ordinary(card, item.name)["woe"].to_numpy()
        groups = {level: number for number, group in enumerate(item.bins.groups) for level in group}
        values = german[item.name]
        woes[item.name] = woe[values.map(groups) if groups else np.digitize(values, item.bins.cuts)]
    design = sm.add_constant(pd.DataFrame(woes))
    oracle = sm.Logit(german["Target"] == 2, design).fit(disp=False, tol=1e-12)
    for number, item in enumerate(card.characteristics, 1):
        ours = item.statistics
        theirs = [each[item.name] for each in (oracle.params, oracle.bse, oracle.pvalues)]
        assert [ours.coefficient, ours.std_error, ours.p_value] == approx(theirs, rel=1e-6)
        assert ours.vif == approx(variance_inflation_factor(design.to_numpy(), number), rel=1e-6)
        assert ours.coefficient < 0
    exact = 600 - 20 / np.log(2) * (np.log(50) + oracle.fittedvalues)
    assert np.abs(card.score(german)["score"] - exact).max() < table["feature"].nunique() / 2


def test_the_penalised_solver_on_bins_equals_scikit_learn():
    random = np.random.default_rng(0)
    codes, weight = (
        np.array([random.integers(0, size, 500) for size in (3, 5, 2)], np.uint8),
        random.uniform(0.5, 2, 500),
    )
    bad = random.random(500) < 0.2 + 0.1 * codes[1]
    chunks = [
        CodedChunk(codes[:, part], bad[part], weight[part], np.empty(0)) for part in (slice(0, 123), slice(123, None))
    ]
    ours = solve(BinnedDesign(LocalEngine(), chunks, [3, 5, 2]).indicators(), np.zeros(11), np.diag([0] + [2.0] * 10))
    matrix = np.hstack([np.eye(size)[each] for size, each in zip((3, 5, 2), codes, strict=True)])
    oracle = LogisticRegression(C=0.5, tol=1e-12, solver="newton-cholesky").fit(matrix, bad, weight)
    assert ours.coefficients == approx(np.append(oracle.intercept_, oracle.coef_), abs=1e-6)


@both_methods
def test_the_card_is_printable_and_calibrated(german, method):
    card = scorecard.fit(german, target="Target", bad=2, model={"method": method})
    assert len(card.features) <= 12
    for name in card.features:
        assert len(ordinary(card, name)) <= 8 and ordinary(card, name)["count"].min() >= 20
    # Whole points can leave the scores half a point off, which is up to 0.004 of PD here.
    assert card.score(german)["pd"].mean() == approx(0.3, abs=0.004)


@both_methods
def test_row_order_column_order_and_the_scale_of_weights_change_nothing(method):
    frame = loans()
    plain = fit(frame, method)
    assert printed(fit(frame.sample(frac=1, random_state=1).iloc[:, ::-1], method)) == printed(plain)
    light = fit(frame.assign(w=0.15), method, weight="w")
    assert (printed(light), light.cutoff) == (printed(plain), plain.cutoff)
    weights = np.random.default_rng(0).uniform(0.2, 3, len(frame))
    small, large = (fit(frame.assign(w=weights * scale), method, weight="w") for scale in (1e-3, 1e4))
    assert printed(small) == printed(large) != printed(plain)
    assert np.average(small.score(frame)["pd"], weights=weights) == approx(
        np.average(frame["bad"], weights=weights), abs=0.002
    )


def test_a_sampled_fit_depends_on_neither_row_order_nor_threads(monkeypatch):
    frame = loans(150_000)
    card = fit(frame)
    assert printed(fit(frame.sort_values("bad"))) == printed(card)
    monkeypatch.setattr(engine, "cores", lambda: 1)
    assert fit(frame).to_json() == card.to_json()


@both_methods
def test_a_leak_stays_out_until_it_is_accepted(method):
    frame = loans().assign(leak=lambda frame: frame["bad"])
    assert "leak" not in fit(frame, method).features
    card = fit(frame, method, features={"leak": {"accept": "known before the decision"}})
    assert card.features[0] == "leak" and scorecard.metrics.auc(frame["bad"], card.score(frame)["pd"]) == 1


@both_methods
def test_of_two_copies_one_is_chosen(method):
    assert (
        len({"debt", "twin"} & set(fit(loans().assign(twin=lambda frame: 100 * frame["debt"]), method).features)) == 1
    )


@both_methods
def test_thousands_of_levels_of_noise_stay_out(method):
    frame = loans(40_000).assign(branch=[f"b{level}" for level in np.random.default_rng(5).integers(0, 1000, 40_000)])
    assert set(fit(frame, method).features) == {"income", "debt", "region"}


def test_woe_does_not_take_noisy_levels_for_signal():
    random = np.random.default_rng(7)
    noise = {f"n{number}": [f"c{level}" for level in random.integers(0, 50, 2000)] for number in range(4)}
    assert not set(noise) & set(fit(loans().assign(**noise), "woe").features)


@both_methods
def test_many_levels_with_a_real_effect_help(method):
    random = np.random.default_rng(8)
    level = random.integers(0, 100, 20_000)
    bad = (random.random(20_000) < 1 / (1 + np.exp(2.5 - random.normal(0, 0.6, 100)[level]))).astype(int)
    frame = pd.DataFrame({"branch": [f"b{each}" for each in level], "bad": bad})
    assert scorecard.metrics.auc(bad[10_000:], fit(frame[:10_000], method).score(frame[10_000:])["pd"]) > 0.6


def test_the_pick_of_a_thousand_noise_features_mostly_stays_out():
    noise = pd.DataFrame(np.random.default_rng(9).normal(size=(2000, 1000))).add_prefix("n")
    features = set(fit(loans().join(noise)).features)
    assert features >= {"income", "debt", "region"} and len(features) <= 5


@both_methods
@pytest.mark.parametrize(
    "groups",
    [[(0, 9600, 480), (1, 400, 160)], [("a", 19, 15), ("b", 19, 4)], [(0, 100, 10), (np.inf, 100, 50)]],
    ids=["rare flag", "small levels", "infinity"],
)
def test_a_plain_split_is_found(method, groups):
    frame = counted(*groups)
    assert fit(frame, method).score(frame)["score"].nunique() == 2


def test_a_few_good_rows_are_not_scored_as_the_riskiest():
    card = fit(counted((1, 10_000, 50), (2, 10_000, 150), (np.nan, 3, 0)), "woe")
    assert card.score_one({"x": None})["score"] > card.score_one({"x": 2})["score"]


@both_methods
def test_the_analysts_cuts_can_pass_the_iv_floor(method):
    frame = counted(*((x, 200, 80 if x == 49 else 40) for x in range(100)), (np.nan, 1, 0))
    assert fit(frame, method, features={"x": {"cuts": [49, 50]}}, selection={"min_iv": 0.005}).features == ["x"]
    with pytest.raises(scorecard.DataError, match="under the floor"):
        fit(frame, method, selection={"min_iv": 0.005})


@both_methods
def test_a_forced_feature_never_runs_against_its_trend(method):
    random = np.random.default_rng(10)
    true = random.normal(size=6000)
    echo = true + random.normal(size=6000)
    bad = (random.random(6000) < 1 / (1 + np.exp(1 - 2 * true + 0.6 * echo))).astype(int)
    frame = pd.DataFrame({"true": true, "echo": echo, "bad": bad})
    card = fit(frame, method, features={"echo": {"trend": "ascending"}}, selection={"force": ["echo"]})
    assert ordinary(card, "echo")["points"].nunique() == 1 and card.characteristics[1].statistics.vif == approx(1)


@both_methods
def test_the_scale_of_weights_breaks_no_tie_in_tiny_tables(method):
    def card_or_error(frame, **options):
        try:
            return printed(fit(frame, method, **options))
        except scorecard.DataError as error:
            return str(error)

    for seed in range(40):
        random = np.random.default_rng(seed)
        frame = pd.DataFrame(random.integers(0, 5, (20, 3))).add_prefix("x").assign(bad=np.arange(20) % 2)
        assert card_or_error(frame.assign(w=0.15), weight="w") == card_or_error(frame)
    assert "Rescale" in card_or_error(frame.assign(w=1e160), weight="w")


@both_methods
def test_levels_beyond_the_analysts_groups_keep_to_max_bins(method):
    card = fit(loans(), method, {"max_bins": 2}, features={"region": {"groups": [["north"]]}})
    assert ordinary(card, "region")["bin"].tolist() == ["north", "east, south, west"]


@both_methods
def test_a_card_that_gives_everyone_one_score_is_refused(method):
    with pytest.raises(scorecard.DataError, match="same points"):
        fit(three_values(), method, features={"x": {"trend": "descending"}}, selection={"force": ["x"]})


def test_nothing_usable_is_an_error_with_the_reasons():
    with pytest.raises(scorecard.DataError, match=r"(?s)No feature is usable.*same: It is constant"):
        fit(loans()[["bad"]].assign(same=1))


@both_methods
def test_the_analysts_bins_are_kept(method):
    features = {"income": {"cuts": [100, 2000, 3000.5]}, "region": {"groups": [["north", "west"], ["east"]]}}
    card = fit(loans(), method, features=features, selection={"force": ["region", "noise"]})
    assert ordinary(card, "income")["bin"].tolist() == [
        "under 100",
        "100 to under 2000",
        "2000 to under 3000.5",
        "3000.5 or more",
    ]
    assert ordinary(card, "region")["bin"].tolist() == ["north, west", "east", "south"]
    assert "noise" in card.features
    flags = card.score_one({"income": 50, "debt": 0.2, "region": "east", "noise": 0})["flags"]
    assert flags == "income: bin unseen in training"


@both_methods
@pytest.mark.parametrize("cuts", [None, [-1.5, -0.5, 0, 0.5, 1.5]])
@pytest.mark.parametrize(
    ("trend", "signs"), [("ascending", {-1}), ("descending", {1}), ("valley", {1, -1}), ("auto", {1, -1})]
)
def test_points_follow_the_stated_trend(method, cuts, trend, signs):
    random = np.random.default_rng(6)
    x = random.normal(size=6000)
    frame = pd.DataFrame({"x": x, "bad": (random.random(6000) < 1 / (1 + np.exp(2 - 0.6 * x**2))).astype(int)})
    card = fit(frame, method, features={"x": {"trend": trend, "cuts": cuts}})
    assert set(np.sign(np.diff(ordinary(card, "x")["points"]))) - {0} == signs
    assert cuts is None or list(card.characteristics[0].bins.cuts) == cuts


@both_methods
def test_limits_on_bins_and_features(method):
    card = fit(loans(), method, {"max_bins": 3, "min_bin_share": 0.2}, selection={"max_features": 2})
    assert len(card.features) == 2
    for name in card.features:
        assert len(ordinary(card, name)) <= 3 and ordinary(card, name)["count"].min() >= 400


@both_methods
def test_the_fragment_gives_the_same_bins_again(german, method):
    options = {"target": "Target", "bad": 2, "model": {"method": method}}
    card = scorecard.fit(german, **options)
    fragment = yaml.safe_load(bins_yaml(card, Settings(target=card.target)))
    again = scorecard.fit(german, **options, **fragment)
    assert {item.name: item.bins for item in again.characteristics} == {
        item.name: item.bins for item in card.characteristics
    }
    assert np.corrcoef(*(each.score(german)["score"].astype(float) for each in (card, again)))[0, 1] > 0.99


@pytest.mark.parametrize(
    ("options", "names"),
    [
        ({"features": {"debt": {"exclude": "no good"}}, "selection": {"force": ["debt"]}}, "force.*exclude"),
        ({"features": {"debt": {"cuts": [1], "groups": [["a"]]}}}, "cuts.*groups"),
        ({"features": {"debt": {"cuts": [2, 1]}}}, "cuts must rise"),
        ({"features": {"debt": {"cuts": [1, 2, 3]}}, "model": {"max_bins": 3}}, "cuts.*max_bins"),
        ({"features": {"region": {"groups": [["east"], ["east"]]}}}, "east appears twice"),
        ({"features": {"region": {"type": "categorical", "trend": "peak"}}}, "trend.*categorical"),
        ({"selection": {"force": ["debt", "income"], "max_features": 1}}, "force.*max_features"),
        ({"selection": {"force": ["bad"]}}, "force.*target"),
    ],
)
def test_contradictions_are_refused_by_name(options, names):
    with pytest.raises(scorecard.ConfigError, match=names):
        fit(loans(), **options)


def test_a_population_bad_rate_corrects_an_oversampled_file():
    population = loans(60_000)
    oversampled = population[(population["bad"] == 1) | (population.index % 5 == 0)]
    card = fit(oversampled, model={"population_bad_rate": population["bad"].mean()})
    assert card.score(population)["pd"].mean() == approx(population["bad"].mean(), abs=0.004)
