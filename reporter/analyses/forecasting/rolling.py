"""The rule of thumb and the time-series models, scored on the same held-out rows as every other model."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from reporter.analyses.forecasting import backtest
from reporter.analyses.forecasting.backtest import Backtest, Schedule
from reporter.analyses.forecasting.outlook import SeriesScale
from reporter.analyses.forecasting.request import Future, is_forecast, predictor_positions
from reporter.analyses.performance.predictions import Evaluated, Predicted
from reporter.models import registry
from reporter.models.protocol import Fit
from reporter.models.series import regression, rules
from reporter.models.series.combination import prefers_logarithm
from reporter.models.series.regression import DynamicTerm
from reporter.parallel import progress
from reporter.results.forecast import Rule
from reporter.results.model import BASELINE, PlainResult
from reporter.settings import Settings
from reporter.study.series import Series
from reporter.study.study import Study

FORECASTER, DYNAMIC = registry.SERIES_MODELS
# How far ahead forecasts are tested when none was asked for.
HORIZONS = {"quarter": 2, "month": 3, "week": 4, "day": 7, "workday": 5, "hour": 24}
# A saved model holds its forecasts for two seasons, within these limits.
SAVED_REACH = (12, 60)


@dataclass(frozen=True, eq=False)
class Rolling:
    """`values` is the grid of the response on the working scale, and `like` shows which rows are held out."""

    study: Study
    series: Series
    schedule: Schedule
    scale: SeriesScale
    values: np.ndarray
    like: Evaluated
    rules: dict[Rule, Backtest]
    models: dict[str, Backtest]
    terms: tuple[DynamicTerm, ...] = ()

    @cached_property
    def yardstick(self) -> Rule:
        """The rule with the least cross-validated error."""
        rows = self.like.cv.rows
        return min(self.rules, key=lambda rule: self.study.sample.error(self.pick(self.rules[rule].past, rows), rows))

    @cached_property
    def backtests(self) -> dict[str, Backtest]:
        return {BASELINE: self.rules[self.yardstick], **self.models}

    @cached_property
    def evaluated(self) -> dict[str, Evaluated]:
        return {key: self._evaluate(key, found) for key, found in self.backtests.items()}

    def pick(self, forecasts: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Each held-out row's forecast, on the scale of the other models."""
        return self.scale.modelled(self.schedule.pick(forecasts, self.series.code[rows], self.series.period[rows]))

    def _evaluate(self, key: str, found: Backtest) -> Evaluated:
        plan, like = self.study.plan, self.like
        result = PlainResult(traits=registry.YARDSTICK if key == BASELINE else registry.SERIES_MODELS[key])
        fit = Fit(
            predict=_needs_periods,
            predict_held_out=lambda fold, rows, x: self.pick(found.past, plan.train[rows]),
            held_out=tuple(self.pick(found.past, plan.train[fold.held]) for fold in plan.folds),
            result=result,
        )
        return replace(
            like,
            fit=fit,
            train=Predicted(like.cv.rows, self.pick(found.trained, like.cv.rows)),
            cv=Predicted(like.cv.rows, np.concatenate(fit.held_out)),
            test=like.test and Predicted(plan.test, self.pick(found.past, plan.test)),
        )


def roll_origin(
    study: Study, evaluated: Mapping[str, Evaluated], settings: Settings, future: Future | None
) -> Rolling | None:
    """None unless the rows are a series or a panel of numbers."""
    series = study.series
    if series is None or not is_forecast(study, settings):
        return None
    progress.report("Forecasting from past periods")
    schedule = _schedule(study, series, evaluated[BASELINE], future, settings)
    y = series.grid(study.sample.y)
    low, high = study.sample.kind.range
    scale = SeriesScale(
        logarithmic=bool(study.sample.y.min() > 0)
        and not study.response.transform
        and prefers_logarithm(y[:, : schedule.split]),
        transform=study.response.transform,
        floor=0 if study.sample.y.min() >= 0 and not study.response.transform else low if np.isfinite(low) else None,
        ceiling=high if np.isfinite(high) else None,
    )
    values, calendar = scale.working(y), series.calendar
    lags = rules.available(calendar, schedule.split)
    found = {rule: backtest.of_rule(y, schedule, lag, scale.working) for rule, lag in lags.items()}
    wanted = set(settings.models or registry.SERIES_MODELS) | ({FORECASTER} if future else set())
    models, terms = {}, {}
    if FORECASTER in wanted:
        models[FORECASTER] = backtest.of_combination(values, schedule, calendar)
    if DYNAMIC in wanted:
        training = values[:, : schedule.split]
        terms = regression.choose_terms(study.sample, series, predictor_positions(study), training, scale.logarithmic)
    if terms:
        models[DYNAMIC] = backtest.of_combination(values, schedule, calendar, np.array([*terms.values()]))
    return Rolling(study, series, schedule, scale, values, evaluated[BASELINE], found, models, tuple(terms))


def _schedule(study: Study, series: Series, like: Evaluated, future: Future | None, settings: Settings) -> Schedule:
    first = int(series.period[like.cv.rows].min())
    split = int(series.period[study.plan.test].min(initial=series.length))
    asked = future.reach if future else HORIZONS.get(series.calendar.unit, 1)
    saved = int(np.clip(2 * series.calendar.season, *SAVED_REACH)) if settings.save_model else 0
    # The furthest step must have been seen from several origins.
    horizon = max(min(asked, (series.length - first) // 2), 1)
    return Schedule(first, split, series.length, horizon, max(asked, saved), series.count)


def _needs_periods(x: np.ndarray) -> np.ndarray:
    raise NotImplementedError("A forecast needs each row's series and period, which the predictors do not give.")
