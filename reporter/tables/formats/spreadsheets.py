"""Excel and OpenDocument workbooks. Only the values that were saved are read; no formula or macro runs."""

import io
import re
import zipfile
from dataclasses import dataclass
from typing import Any

from python_calamine import CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

from reporter.errors import InputError
from reporter.settings import Reading
from reporter.tables import limits
from reporter.tables.formats.layout import HEAD_ROWS, Header, filled, find_header, tidy
from reporter.tables.formats.objects import cell_text, column_of
from reporter.tables.raw import RawTable, choose


@dataclass(frozen=True)
class _Sheet:
    cells: Any
    merged: list[Any]
    header: Header


def read_workbook(content: bytes, archive: zipfile.ZipFile | None, settings: Reading) -> RawTable:
    if archive:
        _check_dimensions(archive)
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    except PasswordError as error:
        raise InputError("the workbook has a password. Save a copy without one.") from error
    entries = [entry for entry in book.sheets_metadata if entry.typ == SheetTypeEnum.WorkSheet]
    names, asked = [entry.name for entry in entries], settings.sheet
    if asked and asked not in names and asked.isdigit() and 1 <= int(asked) <= len(names):
        asked = names[int(asked) - 1]
    shown = [entry.name for entry in entries if asked or entry.visible == SheetVisibleEnum.Visible]
    format = "xls" if archive is None else "ods" if "content.xml" in archive.namelist() else "xlsx"
    sheets = {name: sheet for name in shown if (sheet := _sheet(book, name, settings.response, merges=format != "ods"))}
    if not asked and not settings.response:
        sheets = {name: sheet for name, sheet in sheets.items() if filled(sheet.header.names) > 1} or sheets
    sheet, notes = choose("sheet", sheets, lambda sheet: sheet.header.names, asked, settings)
    rows = _rows(sheet.cells, sheet.merged, None)[sheet.header.start :]
    columns = [
        column_of(name, [None if value == "" else value for value in values], declared=False)
        for name, values in zip(sheet.header.names, zip(*rows, strict=True), strict=True)
    ]
    return tidy(RawTable(format, [column for column in columns if column], notes), sheet.header)


def _sheet(book: CalamineWorkbook, name: str, response: str | None, merges: bool) -> _Sheet | None:
    cells = book.get_sheet_by_name(name, load_merged_cells=merges)
    limits.check_shape(cells.height, cells.width)
    merged = cells.merged_cell_ranges if merges else []
    head = [[cell_text(value) for value in row] for row in _rows(cells, merged, HEAD_ROWS)]
    header = find_header(head, response)
    return _Sheet(cells, merged, header) if header.start < len(head) else None


def _rows(cells: Any, merged: list[Any], count: int | None) -> list[list[Any]]:
    """The first `count` rows. A cell merged downwards gives its value to each row that it covers."""
    rows: list[list[Any]] = cells.to_python(nrows=count)
    top, left = cells.start or (0, 0)
    for (first, column), (last, _) in merged:
        if 0 <= first - top < len(rows) and 0 <= column - left < cells.width:
            for row in rows[first - top + 1 : last - top + 1]:
                row[column - left] = rows[first - top][column - left]
    return rows


def _check_dimensions(archive: zipfile.ZipFile) -> None:
    """A sheet is loaded as a full rectangle, so one stray cell far away would take all the memory."""
    for name in archive.namelist():
        if name.startswith("xl/worksheets/") and name.endswith(".xml"):
            with archive.open(name) as sheet:
                corner = re.search(rb'<dimension ref="[A-Z]+\d+:([A-Z]{1,3})(\d+)"', sheet.read(4096))
            if corner:
                width = sum((letter - 64) * 26**place for place, letter in enumerate(reversed(corner[1])))
                limits.check_shape(int(corner[2]), width)
