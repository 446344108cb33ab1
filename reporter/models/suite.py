"""Fitting the chosen models, so that one that fails takes nothing else down."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from pydantic import ValidationError

from reporter.errors import InputError, ReporterError, suggestion
from reporter.models import registry
from reporter.models.estimator import Estimator
from reporter.models.protocol import Family, Fit, Parameters, Request, Skipped
from reporter.parallel import progress, tasks
from reporter.results.model import PlainResult
from reporter.settings import Modelling
from reporter.study.sample import Training


@dataclass(frozen=True)
class ChosenModel:
    """A model to fit, with the user's settings for it."""

    family: Family
    parameters: Parameters


def is_workshop(settings: Modelling) -> bool:
    return "workshop" in settings.models


def choose(settings: Modelling, estimators: Mapping[str, Any] | None = None) -> dict[str, ChosenModel]:
    """The models that `--models` asks for, always with the baseline, in the registry's order. Checks `--set`."""
    known = [*registry.MODULES, "workshop"]
    for key in settings.models:
        if key not in known:
            raise InputError(f"--models: there is no model {key!r}.{suggestion(key, known)}")
    for name in settings.parameters:
        if (key := name.partition(".")[0]) not in registry.MODULES:
            raise InputError(f"--set: there is no model {key!r}.{suggestion(key, registry.MODULES)}")
        _parameters(key, settings)
    wanted = {"baseline", *(settings.models or registry.MODULES), *(registry.WORKSHOP if is_workshop(settings) else ())}
    keys = [key for key in registry.MODULES if key in wanted]
    entries = {key: ChosenModel(registry.family(key), _parameters(key, settings)) for key in keys}
    for name, estimator in (estimators or {}).items():
        if name in registry.MODULES:
            raise InputError(f"{name!r} is the name of a built-in model. Give your estimator another one.")
        entries[name] = ChosenModel(Estimator(estimator), Parameters())
    return entries


def fit_all(
    entries: Mapping[str, ChosenModel], training: Training, settings: Modelling
) -> dict[str, Fit | PlainResult]:
    """Each model's fit, or the record of why there is none. The blend waits for the others, which it is made from."""

    def attempt(key: str, earlier: dict[str, Fit]) -> Fit | PlainResult:
        return _attempt(entries[key].family, _request(key, entries[key].parameters, training, settings, True, earlier))

    # The flexible models take longest, so starting them first leaves the short tasks to fill the gaps.
    keys = [key for key in entries if key != "blend"][::-1]
    found = tasks.run([partial(attempt, key, {}) for key in keys], "Fitting models", here=True)
    outcomes = dict(zip(reversed(keys), reversed(found), strict=True))
    if "blend" in entries:
        progress.report("Blending models")
        outcomes["blend"] = attempt("blend", {key: fit for key, fit in outcomes.items() if isinstance(fit, Fit)})
    return {key: outcomes[key] for key in entries}


def refit(key: str, training: Training, settings: Modelling) -> Fit:
    """One built-in model on other rows, folds or predictors, for its predictions alone."""
    return registry.family(key).fit(_request(key, _parameters(key, settings), training, settings, False, {}))


def _request(
    key: str, parameters: Parameters, training: Training, settings: Modelling, explain: bool, earlier: dict[str, Fit]
) -> Request:
    seed = tasks.seed_for(settings.seed, key)
    return Request(training, parameters, seed, is_workshop(settings), explain, settings.transform, earlier)


def _attempt(family: Family, request: Request) -> Fit | PlainResult:
    try:
        fit = family.fit(request)
    except Skipped as skipped:
        return PlainResult(status="skipped", reason=str(skipped))
    except (ReporterError, MemoryError):
        raise
    except Exception as error:
        message = str(error).strip().partition("\n")[0][:200]
        return PlainResult(status="failed", reason="error", detail=f"{type(error).__name__}: {message}")
    if not all(np.isfinite(predicted).all() for predicted in fit.held_out):
        return PlainResult(status="failed", reason="not_finite")
    return fit


def _parameters(key: str, settings: Modelling) -> Parameters:
    kind = registry.family(key).Parameters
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
