"""The signatures of a broken export in the new rows: lost rows, other units, flipped signs, gaps and copies.

A column's size in a stretch is its geometric mean, so a change of units is a shift whatever the spread. What is
expected of it, and of the number of rows, comes from the same test as finds what moved.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from reporter.analyses.drift.arrivals import Stretches
from reporter.analyses.drift.shifts import SURPRISING_ROWS
from reporter.results.changes import Fault
from reporter.stats import intervention
from reporter.study.identity import group_keys
from reporter.tables.table import Column
from reporter.tables.types.naming import tokens

RECENT = 3
# The chance of a false alarm that each test is allowed, over all the columns and stretches that it looks at.
FALSE_ALARM = 0.004
# Ratios to the expected size: of other units, of units that need no test, and of rows lost from an uneven or a steady
# count.
UNITS, EVIDENT_UNITS = 6, 60
FALL, STEADY_FALL = 0.75, 0.85


def _departures(
    logs: np.ndarray, stretches: Stretches, looked_at: np.ndarray, noise: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """For each new stretch, the log of its size over the expected one and the p-value, if it is `looked_at`."""
    first = stretches.first_new
    sizes, p_values = np.zeros(len(logs) - first), np.ones(len(logs) - first)
    for k in np.flatnonzero(looked_at):
        known = np.concatenate([logs[:first], np.full(k, np.nan), logs[first + k : first + k + 1]])
        shape = intervention.step(len(known), first)[None]
        found = intervention.departure(known, shape, stretches.season, noise, noise is not None)
        sizes[k], p_values[k] = found.size[0], found.p_value[0]
    return sizes, p_values * len(sizes)


def _fault(kind: str, stretches: Stretches, marked: np.ndarray, **fields: object) -> Fault:
    at = stretches.first_new + np.flatnonzero(marked)
    return Fault.model_validate(
        {"kind": kind, "period": stretches.period(at[0], at[-1]), "in_new_rows": True, **fields}
    )


def row_faults(stretches: Stretches, timed: bool) -> Iterator[Fault]:
    """A period that is missing, or has far too few or too many rows. `timed` rows may end in the middle of a day."""
    counts, first = stretches.totals(), stretches.first_new
    usual = counts[max(0, first - 12) : first]
    if len(usual) < 2 or not usual.all():
        return
    steady = np.median(np.abs(np.diff(usual))) == 0
    if (skipped := counts[first:] == 0).any() and (steady or usual.min() >= SURPRISING_ROWS):
        yield _fault("period_missing", stretches, skipped & (np.cumsum(np.diff(skipped, prepend=0) == 1) == 1))
    expected = np.full(len(skipped), np.median(usual[-RECENT:]))
    short = ~skipped & (counts[first:] < STEADY_FALL * expected) & (counts[first:] < expected - 1.4 * usual.std())
    if not steady:
        logs, noise = np.log(np.where(counts, counts, np.nan)), np.full(len(counts), 1 / np.median(usual))
        sizes, p_values = _departures(logs, stretches, ~skipped & (counts[first:] < FALL * usual.max()), noise)
        expected, short = counts[first:] / np.exp(sizes), (sizes < np.log(FALL)) & (p_values < 2 * FALSE_ALARM)
    short &= expected - counts[first:] >= 1.5
    short[-1] &= not (timed and stretches.spans is not None and stretches.spans[-1, 0] == stretches.spans[-1, 1])
    if short.any():
        yield _fault(
            "few_rows", stretches, short, rows=counts[first:][short].sum(), expected=round(expected[short].sum())
        )


def unit_faults(stretches: Stretches, numbers: Sequence[Column], settled: bool) -> Iterator[Fault]:
    """A size that is far from the expected one, and outside nearly all earlier ones.

    Unless earlier rows have stayed as they were (`settled`), values such as tenure or spending to date are small in new
    rows by nature, and a quantity that crosses zero has no usual size: there only an evident departure counts.
    """
    first = stretches.first_new
    for column in numbers:
        filled = np.abs(column.values) > 0
        rows = stretches.totals(filled)
        logs = stretches.totals(np.log(np.abs(np.where(filled, column.values, 1)))) / np.where(rows, rows, np.nan)
        if not len(earlier := logs[:first][rows[:first] > 0]):
            continue
        low, high = np.quantile(earlier, [0.05, 0.95])
        beyond = np.nan_to_num(np.maximum(low - logs[first:], logs[first:] - high))
        plain = np.nan_to_num(logs[first:] - np.median(earlier[-RECENT:]))
        least = np.log(UNITS if settled and np.nanmin(column.values) >= 0 else EVIDENT_UNITS)
        sizes, p_values = _departures(logs, stretches, (beyond > 0.1) & (np.abs(plain) > least / 2))
        tested = (np.abs(sizes) > least) & (p_values * len(numbers) < 2 * FALSE_ALARM)
        if (odd := tested | ((np.abs(plain) > np.log(EVIDENT_UNITS)) & (beyond > np.log(UNITS) + high - low))).any():
            yield _fault("units", stretches, odd, columns=[column.name], **_size(np.where(sizes, sizes, plain)[odd]))


def sign_faults(stretches: Stretches, numbers: Sequence[Column]) -> Iterator[Fault]:
    """A column that always had one sign has the other, at much the same size. A slide through zero is no such thing."""
    first, of_row = stretches.first_new, stretches.of_row
    for column in numbers:
        sign = np.sign(np.nansum(np.sign(column.values[(of_row >= 0) & (of_row < first)])))
        usual, other = (stretches.totals(side * column.values > 0) for side in (sign, -sign))
        sizes = stretches.totals(np.abs(np.nan_to_num(column.values))) / np.maximum(usual + other, 1)
        rare = (other[:first].sum() + 0.5) / (usual[:first].sum() + other[:first].sum() + 1)
        odd = (other[first:] > 4 * usual[first:]) & (other[first:] * np.log(rare) < np.log(10 * FALSE_ALARM))
        odd &= sizes[first:] > np.median(sizes[:first][-12:]) / 2
        if rare < 0.2 and odd.any() and (other[:first] <= usual[:first]).all():
            yield _fault("signs", stretches, odd, columns=[column.name])


def _size(logs: np.ndarray) -> dict[str, float]:
    return ratio_and_power(float(np.exp(logs[np.argsort(logs)[len(logs) // 2]])))


def ratio_and_power(ratio: float) -> dict[str, float]:
    """A fault's `ratio` and, if that is near a power of ten, its `power`."""
    power = round(np.log10(ratio))
    return {"ratio": ratio} | ({"power": power} if 0 < abs(power) < 10 and abs(np.log10(ratio) - power) < 0.2 else {})


