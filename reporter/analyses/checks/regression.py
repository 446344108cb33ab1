"""Checks on the plain linear or logistic regression, whose coefficients readers interpret."""

from reporter.analyses.checks.case import Case, judge, not_applicable
from reporter.models.linear.verdicts import INFLATED_VIF, INFLUENTIAL_COOKS
from reporter.results.findings import Check
from reporter.results.linear import LinearResult

MOST_NAMED = 20


def _linear(case: Case) -> LinearResult | None:
    return next((model for model in case.result.models.values() if isinstance(model, LinearResult)), None)


def collinearity(case: Case) -> Check:
    """A variance inflation factor that the model calls inflated, or a term that is an exact combination of others."""
    model = _linear(case)
    if model is None or model.diagnostics is None:
        return not_applicable("collinearity", "no_linear")
    if len(case.study.sample.variables) < 2:
        return not_applicable("collinearity", "one_predictor")
    inflation, inflated = model.diagnostics.inflation, model.diagnostics.inflated
    return judge(
        "collinearity",
        inflated or model.aliased,
        columns=inflated[:MOST_NAMED],
        largest=inflation[0].vif if inflation else None,
        limit=INFLATED_VIF,
        aliased=list(model.aliased[:MOST_NAMED]),
    )


def influence(case: Case) -> Check:
    """A row that the model calls influential. Critical when the regression is the model that the summary quotes."""
    model = _linear(case)
    if model is None or model.diagnostics is None or not model.diagnostics.influential:
        return not_applicable("influence", "no_linear" if model is None else "no_distances")
    strong, largest = model.diagnostics.influential_rows, model.diagnostics.influential[0].cooks_distance
    quoted = case.result.models[case.result.best_model] is model
    return judge("influence", strong, quoted, rows=strong, largest=largest, limit=INFLUENTIAL_COOKS)


def separation(case: Case) -> Check:
    """Some level or range of a predictor holds only one class, so its odds ratio is infinite."""
    model = _linear(case)
    if model is None:
        return not_applicable("separation", "no_linear")
    return judge("separation", model.separated, columns=model.separated[:MOST_NAMED])
