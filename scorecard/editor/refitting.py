"""The library's own steps for an edited config, less those that no edit changes: reading, the split and screening."""

from dataclasses import replace

from scorecard.config.settings import Config, Settings
from scorecard.data.load import Dataset
from scorecard.data.train_test import TRAIN
from scorecard.evaluation.candidates import CandidateEvidence, candidate_evidence
from scorecard.evaluation.gates import check_gates
from scorecard.evaluation.holdout import HoldoutResult, evaluated, fit_and_test
from scorecard.evaluation.resampling import Progress
from scorecard.evaluation.review import review
from scorecard.findings import Finding, by_level
from scorecard.fitting.build import card_from
from scorecard.fitting.choice import choose, one_thread
from scorecard.fitting.problem import Eligibility


def first_fit(dataset: Dataset, config: Config, progress: Progress) -> HoldoutResult:
    return fit_and_test(_under(dataset, config), progress, sensitivity=False)


def refit(last: HoldoutResult, config: Config) -> HoldoutResult:
    dataset, screening = _under(last.dataset, config), last.screening
    settings, train = dataset.settings, last.samples[TRAIN].table
    if settings.model_copy(update={"policy": last.settings.policy}) == last.settings:
        return evaluated(
            dataset, last.samples, screening, card_from(last.fit_result.choice, train, screening, settings)
        )
    if _is_frozen(config):  # no other feature can enter, so the fit need not look at them
        kept = set(settings.forced)
        screening = replace(
            screening, features={name: each for name, each in screening.features.items() if name in kept}
        )
    known = last.fit_result.choice.eligibility
    with one_thread():
        fitted = card_from(choose(train, screening, settings, known), train, screening, settings)
    # The other features' stability is as it was, and is still among the findings.
    eligibility = fitted.choice.eligibility
    choice = replace(fitted.choice, eligibility=replace(eligibility, stability=known.stability | eligibility.stability))
    return evaluated(dataset, last.samples, last.screening, replace(fitted, choice=choice))


def findings(run: HoldoutResult) -> list[Finding]:
    """All that need no folds and no earlier run."""
    failed = [Finding("gate_failed", str(gate)) for gate in check_gates(run) if not gate.passed]
    return by_level([*failed, *review(run, None, None)], run.settings.accept)


def evidence(run: HoldoutResult) -> CandidateEvidence:
    """On every candidate beside this card, also where freezing kept them from the fit."""
    settings, train = run.settings, run.samples[TRAIN].table
    if not _is_frozen(settings):
        return candidate_evidence(run)
    features = {name: each.model_copy(update={"frozen": False}) for name, each in settings.features.items()}
    selection = settings.selection.model_copy(update={"force": settings.forced})
    thawed = settings.model_copy(update={"features": features, "selection": selection})
    eligibility = Eligibility.of(train, run.screening, thawed)
    columns = eligibility.columns(train, run.screening, thawed)
    choice = replace(run.fit_result.choice, eligibility=eligibility, columns=columns)
    return candidate_evidence(replace(run, fit_result=replace(run.fit_result, choice=choice)))


def _is_frozen(settings: Settings) -> bool:
    return any(feature.frozen for feature in settings.features.values())


def _under(dataset: Dataset, config: Config) -> Dataset:
    """With no resampling, which has no part in the card."""
    evaluation = config.evaluation.model_copy(update={"folds": 0, "bootstrap": 0, "refits": 0})
    return replace(dataset, plan=replace(dataset.plan, settings=config.model_copy(update={"evaluation": evaluation})))
