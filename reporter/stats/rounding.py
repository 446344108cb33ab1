"""Round numbers: steps of 1, 2 or 5 times a power of ten, and their multiples."""

import math

import numpy as np
from numpy.typing import ArrayLike


def power_of_ten(size: float) -> float:
    """The largest that does not exceed a positive `size`."""
    return 10.0 ** math.floor(math.log10(size))


def significant(value: float, digits: int) -> float:
    """R's `signif`."""
    return float(f"{value:.{digits}g}")


def round_step(size: float, nearest: bool = False) -> float:
    """The least of 1, 2 or 5 times a power of ten that reaches `size`, or the one `nearest` to it in ratio."""
    steps = [factor * power_of_ten(size) for factor in (1, 2, 5, 10)]
    if nearest:
        return min(steps, key=lambda step: abs(math.log(step / size)))
    return next(step for step in steps if step >= size * (1 - 1e-12))


def multiples(counts: ArrayLike, step: ArrayLike) -> np.ndarray:
    """So many steps, without the product's stray last digits."""
    return np.array([significant(value, 15) + 0.0 for value in np.ravel(np.multiply(counts, step))])


def rounded_down(value: float) -> float:
    """A positive number, to two significant digits."""
    step = power_of_ten(value) / 10
    return float(multiples(math.floor(value / step + 1e-9), step)[0])
