"""What is odd about a feature, and why."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from scipy.special import chdtri

from scorecard.binning import woe
from scorecard.binning.bins import MISSING
from scorecard.columns import Floats, Text
from scorecard.config.features import Feature
from scorecard.data.table import Chunk
from scorecard.findings import Finding
from scorecard.labels import number_label
from scorecard.metrics.ranking import auc_of
from scorecard.metrics.threshold_counts import ThresholdCounts
from scorecard.screening.counting import Profile, case_twins
from scorecard.screening.feature import SUSPICIOUS, SUSPICIOUS_IV, USELESS_IV, FeatureScreen
from scorecard.screening.leaks import leak_in_levels, leak_in_numbers
from scorecard.wording import listed

LEAKAGE, IDENTIFIER, CONSTANT, ALL_MISSING, CHANCE = "leakage", "identifier", "constant", "all_missing", "chance"
DATE_LIKE, PROTECTED, EXCLUDED = "date_like", "protected", "excluded"
BARRED_INPUT = "barred_input"
LEAKAGE_AUC = 0.95
_LEAKAGE_AUC_ON_FEW_ROWS = 0.98
# A strong real feature's AUC, and its standard error times the root of the rarer class's rows (Hanley and McNeil).
_STRONG_AUC, _STRONG_AUC_SPREAD = 0.85, 0.24
# These keep a feature out unless the config accepts it. The first that applies is given as the reason.
_OUT_UNLESS_ACCEPTED = (BARRED_INPUT, PROTECTED, LEAKAGE, DATE_LIKE, IDENTIFIER)


def separation(counts: Floats) -> float:
    """The AUC of the bins' own bad rates, without the flattery that bins of a few rows give.

    Pooling small bins misses a leak that is spread over many; leaving each row out of its own bin's rate undervalues
    large bins. Neither overstates, so the higher is taken.
    """
    counts = np.round(counts, 8)  # so that the scale of the weights breaks no tie
    rows, totals = counts.sum(axis=1), counts.sum(axis=0)
    rate = totals[woe.BAD] / totals.sum()
    small = rows * min(rate, 1 - rate) < 2 - 1e-9
    pooled = np.vstack([counts[~small], counts[small].sum(axis=0)]) if small.any() else counts
    # Bins with the same bad rate give the same AUC in either order, so ties need not be gathered.
    risk = woe.bad_rate(pooled)
    order = np.argsort(-risk)
    best = auc_of(ThresholdCounts(risk[order], *pooled[order].T))
    if not counts[small].any():
        return float(best)
    good, bad, none = *counts.T, np.zeros(len(counts))
    others = np.append(bad + rate, np.maximum(bad - 1, 0) + rate) / np.tile(np.maximum(rows, 1), 2)
    return float(max(best, auc_of(ThresholdCounts.of_counts(others, np.append(good, none), np.append(none, bad)))))


def flagged(screen: FeatureScreen, found: Profile, feature: Feature, sample: Chunk) -> FeatureScreen:
    """The screen with its flags, and with what bars it."""
    flags = tuple(
        Finding(code, text, screen.name, feature.accept if code in _OUT_UNLESS_ACCEPTED else None)
        for code, text in _flags(screen, found, feature, sample)
    )
    return replace(screen, flags=flags, barred=barred_by(flags, feature))


def barred_by(flags: Sequence[Finding], feature: Feature) -> str | None:
    if feature.exclude:
        return EXCLUDED
    barring = (ALL_MISSING, CONSTANT) if feature.accept else (ALL_MISSING, CONSTANT, *_OUT_UNLESS_ACCEPTED)
    return next((code for code in barring if any(flag.code == code for flag in flags)), None)


def _flags(screen: FeatureScreen, found: Profile, feature: Feature, sample: Chunk) -> Iterator[tuple[str, str]]:
    if found.identifier:
        yield IDENTIFIER, f"It looks like an identifier: {found.identifier_reason}."
    if found.dates:
        yield DATE_LIKE, f"It looks like a date, held as {found.dates}."
    if screen.filled_bins > 1:
        if found.protected and not feature.exclude:
            yield PROTECTED, f"It looks like {found.protected}, which is a protected characteristic."
        if leak := _leak(screen, sample):
            yield LEAKAGE, leak
        yield from _strength(screen)
        yield from _holds_on_test(screen)
    elif screen.train[MISSING].any():
        yield ALL_MISSING, "It is missing in every training row."
    elif not found.identifier:
        yield CONSTANT, "It is constant: one value in the training rows examined."
    if found.codes:
        codes = ", ".join(map(number_label, found.codes))
        yield "undeclared_special", f"Possible special codes are binned as amounts: [{codes}]."
    if twins := case_twins(screen.bins):
        yield "case_variants", f"Some levels differ only by case or spacing, and are kept apart: {twins}."


def _leak(screen: FeatureScreen, sample: Chunk) -> str:
    if screen.auc >= _leakage_auc(screen):
        return f"Alone it separates good from bad almost fully (AUC {screen.auc:.3f}), as a leaked outcome would."
    column = sample.column(screen.name)
    if isinstance(column, Text):
        return leak_in_levels(screen.train / screen.unit, screen.bins.labels)
    weight = None if sample.weight is None else sample.weight / screen.unit
    return leak_in_numbers(column, sample.bad, weight, tuple(map(float, screen.bins.special)))


def _leakage_auc(screen: FeatureScreen) -> float:
    """On under about 50 bads a strong real feature can reach the usual limit by chance, so the limit rises."""
    rarer = screen.train.sum(axis=0).min() / screen.unit
    by_chance = _STRONG_AUC + 3 * _STRONG_AUC_SPREAD / np.sqrt(rarer)
    return float(np.clip(by_chance, LEAKAGE_AUC, _LEAKAGE_AUC_ON_FEW_ROWS))


def _strength(screen: FeatureScreen) -> Iterator[tuple[str, str]]:
    if screen.band == SUSPICIOUS:
        yield SUSPICIOUS, f"IV {screen.iv_train:.2f} on train is above {SUSPICIOUS_IV}. {_cause(screen)}"
    if screen.iv_train <= (by_chance := _by_chance(screen)):
        noise = f"noise in {screen.filled_bins:,} bins can give {by_chance:.3f}"
        yield CHANCE, f"IV {screen.iv_train:.3f} is within chance: {noise}."
    if len(pure := np.flatnonzero(woe.one_class(screen.train))):
        labels = screen.bins.labels
        bins = listed((labels[code] for code in pure), 4)
        yield "one_class_bin", f"Only one class is in {bins}; half a row of each is added for WOE."


def _by_chance(screen: FeatureScreen) -> float:
    """The IV that a feature with no signal stays under 19 times in 20."""
    return screen.noise * float(chdtri(screen.filled_bins - 1, 0.05))


def _cause(screen: FeatureScreen) -> str:
    parts = woe.iv_parts(screen.train, screen.unit)
    top = int(parts.argmax())
    rates, rows = woe.bad_rate(screen.train), screen.train.sum(axis=1)
    subject = "The missing bin" if top == MISSING else f'The bin "{screen.bins.labels[top]}"'
    text = (
        f"{subject} carries {parts[top] / parts.sum():.0%} of it, with {rows[top] / rows.sum():.0%} of the rows and a "
        f"bad rate of {rates[top]:.0%} against {screen.train[:, woe.BAD].sum() / rows.sum():.0%} overall."
    )
    if woe.one_class(screen.train)[top]:
        text += f" It holds only {'bad' if rates[top] else 'good'} rows."
    return text + (" Check that the value is not missing because of the outcome." if top == MISSING else "")


def _holds_on_test(screen: FeatureScreen) -> Iterator[tuple[str, str]]:
    """The test rows are measured with the training WOE, since their own would find fresh noise to reward."""
    if screen.test is None or screen.iv_test is None or screen.iv_train <= max(USELESS_IV, _by_chance(screen)):
        return
    kept, test_variance = _iv_with_training_woe(screen, screen.test)
    _, train_variance = _iv_with_training_woe(screen, screen.train)
    # WOE fits the noise of its own rows, so even a sound feature is expected to lose this much.
    expected = screen.iv_train - screen.noise * (screen.filled_bins - 1)
    if kept < expected / 2 and expected - kept > 2 * np.sqrt(train_variance + test_variance):
        left = f"{kept:.3f}" if round(kept, 3) > 0 else "nothing"
        yield "collapses_on_test", f"IV {screen.iv_train:.3f} on train falls to {left} on test with the same WOE."


def _iv_with_training_woe(screen: FeatureScreen, counts: Floats) -> tuple[float, float]:
    """The goods' mean WOE less the bads', and its sampling variance."""
    shares = woe.shares(counts)
    means = screen.woe @ shares
    variance = ((screen.woe**2 @ shares - means**2) * screen.unit / counts.sum(axis=0)).sum()
    return float(means[woe.GOOD] - means[woe.BAD]), max(float(variance), 0)
