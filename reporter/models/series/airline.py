"""Box and Jenkins' airline model, ARIMA(0,1,1)(0,1,1), which learns the season as it goes.

Each change is expected to be the smoothed change at that point of earlier cycles, less the part of the last error that
does not last. In R's `arima`, ma1 is alpha - 1 and sma1 is gamma - 1.
"""

from collections.abc import Iterator
from itertools import product

import numpy as np

from reporter.models.series import estimation, grids
from reporter.models.series.rules import lagged

LEAST_CYCLES, MOST_CYCLES = 2, 20
# alpha and gamma.
_CANDIDATES = np.array([*product(estimation.ALPHAS, (0.03, 0.1, 0.2, 0.35, 0.5, 0.7))])


def estimate(values: np.ndarray, season: int) -> np.ndarray:
    return estimation.estimate(
        values[:, -max(estimation.WINDOW, 4 * season) :],
        _CANDIDATES,
        lambda values, parameters: (state[2] for state in _filter(values, season, parameters)),
    )


def forecast(values: np.ndarray, season: int, origins: np.ndarray, horizon: int, parameters: np.ndarray) -> np.ndarray:
    """NaN where a series has too few cycles behind it."""
    # Earlier values have little weight left.
    skipped = max(origins.min() - max(estimation.WINDOW, MOST_CYCLES * season), 0)
    values, origins = values[:, skipped : origins.max()], origins - skipped
    last, usual, error = np.array([*_filter(values, season, parameters)]).transpose(1, 2, 0)
    before, steps = origins[:, None] - 1, np.arange(horizon)
    # The correction is itself a change, so a share of it comes round again in each later cycle.
    carried = np.where(steps == 0, 1, parameters[:, 1:] * (steps % season == 0))
    correction = (parameters[:, :1] - 1) * grids.at(error, before) * carried
    found = grids.at(last, before) + np.cumsum(grids.at(usual, lagged(origins, horizon, season)) + correction, 2)
    seen = grids.at(np.cumsum(~np.isnan(values), 1), before)
    return np.where(seen > LEAST_CYCLES * season, found, np.nan)


def _filter(values: np.ndarray, season: int, parameters: np.ndarray) -> Iterator[tuple]:
    """In each period: the value, or its forecast in a gap; the usual change at that point; and the one-step error."""
    alpha, gamma = np.moveaxis(parameters, -1, 0)
    error = np.zeros(np.broadcast_shapes(alpha.shape, values.shape[:1]))
    last, usual = error + grids.first(values), np.zeros((season, *error.shape))
    changed = ~np.isnan(values) & (np.cumsum(~np.isnan(values), 1) > 1)
    cycles = np.zeros(values.shape)
    for phase in range(season):
        cycles[:, phase::season] = np.cumsum(changed[:, phase::season], 1)
    # The first cycles are averaged plainly, until that gives the newest less weight than gamma.
    plain, foreseen = 1 / np.maximum(cycles, 1), changed & (cycles > 1)
    periods, passing = zip(grids.zeroed(values).T, changed.T, plain.T, foreseen.T, strict=True), alpha - 1
    for period, (value, seen, share, counted) in enumerate(periods):
        change, correction = usual[period % season], passing * error
        expected = last + change + correction
        miss = (value - expected) * seen
        change += np.maximum(gamma, share) * (miss + correction)
        last, error = expected + miss, miss * counted
        yield last, change.copy(), error
