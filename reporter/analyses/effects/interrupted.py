"""An interrupted series: segmented regression with a season, and errors that follow one another in time."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import qr

from reporter.models.inference.autoregression import WALK, Order
from reporter.stats.clustered import Estimate
from reporter.study.series import Calendar

FEWEST_BEFORE = 6
# A cycle with more places than this is fitted by so many pairs of sines and cosines.
_MOST_PLACES, _HARMONICS = 24, 3
_FEWEST_FOR_SLOPE = 4
_FEWEST_FREEDOM = 3
# Processes for the errors, as `Order.whiten` takes them, each with a head start in log likelihood. A short random walk
# looks stationary, so it stands until it is rejected, and the less firmly the more noise would hide it. The head starts
# were chosen for even coverage on seeds other than those of benchmarks/effects.py.
_PURE = 1e4
_PROCESSES = {
    (0.0, 0.0): 0.0,
    **{(rho, _PURE): 0.0 for rho in (0.2, 0.4, 0.6, 0.7, 0.8, 0.9)},
    **{(WALK, ratio): start for ratio, start in ((0.03, 0), (0.15, 0.5), (0.6, 1.5), (3, 2), (_PURE, 2.5))},
}


@dataclass(frozen=True, eq=False)
class Interrupted:
    """One value for each of `periods`, which count from 0 and may have gaps. `after` marks those since the change."""

    y: np.ndarray
    periods: np.ndarray
    after: np.ndarray
    calendar: Calendar | None = None

    @cached_property
    def season(self) -> np.ndarray:
        """The terms of each cycle that ran its whole course before the change, and half as long again in all."""
        terms: list[np.ndarray] = []
        before, span = np.ptp(self.periods[~self.after]) + 1, np.ptp(self.periods) + 1
        calendar = self.calendar
        for length in dict.fromkeys((calendar.season, calendar.long_season) if calendar else ()):
            if length == 1 or before < length or span < 1.5 * length:
                continue
            if length <= _MOST_PLACES:
                terms += [self.periods % length == place for place in range(1, length)]
                continue
            yearly = calendar and calendar.unit in ("week", "day") and calendar.per_year
            angles = 2 * np.pi * self.periods / (yearly or length)
            terms += [wave(k * angles) for k in range(1, _HARMONICS + 1) for wave in (np.sin, np.cos)]
        return np.array(terms, float).reshape(-1, len(self.y))

    @cached_property
    def _baseline(self) -> np.ndarray:
        return np.vstack([self.periods / np.ptp(self.periods), self.season])

    @cached_property
    def _terms(self) -> np.ndarray:
        return np.vstack([self._baseline, later_slope(self.periods, self.after)])

    @cached_property
    def _least_squares(self) -> tuple[np.ndarray, np.ndarray]:
        design = np.vstack([self._terms, self.after, np.ones(len(self.y))])
        coefficients = np.linalg.lstsq(design.T, self.y)[0]
        return coefficients, self.y - coefficients @ design

    @property
    def residuals(self) -> np.ndarray:
        return self._least_squares[1]

    def effect(self) -> Estimate | None:
        return mean_shift(self.y, self.periods, self.after, self._terms)

    def expected(self, effect: float) -> np.ndarray:
        """The earlier trend and the season, at the height that leaves this mean gap after the change."""
        path = self._least_squares[0][: len(self._baseline)] @ self._baseline
        return path + (self.y - path)[self.after].mean() - effect


def later_slope(periods: np.ndarray, after: np.ndarray) -> np.ndarray:
    """One term or none. It is centred, so that the step beside it is the mean gap since the change."""
    if after.sum() < _FEWEST_FOR_SLOPE:
        return np.empty((0, len(periods)))
    return (after * (periods - periods[after].mean()) / np.ptp(periods))[None]


def mean_shift(y: np.ndarray, periods: np.ndarray, after: np.ndarray, terms: np.ndarray) -> Estimate | None:
    """The coefficient of `after` beside these terms, by generalised least squares.

    The errors' process is chosen by restricted likelihood, and taken for a random walk whenever it is near one, as in
    Perron and Yabu's test for a break. An average over the processes is too wide where the errors merely persist.
    """
    design, order = np.vstack([after, terms, np.ones(len(y))]), Order.of(periods.astype(float))
    freedom = len(y) - len(design)
    if freedom < _FEWEST_FREEDOM or np.linalg.matrix_rank(design) < len(design):
        return None

    def fit(process: tuple[float, float]) -> tuple[float, float, float]:
        (whitened,), (spreads,) = order.whiten(np.vstack([design, y - y.mean()]), np.ones(len(y)), np.array([process]))
        # The triangle's last corner is the length of the residuals.
        triangle = qr(whitened.T, mode="r")[0][: len(whitened)]
        step, sizes = np.linalg.inv(triangle[:-1, :-1])[0], np.abs(triangle.diagonal()) + 1e-300
        likelihood = -np.log(spreads).sum() - np.log(sizes[:-1]).sum() - freedom * np.log(sizes[-1])
        return likelihood + _PROCESSES[process], step @ triangle[:-1, -1], sizes[-1] * np.sqrt(step @ step / freedom)

    _, value, error = max(map(fit, _PROCESSES))
    return Estimate(float(value), float(error), freedom) if error > 1e-9 * y.std() > 0 else None
