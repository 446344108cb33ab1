"""Observed figures: what a group-by on the table would give."""

from dataclasses import dataclass

import numpy as np

from reporter.results.associations import Group, Measure, RatioOf
from reporter.results.base import Interval
from reporter.stats.bands import Partition
from reporter.stats.clustered import Estimate, mean
from reporter.stats.descriptive import skewness
from reporter.stats.rounding import round_step
from reporter.stats.survival import kaplan_meier
from reporter.study.disclosure.rounding import blurred
from reporter.study.study import Study

_SKEWED = 2
# A median of fewer rows says too much about one of them.
_ROWS_FOR_MEDIAN = 10
_MEASURES: dict[str, tuple[Measure, RatioOf | None]] = {
    "quantity": ("mean", None),
    "count": ("mean", "rates"),
    "amount": ("mean", "means"),
    "proportion": ("mean", "odds"),
    "duration": ("event_rate", "hazards"),
    "ordinal": ("upper_share", "odds"),
    "binary": ("share", "odds"),
    "multiclass": ("share", None),
}


@dataclass(frozen=True, eq=False)
class Observed:
    """A group's figure is the sum of `totals` over the sum of `sizes`. `totals` has a column for each class to tell of.

    `classes` are those whose share is measured, where that is not one class at a time. Rates read best `per` units.
    """

    study: Study
    measure: Measure
    ratio_of: RatioOf | None
    totals: np.ndarray
    sizes: np.ndarray
    classes: range | None = None
    skewed: bool = False
    per: float = 1

    @classmethod
    def of(cls, study: Study) -> "Observed":
        sample = study.sample
        measure, ratio_of = _MEASURES[sample.kind.name]
        weights = np.ones(len(sample)) if sample.row_weights is None else sample.row_weights
        if sample.censored is not None:
            seen = (weights * ~sample.censored)[:, None]
            if measure != "event_rate":
                return cls(study, "detected", ratio_of, seen, weights)
            time = weights * study.observed
            return cls(
                study, measure, ratio_of, seen, time, per=10 ** max(0, np.ceil(np.log10(time.sum() / seen.sum())))
            )
        if measure == "upper_share":
            above = 1 - np.cumsum(np.bincount(sample.y.astype(np.intp), weights))[:-1] / weights.sum()
            cut = 1 + int(np.abs(above - 0.5).argmin())
            upper = (weights * (sample.y >= cut))[:, None]
            return cls(study, measure, ratio_of, upper, weights, range(cut, len(sample.classes)))
        if measure == "share":
            return cls(study, measure, ratio_of, weights[:, None] * sample.kind.columns(sample.y), weights)
        y = study.observed if study.response.transform else sample.y
        if study.response.exposure and ratio_of == "odds":
            return cls(study, "trials", ratio_of, (weights * y)[:, None], weights)
        if study.response.exposure:
            return cls(study, "rate", ratio_of, (weights * y)[:, None], weights, per=study.response.exposure.per)
        skewed = bool(ratio_of is None and y.min() > 0 and skewness(y) > _SKEWED)
        return cls(study, measure, ratio_of, (weights * y)[:, None], weights, skewed=skewed)

    @property
    def overall(self) -> np.ndarray:
        return self.totals.sum(axis=0) / self.sizes.sum()

    def means(self, partition: Partition) -> np.ndarray:
        """Groups × columns of `totals`."""
        sums = np.column_stack([partition.sums(column) for column in self.totals.T])
        return sums / np.maximum(partition.sums(self.sizes), 1e-300)[:, None]

    def groups(self, partition: Partition, output: int = 0) -> list[Group]:
        sample = self.study.sample
        counted = sample.weights if sample.weight_kind == "frequency" else None
        totals = partition.sums(counted) if counted is not None else [None] * len(partition)
        figures = zip(partition.bounds, partition.counts, totals, self.means(partition)[:, output], strict=True)
        return [Group(**bounds, rows=rows, total=total, observed=value) for bounds, rows, total, value in figures]

    @property
    def milestone(self) -> float | None:
        """For a duration, a round time to which many rows were followed."""
        censoring = self.study.response.censoring
        return (
            round_step(censoring.horizon / 4)
            if self.measure == "event_rate" and censoring and censoring.horizon
            else None
        )

    def typical(self, rows: np.ndarray) -> dict[str, float | None]:
        """The further fields of a group: the median of a skewed response, or figures from a Kaplan-Meier curve."""
        sample = self.study.sample
        if rows.sum() < _ROWS_FOR_MEDIAN or not (self.skewed or self.milestone):
            return {}
        weights = None if sample.weights is None else sample.weights[rows]
        values = self.study.observed[rows]
        if self.milestone and sample.censored is not None:
            curve = kaplan_meier(values, ~sample.censored[rows], weights)
            reached = curve.median is not None and np.isfinite(curve.median)
            return {
                "median": float(f"{curve.median:.3g}") if reached else None,
                "event_free": float(curve.at(self.milestone)),
            }
        middle = (
            np.median(values) if weights is None else np.quantile(values, 0.5, weights=weights, method="inverted_cdf")
        )
        return {"median": float(blurred(middle, values, sample.min_count)[0])}

    def gap(self, a: np.ndarray, b: np.ndarray, output: int, units: np.ndarray) -> Estimate:
        """B less A for two masks, with the standard error of a difference of ratios over independent `units`."""
        totals, rows = self.totals[:, output], np.flatnonzero(a | b)
        figures = [totals[side].sum() / self.sizes[side].sum() for side in (a, b)]
        pulls = [
            side[rows] * (totals[rows] - figure * self.sizes[rows]) / self.sizes[side].sum()
            for side, figure in zip((a, b), figures, strict=True)
        ]
        return mean(figures[1] - figures[0] + len(rows) * (pulls[1] - pulls[0]), rows, units)

    def slope(self, x: np.ndarray, units: np.ndarray) -> Interval:
        """The least-squares slope on `x` alone, as R's `lm(y ~ x)`, with a robust interval."""
        rows = np.flatnonzero(~np.isnan(x))
        weights, totals = self.sizes[rows], self.totals[rows, 0]
        centred = x[rows] - np.average(x[rows], weights=weights)
        squares = weights @ centred**2
        slope = centred @ totals / squares
        residuals = totals - weights * (totals.sum() / weights.sum() + slope * centred)
        return mean(slope + len(rows) * centred * residuals / squares, rows, units).interval()
