"""From log-odds to integer points."""

import numpy as np

from scorecard.binning import woe
from scorecard.binning.bins import MISSING
from scorecard.binning.partition import shape_of
from scorecard.card.characteristic import Characteristic, Override
from scorecard.card.scale import Scale, factor, offset
from scorecard.columns import Floats
from scorecard.errors import ConfigError
from scorecard.fitting.terms import Term

# A tenth of a point is a third of a percent of the odds, at 20 points to double them.
_BIAS_ALLOWED = 0.1


def neutral_points(intercept: float, characteristics: int, scale: Scale) -> float:
    """The intercept is spread evenly, so that the score is nothing but the sum of the bins' points."""
    return (offset(scale) - factor(scale) * intercept) / characteristics


def to_characteristics(terms: list[Term], intercept: float, scale: Scale, unit: float) -> list[Characteristic]:
    base = neutral_points(intercept, len(terms), scale)
    counts = [woe.merge(term.candidate.counts, term.coarse.into, term.coarse.bins.size) for term in terms]
    exact = [base - factor(scale) * term.risk for term in terms]
    points = _rounded(exact, counts)
    return [_characteristic(*parts, unit) for parts in zip(terms, points, counts, strict=True)]


def _rounded(exact: list[Floats], counts: list[Floats]) -> list[Floats]:
    """Rounds at a half, or as near a half as keeps the errors from adding up to a shift in the mean PD.

    One threshold serves all bins, so rounding never reverses the order of two.
    """
    values = np.round(np.concatenate(exact), 7)
    sway = np.concatenate([_sway(each) for each in counts])
    nudges = np.array(sorted(np.arange(-49, 50), key=abs))[:, None] / 100
    tries = np.floor(values + 0.5 + nudges)
    bias = np.round(np.abs((tries - values) @ sway), 9)
    return np.split(tries[np.maximum(bias, _BIAS_ALLOWED).argmin()], np.cumsum([len(each) for each in exact])[:-1])


def _sway(counts: Floats) -> Floats:
    """Each bin's share in how the mean PD answers a change of points."""
    variance = counts[:, woe.GOOD] * np.nan_to_num(woe.bad_rate(counts))
    weights = variance if variance.any() else counts.sum(axis=1)
    return weights / weights.sum()


def _characteristic(term: Term, points: Floats, counts: Floats, unit: float) -> Characteristic:
    name, feature, bins = term.candidate.name, term.candidate.feature, term.coarse.bins
    filled = counts[bins.ordinary].any(axis=1)
    shape = shape_of(-points[bins.ordinary][filled]) if bins.kind == "numeric" else "none"
    good, bad = ([float(f"{count * unit:.10g}") for count in side] for side in counts.T)
    return Characteristic(
        name=name,
        reason=feature.reason or name,
        bins=bins,
        points=points.astype(int).tolist(),
        log_odds=(np.round(term.risk, 6) + 0.0).tolist(),
        std_errors=np.round(term.std_errors, 6).tolist(),
        good=good,
        bad=bad,
        overrides=_overrides(term),
        reasons=_reasons(term),
        trend=shape,
        min=feature.min,
        max=feature.max,
        statistics=term.statistics.rounded(),
    )


def _reasons(term: Term) -> list[str | None] | None:
    candidate = term.candidate
    reasons: list[str | None] = [None] * term.coarse.bins.size
    for value, wording in candidate.feature.reasons.items():
        code = term.coarse.into[MISSING if value == "missing" else candidate.bin_of(value)]
        if reasons[code] not in (None, wording):
            raise ConfigError(f"features.{candidate.name}.reasons has two wordings for the bin that holds {value}.")
        reasons[code] = wording
    return reasons if any(reasons) else None


def _overrides(term: Term) -> list[Override | None] | None:
    """The bins whose points the analyst chose. With `own` or `with`, the points still come from the fit."""
    overrides: list[Override | None] = [None] * term.coarse.bins.size
    for fine, treatment in term.candidate.treatments.items():
        if isinstance(treatment, int) or treatment in ("neutral", "worst"):
            overrides[term.coarse.into[fine]] = Override(setting=str(treatment), reason=term.candidate.feature.why)
    return overrides if any(overrides) else None
