"""ETS, Theta and the regression on lags, averaged, and fitted again as the origin rolls forward."""

from dataclasses import dataclass, field

import numpy as np

from reporter.models.series import grids, lags, seasons, smoothing
from reporter.study.series import Calendar

MEMBERS = ("ets", "theta", "lags")
# The smoothing parameters cost most and move least, so they wait until the data have grown by this factor.
GROWTH_BEFORE_REFIT = 1.6
LEAST_LONG_CYCLES = 6
MOST_HISTORY = 1500


@dataclass
class Combination:
    """Call `forecast` with ever more periods known."""

    calendar: Calendar
    _parameters: smoothing.SmoothingParameters | None = field(default=None, init=False)
    _estimated_at: int = field(default=0, init=False)

    def forecast(
        self, values: np.ndarray, known: int, origins: np.ndarray, horizon: int, refit: bool = False
    ) -> np.ndarray:
        """Members by origins by series by steps. Only `known` periods teach; later ones just update the states."""
        short, long = self.calendar.season, self.calendar.long_season
        season = long if long <= 168 and known >= LEAST_LONG_CYCLES * long else short
        index = seasons.indices(values[:, :known], season)
        skipped = max(min(known, origins.min()) - MOST_HISTORY, 0)
        periods = np.arange(skipped, max(known, origins.max()))
        adjusted = values[:, periods] - index[:, periods % season]
        ahead = index[:, grids.targets(origins, horizon) % season].swapaxes(0, 1)
        stale = refit or known >= GROWTH_BEFORE_REFIT * self._estimated_at
        if self._parameters is None or stale:
            self._parameters, self._estimated_at = smoothing.estimate(adjusted[:, : known - skipped]), known
        known, origins, (simple, best) = known - skipped, origins - skipped, self._parameters
        level = smoothing.states(adjusted, known, simple)[0]
        slope = grids.slopes(adjusted[:, max(known - smoothing.WINDOW, 0) : known])
        members = (
            smoothing.ets(adjusted, known, origins, horizon, best),
            smoothing.theta(level, slope, origins, horizon, simple[:, 0]),
            lags.forecast(adjusted, level, known, origins, horizon, tuple({short, long})),
        )
        return np.array([grids.completed(member + ahead) for member in members])


def combined(members: np.ndarray, errors: np.ndarray) -> np.ndarray:
    """The members' mean, each weighted by the inverse square of its mean squared error so far (members by anything)."""
    squares = grids.mean(errors.reshape(len(errors), -1) ** 2, 1)
    weights = (squares.min() / squares) ** 2 if (squares > 0).all() else np.ones(len(members))
    return np.average(members, 0, weights)


def prefers_logarithm(values: np.ndarray) -> bool:
    """Whether changes are more nearly constant as shares than as amounts: Box and Cox's likelihood at 0 and at 1."""
    if not np.nanmin(values) > 0:
        return False
    logs = np.log(values)
    changes = np.sum(~np.isnan(np.diff(values)), 1)
    gain = np.log(grids.volatility(values) / grids.volatility(logs)) - np.nan_to_num(grids.mean(logs, 1))
    return bool(changes @ gain > 0)
