"""Binned counts in place of points, so that a picture shows no fewer than `min_count` rows at any one place."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from reporter.results.cells import Cells
from reporter.stats.rounding import multiples, round_step

_MOST_BINS = 50
_FEW_VALUES = 12
# Cells stop growing once they are this share of an axis wide.
_WIDEST = 0.2


@dataclass(frozen=True, eq=False)
class _Axis:
    """`bins` has each row's multiple of `step`, or its position among the `exact` values of a short scale."""

    bins: np.ndarray
    step: float = 1
    doublings: int = 0
    exact: np.ndarray | None = None

    @classmethod
    def of(cls, values: np.ndarray, min_count: int) -> "_Axis":
        distinct, counts = np.unique(values, return_counts=True)
        if len(distinct) <= _FEW_VALUES and counts.min() >= min_count:
            return cls(np.searchsorted(distinct, values), exact=distinct)
        # Rows beyond these are too few to be shown, so they must not stretch the bins.
        low, high = distinct[np.searchsorted(np.cumsum(counts), [min_count, len(values) - min_count + 1])]
        span = abs(high - low) or np.ptp(distinct) or 1
        step = max(round_step(span / _MOST_BINS), 0 if (distinct % 1).any() else 1)
        doublings = max(0, int(np.ceil(np.log2(_WIDEST * span / step))))
        return cls(np.round(values / step).clip(-(2**62), 2**62).astype(np.int64), step, doublings)

    def coarsened(self, rows: np.ndarray, doublings: int) -> np.ndarray:
        return np.unique(self.bins[rows] >> min(doublings, self.doublings), return_inverse=True)[1]

    def at(self, bins: np.ndarray) -> list[float]:
        nearest = np.round(bins)
        return (multiples(nearest, self.step) if self.exact is None else self.exact[nearest.astype(int)]).tolist()


def bin_points(
    x: np.ndarray,
    y: np.ndarray,
    min_count: int,
    means: Mapping[str, np.ndarray] | None = None,
    modes: Mapping[str, np.ndarray] | None = None,
    groups: np.ndarray | None = None,
) -> Cells:
    """The rows in each cell of a round grid, with the mean or the commonest code of further values.

    Rows in cells of under `min_count` try again in cells twice the size, and so on, as in a quadtree; those still
    alone are hidden. A cell stands at the grid point nearest to its rows' centre. No cell mixes `groups`.
    """
    known = np.flatnonzero(np.isfinite(x) & np.isfinite(y))
    if len(known) < min_count:
        return Cells(hidden=len(known))
    across, up = _Axis.of(x[known], min_count), _Axis.of(y[known], min_count)
    codes = np.zeros(len(known), np.int64) if groups is None else groups[known].astype(np.int64)
    cell = _assign(across, up, codes, min_count)
    shown = np.flatnonzero(cell >= 0)
    cell, rows = cell[shown], known[shown]
    values = {name: cell_means(cell, each[rows], min_count) for name, each in (means or {}).items()}
    values |= {name: _modes(cell, each[rows].astype(np.int64)) for name, each in (modes or {}).items()}
    return Cells(
        x=across.at(cell_means(cell, across.bins[shown])),
        y=up.at(cell_means(cell, up.bins[shown])),
        rows=np.bincount(cell).tolist(),
        values={name: each.tolist() for name, each in values.items()},
        groups=() if groups is None else _modes(cell, codes[shown]).tolist(),
        hidden=len(known) - len(shown),
    )


def _assign(across: _Axis, up: _Axis, groups: np.ndarray, min_count: int) -> np.ndarray:
    """Each row's cell, numbered from 0, or -1. The axes take turns to double."""
    cell, waiting, used = np.full(len(groups), -1), np.arange(len(groups)), 0
    for turn in range(2 * max(across.doublings, up.doublings) + 1):
        if len(waiting) < min_count:
            break
        keys = groups[waiting]
        for bins in (across.coarsened(waiting, (turn + 1) // 2), up.coarsened(waiting, turn // 2)):
            keys = keys * (bins.max() + 1) + bins
        _, members, sizes = np.unique(keys, return_inverse=True, return_counts=True)
        full = sizes >= min_count
        placed = full[members]
        cell[waiting[placed]] = used + (np.cumsum(full) - 1)[members[placed]]
        waiting, used = waiting[~placed], used + int(full.sum())
    return cell


def cell_means(cell: np.ndarray, values: np.ndarray, min_count: int = 1) -> np.ndarray:
    """NaN where fewer than `min_count` rows have a value."""
    seen = np.isfinite(values)
    counts = np.bincount(cell, seen)
    return np.bincount(cell, np.where(seen, values, 0)) / np.where(counts >= min_count, counts, np.nan)


def _modes(cell: np.ndarray, codes: np.ndarray) -> np.ndarray:
    if not len(cell):
        return codes
    distinct, position = np.unique(codes, return_inverse=True)
    counts = np.bincount(cell * len(distinct) + position, minlength=(cell.max() + 1) * len(distinct))
    return distinct[counts.reshape(-1, len(distinct)).argmax(axis=1)]


def runs(rows: int, min_count: int, most: int) -> np.ndarray:
    """For rows in order, the number of each one's run: at most `most` runs, each of `min_count` rows or more."""
    return np.arange(rows) * max(1, min(most, rows // min_count)) // max(rows, 1)


def joined(counts: np.ndarray, min_count: int) -> np.ndarray:
    """For bins in order, numbers from 0 that join neighbours until each holds `min_count` rows or none.

    Bins are gathered from both ends towards the fullest, so that a thin tail becomes one wide bin.
    """
    peak = int(np.argmax(counts))
    starts, inner = np.ones(len(counts), bool), int(counts[peak])
    for side, offset in ((range(peak), 1), (range(len(counts) - 1, peak, -1), 0)):
        held = 0
        for at in side:
            held += int(counts[at])
            if 0 < held < min_count:
                starts[at + offset] = False
            else:
                held = 0
        inner += held
    numbers = np.cumsum(starts) - 1
    if inner < min_count:
        # The fullest bin is itself too thin, so it takes in all between it and the nearest that is not.
        full = np.flatnonzero(np.bincount(numbers, counts) >= min_count)
        if not len(full):
            return np.zeros(len(counts), np.intp)
        low, high = sorted((numbers[peak], full[np.abs(full - numbers[peak]).argmin()]))
        numbers = np.where(numbers > high, numbers - (high - low), np.minimum(numbers, low))
    return numbers
