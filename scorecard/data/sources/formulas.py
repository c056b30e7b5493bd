"""Formulas in a sheet that were never calculated. calamine reads them as empty or as 0, which would pass for data."""

import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

_FORMULA_CELL = re.compile(rb'<c r="([A-Z]+)([0-9]+)"([^>/]*)><f\b[^>]*(?:/>|>[^<]*</f>)(?:<v ?/>|<v>([^<]*)</v>)?</c>')


def uncalculated(path: Path, sheet: str, rows: range) -> dict[str, int]:
    """The first of these rows with such a formula, by the letters of its column. Rows count from 1.

    Some libraries store no result. Others store 0, and ask for the workbook to be calculated when it is opened; a
    spreadsheet program drops that request as it saves. One 0 among other results is taken to be a result.
    """
    empty: dict[bytes, int] = {}
    zero: dict[bytes, int] = {}
    with_results: set[bytes] = set()
    with zipfile.ZipFile(path) as archive:
        workbook = ElementTree.fromstring(archive.read("xl/workbook.xml"))
        waiting = any(entry.get("fullCalcOnLoad") in ("1", "true") for entry in workbook.iterfind("{*}calcPr"))
        for xml in _sheet_xml(archive, workbook, sheet):
            for column, number, attributes, result in _FORMULA_CELL.findall(xml) if b"<f" in xml else ():
                if (row := int(number)) not in rows:
                    continue
                if not result and b't="str"' not in attributes:
                    empty.setdefault(column, row)
                elif waiting and result == b"0" and b't="b"' not in attributes:
                    zero.setdefault(column, row)
                else:
                    with_results.add(column)
    found = {column: row for column, row in zero.items() if column not in with_results} | empty
    return {column.decode(): row for column, row in found.items()}


def _sheet_xml(archive: zipfile.ZipFile, workbook: ElementTree.Element, sheet: str) -> Iterator[bytes]:
    """A sheet's XML, in pieces that end with a whole row."""
    attributes = next(entry.attrib for entry in workbook.iterfind(".//{*}sheet") if entry.get("name") == sheet)
    link = next(value for key, value in attributes.items() if key.endswith("}id"))
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = next(entry.attrib["Target"] for entry in links if entry.get("Id") == link)
    with archive.open(target[1:] if target.startswith("/") else f"xl/{target}") as file:
        rest = b""
        while piece := file.read(2**22):
            whole, _, rest = (rest + piece).rpartition(b"</row>")
            yield whole
