"""The rules of thumb that a reader has without any model: naive, snaive and meanf in R's forecast package."""

import numpy as np

from reporter.models.series import grids
from reporter.results.forecast import Rule
from reporter.study.series import Calendar


def available(calendar: Calendar, periods: int) -> dict[Rule, int]:
    """Each rule that so many periods allow, with how far back it looks; 0 stands for all the way."""
    lags: dict[Rule, int] = {"last": 1, "season": calendar.season, "long_season": calendar.long_season, "average": 0}
    return {
        rule: lag for k, (rule, lag) in enumerate(lags.items()) if lag < periods and lag not in [*lags.values()][:k]
    }


def forecast(values: np.ndarray, origins: np.ndarray, horizon: int, lag: int) -> np.ndarray:
    """The latest known value a multiple of `lag` periods before each target, or else the last value."""
    before = np.repeat(origins[:, None] - 1, horizon, 1)
    if not lag:
        return grids.completed(grids.at(grids.trailing(values, values.shape[1]), before))
    same = grids.at(values, lagged(origins, horizon, lag))
    return grids.completed(np.where(np.isnan(same), grids.at(grids.carried(values), before), same))


def lagged(origins: np.ndarray, horizon: int, lag: int) -> np.ndarray:
    """For each target, the latest period before the origin that is a multiple of `lag` earlier."""
    return origins[:, None] - lag + np.arange(horizon) % lag
