"""Sections as HTML, for a notebook: their text and tables, without pictures and charts."""

from collections.abc import Iterator
from html import escape
from itertools import zip_longest
from typing import Any

from scorecard.report.columns import shown_as
from scorecard.report.content import Panel, Section, Table, Text, Tone


def to_html(*sections: Section) -> str:
    # Without these classes, Jupyter would set the text between two dollar signs as mathematics.
    body = "\n".join(line for section in sections for line in _section(section))
    return f'<div class="tex2jax_ignore mathjax_ignore">\n{body}\n</div>'


def _section(section: Section) -> Iterator[str]:
    yield f"<h3>{escape(section.title)}</h3>"
    if section.caption:
        yield f"<p><em>{escape(section.caption)}</em></p>"
    for block in (each.table if isinstance(each, Panel) else each for each in section.blocks):
        if block.heading:
            yield f"<h4>{escape(block.heading)}</h4>"
        if isinstance(block, Text):
            style = f' style="padding:8px;background:#{block.tone.value};color:black"' if block.tone else ""
            yield from (f"<p{style}>{escape(paragraph)}</p>" for paragraph in block.paragraphs)
        else:
            yield from _table(block)


def _table(table: Table) -> Iterator[str]:
    columns = table.columns()
    styles = [f"padding:2px 8px;text-align:{'left' if column.has_text else 'right'}" for column in columns]
    headings = (f'<th style="{style}">{escape(each.heading)}</th>' for each, style in zip(columns, styles, strict=True))
    yield f'<table style="margin:1em 0"><thead><tr>{"".join(headings)}</tr></thead><tbody>'
    for row, marked in zip_longest(range(len(table.frame)), table.marked):
        yield "<tr>"
        for column, style in zip(columns, styles, strict=True):
            yield _cell(column.values[row], column.formats[row], Tone.NOTABLE if marked else column.tones[row], style)
        yield "</tr>"
    yield "</tbody></table>"


def _cell(value: Any, number_format: str, tone: Tone | None, style: str) -> str:
    if tone:
        style += f";background:#{tone.value};color:black"  # a dark theme's own text would not show on it
    return f'<td style="{style}">{escape(shown_as(value, number_format))}</td>'
