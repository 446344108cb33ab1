"""Finding a change: when it began, and in which units."""

from dataclasses import dataclass, replace

import numpy as np

from reporter.analyses.effects.allocation import BALANCE_LEVEL, Covariate, imbalance
from reporter.analyses.effects.baseline import find_baseline
from reporter.analyses.effects.interrupted import FEWEST_BEFORE
from reporter.errors import InputError
from reporter.models.inference.layout import Units
from reporter.settings import Settings
from reporter.study.control import arms
from reporter.study.encodings.features import columns_of
from reporter.study.roles.traits import yes_and_no
from reporter.study.series import Calendar, find_calendar
from reporter.study.study import Study
from reporter.tables.table import Column, days_as_dates

FEWEST_PANEL_BEFORE = 3
# The periods' normal equations are dense, and the panel is a grid.
_MOST_PERIODS, _MOST_CELLS = 2_000, 2e7


@dataclass(frozen=True, eq=False)
class Change:
    """`period` numbers each row's place in `times`, with −1 for none. `starts` has each unit's first changed period,
    or ∞. Without `units` it came everywhere at once. `columns` say where or when it applies. `levels` are the
    first one's for off and on, and if `grouped` that column names the units' groups and is no switch.
    Unless `dated`, it is only known to have come after a baseline.
    """

    time: Column
    times: np.ndarray
    period: np.ndarray
    starts: np.ndarray
    units: Units | None = None
    columns: tuple[str, ...] = ()
    levels: tuple[str, str] | None = None
    grouped: bool = False
    dated: bool = True

    @property
    def calendar(self) -> Calendar | None:
        values = days_as_dates(self.times) if self.time.kind == "date" else self.times
        return find_calendar(Column(self.time.name, self.time.kind, values))

    @property
    def is_on(self) -> np.ndarray:
        return self.period >= self.starts[self.units.labels if self.units else 0]


def find_change(study: Study, settings: Settings) -> Change | None:
    """From --change, or from a lasting switch that is named like a change or is the treatment."""
    roles = study.roles
    time = next((c for c in map(study.table.column, roles.having("time")) if c.kind in ("date", "numeric")), None)
    if time is None:
        if settings.change:
            raise InputError("--change needs a column of dates or times. Name it with --time.")
        return None
    times, period = _periods(time)
    used = [name for name in columns_of(study.sample) if name != time.name]
    focus = study.table.column(settings.focus, "--focus").name if settings.focus else None
    treatments = [name for name in roles.having("treatment") if name in used]
    if settings.change:
        return _declared(study, settings.change, time, times, period, [focus] if focus else treatments)
    plain = {name for name in used if roles.of(name).declared == "plain"}
    switches = [name for name in used if (roles.is_change(name) and name not in plain) or name in treatments]
    for name in sorted(switches, key=lambda name: (name != focus, name not in treatments)):
        change = _from_switch(study, name, time, times, period, treatments) if len(times) <= _MOST_PERIODS else None
        if change and _has_a_past(change) and focus in (None, *change.columns):
            return change
    return None


def change_from_baseline(study: Study, treatment: str) -> Change | None:
    """A treated and a control group, each seen before and after. With no time for them, those are the periods."""
    baseline, arm = find_baseline(study), study.table.column(treatment)
    if baseline is None or len(arms(arm)) != 2 or arm.missing.any() or study.roles.is_diagnosis(treatment):
        return None
    before, change = baseline.rows, None
    for time in (c for c in map(study.table.column, study.roles.having("time")) if c.kind in ("date", "numeric")):
        times, period = _periods(time)
        start = period[before].max(initial=-1) + 1
        if len(times) <= _MOST_PERIODS and period.min() >= 0 and ((period < start) == before).all():
            change = Change(time, times, period, np.array([start], float), dated=baseline.labelled)
            break
    if change is None:
        phase = study.table.column(baseline.columns[0])
        period = np.where(phase.missing, -1, ~before)
        change = Change(phase, np.arange(2.0), period, np.ones(1), dated=False)
    # A gap at time 0 may be the treatment's own, which only a label could rule out.
    first = Covariate(study.observed[before].astype(float), is_category=False)
    if not baseline.labelled and imbalance(arm.values[before], first) < BALANCE_LEVEL:
        return None
    found = _in_group(study, replace(change, columns=baseline.columns if baseline.labelled else ()), treatment)
    if not (found and found.units) or found.units.count * len(found.times) > _MOST_CELLS:
        return None
    # Units that had both treatments are compared with themselves, as an experiment.
    return None if study.design.strata and found.units.columns == (treatment,) else found


def _periods(time: Column) -> tuple[np.ndarray, np.ndarray]:
    """Moments that fall on no calendar, as those of orders do, are gathered into days."""
    values = time.numbers()
    if time.kind == "date" and find_calendar(time) is None:
        values = np.floor(values)
    times = np.unique(values[~time.missing])
    return times, np.where(time.missing, -1, np.searchsorted(times, values))


