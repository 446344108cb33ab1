"""The columns that say when: dates, years, evenly stepped periods, occasions, and places in the calendar."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from reporter.results.base import Note
from reporter.results.data import Question, Reading
from reporter.settings import Settings
from reporter.stats.descriptive import mid_ranks
from reporter.study.related import autocorrelation
from reporter.study.related.grouping import MIN_GROUPS
from reporter.study.related.units import FULL_PANEL, UnitColumn, is_constant_within, is_contiguous, once_each
from reporter.study.roles.declared import given_as
from reporter.study.roles.evidence import HEAD, SCANNED_COLUMNS, ask, distinct, is_even, is_whole, seen
from reporter.study.roles.screening import counts_rows
from reporter.study.roles.traits import is_year
from reporter.study.series import MIN_PERIODS, find_calendar
from reporter.tables.table import Column, Table, find_name
from reporter.tables.types import lexicon
from reporter.tables.types.dates import MONTHS, QUARTERS, YEARS, assemble
from reporter.tables.types.labelled import as_factor, relabel, reordered

MOST_UNDATED = 0.1
IN_ORDER = 0.95
# Under no name for time, a series needs this many steps for the likeness of neighbours to show.
FEWEST_UNNAMED_STEPS = 24
# From this autocorrelation, by von Neumann's ratio, rows are too close to be separate cases that differ in their time.
_ON_PATH = 0.9
# One thing's record may repeat a time now and then, but has this many times for each row.
_OWN_TIMES = 0.9
_KINDS_OF_TIME = 7
# Each cycle's length, and its first number where that is settled.
_CYCLES = {"month": (12, 1), "quarter": (4, 1), "weekday": (7, None)}


def with_calendar_levels(table: Table, free: Collection[str], settings: Settings) -> Table:
    """Months, quarters and weekdays as levels in calendar order, whether numbered or named."""
    typed = {find_name(name, [column.name for column in table.columns]) for name in settings.kinds}
    years = [c for c in table.columns[:SCANNED_COLUMNS] if is_year(c)][:1]
    numbers_too = "workshop" not in settings.models

    def settled(column: Column) -> Column:
        if column.name not in free or column.kind == "date":
            return column
        if column.levels:
            return _named_cycle(column)
        plain = column.name in typed or settings.roles.get(column.name) not in (None, "time")
        # Refreshes must not take the small numbers of a new year for a fault.
        column = column.noting("restarts") if lexicon.ends_in(column.name, "cycle") else column
        return _numbered_cycle(column, years) if numbers_too and not plain else column

    return replace(table, columns=tuple(map(settled, table.columns)))


def _named_cycle(column: Column) -> Column:
    if found := lexicon.calendar_positions(column.levels):
        order = [level for _, level in sorted(zip(found[0], column.levels, strict=True))]
        return reordered(column, order).noting("calendar_levels", cycle="month" if found[1] == 12 else "weekday")
    for cycle, (length, _) in _CYCLES.items():
        numbers = [level.lstrip("QqTt") for level in column.levels[: length + 1]]
        named = lexicon.ends_in(column.name, cycle) or (cycle == "quarter" and column.levels == QUARTERS)
        if named and len(column.levels) <= length and all(n.isdecimal() and int(n) <= length for n in numbers):
            return column.noting("calendar_levels", cycle=cycle)
    return column


def _numbered_cycle(column: Column, years: Sequence[Column]) -> Column:
    values = distinct(column, 12)
    if values is None or len(values) < 3 or not is_whole(column):
        return column
    for cycle, (length, first) in _CYCLES.items():
        if values[-1] > length or values[0] < (first or 0) or len(values) > length:
            continue
        named = lexicon.ends_in(column.name, cycle) or lexicon.words(column.name) == [cycle, "of", "year"]
        # Months 1 to 6 with no year count from a start, and so do any that are "since" something.
        elapsed = first and values[0] == 1 and values[-1] < length and not years
        since = not {"since", "per", "in", "to"}.isdisjoint(lexicon.words(column.name))
        if (named and not elapsed and not since) or (first and any(_turns(column, year, length) for year in years)):
            names = {"month": MONTHS, "quarter": QUARTERS}.get(cycle, ())
            labels = {str(number): name for number, name in enumerate(names, 1)}
            return relabel(as_factor(column), labels).noting("calendar_levels", cycle=cycle, numbered=True)
    return column


def _turns(column: Column, year: Column, length: int) -> bool:
    """Whether it counts up to `length`, and starts again just where the year goes up. A panel's key may do so too, and
    then has some other column constant within it, or a name that says what it is."""
    steps = np.diff(year.values[:HEAD] * length + column.values[:HEAD])
    moved = steps[steps != 0]
    keyed = lexicon.mentions(column.name, "nominal", "label", "establishment", "experimental", "measure")
    return not keyed and len(moved) > 2 * length and bool(np.mean(moved == 1) > 0.9)


def joined_date(table: Table, response: str, first_month: int | None = None) -> Column | None:
    """The date that a table with none holds in parts: a year with a month and perhaps a day, a quarter, a week or a day
    of the year. A fiscal year is dated from the calendar year of its number.

    `first_month` is given for new rows, which may be too few to show what the parts are.
    """
    columns = [column for column in table.columns if column.name != response]
    if any(is_date(column) for column in columns):
        return None

    def part(concept: str) -> Column | None:
        unnamed = (c for c in columns if c.noted("calendar_levels").get("cycle") == concept and _is_bare(c))
        return next((c for c in columns if _is_called(c, concept)), None) or next(unnamed, None)

    def counts_to(column: Column | None, length: int) -> Column | None:
        """Weeks that go through no whole year count from some start."""
        highest = np.nan_to_num(_part(column)).max() if column else np.inf
        return column if highest <= length + 1 and (first_month or highest >= length - 1) else None

    month, day = part("month"), part("day")
    month_day = day if month and day and not np.isnan(_part(day)).all() else None
    yearday, week = counts_to(part("day_of_year") or day, 365), counts_to(part("week"), 52)
    if not (within := month if month_day else yearday or week or month or part("quarter")):
        return None
    years = (c for c in columns if _is_bare(c) and is_whole(c) and (len(columns) == 2 or is_year(c)))
    if not (year := part("year") or next((c for c in years if np.nanmin(c.values) >= YEARS[0]), None)):
        return None
    used = [year, within, month_day] if month_day else [year, within]
    parts = np.zeros((len(table), 5), np.int64)
    parts[:, 2] = 1
    parts[:, : len(used)] = np.nan_to_num(np.column_stack([_part(column) for column in used])).clip(0, 10_000)
    if within is yearday or within is week:
        values, first_month = _counted_from_new_year(parts[:, 0], _part(within), within is week), 1
    else:
        parts[:, 1] = parts[:, 1] if month else 3 * parts[:, 1] - 2
        first_month = first_month or _first_month(parts[:, 0], parts[:, 1])
        parts[:, 0] += (parts[:, 0] > 0) & (parts[:, 1] < first_month)
        values = assemble(parts, True)
    date = Column("-".join(column.name for column in used), "date", values)
    date = date.noting("fiscal_year", first_month=first_month) if first_month > 1 else date
    taken = any(column.name == date.name for column in table.columns)
    return None if taken or date.missing.mean() > MOST_UNDATED else date


def _is_called(column: Column, concept: str) -> bool:
    """As in "week", "week of year" or "fiscal year"."""
    words = lexicon.words(column.name)
    fiscal = len(words) == 2 and words[0] in lexicon.of("fiscal") and lexicon.ends_in(column.name, concept)
    return fiscal or lexicon.is_just(column.name, concept)


def _counted_from_new_year(year: np.ndarray, number: np.ndarray, weeks: bool) -> np.ndarray:
    """A day of the year, or the Monday of an ISO week."""
    first = (year - 1970).astype("datetime64[Y]").astype("datetime64[D]")
    first = np.busday_offset(first + 3, 0, "backward", "Mon") if weeks else first
    days = first + (np.nan_to_num(number).astype(np.int64) - 1) * (7 if weeks else 1)
    return np.where((year > 0) & ~np.isnan(number), days.astype("datetime64[s]"), np.datetime64("NaT", "s"))


def _first_month(year: np.ndarray, month: np.ndarray) -> int:
    """The month with which the year's number goes up, if the rows run from month to month and it is always the same."""
    steps, onward = np.diff(year), np.diff(month) % 12 == 1
    turns, januaries = month[1:][(steps == 1) & onward], (month[1:] == 1) & onward
    fiscal = len(turns) > 1 and not np.ptp(turns) and januaries.any() and not steps[januaries].any()
    return int(turns[0]) if fiscal else 1


