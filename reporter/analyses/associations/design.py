"""What every comparison allows for: fixed effects for the units and, in time order, the trend and the season."""

from dataclasses import dataclass, replace

import numpy as np

from reporter.analyses.associations.observed import Observed
from reporter.analyses.associations.predictors import Predictor
from reporter.analyses.first_look.correlation import correlations
from reporter.models.inference.layout import Units, find_layout, sweep
from reporter.models.inference.regression import Regression
from reporter.results.associations import Form
from reporter.stats.cointegration import engle_granger
from reporter.study.study import Study
from reporter.tables.types.dates import MONTHS, WEEKDAYS

_SEASONS = {
    "month": ("month", MONTHS),
    "quarter": ("quarter", ("Q1", "Q2", "Q3", "Q4")),
    "day": ("weekday", WEEKDAYS),
    "workday": ("weekday", WEEKDAYS),
}
# A number that is this straight in time only counts it.
_COUNTS_TIME = 0.9995
# Series are compared in logs if the response's largest value is this many times its smallest.
_MANYFOLD = 10
# A course needs so many times.
FEWEST_TIMES = 5
# Fewer clusters than this give no useful error for one group's figure.
_FEWEST_CLUSTERS = 8


@dataclass(frozen=True, eq=False)
class Design:
    """`units` are held fixed, from the finest. `clocks` only tell the time, which the `trend` stands for, or the
    `waves` of a panel that is too short for one.
    """

    study: Study
    units: tuple[Units, ...]
    trend: Predictor | None = None
    season: Predictor | None = None
    clocks: tuple[Predictor, ...] = ()
    waves: Predictor | None = None

    @classmethod
    def of(cls, study: Study, empty: Regression | None, predictors: list[Predictor]) -> "Design":
        """`empty` is the regression on no predictor at all."""
        layout = find_layout(study, pooled=False)
        units = tuple(found for found in layout.fixed if found.times is None)
        if empty is None or empty.trend is None or layout.periods is None:
            return cls(study, units)._with_waves(predictors)
        time = study.table.column(layout.periods.columns[0])
        form: Form = "dates" if time.kind == "date" else "bands" if time.kind == "numeric" else "ordered"
        trend = Predictor(time.name, time.name, form, ("trend",), time.numbers(), study.sample.min_count, time.levels)
        if len(trend.partition) < 2:
            return cls(study, units)
        season = _season(study, empty, predictors)
        # In two years, no month has rows enough to be shown.
        season = season if season and len(season.partition) > 1 else None
        clocks = [
            p
            for p in predictors
            if p.name == time.name or (season and p.name == season.name) or _tells_time(p, trend, layout.periods, study)
        ]
        return cls(study, units, trend, season, tuple(clocks))

    def _with_waves(self, predictors: list[Predictor]) -> "Design":
        time = next((p for p in predictors if p.name in self.study.roles.having("time")[:1] and p.is_number), None)
        if not (time and self.study.roles.having("unit")) or np.isnan(time.values).any():
            return self
        periods = Units.of((), time.values)
        if periods.count >= FEWEST_TIMES:
            return self
        others = (
            p
            for p in predictors
            if p is not time and p.form in ("bands", "flag") and self.study.roles.of(p.name).role == "plain"
        )
        return replace(self, waves=time, clocks=tuple(p for p in others if periods.is_named_by(p.values)))

    @property
    def timed(self) -> list[Predictor]:
        return [found for found in (self.trend, self.season) if found]

    def names_units(self, predictor: Predictor) -> bool:
        """Whether its levels are the study's units, or a long list like them."""
        is_unit = self.study.roles.of(predictor.column).role == "unit" and len(predictor.partition) > _FEWEST_CLUSTERS
        return predictor.is_listing or is_unit

    def unit_of(self, predictor: Predictor) -> Units | None:
        """The units within which it is compared."""
        if predictor.form == "location" or predictor in self.timed:
            return None
        varied = (u for u in self.units if predictor.column not in u.columns and not u.holds(predictor.values[None]))
        return next(varied, None)

    def clusters(self, predictor: Predictor) -> np.ndarray:
        """The independent units behind one of its groups' figures."""
        design = self.study.design
        if stratum := design.level(predictor.column) if predictor.form != "location" else None:
            return stratum.labels
        if any(predictor.column in s.columns for s in design.strata):
            return np.arange(len(predictor.values))
        return next((s.labels for s in design.strata if s.count >= _FEWEST_CLUSTERS), self.study.sample.units)

    def cointegration(self, predictor: Predictor, observed: Observed) -> float:
        """The p-value for a single series staying close to this number, around their trends; 1 where that cannot apply.

        Two series that are tied in the long run need not move together from step to step, which is all that the
        regression can see when its errors may be a random walk.
        """
        series = self.study.series
        if not (
            self.trend and series and series.count == 1 and predictor.form == "bands" and observed.measure == "mean"
        ):
            return 1
        order = np.argsort(self.trend.values)
        order = order[~np.isnan(predictor.values[order])]
        pair = np.array([predictor.values, observed.values])
        # Of amounts that grow manyfold, the last few periods would decide, and any two would seem tied.
        grow = np.nanmin(pair) > 0 and np.nanmax(pair[1]) > _MANYFOLD * np.nanmin(pair[1])
        return engle_granger(*(self.residuals(values)[order] for values in (np.log(pair) if grow else pair)))

    def residuals(self, values: np.ndarray, unit: Units | None = None) -> np.ndarray:
        """What is left of a number after its unit's mean, a straight trend and the season. Gaps stay."""
        known = ~np.isnan(values)
        divisions = [unit or Units((), np.zeros(len(values), np.intp))]
        divisions += [Units.of((), self.season.values)] if self.season else []
        table = np.nan_to_num([values, *([self.trend.values] if self.trend else [])])
        sweep(table, known.astype(float), divisions)
        if self.trend and (spread := table[1] ** 2 @ known):
            table[0] -= table[1] * (table[0] * table[1] @ known) / spread
        return np.where(known, table[0], np.nan)


