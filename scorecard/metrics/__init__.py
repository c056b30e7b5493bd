"""Measures of a model's predictions, with weights and ties right.

`y` is 1 for bad, and a higher `risk` is worse. Bad is the positive class.
"""

from scorecard.metrics.calibration import brier, herfindahl, hosmer_lemeshow, jeffreys, log_loss
from scorecard.metrics.confusion import (
    Confusion,
    accuracy,
    confusion_matrix,
    error_rate,
    f1,
    f_beta,
    macro_average,
    micro_average,
    precision,
    recall,
    specificity,
)
from scorecard.metrics.ranking import auc, average_precision, break_even, gini, ks, precision_recall_curve, roc_curve
from scorecard.metrics.stability import psi
from scorecard.metrics.threshold_counts import ThresholdCounts

__all__ = [
    "Confusion",
    "ThresholdCounts",
    "accuracy",
    "auc",
    "average_precision",
    "break_even",
    "brier",
    "confusion_matrix",
    "error_rate",
    "f1",
    "f_beta",
    "gini",
    "herfindahl",
    "hosmer_lemeshow",
    "jeffreys",
    "ks",
    "log_loss",
    "macro_average",
    "micro_average",
    "precision",
    "precision_recall_curve",
    "psi",
    "recall",
    "roc_curve",
    "specificity",
]
