"""Fitting the chosen models, so that one that fails takes nothing else down."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from pydantic import ValidationError

from reporter.errors import InputError, ReporterError, suggestion
from reporter.models import registry
from reporter.models.estimator import Estimator
from reporter.models.protocol import Family, Fit, Parameters, Predict, Request, Skipped
from reporter.parallel import progress, tasks
from reporter.results.model import BASELINE, PlainResult, Traits
from reporter.settings import Modelling
from reporter.study.sample import Sample, Training


@dataclass(frozen=True)
class ChosenModel:
    """A model to fit, with the user's settings for it."""

    family: Family
    parameters: Parameters
    traits: Traits


@dataclass(frozen=True)
class _Unavailable:
    """A family whose library could not be imported. It fails when it is fitted, like any other broken model."""

    error: Exception
    Parameters = Parameters

    def fit(self, request: Request) -> Fit:
        raise self.error


def choose(settings: Modelling, estimators: Mapping[str, Any] | None = None) -> dict[str, ChosenModel]:
    """The models that `--models` asks for, always with the baseline, in the registry's order. Checks `--set`."""
    known = [*registry.MODELS, *registry.SERIES_MODELS, "workshop"]
    for key in settings.models:
        if key not in known:
            raise InputError(f"--models: there is no model {key!r}.{suggestion(key, known)}")
    for name in settings.parameters:
        if (key := name.partition(".")[0]) not in registry.MODELS:
            raise InputError(f"--set: there is no model {key!r}.{suggestion(key, registry.MODELS)}")
        _chosen(key, settings)
    preset = registry.having("workshop") if settings.is_workshop else ()
    wanted = {BASELINE, *(settings.models or registry.MODELS), *preset}
    entries = {key: _chosen(key, settings) for key in registry.MODELS if key in wanted}
    for name, estimator in (estimators or {}).items():
        if name in registry.MODELS:
            raise InputError(f"{name!r} is the name of a built-in model. Give your estimator another one.")
        entries[name] = ChosenModel(Estimator(estimator), Parameters(), Traits())
    return entries


def fit_all(
    entries: Mapping[str, ChosenModel], training: Training, settings: Modelling, all_rows: Sample | None = None
) -> dict[str, Fit | PlainResult]:
    """Each model's fit, or the record of why there is none. One that is made from the others waits for them.

    Inference uses `all_rows`, unless the workshop preset or the user's own split asks for the training rows.
    """
    all_rows = None if settings.follows_r else all_rows
    # The flexible models take longest, so starting them first leaves the short tasks to fill the gaps. Bagged ones
    # lead: they take little memory, and the findings, which take much, are being worked out beside the first models.
    # Penalised ones come last: they divide into small tasks, where the plain regression's table is one long one.
    keys = [key for key, model in entries.items() if not model.traits.combines][::-1]
    keys.sort(key=lambda key: (not entries[key].traits.bagged, entries[key].traits.penalised))
    calls = [partial(_attempt, key, entries[key], training, settings, {}, all_rows) for key in keys]
    outcomes = dict(zip(keys, tasks.run(calls, "Fitting models", here=True), strict=True))
    fits = {key: fit for key in entries if isinstance(fit := outcomes.get(key), Fit)}
    for key, model in entries.items():
        if model.traits.combines:
            progress.report("Blending models")
            outcomes[key] = _attempt(key, model, training, settings, fits)
    return {key: outcomes[key] for key in entries}


def refit(key: str, training: Training, settings: Modelling, model: ChosenModel | None = None) -> Fit:
    """A built-in model, or `model`, on other rows, folds or predictors, for its predictions. May raise Skipped."""
    return _fit(key, model or _chosen(key, settings), training, settings, False, {})


def cross_validate(key: str, training: Training, settings: Modelling) -> Fit:
    """As `refit`, for a caller that needs only held-out predictions."""
    return _fit(key, _chosen(key, settings), training, settings, False, {}, folds_only=True)


def final_model(key: str, training: Training, settings: Modelling, model: ChosenModel) -> Predict:
    """As `refit`, for a caller that needs no held-out predictions."""
    return _fit(key, model, training, settings, False, {}, final_only=True).predict


def stand_in() -> str:
    """The flexible model for a study that needs one, whatever was chosen: the last whose library can be imported."""
    return next(key for key in registry.having("stand_in")[::-1] if not isinstance(_family(key), _Unavailable))


def _fit(
    key: str,
    model: ChosenModel,
    training: Training,
    settings: Modelling,
    explain: bool,
    earlier: Mapping[str, Fit],
    all_rows: Sample | None = None,
    **only: Any,
) -> Fit:
    if training.sample.kind.name not in model.traits.kinds:
        raise Skipped("unsupported_kind")
    if model.traits.unweighted and training.sample.row_weights is not None:
        raise Skipped("unweighted")
    seed = tasks.seed_for(settings.seed, key)
    request = Request(
        training, model.parameters, seed, settings.is_workshop, explain, settings.transform, earlier, all_rows
    )
    fit = model.family.fit(replace(request, **only))
    return replace(fit, result=fit.result.model_copy(update={"traits": model.traits}))


def _attempt(
    key: str,
    model: ChosenModel,
    training: Training,
    settings: Modelling,
    earlier: Mapping[str, Fit],
    all_rows: Sample | None = None,
) -> Fit | PlainResult:
    unfitted = partial(PlainResult, traits=model.traits)
    if key != BASELINE and not training.sample.variables:
        return unfitted(status="skipped", reason="no_predictors")
    try:
        fit = _fit(key, model, training, settings, True, earlier, all_rows)
    except Skipped as skipped:
        return unfitted(status="skipped", reason=str(skipped))
    except (ReporterError, MemoryError):
        raise
    except Exception as error:
        message = str(error).strip().partition("\n")[0][:200]
        return unfitted(status="failed", reason="error", detail=f"{type(error).__name__}: {message}")
    if not all(np.isfinite(predicted).all() for predicted in fit.held_out):
        return unfitted(status="failed", reason="not_finite")
    return fit


def _family(key: str) -> Family:
    try:
        return registry.family(key)
    # Not only ImportError: xgboost raises an error of its own when the OpenMP runtime is missing.
    except Exception as error:
        return _Unavailable(error)


def _chosen(key: str, settings: Modelling) -> ChosenModel:
    family = _family(key)
    parameters = Parameters() if isinstance(family, _Unavailable) else _parameters(key, family.Parameters, settings)
    return ChosenModel(family, parameters, registry.MODELS[key].traits)


def _parameters(key: str, kind: type[Parameters], settings: Modelling) -> Parameters:
    known = [field.alias or name for name, field in kind.model_fields.items()]
    given = {name.partition(".")[2]: value for name, value in settings.parameters.items() if name.split(".")[0] == key}
    for name in given:
        if name not in known:
            raise InputError(f"--set: {key} has no setting {name!r}.{suggestion(name, known)}")
    try:
        return kind.model_validate(given)
    except ValidationError as error:
        problem = error.errors()[0]
        raise InputError(f"--set {'.'.join([key, *map(str, problem['loc'][:1])])}: {problem['msg']}.") from None
