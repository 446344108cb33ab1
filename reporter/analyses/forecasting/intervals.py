"""90% forecast intervals from the errors of earlier forecasts, widened or narrowed by how the latest ones fared."""

import numpy as np
from scipy.special import ndtri, stdtrit

from reporter.analyses.performance.conformal import COVERAGE
from reporter.models.series import grids

LEAST_ORIGINS = 4
# These five were chosen by the interval score, on public and simulated series that are in no benchmark.
# In origins' worth of evidence: how far a series' scale is drawn to the panel's.
PRIOR_ORIGINS = 4
# The half-life of turbulence in periods, the share of it that lasts, and the share that is the whole panel's.
HALF_LIFE, LASTING, SHARED = 4, 2 / 3, 0.4
# At so many degrees of freedom, the errors' own quantile counts as much as Student's.
EVEN_FREEDOM = 100
_UPPER = (1 + COVERAGE) / 2
# A normal error's standard deviation over its mean size.
_SD_PER_SIZE = np.sqrt(np.pi / 2)


def margins(errors: np.ndarray, origins: np.ndarray, values: np.ndarray, steps: int) -> np.ndarray:
    """Half-widths, series by steps, for a forecast from the end of `values`. Errors of later periods are not used.

    The half-width is q s v h^b: s is the series' mean absolute error and v its turbulence, and b and q are the panel's.
    """
    known, unit, horizon = values.shape[1], grids.volatility(values)[:, None], errors.shape[2]
    seen = grids.targets(origins, horizon) < known
    sizes = np.where(seen[:, None], np.abs(errors) / unit, np.nan)[seen[:, 0]]
    origins = origins[seen[:, 0]]
    weights = recency(origins, known, horizon)[:, None, None]
    power = growth(sizes, weights)
    sizes /= np.arange(1, horizon + 1) ** power
    evidence = np.sum(weights[..., 0] * ~np.isnan(sizes[..., 0]), 0)
    pooled = np.nan_to_num(grids.mean(sizes, None, weights), nan=1 / _SD_PER_SIZE)
    own = np.nan_to_num(grids.mean(sizes, (0, 2), weights))
    scale = ((evidence * own + PRIOR_ORIGINS * pooled) / (evidence + PRIOR_ORIGINS))[:, None]
    relative = sizes / np.maximum(scale, 1e-300)
    relative = relative[~np.isnan(relative)]
    freedom = degrees_of_freedom(origins, horizon) * min(len(values), 3)
    trust = freedom / (freedom + EVEN_FREEDOM)
    own_quantile = np.quantile(relative, COVERAGE) if len(relative) else ndtri(_UPPER) * _SD_PER_SIZE
    quantile = trust * own_quantile + (1 - trust) * stdtrit(freedom, _UPPER) * _SD_PER_SIZE
    now = turbulence(sizes[..., 0], weights[..., 0], known - origins)[:, None]
    return quantile * scale * now * unit * np.arange(1, steps + 1) ** power


def turbulence(sizes: np.ndarray, weights: np.ndarray, ages: np.ndarray) -> np.ndarray:
    """Each series' latest one-step errors over its usual ones, drawn towards 1 as in a GARCH model.

    Errors further ahead come to light late, so alone they would keep a crisis long past and miss one that has begun.
    """
    usual = grids.mean(sizes, 0, weights)
    own = grids.mean(sizes, 0, 0.5 ** (ages[:, None] / HALF_LIFE)) / np.where(usual > 0, usual, np.nan)
    shared = np.nan_to_num(grids.mean(own), nan=1)
    return 1 + LASTING * (SHARED * shared + (1 - SHARED) * np.nan_to_num(own, nan=shared) - 1)


def margin_of_sum(errors: np.ndarray, origins: np.ndarray, known: int, horizon: int) -> float:
    """The half-width for a sum, from its errors at past origins, which carry the correlation between its parts."""
    seen = ~np.isnan(errors)
    spread = np.sqrt(grids.mean(errors**2, None, recency(origins, known, horizon)))
    return float(spread * stdtrit(degrees_of_freedom(origins[seen], horizon), _UPPER))


def recency(origins: np.ndarray, known: int, horizon: int) -> np.ndarray:
    return 0.5 ** ((known - origins) / max(8, 2 * horizon, known / 6))


def growth(sizes: np.ndarray, weights: np.ndarray) -> float:
    """The power of the step by which errors grow: a half for a random walk, which is assumed without evidence."""
    sizes = grids.mean(sizes, (0, 1), weights)
    steps = np.flatnonzero(sizes > 0)
    if len(steps) < 2:
        return 0.5
    return float(np.clip(np.polyfit(np.log(steps + 1), np.log(sizes[steps]), 1)[0], 0.05, 1))


def degrees_of_freedom(origins: np.ndarray, horizon: int) -> float:
    """Forecasts from nearby origins overlap, so they count as fewer than they are."""
    span = np.ptp(origins) + 1 if len(origins) else 0
    return float(max(min(len(origins), span / (1 + horizon / 2)), 3))
