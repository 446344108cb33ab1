"""The rows of predictions.csv, and what page 1 shows of them: the path, the total and their ranges."""

from typing import TYPE_CHECKING

import numpy as np

from reporter.analyses.forecasting import intervals
from reporter.analyses.forecasting.backtest import Backtest
from reporter.analyses.forecasting.outlook import Outlook, forecast_rows
from reporter.analyses.forecasting.request import Future
from reporter.analyses.forecasting.rolling import Rolling
from reporter.models.series import grids
from reporter.results.forecast import Point, Projection

if TYPE_CHECKING:
    import pandas as pd

MOST_HISTORY_POINTS = 150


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
    summed = _adds_up(rolling)

    def point(rows: np.ndarray, own: np.ndarray) -> Point:
        value, lower, upper = limits[rows].sum(0)
        if rows.sum() > 1 and own.any():
            lower, upper = np.clip(_range_of_sum(rolling, found, outlook, own, value), lower, upper)
        value, lower, upper = np.array([value, lower, upper]) / (1 if summed else rows.sum())
        return Point(
            time=series.calendar.times(series.length + step[rows].max()), value=value, lower=lower, upper=upper
        )

    ahead = np.arange(future.reach)
    points = [point(counted & (step == k), cells * (ahead == k)) for k in np.unique(step[counted])]
    observed = series.grid(rolling.study.observed)
    history, run = _history(rolling, observed[cells.any(1)], summed, future.reach, min_count)
    projection = Projection(
        source=new.source.name if future.from_file else None,
        rows=len(new),
        series=cells.any(1).sum(),
        summed=summed,
        points=points,
        total=point(counted, cells),
        year_before=_year_before(rolling, observed, cells, summed, min_count),
        history=history,
        run=run,
        ended=future.ended,
        unplaced=np.sum(~placed),
    )
    return projection, _with_identifiers(rolling, future, frame)


def _adds_up(rolling: Rolling) -> bool:
    """Whether the response is a flow, such as sales or a count, and not a level or a rate."""
    study = rolling.study
    is_rate = study.sample.kind.name == "proportion" or study.sample.exposure is not None
    return not is_rate and study.roles.is_flow(study.response.name)


def _range_of_sum(rolling: Rolling, found: Backtest, outlook: Outlook, cells: np.ndarray, value: float) -> np.ndarray:
    """From the errors of the same sum at past origins. `cells` counts the rows of each series and step."""
    schedule, scale = rolling.schedule, rolling.scale
    # A step further than was tested takes the errors of the furthest that was, widened as single intervals are.
    tested = np.minimum(np.arange(cells.shape[1]), schedule.horizon - 1)
    margins = np.array(outlook.margins)
    widening = np.sum(cells * margins[:, : len(tested)]) / max(np.sum(cells * margins[:, tested]), 1e-300)
    steps = np.flatnonzero(cells.any(0))
    weights, columns = cells[:, steps], tested[steps]
    complete = schedule.origins + columns.max() < schedule.length
    actual = scale.units(grids.at(rolling.values, schedule.targets[complete][:, columns]))
    expected = np.where(np.isnan(actual), np.nan, scale.units(found.past[complete][..., columns]))
    sums = np.array([grids.mean(part, (1, 2), weights) for part in (actual, expected)]) * weights.sum()
    relative = scale.logarithmic and not (sums <= 0).any()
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


def _year_before(
    rolling: Rolling, observed: np.ndarray, cells: np.ndarray, summed: bool, min_count: int
) -> float | None:
    calendar = rolling.series.calendar
    lag = {"day": calendar.long_season, "week": calendar.season, "month": 12, "quarter": 4}.get(calendar.unit, 0)
    if not cells.shape[1] <= lag <= rolling.series.length or np.count_nonzero(cells) < min_count:
        return None
    before = observed[:, -lag:][:, : cells.shape[1]][cells > 0]
    return float(before @ cells[cells > 0] / (1 if summed else cells.sum()))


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
