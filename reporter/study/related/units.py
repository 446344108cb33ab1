"""Columns that name the units of a study, however few: tanks, blocks, pairs, sites."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from reporter.settings import Modelling
from reporter.study.related.grouping import (
    CATEGORIES,
    LABEL_WORDS,
    MIN_GROUPS,
    OCCASIONS,
    SCANNED_COLUMNS,
    SCANNED_ROWS,
    SUBJECTS,
    group_labels,
)
from reporter.tables.table import Column, Table
from reporter.tables.types.labelled import as_factor
from reporter.tables.types.naming import QUANTITIES, names_a_key, words

# With fewer, a factor that is constant within them has a single unit on one side.
MIN_CLUSTERS = 4

# What a study is carried out on or blocked by. Nobody asks which of them is highest.
EXPERIMENTAL = frozenset(
    "animal aquarium bench blk block brood cage chamber chick classroom colony coop dam enclosure flask flock "  # noqa: SIM905
    "greenhouse herd hive incubator litter mainplot mesocosm mouse nest paddock pair participant patient pen plate "
    "plot pond pot quadrat raceway rat rep replicate replication subj subject tank transect tray wholeplot "
    "assessor cow judge panelist person pig rater taster volunteer worker".split()
)
# Units that a reader may well want compared.
NAMED = SUBJECTS | frozenset(
    "branch center centre class field lab office outlet practice room shop teacher team unit village ward".split()  # noqa: SIM905
)
_NO_UNITS = CATEGORIES | QUANTITIES | OCCASIONS | {"stage", "phase", "treatment", "rating", "score", "weekday"}
_ROMAN = re.compile("X{0,2}(?:IX|IV|V?I{0,3})")


@dataclass(frozen=True, eq=False)
class UnitColumn:
    """`labels` numbers the units from 0. `nested` are the predictors that are constant within each.

    An `anonymous` column only tells units apart, and is never a finding itself. `sampled` units stand for others like
    them, which is what a prediction would be for.
    """

    name: str
    labels: np.ndarray
    nested: tuple[str, ...]
    anonymous: bool
    sampled: bool

    @property
    def count(self) -> int:
        return int(self.labels.max()) + 1


def find_units(columns: Sequence[Column], predictors: Sequence[Column]) -> list[UnitColumn]:
    """Blocks and pairs go by their names or numbering. Other units count when a predictor is constant within them."""
    found = (_as_units(column, predictors[:SCANNED_COLUMNS]) for column in columns if _could_name_units(column))
    return [units for units in found if units]


def with_unit_factors(table: Table, predictors: Collection[str], settings: Modelling) -> Table:
    """Numbers that only name units become levels, so that they get no slope. The workshop preset leaves them."""
    if "workshop" in settings.models:
        return table
    used = [column for column in table.columns if column.name in predictors]
    numbers = [column for column in used if column.kind == "numeric"]
    names = {units.name for units in find_units(numbers, used)}
    names |= {c.name for c in numbers if _noun(c) in NAMED and _could_name_units(c) and _numbers_many(c)}
    return replace(table, columns=tuple(as_factor(c) if c.name in names else c for c in table.columns))


def is_constant_within(column: Column, labels: np.ndarray) -> bool:
    """Whether no unit holds two different values. Gaps count for nothing."""
    values = column.numbers()
    known = ~np.isnan(values)
    values, labels = values[known], labels[known]
    one = np.empty(labels.max(initial=0) + 1)
    one[labels] = values
    return bool(len(values) and np.ptp(values) and (values == one[labels]).all())


def is_contiguous(labels: np.ndarray) -> bool:
    """Whether each unit's rows follow one another."""
    return bool(np.count_nonzero(np.diff(labels)) == labels.max())


def _noun(column: Column) -> str:
    """The last word that says what is named: tank for tank_id or "Tank no". A bare ID names subjects."""
    parts = words(column.name)
    stem = [word for word in parts if word not in LABEL_WORDS]
    if not stem:
        return "subject" if names_a_key(column.name) else ""
    counts = parts[0] in ("n", "no", "num", "number") or "per" in parts
    return "" if counts else stem[-1].removesuffix("id") if stem[-1][:-2] in EXPERIMENTAL | NAMED else stem[-1]


