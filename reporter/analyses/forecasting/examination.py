"""Which method forecasts, how it fared on the latest periods, and the forecast itself."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from reporter.analyses.forecasting import intervals
from reporter.analyses.forecasting.backtest import Backtest
from reporter.analyses.forecasting.means import uplift
from reporter.analyses.forecasting.outlook import Outlook
from reporter.analyses.forecasting.projection import project
from reporter.analyses.forecasting.request import Future, placing, predictor_positions
from reporter.analyses.forecasting.rolling import DYNAMIC, FORECASTER, Rolling
from reporter.analyses.performance.predictions import Evaluated
from reporter.models.series import grids
from reporter.models.series.combination import MEMBERS
from reporter.results.comparison import Comparison
from reporter.results.forecast import Forecast, Lead, StepAhead
from reporter.results.model import BASELINE
from reporter.settings import Settings

if TYPE_CHECKING:
    import pandas as pd

MOST_CHECKS = 24
LEAST_CHECKED = 8
# A model leads the rule of thumb only with an error lower by this share.
LEAST_GAIN = 0.02
# A rule that repeats single values forecasts only where the model's error was so many times its own. A smaller lead
# seldom lasts: following the leader erred 1.4% more (standard error 0.6) on 70 public tables that are in no benchmark.
MOST_DEFICIT = 1.2
LEAST_COVERAGE = 0.8
# A lead holds throughout if it does at this share of the steps ahead.
MOST_STEPS = 0.9


class Forecasting(NamedTuple):
    """`outlook` is None where a model of the predictors serves new rows, and `frame` where none were forecast."""

    forecast: Forecast | None = None
    outlook: Outlook | None = None
    frame: "pd.DataFrame | None" = None


def of_predictors(evaluated: Mapping[str, Evaluated], best: str, comparison: Comparison) -> tuple[str, Comparison]:
    """The best of `evaluated`, the models that see predictors alone, and the comparison without any other."""
    ranking = tuple(standing for standing in comparison.ranking if standing.model in evaluated)
    skilled = next((standing.model for standing in ranking if standing.beats_baseline), BASELINE)
    return best if best in evaluated else skilled, comparison.model_copy(update={"ranking": ranking})


def examine_series(rolling: Rolling | None, best: str, future: Future | None, settings: Settings) -> Forecasting:
    if rolling is None:
        return Forecasting()
    study, series, schedule = rolling.study, rolling.series, rolling.schedule
    knows_predictors = future is None or future.has_predictors
    method = best if best == DYNAMIC and knows_predictors else _from_history(rolling, best)
    found = rolling.backtests[method]
    errors = grids.at(rolling.values, schedule.targets) - found.past
    start = schedule.split if len(study.plan.test) >= LEAST_CHECKED else schedule.first
    checked, held = _check_intervals(rolling, errors, start)
    coverage = float(grids.mean(held)) if np.sum(~np.isnan(held)) >= LEAST_CHECKED else None

    outlook, projection, frame, past = None, None, None, rolling.scale.units(found.past)
    if best in rolling.backtests or not knows_predictors or not predictor_positions(study):
        margins = intervals.margins(errors, schedule.origins, rolling.values, schedule.reach)
        raised = uplift(rolling, found, margins)
        outlook = Outlook(
            placing=placing(study, series),
            scale=rolling.scale,
            centres=found.future.tolist(),
            margins=margins.tolist(),
            uplift=raised.tolist() if (raised > 1).any() else (),
            terms=rolling.terms if found.coefficients is not None else (),
            coefficients=() if found.coefficients is None else found.coefficients.tolist(),
        )
    if outlook and future:
        projection, frame = project(rolling, found, outlook, future, settings.min_count)
        # The errors that are quoted are those of the means that were handed over.
        past = past * raised[:, : schedule.horizon]

    cv = rolling.like.cv.rows
    latest = np.flatnonzero(series.period >= start)
    members = rolling.models[FORECASTER].members if FORECASTER in rolling.models else None
    steps = _steps(rolling, past, start, held)
    forecast = Forecast(
        time=series.time,
        keys=series.keys,
        unit=series.calendar.unit,
        is_date=series.calendar.is_date,
        season=series.calendar.season,
        series=series.count,
        periods=series.length,
        horizon=schedule.horizon,
        logarithmic=rolling.scale.logarithmic,
        yardstick=rolling.yardstick,
        rules={rule: _error(rolling, BASELINE, own.past, cv) for rule, own in rolling.rules.items()},
        members={}
        if members is None
        else {name: _error(rolling, FORECASTER, own, cv) for name, own in zip(MEMBERS, members, strict=False)},
        predictors=tuple(dict.fromkeys(term.column for term in rolling.terms)),
        method=method,
        tested=series.length - start,
        error=_miss(rolling, past, latest) if projection else _error(rolling, method, found.past, latest),
        yardstick_error=_error(rolling, BASELINE, rolling.backtests[BASELINE].past, latest),
        origins=len(checked),
        coverage=coverage,
        calibration="unmeasured" if coverage is None else "held" if coverage >= LEAST_COVERAGE else "too_narrow",
        steps=steps,
        lead=_lead(steps),
        first_month=placing(study, series).first_month,
        size=study.observed[latest].mean() if series.keys and study.observed.min() >= 0 else None,
        projection=projection,
    )
    return Forecasting(forecast, outlook, frame)


def _from_history(rolling: Rolling, best: str) -> str:
    """The time-series model if it is the best model, or if it did well enough over the later held-out periods.

    The earlier ones show a model that had seen too few seasons to be the one that now forecasts.
    """
    if FORECASTER not in rolling.models:
        return BASELINE
    rows = np.flatnonzero(rolling.series.period >= (rolling.schedule.first + rolling.schedule.length) // 2)
    own, rule = (_miss(rolling, _means(rolling, rolling.backtests[key]), rows) for key in (FORECASTER, BASELINE))
    # The average is as steady as the model, and its totals need no way back from a logarithm.
    allowed = 1 - LEAST_GAIN if rolling.yardstick == "average" else MOST_DEFICIT
    return FORECASTER if best == FORECASTER or own < allowed * rule else BASELINE


def _means(rolling: Rolling, found: Backtest) -> np.ndarray:
    """Past forecasts as they would have been handed over. Medians would have an unfair lead in absolute error."""
    schedule = rolling.schedule
    errors = grids.at(rolling.values, schedule.targets) - found.past
    margins = intervals.margins(errors, schedule.origins, rolling.values, schedule.reach)
    return rolling.scale.units(found.past) * uplift(rolling, found, margins)[:, : schedule.horizon]


def _lead(steps: tuple[StepAhead, ...]) -> Lead | None:
    """What the table of errors by step bears out."""
    errors = np.array([(step.error, step.yardstick_error) for step in steps], float).reshape(-1, 2)
    if not len(errors):
        return None
    if errors[:, 0].sum() >= (1 - LEAST_GAIN) * errors[:, 1].sum():
        return "none"
    return "throughout" if np.mean(errors[:, 0] < errors[:, 1]) >= MOST_STEPS else "partly"


def _error(rolling: Rolling, key: str, forecasts: np.ndarray, rows: np.ndarray) -> float:
    """The mean absolute error, as on page 1."""
    point = rolling.evaluated[key].point(rolling.pick(forecasts, rows))
    return float(np.abs(rolling.study.observed[rows] - point).mean())


def _miss(rolling: Rolling, forecasts: np.ndarray, rows: np.ndarray) -> float:
    """The same, for forecasts in the response's own units."""
    picked = rolling.schedule.pick(forecasts, rolling.series.code[rows], rolling.series.period[rows])
    return float(np.abs(rolling.study.observed[rows] - picked).mean())


