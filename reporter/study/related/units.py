"""The units of a study, such as patients, tanks, blocks or sites, and what is constant within them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reporter.tables.table import Column

# The share of all pairs of individual and occasion that repeated measurements fill.
FULL_PANEL = 0.6


@dataclass(frozen=True, eq=False)
class Stratum:
    """Units larger than a row, defined by `columns`. `labels` numbers them from 0, for each row."""

    columns: tuple[str, ...]
    labels: np.ndarray

    @cached_property
    def count(self) -> int:
        return int(self.labels.max()) + 1


@dataclass(frozen=True, eq=False)
class UnitColumn:
    """`labels` numbers the units from 0. `nested` are the predictors that are constant within each.

    An `anonymous` column only tells units apart, and is never a finding itself. `sampled` units stand for others like
    them, which is what a prediction would be for, and there are `many` if whole ones can be held out in any case.
    `named` says that the column's name was needed to see all this.
    """

    name: str
    labels: np.ndarray
    nested: tuple[str, ...] = ()
    anonymous: bool = True
    sampled: bool = True
    many: bool = False
    named: bool = False

    @property
    def count(self) -> int:
        return int(self.labels.max()) + 1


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


def once_each(labels: np.ndarray, occasion: Column, filled: float = 0) -> bool:
    """Whether hardly a unit has two rows on one occasion, and this share of all such pairs have a row."""
    times = np.unique(occasion.numbers(), return_inverse=True)[1]
    units, occasions, rows = int(labels.max()) + 1, int(times.max()) + 1, len(labels)
    if not 1 < occasions < rows or not filled * units * occasions <= rows <= units * occasions:
        return False
    return len(np.unique(labels * occasions + times)) >= 0.98 * rows
