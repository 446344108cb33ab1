"""Signs that an export is broken, where a shift would only say that the world has changed."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from reporter.analyses.drift import arrivals, departures
from reporter.analyses.drift.profile import repeated_rows
from reporter.analyses.drift.renames import shares_now, shares_then
from reporter.analyses.drift.shifts import SURPRISING_ROWS
from reporter.results.changes import Fault, Profile, ProfilePeriod, ProfileTimeline
from reporter.results.result import Result
from reporter.study.roles import is_private
from reporter.tables.table import Column, Table

# Shares of rows lost: from a table that only ever gains rows, from one whose rows change, and from a wholly new one.
LOST_FROM_LEDGER = 0.03
LOST_ROWS = 0.25
LOST_FROM_FRESH = 0.5
# With no clock, rows that are gone may have been the oldest, which a rolling window drops.
LOST_UNDATED = 0.08
MOST_COLUMNS = 300


def find_faults(
    before: Result, after: Result, table: Table, renames: Mapping[str, str], common: int | None, peak: int
) -> list[Fault]:
    """The gravest first. `before` already has the new names; `common` rows are in both tables, and `peak` is the most
    that the table has held of late.
    """
    if (old := before.profile) is None:
        return []
    arrival = arrivals.find_arrival(before, after, table, common)
    whole = _throughout(before, table, arrival, after.data.min_count)
    settled = common is None or common >= min(old.rows, len(table)) / 2 or bool(whole)
    least = LOST_FROM_FRESH if arrival.fresh else LOST_FROM_LEDGER if common and settled else LOST_ROWS
    faults = [
        *_lost(old, arrival.timeline, arrival.clock, table, least, peak, common),
        *_repeated(old, table, arrival.clock),
        *whole,
    ]
    if arrival.stretches and arrival.stretches.first_new > 0:
        explained = {name for fault in whole for name in fault.columns}
        columns = [c for c in arrival.columns if c.name not in explained and c is not arrival.clock][:MOST_COLUMNS]
        faults = faults or _of_new_rows(arrival.stretches, arrival.clock, columns)
        faults += _of_new_values(arrival.stretches, after, columns, settled)
        faults += _of_new_levels(arrival.stretches, after, table, old, columns)
    watched = {column.name for column in old.columns}
    renamed = {name: new for name, new in renames.items() if new in watched}
    return faults + [Fault(kind="column_renamed", columns=(new,), old=name, new=new) for name, new in renamed.items()]


def _throughout(before: Result, table: Table, arrival: arrivals.Arrival, fewest: int) -> list[Fault]:
    """Faults of whole columns, which show in the rows that the last report had too."""
    assert before.profile
    new = (
        arrival.clock.numbers() >= arrival.since if arrival.clock and not arrival.fresh else np.zeros(len(table), bool)
    )
    known = [column.take(np.flatnonzero(~new)) for column in arrival.columns]
    return [*_columns(before, table), *_rescaled(before.profile, known), *_relabelled(before.profile, known, fewest)]


def _numbers(columns: Sequence[Column]) -> list[Column]:
    return [column for column in columns if column.kind == "numeric" and not column.missing.all()]


def _of_new_rows(stretches: arrivals.Stretches, clock: Column | None, columns: Sequence[Column]) -> list[Fault]:
    """Rows that are missing, or else that are copies."""
    missing = list(departures.row_faults(stretches, timed=bool((clock.numbers() % 1 > 0).any()))) if clock else []
    numbers = _numbers(columns)
    return missing or (list(departures.copy_faults(stretches, numbers)) if numbers else [])


def _of_new_values(
    stretches: arrivals.Stretches, after: Result, columns: Sequence[Column], settled: bool
) -> list[Fault]:
    cycles = {record.name for record in after.data.columns if any(n.code == "restarts" for n in record.notes)}
    numbers = [column for column in _numbers(columns) if column.name not in cycles]
    return [
        *departures.unit_faults(stretches, numbers, settled),
        *departures.sign_faults(stretches, numbers),
        *departures.gap_faults(stretches, columns),
    ]


def _of_new_levels(
    stretches: arrivals.Stretches, after: Result, table: Table, old: Profile, columns: Sequence[Column]
) -> Iterator[Fault]:
    watched = {column.name for column in old.columns}
    keys = [column for column in table.columns if _names_groups(after, column) and column.name not in watched]
    factors = [column for column in (*columns, *keys) if column.levels]
    private = {column.name for column in factors if is_private(column)}
    for fault in departures.level_faults(stretches, factors, after.data.min_count):
        yield fault.model_copy(update={"old": None, "new": None}) if fault.columns[0] in private else fault


def _names_groups(result: Result, column: Column) -> bool:
    return any(record.name == column.name and record.reason == "group" for record in result.data.columns)


def _lost(
    old: Profile,
    timeline: ProfileTimeline,
    clock: Column | None,
    table: Table,
    least: float,
    peak: int,
    common: int | None,
) -> Iterator[Fault]:
    """Rows that fall out at the start, as from a rolling window, count only in the table's size."""
    rows = len(table)
    if clock and timeline.cuts and least < LOST_FROM_FRESH:
        times, is_date = clock.numbers(), clock.kind == "date"
        then, now = np.array(timeline.rows), arrivals.rows_between(timeline, times)
        rolled = np.searchsorted(timeline.cuts, np.nanmin(times), "right") + 1 if now[-1] > then[-1] else 0
        lost = np.maximum(then - now, 0) * (np.arange(len(then)) >= rolled)
        hit = np.flatnonzero(lost >= 0.2 * then)
        if now[-1] < then[-1] and not lost[: np.searchsorted(timeline.cuts, np.nanmax(times), "right")].any():
            if lost.sum() >= max(least * old.rows / 3, 2) or not now[-1]:
                period = arrivals.by_time(clock, np.inf).period(-1, -1)
                yield Fault(kind="cut_short", rows=rows, expected=old.rows, period=period)
                return
        elif lost.sum() >= max(least * old.rows, 3) or (len(hit) and least == LOST_FROM_LEDGER):
            edges = [np.nanmin(times), *timeline.cuts, np.nanmax(times) + is_date]
            within = len(hit) and lost[hit].sum() >= 0.8 * lost.sum() and len(hit) < len(then) / 2
            period = (
                ProfilePeriod(start=edges[hit[0]], end=edges[hit[-1] + 1] - is_date, is_date=is_date)
                if within
                else None
            )
            yield Fault(kind="rows_lost", rows=lost.sum(), expected=old.rows, period=period)
            return
    elif rows <= (1 - least) * old.rows and common == rows:
        yield Fault(kind="cut_short", rows=rows, expected=old.rows)
        return
    elif rows <= (1 - LOST_UNDATED) * old.rows and least == LOST_FROM_LEDGER:
        yield Fault(kind="rows_lost", rows=old.rows - rows, expected=old.rows)
        return
    if rows < old.rows and rows <= (1 - max(least, LOST_ROWS)) * peak:
        yield Fault(kind="shrinking", rows=rows, expected=peak)
    elif _ends_in_mid_row(table):
        yield Fault(kind="broken_row", rows=rows)


