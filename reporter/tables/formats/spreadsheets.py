"""Excel and OpenDocument workbooks. Only the values that were saved are read; no formula or macro runs."""

import io
import zipfile
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

from reporter.errors import InputError
from reporter.results.base import Note
from reporter.settings import Reading
from reporter.tables import limits
from reporter.tables.formats import xlsx_markup
from reporter.tables.formats.header import HEAD_ROWS, Header, filled, find_header
from reporter.tables.formats.layout import tidy
from reporter.tables.formats.objects import cell_text, column_of
from reporter.tables.raw import RawTable, choose
from reporter.tables.sources import compression
from reporter.tables.table import find_name

_DAY_ZERO = datetime(1899, 12, 30)


@dataclass(frozen=True)
class _Sheet:
    cells: Any
    merged: list[Any]
    header: Header


def read_workbook(content: bytes, archive: zipfile.ZipFile | None, settings: Reading) -> RawTable:
    if archive:
        xlsx_markup.check_sizes(archive)
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    except PasswordError as error:
        raise InputError("the workbook has a password. Save a copy without one.") from error
    entries = [entry for entry in book.sheets_metadata if entry.typ == SheetTypeEnum.WorkSheet]
    names, asked = [entry.name for entry in entries], settings.sheet
    if asked and asked not in names and asked.isdigit() and 1 <= int(asked) <= len(names):
        asked = names[int(asked) - 1]
    shown = [entry.name for entry in entries if asked or entry.visible == SheetVisibleEnum.Visible]
    shown = [asked] if asked in names else shown
    format = "xls" if archive is None else "ods" if "content.xml" in archive.namelist() else "xlsx"
    sheets = {name: sheet for name in shown if (sheet := _sheet(book, name, settings.response, merges=format != "ods"))}
    if not asked and not settings.response:
        sheets = {name: sheet for name, sheet in sheets.items() if filled(sheet.header.names) > 1} or sheets
    sheet, notes = choose("sheet", sheets, lambda sheet: sheet.header.names, asked, settings)
    marked_up = archive and "xl/workbook.xml" in archive.namelist()
    xml = xlsx_markup.sheet_xml(archive, sheet.cells.name) if archive and marked_up else b""
    notes += _unseen(sheet, xml, settings.response)
    rows, (top, left) = _rows(sheet.cells, sheet.merged, None), sheet.cells.start
    if any(type(value) is time for row in rows for value in row):
        # calamine turns a date before 1900, which is a negative number, into a time of day.
        for (i, j), days in xlsx_markup.negatives(xml).items():
            if type(rows[i - top][j - left]) is time:
                rows[i - top][j - left] = _DAY_ZERO + timedelta(days) if days < -2 else timedelta(days)
    columns = [
        column_of(name, _as_durations([None if value == "" else value for value in values]), declared=False)
        for name, values in zip(sheet.header.names, zip(*rows[sheet.header.start :], strict=True), strict=True)
    ]
    for j in xlsx_markup.percent_columns(archive, xml) if archive and xml else ():
        if 0 <= j - left < len(columns) and (column := columns[j - left]):
            columns[j - left] = replace(column, notes=(Note(code="percent_cells"),))
    return tidy(RawTable(format, [column for column in columns if column], notes), sheet.header)


def worksheets(content: bytes) -> list[str]:
    try:
        if content.startswith(b"PK"):
            xlsx_markup.check_sizes(compression.open_archive(content))
        entries = CalamineWorkbook.from_filelike(io.BytesIO(content)).sheets_metadata
    except (CalamineError, zipfile.BadZipFile):
        return []
    entries = sorted(entries, key=lambda entry: entry.visible != SheetVisibleEnum.Visible)
    return [entry.name for entry in entries if entry.typ == SheetTypeEnum.WorkSheet]


def _as_durations(values: list[Any]) -> list[Any]:
    """A time formatted as h:mm wraps at 24 hours, and comes back as a date early in 1900."""
    days = {value for value in values if isinstance(value, date)}
    if not days or any(day.year != 1900 for day in days) or not any(type(v) in (time, datetime) for v in values):
        return values
    moments = {day: datetime.fromisoformat(day.isoformat()) for day in days}
    # Excel counts a 29 February 1900.
    spans = {day: moment - _DAY_ZERO - timedelta(moment.month < 3) for day, moment in moments.items()}
    return [spans.get(value, value) for value in values]


def _unseen(sheet: _Sheet, xml: bytes, response: str | None) -> tuple[Note, ...]:
    """What someone who opens the sheet would not expect: hidden parts are read, and some formulas have no value."""
    names = dict(enumerate(map(str.strip, sheet.header.names), sheet.cells.start[1]))
    (rows, columns), formulas = xlsx_markup.hidden(xml), xlsx_markup.unsaved_formulas(xml)
    unsaved = tuple(names[j] for j, count in formulas.items() if j in names and count > 1)
    if response and find_name(response, unsaved):
        raise InputError(
            f"the formulas in {response!r} have no saved values. Open the workbook in a spreadsheet and save it."
        )
    hidden = tuple(name for j, name in names.items() if j in columns and name)
    return (
        *[Note(code="hidden_rows", values={"count": rows})] * bool(rows),
        *[Note(code="hidden_columns", columns=hidden)] * bool(hidden),
        *[Note(code="unsaved_formulas", columns=unsaved)] * bool(unsaved),
    )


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
