"""Any model, card or challenger, fitted on some rows and asked about others."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier

from scorecard import metrics
from scorecard.card.card import Card
from scorecard.card.policy import Costs
from scorecard.card.scale import default_probability
from scorecard.columns import Floats, Mask
from scorecard.compare.challengers import Rows, challenger_pd, fit_challenger, fit_histogram_boosting
from scorecard.compare.encoding import Encoder, NativeEncoder
from scorecard.compare.sample import Loans
from scorecard.config.model_names import CARD, CARDS, HISTOGRAM_BOOSTING
from scorecard.config.settings import Settings
from scorecard.errors import ScorecardError
from scorecard.fitting.build import build_card
from scorecard.fitting.score_counts import ScoreCounts, costs_for
from scorecard.screening.screen import screen_table
from scorecard.selection.eligibility import barred


@dataclass(frozen=True)
class Prediction:
    """A model's view of some rows. `risk` ranks them, `pd` is for the Brier score, and `declined` is its call."""

    risk: Floats
    pd: Floats
    declined: Mask
    fitted: bool = True
    """False where the training rows gave no model."""

    @classmethod
    def of(cls, pd: Floats, costs: Costs) -> "Prediction":
        """Declines a row where approving it is expected to cost more."""
        return cls(pd, pd, pd > costs.reject_good / (costs.accept_bad + costs.reject_good))


@dataclass(frozen=True)
class Labels:
    """The outcomes, weights and costs that predictions for some rows are judged by."""

    bad: Mask
    weight: Floats
    costs: Costs

    def auc(self, prediction: Prediction) -> float:
        return float(metrics.auc(self.bad, prediction.risk, self.weight))


class Training:
    """Training rows and what every model shares of them: the screening, the permitted features and the costs."""

    def __init__(self, loans: Loans, settings: Settings) -> None:
        self.loans, self.settings = loans, settings
        self.screening = screen_table(loans.table, None, settings, sensitivity=False)
        self.permitted = sorted(name for name, each in self.screening.features.items() if not barred(each, settings))
        weight = self.screening.totals.weight
        self.bad_factor = self.screening.totals.bad_factor(settings.model.population_bad_rate)
        population = ScoreCounts(0, weight[None], weight[None]).reweighted(self.bad_factor)
        self.costs = costs_for(settings, population)
        self.weight = loans.weights(self.bad_factor)

    @cached_property
    def encoder(self) -> Encoder:
        return Encoder([self.screening.features[name] for name in self.permitted], self.loans)

    @cached_property
    def native_encoder(self) -> NativeEncoder:
        return NativeEncoder([self.screening.features[name] for name in self.permitted], self.loans)

    def encoder_for(self, model: Any) -> Encoder | NativeEncoder:
        return self.native_encoder if isinstance(model, HistGradientBoostingClassifier) else self.encoder

    def part(self, times: np.ndarray) -> "Training":
        """Some of these rows. What is barred here stays barred, though fewer or repeated rows may hide the cause."""
        kinds = {name: self.loans.kinds[name] for name in self.permitted}
        return Training(replace(self.loans.take(times), kinds=kinds), self.settings)

    def labels(self, loans: Loans) -> Labels:
        return Labels(loans.bad, loans.weights(self.bad_factor), self.costs)

    def card(self, **changes: Mapping[str, Any]) -> Card:
        """The config's card, with any changes to sections of its settings."""
        sections = {key: getattr(self.settings, key).model_copy(update=change) for key, change in changes.items()}
        return build_card(self.loans.table, self.screening, self.settings.model_copy(update=sections)).card

    def fit(
        self, name: str, parameters: Mapping[str, Any], *, final: bool = False, validation: Loans | None = None
    ) -> Any:
        """None where these rows allow no model; but the `final` fit raises, and keeps out-of-bag predictions.

        A model that can stop early does so on the `validation` rows.
        """
        if name in CARDS:
            try:
                return self.card(model={} if name == CARD else {"method": "woe"})
            except ScorecardError:
                if final:
                    raise
                return None
        if not self.permitted:
            return None
        seed = self.settings.seed
        if name == HISTOGRAM_BOOSTING:
            encoder, watched = self.native_encoder, None
            if validation:
                watched = Rows(encoder.encode(validation), validation.bad, validation.weights(self.bad_factor))
            rows = Rows(encoder.training, self.loans.bad, self.weight)
            return fit_histogram_boosting(parameters, rows, encoder.categorical, seed, watched)
        return fit_challenger(name, parameters, self.encoder.training, self.loans.bad, self.weight, seed, oob=final)

    def predict(self, model: Any, loans: Loans) -> Prediction:
        """With no model every row gets the bad rate, so that the combinations still have a member to pool."""
        if model is None:
            bad_rate = np.average(self.loans.bad, weights=self.weight)
            return replace(Prediction.of(np.full(len(loans), bad_rate), self.costs), fitted=False)
        if not isinstance(model, Card):
            return Prediction.of(challenger_pd(model, self.encoder_for(model).encode(loans)), self.costs)
        score = model.scorer.add_up(model.scorer.code_parsed(loans.chunk.column))
        return Prediction(-score.astype(float), default_probability(model.scale, score), score < model.cutoff)


def failure(error: Exception) -> str:
    """A challenger's error, on one line."""
    return " ".join(str(error).split()).rstrip(".") or type(error).__name__
