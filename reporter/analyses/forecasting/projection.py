"""The rows of predictions.csv, and what page 1 shows of them: the path, the total and their ranges."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from reporter.analyses.forecasting import intervals
from reporter.analyses.forecasting.backtest import Backtest
from reporter.analyses.forecasting.outlook import Outlook, forecast_rows
from reporter.analyses.forecasting.request import Future
from reporter.analyses.forecasting.rolling import Rolling
from reporter.models.series import grids
from reporter.results.forecast import Point, Projection, SeriesForecast
from reporter.study.disclosure.headcount import find_headcount
from reporter.study.roles import is_private

if TYPE_CHECKING:
    import pandas as pd

MOST_HISTORY_POINTS = 150
# predictions.csv has any further series.
MOST_SERIES, MOST_CHARTED = 2000, 60


def project(
    rolling: Rolling, found: Backtest, outlook: Outlook, future: Future, min_count: int
) -> tuple[Projection, "pd.DataFrame"]:
    series, new = rolling.series, future.table
    if not future.from_file:
        outlook = outlook.model_copy(update={"placing": outlook.placing.model_copy(update={"clock": (series.time,)})})
    frame = forecast_rows(outlook, new)
    code, step = outlook.placing.codes(new), outlook.placing.steps(new)
    placed = (code >= 0) & (step >= 0)
    # Unknown series have no past errors to judge by, so they are in the totals only if there is nothing else.
    counted = placed if placed.any() else step >= 0
    cells = np.zeros((series.count, future.reach))
    np.add.at(cells, (code[placed], step[placed]), 1)
    limits = frame[["prediction", "lower", "upper"]].to_numpy()
    tally = _Tally(rolling, found, outlook, limits, code, step, min_count)
    ahead, total = np.arange(future.reach), tally.total(counted, cells)
    history, run = _history(rolling, tally.observed[cells.any(1)], tally.adds_series, future.reach, min_count)
    projection = Projection(
        source=new.source.name if future.from_file else None,
        rows=len(new),
        series=cells.any(1).sum(),
        summed=tally.summed,
        at_end=tally.at_end,
        points=[tally.point(counted & (step == k), cells * (ahead == k)) for k in np.unique(step[counted])],
        total=total,
        year_before=tally.year_before(cells),
        history=history,
        run=run,
        ended=future.ended,
        unplaced=np.sum(~placed),
        by_series=_by_series(tally, cells) if _may_name_series(rolling) else (),
    )
    return projection, _with_identifiers(rolling, future, frame)


@dataclass(frozen=True, eq=False)
class _Tally:
    """Puts forecasts together. `limits`, `code` and `step` have a row for each forecast.

    A flow, such as sales, is summed over series and periods; a stock, such as a headcount, over series only; and a
    price or a rate over neither. `cells` counts the rows of each series and step, from the series `first`.
    """

    rolling: Rolling
    found: Backtest
    outlook: Outlook
    limits: np.ndarray
    code: np.ndarray
    step: np.ndarray
    min_count: int

    @cached_property
    def _is_rate(self) -> bool:
        sample = self.rolling.study.sample
        return sample.kind.name == "proportion" or sample.exposure is not None

    @cached_property
    def summed(self) -> bool:
        return not self._is_rate and self.rolling.study.roles.is_flow(self.rolling.study.response.name)

    @cached_property
    def at_end(self) -> bool:
        return not self._is_rate and self.rolling.study.roles.is_stock(self.rolling.study.response.name)

    @property
    def adds_series(self) -> bool:
        return self.summed or self.at_end

    @cached_property
    def observed(self) -> np.ndarray:
        return self.rolling.series.grid(self.rolling.study.observed)

    @cached_property
    def margins(self) -> np.ndarray:
        return np.array(self.outlook.margins)

    @cached_property
    def past(self) -> tuple[np.ndarray, np.ndarray]:
        """What followed each past origin, and what was forecast, in the response's units."""
        schedule, units = self.rolling.schedule, self.rolling.scale.units
        actual = units(grids.at(self.rolling.values, schedule.targets))
        raised = np.array(self.outlook.uplift)[:, : schedule.horizon] if self.outlook.uplift else 1
        return actual, np.where(np.isnan(actual), np.nan, units(self.found.past) * raised)

    def point(self, rows: np.ndarray, cells: np.ndarray, first: int = 0) -> Point:
        value, lower, upper = self.limits[rows].sum(0)
        count, series = len(self.step[rows]), self.rolling.series
        if count > 1 and cells.any():
            lower, upper = np.clip(_range_of_sum(self, cells, first, value), lower, upper)
        value, lower, upper = np.array([value, lower, upper]) / (1 if self.adds_series else count)
        time = series.calendar.times(series.length + self.step[rows].max())
        return Point(time=time, value=value, lower=lower, upper=upper)

    def _told(self, cells: np.ndarray) -> np.ndarray:
        """Of a stock, only the last step."""
        ahead = np.arange(cells.shape[1])
        return cells * (ahead == ahead[cells.any(0)].max(initial=0)) if self.at_end else cells

    def total(self, rows: np.ndarray, cells: np.ndarray, first: int = 0) -> Point:
        rows = np.flatnonzero(rows) if rows.dtype == bool else rows
        rows = rows[self.step[rows] == self.step[rows].max()] if self.at_end else rows
        return self.point(rows, self._told(cells), first)

    def year_before(self, cells: np.ndarray, first: int = 0) -> float | None:
        calendar, cells = self.rolling.series.calendar, self._told(cells)
        lag = {"day": calendar.long_season, "week": calendar.season, "month": 12, "quarter": 4}.get(calendar.unit, 0)
        if not cells.shape[1] <= lag <= self.rolling.series.length or np.count_nonzero(cells) < self.min_count:
            return None
        before = self.observed[first : first + len(cells), -lag:][:, : cells.shape[1]][cells > 0]
        return float(before @ cells[cells > 0] / (1 if self.adds_series else cells.sum()))


