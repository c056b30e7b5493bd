"""`method: joint` against the formulas of docs/method.md, worked out with dense matrices and general optimisers."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from pytest import approx
from scipy import linalg, optimize, special, stats

import scorecard
from scorecard.api import call_settings, load_frame
from scorecard.fitting.joint.smooth import fit_smooth
from scorecard.fitting.problem import candidates_for
from scorecard.screening.screen import screen_table
from tests.books import ROOT, counted, effect_of, with_outcomes

NAMES = ["strong", "echo", "grade", "faint"]
# Fine enough that rounding to whole points hides nothing.
FINE_SCALE = {"pdo": 1000}


@cache
def overlapping(weighted=False):
    """Effects of very different sizes, so that no one smoothing suits all. `echo` overlaps with `strong`."""
    random, rows = np.random.default_rng(1), 3000
    strong = random.integers(0, 10, rows)
    echo = np.clip(strong + random.integers(-3, 4, rows), 0, 9)
    grade, faint, blank = random.integers(0, 4, rows), random.integers(0, 6, rows), random.random(rows) < 0.1
    log_odds = -4 + 2.5 * (strong >= 5) + 0.1 * strong + 0.15 * echo + 0.4 * grade + np.where(blank, 0.4, 0.07 * faint)
    frame = pd.DataFrame(
        {
            "strong": strong,
            "echo": echo,
            "grade": np.array(list("cadb"))[grade],
            "faint": np.where(blank, np.nan, faint),
            "w": random.uniform(0.3, 3, rows) if weighted else 1.0,
        }
    )
    return with_outcomes(frame, log_odds, random)


def smooth_fit_of(frame, names):
    dataset = load_frame(frame, call_settings("bad", 1, None, "w" if "w" in frame else None, {}))
    table, settings = dataset.table, dataset.settings
    screening = screen_table(table, None, settings)
    return fit_smooth(*candidates_for(names, table, screening, settings))


def indicators(values, bins):
    """A column for each bin: missing, the ordinary bins, unseen."""
    if bins.kind == "numeric":
        ordinary = np.digitize(values, bins.cuts)
    else:
        ordinary = values.map({level: number for number, group in enumerate(bins.groups) for level in group})
    return np.eye(bins.size)[np.where(values.isna(), 0, ordinary + 1)]


def in_rows(weight, bad):
    """Weights in the unit that gives the overall log-odds its true variance."""
    sides = [weight[bad == side] for side in (0, 1)]
    true_variance = sum((side**2).sum() / side.sum() ** 2 for side in sides)
    return weight * sum(1 / side.sum() for side in sides) / true_variance


class DenseModel:
    """The penalised regression on a dense matrix. It takes only the bins and the priors from the fit under test."""

    def __init__(self, frame, fit):
        parts = [indicators(frame[each.name], each.bins) for each in fit.candidates]
        self.matrix, self.priors = np.column_stack([np.ones(len(frame)), *parts]), fit.priors
        self.bad = frame["bad"].to_numpy()
        self.weight = in_rows(frame["w"].to_numpy(), self.bad)
        self.owner = np.repeat(["intercept", *NAMES], [1, *(part.shape[1] for part in parts)])

    def penalty(self, smoothing):
        pairs = zip(smoothing, self.priors, strict=True)
        return linalg.block_diag(0, *(each * prior.shape + prior.fixed for each, prior in pairs))

    def information(self, beta):
        chance = special.expit(self.matrix @ beta)
        return self.matrix.T * (self.weight * chance * (1 - chance)) @ self.matrix

    def optimum(self, penalty):
        def loss(beta):
            log_odds = self.matrix @ beta
            value = self.weight @ (np.logaddexp(0, log_odds) - self.bad * log_odds) + beta @ penalty @ beta / 2
            return value, (self.weight * (special.expit(log_odds) - self.bad)) @ self.matrix + penalty @ beta

        def hessian(beta):
            return self.information(beta) + penalty

        return optimize.minimize(loss, np.zeros(len(penalty)), jac=True, hess=hessian, method="trust-exact")

    def log_posterior(self, log_smoothing):
        """Laplace's approximation to the marginal likelihood, with the weak prior on each smoothing parameter."""
        smoothing = np.exp(log_smoothing)
        penalty = self.penalty(smoothing)
        best = self.optimum(penalty)
        volume = np.linalg.slogdet(penalty[1:, 1:])[1] - np.linalg.slogdet(self.information(best.x) + penalty)[1]
        return -best.fun + volume / 2 + (log_smoothing - 0.15 * smoothing).sum() / 2

    def statistics(self, smoothing, name):
        """Wald's chi-square, and the trace of the feature's part of the influence matrix."""
        penalty, own = self.penalty(smoothing), self.owner == name
        beta = self.optimum(penalty).x
        covariance = np.linalg.inv(self.information(beta) + penalty)
        chi_square = beta[own] @ np.linalg.inv(covariance[np.ix_(own, own)]) @ beta[own]
        return chi_square, np.diag(covariance @ self.information(beta))[own].sum()


@pytest.fixture(scope="module", params=[False, True], ids=["plain", "weighted"])
def frame(request):
    return overlapping(request.param)


@pytest.fixture(scope="module")
def fit(frame):
    return smooth_fit_of(frame, NAMES)


@pytest.fixture(scope="module")
def dense(frame, fit):
    return DenseModel(frame, fit)


@pytest.fixture(scope="module")
def card(frame):
    return scorecard.fit(frame, "bad", 1, weight="w", selection={"force": NAMES}, scale=FINE_SCALE)


def test_the_coefficients_maximise_the_penalised_likelihood(fit, dense):
    assert fit.solution.coefficients == approx(dense.optimum(dense.penalty(fit.smoothing)).x, abs=0.005)


