"""Finding groups of rows that nobody named: a repeated identifier, or rows that share their site-level values."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from reporter.study.identity import group_keys
from reporter.study.related.autocorrelation import (
    Autocorrelation,
    intraclass_correlation,
    means_by,
    rank_scores,
    residuals,
)
from reporter.tables.table import Column
from reporter.tables.types.naming import QUANTITIES, TIMES, words

MIN_GROUPS = 8
# A column whose name does not say what it identifies needs this many values to be more than an ordinary factor.
MIN_UNNAMED_GROUPS = 20
LARGEST_UNNAMED_GROUP = 0.15
SMOOTH = 0.05
# The share of all pairs of individual and occasion that repeated measurements fill.
FULL_PANEL = 0.6
SCANNED_ROWS = 50_000
SCANNED_COLUMNS = 200
SCANNED_PAIRS = 2_000

ID_WORDS = frozenset({"id", "uuid", "guid", "identifier"})
LABEL_WORDS = ID_WORDS | {"no", "nr", "num", "number", "code", "key", "name", "ref"}
OCCASIONS = TIMES - {"year", "years", "yr"} | {"visit", "wave", "session", "timepoint", "occasion", "trial"}
SUBJECTS = frozenset(
    "account animal batch borehole catchment client cluster clinic company customer device donor employee family farm "  # noqa: SIM905
    "firm hospital household individual lake location machine member participant patient person player plot "
    "respondent school sensor site speaker station store student subj subject transect user watershed well "
    "mouse rat plant tree".split()
)
CATEGORIES = frozenset(
    "area brand breed category channel class color colour country county department district education gender "  # noqa: SIM905
    "grade industry level month occupation province region sector segment source species state status type year".split()
)


@dataclass(frozen=True, eq=False)
class Grouping:
    """`labels` numbers the groups from 0. `by_identifier` says that `columns` is one column that only names them."""

    columns: tuple[str, ...]
    labels: np.ndarray
    icc: Autocorrelation
    by_identifier: bool
    has_site_values: bool

    @property
    def count(self) -> int:
        return int(self.labels.max()) + 1

    def follows(self, times: np.ndarray) -> bool:
        """Whether the groups are just periods, as when rows share a day's weather or a month's prices."""
        known = ~np.isnan(times)
        labels = np.unique(self.labels[known], return_inverse=True)[1]
        return not self.by_identifier and intraclass_correlation(times[known, None], labels).correlation > 0.95


def find_grouping(columns: Sequence[Column], y: np.ndarray, insist: bool) -> Grouping | None:
    """The groups within which responses are most alike, or the widest groups that those are nested in.

    A column named as an identifier needs no evidence from the response `y`, nor does anything when the user `insist`s.
    """
    numbers = [column for column in columns if column.kind == "numeric"][:SCANNED_COLUMNS]
    found = [grouping for column in columns if (grouping := _by_identifier(column, numbers, y, insist))]
    found = found or list(_followed_over_time(columns, y))
    if not any(grouping.has_site_values for grouping in found):
        for shared in _shared_values(numbers):
            labels = group_labels(shared)
            icc = intraclass_correlation(y, labels)
            if _looks_grouped(labels, MIN_GROUPS) and (insist or icc.evident):
                found.append(Grouping(tuple(column.name for column in shared), labels, icc, False, True))
                break
    if not found:
        return None
    closest = max(found, key=lambda grouping: grouping.icc.correlation)
    wider = [g for g in found if g is closest or (g.icc.evident and _agreement(closest.labels, g.labels) > 0.95)]
    return min(wider, key=lambda grouping: (grouping.count, not grouping.by_identifier))


def _by_identifier(column: Column, numbers: Sequence[Column], y: np.ndarray, insist: bool) -> Grouping | None:
    needed = _groups_needed(column)
    is_label = column.kind in ("categorical", "text") and len(column.levels) >= MIN_UNNAMED_GROUPS
    if needed is None and (not is_label or CATEGORIES.intersection(words(column.name))):
        return None
    labels = group_labels([column])
    sizes = np.bincount(labels)
    if len(np.unique(labels[~column.missing])) < (needed or MIN_UNNAMED_GROUPS) or np.mean(sizes[labels] > 1) < 0.1:
        return None
    site_values = any(_describes_groups(other, labels) for other in numbers if other is not column)
    icc = intraclass_correlation(y, labels)
    if needed or (_looks_grouped(labels, MIN_UNNAMED_GROUPS) and (insist or (site_values and icc.evident))):
        return Grouping((column.name,), labels, icc, True, site_values)
    return None


def _followed_over_time(columns: Sequence[Column], y: np.ndarray) -> Iterator[Grouping]:
    """Whatever it is called, a column names individuals if each of its many values is seen once on each occasion."""
    visits = [c for c in columns if c.kind != "date" and OCCASIONS.intersection(words(c.name)[-1:])]
    for column in columns[:SCANNED_COLUMNS] if visits else ():
        is_whole = column.kind != "date" and not (column.values[:1000] % 1 > 0).any()
        if not is_whole or (CATEGORIES | QUANTITIES | OCCASIONS).intersection(words(column.name)):
            continue
        labels = group_labels([column])
        if not _looks_grouped(labels, MIN_UNNAMED_GROUPS):
            continue
        # A setting that was varied moves the response smoothly, and an individual's number does not.
        if (
            column.kind == "numeric"
            and _roughness(column, replace(column, values=means_by(labels, y)[labels, 0])) < 0.5
        ):
            continue
        for visit in visits[:3]:
            occasions, cells = (int(group_labels(keys).max()) + 1 for keys in ([visit], [column, visit]))
            if cells == len(y) >= FULL_PANEL * occasions * (labels.max() + 1):
                yield Grouping((column.name,), labels, intraclass_correlation(y, labels), True, False)
                break


def _groups_needed(column: Column) -> int | None:
    """How many values make this column an identifier, going by its name; None if its name is not an identifier's."""
    parts = words(column.name)
    if parts[-1].endswith("id") and parts[-1][:-2] in SUBJECTS:
        parts[-1:] = [parts[-1][:-2], "id"]
    stem = [word for word in parts if word not in LABEL_WORDS]
    is_id = bool(ID_WORDS.intersection(parts))
    if column.kind == "date" or (column.kind == "numeric" and (column.values[:1000] % 1 > 0).any()):
        return None
    if stem and stem[-1] in SUBJECTS and (len(stem) == 1 or is_id or column.kind != "numeric"):
        return MIN_GROUPS
    return MIN_UNNAMED_GROUPS if is_id and not CATEGORIES.intersection(stem) else None


