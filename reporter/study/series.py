"""Series and panels: rows that fall on a regular calendar, one a period for each series."""

import math
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from reporter.results.base import Part
from reporter.results.forecast import PeriodUnit
from reporter.tables.table import Column, Table
from reporter.tables.types.dates import YEARS

MIN_PERIODS = 12
MIN_LENGTH = 6
LONG = 24
# Shares: of the calendar's periods that have rows, and of the rows that may repeat a series' period.
LEAST_OCCUPIED = 0.7
MOST_REPEATED = 0.02
# Short series scattered over a long calendar would make a grid of mostly gaps.
LEAST_FILLED = 0.1
LEAST_OF_SPAN = 0.5
# A weekday or an hour is closed if it has rows under this share as often as the others do.
STRAY = 0.2
MOST_KEY_CANDIDATES = 12

_MONTH_UNITS: dict[int, PeriodUnit] = {1: "month", 3: "quarter", 12: "year"}
_SECOND_UNITS: dict[int, PeriodUnit] = {3600: "hour", 86400: "day", 604800: "week"}
_SEASONS = {"quarter": 4, "month": 12, "week": 52, "day": 7, "workday": 5, "hour": 24}
_FREQUENCIES = (7, 12, 24, 48, 52)
_MOST_POSITIONS = 400
# 364 days hold whole weeks, so a year earlier is the same weekday.
_LONG_SEASONS = {"day": 364, "hour": 168}
_PER_YEAR = {"year": 1, "quarter": 4, "month": 12, "week": 365.25 / 7, "day": 365.25, "workday": 261, "hour": 8766}


