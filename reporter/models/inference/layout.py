"""How the fitted rows are related: the units that they fall into, and their order in time."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from weakref import WeakKeyDictionary

import numpy as np

from reporter.models.inference.autoregression import Order
from reporter.models.linear.families.choice import outputs_of
from reporter.study.related.periods import moments
from reporter.study.related.units import Stratum
from reporter.study.study import Study

# Units are held fixed if they average this many rows; or two, if they are few, as the pairs of an experiment are.
FIXED_SIZE = 4
MOST_FIXED_PAIRS = 100
FIXED_PERIOD_SIZE = 10
FEWEST_STRETCHES = 16
# A variable is compared between units if its variation within them is worth less than this share of that between.
LEAST_WITHIN = 0.25


@dataclass(frozen=True, eq=False)
class Units(Stratum):
    """A division of the rows, numbered from 0. Periods also have their `times`, in steps of the usual gap."""

    times: np.ndarray | None = None

    @classmethod
    def of(cls, columns: tuple[str, ...], values: np.ndarray) -> "Units":
        return cls(columns, np.unique(values, return_inverse=True)[1])

    @classmethod
    def periods(cls, column: str, times: np.ndarray) -> "Units":
        distinct, labels = np.unique(times, return_inverse=True)
        return cls((column,), labels, distinct / (np.median(np.diff(distinct)) if len(distinct) > 1 else 1))

    @property
    def size(self) -> float:
        return len(self.labels) / self.count

    @property
    def key(self) -> str:
        return "units:" + ",".join(self.columns)

    def totals(self, table: np.ndarray) -> np.ndarray:
        """Sums by unit along the last axis."""
        if self.count == 1:
            return table.sum(axis=-1, keepdims=True)
        sums = [np.bincount(self.labels, row, self.count) for row in table.reshape(-1, len(self.labels))]
        return np.reshape(sums, (*table.shape[:-1], self.count))

    def means(self, table: np.ndarray, weights: np.ndarray) -> np.ndarray:
        return self.totals(table * weights) / np.maximum(self.totals(weights), 1e-300)

    def take(self, rows: np.ndarray) -> "Units":
        kept, labels = np.unique(self.labels[rows], return_inverse=True)
        return Units(self.columns, labels, None if self.times is None else self.times[kept])

    def of_units(self, values: np.ndarray) -> np.ndarray:
        """Each unit's value of something that is constant within it."""
        held = np.empty(self.count, values.dtype)
        held[self.labels] = values
        return held

    def fixes(self, values: np.ndarray) -> bool:
        """Whether all the rows of each unit have the same value."""
        return np.array_equal(self.of_units(values)[self.labels], values, equal_nan=True)

    def within(self, other: "Units") -> bool:
        """Whether each of these units lies in one of the other's."""
        return self.fixes(other.labels)

    def holds(self, table: np.ndarray) -> bool:
        """Whether these variables (variables × rows, with gaps) are constant within units, or as good as."""
        seen = ~np.isnan(table).any(axis=0)
        centred = np.where(seen, table - table[:, seen].mean(axis=1, keepdims=True), 0)
        inside = np.sum(seen * (centred - self.means(centred, seen.astype(float))[:, self.labels]) ** 2)
        return bool(inside * max(self.size, FIXED_SIZE) <= LEAST_WITHIN * np.sum(centred**2))

    def is_named_by(self, codes: np.ndarray) -> bool:
        return self.fixes(codes) and len(np.unique(self.of_units(codes))) == self.count


