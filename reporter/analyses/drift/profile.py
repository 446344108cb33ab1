"""A small summary of the table, against which a later run can test its own. It holds nothing of a single row."""

import numpy as np

from reporter.analyses.drift.arrivals import find_clock
from reporter.analyses.drift.sketch import sketch
from reporter.results.changes import ColumnProfile, Profile, ProfileTimeline
from reporter.stats.bands import by_band
from reporter.study.disclosure.rounding import blurred
from reporter.study.identity import content_keys
from reporter.study.roles import is_private
from reporter.study.study import Study
from reporter.tables.table import Column, Table

_MOST_BANDS = 20
_MOST_STRETCHES = 40
_MOST_LEVELS = 200


def profile(table: Table, study: Study) -> Profile:
    """The response and predictors over all rows of `table` as read. Dates are left out: they are meant to move on."""
    used = {record.name for record in study.data.columns if record.role != "excluded"}
    record, fewest = study.plan.record, study.sample.min_count
    used -= set(record.columns if record.scheme == "time" else ())
    columns = [c for c in table.columns if c.name in used and c.kind != "date"]
    columns = [c for c in columns if c.name == study.response.name or not is_private(c)]
    units = np.unique(study.sample.units, return_inverse=True)[1]
    clustered = {column.name: column for column in study.table.columns} if units.max() + 1 < len(units) else {}
    distributions = [
        _distribution(column, _design_effect(clustered[column.name], units) if clustered else 1, study)
        for column in columns
    ]
    clock = find_clock(table, record, study.data)
    return Profile(
        rows=len(table),
        columns=tuple(distributions),
        sums=sketch(columns),
        timeline=clock and _timeline(clock, fewest),
        repeated=int(repeated_rows(table).sum()),
    )


def repeated_rows(table: Table) -> np.ndarray:
    """Whether each row equals an earlier one, row numbers aside."""
    repeats = np.ones(len(table), bool)
    repeats[np.unique(content_keys(table.columns), return_index=True)[1]] = False
    return repeats


def _timeline(clock: Column, fewest: int) -> ProfileTimeline:
    bands = by_band(clock.numbers(), fewest, clock.kind == "date", _MOST_STRETCHES)
    return ProfileTimeline(
        name=clock.name, cuts=[band["start"] for band in bands.bounds[1:]], rows=bands.counts.tolist()
    )


def _distribution(column: Column, design_effect: float, study: Study) -> ColumnProfile:
    shared = {"name": column.name, "missing": int(column.missing.sum()), "design_effect": design_effect}
    if column.kind != "numeric":
        counts = column.counts()
        common = np.count_nonzero(counts >= study.data.min_count)
        kept = np.argsort(-counts, kind="stable")[: min(_MOST_LEVELS, common)]
        levels = [column.levels[code] for code in kept]
        return ColumnProfile(**shared, levels=levels, counts=counts[kept].tolist(), all_levels=len(kept) == common)
    values, fewest = np.sort(column.values[~column.missing]), study.sample.min_count
    bands = int(np.clip(len(values) // (2 * fewest), 2, _MOST_BANDS))
    cuts = np.unique(blurred(values[np.arange(1, bands) * len(values) // bands], values, fewest))
    counts = np.searchsorted(values, cuts, "right")
    used = study.table.column(column.name)
    if used.kind == "numeric" and study.data.rows_left_out.keys() & {"rare_level", "extreme_value"}:
        # A mean with those few rows, less the report's mean without them, would be their own value.
        values = used.values[~used.missing]
    return ColumnProfile(**shared, cuts=cuts.tolist(), counts=counts.tolist(), mean=values.mean(), sd=values.std())


def _design_effect(column: Column, units: np.ndarray) -> float:
    """The variance of a share when units are independent, over its variance when rows are.

    The share is that of the lower half, of the commonest level or of missing values, whichever clusters most.
    """
    missing = column.missing
    if missing.all():
        return 1
    if column.kind == "numeric":
        middle = np.median(column.values[~missing])
        marks = [missing, column.values < middle, column.values > middle]
    else:
        marks = [missing, column.values == column.counts().argmax()]
    deviations = [mark - mark.mean() for mark in marks if mark.any() and not mark.all()]
    return max([1.0, *(float((np.bincount(units, d) ** 2).sum() / (d @ d)) for d in deviations)])
