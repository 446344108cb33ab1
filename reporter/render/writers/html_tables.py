"""Tables as HTML."""

import json
from collections.abc import Sequence
from html import escape
from typing import Any

from reporter.render.tables import ReportColumn, ReportTable
from reporter.render.tables.fitting import Fitted, fit
from reporter.render.text import numbers

SORTABLE_FROM = 9  # rows


def is_short(table: ReportTable) -> bool:
    """Whether to keep it on one page: moving it whole leaves a gap of a third of a page at most."""
    return sum(1 + sum(len(cell) for cell in row if isinstance(cell, str)) // 80 for row in table.rows[:14]) < 14


def write(table: ReportTable, key: str, printed: bool) -> str:
    """On paper the columns' widths are given, which halves WeasyPrint's work. On screen a wide table scrolls."""
    pieces = fit(table, split=printed)
    if printed:
        return "".join(_table(piece, table, _widths(piece)) for piece in pieces)
    sortable = _sortable(table) if len(table.rows) >= SORTABLE_FROM else ""
    inner = _table(pieces[0], table, f'<table{sortable} style="min-width:{sum(pieces[0].widths):.0%}">')
    return f'<div class="scroll" tabindex="0" role="group" aria-label="Table {key}">{inner}</div>'


def _sortable(table: ReportTable) -> str:
    """For the page's script, each column's ranks: none for words, which it sorts itself."""
    by_column = zip(*table.rows[: table.limit], strict=True)
    ranks = json.dumps([*map(_ranks, table.columns, by_column)], separators=(",", ":"))
    return f' class="sortable" data-ranks="{ranks}"'


def _ranks(column: ReportColumn, cells: Sequence[Any]) -> list[int | None] | None:
    """By unrounded value. In a column that the table is ordered by, a word such as "ties" keeps its place."""
    values = [_value(column, cell) for cell in cells]
    known = [value for value in values if value is not None]
    if not known or (column.format == "text" and any(isinstance(cell, str) and cell for cell in cells)):
        return None
    if isinstance(cells[0], str) and values[0] is None and known == sorted(known):
        return list(range(len(cells)))
    rank = {value: position for position, value in enumerate(sorted(set(known)))}
    return [None if value is None else rank[value] for value in values]


def _value(column: ReportColumn, cell: Any) -> float | None:
    """A span counts by its lower end."""
    if column.format == "date" and cell is not None:
        return numbers.as_date(cell).toordinal()
    if column.is_span and cell is not None and not isinstance(cell, str):
        cell = cell[0] if isinstance(cell, tuple | list) else cell.lower
    return None if isinstance(cell, str) or not numbers.is_defined(cell) else cell


def _widths(piece: Fitted) -> str:
    total = sum(piece.widths)
    columns = "".join(f'<col style="width:{width / total:.2%}">' for width in piece.widths)
    return f'<table class="{"small" * piece.small}" style="width:{total:.0%}">{columns}'


def _table(piece: Fitted, table: ReportTable, opening: str) -> str:
    kinds = [' class="n"' if numeric else "" for numeric in piece.numeric]
    head = "".join(
        f"<th{kind}>{escape(header)}</th>" if header else '<td class="corner"></td>'
        for kind, header in zip(kinds, piece.headers, strict=True)
    )
    strong = '<tr class="strong only">' if len(table.strong) == 1 else '<tr class="strong">'
    body = "".join(
        (strong if position in table.strong else "<tr>")
        + "".join(f"<td{kind}>{escape(cell)}</td>" for kind, cell in zip(kinds, row, strict=True))
        + "</tr>\n"
        for position, row in enumerate(piece.rows)
    )
    return f"{opening}<thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"