def _is_bare(column: Column) -> bool:
    """One word says when the row is. More say when something else was, as in year_built."""
    return len(lexicon.words(column.name)) == 1


def _part(column: Column) -> np.ndarray:
    """Numbers, from levels such as 03, March or Q1 too."""
    if not column.levels:
        return column.numbers()
    digits = [level.lstrip("QqTt") for level in column.levels]
    months = lexicon.calendar_positions(column.levels)
    if months and months[1] == 12:
        numbers: list[float] = [place + 1 for place in months[0]]
    else:
        numbers = [int(text) if text.isdecimal() else np.nan for text in digits]
    return np.array([*numbers, np.nan])[column.values]


def is_date(column: Column) -> bool:
    return column.kind == "date" and not lexicon.mentions(column.name, "birth")


def could_be_occasion(column: Column) -> bool:
    """A date, a year, or something named like a visit, with an order."""
    named = column.kind in ("numeric", "ordered") and lexicon.ends_in(column.name, "occasion")
    return named or is_date(column) or is_year(column)


def in_order(column: Column) -> bool:
    steps = np.diff(column.numbers()[~column.missing])
    forward = np.mean(steps[steps != 0] > 0) if steps.any() else 0.5
    return bool(max(forward, 1 - forward) >= IN_ORDER)


