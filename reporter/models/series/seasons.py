"""Seasonal indices: classical decomposition, with recent cycles counting more and noise shrunk away."""

import numpy as np

from reporter.models.series import grids

MOST_CYCLES = 20
DECAYS = (1.0, 0.85, 0.7, 0.5)
# From this many series on, each is shrunk towards the pattern that they share instead of towards none.
LEAST_FOR_COMMON = 4
# A season is half believed at so many times its noise. From 1 to 10 the errors on public series hardly differ.
NOISE_MARGIN, REMEMBERED_CYCLES = 3, 10


def indices(values: np.ndarray, season: int) -> np.ndarray:
    """Additive indices, series by `period % season`. All are 0 until half as much again as one cycle has been seen."""
    count, length = values.shape
    if season == 1 or length < 1.5 * season + 1:
        return np.zeros((count, season))
    recent = values[:, -MOST_CYCLES * season :]
    detrended = np.pad(
        recent - _trend(recent, season), ((0, 0), (-recent.shape[1] % season, 0)), constant_values=np.nan
    )
    unit = grids.volatility(recent)[:, None]
    cycles = (detrended / unit).reshape(count, -1, season)
    decay = min(DECAYS, key=lambda decay: _error(cycles, decay))
    weights = _weights(cycles, decay) * ~np.isnan(cycles)
    own = np.nan_to_num(grids.mean(cycles, 1, weights))
    own -= own.mean(1, keepdims=True)
    # Half the squared change from one cycle to the next estimates the noise, even if the pattern drifts.
    noise = np.nan_to_num(grids.mean(np.diff(cycles, axis=1) ** 2, (1, 2)) / 2, nan=1)
    noise *= np.mean(np.sum(weights**2, 1) / np.maximum(np.sum(weights, 1), 1e-9) ** 2, 1)
    prior = np.zeros_like(own)
    if count >= LEAST_FOR_COMMON:
        common = _shrunk(own.mean(0, keepdims=True), noise.mean(keepdims=True) / count)[0]
        prior = np.outer(_loadings(own, common, noise), common)
    return np.roll((prior + _shrunk(own - prior, noise)) * unit, length, axis=1)


def reliability(index: np.ndarray, adjusted: np.ndarray) -> np.ndarray:
    """From 0 to 1 for each series: the indices' variance as a share of itself and the noise in a mean of the cycles."""
    cycles = np.clip(np.sum(~np.isnan(adjusted), 1) / index.shape[1], 1, REMEMBERED_CYCLES)
    return index.var(1) / (index.var(1) + NOISE_MARGIN * grids.volatility(adjusted) ** 2 / 2 / cycles)


def _loadings(own: np.ndarray, common: np.ndarray, noise: np.ndarray) -> np.ndarray:
    """How strongly each series follows the common pattern: 1, unless the series differ by more than their noise."""
    size = max(common @ common, 1e-12)
    apart, errors = (own - own.mean(0)) @ common / size, noise / size
    spread = max(np.mean(apart**2 - errors), 0)
    return 1 + apart * spread / np.maximum(spread + errors, 1e-12)


def _shrunk(pattern: np.ndarray, noise: np.ndarray) -> np.ndarray:
    """The positive-part James-Stein estimate of each row."""
    return pattern * np.clip(1 - noise / np.maximum(np.mean(pattern**2, 1), 1e-12), 0, 1)[:, None]


def _trend(values: np.ndarray, season: int) -> np.ndarray:
    """The centred moving average over one cycle, continued in a straight line to both ends."""
    filled, half = grids.carried(values), season // 2
    means = grids.trailing(filled, season)[:, season - 1 :]
    middle = means if season % 2 else (means[:, 1:] + means[:, :-1]) / 2
    steps = np.arange(1, half + 1)
    before = middle[:, :1] - np.outer(grids.slopes(middle[:, :season]), steps[::-1])
    after = middle[:, -1:] + np.outer(grids.slopes(middle[:, -season:]), steps)
    return np.hstack([before, middle, after])


def _weights(cycles: np.ndarray, decay: float) -> np.ndarray:
    return decay ** np.arange(cycles.shape[1])[::-1, None]


def _error(cycles: np.ndarray, decay: float) -> float:
    """How well the earlier cycles foretell each later one."""
    earlier = np.tri(cycles.shape[1], k=-1)[1:] * _weights(cycles, decay).T
    sums, totals = earlier @ grids.zeroed(cycles), earlier @ ~np.isnan(cycles)
    misses = cycles[:, 1:] - sums / np.where(totals > 0, totals, np.nan)
    return float(np.nansum(np.abs(misses) * _weights(misses, 0.85)))
