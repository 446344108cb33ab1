"""The response's course over time: its stretches, and whether it has a trend or a turn."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
from scipy.special import fdtrc

from reporter.analyses.associations.comparison import scaled
from reporter.analyses.associations.design import Design
from reporter.analyses.associations.observed import Observed
from reporter.analyses.associations.predictors import Predictor
from reporter.analyses.associations.regressions import MOST_ROWS_ALONE, Regressions
from reporter.analyses.associations.sizes import round_unit, straight_slope
from reporter.models.inference.fitting import fit_regression
from reporter.results.base import Interval
from reporter.results.course import Course, Stretch, Track, Tracks
from reporter.results.forecast import PeriodUnit
from reporter.stats.bands import Partition
from reporter.stats.descriptive import mid_ranks
from reporter.stats.rounding import power_of_ten

_YEAR = 365.25
# A calendar is cut into the longest unit that gives this many stretches.
_FEWEST_STRETCHES, _FEWEST_YEARS = 8, 4
_MOST_STRETCHES = 60
_DAYS: dict[PeriodUnit, float] = {"year": _YEAR, "month": _YEAR / 12, "week": 7, "day": 1}
# A first or last period with under this share of the usual periods in it would be biased by the season.
_WHOLE = 0.8
# Each stretch of scattered rows holds at least this share of them, so that its figure is not mostly noise.
_LEAST_SHARE = 1 / 40
_UNEVEN = 2
# A trend is straight if a line accounts for this share of the course. Growth is quoted from this multiple on.
_STRAIGHT = 0.9
_MULTIPLE = 1.5
_AS_STRAIGHT = 0.005
_TURN_LEVEL = 0.005
# Each leg of a turn covers this share of the range, and this many steps.
_LEG_SHARE, _LEG_STEPS = 0.3, 3
# A cycle needs so many turns and this autocorrelation. Its course is drawn from more stretches, or they would hide it.
_FEWEST_CYCLES, _CYCLE, _MOST_CYCLING = 6, 0.35, 400
MOST_TRACKS = 6
_WANDERS, _LEANS_LEVEL = 1.0, 0.02
_VARIES_LEVEL, _ROWS_PER_TIME = 1e-4, 3


@dataclass(frozen=True, eq=False)
class Timeline:
    """`stretches` divide the rows by the `time`; each bound has the first and last time in it."""

    time: Predictor
    unit: PeriodUnit
    stretches: Partition
    observed: Observed
    cycle: float | None

    @classmethod
    def of(cls, time: Predictor, observed: Observed, is_series: bool, seasonal: bool) -> "Timeline":
        """A `seasonal` course goes by whole years, or its ends would compare one season with another."""
        unit, periods = _periods(time, observed, _FEWEST_YEARS if seasonal else _FEWEST_STRETCHES)
        periods = np.where(np.isnan(time.values), np.nan, periods)
        if is_series and observed.study.series and observed.study.series.calendar.season > 1:
            periods = _whole(periods, time.values)
        known = ~np.isnan(periods)
        _, codes, counts = np.unique(periods[known], return_inverse=True, return_counts=True)
        least = max(time.fewest, 0 if is_series else np.clip(_LEAST_SHARE * len(codes), min(10, len(codes) / 8), 30))
        if not is_series and unit == "step" and counts.max() > _UNEVEN * counts.min():
            # Units that were seen at different times would each stand alone for some stretch.
            least = max(least, len(codes) / _FEWEST_STRETCHES)
        cycle = _cycle(time, observed) if is_series and not seasonal else None
        runs = _runs(counts, least, 1 if cycle and len(counts) <= _MOST_CYCLING else -(-len(counts) // _MOST_STRETCHES))
        members = np.full(len(periods), -1, np.int32)
        members[known] = runs[codes]
        starts, ends = np.full(runs.max() + 1, np.inf), np.full(runs.max() + 1, -np.inf)
        np.minimum.at(starts, members[known], time.values[known])
        np.maximum.at(ends, members[known], time.values[known])
        if unit == "step" and len(np.unique(time.values)) > len(codes) / 2:
            # Times that rows do not share are their own values, so the stretches end on round ones.
            step = power_of_ten(np.ptp(time.values[known]) / 100)
            starts, ends = np.round(starts / step) * step, np.round(ends / step) * step
        bounds = tuple({"start": start, "end": end} for start, end in zip(starts, ends, strict=True))
        return cls(time, unit, Partition(members, bounds), observed, cycle)

    @property
    def figures(self) -> np.ndarray:
        return self.observed.means(self.stretches)[:, 0]

    @property
    def middles(self) -> np.ndarray:
        return np.array([(bounds["start"] + bounds["end"]) / 2 for bounds in self.stretches.bounds])

    @property
    def year(self) -> float | None:
        """A year in the time's own units, if it is on a calendar."""
        return _YEAR if self.time.form == "dates" else None if self.unit == "step" else 1

    def listed(self, rows: np.ndarray | None = None) -> list[Stretch]:
        part = (
            self.stretches if rows is None else replace(self.stretches, codes=np.where(rows, self.stretches.codes, -1))
        )
        found = zip(part.bounds, part.counts, self.observed.means(part)[:, 0], strict=True)
        return [Stretch(**bounds, rows=n, observed=y) for bounds, n, y in found if n >= self.time.fewest]

    def tracks(self, by: Predictor) -> Tracks | None:
        """The course at each level, if there are few and each can be followed."""
        groups = by.partition
        found = [Track(level=_level(b), stretches=self.listed(groups.codes == k)) for k, b in enumerate(groups.bounds)]
        followed = all(2 * len(track.stretches) > len(self.stretches) for track in found)
        return Tracks(name=by.name, tracks=found) if followed and len(found) <= MOST_TRACKS else None

    @cached_property
    def variation(self) -> float:
        """The share of the response's variation that lies between stretches, if that is far beyond chance.

        In a single series it would only show that neighbours are alike, so it is 0 there.
        """
        inside = self.stretches.codes >= 0
        y, weights, count = self.observed.values[inside], self.observed.sizes[inside], len(self.stretches)
        total = weights @ (y - np.average(y, weights=weights)) ** 2
        left = weights @ (y - self.figures[self.stretches.codes[inside]]) ** 2
        several = len(y) >= _ROWS_PER_TIME * len(np.unique(self.time.values))
        if not several or not total > left > 0:
            return 0
        chance = fdtrc(count - 1, len(y) - count, (total - left) / (count - 1) / (left / (len(y) - count)))
        return float(1 - left / total) if chance < _VARIES_LEVEL else 0

    @property
    def wanders(self) -> bool:
        """Whether its steps are small beside its spread, unlike those of mere noise: von Neumann's ratio."""
        figures = self.figures
        return bool(np.sum(np.diff(figures) ** 2) < _WANDERS * np.sum((figures - figures.mean()) ** 2))

    @property
    def leans(self) -> Literal["up", "down"] | None:
        if len(self.figures) < _FEWEST_STRETCHES or not np.ptp(self.figures):
            return None
        r, df = np.corrcoef(self.middles, self.figures)[0, 1], len(self.figures) - 2
        plain = fdtrc(1, df, df * r**2 / max(1 - r**2, 1e-12)) < _LEANS_LEVEL
        return ("up" if r > 0 else "down") if plain else None

    def straightness(self, logged: bool) -> float:
        """The R² of a line through the stretches."""
        figures = self.figures
        if len(figures) < 3 or not np.ptp(figures) or (logged and figures.min() <= 0):
            return 0
        return float(np.corrcoef(self.middles, np.log(figures) if logged else figures)[0, 1] ** 2)

    @property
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
    line: Timeline, design: Design, regressions: Regressions, clear: bool, by: Predictor | None
) -> tuple[Course, Interval | None]:
    """The course and its growth a year. `clear` says that the time passed its test."""
    figures, is_series = line.figures, line.time is design.trend
    fields: dict[str, Any] = {}
    slope, growth = _slope(line, regressions, False), None
    if line.year and line.observed.measure == "mean" and line.observed.values.min() > 0:
        found = _slope(line, regressions, True)
        growth = found and Interval(**{end: np.expm1(np.minimum((value or 0) * line.year, 50)) for end, value in found})
    net = figures[-1] - figures[0]
    turn = _turn(figures, walk=is_series) if is_series or (clear and line.wanders) else None
    if turn is not None:
        fields = {"turn": "peak" if turn == figures.argmax() else "trough", "turn_at": turn}
    elif clear and (not slope or net * (slope.estimate or 0) > 0) and (is_series or abs(net) >= np.ptp(figures) / 2):
        fields = {"trend": "up" if net > 0 else "down"}
        fields["exponential"] = bool(growth and line.is_exponential and line.straightness(True) >= _STRAIGHT)
        if slope and not line.is_exponential and len(figures) > 2 and _is_straight(line):
            step = round_unit(
                line.middles / (line.year or 1), whole=bool(line.year) or not (line.time.values % 1 > 0).any()
            )
            fields |= {"slope": scaled(slope, step * (line.year or 1)), "step": step}
    course = Course(
        name=line.time.name,
        is_date=line.time.form == "dates",
        unit=line.unit,
        is_series=is_series,
        stretches=line.listed(),
        first=np.nanmin(line.time.values) if line.year else line.stretches.bounds[0]["start"],
        last=np.nanmax(line.time.values) if line.year else line.stretches.bounds[-1]["end"],
        wanders=line.wanders,
        cycle=line.cycle,
        leans=line.leans,
        varies=bool(line.variation) or (clear and not is_series),
        season=design.season.name if design.season else None,
        by=line.tracks(by) if by else None,
        **fields,
    )
    return course, growth


