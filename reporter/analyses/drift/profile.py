"""A small summary of the table, against which a later run can test its own."""

from collections.abc import Sequence

import numpy as np

from reporter.results.changes import ColumnProfile, Profile
from reporter.study.identity import group_keys
from reporter.study.study import Study
from reporter.tables.table import Column, Table

SKETCH_ROWS = 400
_QUANTILES = np.linspace(0.05, 0.95, 19)
_MOST_LEVELS = 200
# With more equal rows than this, a later table could hold them by coincidence.
_MOST_EQUAL = 0.03


def profile(table: Table, study: Study) -> Profile:
    """The response and predictors over all rows of `table` as read. Dates are left out: they are meant to move on."""
    used = {record.name for record in study.data.columns if record.role != "excluded"}
    clock = study.plan.record.columns if study.plan.record.scheme == "time" else ()
    columns = [c for c in table.columns if c.name in used and c.kind != "date" and c.name not in clock]
    units = np.unique(study.sample.units, return_inverse=True)[1]
    clustered = {column.name: column for column in study.table.columns} if units.max() + 1 < len(units) else {}
    distributions = [
        _distribution(column, _design_effect(clustered[column.name], units) if clustered else 1) for column in columns
    ]
    hashes = np.sort(row_hashes(columns))
    distinct = hashes[np.diff(hashes, prepend=-1) > 0]
    sketch = distinct[:SKETCH_ROWS] if len(distinct) >= (1 - _MOST_EQUAL) * len(table) else distinct[:0]
    return Profile(rows=len(table), columns=tuple(distributions), sketch=sketch.tolist())


def row_hashes(columns: Sequence[Column]) -> np.ndarray:
    """48 bits a row, which JSON holds exactly."""
    return (group_keys(columns) >> np.uint64(16)).astype(np.int64)


def _distribution(column: Column, design_effect: float) -> ColumnProfile:
    shared = {"name": column.name, "missing": int(column.missing.sum()), "design_effect": design_effect}
    if column.kind != "numeric":
        counts = column.counts()
        kept = np.argsort(-counts, kind="stable")[: min(_MOST_LEVELS, np.count_nonzero(counts))]
        levels = [column.levels[code] for code in kept]
        complete = len(kept) == np.count_nonzero(counts)
        return ColumnProfile(**shared, levels=levels, counts=counts[kept].tolist(), all_levels=complete)
    values = np.sort(column.values[~column.missing])
    cuts = np.unique(values[(_QUANTILES * len(values)).astype(int)])
    counts = np.searchsorted(values, cuts, "right")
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
