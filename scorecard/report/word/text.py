"""Putting text and colour into a Word file safely."""

from typing import Any

from docx.enum.text import WD_COLOR_INDEX
from docx.oxml import OxmlElement
from docx.oxml.ns import qn

from scorecard.export.cells import xml_safe
from scorecard.report.content import TO_FILL_IN


def write(paragraph: Any, text: str) -> Any:
    """Adds plain text, which Word never reads as markup or a field, and returns its run."""
    run = paragraph.add_run(xml_safe(text))
    if text.startswith(TO_FILL_IN):
        run.font.highlight_color = WD_COLOR_INDEX.YELLOW
    return run


def element(tag: str, **attributes: object) -> Any:
    """For what python-docx has no method for."""
    return OxmlElement(f"w:{tag}", {qn(f"w:{name}"): str(value) for name, value in attributes.items()})


def shading(colour: str) -> Any:
    return element("shd", val="clear", color="auto", fill=colour)
