"""Which rows of a table have arrived since the last report, and the stretches of rows to compare them with."""

from dataclasses import dataclass, replace

import numpy as np

from reporter.analyses.drift.sketch import overlap
from reporter.results.changes import Profile, ProfilePeriod, ProfileTimeline
from reporter.results.data import Data
from reporter.results.result import Result
from reporter.results.validation import Validation
from reporter.study.roles.clock import joined_date
from reporter.study.series import MIN_PERIODS, find_calendar, whole_periods
from reporter.tables.table import Column, Table

FEWEST_STRETCHES = 6
LONGEST_WINDOW = 28


@dataclass(frozen=True, eq=False)
class Stretches:
    """Each row's stretch, numbered in time order, or −1. Those from `first_new` are examined against the earlier ones.

    They are the periods of a calendar, or else windows of days or runs of rows that end with the table. `season` is
    the number in a year or a week, and `spans` gives each one's first and last time in the column `name`. The last is
    `unfinished` if the rows stop well before it does.
    """

    of_row: np.ndarray
    first_new: int
    season: int = 1
    unit: str | None = None
    spans: np.ndarray | None = None
    is_date: bool = False
    name: str | None = None
    unfinished: bool = False
    starts: np.ndarray | None = None

    @property
    def count(self) -> int:
        return int(self.of_row.max()) + 1

    def totals(self, values: np.ndarray | None = None) -> np.ndarray:
        """The sum of `values`, or the rows, in each stretch."""
        return np.bincount(self.of_row + 1, values, self.count + 1)[1:]

    def start_of(self, at: int) -> float:
        """A stretch's first time or, without a clock, its first row."""
        return float(self._starts[at])

    def end_of(self, at: int) -> float:
        return self.start_of(at) if self.spans is None else float(self.spans[at, 1])

    def at(self, start: float) -> int:
        """The stretch that starts nearest to this."""
        return int(np.abs(self._starts - start).argmin())

    @property
    def _starts(self) -> np.ndarray:
        starts = self.starts if self.spans is None else self.spans[:, 0]
        return np.arange(self.count) if starts is None else starts

    def period(self, first: int, last: int) -> ProfilePeriod | None:
        if self.spans is None:
            return None
        return ProfilePeriod(start=self.spans[first, 0], end=self.spans[last, 1], unit=self.unit, is_date=self.is_date)


@dataclass(frozen=True, eq=False)
class Arrival:
    """Rows are new from the time `since` on the `clock`, if there is one. In a `fresh` table they all are.

    `columns` are those that the last report's profile can be compared with.
    """

    clock: Column | None
    timeline: ProfileTimeline
    since: float
    fresh: bool
    columns: list[Column]
    stretches: Stretches | None


def find_arrival(before: Result, after: Result, table: Table, common: int | None) -> Arrival:
    """`common` rows are in both tables."""
    old = before.profile
    assert old
    clock = find_clock(table, before.validation, after.data) or find_clock(table, after.validation, after.data)
    timeline = old.timeline if clock and old.timeline and old.timeline.name == clock.name else None
    timeline = timeline or ProfileTimeline(name=clock.name if clock else "", cuts=(), rows=(old.rows,))
    since = first_arrival(timeline, clock.numbers()) if clock else np.inf
    fresh = np.nanmin(clock.numbers()) > timeline.cuts[-1] if clock and timeline.cuts else common == 0
    watched = {column.name: bool(column.cuts) for column in old.columns}
    columns = [c for c in table.columns if c.kind != "date" and watched.get(c.name) == (c.kind == "numeric")]
    stretches = by_time(clock, since) if clock else _appended(old, table, columns)
    return Arrival(clock, timeline, since, bool(fresh), columns, stretches)


def _appended(old: Profile, table: Table, columns: list[Column]) -> Stretches | None:
    """With no clock, rows are new if they stand after or before all the earlier ones."""
    rows, added = len(table), len(table) - old.rows
    if added <= 0 or len(columns) < len(old.columns):
        return None
    by_name = {column.name: column for column in columns}
    for kept, new in ((np.arange(old.rows), slice(old.rows, None)), (np.arange(added, rows), slice(added))):
        same = [by_name[column.name].take(kept) for column in old.columns]
        if not old.sums or overlap(old.sums, old.rows, same).common >= 0.9 * old.rows:
            return by_position(rows, new)
    return None


def find_clock(table: Table, validation: Validation, data: Data) -> Column | None:
    """The column by which rows arrive: the one that orders the validation, or else a date that nearly all rows have."""
    response = next(record.name for record in data.columns if record.role == "response")
    times = {record.name for record in data.columns if record.reading.role in ("time", "start")}
    joined = joined_date(table, response)
    columns = [*table.columns, *([joined] if joined else [])]
    if validation.related_by == "time":
        clock = next((column for column in columns if column.name == validation.columns[0]), None)
        return clock if clock and clock.kind != "ordered" else None
    dates = [c for c in columns if c.name in times and _is_calendar(c) and c.missing.mean() < 0.1]
    return max(dates, key=lambda column: (column.kind == "date", _share_in_order(column)), default=None)


