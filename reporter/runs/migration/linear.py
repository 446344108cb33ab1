"""Schema 1 left the linear models' verdicts to the templates."""

from reporter.models.linear.verdicts import judge_linear, judge_penalised
from reporter.results.linear import LinearResult, PenalisedResult
from reporter.results.result import Result

DISTRIBUTIONS = {"regression": "gaussian", "binary": "binomial", "multiclass": "multinomial"}


def complete(result: Result) -> Result:
    models = dict(result.models)
    for key, model in result.models.items():
        if isinstance(model, LinearResult):
            models[key] = judge_linear(model).model_copy(update={"distribution": DISTRIBUTIONS[result.task]})
        elif isinstance(model, PenalisedResult):
            models[key] = judge_penalised(model)
    return result.model_copy(update={"models": models})
