"""The decision, the grade and the reasons in PMML."""

from collections.abc import Iterator, Mapping, Sequence
from xml.etree.ElementTree import Element

from scorecard.card.card import Card
from scorecard.card.policy import DECLINE, KnockOut, Ladder
from scorecard.card.reasons import REASONS
from scorecard.export.pmml_terms import apply, constant, element
from scorecard.export.values import unused_name

_TEXT = {"optype": "categorical", "dataType": "string"}


def by_score(score: Element, ladder: Ladder) -> Element:
    result = constant(ladder.otherwise)
    for lowest, name in reversed(ladder.steps):
        result = apply("if", apply("greaterOrEqual", score, lowest), name, result)
    return result


def decision(card: Card, score: Element) -> Element:
    result = by_score(score, card.scorer.decisions)
    for rule in reversed(card.knock_outs):
        result = apply("if", _holds(rule), DECLINE, result)
    return result


def reason_code(card: Card, place: int, wording: str) -> str:
    """PMML adds up the characteristics that share a code, so where any share a wording, each has its number first."""
    return wording if _has_plain_codes(card) else f"{place}: {wording}"


def reason_fields(card: Card, names: Mapping[str, str], taken: Sequence[str]) -> Iterator[Element]:
    """Each reason is the first, of the rules that hold and then PMML's own ranking, that has not yet been given."""
    if _has_plain_codes(card):
        for rank, name in enumerate(REASONS, 1):
            yield element("OutputField", name=names[name], feature="reasonCode", rank=rank, **_TEXT)
        return
    candidates = []
    for number, rule in enumerate(card.knock_outs, 1):
        candidates.append(unused_name(f"rule reason {number}", taken))
        yield _step(apply("if", _holds(rule), rule.reason, ""), candidates[-1])
    repeats = sum(len(places) - 1 for places in card.scorer.reasons.shared.values())
    for rank in range(1, min(len(card.characteristics), len(REASONS) + repeats) + 1):
        code = unused_name(f"reason code {rank}", taken)
        yield element("OutputField", name=code, feature="reasonCode", rank=rank, isFinalResult="false", **_TEXT)
        candidates.append(unused_name(f"wording {rank}", taken))
        yield _step(apply("replace", _or_empty(code), "^[0-9]+: ", ""), candidates[-1])
    for rank, name in enumerate(REASONS):
        result: list[Element] = []
        for candidate in map(_or_empty, reversed(candidates)):
            others = [constant(""), *(_or_empty(names[earlier]) for earlier in REASONS[:rank])]
            tests = [apply("notEqual", candidate, other) for other in others]
            result = [apply("if", apply("and", *tests) if rank else tests[0], candidate, *result)]
        yield element("OutputField", *result, name=names[name], feature="transformedValue", **_TEXT)


def _has_plain_codes(card: Card) -> bool:
    wordings = [{item.wording(code) for code in range(item.bins.size)} for item in card.scorer.items]
    return not card.knock_outs and sum(map(len, wordings)) == len(set().union(*wordings))


def _step(value: Element, name: str) -> Element:
    return element("OutputField", value, name=name, feature="transformedValue", isFinalResult="false", **_TEXT)


def _or_empty(field: str) -> Element:
    return element("FieldRef", field=field, mapMissingTo="")


def _holds(rule: KnockOut) -> Element:
    return apply("equal", element("FieldRef", field=rule.feature.name, mapMissingTo=0), 1)
