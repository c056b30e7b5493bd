"""scikit-learn estimators: thin wrappers over `scorecard.fit` and `scorecard.screen`."""

from typing import Any, Self

import numpy as np
import pandas as pd

from scorecard import api
from scorecard.card.coding import bin_codes
from scorecard.card.scale import factor, offset
from scorecard.columns import Floats
from scorecard.data.parsing.numbers import NumberFormat
from scorecard.data.sources.base import Batch
from scorecard.data.sources.frame import FrameSource
from scorecard.errors import DataError
from scorecard.labels import name_key
from scorecard.options import ReadOptions
from scorecard.screening.names import vocabulary
from scorecard.screening.screen import screen_table
from scorecard.wording import listed

try:
    from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin
    from sklearn.utils import ClassifierTags
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import check_consistent_length, check_is_fitted, column_or_1d, validate_data
except ModuleNotFoundError as error:
    raise ImportError(
        'This needs the sklearn extra. In the package\'s folder, run: pip install ".[sklearn]"'
    ) from error

_TARGET, _WEIGHT = "(outcome)", "(sample weight)"
_BAD_LABELS = vocabulary(
    "bad bads default defaults defaulted defaulter delinquent chargeoff chargedoff chgoff writeoff writtenoff "
    "nonperforming npl pastdue bankrupt unpaid notpaid notrepaid fraud"
)
_GOOD_LABELS = vocabulary("good goods paid repaid fullypaid paidoff paidinfull pif performing current")
# Truth values and 1 as text. "Yes" is not here: it may answer "repaid?" as well as "defaulted?".
_TRUE_FOR_FALSE = {"false": "true", "0": "1"}


class _LoanEstimator:
    """What both estimators share: the checks of X and y. Columns with no names are called x0, x1 and so on."""

    bad: Any
    n_features_in_: int

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()  # type: ignore[misc]
        tags.input_tags.allow_nan = tags.input_tags.string = tags.target_tags.required = True
        # A column that separates the classes is kept out as leakage, so toy data can score poorly.
        tags.classifier_tags = ClassifierTags(multi_class=False, poor_score=True)
        return tags

    def _frame(self, X: Any, *, reset: bool = False) -> pd.DataFrame:
        framed = isinstance(X, pd.DataFrame)
        X = validate_data(self, X, reset=reset, skip_check_array=framed, dtype=None, ensure_all_finite=False)
        names = getattr(self, "feature_names_in_", [f"x{number}" for number in range(self.n_features_in_)])
        return pd.DataFrame(X).set_axis(names, axis=1)

    def _training(self, X: Any, y: Any, sample_weight: Any) -> tuple[pd.DataFrame, str | None]:
        """The rows with their outcomes and weights, and the column of the weights if there are any."""
        frame, outcomes = self._frame(X, reset=True), column_or_1d(y, warn=True)
        check_classification_targets(outcomes)
        check_consistent_length(frame, outcomes, sample_weight)
        self.classes_ = np.unique(outcomes)
        if len(self.classes_) != 2:
            found = "one class" if len(self.classes_) == 1 else f"{len(self.classes_)} classes"
            raise DataError(f"Only binary classification is supported, and y has {found}.")
        self.bad_ = _bad_class(self.classes_) if self.bad is None else self.bad
        if self.bad_ not in self.classes_.tolist():
            raise DataError(f"bad is {self.bad_!r}, but y holds {self.classes_.tolist()}.")
        frame = frame.assign(**{_TARGET: (outcomes == self.bad_).astype(int)})
        if sample_weight is None:
            return frame, None
        frame[_WEIGHT] = column_or_1d(sample_weight, dtype=float)
        if (frame[_WEIGHT] == 0).all():
            raise DataError("Every sample weight is zero.")
        return frame, _WEIGHT


class ScorecardClassifier(_LoanEstimator, ClassifierMixin, BaseEstimator):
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
        sections["selection"] = _with(self.selection, max_features=self.max_features)
        sections["model"] = _with(self.model, method=self.method, max_bins=self.max_bins)
        self.card_ = api.fit(frame, _TARGET, 1, weight=weight, **sections)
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


class WoeEncoder(_LoanEstimator, TransformerMixin, BaseEstimator):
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
        dataset = api.load_frame(frame, api.call_settings(_TARGET, 1, None, weight, sections))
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


def _bad_class(classes: np.ndarray) -> Any:
    """A wrong guess would turn the card upside down, so labels must say which is bad."""
    if not isinstance(classes[0], str):
        return classes[1]
    spelled = ["".join(filter(str.isalnum, label.casefold())) for label in classes]
    found = [
        label
        for label, own, other in zip(classes, spelled, spelled[::-1], strict=True)
        if own in _BAD_LABELS or other in _GOOD_LABELS or _TRUE_FOR_FALSE.get(other) == own
    ]
    if len(found) == 1:
        return found[0]
    raise DataError(f"y holds {classes.tolist()}, and it is unclear which is bad. Name it with bad=.")


def _with(section: dict[str, Any] | None, **shortcuts: Any) -> dict[str, Any]:
    return (section or {}) | {key: value for key, value in shortcuts.items() if value is not None}
