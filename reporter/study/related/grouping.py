"""Groups of rows: those with one label, and those that share their site-level values where no column names the site."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from reporter.study.identity import group_keys
from reporter.study.related.autocorrelation import Autocorrelation, intraclass_correlation, rank_scores, residuals
from reporter.study.related.units import Stratum, UnitColumn
from reporter.tables.table import Column

MIN_GROUPS = 8
LARGEST_GROUP = 0.15
SMOOTH = 0.05
SCANNED_ROWS = 50_000
SCANNED_COLUMNS = 200
SCANNED_PAIRS = 2_000


@dataclass(frozen=True, eq=False)
class Grouping(Stratum):
    """`by_identifier` says that `columns` is one column that only names them."""

    icc: Autocorrelation
    by_identifier: bool
    has_site_values: bool

    def follows(self, times: np.ndarray) -> bool:
        """Whether the groups are just periods, as when rows share a day's weather or a month's prices."""
        known = ~np.isnan(times)
        labels = np.unique(self.labels[known], return_inverse=True)[1]
        return not self.by_identifier and intraclass_correlation(times[known, None], labels).correlation > 0.95


def find_grouping(
    units: Sequence[UnitColumn], measures: Sequence[Column], y: np.ndarray, insist: bool
) -> Grouping | None:
    """The groups within which responses are most alike, or the widest groups that those are nested in.

    Groups that only `measures` show need evidence from the response `y`, unless the user `insist`s. Whole numbers and
    round values repeat together in any table, so they show none.
    """
    numbers = [column for column in measures if column.kind == "numeric"][:SCANNED_COLUMNS]
    found = []
    for unit in units:
        site_values = any(describes_groups(other, unit.labels) for other in numbers if other.name != unit.name)
        found.append(Grouping((unit.name,), unit.labels, intraclass_correlation(y, unit.labels), True, site_values))
    if not found:
        for shared in _shared_values([column for column in numbers if _is_fine(column)]):
            labels = group_labels(shared)
            icc = intraclass_correlation(y, labels)
            if looks_grouped(labels, MIN_GROUPS) and (insist or icc.evident):
                return Grouping(tuple(column.name for column in shared), labels, icc, False, True)
        return None
    closest = max(found, key=lambda grouping: grouping.icc.correlation)
    wider = [g for g in found if g is closest or (g.icc.evident and _agreement(closest.labels, g.labels) > 0.95)]
    return min(wider, key=lambda grouping: grouping.count)


def _is_fine(column: Column) -> bool:
    """Whether it is a measurement with room for many more values than it takes."""
    values = np.unique(column.values[:SCANNED_ROWS][~column.missing[:SCANNED_ROWS]])
    return len(values) >= MIN_GROUPS and bool((values % 1).any() or np.ptp(values) > 3 * len(values))


def group_labels(columns: Sequence[Column]) -> np.ndarray:
    """Group numbers from 0. A row with no value in any of the columns is a group of its own."""
    keys = group_keys(columns)
    alone = np.flatnonzero(np.logical_and.reduce([column.missing for column in columns]))
    keys[alone] = alone
    return np.unique(keys, return_inverse=True)[1]


def looks_grouped(labels: np.ndarray, needed: int) -> bool:
    """Most rows have company, and no group is so large that it is really a category."""
    sizes = np.bincount(labels)
    in_company = sizes[sizes > 1]
    return (
        len(in_company) >= needed
        and in_company.sum() > len(labels) / 2
        and (sizes.max() <= LARGEST_GROUP * len(labels))
    )


def _pairs(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Positions of some pairs of rows with equal values, drawn without regard to the order of the rows."""
    rows = np.random.default_rng(0).permutation(len(values))[:SCANNED_ROWS]
    rows = rows[np.argsort(values[rows], kind="stable")]
    equal = np.flatnonzero(values[rows[1:]] == values[rows[:-1]])
    equal = equal[:: len(equal) // SCANNED_PAIRS + 1]
    return rows[equal], rows[equal + 1]


def _agreement(labels: np.ndarray, values: np.ndarray) -> float:
    """The share of pairs of rows in one group that have the same value."""
    first, second = (values[rows] for rows in _pairs(labels))
    known = ~(np.isnan(first) | np.isnan(second))
    return float(np.mean(first[known] == second[known])) if known.sum() >= MIN_GROUPS else 0


def _chance_agreement(values: np.ndarray) -> float:
    """The share of all pairs of rows that have the same value."""
    some = values[:: len(values) // SCANNED_ROWS + 1]
    counts = np.unique(some[~np.isnan(some)], return_counts=True)[1]
    return float(((counts / counts.sum()) ** 2).sum()) if len(counts) else 1


def describes_groups(column: Column, labels: np.ndarray) -> bool:
    """The column is constant within groups and has enough values to tell groups apart."""
    return _chance_agreement(column.values) <= LARGEST_GROUP and _agreement(labels, column.values) > 0.9


def _shared_values(numbers: Sequence[Column]) -> Iterator[list[Column]]:
    """Sets of unrelated measurements that repeat together, as a site's elevation and clay do over its visits.

    A set starts from two columns that agree together far more often than chance. Either one fixes the other, or, where
    rounding makes sites share values, the two together fix a third.
    """
    varied = [(c, chance) for c in numbers if (chance := _chance_agreement(c.values)) <= LARGEST_GROUP]
    seeds = []
    for column, _ in varied:
        first, second = _pairs(column.values)
        for other, chance in varied if len(first) >= MIN_GROUPS else ():
            agreed = np.count_nonzero(other.values[first] == other.values[second])
            if other is not column and agreed >= max(MIN_GROUPS, 3 * chance * len(first)):
                seeds.append((agreed / len(first), column, other))
    seeds.sort(key=lambda seed: -seed[0])
    rough = (seed for seed in seeds[:SCANNED_COLUMNS] if roughness(*seed[1:]) > (SMOOTH if seed[0] > 0.9 else 0.3))
    for _, (agreement, column, other) in zip(range(4), rough, strict=False):
        labels = group_labels([column, other])
        fixed = [(c, _agreement(labels, c.values)) for c, _ in varied if c not in (column, other)]
        if agreement > 0.9:
            further = [c for c, share in fixed if share > 0.9]
        else:
            further = [c for c, share in fixed if share > 0.5 and _are_apart((column, other, c), share > 0.9)]
        if agreement > 0.9 or further:
            yield [c for c, _ in varied if c in (column, other, *further)]


def _are_apart(columns: Sequence[Column], exact: bool) -> bool:
    """No column follows from the others, as a total does from its parts.

    Unless their agreement is `exact`, they must not even be so correlated that they could agree for that reason.
    """
    step = len(columns[0].values) // SCANNED_ROWS + 1
    ranks = np.hstack([rank_scores(column.take(np.arange(0, len(column.values), step))) for column in columns])
    left = [residuals(ranks[:, k], np.delete(ranks, k, axis=1)).var() / ranks[:, k].var() for k in range(len(columns))]
    return min(left) > (0.1 if exact else 0.5) and all(roughness(*pair) > SMOOTH for pair in combinations(columns, 2))


def roughness(first: Column, second: Column) -> float:
    """Near 0 when one column is a smooth function of the other, such as the same height in other units; 1 if unrelated.

    This is half von Neumann's ratio of one column in the order of the other, over their distinct pairs of values.
    """
    step = len(first.values) // SCANNED_ROWS + 1
    pairs = np.unique(first.values[::step] + 1j * second.values[::step])
    pairs = pairs[~np.isnan(pairs)]
    if len(pairs) < MIN_GROUPS:
        return 0
    pairs = np.random.default_rng(0).permutation(pairs)
    a, b = (np.unique(values, return_inverse=True)[1] for values in (pairs.real, pairs.imag))
    ratios = [np.mean(np.diff(v[np.argsort(u, kind="stable")]) ** 2) / (2 * v.var() or 1) for u, v in ((a, b), (b, a))]
    return float(min(ratios))
