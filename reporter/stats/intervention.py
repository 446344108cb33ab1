"""How far the latest periods of a series lie from what the earlier ones led one to expect.

An intervention test in a structural time-series model (Harvey and Durbin, 1986): a level that may wander, a trend and
a season, plus noise. So few periods cannot say which of those a series has, so the estimate and its p-value are
averaged over a grid of their variances, each weighted by its restricted likelihood.
"""

from functools import lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.special import stdtr

# Variances as multiples of the noise's, each with its prior weight.
_WANDERING = ((0, 0.7), (0.1, 0.12), (1, 0.1), (20, 0.08))
_TREND = ((0, 0.7), (1, 0.3))
# Shocks that the rows of a period share.
_SHOCKS = ((0, 0.75), (2, 0.15), (20, 0.1))
# Occam's window (Madigan and Raftery, 1994): a combination this much less likely than the best is left out.
_OCCAM = 0.05
# Of a smooth wave, and of each place in the season on its own.
_SEASON = (((0, 0), 0.6), ((4, 0.5), 0.1), ((100, 1), 0.1), ((10, 10), 0.1), ((300, 100), 0.1))
# In periods' worth of evidence: how far the noise is drawn to what the spread of the rows implies, or to a guess.
_PRIOR_PERIODS, _GUESSED_PERIODS = 20, 2
_LEAST_PERIODS = 40


class Departure(NamedTuple):
    """For each shape: its size in the last period, its two-sided p-value, and the log likelihood with it."""

    size: np.ndarray
    p_value: np.ndarray
    fit: np.ndarray


def history(season: int) -> int:
    """The periods that are worth looking back over."""
    return max(_LEAST_PERIODS, 2 * min(season, 53) + 6)


def step(length: int, start: int) -> np.ndarray:
    return (np.arange(length) >= start).astype(float)


def ramp(length: int, start: int) -> np.ndarray:
    return np.maximum(np.arange(length) - start + 1, 0) / (length - start)


def departure(
    values: np.ndarray,
    shapes: np.ndarray,
    season: int = 1,
    noise: np.ndarray | None = None,
    known: bool = False,
    skew: np.ndarray | float = 0,
) -> Departure:
    """Tests each row of `shapes` on its own. `values` is NaN where a period has none.

    `noise` is each value's sampling variance: a guess, or if `known` the least that it can be. `skew` is the skewness
    of each shape's estimate, which is high for a few rare events.
    """
    skipped = max(len(values) - history(season), 0)
    seen = np.flatnonzero(np.isfinite(values[skipped:]))
    y, x = values[skipped + seen], shapes[:, skipped + seen].T
    prior = 0 if noise is None else _PRIOR_PERIODS if known else _GUESSED_PERIODS
    freedom = len(y) - 2 + prior
    if len(y) < 2 or freedom < 3 or not np.ptp(y):
        return Departure(np.zeros(len(shapes)), np.ones(len(shapes)), np.zeros(len(shapes)))
    variance = np.full(len(y), y.var()) if noise is None else noise[skipped + seen]
    unit = np.median(variance)
    structure, weights = _structures(len(values) - skipped, season, known)
    covariance = structure[:, seen[:, None], seen] + np.diag(variance / unit)
    columns = np.column_stack([np.ones(len(y)), (y - y.mean()) / np.sqrt(unit), x])
    root = np.linalg.cholesky(covariance)
    white = np.linalg.solve(root, np.broadcast_to(columns, (len(root), *columns.shape)))
    ones, white = white[..., :1], white[..., 1:]
    total = np.sum(ones**2, 1)
    white = white - ones * (np.sum(ones * white, 1) / total)[:, None]
    information = np.maximum(np.sum(white[..., 1:] ** 2, 1), 1e-12)
    size = np.sum(white[..., :1] * white[..., 1:], 1) / information
    squares = np.maximum(np.sum(white[..., :1] ** 2, 1) - size**2 * information, 1e-12) + prior
    scale = np.maximum(squares / freedom, known)
    volume = 2 * np.log(np.diagonal(root, axis1=1, axis2=2)).sum(1, keepdims=True) + np.log(total * information)
    likelihood = np.log(weights)[:, None] - (volume + freedom * np.log(scale) + squares / scale) / 2
    posterior = np.exp(likelihood - likelihood.max(0))
    fit = likelihood.max(0) + np.log(posterior.sum(0))
    posterior *= posterior >= _OCCAM * known
    p_values = 2 * stdtr(freedom, -_symmetric(size * np.sqrt(information / scale), skew))
    size, p_value = (np.average(found, 0, posterior) for found in (size, p_values))
    # A shape that covers every period, or none, cannot be told from the level.
    told = np.ptp(x, axis=0) > 0
    return Departure(told * size * np.sqrt(unit), np.where(told, p_value, 1), np.where(told, fit, -np.inf))


def _symmetric(t: np.ndarray, skew: np.ndarray | float) -> np.ndarray:
    """The size of `t`, with a long tail drawn in by Wilson and Hilferty's cube root."""
    towards = np.maximum(skew * np.sign(t), 1e-6)
    return np.minimum(np.abs(t), 6 / towards * (np.cbrt(1 + towards * np.abs(t) / 2) - 1) + towards / 6)


@lru_cache(maxsize=4)
def _structures(length: int, season: int, known: bool) -> tuple[np.ndarray, np.ndarray]:
    """The covariance of each combination of parts, and its prior weight."""
    time = np.arange(length)
    apart = time[:, None] - time
    walk, line = np.minimum.outer(time, time), np.outer(time - time.mean(), time - time.mean())
    wave, same = np.exp(-2 * np.sin(np.pi * apart / season) ** 2), apart % season == 0
    grid = list(product(_WANDERING, _TREND, _SEASON if season > 1 else _SEASON[:1], _SHOCKS if known else _SHOCKS[:1]))
    parts = [
        (1 + w) * (q * walk + (1 + q) * b * line + s[0] * wave + s[1] * same) + w * (apart == 0)
        for (q, _), (b, _), (s, _), (w, _) in grid
    ]
    # Means of many rows are more often steady than single measurements are.
    return np.array(parts, float), np.array([np.prod([weight for _, weight in own]) for own in grid]) ** (1 + known)
