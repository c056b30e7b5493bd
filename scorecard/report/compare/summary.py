"""A comparison's `summary.json`."""

from dataclasses import asdict
from typing import Any

from scorecard.compare.comparison import Comparison
from scorecard.report.compare.text import findings, headline


def compare_summary(result: Comparison) -> dict[str, Any]:
    loans, split, overlap = result.study.loans, result.split, result.redundancy
    sample = {"rows": len(loans), "bads": loans.bad.sum(), "full_card_auc": result.full_card_auc}
    return {
        "headline": headline(result),
        "rows": len(result.dataset.book),
        "bads": result.dataset.lots.bad.sum(),
        "sample": sample if result.study.sampled else None,
        "train_rows": len(split.training.loans),
        "validation_rows": len(split.validation),
        "test_rows": len(split.test),
        "folds": len(result.study.folds),
        "costs": split.training.costs.model_dump(),
        "models": {name: _figures(result, name) | _single(result, name) for name in result.standings},
        "failed": result.failures,
        "card_tuning": result.card_tuning and asdict(result.card_tuning),
        "features": result.opinions.table.to_dict("index"),
        "permuted_model": result.opinions.permuted,
        "pca": {
            "explained_variance": overlap.explained.round(8).tolist(),
            "loadings": dict(zip(overlap.features, overlap.loadings.round(8).tolist(), strict=True)),
        },
        "redundant_groups": overlap.groups,
        "findings": [finding.to_dict() for finding in findings(result)],
    }


def _figures(result: Comparison, name: str) -> dict[str, Any]:
    standing = result.standings[name]
    found = standing.figures | {
        "intervals": standing.intervals,
        "cv": standing.cv,
        "fold_aucs": [fold["auc"] for fold in standing.folds],
    }
    if contest := standing.contest:
        found["against_card"] = {
            "delong": asdict(contest.delong),
            "mcnemar": {"difference": contest.error_gap, "p_value": contest.mcnemar},
            "corrected_t": contest.folds and asdict(contest.folds),
            "adjusted_p_value": contest.adjusted,
            "verdict": contest.verdict,
        }
    return found


def _single(result: Comparison, name: str) -> dict[str, Any]:
    """What a combination does not have."""
    if not (entry := result.entries.get(name)):
        return {}
    parts = result.decompositions.get(name)
    return result.out_of_bag[name] | {
        "parameters": entry.chosen,
        "tuning": [{"parameters": parameters, "validation_auc": auc} for parameters, auc in entry.tried],
        "vote_weight": result.vote_weights.get(name),
        "learning_curve": [asdict(point) for point in result.learning[name]],
        "bias_variance": parts and asdict(parts),
    }
