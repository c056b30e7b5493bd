"""A card as a PMML 4.4 Scorecard."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element, indent, tostring

from scorecard import __version__
from scorecard.binning.rules import Rule
from scorecard.card.card import Card
from scorecard.card.characteristic import Characteristic
from scorecard.card.reasons import REASONS
from scorecard.card.scale import factor, offset
from scorecard.data.parsing.numbers import NumberFormat
from scorecard.errors import ConfigError
from scorecard.export.pmml_decisions import by_score, decision, reason_code, reason_fields
from scorecard.export.pmml_derived import DerivedPmml
from scorecard.export.pmml_terms import apply, category, element
from scorecard.export.values import raw_rules, unused_name
from scorecard.expressions.tree import Input
from scorecard.options import ReadOptions
from scorecard.wording import shown

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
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
        A document whose outputs are score, pd, decision, any grade, and reason_1 to reason_4.

    Examples
    --------
    >>> from scorecard.export.pmml import to_pmml
    >>> "<Scorecard" in to_pmml(card)
    True
    """
    target = unused_name("total_points", _names(card))
    own = {item.name: _data_field(item, card.reading) for item in card.characteristics if not item.made_from}
    inputs = {column.name: _input_field(column, card.reading) for column in card.scorer.deriver.raw}
    fields = [(inputs | own)[name] for name in card.columns]
    fields.append(element("DataField", name=target, optype="continuous", dataType="double"))
    root = element(
        "PMML",
        element("Header", element("Application", name="credit-scorecard", version=__version__)),
        element("DataDictionary", *fields, numberOfFields=len(fields)),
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


def _names(card: Card) -> list[str]:
    """The fields whose names are the user's."""
    return [*card.columns, *(feature.name for feature in card.steps)]


def _data_field(item: Characteristic, reading: ReadOptions) -> Element:
    """The valid numbers are the declared range, and each number with a bin of its own."""
    rules = list(raw_rules(item, reading))
    limits = {rule.when: rule.value for rule in rules if rule.bin is None and rule.when in _OPERATORS}
    ranges = [(limits.get("below"), limits.get("above"))]
    ranges += [(rule.value, rule.value) for rule in rules if rule.when == "equals"]
    return _field(item.name, item.bins.kind, ranges if limits else [], reading)


def _input_field(column: Input, reading: ReadOptions) -> Element:
    """A column that only derived features read."""
    codes = [*column.special, *NumberFormat(missing=reading.missing).missing_numbers]
    ranges = [(column.min, column.max), *((code, code) for code in codes)] if column.has_limits else []
    return _field(column.name, column.kind, ranges, reading)


def _field(name: str, kind: str, ranges: list[tuple[float | None, float | None]], reading: ReadOptions) -> Element:
    """Categories are not listed here, since that would make an unseen one invalid."""
    if kind == "categorical":
        return element("DataField", name=name, optype="categorical", dataType="string")
    valid = [element("Interval", closure="closedClosed", leftMargin=low, rightMargin=high) for low, high in ranges]
    missing = [element("Value", value=token, property="missing") for token in dict.fromkeys(("NaN", *reading.missing))]
    data_type = "date" if kind == "date" else "double"
    return element("DataField", *valid, *missing, name=name, optype="continuous", dataType=data_type)


def _model(card: Card, target: str) -> Element:
    inputs = [element("MiningField", name=name, invalidValueTreatment="returnInvalid") for name in card.columns]
    categorical = [item for item in card.characteristics if item.bins.kind == "categorical" and not item.made_from]
    labels: dict[str, str] = {}
    for item in categorical:
        labels[item.name] = unused_name(f"{item.name} (category)", [*_names(card), *labels.values()])
    derived = [_label_field(item, labels[item.name], card.reading) for item in categorical]
    steps = DerivedPmml(card)
    faults = {item.name: steps.faults(item) for item in card.scorer.items_and_rules if item.made_from}
    derived += steps.fields
    return element(
        "Scorecard",
        element("MiningSchema", *inputs, element("MiningField", name=target, usageType="target")),
        element("Output", *_outputs(card)),
        *([element("LocalTransformations", *derived)] if derived else []),
        element("Characteristics", *_characteristics(card, labels, faults)),
        modelName="scorecard",
        functionName="regression",
        initialScore=0,
        useReasonCodes="true",
        reasonCodeAlgorithm="pointsBelow",
        baselineMethod="other",
    )


def _outputs(card: Card) -> Iterator[Element]:
    names = {name: unused_name(name, _names(card)) for name in ("score", "pd", "decision", "grade", *REASONS)}
    number, text = {"optype": "continuous", "dataType": "double"}, {"optype": "categorical", "dataType": "string"}
    score = element("FieldRef", field=names["score"])
    odds = apply("exp", apply("/", apply("-", score, offset(card.pd_scale)), factor(card.pd_scale)))
    probability = apply("/", 1, apply("+", 1, odds))
    yield element("OutputField", name=names["score"], feature="predictedValue", **number)
    yield element("OutputField", probability, name=names["pd"], feature="transformedValue", **number)
    yield element("OutputField", decision(card, score), name=names["decision"], feature="transformedValue", **text)
    if grades := card.scorer.grades:
        yield element("OutputField", by_score(score, grades), name=names["grade"], feature="transformedValue", **text)
    yield from reason_fields(card, names, _names(card))


def _label_field(item: Characteristic, name: str, reading: ReadOptions) -> Element:
    label = category(item.name, [*item.bins.label_bins, *reading.missing])
    return element("DerivedField", label, name=name, optype="categorical", dataType="string")


def _characteristics(card: Card, labels: dict[str, str], faults: dict[str, str | None]) -> Iterator[Element]:
    for place, (item, baseline) in enumerate(zip(card.scorer.items, card.reason_baselines, strict=True), 1):
        codes = [wording and reason_code(card, place, wording) for wording in item.reasons or [None] * item.bins.size]
        field = labels.get(item.name, item.name)
        # A rule that leads to no score is in the DataDictionary, which makes such a value invalid.
        attributes = [
            element(
                "Attribute",
                _unless(faults.get(item.name), _predicate(field, rule)),
                partialScore=item.points[rule.bin],
                reasonCode=codes[rule.bin],
            )
            for rule in raw_rules(item, card.reading)
            if rule.bin is not None
        ]
        yield element(
            "Characteristic",
            *attributes,
            name=item.name,
            reasonCode=reason_code(card, place, item.reason),
            # Baselines have six decimals. Less a few billionths, points that equal the baseline give no reason,
            # and ties go by the card's order.
            baselineScore=round(baseline - place * _NUDGE, 9),
        )
    for knock_out in card.scorer.rules:
        # It has no points and gives no reason here. It only withholds the score where an input is out of range.
        if field_of_faults := faults[knock_out.name]:
            attribute = element("Attribute", _test(field_of_faults, "equal", 0), partialScore=0)
            yield element("Characteristic", attribute, name=knock_out.name, reasonCode=knock_out.name, baselineScore=-1)


def _unless(faults: str | None, predicate: Element) -> Element:
    """Where no attribute holds, PMML gives no score."""
    if faults is None:
        return predicate
    return element("CompoundPredicate", _test(faults, "equal", 0), predicate, booleanOperator="and")


def _predicate(field: str, rule: Rule) -> Element:
    if rule.when == "missing":
        return _test(field, "isMissing")
    if rule.when == "otherwise":
        return element("True")
    if rule.when != "in":
        return _test(field, _OPERATORS[rule.when], rule.value)
    tests = [_test(field, "equal", level) for level in rule.levels if not _fits_array(level)]
    if plain := [f'"{level}"' for level in rule.levels if _fits_array(level)]:
        array = element("Array", text=" ".join(plain), n=len(plain), type="string")
        tests.append(element("SimpleSetPredicate", array, field=field, booleanOperator="isIn"))
    return tests[0] if len(tests) == 1 else element("CompoundPredicate", *tests, booleanOperator="or")


def _fits_array(level: str) -> bool:
    """An Array has no escape for a backslash, and readers differ over its quotes and white space."""
    return bool(level) and level.isprintable() and not any(odd in level for odd in ('"', "\\", "  "))


def _test(field: str, operator: str, value: str | float | None = None) -> Element:
    return element("SimplePredicate", field=field, operator=operator, value=value)
