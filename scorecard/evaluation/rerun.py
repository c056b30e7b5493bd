"""A rerun against the card that it would replace, since a broken extract can still give a card that looks sound."""

from collections.abc import Iterator
from typing import Any

from pydantic import ValidationError

from scorecard.card.baseline import Baseline
from scorecard.card.card import Card
from scorecard.config.settings import Settings
from scorecard.data.train_test import OUT_OF_TIME, TEST, TITLES, TRAIN
from scorecard.evaluation.changes import SavedRun
from scorecard.evaluation.counts import count_applicants
from scorecard.evaluation.drift import SHIFTED, measure_drift
from scorecard.evaluation.holdout import HoldoutResult
from scorecard.evaluation.intervals import auc_interval
from scorecard.findings import Finding
from scorecard.labels import name_key
from scorecard.metrics.ranking import gini_of
from scorecard.options import ReadOptions
from scorecard.selection.eligibility import USELESS_IV

# The share of its Gini that the earlier card may lose.
_GINI_LOSS = 0.25


def check_rerun(run: HoldoutResult, earlier: SavedRun) -> list[Finding]:
    """Nothing where the settings differ: the analyst then means the card to change."""
    try:
        same = _modelling(earlier.summary["config"]) == _modelling(run.dataset.plan.settings.model_dump(mode="json"))
    except ValidationError:
        same = False
    return [*_volumes(run, earlier), *_earlier_card(run, earlier)] if same else []


def _modelling(config: dict[str, Any]) -> Settings:
    """The settings that shape the card. A new file's name, or a new sign-off, does not make a new config."""
    kept = {key: config[key] for key in Settings.model_fields if key in config and key not in ("accept", "gates")}
    kept["data"] = {key: value for key, value in config["data"].items() if key in ReadOptions.model_fields}
    kept["features"] = {name_key(name): feature for name, feature in config["features"].items()}
    if kept["selection"].get("min_iv") == USELESS_IV:  # what format 1 recorded where none was set
        kept["selection"] = kept["selection"] | {"min_iv": None}
    if "exclusions" not in config and kept["evaluation"].get("test_from"):  # format 1 recorded a share that it ignored
        kept["evaluation"] = kept["evaluation"] | {"test_share": 0}
    return Settings.model_validate(kept)


def _volumes(run: HoldoutResult, earlier: SavedRun) -> Iterator[Finding]:
    rows, rate = len(run.dataset.table), float(run.dataset.split_keys.bad.mean())
    rows_then = earlier.summary["rows"]
    rate_then = earlier.summary["bads"] / rows_then
    if not 0.5 < rows / rows_then < 2:
        yield Finding("rerun_rows", f"There are {rows:,} rows, against {rows_then:,} in run {earlier.name}.")
    if not 0.5 < rate / rate_then < 2:
        yield Finding("rerun_bad_rate", f"The bad rate is {rate:.1%}, against {rate_then:.1%} in run {earlier.name}.")
    elif run.settings.data.weight:
        # Weights set the level of every PD, and can break while the rows stay as they were.
        rate, rate_then = _weighted_bad_rate(run.card.baseline), _weighted_bad_rate(earlier.card.baseline)
        if not 0.5 < rate / rate_then < 2:
            text = f"The weighted bad rate on train is {rate:.1%}, against {rate_then:.1%} in run {earlier.name}."
            yield Finding("rerun_bad_rate", text)


def _weighted_bad_rate(baseline: Baseline) -> float:
    return sum(baseline.bad) / (sum(baseline.bad) + sum(baseline.good))


def _earlier_card(run: HoldoutResult, earlier: SavedRun) -> Iterator[Finding]:
    """On the training rows, as the card's baseline is. Out-of-time test rows may always have differed from it."""
    card, table = earlier.card, run.dataset.table
    kinds = {name_key(name): kind for name, kind in table.kinds.items()}
    changed = [item for item in card.characteristics if kinds.get(name_key(item.name)) != item.bins.kind]
    for item in changed:
        now = kinds.get(name_key(item.name), "absent")
        text = f"It was a {item.bins.kind} characteristic of run {earlier.name}, and is now {now}."
        yield Finding("rerun_shift", text, item.name)
    if changed:
        return
    spelled = {name_key(name): name for name in table.kinds}
    renamed = [item.model_copy(update={"name": spelled[name_key(item.name)]}) for item in card.characteristics]
    card = card.model_copy(update={"characteristics": tuple(renamed)})
    row_counts = count_applicants(card.scorer, run.tables[TRAIN])
    for shift in measure_drift(card, row_counts, run.card.baseline.bad_factor).features:
        if shift.exceeds(SHIFTED):
            text = f"It has shifted since run {earlier.name} (PSI {shift.psi:.2f}). {shift.largest_move}"
            yield Finding("rerun_shift", text, shift.name)
    if run.settings.evaluation.test_from or (run.settings.data.sample and run.test):
        yield from _recent_rows(run, card, earlier)
    then = min(gini for gini in (card.baseline.train_gini, card.baseline.test_gini) if gini is not None)
    gini, (low, high) = gini_of(row_counts.outcomes.by_score()), auc_interval(row_counts.outcomes)
    # The whole width of Gini's interval, since the earlier figure was uncertain too.
    if then - gini > max(_GINI_LOSS * then, 2 * (high - low)):
        text = (
            f"The card of run {earlier.name} has a Gini of {gini:.2f} on the new rows, against {then:.2f} on its own."
        )
        yield Finding("rerun_gini", text)


def _recent_rows(run: HoldoutResult, card: Card, earlier: SavedRun) -> Iterator[Finding]:
    """New months fall among the out-of-time test rows, so a column that broke lately shows only there."""
    latest = OUT_OF_TIME if run.out_of_time else TEST
    recorded = earlier.summary["metrics"].get(latest, {}).get("feature_psi", {})
    then = {name_key(name): psi for name, psi in recorded.items()}
    row_counts = count_applicants(card.scorer, run.tables[latest])
    for shift in measure_drift(card, row_counts, run.card.baseline.bad_factor).features:
        if (before := then.get(name_key(shift.name))) is not None and shift.exceeds(before + SHIFTED):
            text = (
                f"On the {TITLES[latest]} rows its PSI is {shift.psi:.2f}, against {before:.2f} in run {earlier.name}."
            )
            yield Finding("rerun_shift", f"{text} {shift.largest_move}", shift.name)
