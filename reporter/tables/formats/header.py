"""Finding a table's names: under any titles and comments, and perhaps spread over several rows."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise

import numpy as np

from reporter.results.base import Note
from reporter.tables.table import fold
from reporter.tables.types.dates import LIKELY_YEARS, is_date
from reporter.tables.types.missing_values import is_gap_among_numbers, is_non_detect
from reporter.tables.types.numbers import limit, written

HEAD_ROWS = 120
# Under a name, these say nothing of the column: survey tools' fillers and keys, and the widths in an RDB file.
_FILLER = re.compile(r'(?:open-ended )?response|\{".*|\d+[sdn]|[-=_ ]*', re.IGNORECASE)
_GENERIC = re.compile(r"(?:v|x|var|col|column|field) ?\d+", re.IGNORECASE)

Row = Sequence[str]


@dataclass(frozen=True)
class Header:
    """The names, the position of the first row of data, and what further header rows say of each column."""

    names: list[str]
    start: int
    units: Row = ()
    labels: Row = ()
    notes: tuple[Note, ...] = ()


def filled(row: Row) -> int:
    return sum(map(bool, map(str.strip, row)))


def is_value(cell: str) -> bool:
    number = written(cell.strip()) or limit(cell.strip())[1]
    return bool(number and len(number.word) < 3 and not (number.unit or "").isalpha()) or is_date(cell.strip())


def _is_empty(cell: str) -> bool:
    return is_gap_among_numbers(cell.strip()) or is_non_detect(cell.strip())


def value_columns(rows: Sequence[Row]) -> list[int]:
    """The positions, among the first hundred, where these rows hold numbers or dates."""
    found = []
    for j in range(min(100, max(map(len, rows), default=0))):
        cells = [row[j] for row in rows if j < len(row) and not _is_empty(row[j])]
        if cells and sum(map(is_value, cells)) > 0.7 * len(cells):
            found.append(j)
    return found


def words_in(row: Row, positions: Sequence[int]) -> int:
    """A lone letter counts, though among numbers it may mark a gap: it could be a name or a unit."""
    cells = (row[j].strip() for j in positions if j < len(row))
    return sum(1 for cell in cells if cell.lower() in ("x", "m", "mm", "t") or not (_is_empty(cell) or is_value(cell)))


def find_header(
    rows: Sequence[Row], response: str | None = None, prose: Collection[int] = (), skipped: int = 0
) -> Header:
    """The header is the first row that spans the table, unless a better row of words follows before any data.

    A row is better if it is fuller, alone names the `response`, or follows a title: a row that is set apart, is
    punctuated as `prose`, holds a label such as "Site:" or a stray value, or repeats a heading over several columns.
    """
    used = [i for i, row in enumerate(rows) if filled(row)]
    if not used:
        return Header([], len(rows))
    body = [rows[i] for i in used[len(used) // 2 :][-20:]]
    width, length = int(np.median([filled(row) for row in body]) + 0.5), len(body[0])
    values = value_columns(body)
    wide = [i for i in used if filled(rows[i]) > width / 2]
    wide = [i for i in wide if not rows[i][0].startswith("#") or len(rows[i]) == length] or wide
    at = wide[0]
    # The site's particulars may come first, as a table of one row.
    if len(wide) > 5 and len(values) > 1 and rows[wide[2]] != rows[at] and any(map(is_value, rows[wide[1]])):
        words = {rows[wide[2]][j] for j in values if words_in(rows[wide[2]], [j])}
        wide, at = (wide[2:], wide[2]) if len(words) == len(values) else (wide, at)
    for i in wide[1:30] if values else ():
        if words_in(rows[i], values) > len(values) / 2:
            apart = any(not filled(row) for row in rows[at:i]) or (at in prose and i not in prose)
            stray = any(map(is_value, rows[at])) and len(set(rows[i])) == length and not any(map(is_value, rows[i]))
            title = (
                apart
                or stray
                or len(rows[at]) > length == len(rows[i])
                or (is_heading(rows[at]) and not is_heading(rows[i]))
            )
            at = i if filled(rows[i]) + title > min(filled(rows[at]), length) else at
        elif filled(rows[i]) >= width and len(rows[i]) == length and not is_heading(rows[i]):
            break
    if _hides_names(rows[at:]):
        # Someone who asks for V1 still finds it, under its real name.
        if fold(response or "") in map(fold, rows[at]):
            note = Note(code="second_header", values={"count": 1})
            return Header(list(rows[at]), at + 2, labels=rows[at + 1], notes=(note,))
        at += 1
    naming = [i for i in used if fold(response) in map(fold, rows[i])] if response else []
    if len(naming) == 1 and naming[0] in wide[:10]:
        at = naming[0] if (words_in(rows[naming[0]], values) if values else at in prose) else at
    above = [i for i in used if i < at]
    headless = _is_data(rows[at], body, values)
    top = rows[above[-1]] if above else ()
    if len(top) == len(rows[at]) and filled(top) > 1 and (headless or (at - 1 in above and _completes(top, rows[at]))):
        at, headless = above.pop(), False
    notes = (Note(code="title_rows", values={"count": skipped + len(above)}),) * bool(skipped or above)
    if headless:
        return Header([f"V{j + 1}" for j in range(len(rows[at]))], at, notes=(*notes, Note(code="no_header")))
    commented = at > 0 and "".join(rows[at - 1]).startswith("#")
    first = rows[at][0].removeprefix("#").strip() if commented else rows[at][0]
    return _with_further_rows(Header([first or rows[at][0], *rows[at][1:]], at + 1, notes=notes), rows, values)


def _hides_names(rows: Sequence[Row]) -> bool:
    """Whether a program's own V1, V2, ... stand over the real names: words that no row of repeated labels has again."""
    if len(rows) < 10 or not all(map(_GENERIC.fullmatch, rows[0])):
        return False
    names, columns = rows[1], list(zip(*(row for row in rows[2:] if len(row) == len(rows[0])), strict=True))
    if not len(set(names)) == filled(names) == len(columns) or any(map(is_value, names)):
        return False
    return all(
        name not in cells and (len(set(cells)) <= len(cells) / 4 or any(map(is_value, cells)))
        for name, cells in zip(names, columns, strict=True)
    )


