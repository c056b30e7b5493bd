"""New rows against the schema that a card implies."""

from collections.abc import Sequence

import numpy as np

from scorecard.card.scorer import Scorer
from scorecard.columns import Ints
from scorecard.data import schema
from scorecard.data.parsing.numbers import NumberFormat, parse_numbers
from scorecard.data.sources.base import Batch


def invalid_values(batch: Batch, scorer: Scorer, codes: Sequence[Ints], number_format: NumberFormat) -> schema.Failures:
    """The lines and values that cost rows their score. Only a column that has any is parsed again."""
    rules, columns, strays = {}, {}, {}
    for item, code in zip(scorer.items, codes, strict=True):
        if (code >= item.bins.not_a_number).any():
            name, not_a_number = item.name, code == item.bins.not_a_number
            values = parse_numbers(batch.column(name), number_format).values
            rules[name] = schema.feature_column(item.min, item.max, item.bins.special)
            # The card is stricter than the parser: it takes 12% for a number only if training had the sign.
            columns[name], strays[name] = np.where(not_a_number, np.nan, values), np.flatnonzero(not_a_number)
    return schema.validate(batch, rules, columns, strays) if rules else {}
