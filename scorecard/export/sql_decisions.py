"""The decision, the grade and the reasons in SQL.

Each is one expression on the table's row. A subquery in FROM would add its working columns to the table's own.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from sqlglot import ErrorLevel, exp

from scorecard.card.card import Card
from scorecard.card.policy import DECLINE, Ladder
from scorecard.card.reasons import REASONS
from scorecard.export.dialects import Dialect
from scorecard.export.sql_terms import embedded, number, text

_SCORE = "card_score"


@dataclass(frozen=True)
class _Forms:
    """How a database names a value for use in an expression, and picks from sorted texts."""

    bound: str
    """`body`, in which `name` stands for `value`."""
    sorted_at: str
    """Of the `texts` that are not NULL, in ascending order, the one at `offset` (from 0) or `place` (from 1)."""
    listed: str = "{0}"
    joined: str = ",\n"
    rest: str = "SUBSTR({0}, {1})"
    """A text from a place on."""


_IN_SUBQUERY = "(SELECT {body} FROM (SELECT {value} AS {name}) AS s)"
_LIMIT = "WHERE v IS NOT NULL ORDER BY v LIMIT 1 OFFSET {offset})"
_FETCH = "IS NOT NULL ORDER BY 1 OFFSET {offset} ROWS FETCH NEXT 1 ROWS ONLY)"
_BY_UNION = _Forms(_IN_SUBQUERY, "(SELECT v FROM ({texts}) AS r " + _LIMIT, "SELECT {0} AS v", "\nUNION ALL ")
_FORMS = {
    "sqlite": _BY_UNION,
    "mysql": _BY_UNION,
    "duckdb": _Forms("[{body} FOR {name} IN [{value}]][1]", "LIST_SORT([{texts}], 'ASC', 'NULLS LAST')[{place}]"),
    "postgres": _Forms(
        # Without OFFSET the planner would work the value out again wherever it is named.
        "(SELECT {body} FROM (SELECT {value} AS {name} OFFSET 0) AS s)",
        "(SELECT v FROM UNNEST(ARRAY[{texts}]) AS r(v) " + _LIMIT,
    ),
    "tsql": _Forms(
        _IN_SUBQUERY,
        "(SELECT v FROM (VALUES {texts}) AS r(v) WHERE v " + _FETCH,
        "({0})",
        rest="SUBSTRING({0}, {1}, 4000)",
    ),
    "oracle": _Forms(
        "(SELECT {body} FROM (SELECT {value} AS {name} FROM DUAL))",
        "(SELECT COLUMN_VALUE FROM TABLE(SYS.ODCIVARCHAR2LIST({texts})) WHERE COLUMN_VALUE " + _FETCH,
    ),
    "snowflake": _Forms(
        "CAST(GET(TRANSFORM(ARRAY_CONSTRUCT({value}), {name} INT -> {body}), 0) AS VARCHAR)",
        "CAST(GET(ARRAY_SORT(ARRAY_CONSTRUCT_COMPACT({texts})), {offset}) AS VARCHAR)",
    ),
    "bigquery": _Forms(
        "(SELECT {body} FROM UNNEST([{value}]) AS {name})", "(SELECT v FROM UNNEST([{texts}]) AS v " + _LIMIT
    ),
    "spark": _Forms("TRANSFORM(ARRAY({value}), {name} -> {body})[0]", "ARRAY_SORT(ARRAY({texts}))[{offset}]"),
}

ByBin = Callable[[int, Sequence[exp.Expression | None]], exp.Expression]
"""For a place among the characteristics and rules, and a result for each of its bins: the CASE that gives it."""


class DecisionsSql:
    """The outputs that follow from a card's `score` and its bins. Each is NULL where the score is."""

    def __init__(self, card: Card, dialect: Dialect, score: exp.Expression, by_bin: ByBin) -> None:
        self._scorer, self._dialect, self._forms, self._by_bin = card.scorer, dialect, _FORMS[dialect.name], by_bin
        self._score = self._sql(score)

    def decision(self, rules: Sequence[exp.Expression]) -> exp.Expression:
        """`rules` are the conditions that decline at any score."""
        return self._by_score(self._scorer.decisions, [(rule, DECLINE) for rule in rules])

    def grade(self, grades: Ladder) -> exp.Expression:
        return self._by_score(grades, [])

    def reasons(self) -> list[exp.Expression]:
        """A bin gives its rank among all the card's reasons and then its wording, so sorting the texts ranks them."""
        reasons = self._scorer.reasons
        width = len(str(len(reasons.wordings)))

        def texts_of(place: int, wanted: Callable[[str], bool]) -> list[str]:
            reached = {rule.bin for rule in self._scorer.items_and_rules[place].rules}
            results = [
                text(f"{len(reasons.wordings) - priority:0{width}} {reasons.wordings[priority]}", self._dialect)
                if priority and code in reached and wanted(reasons.wordings[priority])
                else None
                for code, priority in enumerate(reasons.priorities[place].tolist())
            ]
            return [self._sql(self._by_bin(place, results))] if any(results) else []

        places = range(len(reasons.priorities))
        texts = [each for place in places for each in texts_of(place, lambda wording: wording not in reasons.shared)]
        for wording, users in reasons.shared.items():
            if alike := [each for place in users for each in texts_of(place, wording.__eq__)]:
                texts.append(self._sorted_at(alike, 0))
        ranked = [self._sorted_at(texts, rank) for rank in range(min(len(texts), len(REASONS)))]
        wordings = [self._forms.rest.format(each, width + 2) for each in ranked]
        found = [f"CASE WHEN ({self._score}) IS NOT NULL THEN {wording} END" for wording in wordings]
        no_text = exp.Nullif(this=text("-", self._dialect), expression=text("-", self._dialect))
        return [*map(embedded, found), *(no_text.copy() for _ in REASONS[len(found) :])]

    def _sorted_at(self, texts: list[str], offset: int) -> str:
        listed = self._forms.joined.join(map(self._forms.listed.format, texts))
        return self._forms.sorted_at.format(texts=f"\n{listed}\n", offset=offset, place=offset + 1)

    def _by_score(self, ladder: Ladder, first: list[tuple[exp.Expression, str]]) -> exp.Expression:
        score = exp.var(_SCORE)
        steps = [(exp.GTE(this=score.copy(), expression=number(lowest)), name) for lowest, name in ladder.steps]
        branches = [exp.If(this=test, true=text(name, self._dialect)) for test, name in (*first, *steps)]
        unscored = exp.If(this=score.is_(exp.null()), true=exp.null())
        body = exp.Case(ifs=[unscored, *branches], default=text(ladder.otherwise, self._dialect))
        return embedded(self._forms.bound.format(body=self._sql(body), name=_SCORE, value=self._score))

    def _sql(self, expression: exp.Expression) -> str:
        return expression.sql(self._dialect.name, pretty=True, max_text_width=120, unsupported_level=ErrorLevel.RAISE)