def test_the_smoothing_maximises_the_marginal_likelihood(fit, dense):
    best = optimize.minimize(
        lambda each: -dense.log_posterior(each), np.zeros(len(NAMES)), options={"eps": 1e-3, "gtol": 0.01}
    )
    assert np.ptp(best.x) > np.log(10)
    assert fit.smoothing == approx(np.exp(best.x), rel=0.1)
    assert dense.log_posterior(np.log(fit.smoothing)) > -best.fun - 0.02


def test_the_cards_statistics_are_walds_on_effective_degrees_of_freedom(fit, dense, card):
    assert sorted(card.features) == sorted(NAMES)
    for item in card.characteristics:
        ours, (chi_square, df) = item.statistics, dense.statistics(fit.smoothing, item.name)
        assert ours.chi_square == approx(chi_square, rel=0.01)
        assert ours.df == approx(df, rel=0.02)
        assert ours.p_value == approx(stats.chi2.sf(ours.chi_square, ours.df), rel=1e-4, abs=0)


def test_the_vif_is_that_of_the_points(frame, card):
    effects = sm.add_constant(np.column_stack([effect_of(card, frame, name) for name in card.features]))
    expected = [
        1 / (1 - sm.WLS(effects[:, own], np.delete(effects, own, axis=1), frame["w"]).fit().rsquared)
        for own in range(1, effects.shape[1])
    ]
    assert max(expected) > 2
    assert [item.statistics.vif for item in card.characteristics] == approx(expected, rel=0.002)


def test_with_many_rows_the_chi_square_is_that_of_plain_logistic_regression():
    frame = counted(("a", 4000, 400), ("b", 4000, 800), ("c", 4000, 1600))
    plain = sm.Logit(frame["bad"], sm.add_constant(pd.get_dummies(frame["x"], drop_first=True, dtype=float))).fit(
        disp=0
    )
    ours = scorecard.fit(frame, "bad", 1).characteristics[0].statistics
    assert ours.chi_square == approx(plain.wald_test(np.eye(3)[1:], scalar=True).statistic, rel=0.02)
    assert ours.df == approx(2, abs=0.03)


def test_a_numbers_prior_is_a_random_walk_about_a_line_and_a_parabola():
    rows = np.array([100, 400, 250, 50, 200])
    prior = smooth_fit_of(counted(*((x, size, size // 5) for x, size in enumerate(rows))), ["x"]).priors[0]
    share = rows / rows.sum()
    scores = stats.norm.ppf(share.cumsum() - share / 2)
    place = ((scores - scores[0]) / np.ptp(scores) + np.linspace(0, 1, len(rows))) / 2
    parabola = 2 * place * (place - 1)
    covariance = np.minimum.outer(place, place) + 8 * np.outer(place, place) + 3 * np.outer(parabola, parabola)
    # With the first ordinary bin held at 0, the precision of the others is the inverse of their covariance.
    assert np.linalg.inv(prior.shape[2:-1, 2:-1]) == approx(covariance[1:, 1:], rel=0.005)
    assert prior.shape.sum(axis=1) == approx(0, abs=1e-9)
    assert prior.rank == np.linalg.matrix_rank(prior.shape) == 4


def test_a_categorys_prior_shrinks_its_levels_to_their_mean_and_the_missing_bin_to_zero():
    prior = smooth_fit_of(counted(("a", 100, 10), ("b", 100, 20), ("c", 200, 90), (None, 50, 9)), ["x"]).priors[0]
    missing, levels = 0.7, np.array([-1.0, 0.2, 0.9])
    beta = np.array([missing, *levels, 0])
    assert beta @ prior.shape @ beta == approx(1.5 * ((levels - levels.mean()) ** 2).sum())
    assert beta @ prior.fixed @ beta == approx(0.5 * missing**2 + 100 * np.average(levels, weights=[1, 1, 2]) ** 2)


def test_the_manuals_worked_example_is_what_the_product_gives():
    text = (ROOT / "docs" / "method.md").read_text(encoding="utf-8").replace("−", "-")
    example = text.split("## A worked example")[1].split("\n## ")[0]
    header, _, *rows = (line.strip("| ").split(" | ") for line in example.splitlines() if line.startswith("|"))
    printed = pd.DataFrame(rows, columns=header).set_index("Housing").astype(float)
    counts = printed[["Goods", "Bads"]].astype(int)
    frame = counted(*((level, good + bad, bad) for level, good, bad in counts.itertuples()))
    levels = pd.DataFrame({"x": printed.index})

    card, smooth = scorecard.fit(frame, "bad", 1), smooth_fit_of(frame, ["x"])
    table = card.table().set_index("bin").loc[printed.index]
    beta = smooth.solution.coefficients
    log_odds = special.logit(scorecard.fit(frame, "bad", 1, scale=FINE_SCALE).score(levels)["pd"].to_numpy(float))
    for heading, found, allowed in [
        ("WOE", table["woe"], 0.0005),
        ("Part of IV", table["iv"], 0.0005),
        ("β", indicators(levels["x"], smooth.candidates[0].bins) @ beta[1:], 0.006),
        ("Log-odds of bad", log_odds, 0.001),
        ("Exact points", 600 - 20 * (np.log(50) + log_odds) / np.log(2), 0.06),
        ("Points", table["points"], 0),
        ("PD", card.score(levels)["pd"], 0.0005),
    ]:
        assert printed[heading].tolist() == approx(list(found), abs=allowed), heading
    for figure in (f"is {table['iv'].sum():.3f}.", f"λ = {smooth.smoothing[0]:.1f},", f"α = {beta[0]:.2f} "):
        assert figure in example
