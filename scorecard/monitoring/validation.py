"""New rows against the schema that a card implies."""

import numpy as np

from scorecard.card.scorer import Coded, Scorer
from scorecard.data import schema
from scorecard.data.parsing.numbers import NumberFormat, parse_numbers
from scorecard.data.sources.base import Batch


def invalid_values(batch: Batch, scorer: Scorer, coded: Coded, number_format: NumberFormat) -> schema.Failures:
    """The lines and values that cost rows their score. Only a column that has any is parsed again."""
    rules, columns, strays = {}, {}, {}
    worked = coded.worked
    for column in scorer.deriver.raw:
        name = column.name
        if worked.unreadable[name].any() or (name in worked.outside and worked.outside[name].any()):
            is_date = column.kind == "date"
            rules[name] = (
                schema.date_column() if is_date else schema.feature_column(column.min, column.max, column.special)
            )
            columns[name], strays[name] = worked.columns[name], np.flatnonzero(worked.unreadable[name])
    for item, code in zip(scorer.items, coded.codes, strict=True):
        if not item.made_from and (code >= item.bins.not_a_number).any():
            name, not_a_number = item.name, code == item.bins.not_a_number
            values = parse_numbers(batch.column(name), number_format).values
            rules[name] = schema.feature_column(item.min, item.max, item.bins.special)
            # The card is stricter than the parser: it takes 12% for a number only if training had the sign.
            columns[name], strays[name] = np.where(not_a_number, np.nan, values), np.flatnonzero(not_a_number)
    return schema.validate(batch, rules, columns, strays) if rules else {}
