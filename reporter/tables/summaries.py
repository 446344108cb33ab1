"""Totals and averages among the rows, known by their label together with their arithmetic."""

import re
from collections.abc import Sequence

import numpy as np

from reporter.tables import numbers
from reporter.tables.raw import Cells, RawColumn

TOTAL_WORDS = (
    r"(?:sub-?)?totals?|sum|average|avg|mean|(?:zwischen)?summe|gesamt|insgesamt|mittelwert|totale|totaal|moyenne"
    r"|promedio|合計|合计|итого"
)
_LABEL = re.compile(rf"\b(?:{TOTAL_WORDS}|overall|all|ergebnis)\b")
_MOST_TEXTS = 50_000
_MOST_COLUMNS = 50


def summary_rows(columns: Sequence[RawColumn], rows: np.ndarray, decimal: str) -> tuple[np.ndarray, str]:
    """Those of `rows` that summarise the rows above them, below them or all of them, and the first one's label.

    A column's labelled rows stand or fall together, so a level such as "Average" or "Total Care" stays.
    """
    values = None
    for column in columns[:_MOST_COLUMNS]:
        if not isinstance(column, Cells) or len(column.texts) > _MOST_TEXTS:
            continue
        labels = [i for i, text in enumerate(column.texts) if _LABEL.search(text.lower())]
        marked = np.isin(column.values[rows], labels) if labels else np.zeros(0, bool)
        if not 0 < marked.sum() <= 0.4 * len(rows):
            continue
        if values is None:
            values = np.column_stack([_numbers(other.take(rows), decimal) for other in columns[:_MOST_COLUMNS]])
        if _add_up(values, marked):
            return rows[marked], column.texts[column.values[rows[marked.argmax()]]].strip()[:80]
    return rows[:0], ""


def _numbers(column: RawColumn, decimal: str) -> np.ndarray:
    if not isinstance(column, Cells):
        return column.numbers()
    found = [numbers.written(text.strip()) for text in column.texts]
    return numbers.values_with([*found, None], decimal)[column.values]


def _add_up(values: np.ndarray, marked: np.ndarray) -> bool:
    """Whether most marked rows summarise a run of others. A run of one row proves nothing either way."""
    at, data = np.flatnonzero(marked), values[~marked]
    runs = np.split(data, at - np.arange(len(at)))
    verdicts = [
        any(_summarises(values[row], run) for run in (runs[k], runs[k + 1], data) if len(run) > 1)
        for k, row in enumerate(at[:30])
        if 1 not in (len(runs[k]), len(runs[k + 1])) or len(at) == 1
    ]
    return sum(verdicts) > 0.7 * len(verdicts)


def _summarises(row: np.ndarray, run: np.ndarray) -> bool:
    """At least half of the numbers that differ from those in the run are its sums or its means."""
    counts = np.count_nonzero(~np.isnan(run), axis=0)
    telling = np.isfinite(row) & (counts > 1) & (row != 0) & (row != run[0])
    row, sums = row[telling], np.nansum(run[:, telling], axis=0)
    # A whole number is too often the mean of other whole numbers by chance.
    means = np.isclose(row, sums / counts[telling], rtol=1e-3, atol=0) & (row % 1 != 0)
    return bool(len(row) and np.mean(means | np.isclose(row, sums, rtol=1e-3, atol=0)) >= 0.5)
