"""Elements, constants and function calls of PMML."""

from collections.abc import Sequence
from xml.etree.ElementTree import Element

from scorecard.export.values import TRUTHS, is_whole
from scorecard.labels import DECIMAL_ZERO, number_label

_OUTER_BLANKS = "^[\\s\u00a0]+|[\\s\u00a0]+$"


def element(tag: str, /, *children: Element, text: str | None = None, **attributes: str | float | None) -> Element:
    given = {key: value for key, value in attributes.items() if value is not None}
    node = Element(tag, {key: value if isinstance(value, str) else _number(value) for key, value in given.items()})
    node.extend(children)
    node.text = text
    return node


def _number(value: float) -> str:
    return number_label(value).replace("inf", "INF")


def apply(function: str, *arguments: Element | str | float) -> Element:
    return element("Apply", *(x if isinstance(x, Element) else constant(x) for x in arguments), function=function)


def constant(value: str | float) -> Element:
    if isinstance(value, str):
        return element("Constant", text=value, dataType="string")
    return element("Constant", text=_number(value), dataType="double")


def category(field: str, levels: Sequence[str]) -> Element:
    """A field after those rules of `category_label` that can matter to these levels. No value is the empty text."""
    raw = element("FieldRef", field=field, mapMissingTo="")  # since replace may refuse a missing value
    label = apply("replace", raw, _OUTER_BLANKS, "")
    if any(map(is_whole, levels)):
        label = apply("replace", label, r"^(-?[0-9]+)\.0+$", "$1")
    if "0" in levels:
        label = apply("replace", label, f"^{DECIMAL_ZERO}$", "0")
    for truth in filter(levels.__contains__, TRUTHS):
        any_case = "".join(f"[{letter.upper()}{letter.lower()}]" for letter in truth)
        label = apply("replace", label, f"^{any_case}$", truth)
    return label
