"""From rows to the series of their periods' means, with the noise that so many rows imply, and its departures."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from reporter.stats import intervention
from reporter.stats.intervention import Departure
from reporter.tables.table import Column

# In rows' worth of evidence: how far a level's variance is drawn to that of all rows.
PRIOR_ROWS = 10
_SWEEPS = 4
_ROWS_FOR_A_SLOPE = 10


@dataclass(frozen=True, eq=False)
class Rows:
    """Each row's value, weight and period, of `count` periods with `season` in a cycle.

    Unless each period is a new `sample`, the rows are a panel's, and their spread says little of how their mean swings.
    """

    values: np.ndarray
    weights: np.ndarray
    period: np.ndarray
    count: int
    season: int = 1
    sample: bool = True

    def take(self, rows: np.ndarray) -> "Rows":
        return replace(self, values=self.values[rows], weights=self.weights[rows], period=self.period[rows])

    def _sums(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self.period, values, self.count)

    @cached_property
    def sizes(self) -> np.ndarray:
        """Each period's effective number of rows (Kish), or NaN."""
        squares = self._sums(self.weights**2)
        return self._sums(self.weights) ** 2 / np.where(squares > 0, squares, np.nan)

    @cached_property
    def means(self) -> np.ndarray:
        totals = self._sums(self.weights)
        return self._sums(self.weights * self.values) / np.where(totals > 0, totals, np.nan)

    @cached_property
    def freedom(self) -> int:
        return len(self.values) - int(np.isfinite(self.sizes).sum())

    @cached_property
    def _moments(self) -> tuple[float, float]:
        """The variance and the skewness of rows about their period's mean."""
        if self.freedom < 1:
            return 0, 0
        left = np.nan_to_num(self.values - self.means[self.period])
        second, third = (float(np.average(left**power, weights=self.weights)) for power in (2, 3))
        return (
            (second * len(left) / self.freedom, third / second**1.5)
            if second > 1e-20 * np.mean(self.values**2)
            else (0, 0)
        )

    @property
    def variance(self) -> float:
        return self._moments[0]

    def departure(
        self, shapes: np.ndarray, level: np.ndarray | None = None, without: tuple[int, float] = (0, 0)
    ) -> Departure:
        """Of all rows, or of those marked by `level` from the others. `without` is a known step: start and size."""
        sides = [self] if level is None else [self.take(level), self.take(~level)]
        means = sides[0].means - sum(side.means for side in sides[1:])
        means = means - without[1] * intervention.step(self.count, without[0])
        if not self.variance or (level is None and not self.sample):
            return intervention.departure(means, shapes, self.season)
        variances = [(s.freedom * s.variance + PRIOR_ROWS * self.variance) / (s.freedom + PRIOR_ROWS) for s in sides]
        noise = np.sum([variance / side.sizes for variance, side in zip(variances, sides, strict=True)], 0)
        rows = np.array([np.maximum(shapes @ np.nan_to_num(side.sizes), 1) for side in sides])
        skew = self._moments[1] * (rows[0] ** -2 - np.sum(rows[1:] ** -2, 0)) / np.sum(1 / rows, 0) ** 1.5
        return intervention.departure(
            means, shapes, self.season, noise, self.sample and sides[0].freedom >= PRIOR_ROWS, skew
        )

    def newest(self, start: int, level: np.ndarray | None = None) -> Departure:
        """The last period against those before `start`."""
        kept = (self.period < start) | (self.period == self.count - 1)
        shape = intervention.step(self.count, self.count - 1)[None]
        return self.take(kept).departure(shape, None if level is None else level[kept])

    def given(self, columns: Sequence[np.ndarray], logarithmic: bool) -> "Rows":
        """Less what a straight line in `columns` expects, as learned from all periods but the last."""
        earlier = self.period < self.count - 1
        columns = columns[: earlier.sum() // _ROWS_FOR_A_SLOPE]
        usable = [c for c in columns if np.isfinite(c[earlier]).any() and np.nanstd(c[earlier]) > 0]
        if not usable:
            return self
        x = np.column_stack([np.log(c) if logarithmic and np.nanmin(c) > 0 else c for c in usable])
        x = np.nan_to_num((x - np.nanmean(x[earlier], 0)) / np.nanstd(x[earlier], 0))
        gram = x[earlier].T @ x[earlier] + np.eye(x.shape[1])
        return replace(self, values=self.values - x @ np.linalg.solve(gram, x[earlier].T @ self.values[earlier]))


def is_multiplicative(y: np.ndarray) -> bool:
    """Whether Box and Cox's likelihood prefers the logarithm."""
    return bool(y.min() > 0 and np.ptp(y) and np.log(np.log(y).std()) + np.log(y).mean() < np.log(y.std()))


def additive_parts(y: np.ndarray, weights: np.ndarray, period: np.ndarray, factors: Sequence[Column]) -> np.ndarray:
    """Factors by rows: each one's effect within periods, by backfitting. The last period teaches only new levels."""
    weights = weights * np.where(period == period.max(), 1e-6, period >= 0)
    codes = [period + 1, *(factor.values + 1 for factor in factors)]
    parts, left = np.zeros((len(codes), len(y))), y.astype(float)
    totals = [np.maximum(np.bincount(code, weights), 1e-300) for code in codes]
    for _ in range(_SWEEPS):
        for part, code, total in zip(parts, codes, totals, strict=True):
            change = (np.bincount(code, weights * left) / total)[code]
            part += change
            left -= change
    return parts[1:]