@dataclass(frozen=True, eq=False)
class UnitLayout:
    """`strata` run from the coarsest. `series` is among them in a panel. `loose` are the splits' units.

    With `pooled`, no units get fixed effects, and only the covariance allows for them. `copied` says that the rows of
    each period are copies of one, as those of a series with frequency weights are.
    """

    strata: tuple[Units, ...]
    periods: Units | None
    series: Units | None
    loose: Units
    pooled: bool = False
    copied: bool = False

    def take(self, rows: np.ndarray) -> "UnitLayout":
        strata = {units: units.take(rows) for units in self.strata}
        return replace(
            self,
            strata=tuple(strata.values()),
            periods=self.periods and self.periods.take(rows),
            series=self.series and strata[self.series],
            loose=self.loose.take(rows),
        )

    @cached_property
    def fixed(self) -> tuple[Units, ...]:
        """The units that rows are compared within, and that are compared with each other. The finest come first."""
        if self.pooled:
            return ()
        strata = [
            s for s in self.strata if s.count > 1 and s.size >= (2 if s.count <= MOST_FIXED_PAIRS else FIXED_SIZE)
        ]
        least = 1 if self.copied else 2 if self.series else FIXED_PERIOD_SIZE
        if self.periods and self.periods.count > 2 and self.periods.size >= least:
            strata.append(self.periods)
        return tuple(sorted(strata, key=lambda units: -units.count))

    @cached_property
    def order(self) -> Order | None:
        """The rows' order in time, unless they are merely members of their periods."""
        if self.pooled or not self.periods or self.periods.times is None:
            return None
        times = self.periods.times[self.periods.labels]
        if self.series:
            return Order.of(times, self.series.labels)
        return None if self.periods in self.fixed else Order.of(times)

    @cached_property
    def stretches(self) -> Units | None:
        """Runs of up to ∛T + 1 periods. As clusters they stand for Newey and West's lags (Bester and others, 2011)."""
        if not self.periods:
            return None
        periods = self.periods.count
        count = max(periods // round(periods ** (1 / 3) + 1), FEWEST_STRETCHES)
        return Units.of(self.periods.columns, self.periods.labels * count // periods)

    def level(self, table: np.ndarray, names: Units | None = None) -> Units | None:
        """The coarsest fixed units that hold these variables, other than those that they name. None is the rows."""
        return next((units for units in self.fixed[::-1] if units is not names and units.holds(table)), None)


# One report asks for its layout in each of many fits.
_LAYOUTS: WeakKeyDictionary[Study, UnitLayout] = WeakKeyDictionary()


def find_layout(study: Study, pooled: bool = False) -> UnitLayout:
    """Of all the study's rows. Outside time order, weighted rows and several unordered classes are always pooled."""
    if study not in _LAYOUTS:
        _LAYOUTS[study] = _layout(study)
    layout, sample = _LAYOUTS[study], study.sample
    pooled |= not layout.periods and (sample.weights is not None or outputs_of(sample) > 1)
    return replace(layout, pooled=True) if pooled else layout


def _layout(study: Study) -> UnitLayout:
    strata = [Units.of(stratum.columns, stratum.labels) for stratum in study.design.strata]
    record, periods, series = study.plan.record, None, None
    if study.series is not None:
        periods = Units.periods(study.series.time, study.series.period)
        if study.series.count > 1:
            series = next((units for units in strata if units.is_named_by(study.series.code)), None)
            series = series or Units.of(study.series.keys, study.series.code)
            strata += [series] * (series not in strata)
    else:
        noted = [
            note.columns for note in record.notes if note.code == "also_related" and note.values["relation"] == "time"
        ]
        for (name,) in [record.columns] if record.related_by == "time" else noted[:1]:
            times = moments(study.table.column(name))
            periods = Units.periods(name, np.nan_to_num(times, nan=np.nanmedian(times)))
            series = next((units for units in strata[::-1] if _is_series(units, periods)), None)
    loose = Units.of(record.columns, study.sample.units)
    columns = chain([study.sample.y], (study.sample.x[:, j] for j in range(len(study.sample.variables))))
    copied = bool(periods and periods.size > 1 and all(map(periods.fixes, columns)))
    return UnitLayout(tuple(sorted(strata, key=lambda units: units.count)), periods, series, loose, copied=copied)


def _is_series(units: Units, periods: Units) -> bool:
    return units.count > 1 and len(np.unique(units.labels * periods.count + periods.labels)) > 0.9 * len(units.labels)


def sweep(table: np.ndarray, weights: np.ndarray, divisions: list[Units]) -> list[np.ndarray]:
    """Takes each division's effects out of `table` in place, and returns them. Crossed ones take turns."""
    effects = [np.zeros((len(table), units.count)) for units in divisions]
    tolerance = 1e-8 * np.abs(table).max(axis=1, keepdims=True) if len(divisions) > 1 else np.inf
    for _ in range(50):
        for units, effect in zip(divisions, effects, strict=True):
            means = units.means(table, weights)
            table -= means.take(units.labels, axis=1)
            effect += means
        if not divisions or (np.abs(means) <= tolerance).all():
            break
    return effects
