"""Exponential smoothing and the Theta method, on seasonally adjusted series.

One pass over all the series at once gives the forecasts from every origin, and steps over gaps.
"""

from collections.abc import Iterator
from itertools import product

import numpy as np

from reporter.models.series import estimation, grids
from reporter.models.series.estimation import ALPHAS, WINDOW

# Without 1, steady growth would always be forecast to slow.
_PHIS = (0.8, 0.9, 0.97, 1)
# alpha, beta, phi, and whether the trend starts from the series' slope: 1 or 0.
_SIMPLE = np.array([(alpha, 0, 0, 0) for alpha in ALPHAS])
_DAMPED = np.array(
    [(alpha, alpha * share, phi, 1) for alpha, share, phi in product(ALPHAS, (0, 0.05, 0.2, 0.6), _PHIS)]
)


def estimate(values: np.ndarray) -> np.ndarray:
    """The parameters of ETS(A,N,N) and of ETS(A,Ad,N), each with one row a series."""
    return np.array([estimation.estimate(values[:, -WINDOW:], grid, _innovations) for grid in (_SIMPLE, _DAMPED)])


def ets(level: np.ndarray, trend: np.ndarray, origins: np.ndarray, horizon: int, phi: np.ndarray) -> np.ndarray:
    """level + (phi + ... + phi^h) trend."""
    before = origins[:, None] - 1
    return grids.at(level, before) + grids.at(trend, before) * np.cumsum(phi[:, None] ** np.arange(1, horizon + 1), 1)


def theta(level: np.ndarray, slope: np.ndarray, origins: np.ndarray, horizon: int, alpha: np.ndarray) -> np.ndarray:
    """Simple smoothing's level with a drift of half the slope (Hyndman and Billah, 2003), as in ThetaModel."""
    alpha = np.maximum(alpha, 0.01)[:, None]
    drift = np.arange(horizon) + (1 - (1 - alpha) ** origins[:, None, None]) / alpha
    return level[:, origins - 1].T[..., None] + slope[:, None] / 2 * drift


def states(values: np.ndarray, known: int, parameters: np.ndarray) -> np.ndarray:
    """Level and trend after each period. Only the first `known` periods decide where they start."""
    slope = grids.slopes(values[:, max(known - WINDOW, 0) : known])
    start = _start(values[:, :known], slope, parameters)
    return np.moveaxis(np.array([state[:2] for state in _filter(values, start, parameters)]), 0, -1)


def _start(values: np.ndarray, slope: np.ndarray, parameters: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The state before each series' first value, from as many values as the level remembers, and at least four."""
    trend, gaps = slope * parameters[..., 3], np.isnan(values)
    count = np.minimum(np.maximum(1 / parameters[..., 0], 4).astype(np.intp), np.maximum(np.sum(~gaps, 1), 1))
    sums = np.cumsum(np.take_along_axis(values, np.argsort(gaps, 1, kind="stable")[:, : count.max()], 1), 1)
    return sums[np.arange(len(values)), count - 1] / count - trend * (count + 1) / 2, trend


def _innovations(values: np.ndarray, parameters: np.ndarray) -> Iterator[np.ndarray]:
    return (error for _, _, error in _filter(values, _start(values, grids.slopes(values), parameters), parameters))


def _filter(values: np.ndarray, start: tuple[np.ndarray, np.ndarray], parameters: np.ndarray) -> Iterator[tuple]:
    """Level, trend and one-step error in each period. A series that has no start begins at its first value."""
    alpha, beta, phi, _ = np.moveaxis(parameters, -1, 0)
    level, trend = np.where(np.isnan(start[0]), grids.first(values), start[0]), start[1]
    present = ~np.isnan(values)
    begun = np.logical_or.accumulate(present, 1).T
    all_begun = np.sum(~begun, 1) == 0
    for value, seen, running, everywhere in zip(grids.zeroed(values).T, present.T, begun, all_begun, strict=True):
        trend = phi * trend if everywhere else np.where(running, phi * trend, trend)
        expected = level + (trend if everywhere else running * trend)
        error = (value - expected) * seen
        level, trend = expected + alpha * error, trend + beta * error
        yield level if everywhere else np.where(running, level, np.nan), trend, error