def _slope(line: Timeline, regressions: Regressions, logged: bool) -> Interval | None:
    if line.observed.measure != "mean":
        return None
    study, own = (
        regressions.of_values(np.log(line.observed.values) if logged else line.observed.values).study,
        line.time.positions,
    )
    fit = fit_regression(study, regressions.seed, own, (), MOST_ROWS_ALONE, straight=own)
    return straight_slope(fit, line.time.keys[0])


def _is_straight(line: Timeline) -> bool:
    """Whether what a line leaves is small, or only noise: its neighbours are then no more alike than any two."""
    left = line.figures - np.polyval(
        np.polyfit(line.middles - line.middles[0], line.figures, 1), line.middles - line.middles[0]
    )
    return bool(line.straightness(False) >= _STRAIGHT or left[1:] @ left[:-1] < (left @ left) / len(left) ** 0.5)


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


def _cycle(time: Predictor, observed: Observed) -> float | None:
    """The length of a single series' regular swing: the lag at which it is most like itself, after being most unlike.

    A random walk swings too, but only once or twice.
    """
    series, order = observed.study.series, np.argsort(time.values)
    if not series or series.count != 1 or observed.measure != "mean":
        return None
    ranks, steps = mid_ranks(observed.values[order]), np.arange(len(order))
    left = ranks - np.polyval(np.polyfit(steps, ranks, 1), steps)
    power = np.abs(np.fft.rfft(left, 2 * len(left))) ** 2
    alike = np.fft.irfft(power)[: len(left) // _FEWEST_CYCLES] / (left @ left or 1)
    least = max(_CYCLE, 3 / len(left) ** 0.5)
    unlike = np.flatnonzero(alike < -least)
    lag = unlike[0] + int(alike[unlike[0] :].argmax()) if len(unlike) else 0
    is_long = lag > max(3, 1.5 * series.calendar.season) and alike[lag] > least
    return float(lag * np.median(np.diff(time.values[order]))) if is_long else None


def _periods(time: Predictor, observed: Observed, years: int) -> tuple[PeriodUnit, np.ndarray]:
    """Each row's year, month, week or day on a calendar, and otherwise its own time."""
    values = np.where(np.isnan(time.values), np.nanmin(time.values), time.values)
    if time.form != "dates" and not observed.study.roles.is_year(time.name):
        return "step", values
    if time.form != "dates":
        if np.ptp(values) >= years - 1 or not (values % 1).any():
            return "year", np.floor(values + 1e-3)
        series = observed.study.series
        unit: PeriodUnit = "quarter" if series and series.calendar.unit == "quarter" else "month"
        return unit, np.floor(values * (4 if unit == "quarter" else 12) + 0.05)
    step = np.median(np.diff(np.unique(values)))
    fitting = (
        unit for unit, days in _DAYS.items() if np.ptp(values) >= (_FEWEST_STRETCHES - 1) * days or step > 0.9 * days
    )
    unit, days = (
        "year" if np.ptp(values) >= (years - 1) * _YEAR else next(fitting, "hour"),
        np.floor(values).astype(np.int64),
    )
    if unit in ("year", "month"):
        return unit, days.astype("datetime64[D]").astype(f"datetime64[{unit[0].upper()}]").astype(float)
    return unit, {"week": (days + 3) // 7, "day": days, "hour": np.floor(24 * values)}[unit].astype(float)


def _whole(periods: np.ndarray, times: np.ndarray) -> np.ndarray:
    """Without a first or last period that is only partly covered."""
    first = np.unique(times, return_index=True)[1]
    distinct, counts = np.unique(periods[first], return_counts=True)
    partial = [distinct[end] for end in (0, -1) if counts[end] < _WHOLE * np.median(counts)]
    return np.where(np.isin(periods, partial), np.nan, periods)


def _runs(counts: np.ndarray, rows: float, periods: int) -> np.ndarray:
    """Numbers runs of at least so many periods and rows, counted back from the last. What is left joins the first."""
    runs, run, held, length = np.zeros(len(counts), np.intp), 0, 0, 0
    for at in reversed(range(len(counts))):
        runs[at], held, length = run, held + counts[at], length + 1
        if held >= rows and length >= periods:
            run, held, length = run + 1, 0, 0
    last = max(run - 1, 0)
    return last - np.minimum(runs, last)


def _level(bounds: dict[str, Any]) -> str:
    return bounds["level"] if "level" in bounds else f"{bounds['value']:g}"
