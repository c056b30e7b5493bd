"""What a validator would raise about the choice of features."""

from collections.abc import Iterator

from scorecard.evaluation.drift import SHIFTED
from scorecard.evaluation.holdout import HoldoutResult
from scorecard.evaluation.resampling import Resampled
from scorecard.findings import Finding
from scorecard.selection.eligibility import USELESS_IV

_FEW_FOLDS = 0.5


def selection_findings(run: HoldoutResult, folds: Resampled | None) -> Iterator[Finding]:
    features, settings = run.card.features, run.settings
    for name, stability in run.fit_result.choice.eligibility.stability.items():
        if stability.status != "holds":
            text = f"{stability.text} It is {'in' if name in features else 'not in'} the card."
            yield Finding("unstable", text, name, accepted=settings.feature(name).accept)
        elif name in features and stability.psi > SHIFTED:
            yield Finding("period_shifted", f"Its PSI reaches {stability.psi:.2f} in one training period.", name)
    for item in run.card.characteristics:
        if item.name in settings.forced:
            continue
        if (iv := run.screening.features[item.name].iv_train) < USELESS_IV and item.statistics:
            text = (
                f"Its IV is only {iv:.3f}, but it entered with a chi-square of {item.statistics.chi_square:,.1f} "
                "beside the other features."
            )
            yield Finding("low_iv", text, item.name)
        if folds and (share := folds.chosen.get(item.name, 0)) < _FEW_FOLDS:
            yield Finding("rarely_chosen", f"Only {share:.0%} of the folds chose it.", item.name)
