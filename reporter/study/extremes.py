"""Wild values: a few that lie far beyond all the others, as a slip of the decimal point leaves them.

The gap below the k largest values is held against those further in. In a Pareto tail, the heaviest that is common,
the scaled spacings i (log x₍ᵢ₎ − log x₍ᵢ₊₁₎) are independent and exponential (their mean is Hill's estimator), so
one spacing over the mean of m others follows F(2, 2m). A long tail has wide gaps all along, and is left alone.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from pydantic import JsonValue

from reporter.results.findings import Finding
from reporter.settings import Modelling
from reporter.stats.descriptive import mid_ranks, skewness
from reporter.study.leaks.single import correlation
from reporter.study.related.autocorrelation import rank_scores
from reporter.tables.table import Column, Table

FEWEST_ROWS = 15
MOST_WILD = 10
ROWS_PER_WILD = 30
# A wild value is at least this many times as far from the median as any ordinary one,
FARTHER = 4
# and holds this share of the column's sum of squares: below that, it changes nothing.
SHARE_OF_SQUARES = 0.02
CHANCE = 0.001
TAIL = 30
SCANNED_ROWS = 5000
SCANNED_COLUMNS = 100
MOST_NAMED = 20


@dataclass(frozen=True, eq=False)
class Wild:
    """`rows` are positions in the column. `power` is the power of ten by which all exceed the median, if any."""

    column: str
    rows: np.ndarray
    high: bool
    power: int | None


def without_wild(
    table: Table, names: Sequence[str], settings: Modelling, role: Literal["response", "predictor"]
) -> tuple[Table, tuple[Finding, ...]]:
    """The table with the wild values of these columns made missing, and the finding that names their rows."""
    found = _search(table, names, settings)
    columns = {column.name: column for column in table.columns}
    for wild in found:
        values = columns[wild.column].values.copy()
        values[wild.rows] = np.nan
        columns[wild.column] = replace(columns[wild.column], values=values)
    return replace(table, columns=tuple(columns.values())), _findings(found, table, role)


def _search(table: Table, names: Collection[str], settings: Modelling) -> list[Wild]:
    if settings.is_workshop:
        return []
    kept = {table.column(name, "--keep").name for name in settings.keep}
    found = []
    for column in (table.column(name) for name in names if name not in kept):
        for sign, rows, chance in _far_out(column.values) if column.kind == "numeric" else ():
            others = [other for other in table.columns if other is not column][:SCANNED_COLUMNS]
            unlikely = chance < CHANCE or (sign > 0 and _unexplained(column, rows, others))
            if unlikely and not any(_bears_out(other, column, rows, sign) for other in others):
                found.append(Wild(column.name, np.sort(rows), sign > 0, _power(column.values, rows)))
    return found


def _far_out(values: np.ndarray) -> Iterator[tuple[int, np.ndarray, float]]:
    """For each end with a wide gap: its sign, the rows beyond the gap, and the chance of such a gap in a long tail."""
    present = np.flatnonzero(~np.isnan(values))
    if len(present) < FEWEST_ROWS:
        return
    seen = values[present]
    centred = seen - np.median(seen[:: len(seen) // SCANNED_ROWS + 1])
    # Only shares matter here, and the values themselves may be too large to square.
    centred = centred / (np.abs(centred).max() or 1)
    squares = centred @ centred
    most = min(max(len(seen) // ROWS_PER_WILD, 1), MOST_WILD)
    for sign in (1, -1):
        if (sign * centred).max() ** 2 <= SHARE_OF_SQUARES * squares / most:
            continue
        order = np.argsort(-sign * centred)
        distances = sign * centred[order]
        gaps = [k for k in range(1, most + 1) if distances[k - 1] >= FARTHER * max(distances[k], -distances[-1 - most])]
        if gaps and (distances[: gaps[-1]] ** 2).sum() >= SHARE_OF_SQUARES * squares:
            chances = {k: _chance_of_gap(sign * seen[order], k) for k in gaps}
            k = max((k for k in gaps if chances[k] < CHANCE), default=gaps[-1])
            yield sign, present[order[:k]], chances[k]


def _chance_of_gap(descending: np.ndarray, k: int) -> float:
    """The chance of the gap after the k largest. Ties lengthen the tail, until it holds five different values."""
    rest = descending[k:]
    steps = np.flatnonzero(np.diff(rest))
    origin = min(0.0, np.quantile(rest, 0.02)) if rest[0] > 0 else np.quantile(rest, 0.02)
    if len(steps) < 4:
        return 1
    m = min(max(min(TAIL, len(rest) // 2), steps[3] + 1), np.count_nonzero(rest > origin) - 1)
    if m < 4:
        return 1
    spacings = -np.diff(np.log(descending[: k + m + 1] - origin)) * np.arange(1, k + m + 1)
    total = spacings[k:].sum()
    return float(k * (1 + spacings[k - 1] / total) ** -min(m, TAIL)) if total else 1


def _unexplained(column: Column, rows: np.ndarray, others: Sequence[Column]) -> bool:
    """In a skewed column a slip can pass for the tail, but not once the other columns have had their say.

    The rows must be out by a factor of 20 and by 6 standard deviations, in a regression of the logarithm on the
    other rows, whose residuals must have no long upper tail of their own.
    """
    ordinary = np.setdiff1d(np.flatnonzero(column.values > 0), rows)
    some = np.concatenate([rows, ordinary[:: len(ordinary) // SCANNED_ROWS + 1]])
    if len(ordinary) < FEWEST_ROWS or (column.values[rows] <= 0).any():
        return False
    terms = [rank_scores(other.take(some)) for other in others if other.kind != "text"]
    x = np.column_stack([np.ones(len(some)), *terms])[:, : len(some) // 5]
    logs, count = np.log(column.values[some]), len(rows)
    left = logs - x @ np.linalg.lstsq(x[count:], logs[count:])[0]
    far = left[:count].min() > max(np.log(20), 6 * left[count:].std(ddof=x.shape[1]))
    return bool(far and (not np.ptp(left[count:]) or skewness(left[count:]) < 0.75))


def _bears_out(other: Column, column: Column, rows: np.ndarray, sign: int) -> bool:
    """Whether the rows are giants and not slips: far out in a related column too, or the whole of one level."""
    if other.kind != "numeric":
        level = other.values == other.values[rows[0]]
        return len(rows) > 2 and other.kind != "date" and level[rows].all() and level.sum() <= 2 * len(rows)
    both = np.flatnonzero(~(other.missing | column.missing))
    if other.missing[rows].any() or len(both) < FEWEST_ROWS:
        return False
    some = both[:: len(both) // SCANNED_ROWS + 1]
    rho = correlation(mid_ranks(other.values[some]), mid_ranks(column.values[some]))
    distances = sign * np.sign(rho) * (other.values - np.median(other.values[some]))
    return abs(rho) >= 0.4 and distances[rows].min() > 1.5 * np.nanmax(np.delete(distances, rows))


def _power(values: np.ndarray, rows: np.ndarray) -> int | None:
    median = np.nanmedian(values)
    if not (median * values[rows] > 0).all():
        return None
    logs = np.log10(values[rows] / median)
    power = round(logs.mean())
    return power if 0 < power <= 6 and np.abs(logs - power).max() < 0.4 else None


def _findings(found: Sequence[Wild], table: Table, role: str) -> tuple[Finding, ...]:
    """Rows are given by their number in the file. No value is stored."""
    if not found:
        return ()
    each: list[JsonValue] = [
        {"column": w.column, "rows": table.row_numbers[w.rows].tolist(), "high": w.high, "power": w.power}
        for w in found[:MOST_NAMED]
    ]
    rows = np.unique(np.concatenate([table.row_numbers[wild.rows] for wild in found[:MOST_NAMED]])).tolist()
    values = {"role": role, "rows": rows, "count": sum(len(wild.rows) for wild in found), "each": each}
    columns = tuple(dict.fromkeys(wild.column for wild in found))
    return (Finding(code="extreme_value", severity="critical", columns=columns, values=values),)
