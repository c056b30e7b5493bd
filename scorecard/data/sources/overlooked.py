"""What calamine passes over in ods and xlsb sheets. It reads these cells as empty, so they would pass for missing."""

import struct
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree import ElementTree

from xlsxwriter.utility import xl_col_to_name

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_VALUE_TYPE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type"
_CALC_TYPE = "{urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0}value-type"
# Types of record, and codes of errors, in Microsoft's specification MS-XLSB.
_ROW, _FORMULA_ERROR, _SHEET, _MERGED = 0, 11, 156, 176
_ERRORS = {0: "#NULL!", 7: "#DIV/0!", 15: "#VALUE!", 23: "#REF!", 29: "#NAME?", 36: "#NUM!", 42: "#N/A"}


@dataclass
class Overlooked:
    """A sheet's errors by row and column, and the first and last rows of its merged cells. Both count from 0.

    `uncalculated` has the first row, from 1, with a formula that has no result, by the letters of its column.
    """

    errors: dict[int, dict[int, str]] = field(default_factory=dict)
    merged: list[tuple[int, int]] = field(default_factory=list)
    uncalculated: dict[str, int] = field(default_factory=dict)


def in_ods(path: Path, sheet: str, rows: range) -> Overlooked:
    """Formulas count only in these `rows`."""
    found, top = Overlooked(), 0
    for row in _ods_rows(path, sheet):
        height, left = int(row.get(f"{_TABLE}number-rows-repeated", 1)), 0
        for cell in row:
            width = int(cell.get(f"{_TABLE}number-columns-repeated", 1))
            if (spanned := int(cell.get(f"{_TABLE}number-rows-spanned", 1))) > 1:
                found.merged.append((top, top + spanned - 1))
            if cell.get(_CALC_TYPE) == "error":
                texts = dict.fromkeys(range(left, left + width), cell.findtext("{*}p") or "#VALUE!")
                for number in range(top, min(top + height, rows.stop)):
                    found.errors.setdefault(number, {}).update(texts)
            elif cell.get(f"{_TABLE}formula") and not cell.get(_VALUE_TYPE) and not len(cell) and top in rows:
                found.uncalculated.setdefault(xl_col_to_name(left), top + 1)
            left += width
        top += height
    return found


def _ods_rows(path: Path, sheet: str) -> Iterator[ElementTree.Element]:
    with zipfile.ZipFile(path) as archive, archive.open("content.xml") as file:
        wanted = False
        for event, element in ElementTree.iterparse(file, ("start", "end")):
            if element.tag == f"{_TABLE}table":
                if wanted and event == "end":
                    return
                wanted = element.get(f"{_TABLE}name") == sheet
            elif event == "end" and element.tag == f"{_TABLE}table-row":
                if wanted:
                    yield element
                element.clear()


def in_xlsb(path: Path, sheet: str) -> Overlooked:
    found, row = Overlooked(), 0
    with zipfile.ZipFile(path) as archive:
        sheets = (_link_and_name(body) for kind, body in _records(archive.read("xl/workbook.bin")) if kind == _SHEET)
        link = {name: link for link, name in sheets}[sheet]
        links = ElementTree.fromstring(archive.read("xl/_rels/workbook.bin.rels"))
        target = {entry.get("Id"): entry.attrib["Target"] for entry in links}[link]
        content = archive.read(target[1:] if target.startswith("/") else f"xl/{target}")
    for kind, body in _records(content):
        if kind == _ROW:
            (row,) = struct.unpack_from("<I", body)
        elif kind == _FORMULA_ERROR:
            column, _style, code = struct.unpack_from("<IIB", body)
            found.errors.setdefault(row, {})[column] = _ERRORS.get(code, "#VALUE!")
        elif kind == _MERGED:
            found.merged.append(struct.unpack_from("<II", body))
    return found


def _records(content: bytes) -> Iterator[tuple[int, bytes]]:
    at = 0
    while at < len(content):
        kind, at = _short_number(content, at)
        size, at = _short_number(content, at)
        yield kind, content[at : at + size]
        at += size


def _short_number(content: bytes, at: int) -> tuple[int, int]:
    """A number written seven bits to a byte, whose top bit says that more follow; and where it ends."""
    number = shift = 0
    while content[at] & 0x80:
        number |= (content[at] & 0x7F) << shift
        shift, at = shift + 7, at + 1
    return number | content[at] << shift, at + 1


def _link_and_name(body: bytes) -> tuple[str, str]:
    """A sheet's record ends with two texts, each after its length in characters."""
    _state, _number, length = struct.unpack_from("<III", body)
    end = 12 + 2 * length
    return body[12:end].decode("utf-16-le"), body[end + 4 :].decode("utf-16-le")
