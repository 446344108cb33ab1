"""Errors in time order: an AR(1) process, up to a random walk, plus independent noise. Together they are ARMA(1, 1)."""

from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy.linalg import cholesky_banded, solve_banded

WALK = 0.9999
# The process's persistence, and the variance of its innovations over that of the noise. First, independent errors.
PROCESSES = ((0.0, 0.0), *product((0.3, 0.6, 0.8, 0.9, 0.96, WALK), (0.03, 0.15, 0.6, 3.0, 100.0)))
# Short series make a random walk look stationary, so the walks together have as much prior weight as all the rest.
# The faintest drift is all but a trend under noise, and at full weight would leave no such trend to be found.
LOG_PRIOR = np.log(
    [10 if not rho else (5 if rho == WALK else 1) * (1 if ratio > 0.1 else 0.1) for rho, ratio in PROCESSES]
)


@dataclass(frozen=True, eq=False)
class Order:
    """`rows` sorts by series and then time. In that order, `gaps` is the time since the row before, or ∞."""

    rows: np.ndarray
    gaps: np.ndarray

    @classmethod
    def of(cls, times: np.ndarray, series: np.ndarray | None = None) -> "Order":
        series = np.zeros(len(times)) if series is None else series
        rows = np.lexsort((times, series))
        return cls(rows, np.r_[np.inf, np.where(np.diff(series[rows]), np.inf, np.diff(times[rows]))])

    def long_run_ratio(self, residuals: np.ndarray) -> float:
        """How much the variance of a series' mean exceeds that of independent rows, were these residuals AR(1)."""
        ordered, follows = residuals[self.rows], np.isfinite(self.gaps)
        length = len(ordered) / np.count_nonzero(~follows)
        # Taking out a series' own mean lowers the correlation by about (1 + 2ρ) / length.
        rho = (ordered[1:] * follows[1:]) @ ordered[:-1] / max(ordered @ ordered, 1e-300)
        rho = np.clip(rho + (1 + 2 * rho) / length, 0, WALK)
        return float(min((1 + rho) / (1 - rho), length))

    def whiten(
        self, table: np.ndarray, weights: np.ndarray, process: tuple[float, float]
    ) -> tuple[np.ndarray, np.ndarray]:
        """L⁻¹ applied along the rows, and L's diagonal, where LL′ is the errors' covariance. Noise goes as 1/weights.

        Prais and Winsten's differences leave a tridiagonal covariance, so this takes linear time.
        """
        (rho, ratio), noise = process, 1 / weights[self.rows]
        carried = rho**self.gaps * (rho > 0)
        earlier = np.r_[0, noise[:-1]]
        variances = ratio * np.median(noise) * (1 - carried**2) / (1 - rho**2) + noise + carried**2 * earlier
        factor = cholesky_banded([variances, np.r_[-(carried * earlier)[1:], 0]], lower=True, check_finite=False)
        differences = table[:, self.rows]
        differences[:, 1:] -= carried[1:] * differences[:, :-1]
        whitened, diagonal = np.empty_like(table), np.empty(len(weights))
        diagonal[self.rows] = factor[0]
        whitened[:, self.rows] = solve_banded((1, 0), factor, differences.T, check_finite=False).T
        return whitened, diagonal
