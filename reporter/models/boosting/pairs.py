"""Columns made from two numbers. Trees cut one column at a time, so a ratio or a total costs them a staircase."""

from itertools import combinations
from typing import Literal, NamedTuple, get_args

import numpy as np

from reporter.study.sample import Sample

MOST_PAIRED = 6
# A number with fewer values is as good as a factor, and two that agree this closely are one in different units.
FEWEST_VALUES, SAME = 6, 0.9999
LARGEST = float(np.finfo(np.float32).max)

Operation = Literal["ratio", "product", "sum", "difference"]
# The angle orders rows as the ratio does, and allows a divisor of 0.
_OPERATIONS = {"ratio": np.arctan2, "product": np.multiply, "sum": np.add, "difference": np.subtract}


class Pair(NamedTuple):
    """The variable `first` with `scale` × the variable `second`."""

    operation: Operation
    first: int
    second: int
    scale: float

    def values(self, x: np.ndarray) -> np.ndarray:
        first, second = np.clip(x[:, [self.first, self.second]], -LARGEST, LARGEST).T
        return np.clip(_OPERATIONS[self.operation](first, self.scale * second), -LARGEST, LARGEST)


def possible_pairs(sample: Sample, gains: np.ndarray) -> tuple[Pair, ...]:
    """Every pair of the numbers with most gain.

    Their spreads are matched to the nearest power of ten, so that two in the same units are added as they stand.
    """
    leading = _leading_numbers(sample, gains)
    return tuple(
        Pair(operation, j, k, 10.0 ** round(np.log10(first.std() / second.std())))
        for (j, first), (k, second) in combinations(sorted(leading.items()), 2)
        for operation in get_args(Operation)
        if operation != "ratio" or min(first.min(), second.min()) >= 0
    )


def _leading_numbers(sample: Sample, gains: np.ndarray) -> dict[int, np.ndarray]:
    """By position, with gaps filled."""
    leading: dict[int, np.ndarray] = {}
    for j in np.argsort(-gains, kind="stable")[: np.count_nonzero(gains)].tolist():
        values = np.clip(sample.x[:, j], -LARGEST, LARGEST).astype(np.float32).astype(np.float64)
        known = values[~np.isnan(values)]
        if sample.variables[j].kind == "numeric" and len(np.unique(known)) >= FEWEST_VALUES:
            values = np.nan_to_num(values, nan=known.mean())
            if all(abs(np.corrcoef(values, other)[0, 1]) < SAME for other in leading.values()):
                leading[j] = values
        if len(leading) == MOST_PAIRED:
            break
    return leading
