"""What a person should look at before a revised card is used."""

import math
from collections.abc import Iterator, Sequence

from scorecard.card.card import Card
from scorecard.card.policy import RULE_HOLDS, KnockOut, best_score
from scorecard.data.scoring_input import ScoringInput
from scorecard.wording import shown


def new_rules(parent: Card, card: Card) -> list[KnockOut]:
    before = {rule.expression for rule in parent.knock_outs}
    return [rule for rule in card.knock_outs if rule.expression not in before]


def rows_declined(card: Card, rules: Sequence[KnockOut], rows: ScoringInput) -> dict[str, int]:
    """For each of these rules of the card, the rows on which it holds."""
    counts = {rule.name: 0 for rule in rules}
    for batch in rows.source.batches(card.columns) if rules else ():
        for rule, codes in zip(card.knock_outs, card.scorer.code(batch, rows.number_format).rules, strict=True):
            if rule.name in counts:
                counts[rule.name] += int((codes == RULE_HOLDS).sum())
    return counts


def unknown_categories(card: Card, rules: Sequence[KnockOut]) -> Iterator[str]:
    """A rule that names a category by its label, or in another case, would never hold."""
    known = {item.name: item.bins.label_bins for item in card.characteristics if item.bins.kind == "categorical"}
    for rule in rules:
        for node in rule.feature.tree.walk():
            if node.op == "in" and node.args[0].op == "column" and (column := node.args[0].value) in known:
                for level in (level for level in node.value if level not in known[column]):
                    yield (
                        f"policy.rules.{rule.name} tests {column} for {shown(level)}, a category that the card has "
                        "not seen. Write it as the data does, and check the rule with --data."
                    )


def unreachable_cutoff(card: Card) -> Iterator[str]:
    best = best_score(card.characteristics)
    if card.cutoff > best:
        yield f"The cut-off of {card.cutoff} approves no one, since the highest possible score is {best}."


def sampled_outcomes(card: Card, mean_pd: float, bad_rate: float, title: str) -> Iterator[str]:
    """Where the training file was oversampled, a file drawn in the same way would undo the correction for it."""
    sampling = -math.log(card.baseline.bad_factor)
    gap = math.log(bad_rate / (1 - bad_rate)) - math.log(mean_pd / (1 - mean_pd))
    # Sampling of under a fifth either way can't be told from ordinary drift, and does little harm.
    if abs(sampling) > math.log(1.2) and abs(gap - sampling) < abs(gap):
        yield (
            f"The card was corrected to model.population_bad_rate, and {title} has a mix of goods and bads more like "
            "the training file's than the population's. If it was sampled too, the new PDs are wrong: give weights "
            "that restore the population's mix."
        )
