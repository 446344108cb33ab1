"""ETS, Theta, a regression on lags and the airline model, averaged, and fitted again as the origin rolls forward."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from reporter.models.series import airline, grids, lags, seasons, smoothing, trading_days
from reporter.models.series.estimation import WINDOW
from reporter.study.series import Calendar

MEMBERS = ("ets", "theta", "lags", "airline")
# The smoothing parameters cost most and move least, so they wait until the data have grown by this factor.
GROWTH_BEFORE_REFIT = 1.6
LEAST_LONG_CYCLES = 6
MOST_HISTORY = 1500


class Members(NamedTuple):
    """`forecasts` are members by origins by series by steps, and `shares` (members by series) how far each applies.

    They come in the order of `MEMBERS`. A calendar without a season has no airline model.
    """

    forecasts: np.ndarray
    shares: np.ndarray

    def combined(self, squares: np.ndarray) -> np.ndarray:
        """Weighted by the inverse of each one's mean squared error so far, if it has one (Bates and Granger, 1969)."""
        weights = self.shares * (squares.min() / squares[:, None] if squares.size and (squares > 0).all() else 1)
        return np.einsum("mosh,ms->osh", self.forecasts, weights / weights.sum(0))


@dataclass
class Combination:
    """Call `forecast` with ever more periods known."""

    calendar: Calendar
    _smoothing: np.ndarray = field(init=False)
    _airline: np.ndarray = field(init=False)
    _estimated_at: int = field(default=0, init=False)

    def forecast(
        self, values: np.ndarray, known: int, origins: np.ndarray, horizon: int, refit: bool = False
    ) -> Members:
        """Only `known` periods teach; later ones just update the states."""
        short, long = self.calendar.season, self.calendar.long_season
        season = long if long <= 168 and known >= LEAST_LONG_CYCLES * long else short
        targets = grids.targets(origins, horizon)
        trading = trading_days.effects(values[:, :known], self.calendar, max(known, targets.max() + 1))
        index = seasons.indices(values[:, :known] - trading[:, :known], season)
        skipped = max(min(known, origins.min()) - MOST_HISTORY, 0)
        periods = np.arange(skipped, max(known, origins.max()))
        seasonal = values[:, periods] - trading[:, periods]
        adjusted, ahead = seasonal - index[:, periods % season], index[:, targets % season].swapaxes(0, 1)
        stale = refit or known >= GROWTH_BEFORE_REFIT * self._estimated_at
        if stale:
            self._smoothing, self._estimated_at = smoothing.estimate(adjusted[:, : known - skipped]), known
        known, origins, (simple, damped) = known - skipped, origins - skipped, self._smoothing
        (level, damped_level), (_, trend) = smoothing.states(adjusted, known, self._smoothing)
        slope = grids.slopes(adjusted[:, max(known - WINDOW, 0) : known])
        found = [
            smoothing.ets(damped_level, trend, origins, horizon, damped[:, 2]) + ahead,
            smoothing.theta(level, slope, origins, horizon, simple[:, 0]) + ahead,
            lags.forecast(adjusted, level, known, origins, horizon, tuple({short, long})) + ahead,
        ]
        shares = [np.ones(len(values))] * len(found)
        if short > 1:
            if stale:
                self._airline = airline.estimate(seasonal[:, :known], season)
            own = airline.forecast(seasonal, season, origins, horizon, self._airline)
            found.append(np.where(np.isnan(own), found[0], own))
            # It does not shrink its season, so it would make one of noise.
            shares.append(seasons.reliability(index, adjusted[:, :known]))
        return Members(np.array([*map(grids.completed, found)]) + grids.at(trading, targets), np.array(shares))


def prefers_logarithm(values: np.ndarray) -> bool:
    """Whether changes are more nearly constant as shares than as amounts: Box and Cox's likelihood at 0 and at 1."""
    if not np.nanmin(values) > 0:
        return False
    logs = np.log(values)
    changes = np.sum(~np.isnan(np.diff(values)), 1)
    gain = np.log(grids.volatility(values) / grids.volatility(logs)) - np.nan_to_num(grids.mean(logs, 1))
    return bool(changes @ gain > 0)