def _season(study: Study, empty: Regression, predictors: list[Predictor]) -> Predictor | None:
    """Under the name of the column that holds it, if one does."""
    if empty.season is None or study.series is None:
        return None
    series, phases = study.series, Units.of((), empty.columns[empty.season])
    named = (p for p in predictors if p.form != "location" and phases.is_named_by(p.values))
    calendar = series.calendar
    by_months = calendar.unit == "week" or calendar.splits_years
    months = (p for p in predictors if p.name == f"{series.time} (month)" and by_months)
    if own := next(named, None) or next(months, None):
        return replace(_as_levels(own), keys=(empty.season,), form="months")
    if (calendar.is_date or calendar.splits_years) and calendar.unit not in _SEASONS:
        return None
    part, levels = _SEASONS.get(calendar.unit) or ("position", tuple(map(str, range(1, calendar.season + 1))))
    values, fewest = empty.columns[empty.season], study.sample.min_count
    return Predictor(f"{series.time} ({part})", series.time, "months", (empty.season,), values, fewest, levels)


def _as_levels(predictor: Predictor) -> Predictor:
    if predictor.levels:
        return predictor
    distinct, codes = np.unique(predictor.values, return_inverse=True)
    return replace(predictor, values=codes.astype(float), levels=tuple(f"{value:g}" for value in distinct))


def _tells_time(predictor: Predictor, trend: Predictor, periods: Units, study: Study) -> bool:
    """Its year, a count of its periods, a label for each, or a dummy for one of them."""
    if predictor.form == "location" or np.isnan(predictor.values).any() or not periods.fixes(predictor.values):
        return False
    by_period = periods.of_units(predictor.values)
    distinct, counts = np.unique(by_period, return_counts=True)
    if study.roles.is_year(predictor.name) or predictor.form == "dates":
        return True
    if predictor.levels and len(distinct) == periods.count:
        return True
    if len(distinct) == 2:
        return bool(counts.min() == 1 and periods.size > 1)
    times = periods.of_units(trend.values)
    powers = np.column_stack([by_period, times, (times - times.min() + 1) ** 2])
    return bool(np.abs(correlations(powers)[0, 1:]).max() > _COUNTS_TIME)
