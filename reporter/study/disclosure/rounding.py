"""Rounding for figures that would otherwise be one row's own value: extremes, quantiles and cuts."""

import math

import numpy as np
from numpy.typing import ArrayLike

from reporter.stats.rounding import multiples, power_of_ten, round_step

# A range is rounded to about this many steps.
_RANGE_STEPS = 20
# A quantile keeps the decimal place that cuts the middle 90% of the values into at least this many steps.
_QUANTILE_STEPS = 50
# Dates that span more than so many days are rounded to whole years, months or days.
_DATE_UNITS = ((3650, "Y"), (90, "M"), (-1, "D"))


def outward(values: np.ndarray, min_count: int, is_date: bool = False) -> tuple[float, float]:
    """A round range that holds the values. An end that `min_count` rows share is no one's own, and stays exact."""
    low, high = float(np.nanmin(values)), float(np.nanmax(values))
    below, above = _whole_periods(low, high) if is_date else _round_ends(low, high, values)
    return (
        low if np.count_nonzero(values == low) >= min_count else below,
        high if np.count_nonzero(values == high) >= min_count else above,
    )


def blurred(points: ArrayLike, values: np.ndarray, min_count: int) -> np.ndarray:
    """Quantiles or cuts of `values`, each rounded unless `min_count` rows share it. None has under two digits."""
    points, ordered = np.atleast_1d(np.asarray(points, float)), np.sort(values[~np.isnan(values)])
    shared = np.searchsorted(ordered, points, "right") - np.searchsorted(ordered, points) >= min_count
    tail = len(ordered) // 20
    spread = ordered[-1 - tail] - ordered[tail] or ordered[-1] - ordered[0]
    steps = np.array([power_of_ten(min(spread / _QUANTILE_STEPS or np.inf, abs(p) / 10) or 1) for p in points])
    return np.where(shared, points, multiples(np.round(points / steps), steps))


def _round_ends(low: float, high: float, values: np.ndarray) -> tuple[float, float]:
    step = round_step((high - low or abs(high) or 1) / _RANGE_STEPS)
    if step < 1 and not (values % 1 > 0).any():
        step = 1
    # The near end of a long tail keeps its first digit, and so its sign.
    steps = [min(step, power_of_ten(end)) if end > 0 else step for end in (low, -high)]
    counts = [math.floor(low / steps[0] + 1e-9), math.ceil(high / steps[1] - 1e-9)]
    below, above = multiples(counts, steps).tolist()
    return below, above


def _whole_periods(low: float, high: float) -> tuple[float, float]:
    """From the first day of one period to the last day of another, in days since 1970."""
    unit = next(unit for span, unit in _DATE_UNITS if high - low > span)
    periods = np.floor([low, high]).astype(np.int64).astype("datetime64[D]").astype(f"datetime64[{unit}]")
    start, after = (periods + np.arange(2)).astype("datetime64[D]").astype(np.int64).tolist()
    return float(start), float(after - 1)
