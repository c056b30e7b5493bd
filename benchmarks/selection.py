"""Choice of features beside abess, forward selection and LightGBM. Our card is fitted on every selector's choice."""

import sys
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

import scorecard
from benchmarks.data import SETS, TARGET, accepted, folds, public_sets, wide_book, with_noise
from benchmarks.forward import forward
from benchmarks.harness import ask_peer, print_table
from benchmarks.timing import seconds

SIZES = (5, 12)
SELECTORS = ("scorecard", "Forward", "abess", "LightGBM")
Split = tuple[pd.DataFrame, pd.DataFrame]


def fit(train: pd.DataFrame, **selection: Any) -> scorecard.Card:
    return scorecard.fit(train, TARGET, 1, selection=selection, features=accepted(train))


def encoded(train: pd.DataFrame) -> tuple[list[str], np.ndarray]:
    x, encoder = train.drop(columns=TARGET), scorecard.WoeEncoder(features=accepted(train))
    woe = encoder.fit_transform(x, train[TARGET])
    varies = np.ptp(woe, axis=0) > 0  # abess refuses a constant
    return encoder.get_feature_names_out()[varies].tolist(), woe[:, varies]


def pose(train: pd.DataFrame, path: Path) -> tuple[list[str], np.ndarray]:
    """Writes a problem for the peers, which live in an environment of their own."""
    names, woe = encoded(train)
    train[[*names, TARGET]].to_parquet(path.with_suffix(".parquet"))
    np.save(path, woe)
    return names, woe


def mean_aucs(splits: list[Split]) -> np.ndarray:
    """By selector and size."""
    with TemporaryDirectory() as folder:
        posed = [pose(train, Path(folder, str(number))) for number, (train, _) in enumerate(splits)]
        peers = ask_peer("peer_selection", folder, *SIZES)
    aucs = np.empty((len(splits), len(SELECTORS), len(SIZES)))
    for number, ((train, test), (names, woe)) in enumerate(zip(splits, posed, strict=True)):
        order = forward(woe, train[TARGET].to_numpy(), max(SIZES))
        for place, size in enumerate(SIZES):
            cards = [fit(train, max_features=size)]
            for picks in (order[:size], *(peers[str(number)][peer][place] for peer in SELECTORS[2:])):
                chosen = [names[pick] for pick in picks]
                cards.append(fit(train[[*chosen, TARGET]], force=chosen))
            aucs[number, :, place] = [scorecard.metrics.auc(test[TARGET], card.score(test)["pd"]) for card in cards]
    return aucs.mean(axis=0)


def noise_columns(frame: pd.DataFrame) -> float:
    cards = [fit(with_noise(train, seed=seed)) for seed, (train, _) in enumerate(folds(frame))]
    return float(np.mean([sum(name.startswith("noise_") for name in card.features) for card in cards]))


def wide_speed() -> None:
    frame = wide_book(100_000, copies=95)
    ours, encoding = seconds(lambda: fit(frame), 1), seconds(lambda: encoded(frame), 1)
    with TemporaryDirectory() as folder:
        pose(frame, Path(folder, "wide"))
        theirs = encoding + ask_peer("peer_selection", folder, 12)["wide"]["seconds"]
    row = ["12 features of 100,000 by 2,000", f"{ours:.1f} s", f"{theirs:.1f} s", f"{theirs / ours:.1f}"]
    print_table(["Work", "`fit`", "WOE and abess", "Ratio"], [row])


def main() -> None:
    warnings.simplefilter("ignore", scorecard.ScorecardWarning)
    frames, wide = public_sets(Path(sys.argv[1])), wide_book()
    aucs = [mean_aucs(folds(frame)) for frame in frames]
    aucs += [np.mean(aucs, axis=0), mean_aucs([(wide[:30_000], wide[30_000:])])]
    rows = [
        (selector, *(" / ".join(f"{auc:.4f}" for auc in each[number]) for each in aucs))
        for number, selector in enumerate(SELECTORS)
    ]
    print_table(["AUC at 5 / 12 features", *SETS, "mean", "wide book"], rows)
    noise = [noise_columns(frame) for frame in frames]
    print_table(["", *SETS, "mean"], [["Noise columns in a card", *(f"{n:.2f}" for n in (*noise, np.mean(noise)))]])
    wide_speed()


if __name__ == "__main__":
    main()
