"""Score bands, frozen at the training deciles, and calibration within them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from scorecard.binning import woe
from scorecard.binning.bins import Bins
from scorecard.binning.quantile import Distribution, quantile_cuts
from scorecard.card.card import Card
from scorecard.card.scale import default_probability
from scorecard.columns import Floats, Ints
from scorecard.fitting.score_counts import ScoreCounts
from scorecard.metrics.calibration import herfindahl, hosmer_lemeshow, jeffreys

_BANDS = 10


@dataclass(frozen=True)
class ScoreBands:
    """Bands of the score. `training` is the training population's weight in each band."""

    bins: Bins
    training: Floats

    @classmethod
    def of(cls, card: Card) -> "ScoreBands":
        scores, weight = np.array(card.baseline.scores), card.baseline.population
        cuts = quantile_cuts(Distribution.of(scores.astype(float), weight), _BANDS)
        bins = Bins(kind="numeric", cuts=cuts).named_for(scores.astype(float), {})
        return cls(bins, _add_up(bins, scores, weight))

    @property
    def labels(self) -> list[str]:
        return self.bins.labels[self.bins.ordinary]

    def add_up(self, scores: Ints, values: Floats) -> Floats:
        return _add_up(self.bins, scores, values)


def _add_up(bins: Bins, scores: Ints, values: Floats) -> Floats:
    return np.bincount(bins.codes(scores.astype(float)), values, bins.size)[bins.ordinary].astype(float)


@dataclass(frozen=True)
class Calibration:
    """Predicted against observed bad rates by band, with the tests of their agreement."""

    table: pd.DataFrame
    hosmer_lemeshow: float
    p_value: float
    herfindahl: float

    def figures(self) -> dict:
        return {
            "hosmer_lemeshow": self.hosmer_lemeshow,
            "hosmer_lemeshow_p_value": self.p_value,
            "herfindahl": self.herfindahl,
            "bands": self.table.to_dict("records"),
        }


def calibrate(card: Card, counts: ScoreCounts, *, fitted: bool = False) -> Calibration:
    """Predicted against observed bad rate in each band that has rows."""
    bands = ScoreBands.of(card)
    table = band_figures(card, counts, bands.bins.codes(counts.scores.astype(float)))
    worth, observed, predicted = table[["worth", "observed", "predicted"]].to_numpy().T
    table.insert(0, "band", np.array(bands.bins.labels)[table.index])
    tests = hosmer_lemeshow(worth, worth * observed, predicted, fitted=fitted)
    return Calibration(table.drop(columns="worth").reset_index(drop=True), *tests, herfindahl(table["rows"].to_numpy()))


def band_figures(card: Card, counts: ScoreCounts, band: Ints) -> pd.DataFrame:
    """Indexed by the bands that have rows, given each score's `band`. `worth` is the rows that a test may count."""
    pds, weight = default_probability(card.pd_scale, counts.scores), counts.weight.sum(axis=1)
    used = np.bincount(band, weight) > 0
    by_score = (
        weight,
        counts.weight[:, woe.BAD],
        weight * pds,
        _residuals(counts.squares, pds),
        _residuals(counts.weight, pds),
    )
    rows, bads, expected, variance, plain_variance = (
        np.bincount(band, values)[used].astype(float) for values in by_score
    )
    predicted, observed = expected / rows, bads / rows
    worth = rows * _rows_per_weight(variance, plain_variance)
    figures = {
        "rows": rows,
        "bads": bads,
        "share": rows / rows.sum(),
        "predicted": predicted,
        "observed": observed,
        "jeffreys_p_value": jeffreys(worth, worth * observed, predicted),
        "worth": worth,
    }
    return pd.DataFrame(figures, index=np.flatnonzero(used))


def mean_pd_test(card: Card, counts: ScoreCounts) -> tuple[float, float, float]:
    """The mean PD, the bad rate, and the two-sided p-value of Jeffreys' test that they agree."""
    pds, rows = default_probability(card.pd_scale, counts.scores), counts.weight.sum()
    predicted, observed = counts.weight.sum(axis=1) @ pds / rows, counts.weight[:, woe.BAD].sum() / rows
    worth = rows * _residuals(counts.weight, pds).sum() / _residuals(counts.squares, pds).sum()
    one_sided = float(jeffreys(worth, worth * observed, predicted))
    return float(predicted), float(observed), 2 * min(one_sided, 1 - one_sided)


def _residuals(weights: Floats, pds: Floats) -> Floats:
    """Each score's squared residuals, times these weights of its goods and bads."""
    return weights[:, woe.GOOD] * pds**2 + weights[:, woe.BAD] * (1 - pds) ** 2


def _rows_per_weight(squared: Floats, plain: Floats) -> Floats:
    """The tests count rows. This is 1 with no weights, and otherwise gives each band's bad rate its true variance."""
    return np.divide(plain, squared, out=np.ones(len(plain)), where=squared > 0)
