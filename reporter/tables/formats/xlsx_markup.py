"""What an .xlsx file's XML records and calamine does not pass on: hidden parts, formulas, and dates before 1900."""

import re
import zipfile
from collections import Counter
from xml.etree import ElementTree

from reporter.tables import limits

_CELL = rb'<c r="([A-Z]+)(\d+)"[^>/]*>'
_NUMBER = rb'<c r="([A-Z]+)\d+"(?: s="(\d+)")?(?: t="n")?>(?=<[vf])'
_BUILT_IN: dict[str | None, str] = {"9": "0%", "10": "0.00%"}
_HIDDEN = rb'<%b [^>]*hidden="(?:1|true)"[^>]*>'


def _position(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters))) - 1


def check_sizes(archive: zipfile.ZipFile) -> None:
    """A sheet is loaded as a full rectangle, so one stray value far away would take all the memory.

    Its stated dimension also counts cells that are only formatted, so a large one is measured.
    """
    for name in (name for name in archive.namelist() if re.fullmatch(r"xl/worksheets/.*\.xml", name)):
        with archive.open(name) as sheet:
            corner = re.search(rb'<dimension ref="[A-Z]+\d+:([A-Z]{1,3})(\d+)"', sheet.read(4096))
        if corner and int(corner[2]) * (_position(corner[1]) + 1) > limits.MAX_CELLS:
            rows, columns = 0, set()
            for cell in re.finditer(_CELL + rb"<[vfi]", archive.read(name)):
                rows = max(rows, int(cell[2]))
                columns.add(cell[1])
            limits.check_shape(rows, max(map(_position, columns), default=0) + 1)


def sheet_xml(archive: zipfile.ZipFile, name: str) -> bytes:
    sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).findall(".//{*}sheet")
    [key] = (value for s in sheets if s.get("name") == name for field, value in s.items() if field.endswith("}id"))
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    [target] = (link.attrib["Target"] for link in links if link.get("Id") == key)
    return archive.read(target[1:] if target.startswith("/") else f"xl/{target}")


def hidden(xml: bytes) -> tuple[int, set[int]]:
    """How many rows are hidden, and which columns."""
    spans = [dict(re.findall(rb'(min|max)="(\d+)"', tag)) for tag in re.findall(_HIDDEN % b"col", xml)]
    columns = {j for span in spans for j in range(int(span[b"min"]) - 1, min(int(span[b"max"]), limits.MAX_COLUMNS))}
    return len(re.findall(_HIDDEN % b"row", xml)), columns


def unsaved_formulas(xml: bytes) -> Counter[int]:
    """How many formulas in each column were never worked out: programs write no value for them, or 0 for them all."""
    found = re.findall(_CELL + rb"<f(?:[^>]*/>|[^>]*>[^<]*</f>)(?:<v>([^<]*))?", xml) if b"<f" in xml else []
    saved = {value for *_, value in found}
    lacking = (b"", b"0") if saved == {b"0"} and len(found) > 4 else (b"",) if saved == {b""} else ()
    return Counter(_position(letters) for letters, _, value in found if value in lacking)


def negatives(xml: bytes) -> dict[tuple[int, int], float]:
    """Negative numbers, by row and column."""
    return {(int(row) - 1, _position(at)): float(v) for at, row, v in re.findall(_CELL + rb"<v>(-[\d.]+)<", xml)}


def percent_columns(archive: zipfile.ZipFile, xml: bytes) -> set[int]:
    """The columns in which every number is formatted as a percentage."""
    if "xl/styles.xml" not in archive.namelist():
        return set()
    styles = ElementTree.fromstring(archive.read("xl/styles.xml"))
    # A sign in quotes or after a backslash is only printed, and multiplies nothing.
    own = styles.findall("{*}numFmts/{*}numFmt")
    codes = {found.get("numFmtId"): re.sub(r'".*?"|\\.', "", found.get("formatCode", "")) for found in own}
    formats = [(_BUILT_IN | codes).get(xf.get("numFmtId"), "") for xf in styles.findall("{*}cellXfs/{*}xf")]
    if not (percent := {b"%d" % at for at, code in enumerate(formats) if "%" in code}):
        return set()
    found = {cell.groups() for cell in re.finditer(_NUMBER, xml)}
    plain = {letters for letters, style in found if style not in percent}
    return {_position(letters) for letters, _ in found if letters not in plain}
