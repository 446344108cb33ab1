"""Errors in time order: an AR(1) process, up to a random walk, plus independent noise. Together they are ARMA(1, 1)."""

from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy.linalg import lapack

WALK = 0.9999
# The process's persistence, and the variance of its innovations over that of the noise. First, independent errors.
# A trend's variance is that of the widest walk that the data allow. Wide steps between walks would understate it.
_STATIONARY = product((0.3, 0.6, 0.8, 0.9, 0.96), (0.03, 0.15, 0.6, 3, 100))
PROCESSES = np.array([(0, 0), *_STATIONARY, *product([WALK], (0.03, 0.15, 0.3, 0.6, 1.3, 3, 100))])
# Short series make a random walk look stationary, so the walks together have as much prior weight as all the rest.
# The faintest drift is all but a trend under noise, and at full weight would leave no such trend to be found.
LOG_PRIOR = np.log(
    [10 if not rho else (3.5 if rho == WALK else 1) * (1 if ratio > 0.1 else 0.1) for rho, ratio in PROCESSES]
)


@dataclass(frozen=True, eq=False)
class Order:
    """`rows` sorts by series and then time, `back` undoes it, and `gaps[which]` is the time since the last, or ∞."""

    rows: np.ndarray
    back: np.ndarray
    gaps: np.ndarray
    which: np.ndarray

    @classmethod
    def of(cls, times: np.ndarray, series: np.ndarray | None = None) -> "Order":
        series = np.zeros(len(times)) if series is None else series
        rows = np.lexsort((times, series))
        gaps = np.r_[np.inf, np.where(np.diff(series[rows]), np.inf, np.diff(times[rows]))]
        return cls(rows, np.argsort(rows), *np.unique(gaps, return_inverse=True))

    def long_run_ratio(self, residuals: np.ndarray) -> float:
        """How much the variance of a series' mean exceeds that of independent rows, were these residuals AR(1)."""
        ordered, follows = residuals[self.rows], np.isfinite(self.gaps)[self.which]
        length = len(ordered) / np.count_nonzero(~follows)
        # Taking out a series' own mean lowers the correlation by about (1 + 2ρ) / length.
        rho = (ordered[1:] * follows[1:]) @ ordered[:-1] / max(ordered @ ordered, 1e-300)
        rho = np.clip(rho + (1 + 2 * rho) / length, 0, WALK)
        return float(min((1 + rho) / (1 - rho), length))

    def whiten(self, table: np.ndarray, weights: np.ndarray, processes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """L⁻¹ applied along the rows, and L's diagonal, where LL′ is the errors' covariance. Noise goes as 1/weights.

        Both have a first axis for the `processes`. Prais and Winsten's differences leave a tridiagonal
        covariance, so this takes linear time, and all the processes are solved end to end as one system.
        """
        (rho, ratio), noise = processes.T[:, :, None], 1 / weights[self.rows]
        carried = (rho**self.gaps * (rho > 0))[:, self.which]
        earlier = carried * np.roll(noise, 1)
        variances = ratio * np.median(noise) * (1 - carried**2) / (1 - rho**2) + noise + carried * earlier
        pivots, below, _ = lapack.dpttrf(variances.ravel(), -earlier.ravel()[1:])
        ordered = table.take(self.rows, axis=1)[:, None]
        differences = (ordered - carried * np.roll(ordered, 1, axis=2)).reshape(len(table), -1)
        solved, _ = lapack.dtbtrs([pivots, np.r_[below, 0]], differences.T, "L", diag="U", overwrite_b=True)
        spreads = np.sqrt(pivots).reshape(carried.shape)
        whitened = solved.T.reshape(len(table), *carried.shape) / spreads
        return whitened.swapaxes(0, 1).take(self.back, axis=-1), spreads.take(self.back, axis=-1)
