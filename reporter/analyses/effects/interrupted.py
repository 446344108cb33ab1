"""An interrupted series: segmented regression with a season, and errors that follow one another in time."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reporter.models.inference.autoregression import Order
from reporter.models.inference.working import regress
from reporter.stats.clustered import Estimate
from reporter.study.series import Calendar

FEWEST_BEFORE = 6
# A cycle with more places than this is fitted by so many pairs of sines and cosines.
_MOST_PLACES, _HARMONICS = 24, 3
_FEWEST_FOR_SLOPE = 4
_FEWEST_FREEDOM = 3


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
        """The later slope is centred, so that the step is the mean gap from the earlier trend."""
        since = self.after * (self.periods - self.periods[self.after].mean()) / np.ptp(self.periods)
        return np.vstack([self._baseline, since]) if self.after.sum() >= _FEWEST_FOR_SLOPE else self._baseline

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


def mean_shift(y: np.ndarray, periods: np.ndarray, after: np.ndarray, terms: np.ndarray) -> Estimate | None:
    """The coefficient of `after` beside these terms, averaged over the inference core's processes for the errors."""
    design, order = np.vstack([after, terms]).astype(float), Order.of(periods.astype(float))
    if after.all() or not after.any() or len(y) - len(design) - 1 < _FEWEST_FREEDOM:
        return None
    fit = regress(design, y[None].astype(float), np.ones(len(y)), [], np.zeros(len(design)), order)
    error = float(np.sqrt(fit.covariance[0, 0]))
    return (
        Estimate(float(fit.coefficients[0, 0]), error, fit.df) if error > 0 and len(fit.kept) == len(design) else None
    )
