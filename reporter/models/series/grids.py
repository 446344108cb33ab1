"""Arithmetic on series by periods that bears with gaps."""

import numpy as np


def mean(
    values: np.ndarray, axis: int | tuple[int, ...] | None = None, weights: np.ndarray | None = None
) -> np.ndarray:
    """The weighted mean of what is there, and NaN without a warning where nothing is."""
    seen = ~np.isnan(values)
    if weights is not None:
        total, values = np.sum(weights * seen, axis), weights * values
    else:
        total = np.count_nonzero(seen, axis)
    return np.sum(values if seen.all() else np.where(seen, values, 0), axis) / np.where(total > 0, total, np.nan)


def zeroed(values: np.ndarray) -> np.ndarray:
    return np.where(np.isnan(values), 0, values)


def first(values: np.ndarray) -> np.ndarray:
    """Each series' first value, or 0."""
    return zeroed(values[np.arange(len(values)), np.isnan(values).argmin(1)])


def carried(values: np.ndarray) -> np.ndarray:
    """Each gap filled with the last value before it."""
    seen = np.where(np.isnan(values), 0, np.arange(values.shape[-1]))
    return np.take_along_axis(values, np.maximum.accumulate(seen, axis=-1), -1)


def trailing(values: np.ndarray, width: int) -> np.ndarray:
    """The mean of the `width` periods that end at each."""
    sums, counts = np.nancumsum(values, axis=1), np.cumsum(~np.isnan(values), axis=1)
    for running in (sums, counts):
        running[:, width:] = running[:, width:] - running[:, :-width]
    return sums / np.where(counts, counts, np.nan)


def at(values: np.ndarray, periods: np.ndarray) -> np.ndarray:
    """For periods laid out as origins by steps: origins by series by steps, NaN outside the table."""
    inside = (periods >= 0) & (periods < values.shape[1])
    return np.where(inside, values[:, np.where(inside, periods, 0)], np.nan).swapaxes(0, 1)


def targets(origins: np.ndarray, horizon: int) -> np.ndarray:
    return origins[:, None] + np.arange(horizon)


def slopes(values: np.ndarray) -> np.ndarray:
    """Each series' least-squares slope on time, or 0."""
    time = np.where(np.isnan(values), np.nan, np.arange(values.shape[1]))
    time -= mean(time, 1)[:, None]
    return np.nansum(time * values, 1) / np.maximum(np.nansum(time**2, 1), 1e-9)


def volatility(values: np.ndarray) -> np.ndarray:
    """The usual size of each series' change from one period to the next. It is positive: a unit for its errors."""
    own = np.sqrt(mean(np.diff(values) ** 2, 1))
    moving = own[own > 0]
    return np.where(own > 0, own, np.median(moving) if len(moving) else 1)


def completed(forecasts: np.ndarray) -> np.ndarray:
    """A series with no past yet gets the mean forecast of the others."""
    gaps = np.isnan(forecasts)
    return np.where(gaps, mean(forecasts, 1)[:, None], forecasts) if gaps.any() else forecasts
