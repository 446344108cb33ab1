"""Totals and averages among the rows, known by their label together with their arithmetic."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from reporter.tables.raw import RawColumn, TextCells
from reporter.tables.types import numbers

TOTAL_WORDS = (
    r"(?:sub-?)?totals?|sum|average|avg|mean|(?:zwischen)?summe|gesamt|insgesamt|mittelwert|totale|totaal|moyenne"
    r"|promedio|合計|合计|итого"
)
_LABEL = re.compile(rf"\b(?:{TOTAL_WORDS}|overall|all|ergebnis)\b")
_MOST_TEXTS = 50_000
_MOST_COLUMNS = 50
_MOST_PIVOTED = 5_000


def summary_rows(columns: Sequence[RawColumn], rows: np.ndarray, decimal: str) -> np.ndarray:
    """Those of `rows` that summarise the rows above them, below them or all of them.

    A column's labelled rows stand or fall together, so a level such as "Average" or "Total Care" stays.
    """
    values = None
    for column, marked in _labelled(columns[:_MOST_COLUMNS], rows):
        if not 0 < marked.sum() <= 0.4 * len(rows):
            continue
        if values is None:
            values = np.column_stack([_numbers(other.take(rows), decimal) for other in columns[:_MOST_COLUMNS]])
        if _add_up(values, marked, bool([*column.texts, ""][column.values[rows[marked.argmax()]]].strip())):
            return rows[marked]
    return rows[:0]


def group_rows(columns: Sequence[RawColumn], rows: np.ndarray, decimal: str) -> np.ndarray:
    """Rows with no telling label that head the whole table's groups and hold their sums, as in a pivot table."""
    if not isinstance(columns[0], TextCells) or not 8 <= len(rows) <= _MOST_PIVOTED:
        return rows[:0]
    amounts = [
        c for c in columns[1:_MOST_COLUMNS] if not isinstance(c, TextCells) or any(map(numbers.is_number, c.texts[:3]))
    ]
    values = np.nan_to_num([_numbers(column.take(rows), decimal) for column in amounts], posinf=0, neginf=0).T
    heads, at, summing = [], 0, 0
    while amounts and at < len(rows) - 1:
        # Averages and shares may stand beside the sums, and a row of zeros at a group's end fits as well.
        fits = np.isclose(np.cumsum(values[at + 1 :], axis=0), values[at], rtol=1e-4, atol=0) & (values[at] != 0)
        if (scores := fits.sum(axis=1)).max() < max(1, np.count_nonzero(values[at]) / 2):
            break
        heads.append(at)
        members = len(scores) - int(scores[::-1].argmax())
        # A row that merely equals the next shows nothing, since ordinary rows come in pairs too.
        summing += np.count_nonzero(values[at + 1 : at + 1 + members, fits[members - 1]], axis=0).max() > 1
        at += members + 1
    return rows[heads] if at == len(rows) and 1 < len(heads) < min(0.4 * len(rows), 3 * summing) else rows[:0]


def _labelled(columns: Sequence[RawColumn], rows: np.ndarray) -> Iterator[tuple[TextCells, np.ndarray]]:
    """The rows that each column labels as totals, and those that the first column of text leaves blank."""
    texts = [column for column in columns if isinstance(column, TextCells) and len(column.texts) <= _MOST_TEXTS]
    for column in texts:
        if _LABEL.search("\n".join(column.texts).lower()):
            labels = [i for i, text in enumerate(column.texts) if _LABEL.search(text.lower())]
            yield column, np.isin(column.values[rows], labels)
    for column in texts[:1] if len(rows) <= _MOST_TEXTS else ():
        yield column, np.array([not text.strip() for text in (*column.texts, "")])[column.values[rows]]


def _numbers(column: RawColumn, decimal: str) -> np.ndarray:
    if not isinstance(column, TextCells):
        return column.numbers()
    found = [numbers.written(text.strip()) for text in column.texts[:_MOST_TEXTS]]
    return numbers.values_with([*found, None], decimal)[np.minimum(column.values, len(found))]


def _add_up(values: np.ndarray, marked: np.ndarray, labelled: bool) -> bool:
    """Whether most marked rows summarise a run of others. A run of one row proves nothing either way."""
    at, data = np.flatnonzero(marked), values[~marked]
    runs = np.split(data, at - np.arange(len(at)))
    verdicts = [
        any(_summarises(values[row], run, labelled) for run in (runs[k], runs[k + 1], data) if len(run) > 1)
        for k, row in enumerate(at[:30])
        if 1 not in (len(runs[k]), len(runs[k + 1])) or len(at) == 1
    ]
    return sum(verdicts) > 0.7 * len(verdicts)


def _summarises(row: np.ndarray, run: np.ndarray, labelled: bool) -> bool:
    """At least half of the numbers that differ from those in the run are its sums or, if `labelled`, its means."""
    counts = np.count_nonzero(~np.isnan(run), axis=0)
    telling = np.isfinite(row) & (counts > 1) & (row != 0) & (row != run[0])
    row, sums = row[telling], np.nansum(run[:, telling], axis=0)
    # An ordinary row is often near the mean, so a mean must be a fraction, and far nearer than the rows' spread.
    near = np.abs(row - sums / counts[telling]) <= 0.005 * np.nanstd(run[:, telling], axis=0)
    means = near & (row % 1 != 0) & labelled
    # Two or three small counts often add up to the next by chance.
    totals = np.isclose(row, sums, rtol=1e-3, atol=0) & (labelled or len(run) >= 5)
    return bool(len(row) and np.mean(means | totals) >= 0.5)