def _check_intervals(rolling: Rolling, errors: np.ndarray, start: int) -> tuple[np.ndarray, np.ndarray]:
    """Some origins from `start` on, and whether each interval that would have been given there held (NaN: unknown)."""
    origins, horizon = rolling.schedule.origins, rolling.schedule.horizon
    open_to_check = np.flatnonzero((origins >= start) & (np.arange(len(origins)) >= intervals.LEAST_ORIGINS))
    checked = np.array([part[-1] for part in np.array_split(open_to_check, MOST_CHECKS) if len(part)], np.intp)
    held = np.full((len(checked), *errors.shape[1:]), np.nan)
    for k, at in enumerate(checked):
        margins = intervals.margins(errors, origins, rolling.values[:, : origins[at]], horizon)
        held[k] = np.where(np.isnan(errors[at]), np.nan, np.abs(errors[at]) <= margins)
    return checked, held


def _steps(rolling: Rolling, forecasts: np.ndarray, start: int, held: np.ndarray) -> tuple[StepAhead, ...]:
    schedule, units = rolling.schedule, rolling.scale.units
    latest = schedule.origins >= start
    actual = units(grids.at(rolling.values, schedule.targets[latest]))
    own, rule = (
        grids.mean(np.abs(actual - past[latest]), (0, 1))
        for past in (forecasts, units(rolling.backtests[BASELINE].past))
    )
    coverage = grids.mean(held, (0, 1))
    seen = np.sum(~np.isnan(actual), (0, 1)) >= rolling.study.sample.min_count
    return tuple(
        StepAhead(ahead=k + 1, error=own[k], yardstick_error=rule[k], coverage=coverage[k])
        for k in np.flatnonzero(seen)
    )
