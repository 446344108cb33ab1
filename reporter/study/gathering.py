"""--period: a table of transactions as one row for each period and series."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from reporter.errors import InputError
from reporter.results.base import Note
from reporter.settings import Settings
from reporter.study.prepare import Screened, screen
from reporter.study.related.grouping import group_labels
from reporter.study.roles import is_private
from reporter.study.series import whole_periods
from reporter.tables.table import Column, Table, days_as_dates, find_name

MOST_KEYS = 3
# A column divides the rows into series by itself if they then have rows in this share of their periods.
LEAST_FILLED = 0.9
MOST_CELLS = 5_000_000


def gathered(table: Table, settings: Settings) -> tuple[Table, Settings]:
    """A flow is summed, with zero where there is no row, and anything else is averaged. Partial periods are left out.

    The settings come back without the columns that are gone.
    """
    if not settings.period:
        return table, settings
    screened = screen(table, settings.model_copy(update={"horizon": None}))
    rows, time, name = screened.table, _time(screened, settings), screened.response.name
    if screened.response.classes or screened.sample.censored is not None or screened.sample.row_weights is not None:
        raise InputError(
            f"--period adds up plain numbers, and {name!r} holds classes, durations, rates or weighted values."
        )
    period, spans, (late, early) = whole_periods(time.numbers(), settings.period)
    if len(spans) - late - early < 2:
        raise InputError(f"--period: {time.name!r} covers less than two whole {settings.period}s.")
    whole = np.flatnonzero((period >= late) & (period < len(spans) - early))
    starts, rows, period = spans[late : len(spans) - early, 0], rows.take(whole), period[whole] - late
    keys = _keys(rows, screened, settings, period)
    code = group_labels(keys) if keys else np.zeros(len(rows), np.intp)
    if (size := (code.max() + 1) * len(starts)) > MOST_CELLS:
        raise InputError(f"--period {settings.period} would make {size:,} rows. Take a longer period or fewer columns.")
    cell, is_flow = code * len(starts) + period, screened.roles.is_flow(name)
    counts, sums = (np.bincount(cell, own, size).reshape(-1, len(starts)) for own in (None, rows.column(name).values))
    series, at = np.nonzero(_recorded(counts, settings.period) if is_flow else counts)
    values = (sums if is_flow else sums / np.maximum(counts, 1))[series, at]
    first = np.unique(code, return_index=True)[1][series]
    columns = (
        Column(time.name, "date", days_as_dates(starts[at]), label=time.label),
        *(key.take(first) for key in keys),
        replace(rows.column(name), values=values, below_limit=None),
    )
    about = {"unit": settings.period, "count": len(rows), "summed": is_flow, "late": late}
    notes = [*table.notes, Note(code="gathered", columns=[key.name for key in keys], values=about)]
    if early:
        last = {"start": spans[-1, 0], "end": spans[-1, 0], "unit": settings.period, "is_date": True, "why": "dates"}
        notes.append(Note(code="partial_period", columns=(time.name,), values=last))
    return replace(table, columns=columns, notes=tuple(notes), taken=None), _for(settings, columns)


def _time(screened: Screened, settings: Settings) -> Column:
    names = [settings.time] if settings.time else screened.roles.having("time")
    dates = [column for name in names if (column := screened.table.column(name, "--time")).kind == "date"]
    if not dates:
        raise InputError(f"--period needs a column of dates in {screened.table.source.name}. Name one with --time.")
    return dates[0]


def _keys(rows: Table, screened: Screened, settings: Settings, period: np.ndarray) -> list[Column]:
    """The columns that the user named or else, from the finest, those whose series would have few empty periods."""
    always = [rows.column(name) for name in (settings.by, settings.group, settings.focus) if name]
    named = [column for name in settings.predictors if (column := rows.column(name, "--predictors")).kind != "date"]
    keys = list({column.name: column for column in (*always, *named)}.values())
    if settings.predictors:
        return keys
    used = {variable.column for variable in screened.sample.variables} | set(screened.roles.having("unit"))
    dropped = {find_name(name, used) for name in settings.drop}
    free = [
        c
        for c in rows.columns
        if c.name in used - dropped and c.levels and not c.missing.any() and not is_private(c) and c not in keys
    ]
    for column in sorted(free, key=lambda column: -len(column.levels)):
        code = group_labels([*keys, column])
        filled = len(np.unique(code * (period.max() + 1) + period)) / (code.max() + 1) / len(np.unique(period))
        if filled >= LEAST_FILLED and len(keys) < MOST_KEYS and not screened.roles.is_cyclic(column.name):
            keys.append(column)
    return keys


def _recorded(counts: np.ndarray, unit: str) -> np.ndarray:
    """Each series' periods from its first row on, but for the weekdays on which nothing is ever recorded."""
    weekday = np.arange(counts.shape[1]) % (7 if unit == "day" else 1)
    return (counts.cumsum(1) > 0) & (np.bincount(weekday, counts.sum(0)) > 0)[weekday]


def _for(settings: Settings, columns: tuple[Column, ...]) -> Settings:
    names = [column.name for column in columns]
    lists = {key: tuple(name for name in getattr(settings, key) if find_name(name, names)) for key in ("drop", "keep")}
    roles = {name: role for name, role in settings.roles.items() if find_name(name, names)}
    return settings.model_copy(update={**lists, "roles": roles, "predictors": (), "group": None, "time": names[0]})


def with_rows(
    table: Table,
    kept: np.ndarray,
    like: np.ndarray,
    given: Mapping[str, np.ndarray],
    series: tuple[np.ndarray, np.ndarray],
) -> Table:
    """The rows `kept`, and one more for each of `like`, with the `given` numbers.

    `series` has rows and their series. A new row shares the columns that are constant in a series, and lacks the rest.
    """
    rows, code = series
    firsts, added = rows[np.unique(code, return_index=True)[1][code]], np.arange(len(kept) + len(like)) >= len(kept)
    columns = []
    for column in table.columns:
        new = column.take(np.concatenate([kept, like]))
        if column.name in given:
            new.values[added] = days_as_dates(given[column.name]) if column.kind == "date" else given[column.name]
        elif not np.array_equal(column.values[rows], column.values[firsts]):
            new = replace(new.without(added, "absent_zeros"), notes=column.notes)
        columns.append(new)
    numbers = np.concatenate([table.row_numbers[kept], table.row_numbers.max() + 1 + np.arange(len(like))])
    return replace(table, columns=tuple(columns), taken=numbers - 1)