def _is_calendar(column: Column) -> bool:
    """Dates or years, and not days since each row's own start."""
    return column.kind == "date" or (column.kind == "numeric" and np.nanmin(column.values) >= 1500)


def _share_in_order(column: Column) -> float:
    steps = np.diff(column.numbers())
    return round(float(max(np.mean(steps >= 0), np.mean(steps <= 0))), 1)


def rows_between(timeline: ProfileTimeline, times: np.ndarray) -> np.ndarray:
    """How many of `times` lie before the first cut, between each two, and from the last on."""
    places = np.searchsorted(timeline.cuts, times[~np.isnan(times)], "right")
    return np.bincount(places, minlength=len(timeline.cuts) + 1)


def first_arrival(timeline: ProfileTimeline, times: np.ndarray) -> float:
    """The time from which rows are new, or infinity. Beyond the last cut, the earliest rows are the known ones."""
    latest = np.sort(times[times >= (timeline.cuts[-1] if timeline.cuts else -np.inf)])
    return float(latest[timeline.rows[-1]]) if len(latest) > timeline.rows[-1] else np.inf


def by_time(clock: Column, since: float) -> Stretches:
    """The latest stretch is examined even if no row is new, since it may have been exported again."""
    times, is_date = clock.numbers(), clock.kind == "date"
    known = ~np.isnan(times)
    distinct = np.unique(times[known])
    since, calendar = min(since, distinct[-1]), find_calendar(clock)
    unit: str | None
    if calendar and (calendar.clock in ("months", "number", "listed") or calendar.unit == "week"):
        numbers = calendar.locate(np.append(times[known], since))
        # A period that was skipped is new as well.
        numbers[-1] = numbers[:-1][times[known] < since].max(initial=-1) + 1
        starts = calendar.times(np.arange(numbers.max() + 1))
        spans, season, unit = np.column_stack([starts, starts]), calendar.season, calendar.unit
    elif len(distinct) < MIN_PERIODS or not is_date or _are_occasions(distinct, known.sum()):
        numbers = np.searchsorted(distinct, np.append(times[known], since))
        monthly = is_date and 28 <= np.diff(distinct, append=distinct[-1] + 31).max() <= 31 and _firsts(distinct)
        spans, season, unit = np.column_stack([distinct, distinct]), 1, "month" if monthly else None
    else:
        days, last = np.floor(np.append(times[known], since)), np.floor(distinct[-1])
        new = last - days[-1] + 1
        length = 1 if new < 7 else min(new // 7 * 7, LONGEST_WINDOW)
        back = ((last - days) // length).astype(np.intp)
        # The earliest window is not full.
        numbers = back.max() - (length > 1) - back
        ends = last - length * np.arange(numbers.max(), -1, -1)
        spans, season, unit = np.column_stack([ends - length + 1, ends]), int(364 // length if length > 1 else 7), None
        numbers[-1] = numbers.max() + 1 - max(1, round(new / length))
    of_row = np.full(len(times), -1)
    of_row[known] = numbers[:-1]
    return Stretches(of_row, int(numbers[-1]), season, unit, spans, is_date, clock.name)


def _are_occasions(days: np.ndarray, rows: int) -> bool:
    """Whether rows come in batches some days apart, as a panel's do on an uneven calendar."""
    return bool(np.median(np.diff(days)) > 3 and rows >= 2 * len(days))


def by_period(clock: Column, since: float, unit: str | None) -> Stretches:
    """The periods that a reader thinks in. Single days are gathered by `unit`, or else by as much as has arrived."""
    stretches, times = by_time(clock, since), clock.numbers()
    distinct = np.unique(np.floor(times[~clock.missing]))
    if stretches.unit or not stretches.is_date or len(distinct) < MIN_PERIODS or _are_occasions(distinct, len(times)):
        return stretches
    if unit not in ("day", "week", "month"):
        known = distinct[distinct < np.floor(since)]
        arrived = distinct[-1] - known[-1] if np.isfinite(since) and len(known) else np.ptp(distinct) / MIN_PERIODS
        unit = "month" if arrived > 20 else "week" if arrived > 3 else "day"
    of_row, spans, partial = whole_periods(times, unit)
    season = {"day": 7, "week": 52, "month": 12}[unit]
    return replace(
        stretches, of_row=of_row, first_new=len(spans) - 1, season=season, unit=unit, spans=spans, unfinished=partial[1]
    )


def _firsts(days: np.ndarray) -> bool:
    """Whether all are the first day of a month."""
    dates = days.astype("datetime64[D]")
    return bool((dates == dates.astype("datetime64[M]")).all())


def by_position(rows: int, added: slice) -> Stretches:
    """For a table with no clock, whose `added` rows stand at one end."""
    count = len(range(rows)[added])
    runs = -(-count // max(1, min(count, (rows - count) // FEWEST_STRETCHES)))
    length = count // runs
    back = (np.arange(rows)[::-1] if added.start else np.arange(rows)) // length
    of_row = rows // length - 1 - back
    starts = rows - length * np.arange(rows // length, 0, -1)
    return Stretches(of_row, int(of_row.max()) + 1 - runs, starts=starts)