class Calendar(Part):
    """Period 0 is at `start`, and each is `step` later, both counted by `clock`: months, seconds, workdays or number.

    Times are numbers, and for a date days since 1970. `day` is the day of the month, with 31 for the last.
    With closed days or hours, only the steps that are `open` in each `cycle` of steps are periods. The clock `listed`
    has the uneven `ends` of a 4-4-5 calendar, which go on in the same pattern.
    """

    unit: PeriodUnit
    clock: str
    start: float
    step: float
    season: int = 1
    day: int = 1
    cycle: int = 0
    open: tuple[int, ...] = ()
    ends: tuple[float, ...] = ()

    @property
    def is_date(self) -> bool:
        return self.clock != "number"

    @property
    def splits_years(self) -> bool:
        """Decimal years in steps of less than a month, such as days or weeks. Their season is told by months."""
        return self.clock == "number" and YEARS[0] <= self.start <= YEARS[1] and self.step < 1 / 13

    @property
    def long_season(self) -> int:
        if self.open:
            return {"day": 52 * self.season, "hour": len(self.open)}.get(self.unit, self.season)
        return _LONG_SEASONS.get(self.unit, self.season)

    @property
    def per_year(self) -> float | None:
        return _PER_YEAR.get(self.unit)

    def locate(self, times: np.ndarray) -> np.ndarray:
        """The period of each time, or the next one if it is closed."""
        if self.ends:
            ends = self.times(
                np.arange(len(self.ends) + max(int(np.max(times, initial=0) - self.ends[-1]) // 28, 0) + 1)
            )
            return np.searchsorted(ends, times) - (times <= ends[0] - 28)
        steps = np.rint((_read(self.clock, times) - self.start) / self.step).astype(np.intp)
        if not self.open:
            return steps
        return steps // self.cycle * len(self.open) + np.searchsorted(self.open, steps % self.cycle)

    def is_closed(self, times: np.ndarray) -> np.ndarray:
        """Whether each time falls on a day or in an hour that is no period."""
        if self.clock == "workdays":
            return ~np.is_busday(np.floor(times).astype(np.int64).astype("datetime64[D]"))
        return (np.abs(self.times(self.locate(times)) - times) * 86400 > self.step / 2) & bool(self.open)

    def times(self, periods: np.ndarray) -> np.ndarray:
        periods = np.asarray(periods)
        if self.ends:
            usual = [np.median(np.diff(self.ends)[place::3]) for place in range(3)]
            later = np.take(usual, np.arange(len(self.ends) - 1, periods.max(initial=0)), mode="wrap")
            return np.concatenate([self.ends, self.ends[-1] + np.cumsum(later)])[periods]
        if self.open:
            periods = periods // len(self.open) * self.cycle + np.take(self.open, periods, mode="wrap")
        ticks = self.start + self.step * periods
        if self.clock == "months":
            months = ticks.astype(np.int64).astype("datetime64[M]")
            first, following = (month.astype("datetime64[D]").astype(float) for month in (months, months + 1))
            return np.minimum(first + self.day, following) - 1
        if self.clock == "workdays":
            return np.busday_offset(np.datetime64(0, "D"), ticks.astype(np.int64)).astype(float)
        return ticks / 86400 if self.clock == "seconds" else ticks

    def phase(self, periods: np.ndarray) -> np.ndarray:
        """The place in the season, from 0: January, the first quarter, Monday or midnight."""
        # 1970 began on a Thursday.
        first = math.floor(self.start / self.step + 0.2 * (self.clock == "number")) + 3 * (
            self.unit in ("day", "workday")
        )
        return (np.asarray(periods) + first) % self.season


@dataclass(frozen=True, eq=False)
class Series:
    """Each row's series and period, numbered from 0. `keys` are the columns that name a series; one series has none."""

    time: str
    keys: tuple[str, ...]
    calendar: Calendar
    code: np.ndarray
    period: np.ndarray

    @property
    def count(self) -> int:
        return int(self.code.max()) + 1

    @property
    def length(self) -> int:
        return int(self.period.max()) + 1

    def grid(self, values: np.ndarray) -> np.ndarray:
        """Series by periods, NaN where there is no value. Rows that repeat a period are averaged."""
        known, size = ~np.isnan(values), self.count * self.length
        cell = (self.code * self.length + self.period)[known]
        rows = np.bincount(cell, minlength=size)
        return (np.bincount(cell, values[known], size) / np.where(rows, rows, np.nan)).reshape(self.count, -1)


def find_series(table: Table, time: str, response: str, sparse: bool = False) -> Series | None:
    """None unless the times are regular and a few columns tell apart the rows of a period. Every row needs a time.

    `sparse` series may have no row in most of their periods.
    """
    column = table.column(time)
    calendar = None if column.missing.any() else find_calendar(column, LEAST_FILLED if sparse else LEAST_OCCUPIED)
    if calendar is None:
        return None
    period = calendar.locate(column.numbers())
    others = [other for other in table.columns if other.name not in (time, response)]
    found = _find_keys(others, period, LEAST_FILLED if sparse else LEAST_OF_SPAN)
    return found and Series(time, found[0], calendar, found[1], period)


def is_long(table: Table, time: str, response: str) -> bool:
    """Whether the table follows its series for long enough to be about time, and not about repeated measurements."""
    series = find_series(table, time, response)
    return series is not None and series.length >= LONG


def find_calendar(column: Column, occupied: float = LEAST_OCCUPIED) -> Calendar | None:
    times = np.unique(column.numbers()[~column.missing])
    if len(times) < MIN_PERIODS:
        return None
    calendar = _dated(times) if column.kind == "date" else _numbered(times)
    if calendar.ends:
        return calendar
    position = (_read(calendar.clock, times) - calendar.start) / calendar.step
    on_grid = np.abs(position - np.rint(position)).max() < 0.2
    return calendar if on_grid and len(times) >= occupied * (calendar.locate(times[-1:])[0] + 1) else None


def whole_periods(times: np.ndarray, unit: str) -> tuple[np.ndarray, np.ndarray, tuple[bool, bool]]:
    """Each time's day, week from Monday, month, quarter or year, from 0, or −1; and each period's first and last day.

    Also whether the first and the last are partial: whether the times fall short of their ends by more than they leave
    between them elsewhere, or at the ends of the periods nearby.
    """
    known = ~np.isnan(times)
    days = np.floor(times[known])
    if months := {str(name): months for months, name in _MONTH_UNITS.items()}.get(unit):
        numbers = (_read("months", days) // months).astype(np.int64)
        edges = np.arange(numbers.min(), numbers.max() + 2) * months
        edges = edges.astype("datetime64[M]").astype("datetime64[D]").astype(float)
    else:
        length, offset = (7, 3) if unit == "week" else (1, 0)
        numbers = ((days + offset) // length).astype(np.int64)
        edges = np.arange(numbers.min(), numbers.max() + 2.0) * length - offset
    period = np.full(len(times), -1)
    period[known] = numbers - numbers.min()
    distinct = np.unique(days)
    gap = np.quantile(np.diff(distinct, prepend=distinct[0] - 1), 0.98, method="higher")
    bounds = np.searchsorted(distinct, edges)
    filled = np.diff(bounds) > 0
    late, early = (
        distinct[bounds[:-1][filled]] - edges[:-1][filled],
        edges[1:][filled] - 1 - distinct[bounds[1:][filled] - 1],
    )
    partial = (
        bool(late[0] >= gap and late[0] > late[1:][:12].max(initial=0)),
        bool(early[-1] >= gap and early[-1] > early[:-1][-12:].max(initial=0)),
    )
    return period, np.column_stack([edges[:-1], edges[1:] - 1]), partial


def _read(clock: str, times: np.ndarray) -> np.ndarray:
    if clock in ("number", "seconds"):
        return times if clock == "number" else np.rint(times * 86400)
    days = np.floor(times).astype(np.int64).astype("datetime64[D]")
    return days.astype("datetime64[M]").astype(float) if clock == "months" else np.busday_count("1970-01-01", days)


def _usual_step(ticks: np.ndarray) -> float:
    steps, counts = np.unique(np.diff(ticks), return_counts=True)
    return float(steps[counts.argmax()])


def _dated(times: np.ndarray) -> Calendar:
    months, gaps = _read("months", times), np.diff(times)
    if {28, 35} <= set(gaps) <= {28, 35, 42} and np.mean(gaps[3:] == gaps[:-3]) >= 0.9:
        season = 12 if len(times) >= LONG else 3
        return Calendar(unit="step", clock="listed", start=0, step=1, season=season, ends=times.tolist())
    if np.diff(months).min() > 0:
        step = int(_usual_step(months))
        days = times - months.astype(np.int64).astype("datetime64[M]").astype("datetime64[D]").astype(float) + 1
        day = 31 if (_read("months", times + 1) > months).all() else int(np.median(days))
        unit, season = _MONTH_UNITS.get(step, "step"), 1 if 12 % step else 12 // step
        return Calendar(unit=unit, clock="months", start=months[0], step=step, season=season, day=day)
    seconds = _read("seconds", times)
    step = int(_usual_step(seconds)) or 1
    weekdays = (np.unique(np.floor(times)).astype(np.intp) + 3) % 7
    days = _frequented(weekdays, 7) if np.ptp(times) >= 20 else np.full(7, True)
    if step == 86400 and (weekdays.max() < 5 if days.all() else (days == (np.arange(7) < 5)).all()):
        return Calendar(unit="workday", clock="workdays", start=_read("workdays", times)[0], step=1, season=5)
    unit = _SECOND_UNITS.get(step, "step")
    season = _SEASONS.get(unit, 1 if 86400 % step else 86400 // step)
    calendar = Calendar(unit=unit, clock="seconds", start=seconds[0], step=step, season=season)
    return calendar if 86400 % step or step < 60 or np.ptp(times) < 3 else _with_closures(calendar, seconds, days)


def _frequented(places: np.ndarray, count: int) -> np.ndarray:
    """The weekdays or hours that have more than stray rows."""
    seen = np.bincount(places, minlength=count)
    return seen > STRAY * np.median(seen[seen > 0])


def _with_closures(calendar: Calendar, seconds: np.ndarray, days: np.ndarray) -> Calendar:
    """Without the weekdays that are not among `days`, and the times of day that have no rows."""
    daily = int(86400 // calendar.step)
    hours = _frequented((seconds % 86400 // calendar.step).astype(np.intp), daily)
    week = np.outer(days, hours).ravel()
    if week.all():
        return calendar
    # 1970 began on a Thursday.
    week = np.roll(week, -int((calendar.start + 3 * 86400) // calendar.step))
    first = int(week.argmax())
    update = {
        "start": calendar.start + first * calendar.step,
        "season": int(days.sum() if daily == 1 else hours.sum()),
        "cycle": len(week),
        "open": tuple(np.flatnonzero(np.roll(week, -first)).tolist()),
    }
    return calendar.model_copy(update=update)


def _numbered(times: np.ndarray) -> Calendar:
    """Years may have fractions, as R writes a monthly series: 1949.083."""
    steps = np.diff(times)
    usual = np.abs(steps / np.quantile(steps, 0.5, method="lower") - 1) < 0.2
    step, unit = float(steps[usual].mean()), "step"
    if years := times[0] >= YEARS[0] and times[-1] <= YEARS[1]:
        for months, name in _MONTH_UNITS.items():
            if abs(12 * step / months - 1) < 0.05:
                step, unit = months / 12, name
    season = _SEASONS.get(unit, 1)
    # Nobody chooses a step of 1/7 or 1/52, except as one place in a cycle.
    cycle = next((n for n in _FREQUENCIES if abs(n * step - 1) < 0.005), None)
    own = round(1 / step)
    # Tenths and hundredths are chosen, but quarters and working days are common.
    if not years and 2 < own <= _MOST_POSITIONS and abs(1 / step - own) < 0.005 and (own < 6 or 1000 % own):
        cycle = own
    if unit == "step" and cycle:
        step, season = 1 / cycle, cycle
    return Calendar(unit=unit, clock="number", start=times[0], step=step, season=season)


def _find_keys(columns: list[Column], period: np.ndarray, filled: float) -> tuple[tuple[str, ...], np.ndarray] | None:
    """The fewest columns, up to three, whose values come once a period; labels before numbers."""
    rows, length = len(period), int(period.max()) + 1
    # A series fills most of its own span, which values that merely happen not to repeat do not.
    enough, most = rows - max(MOST_REPEATED * rows, rows > LONG), rows / max(MIN_LENGTH, LEAST_FILLED * length)

    def once_each(code: np.ndarray) -> bool:
        cells = np.sort(code * length + period)
        return bool(np.count_nonzero(np.diff(cells)) + 1 >= enough)

    if once_each(single := np.zeros(rows, np.intp)):
        return (), single
    candidates: list[tuple[str, np.ndarray]] = []
    for column in sorted(columns, key=lambda column: not column.levels):
        if len(candidates) < MOST_KEY_CANDIDATES and column.kind != "date" and not column.missing.any():
            code = np.unique(column.values, return_inverse=True)[1]
            # A column that the period decides, such as the month, tells no rows apart.
            by_period = np.zeros(length, np.intp)
            by_period[period] = code
            if code.max() < rows / MIN_LENGTH and (by_period[period] != code).any():
                candidates.append((column.name, code))
    counts = {name: int(code.max()) + 1 for name, code in candidates}
    for size in (1, 2, 3):
        found = []
        for chosen in combinations(candidates, size):
            names, codes = zip(*chosen, strict=True)
            sizes = [counts[name] for name in names]
            # Most sets of columns plainly make too few series or, within their first rows, too many.
            first = np.ravel_multi_index([code[: int(10 * most)] for code in codes], sizes)
            if math.prod(sizes) * length < enough or len(np.unique(first)) - 1 >= most:
                continue
            code = np.unique(np.ravel_multi_index(codes, sizes), return_inverse=True)[1]
            if code.max() < most and once_each(code) and rows >= filled * _spans(code, period).sum():
                found.append((names, code))
        if found:
            return min(found, key=lambda keys: keys[1].max())
    return None


def _spans(code: np.ndarray, period: np.ndarray) -> np.ndarray:
    first, last = np.full(code.max() + 1, period.max()), np.zeros(code.max() + 1, np.intp)
    np.minimum.at(first, code, period)
    np.maximum.at(last, code, period)
    return last - first + 1
