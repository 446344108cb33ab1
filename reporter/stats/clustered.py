"""Intervals and tests on per-row values, counting units as independent and not rows or repeats.

`rows` are positions in the study's sample, and may repeat; `units` numbers every row's unit, from 0.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtr, stdtrit

from reporter.results.base import Interval
from reporter.stats.proportions import wilson


@dataclass(frozen=True)
class Estimate:
    """A value with its standard error, taken to follow Student's t."""

    value: float
    error: float
    freedom: int

    def interval(self) -> Interval:
        reach = self.error * stdtrit(self.freedom, 0.975)
        return Interval(estimate=self.value, lower=self.value - reach, upper=self.value + reach)

    def exponential(self, power: float = 1) -> Interval:
        """The interval of exp(power × value), for a positive power."""
        reach = self.error * stdtrit(self.freedom, 0.975)
        estimate, lower, upper = np.exp(np.minimum(power * (self.value + np.array([0, -reach, reach])), 700))
        return Interval(estimate=estimate, lower=lower, upper=upper)

    @property
    def p_positive(self) -> float:
        """The one-sided p-value for the true value being above zero."""
        if not self.error > 0:
            return 0.0 if self.value > 0 and self.error == 0 else 1.0
        return float(stdtr(self.freedom, -self.value / self.error))


def mean(values: np.ndarray, rows: np.ndarray, units: np.ndarray) -> Estimate:
    """The mean, with a cluster-robust standard error. It is NaN when there is only one unit."""
    centre = float(values.mean())
    members = units[rows]
    totals = np.bincount(members, values - centre)[np.bincount(members) > 0]
    count = len(totals)
    error = np.sqrt(count / (count - 1) * (totals @ totals)) / len(values) if count > 1 else np.nan
    return Estimate(centre, float(error), max(count - 1, 1))


def log_ratio(above: np.ndarray, below: np.ndarray, rows: np.ndarray, units: np.ndarray) -> Estimate:
    """log(mean(above) / mean(below)) for paired losses, with its standard error by the delta method.

    Near a ratio of 1 this is the paired t-test. Unlike that test, it keeps its power when a few rows of a skewed
    response hold most of the loss.
    """
    # The floor makes two perfect fits equal, and keeps one perfect fit from dividing by zero.
    floor = 1e-12 * max(above.mean(), below.mean()) + 1e-300
    above, below = above + floor, below + floor
    spread = mean(above / above.mean() - below / below.mean(), rows, units)
    return Estimate(float(np.log(above.mean() / below.mean())), spread.error, spread.freedom)


def positive_mean_interval(values: np.ndarray, rows: np.ndarray, units: np.ndarray, power: float = 1) -> Interval:
    """The interval of mean(values) ** power, built on the log scale so that it stays above zero."""
    if not values.mean() > 0:
        return Interval(estimate=0, lower=0, upper=0)
    found = mean(values, rows, units)
    return Estimate(float(np.log(found.value)), found.error / found.value, found.freedom).exponential(power)


def share_interval(hits: np.ndarray, rows: np.ndarray, units: np.ndarray) -> Interval:
    """Wilson's interval for a share, on the number of independent rows that these rows are worth."""
    found = mean(hits.astype(np.float64), rows, units)
    share, count = found.value, float(found.freedom + 1)
    if found.error > 0:
        count = min(share * (1 - share) / found.error**2, len(np.unique(rows)))
    lower, upper = wilson(share, count, stdtrit(found.freedom, 0.975))
    return Interval(estimate=share, lower=lower, upper=upper)
