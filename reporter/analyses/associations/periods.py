"""Rows gathered by their time: into years, quarters, months, weeks or days, and those into runs."""

import numpy as np

from reporter.analyses.associations.predictors import Predictor
from reporter.results.forecast import PeriodUnit
from reporter.stats.bands import Partition
from reporter.stats.rounding import power_of_ten
from reporter.study.study import Study

YEAR = 365.25
_DAYS: dict[PeriodUnit, float] = {
    "year": YEAR,
    "quarter": YEAR / 4,
    "month": YEAR / 12,
    "week": 7,
    "day": 1,
    "hour": 1 / 24,
}
# A calendar is cut into the longest unit that gives so many periods. A single series without a season is cut finer,
# while each period holds enough rows, or its highs and lows would be averaged away.
_FEWEST_PERIODS, _FEWEST_YEARS, _FINE_PERIODS = 8, 4, 40
# A first or last period with under this share of the usual times in it would be biased by the season.
_WHOLE = 0.8
# Rows that are scattered in time make fewer and larger runs than a series, so that their figures are not mostly noise.
_MOST_OF_SERIES, _MOST_SCATTERED, _LEAST_SHARE = 300, 60, 1 / 40
_UNEVEN = 2
# Rows in time order are a series at uneven times if they have this many periods for each row.
_ONE_EACH = 0.8


def by_period(time: Predictor, study: Study, seasonal: bool, ordered: bool) -> tuple[PeriodUnit, Partition]:
    """The finest parts that are worth a figure. In a series they may hold too few rows to be shown.

    A `seasonal` course goes by whole years or other cycles, or its ends would compare one season with another.
    """
    series = study.series if study.series and study.series.time == time.name else None
    unit = _unit(time, study, seasonal, bool(series and series.count == 1))
    periods = _numbered(time, unit)
    if series and seasonal and unit == "step":
        periods = 1.0 * (series.period - series.calendar.phase(series.period))
    if series and (seasonal or series.calendar.season > 1):
        periods = _whole(periods, time.values)
    known = ~np.isnan(periods)
    _, codes, counts = np.unique(periods[known], return_inverse=True, return_counts=True)
    single = ordered and unit != "step" and len(counts) >= _ONE_EACH * len(codes)
    least = 0 if series or single else max(time.fewest, np.clip(_LEAST_SHARE * len(codes), min(10, len(codes) / 8), 30))
    if not series and unit == "step" and counts.max() > _UNEVEN * counts.min():
        # Units that were seen at different times would each stand alone for some stretch.
        least = max(least, len(codes) / _FEWEST_PERIODS)
    elif not series and unit == "step" and counts.min() >= time.fewest:
        least = 0
    own = runs(counts, least, -(-len(counts) // (_MOST_OF_SERIES if series else _MOST_SCATTERED)))
    members = np.full(len(periods), -1, np.int32)
    members[known] = own[codes]
    starts, ends = np.full(own.max() + 1, np.inf), np.full(own.max() + 1, -np.inf)
    np.minimum.at(starts, members[known], time.values[known])
    np.maximum.at(ends, members[known], time.values[known])
    if unit == "step" and not series and len(counts) > len(codes) / 2:
        # Times that rows do not share are their own values, so the runs end on round ones.
        widths = np.where(ends > starts, ends - starts, np.inf).clip(max=np.ptp(time.values[known]) / 100)
        step = np.array([power_of_ten(width) for width in widths])
        starts, ends = np.round(starts / step) * step, np.round(ends / step) * step
    return unit, Partition(members, tuple({"start": a, "end": b} for a, b in zip(starts, ends, strict=True)))


def runs(counts: np.ndarray, rows: float, periods: int = 1) -> np.ndarray:
    """Numbers runs of at least so many periods and rows, counted back from the last. What is left joins the first."""
    numbers, run, held, length = np.zeros(len(counts), np.intp), 0, 0, 0
    for at in reversed(range(len(counts))):
        numbers[at], held, length = run, held + counts[at], length + 1
        if held >= rows and length >= periods:
            run, held, length = run + 1, 0, 0
    last = max(run - 1, 0)
    return last - np.minimum(numbers, last)


def _unit(time: Predictor, study: Study, seasonal: bool, single: bool) -> PeriodUnit:
    if time.form != "dates" and not study.roles.is_year(time.name):
        return "step"
    days = np.unique(time.values[~np.isnan(time.values)]) * (1 if time.form == "dates" else YEAR)
    span, step = np.ptp(days), np.median(np.diff(days))
    units = list(_DAYS)[: None if time.form == "dates" else 3]
    units = [unit for unit in units if _DAYS[unit] > 0.9 * step] or units[:1]
    if seasonal and span >= (_FEWEST_YEARS - 1) * YEAR:
        return "year"
    plain = (unit for unit in units if unit != "quarter" and span >= (_FEWEST_PERIODS - 1) * _DAYS[unit])
    unit = next(plain, units[-1])
    full = [own for own in units if _DAYS[own] > 0.95 * step * time.fewest and span >= _FEWEST_PERIODS * _DAYS[own]]
    return next((own for own in full if span >= _FINE_PERIODS * _DAYS[own]), full[-1]) if single and full else unit


def _numbered(time: Predictor, unit: PeriodUnit) -> np.ndarray:
    """Each row's period on a calendar, and otherwise its own time."""
    if unit == "step":
        return time.values
    if unit not in ("year", "quarter", "month"):
        return np.floor((time.values + 3 * (unit == "week")) / _DAYS[unit] + 1e-9)
    if time.form == "dates":
        days = np.floor(np.nan_to_num(time.values)).astype(np.int64).astype("datetime64[D]")
        months = np.where(np.isnan(time.values), np.nan, days.astype("datetime64[M]").astype(float))
    else:
        months = np.floor(12 * time.values + 0.05)
    return months // round(12 * _DAYS[unit] / YEAR)


def _whole(periods: np.ndarray, times: np.ndarray) -> np.ndarray:
    """Without a first or last period that is only partly covered."""
    first = np.unique(times, return_index=True)[1]
    distinct, counts = np.unique(periods[first], return_counts=True)
    partial = [distinct[end] for end in (0, -1) if counts[end] < _WHOLE * np.median(counts)]
    return np.where(np.isin(periods, partial), np.nan, periods)
