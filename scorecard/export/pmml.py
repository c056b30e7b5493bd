"""A card as a PMML 4.4 Scorecard."""

import re
from collections import Counter
from collections.abc import Iterator
from xml.etree.ElementTree import Element, indent, tostring

from scorecard import __version__
from scorecard.binning.rules import Rule
from scorecard.card.card import Card
from scorecard.card.characteristic import Characteristic
from scorecard.card.scale import factor, offset
from scorecard.card.scorer import APPROVE, DECLINE, REASONS
from scorecard.errors import ConfigError
from scorecard.export.values import TRUTHS, is_whole, raw_rules, unused_name
from scorecard.labels import DECIMAL_ZERO, number_label
from scorecard.options import ReadOptions
from scorecard.wording import shown

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_OUTER_BLANKS = "^[\\s\u00a0]+|[\\s\u00a0]+$"
_NUDGE = 1e-9
_OPERATORS = {"equals": "equal", "below": "lessThan", "above": "greaterThan"}


def to_pmml(card: Card) -> str:
    """Write a card as a PMML 4.4 Scorecard.

    Parameters
    ----------
    card : Card
        The card to export.

    Returns
    -------
    str
        A document whose outputs are score, pd, decision and reason_1 to reason_4.

    Examples
    --------
    >>> from scorecard.export.pmml import to_pmml
    >>> "<Scorecard" in to_pmml(card)
    True
    """
    target = unused_name("total_points", card.features)
    fields = [_data_field(item, card.reading) for item in card.characteristics]
    fields.append(_node("DataField", name=target, optype="continuous", dataType="double"))
    root = _node(
        "PMML",
        _node("Header", _node("Application", name="credit-scorecard", version=__version__)),
        _node("DataDictionary", *fields, numberOfFields=len(fields)),
        _model(card, target),
        xmlns="http://www.dmg.org/PMML-4_4",
        version="4.4",
    )
    indent(root)
    document = tostring(root, encoding="unicode")
    if found := _NOT_XML.search(document):
        raise ConfigError(
            f"PMML can't hold the control character in {shown(document[found.start() - 20 : found.end() + 20])}. "
            "Clean that name or category in the data and fit again, or export SQL."
        )
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{document}\n'


def _node(tag: str, /, *children: Element, text: str | None = None, **attributes: str | float | None) -> Element:
    given = {key: value for key, value in attributes.items() if value is not None}
    node = Element(tag, {key: value if isinstance(value, str) else _number(value) for key, value in given.items()})
    node.extend(children)
    node.text = text
    return node


def _number(value: float) -> str:
    return number_label(value).replace("inf", "INF")


def _apply(function: str, *arguments: Element | str | float) -> Element:
    return _node("Apply", *(x if isinstance(x, Element) else _constant(x) for x in arguments), function=function)


def _constant(value: str | float) -> Element:
    if isinstance(value, str):
        return _node("Constant", text=value, dataType="string")
    return _node("Constant", text=_number(value), dataType="double")


def _data_field(item: Characteristic, reading: ReadOptions) -> Element:
    """Categories are not listed here, since that would make an unseen one invalid."""
    if item.bins.kind == "categorical":
        return _node("DataField", name=item.name, optype="categorical", dataType="string")
    missing = [_node("Value", value=token, property="missing") for token in dict.fromkeys(("NaN", *reading.missing))]
    return _node(
        "DataField", *_intervals(item, reading), *missing, name=item.name, optype="continuous", dataType="double"
    )


def _intervals(item: Characteristic, reading: ReadOptions) -> list[Element]:
    """The valid numbers: the declared range, and each number with a bin of its own."""
    rules = list(raw_rules(item, reading))
    limits = {rule.when: rule.value for rule in rules if rule.bin is None and rule.when in _OPERATORS}
    if not limits:
        return []
    ranges = [(limits.get("below"), limits.get("above"))]
    ranges += [(rule.value, rule.value) for rule in rules if rule.when == "equals"]
    return [_node("Interval", closure="closedClosed", leftMargin=low, rightMargin=high) for low, high in ranges]


def _model(card: Card, target: str) -> Element:
    inputs = [_node("MiningField", name=name, invalidValueTreatment="returnInvalid") for name in card.features]
    categorical = [item for item in card.characteristics if item.bins.kind == "categorical"]
    labels: dict[str, str] = {}
    for item in categorical:
        labels[item.name] = unused_name(f"{item.name} (category)", [*card.features, *labels.values()])
    derived = [_label_field(item, labels[item.name], card.reading) for item in categorical]
    return _node(
        "Scorecard",
        _node("MiningSchema", *inputs, _node("MiningField", name=target, usageType="target")),
        _node("Output", *_outputs(card)),
        *([_node("LocalTransformations", *derived)] if derived else []),
        _node("Characteristics", *_characteristics(card, labels)),
        modelName="scorecard",
        functionName="regression",
        initialScore=0,
        useReasonCodes="true",
        reasonCodeAlgorithm="pointsBelow",
        baselineMethod="other",
    )