def _declared(
    study: Study, typed: str, time: Column, times: np.ndarray, period: np.ndarray, groups: list[str]
) -> Change:
    start = int(np.searchsorted(times, _moment(typed, time) - 1e-6))
    if not 0 < start < len(times):
        side = "before" if start == 0 else "from"
        raise InputError(f"--change: {time.name!r} has no rows {side} {typed}. Give the first period after the change.")
    change = Change(time, times, period, np.array([start], float))
    for name in groups:
        if grouped := _in_group(study, change, name) or _from_switch(study, name, time, times, period, []):
            if grouped.starts.min() != start:
                raise InputError(f"--change: {name!r} switches in another period than {typed}. Give one or the other.")
            change = grouped
            break
    if change.units is None and start < FEWEST_BEFORE:
        raise InputError(
            f"--change: only {start} periods come before {typed}, and a trend needs {FEWEST_BEFORE}. "
            "If some units did not change, name the column that says which with --focus."
        )
    if change.units and (len(times) > _MOST_PERIODS or change.units.count * len(times) > _MOST_CELLS):
        raise InputError(f"--change: {time.name!r} has {len(times):,} periods, too many to compare. Use longer ones.")
    return change


def _moment(typed: str, time: Column) -> float:
    try:
        return float(np.datetime64(typed, "s").astype(np.int64) / 86400) if time.kind == "date" else float(typed)
    except ValueError:
        form = "a date such as 2026-03-01" if time.kind == "date" else "a number"
        raise InputError(f"--change: {typed!r} should be {form}, as in {time.name!r}.") from None


def _from_switch(
    study: Study, name: str, time: Column, times: np.ndarray, period: np.ndarray, groups: list[str]
) -> Change | None:
    """A column of two values that turns on, in all rows at once or unit by unit, and never off again."""
    column = study.table.column(name)
    named, values = arms(column), column.numbers()
    if len(named) != 2 or column.missing.any() or period.min() < 0:
        return None
    earlier = min(named, key=lambda level: period[values == named[level]].mean()) if column.levels else None
    off = _control(study, column) or earlier or next(iter(named))
    on, levels = values != named[off], (off, next(level for level in named if level != off))
    if period[on].min() > period[~on].max():
        change = Change(time, times, period, np.array([period[on].min()], float), None, (name,), levels)
        return next(filter(None, (_in_group(study, change, group) for group in groups if group != name)), change)
    for units in _units(study, period):
        starts = np.full(units.count, np.inf)
        np.minimum.at(starts, units.labels[on], period[on])
        change = Change(time, times, period, starts, units, (name,), levels)
        if units.count * len(times) <= _MOST_CELLS and (change.is_on == on).all():
            return change
    return None


def _control(study: Study, column: Column) -> str | None:
    """The level that is a control, or no. So a flag that turns from yes to no, as being new does, is no change."""
    answers = yes_and_no(column.levels)
    level = study.roles.control(column.name) or (answers and answers[1])
    return level if level in arms(column) else None


def _in_group(study: Study, change: Change, name: str) -> Change | None:
    """The change only in the units at the other levels than a column's control."""
    column = study.table.column(name)
    named = arms(column)
    control = _control(study, column) or (next(iter(named)) if len(named) == 2 else None)
    if control not in named or column.missing.any():
        return None
    changed, start = column.numbers() != named[control], change.starts[0]
    before = (change.period >= 0) & (change.period < start)
    if len(np.unique(2 * changed + before)) < 4:
        return None
    groups = Units.of((name,), column.numbers())
    units = next((units for units in _units(study, change.period) if units.within(groups)), groups)
    starts = np.where(units.of_units(changed), start, np.inf)
    others = [level for level in named if level != control]
    levels = (control, others[0]) if len(others) == 1 else None
    return replace(change, starts=starts, units=units, columns=(name, *change.columns), levels=levels, grouped=True)


def _units(study: Study, period: np.ndarray) -> list[Units]:
    """From the coarsest, since a change that came to whole regions has only as many tries as there are regions."""
    found = [Units.of(stratum.columns, stratum.labels) for stratum in study.design.strata]
    series = study.series
    found += [Units.of(series.keys, series.code)] if series and series.count > 1 else []
    if not found:
        # A short panel is known by a column whose levels each come once a period.
        labels = (study.table.column(v.column) for v in study.sample.variables if v.kind == "categorical")
        keys = (Units.of((column.name,), column.values) for column in labels if column.levels)
        found = [key for key in keys if len(np.unique(key.labels * (period.max() + 2) + period)) == len(period)]
    return sorted(found, key=lambda units: units.count)


def _has_a_past(change: Change) -> bool:
    """Whether the typical unit that changed was seen for long enough before."""
    if change.units is None:
        return bool(change.starts[0] >= FEWEST_BEFORE)
    off = ~change.is_on
    cells = np.unique(change.units.labels[off] * len(change.times) + change.period[off])
    seen = np.bincount(cells // len(change.times), minlength=change.units.count)
    return bool(np.median(seen[np.isfinite(change.starts)]) >= FEWEST_PANEL_BEFORE)
