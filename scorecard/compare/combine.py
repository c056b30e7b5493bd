"""Ways to pool models. What they learn comes from the validation rows, and never from the outcomes being scored."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import logit
from sklearn.linear_model import LogisticRegression

from scorecard import metrics
from scorecard.binning.woe import BAD, count
from scorecard.columns import Floats, Mask
from scorecard.compare.fitting import Labels, Prediction
from scorecard.metrics.significance import mid_ranks

# A pattern of calls is believed over its number of votes once it has more rows than this.
_PRIOR_ROWS = 10


@dataclass(frozen=True)
class Panel:
    """The members' predictions for the validation rows, whose `labels` are known, and for the rows to score."""

    labels: Labels
    validation: Sequence[Prediction]
    test: Sequence[Prediction]

    @property
    def weight(self) -> Floats:
        """The validation weights with a mean of 1."""
        return self.labels.weight / self.labels.weight.mean()

    def as_pd(self, known: Floats, new: Floats) -> Floats:
        """A share of votes or a rank is no probability, so a logistic curve turns it into one."""
        curve = LogisticRegression(C=100).fit(known[:, None], self.labels.bad, self.weight)
        return curve.predict_proba(new[:, None])[:, 1]


def vote_weights(labels: Labels, members: Sequence[Prediction]) -> Floats:
    """The log-odds of each member's being right, where rows count by the cost of an error. At or below chance, 0."""
    stakes = labels.weight * np.where(labels.bad, labels.costs.accept_bad, labels.costs.reject_good)
    right = [metrics.accuracy(labels.bad, member.declined, stakes) for member in members]
    weights = logit(np.clip(right, 0.5, 0.999))
    return weights / weights.sum() if weights.any() else np.full(len(members), 1 / len(members))


def majority_vote(panel: Panel) -> Prediction:
    return _vote(panel, np.ones(len(panel.test)))


def weighted_vote(panel: Panel) -> Prediction:
    return _vote(panel, vote_weights(panel.labels, panel.validation))


def mean_probability(panel: Panel) -> Prediction:
    return Prediction.of(np.mean([member.pd for member in panel.test], axis=0), panel.labels.costs)


def borda(panel: Panel) -> Prediction:
    """Rows are ranked against the validation rows, so that no row's rank depends on what it is scored with."""
    known, new = (_mean_rank(members, panel) for members in (panel.validation, panel.test))
    pd = panel.as_pd(known, new)
    return Prediction(new, pd, Prediction.of(pd, panel.labels.costs).declined)


def bks(panel: Panel) -> Prediction:
    """The behaviour knowledge space: the bad rate of the validation rows that got the same pattern of calls."""
    bits = 2 ** np.arange(len(panel.test))  # a pattern's number has a binary digit for each member
    table = count(_calls(panel.validation) @ bits, panel.labels.bad, panel.weight, 2 ** len(bits))
    cells, prior = table[_calls(panel.test) @ bits], majority_vote(panel).pd
    return Prediction.of((cells[:, BAD] + _PRIOR_ROWS * prior) / (cells.sum(axis=1) + _PRIOR_ROWS), panel.labels.costs)


def _mean_rank(members: Sequence[Prediction], panel: Panel) -> Floats:
    rows = len(members[0].risk)
    weight = np.append(np.zeros(rows), panel.labels.weight)
    pairs = zip(members, panel.validation, strict=True)
    ranks = np.array([mid_ranks(np.append(own.risk, known.risk), weight)[:rows] for own, known in pairs])
    return ranks.mean(axis=0).round(12)


def _calls(members: Sequence[Prediction]) -> Mask:
    return np.column_stack([member.declined for member in members])


def _vote(panel: Panel, weights: Floats) -> Prediction:
    """More than half must decline, so a tie approves."""
    known, new = (np.round(_calls(each) @ weights / weights.sum(), 12) for each in (panel.validation, panel.test))
    return Prediction(new, panel.as_pd(known, new), new > 0.5)


RULES: dict[str, Callable[[Panel], Prediction]] = {
    rule.__name__: rule for rule in (majority_vote, weighted_vote, mean_probability, borda, bks)
}
