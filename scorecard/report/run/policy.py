"""The policy in a run's report: how the cut-off was chosen, the decisions, the gains and the strategy curve."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from scorecard.card.policy import Policy
from scorecard.evaluation.cutoffs import cutoff_table, decision_table, gains_table, rule_table
from scorecard.evaluation.holdout import HoldoutResult
from scorecard.fitting.cutoff import break_even_cutoff
from scorecard.report.columns import COUNT, PERCENT, TENTHS
from scorecard.report.content import LineChart, Section, Table

_GAINS = {
    "band": ("score band", "General"),
    "odds": ("odds", TENTHS),
    "cumulative_rows": ("cumulative rows", PERCENT),
    "cumulative_good": ("cumulative goods", PERCENT),
    "cumulative_bad": ("cumulative bads", PERCENT),
    "cumulative_odds": ("cumulative odds", TENTHS),
    "lift": ("lift", "0.00"),
}
_APPROVAL_RATES = [tenths / 10 for tenths in range(1, 11)]
_INFERRED = "with inferred outcomes, train"


def how_chosen(run: HoldoutResult) -> str:
    """What is said of the cut-off, after its name."""
    card, policy = run.card, run.card.policy or Policy()
    assert card.costs
    if policy.cutoff is not None:
        return "is set in policy.cutoff"
    if policy.approval_rate is not None:
        return f"is the highest that approves {policy.approval_rate:.1%} or more of the training applicants"
    if policy.bad_rate is not None:
        return f"is the lowest that keeps the bad rate of the approved to {policy.bad_rate:.2%} on train"
    if not run.settings.evaluation.costs:
        return "has the lowest expected cost on train"
    implied = break_even_cutoff(card.costs, card.scale)
    if card.cutoff == implied:
        return "is where the PD breaks even, and no other costs less on train beyond chance"
    return f"costs less on train, beyond chance, than {implied}, where the PD breaks even"


def policy_sections(run: HoldoutResult) -> Iterator[Section]:
    card, (side, judged) = run.card, run.judged
    if not card.policy:
        return
    note = f"The cut-off of {card.cutoff} {how_chosen(run)}."
    if card.policy.refer:
        note += f" Scores from {card.cutoff - card.policy.refer} to {card.cutoff - 1} are referred."
    note += f" Figures are on {side} rows."
    if run.dataset.table.rejects:
        note += " Shares and approval rates are of all applicants; counts and bad rates are of loans alone."
    blocks = [Table(decision_table(card, judged.counts))]
    if card.knock_outs:
        blocks.append(Table(_rules(run), "Knock-out rules, each on its own", formats={"rows": COUNT}))
    gains = gains_table(card, judged.counts).rename(columns={key: title for key, (title, _) in _GAINS.items()})
    heading = "Gains, from the best score down; lift is the bad rate from a band down, over that of all"
    blocks += [Table(gains, heading, formats=dict(_GAINS.values())), _strategy(run)]
    yield Section("Policy", "What the policy approves", note, blocks)


def policy_summary(run: HoldoutResult) -> dict[str, Any]:
    """The keys that a policy and grades add to `summary.json`."""
    card, counts, summary = run.card, run.judged[1].counts, {}
    if card.policy:
        summary["policy"] = card.policy.model_dump(exclude={"rules"}, exclude_none=True) | {
            "cutoff": card.cutoff,
            "decisions": _by_name(decision_table(card, counts), "decision"),
            "rules": _by_name(_rules(run), "rule") if card.knock_outs else {},
            "gains": gains_table(card, counts).to_dict("records"),
        }
    return summary | ({"back_test": run.back_test.figures()} if run.back_test else {})


def _by_name(table: pd.DataFrame, key: str) -> dict[Any, Any]:
    return table.set_index(key).to_dict("index")


def _rules(run: HoldoutResult) -> pd.DataFrame:
    return rule_table(run.card, run.tables[run.judged[0]])


def _strategy(run: HoldoutResult) -> Table:
    card, fitted, rates = run.card, run.fit_result, ["approved_bad_rate"]
    frame = cutoff_table(card, run.judged[1].counts)[["cutoff", "approval_rate", *rates]]
    if fitted.inferred:
        everyone = fitted.scores + fitted.inferred
        frame[_INFERRED] = cutoff_table(card, everyone, frame["cutoff"].to_numpy())["approved_bad_rate"]
        rates.append(_INFERRED)
    frame = frame.dropna(subset="approved_bad_rate")[::-1]
    # The Cut-offs sheet has every score. Here the rows are spread evenly over approval rates.
    nearest = [(frame["approval_rate"] - rate).abs().idxmin() for rate in _APPROVAL_RATES if len(frame)]
    frame = frame[frame.index.isin(nearest) | (frame["cutoff"] == card.cutoff)]
    chart = LineChart("Bad rate among the approved, by approval rate", "approval_rate", rates, "0.0%")
    marked = (frame["cutoff"] == card.cutoff).tolist()
    return Table(frame, "Strategy curve", formats={_INFERRED: PERCENT}, marked=marked, charts=[chart])
