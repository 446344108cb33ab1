"""Observed figures: what a group-by on the table would give."""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np
from scipy.special import stdtrit

from reporter.results.associations import Group, Logarithm, Measure, Pile, RatioOf
from reporter.stats.bands import Partition
from reporter.stats.clustered import Estimate, mean
from reporter.stats.descriptive import skewness, weighted_quantile
from reporter.stats.proportions import wilson
from reporter.stats.rounding import significant
from reporter.study.disclosure.rounding import blurred
from reporter.study.follow_up import event_free, milestone, time_at_risk
from reporter.study.study import Study

_SKEWED = 2
# A median of fewer rows says too much about one of them.
_ROWS_FOR_MEDIAN = 10
_WELL_BELOW = 0.75
# From this multiple of the median, a mean says nothing of a typical row.
_MEAN_TO_MEDIAN = 2.5
# Cohen's small effect, and a share of the overall figure.
_NEGLIGIBLE_SD = 0.2
_NEGLIGIBLE_SHARE = 0.15
_PILE = 0.15
_VALUES_FOR_PILE = 15
_ROWS_FOR_LOGARITHM, _ROUNDED = 500, 0.05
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
    bounds: tuple[float, float] = (-np.inf, np.inf)

    @classmethod
    def of(cls, study: Study) -> "Observed":
        sample = study.sample
        measure, ratio_of = _MEASURES[sample.kind.name]
        weights = np.ones(len(sample)) if sample.row_weights is None else sample.row_weights
        if sample.censored is not None:
            seen = (weights * ~sample.censored)[:, None]
            if measure != "event_rate":
                return cls(study, "detected", ratio_of, seen, weights)
            time = weights * time_at_risk(sample)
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
        return cls(study, measure, ratio_of, (weights * y)[:, None], weights, skewed=skewed, bounds=sample.kind.range)

    @property
    def overall(self) -> np.ndarray:
        return self.totals.sum(axis=0) / self.sizes.sum()

    @cached_property
    def logarithm(self) -> Logarithm | None:
        """What the response is the logarithm of, by the table's columns or its name. Readers think in those units."""
        table = self.study.table
        y = table.column(self.study.response.name).numbers()[:_ROWS_FOR_LOGARITHM]
        numbers = (c for c in table.columns if c.kind == "numeric" and self.measure == "mean")
        for column, base in product(numbers, (math.e, 10)):
            x = column.values[:_ROWS_FOR_LOGARITHM]
            if (x > 0).all() and np.abs(np.log(x) / np.log(base) - y).max() < _ROUNDED * y.std():
                return Logarithm(of=column.name, base=base)
        named = self.measure == "mean" and self.study.roles.exponential(self.study.response.name)
        return Logarithm(of=named, base=math.e) if named else None

    @cached_property
    def has_true_zero(self) -> bool:
        """Whether a percentage of the figures means anything. None does below zero, or of a logarithm."""
        logged = self.logarithm or self.study.roles.is_logarithm(self.study.response.name)
        return bool(self.totals.min() >= 0 and not logged)

    def means(self, partition: Partition) -> np.ndarray:
        """Groups × columns of `totals`."""
        sums = np.column_stack([partition.sums(column) for column in self.totals.T])
        return sums / np.maximum(partition.sums(self.sizes), 1e-300)[:, None]

    def groups(self, partition: Partition, output: int = 0, clusters: np.ndarray | None = None) -> list[Group]:
        """With `clusters`, which number the independent units, each figure gets its limits."""
        sample = self.study.sample
        counted = sample.weights if sample.weight_kind == "frequency" else None
        totals = partition.sums(counted) if counted is not None else [None] * len(partition)
        means = self.means(partition)[:, output]
        limits = [{}] * len(partition) if clusters is None else self._limits(partition, means, output, clusters)
        figures = zip(partition.bounds, partition.counts, totals, means, limits, strict=True)
        return [Group(**bounds, rows=n, total=total, observed=y, **ends) for bounds, n, total, y, ends in figures]

    def _limits(self, partition: Partition, means: np.ndarray, output: int, clusters: np.ndarray) -> list[dict]:
        """From cluster-robust errors: Wilson's for a share, and on the log scale for what cannot be negative."""
        inside = np.flatnonzero(partition.codes >= 0)
        codes, sizes = partition.codes[inside], partition.sums(self.sizes)
        pulls = (self.totals[inside, output] - means[codes] * self.sizes[inside]) / sizes[codes]
        if clusters.max() + 1 < len(clusters):
            cells, members = np.unique(clusters[inside].astype(np.int64) * len(partition) + codes, return_inverse=True)
            codes, pulls = cells % len(partition), np.bincount(members, pulls)
        units = np.bincount(codes, minlength=len(partition))
        variances = np.bincount(codes, pulls**2, len(partition)) * units / np.maximum(units - 1, 1)
        found: list[dict] = []
        for figure, variance, count, size in zip(means, variances, units, sizes, strict=True):
            quantile = float(stdtrit(max(count - 1, 1), 0.975))
            reach = quantile * np.sqrt(variance)
            if self.is_share:
                worth = min(figure * (1 - figure) / variance, size) if variance > 1e-12 else count
                if self.study.sample.weight_kind == "frequency":
                    worth, quantile = size, float(stdtrit(max(size - 1, 1), 0.975))
                ends = wilson(figure, worth, quantile)
            elif figure > 0 and self.ratio_of not in (None, "odds"):
                ends = figure * np.exp(-min(reach / figure, 20)), figure * np.exp(min(reach / figure, 20))
            else:
                ends = tuple(np.clip([figure - reach, figure + reach], *self.bounds))
            found.append(dict(zip(("lower", "upper"), ends, strict=True)) if count > 2 else {})
        return found

    @property
    def is_share(self) -> bool:
        return self.measure in ("share", "upper_share", "detected", "trials")

    @cached_property
    def values(self) -> np.ndarray:
        """Each row's own figure, for the first column of `totals`."""
        return self.totals[:, 0] / np.maximum(self.sizes, 1e-300)

    def margin(self, output: int = 0) -> float:
        """The largest gap that is negligible: a fifth of a standard deviation, and little beside the overall figure."""
        overall = float(self.overall[output])
        if self.is_share:
            return _NEGLIGIBLE_SHARE * min(overall, 1 - overall)
        if self.measure != "mean":
            return _NEGLIGIBLE_SHARE * overall
        spread = _NEGLIGIBLE_SD * float(np.sqrt(np.average((self.values - overall) ** 2, weights=self.sizes)))
        return min(spread, _NEGLIGIBLE_SHARE * overall) if self.values.min() >= 0 else spread

    @cached_property
    def milestone(self) -> float | None:
        """For a duration, a round time to which many rows were followed."""
        return milestone(self.study.sample) if self.measure == "event_rate" else None

    def survival(self, rows: np.ndarray) -> dict[str, float | None]:
        """For a duration, the further fields of a group, from its curve of the share without the event."""
        sample = self.study.sample
        if not self.milestone or sample.censored is None:
            return {}
        curve = event_free(sample, rows)
        reached = rows.sum() >= _ROWS_FOR_MEDIAN and np.isfinite(curve.median)
        return {
            "median": significant(curve.median, 3) if reached else None,
            "event_free": float(curve.at(self.milestone)),
        }

    def medians(self, partition: Partition) -> list[float | None]:
        """Each group's that is large enough, to two digits; but none unless a few huge values make the means."""
        plain = self.measure == "mean" and self.study.sample.weights is None and not self.pile
        if not (plain and self.median and self.overall[0] > _MEAN_TO_MEDIAN * self.median):
            return []
        least = max(_ROWS_FOR_MEDIAN, self.study.sample.min_count)
        return [
            significant(np.median(self.values[partition.codes == k]), 2) if rows >= least else None
            for k, rows in enumerate(partition.counts)
        ]

    def is_followed(self, rows: np.ndarray) -> bool:
        """For a duration, whether the share of these rows without the event at the milestone is known."""
        sample = self.study.sample
        if not self.milestone or sample.censored is None:
            return True
        time, censored = sample.observations(rows).as_recorded
        return bool(time.max() >= self.milestone or not censored[time.argmax()])

    @cached_property
    def median(self) -> float | None:
        """Of a duration, or of a response so skewed that most rows lie well below its mean."""
        sample = self.study.sample
        if self.measure != "mean":
            return self.survival(np.ones(len(sample), bool)).get("median")
        middle = (
            np.median(self.values) if sample.weights is None else weighted_quantile(self.values, 0.5, sample.weights)
        )
        # A count's median is coarse, and is told only if it lies very far below.
        well_below = _WELL_BELOW / (2 if self.ratio_of == "rates" else 1)
        skewed = 0 < middle < well_below * self.overall[0] and self.values.min() >= 0
        return float(blurred(middle, self.values, sample.min_count)[0]) if skewed else None

    @cached_property
    def pile(self) -> Pile | None:
        """Many rows at exactly zero or at the highest value, far more than at the values beside it."""
        values, counts = np.unique(self.values, return_counts=True)
        mostly_zero = len(values) > 2 and values[0] == 0 and 2 * counts[0] > counts.sum()
        if self.measure != "mean" or (len(values) < _VALUES_FOR_PILE and not mostly_zero):
            return None
        for at, beside in ((-1, counts[-6:-1]), (0, counts[1:6]))[int(mostly_zero) :]:
            share = np.average(self.values == values[at], weights=self.sizes)
            if share >= _PILE and counts[at] >= max(2 * beside.max(), _ROWS_FOR_MEDIAN, self.study.sample.min_count):
                return Pile(value=values[at], share=share)
        return None

    def gap(self, a: np.ndarray, b: np.ndarray, output: int, units: np.ndarray) -> Estimate:
        """B less A for two masks, with the standard error of a difference of ratios over independent `units`."""
        totals, rows = self.totals[:, output], np.flatnonzero(a | b)
        figures = [totals[side].sum() / self.sizes[side].sum() for side in (a, b)]
        pulls = [
            side[rows] * (totals[rows] - figure * self.sizes[rows]) / self.sizes[side].sum()
            for side, figure in zip((a, b), figures, strict=True)
        ]
        return mean(figures[1] - figures[0] + len(rows) * (pulls[1] - pulls[0]), rows, units)
