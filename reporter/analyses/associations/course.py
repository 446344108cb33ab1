"""The response's course over time: its shape, which is described, and its trend or turn, which is tested."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from scipy.special import fdtrc

from reporter.analyses.associations.design import Design
from reporter.analyses.associations.landmarks import Run, find_landmarks
from reporter.analyses.associations.observed import Observed
from reporter.analyses.associations.periods import YEAR, by_period, runs
from reporter.analyses.associations.predictors import Predictor
from reporter.analyses.associations.regressions import MOST_ROWS_ALONE, Regressions
from reporter.analyses.associations.sizes import round_unit, straight_slope
from reporter.models.inference.fitting import fit_regression
from reporter.models.inference.layout import Units, sweep
from reporter.results.base import Interval
from reporter.results.course import Bend, Course, Landmark, Stretch, Track, Tracks
from reporter.results.forecast import PeriodUnit
from reporter.stats.bands import Partition
from reporter.stats.descriptive import mid_ranks
from reporter.stats.piecewise import EVIDENT, STRAIGHT_LEVEL, BrokenLine, broken_line

# A trend is straight if a line accounts for this share of the course. Growth is quoted from this multiple on.
_STRAIGHT = 0.9
_MULTIPLE = 1.5
# A rate for each year or other step is given if the course spans so many.
_FEWEST_STEPS = 2
_AS_STRAIGHT = 0.005
# Where the time has passed its own test, a line through the few periods need only reach this level.
_TESTED_LEVEL = 0.2
# A bent move is still given one slope if a line accounts for this share.
_MOSTLY_STRAIGHT = 0.7
# A move bends if it goes this many times as far and as fast on one side of a knot, and the other side is not brief.
_BEND = 2
_TURN_LEVEL = 0.005
# Each leg of a turn covers this share of the range, and this many steps.
_LEG_SHARE, _LEG_STEPS = 0.3, 3
# A cycle needs so many turns and this autocorrelation.
_FEWEST_CYCLES, _CYCLE = 6, 0.35
# A cycle this close to a year is one. A season that accounts for this share around the trend would distort the course.
_YEARLY, _SWINGS = 0.1, 0.05
MOST_TRACKS, _FEWEST_IN_TRACK = 6, 3
# A share of fewer rows than this would swing between none and all.
_ROWS_FOR_SHARE = 20
# From this autocorrelation at lag 1, neighbours are plainly alike.
_ALIKE = 0.5
_VARIES_LEVEL, _ROWS_PER_TIME = 1e-4, 3
# Units that come and go are allowed for if they shift some period's figure by this share of the course's range.
# A few can be drawn one by one, which costs the reader nothing, and are if one is there for under half the time.
_MIX_SHARE, _MIX_SHARE_OF_FEW = 0.25, 0.1


@dataclass(frozen=True, eq=False)
class Timeline:
    """`periods` divide the rows by the `time`; each bound has the first and last time in it.

    `observed` has the response without the effects of the units `allowed_for`, if they come and go.
    """

    time: Predictor
    unit: PeriodUnit
    periods: Partition
    observed: Observed
    cycle: float | None
    allowed_for: Units | None = None
    level: float = STRAIGHT_LEVEL

    @classmethod
    def of(
        cls, time: Predictor, observed: Observed, design: Design, seasonal: bool, groups: Units | None
    ) -> "Timeline":
        """`groups` stand in for units, if the study has none."""
        series = observed.study.series if time is design.trend else None
        cycle = _cycle(time, observed, design) if series and not seasonal else None
        year = YEAR if time.form == "dates" else 1 if observed.study.roles.is_year(time.name) else np.inf
        if cycle and abs(cycle / year - 1) < _YEARLY:
            # That is a season, and is told by months.
            seasonal, cycle = True, None
        seasonal = seasonal or bool(series and not series.calendar.is_date and _swings(observed, design))
        unit, periods = by_period(time, observed.study, seasonal, time is design.trend)
        line = cls(time, unit, periods, observed, cycle)
        units = Units(series.keys, series.code) if series and series.count > 1 else design.unit_of(time)
        units = units or (groups if unit != "step" else None)
        return line._within(units) if units and units.columns and len(periods) > 1 else line

    def _within(self, units: Units) -> "Timeline":
        """With two-way fixed effects, where plain averages would show the changing mix of units."""
        observed, values = self.observed, self.observed.values
        divisions = [units, Units.of((), self.periods.codes)]
        effects = sweep(values[None].copy(), observed.sizes, divisions)[0][0, units.labels]
        totals = (values - effects + np.average(effects, weights=observed.sizes)) * observed.sizes
        fair = replace(self, observed=replace(observed, totals=totals[:, None]), allowed_for=units)
        share = _MIX_SHARE if units.count > MOST_TRACKS else _MIX_SHARE_OF_FEW
        shifted = np.abs(fair.figures - self.figures).max() > share * np.ptp(self.figures)
        if units.count <= MOST_TRACKS and self.year:
            spans = [np.ptp(self.time.values[units.labels == unit]) for unit in range(units.count)]
            shifted |= bool(min(spans) < np.ptp(self.time.values) / 2)
        possible = values.min() <= fair.figures.min() and fair.figures.max() <= values.max()
        return fair if shifted and possible else self

    @cached_property
    def figures(self) -> np.ndarray:
        return self.observed.means(self.periods)[:, 0]

    @cached_property
    def middles(self) -> np.ndarray:
        return np.array([(bounds["start"] + bounds["end"]) / 2 for bounds in self.periods.bounds])

    @property
    def year(self) -> float | None:
        """A year in the time's own units, if it is on a calendar."""
        return YEAR if self.time.form == "dates" else None if self.unit == "step" else 1

    @cached_property
    def grows(self) -> bool:
        """Whether it rises or falls by a steady share a year."""
        years = np.ptp(self.middles) / self.year if self.year else 0
        return bool(years >= _FEWEST_STEPS) and self.is_exponential and self.straightness(True) >= _STRAIGHT

    @cached_property
    def heights(self) -> np.ndarray:
        """The figures on the scale on which their shape is judged."""
        return np.log(self.figures) if self.grows else self.figures

    @cached_property
    def outline(self) -> BrokenLine | None:
        """Of steady growth, or beside a cycle, only a straight line."""
        counts = self.periods.counts
        shortest = max(2, int(np.ceil(self.time.fewest / np.median(counts))))
        most = 1 if self.cycle or self.grows else 3
        return broken_line(self.middles, self.heights, counts, shortest, self.level, most)

    @cached_property
    def landmarks(self) -> list[Run]:
        line = self.outline
        return find_landmarks(line, self.heights, self.periods.counts, self.time.fewest) if line else []

    @property
    def moves(self) -> bool:
        """Whether it has a shape of more than negligible size. A faint one is news only in a single series."""
        series = self.observed.study.series
        if not self.outline or (self.outline.share < EVIDENT and not (series and series.count == 1)):
            return False
        figures = [self.figures[run.start : run.stop].mean() for run in self.landmarks]
        return bool(figures and np.ptp(figures) >= self.observed.margin())

    def stretches(self, parts: list[Run]) -> list[Stretch]:
        return _stretches(self.periods, self.observed, parts)

    @cached_property
    def shown(self) -> list[Run]:
        """Runs of enough rows to be shown. None crosses the edge of a landmark, so a step stays sharp."""
        counts, fewest = self.periods.counts, self.time.fewest
        edges = sorted({0, len(counts), *(edge for run in self.landmarks for edge in run[:2])})
        return [run for start, stop in pairwise(edges) for run in _filled(counts, start, stop, fewest)]

    def tracks(self, by: Predictor, observed: Observed) -> Tracks | None:
        """The course at each level that can be followed, if there are few."""
        groups, found = by.partition, []
        if len(groups) > MOST_TRACKS or by.is_number:
            return None
        for at, bounds in enumerate(groups.bounds):
            own = replace(self.periods, codes=np.where(groups.codes == at, self.periods.codes, -1))
            least = max(self.time.fewest, min(_ROWS_FOR_SHARE, own.counts.sum() // 5) * observed.is_share)
            parts = _filled(own.counts, 0, len(own), least)
            level = bounds.get("level") or f"{bounds['value']:g}"
            plateau = _plateau(own, observed, parts) if self.year else None
            found.append(Track(level=level, stretches=_stretches(own, observed, parts), plateau=plateau))
        followed = [track for track in found if len(track.stretches) >= (2 if self.allowed_for else _FEWEST_IN_TRACK)]
        return Tracks(name=by.name, tracks=followed) if len(followed) > 1 else None

    @cached_property
    def variation(self) -> float:
        """The share of the response's variation that lies between periods, if that is far beyond chance.

        In a single series it would only show that neighbours are alike, so it is 0 there.
        """
        inside = self.periods.codes >= 0
        y, weights, count = self.observed.values[inside], self.observed.sizes[inside], len(self.periods)
        total = weights @ (y - np.average(y, weights=weights)) ** 2
        left = weights @ (y - self.figures[self.periods.codes[inside]]) ** 2
        several = len(y) >= _ROWS_PER_TIME * len(np.unique(self.time.values))
        if not several or not total > left > 0:
            return 0
        chance = fdtrc(count - 1, len(y) - count, (total - left) / (count - 1) / (left / (len(y) - count)))
        return float(1 - left / total) if chance < _VARIES_LEVEL else 0

    @property
    def wanders(self) -> bool:
        """Whether its steps are small beside its spread, unlike those of mere noise: von Neumann's ratio."""
        figures = self.figures
        return bool(np.sum(np.diff(figures) ** 2) < 2 * (1 - _ALIKE) * np.sum((figures - figures.mean()) ** 2))

    def straightness(self, logged: bool) -> float:
        """The R² of a line through the periods."""
        figures = self.figures
        if len(figures) < 3 or not np.ptp(figures) or (logged and figures.min() <= 0):
            return 0
        return float(np.corrcoef(self.middles, np.log(figures) if logged else figures)[0, 1] ** 2)

    @cached_property
    def is_exponential(self) -> bool:
        """Whether the response is a positive amount whose course is better described in logs."""
        figures = self.figures
        if self.observed.measure != "mean" or self.observed.values.min() <= 0:
            return False
        return bool(
            figures.max() > _MULTIPLE * figures.min()
            and self.straightness(True) > self.straightness(False) - _AS_STRAIGHT
        )


def describe_course(
    line: Timeline, observed: Observed, design: Design, regressions: Regressions, clear: bool, by: Predictor | None
) -> tuple[Course, Interval | None]:
    """The course and its growth a year. `clear` says that the time passed its test."""
    line = replace(line, level=_TESTED_LEVEL) if clear else line
    is_series, outline, marks = line.time is design.trend, line.outline, line.landmarks
    landmarks = [
        Landmark(**dict(own), plateau=run.plateau) for run, own in zip(marks, line.stretches(marks), strict=True)
    ]
    fields: dict[str, Any] = _turn_fields(line, is_series) if is_series or (clear and line.wanders) else {}
    slope, growth = _slope(line, regressions, False), None
    if line.year and line.observed.measure == "mean" and observed.values.min() > 0:
        found = _slope(replace(line, observed=observed), regressions, True)
        growth = found and Interval(**{end: np.expm1(np.minimum((value or 0) * line.year, 50)) for end, value in found})
    if outline and landmarks:
        figures = [own.observed for own in landmarks]
        net = figures[-1] - figures[0]
        fields["leans"] = ("up" if net > 0 else "down") if net and abs(net) >= np.ptp(figures) / 2 else None
        if clear and "turn" not in fields and (not slope or net * (slope.estimate or 0) > 0):
            fields["trend"] = fields["leans"]
        fields["exponential"] = bool(growth and fields.get("trend") and line.grows)
        if len(landmarks) == 2 and not any(own.plateau for own in landmarks):
            fields["bend"] = _bend(line)
            fields |= _slope_fields(line, outline, slope if fields.get("trend") else None)
        elif len(marks) == 2 and marks[0].plateau != marks[1].plateau:
            moving = slice(marks[0].stop - 1, None) if marks[0].plateau else slice(marks[1].start + 1)
            fields |= _slope_beside_plateau(line, moving)
        if outline.share < EVIDENT:
            fitted = outline.fitted.clip(line.figures.min(), line.figures.max())
            fields["outline"] = [(line.middles[at], fitted[at]) for at in outline.knots]
    course = Course(
        name=line.time.name,
        is_date=line.time.form == "dates",
        unit=line.unit,
        is_series=is_series,
        stretches=line.stretches(line.shown),
        landmarks=landmarks,
        first=np.nanmin(line.time.values) if line.year else line.periods.bounds[0]["start"],
        last=np.nanmax(line.time.values) if line.year else line.periods.bounds[-1]["end"],
        wanders=line.wanders,
        cycle=line.cycle,
        varies=bool(line.variation),
        moves=line.moves,
        in_logs=line.grows,
        season=design.season.name if design.season else None,
        by=line.tracks(by, observed) if by else None,
        allowed_for=line.allowed_for.columns if line.allowed_for else (),
        **_series_fields(line),
        **fields,
    )
    return course, growth


def _series_fields(line: Timeline) -> dict[str, Any]:
    study = line.observed.study
    series = study.series
    if not series or series.time != line.time.name:
        return {}
    whole = len(series.code) == series.count * series.length and line.observed.measure == "mean"
    rows = [own.rows for own in line.stretches(line.shown)]
    averaged = series.count == 1 and line.unit in ("step", series.calendar.unit)
    calendar = series.calendar
    numbered = line.unit == "step" and not calendar.is_date
    cycles = numbered and calendar.season > 1 and len(line.periods) * calendar.season <= series.length
    return {
        "counts": "cycles"
        if cycles
        else study.roles.counts(line.time.name)
        if numbered and calendar.step == 1
        else None,
        "positions": calendar.season if numbered and not calendar.splits_years else 1,
        "series": series.count,
        "adds_up": study.response.kind == "count" and whole and series.count > 1 and study.sample.weights is None,
        "run": round(np.median(rows)) if averaged and rows else 1,
    }


def _slope_fields(line: Timeline, outline: BrokenLine, tested: Interval | None) -> dict[str, Any]:
    """Of a single move: its slope, if one number does it justice.

    Without a `tested` slope, that of least squares is given only if the points scatter around it, and do not wander.
    """
    scatters = outline.persistence < _ALIKE and (
        len(outline.knots) == 2 or line.straightness(False) >= _MOSTLY_STRAIGHT
    )
    straight = scatters or (tested and line.straightness(False) >= _STRAIGHT)
    if straight and not line.is_exponential and line.observed.measure == "mean":
        return _per_step(line, slice(None), tested)
    return {}


def _slope_beside_plateau(line: Timeline, moving: slice) -> dict[str, Any]:
    times, figures = line.middles[moving], line.figures[moving]
    straight = len(times) > _LEG_STEPS and np.corrcoef(times, figures)[0, 1] ** 2 >= _MOSTLY_STRAIGHT
    return _per_step(line, moving) if straight and line.observed.measure == "mean" else {}


def _per_step(line: Timeline, part: slice, tested: Interval | None = None) -> dict[str, Any]:
    """The slope over these periods, for a round step of time."""
    times, year = line.middles[part], line.year or 1
    plain = np.polyfit(times - times[0], line.figures[part], 1, w=np.sqrt(line.periods.counts[part]))[0]
    step = round_unit(times / year, bool(line.year) or not (line.time.values % 1 > 0).any())
    slope = tested or Interval(estimate=plain, lower=None, upper=None)
    ends = {end: value and value * step * year for end, value in slope}
    return {"slope": Interval(**ends), "step": step} if np.ptp(times) >= _FEWEST_STEPS * step * year else {}


def _bend(line: Timeline) -> Bend | None:
    """Of a single move, from its best line of two segments."""
    bent = broken_line(line.middles, line.heights, line.periods.counts, most=2)
    if not bent or len(bent.knots) != 3:
        return None
    moves, times = (np.abs(np.diff(own[list(bent.knots)])) for own in (bent.fitted, line.middles))
    fast = int((moves / times).argmax())
    slow = 1 - fast
    sharp = moves[fast] / times[fast] >= _BEND * moves[slow] / times[slow] and times[slow] >= times[fast] / 3
    one_way = np.prod(np.diff(bent.fitted[list(bent.knots)])) >= 0
    most = (line.grows and one_way) or moves[fast] >= _BEND * moves[slow]
    return Bend(time=line.periods.bounds[bent.knots[1]]["end"], later=bool(fast)) if sharp and most else None


def _turn_fields(line: Timeline, walk: bool) -> dict[str, Any]:
    figures = np.array([own.observed for own in line.stretches(line.shown)])
    at = _turn(figures, walk) if len(figures) > 2 * _LEG_STEPS else None
    return {} if at is None else {"turn": "peak" if at == figures.argmax() else "trough", "turn_at": at}


def _filled(counts: np.ndarray, start: int, stop: int, fewest: int) -> list[Run]:
    """The periods from `start` up to `stop`, in runs of `fewest` rows or more. Each begins and ends with rows."""
    held = start + np.flatnonzero(counts[start:stop])
    if counts[held].sum() < fewest:
        return []
    parts = np.split(held, np.flatnonzero(np.diff(runs(counts[held], fewest))) + 1)
    return [Run(int(part[0]), int(part[-1]) + 1) for part in parts]


def _stretches(periods: Partition, observed: Observed, parts: list[Run]) -> list[Stretch]:
    counts, totals, sizes = periods.counts, periods.sums(observed.totals[:, 0]), periods.sums(observed.sizes)
    return [
        Stretch(
            start=periods.bounds[start]["start"],
            end=periods.bounds[stop - 1]["end"],
            rows=counts[start:stop].sum(),
            observed=totals[start:stop].sum() / max(sizes[start:stop].sum(), 1e-300),
        )
        for start, stop, _ in parts
    ]


def _plateau(periods: Partition, observed: Observed, parts: list[Run]) -> Stretch | None:
    """The last of these runs as one, if the course made a single move before it and then levelled off."""
    if len(parts) <= 2 * _LEG_STEPS:
        return None
    stretches = _stretches(periods, observed, parts)
    times, figures, rows = np.array([((own.start + own.end) / 2, own.observed, own.rows) for own in stretches]).T
    line = broken_line(times, figures, rows)
    marks = find_landmarks(line, figures, rows, 1) if line else []
    if len(marks) != 2 or not marks[1].plateau:
        return None
    return _stretches(periods, observed, [Run(parts[marks[1].start].start, parts[-1].stop)])[0]


def _slope(line: Timeline, regressions: Regressions, logged: bool) -> Interval | None:
    if line.observed.measure != "mean":
        return None
    study, own = (
        regressions.of_values(np.log(line.observed.values) if logged else line.observed.values).study,
        line.time.positions,
    )
    fit = fit_regression(study, regressions.seed, own, (), MOST_ROWS_ALONE, straight=own)
    return straight_slope(fit, line.time.keys[0])


def _turn(figures: np.ndarray, walk: bool) -> int | None:
    """The highest or lowest stretch, if the steps before it and after it both drift by more than a random walk's would.

    On either side of its maximum a random walk is a meander, whose end follows Rayleigh's law: P(T > t) = exp(−t²/2),
    here in its form for an estimated variance. Both legs must pass, and either extreme may be the turn.
    """
    steps = np.diff(figures)
    for at in (int(figures.argmax()), int(figures.argmin())):
        legs = steps[:at], steps[at:]
        if min(map(len, legs)) < _LEG_STEPS or min(abs(leg.sum()) for leg in legs) < _LEG_SHARE * np.ptp(figures):
            continue
        df = len(steps) - 2
        # Averaging within stretches makes neighbouring steps alike, and their sum half as variable again.
        variance = (1.5 if walk else 1) * sum(np.sum((leg - leg.mean()) ** 2) for leg in legs) / df
        least = min(leg.sum() ** 2 / len(leg) for leg in legs) / (variance or 1e-300)
        if not walk or 2 * (1 + 2 * least / df) ** (-df / 2) < _TURN_LEVEL:
            return at
    return None


def _swings(observed: Observed, design: Design) -> bool:
    """Whether the season is large enough, and comes round often enough, for the course to go by whole cycles."""
    series, season = observed.study.series, design.season
    if not (series and season) or series.length < _FEWEST_CYCLES * series.calendar.season:
        return False
    left, whole = (np.var(own.residuals(observed.values)) for own in (design, replace(design, season=None)))
    return bool(left < (1 - _SWINGS - len(season.partition) / len(observed.values)) * whole)


def _cycle(time: Predictor, observed: Observed, design: Design) -> float | None:
    """The length of a single series' regular swing: the lag at which it is most like itself, after being most unlike.

    A random walk swings too, but only once or twice.
    """
    series, order = observed.study.series, np.argsort(time.values)
    if not series or series.count != 1 or observed.measure != "mean":
        return None
    left = design.residuals(mid_ranks(observed.values))[order]
    power = np.abs(np.fft.rfft(left, 2 * len(left))) ** 2
    alike = np.fft.irfft(power)[: len(left) // _FEWEST_CYCLES] / (left @ left or 1)
    least = max(_CYCLE, 3 / len(left) ** 0.5)
    unlike = np.flatnonzero(alike < -least)
    lag = unlike[0] + int(alike[unlike[0] :].argmax()) if len(unlike) else 0
    is_long = lag > max(3, 1.5 * series.calendar.season) and alike[lag] > least
    return float(lag * np.median(np.diff(time.values[order]))) if is_long else None
