"""The table as a forecast needs it: no stray or repeated rows, no unfinished periods, and zeros for absent sales."""

from dataclasses import replace

import numpy as np

from reporter.models.series import grids
from reporter.results.base import Note
from reporter.results.findings import Finding
from reporter.stats import intervention
from reporter.study.gathering import with_rows
from reporter.study.series import MIN_PERIODS, Series, find_series
from reporter.study.study import Study
from reporter.tables.table import Table

# The last period is unfinished if its total is under this share of the expected one, with this p-value.
UNFINISHED, BEYOND_CHANCE = 0.7, 0.002
# Absent periods are zeros in a series that comes this near to zero, as a share of its median, or counts down to 1.
NEAR_ZERO = 0.1
# A series has ended if it has been silent for so many times its longest gap.
ENDED = 3


def tidied(table: Table, study: Study) -> Table:
    """`table` itself if nothing needs doing. Each step leaves a note."""
    record, name = study.plan.record, study.response.name
    if record.related_by != "time" or study.sample.classes or study.sample.censored is not None:
        return table
    if not (series := study.series or find_series(study.table, record.columns[0], name, sparse=True)):
        return table
    y, is_flow = study.observed, study.roles.is_flow(name) and study.sample.exposure is None
    stray = series.calendar.is_closed(study.table.column(series.time).numbers())
    repeated = np.ones(len(y), bool)
    repeated[np.unique(np.column_stack([series.code, series.period, stray, y]), axis=0, return_index=True)[1]] = False
    counts = {"stray_rows": stray, "repeated_rows": repeated}
    notes = [Note(code=code, values={"count": int(rows.sum())}) for code, rows in counts.items() if rows.any()]
    grid = series.grid(np.where(stray, np.nan, y))[:, : series.period[~stray].max() + 1]
    absent = _absent(grid) if is_flow and series.time in (c.name for c in table.columns) else np.zeros(grid.shape, bool)
    length, why = _finished(np.where(absent, 0, grid), series, is_flow)
    if why:
        start, end = series.calendar.times(np.array([length, grid.shape[1] - 1])).tolist()
        values = {"start": start, "end": end, "unit": series.calendar.unit, "is_date": series.calendar.is_date}
        notes.append(Note(code="partial_period", columns=(series.time,), values=values | {"why": why}))
    code, period = np.nonzero(absent[:, :length])
    if len(code):
        notes.append(Note(code="absent_zeros", values={"count": len(code)}))
    if not notes:
        return table
    read = table.row_numbers.searchsorted(study.table.row_numbers)
    kept = np.setdiff1d(np.arange(len(table)), read[stray | repeated | (series.period >= length)])
    if not len(code):
        return replace(table.take(kept), notes=(*table.notes, *notes))
    like = read[np.unique(series.code, return_index=True)[1][code]]
    given = {series.time: series.calendar.times(period), name: np.zeros(len(code))}
    return replace(with_rows(table, kept, like, given, (read, series.code)), notes=(*table.notes, *notes))


def unfinished(table: Table) -> list[Finding]:
    notes = (note for note in table.notes if note.code == "partial_period")
    return [Finding(code=note.code, severity="critical", columns=note.columns, values=note.values) for note in notes]


def _absent(grid: np.ndarray) -> np.ndarray:
    """The gaps that stand for zeros, in a table that records none: that of slow sellers, but not a holiday's."""
    absent = np.zeros(grid.shape, bool)
    if not np.nanmin(grid) > 0:
        return absent
    for own, marks in zip(grid, absent, strict=True):
        seen = np.flatnonzero(~np.isnan(own))
        values = own[seen]
        if len(seen) > 1 and values.min() <= max(NEAR_ZERO * np.median(values), not (values % 1).any()):
            ended = len(own) - seen[-1] > ENDED * np.diff(seen).max()
            marks[seen[0] : seen[-1] if ended else None] = True
    return absent & np.isnan(grid)


def _finished(grid: np.ndarray, series: Series, is_flow: bool) -> tuple[int, str | None]:
    """How many periods are complete, and why the rest are not."""
    length, season = grid.shape[1], series.calendar.season
    zero = (np.nansum(np.abs(grid), 0) == 0) & ~np.isnan(grid).all(0)
    filled = int(np.flatnonzero(~zero).max(initial=0)) + 1
    totals = np.nansum(grids.carried(grid), 0)
    if MIN_PERIODS <= filled < length and not zero[:filled].any():
        # A series that has dwindled to nothing is not waiting to be filled in.
        recent = totals[filled - MIN_PERIODS : filled]
        return (filled, "zeros") if abs(recent[-1]) > 3 * np.abs(np.diff(recent)).mean() else (length, None)
    if not is_flow or length <= MIN_PERIODS or not totals[-1] > 0:
        return length, None
    logs = np.log(np.where(totals > 0, totals, np.nan))
    found = intervention.departure(logs, intervention.step(length, length - 1)[None], season)
    return (
        (length - 1, "low")
        if found.size[0] < np.log(UNFINISHED) and found.p_value[0] < BEYOND_CHANCE
        else (length, None)
    )
