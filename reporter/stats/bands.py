"""Dividing rows into groups that a reader can find in the table: levels, bands at round values, or compass areas."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from reporter.stats.rounding import multiples, significant

_MOST_VALUES = 7
_ROWS_FOR_FIFTHS = 50
_ROWS_FOR_NINE_AREAS = 270
# How far a cut may move from its quantile to reach a round value, as a share of a band.
_SLACK = 0.22


@dataclass(frozen=True, eq=False)
class Partition:
    """`codes` gives each row's position in `bounds`, or −1 for none. `bounds` has the fields that name each `Group`."""

    codes: np.ndarray
    bounds: tuple[dict[str, Any], ...]

    def __len__(self) -> int:
        return len(self.bounds)

    @property
    def counts(self) -> np.ndarray:
        return np.bincount(self.codes + 1, minlength=len(self) + 1)[1:]

    def sums(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self.codes + 1, values, len(self) + 1)[1:]

    def keeping(self, kept: Sequence[int] | np.ndarray) -> "Partition":
        """These groups, in this order."""
        recoding = np.full(len(self) + 1, -1, np.int32)
        recoding[list(kept)] = np.arange(len(kept))
        return Partition(recoding[self.codes], tuple(self.bounds[k] for k in kept))


def by_level(values: np.ndarray, levels: Sequence[str], fewest: int) -> Partition:
    whole = Partition(np.nan_to_num(values, nan=-1).astype(np.int32), tuple({"level": level} for level in levels))
    return whole.keeping(np.flatnonzero(whole.counts >= fewest))


def by_band(
    values: np.ndarray, fewest: int, is_date: bool = False, parts: int | None = None, most_values: int = _MOST_VALUES
) -> Partition:
    """About fifths, or thirds of a small table. A column with few values gets a band for each that is not rare."""
    ordered = np.sort(values[~np.isnan(values)])
    distinct = np.unique(ordered)
    parts = parts or (5 if len(ordered) >= _ROWS_FOR_FIFTHS else 3)
    wanted = distinct[1:] if len(distinct) <= most_values else _cuts(ordered, distinct, parts, is_date)
    # A rare value can join a neighbour, but one of only two has none to spare.
    smallest = max(fewest, min(0.02 * len(ordered), 30 if len(distinct) > 2 else 10))
    cuts: list[float] = []
    edges = [0]
    for cut in wanted:
        at = int(np.searchsorted(ordered, cut))
        if min(at - edges[-1], len(ordered) - at) >= smallest:
            cuts.append(float(cut))
            edges.append(at)
    # A cut at a value that few rows hold would give it away, and any round number in the gap below divides alike.
    for k, at in enumerate(edges[1:]):
        rare = ordered[at] != ordered[min(at + fewest, len(ordered)) - 1] and len(distinct) <= most_values
        if cuts[k] == ordered[at] and (rare or not _is_plain(cuts[k], distinct, most_values)):
            cuts[k] = roundest(ordered[at - 1], ordered[at], ordered[at], is_date)
    values_held = [
        ordered[low]
        if cuts and ordered[low] == ordered[high - 1] and _is_plain(ordered[low], distinct, most_values)
        else None
        for low, high in pairwise([*edges, len(ordered)])
    ]
    bounds = tuple(
        {"start": start, "stop": stop, "value": value}
        for start, stop, value in zip([None, *cuts], [*cuts, None], values_held, strict=True)
    )
    # Bands are few, and a long table keeps these codes for every column.
    return Partition(np.where(np.isnan(values), -1, np.searchsorted(cuts, values, "right")).astype(np.int16), bounds)


def _is_plain(value: float, distinct: np.ndarray, most_values: int) -> bool:
    """Whether it can name a band: one of a few values, or whole, or short. 13.14 would look like a slip."""
    return len(distinct) <= most_values or not value % 1 or value == significant(value, 3)


def by_area(x: np.ndarray, y: np.ndarray, fewest: int) -> Partition:
    """Halves or thirds from west to east and from south to north, named by the compass."""
    fine = len(x) >= _ROWS_FOR_NINE_AREAS
    across, up = (("west", "", "east"), ("south", "", "north")) if fine else (("west", "east"), ("south", "north"))
    shares = np.arange(1, len(up)) / len(up)
    column, row = (np.searchsorted(np.nanquantile(values, shares), values) for values in (x, y))
    names = ["-".join(filter(None, (second, first))) or "centre" for second in up for first in across]
    return by_level(np.where(np.isnan(x + y), np.nan, row * len(across) + column), names, fewest)


def _cuts(ordered: np.ndarray, distinct: np.ndarray, parts: int, is_date: bool) -> list[float]:
    cuts = set()
    for k in range(1, parts):
        low, middle, high = ordered[((k + np.array([-_SLACK, 0, _SLACK])) / parts * (len(ordered) - 1)).astype(int)]
        if low < high:
            cuts.add(roundest(low, high, middle, is_date))
            continue
        # One value fills this stretch, so it is cut off on the side that leaves the bands nearer their size.
        below, above = (np.searchsorted(ordered, low, side) for side in ("left", "right"))
        target = k / parts * len(ordered)
        if above < len(ordered) and (not below or above - target < target - below):
            cuts.add(_above(low, ordered[above:], distinct, is_date))
        else:
            cuts.add(low)
    return sorted(cuts)


def _above(value: float, larger: np.ndarray, distinct: np.ndarray, is_date: bool) -> float:
    """A cut just over `value`: the next whole number among whole numbers, or else a round one that takes few rows."""
    if not (distinct % 1).any():
        return value + 1
    return roundest(value, larger[len(larger) // 50], larger[0], is_date)


def roundest(low: float, high: float, near: float, is_date: bool = False) -> float:
    """The roundest value with low < value <= high, and of equally round ones the nearest to `near`."""
    for candidates in _calendar_starts(low, high) if is_date else _multiples(low, high):
        inside = candidates[(candidates > low) & (candidates <= high)]
        if len(inside):
            return float(inside[np.abs(inside - near).argmin()]) + 0.0
    return float(high)


def _multiples(low: float, high: float) -> Iterator[np.ndarray]:
    top = math.ceil(math.log10(high - low)) + 2
    for power in range(top, top - 5, -1):
        for digit in (5, 1):
            step = digit * 10.0**power
            counts = np.arange(math.floor(low / step), math.floor(high / step) + 2)
            yield multiples(counts, step)


def _calendar_starts(low: float, high: float) -> Iterator[np.ndarray]:
    days = np.array([math.floor(low), math.ceil(high)], "datetime64[D]")
    for unit in "YMD":
        first, last = days.astype(f"datetime64[{unit}]")
        yield np.arange(first, last + 1).astype("datetime64[D]").astype(float)