def _outputs(card: Card) -> Iterator[Element]:
    names = {name: unused_name(name, card.features) for name in ("score", "pd", "decision", *REASONS)}
    number, text = {"optype": "continuous", "dataType": "double"}, {"optype": "categorical", "dataType": "string"}
    score = _node("FieldRef", field=names["score"])
    odds = _apply("exp", _apply("/", _apply("-", score, offset(card.scale)), factor(card.scale)))
    probability = _apply("/", 1, _apply("+", 1, odds))
    decision = _apply("if", _apply("greaterOrEqual", score, card.cutoff), APPROVE, DECLINE)
    yield _node("OutputField", name=names["score"], feature="predictedValue", **number)
    yield _node("OutputField", probability, name=names["pd"], feature="transformedValue", **number)
    yield _node("OutputField", decision, name=names["decision"], feature="transformedValue", **text)
    for rank, name in enumerate(REASONS, 1):
        yield _node("OutputField", name=names[name], feature="reasonCode", rank=rank, **text)


def _label_field(item: Characteristic, name: str, reading: ReadOptions) -> Element:
    """Those rules of `category_label` that can matter to this characteristic."""
    levels = [*item.bins.label_bins, *reading.missing]
    raw = _node("FieldRef", field=item.name, mapMissingTo="")  # since replace may refuse a missing value
    label = _apply("replace", raw, _OUTER_BLANKS, "")
    if any(map(is_whole, levels)):
        label = _apply("replace", label, r"^(-?[0-9]+)\.0+$", "$1")
    if "0" in levels:
        label = _apply("replace", label, f"^{DECIMAL_ZERO}$", "0")
    for truth in filter(levels.__contains__, TRUTHS):
        any_case = "".join(f"[{letter.upper()}{letter.lower()}]" for letter in truth)
        label = _apply("replace", label, f"^{any_case}$", truth)
    return _node("DerivedField", label, name=name, optype="categorical", dataType="string")


def _characteristics(card: Card, labels: dict[str, str]) -> Iterator[Element]:
    uses = Counter(map(card.reason, card.characteristics))
    for place, (item, baseline) in enumerate(zip(card.characteristics, card.reason_baselines, strict=True), 1):
        field = labels.get(item.name, item.name)
        # A rule that leads to no score is in the DataDictionary, which makes such a value invalid.
        attributes = [
            _node("Attribute", _predicate(field, rule), partialScore=item.points[rule.bin])
            for rule in raw_rules(item, card.reading)
            if rule.bin is not None
        ]
        yield _node(
            "Characteristic",
            *attributes,
            name=item.name,
            # PMML adds up the characteristics that share a code, so one above its average would hide one below.
            reasonCode=card.reason(item) if uses[card.reason(item)] == 1 else f"{card.reason(item)} ({item.name})",
            # Baselines have six decimals. Less a few billionths, points that equal the baseline give no reason,
            # and ties go by the card's order.
            baselineScore=round(baseline - place * _NUDGE, 9),
        )


def _predicate(field: str, rule: Rule) -> Element:
    if rule.when == "missing":
        return _test(field, "isMissing")
    if rule.when == "otherwise":
        return _node("True")
    if rule.when != "in":
        return _test(field, _OPERATORS[rule.when], rule.value)
    tests = [_test(field, "equal", level) for level in rule.levels if not _fits_array(level)]
    if plain := [f'"{level}"' for level in rule.levels if _fits_array(level)]:
        array = _node("Array", text=" ".join(plain), n=len(plain), type="string")
        tests.append(_node("SimpleSetPredicate", array, field=field, booleanOperator="isIn"))
    return tests[0] if len(tests) == 1 else _node("CompoundPredicate", *tests, booleanOperator="or")


def _fits_array(level: str) -> bool:
    """An Array has no escape for a backslash, and readers differ over its quotes and white space."""
    return bool(level) and level.isprintable() and not any(odd in level for odd in ('"', "\\", "  "))


def _test(field: str, operator: str, value: str | float | None = None) -> Element:
    return _node("SimplePredicate", field=field, operator=operator, value=value)
