"""Measures of yes-or-no calls. Bad is the positive class, and a ratio with nothing under it is 0."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from scorecard.metrics.threshold_counts import ThresholdCounts, as_outcomes, ratio


@dataclass(frozen=True)
class Confusion:
    """A confusion matrix, with the measures that follow from it as properties. Bad is the positive class.

    Parameters
    ----------
    tn, fp, fn, tp : float or ndarray
        Weights of rows; or arrays of them, with an entry for each cut-off or bootstrap sample.

    Examples
    --------
    >>> print(scorecard.metrics.Confusion(tn=6, fp=2, fn=1, tp=1).recall)
    0.5
    """

    tn: Any
    fp: Any
    fn: Any
    tp: Any

    @classmethod
    def at(cls, counts: ThresholdCounts, threshold: Any) -> "Confusion":
        """Call bad every row whose risk is above the threshold.

        Parameters
        ----------
        counts : ThresholdCounts
        threshold : float or ndarray

        Returns
        -------
        Confusion

        Examples
        --------
        >>> counts = scorecard.metrics.ThresholdCounts.of([0, 1, 1], [0.1, 0.2, 0.8])
        >>> print(scorecard.metrics.Confusion.at(counts, 0.5).recall)
        0.5
        """
        called = np.searchsorted(-counts.risk, -np.asarray(threshold), side="left")
        good, bad = (np.cumsum(np.insert(side, 0, 0, axis=-1), axis=-1) for side in (counts.good, counts.bad))
        fp, tp = good.take(called, axis=-1), bad.take(called, axis=-1)
        return cls(good.take(-1, axis=-1) - fp, fp, bad.take(-1, axis=-1) - tp, tp)

    def __array__(self, dtype: Any = None, copy: Any = None) -> np.ndarray:
        """Rows are the truth and columns the call, good first, as in scikit-learn."""
        return np.array([[self.tn, self.fp], [self.fn, self.tp]], dtype)

    @property
    def total(self) -> Any:
        return self.tn + self.fp + self.fn + self.tp

    @property
    def accuracy(self) -> Any:
        return ratio(self.tn + self.tp, self.total)

    @property
    def error_rate(self) -> Any:
        return ratio(self.fp + self.fn, self.total)

    @property
    def precision(self) -> Any:
        return ratio(self.tp, self.tp + self.fp)

    @property
    def recall(self) -> Any:
        return ratio(self.tp, self.tp + self.fn)

    @property
    def specificity(self) -> Any:
        return ratio(self.tn, self.tn + self.fp)

    @property
    def f1(self) -> Any:
        return self.f_beta(1)

    def f_beta(self, beta: float) -> Any:
        """The weighted harmonic mean of precision and recall.

        Parameters
        ----------
        beta : float
            Recall counts this many times as much as precision.

        Returns
        -------
        float or ndarray

        Examples
        --------
        >>> print(scorecard.metrics.Confusion(tn=6, fp=2, fn=1, tp=1).f_beta(2))
        0.454...
        """
        return ratio((1 + beta**2) * self.tp, (1 + beta**2) * self.tp + beta**2 * self.fn + self.fp)

    def cost(self, accept_bad: float, reject_good: float) -> Any:
        """The expected cost of one applicant.

        Parameters
        ----------
        accept_bad, reject_good : float
            The cost of each kind of error.

        Returns
        -------
        float or ndarray

        Examples
        --------
        >>> print(scorecard.metrics.Confusion(tn=6, fp=2, fn=1, tp=1).cost(accept_bad=5, reject_good=1))
        0.7
        """
        return ratio(accept_bad * self.fn + reject_good * self.fp, self.total)


def confusion_matrix(y: ArrayLike, called_bad: ArrayLike, weight: ArrayLike | None = None) -> Confusion:
    """Count the rows by outcome and by call.

    Parameters
    ----------
    y : array-like
        1 for bad and 0 for good.
    called_bad : array-like
        1 where the model calls the row bad.
    weight : array-like, optional
        Sample weights.

    Returns
    -------
    Confusion

    Examples
    --------
    >>> print(scorecard.metrics.confusion_matrix([0, 0, 1, 1], [0, 1, 1, 1]).tp)
    2.0
    """
    return Confusion.at(ThresholdCounts.of(y, as_outcomes(called_bad, "the calls"), weight), 0.5)


def accuracy(y: ArrayLike, called_bad: ArrayLike, weight: ArrayLike | None = None) -> float:
    """The share of rows that are called right.

    Parameters
    ----------
    y : array-like
        1 for bad and 0 for good.
    called_bad : array-like
        1 where the model calls the row bad.
    weight : array-like, optional
        Sample weights.

    Returns
    -------
    float

    Examples
    --------
    >>> print(scorecard.metrics.accuracy([0, 0, 1, 1], [0, 1, 1, 1]))
    0.75
    """
    return confusion_matrix(y, called_bad, weight).accuracy


def error_rate(y: ArrayLike, called_bad: ArrayLike, weight: ArrayLike | None = None) -> float:
    """The share of rows that are called wrong.

    Parameters
    ----------
    y : array-like
        1 for bad and 0 for good.
    called_bad : array-like
        1 where the model calls the row bad.
    weight : array-like, optional
        Sample weights.

    Returns
    -------
    float

    Examples
    --------
    >>> print(scorecard.metrics.error_rate([0, 0, 1, 1], [0, 1, 1, 1]))
    0.25
    """
    return confusion_matrix(y, called_bad, weight).error_rate


def precision(y: ArrayLike, called_bad: ArrayLike, weight: ArrayLike | None = None) -> float:
    """The share of the rows called bad that are bad.

    Parameters
    ----------
    y : array-like
        1 for bad and 0 for good.
    called_bad : array-like
        1 where the model calls the row bad.
    weight : array-like, optional
        Sample weights.

    Returns
    -------
    float

    Examples
    --------
    >>> print(scorecard.metrics.precision([0, 0, 1, 1], [0, 1, 1, 1]))
    0.666...
    """
    return confusion_matrix(y, called_bad, weight).precision


def recall(y: ArrayLike, called_bad: ArrayLike, weight: ArrayLike | None = None) -> float:
    """The share of the bad rows that are called bad.

    Parameters
    ----------
    y : array-like
        1 for bad and 0 for good.
    called_bad : array-like
        1 where the model calls the row bad.
    weight : array-like, optional
        Sample weights.

    Returns
    -------
    float

    Examples
    --------
    >>> print(scorecard.metrics.recall([0, 0, 1, 1], [0, 1, 1, 1]))
    1.0
    """
    return confusion_matrix(y, called_bad, weight).recall


def specificity(y: ArrayLike, called_bad: ArrayLike, weight: ArrayLike | None = None) -> float:
    """The share of the good rows that are called good.

    Parameters
    ----------
    y : array-like
        1 for bad and 0 for good.
    called_bad : array-like
        1 where the model calls the row bad.
    weight : array-like, optional
        Sample weights.

    Returns
    -------
    float

    Examples
    --------
    >>> print(scorecard.metrics.specificity([0, 0, 1, 1], [0, 1, 1, 1]))
    0.5
    """
    return confusion_matrix(y, called_bad, weight).specificity


def f1(y: ArrayLike, called_bad: ArrayLike, weight: ArrayLike | None = None) -> float:
    """The harmonic mean of precision and recall.

    Parameters
    ----------
    y : array-like
        1 for bad and 0 for good.
    called_bad : array-like
        1 where the model calls the row bad.
    weight : array-like, optional
        Sample weights.

    Returns
    -------
    float

    Examples
    --------
    >>> print(scorecard.metrics.f1([0, 0, 1, 1], [0, 1, 1, 1]))
    0.8
    """
    return confusion_matrix(y, called_bad, weight).f1


def f_beta(y: ArrayLike, called_bad: ArrayLike, beta: float, weight: ArrayLike | None = None) -> float:
    """The weighted harmonic mean of precision and recall.

    Parameters
    ----------
    y : array-like
        1 for bad and 0 for good.
    called_bad : array-like
        1 where the model calls the row bad.
    beta : float
        Recall counts this many times as much as precision.
    weight : array-like, optional
        Sample weights.

    Returns
    -------
    float

    Examples
    --------
    >>> print(scorecard.metrics.f_beta([0, 0, 1, 1], [0, 1, 1, 1], beta=2))
    0.909...
    """
    return confusion_matrix(y, called_bad, weight).f_beta(beta)


def macro_average(folds: Sequence[Confusion]) -> dict[str, float]:
    """Work out each measure in each fold, then take its mean.

    Parameters
    ----------
    folds : sequence of Confusion

    Returns
    -------
    dict
        `precision`, `recall` and `f1`.

    Examples
    --------
    >>> from scorecard.metrics import Confusion
    >>> folds = [Confusion(tn=5, fp=0, fn=0, tp=1), Confusion(tn=5, fp=0, fn=3, tp=0)]
    >>> scorecard.metrics.macro_average(folds)["recall"]
    0.5
    """
    return {name: float(np.mean([getattr(fold, name) for fold in folds])) for name in ("precision", "recall", "f1")}


def micro_average(folds: Sequence[Confusion]) -> dict[str, float]:
    """Add up the folds' counts, then work out each measure.

    Parameters
    ----------
    folds : sequence of Confusion

    Returns
    -------
    dict
        `precision`, `recall` and `f1`.

    Examples
    --------
    >>> from scorecard.metrics import Confusion
    >>> folds = [Confusion(tn=5, fp=0, fn=0, tp=1), Confusion(tn=5, fp=0, fn=3, tp=0)]
    >>> scorecard.metrics.micro_average(folds)["recall"]
    0.25
    """
    return macro_average([Confusion(*np.sum([astuple(fold) for fold in folds], axis=0))])
