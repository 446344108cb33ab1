"""Tables as HTML."""

from html import escape

from reporter.render.tables import ReportTable
from reporter.render.tables.fitting import Fitted, fit

SORTABLE_FROM = 9  # rows


def is_short(table: ReportTable) -> bool:
    """Whether to keep it on one page: moving it whole leaves a gap of a third of a page at most."""
    return sum(1 + sum(len(cell) for cell in row if isinstance(cell, str)) // 80 for row in table.rows[:14]) < 14


def write(table: ReportTable, key: str, printed: bool) -> str:
    """On paper the columns' widths are given, which halves WeasyPrint's work. On screen a wide table scrolls."""
    pieces = fit(table, split=printed)
    if printed:
        return "".join(_table(piece, table, _widths(piece)) for piece in pieces)
    sortable = ' class="sortable"' if len(table.rows) >= SORTABLE_FROM else ""
    inner = _table(pieces[0], table, f'<table{sortable} style="min-width:{sum(pieces[0].widths):.0%}">')
    return f'<div class="scroll" tabindex="0" role="group" aria-label="Table {key}">{inner}</div>'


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