def group_labels(columns: Sequence[Column]) -> np.ndarray:
    """Group numbers from 0. A row with no value in any of the columns is a group of its own."""
    keys = group_keys(columns)
    alone = np.flatnonzero(np.logical_and.reduce([column.missing for column in columns]))
    keys[alone] = alone
    return np.unique(keys, return_inverse=True)[1]


def _looks_grouped(labels: np.ndarray, needed: int) -> bool:
    """Most rows have company, and no group is so large that it is really a category."""
    sizes = np.bincount(labels)
    in_company = sizes[sizes > 1]
    return (
        len(in_company) >= needed
        and in_company.sum() > len(labels) / 2
        and (sizes.max() <= LARGEST_UNNAMED_GROUP * len(labels))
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


def _describes_groups(column: Column, labels: np.ndarray) -> bool:
    """The column is constant within groups and has enough values to tell groups apart."""
    return _chance_agreement(column.values) <= LARGEST_UNNAMED_GROUP and _agreement(labels, column.values) > 0.9


def _shared_values(numbers: Sequence[Column]) -> Iterator[list[Column]]:
    """Sets of unrelated measurements that repeat together, as a site's elevation and clay do over its visits.

    A set starts from two columns that agree together far more often than chance. Either one fixes the other, or, where
    rounding makes sites share values, the two together fix a third.
    """
    varied = [(c, chance) for c in numbers if (chance := _chance_agreement(c.values)) <= LARGEST_UNNAMED_GROUP]
    seeds = []
    for column, _ in varied:
        first, second = _pairs(column.values)
        for other, chance in varied if len(first) >= MIN_GROUPS else ():
            agreed = int((other.values[first] == other.values[second]).sum())
            if other is not column and agreed >= max(MIN_GROUPS, 3 * chance * len(first)):
                seeds.append((agreed / len(first), column, other))
    seeds.sort(key=lambda seed: -seed[0])
    rough = (seed for seed in seeds[:SCANNED_COLUMNS] if _roughness(*seed[1:]) > (SMOOTH if seed[0] > 0.9 else 0.3))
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
    return min(left) > (0.1 if exact else 0.5) and all(_roughness(*pair) > SMOOTH for pair in combinations(columns, 2))


def _roughness(first: Column, second: Column) -> float:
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
