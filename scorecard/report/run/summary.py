"""A run in plain words, and as `summary.json`."""

from dataclasses import asdict
from typing import Any

from scorecard.evaluation.holdout import HoldoutResult
from scorecard.evaluation.result import RunResult
from scorecard.report.run import tables
from scorecard.report.run.breakdowns import breakdowns_headline, breakdowns_summary
from scorecard.report.run.policy import policy_summary
from scorecard.report.run.rejects import rejects_headline, rejects_summary
from scorecard.report.run.samples import out_of_time_headline
from scorecard.screening.feature import FeatureScreen
from scorecard.wording import counted


def headline(result: RunResult) -> list[str]:
    run, (side, judged) = result.development, result.development.judged
    figures, card = judged.figures, run.card
    rows = f"{run.test.row_counts.rows:,} test rows that it had not seen" if run.test else "its own training rows"
    interval = " (95% interval {:.2f} to {:.2f})".format(*judged.intervals["gini"]) if judged.intervals else ""
    folds = ""
    if result.folds:
        folds = f" {len(result.folds.refits)}-fold cross-validation gives {result.folds.mean['gini']:.2f}."
    return [
        f"The card uses {len(card.features)} of {counted(len(run.screening.features), 'candidate feature')} and was "
        f"built on {card.baseline.rows:,} of {counted(len(run.dataset.table), 'row')}.",
        f"On {rows}, its Gini is {figures['gini']:.2f}{interval} and its AUC {figures['auc']:.2f}.{folds}",
        *out_of_time_headline(run),
        *_decisions(run, side, figures),
        *breakdowns_headline(run),
    ]


def _decisions(run: HoldoutResult, side: str, figures: dict[str, float]) -> list[str]:
    approves = f"At the cut-off of {run.card.cutoff} it approves {figures['approval_rate']:.0%} of the {side}"
    if run.tables[side].rejects:
        return [
            f"{approves} applicants, rejects included. The loans among them have a bad rate of "
            f"{figures['approved_bad_rate']:.1%}, against {figures['bad_rate']:.1%} for all {side} loans.",
            *rejects_headline(run),
        ]
    approved = f", with a bad rate of {figures['approved_bad_rate']:.1%}" if figures["approval_rate"] else ""
    return [f"{approves} rows{approved}; approving all would give {figures['bad_rate']:.1%}.", *rejects_headline(run)]


def run_summary(result: RunResult) -> dict[str, Any]:
    run, selection = result.development, result.selection
    evidence = selection.astype(object).where(selection.notna(), None).to_dict("index")
    return {
        "rows": len(run.dataset.table),
        "bads": int(run.dataset.split_keys.bad.sum()),
        "train_rows": run.card.baseline.rows,
        "test_rows": run.test.row_counts.rows if run.test else 0,
        "test_rows_hash": run.dataset.split_keys.take(run.in_test).fingerprint(),
        "left_out": run.dataset.left_out,
        "exclusions": {name: taken.rows for name, taken in run.dataset.waterfall.exclusions.items()},
        "rejects": rejects_summary(result),
        "method": run.card.method,
        "selected": run.card.features,
        "cutoff": run.card.cutoff,
        **policy_summary(run),
        "features": {name: _screened(screen) | evidence[name] for name, screen in run.screening.features.items()},
        "selection_path": [asdict(size) for size in result.sizes],
        "enough_features": result.enough_features,
        "metrics": result.metrics,
        "calibration": run.calibration.figures(),
        "periods": tables.periods(run).to_dict("records"),
        **breakdowns_summary(result),
        "overrides": tables.override_records(result),
        "gates": [asdict(gate) for gate in result.gates],
        "findings": [finding.to_dict() for finding in result.findings],
    }


def _screened(screen: FeatureScreen) -> dict[str, Any]:
    return {
        "type": screen.bins.kind,
        "iv": screen.iv,
        "iv_train": screen.iv_train,
        "iv_test": screen.iv_test,
        "iv_by_bins": screen.iv_by_bins,
        "band": screen.band,
        "flags": [flag.code for flag in screen.flags],
        "chosen_in_folds": None,
    }
