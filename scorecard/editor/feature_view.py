"""What the page shows of one feature: its fine and final bins in each sample, and its final bins by period."""

from functools import partial
from typing import Any, get_args

import numpy as np

from scorecard.binning import woe
from scorecard.binning.bins import MISSING, Bins
from scorecard.columns import Floats, Text
from scorecard.config.features import Feature
from scorecard.data.parsing.dates import months, period_label
from scorecard.data.table import Chunk
from scorecard.data.train_test import TITLES
from scorecard.editor.history import labels_of
from scorecard.engines.local import total
from scorecard.errors import ConfigError
from scorecard.evaluation.holdout import HoldoutResult
from scorecard.fitting.candidate import bin_limits, named_bin
from scorecard.fitting.fine_classing import fine_bins
from scorecard.fitting.levels import FEWEST_ROWS
from scorecard.labels import number_label
from scorecard.options import Period
from scorecard.selection.eligibility import barred

# Beyond these, the chart and the lists show only the commonest categories.
_LEVELS_SHOWN = 60


def feature_view(run: HoldoutResult, name: str, feature: Feature) -> dict[str, Any]:
    """A feature outside the card has its screening bins in place of final ones."""
    if name not in run.screening.features:
        raise ConfigError(f"{name} is not a candidate.")
    screen, item = run.screening.features[name], next((i for i in run.card.characteristics if i.name == name), None)
    final = item.bins if item else _commonest(screen.bins, screen.train)
    fine, codes = _fine(run, name, final)
    counted = {
        TITLES[sample]: table.total(partial(_count, name=name, bins=(fine, final)))
        for sample, table in run.tables.items()
    }
    fine_rows, rows = (
        _rows(bins, {sample: counts[place] for sample, counts in counted.items()}, screen.unit)
        for place, bins in enumerate((fine, final))
    )
    values = _values_in(final, run.screening.sample, name) if item else {}
    for code, row in enumerate(rows):
        row |= {"points": item.points[code] if item else None, "value": values.get(code)}
        if item and row["role"] in ("missing", "special"):
            row |= _placement(name, final, code, feature)
    for row, code in zip(fine_rows[fine.ordinary], codes, strict=True):
        row["bin"] = code
    if fine.kind == "categorical":
        for row, (level,) in zip(fine_rows[fine.ordinary], fine.groups, strict=True):
            row |= {"level": level, "label": run.settings.feature(name).labels.get(level, level)}
        for row, group in zip(rows[final.ordinary], final.groups, strict=False):
            row["levels"] = group if item else ()
    decision = barred(screen, run.settings)
    return {
        "name": name,
        "label": labels_of(run)[name],
        "kind": final.kind,
        "in_card": item is not None,
        "barred": decision and decision.reason,
        "trend": feature.trend,
        "why": feature.why,
        "iv": {sample: woe.iv(counts[1], screen.unit) for sample, counts in counted.items()},
        "cuts": final.cuts,
        "in_part": len(screen.bins.groups) > _LEVELS_SHOWN,
        "fine_cuts": fine.cuts,
        "fine": fine_rows[fine.ordinary],
        "bins": [row for row in rows if row["role"] != "unseen" or any(each["rows"] for each in row["in"].values())],
        "periods": _periods(run, name, final),
    }


def _commonest(bins: Bins, train: Floats) -> Bins:
    if len(bins.groups) <= _LEVELS_SHOWN:
        return bins
    order = np.argsort(-train[bins.ordinary].sum(axis=1), kind="stable")[:_LEVELS_SHOWN]
    fewer = Bins(kind="categorical", groups=[bins.groups[place] for place in order], special=bins.special)
    return fewer.named([*fewer.labels[:-1], "All other categories"])


def _fine(run: HoldoutResult, name: str, final: Bins) -> tuple[Bins, list[int]]:
    """The bins that the fit starts from, split at the final cuts, and the final bin of each ordinary one."""
    screen, rows, feature = run.screening.features[name], run.screening.sample, run.settings.feature(name)
    if final.kind == "numeric" and screen.barred:  # a wide table's sample leaves it out
        return final, list(range(final.ordinary.start, final.ordinary.stop))
    if final.kind == "numeric":
        free = run.settings.model_copy(update={"features": {name: feature.model_copy(update={"cuts": None})}})
        cuts = sorted({*fine_bins(screen, rows, bin_limits(free, run.screening), free).bins.cuts, *final.cuts})
        fine = Bins(kind="numeric", cuts=cuts, special=final.special).named_for(rows.column(name), feature.labels)
        return fine, (final.ordinary.start + np.searchsorted(final.cuts, [-np.inf, *cuts], side="right")).tolist()
    shown = _commonest(screen.bins, screen.train).groups
    rates, code_of = np.nan_to_num(woe.bad_rate(screen.train)), screen.bins.level_bins
    levels = [level for group in shown for level in group if final.code(level) != final.unseen]
    levels.sort(key=lambda level: (final.code(level), rates[code_of[level]]))
    return Bins(kind="categorical", groups=[(level,) for level in levels]), list(map(final.code, levels))


