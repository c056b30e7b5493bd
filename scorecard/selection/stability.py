"""How each candidate behaves over the training periods: its PSI, its share missing, and its relation to risk."""

from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np

from scorecard.binning import woe
from scorecard.binning.bins import MISSING, Bins
from scorecard.columns import Floats
from scorecard.config.settings import Settings
from scorecard.data.parsing.dates import NO_MONTH, choose_period, months, period_label
from scorecard.data.table import Chunk, Table
from scorecard.engines.local import total
from scorecard.metrics.stability import psi_by_chance, psi_parts
from scorecard.metrics.threshold_counts import ratio

Status = Literal["holds", "reverses", "vanishes"]
# Every way to part the periods is tested for every feature, so a change must be this many standard errors to count.
_CLEAR = 4.0
# A relation has vanished if it keeps less than this share of its strength, and clearly less than twice that.
_STRENGTH_LEFT = 0.25
# Values have vanished if this share of those that were there, or that differed from the commonest, has gone.
_BLANKED, _FLATTENED = 0.4, 0.9


@dataclass(frozen=True)
class Stability:
    """One feature over the periods. `psi` is its highest against all training rows, less what chance gives."""

    psi: float
    most_missing: float
    status: Status = "holds"
    text: str = ""
    measure: str = ""
    figure: float | None = None
    """What settled a status other than `holds`. `measure` names it."""


def stabilities(train: Table, bins: dict[str, Bins], unit: float, settings: Settings) -> dict[str, Stability]:
    """Empty unless the training rows have dates in two periods or more."""
    if not settings.data.date:
        return {}
    monthly = train.total(partial(_count_by_month, bins=bins, date=settings.data.date))
    known = sorted(month for month in monthly if month != NO_MONTH)
    period = choose_period(known, settings.evaluation.period)
    if len({period_label(month, period) for month in known}) < 2:
        return {}
    periods = total({period_label(month, period): monthly[month] / unit} for month in known)
    parts = np.split(np.array(list(periods.values())), np.cumsum([each.size for each in bins.values()])[:-1], axis=1)
    # `unit` suits bad rates, which the rarer class limits. Shares of all rows have their own effective size (Kish).
    weight, squares = train.total(partial(_weight_moments, unit=unit))
    return {name: _stability(counts, list(periods), weight / squares) for name, counts in zip(bins, parts, strict=True)}


def _weight_moments(chunk: Chunk, unit: float) -> Floats:
    weight = chunk.weights() / unit
    return np.array([weight.sum(), weight @ weight])


def _count_by_month(chunk: Chunk, bins: dict[str, Bins], date: str) -> dict[int, Floats]:
    """Every feature's bins, end to end."""
    found, month = np.unique(months(np.asarray(chunk.column(date))), return_inverse=True)
    parts = []
    for name, each in bins.items():
        cells = month * each.size + each.codes(chunk.column(name))
        parts.append(woe.count(cells, chunk.bad, chunk.weight, len(found) * each.size).reshape(-1, each.size, 2))
    return dict(zip(found.tolist(), np.concatenate(parts, axis=1), strict=True))


