"""The search for features as a selector."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils.validation import check_is_fitted

from scorecard import api
from scorecard.columns import Mask
from scorecard.labels import name_key
from scorecard.sklearn.base import TARGET, LoanEstimator, with_shortcuts


class ScorecardSelector(LoanEstimator, SelectorMixin, BaseEstimator):
    """A scikit-learn selector that keeps the columns that a scorecard would use, with their values as they are.

    Parameters
    ----------
    bad : label, optional
        The bad class. By default it is the higher of two numbers, or the label that says so, such as "Bad".
    max_features : int, optional
        A shortcut to `selection.max_features`, for grid searches.
    features, screening, selection, model : dict, optional
        The sections of the config (docs/config.md).

    Attributes
    ----------
    support_ : ndarray of bool
        Which columns of X are kept.

    Examples
    --------
    >>> X, y = loans.drop(columns="Target"), loans["Target"]
    >>> scorecard.ScorecardSelector(max_features=1).fit(X, y).get_feature_names_out().tolist()
    ['Status_of_existing_checking_account']
    """

    def __init__(
        self,
        *,
        bad: Any = None,
        max_features: int | None = None,
        features: dict[str, Any] | None = None,
        screening: dict[str, Any] | None = None,
        selection: dict[str, Any] | None = None,
        model: dict[str, Any] | None = None,
    ) -> None:
        self.bad, self.max_features = bad, max_features
        self.features, self.screening, self.selection, self.model = features, screening, selection, model

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Choose the columns, with the warnings of `scorecard.fit`.

        Parameters
        ----------
        X : DataFrame or array-like
            A row for each loan. Text and missing values are allowed.
        y : array-like
            The outcomes, of two classes.
        sample_weight : array-like, optional

        Returns
        -------
        self
        """
        frame, weight = self._training(X, y, sample_weight)
        sections: dict[str, Any] = {"features": self.features, "screening": self.screening, "model": self.model}
        sections["selection"] = with_shortcuts(self.selection, max_features=self.max_features)
        chosen = set(map(name_key, api.fit(frame, TARGET, 1, weight=weight, **sections).features))
        self.support_ = np.array([name_key(name) in chosen for name in frame.columns[: self.n_features_in_]])
        return self

    def _get_support_mask(self) -> Mask:
        check_is_fitted(self, "support_")
        return self.support_