def _count(chunk: Chunk, name: str, bins: tuple[Bins, ...]) -> list[Floats]:
    column = chunk.column(name)
    return [woe.count(each.codes(column), chunk.bad, chunk.weight, each.size) for each in bins]


def _rows(bins: Bins, counts: dict[str, Floats], unit: float) -> list[dict[str, Any]]:
    figures = {sample: _figures(each, unit) for sample, each in counts.items()}
    return [
        {"code": code, "label": label, "role": role, "in": {sample: each[code] for sample, each in figures.items()}}
        for code, (label, role) in enumerate(zip(bins.labels, bins.roles, strict=True))
    ]


def _figures(counts: Floats, unit: float) -> list[dict[str, float | None]]:
    rows, has_both = counts.sum(axis=1), counts.sum(axis=0).all()
    columns = rows, counts[:, woe.BAD], rows / (rows.sum() or np.nan), woe.bad_rate(counts), woe.woe(counts, unit)
    return [
        {
            "rows": own,
            "bads": bads,
            "share": share,
            "bad_rate": rate,
            "woe": evidence if own and has_both else None,
            "thin": own < FEWEST_ROWS * unit,
        }
        for own, bads, share, rate, evidence in np.column_stack(columns).tolist()
    ]


def _values_in(bins: Bins, rows: Chunk, name: str) -> dict[int, str]:
    """A value by which the config can name each bin. A number is from its middle, where a moved cut leaves it."""
    values = {MISSING: "missing"}
    values |= {code: _text(value) for code, value in enumerate(bins.special, bins.special_and_ordinary.start)}
    column = rows.column(name)
    if isinstance(column, Text):
        return values | {code: group[0] for code, group in enumerate(bins.groups, bins.ordinary.start)}
    codes = bins.codes(column)
    for code in range(bins.ordinary.start, bins.ordinary.stop):
        if len(inside := column[codes == code]):
            values[code] = number_label(np.quantile(inside, 0.5, method="lower"))
    return values


def _text(value: Any) -> str:
    return value if isinstance(value, str) else number_label(value)


def _placement(name: str, bins: Bins, code: int, feature: Feature) -> dict[str, Any]:
    """The bin's special code as the config spells it, its treatment, and the bin that it shares its points with."""

    bin_of = partial(named_bin, name, bins)
    named = () if code == MISSING else (*feature.points, *feature.special)
    special = next((value for value in named if bin_of(value) == code), None)
    treatment = feature.missing if special is None else feature.points.get(special)
    partner = bin_of(treatment["with"]) if isinstance(treatment, dict) else None
    return {"special": special, "treatment": treatment, "partner": partner}


def _periods(run: HoldoutResult, name: str, bins: Bins) -> dict[str, list[dict[str, Any]]]:
    """By month, quarter and year, or only by the period that the config asks for."""
    if not run.monthly:
        return {}
    if name in run.card.features:
        place = run.card.features.index(name)
        monthly = {month: each.bins[place][: bins.size] for month, each in run.monthly.items()}
    else:
        monthly = run.dataset.table.total(partial(_count_by_month, name=name, bins=bins, date=run.settings.data.date))
    asked, unit, found = run.settings.evaluation.period, run.screening.totals.unit, {}
    for period in [asked] if asked else get_args(Period):
        counts = total({period_label(month, period): monthly[month]} for month in sorted(monthly))
        found[period] = [
            {"period": label, "bins": _figures(each, unit)} for label, each in counts.items() if each.any()
        ]
    return found


def _count_by_month(chunk: Chunk, name: str, bins: Bins, date: Any) -> dict[int, Floats]:
    found, month = np.unique(months(np.asarray(chunk.column(date))), return_inverse=True)
    counts = woe.count(
        month * bins.size + bins.codes(chunk.column(name)), chunk.bad, chunk.weight, len(found) * bins.size
    )
    return dict(zip(found.tolist(), counts.reshape(-1, bins.size, 2), strict=True))