def _ends_in_mid_row(table: Table) -> bool:
    """Whether the last row lacks its last values, in a column that has no other gap."""
    gaps = table.columns[-1].missing
    return table.source.format == "csv" and len(table) >= 50 and bool(gaps[-1]) and gaps.sum() == 1


def _repeated(old: Profile, table: Table, clock: Column | None) -> Iterator[Fault]:
    """Equal rows beyond the earlier ones, which grow with the square of the table if they are coincidences."""
    repeats = repeated_rows(table)
    expected = (old.repeated or 0) * max(1, len(table) / old.rows) ** 2
    excess, added = repeats.sum() - expected, max(len(table) - old.rows, 0)
    sure = 0.5 if clock and old.repeated == 0 and len(np.unique(clock.values)) == len(table) - repeats.sum() else 2.5
    comparable = old.repeated is not None and old.repeated <= 0.1 * old.rows
    if comparable and excess >= max(sure, 4 * expected**0.5, min(0.2 * added, 0.02 * len(table))):
        period = None
        if clock and not clock.missing[repeats].any():
            stretches = arrivals.by_time(clock, np.inf)
            first, last = np.quantile(stretches.of_row[repeats], [0.05, 0.95], method="nearest").clip(0)
            period = stretches.period(first, last)
        yield Fault(kind="repeated", rows=round(excess), period=period)


def _columns(before: Result, table: Table) -> Iterator[Fault]:
    """Columns that the last report used, and that are gone, empty, or no longer numbers or dates."""
    now = {column.name: column for column in table.columns}
    used = [record for record in before.data.columns if record.role != "excluded"]
    if gone := [r.name for r in used if r.name not in now or now[r.name].missing.all()]:
        yield Fault(kind="column_lost", columns=gone)
    measured = [record for record in used if record.kind in ("numeric", "date") and record.name not in gone]
    if retyped := [record.name for record in measured if now[record.name].kind != record.kind_in_file]:
        yield Fault(kind="retyped", columns=retyped)


def _rescaled(old: Profile, columns: Sequence[Column]) -> Iterator[Fault]:
    """A whole column in other units. Where the rows are the earlier ones, even pounds for kilograms show."""
    profiles = {profile.name: profile for profile in old.columns}
    for column in columns:
        then, values = profiles[column.name], column.values[~column.missing]
        if column.kind != "numeric" or not (then.cuts and then.sd and then.mean is not None and values.any()):
            continue
        moved = np.abs(shares_now(then, column) - shares_then(then, old.rows)).max()
        ratio = float(np.sqrt(np.mean(values**2) / (then.mean**2 + then.sd**2)))
        in_step = len(column.values) == old.rows and abs(values.std() / then.sd / ratio - 1) < 0.002
        if moved >= 0.1 and max(ratio, 1 / ratio) >= (1.25 if in_step else departures.UNITS):
            yield Fault.model_validate({"kind": "units", "columns": [column.name], **departures.ratio_and_power(ratio)})


def _relabelled(old: Profile, columns: Sequence[Column], fewest: int) -> Iterator[Fault]:
    """A level that is gone from every row, where an unseen one has its share."""
    profiles = {profile.name: profile for profile in old.columns}
    for column in (column for column in columns if column.levels):
        then = profiles[column.name]
        now = {level: rows for level, rows in zip(column.levels, column.counts().tolist(), strict=True) if rows}
        gone = {level: rows for level, rows in zip(then.levels, then.counts, strict=True) if level not in now}
        unseen = {level: rows for level, rows in now.items() if level not in then.levels and rows >= fewest}
        if gone and unseen and then.all_levels and len(then.levels) <= old.rows / 20:
            level = max(gone, key=gone.__getitem__)
            expected = gone[level] * len(column.values) / old.rows
            new = min(unseen, key=lambda name: abs(unseen[name] - expected))
            surprising = expected / then.design_effect >= SURPRISING_ROWS
            if surprising and abs(unseen[new] - expected) <= 0.1 * expected + 3 * expected**0.5:
                yield Fault(kind="level_renamed", columns=(column.name,), old=level, new=new)
