"""The months' figures in a series of days or weeks.

The regression's errors may wander, and from one day to the next a slow swing passes for that drift. Its test stands,
but its figures would show only part of the season.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from reporter.analyses.associations.design import Design
from reporter.analyses.associations.observed import Observed
from reporter.analyses.associations.periods import YEAR
from reporter.analyses.associations.predictors import Predictor
from reporter.models.inference.contrasts import GroupContrasts
from reporter.results.base import Interval


@dataclass(frozen=True, eq=False)
class _Months(GroupContrasts):
    figures: tuple[Interval, ...] = ()

    def levels(self, groups: Sequence[int], output: int) -> list[Interval | None]:
        return [self.figures[group] for group in groups]


def with_whole_swing(
    fitted: GroupContrasts, predictor: Predictor, observed: Observed, design: Design, in_logs: bool
) -> GroupContrasts:
    """By least squares around a straight trend, with limits from the differences between years."""
    series, codes = observed.study.series, predictor.partition.codes
    if not (series and design.trend and predictor.name == f"{series.time} (month)" and observed.measure == "mean"):
        return fitted
    whole = series.count == 1 or len(series.code) == series.count * series.length
    if series.calendar.unit in ("month", "quarter") or not whole or codes.min() < 0:
        return fitted
    y, weights = np.log(observed.values) if in_logs else observed.values, observed.sizes
    years, sizes = design.trend.values / (YEAR if series.calendar.is_date else 1), np.bincount(codes, weights)

    def means(values: np.ndarray) -> np.ndarray:
        return np.bincount(codes, weights * values) / sizes

    apart = years - means(years)[codes]
    y = y - (years - np.average(years, weights=weights)) * (weights @ (apart * y)) / (weights @ apart**2)
    figures, floor = [], -np.inf if in_logs or y.min() < 0 else 0
    for month, mean in enumerate(means(y)):
        own = codes == month
        turns = np.unique(np.rint(years[own] - years[own].min()), return_inverse=True)[1]
        gaps = np.bincount(turns, weights[own] * (y[own] - mean)) / sizes[month]
        if (df := len(gaps) - 1) < 1:
            return fitted
        reach = stdtrit(df, 0.975) * np.sqrt(gaps @ gaps * len(gaps) / df)
        figures.append(Interval(estimate=mean, lower=max(mean - reach, floor), upper=mean + reach))
    return _Months(fitted.fit, fitted.keys, codes, figures=tuple(figures))
