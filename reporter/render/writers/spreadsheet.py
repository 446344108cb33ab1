"""Every table of a document on a sheet of its own, with numbers as numbers."""

import datetime as dt
import io
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import xlsxwriter

from reporter.render.figures import theme
from reporter.render.tables import ReportColumn
from reporter.render.text import numbers
from reporter.render.text.document import Document, compose_report
from reporter.render.text.labels import label
from reporter.render.text.plain import captions
from reporter.results.result import Result

if TYPE_CHECKING:
    import pandas as pd

HEADER_ROW = 2
SHEET_ROWS = 1_048_576 - HEADER_ROW - 1
_FORMATS = {"count": "#,##0", "percent": "0.0%", "p": "[<0.001]0.0E+00;0.000"}


def write_with_rows(result: Result, predictions: "pd.DataFrame", path: Path) -> str:
    """The workbook with every new row in it. Returns the warning that it then holds rows."""
    path.write_bytes(write(compose_report(result, whole=True), predictions))
    return label("predictions.holds_rows")


def write(document: Document, predictions: "pd.DataFrame | None" = None) -> bytes:
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        book.set_properties({"title": document.title, "author": document.style.author or ""})
        writer = _Sheets(book, theme.legible(document.style.accent))
        described = captions(document)
        tables = {key: table.raw() for key, table in document.tables.items()}
        if predictions is not None:
            # Every row takes the place of the report's first few, on as many sheets as it needs.
            columns = [ReportColumn(str(name)) for name in predictions]
            rows = predictions.astype(object).where(predictions.notna(), None).to_numpy().tolist()
            for sheet, start in enumerate(range(0, len(rows), SHEET_ROWS), 1):
                key = "predictions" if sheet == 1 else f"predictions-{sheet}"
                tables[key], described[key] = (columns, rows[start : start + SHEET_ROWS]), label("predictions.sheet")
        names = _sheet_names(list(tables))
        listed = [(name, described[key]) for key, name in names.items()]
        contents = writer.add("contents", document.title, [ReportColumn("Sheet"), ReportColumn("Table")], listed)
        for position, (key, name) in enumerate(names.items(), HEADER_ROW + 1):
            contents.write_url(position, 0, f"internal:'{name}'!A1", string=name)
            writer.add(name, described[key], *tables[key])
    return file.getvalue()


def _sheet_names(keys: list[str]) -> dict[str, str]:
    """Excel allows 31 characters, and ignores case."""
    names: dict[str, str] = {}
    for position, key in enumerate(keys, 1):
        taken = {"contents", "history", *map(str.lower, names.values())}
        names[key] = key if len(key) <= 31 and key.lower() not in taken else f"{key[:26]} {position}"
    return names


class _Sheets:
    def __init__(self, book: xlsxwriter.Workbook, accent: str) -> None:
        self.book = book
        self.title = book.add_format({"bold": True, "font_color": accent})
        self.header = book.add_format({"bold": True, "bottom": 1, "text_wrap": True})
        self.date = book.add_format({"num_format": "yyyy-mm-dd"})
        self.moment = book.add_format({"num_format": "yyyy-mm-dd hh:mm"})
        self.formats = {kind: book.add_format({"num_format": pattern}) for kind, pattern in _FORMATS.items()}

    def add(self, name: str, title: str, columns: Sequence[ReportColumn], rows: Sequence[Sequence[Any]]) -> Any:
        sheet = self.book.add_worksheet(name)
        sheet.write_string(0, 0, title, self.title)
        sheet.freeze_panes(HEADER_ROW + 1, 0)
        for k, column in enumerate(columns):
            sheet.write_string(HEADER_ROW, k, column.header, self.header)
            longest = max((len(row[k]) for row in rows if isinstance(row[k], str)), default=0)
            timed = any(isinstance(row[k], dt.datetime) and row[k].time() != dt.time() for row in rows)
            sheet.set_column(k, k, min(max(longest + 2, 17 if timed else 13), 70))
            for position, row in enumerate(rows, HEADER_ROW + 1):
                self._cell(sheet, position, k, row[k], column, self.moment if timed else self.date)
        return sheet

    def _cell(self, sheet: Any, row: int, k: int, value: Any, column: ReportColumn, dated: Any) -> None:
        """By type, and never through `write`, which would take text that starts with = for a formula."""
        if isinstance(value, str):
            sheet.write_string(row, k, value)
        elif isinstance(value, bool):
            sheet.write_boolean(row, k, value)
        elif isinstance(value, dt.datetime):
            sheet.write_datetime(row, k, value.replace(tzinfo=None), dated)
        elif isinstance(value, dt.date):
            sheet.write_datetime(row, k, value, dated)
        elif numbers.is_defined(value):
            sheet.write_number(row, k, value, self.formats.get(column.format))
