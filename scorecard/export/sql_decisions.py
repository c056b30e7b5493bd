"""The decision, the grade and the reasons in SQL."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from scorecard.card.card import Card
from scorecard.card.policy import DECLINE, Ladder
from scorecard.card.reasons import REASONS
from scorecard.export.dialects import Dialect
from scorecard.export.sql_steps import Steps, case
from scorecard.export.sql_terms import text


@dataclass(frozen=True)
class _Forms:
    """How a database picks from sorted texts."""

    sorted_at: str
    """Of the `texts` that are not NULL, in ascending order, the one at `offset` (from 0) or `place` (from 1)."""
    listed: str = "{0}"
    joined: str = ",\n    "
    rest: str = "SUBSTR({0}, {1})"
    """A text from a place on."""


_LIMIT = "WHERE v IS NOT NULL ORDER BY v LIMIT 1 OFFSET {offset})"
_FETCH = "IS NOT NULL ORDER BY 1 OFFSET {offset} ROWS FETCH NEXT 1 ROWS ONLY)"
_BY_UNION = _Forms("(SELECT v FROM ({texts}) AS r " + _LIMIT, "SELECT {0} AS v", "\n    UNION ALL ")
_FORMS = {
    "sqlite": _BY_UNION,
    "mysql": _BY_UNION,
    "duckdb": _Forms("LIST_SORT([{texts}], 'ASC', 'NULLS LAST')[{place}]"),
    "postgres": _Forms("(SELECT v FROM UNNEST(ARRAY[{texts}]) AS r(v) " + _LIMIT),
    "tsql": _Forms(
        "(SELECT v FROM (VALUES {texts}) AS r(v) WHERE v " + _FETCH, "({0})", rest="SUBSTRING({0}, {1}, 4000)"
    ),
    "oracle": _Forms("(SELECT COLUMN_VALUE FROM TABLE(SYS.ODCIVARCHAR2LIST({texts})) WHERE COLUMN_VALUE " + _FETCH),
    "snowflake": _Forms("CAST(GET(ARRAY_SORT(ARRAY_CONSTRUCT_COMPACT({texts})), {offset}) AS VARCHAR)"),
    "bigquery": _Forms("(SELECT v FROM UNNEST([{texts}]) AS v " + _LIMIT),
    "spark": _Forms("ARRAY_SORT(ARRAY({texts}))[{offset}]"),
}


class DecisionsSql:
    """The outputs that follow from the working columns `score` and `bins`. Each is NULL where the score is."""

    def __init__(self, card: Card, dialect: Dialect, steps: Steps, score: str, bins: Sequence[str]) -> None:
        self._scorer, self._dialect, self._forms = card.scorer, dialect, _FORMS[dialect.name]
        self._steps, self._score, self._bins = steps, score, bins

    def decision(self, rules: Sequence[str]) -> str:
        """`rules` are the conditions that decline at any score."""
        return self._by_score(self._scorer.decisions, [(rule, DECLINE) for rule in rules])

    def grade(self, grades: Ladder) -> str:
        return self._by_score(grades, [])

    def reasons(self) -> list[str]:
        """A bin gives its rank among all the card's reasons and then its wording, so sorting the texts ranks them."""
        reasons = self._scorer.reasons
        width = len(str(len(reasons.wordings)))

        def texts_of(place: int, wanted: Callable[[str], bool]) -> list[str]:
            results = [
                (str(code), self._text(f"{len(reasons.wordings) - priority:0{width}} {reasons.wordings[priority]}"))
                for code, priority in enumerate(reasons.priorities[place].tolist())
                if priority and wanted(reasons.wordings[priority])
            ]
            hint = f"reason {self._scorer.items_and_rules[place].name}"
            return [self._steps.named(hint, case(results, of=self._bins[place]))] if results else []

        places = range(len(reasons.priorities))
        texts = [each for place in places for each in texts_of(place, lambda wording: wording not in reasons.shared)]
        for wording, users in reasons.shared.items():
            if alike := [each for place in users for each in texts_of(place, wording.__eq__)]:
                texts.append(self._steps.named(f"reason {wording}", self._sorted_at(alike, 0)))
        ranked = [self._sorted_at(texts, rank) for rank in range(min(len(texts), len(REASONS)))]
        wordings = [self._forms.rest.format(each, width + 2) for each in ranked]
        found = [f"CASE WHEN {self._score} IS NOT NULL THEN {wording} END" for wording in wordings]
        no_text = f"NULLIF({self._text('-')}, {self._text('-')})"
        return [*found, *(no_text for _ in REASONS[len(found) :])]

    def _sorted_at(self, texts: list[str], offset: int) -> str:
        listed = self._forms.joined.join(map(self._forms.listed.format, texts))
        return self._forms.sorted_at.format(texts=f"\n    {listed}\n  ", offset=offset, place=offset + 1)

    def _by_score(self, ladder: Ladder, first: list[tuple[str, str]]) -> str:
        steps = [(f"{self._score} >= {lowest}", name) for lowest, name in ladder.steps]
        branches = [(test, self._text(name)) for test, name in (*first, *steps)]
        return case([(f"{self._score} IS NULL", "NULL"), *branches], self._text(ladder.otherwise))

    def _text(self, value: str) -> str:
        return self._steps.written(text(value, self._dialect))
