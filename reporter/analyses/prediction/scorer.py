"""The chosen model refitted on all rows, with all else that scoring needs. None of it needs the training table."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reporter.analyses.performance.predictions import Evaluated
from reporter.analyses.prediction.applicability import Applicability
from reporter.analyses.prediction.differences import Marginal
from reporter.analyses.prediction.forecasts import Forecaster
from reporter.analyses.prediction.intervals import Intervals
from reporter.analyses.prediction.layout import Layout
from reporter.analyses.prediction.reasons import Reasons
from reporter.models import suite
from reporter.models.protocol import Constant, Predict, WeightedAverage
from reporter.models.saved.convert import restore_variable, store_variable
from reporter.models.saved.schema import StoredVariable
from reporter.parallel import progress, tasks
from reporter.results.base import Part
from reporter.results.response import KindName
from reporter.results.result import Result
from reporter.results.trees import BlendResult
from reporter.settings import Settings
from reporter.study.kinds import Classes
from reporter.study.sample import Fold, Sample, Training, Variable
from reporter.study.study import Study

MOST_STUDIED = 30
FEWEST_GAPS = 5
# The model relies on a column that holds this share of its skill.
MAIN_SHARE = 0.05


class Scoring(Part):
    """What is stored beside the model. `marginals` follow `variables`, and the model relies on those in `main`.

    `intervals` is None for classes. `shared_error` is the share of one row's error variance that all new rows have in
    common, and which therefore does not average out of their total. `adds_up` says that their total has a meaning.
    `fills` replace the gaps in variables that training had next to none in. `created` tells the run that made it.
    """

    model: str
    kind: KindName
    classes: tuple[str, ...]
    threshold: float | None
    exposure: str | None
    rows: int
    refitted: bool
    layout: Layout
    variables: tuple[StoredVariable, ...]
    marginals: tuple[Marginal, ...]
    main: tuple[int, ...]
    fills: dict[int, float]
    applicability: Applicability
    reasons: Reasons
    intervals: Intervals | None
    shared_error: float
    adds_up: bool
    created: str | None = None


@dataclass(frozen=True, eq=False)
class Scorer:
    scoring: Scoring
    predict: Predict
    forecaster: Forecaster | None = None

    @cached_property
    def variables(self) -> tuple[Variable, ...]:
        return tuple(map(restore_variable, self.scoring.variables))


def chosen_model(evaluated: Mapping[str, Evaluated], best: str) -> str:
    """A user who asked for one model gets that model's predictions, even if it was not shown to beat the baseline."""
    asked = [key for key, model in evaluated.items() if not model.fit.traits.baseline]
    return asked[0] if len(asked) == 1 else best


def fit_scorer(
    study: Study,
    entries: Mapping[str, suite.ChosenModel],
    evaluated: Mapping[str, Evaluated],
    best: str,
    result: Result,
    layout: Layout,
    settings: Settings,
) -> Scorer:
    progress.report("Refitting on all rows")
    key, sample = chosen_model(evaluated, best), study.sample
    seed = tasks.seed_for(settings.seed, "scorer")
    predict = _on_all_rows(key, study, entries, evaluated, settings)
    weights = _importance(study, result)
    studied = np.argsort(-weights, kind="stable")[:MOST_STUDIED].tolist()
    times, fills = _times(study), _fills(sample)
    intervals = (
        None if isinstance(sample.kind, Classes) else Intervals.learn(study, evaluated[key], studied, fills, seed)
    )
    reasons = Reasons.learn((lambda x: intervals.point(predict(x))) if intervals else predict, sample, studied, seed)
    moving = [shape.variable for shape in reasons.shapes]
    exposure = study.response.exposure
    scoring = Scoring(
        model=key,
        kind=sample.kind.name,
        classes=sample.classes,
        threshold=settings.threshold,
        exposure=exposure.column if exposure and exposure.column in [c.name for c in layout.columns] else None,
        rows=len(sample),
        refitted=bool(len(study.plan.test)),
        layout=layout,
        variables=tuple(map(store_variable, sample.variables)),
        marginals=tuple(map(Marginal.of, sample.variables, sample.x.T, times.tolist())),
        main=[j for j in moving if weights[j] >= MAIN_SHARE or not weights.any()],
        applicability=Applicability.learn(
            _all_rows(study), np.where(times, 0, weights if weights[~times].any() else 1)
        ),
        fills=fills,
        reasons=reasons,
        intervals=intervals,
        shared_error=_shared_error(study, evaluated[key]),
        adds_up=sample.kind.name in ("quantity", "count", "amount") and np.nanmin(study.observed) >= 0,
        created=result.provenance.created.isoformat(),
    )
    return Scorer(scoring, predict)


def _all_rows(study: Study) -> Training:
    """The test rows join no fold, so a model is tuned as it was for the report, and then learns from them too."""
    train = study.plan.train
    folds = tuple(Fold(train[fold.train], train[fold.held], fold.repeat) for fold in study.plan.folds)
    return Training(study.sample, folds, study.plan.random)


def _on_all_rows(
    key: str,
    study: Study,
    entries: Mapping[str, suite.ChosenModel],
    evaluated: Mapping[str, Evaluated],
    settings: Settings,
) -> Predict:
    """A blend keeps its weights, and only the members that have one are fitted again."""
    fit = evaluated[key].fit
    if isinstance(fit.result, BlendResult):
        weights = {member.model: member.weight for member in fit.result.members if member.weight}
        members = tuple(_on_all_rows(member, study, entries, evaluated, settings) for member in weights)
        return WeightedAverage(members, tuple(weights.values()), fit.result.sharpness)
    predict = suite.final_model(key, _all_rows(study), settings, entries[key]) if len(study.plan.test) else fit.predict
    return Constant(predict(study.sample.x[:1])[0]) if fit.traits.baseline else predict


def _times(study: Study) -> np.ndarray:
    """Which variables tell the time, if the latest rows were held out. A joined date is named for its parts."""
    record = study.plan.record
    names = {*record.columns[:1], *record.columns[0].split("-")} if record.scheme == "time" else set()
    return np.array([variable.column in names for variable in study.sample.variables])


def _fills(sample: Sample) -> dict[int, float]:
    """Medians. A model that met no gap learned nothing about them: XGBoost would take one for an extreme value."""
    return {
        j: np.nanquantile(values, 0.5, method="nearest")
        for j, (variable, values) in enumerate(zip(sample.variables, sample.x.T, strict=True))
        if variable.kind != "categorical" and np.isnan(values).sum() < min(FEWEST_GAPS, len(values))
    }


def _importance(study: Study, result: Result) -> np.ndarray:
    """For each variable, its column's share of the skill. Columns that were shuffled together divide theirs."""
    entries = result.explanation.importance if result.explanation else ()
    shares = {name: (entry.share.estimate or 0) / len(entry.columns) for entry in entries for name in entry.columns}
    return np.array([max(shares.get(variable.column, 0), 0) for variable in study.sample.variables])


def _shared_error(study: Study, evaluated: Evaluated) -> float:
    """1/n for unrelated rows. Whole groups, places and periods miss together, by as much as whole folds did."""
    sample, cv = study.sample, evaluated.cv
    residuals = (sample.kind.target(sample.y[cv.rows]) - cv.values).reshape(len(cv.rows), -1)
    folds = np.split(residuals, np.cumsum([len(fold.held) for fold in study.plan.folds])[:-1])
    variance = np.mean(residuals**2)
    if study.plan.random or not variance:
        return 1 / len(sample)
    return max(float(np.mean([fold.mean(axis=0) ** 2 for fold in folds]) / variance), 1 / len(sample))
