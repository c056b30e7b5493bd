"""What a comparison found, in plain words."""

from collections.abc import Iterator

from scorecard.compare.all_rows import AllRows
from scorecard.compare.comparison import Comparison
from scorecard.compare.importances import RELATED
from scorecard.compare.testing import BETTER, UNCLEAR, WORSE, ModelMetrics
from scorecard.config.model_names import CARD, HISTOGRAM_BOOSTING, TITLES
from scorecard.findings import Finding, by_level
from scorecard.report.labelling import labels_of
from scorecard.selection.eligibility import barred
from scorecard.wording import counted, listed

_OVERFIT_GAP = 0.1


def ranked(result: Comparison) -> list[str]:
    """Best first: by the folds if there are any, since they score every row."""
    aucs = {name: (each.cv or each.figures)["auc"] for name, each in result.metrics_by_model.items()}
    return sorted(aucs, key=lambda name: -aucs[name])


def headline(result: Comparison) -> list[str]:
    rivals = [name for name in ranked(result) if name != CARD]
    lines = [_conclusion(result, rivals), _figures(result.metrics_by_model[CARD], "The card")]
    if rivals:
        lines.append(_against_card(result.metrics_by_model[rivals[0]], f"The best challenger, {TITLES[rivals[0]]},"))
    if result.all_rows:
        lines = [*_all_rows(result.all_rows), *(f"In the sample, {line[0].lower()}{line[1:]}" for line in lines)]
    return [*lines, _features(result), *_sample(result)]


def rows_used(found: AllRows) -> str:
    return f"{found.rows:,} rows, the most that are held in memory" if found.sampled else f"all {found.rows:,} rows"


def _all_rows(found: AllRows) -> list[str]:
    card, boosting = found.metrics_by_model[CARD], found.metrics_by_model[HISTOGRAM_BOOSTING]
    assert boosting.paired
    verdict = {
        BETTER: "the card is beaten by histogram boosting by more than chance",
        WORSE: "the card beats histogram boosting by more than chance",
        UNCLEAR: "the gap between the card and histogram boosting is within chance",
    }[boosting.paired.verdict]
    return [
        f"On {rows_used(found)}, {verdict}.",
        f"{_figures(card, 'There the card')} {_against_card(boosting, TITLES[HISTOGRAM_BOOSTING])}",
    ]


def _conclusion(result: Comparison, rivals: list[str]) -> str:
    if not rivals:
        return "No challenger ran, so the card has nothing to be compared with."
    verdicts = {TITLES[name]: paired.verdict for name in rivals if (paired := result.metrics_by_model[name].paired)}
    better, worse = ([title for title, verdict in verdicts.items() if verdict == kind] for kind in (BETTER, WORSE))
    among = counted(len(rivals), "challenger")
    if better:
        return f"The card is beaten by more than chance, by {len(better)} of {among}: {listed(better, 12)}."
    beaten = f"Of {among}, the card clearly beats {listed(worse, 12) or 'none'}."
    return f"No challenger ranks risk better than the card by more than chance. {beaten}"


def _figures(model_metrics: ModelMetrics, subject: str) -> str:
    folds = f" and {model_metrics.cv['auc']:.3f} over {len(model_metrics.folds)} folds" if model_metrics.folds else ""
    return f"{subject} has an AUC of {model_metrics.figures['auc']:.3f} on the hold-out{folds}."


def _against_card(model_metrics: ModelMetrics, subject: str) -> str:
    paired = model_metrics.paired
    assert paired
    gap, where = (paired.folds, "over the folds") if paired.folds else (paired.delong, "on the hold-out")
    reach = f" (95% interval {gap.low:+.3f} to {gap.high:+.3f})" if gap.low <= gap.high else ""
    return f"{_figures(model_metrics, subject)} Against the card that is {gap.difference:+.3f} {where}{reach}."


def _features(result: Comparison) -> str:
    if not result.importances.permuted:
        return "No scikit-learn challenger ran, so there is no second opinion on the features."
    labels = labels_of(result.dataset)
    if names := [labels[str(finding.feature)] for finding in result.importances.disagreements]:
        return f"At least one challenger's importance disagrees with IV about {listed(names)}."
    return "The challengers and IV broadly agree about which features matter."


def _sample(result: Comparison) -> Iterator[str]:
    sample = result.sample
    if sample.sampled:
        full = None if result.all_rows and not result.all_rows.sampled else result.full_card_auc
        opening = "Except where more rows are named, every" if result.all_rows else "Every"
        yield (
            f"{opening} model, the card too, used a stratified sample of {len(sample.loans):,} of the "
            f"{len(result.dataset.table):,} rows, with {sample.loans.bad.sum():,} bad, weighted back "
            "to the whole (compare.sample_rows)."
            + (f" Without sampling, the card's hold-out AUC is {full:.3f}." if full else "")
        )
    if sample.own_holdout:
        yield f"The config has no hold-out, so {len(result.split.test):,} rows were set aside for this comparison."


def failures(result: Comparison) -> list[Finding]:
    return [Finding("failed", f"It failed and is left out: {why}.", name) for name, why in result.failures.items()]


def findings(result: Comparison) -> list[Finding]:
    return by_level([*failures(result), *result.findings, *result.importances.disagreements, *_remarks(result)])


def _remarks(result: Comparison) -> Iterator[Finding]:
    training, labels = result.split.training, labels_of(result.dataset)
    for group in result.redundancy.groups:
        names = listed(labels[name] for name in group)
        yield Finding("redundant", f"{names} overlap: their WOE columns correlate at {RELATED} or more.")
    last = {TITLES[name]: points[-1] for name, points in result.learning.items() if points}
    if loose := [title for title, point in last.items() if point.train_auc - point.test_auc > _OVERFIT_GAP]:
        text = f"Training AUC is over {_OVERFIT_GAP} above hold-out AUC, a sign of fitting noise, for: {listed(loose)}."
        yield Finding("overfit", text)
    reasons = {name: barred(screen, training.settings) for name, screen in training.screening.features.items()}
    if unused := [f"{labels[name]} ({reason.outcome.replace('_', ' ')})" for name, reason in reasons.items() if reason]:
        yield Finding("barred", f"No model may use {listed(unused)}.")
    keys = training.loans.split_keys
    if keys.grouped and any(result.out_of_bag.values()) and sum(keys.units()) < len(training.loans):
        yield Finding("oob_ids", "Out-of-bag figures flatter here: a tree may have drawn another row of the same id.")
