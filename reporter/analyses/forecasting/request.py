"""What is to be forecast: the next periods of --horizon, or the later periods in the file of --predict."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from reporter.analyses.forecasting.outlook import Placing, labels_of
from reporter.errors import InputError
from reporter.models import registry
from reporter.settings import Settings
from reporter.study.series import MIN_PERIODS, Series, find_calendar
from reporter.study.study import Study
from reporter.tables.read import read_like
from reporter.tables.table import Column, Table

if TYPE_CHECKING:
    import pandas as pd

MOST_AHEAD = 1000


@dataclass(frozen=True, eq=False)
class Future:
    """The rows to forecast, the furthest of them `reach` periods ahead. `from_file` is false for --horizon."""

    table: Table
    reach: int
    from_file: bool
    has_predictors: bool = False
    ended: int = 0


def is_forecast(study: Study, settings: Settings) -> bool:
    """Whether a series gets forecasting models. The workshop's comparison stays as it is unless one is asked for."""
    sample = study.sample
    numbers = sample.task == "regression" and sample.censored is None and not study.in_row_order
    return numbers and study.plan.record.scheme == "time" and bool(settings.horizon or not settings.is_workshop)


def read_future(study: Study, table: Table, settings: Settings, frame: "pd.DataFrame | None" = None) -> Future | None:
    """Checks --horizon, or reads the file of --predict if its rows are later periods. Runs before any fitting."""
    series = study.series if is_forecast(study, settings) else None
    named = [key for key in settings.models if key in registry.SERIES_MODELS]
    if series is None and (settings.horizon or named):
        raise InputError(f"{'--horizon' if settings.horizon else '--models ' + named[0]} {_obstacle(study)}")
    if series is None or not (settings.horizon or settings.predict):
        return None
    if settings.horizon and settings.predict:
        raise InputError("--horizon and --predict would both write predictions.csv. Use one of them.")
    return (
        _next_periods(study, series, settings.horizon)
        if settings.horizon
        else _in_file(study, series, table, settings, frame)
    )


def placing(study: Study, series: Series) -> Placing:
    joined = any(column.name == series.time and column.reason == "joined_date" for column in study.data.columns)
    return Placing(
        clock=series.time.split("-") if joined else (series.time,),
        keys=series.keys,
        labels=labels_of(study.table.take(np.unique(series.code, return_index=True)[1]), series.keys),
        calendar=series.calendar,
        length=series.length,
        first_month=study.table.column(series.time).noted("fiscal_year").get("first_month", 1),
    )


def predictor_positions(study: Study) -> list[int]:
    """The variables that say more than which series and period a row is."""
    assert study.series is not None
    own = {study.series.time, *study.series.keys, *placing(study, study.series).clock}
    dates = {variable.column for variable in study.sample.variables if variable.is_date}
    return [j for j, variable in enumerate(study.sample.variables) if variable.column not in own | dates]


def _obstacle(study: Study) -> str:
    record = study.plan.record
    if study.sample.task != "regression" or study.sample.censored is not None:
        return f"forecasts numbers, and {study.response.name!r} holds classes or censored values."
    if record.scheme != "time" or study.in_row_order:
        return "needs the latest periods held out. Name the column of dates with --time, and give no other split."
    time = study.table.column(record.columns[0])
    if (count := len(np.unique(time.values))) < MIN_PERIODS:
        return f"needs at least {MIN_PERIODS} periods, and {time.name!r} has {count}."
    remedy = " To gather the rows into days, weeks or months, add --period." if time.kind == "date" else ""
    if find_calendar(time) is None:
        return f"needs evenly spaced periods, and those of {time.name!r} are uneven or mostly absent.{remedy}"
    return f"needs one row a period in each series, and nothing tells apart rows that share a {time.name!r}.{remedy}"


def _next_periods(study: Study, series: Series, horizon: int) -> Future:
    """A series that has been silent for a whole season, and for three periods, has ended."""
    if horizon > min(series.length, MOST_AHEAD):
        raise InputError(
            f"--horizon: {series.length:,} periods of history support at most {min(series.length, MOST_AHEAD):,} ahead."
        )
    calendar = series.calendar
    recent = np.flatnonzero(series.period >= series.length - max(calendar.season, 3))
    rows = recent[np.unique(series.code[recent], return_index=True)[1]]
    times = np.tile(calendar.times(series.length + np.arange(horizon)), len(rows))
    dates = np.rint(times * 86400).astype(np.int64).astype("datetime64[s]")
    time = Column(series.time, "date", dates) if calendar.is_date else Column(series.time, "numeric", times)
    keys = [study.table.column(key).take(np.repeat(rows, horizon)) for key in series.keys]
    return Future(replace(study.table, columns=(*keys, time)), horizon, False, ended=series.count - len(rows))


def _in_file(
    study: Study, series: Series, table: Table, settings: Settings, frame: "pd.DataFrame | None"
) -> Future | None:
    """None if most of the rows are no later than the table's, which leaves them to the models of the predictors."""
    places = placing(study, series)
    by = table.column(settings.by, "--by") if settings.by else None
    predictors = {variable.column for variable in study.sample.variables}
    needed = {*places.clock, *places.keys, *([by.name] if by else [])}
    typed = replace(table, columns=tuple(column for column in table.columns if column.name in needed | predictors))
    new = read_like(settings.predict or "", typed, settings, frame)
    present = {column.name for column in new.columns}
    if not needed <= present:
        return None
    if by:
        theirs = new.column(by.name)
        new = new.take(np.flatnonzero(theirs.missing if by.missing[0] else theirs.values == by.values[0]))
    steps = places.steps(new) if len(new) else np.empty(0)
    if 2 * np.sum(steps >= 0) <= len(steps) or steps.max() >= MOST_AHEAD:
        return None
    return Future(new, int(steps.max()) + 1, True, predictors <= present)
