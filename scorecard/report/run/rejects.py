"""What a run's report says of its rejects. A config with none gets none of it."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from scorecard.evaluation.holdout import HoldoutResult
from scorecard.evaluation.rejects import FactorEffect, approval_rate, inferred_bad_rate
from scorecard.evaluation.result import RunResult
from scorecard.report.columns import COUNT
from scorecard.report.content import Section, Table
from scorecard.wording import counted

_METHODS = {"fuzzy": "fuzzy augmentation", "parcelling": "parcelling"}


def rejects_headline(run: HoldoutResult) -> list[str]:
    if not (settings := run.settings.rejects) or not (rejects := run.dataset.table.rejects):
        return []
    declined = counted(len(rejects), "reject")
    if (rate := inferred_bad_rate(run.fit_result)) is None:
        return [f"No outcome is inferred for the {declined}."]
    return [
        f"At {settings.odds_factor:g} times the odds of bad, the {declined} get an inferred bad rate of {rate:.1%}. "
        "It shapes the points and the cut-off, and enters no test figure."
    ]


def rejects_summary(result: RunResult) -> dict[str, Any] | None:
    run = result.development
    if not run.settings.rejects:
        return None
    return {
        "rows": len(run.dataset.table.rejects or ()),
        "inferred_bad_rate": inferred_bad_rate(run.fit_result),
        "approval_rate": approval_rate(run),
        "factors": [_figures(effect) for effect in result.factors],
    }


def _figures(effect: FactorEffect) -> dict[str, Any]:
    return {
        "odds_factor": effect.odds_factor,
        "inferred_bad_rate": effect.inferred_bad_rate,
        "approval_rate": effect.approval_rate,
        "cutoff": effect.card.cutoff,
        "gini": effect.gini,
    }


def rejects_sections(result: RunResult) -> Iterator[Section]:
    settings, card = result.development.settings.rejects, result.card
    if not settings or not result.factors:
        return
    note = (
        f"By {_METHODS[settings.method]}, a reject has {settings.odds_factor:g} times the odds of bad of a loan with "
        f"the same score. No data can check that factor. Approval rates are of all training applicants at "
        f"{card.cutoff}; Gini is on test loans, so it can't show which factor is right."
    )
    names = [f"Factor {each.odds_factor:g}" if each.odds_factor else "No inference" for each in result.factors]
    figures = pd.DataFrame(map(_figures, result.factors)).assign(odds_factor=names).dropna(axis=1, how="all")
    headings = {"odds_factor": "card", "inferred_bad_rate": "inferred bad rate", "cutoff": "its own cut-off"}
    chosen = [each.odds_factor == settings.odds_factor for each in result.factors]
    formats = {"inferred bad rate": "0.0%", "its own cut-off": "0"}
    blocks = [
        Table(figures.rename(columns=headings), "How the card moves with the factor", formats=formats, marked=chosen),
        Table(_points(result, names), "Points", formats=dict.fromkeys(names, "0") | {"loans": COUNT, "rejects": COUNT}),
    ]
    yield Section("Rejects", "Reject inference", note, blocks, portrait=True)


def _points(result: RunResult, names: list[str]) -> pd.DataFrame:
    """Each bin that has any training applicants."""
    applicants, parts = result.card.baseline.applicants, []
    assert applicants
    for place, item in enumerate(result.card.characteristics):
        loans = item.counts.sum(axis=1)
        counts = {"loans": loans, "rejects": (applicants.bins[place] - loans).round(4)}
        points = {
            name: effect.card.characteristics[place].points for name, effect in zip(names, result.factors, strict=True)
        }
        part = pd.DataFrame({"characteristic": item.name, "bin": item.bins.labels, **counts, **points})
        parts.append(part[part["loans"] + part["rejects"] > 0])
    return pd.concat(parts, ignore_index=True)
