"""The look of the model document: its page, styles and footer."""

import datetime as dt
from typing import Any

from docx import Document
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml.ns import qn
from docx.shared import Cm, Pt, RGBColor

from scorecard.export.cells import GREY, NAVY, xml_safe
from scorecard.report.word.tables import CELL_STYLE, NUMBER_STYLE
from scorecard.report.word.text import element, write

NOTE_STYLE = "Note"
# Each style's size and the space before and after it, in points, and its colour.
_STYLES = {
    "Normal": (10.5, 0, 6, "000000"),
    "Title": (26, 90, 12, NAVY),
    "Subtitle": (14, 0, 24, GREY),
    "Heading 1": (16, 22, 6, NAVY),
    "Heading 2": (12.5, 14, 4, NAVY),
    "Heading 3": (10.5, 8, 3, NAVY),
    "Footer": (8, 0, 0, GREY),
    NOTE_STYLE: (9, 0, 6, GREY),
    CELL_STYLE: (8.5, 1.5, 1.5, "000000"),
    NUMBER_STYLE: (8.5, 1.5, 1.5, "000000"),
}
_LONGEST_PROPERTY = 255


def blank_document(title: str, footer: str) -> Any:
    document = Document()
    page = document.sections[0]
    page.page_width, page.page_height = Cm(21), Cm(29.7)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Cm(2)
    for name in (NOTE_STYLE, CELL_STYLE, NUMBER_STYLE):
        document.styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH).base_style = document.styles["Normal"]
    for name, (size, before, after, colour) in _STYLES.items():
        style = document.styles[name]
        style.font.name, style.font.size, style.font.color.rgb = "Calibri", Pt(size), RGBColor.from_string(colour)
        for theme in ("w:asciiTheme", "w:hAnsiTheme"):  # a theme's font would win over the name
            style.element.rPr.rFonts.attrib.pop(qn(theme), None)
        spacing = style.paragraph_format
        spacing.space_before, spacing.space_after, spacing.line_spacing = Pt(before), Pt(after), 1
    document.styles[NUMBER_STYLE].paragraph_format.alignment = WD_ALIGN_PARAGRAPH.RIGHT
    document.styles[NOTE_STYLE].paragraph_format.keep_with_next = True
    line = page.footer.paragraphs[0]
    write(line, f"{footer}, page ")
    number = element("fldSimple", instr="PAGE")
    number.append(write(line, "1")._r)
    line._p.append(number)
    about = document.core_properties
    about.title, about.author, about.comments = xml_safe(title)[:_LONGEST_PROPERTY], "credit-scorecard", ""
    about.created = about.modified = dt.datetime.now(dt.UTC)
    return document
