"""scikit-learn estimators: thin wrappers over `scorecard.fit` and `scorecard.screen`."""

try:
    from scorecard.sklearn.classifier import ScorecardClassifier
    from scorecard.sklearn.encoder import WoeEncoder
    from scorecard.sklearn.selector import ScorecardSelector
except ModuleNotFoundError as error:
    raise ImportError(
        'This needs the sklearn extra. In the package\'s folder, run: pip install ".[sklearn]"'
    ) from error

__all__ = ["ScorecardClassifier", "ScorecardSelector", "WoeEncoder"]
