"""What the estimators share: reading X and y, and telling which class is bad."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import ClassifierTags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, column_or_1d, validate_data

from scorecard.errors import DataError
from scorecard.screening.names import vocabulary

TARGET, _WEIGHT = "(outcome)", "(sample weight)"
_BAD_LABELS = vocabulary(
    "bad bads default defaults defaulted defaulter delinquent chargeoff chargedoff chgoff writeoff writtenoff "
    "nonperforming npl pastdue bankrupt unpaid notpaid notrepaid fraud"
)
_GOOD_LABELS = vocabulary("good goods paid repaid fullypaid paidoff paidinfull pif performing current")
# Truth values and 1 as text. "Yes" is not here: it may answer "repaid?" as well as "defaulted?".
_TRUE_FOR_FALSE = {"false": "true", "0": "1"}


class LoanEstimator:
    """What the estimators share: the checks of X and y. Columns with no names are called x0, x1 and so on."""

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
        frame = frame.assign(**{TARGET: (outcomes == self.bad_).astype(int)})
        if sample_weight is None:
            return frame, None
        frame[_WEIGHT] = column_or_1d(sample_weight, dtype=float)
        if (frame[_WEIGHT] == 0).all():
            raise DataError("Every sample weight is zero.")
        return frame, _WEIGHT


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


def with_shortcuts(section: dict[str, Any] | None, **shortcuts: Any) -> dict[str, Any]:
    return (section or {}) | {key: value for key, value in shortcuts.items() if value is not None}
