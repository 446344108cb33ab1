"""What lies under a header but is not data: totals, remarks and second tables; and labels written once for a group."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest

import numpy as np

from reporter.errors import InputError
from reporter.results.base import Note
from reporter.tables.formats.header import Header, filled, is_heading, is_value, value_columns, words_in
from reporter.tables.formats.totals import TOTAL_WORDS, group_rows, summary_rows
from reporter.tables.raw import RawColumn, RawTable, TextCells, number_text
from reporter.tables.table import fold
from reporter.tables.types.dates import is_date
from reporter.tables.types.missing_values import is_gap_among_numbers
from reporter.tables.types.numbers import is_number

_TOTAL = re.compile(
    rf"(?:grand |overall |column )?(?:{TOTAL_WORDS}|median|std\.? ?dev\.?|sd|min|max|count)(?: ?\(.*\))? ?:?",
    re.IGNORECASE,
)


def tidy(raw: RawTable, header: Header) -> RawTable:
    """Without unnamed blank columns, repeats of the header, totals, and remarks or a summary table at the foot."""
    said = zip_longest(raw.columns, header.units, header.labels)
    columns = [_described(column, unit or "", label) for column, unit, label in said if column]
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
        is_notes = not any(is_value(_cell(column, row)) for row in rows[start:] for column in columns)
        if start < 0.75 * len(rows) and not is_notes:
            raise InputError(f"a second table begins at {first!r}. Give each table its own sheet or file.")
        notes.append(Note(code="footer" if is_notes else "second_table", values={"count": len(rows) - start}))
        rows = rows[:start]
    below: list[str] = []
    while len(rows) > 3 and (code := _foot(columns, rows, counts, below)):
        rows = rows[:-1]
        below.append(code)
    notes += [Note(code=code, values={"count": below.count(code)}) for code in dict.fromkeys(below)]
    summaries = summary_rows(columns, rows, raw.decimal or ".")
    repeats[summaries] = True
    columns = _filled_down(columns, rows[~repeats[rows]])
    labels = columns[0]
    while len(heads := group_rows(columns, rows[~repeats[rows]], raw.decimal or ".")):
        summaries, repeats[heads] = np.append(summaries, heads), True
        if not np.array_equal(group := _carried(labels.values, heads), labels.values):
            columns.append(replace(labels, name=f"{labels.name} (group)".strip(), values=group))
    if len(summaries):
        notes.append(Note(code="summary_rows", values={"count": len(summaries)}))
    rows = np.flatnonzero(~repeats[: rows[-1] + 1]) if len(rows) else rows
    if len(rows) < len(raw):
        columns = [column.take(rows) for column in columns]
    return replace(raw, columns=columns, blank=counts[rows] == 0).noting(*notes)


def _described(column: RawColumn, unit: str, label: str | None) -> RawColumn:
    bare = unit.strip("()[]") if unit[:1] in "([" else unit
    bare = "" if bare not in ("m", "mm") and is_gap_among_numbers(bare) else bare
    return replace(column, unit=bare or None, label=label or None) if len(bare) <= 12 else replace(column, label=unit)


def _carried(values: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """The value at each of `starts`, in every row up to the next."""
    return values[starts[np.maximum(np.searchsorted(starts, np.arange(len(values)), "right") - 1, 0)]]


def _filled_down(columns: list[RawColumn], rows: np.ndarray) -> list[RawColumn]:
    """Leading columns that label only the first row of each group, filled in.

    Such a column starts with a label, and within its parent's group never repeats one or (if a number) falls. Few of
    its groups are single rows. Labels in order, or groups of one size, leave no doubt.
    """
    columns, parents = list(columns), rows[:1]
    for j, column in enumerate(columns[: min(3, len(columns) - 1)] if len(rows) > 5 else ()):
        starts = rows[~_blank(column)[rows]]
        if not 1 < len(starts) <= len(rows) / 2 or not np.isin(parents, starts).all():
            break
        sizes, keys = np.diff(np.searchsorted(rows, starts), append=len(rows)), column.values[starts]
        texts = [column.texts[key] for key in keys] if isinstance(column, TextCells) else keys.tolist()
        in_order, within = texts == sorted(texts), np.searchsorted(parents, starts, "right").tolist()
        repeated = len(set(zip(within, texts, strict=True))) < len(texts)
        if (
            repeated
            or (sizes == 1).mean() > 0.3
            or not (in_order or (isinstance(column, TextCells) and not column.declared))
        ):
            break
        sure = (in_order and len(texts) > 3) or np.ptp(sizes) == 0
        note = Note(code="filled_down", values={"count": len(rows) - len(starts), "assumed": not sure})
        columns[j], parents = (
            replace(column, values=_carried(column.values, starts), notes=(*column.notes, note)),
            starts,
        )
    return columns


def _blank(column: RawColumn) -> np.ndarray:
    if isinstance(column, TextCells):
        if all(map(str.strip, column.texts)):
            return column.values < 0
        has_text = np.fromiter(map(bool, map(str.strip, column.texts)), bool, len(column.texts))
        return ~np.append(has_text, False)[column.values]
    return column.missing


def _repeated_headers(columns: Sequence[RawColumn]) -> np.ndarray:
    repeats = np.ones(len(columns[0].values), bool)
    for column in columns:
        if not isinstance(column, TextCells) or column.name not in column.texts:
            return np.zeros_like(repeats)
        repeats &= column.values == column.texts.index(column.name)
    return repeats


def _cell(column: RawColumn, row: int) -> str:
    value = column.values[row]
    if isinstance(column, TextCells):
        return column.texts[value].strip() if value >= 0 else ""
    return "" if np.isnan(value) else number_text(value)


def _second_table(columns: Sequence[RawColumn], rows: np.ndarray, counts: np.ndarray) -> int:
    """Where in `rows` a blank row is followed by new names over the columns of numbers, or 0 if nowhere."""
    starts = [int(start) for start in np.flatnonzero(counts[rows - 1] == 0)[:100] if start > 3]
    if not starts:
        return 0
    values = value_columns([[_cell(column, row) for column in columns] for row in rows[: starts[0]][:20]])
    for start in starts:
        for row in rows[start:-1][:2]:
            cells = [_cell(column, row) for column in columns]
            names = {fold(cell) for cell in cells if not is_gap_among_numbers(cell)}
            known = {fold(text) for column in columns for text in (column.name, column.unit, column.label) if text}
            heads = words_in(cells, values) >= max(1, min(2, len(values))) and not any(map(is_value, cells))
            if heads and len(names) == filled(cells) > 1 and not names <= known and not is_heading(cells):
                return start
    return 0


def _foot(columns: Sequence[RawColumn], rows: np.ndarray, counts: np.ndarray, below: Sequence[str]) -> str | None:
    """The code for what the last of `rows` is, if it is not data. `below` has those of the rows under it."""
    last = rows[-1]
    cells = [(column, text) for column in columns if (text := _cell(column, last))]
    words = [(column, text) for column, text in cells if not is_number(text)]
    if not words:
        return "total_row" if _holds_sums(columns, rows) else None
    column, text = words[0]
    if is_gap_among_numbers(text) or (column.values[rows] == column.values[last]).sum() > 1:
        return None
    if _TOTAL.fullmatch(text) and all(is_gap_among_numbers(t) or _TOTAL.fullmatch(t) for _, t in words):
        # Max may be a name, SD a state, and Average a grade.
        beside = "total_row" in below or counts[last - 1] == 0 or _TOTAL.fullmatch(_cell(column, rows[-2]))
        grades = any(_cell(column, row).lower() in ("good", "poor", "low", "high") for row in rows[:50])
        if beside or not (text.lower() in ("min", "max", "sd", "count") or (grades and text.lower() == "average")):
            return "total_row"
    if len(words) < len(cells) or 2 * len(cells) > len(columns) or is_date(text):
        return None
    above = [[_cell(column, row) for column, _ in words] for row in rows[:-1][:20]]
    astray = words_in([text for _, text in words], value_columns(above))
    alone = len(cells) == 1 and column is columns[0] and (len(text.split()) > 2 or ":" in text)
    return "footer" if astray or alone or "footer" in below or counts[last - 1] == 0 else None


def _holds_sums(columns: Sequence[RawColumn], rows: np.ndarray) -> bool:
    """Whether every number in the last row is the sum of the many above it, which vary."""
    summed = [c.values[rows] for c in columns if not isinstance(c, TextCells) and not np.isnan(c.values[rows[-1]])]
    varied = any(len(np.unique(values)) > 5 and values[-1] != 0 for values in summed)
    return varied and all(np.isclose(np.nansum(values[:-1]), values[-1], rtol=1e-4) for values in summed)
