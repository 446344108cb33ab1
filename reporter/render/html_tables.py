"""Tables as HTML, with decimals aligned."""

import re
from collections.abc import Sequence
from html import escape

from reporter.render.tables import Table

SORTABLE_FROM = 9  # rows


def write(table: Table, label: str) -> str:
    rows = table.shown()
    numeric = [column.format != "text" for column in table.columns]
    columns = [
        _aligned(cells) if is_number else cells
        for cells, is_number in zip(zip(*rows, strict=True), numeric, strict=True)
    ]
    kinds = [' class="n"' if is_number else "" for is_number in numeric]
    head = "".join(f"<th{kind}>{escape(column.header)}</th>" for kind, column in zip(kinds, table.columns, strict=True))
    body = "".join(
        ('<tr class="strong">' if position in table.strong else "<tr>")
        + "".join(f"<td{kind}>{escape(cell)}</td>" for kind, cell in zip(kinds, row, strict=True))
        + "</tr>\n"
        for position, row in enumerate(zip(*columns, strict=True))
    )
    return f'<div class="scroll"><table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table></div>'


def _aligned(cells: Sequence[str]) -> list[str]:
    """Right-aligned numbers, padded with spaces as wide as a digit or a point so that their points line up."""
    found = [re.fullmatch(r"[<>+−\u00a0]*[\d,]+(\.\d+)?", cell) for cell in cells]
    longest = max((len(number[1] or "") for number in found if number), default=0)
    blank = "\u2008" + "\u2007" * longest
    return [
        cell + blank[len(number[1] or "") : longest] if number else cell
        for cell, number in zip(cells, found, strict=True)
    ]
