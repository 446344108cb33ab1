"""Columns that have only changed their name, so that two runs can be compared as if they had not."""

from collections.abc import Mapping

import numpy as np

from reporter.results.base import Part
from reporter.results.changes import ColumnProfile
from reporter.results.result import Result
from reporter.tables.table import Column, Table
from reporter.tables.types.naming import tokens

# The largest difference in a share of rows between one column's two profiles, beyond what the new rows account for.
ALIKE = 0.1


def find_renames(before: Result, table: Table) -> dict[str, str]:
    """Each vanished name with its successor: a new column of its kind, in the same words or with like values."""
    known, present = {record.name for record in before.data.columns}, {column.name for column in table.columns}
    added = [column for column in table.columns if column.name not in known]
    profiles = {old.name: old for old in before.profile.columns} if before.profile else {}
    pairs = []
    for position, record in enumerate(before.data.columns):
        for column in (c for c in added if c.kind == record.kind_in_file) if record.name not in present else ():
            in_place = position < len(table.columns) and table.columns[position] is column
            if "".join(tokens(column.name)) == "".join(tokens(record.name)):
                distance = -1.0
            elif record.name in profiles:
                distance = _distance(profiles[record.name], before.data.rows_read, column) - 0.03 * in_place
            else:
                distance = 0 if in_place else 1
            pairs.append((distance, record.name, column.name))
    renames: dict[str, str] = {}
    for distance, old, new in sorted(pairs):
        if distance <= ALIKE and old not in renames and new not in renames.values():
            renames[old] = new
    return renames


def _distance(old: ColumnProfile, rows: int, column: Column) -> float:
    if column.missing.all() or not old.counts:
        return 1
    return float(np.abs(shares_now(old, column) - shares_then(old, rows)).max())


def shares_then(old: ColumnProfile, rows: int) -> np.ndarray:
    """What `shares_now` was in the earlier table of so many `rows`."""
    return np.array(old.counts) / (rows - old.missing)


def shares_now(old: ColumnProfile, column: Column) -> np.ndarray:
    """The share of a column's values at or below each earlier cut, or at each earlier level."""
    if old.cuts:
        values = np.sort(column.values[~column.missing])
        # A table saved in another format may differ in the last digits, which must not move tied values across a cut.
        return np.searchsorted(values, np.array(old.cuts) + 1e-6 * (old.sd or 0), "right") / len(values)
    counts = dict(zip(column.levels, column.counts().tolist(), strict=True))
    return np.array([counts.get(level, 0) for level in old.levels]) / sum(counts.values())


def under_new_names(before: Result, renames: Mapping[str, str]) -> Result:
    """The earlier result with the new names in the parts that runs are compared by."""
    if not renames:
        return before

    def renamed(part: object) -> object:
        if isinstance(part, tuple):
            return tuple(map(renamed, part))
        if not isinstance(part, Part):
            return part
        fields = {key: renamed(value) for key, value in part}
        fields |= {key: renames.get(value, value) for key, value in part if key in ("name", "variable")}
        names = getattr(part, "columns", ())
        if names and isinstance(names[0], str):
            fields["columns"] = tuple(renames.get(name, name) for name in names)
        return part.model_copy(update=fields)

    parts = ("data", "profile", "drivers", "explanation", "associations")
    return before.model_copy(update={name: renamed(getattr(before, name)) for name in parts})
