"""Writing one cell safely, and the look that every sheet shares."""

import math
import re
from typing import Any

import numpy as np
import pandas as pd
from openpyxl.cell.cell import ERROR_CODES
from openpyxl.styles import Border, Font, PatternFill, Side

from scorecard.export.formulas import looks_like_formula

NAVY, BLUE, RED, AMBER, GREEN, GREY = "1F3864", "2F6DB5", "C0392B", "D98E04", "2E8B57", "6B7280"
TITLE = Font(name="Calibri", size=16, bold=True, color=NAVY)
HEADING = Font(name="Calibri", size=12, bold=True, color=NAVY)
NOTE = Font(name="Calibri", size=10, italic=True, color=GREY)
HEADER = Font(name="Calibri", size=11, bold=True, color="FFFFFF")
LINK = Font(name="Calibri", size=11, underline="single", color=BLUE)
HEADER_FILL = PatternFill("solid", start_color=NAVY)
RULE = Border(bottom=Side("thin", color="D9DDE3"))

_MAX_TEXT = 32_767
# XML can't hold these, and openpyxl either raises or saves a file that won't open.
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
# Spreadsheets read _x0041_ as A, unless its first underscore is itself escaped.
_LIKE_ESCAPE = re.compile("_(?=x[0-9A-Fa-f]{4}_)")


def xml_safe(text: str) -> str:
    """With the characters that XML can't hold spelled out."""
    return _NOT_XML.sub(lambda match: ascii(match[0])[1:-1], text)


def cell_value(value: Any) -> Any:
    """What a sheet can hold of a value. Infinity becomes text, since openpyxl would leave the cell blank."""
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, str):
        return xml_safe(_LIKE_ESCAPE.sub("_x005F_", value))[:_MAX_TEXT] or None
    if isinstance(value, float) and math.isinf(value):
        return str(value)
    return None if pd.isna(value) else value


def put(cell: Any, value: Any) -> Any:
    """Sets a cell to a value and returns the cell. Text stays text, even =1+1 or #N/A."""
    cell.value = cell_value(value)
    if isinstance(cell.value, str) and (looks_like_formula(cell.value) or cell.value in ERROR_CODES):
        cell.data_type = "s"
        cell.quotePrefix = True  # so that it stays text when the cell is edited
    return cell
