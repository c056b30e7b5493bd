"""Weight of evidence as a transformer."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from scorecard import api
from scorecard.card.coding import bin_codes
from scorecard.columns import Floats
from scorecard.data.parsing.numbers import NumberFormat
from scorecard.data.sources.base import Batch
from scorecard.data.sources.frame import FrameSource
from scorecard.errors import DataError
from scorecard.labels import name_key
from scorecard.options import ReadOptions
from scorecard.screening.screen import screen_table
from scorecard.sklearn.base import TARGET, LoanEstimator
from scorecard.wording import listed


class WoeEncoder(LoanEstimator, TransformerMixin, BaseEstimator):
    """A scikit-learn transformer that gives each column as the WOE of its screening bin. An unseen value gets 0.

    Columns that could not enter a card are dropped: dates, constants, identifiers, leaks, protected characteristics
    and those that `features` excludes.

    Parameters
    ----------
    bad : label, optional
        The bad class. By default it is the higher of two numbers, or the label that says so, such as "Bad".
    bins : int
        The most bins for a numeric column.
    features : dict, optional
        That section of the config (docs/config.md).

    Examples
    --------
    >>> X, y = loans.drop(columns="Target"), loans["Target"]
    >>> scorecard.WoeEncoder().fit_transform(X[["Purpose", "foreign_worker"]], y).shape
    (1000, 1)
    """

    def __init__(self, *, bad: Any = None, bins: int = 10, features: dict[str, Any] | None = None) -> None:
        self.bad, self.bins, self.features = bad, bins, features

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Learn each column's bins and their WOE.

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
        sections = {"features": self.features, "screening": {"bins": self.bins}}
        dataset = api.load_frame(frame, api.call_settings(TARGET, 1, None, weight, sections))
        screening = screen_table(dataset.table, None, dataset.settings)
        if not screening.permitted:
            barred = listed(f"{name} ({screen.barred})" for name, screen in screening.features.items())
            raise DataError(
                f"No column can be encoded: {barred or 'X holds only dates'}. Accept any that is fit for use, "
                "with features={NAME: {'accept': 'why'}}."
            )
        places = FrameSource(frame).positions
        names = sorted(screening.permitted, key=lambda name: places[name_key(name)])
        # The screening's sample of rows stays behind, so that a pickled encoder holds no applicant's data.
        self.screens_ = [screening.features[name] for name in names]
        self.positions_ = [places[name_key(name)] for name in names]
        self.decimal_ = dataset.decimal
        return self

    def transform(self, X: Any) -> Floats:
        """Replace each value with its WOE.

        Parameters
        ----------
        X : DataFrame or array-like

        Returns
        -------
        ndarray of shape (rows, columns kept)
        """
        check_is_fitted(self, "screens_")
        names = [screen.name for screen in self.screens_]
        reading = ReadOptions(decimal=self.decimal_, percent=names)
        number_format = NumberFormat.for_scoring(reading, reading.decimal)
        parts = [self._encoded(batch, number_format) for batch in FrameSource(self._frame(X)).batches(names)]
        return np.vstack([np.empty((0, len(names))), *parts])

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """The columns that are kept.

        Parameters
        ----------
        input_features : array-like of str, optional
            Names for all the columns of X.

        Returns
        -------
        ndarray of str
        """
        check_is_fitted(self, "screens_")
        if input_features is None:
            return np.array([screen.name for screen in self.screens_], object)
        names = np.asarray(input_features, object)
        # Worded as scikit-learn words them, since its checks look for that.
        if hasattr(self, "feature_names_in_") and not np.array_equal(names, self.feature_names_in_):
            raise DataError("input_features is not equal to feature_names_in_.")
        if len(names) != self.n_features_in_:
            raise DataError(
                f"input_features should have length equal to number of features ({self.n_features_in_}), "
                f"got {len(names)}."
            )
        return names[self.positions_]

    def _encoded(self, batch: Batch, number_format: NumberFormat) -> Floats:
        columns = []
        for screen in self.screens_:
            codes = bin_codes(screen.name, screen.bins, batch.column(screen.name), number_format)[0]
            if (strays := codes >= screen.bins.not_a_number).any():
                raise DataError(f"{screen.name} is not a number at {batch.place(int(strays.argmax()))}.")
            columns.append(screen.woe[codes])
        return np.column_stack(columns)
