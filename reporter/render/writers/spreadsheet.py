"""A workbook: page 1 and a linked list of the sheets, and then every table on a sheet of its own."""

import datetime as dt
import io
import math
import re
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import xlsxwriter

from reporter.render.figures import theme
from reporter.render.tables import ReportColumn, ReportTable
from reporter.render.tables.description import Formatted, shared_decimals
from reporter.render.text import markup, numbers
from reporter.render.text.document import Document, compose_report
from reporter.render.text.first_page import first_page, paragraphs
from reporter.render.text.labels import label
from reporter.render.text.plain import captions
from reporter.results.result import Result

if TYPE_CHECKING:
    import pandas as pd

CONTENTS = "contents"
HEADER_ROW = 2
SHEET_ROWS = 1_048_576 - HEADER_ROW - 1
# Widths are in characters, and heights in points.
_CONTENTS_WIDTHS = (92, 34, 28)
_WIDEST = 60
_LINE = 15


@dataclass(frozen=True)
class _Entry:
    """`title` is the first sentence of the table's caption, and `remarks` the rest."""

    table: ReportTable
    title: str
    remarks: str = ""
    section: str = ""


def of_result(result: Result, predictions: "pd.DataFrame | None" = None) -> bytes:
    return write(compose_report(result, whole=True), predictions, paragraphs(first_page(result)))


def write_with_rows(result: Result, predictions: "pd.DataFrame", path: Path) -> str:
    """The workbook with every new row in it. Returns the warning that it then holds rows."""
    path.write_bytes(of_result(result, predictions))
    return label("predictions.holds_rows")


def write(
    document: Document, predictions: "pd.DataFrame | None" = None, summary: Sequence[tuple[str, bool]] = ()
) -> bytes:
    described = captions(document)
    entries = {key: _entry(own, described[key], document.sections.get(key, "")) for key, own in document.tables.items()}
    if predictions is not None:
        # Every row takes the place of the report's first few, on as many sheets as it needs.
        columns = [ReportColumn(str(name), _format_of(values)) for name, values in predictions.items()]
        rows = predictions.astype(object).where(predictions.notna(), None).to_numpy().tolist()
        for sheet, start in enumerate(range(0, len(rows), SHEET_ROWS), 1):
            key = "predictions" if sheet == 1 else f"predictions-{sheet}"
            table = ReportTable(columns, rows[start : start + SHEET_ROWS])
            entries[key] = _entry(table, label("predictions.sheet"), document.sections.get("predictions", ""))
    named = {name: entries[key] for key, name in _sheet_names(list(entries)).items()}
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        book.set_properties({"title": document.title, "author": document.style.author or ""})
        sheets = _Sheets(book, document)
        sheets.contents(summary, named)
        for name, entry in named.items():
            sheets.add(name, entry)
    return file.getvalue()


def _entry(table: ReportTable, caption: str, section: str) -> _Entry:
    """A sheet has all rows, so a page's remark that it shows only the first goes. Headers stand in for no caption."""
    caption = caption.replace(label("text.rows_shown", shown=table.limit, rows=len(table.rows)) + " ", "")
    if not caption:
        headers = markup.listing([column.header for column in table.columns if column.header], limit=3)
        return _Entry(table, f"{section}: {headers}" if section else headers, section=section)
    title, *remarks = re.split(r"(?<=\D\.) (?=[A-Z-])", caption, maxsplit=1)
    return _Entry(table, markup.sentence(title), "".join(remarks), section)


def _format_of(values: "pd.Series") -> Any:
    """Whole numbers may be identifiers, which take no separators."""
    return "number" if values.dtype.kind == "f" and (values.dropna() % 1).any() else "text"


def _sheet_names(keys: list[str]) -> dict[str, str]:
    """Excel allows 31 characters, and ignores case."""
    names: dict[str, str] = {}
    for position, key in enumerate(keys, 1):
        taken = {CONTENTS, "history", *map(str.lower, names.values())}
        names[key] = key if len(key) <= 31 and key.lower() not in taken else f"{key[:26]} {position}"
    return names


def _pattern(value: float, kind: str, decimals: int | None) -> str:
    """The number format that shows a value about as the pages do. The cell keeps all its digits."""
    if kind in ("text", "exact"):
        return "General"
    if kind == "p":
        return '[=0]"< 0.001";[<0.001]0.0E+00;0.000'
    if kind == "percent":
        return f"0.{'0' * (1 if decimals is None else decimals)}".rstrip(".") + "%"
    if kind == "count" or (decimals is None and (isinstance(value, int) or not value)):
        decimals = 0
    elif decimals is None and not 1e-6 <= abs(value) < 1e12:
        return "0.00E+00"
    digits = f"#,##0.{'0' * (numbers.decimals_for(value) if decimals is None else decimals)}".rstrip(".")
    return f"+{digits};-{digits};{digits}" if kind == "signed" else digits


def _lines(text: str, width: float) -> int:
    """No spreadsheet fits a merged cell's row to its text."""
    return max(1, math.ceil(len(text) / width))


