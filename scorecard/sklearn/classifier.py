"""The scorecard as a classifier."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from scorecard import api
from scorecard.card.scale import factor, offset
from scorecard.columns import Floats
from scorecard.errors import DataError
from scorecard.sklearn.base import TARGET, LoanEstimator, with_shortcuts


class ScorecardClassifier(LoanEstimator, ClassifierMixin, BaseEstimator):
    """A scorecard as a scikit-learn classifier.

    Parameters
    ----------
    bad : label, optional
        The bad class. By default it is the higher of two numbers, or the label that says so, such as "Bad".
    method, max_features, max_bins : optional
        Shortcuts to `model.method`, `selection.max_features` and `model.max_bins`, for grid searches.
    features, screening, selection, model, scale : dict, optional
        The sections of the config (docs/config.md).

    Attributes
    ----------
    card_ : Card
        The fitted card, with its points and its cost-based cut-off.
    classes_ : ndarray
    bad_ : label

    Examples
    --------
    >>> X, y = loans.drop(columns="Target"), loans["Target"]
    >>> scorecard.ScorecardClassifier(max_features=1).fit(X, y).card_.features
    ['Status_of_existing_checking_account']
    """

    def __init__(
        self,
        *,
        bad: Any = None,
        method: str | None = None,
        max_features: int | None = None,
        max_bins: int | None = None,
        features: dict[str, Any] | None = None,
        screening: dict[str, Any] | None = None,
        selection: dict[str, Any] | None = None,
        model: dict[str, Any] | None = None,
        scale: dict[str, Any] | None = None,
    ) -> None:
        self.bad, self.method, self.max_features, self.max_bins = bad, method, max_features, max_bins
        self.features, self.screening, self.selection = features, screening, selection
        self.model, self.scale = model, scale

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Fit a card on every row, with the warnings of `scorecard.fit`.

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
        sections: dict[str, Any] = {"features": self.features, "screening": self.screening, "scale": self.scale}
        sections["selection"] = with_shortcuts(self.selection, max_features=self.max_features)
        sections["model"] = with_shortcuts(self.model, method=self.method, max_bins=self.max_bins)
        self.card_ = api.fit(frame, TARGET, 1, weight=weight, **sections)
        return self

    def decision_function(self, X: Any) -> Floats:
        """The log-odds of `classes_[1]`.

        Parameters
        ----------
        X : DataFrame or array-like

        Returns
        -------
        ndarray of shape (rows,)
        """
        score = self._scored(X)["score"].to_numpy(float)
        of_bad = (offset(self.card_.scale) - score) / factor(self.card_.scale)
        return of_bad if self.bad_ == self.classes_[1] else -of_bad

    def predict_proba(self, X: Any) -> Floats:
        """The probability of each of `classes_`.

        Parameters
        ----------
        X : DataFrame or array-like

        Returns
        -------
        ndarray of shape (rows, 2)
        """
        risk = self._scored(X)[["pd"]].to_numpy()
        return np.where(self.classes_ == self.bad_, risk, 1 - risk)

    def predict(self, X: Any) -> np.ndarray:
        """The likelier class, as scikit-learn expects. For lending decisions use `card_.score`.

        Parameters
        ----------
        X : DataFrame or array-like

        Returns
        -------
        ndarray of shape (rows,)
        """
        likelier = self.decision_function(X) > 0
        return self.classes_[likelier.astype(int)]

    def _scored(self, X: Any) -> pd.DataFrame:
        check_is_fitted(self, "card_")
        scored = self.card_.score(self._frame(X))
        if len(failed := scored.loc[scored["score"].isna(), "flags"]):
            raise DataError(f"{len(failed):,} of the rows can't be scored. The first says: {failed.iloc[0]}.")
        return scored
