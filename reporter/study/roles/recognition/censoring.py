"""Values that show a time to be censored, under any names: a closing date, or several times that end together."""

from collections.abc import Sequence

import numpy as np

from reporter.study.roles.evidence import distinct
from reporter.study.roles.traits import is_year
from reporter.tables.table import Column, Table

# The days in a day, a week, a month and a year.
_DAYS = (1, 7, 30.4375, 365.25)
_FEWEST_ROWS, _FEWEST_VALUES, _MOST_TRIED = 10, 5, 40
_MOST_SLIPS = 0.02
_MOST_GROUPS, _BY_CHANCE = 12, 0.01


def at_closing_date(table: Table, time: Column, flags: Sequence[Column]) -> tuple[Column, str] | None:
    """The flag and its level for the rows whose start plus their time is the date on which the table was drawn up."""
    starts = [c for c in table.columns[:_MOST_TRIED] if c.name != time.name and (c.kind == "date" or is_year(c))]
    for start in starts:
        for unit in _DAYS if start.kind == "date" else (1,):
            ends = start.numbers() + unit * time.values
            known = ~np.isnan(ends)
            last = np.abs(ends - np.quantile(ends[known], 0.98)) <= unit if known.any() else known
            if not 0.1 < last.sum() / max(known.sum(), 1) < 0.98 or (known & ~last).sum() < _FEWEST_ROWS:
                continue
            # Times that are short beside the starts' steps only pick out the last start.
            if len(np.unique(start.numbers()[last] // unit)) < _FEWEST_VALUES:
                continue
            marking = (found for flag in flags if (found := _marking(flag, last, known, 0.9)))
            if best := max(marking, key=lambda found: (found[0], -len(found[1].levels)), default=None):
                return best[1:]
    return None


def tied_at_the_end(table: Table, time: Column, flag: Column) -> str | None:
    """The level whose rows mostly share the last time, overall or in their group, as when a test is stopped.

    Fewer rows will do than for finding the flag, if chance could hardly give them all one level.
    """
    known = ~time.missing & ~flag.missing
    times, codes = time.values[known], flag.values[known]
    factors = (c for c in table.columns[:_MOST_TRIED] if c.name != flag.name and distinct(c, _MOST_GROUPS) is not None)
    for values in (np.zeros(len(times)), *(column.values[known] for column in factors)):
        groups = np.unique(values, return_inverse=True)[1]
        last = times == np.array([times[groups == k].max() for k in range(groups.max() + 1)])[groups]
        tied = codes[last & (np.bincount(groups, last)[groups] > 1)]
        own = np.isin(codes, tied[:1])
        if 2 * len(tied) > own.sum() and not np.ptp(tied) and own.mean() ** len(tied) < _BY_CHANCE:
            return flag.levels[tied[0]]
    return None


def endpoints(table: Table, time: Column, flags: Sequence[Column]) -> dict[str, Column]:
    """Times to several events agree where none came, and each stops short of the longest just where its flag says so.

    This gives each such time's flag. One pair alone is also a wage with and without its bonus, so two are needed. The
    longest time's flag stands beside it as the others' flags do beside theirs.
    """
    names, marks = [column.name for column in table.columns], {flag.name for flag in flags}
    numbers = [c for c in table.columns if c.kind == "numeric" and c.name not in marks]
    numbers = sorted(numbers, key=lambda c: abs(names.index(c.name) - names.index(time.name)))[:_MOST_TRIED]
    binary = {flag.name: flag for flag in flags[:_MOST_TRIED] if len(flag.levels) == 2}
    longer = (c for c in numbers if _stops_short(time, c) is not None)
    longest, found = max([time, *longer], key=lambda c: np.nanmean(c.values)), {}
    for column in numbers:
        if (short := _stops_short(column, longest)) is not None:
            marking = (_marking(flag, short, ~column.missing, 0.95) for flag in binary.values())
            if best := max(filter(None, marking), key=lambda own: own[0], default=None):
                found[column.name] = best[1]
    if len(taken := {flag.name for flag in found.values()}) < 2:
        return {}
    places = (names.index(longest.name) + names.index(flag.name) - names.index(name) for name, flag in found.items())
    beside = [names[at] for at in places if 0 <= at < len(names) and names[at] in binary.keys() - taken]
    if not beside:
        return found
    last = binary[beside[0]]
    return {name: _composite(flag, last, flags) for name, flag in found.items()} | {longest.name: last}


def _composite(own: Column, last: Column, flags: Sequence[Column]) -> Column:
    """A time to relapse also ends at death. If a flag marks either, the time is that of the composite endpoint."""
    either = np.maximum(own.values, last.values)
    unions = (flag for flag in flags if flag is not last and np.array_equal(flag.values, either))
    return next(unions, own)


def _stops_short(time: Column, longer: Column) -> np.ndarray | None:
    """The rows in which it does, if it equals the longer time in many others and hardly ever exceeds it."""
    own, other = time.values, longer.values
    short, tied = own < other, own == other
    if np.mean(own > other) > _MOST_SLIPS or short.sum() < _FEWEST_ROWS or tied.mean() < 0.1:
        return None
    return short if len(np.unique(own[tied])) >= _FEWEST_VALUES else None


def _marking(flag: Column, rows: np.ndarray, known: np.ndarray, purity: float) -> tuple[float, Column, str] | None:
    """The level that this share of the rows have and most others lack, with the share of all rows that agree."""
    codes = flag.values
    code = int(np.median(codes[rows]))
    marked = codes == code
    if code < 0 or marked[rows].mean() < purity or marked[known & ~rows].mean() > 0.5:
        return None
    return float(np.mean((marked == rows)[known])), flag, flag.levels[code]
