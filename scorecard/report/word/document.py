"""The model document as a Word file: a cover, and a chapter for each topic."""

import io
from pathlib import Path
from typing import Any

from docx.image.exceptions import InvalidImageStreamError, UnexpectedEndOfFileError, UnrecognizedImageError
from docx.shared import Pt

from scorecard.errors import ConfigError
from scorecard.export.cells import xml_safe
from scorecard.report.content import ModelDocument, Panel, Section, Table, Text, Topic
from scorecard.report.plots.charts import chart_plot
from scorecard.report.plots.renderer import render
from scorecard.report.word.styles import NOTE_STYLE, blank_document
from scorecard.report.word.tables import PAGE_POINTS, add_table
from scorecard.report.word.text import element, shading, write

# One scale for all plots, so that their text has one size, unless the page is too small for it.
_PICTURE_SCALE, _TALLEST_POINTS = 0.7, 620
# What follows a paragraph's shading in Word's schema, of the properties set here.
_AFTER_SHADING = ("w:spacing", "w:ind", "w:jc")


def write_document(content: ModelDocument, run: str, plots: Path, path: Path) -> None:
    """`run` is the name of the run, and `plots` its folder of pictures."""
    document = blank_document(content.title, f"Model document for run {run}")
    titles = {topic: f"{number}. {topic.value}" for number, topic in enumerate(Topic, 1)}
    _cover(document, content, run, titles)
    for place, (topic, title) in enumerate(titles.items()):
        heading = _paragraph(document, title, "Heading 1")
        heading.paragraph_format.page_break_before = topic is Topic.SUMMARY
        heading._p.extend([element("bookmarkStart", id=place, name=topic.name), element("bookmarkEnd", id=place)])
        for section in content.sections:
            if section.topic is topic:
                _section(document, section, plots)
    document.save(str(path))


def _paragraph(document: Any, text: str, style: str | None = None) -> Any:
    paragraph = document.add_paragraph(style=style)
    write(paragraph, text)
    return paragraph


def _cover(document: Any, content: ModelDocument, run: str, chapters: dict[Topic, str]) -> None:
    _paragraph(document, content.title, "Title")
    _paragraph(document, "Model document", "Subtitle")
    for name, text in {**content.facts, "Run": run}.items():
        line = document.add_paragraph()
        write(line, f"{name}: ").bold = True
        write(line, text)
    _paragraph(document, "The figures are those of this run's report.xlsx, and any sheet named is one of its sheets.")
    _paragraph(document, "Contents", "Heading 2")
    for topic, title in chapters.items():
        line, link = document.add_paragraph(), element("hyperlink", anchor=topic.name)
        link.append(write(line, title)._r)
        line._p.append(link)


def _section(document: Any, section: Section, plots: Path) -> None:
    if section.title and section.name != Topic.SUMMARY.value:
        _paragraph(document, section.title, "Heading 2")
    if section.caption:
        _paragraph(document, section.caption, NOTE_STYLE)
    for block in section.blocks:
        if isinstance(block, Text):
            _text(document, block)
        elif isinstance(block, Panel):
            _table(document, block.table, keep_with_next=True)
            _saved_picture(document, plots, block.picture)
        else:
            _table(document, block)
    for name in section.pictures:
        _saved_picture(document, plots, name)


def _text(document: Any, text: Text) -> None:
    if text.heading:
        _paragraph(document, text.heading, "Heading 3")
    for words in text.paragraphs:
        paragraph = _paragraph(document, words)
        if text.tone:
            paragraph.runs[0].bold, paragraph.runs[0].font.size = True, Pt(12)
            paragraph._p.get_or_add_pPr().insert_element_before(shading(text.tone.value), *_AFTER_SHADING)


def _table(document: Any, table: Table, *, keep_with_next: bool = False) -> None:
    if table.heading:
        _paragraph(document, table.heading, "Heading 3")
    add_table(document, table, keep_with_next=keep_with_next)
    for chart in table.charts:
        _picture(document, render(chart_plot(chart, table.frame)), chart.title)


def _saved_picture(document: Any, plots: Path, name: str) -> None:
    path = plots / f"{name}.png"
    try:
        _picture(document, path.read_bytes(), f"Plot: {name.replace('_', ' ')}")
    except (FileNotFoundError, InvalidImageStreamError, UnexpectedEndOfFileError, UnrecognizedImageError):
        raise ConfigError(f"{path} is missing or damaged. The document needs the whole run folder.") from None


def _picture(document: Any, png: bytes, description: str) -> None:
    shape = document.add_picture(io.BytesIO(png))
    scale = min(_PICTURE_SCALE, Pt(PAGE_POINTS) / shape.width, Pt(_TALLEST_POINTS) / shape.height)
    shape.width, shape.height = round(shape.width * scale), round(shape.height * scale)
    shape._inline.docPr.set("descr", xml_safe(description))