def _could_name_units(column: Column) -> bool:
    if column.kind == "numeric":
        head = column.values[:1000]
        return not ((head % 1 > 0) | (head < 0)).any() and (_is_named(column) or _counts_up_in_runs(column))
    return column.kind != "date" and (_is_named(column) or _is_numbered(column) or _is_roman(column))


def _is_named(column: Column) -> bool:
    return _noun(column) in EXPERIMENTAL | NAMED or names_a_key(column.name)


def _counts_up_in_runs(column: Column) -> bool:
    could = column.values[0] == 1 and _NO_UNITS.isdisjoint(words(column.name))
    return bool(could and np.isin(np.diff(column.values), (0, 1)).all())


def _is_numbered(column: Column) -> bool:
    """Levels such as T1, T2, T3: one stem and a number."""
    forms = {re.sub(r"\d+$", "#", level) for level in column.levels[:200]}
    return len(forms) == 1 and forms.pop().endswith("#") and _NO_UNITS.isdisjoint(words(column.name))


def _is_roman(column: Column) -> bool:
    return all(map(_ROMAN.fullmatch, column.levels)) and _NO_UNITS.isdisjoint(words(column.name))


def _is_even(sizes: np.ndarray) -> bool:
    """Units are of similar size, where the values of a count thin out."""
    return bool(sizes.max() <= 3 * np.quantile(sizes, 0.2, method="lower"))


def _numbers_many(column: Column) -> bool:
    sizes = np.unique(column.values[~column.missing], return_counts=True)[1]
    return bool(len(sizes) >= MIN_GROUPS and np.median(sizes) >= 3 and _is_even(sizes))


def _as_units(column: Column, predictors: Sequence[Column]) -> UnitColumn | None:
    if column.missing.mean() > 0.1:
        return None
    labels = group_labels([column])
    sizes = np.bincount(labels)
    count = len(np.unique(labels[~column.missing]))
    if count < 2 or np.mean(sizes[labels] > 1) < 0.5:
        return None
    # Rows that lack a label are units of one.
    even = _is_even(np.sort(sizes)[-count:])
    others = [other for other in predictors if other.name != column.name]
    some = np.arange(0, len(labels), len(labels) // SCANNED_ROWS + 1)
    nested = [
        other
        for other in others
        if count >= MIN_CLUSTERS
        and is_constant_within(other.take(some), labels[some])
        and is_constant_within(other, labels)
        and (_distinct(other) <= count * 2 / 3 or (other.kind == "numeric" and _is_named(column)))
    ]
    found = UnitColumn(column.name, labels, tuple(other.name for other in nested), anonymous=True, sampled=True)
    # Under a name such as "subject" or "rep", words are school subjects or people, and an uneven number is a count.
    if column.kind == "numeric":
        labelled = even or is_contiguous(labels) or names_a_key(column.name)
    else:
        labelled = _is_roman(column) or all(re.search(r"\d|\b\w{1,2}$", level) for level in column.levels[:200])
    if _noun(column) in EXPERIMENTAL and labelled and (count > 3 or _is_block(column, labels, others)):
        return found
    if _is_named(column):
        named = replace(found, anonymous=False, sampled=_noun(column) in SUBJECTS | EXPERIMENTAL or count < MIN_GROUPS)
        if nested:
            return named if labelled or column.kind != "numeric" or count > MIN_GROUPS else None
        return named if column.kind == "numeric" and count > 2 and _is_block(column, labels, others) else None
    if column.kind != "numeric" and _is_roman(column) and count > 2 and _is_block(column, labels, others):
        return found
    few = count < MIN_GROUPS or column.kind == "numeric"
    return replace(found, anonymous=few, sampled=few) if nested and even else None


def _distinct(column: Column) -> int:
    return len(np.unique(column.values[~column.missing]))


def _is_block(column: Column, labels: np.ndarray, others: Sequence[Column]) -> bool:
    """Whether some factor was laid out with each of its levels equally often in every unit."""
    for other in () if np.ptp(np.bincount(labels)) else others:
        if 1 < (levels := _distinct(other)) <= len(labels) / (labels.max() + 1):
            cells = np.bincount(group_labels([column, other]))
            if len(cells) == levels * (labels.max() + 1) and not np.ptp(cells):
                return True
    return False