class _Sheets:
    """Text is written as a string, and never through `write`, which would take one that starts with = for a formula."""

    def __init__(self, book: xlsxwriter.Workbook, document: Document) -> None:
        self.book = book
        self.document = document
        self.accent = theme.legible(document.style.accent)
        self.formats: dict[tuple[Any, ...], Any] = {}

    def style(self, **properties: Any) -> Any:
        if (key := tuple(properties.items())) not in self.formats:
            self.formats[key] = self.book.add_format({"valign": "top"} | properties)
        return self.formats[key]

    def contents(self, summary: Sequence[tuple[str, bool]], entries: dict[str, _Entry]) -> None:
        sheet, widths = self._sheet(CONTENTS, _CONTENTS_WIDTHS), _CONTENTS_WIDTHS
        sheet.hide_gridlines(2)
        self._across(sheet, 0, widths, self.document.title, bold=True, font_color=self.accent, font_size=16)
        self._across(sheet, 1, widths, self.document.subtitle, font_color=theme.GREY)
        for row, (text, heads) in enumerate(summary, 3):
            self._across(sheet, row, widths, text, **({"bold": True, "font_color": self.accent} if heads else {}))
        top, wrapped = len(summary) + 4, self.style(text_wrap=True)
        for k, header in enumerate(("table", "section", "sheet")):
            sheet.write_string(top, k, label(f"text.{header}"), self.style(bold=True, bottom=1))
        link = self.style(font_color=self.accent, underline=1)
        for row, (name, entry) in enumerate(entries.items(), top + 1):
            sheet.write_url(row, 0, f"internal:'{name}'!A1", link)
            sheet.write_string(row, 0, textwrap.shorten(entry.title, widths[0] + 4, placeholder=" …"), link)
            sheet.write_string(row, 1, entry.section, wrapped)
            sheet.write_string(row, 2, name, wrapped)

    def add(self, name: str, entry: _Entry) -> None:
        columns, rows = entry.table.raw()
        by_column = [[row[k] for row in rows] for k in range(len(columns))]
        widths = list(map(_width, columns, by_column))
        sheet = self._sheet(name, widths)
        self._across(sheet, 0, widths, entry.title, bold=True, font_color=self.accent)
        self._across(sheet, 1, widths, entry.remarks, font_color=theme.GREY)
        sheet.freeze_panes(HEADER_ROW + 1, 0)
        sheet.repeat_rows(HEADER_ROW)
        sheet.set_row(HEADER_ROW, 2 * _LINE)
        for position, row in enumerate(rows, HEADER_ROW + 1):
            longest = max((len(value) for value in row if isinstance(value, str)), default=0)
            if longest > _WIDEST:
                sheet.set_row(position, _LINE * math.ceil(longest / (_WIDEST - 6)))
        for k, (column, values) in enumerate(zip(columns, by_column, strict=True)):
            worded = all(value is None or isinstance(value, str) for value in values)
            aligned = {"align": "left", "indent": min(k, 1)} if worded else {"align": "right"}
            header = self.style(bold=True, bottom=1, text_wrap=True, valign="bottom", **aligned)
            sheet.write_string(HEADER_ROW, k, column.header, header)
            shared = shared_decimals(values) if column.format in ("number", "signed") else None
            decimals = shared if column.decimals is None else column.decimals
            dated = "yyyy-mm-dd hh:mm" if _timed(values) else "yyyy-mm-dd"
            for position, value in enumerate(values):
                place, bold = (HEADER_ROW + 1 + position, k), position in entry.table.strong
                if isinstance(value, str):
                    style = self.style(bold=bold, text_wrap=True, **aligned)
                    sheet.write_string(*place, value, style)
                elif isinstance(value, bool):
                    sheet.write_boolean(*place, value, self.style(bold=bold, align="right"))
                elif isinstance(value, dt.date):
                    moment = value.replace(tzinfo=None) if isinstance(value, dt.datetime) else value
                    sheet.write_datetime(*place, moment, self.style(bold=bold, num_format=dated))
                elif numbers.is_defined(value):
                    how = (value.format, None) if isinstance(value, Formatted) else (column.format, decimals)
                    sheet.write_number(*place, value, self.style(bold=bold, num_format=_pattern(value, *how)))

    def _sheet(self, name: str, widths: Sequence[int]) -> Any:
        sheet = self.book.add_worksheet(name)
        sheet.set_landscape()
        sheet.set_paper(1 if self.document.style.paper == "letter" else 9)
        sheet.fit_to_pages(1, 0)
        for k, width in enumerate(widths):
            sheet.set_column(k, k, width)
        return sheet

    def _across(self, sheet: Any, row: int, widths: Sequence[int], text: str, **looks: Any) -> None:
        """Wrapped text over about a screen's width of columns."""
        if not text:
            return
        spanned, width = 0, 0
        while spanned < 2 or width < min(max(sum(widths), 60), 110):
            spanned, width = spanned + 1, width + (widths[spanned] if spanned < len(widths) else 9)
        style, scale = self.style(text_wrap=True, **looks), looks.get("font_size", 11) / 11
        sheet.merge_range(row, 0, row, spanned - 1, "", style)
        sheet.write_string(row, 0, text, style)
        sheet.set_row(row, _LINE * scale * _lines(text, width / scale / (1.1 if "bold" in looks else 1)) + 3)


def _timed(values: Sequence[Any]) -> bool:
    return any(isinstance(value, dt.datetime) and value.time() != dt.time() for value in values)


def _width(column: ReportColumn, values: Sequence[Any]) -> int:
    """A number that is too wide for its column shows as ####."""
    longest = max((len(value) for value in values if isinstance(value, str)), default=0)
    sizes = (abs(value) for value in values if isinstance(value, int | float) and abs(value) < 1e12)
    digits = len(f"{max(sizes, default=0):,.2f}") + 1
    header = max(len(column.header) // 2 + 2, *map(len, column.header.split()), 0)
    return min(max(longest + 2, digits + 2, header + 2, 17 if _timed(values) else 13), _WIDEST)