def find_times(
    columns: Sequence[Column], y: np.ndarray, units: Sequence[UnitColumn], settings: Settings
) -> tuple[dict[str, Reading], list[Question]]:
    """The columns that order the rows in time, the best first. `y` holds the response's scores."""
    ranked, questions = [], []
    given = given_as(settings, "time")
    for position, column in enumerate(columns):
        if column.name in given:
            rank = (_as_time(column, y, units, len(columns)) or (0,))[0] - _KINDS_OF_TIME
            ranked.append((rank, False, position, column.name, Reading(role="time", basis="flag")))
        elif column.name not in settings.roles and (column.kind == "date" or position < SCANNED_COLUMNS):
            if found := _as_time(column, y, units, len(columns)):
                ranked.append((found[0], counts_rows(column), position, column.name, found[1]))
            elif not lexicon.mentions(column.name, "quantity", "measure") and _rises_within(column, units):
                questions.append(ask(column.name, "plain", "time"))
    return {name: reading for *_, name, reading in sorted(ranked)}, [] if ranked else questions[:1]


def _as_time(column: Column, y: np.ndarray, units: Sequence[UnitColumn], width: int) -> tuple[int, Reading] | None:
    """Its rank among the kinds of time, and the reading."""
    by_values, by_name = Reading(role="time"), Reading(role="time", basis="name")
    if column.kind not in ("date", "numeric", "ordered") or column.missing.mean() > MOST_UNDATED:
        return None
    if column.kind == "date":
        return (1 if in_order(column) or _follows(column, units) else 5, by_values) if is_date(column) else None
    name = column.name
    if is_year(column) and not lexicon.mentions(name, "birth"):
        if in_order(column) or _follows(column, units):
            return 2, by_values
        # The years in which things were built or founded thin out into the past.
        if lexicon.is_just(name, "year"):
            return 5, by_name
        sizes = np.unique(seen(column), return_counts=True)[1]
        return (6, by_values) if is_even(sizes) and (sizes.min() >= 5 or sizes.max() == 1) else None
    if lexicon.ends_in(name, "occasion") and (
        _follows(column, units) or any(rises_within(column, u.labels, False) for u in units)
    ):
        return 3, by_name
    if column.kind != "numeric":
        return None
    if lexicon.is_just(name, "year", "span") and not counts_rows(column) and traces_path(column.values, y):
        return 4, by_name
    if lexicon.is_just(name, "moment", "date") and distinct(column, 4) is None:
        within = any(not is_constant_within(column, unit.labels) for unit in units)
        return (4, by_name) if in_order(column) or (within and distinct(column, len(y) // 3) is not None) else None
    if lexicon.mentions(name, "quantity", "measure", "tally", "label", "nominal") or counts_rows(column):
        return None
    if _rises_within(column, units) and _counts_from_one(column):
        return 4, by_values
    return (4, by_values) if _is_series(column, y, width) else None


def traces_path(times: np.ndarray, y: np.ndarray) -> bool:
    """Whether one thing was followed, at any steps: about one row a time, each close to the one before."""
    order = np.argsort(times)[: np.count_nonzero(~np.isnan(times))]
    if len(order) < FEWEST_UNNAMED_STEPS or len(np.unique(times[order])) < _OWN_TIMES * len(order):
        return False
    ranks = mid_ranks(y.reshape(len(y), -1)[order, 0])
    return bool(np.mean(np.diff(ranks) ** 2) < 2 * (1 - _ON_PATH) * ranks.var())


def _follows(column: Column, units: Sequence[UnitColumn]) -> bool:
    """Whether units are seen at several of its values, and once at each."""
    return any(unit.name != column.name and once_each(unit.labels, column) for unit in units)


def _rises_within(column: Column, units: Sequence[UnitColumn]) -> bool:
    return any(unit.count >= MIN_GROUPS and rises_within(column, unit.labels) for unit in units)


def rises_within(column: Column, labels: np.ndarray, shared: bool = True) -> bool:
    """Whether units are listed one after another, and it rises through each one's rows over `shared` values."""
    if column.kind not in ("numeric", "date"):
        return False
    inside = np.diff(labels[:HEAD]) == 0
    if inside.sum() < 8 or np.mean(np.diff(column.numbers()[:HEAD])[inside] > 0) < 0.98:
        return False
    return is_contiguous(labels) and (not shared or 2 < len(np.unique(column.values)) <= len(labels) / 3)


def _counts_from_one(column: Column) -> bool:
    values = np.unique(seen(column))
    return bool(len(values) > 2 and values[0] in (0, 1) and (np.diff(values) == 1).all())


def _is_series(column: Column, y: np.ndarray, width: int) -> bool:
    """Even steps, one a row, along which the response wanders as a series does and a curve plus noise does not.

    Beside other predictors, 1, 2, 3, ... only counts the rows.
    """
    steps = np.diff(column.values[:HEAD])
    if len(y) < FEWEST_UNNAMED_STEPS or not steps[0] > 0 or not (np.abs(steps / steps[0] - 1) < 0.05).all():
        return False
    if (width > 1 and steps[0] == 1 and column.values[0] in (0, 1)) or not in_order(column):
        return False
    if abs(12 * steps.mean() - 1) < 0.005:
        return True
    left = autocorrelation.detrend(y, column.values[:, None]) if not column.missing.any() else 0 * y
    return bool((left[1:] * left[:-1]).sum() > max(0.15, 3 / len(y) ** 0.5) * (left**2).sum() > 0)


def copies_of(time: Column, columns: Sequence[Column]) -> dict[str, Note]:
    """Columns that number the same periods another way, as row names and a trend's counter do."""
    times, found = time.numbers()[:HEAD], {}
    periods = np.unique(times, return_inverse=True)[1]
    for column in columns if periods.max() >= 4 else ():
        if column is time or column.kind != "numeric":
            continue
        values = np.zeros(periods.max() + 1)
        values[periods] = column.values[:HEAD]
        steps = np.diff(values)
        even = (steps > 0).all() and np.ptp(steps) < 1e-6 * steps[0]
        if (values[periods] == column.values[:HEAD]).all() and (even or (column.values[:HEAD] == times).all()):
            found[column.name] = Note(code="same_time", columns=(column.name, time.name))
    return found


def with_season(table: Table, name: str) -> Table:
    """With a note on decimal years of the months or quarters that they hold, for their season to be a predictor."""
    column = table.column(name)
    calendar = find_calendar(column) if column.kind == "numeric" and not is_whole(column) else None
    cycle = calendar and ("month" if calendar.splits_years else calendar.unit)
    if cycle not in ("month", "quarter") or np.ptp(seen(column)) < 2.5:
        return table
    noted = column.noting("decimal_years", cycle=cycle)
    return replace(table, columns=tuple(noted if other is column else other for other in table.columns))


def is_series(column: Column) -> bool:
    """One row a period, on a regular calendar."""
    times = seen(column)
    return len(times) >= MIN_PERIODS and len(np.unique(times)) == len(times) and find_calendar(column) is not None


def is_panel(column: Column, units: Sequence[UnitColumn]) -> bool:
    """Years, in each of which the same units have one row. A sample of subjects is a matter of groups, not of time."""
    yearly = is_year(column) or (column.kind == "numeric" and lexicon.is_just(column.name, "year"))
    if not yearly or any(unit.many for unit in units) or find_calendar(column) is None:
        return False
    return any(not unit.sampled and once_each(unit.labels, column, FULL_PANEL) for unit in units)
