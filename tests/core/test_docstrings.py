"""Every public name has a docstring whose example runs."""

import doctest
import inspect

import pytest

import scorecard
from scorecard.export.check_rows import check_rows
from scorecard.export.pmml import to_pmml
from scorecard.export.sql import to_sql

NAMES = [*scorecard.__all__, "ScorecardClassifier", "ScorecardSelector", "WoeEncoder"]
PUBLIC = [getattr(scorecard, name) for name in NAMES if not name.endswith(("Error", "Warning", "metrics"))]
PUBLIC += [getattr(scorecard.metrics, name) for name in scorecard.metrics.__all__] + [to_sql, to_pmml, check_rows]


@pytest.fixture(scope="module")
def card(german):
    return scorecard.fit(german, target="Target", bad=2)


@pytest.mark.parametrize("public", PUBLIC, ids=lambda public: public.__name__)
def test_the_examples_run(public, german, card, tmp_path, monkeypatch):
    """They may use `scorecard`, `loans` (German Credit) and `card`."""
    monkeypatch.chdir(tmp_path)
    assert ">>>" in public.__doc__
    assert inspect.isclass(public) or ("Parameters" in public.__doc__ and "Returns" in public.__doc__)
    runner = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE | doctest.ELLIPSIS)
    for example in doctest.DocTestFinder().find(public, globs={"scorecard": scorecard, "loans": german, "card": card}):
        runner.run(example)
    assert runner.tries and not runner.failures
