"""The card against the old score, as `run` and `monitor` both report it."""

from collections.abc import Mapping
from dataclasses import asdict

import pandas as pd

from scorecard.evaluation.benchmark import SIGNIFICANT, Benchmark
from scorecard.report.columns import COUNT, RATIO
from scorecard.report.content import Section, Table
from scorecard.wording import counted

_SWAP_SETS = {
    "both_approve": "Both approve",
    "swap_in": "Swap in: only the card approves",
    "swap_out": "Swap out: only the old score approves",
    "both_decline": "Neither approves",
}
_GINI_HEADINGS = ["Gini of the card", "Gini of the old score", "difference", "95% from", "95% to"]


def _direction(found: Benchmark) -> str:
    return "safer" if found.higher_is_safer else "riskier"


def benchmark_headline(found: Benchmark, name: str) -> str:
    chance = "beyond" if found.p_value < SIGNIFICANT else "within"
    return (
        f"The card's Gini is {found.card_gini:.2f} against {found.gini:.2f} for {name} on the same loans, a difference "
        f"{chance} chance. A higher old score was taken to be {_direction(found)}."
    )


def benchmark_section(by_rows: Mapping[str, Benchmark], name: str) -> Section:
    """`by_rows` has each comparison under the name of its rows."""
    note = (
        f"A higher old score was taken to be {_direction(next(iter(by_rows.values())))}. The p-value is DeLong's, for "
        "two scores on the same loans. Bad rates are of loans alone, since a reject has no outcome."
    )
    rows = [
        (title, each.loans, each.card_gini, each.gini, each.difference, each.difference_low, each.difference_high)
        for title, each in by_rows.items()
    ]
    ginis = pd.DataFrame(rows, columns=["sample", "loans", *_GINI_HEADINGS])
    ginis["p_value"] = [each.p_value for each in by_rows.values()]
    blocks = [Table(ginis, "Ranking", formats=dict.fromkeys(_GINI_HEADINGS, RATIO) | {"loans": COUNT})]
    for title, each in by_rows.items():
        sets = pd.DataFrame([{"swap set": text} | asdict(getattr(each, key)) for key, text in _SWAP_SETS.items()])
        heading = f"{title}: each score approves {each.approval_rate:.1%}"
        blocks.append(
            Table(sets.rename(columns={"rows": "applicants"}), heading, formats={"applicants": COUNT, "loans": COUNT})
        )
        if each.without_score:
            note += f" {title}: {counted(each.without_score, 'row')} left out for want of a score."
    return Section("Benchmark", f"The card against {name}", note, blocks)