def _may_name_series(rolling: Rolling) -> bool:
    study, keys = rolling.study, rolling.series.keys
    people = find_headcount(study.table, study.response.name, study.sample, study.roles)
    private = any(study.roles.of(key).role == "person" or is_private(study.table.column(key)) for key in keys)
    return rolling.series.count > 1 and not private and not (people and (people.are_subjects or people.column in keys))


def _by_series(tally: _Tally, cells: np.ndarray) -> list[SeriesForecast]:
    rolling, placed = tally.rolling, np.flatnonzero((tally.code >= 0) & (tally.step >= 0))
    placed = placed[np.lexsort((tally.step[placed], tally.code[placed]))]
    codes, starts = np.unique(tally.code[placed], return_index=True)
    groups = dict(zip(codes.tolist(), np.split(placed, starts[1:]), strict=False))
    largest = sorted(groups, key=lambda code: -abs(tally.limits[groups[code], 0].mean()))[:MOST_SERIES]
    tested = rolling.schedule.origins >= min(rolling.schedule.split, rolling.schedule.origins[-1])
    actual, expected = (part[tested] for part in tally.past)
    sizes = grids.mean(actual, (0, 2))
    errors = grids.mean(np.abs(actual - expected), (0, 2)) / np.where(sizes > 0, sizes, np.nan)
    found = []
    for rank, code in enumerate(largest):
        own, rows, charted = cells[code : code + 1], groups[code], rank < MOST_CHARTED
        observed = tally.observed[code : code + 1]
        found.append(
            SeriesForecast(
                key=tally.outlook.placing.labels[code],
                total=tally.total(rows, own, code),
                year_before=tally.year_before(own, code),
                error=errors[code],
                points=[tally.point(row, own) for row in rows[:, None]] if charted else (),
                history=_history(rolling, observed, False, cells.shape[1], tally.min_count)[0] if charted else (),
            )
        )
    return found


def _range_of_sum(tally: _Tally, cells: np.ndarray, first: int, value: float) -> np.ndarray:
    """From the errors of the same sum at past origins."""
    schedule, own = tally.rolling.schedule, slice(first, first + len(cells))
    # A step further than was tested takes the errors of the furthest that was, widened as single intervals are.
    tested = np.minimum(np.arange(cells.shape[1]), schedule.horizon - 1)
    margins = tally.margins[own]
    widening = np.sum(cells * margins[:, : len(tested)]) / max(np.sum(cells * margins[:, tested]), 1e-300)
    steps = np.flatnonzero(cells.any(0))
    weights, columns = cells[:, steps], tested[steps]
    complete = schedule.origins + columns.max() < schedule.length
    parts = (part[:, own][complete][..., columns] for part in tally.past)
    sums = np.array([grids.mean(part, (1, 2), weights) for part in parts]) * weights.sum()
    relative = tally.rolling.scale.logarithmic and not (sums <= 0).any()
    errors = np.subtract(*(np.log(sums) if relative else sums))
    margin = widening * intervals.margin_of_sum(errors, schedule.origins[complete], schedule.length, schedule.horizon)
    ends = np.array([-1, 1]) * np.nan_to_num(margin, nan=np.inf)
    return value * np.exp(ends) if relative else value + ends


def _history(
    rolling: Rolling, observed: np.ndarray, summed: bool, reach: int, min_count: int
) -> tuple[list[Point], int]:
    """The latest periods of the series that are forecast, averaged over runs that hold `min_count` rows or more."""
    series = rolling.series
    if not len(observed):
        return [], 1
    shown = min(series.length, max(4 * reach, 3 * series.calendar.season, 24))
    run = max(-(-min_count // len(observed)), -(-shown // MOST_HISTORY_POINTS))
    periods = np.arange(series.length - shown // run * run, series.length).reshape(-1, run)
    # A gap in one series must not look like a fall in the total.
    filled = grids.carried(observed)[:, periods]
    values = np.nansum(filled, 0).mean(1) if summed else grids.mean(filled, (0, 2))
    enough = np.sum(~np.isnan(observed[:, periods]), (0, 2)) >= min_count
    times = series.calendar.times(periods).mean(1)
    return [Point(time=time, value=value) for time, value in zip(times[enough], values[enough], strict=True)], run


def _with_identifiers(rolling: Rolling, future: Future, frame: "pd.DataFrame") -> "pd.DataFrame":
    """Each row's series and period come first, with whatever else in the file is no predictor."""
    import pandas as pd

    series = rolling.series
    predictors = {variable.column for variable in rolling.study.sample.variables}
    hidden = predictors - {series.time, *series.keys, *series.time.split("-")}
    theirs = {}
    for column in future.table.columns:
        name = column.name
        while name in frame or name in theirs:
            name += "_input"
        if column.name not in hidden:
            theirs[name] = column.as_written() if column.levels else column.values
            if column.kind == "numeric" and (column.values % 1 == 0).all() and np.abs(column.values).max() < 2**53:
                theirs[name] = column.values.astype(np.int64)
    shown = frame if future.from_file else frame[["prediction", "lower", "upper"]]
    return pd.concat([pd.DataFrame(theirs), shown], axis=1)
