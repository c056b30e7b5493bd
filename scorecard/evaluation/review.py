"""What a validator would raise about a development."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from scorecard.binning import woe
from scorecard.card.card import Card
from scorecard.card.characteristic import Characteristic
from scorecard.columns import Floats
from scorecard.data.formulas import read_by_rules
from scorecard.data.train_test import TITLES
from scorecard.evaluation import stops
from scorecard.evaluation.bands import Calibration, calibrate
from scorecard.evaluation.drift import WATCH
from scorecard.evaluation.holdout import HoldoutResult
from scorecard.evaluation.intervals import auc_interval
from scorecard.evaluation.performance import Performance
from scorecard.evaluation.policy_review import policy_findings
from scorecard.evaluation.rejects import reject_findings
from scorecard.evaluation.resampling import MAX_ROWS_FOR_FOLDS, Resampled
from scorecard.evaluation.selection_review import selection_findings
from scorecard.findings import Finding
from scorecard.fitting.levels import FEWEST_ROWS
from scorecard.fitting.order import ELDERLY, age_groups, riskier
from scorecard.labels import name_key
from scorecard.screening.age import looks_like_age
from scorecard.screening.feature import BANDS, SUSPICIOUS
from scorecard.screening.flags import ALL_MISSING, BARRED_INPUT, CHANCE, CONSTANT, LEAKAGE
from scorecard.selection.decisions import ONE_BIN
from scorecard.wording import counted, listed

# These are common among features that don't matter, so they are findings only for the card's own.
_ONLY_IN_CARD = {CHANCE, "one_class_bin", "collapses_on_test"}
_ACCEPTABLE = {LEAKAGE, SUSPICIOUS, "protected", "date_like", "identifier", BARRED_INPUT}
_FEW_BADS = 100
_HIGH_VIF = 5
_LARGE_GINI_DROP = 0.1


def review(development: HoldoutResult, folds: Resampled | None, refits: Resampled | None) -> list[Finding]:
    flags = list(_flags(development))
    serious = [flag for flag in flags if flag.code in (LEAKAGE, SUSPICIOUS)]
    return [
        *stops.signal(development, folds),
        *stops.leakage(development, folds),
        *stops.immaturity(development),
        *serious,
        *development.fit_result.findings,
        *_performance(development, folds),
        *(finding for item in development.card.characteristics for finding in _characteristic(item, development)),
        *selection_findings(development, folds),
        *policy_findings(development),
        *reject_findings(development),
        *(finding for disparity in development.disparities for finding in disparity.findings()),
        *(
            finding
            for side, found in development.benchmarks.items()
            for finding in found.findings(f"{TITLES[side]} loans")
        ),
        *development.dataset.findings,
        *(flag for flag in flags if flag.code not in (LEAKAGE, SUSPICIOUS)),
        *_settings(development),
        *_resampling(development, folds, refits),
    ]


def unaccepted_suspicious(development: HoldoutResult) -> list[str]:
    """Features with a suspicious IV that the config has neither accepted nor excluded."""
    settings = development.settings
    flagged = [name for name, screen in development.screening.features.items() if screen.flag(SUSPICIOUS)]
    return [name for name in flagged if not (settings.feature(name).accept or settings.feature(name).exclude)]


def calibration_findings(calibration: Calibration, card: Card) -> Iterator[Finding]:
    table, applicants = calibration.table, card.baseline.applicants
    # PDs that allow for worse rejects are meant to run high on booked loans, so only low ones are a fault.
    raised = applicants is not None and applicants.odds_factor > 1
    # With ten bands, one would pass 5% by luck in most reports.
    low = table[table["jeffreys_p_value"] < 0.05 / len(table)]
    if (calibration.p_value < 0.05 and not raised) or len(low):
        predicted, observed = (float(table["share"] @ table[column]) for column in ("predicted", "observed"))
        bands = f" The PD is too low at scores {listed(low['band'], 4)}." if len(low) else ""
        yield Finding(
            "calibration",
            f"PDs and bad rates differ by score band (Hosmer–Lemeshow p = {calibration.p_value:.3f}); overall the mean "
            f"PD is {predicted:.1%} and the bad rate {observed:.1%}.{bands}",
        )


def _flags(development: HoldoutResult) -> Iterator[Finding]:
    in_rules, groups = read_by_rules(development.settings), set(map(name_key, development.settings.fairness.groups))
    for name, screen in development.screening.features.items():
        feature, used = development.settings.feature(name), name in development.card.features
        for flag in screen.flags:
            if flag.code in _ACCEPTABLE:
                if feature.exclude or name_key(name) in groups:
                    continue  # the analyst has dealt with it
                text = f"{flag.text} It is {'in' if used else 'not in'} the card."
                yield Finding(flag.code, text, name, accepted=feature.accept or flag.accepted)
            elif flag.code in (CONSTANT, ALL_MISSING) and name_key(name) in in_rules:
                continue  # a rule has taken out its other values
            elif used or flag.code not in _ONLY_IN_CARD:
                yield flag


def _performance(development: HoldoutResult, folds: Resampled | None) -> Iterator[Finding]:
    if (bads := int(development.screening.totals.rows[woe.BAD])) < _FEW_BADS:
        yield Finding("few_bads", f"The training rows hold only {counted(bads, 'bad')}, so every figure is uncertain.")
    if not development.test:
        yield Finding("no_test_rows", "No rows were held out, so the training figures flatter the card.")
        return
    train, gini = development.train.figures["gini"], development.test.performance.figures["gini"]
    if train - gini > _LARGE_GINI_DROP:
        across = f" Cross-validation gives {folds.mean['gini']:.3f}." if folds else ""
        yield Finding("gini_drop", f"Gini falls from {train:.3f} on train to {gini:.3f} on test.{across}")
    yield from calibration_findings(development.calibration, development.card)
    for side, held in development.held_out.items():
        for shift in held.drift.shifts:
            if shift.exceeds(WATCH):
                yield Finding("drift", f"It differs between train and {side} (PSI {shift.psi:.3f}).", shift.name)
    if development.out_of_time:
        yield from _out_of_time(development, development.out_of_time.performance)


def _out_of_time(development: HoldoutResult, later: Performance) -> Iterator[Finding]:
    """What would have been raised had these been the only test rows."""
    train, gini = development.train.figures["gini"], later.figures["gini"]
    low, high = later.intervals.get("auc") or auc_interval(later.counts)
    if low <= 0.5:
        figures = f"Gini {gini:.2f}, 95% interval {2 * low - 1:.2f} to {2 * high - 1:.2f}"
        yield Finding("no_signal", f"On out-of-time rows the card ranks no better than chance ({figures}).")
    elif train - gini > _LARGE_GINI_DROP:
        yield Finding("gini_drop", f"Gini falls from {train:.3f} on train to {gini:.3f} out of time.")
    for finding in calibration_findings(calibrate(development.card, later.counts), development.card):
        yield replace(finding, text=f"Out of time, {finding.text}")


def _characteristic(item: Characteristic, development: HoldoutResult) -> Iterator[Finding]:
    counts = item.counts / development.card.baseline.unit
    if pair := _worst_reversal(item, counts):
        (safe, risky), labels, rates = pair, item.bins.labels, woe.bad_rate(counts)
        text = (
            f"Points run against the bad rate: {labels[risky]} gets {item.points[risky]} at a bad rate of "
            f"{rates[risky]:.1%}, and {labels[safe]} gets {item.points[safe]} at {rates[safe]:.1%}."
        )
        yield Finding("points_against_bad_rate", text, item.name)
    if not np.ptp(item.seen_points):
        yield Finding("no_effect", "Every bin has the same points, so it changes no decision.", item.name)
    if item.statistics and item.statistics.vif > _HIGH_VIF:
        yield Finding("high_vif", f"It overlaps with other characteristics (VIF {item.statistics.vif:.1f}).", item.name)
    empty = [
        code for code, role in enumerate(item.bins.roles) if role in ("special", "ordinary") and not item.seen[code]
    ]
    if empty:
        unused = listed((item.bins.labels[code] for code in empty), 4)
        yield Finding("empty_bin", f"No training row is in {unused}, so its points rest on no data.", item.name)
    if item.bins.kind == "numeric" and _is_age(item.name, development):
        young, old = (np.take(item.points, codes) for codes in age_groups(item.bins))
        if old.min() < young.max():
            text = (
                f"It looks like age, and applicants of {ELDERLY:g} or more can get {old.min()} points where younger "
                f"ones get {young.max()}. In the United States, 12 CFR 1002.6(b)(2) forbids that."
            )
            yield Finding("elderly", text, item.name)


def _is_age(name: str, development: HoldoutResult) -> bool:
    return development.settings.is_age(name) or looks_like_age(name, development.screening.sample.column(name))


def _worst_reversal(item: Characteristic, counts: Floats) -> tuple[int, int] | None:
    """The safer and the riskier bin of the pair most out of order. Only an override can put one so."""
    points, rates = np.array(item.points), np.nan_to_num(woe.bad_rate(counts))
    judged = (counts.sum(axis=1) >= FEWEST_ROWS) | (np.array(item.bins.roles) == "ordinary")
    gaps = (rates[:, None] - rates) * riskier(counts) * (points[:, None] > points) * judged * judged[:, None]
    risky, safe = np.unravel_index(gaps.argmax(), gaps.shape)
    return (int(safe), int(risky)) if gaps.any() else None


def _settings(development: HoldoutResult) -> Iterator[Finding]:
    dataset, settings = development.dataset, development.settings
    dates = [name for name, kind in dataset.plan.types.items() if kind == "date"]
    if dates and not settings.data.date:
        yield Finding("dates", f"Columns of dates are not candidates: {listed(dates)}.")
    for name, screen in development.screening.features.items():
        decision = development.fit_result.choice.turned_down.get(name)
        if decision and decision.outcome == ONE_BIN and screen.iv_train >= BANDS[1][0]:
            yield Finding(ONE_BIN, f"It is out despite an IV of {screen.iv_train:.2f}. {decision.reason}", name)
        grouped = [level for group in settings.feature(name).groups or () for level in group]
        if absent := [level for level in grouped if level not in screen.bins.level_bins]:
            yield Finding("level_never_found", f"Its groups name {listed(absent)}, which no row has.", name)
    if (settings.evaluation.test_from or settings.data.sample) and dataset.split_keys.grouped:
        split_keys, in_test = dataset.split_keys.keys, development.in_test
        if shared := len(np.intersect1d(split_keys[in_test], split_keys[~in_test])):
            column = settings.data.sample or "date"
            text = f"The split is by {column}, so {counted(shared, 'id')} fall in both train and test."
            yield Finding("ids_on_both_sides", text)
    if rate := settings.model.population_bad_rate:
        text = (
            "PDs, the cut-off and all figures that depend on the mix are corrected to a population bad rate of "
            f"{rate:.2%}."
        )
        yield Finding("population_bad_rate", text)


def _resampling(development: HoldoutResult, folds: Resampled | None, refits: Resampled | None) -> Iterator[Finding]:
    asked = development.settings.evaluation.folds
    if asked is None and len(development.dataset.table) > MAX_ROWS_FOR_FOLDS:
        text = f"Cross-validation is off above {MAX_ROWS_FOR_FOLDS:,} rows."
        yield Finding("folds_off", text)
    elif asked != 0 and (count := len(folds.refits) if folds else 0) < (asked or 10):
        yield Finding("few_folds", f"There are too few rows of one class for more than {counted(count, 'fold')}.")
    features = development.settings.features
    if (folds or refits) and (fixed := [name for name, each in features.items() if each.cuts or each.groups]):
        text = (
            f"The config fixes the bins of {listed(fixed, 4)}, so folds can't learn them again. If they were chosen "
            "on this data, cross-validation flatters the card."
        )
        yield Finding("fixed_bins_in_folds", text)
    for noun, resampled in (("fold", folds), ("bootstrap refit", refits)):
        if resampled and resampled.failed:
            text = f"No card could be fitted or measured in {counted(resampled.failed, noun)}; each counts as AUC 0.5."
            yield Finding("refit_failed", text)