def gap_faults(stretches: Stretches, columns: Sequence[Column]) -> Iterator[Fault]:
    """A column that was always filled, and is now mostly empty or zero."""
    counts, first = stretches.totals(), stretches.first_new
    for column in columns:
        marks = {"emptied": column.missing} | ({"zeroed": column.values == 0} if column.kind == "numeric" else {})
        for kind, mark in marks.items():
            marked = stretches.totals(mark)
            shares = marked / np.maximum(counts, 1)
            usual = (marked[:first].sum() + 0.5) / (counts[:first].sum() + 1)
            unlikely = marked[first:] * np.log(usual) < np.log(5 * FALSE_ALARM)
            odd = (shares[first:] >= 0.5 + np.quantile(shares[:first], 0.95)) & unlikely
            if odd.any():
                share = marked[first:][odd].sum() / counts[first:][odd].sum()
                yield _fault(kind, stretches, odd, columns=[column.name], ratio=share)


def level_faults(stretches: Stretches, factors: Sequence[Column], fewest: int) -> Iterator[Fault]:
    """A level that every earlier stretch had and the latest lacks, and the unseen level that has its share of rows."""
    first, count = stretches.first_new, stretches.count
    for column in (column for column in factors if len(column.levels) * count <= 2_000_000):
        rows = (stretches.of_row >= 0) & ~column.missing
        cells = stretches.of_row[rows] * len(column.levels) + column.values[rows]
        table = np.bincount(cells, minlength=count * len(column.levels)).reshape(count, -1)
        past = table[:first][table[:first].any(axis=1)][-24:]
        if len(past) < 2 or not table[-1].any():
            continue
        expected = past[-RECENT:].sum(axis=0) / past[-RECENT:].sum() * table[-1].sum()
        gone = np.flatnonzero(((past > 0).mean(axis=0) >= 0.9) & (past[-1] > 0) & (table[-1] == 0))
        unseen = np.flatnonzero(~table[:first].any(axis=0) & (table[-1] > 0))
        if not len(gone):
            continue
        old = gone[expected[gone].argmax()]
        since = np.cumsum(table[first:, old][::-1])[::-1] == 0
        # One shop may close as another opens. Several at once, or a respelling, is a renaming.
        pair = _successor(column, gone, unseen, expected, table[-1], fewest)
        if pair is not None:
            old, new = pair
            named = {"old": column.levels[old]} | ({"new": column.levels[new]} if table[:, new].sum() >= fewest else {})
            shown = named if table[:, old].sum() >= fewest else {}
            yield _fault("level_renamed", stretches, since, columns=[column.name], **shown)
        elif expected[old] >= SURPRISING_ROWS + np.log(len(column.levels)):
            yield _fault("level_lost", stretches, since, columns=[column.name], old=column.levels[old])


def _successor(
    column: Column, gone: np.ndarray, unseen: np.ndarray, expected: np.ndarray, latest: np.ndarray, fewest: int
) -> tuple[int, int] | None:
    spellings = {_bare(column.levels[new]): new for new in unseen}
    for old in gone:
        if (new := spellings.get(_bare(column.levels[old]))) is not None:
            return old, new
    lost, gained = expected[gone].sum(), latest[unseen].sum()
    if min(lost, gained) < max(fewest - 0.5, 0.03 * latest.sum()) or abs(lost - gained) > 0.2 * lost + 3 * lost**0.5:
        return None
    old = gone[expected[gone].argmax()]
    return old, unseen[np.abs(latest[unseen] - expected[old]).argmin()]


def _bare(level: str) -> tuple[str, ...]:
    return tuple(token.lstrip("0") for token in tokens(level))


def copy_faults(stretches: Stretches, numbers: Sequence[Column]) -> Iterator[Fault]:
    """A new stretch whose measurements are all those of earlier rows, in a table where that never happens."""
    order = np.argsort(stretches.of_row, kind="stable")
    seen = np.ones(len(order), bool)
    seen[order[np.unique(group_keys(numbers)[order], return_index=True)[1]]] = False
    counts, first = stretches.totals(), stretches.first_new
    copies = stretches.totals(seen)
    usual = (copies[:first].sum() + 0.5) / (counts[:first].sum() + 1)
    stale = (copies[first:] >= 0.9 * counts[first:]) & (copies[first:] * np.log(usual) < np.log(FALSE_ALARM))
    if usual < 0.05 and stale.any():
        yield _fault("copied", stretches, stale)
