"""Finding the table on a page: titles above it, its header, a row of units, and totals and remarks below it."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from reporter.errors import InputError
from reporter.results.base import Note
from reporter.tables.formats.totals import TOTAL_WORDS, summary_rows
from reporter.tables.raw import Cells, RawColumn, RawTable, number_text
from reporter.tables.table import fold
from reporter.tables.types.dates import is_date
from reporter.tables.types.missing_values import is_gap_among_numbers
from reporter.tables.types.numbers import is_number, written

HEAD_ROWS = 120
_TOTAL = re.compile(
    rf"(?:grand |overall |column )?(?:{TOTAL_WORDS}|median|std\.? ?dev\.?|sd|min|max|count)(?: ?\(.*\))? ?:?",
    re.IGNORECASE,
)

Row = Sequence[str]


@dataclass(frozen=True)
class Header:
    """The names, what a second header row says of each column, and the position of the first row of data."""

    names: list[str]
    start: int
    below: Sequence[str] = ()
    notes: tuple[Note, ...] = ()


def filled(row: Row) -> int:
    return sum(map(bool, map(str.strip, row)))


def _is_value(cell: str) -> bool:
    number = written(cell.strip())
    return bool(number and not (number.unit or "").isalpha()) or is_date(cell.strip())


def _value_columns(rows: Sequence[Row]) -> list[int]:
    """The positions, among the first hundred, where these rows hold numbers or dates."""
    found = []
    for j in range(min(100, max(map(len, rows), default=0))):
        cells = [row[j] for row in rows if j < len(row) and not is_gap_among_numbers(row[j].strip())]
        if cells and sum(map(_is_value, cells)) > 0.7 * len(cells):
            found.append(j)
    return found


def _words_in(row: Row, positions: Sequence[int]) -> int:
    cells = (row[j].strip() for j in positions if j < len(row))
    return sum(1 for cell in cells if not is_gap_among_numbers(cell) and not _is_value(cell))


def find_header(rows: Sequence[Row], response: str | None = None, prose: Collection[int] = ()) -> Header:
    """The header is the first row that spans the table, unless a better row of words follows before any data.

    A row is better if it is fuller, alone names the `response`, or follows a title: a row that is set apart, is
    punctuated as `prose`, holds a label such as "Site:", or repeats a heading over several columns.
    """
    used = [i for i, row in enumerate(rows) if filled(row)]
    if not used:
        return Header([], len(rows))
    body = [rows[i] for i in used[len(used) // 2 :][-20:]]
    width = int(np.median([filled(row) for row in body]) + 0.5)
    values = _value_columns(body)
    wide = [i for i in used if filled(rows[i]) > width / 2]
    wide = [i for i in wide if not rows[i][0].startswith("#") or len(rows[i]) == len(body[0])] or wide
    at = wide[0]
    for i in wide[1:30] if values else ():
        if _words_in(rows[i], values) > len(values) / 2:
            apart = any(not filled(row) for row in rows[at:i])
            title = apart or (at in prose and i not in prose) or (_is_heading(rows[at]) and not _is_heading(rows[i]))
            at = i if filled(rows[i]) + title > filled(rows[at]) else at
        elif filled(rows[i]) >= width and len(rows[i]) == len(body[0]) and not _is_heading(rows[i]):
            break
    naming = [i for i in used if fold(response) in map(fold, rows[i])] if response else []
    if len(naming) == 1 and naming[0] in wide[:10]:
        named = _words_in(rows[naming[0]], values) if values else at in prose
        at = naming[0] if named else at
    above = [i for i in used if i < at]
    if _is_data(rows[at], body, values):
        if not above or filled(rows[above[-1]]) < 2 or len(rows[above[-1]]) != len(rows[at]):
            names = [f"V{j + 1}" for j in range(len(rows[at]))]
            return Header(names, at, notes=(*_titles(rows, above), Note(code="no_header")))
        at = above.pop()
    return _with_second_row(Header(list(rows[at]), at + 1, notes=_titles(rows, above)), rows, values)


def _is_heading(row: Row) -> bool:
    """A label with its value, or a heading repeated over the columns that it spans."""
    cells = [cell.strip() for cell in row if cell.strip()]
    spans = sum(a == b and not _is_value(a) for a, b in pairwise(cells))
    return cells[0].endswith(":") or (len(cells) > 2 and spans >= len(cells) / 3)


def _titles(rows: Sequence[Row], above: Sequence[int]) -> tuple[Note, ...]:
    if not above:
        return ()
    first = next(cell.strip() for cell in rows[above[0]] if cell.strip())
    return (Note(code="title_rows", values={"count": len(above), "first": first[:80]}),)


def _is_data(row: Row, body: Sequence[Row], values: Sequence[int]) -> bool:
    """Whether a row is like those below it. Rising years, or numbers in equal steps, are names."""
    if not values or _words_in(row, values) or len(row) != len(body[0]):
        return False
    numbers = [number.point or 0 for j in values if (number := written(row[j].strip()))]
    years = numbers == sorted(set(numbers)) and all(1800 <= number <= 2100 and number % 1 == 0 for number in numbers)
    steps = np.diff(numbers)
    if years or (len(steps) > 1 and steps[0] > 0 and np.allclose(steps, steps[0])):
        return False
    words = [j for j in range(min(100, len(row))) if j not in values and row[j].strip()]
    return not words or any(row[j] == other[j] for j in words for other in body if j < len(other) and other is not row)


def _with_second_row(header: Header, rows: Sequence[Row], values: Sequence[int]) -> Header:
    """A row of words under the names, where the columns hold numbers, gives units or longer labels."""
    if header.start >= len(rows) - 2:
        return header
    row = rows[header.start]
    if not _words_in(row, values) or any(map(_is_value, row)) or list(row) == header.names:
        return header
    levels = [cell for j, cell in enumerate(row[:100]) if j not in values and not is_gap_among_numbers(cell.strip())]
    if any(cell in later for cell in levels for later in rows[header.start + 1 :]):
        return header
    note = Note(code="second_header", values={"first": next(cell.strip() for cell in row if cell.strip())[:80]})
    return replace(header, start=header.start + 1, below=row, notes=(*header.notes, note))


def tidy(raw: RawTable, header: Header) -> RawTable:
    """Without unnamed blank columns, repeats of the header, totals, and remarks or a summary table at the foot."""
    columns = [_described(column, below) for column, below in zip(raw.columns, _padded(header, raw), strict=True)]
    blanks = [_blank(column) for column in columns]
    kept = [j for j, column in enumerate(columns) if column.name.strip() or not blanks[j].all()]
    columns, notes = [columns[j] for j in kept], list(header.notes)
    if not columns:
        return replace(raw, columns=[])
    counts = sum((~blanks[j] for j in kept), np.zeros(len(raw), np.int16))
    repeats = _repeated_headers(columns)
    if repeats.any():
        notes.append(Note(code="repeated_header", values={"count": int(repeats.sum())}))
    rows = np.flatnonzero((counts > 0) & ~repeats)
    if start := _second_table(columns, rows, counts):
        first = next(text for column in columns if (text := _cell(column, rows[start])))[:80]
        if start < 0.75 * len(rows):
            raise InputError(f"a second table begins at {first!r}. Give each table its own sheet or file.")
        notes.append(Note(code="second_table", values={"count": len(rows) - start, "first": first}))
        rows = rows[:start]
    summarised = False
    while len(rows) > 3 and (note := _foot(columns, rows, counts, summarised)):
        notes.append(note)
        rows, summarised = rows[:-1], summarised or note.code == "total_row"
    summaries, label = summary_rows(columns, rows, raw.decimal or ".")
    if len(summaries):
        notes.append(Note(code="summary_rows", values={"count": len(summaries), "label": label}))
        repeats[summaries] = True
    rows = np.flatnonzero(~repeats[: rows[-1] + 1]) if len(rows) else rows
    if len(rows) < len(raw):
        columns = [column.take(rows) for column in columns]
    return replace(raw, columns=columns, blank=counts[rows] == 0).noting(*notes)


def _padded(header: Header, raw: RawTable) -> list[str]:
    return [*header.below, *[""] * len(raw.columns)][: len(raw.columns)]


def _described(column: RawColumn, below: str) -> RawColumn:
    text = below.strip().strip("()[]")
    if is_gap_among_numbers(text):
        return column
    return replace(column, unit=text) if len(text) <= 12 else replace(column, label=below.strip())


def _blank(column: RawColumn) -> np.ndarray:
    if isinstance(column, Cells):
        if all(map(str.strip, column.texts)):
            return column.values < 0
        has_text = np.fromiter(map(bool, map(str.strip, column.texts)), bool, len(column.texts))
        return ~np.append(has_text, False)[column.values]
    return column.missing


def _repeated_headers(columns: Sequence[RawColumn]) -> np.ndarray:
    repeats = np.ones(len(columns[0].values), bool)
    for column in columns:
        if not isinstance(column, Cells) or column.name not in column.texts:
            return np.zeros_like(repeats)
        repeats &= column.values == column.texts.index(column.name)
    return repeats


def _cell(column: RawColumn, row: int) -> str:
    value = column.values[row]
    if isinstance(column, Cells):
        return column.texts[value].strip() if value >= 0 else ""
    return "" if np.isnan(value) else number_text(value)


def _second_table(columns: Sequence[RawColumn], rows: np.ndarray, counts: np.ndarray) -> int:
    """Where in `rows` a blank row is followed by new names over the columns of numbers, or 0 if nowhere."""
    starts = [int(start) for start in np.flatnonzero(counts[rows - 1] == 0)[:100] if start > 3]
    if not starts:
        return 0
    values = _value_columns([[_cell(column, row) for column in columns] for row in rows[: starts[0]][:20]])
    for start in starts:
        for row in rows[start:-1][:2]:
            cells = [_cell(column, row) for column in columns]
            names = {fold(cell) for cell in cells if not is_gap_among_numbers(cell)}
            known = {fold(text) for column in columns for text in (column.name, column.unit, column.label) if text}
            heads = _words_in(cells, values) >= max(1, min(2, len(values))) and not any(map(_is_value, cells))
            if heads and len(names) == filled(cells) > 1 and not names <= known and not _is_heading(cells):
                return start
    return 0


def _foot(columns: Sequence[RawColumn], rows: np.ndarray, counts: np.ndarray, summarised: bool) -> Note | None:
    """What the last of `rows` is, if it is not data. `summarised` says that a summary row lay below it."""
    last = rows[-1]
    cells = [(column, text) for column in columns if (text := _cell(column, last))]
    words = [(column, text) for column, text in cells if not is_number(text)]
    if not words:
        return Note(code="total_row", values={"label": ""}) if _holds_sums(columns, rows) else None
    column, text = words[0]
    if is_gap_among_numbers(text) or (column.values[rows] == column.values[last]).sum() > 1:
        return None
    if _TOTAL.fullmatch(text) and all(is_gap_among_numbers(t) or _TOTAL.fullmatch(t) for _, t in words):
        # Max may be a name, SD a state, and Average a grade.
        beside = summarised or counts[last - 1] == 0 or _TOTAL.fullmatch(_cell(column, rows[-2]))
        grades = any(_cell(column, row).lower() in ("good", "poor", "low", "high") for row in rows[:50])
        if beside or not (text.lower() in ("min", "max", "sd", "count") or (grades and text.lower() == "average")):
            return Note(code="total_row", values={"label": text})
    alone = len(cells) == 1 < len(columns) and column is columns[0] and not is_date(text)
    if alone and (len(text.split()) > 2 or ":" in text or counts[last - 1] == 0):
        return Note(code="footer", values={"first": text[:80]})
    return None


def _holds_sums(columns: Sequence[RawColumn], rows: np.ndarray) -> bool:
    """Whether every number in the last row is the sum of the many above it, which vary."""
    summed = [c.values[rows] for c in columns if not isinstance(c, Cells) and not np.isnan(c.values[rows[-1]])]
    varied = any(len(np.unique(values)) > 5 and values[-1] != 0 for values in summed)
    return varied and all(np.isclose(np.nansum(values[:-1]), values[-1], rtol=1e-4) for values in summed)
