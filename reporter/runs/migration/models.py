"""Schema 1 stored neither the models' traits nor the verdicts on trees and blends."""

from typing import Any

from reporter.models.registry import MODELS
from reporter.models.verdicts import with_verdicts
from reporter.results.result import Result


def reshape(stored: dict[str, Any]) -> None:
    for key, model in stored["models"].items():
        # Any other key is a user's estimator, which the default traits describe.
        if key in MODELS and "estimator" not in model.get("parameters", {}):
            model["traits"] = MODELS[key].traits.model_dump()
        if model.get("reason") == "regression_only":
            model["reason"] = "unsupported_kind"


def complete(result: Result) -> Result:
    return result.model_copy(update={"models": with_verdicts(result.models, result.comparison.metric)})