def _stability(counts: Floats, labels: list[str], effective_share: float) -> Stability:
    """`counts` are by period, bin and class. `effective_share` turns their sum over the classes into effective rows."""
    rows = counts.sum(axis=2) * effective_share
    whole = rows.sum(axis=0)
    filled, sizes = int(np.count_nonzero(whole)), rows.sum(axis=1)
    level = 0.95 ** (1 / len(sizes))  # for the highest of all the periods
    psi = max(
        psi_parts(whole, own, (0.5 / whole.sum(), 0.5 / size)).sum() - psi_by_chance(filled, whole.sum(), size, level)
        if size >= 10 * filled
        else 0
        for own, size in zip(rows, sizes, strict=True)
    )
    figures = max(float(psi), 0.0), float((rows[:, MISSING] / sizes)[sizes >= min(100, sizes.max())].max())
    early = np.cumsum(counts, axis=0)[:-1]
    late, since = counts.sum(axis=0) - early, [f"from {label} on" for label in labels[1:]]
    if vanished := _values_vanish(early.sum(axis=2) * effective_share, late.sum(axis=2) * effective_share, since):
        text, measure, share = vanished
        return Stability(*figures, "vanishes", text, measure, share)
    before = [f"before {label}" for label in labels[1:]]
    reference, tested = (
        np.concatenate([early, late, counts.sum(axis=0) - counts]),
        np.concatenate([late, early, counts]),
    )
    slope, error = _kept_share(reference, tested)
    if (z := slope / error).min() < -_CLEAR:
        when = [*since, *before, *(f"in {label}" for label in labels)][z.argmin()]
        text = f"Its relation to risk runs the other way {when} (z = {z.min():.1f})."
        return Stability(*figures, "reverses", text, "z", float(z.min()))
    slope, error = slope[: len(since)], error[: len(since)]
    gone = (slope < _STRENGTH_LEFT) & (slope + 2 * error < 2 * _STRENGTH_LEFT) & (1 - slope > _CLEAR * error)
    if gone.any():
        first = int(np.where(gone, (1 - slope) / error, 0).argmax())
        kept = max(float(slope[first]), 0.0)
        text = f"Its relation to risk keeps {kept:.0%} of its strength {since[first]}."
        return Stability(*figures, "vanishes", text, "Strength kept", kept)
    return Stability(*figures)


def _values_vanish(early: Floats, late: Floats, since: list[str]) -> tuple[str, str, float] | None:
    """A text, measure and figure if later rows have gone blank, or all taken one value, as when a feed stops."""
    before, after = early.sum(axis=1, keepdims=True), late.sum(axis=1, keepdims=True)
    was, now, pooled = early / before, late / after, (early + late) / (before + after)
    z = ratio(now - was, np.sqrt(np.maximum(pooled * (1 - pooled), 0) * (1 / before + 1 / after)))
    needed = np.where(np.arange(early.shape[1]) == MISSING, _BLANKED, _FLATTENED)
    z *= ratio(now - was, 1 - was) >= needed
    if z.max() <= _CLEAR:
        return None
    first, code = np.unravel_index(z.argmax(), z.shape)
    state, measure = ("It is blank", "Share missing") if code == MISSING else ("One bin holds it", "Share in one bin")
    text = f"{state} in {now[first, code]:.0%} of rows {since[first]}, against {was[first, code]:.0%} before."
    return text, measure, float(now[first, code])


def _kept_share(reference: Floats, tested: Floats) -> tuple[Floats, Floats]:
    """How much of the relation in each `reference` shows in its `tested` rows, and the standard error of that.

    It is 1 if the relation holds and −1 if it is mirrored. Where the reference has no clear relation, it can't be told.
    """
    residual, information = _residuals(reference)
    risk = residual / (information + 1)
    chi_square, freedom = (risk * residual).sum(axis=1), np.count_nonzero(information > 1, axis=1) - 1
    real = 1 - ratio(freedom, chi_square)
    residual, information = _residuals(tested)
    risk -= ratio((risk * information).sum(axis=1), information.sum(axis=1))[:, None]
    spread = (risk**2 * information).sum(axis=1)
    clear = (chi_square > freedom + _CLEAR**2) & (spread > 1e-9)
    slope = ratio((risk * residual).sum(axis=1), spread * real)
    error = np.sqrt(ratio(1, spread * real**2) + ratio(slope**2, chi_square))
    return np.where(clear, slope, 1), np.where(clear, error, np.inf)


def _residuals(counts: Floats) -> tuple[Floats, Floats]:
    """Each bin's bads beyond those that the overall bad rate gives it, and their variance."""
    rows = counts.sum(axis=2)
    rate = ratio(counts[..., woe.BAD].sum(axis=1), rows.sum(axis=1))[:, None]
    return counts[..., woe.BAD] - rows * rate, rows * rate * (1 - rate)
