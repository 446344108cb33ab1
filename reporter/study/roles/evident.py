"""Sister outcomes that the make-up of the table shows, so that no signs need be weighed."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise, product

import numpy as np

from reporter.results.base import Note
from reporter.study.roles import kinship
from reporter.study.roles.evidence import HEAD, distinct, rank_correlation
from reporter.study.sample import Sample
from reporter.tables.table import Column, Table
from reporter.tables.types import lexicon

# Another count of the same trials fills this share of the rest, and follows it as closely.
_FILLS = 0.4
# The larger shares make up this much of the whole, and their sum keeps at most this share of their variance.
_MOST_OF_WHOLE, _STEADY, _MOST_SHARES = 0.75, 1 / 3, 12
_ROUNDED_UP = 1.03
# A rule holds if it does in this share of the rows, and there are this many.
_NEARLY_ALL, _FEWEST = 0.9, 30
# What exists for one class only has this many values there, in this share of its rows.
_VALUES, _FILLED = 5, 0.3
# A change is that of a level if they agree in this share of the rows, which allows for the first row of each unit. They
# agree within this share of the change, as growth and a difference of logarithms do, or this share of its spread.
_SAME_CHANGE, _OF_CHANGE, _OF_SPREAD = 0.8, 0.05, 0.02


def evident_results(
    table: Table, sample: Sample, response: str, columns: Sequence[Column], excluded: Mapping[str, Note]
) -> list[str]:
    """Among `columns`, which are those that could have come after the response."""
    own, names = table.column(response), [column.name for column in table.columns]
    numbers = [column for column in columns if column.kind == "numeric"]
    found = [*_fellow_parts(excluded), *_other_counts(own, sample, numbers), *_later_endpoint(table, response)]
    found += kinship.afterwards(response, names)
    for size in (name for name, note in excluded.items() if note.code == "exposure"):
        found += kinship.parallel_pairs(response, size, names)
    if sample.task == "binary":
        found += [column.name for column in columns if _is_of_one_class(column, sample.y)]
    elif sample.task == "multiclass":
        found += [column.name for column in numbers if _marks_one_class(column, sample.y)]
    if own.kind == "numeric" and sample.task != "binary":
        found += [*_fellow_shares(table, own), *(column.name for column in numbers if _is_level_of(column, own))]
    return [column.name for column in columns if column.name in found]


def _fellow_parts(excluded: Mapping[str, Note]) -> Iterator[str]:
    """The other parts of a total that was left out."""
    for note in excluded.values():
        if note.code == "leak" and note.values.get("total"):
            yield from note.model_dump()["values"]["with"]


def _other_counts(response: Column, sample: Sample, columns: Sequence[Column]) -> Iterator[str]:
    """Where the response counts some of each row's trials, a count that fits within the rest is another outcome."""
    if sample.exposure is None or sample.kind.link != "logit":
        return
    rest = replace(response, values=sample.exposure - response.numbers())
    for column in columns:
        x = column.values
        fits = not (x % 1 > 0).any() and np.nanmin(x) >= 0 and not (x > rest.values).any()
        if fits and rank_correlation(column, rest) > _FILLS and np.nansum(x) > _FILLS * rest.values.sum():
            yield column.name


def _fellow_shares(table: Table, response: Column) -> list[str]:
    """Neighbours that add up with the response to nearly 1 or 100, as the larger parties' shares of a vote do."""
    at = table.columns.index(response)
    near = table.columns[max(0, at - _MOST_SHARES) : at + _MOST_SHARES]
    at, whole = near.index(response), 1 if response.values.max() <= 1 else 100
    x = np.column_stack([c.values[:HEAD] if c.kind == "numeric" else np.full(min(HEAD, len(table)), -1) for c in near])
    runs = {}
    for first, last in product(range(at + 1), range(at + 1, len(near) + 1)):
        shares = x[:, first:last][~np.isnan(x[:, first:last]).any(axis=1)]
        if last - first > 1 and len(shares) >= _FEWEST and shares.min() >= 0 and shares.var(axis=0).all():
            total = shares.sum(axis=1)
            if total.mean() > _MOST_OF_WHOLE * whole and total.max() <= whole * _ROUNDED_UP:
                runs[first, last] = total.var() / shares.var(axis=0).sum()
    steady = [run for run in sorted(runs, key=runs.__getitem__) if runs[run] < _STEADY]
    return [column.name for column in near[slice(*steady[0])]] if steady else []


def _is_level_of(column: Column, response: Column) -> bool:
    """Whether the response is the column's change or growth since the row before, which its level then holds."""
    x, y = column.values[:HEAD], response.values[1:HEAD]
    if len(np.unique(y)) < _FEWEST:
        return False
    growth = np.diff(np.log(np.where(x > 0, x, np.nan)))
    agree = (np.isclose(change, y, _OF_CHANGE, _OF_SPREAD * y.std()) for change in (np.diff(x), growth, 100 * growth))
    return any(same.mean() > _SAME_CHANGE for same in agree)


def _is_of_one_class(column: Column, y: np.ndarray) -> bool:
    """Blank in effect throughout one class and varied in the other, as the buyer of a loan that was refused is."""
    x = column.numbers()[:HEAD]
    classes = [x[(y[:HEAD] == k) & ~np.isnan(x)] for k in (0, 1)]
    if min(map(len, classes)) < _FEWEST:
        return False
    for own, other in (classes, classes[::-1]):
        filled = other[other != np.median(own)]
        if np.mean(own == np.median(own)) >= _NEARLY_ALL and len(filled) >= _FILLED * len(other):
            return len(np.unique(filled)) >= _VALUES
    return False


def _marks_one_class(column: Column, y: np.ndarray) -> bool:
    """One value throughout one class and in no other row, as an amount that was agreed is 0 for those who declined."""
    x, y = column.values[~column.missing], y[~column.missing]
    marked = (y == k for k in np.flatnonzero(np.bincount(y.astype(np.intp)) >= _FEWEST))
    return len(np.unique(x)) > _VALUES and any(np.array_equal(x == x[rows][0], rows) for rows in marked)


def _later_endpoint(table: Table, response: str) -> Iterator[str]:
    """A time with its status beside it, after the response, says how things ended."""
    for time, flag in pairwise(table.columns[table.columns.index(table.column(response)) + 1 :]):
        timed = time.kind == "numeric" and lexicon.is_just(time.name, "span", "follow_up")
        if timed and lexicon.is_just(flag.name, "state", "happened", "censored") and distinct(flag, 2) is not None:
            yield from (time.name, flag.name)
