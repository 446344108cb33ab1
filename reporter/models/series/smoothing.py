"""Exponential smoothing and the Theta method, on seasonally adjusted series.

statsmodels estimates the parameters. The recursions run here, because one pass over all the series at once gives the
forecasts from every origin, and steps over gaps.
"""

import warnings
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from reporter.models.series import grids

WINDOW = 240
MOST_FITTED = 6
LEAST_TO_FIT = 8
# A series leaves the panel's usual parameters only for a gain in deviance above this.
OWN_PARAMETERS = 6

# alpha, beta, phi, and whether the trend starts from the series' slope: 1 or 0.
_UNFITTED = np.array([0.5, 0, 0, 0])


class SmoothingParameters(NamedTuple):
    """One row a series: of simple smoothing, and of the best of ETS(A,N,N), (A,Ad,N) and (A,A,N) by AICc."""

    simple: np.ndarray
    best: np.ndarray


def estimate(values: np.ndarray) -> SmoothingParameters:
    """A few series spread over the range of sizes are fitted, and each series takes the fit that suits it."""
    values = values[:, -WINDOW:]
    usable = np.flatnonzero(
        (np.sum(~np.isnan(values), 1) >= LEAST_TO_FIT) & (np.nansum(np.abs(np.diff(values)), 1) > 0)
    )
    usable = usable[np.argsort(grids.mean(values[usable], 1), kind="stable")]
    chosen = [part[len(part) // 2] for part in np.array_split(usable, MOST_FITTED) if len(part)]
    fits = [_fit(values[k]) for k in chosen] or [(_UNFITTED, _UNFITTED)]
    return SmoothingParameters(*(_assigned(values, np.array(candidates)) for candidates in zip(*fits, strict=True)))


def ets(values: np.ndarray, known: int, origins: np.ndarray, horizon: int, parameters: np.ndarray) -> np.ndarray:
    """level + (phi + ... + phi^h) trend."""
    level, trend = states(values, known, parameters)[:, :, origins - 1].swapaxes(1, 2)
    return level[..., None] + trend[..., None] * np.cumsum(parameters[:, 2:3] ** np.arange(1, horizon + 1), 1)


def theta(level: np.ndarray, slope: np.ndarray, origins: np.ndarray, horizon: int, alpha: np.ndarray) -> np.ndarray:
    """Simple smoothing's level with a drift of half the slope (Hyndman and Billah, 2003), as in ThetaModel."""
    alpha = np.maximum(alpha, 0.01)[:, None]
    drift = np.arange(horizon) + (1 - (1 - alpha) ** origins[:, None, None]) / alpha
    return level[:, origins - 1].T[..., None] + slope[:, None] / 2 * drift


def states(values: np.ndarray, known: int, parameters: np.ndarray) -> np.ndarray:
    """Level and trend after each period. Only the first `known` periods decide where they start."""
    slope = grids.slopes(values[:, max(known - WINDOW, 0) : known])
    return np.array(
        [state[:2] for state in _filter(values, _start(values[:, :known], slope, parameters), parameters)]
    ).transpose(1, 2, 0)


def _start(values: np.ndarray, slope: np.ndarray, parameters: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The state before each series' first value, from its first few."""
    trend = slope * parameters[..., 3]
    count = np.cumsum(~np.isnan(values), 1)
    early = np.where(count <= 4, values, np.nan)
    return grids.mean(early, 1) - trend * (np.minimum(count[:, -1], 4) + 1) / 2, trend


def _filter(values: np.ndarray, start: tuple[np.ndarray, np.ndarray], parameters: np.ndarray) -> Iterator[tuple]:
    """Level, trend and one-step error in each period. A series that has no start begins at its first value."""
    alpha, beta, phi, _ = np.moveaxis(parameters, -1, 0)
    level, trend = start
    begun = np.logical_or.accumulate(~np.isnan(values), 1).T
    for value, running in zip(values.T, begun, strict=True):
        level = np.where(np.isnan(level), value, level)
        trend = np.where(running, phi * trend, trend)
        error = value - level - trend
        error[np.isnan(error)] = 0
        level, trend = level + running * trend + alpha * error, trend + beta * error
        yield np.where(running, level, np.nan), trend, error


def _fit(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    from statsmodels.tsa.exponential_smoothing.ets import ETSModel

    y = values[~np.isnan(values)]
    y = (y - y.mean()) / y.std()
    slope, found = grids.slopes(y[None]), []
    for trend, damped in ((None, False), ("add", True), ("add", False)):
        sloped = np.array([0, 0, 0, trend is not None])
        level, first_trend = (float(state[0]) for state in _start(y[None], slope, sloped))
        start = {"initial_level": level} | ({"initial_trend": first_trend} if trend else {})
        model = ETSModel(y, trend=trend, damped_trend=damped, initialization_method="known", **start)
        with warnings.catch_warnings():
            # A parameter on its bound is usual, and is reported as a failure to converge.
            warnings.simplefilter("ignore")
            fitted = model.fit(
                start_params=[0.4, 0.02, 0.95][: model.k_params], disp=False, maxiter=30, return_params=True
            )
            deviance = -2 * model.loglike(fitted)
        free = len(fitted) + 2 + bool(trend)
        aicc = deviance + 2 * free * len(y) / max(len(y) - free - 1, 0.5)
        found.append(
            (aicc, np.array([*fitted, 0, 0, 0] if not trend else [*fitted[:2], fitted[2] if damped else 1, 1]))
        )
    return found[0][1], min(found, key=lambda fit: fit[0])[1]


def _assigned(values: np.ndarray, candidates: np.ndarray) -> np.ndarray:
    if len(candidates) == 1:
        return np.repeat(candidates, len(values), 0)
    each = candidates[:, None]
    squares = sum(error**2 for _, _, error in _filter(values, _start(values, grids.slopes(values), each), each))
    deviance = np.sum(~np.isnan(values), 1) * np.log(np.maximum(squares, 1e-300))
    deviance[deviance.sum(1).argmin()] -= OWN_PARAMETERS
    return candidates[deviance.argmin(0)]
