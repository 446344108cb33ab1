"""Forecasts from many past origins, each from what was known by then, and from the last period."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reporter.models.series import grids, regression, rules
from reporter.models.series.combination import Combination, Members
from reporter.study.series import Calendar

REFITS = 6
MOST_ORIGINS = 100
MOST_FORECASTS = 2_000_000


@dataclass(frozen=True, eq=False)
class Schedule:
    """Held-out periods run from `first` to `length`, and the test's from `split`. `reach` is the last forecast's."""

    first: int
    split: int
    length: int
    horizon: int
    reach: int
    count: int

    @cached_property
    def tiles(self) -> np.ndarray:
        """Origins a horizon apart, which forecast each held-out period once."""
        parts = ((self.first, self.split), (self.split, self.length))
        return np.concatenate([np.arange(start, stop, self.horizon) for start, stop in parts])

    @cached_property
    def origins(self) -> np.ndarray:
        """The tiles, and closer origins over the latest periods, which calibrate the intervals."""
        start = max(self.first, self.length - max(60, 10 * self.horizon, self.length // 3))
        most = int(np.clip(MOST_FORECASTS / self.count / self.horizon, 12, MOST_ORIGINS))
        return np.union1d(self.tiles, np.linspace(start, self.length - 1, most).astype(np.intp))

    @cached_property
    def targets(self) -> np.ndarray:
        return grids.targets(self.origins, self.horizon)

    def blocks(self) -> list[np.ndarray]:
        """Runs of origins that share a fit."""
        starts = np.union1d(np.geomspace(self.first, self.length, REFITS, endpoint=False).round(), self.split)
        return [block for block in np.split(self.origins, np.searchsorted(self.origins, starts)) if len(block)]

    def pick(self, forecasts: np.ndarray, code: np.ndarray, period: np.ndarray) -> np.ndarray:
        """Each row's forecast from the tile that holds its period."""
        origin = self.tiles[np.searchsorted(self.tiles, period, "right") - 1]
        return forecasts[np.searchsorted(self.origins, origin), code, period - origin]


@dataclass(frozen=True, eq=False)
class Backtest:
    """Forecasts on the working scale: `past` from each origin, and `future` (series by steps) from the last period.

    `trained` is like `past`, but up to the split it is by the one fit to all the training periods. Under a regression,
    `future` still lacks the terms' part, for which there are `coefficients`. `refitted` is like `past`, but by the
    last fit.
    """

    past: np.ndarray
    trained: np.ndarray
    future: np.ndarray
    members: np.ndarray | None = None
    coefficients: np.ndarray | None = None
    refitted: np.ndarray | None = None


def of_rule(y: np.ndarray, schedule: Schedule, lag: int, working: Callable[[np.ndarray], np.ndarray]) -> Backtest:
    """A reader averages the response itself, so the working scale comes afterwards."""
    past = working(rules.forecast(y, schedule.origins, schedule.horizon, lag))
    return Backtest(past, past, working(rules.forecast(y, np.array([schedule.length]), schedule.reach, lag)[0]))


def of_combination(
    values: np.ndarray, schedule: Schedule, calendar: Calendar, terms: np.ndarray | None = None
) -> Backtest:
    """`terms` are the grids of a dynamic regression's terms."""
    model, horizon, split = Combination(calendar), schedule.horizon, schedule.split
    done: list[np.ndarray] = []
    parts = []

    def forecast(known: int, origins: np.ndarray, steps: int) -> tuple[Members, np.ndarray | None]:
        last = known == schedule.length and origins[0] == known
        if terms is None:
            return model.forecast(values, known, origins, steps, last), None
        slopes = regression.coefficients(values[:, :known], terms[..., :known], calendar.season)
        effect = np.tensordot(slopes, terms, 1)
        found = model.forecast(values - effect, known, origins, steps, last)
        added = 0 if last else grids.at(effect, grids.targets(origins, steps))
        return found._replace(forecasts=found.forecasts + added), slopes

    def squares(known: int) -> np.ndarray:
        """The members' mean squared errors that had come to light by then, in each series' own unit."""
        if not done:
            return np.empty(0)
        found = np.concatenate(done, 1)
        actual = grids.at(values[:, :known], schedule.targets[: found.shape[1]])
        return grids.mean(((found - actual) / grids.volatility(values[:, :known])[:, None]) ** 2, (1, 2, 3))

    for block in schedule.blocks():
        members = forecast(block[0], block, horizon)[0]
        parts.append(members.combined(squares(block[0])))
        done.append(members.forecasts)
    past = np.concatenate(parts)
    trained, early = past.copy(), schedule.origins < split
    trained[early] = forecast(split, schedule.origins[early], horizon)[0].combined(squares(split))
    future, slopes = forecast(schedule.length, np.array([schedule.length]), schedule.reach)
    refitted, misses = forecast(schedule.length, schedule.origins, horizon)[0], squares(schedule.length)
    each = np.concatenate(done, 1)
    return Backtest(past, trained, future.combined(misses)[0], each, slopes, refitted.combined(misses))
