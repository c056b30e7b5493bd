"""Tables with known answers."""

from pathlib import Path

import numpy as np
import pandas as pd
import yaml
from scipy.special import expit, logit

ROOT = Path(__file__).parent.parent
GERMAN_CONFIG = ROOT / "configs" / "german.yaml"


def german():
    columns = yaml.safe_load(GERMAN_CONFIG.read_text())["data"]["columns"]
    return pd.read_csv(ROOT / "data" / "german.data", sep=" ", names=columns)


def counted(*groups):
    """A table of x and bad, from (value, rows, bads)."""
    return pd.DataFrame([(x, int(row < bads)) for x, rows, bads in groups for row in range(rows)], columns=["x", "bad"])


def three_values(*more):
    return counted((1, 100, 10), (2, 100, 30), (3, 100, 60), *more)


def loans(rows=2000, seed=0):
    """Risk falls with income, rises with debt and depends on region; `noise` has no effect."""
    random = np.random.default_rng(seed)
    income, debt = random.lognormal(8, 0.5, rows).round(), random.beta(2, 5, rows).round(4)
    region = random.integers(0, 4, rows)
    log_odds = -1.4 - 1.6 * (np.log(income) - 8) + 4 * (debt - 0.3) + np.array([-0.7, -0.2, 0.2, 0.7])[region]
    return pd.DataFrame(
        {
            "income": np.where(random.random(rows) < 0.1, np.nan, income),
            "debt": debt,
            "region": np.array(["north", "east", "south", "west"])[region],
            "noise": random.normal(size=rows).round(2),
            "bad": (random.random(rows) < 1 / (1 + np.exp(-log_odds))).astype(int),
        }
    )


def with_outcomes(frame, log_odds, random):
    """The frame with `bad` drawn from these true log-odds."""
    return frame.assign(bad=(random.random(len(frame)) < expit(np.asarray(log_odds))).astype(int))


GRADES = {"a": -0.8, "b": 0.5, "c": -0.3, "d": 0.9, "e": 0.0}
# What each column of `known_shapes` adds to the log-odds of bad.
SHAPES = {
    "linear": lambda x: 0.8 * x,
    "u": lambda x: 0.5 * x**2,
    "step": lambda x: 1.0 * (x >= 6),
    "grade": lambda x: x.map(GRADES).astype(float),
    "gappy": lambda x: (-0.5 * x).fillna(1.0),
}


def known_shapes(rows, seed=0, intercept=-2.5):
    """A table whose true model is the sum of SHAPES, and each row's true log-odds. `noise` has no effect."""
    random = np.random.default_rng(seed)
    linear, u, gappy, noise = random.uniform(-2, 2, (4, rows)).round(3)
    frame = pd.DataFrame(
        {
            "linear": linear,
            "u": u,
            "step": random.integers(0, 10, rows),
            "grade": random.choice(list(GRADES), rows),
            "gappy": np.where(random.random(rows) < 0.15, np.nan, gappy),
            "noise": noise,
        }
    )
    log_odds = intercept + sum(shape(frame[name]) for name, shape in SHAPES.items())
    return with_outcomes(frame, log_odds, random), log_odds


def effect_of(card, frame, name):
    """What a column adds to each row's log-odds of bad, about its mean: scored with the other columns held still."""
    held = frame.iloc[np.zeros(len(frame), int)].assign(**{name: frame[name].to_numpy()})
    log_odds = logit(card.score(held)["pd"].to_numpy(float))
    return log_odds - log_odds.mean()
