"""`scorecard revise`: a new policy, grades or calibration for a saved card."""

from collections.abc import Sequence
from pathlib import Path

from pipelines.folders import check_output
from pipelines.inputs import open_engine, open_scoring_input, rescoring
from pipelines.terminal import say
from scorecard.card.card import Card, load, model_file
from scorecard.config.settings import Rescoring
from scorecard.data.schema import describe_failures
from scorecard.data.scoring_input import ScoringInput
from scorecard.errors import ConfigError, DataError
from scorecard.evaluation.bands import mean_pd_test
from scorecard.evaluation.policy_review import idle_rules
from scorecard.files import real
from scorecard.monitoring import revising, revision_review
from scorecard.monitoring.counting import monitor
from scorecard.monitoring.recalibration import recalibration
from scorecard.monitoring.result import Monitoring
from scorecard.monitoring.thresholds import MAX_ODDS_RATIO, MIN_GINI_RATIO, MONITOR_MAX_PSI
from scorecard.wording import counted, listed


def revise(model: Path, data: Path | None, out: Path, changes: Sequence[str]) -> bool:
    """Whether the new card can be used with no one looking at it first."""
    parent = load(model)
    check_output(out, model_file(model), *filter(None, [data]))
    if real(out).is_dir():
        raise ConfigError(f"{out} is a folder. Give --out the name of a file, such as revised.json.")
    of_reading = [each for each in changes if each.strip().partition("=")[0].split(".")[0] in Rescoring.model_fields]
    settings = revising.revision(parent, [each for each in changes if each not in of_reading])
    card, counts, lines = revising.with_rules_and_grades(parent, settings), None, []
    new_rules = revision_review.new_rules(parent, card)
    doubts: list[str] = []
    if data or of_reading:
        title, rows, found = _read(card, data, of_reading)
        declined = revision_review.rows_declined(card, new_rules, rows)
        lines += [f"policy.rules.{name} declines {counted(each, 'row')} of {title}." for name, each in declined.items()]
        doubts += map(str, idle_rules(declined))
        counts = outcomes, _ = found.row_counts.outcomes, found.row_counts.scores
        if outcomes.weight.any():
            before, bad_rate, _ = mean_pd_test(card, outcomes)
            card = card.model_copy(update={"calibration": recalibration(outcomes, card.scale, title)})
            lines.append(
                f"Recalibrated on {title}, where the mean PD was {before:.2%} and the bad rate {bad_rate:.2%}."
            )
            doubts += revision_review.sampled_outcomes(card, before, bad_rate, title)
        elif settings.policy.approval_rate is None and (settings.policy.bad_rate is not None or not new_rules):
            raise DataError(f"{title} has no good or bad outcome in {card.target.column}, so there is nothing to fit.")
    else:
        doubts += revision_review.unknown_categories(card, new_rules)
    if revising.sets_cutoff(settings):
        card = revising.with_cutoff(card, counts)
        doubts += revision_review.unreachable_cutoff(card)
    card = revising.child_of(parent, card)
    assert card.parent
    if new := [column for column in card.columns if column not in parent.columns]:
        lines.append(f"Scoring now needs {listed(new)} too.")
    card.save(out)
    say([*lines, "No point has moved. The changes:", *(f"- {each}" for each in card.parent.changes), f"Model: {out}"])
    say(doubts, error=True)
    return not doubts


def _read(card: Card, file: Path | None, changes: Sequence[str]) -> tuple[str, ScoringInput, Monitoring]:
    """As `monitor` does, so that the card's exclusions apply."""
    data, settings, given = rescoring(card, file, changes)
    limits = {"min_gini_ratio": MIN_GINI_RATIO, "max_odds_ratio": MAX_ODDS_RATIO}
    with open_engine(settings) as engine:
        rows = open_scoring_input(card, data, settings.data, given)
        found = monitor(card, rows, engine, MONITOR_MAX_PSI, **limits)
    if found.row_counts.unscored.any():
        lines = [f"Some rows of {data.name} can't be scored, and leaving them out could bias the result."]
        raise DataError("\n".join([*lines, *describe_failures(found.failures)]))
    say((each for each in found.findings if each.code in ("other_outcomes", "exclusion_skipped")), error=True)
    return data.name, rows, found
