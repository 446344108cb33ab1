"""Checks on the plain linear or logistic regression, whose coefficients readers interpret."""

from reporter.analyses.checks.case import Case, judge, not_applicable
from reporter.results.findings import Check
from reporter.results.linear import LinearResult

INFLATED = 10
INFLUENTIAL = 1
MOST_NAMED = 20


def _linear(case: Case) -> LinearResult | None:
    model = case.result.models.get("linear")
    return model if isinstance(model, LinearResult) else None


def collinearity(case: Case) -> Check:
    """A variance inflation factor above 10, or a term that is an exact combination of others."""
    model = _linear(case)
    if model is None or model.diagnostics is None:
        return not_applicable("collinearity", "no_linear")
    if len(case.study.sample.variables) < 2:
        return not_applicable("collinearity", "one_predictor")
    inflation = model.diagnostics.inflation
    inflated = [entry.variable for entry in inflation if entry.vif is None or entry.vif > INFLATED]
    return judge(
        "collinearity",
        inflated or model.aliased,
        columns=inflated[:MOST_NAMED],
        largest=inflation[0].vif if inflation else None,
        aliased=list(model.aliased[:MOST_NAMED]),
    )


def influence(case: Case) -> Check:
    """A row with a Cook's distance above 1. Critical when the regression is the model that the summary quotes."""
    model = _linear(case)
    if model is None or model.diagnostics is None or not model.diagnostics.influential:
        return not_applicable("influence", "no_linear")
    rows = model.diagnostics.influential
    strong = [entry for entry in rows if (entry.cooks_distance or 0) > INFLUENTIAL]
    quoted = case.result.best_model == "linear"
    return judge("influence", strong, quoted, rows=len(strong), largest=rows[0].cooks_distance)


def separation(case: Case) -> Check:
    """Some level or range of a predictor holds only one class, so its odds ratio is infinite."""
    model = _linear(case)
    if model is None:
        return not_applicable("separation", "no_linear")
    return judge("separation", model.separated, columns=model.separated[:MOST_NAMED])
