"""Which columns have shifted since an earlier table, by more than chance and by enough to matter.

D is the largest change in a share of rows: at or below one of the earlier cuts (Kolmogorov and Smirnov's distance), at
one level, or missing. Tables of m and n rows with c in common give a share's change the variance
p(1 − p)(1/m + 1/n − 2c/mn). Counting the common rows is what lets a few appended rows show that they differ.
"""

import math
from dataclasses import dataclass

import numpy as np

from reporter.analyses.drift.renames import shares_now, shares_then
from reporter.analyses.drift.sketch import overlap
from reporter.results.changes import ColumnProfile, LevelChange, Profile, Shift
from reporter.stats.shift import least_shift
from reporter.tables.table import Column, Table

# The chance, over all columns together, of calling one shifted when none is.
FALSE_ALARM = 0.02
# The least D among the rows that differ between the tables (about a quarter of a standard deviation), and overall.
SMALLEST_SHIFT = 0.1
SMALLEST_OVERALL = 0.02
# A level that is new or gone matters if it holds this share of rows, and the other table should have had this many.
SMALLEST_LEVEL = 0.01
SURPRISING_ROWS = 8
_LEVELS_LISTED = 8


@dataclass(frozen=True)
class Drift:
    """`compared` counts the columns tested, and `common` estimates the rows in both tables."""

    shifts: list[Shift]
    levels: list[LevelChange]
    compared: int
    common: int | None


def find_drift(before: Profile, table: Table, fewest: int) -> Drift:
    """No level of under `fewest` rows is named."""
    columns = {column.name: column for column in table.columns}
    pairs = [
        (old, new)
        for old in before.columns
        if (new := columns.get(old.name)) and new.kind != "date" and (new.kind == "numeric") == bool(old.cuts)
    ]
    comparable = before.sums and len(pairs) == len(before.columns)
    shared = overlap(before.sums, before.rows, [new for _, new in pairs]) if comparable else None
    shifts, levels = [], []
    for old, new in pairs:
        test = _Test(before.rows, len(table), shared.at_least if shared else 0, old.design_effect, 2 * len(pairs))
        shifts += _missing_shift(old, new, test) + (_number_shift if old.cuts else _level_shift)(old, new, test)
        levels += _level_changes(old, new, before.rows, fewest) if old.levels else []
    return Drift(
        sorted(shifts, key=lambda shift: -shift.distance), levels, len(pairs), shared.common if shared else None
    )


@dataclass(frozen=True)
class _Test:
    """Tables of `m` and `n` rows with `common` in both. `tests` is how many share the chance of a false alarm."""

    m: int
    n: int
    common: float
    design_effect: float
    tests: int

    def passes(self, distance: float, present: float = 1, looks: int = 1) -> bool:
        """`present` is the share of rows that the distance was measured on, and `looks` counts the shares tried."""
        differing = 1 - self.common / max(self.m, self.n)
        if distance < max(SMALLEST_OVERALL, SMALLEST_SHIFT * differing):
            return False
        return distance > least_shift(
            self.m, self.n, FALSE_ALARM / looks / self.tests, self.common, self.design_effect / present
        )


def _missing_shift(old: ColumnProfile, new: Column, test: _Test) -> list[Shift]:
    before, after = old.missing / test.m, float(new.missing.mean())
    shift = Shift(name=old.name, measure="missing", before=before, after=after, distance=abs(after - before))
    return [shift] if test.passes(shift.distance) else []


def _present(old: ColumnProfile, new: Column, test: _Test) -> float:
    return min(1 - old.missing / test.m, 1 - float(new.missing.mean()))


def _number_shift(old: ColumnProfile, new: Column, test: _Test) -> list[Shift]:
    """A shift is told by the mean or the spread where one of them shows it, and otherwise by the share below a cut."""
    values = new.values[~new.missing]
    if not len(values) or old.mean is None or old.sd is None:
        return []
    before = shares_then(old, test.m)
    after = shares_now(old, new)
    at = int(np.abs(after - before).argmax())
    distance = float(abs(after[at] - before[at]))
    if not test.passes(distance, _present(old, new, test)):
        return []
    shared = {"name": old.name, "distance": distance}
    mean, sd = float(values.mean()), float(values.std())
    if (mean - old.mean) * np.sign(before[at] - after[at]) > distance * old.sd:
        return [Shift(**shared, measure="mean", before=old.mean, after=mean)]
    if abs(sd - old.sd) > 2 * distance * old.sd:
        return [Shift(**shared, measure="spread", before=old.sd, after=sd)]
    return [Shift(**shared, measure="cut", before=before[at], after=after[at], cut=old.cuts[at])]


def _level_shift(old: ColumnProfile, new: Column, test: _Test) -> list[Shift]:
    if new.missing.all() or not old.levels:
        return []
    before = shares_then(old, test.m)
    after = shares_now(old, new)
    at = int(np.abs(after - before).round(12).argmax())
    distance = float(abs(after[at] - before[at]))
    if not test.passes(distance, _present(old, new, test), min(len(old.levels) - 1, 10) or 1):
        return []
    level = old.levels[at]
    return [Shift(name=old.name, measure="level", before=before[at], after=after[at], level=level, distance=distance)]


def _level_changes(old: ColumnProfile, new: Column, rows_before: int, fewest: int) -> list[LevelChange]:
    before = dict(zip(old.levels, old.counts, strict=True))
    after = {level: rows for level, rows in zip(new.levels, new.counts().tolist(), strict=True) if rows}
    rows_after = len(new.values)
    sides = [("gone", before, after, rows_before, rows_after)]
    if old.all_levels:
        # The profile lists no rare level, so one that has only just ceased to be rare may not be new.
        least = fewest if sum(old.counts) + old.missing == rows_before else 3 * fewest
        sides.insert(
            0, ("new", {level: rows for level, rows in after.items() if rows >= least}, before, rows_after, rows_before)
        )
    changes = []
    for change, having, lacking, rows, other_rows in sides:
        if levels := sorted(having.keys() - lacking.keys(), key=lambda level: (-having[level], level)):
            share = having[levels[0]] / rows
            expected = share * min(rows, other_rows) / old.design_effect
            changes.append(
                LevelChange(
                    name=old.name,
                    change=change,
                    levels=levels[:_LEVELS_LISTED],
                    count=len(levels),
                    rows=sum(having[level] for level in levels),
                    material=share >= SMALLEST_LEVEL and expected >= SURPRISING_ROWS + math.log(len(having)),
                )
            )
    return changes
