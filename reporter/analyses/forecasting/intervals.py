"""90% forecast intervals from the errors of earlier forecasts: a scale for each series, growing with the step."""

import numpy as np
from scipy.special import ndtri, stdtrit

from reporter.analyses.performance.conformal import COVERAGE
from reporter.models.series import grids

# In origins' worth of evidence: how far a series' scale is drawn to the panel's.
PRIOR_ORIGINS = 4
LEAST_ORIGINS = 4
_UPPER = (1 + COVERAGE) / 2


def margins(errors: np.ndarray, origins: np.ndarray, values: np.ndarray, steps: int) -> np.ndarray:
    """Half-widths, series by steps, for a forecast from the end of `values`. Errors of later periods are not used.

    The half-width is q s h^b: s is the series' recent root mean squared error, and b and q are shared by the panel.
    """
    known, unit = values.shape[1], grids.volatility(values)[:, None]
    seen = grids.targets(origins, errors.shape[2]) < known
    scaled = np.where(seen[:, None], errors / unit, np.nan)[seen[:, 0]]
    origins = origins[seen[:, 0]]
    weights = recency(origins, known, errors.shape[2])[:, None, None]
    power = growth(scaled, weights)
    scaled /= np.arange(1, errors.shape[2] + 1) ** power
    evidence = np.sum(weights[..., 0] * ~np.isnan(scaled[..., 0]), 0)
    pooled = np.nan_to_num(grids.mean(scaled**2, None, weights), nan=1)
    own = np.nan_to_num(grids.mean(scaled**2, (0, 2), weights))
    scale = np.sqrt((evidence * own + PRIOR_ORIGINS * pooled) / (evidence + PRIOR_ORIGINS))[:, None]
    sizes = np.abs(scaled / np.maximum(scale, 1e-300))
    sizes = sizes[~np.isnan(sizes)]
    # The errors' own quantile counts as they grow many, and Student's until then.
    freedom = degrees_of_freedom(origins, errors.shape[2]) * min(len(values), 3)
    trust = freedom / (freedom + 30)
    own_quantile = np.quantile(sizes, COVERAGE) if len(sizes) else ndtri(_UPPER)
    quantile = trust * own_quantile + (1 - trust) * stdtrit(freedom, _UPPER)
    return quantile * scale * unit * np.arange(1, steps + 1) ** power


def margin_of_sum(errors: np.ndarray, origins: np.ndarray, known: int, horizon: int) -> float:
    """The half-width for a sum, from its errors at past origins, which carry the correlation between its parts."""
    seen = ~np.isnan(errors)
    spread = np.sqrt(grids.mean(errors**2, None, recency(origins, known, horizon)))
    return float(spread * stdtrit(degrees_of_freedom(origins[seen], horizon), _UPPER))


def recency(origins: np.ndarray, known: int, horizon: int) -> np.ndarray:
    return 0.5 ** ((known - origins) / max(8, 2 * horizon, known / 6))


def growth(errors: np.ndarray, weights: np.ndarray) -> float:
    """The power of the step by which errors grow: a half for a random walk, which is assumed without evidence."""
    sizes = grids.mean(np.abs(errors), (0, 1), weights)
    steps = np.flatnonzero(sizes > 0)
    if len(steps) < 2:
        return 0.5
    return float(np.clip(np.polyfit(np.log(steps + 1), np.log(sizes[steps]), 1)[0], 0.05, 1))


def degrees_of_freedom(origins: np.ndarray, horizon: int) -> float:
    """Forecasts from nearby origins overlap, so they count as fewer than they are."""
    span = np.ptp(origins) + 1 if len(origins) else 0
    return float(max(min(len(origins), span / (1 + horizon / 2)), 3))
