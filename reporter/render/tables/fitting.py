"""Column widths that keep a table inside the page, which neither WeasyPrint nor Word would see to."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from reporter.render import fonts
from reporter.render.tables.description import Table

# In ems of a table's ordinary type: the width of the text, a cell's padding, and how narrow wrapped text may get.
PAGE = 51.5
PADDING = 1.1
GUTTER = 0.6  # between a number and the text that follows it
NARROWEST = 10.0
SMALLER = 0.88

_NUMBER = re.compile(r"[<>+−\u00a0]*[\d,]+(\.\d+)?")


@dataclass(frozen=True)
class Fitted:
    """Some of a table's columns, as text. `widths` are shares of the page, and `small` asks for smaller type."""

    headers: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
    numeric: tuple[bool, ...]
    widths: tuple[float, ...]
    small: bool


@dataclass(frozen=True)
class _Column:
    header: str
    cells: Sequence[str]
    numeric: bool
    least: float
    most: float


def fit(table: Table, split: bool = True) -> list[Fitted]:
    """Text wraps first, then the type shrinks, and last the table is cut into pieces that repeat its first column."""
    first, *others = (
        _measure(column.header, cells, column.format != "text")
        for column, cells in zip(table.columns, zip(*table.shown(), strict=True), strict=True)
    )
    small = sum(column.least for column in (first, *others)) > PAGE
    room = PAGE / SMALLER if small else PAGE
    total = sum(column.least for column in others)
    fair = total / -(-total // max(room - first.least, 1)) if others else 0
    pieces = [[first]]
    for column in others:
        used = sum(placed.least for placed in pieces[-1][1:])
        if split and used and (used >= fair or first.least + used + column.least > room):
            pieces.append([first])
        pieces[-1].append(column)
    return [_share_out(piece, room, small) for piece in pieces]


def _measure(header: str, cells: Sequence[str], numeric: bool) -> _Column:
    cells = _aligned(cells) if numeric else cells
    widest = max(fonts.width(cell, 1.04) for cell in cells)
    word = max(fonts.width(word, 1.06) for word in header.split(" "))
    title = fonts.width(header, 1.06)
    unbroken = widest if numeric else max(fonts.width(word, 1.04) for cell in cells for word in cell.split(" "))
    least = max(min(widest, NARROWEST), min(unbroken, 1.8 * NARROWEST), min(max(word, title / 3), NARROWEST))
    padding = PADDING if numeric else PADDING + GUTTER
    return _Column(header, cells, numeric, least + padding, max(widest, least, min(title, 14)) + padding)


def _share_out(columns: Sequence[_Column], room: float, small: bool) -> Fitted:
    """Each column gets what it must have. Cells that wrap have first call on the rest, and headers second."""
    widths = [column.least for column in columns]
    for numeric in (False, True):
        waiting = sorted((c.most - c.least, k) for k, c in enumerate(columns) if c.numeric == numeric)
        for served, (wanted, k) in enumerate(waiting):
            widths[k] += min(wanted, max(room - sum(widths), 0) / (len(waiting) - served))
    # Tables come in two widths, which keeps a page tidy.
    full = sum(widths) / (1.0 if sum(widths) > 0.6 * room else 0.66)
    return Fitted(
        tuple(column.header for column in columns),
        tuple(zip(*(column.cells for column in columns), strict=True)),
        tuple(column.numeric for column in columns),
        tuple(width / full for width in widths),
        small,
    )


def _aligned(cells: Sequence[str]) -> list[str]:
    """Numbers padded on the right, with spaces as wide as a point or a digit, so that their points line up."""
    found = [_NUMBER.fullmatch(cell) for cell in cells]
    longest = max((len(number[1] or "") for number in found if number), default=0)
    blank = "\u2008" + "\u2007" * longest
    return [
        cell + blank[len(number[1] or "") : longest] if number else cell
        for cell, number in zip(cells, found, strict=True)
    ]
