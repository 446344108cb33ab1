"""What --predict and --save-model ask of a build."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple

from reporter.analyses.forecasting.examination import Forecasting
from reporter.analyses.forecasting.request import Future
from reporter.analyses.performance.predictions import Evaluated
from reporter.analyses.prediction.columns import predictions_frame
from reporter.analyses.prediction.forecasts import Forecaster
from reporter.analyses.prediction.frame import Wording
from reporter.analyses.prediction.layout import Layout, layout_of
from reporter.analyses.prediction.scorer import Scorer, fit_scorer
from reporter.analyses.prediction.scoring import check_threshold, score
from reporter.analyses.prediction.summary import new_rows_differ, summarise, with_preview
from reporter.errors import InputError
from reporter.models.suite import ChosenModel
from reporter.results.result import Result
from reporter.settings import Settings, Supplied
from reporter.study.study import Study
from reporter.tables.table import Table

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class PredictionRequest:
    """`new` holds the rows of --predict, unless they lack the predictors and only a forecast can serve them."""

    study: Study
    table: Table
    settings: Settings
    supplied: Supplied
    layout: Layout
    new: Table | None


class Outcome(NamedTuple):
    """`predictions` is the content of predictions.csv, and `layout` how its rows were read. `scorer` is to be saved."""

    result: Result
    predictions: "pd.DataFrame | None" = None
    scorer: Scorer | None = None
    layout: Layout | None = None


def read_request(
    study: Study, table: Table, settings: Settings, supplied: Supplied, future: Future | None
) -> PredictionRequest | None:
    """Reads and checks the file of --predict. Runs before any model is fitted."""
    check_threshold(settings.threshold, study.sample.kind.name)
    if settings.save_model and supplied.estimators:
        raise InputError("A saved model holds no code, so it cannot hold your own estimators. Use `predict` with them.")
    if not (settings.predict or settings.save_model):
        return None
    layout, new = layout_of(study, table, settings), None
    if settings.predict and (future is None or future.has_predictors):
        new = layout.read(settings.predict, supplied.new_rows)
        layout.require_columns(new)
    return PredictionRequest(study, table, settings, supplied, layout, new)


def apply_model(
    request: PredictionRequest | None,
    entries: Mapping[str, ChosenModel],
    evaluated: Mapping[str, Evaluated],
    best: str,
    forecasting: Forecasting,
    result: Result,
    wording: Wording,
) -> Outcome:
    """`evaluated` has the models of the predictors, and `best` is the best of those."""
    if request is None:
        return Outcome(result, forecasting.frame)
    study, settings, layout, new = request.study, request.settings, request.layout, request.new
    forecaster, frame = None, forecasting.frame
    if outlook := forecasting.outlook:
        names = (*outlook.placing.clock, *outlook.placing.keys)
        forecaster = Forecaster(
            outlook=outlook, layout=layout_of(study, request.table, settings, outlook.columns, names)
        )
        if frame is not None and settings.predict:
            layout = forecaster.layout
            frame = forecaster.frame(layout.read(settings.predict, request.supplied.new_rows), wording)
    to_score = new if new and frame is None and len(layout.own_rows(new)) else None
    if not (to_score or settings.save_model):
        return Outcome(result, frame, layout=layout)
    scorer = fit_scorer(study, entries, evaluated, best, result, request.layout, settings)
    if to_score:
        scored = score(scorer, to_score)
        summary = summarise(scored, settings.min_count)
        summary = with_preview(summary, scored, evaluated) if settings.preview else summary
        findings = (*result.findings, *new_rows_differ(summary))
        result = result.model_copy(update={"predictions": summary, "findings": findings})
        frame = predictions_frame(scored, wording)
    return Outcome(result, frame, replace(scorer, forecaster=forecaster) if settings.save_model else None, layout)
