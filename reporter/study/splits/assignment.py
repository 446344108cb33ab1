"""Dealing whole units (rows, groups or areas) to the test rows and the folds, in the order of their seeded keys."""

from dataclasses import dataclass

import numpy as np

from reporter.parallel import tasks
from reporter.study.identity import mix
from reporter.study.sample import Fold, Sample


@dataclass(frozen=True, eq=False)
class SplitUnits:
    """`of_row` numbers each row's unit from 0. The other arrays have one entry a unit."""

    of_row: np.ndarray
    keys: np.ndarray
    sizes: np.ndarray
    strata: np.ndarray

    @classmethod
    def of(cls, labels: np.ndarray, keys: np.ndarray, strata: np.ndarray) -> "SplitUnits":
        """From one label, key and stratum a row. A unit takes the lowest key and stratum of its rows."""
        _, of_row, sizes = np.unique(labels, return_inverse=True, return_counts=True)
        unit_keys = np.full(len(sizes), np.iinfo(np.uint64).max, np.uint64)
        unit_strata = np.full(len(sizes), strata.max())
        np.minimum.at(unit_keys, of_row, keys)
        np.minimum.at(unit_strata, of_row, strata)
        return cls(of_row, unit_keys, sizes, unit_strata)

    def __len__(self) -> int:
        return len(self.sizes)

    def take(self, rows: np.ndarray, stratify_by: Sample | None = None) -> "SplitUnits":
        """The units of these rows. Strata drawn afresh from a sample's response owe nothing to the other rows."""
        units = self.of_row[rows]
        strata = self.strata[units] if stratify_by is None else stratify_by.kind.strata(stratify_by.y[rows])
        return SplitUnits.of(units, self.keys[units], strata)

    def queue(self, seed: int, largest: float = np.inf) -> tuple[np.ndarray, np.ndarray]:
        """For each unit, the rows up to its middle with its stratum in seeded order, and the stratum's rows.

        Units of more than `largest` rows stand last.
        """
        order = np.lexsort((mix(self.keys, seed), self.sizes > largest, self.strata))
        totals = np.bincount(self.strata, self.sizes)
        middles = np.empty(len(self))
        middles[order] = np.cumsum(self.sizes[order]) - self.sizes[order] / 2
        return middles - (np.cumsum(totals) - totals)[self.strata], totals[self.strata]


def deal_test(units: SplitUnits, share: float, seed: int) -> np.ndarray:
    """Whether each row is a test row. As in caret, a stratum of n rows keeps ceil((1 − share) n) for training.

    A stratum also keeps two units where it has them, so that every training fold can hold a rare class.
    """
    if not share:
        return np.zeros(len(units.of_row), bool)
    middles, totals = units.queue(tasks.seed_for(seed, "test"), largest=share * len(units.of_row))
    chosen = middles < np.floor(share * totals + 1e-9)
    left = np.bincount(units.strata, ~chosen)
    for stratum in np.flatnonzero(left < 2):
        members = np.flatnonzero(units.strata == stratum)
        chosen[members[np.argsort(middles[members])[-2:]]] = False
    if not chosen.any():
        chosen[np.argmin(middles / totals)] = True
    return chosen[units.of_row]


def deal_folds(units: SplitUnits, count: int, repeats: int, seed: int) -> tuple[Fold, ...]:
    """`count` folds of about equal size in each repeat, with each stratum spread evenly over them."""
    labels = [_fold_labels(units, count, tasks.seed_for(seed, "folds", repeat)) for repeat in range(repeats)]
    return tuple(fold for repeat, label in enumerate(labels) for fold in folds_from(label[units.of_row], repeat))


def folds_from(labels: np.ndarray, repeat: int = 0) -> tuple[Fold, ...]:
    """One fold for each distinct label, in sorted order."""
    return tuple(Fold(np.flatnonzero(labels != k), np.flatnonzero(labels == k), repeat) for k in np.unique(labels))


def _fold_labels(units: SplitUnits, count: int, seed: int) -> np.ndarray:
    middles, totals = units.queue(seed)
    order = np.argsort(middles / totals, kind="stable")
    labels = np.empty(len(units), np.intp)
    labels[order] = (np.cumsum(units.sizes[order]) - units.sizes[order] / 2) * count // units.sizes.sum()
    filled = np.bincount(labels, units.sizes, count)
    if filled.min() >= filled.max() / 2:
        return labels
    # A few large units upset the even cut, so each goes to the emptiest fold, largest first.
    filled[:] = 0
    for unit in order[np.argsort(-units.sizes[order], kind="stable")]:
        labels[unit] = np.argmin(filled)
        filled[labels[unit]] += units.sizes[unit]
    return labels
