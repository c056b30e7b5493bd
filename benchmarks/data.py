"""The public data sets and the generated book."""

from pathlib import Path

import numpy as np
import pandas as pd
import yaml

ROOT = Path(__file__).parent.parent
TARGET = "bad"
_OUTCOMES = {
    "german": ("Target", 2),
    "hmeq": ("BAD", 1),
    "taiwan": ("default.payment.next.month", 1),
    "credit_data": ("Status", "bad"),
    "lending_club": ("Class", "bad"),
}
SETS = list(_OUTCOMES)
PROTECTED = ("Personal_status_and_sex", "foreign_worker", "SEX", "MARRIAGE", "Marital")


def public_set(folder: Path, name: str) -> pd.DataFrame:
    """The features, and the outcome as 0 or 1 under TARGET."""
    if name == "german":
        columns = yaml.safe_load((ROOT / "configs" / "german.yaml").read_text())["data"]["columns"]
        frame = pd.read_csv(ROOT / "data" / "german.data", sep=" ", names=columns)
    else:
        frame = pd.read_csv(folder / f"{name}.csv").drop(columns="ID", errors="ignore")
    column, bad = _OUTCOMES[name]
    return frame.drop(columns=column).assign(**{TARGET: (frame[column] == bad).astype(int)})


def public_sets(folder: Path) -> list[pd.DataFrame]:
    if not (folder / "hmeq.csv").is_file():
        raise SystemExit(
            f"{folder} doesn't hold the public data sets. Give their folder as DATA=; see docs/benchmarks.md."
        )
    return [public_set(folder, name) for name in SETS]


def accepted(frame: pd.DataFrame) -> dict[str, dict[str, str]]:
    """The settings that let a card use the protected columns, as the peers do."""
    return {name: {"accept": "the peers use it too"} for name in PROTECTED if name in frame}


def folds(frame: pd.DataFrame) -> list[tuple[pd.DataFrame, pd.DataFrame]]:
    from sklearn.model_selection import RepeatedStratifiedKFold

    splits = RepeatedStratifiedKFold(n_splits=5, n_repeats=2, random_state=0).split(frame, frame[TARGET])
    return [(frame.iloc[train], frame.iloc[test]) for train, test in splits]


def book(
    rows: int, columns: int = 50, *, bad_rate: float = 0.1, levels: int | None = None, seed: int = 0
) -> pd.DataFrame:
    """Four columns in five are amounts, ages, counts and ratios, a third with blanks; the rest are text.

    All share one hidden risk to differing degrees, so they overlap as real features do. `seed` changes only the rows.
    """
    random, design = np.random.default_rng(seed), np.random.default_rng(2**20)
    risk, numeric = random.normal(size=rows), columns * 4 // 5
    data: dict[str, object] = {}
    for number in range(columns):
        loading = design.uniform(0, 0.6) * design.choice([-1, 1])
        latent = loading * risk + np.sqrt(1 - loading**2) * random.normal(size=rows)
        if number < numeric:
            kind = list(_NUMBERS)[number % len(_NUMBERS)]
            values = _NUMBERS[kind](latent)
            data[f"{kind}_{number}"] = (
                np.where(random.random(rows) < 0.08, np.nan, values) if number % 3 == 0 else values
            )
        else:
            count = levels or int(design.integers(4, 31))
            names = pd.array([f"L{level}" for level in design.permutation(count)], "str")
            data[f"text_{number}"] = names.take((count / (1 + np.exp(-1.7 * latent))).astype(int))
    log_odds = np.log(bad_rate / (1 - bad_rate)) - 0.55 + 1.3 * risk
    return pd.DataFrame(data | {TARGET: (random.random(rows) < 1 / (1 + np.exp(-log_odds))).astype(int)})


_NUMBERS = {
    "amount": lambda latent: np.exp(8 + latent).round(2),
    "age": lambda latent: (42 + 12 * latent).clip(18, 90).astype(int),
    "count": lambda latent: np.exp(latent).astype(int),
    "ratio": lambda latent: (1 / (1 + np.exp(-latent))).round(4),
}


def wide_book(rows: int = 60_000, *, copies: int = 25, noise: int = 100, seed: int = 0) -> pd.DataFrame:
    """A bureau feed: 20 traits that correlate at 0.16, each measured by `copies` columns, beside columns of noise."""
    random = np.random.default_rng(seed)
    traits = 0.4 * random.normal(size=rows) + np.sqrt(1 - 0.4**2) * random.normal(size=(20, rows))
    log_odds = -2.9 + 0.6 * 0.85 ** np.arange(20) @ traits
    forms = [_NUMBERS["amount"], _NUMBERS["count"], lambda latent: (650 - 60 * latent).round()]
    data = {}
    for number in range(len(traits) * copies):
        trait, copy = divmod(number, copies)
        loading = random.uniform(0.70, 0.92)
        values = forms[copy % 3](loading * traits[trait] + np.sqrt(1 - loading**2) * random.normal(size=rows))
        data[f"trait_{trait}_{copy}"] = np.where(random.random(rows) < random.uniform(0, 0.15), np.nan, values)
    data |= {f"noise_{number}": forms[number % 3](random.normal(size=rows)) for number in range(noise)}
    return pd.DataFrame(data | {TARGET: (random.random(rows) < 1 / (1 + np.exp(-log_odds))).astype(int)})


def with_noise(frame: pd.DataFrame, columns: int = 200, seed: int = 0) -> pd.DataFrame:
    """With columns that have no bearing on the outcome: amounts, ages, counts and ratios, and one in five text."""
    noise = book(len(frame), columns, seed=seed + 1).drop(columns=TARGET).add_prefix("noise_")
    shuffled = np.random.default_rng(seed)
    return frame.join(pd.DataFrame({name: shuffled.permutation(noise[name].to_numpy()) for name in noise}))
