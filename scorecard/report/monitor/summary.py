"""Monitoring in plain words, and as `summary.json`."""

from typing import Any

from scorecard.evaluation.drift import Shift
from scorecard.monitoring.result import Monitoring
from scorecard.report.labelling import card_labels
from scorecard.report.monitor.breakdowns import breakdowns_headline, breakdowns_summary
from scorecard.report.periods import period_table
from scorecard.wording import counted, listed


def headline(result: Monitoring) -> list[str]:
    score, rows = result.drift.score, counted(result.row_counts.rows, "row")
    moved = "No row could be scored."
    if score:
        moved = f"On {rows}, the score's PSI is {score.psi:.3f} ({score.status}) and its mean has moved by "
        moved += f"{score.points:+z.1f} points."
    labels = card_labels(result.card)
    breaches = listed(labels[shift.name] for shift in result.breaches) or "nothing"
    lines = [moved, f"Above the PSI limit of {result.max_psi:g}, and above chance: {breaches}."]
    if result.performance:
        figures = result.performance.figures
        lines.append(
            f"Gini is {figures['gini']:.2f}, against {result.development_gini:.2f} in development. The mean PD is "
            f"{figures['mean_pd']:.1%} and the bad rate {figures['bad_rate']:.1%}."
        )
    return [*lines, *breakdowns_headline(result)]


def monitor_summary(result: Monitoring) -> dict[str, Any]:
    score = result.drift.score
    return {
        "rows": result.row_counts.rows,
        "score_psi": result.score_psi,
        "score": score and _figures(score),
        "features": {shift.name: _figures(shift) for shift in result.drift.features},
        "max_psi": result.max_psi,
        "min_gini_ratio": result.min_gini_ratio,
        "max_odds_ratio": result.max_odds_ratio,
        "breaches": [shift.name for shift in result.breaches],
        "development_gini": result.development_gini,
        "metrics": result.metrics,
        "calibration": result.calibration.figures() if result.calibration else {},
        **({"back_test": result.back_test.figures()} if result.back_test else {}),
        "periods": period_table(result.periods, result.period_drift).to_dict("records"),
        **breakdowns_summary(result),
        "findings": [finding.to_dict() for finding in result.findings],
    }


def _figures(shift: Shift) -> dict[str, Any]:
    return {
        "psi": shift.psi,
        "status": shift.status,
        "psi_by_chance": shift.by_chance,
        "points_moved": shift.points,
        "rare_unseen_share": shift.rare,
        "bins": shift.table().to_dict("records"),
    }
