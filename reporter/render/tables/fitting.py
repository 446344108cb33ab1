"""Column widths that keep a table inside the page, which neither WeasyPrint nor Word would see to."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from reporter.render import fonts
from reporter.render.tables.description import ReportTable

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


def fit(table: ReportTable, split: bool = True) -> list[Fitted]:
    """Text wraps first, then the type shrinks, then long words break, and last the table is cut into pieces."""
    cells = zip(*table.shown(), strict=True)
    columns = [_measure(c.header, texts, c.format != "text") for c, texts in zip(table.columns, cells, strict=True)]
    small = _least(columns) > PAGE
    room = PAGE / SMALLER if small else PAGE
    if _least(columns) > room:
        columns = [c if c.numeric else replace(c, least=min(c.least, NARROWEST)) for c in columns]
    return [_share_out(piece, room, small) for piece in (_cut(columns, room) if split else [columns])]


def _least(columns: Sequence[_Column]) -> float:
    return sum(column.least for column in columns)


def _cut(columns: list[_Column], room: float) -> list[list[_Column]]:
    """Pieces of like width. Each repeats the first column, or the first two if it takes both to tell rows apart."""
    two = len(columns) > 2 and not columns[1].numeric and len(set(columns[0].cells)) < len(columns[0].cells)
    names, others = columns[: 1 + two], columns[1 + two :]
    room -= _least(names)
    fair = _least(others) / max(1, math.ceil(_least(others) / room))
    pieces: list[list[_Column]] = [[]]
    for column in others:
        used = _least(pieces[-1])
        if used and (used >= fair or used + column.least > room):
            pieces.append([])
        pieces[-1].append(column)
    return [names + piece for piece in pieces]


def _measure(header: str, cells: Sequence[str], numeric: bool) -> _Column:
    """Widths allow a little for bold type."""
    cells = _aligned(cells) if numeric else cells
    widest = max(fonts.width(cell, 1.04) for cell in cells)
    unbroken = widest if numeric else max(fonts.width(word, 1.04) for cell in cells for word in cell.split(" "))
    title = fonts.width(header, 1.06)
    title_unbroken = max(title / 3, *(fonts.width(word, 1.06) for word in header.split(" ")))
    least = max(min(widest, NARROWEST), min(unbroken, 1.8 * NARROWEST), min(title_unbroken, NARROWEST))
    padding = PADDING if numeric else PADDING + GUTTER
    return _Column(header, cells, numeric, least + padding, max(widest, least, min(title, 14)) + padding)


def _share_out(columns: Sequence[_Column], room: float, small: bool) -> Fitted:
    """Each column gets what it must have. The rest goes to text, by how much there is of it, and then to headers."""
    widths = [column.least for column in columns]
    for numeric in (False, True):
        weights = {k: 1 + sum(map(len, c.cells)) for k, c in enumerate(columns) if c.numeric == numeric}
        for k in sorted(weights, key=lambda k: (columns[k].most - columns[k].least) / weights[k]):
            due = max(room - sum(widths), 0) * weights[k] / sum(weights.values())
            widths[k] += min(columns[k].most - columns[k].least, due)
            del weights[k]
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