def is_heading(row: Row) -> bool:
    """A label with its value, or a heading repeated over the columns that it spans."""
    cells = [cell.strip() for cell in row if cell.strip()]
    spans = sum(a == b and not is_value(a) for a, b in pairwise(cells))
    return cells[0].endswith(":") or (len(cells) > 2 and spans >= len(cells) / 3)


def _is_data(row: Row, body: Sequence[Row], values: Sequence[int]) -> bool:
    """Whether a row is like those below it. Years in order, or numbers in equal steps, are names."""
    if not values or words_in(row, values) or len(row) != len(body[0]):
        return False
    numbers = [number.point or 0 for j in values if (number := written(row[j].strip()))]
    steps = np.diff(numbers)
    first, last = LIKELY_YEARS
    years = ((steps > 0).all() or (steps < 0).all()) and all(first <= n <= last and n % 1 == 0 for n in numbers)
    if years or (len(steps) > 1 and steps[0] > 0 and np.allclose(steps, steps[0])):
        return False
    words = [j for j in range(min(100, len(row))) if j not in values and row[j].strip()]
    return not words or any(row[j] == other[j] for j in words for other in body if j < len(other) and other is not row)


def _joined(top: Row, below: Row) -> list[str]:
    """Names in two halves, where a heading spans several columns: by blanks after it, or by being repeated."""
    top, below = [cell.strip() for cell in top], [*(cell.strip() for cell in below), *[""] * len(top)]
    spread = list(accumulate(top, lambda left, cell: cell or left, initial=""))[1:]
    uses = Counter(name for name, cell, under in zip(spread, top, below, strict=False) if cell or under)
    return [
        f"{name} {under}".strip() if under not in ("", name) and (uses[name] > 1 or not cell) else cell
        for name, cell, under in zip(spread, top, below, strict=False)
    ]


def _completes(top: Row, names: Row) -> bool:
    """Whether the row above tells apart names that are repeated or blank."""
    joined = list(filter(None, _joined(top, names)))
    lacking = len(set(filter(None, map(str.strip, names)))) < len(joined)
    return lacking and len(set(joined)) == len(joined) and not set(joined) <= set(top) and not top[0].endswith(":")


def _with_further_rows(header: Header, rows: Sequence[Row], values: Sequence[int]) -> Header:
    """Rows under the names that hold no value, and words or fillers where no data would: halves of names, then the
    first row of labels and the first of units."""
    first, body = header.start, rows[header.start + 4 :]
    for row in rows[first : min(first + 4, len(rows) - 2)]:
        cells = {j: cell for j, cell in enumerate(row[: len(header.names)]) if cell.strip() and cell != header.names[j]}
        fillers = sum(1 for cell in cells.values() if _FILLER.fullmatch(cell.strip()))
        if not cells or any(map(is_value, cells.values())) or not (words_in(row, values) or fillers > 1):
            break
        names = _joined(header.names, row) if header.start == first else header.names
        levels = [j for j in cells if j < 100 and j not in values and names[j] == header.names[j].strip()]
        if any(j < len(later) and later[j] == row[j] and not _is_empty(row[j]) for j in levels for later in body):
            break
        said = [
            cells[j].strip()
            if j in cells and name == header.names[j].strip() and not _FILLER.fullmatch(cells[j])
            else ""
            for j, name in enumerate(names)
        ]
        part = "labels" if any(len(text) > 12 and text.count(" ") > 1 and "/" not in text for text in said) else "units"
        header = replace(header, names=names, start=header.start + 1, **{part: getattr(header, part) or said})  # type: ignore[arg-type]
    note = Note(code="second_header", values={"count": header.start - first})
    return replace(header, notes=(*header.notes, note)) if header.start > first else header
