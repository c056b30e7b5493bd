"""A comparison's `summary.json`."""

from dataclasses import asdict
from typing import Any

from scorecard.compare.all_rows import AllRows
from scorecard.compare.comparison import Comparison
from scorecard.compare.testing import ModelMetrics
from scorecard.config.model_names import HISTOGRAM_BOOSTING
from scorecard.report.compare.text import findings, headline


def compare_summary(result: Comparison) -> dict[str, Any]:
    loans, split, overlap = result.sample.loans, result.split, result.redundancy
    sample = {"rows": len(loans), "bads": loans.bad.sum(), "full_card_auc": result.full_card_auc}
    return {
        "headline": headline(result),
        "rows": len(result.dataset.table),
        "bads": result.dataset.split_keys.bad.sum(),
        "sample": sample if result.sample.sampled else None,
        "train_rows": len(split.training.loans),
        "validation_rows": len(split.validation),
        "test_rows": len(split.test),
        "folds": len(result.sample.folds),
        "costs": split.training.costs.model_dump(),
        "models": {name: _figures(each) | _single(result, name) for name, each in result.metrics_by_model.items()},
        "all_rows": result.all_rows and _all_rows(result.all_rows),
        "failed": result.failures,
        "card_tuning": result.card_tuning and asdict(result.card_tuning),
        "features": result.importances.table.to_dict("index"),
        "permuted_model": result.importances.permuted,
        "pca": {
            "explained_variance": overlap.explained.round(8).tolist(),
            "loadings": dict(zip(overlap.features, overlap.loadings.round(8).tolist(), strict=True)),
        },
        "redundant_groups": overlap.groups,
        "findings": [finding.to_dict() for finding in findings(result)],
    }


def _all_rows(found: AllRows) -> dict[str, Any]:
    models = {name: _figures(each) for name, each in found.metrics_by_model.items()}
    models[HISTOGRAM_BOOSTING]["parameters"] = found.parameters
    return {"rows": found.rows, "test_rows": found.test_rows, "sampled": found.sampled, "models": models}


def _figures(model_metrics: ModelMetrics) -> dict[str, Any]:
    found = model_metrics.figures | {"intervals": model_metrics.intervals, "cv": model_metrics.cv}
    found["fold_aucs"] = [fold["auc"] for fold in model_metrics.folds]
    if paired := model_metrics.paired:
        found["against_card"] = {
            "delong": asdict(paired.delong),
            "mcnemar": {"difference": paired.error_gap, "p_value": paired.mcnemar},
            "corrected_t": paired.folds and asdict(paired.folds),
            "adjusted_p_value": paired.adjusted,
            "verdict": paired.verdict,
        }
    return found


def _single(result: Comparison, name: str) -> dict[str, Any]:
    """What a combination does not have."""
    if not (model_result := result.model_results.get(name)):
        return {}
    parts = result.decompositions.get(name)
    return result.out_of_bag[name] | {
        "parameters": model_result.chosen,
        "tuning": [{"parameters": parameters, "validation_auc": auc} for parameters, auc in model_result.tried],
        "vote_weight": result.vote_weights.get(name),
        "learning_curve": [asdict(point) for point in result.learning[name]],
        "bias_variance": parts and asdict(parts),
    }
