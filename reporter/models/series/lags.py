"""One ridge regression for all the series, on where each has lately been: a direct forecast for each step ahead."""

import numpy as np

from reporter.models.series import grids
from reporter.models.series.rules import lagged

MOST_ROWS = 6000
MOST_ORIGINS = 750
# In rows' worth of evidence, and growing with the step since successive targets overlap.
PENALTY, PENALTY_PER_STEP = 10, 2


def forecast(
    adjusted: np.ndarray, level: np.ndarray, known: int, origins: np.ndarray, horizon: int, seasons: tuple[int, ...]
) -> np.ndarray:
    """Predicts the departure from the smoothed `level`, in each series' own unit. Learns from `known` periods."""
    count = len(adjusted)
    unit = grids.volatility(adjusted[:, :known])[:, None]
    values, level = adjusted / unit, level / unit
    cycle = max(min(seasons), 4)
    earliest = max(2, known - MOST_ORIGINS)
    past = np.unique(np.linspace(earliest, known - 1, max(MOST_ROWS // count, 24)).astype(np.intp))
    past = past[past >= earliest]
    every = np.concatenate([past, origins])
    recent = _recent(values, level, cycle, every)
    anchor = level[:, every - 1].T
    # How unusual the same season was last time, against its neighbours then.
    unusual = {lag: values - grids.trailing(values, min(lag, 2 * cycle)) for lag in seasons if 1 < lag < known}
    seasonal = [grids.zeroed(grids.at(own, lagged(every, horizon, lag))) for lag, own in unusual.items()]
    outcome = grids.at(values[:, :known], grids.targets(past, horizon)) - anchor[: len(past), :, None]
    found = np.empty((len(origins), count, horizon))
    for step in range(horizon):
        features = np.dstack([recent, *(own[..., step] for own in seasonal)])
        seen = ~np.isnan(outcome[..., step])
        x, y = features[: len(past)][seen], outcome[..., step][seen]
        gram = x.T @ x
        # Series of a panel move together, so each adds less than a row of its own.
        penalty = (PENALTY + PENALTY_PER_STEP * step) * np.sqrt(count) * (np.diag(gram) / max(len(y), 1) + 1e-3)
        found[..., step] = features[len(past) :] @ np.linalg.solve(gram + np.diag(penalty), x.T @ y)
    return (anchor[len(past) :, :, None] + found) * unit


def _recent(values: np.ndarray, level: np.ndarray, cycle: int, origins: np.ndarray) -> np.ndarray:
    """Origins by series by features: the last values and longer means less the level, and the panel's mean of two."""
    last = origins[:, None] - 1
    means = [grids.at(grids.trailing(values, width), last) for width in (cycle, 2 * cycle, 4 * cycle)]
    own = np.concatenate([grids.at(values, last - np.arange(4)), *means], 2) - grids.at(level, last)
    shared = [np.broadcast_to(grids.mean(own[..., j], 1)[:, None], own.shape[:2]) for j in (0, 5) if len(values) > 1]
    return grids.zeroed(np.dstack([own, *shared, np.ones(own.shape[:2])]))
